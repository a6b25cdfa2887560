//! Takes the calls of clients that a cycle does not need out of its path. A search tries calls side
//! by side, so the run that it finds first may have several.

use std::mem::{Discriminant, discriminant};

use super::causality::Causality;
use crate::diagnosis::violations::Violation;
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};

pub(super) type Path = Vec<(Move, u32)>;

/// What tells a step from the others of its move: its kind, and the calls that its process is then in.
type Signature = (Discriminant<StepLabel>, Option<u32>);

/// A shorter path to the same cycle, with its last state.
pub(super) fn without_idle_calls(
    world: &mut World,
    path: &[(Move, u32)],
    goal: &State,
    violation: &Violation,
) -> Option<(Path, State)> {
    let is_call = |pair: &(Move, u32)| matches!(pair.0, Move::Call { .. });
    if path.iter().filter(|pair| is_call(pair)).count() < 2 {
        return None;
    }
    let (mut causality, mut signatures) = (Causality::default(), Vec::new());
    super::retrace(world, path, violation.kind, |world, before, step| {
        causality.note(world, before, step);
        signatures.push(signature(world, step));
    })?;
    let trigger = |step: usize| causality.events[step].trigger;
    let (mut dropped, mut shortest) = (Vec::new(), None);
    for call in (0..path.len()).rev().filter(|index| is_call(&path[*index])) {
        dropped.push(call);
        let kept = (0..path.len()).filter(|index| !dropped.contains(&trigger(*index)));
        let run = follow(world, kept.map(|index| (path[index], signatures[index])));
        match run.filter(|pair| has_same_cycle(world, &pair.1, goal, violation)) {
            Some(run) => shortest = Some(run),
            None => _ = dropped.pop(),
        }
    }
    shortest
}

fn signature(world: &World, step: &Step) -> Signature {
    let process = step.state.process(step.slot);
    let position = process.map(|_| world.traits(&step.state, step.slot).position);
    (discriminant(&step.label), position)
}

/// `None` if one of the steps needed what was left out.
fn follow(
    world: &mut World,
    steps: impl Iterator<Item = ((Move, u32), Signature)>,
) -> Option<(Path, State)> {
    let (mut path, mut state) = (Path::new(), State::default());
    for ((action, index), wanted) in steps {
        let is_possible = match action {
            Move::Boot => world.boot_is_done(&state),
            Move::Call { client, .. } => {
                let most = world.scenario.limits.clients;
                let is_new = state.process(client).is_none();
                !world.is_booting(&state)
                    && (is_new || world.free_clients(&state, most).contains(&client))
            }
            Move::Run(slot) => state.process(slot).is_some() && world.can_run(&state, slot),
            Move::Tick(slot) => state.process(slot).is_some() && world.can_tick(&state, slot),
            Move::Outside(slot) => {
                state.process(slot).is_some() && world.is_open_to_outside(&state, slot)
            }
            _ => false,
        };
        let steps = is_possible.then(|| world.steps(&state, action))?;
        let alike = (0..).zip(steps);
        let alike = alike.filter(|pair| signature(world, &pair.1) == wanted);
        let (index, step) = alike.min_by_key(|pair| pair.0 != index)?;
        path.push((action, index));
        state = step.state;
    }
    Some((path, state))
}

/// And with no guess that the longer run did without.
fn has_same_cycle(world: &mut World, state: &State, goal: &State, violation: &Violation) -> bool {
    let (own, before) = (&state.effort, &goal.effort);
    let stands_alike = |(slot, _): &(u32, _)| {
        state.process(*slot).is_some()
            && world.traits(state, *slot).position == world.traits(goal, *slot).position
    };
    let is_alike = |other: &Violation| {
        other.kind == violation.kind
            && other.members.len() == violation.members.len()
            && other
                .members
                .iter()
                .all(|member| violation.members.contains(member))
    };
    own.approximate == before.approximate
        && own.assumed | before.assumed == before.assumed
        && (!state.core.misused || goal.core.misused)
        && (!state.core.degraded || goal.core.degraded)
        && violation
            .members
            .iter()
            .chain(&violation.behind)
            .all(stands_alike)
        && world.plain_violations(state).iter().any(is_alike)
}
