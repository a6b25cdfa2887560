//! Property simulation (Das, Lerner and Seigle, "ESP", 2002): the paths that get to a step stay apart
//! only while they differ in the property, so a test that decides nothing about it costs nothing.

use std::collections::BTreeSet;

use deadlock_model::locking::{Exception, Routine};
use deadlock_model::{Label, Name};
use smallvec::SmallVec;

use super::bounds::MAX_STATES;

pub(super) trait Property: Clone {
    fn is_like(&self, other: &Self) -> bool;
    /// Gives whether it has changed.
    fn join(&mut self, other: &Self) -> bool;
}

pub(super) type Successors<S> = Vec<(Label, S)>;

/// The states before each step.
pub(super) fn simulate<S: Property>(
    routine: &Routine,
    start: S,
    mut step: impl FnMut(Label, &S, &mut Successors<S>),
) -> Vec<SmallVec<[S; 1]>> {
    let mut states: Vec<SmallVec<[S; 1]>> = vec![SmallVec::new(); routine.steps.len()];
    let (mut open, mut next) = (BTreeSet::new(), vec![(0, start)]);
    loop {
        for (label, state) in next.drain(..) {
            let Some(known) = states.get_mut(label as usize) else {
                continue;
            };
            match known.iter().position(|own| own.is_like(&state)) {
                Some(index) if known[index].join(&state) => _ = open.insert((label, index)),
                None if known.len() < MAX_STATES => {
                    open.insert((label, known.len()));
                    known.push(state);
                }
                _ => {}
            }
        }
        let Some((label, index)) = open.pop_first() else {
            return states;
        };
        step(label, &states[label as usize][index], &mut next);
    }
}

/// Whether a handler may take an exception, and whether it may not. One without a name is any that
/// code without source raises.
pub(super) fn catches(handled: &[Exception], raised: Option<Name>) -> (bool, bool) {
    match raised {
        _ if handled.is_empty() => (true, false),
        Some(name) => {
            let is_named = handled.iter().any(|exception| exception.name == name);
            (is_named, !is_named)
        }
        None => (
            handled.iter().any(|exception| exception.is_predefined),
            true,
        ),
    }
}
