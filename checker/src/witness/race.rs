//! The two accesses of a data race.

use deadlock_model::{MemoryOp, Op, Site, Value};

use super::memory::variable;
use super::narrator::Narrator;
use super::{retrace, user_chain};
use crate::diagnosis::violations::Violation;
use crate::semantics::local::Action;
use crate::semantics::memory::is_plain;
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};
use crate::{Defect, Waiting};

pub(super) fn replay(
    world: &mut World,
    path: &[(Move, u32)],
    goal: &State,
    violation: &Violation,
) -> Option<Defect> {
    let (mut accesses, mut numbers, slot) = (Accesses::default(), 0.., violation.members[0].0);
    let trace = retrace(world, path, violation.kind, |world, before, step| {
        accesses.note(world, before, step, numbers.next().unwrap_or_default())
    })?;
    if trace.last.core != goal.core {
        return None;
    }
    let object = variable(
        &world.machine.heap,
        world.operand(goal, slot, 1),
        ["[", "]"],
    );
    let freed = world.raced_with(goal, slot).filter(|_| object == "_");
    let object = freed.map_or(object, |pair| {
        variable(&world.machine.heap, pair.1, ["[", "]"])
    });
    let rival = accesses.rival(world, goal, slot);
    let mut narrator = Narrator::new(world, &trace.lives);
    narrator.rival = rival.as_ref().map(|pair| trace.records[pair.0].life);
    let mut defect = narrator.tell(goal, violation, &trace, None);
    if let Some(wait) = &mut defect.actors[0].wait {
        wait.awaits = format!("{} {object}", wait.awaits);
    }
    if let Some((_, wait)) = rival {
        defect.actors[1].wait = Some(wait);
    }
    Some(defect)
}

/// The accesses of a run.
#[derive(Default)]
struct Accesses(Vec<Access>);

struct Access {
    slot: u32,
    /// The number of its step.
    step: usize,
    address: Value,
    writes: bool,
    is_plain: bool,
    chain: Vec<Site>,
}

impl Accesses {
    fn note(&mut self, world: &World, before: &State, step: &Step, number: usize) {
        let slot = step.slot;
        if before.process(slot).is_some()
            && let Action::Op(Op::Memory(op)) = world.action(before, slot)
            && op != MemoryOp::Free
        {
            self.0.push(Access {
                slot,
                step: number,
                address: world.operand(before, slot, 0),
                writes: matches!(op, MemoryOp::Store(_))
                    || matches!(step.label, StepLabel::Read(seen) if seen.written.is_some()),
                is_plain: is_plain(op),
                chain: user_chain(world, before, slot),
            });
        }
    }

    /// The step of the access that this process has raced with, and its place.
    fn rival(&self, world: &World, goal: &State, slot: u32) -> Option<(usize, Waiting)> {
        let (record, address) = world.raced_with(goal, slot)?;
        let access = self.0.iter().rfind(|access| {
            access.slot != slot
                && (access.address, access.writes, access.is_plain)
                    == (address, record.kind.writes, record.kind.is_plain)
                && record.author.is_none_or(|author| author == access.slot)
        })?;
        let verb = if access.writes { "writes" } else { "reads" };
        let wait = Waiting {
            chain: access.chain.clone(),
            origin: world.origin(access.slot),
            awaits: format!(
                "{verb} {}",
                variable(&world.machine.heap, address, ["[", "]"])
            ),
            barrier: None,
            on: None,
            deadline: false,
            behind: false,
        };
        Some((access.step, wait))
    }
}
