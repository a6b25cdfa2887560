//! Replays the path to a defect, and keeps the steps that led to it.

mod causality;
mod lasso;
mod memory;
mod narrator;
mod race;
mod relevance;
mod shorten;
mod tasks;
mod test_plan;

use deadlock_model::{Facts, Heap, Name, Printer, Site, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnosis::violations::Violation;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, Move, ReadEvent, Step, StepLabel, World};
use crate::{Defect, DefectKind, EventSite, Interleaving};
use causality::Causality;
pub(crate) use lasso::counterexample;
pub(crate) use memory::plain_word;
use narrator::Narrator;

const RESULT_SIZE: usize = 64;

/// One life of a slot, which later processes may use again.
struct Life {
    slot: u32,
    registered: Option<Value>,
    declared: Option<Name>,
    /// The outermost user code that it has been seen in.
    root: Option<Site>,
    serves: bool,
    /// A step of the run has started it.
    is_spawned: bool,
}

struct Record {
    label: StepLabel,
    place: Option<EventSite>,
    facts: Facts,
    /// For each slot, its life at that time.
    lives: std::rc::Rc<FxHashMap<u32, usize>>,
    life: usize,
    is_of_client: bool,
    /// For a read, the life and the place of the write that it saw, unless that is the first value.
    source: Option<(usize, Option<EventSite>)>,
}

impl Record {
    fn sends(&self) -> bool {
        matches!(
            self.label,
            StepLabel::Sent { .. } | StepLabel::Requested { .. }
        )
    }

    /// Whether library code tells a starter that its process is ready.
    fn is_greeting(&self, heap: &Heap) -> bool {
        let StepLabel::Sent { message, .. } = self.label else {
            return false;
        };
        let is_own = |leaf: &Value| {
            heap.as_process(*leaf)
                .is_some_and(|slot| self.lives.get(&slot) == Some(&self.life))
        };
        self.place.is_none()
            && matches!(heap.term(message).children()[..], [_, value] if heap.leaves(value).iter().any(is_own))
    }
}

/// A path, taken again.
struct Trace {
    lives: Vec<Life>,
    /// For each slot, its latest life.
    current: std::rc::Rc<FxHashMap<u32, usize>>,
    /// One for each step.
    records: Vec<Record>,
    last: State,
}

/// The calls in user code that a process is inside, outermost first.
pub(crate) fn user_chain(world: &World, state: &State, slot: u32) -> Vec<Site> {
    let frames = &world.machine.local(state.living(slot).local).frames;
    let sites = frames.iter().rev().map(|frame| frame.site);
    sites
        .filter(|site| !world.machine.program.function(site.function).traits.library)
        .collect()
}

pub(crate) fn results(world: &mut World) -> Vec<String> {
    let entries = world.scenario.boot.iter().map(|call| call.function);
    let mut printer = Printer {
        notation: deadlock_model::Notation::of(world.machine.program, entries),
        heap: &mut world.machine.heap,
        facts: &Facts::default(),
        process_name: &|_| "process".into(),
        width: RESULT_SIZE,
    };
    let mut results: Vec<String> = world
        .results
        .iter()
        .map(|value| printer.print(*value, RESULT_SIZE as u32))
        .collect();
    results.sort_unstable();
    results.dedup();
    results
}

pub(crate) fn rows(world: &World) -> Vec<Vec<String>> {
    let heap = &world.machine.heap;
    let row = |result: &Value| {
        let parts = heap.term(*result).children().into_iter();
        parts.map(|part| plain_word(heap, part)).collect()
    };
    world.results.iter().map(row).collect()
}

/// The defect with its schedule, or `None` if the path does not lead to `goal` again.
pub(crate) fn replay(
    world: &mut World,
    path: &[(Move, u32)],
    goal: &State,
    violation: &Violation,
) -> Option<Defect> {
    if violation.kind == DefectKind::Race {
        return race::replay(world, path, goal, violation);
    }
    let trace = retrace(world, path, violation.kind, |_, _, _| ())?;
    if trace.last.core != goal.core {
        return None;
    }
    let mut narrator = Narrator::new(world, &trace.lives);
    let defect = narrator.tell(goal, violation, &trace, None);
    if !world.policies().has_mailboxes {
        return Some(defect);
    }
    // To explain a run is no part of the search.
    let (work, bound) = (std::mem::take(&mut world.machine.work), world.machine.bound);
    let explained = explain(world, path, goal, violation, &defect);
    (world.machine.work, world.machine.bound) = (work, bound);
    Some(explained.unwrap_or(defect))
}

/// A defect of message passing again, with only the steps that it depends on and with a test plan.
fn explain(
    world: &mut World,
    path: &[(Move, u32)],
    goal: &State,
    violation: &Violation,
    found: &Defect,
) -> Option<Defect> {
    let shorter = (found.is_plain && !found.approximate)
        .then(|| shorten::without_idle_calls(world, path, goal, violation))
        .flatten();
    let (path, goal) = shorter
        .as_ref()
        .map_or((path, goal), |pair| (&pair.0, &pair.1));
    let (mut causality, mut inputs) = (Causality::default(), test_plan::Inputs::default());
    let trace = retrace(world, path, violation.kind, |world, before, step| {
        inputs.note(world, before, step, path[causality.events.len()]);
        causality.note(world, before, step);
    })?;
    let stuck = Vec::from_iter(
        violation
            .members
            .iter()
            .chain(&violation.behind)
            .map(|pair| pair.0),
    );
    let relevance = (world.scenario.interleaving == Interleaving::Messages)
        .then(|| relevance::of_steps(world, &trace.records, &causality, &stuck, found.is_plain));
    let mut narrator = Narrator::new(world, &trace.lives);
    let mut defect = narrator.tell(goal, violation, &trace, relevance.as_deref());
    if narrator.drop_lone_numbers(&defect) {
        defect = narrator.tell(goal, violation, &trace, relevance.as_deref());
    }
    let names = narrator.names;
    Some(Defect {
        test_plan: Some(test_plan::write(
            world,
            &trace,
            (&causality, inputs),
            &names,
            &stuck,
        )),
        length: found.length,
        ..defect
    })
}

/// Follows the path from the start, and shows each step to `visit` with the state before it.
fn retrace(
    world: &mut World,
    path: &[(Move, u32)],
    kind: DefectKind,
    mut visit: impl FnMut(&mut World, &State, &Step),
) -> Option<Trace> {
    let mut state = State::default();
    let mut lives: Vec<Life> = Vec::new();
    let mut current = std::rc::Rc::new(FxHashMap::default());
    let mut records = Vec::new();
    let mut writes = memory::Writes::default();
    for &(action, index) in path {
        let mut step = world
            .steps(&state, action)
            .into_iter()
            .nth(index as usize)?;
        visit(world, &state, &step);
        step.label = memory::worth_telling(world, &state, &step, kind);
        let newborn = match step.label {
            StepLabel::Spawned(child) | StepLabel::Created { child, .. } => vec![child],
            _ if action == Move::Boot && world.scenario.modular().is_some() => {
                step.state.slots().collect()
            }
            _ => Vec::from_iter((!current.contains_key(&step.slot)).then_some(step.slot)),
        };
        for slot in newborn {
            std::rc::Rc::make_mut(&mut current).insert(slot, lives.len());
            let mut names = step.state.core.shared.names.iter();
            lives.push(Life {
                slot,
                registered: names.find(|name| name.1 == slot).map(|name| name.0),
                declared: match step.label {
                    StepLabel::Created { name, .. } => world.machine.heap.as_atom(name),
                    _ => None,
                },
                root: None,
                serves: false,
                is_spawned: matches!(step.label, StepLabel::Spawned(_)),
            });
        }
        let life = current[&step.slot];
        let chain = |state: &State| {
            state
                .process(step.slot)
                .map(|_| user_chain(world, state, step.slot))
                .unwrap_or_default()
        };
        let (before, after) = (chain(&state), chain(&step.state));
        let program = world.machine.program;
        let vagueness = |site: &Site| {
            let function = program.function(site.function);
            (
                function.traits.closure,
                program.module(function.module).implements.is_empty(),
            )
        };
        let named = after
            .iter()
            .find(|site| !vagueness(site).0)
            .or(after.first());
        lives[life].root = lives[life]
            .root
            .iter()
            .chain(named)
            .copied()
            .min_by_key(vagueness);
        lives[life].serves |=
            step.state.process(step.slot).is_some() && world.traits(&step.state, step.slot).serves;
        let place = match step.label {
            StepLabel::Called(function, _) => Some(EventSite::Entry(function)),
            StepLabel::Received(_) | StepLabel::Fired(_) | StepLabel::ReceivedFromOutside(_)
                if before.is_empty() =>
            {
                after.first().map(|site| EventSite::Site(*site))
            }
            _ => before.last().map(|site| EventSite::Site(*site)),
        };
        if let StepLabel::Registered { name, owner } = step.label
            && !world.machine.heap.has_resource(name)
        {
            lives[current[&owner]].registered.get_or_insert(name);
        }
        let mut facts = state.facts.clone();
        facts.update(&step.state.facts);
        records.push(Record {
            label: step.label,
            place,
            facts,
            lives: current.clone(),
            life,
            is_of_client: matches!(world.birth(step.slot), Birth::Client(_)),
            source: writes.note(step.label, life, place),
        });
        state = step.state;
    }
    Some(Trace {
        lives,
        current,
        records,
        last: state,
    })
}

/// The positions of the records that can have had an effect on these lives.
fn causes(records: &[Record], cast: &[usize]) -> Vec<usize> {
    let mut involved: FxHashSet<usize> = cast.iter().copied().collect();
    let child = |record: &Record| match record.label {
        StepLabel::Spawned(child) if cast.contains(&record.life) => Some(record.lives[&child]),
        _ => None,
    };
    let helpers: FxHashSet<usize> = records.iter().filter_map(child).collect();
    let mut kept = Vec::new();
    for (index, record) in records.iter().enumerate().rev() {
        let touches = match record.label {
            StepLabel::Sent { to, .. }
            | StepLabel::Requested { to, .. }
            | StepLabel::Signalled { to, .. }
            | StepLabel::Spawned(to) => involved.contains(&record.lives[&to]),
            StepLabel::Aborted(to)
            | StepLabel::Created { child: to, .. }
            | StepLabel::Accepted { caller: to, .. }
            | StepLabel::Answered { caller: to, .. } => record
                .lives
                .get(&to)
                .is_some_and(|life| involved.contains(life)),
            StepLabel::Stored { .. }
            | StepLabel::Queued { .. }
            | StepLabel::Locked { .. }
            | StepLabel::Wrote { .. }
            | StepLabel::Read(ReadEvent {
                written: Some(_), ..
            })
            | StepLabel::Woke(_)
            | StepLabel::Failed(_)
            | StepLabel::Ended { abnormal: true, .. } => true,
            // That a helper has ended may be the very reason for a wait.
            StepLabel::Ended { .. } => helpers.contains(&record.life),
            _ => false,
        };
        if touches || involved.contains(&record.life) {
            involved.insert(record.life);
            if let StepLabel::SawEnd(other) = record.label {
                involved.insert(record.lives[&other]);
            }
            kept.push(index);
        }
    }
    kept.reverse();
    kept
}
