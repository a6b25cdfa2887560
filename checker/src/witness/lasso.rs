//! Tells a run that refutes a claim: every step, what it did to the atoms, and who is left waiting.

use std::ops::Range;

use deadlock_model::{Op, TaskOp};
use rustc_hash::FxHashSet;

use super::narrator::Narrator;
use super::{Record, Trace, retrace, user_chain};
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};
use crate::semantics::watch::Truth;
use crate::{Actor, Counterexample, DefectKind, Ending, Event, EventSite, Waiting};

/// What a step shows besides its label.
struct Aside {
    slot: u32,
    /// The atoms that it has changed, each with its new truth.
    changes: Vec<(usize, bool)>,
    /// Where the process is afterwards.
    reached: Option<EventSite>,
    /// What a step without a label did, or how the process stops after it.
    words: Option<String>,
}

/// What holds in all states of a stretch of the run.
struct Constants {
    truths: Vec<Option<bool>>,
    runnable: FxHashSet<u32>,
}

/// `None` if the path cannot be followed. The numbers in `ending` are positions in the path.
pub(crate) fn counterexample(
    world: &mut World,
    path: &[(Move, u32)],
    ending: Ending,
) -> Option<Counterexample> {
    let cycle = match ending {
        Ending::Loop(start) => start.min(path.len())..path.len(),
        _ => path.len()..path.len(),
    };
    let (mut asides, mut constants) = (Vec::new(), None);
    let trace = retrace(world, path, DefectKind::Failure, |world, before, step| {
        if cycle.contains(&asides.len()) {
            narrow(world, &mut constants, before);
        }
        asides.push(aside(world, before, step));
    })?;
    narrow(world, &mut constants, &trace.last);
    let constants = constants?;
    let atoms = &world.scenario.watch.as_ref()?.atoms;
    let mut narrator = Narrator::new(world, &trace.lives);
    let (schedule, positions) = narrator.every_step(&trace.records, &asides, &cycle);
    let movers: Vec<u32> = asides[cycle].iter().map(|aside| aside.slot).collect();
    let is_final = matches!(ending, Ending::Loop(_));
    let mut actors: Vec<Actor> = (narrator.names.iter().cloned())
        .map(|name| Actor { name, wait: None })
        .collect();
    for slot in trace.last.slots().filter(|slot| !movers.contains(slot)) {
        let is_ready = constants.runnable.contains(&slot);
        if is_final || !is_ready {
            actors[trace.current[&slot]].wait = narrator.left_waiting(&trace, slot, is_ready);
        }
    }
    let position = |step: usize| positions.get(step).copied().unwrap_or(schedule.len());
    let known = atoms.iter().zip(constants.truths);
    Some(Counterexample {
        actors,
        ending: match ending {
            Ending::Loop(start) => Ending::Loop(position(start)),
            Ending::Step(start) => Ending::Step(position(start)),
            _ => ending,
        },
        schedule,
        truths: known
            .filter_map(|(atom, truth)| Some((atom.text.clone(), truth?)))
            .collect(),
        approximate: trace.last.effort.approximate,
    })
}

fn known_truths(world: &mut World, state: &State) -> Vec<Option<bool>> {
    let truths = world.truths(&state.core.readings).into_iter();
    let known = |truth| match truth {
        Truth::Known(truth) => Some(truth),
        _ => None,
    };
    truths.map(known).collect()
}

fn narrow(world: &mut World, constants: &mut Option<Constants>, state: &State) {
    let truths = known_truths(world, state);
    let own = constants.get_or_insert_with(|| Constants {
        truths: truths.clone(),
        runnable: state.slots().collect(),
    });
    for (constant, truth) in own.truths.iter_mut().zip(truths) {
        *constant = constant.filter(|_| *constant == truth);
    }
    (own.runnable).retain(|slot| state.process(*slot).is_some() && world.can_run(state, *slot));
}

fn aside(world: &mut World, before: &State, step: &Step) -> Aside {
    let (slot, after) = (step.slot, &step.state);
    let mut changes = Vec::new();
    if before.core.readings != after.core.readings {
        let pairs = known_truths(world, before).into_iter();
        let pairs = pairs.zip(known_truths(world, after)).enumerate();
        changes.extend(
            pairs.filter_map(|(atom, (old, new))| Some((atom, new.filter(|_| old != new)?))),
        );
    }
    let action = |state: &State| state.process(slot).map(|_| world.action(state, slot));
    let words = match (action(before), action(after), step.label) {
        (_, Some(Action::Op(Op::Task(TaskOp::Fail))), _) => {
            let words = world.machine.heap.as_atom(world.operand(after, slot, 0));
            Some(words.map_or("fails", |words| words.as_str()))
        }
        (_, Some(Action::Op(Op::Task(TaskOp::Halt))), _) => Some("stops"),
        (Some(Action::Op(Op::Request)), _, StepLabel::Silent) => Some("gets its reply"),
        (_, Some(Action::Idle), StepLabel::Silent) => Some("returns"),
        _ => None,
    };
    let chain = after.process(slot).map(|_| user_chain(world, after, slot));
    Aside {
        slot,
        changes,
        reached: chain.and_then(|chain| chain.last().copied().map(EventSite::Site)),
        words: words.map(String::from),
    }
}

impl Narrator<'_, '_> {
    /// The events, and for each step how many come before it. An actor is a life.
    fn every_step(
        &mut self,
        records: &[Record],
        asides: &[Aside],
        cycle: &Range<usize>,
    ) -> (Vec<Event>, Vec<usize>) {
        let told: Vec<Option<String>> =
            records.iter().map(|record| self.describe(record)).collect();
        let is_heard = |step: &usize| {
            let aside = &asides[*step];
            told[*step].is_some() || aside.words.is_some() || !aside.changes.is_empty()
        };
        let mut heard: FxHashSet<usize> = (cycle.clone().filter(is_heard))
            .map(|step| records[step].life)
            .collect();
        let (mut schedule, mut positions) = (Vec::new(), Vec::new());
        for (step, ((record, aside), told)) in records.iter().zip(asides).zip(told).enumerate() {
            positions.push(schedule.len());
            let mut addressee = told.as_ref().and_then(|_| self.addressee(record));
            let mut event = |action: String, place: Option<EventSite>| {
                schedule.push(Event {
                    actor: record.life,
                    action,
                    addressee: addressee.take(),
                    place,
                })
            };
            let (outcome, reached) = (self.outcome(&aside.changes), aside.reached.or(record.place));
            match (told, &aside.words) {
                (Some(told), None) => event(told + &outcome, record.place),
                (Some(told), Some(words)) => {
                    event(told, record.place);
                    event(format!("{words}{outcome}"), reached);
                }
                (None, Some(words)) if words == "gets its reply" => {
                    event(format!("{words}{outcome}"), record.place)
                }
                (None, Some(words)) => event(format!("{words}{outcome}"), reached),
                (None, None) if !outcome.is_empty() => event(format!("goes on{outcome}"), reached),
                // A loop must show each process that moves in it.
                (None, None) if cycle.contains(&step) && heard.insert(record.life) => {
                    event("keeps running".into(), record.place.or(reached))
                }
                (None, None) => {}
            }
        }
        (schedule, positions)
    }

    /// Such as `, so N > 0 becomes false`.
    fn outcome(&self, changes: &[(usize, bool)]) -> String {
        let atoms = self
            .world
            .scenario
            .watch
            .iter()
            .flat_map(|watch| &watch.atoms);
        let texts: Vec<&str> = atoms.map(|atom| atom.text.as_str()).collect();
        let changes = changes.iter();
        let changes: Vec<String> = changes
            .map(|(atom, truth)| format!("{} becomes {truth}", texts[*atom]))
            .collect();
        match changes[..] {
            [] => String::new(),
            _ => format!(", so {}", changes.join(" and ")),
        }
    }

    fn left_waiting(&mut self, trace: &Trace, slot: u32, is_ready: bool) -> Option<Waiting> {
        let (last, lives) = (&trace.last, &trace.current);
        let wait = self.world.wait(last, slot);
        let awaits = match wait {
            _ if is_ready => "its turn".into(),
            Some(_) => self.awaited(last, slot, lives),
            None => return None,
        };
        let target = wait.and_then(|wait| wait.target).filter(|_| !is_ready);
        Some(Waiting {
            chain: user_chain(self.world, last, slot),
            origin: self.world.origin(slot),
            awaits,
            barrier: self.barrier(last, slot),
            on: target.and_then(|other| lives.get(&other).copied()),
            deadline: false,
            behind: false,
        })
    }
}
