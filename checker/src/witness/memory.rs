//! The words for loads and stores, and which write each read saw.

use deadlock_model::{Heap, MemoryOp, Op, Term, Value};
use rustc_hash::FxHashMap;

use super::Record;
use super::narrator::Narrator;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{ReadEvent, Step, StepLabel, World};
use crate::{DefectKind, EventSite};

/// A frontend tells equal names apart by what follows a `#`.
pub(crate) fn plain_word(heap: &Heap, value: Value) -> String {
    match heap.term(value) {
        Term::Atom(name) => name.split('#').next().unwrap_or_default().into(),
        Term::Int(number) => number.to_string(),
        Term::Address(..) => variable(heap, value, ["[", "]"]),
        _ => "_".into(),
    }
}

/// Such as `Accounts (2).Lock`, with these brackets around an index.
pub(super) fn variable(heap: &Heap, address: Value, [open, close]: [&str; 2]) -> String {
    let mut text = String::new();
    for key in heap.path_of(address).into_iter().skip(1) {
        let word = plain_word(heap, key);
        text += &match (heap.as_atom(key), text.is_empty()) {
            (Some(_), true) => word,
            (Some(_), false) => format!(".{word}"),
            (None, _) => format!("{open}{word}{close}"),
        };
    }
    if text.is_empty() { "_".into() } else { text }
}

/// The label of a step, or its load where the order of loads is what explains the defect.
pub(super) fn worth_telling(
    world: &mut World,
    before: &State,
    step: &Step,
    kind: DefectKind,
) -> StepLabel {
    let is_told = !kind.is_hang()
        && matches!(step.label, StepLabel::Silent)
        && before.process(step.slot).is_some()
        && (step.state.process(step.slot).is_none()
            || world.raced_with(&step.state, step.slot).is_none());
    if is_told
        && let Action::Op(Op::Memory(op @ MemoryOp::Load(_))) = world.action(before, step.slot)
        && let Some(value) =
            (world.machine).cell(before.core.memory, world.operand(before, step.slot, 0))
        && let Some(seen) = world.sees(before, step.slot, op, value)
    {
        return StepLabel::Read(seen);
    }
    step.label
}

struct Write {
    value: Value,
    life: usize,
    place: Option<EventSite>,
}

/// For each address its writes in modification order, also those that the search has dropped.
#[derive(Default)]
pub(super) struct Writes(FxHashMap<Value, Vec<Write>>);

impl Writes {
    /// Gives the writer and the place of what the step has read.
    pub fn note(
        &mut self,
        label: StepLabel,
        life: usize,
        place: Option<EventSite>,
    ) -> Option<(usize, Option<EventSite>)> {
        let (address, read, written, newer) = match label {
            StepLabel::Wrote {
                address,
                value,
                newer,
            } => (address, None, Some(value), newer),
            StepLabel::Read(seen) => (seen.address, Some(seen.value), seen.written, seen.newer),
            _ => return None,
        };
        let writes = self.0.entry(address).or_default();
        let older = writes.len().saturating_sub(newer.into());
        let source = writes[..older]
            .last()
            .filter(|write| Some(write.value) == read);
        let source = source.map(|write| (write.life, write.place));
        if let Some(value) = written {
            writes.insert(older, Write { value, life, place });
        }
        source
    }
}

impl Narrator<'_, '_> {
    fn shown(&self, value: Value, record: &Record) -> String {
        match self.world.machine.heap.term(value) {
            Term::Address(..) if self.speaks_of_threads() => format!("&{}", self.word(value)),
            Term::Process(_) => self.object(value, &record.lives),
            _ => self.word(value),
        }
    }

    fn provenance(&self, record: &Record, newer: u8) -> String {
        let source = match record.source {
            Some((life, place)) => {
                let writer = if life == record.life {
                    "itself"
                } else {
                    &self.names[life]
                };
                let line = place.and_then(|place| self.line_of(place));
                let line = line.map_or(String::new(), |line| format!(" at line {line}"));
                format!("written by {writer}{line}")
            }
            None => "its initial value".into(),
        };
        match newer {
            0 => format!(" ({source})"),
            _ => format!(" ({source}, though there is a newer write)"),
        }
    }

    fn line_of(&self, place: EventSite) -> Option<usize> {
        let EventSite::Site(site) = place else {
            return None;
        };
        let program = self.world.machine.program;
        let span = program.span(site);
        let before = program.files[span.file.0 as usize]
            .text
            .get(..span.start as usize)?;
        Some(before.matches('\n').count() + 1)
    }

    pub(super) fn describe_access(&mut self, record: &Record) -> Option<String> {
        let literal = match record.label {
            StepLabel::Wrote { address, value, .. }
            | StepLabel::Read(ReadEvent { address, value, .. }) => {
                self.world.literal_for(address, value)
            }
            _ => None,
        };
        let shown =
            |value| literal.map_or_else(|| self.shown(value, record), |name| name.to_string());
        let object = |address| self.object(address, &record.lives);
        Some(match record.label {
            StepLabel::Wrote {
                address,
                value,
                newer,
            } => {
                let order = if newer > 0 {
                    " (ordered before a write that was made earlier)"
                } else {
                    ""
                };
                format!("sets {} to {}{order}", object(address), shown(value))
            }
            StepLabel::Read(seen) => {
                let (object, value) = (object(seen.address), shown(seen.value));
                let provenance = if self.world.scenario.is_weak() {
                    self.provenance(record, seen.newer)
                } else {
                    String::new()
                };
                match seen.written.map(|new| self.shown(new, record)) {
                    Some(new) => format!("updates {object} from {value}{provenance} to {new}"),
                    None => format!("reads {value} from {object}{provenance}"),
                }
            }
            StepLabel::Fenced => "passes a fence".into(),
            _ => return None,
        })
    }
}
