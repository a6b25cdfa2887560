//! Replays the path to a defect, and keeps the steps that led to it.

mod lasso;
mod memory;
mod race;
mod story;
mod tasks;

use deadlock_model::{Facts, Name, Printer, Site, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnosis::tangles::Tangle;
use crate::semantics::state::State;
use crate::semantics::transition::{Deed, Move, Seen, Step, World};
use crate::{Defect, DefectKind, Place};
pub(crate) use lasso::counterexample;
pub(crate) use memory::plain_word;
use story::Story;

const RESULT_SIZE: usize = 64;

/// One life of a slot, which later processes may use again.
struct Life {
    slot: u32,
    registered: Option<Value>,
    declared: Option<Name>,
    /// The outermost user code that it has been seen in.
    root: Option<Site>,
    serves: bool,
}

struct Record {
    deed: Deed,
    place: Option<Place>,
    facts: Facts,
    /// For each slot, its life at that time.
    lives: std::rc::Rc<FxHashMap<u32, usize>>,
    life: usize,
    /// For a read, the life and the place of the write that it saw, unless that is the first value.
    source: Option<(usize, Option<Place>)>,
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
    let entries = world.scenario.boot.iter().map(|own| own.function);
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
    tangle: &Tangle,
) -> Option<Defect> {
    if tangle.kind == DefectKind::Race {
        return race::replay(world, path, goal, tangle);
    }
    let trace = retrace(world, path, tangle.kind, |_, _, _| ())?;
    (trace.last.core == goal.core)
        .then(|| Story::new(world, &trace.lives).tell(goal, tangle, &trace.current, trace.records))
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
        step.deed = memory::worth_telling(world, &state, &step, kind);
        let newborn = match step.deed {
            Deed::Spawned(child) | Deed::Created { child, .. } => vec![child],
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
                registered: names.find(|own| own.1 == slot).map(|own| own.0),
                declared: match step.deed {
                    Deed::Created { name, .. } => world.machine.heap.as_atom(name),
                    _ => None,
                },
                root: None,
                serves: false,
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
        let place = match step.deed {
            Deed::Called(function, _) => Some(Place::Entry(function)),
            Deed::Received(_) | Deed::Fired(_) | Deed::ReceivedFromOutside(_)
                if before.is_empty() =>
            {
                after.first().map(|site| Place::Site(*site))
            }
            _ => before.last().map(|site| Place::Site(*site)),
        };
        if let Deed::Registered { name, owner } = step.deed
            && !world.machine.heap.has_resource(name)
        {
            lives[current[&owner]].registered.get_or_insert(name);
        }
        let mut facts = state.facts.clone();
        facts.update(&step.state.facts);
        records.push(Record {
            deed: step.deed,
            place,
            facts,
            lives: current.clone(),
            life,
            source: writes.note(step.deed, life, place),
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

/// The records that can have had an effect on these lives.
fn causes(records: Vec<Record>, cast: &[usize]) -> Vec<Record> {
    let mut involved: FxHashSet<usize> = cast.iter().copied().collect();
    let child = |record: &Record| match record.deed {
        Deed::Spawned(child) if cast.contains(&record.life) => Some(record.lives[&child]),
        _ => None,
    };
    let helpers: FxHashSet<usize> = records.iter().filter_map(child).collect();
    let mut kept: Vec<Record> = Vec::new();
    for record in records.into_iter().rev() {
        let touches = match record.deed {
            Deed::Sent { to, .. }
            | Deed::Requested { to, .. }
            | Deed::Signalled { to, .. }
            | Deed::Spawned(to) => involved.contains(&record.lives[&to]),
            Deed::Aborted(to)
            | Deed::Created { child: to, .. }
            | Deed::Accepted { caller: to, .. }
            | Deed::Answered { caller: to, .. } => record
                .lives
                .get(&to)
                .is_some_and(|life| involved.contains(life)),
            Deed::Stored { .. }
            | Deed::Queued { .. }
            | Deed::Locked { .. }
            | Deed::Wrote { .. }
            | Deed::Read(Seen {
                written: Some(_), ..
            })
            | Deed::Woke(_)
            | Deed::Failed(_)
            | Deed::Ended { abnormal: true, .. } => true,
            // That a helper has ended may be the very reason for a wait.
            Deed::Ended { .. } => helpers.contains(&record.life),
            _ => false,
        };
        if touches || involved.contains(&record.life) {
            involved.insert(record.life);
            if let Deed::SawEnd(other) = record.deed {
                involved.insert(record.lives[&other]);
            }
            kept.push(record);
        }
    }
    kept.reverse();
    kept
}
