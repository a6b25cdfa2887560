//! The search for a run that refutes a claim.
//!
//! The product is built breadth first, and searched for loops whenever it has doubled. So a short
//! loop is found even where a depth-first search would follow a counter upwards for ever.

mod fair;
mod lasso;
mod nested;
mod product;
mod proof;
mod system;

use crate::bounds::FIRST_HORIZON;
use crate::semantics::transition::World;
use crate::space::Space;
use crate::{Bound, Checker, Claim, Ending, Fairness, Outcome, Scenario};
use fair::Loops;
use lasso::Lasso;
use product::{Product, Stop};
use system::System;

pub(crate) fn run(checker: &Checker, scenario: &Scenario, claim: &Claim) -> Outcome {
    let (automaton, fairness, may_reduce) = match claim {
        Claim::Ltl {
            violations,
            has_next,
            fairness,
        } => {
            // A weak store that goes first takes away the turns in which a loop waits for it.
            let hides_spinning = *fairness == Fairness::None && scenario.is_weak();
            (Some(violations), *fairness, !has_next && !hides_spinning)
        }
        // A premise speaks of every transition.
        Claim::Proof { .. } => (None, Fairness::Justice, false),
    };
    let scenario = &Scenario {
        is_exhaustive: true,
        uses_ample_sets: scenario.uses_ample_sets && may_reduce,
        ..scenario.clone()
    };
    let mut space = Space::new(World::new(&checker.prepared, scenario));
    let mut outcome = loop {
        let product = Product::new(System::new(&mut space, fairness), automaton);
        let outcome = pass(checker, product, claim);
        if outcome.counterexample.is_some() || outcome.spent || !space.is_stale() {
            break outcome;
        }
    };
    outcome.states = space.len();
    space.world.conclude(outcome)
}

fn pass(checker: &Checker, mut product: Product, claim: &Claim) -> Outcome {
    let (mut outcome, mut horizon) = (Outcome::default(), FIRST_HORIZON);
    loop {
        let stop = product.explore(checker, horizon);
        // Steps that were wrongly taken together would hide who is enabled between them.
        let is_real = !product.system.space.has_new_hazard();
        let found = match claim {
            _ if !is_real => None,
            Claim::Ltl { fairness, .. } => {
                violation(&product, *fairness).map(|lasso| (lasso, None))
            }
            Claim::Proof { rule, phi, psi } => {
                proof::failure(&mut product, *rule, phi, psi.as_ref())
                    .map(|(lasso, premise)| (lasso, Some(premise)))
            }
        };
        if let Some((lasso, premise)) = found {
            (outcome.counterexample, outcome.premise) = (lasso.tell(&mut product), premise);
            if outcome.counterexample.is_none() {
                product.system.hit(Bound::Computation);
            }
            return outcome;
        }
        match stop {
            Stop::Horizon => horizon *= 2,
            Stop::Bound(bound) => {
                product.system.space.world.machine.bound = Some(bound);
                outcome.spent = true;
                return outcome;
            }
            Stop::End => {
                if !product.system.space.is_stale() && has_silent_run(&product) {
                    product.system.hit(Bound::NoValue);
                }
                return outcome;
            }
        }
    }
}

fn violation(product: &Product, fairness: Fairness) -> Option<Lasso> {
    if let Some(node) = product.accepting_sink {
        return Some(Lasso::ending_at(node, Ending::Prefix));
    }
    // This is linear, and mostly finds that there is no loop to be fair or unfair.
    let seed = nested::accepting_cycle(product)?;
    let is_goal = |node, _: &_| match fairness {
        Fairness::None => node == seed,
        _ => product.is_accepting(node),
    };
    Loops::new(product, fairness, &|_, _| true, &is_goal).find()
}

/// Whether on some run a variable never gets a value, so that the claim says nothing about it.
fn has_silent_run(product: &Product) -> bool {
    let is_silent = |node, _: &_| product.valuation(node).is_none();
    let loops = Loops::new(product, product.system.fairness, &is_silent, &is_silent);
    loops.find().is_some()
}
