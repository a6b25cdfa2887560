//! The words for what happens at entries, locks and shared variables.

use deadlock_model::{TaskOp, Value};
use rustc_hash::FxHashMap;

use super::Record;
use super::memory::{plain_word, variable};
use super::narrator::Narrator;
use crate::semantics::state::State;
use crate::semantics::tasking::Progress;
use crate::semantics::transition::StepLabel;

type Lives = FxHashMap<u32, usize>;

impl Narrator<'_, '_> {
    pub(super) fn word(&self, value: Value) -> String {
        plain_word(&self.world.machine.heap, value)
    }

    pub(super) fn object(&self, owner: Value, lives: &Lives) -> String {
        let heap = &self.world.machine.heap;
        match heap.as_process(owner).and_then(|slot| lives.get(&slot)) {
            Some(life) => self.names[*life].clone(),
            None if self.speaks_of_threads() => variable(heap, owner, ["[", "]"]),
            None => variable(heap, owner, [" (", ")"]),
        }
    }

    /// Whether the program is one of threads and mutexes, and not of tasks and entries.
    pub(super) fn speaks_of_threads(&self) -> bool {
        let start = self.world.scenario.boot[0].function;
        (self.world.machine.program.function(start).traits).fails_on_fault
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
                Some(call) if self.speaks_of_threads() => {
                    format!("a signal on {}", self.object(call.owner, lives))
                }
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
            TaskOp::Fail => {
                let words = world.machine.heap.as_atom(world.operand(state, slot, 0));
                words.map_or("fails".into(), |words| words.to_string())
            }
            _ => "its loop's exit condition".into(),
        }
    }

    pub(super) fn describe_task(&mut self, record: &Record) -> Option<String> {
        let lives = &record.lives;
        let name = |slot: u32| lives.get(&slot).map(|life| &self.names[*life]);
        Some(match record.label {
            StepLabel::Created { child, .. } => format!("creates {}", name(child)?),
            StepLabel::Queued { owner, .. } if self.speaks_of_threads() => {
                format!("starts to wait on {}", self.object(owner, lives))
            }
            StepLabel::Woke(owner) if self.speaks_of_threads() => {
                format!("signals {}", self.object(owner, lives))
            }
            StepLabel::Unlocked(address) if self.speaks_of_threads() => {
                format!("unlocks {}", self.object(address, lives))
            }
            StepLabel::Locked {
                address,
                purpose: Value::TRUE,
            } => format!("locks {}", self.object(address, lives)),
            StepLabel::Queued {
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
            StepLabel::Accepted { caller, entry } => {
                format!("accepts {} from {}", self.entry(entry), name(caller)?)
            }
            StepLabel::Answered { caller, entry } => {
                format!("lets {} go on from {}", name(caller)?, self.entry(entry))
            }
            StepLabel::Locked {
                purpose: Value::NIL | Value::FALSE,
                ..
            } => return None,
            StepLabel::Locked { address, purpose } => {
                format!(
                    "calls {}.{}",
                    self.object(address, lives),
                    self.word(purpose)
                )
            }
            StepLabel::Aborted(other) => format!("aborts {}", name(other)?),
            StepLabel::Abandoned => "abandons its abortable part".into(),
            StepLabel::Failed(exception)
            | StepLabel::Ended {
                reason: exception, ..
            } => {
                format!("ends with the exception {}", self.word(exception))
            }
            _ => return self.describe_access(record),
        })
    }
}
