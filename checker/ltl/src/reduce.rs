//! Shrinks an automaton and keeps its language.
//!
//! If all transitions of each state postpone the same conditions, they still do afterwards, so this also
//! serves for acceptance on states.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::cube::{Cube, bits};
use crate::graph::{Conditions, Graph, Transition};
use crate::limits::{Budget, REDUCTION_WORK, TooLarge};
use crate::simulation;

pub(crate) fn reduce(mut graph: Graph) -> Graph {
    let mut budget = Budget(REDUCTION_WORK);
    // A state on no cycle may accept or not, and each choice lets it merge with different states.
    // It ends up rejecting, which spares the search an inner pass.
    for transient in [None, Some(0), Some(Conditions::MAX)] {
        graph = trim(graph, transient);
        // Out of budget, a step stops early and leaves a larger automaton of the same language.
        _ = shrink(&mut graph, &mut budget);
    }
    trim(graph, Some(Conditions::MAX))
}

fn shrink(graph: &mut Graph, budget: &mut Budget) -> Result<(), TooLarge> {
    *graph = merge_bisimilar(graph, budget)?;
    simplify_labels(graph, budget)?;
    *graph = simulation::reduce(graph, budget)?;
    simplify_labels(graph, budget)
}

/// Drops the states that reach no accepting cycle. If `transient` is given, states on no cycle postpone
/// just that, and those in rejecting components postpone everything.
fn trim(mut graph: Graph, transient: Option<Conditions>) -> Graph {
    let (components, component_of) = graph.components();
    let mut is_useful = vec![false; components.len()];
    for (number, component) in components.iter().enumerate() {
        let mut transitions = component
            .states
            .iter()
            .flat_map(|&state| &graph.states[state]);
        is_useful[number] = component.is_accepting
            || transitions.any(|transition| is_useful[component_of[transition.target]]);
    }
    for (transitions, &number) in graph.states.iter_mut().zip(&component_of) {
        transitions.retain(|transition| is_useful[component_of[transition.target]]);
        let component = &components[number];
        if let Some(transient) = transient
            && !component.is_accepting
        {
            for transition in transitions {
                transition.postponed = if component.has_cycle {
                    Conditions::MAX
                } else {
                    transient
                };
            }
        }
    }
    graph.quotient(|state| state)
}

/// Partition refinement. It finds less than simulation, but scales to large automata.
fn merge_bisimilar(graph: &Graph, budget: &mut Budget) -> Result<Graph, TooLarge> {
    let (states, edges) = graph.size();
    let mut block_of = vec![0; states];
    let mut blocks = 1;
    loop {
        budget.spend(states + edges)?;
        let mut signatures = IndexSet::<_, FxBuildHasher>::default();
        let refine = |transitions: &Vec<Transition>| {
            let mut signature: Vec<_> = transitions
                .iter()
                .map(|transition| transition.to(block_of[transition.target]))
                .collect();
            signature.sort_unstable();
            signature.dedup();
            signatures.insert_full(signature).0
        };
        block_of = graph.states.iter().map(refine).collect();
        if signatures.len() == blocks {
            break;
        }
        blocks = signatures.len();
    }
    let mut representatives = vec![0; blocks];
    for (state, &block) in block_of.iter().enumerate().rev() {
        representatives[block] = state;
    }
    Ok(graph.quotient(|state| representatives[block_of[state]]))
}

/// Rewrites parallel transitions, which sorting has put side by side, with fewer and wider cubes.
fn simplify_labels(graph: &mut Graph, budget: &mut Budget) -> Result<(), TooLarge> {
    for transitions in &mut graph.states {
        let mut simplified = Vec::new();
        for parallel in
            transitions.chunk_by(|a, b| (a.target, a.postponed) == (b.target, b.postponed))
        {
            let cubes = prime_cover(
                parallel.iter().map(|transition| transition.cube).collect(),
                budget,
            )?;
            simplified.extend(cubes.into_iter().map(|cube| Transition {
                cube,
                ..parallel[0]
            }));
        }
        *transitions = simplified;
    }
    Ok(())
}

/// The same valuations, with no needless literal and no needless cube.
fn prime_cover(mut cubes: Vec<Cube>, budget: &mut Budget) -> Result<Vec<Cube>, TooLarge> {
    let mut primes: Vec<Cube> = Vec::new();
    cubes.sort_by_key(|cube| cube.atoms().count_ones());
    for &(mut cube) in &cubes {
        if cube.is_covered_by(&primes, budget)? {
            continue;
        }
        for atom in bits(cube.atoms().into()) {
            if cube.without(atom).is_covered_by(&cubes, budget)? {
                cube = cube.without(atom);
            }
        }
        primes.push(cube);
    }
    for index in (0..primes.len()).rev() {
        let cube = primes.swap_remove(index);
        if !cube.is_covered_by(&primes, budget)? {
            primes.push(cube);
        }
    }
    Ok(primes)
}
