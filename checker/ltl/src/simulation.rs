//! Reduction by direct simulation: Etessami and Holzmann, "Optimizing Büchi automata" (CONCUR 2000).
//!
//! A state simulates another if it can answer each of the other's transitions, on the same letter, with
//! one that postpones no more and leads to a state that again simulates.

use crate::graph::{Graph, Transition};
use crate::limits::{Budget, TooLarge};

/// Merges states that simulate each other, and drops each transition that its siblings answer.
pub(crate) fn reduce(graph: &Graph, budget: &mut Budget) -> Result<Graph, TooLarge> {
    let simulation = Simulation::greatest(graph, budget)?;
    let first_equivalent = |state: usize| {
        let is_equivalent =
            |&other: &usize| simulation.above[state][other] && simulation.above[other][state];
        (0..state).find(is_equivalent).unwrap_or(state)
    };
    let representatives: Vec<_> = (0..graph.states.len()).map(first_equivalent).collect();
    let mut pruned = graph.clone();
    for transitions in &mut pruned.states {
        // One at a time, or two transitions that answer each other would both go.
        for index in (0..transitions.len()).rev() {
            let transition = transitions.swap_remove(index);
            if !simulation.answers(transitions, transition, budget)? {
                transitions.push(transition);
            }
        }
    }
    Ok(pruned.quotient(|state| representatives[state]))
}

struct Simulation {
    /// `above[low][high]` if `high` simulates `low`.
    above: Vec<Vec<bool>>,
}

impl Simulation {
    fn greatest(graph: &Graph, budget: &mut Budget) -> Result<Self, TooLarge> {
        let count = graph.states.len();
        budget.spend(count * count)?;
        let mut this = Self {
            above: vec![vec![true; count]; count],
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            budget.spend(count * count)?;
            // Differences spread backwards, and later states are further from the start.
            for (low, challenges) in graph.states.iter().enumerate().rev() {
                for (high, replies) in graph.states.iter().enumerate() {
                    if low != high
                        && this.above[low][high]
                        && !this.answers_all(replies, challenges, budget)?
                    {
                        this.above[low][high] = false;
                        changed = true;
                    }
                }
            }
        }
        Ok(this)
    }

    fn answers_all(
        &self,
        replies: &[Transition],
        challenges: &[Transition],
        budget: &mut Budget,
    ) -> Result<bool, TooLarge> {
        for &challenge in challenges {
            if !self.answers(replies, challenge, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn answers(
        &self,
        replies: &[Transition],
        challenge: Transition,
        budget: &mut Budget,
    ) -> Result<bool, TooLarge> {
        budget.spend(replies.len())?;
        let is_as_good = |reply: &&Transition| {
            self.above[challenge.target][reply.target]
                && reply.postponed & !challenge.postponed == 0
        };
        let cubes: Vec<_> = replies
            .iter()
            .filter(is_as_good)
            .map(|reply| reply.cube)
            .collect();
        challenge.cube.is_covered_by(&cubes, budget)
    }
}
