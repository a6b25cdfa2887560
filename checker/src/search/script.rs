//! Makes a run of explicit threads from the run of a replica set.
//!
//! Each read of an offer gets a copy that has just made that write, and the reads of that copy get
//! theirs. The result is a script of accesses, which the program with that many threads then follows.

use deadlock_model::{TaskOp, Value};
use rustc_hash::FxHashMap;

use crate::bounds::{MAX_SCRIPT_STEPS, MAX_SCRIPT_THREADS};
use crate::outcome::script::{Actor, Line, Script};
use crate::semantics::memory::Derivation;
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};
use crate::witness::plain_word;
use crate::{Defect, witness};

/// `None` for what a script does not mention, such as an access to a thread's own memory.
fn words(world: &World, label: StepLabel) -> Option<String> {
    let heap = &world.machine.heap;
    let access = |address: Value, read: Option<Value>, written: Option<Value>| {
        let word = |value: Option<Value>| value.map(|value| plain_word(heap, value));
        heap.as_atom(*heap.path_of(address).first()?)?;
        Some(format!(
            "{} {:?} {:?}",
            plain_word(heap, address),
            word(read),
            word(written)
        ))
    };
    match label {
        StepLabel::Read(seen) => access(seen.address, Some(seen.value), seen.written),
        StepLabel::Wrote { address, value, .. } => access(address, None, Some(value)),
        StepLabel::Locked { address, .. } => access(address, None, None),
        StepLabel::Fenced => Some(String::new()),
        _ => None,
    }
}

struct Writer<'w, 'a> {
    world: &'w World<'a>,
    derivations: &'w [Derivation],
    lines: Vec<(Actor, Line)>,
    copies: FxHashMap<u32, u32>,
    /// The offers that have been made, if one write is to serve all their readers.
    made: Option<Vec<usize>>,
}

impl Writer<'_, '_> {
    fn write(&mut self, actor: Actor, label: StepLabel) -> Option<()> {
        if let StepLabel::Read(seen) = label
            && let Some(offer) = seen.offer
            && self.made.as_ref().is_none_or(|list| !list.contains(&offer))
        {
            self.made.iter_mut().for_each(|list| list.push(offer));
            self.copy(offer)?;
        }
        self.lines
            .extend(words(self.world, label).map(|word| (actor, Line::Does(word))));
        Some(())
    }

    fn copy(&mut self, derivation: usize) -> Option<Actor> {
        let Derivation { replica_set, trail } = &self.derivations[derivation];
        let count = self.copies.entry(*replica_set).or_default();
        let actor = (*count < MAX_SCRIPT_THREADS).then_some((*replica_set, *count))?;
        *count += 1;
        trail
            .iter()
            .try_for_each(|label| self.write(actor, *label))?;
        Some(actor)
    }
}

/// The scripts for a path to a failure, the one with fewer threads first.
pub(crate) fn scripts(world: &mut World, path: &[(Move, u32)], failing: u32) -> Vec<Script> {
    world.derivations = Some(Vec::new());
    let (mut state, mut labels) = (State::default(), Vec::new());
    for &(action, index) in path {
        let Some(step) = world.steps(&state, action).into_iter().nth(index as usize) else {
            break;
        };
        let is_replica_set = state.process(step.slot).is_some()
            && world.task_op(&state, step.slot) == Some(TaskOp::SpawnReplicaSet);
        labels.push((step.slot, step.label, is_replica_set));
        state = step.state;
    }
    let (derivations, world) = (world.derivations.take().unwrap_or_default(), &*world);
    let script = |made| {
        let mut writer = Writer {
            world,
            derivations: &derivations,
            lines: Vec::new(),
            copies: FxHashMap::default(),
            made,
        };
        let mut actor = (failing, 0);
        for &(slot, label, is_replica_set) in &labels {
            match label {
                StepLabel::Spawned(child) => writer.lines.push((
                    (slot, 0),
                    Line::Starts {
                        child,
                        is_replica_set,
                    },
                )),
                _ => writer.write((slot, 0), label)?,
            }
        }
        // A copy that fails is the last to be derived.
        if labels.iter().any(|label| {
            label.2 && matches!(label.1, StepLabel::Spawned(replica_set) if replica_set == failing)
        }) {
            actor = writer.copy(derivations.len().checked_sub(1)?)?;
        }
        Some(Script {
            copies: writer.copies.into_values().max().unwrap_or(1),
            lines: writer.lines,
            failing: actor,
        })
    };
    [Some(Vec::new()), None]
        .into_iter()
        .filter_map(script)
        .collect()
}

/// How far a run has followed the script.
#[derive(Clone, Default)]
struct Progress {
    state: State,
    path: Vec<(Move, u32)>,
    line: usize,
    cast: Vec<(Actor, u32)>,
}

impl Progress {
    fn slot_of(&self, actor: Actor) -> Option<u32> {
        self.cast
            .iter()
            .find(|pair| pair.0 == actor)
            .map(|pair| pair.1)
    }
}

impl Script {
    /// The failure at the end of a run that follows the script, if there is one.
    pub(crate) fn follow(&self, world: &mut World) -> Option<Defect> {
        let boot = (0..).zip(world.steps(&State::default(), Move::Boot));
        let start = |(index, step): (u32, Step)| Progress {
            cast: vec![((step.slot, 0), step.slot)],
            state: step.state,
            path: vec![(Move::Boot, index)],
            line: 0,
        };
        let mut open = Vec::from_iter(boot.map(start));
        for _ in 0..MAX_SCRIPT_STEPS {
            let progress = open.pop()?;
            if let Some(violation) = world.plain_violations(&progress.state).first() {
                return witness::replay(world, &progress.path, &progress.state, violation);
            }
            open.extend(self.successors(world, progress));
        }
        None
    }

    /// The likeliest comes last.
    fn successors(&self, world: &mut World, mut progress: Progress) -> Vec<Progress> {
        let line = self.lines.get(progress.line);
        let state = progress.state.clone();
        let actor = progress.slot_of(line.map_or(self.failing, |pair| pair.0));
        let Some(actor) = actor.filter(|number| state.process(*number).is_some()) else {
            return Vec::new();
        };
        // A join waits for all copies, also those that the script does not need.
        let mut slot = actor;
        if !world.can_run(&state, actor) {
            match world.wait(&state, actor).and_then(|wait| wait.target) {
                Some(other) if world.can_run(&state, other) => slot = other,
                // The line is a turn of a loop that changes nothing.
                None if line.is_some() => {
                    progress.line += 1;
                    return vec![progress];
                }
                _ => return Vec::new(),
            }
        }
        let mut successors = Vec::new();
        for (index, step) in (0..).zip(world.steps(&state, Move::Run(slot))) {
            let mut next = progress.clone();
            match (
                line.filter(|_| slot == actor).map(|pair| &pair.1),
                step.label,
            ) {
                (
                    Some(&Line::Starts {
                        child,
                        is_replica_set,
                    }),
                    StepLabel::Spawned(number),
                ) => {
                    let copy = next.cast.iter().filter(|other| other.0.0 == child).count() as u32;
                    next.cast.push(((child, copy), number));
                    next.line += usize::from(!is_replica_set || copy + 1 == self.copies);
                }
                (Some(line), label) if let Some(done) = words(world, label) => match line {
                    Line::Does(wanted) if *wanted == done => next.line += 1,
                    _ => continue,
                },
                _ => {}
            }
            next.path.push((Move::Run(slot), index));
            next.state = step.state;
            // A write goes last if it can, and a read takes in as little as it can.
            match step.label {
                StepLabel::Read(_) if slot == actor => successors.push(next),
                _ => successors.insert(0, next),
            }
        }
        successors
    }
}
