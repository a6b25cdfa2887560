//! A bound on view switches makes the search tell apart states that the plain one takes for the same,
//! so with a high bound it is the dearer of the two. They take turns, with ever more states.

use crate::bounds::{FIRST_TURN_STATES, TURN_GROWTH};
use crate::{Bound, Checker, Outcome, Scenario};

/// `None` leaves the answer to the bounded search with all its states.
pub(super) fn run_in_turns(checker: &Checker, scenario: &Scenario) -> Option<Outcome> {
    let (mut bounded, mut plain) = (scenario.clone(), scenario.clone());
    plain.limits.view_switches = None;
    let budgets = std::iter::successors(Some(FIRST_TURN_STATES), |number| {
        number.checked_mul(TURN_GROWTH)
    });
    for states in budgets.take_while(|budget| *budget < scenario.limits.states) {
        (bounded.limits.states, plain.limits.states) =
            (states, (2 * states).min(scenario.limits.states));
        let outcome = super::search(checker, &bounded, false);
        if outcome.bound != Some(Bound::States) {
            return Some(outcome);
        }
        let outcome = super::search(checker, &plain, false);
        // A defect of the plain search may need more switches than are allowed.
        match (outcome.bound, &outcome.defects[..]) {
            (None, []) => return Some(outcome),
            (Some(Bound::States), []) => {}
            _ => break,
        }
    }
    None
}
