//! Moves acceptance from transitions to states, with a counter for each component: Babiak et al.,
//! "Compositional approach to suspension and other improvements to LTL translation" (SPIN 2013).
//!
//! A state's level is how many of its component's conditions have been met, in order, since the last
//! accepting state.

use crate::cube::bits;
use crate::graph::{Conditions, Graph, Transition};
use crate::limits::TooLarge;

/// The level at which a run enters a component. Any is correct, and neither is always the smaller.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Lowest,
    Accepting,
}

/// In the result, the transitions of an accepting state postpone nothing, and all others everything.
pub(crate) fn degeneralize(graph: &Graph, entry: Entry) -> Result<Graph, TooLarge> {
    let (components, component_of) = graph.components();
    let entry_level = |state: usize| {
        let component = &components[component_of[state]];
        match entry {
            Entry::Accepting if component.is_accepting => {
                component.conditions.count_ones() as usize
            }
            _ => 0,
        }
    };
    Graph::explore((0, entry_level(0)), |(state, level)| {
        let component = &components[component_of[state]];
        let is_accepting =
            component.is_accepting && level == component.conditions.count_ones() as usize;
        let postponed = if is_accepting { 0 } else { Conditions::MAX };
        let level = if is_accepting { 0 } else { level };
        let step = |transition: &Transition| {
            let level = if component.is_accepting
                && component_of[transition.target] == component_of[state]
            {
                let awaited = bits(component.conditions).skip(level);
                level
                    + awaited
                        .take_while(|condition| transition.postponed >> condition & 1 == 0)
                        .count()
            } else {
                entry_level(transition.target)
            };
            Transition {
                target: (transition.target, level),
                postponed,
                cube: transition.cube,
            }
        };
        Ok(without_subsumed(
            graph.states[state].iter().map(step).collect(),
        ))
    })
}

/// With `n` conditions a state has up to `2^n` transitions, but a level tells only `n + 1` apart.
fn without_subsumed<Target: Copy + Ord>(
    mut transitions: Vec<Transition<Target>>,
) -> Vec<Transition<Target>> {
    transitions.sort_by_key(|transition| (transition.target, transition.cube.atoms().count_ones()));
    let mut kept: Vec<Transition<Target>> = Vec::new();
    for transition in transitions {
        let mut parallel = kept
            .iter()
            .rev()
            .take_while(|wider| wider.target == transition.target);
        if !parallel.any(|wider| transition.cube.implies(wider.cube)) {
            kept.push(transition);
        }
    }
    kept
}
