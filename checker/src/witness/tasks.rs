//! The words for what happens at entries, locks and shared variables.

use deadlock_model::{TaskOp, Term, Value};
use rustc_hash::FxHashMap;

use super::Record;
use super::story::Story;
use crate::state::State;
use crate::tasking::Progress;
use crate::transition::Deed;

type Lives = FxHashMap<u32, usize>;

impl Story<'_, '_> {
    /// A frontend tells equal names apart by what follows a `#`.
    fn word(&self, value: Value) -> String {
        match self.world.machine.heap.term(value) {
            Term::Atom(name) => name.split('#').next().unwrap_or_default().into(),
            Term::Int(number) => number.to_string(),
            _ => "_".into(),
        }
    }

    /// Such as `Accounts (2).Lock`.
    fn object(&self, owner: Value, lives: &Lives) -> String {
        let heap = &self.world.machine.heap;
        if let Some(life) = heap.as_process(owner).and_then(|slot| lives.get(&slot)) {
            return self.names[*life].clone();
        }
        let mut text = String::new();
        for key in heap.path_of(owner).into_iter().skip(1) {
            text += &match (heap.as_atom(key), text.is_empty()) {
                (Some(_), true) => self.word(key),
                (Some(_), false) => format!(".{}", self.word(key)),
                (None, _) => format!(" ({})", self.word(key)),
            };
        }
        if text.is_empty() { "_".into() } else { text }
    }

    fn entry(&self, entry: Value) -> String {
        match self.world.machine.heap.term(entry).children()[..] {
            [name, _, Value::NIL] => self.word(name),
            [name, _, index] => format!("{} ({})", self.word(name), self.word(index)),
            _ => "_".into(),
        }
    }

    pub(super) fn barrier(&self, state: &State, slot: u32) -> Option<String> {
        let (owner, _) = self.world.queue(state, slot)?;
        let heap = &self.world.machine.heap;
        let keys = heap
            .path_of(owner)
            .into_iter()
            .filter_map(|key| heap.as_atom(key));
        let names: Vec<&str> = keys.map(|name| name.as_str()).collect();
        (!names.is_empty()).then(|| names.join("."))
    }

    /// Completes "waits for".
    pub(super) fn awaited_at(&self, state: &State, slot: u32, op: TaskOp, lives: &Lives) -> String {
        let world = &self.world;
        match op {
            TaskOp::Collect => match world.own_call(state, slot) {
                Some(call) => {
                    let (owner, entry) = (self.object(call.owner, lives), self.entry(call.entry));
                    match (call.progress, world.machine.heap.as_process(call.owner)) {
                        (Progress::Queued { .. }, Some(_)) => {
                            format!("an accept of {owner}.{entry}")
                        }
                        (Progress::Queued { .. }, None) => {
                            format!("the barrier of {owner}.{entry}")
                        }
                        _ => format!("the end of its call of {owner}.{entry}"),
                    }
                }
                None => "its answer".into(),
            },
            TaskOp::Select => {
                let entries = world.open_entries(state, slot).into_iter();
                let entries: Vec<String> = entries.map(|entry| self.entry(entry.1)).collect();
                format!("a call of {}", entries.join(" or "))
            }
            TaskOp::Lock => format!(
                "the lock of {}",
                self.object(world.operand(state, slot, 1), lives)
            ),
            TaskOp::Activate => "the activation of its tasks".into(),
            TaskOp::AwaitDependents => "the end of its tasks".into(),
            TaskOp::Dormant => "its activation".into(),
            _ => "its loop's exit condition".into(),
        }
    }

    pub(super) fn describe_task(&self, record: &Record) -> Option<String> {
        let lives = &record.lives;
        let name = |slot: u32| lives.get(&slot).map(|life| &self.names[*life]);
        Some(match record.deed {
            Deed::Created { child, .. } => format!("creates {}", name(child)?),
            Deed::Queued {
                caller,
                owner,
                entry,
            } => {
                let entry = format!("{}.{}", self.object(owner, lives), self.entry(entry));
                match self.world.machine.heap.as_process(owner) {
                    _ if lives.get(&caller) != Some(&record.life) => {
                        format!("requeues {} on {entry}", name(caller)?)
                    }
                    Some(_) => format!("calls {entry}"),
                    None => format!("is queued on {entry}"),
                }
            }
            Deed::Accepted { caller, entry } => {
                format!("accepts {} from {}", self.entry(entry), name(caller)?)
            }
            Deed::Answered { caller, entry } => {
                format!("lets {} go on from {}", name(caller)?, self.entry(entry))
            }
            Deed::Locked {
                purpose: Value::NIL,
                ..
            } => return None,
            Deed::Locked { address, purpose } => {
                format!(
                    "calls {}.{}",
                    self.object(address, lives),
                    self.word(purpose)
                )
            }
            Deed::Wrote { address, value } => {
                format!(
                    "sets {} to {}",
                    self.object(address, lives),
                    self.word(value)
                )
            }
            Deed::Aborted(other) => format!("aborts {}", name(other)?),
            Deed::Abandoned => "abandons its abortable part".into(),
            Deed::Failed(exception)
            | Deed::Ended {
                reason: exception, ..
            } => {
                format!("ends with the exception {}", self.word(exception))
            }
            _ => return None,
        })
    }
}
