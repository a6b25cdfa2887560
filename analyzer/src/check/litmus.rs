//! The final states of a litmus test, and what they say of its condition.

use std::collections::BTreeSet;
use std::time::Instant;

use deadlock_c::Litmus;
use deadlock_checker::{Outcome, Scenario};

use super::Subject;
use crate::{CheckReport, LitmusResult, Quantifier};

pub(super) fn check(subject: &Subject, test: &Litmus, scenario: &Scenario) -> Option<CheckReport> {
    let start = Instant::now();
    let executions = subject.checker.race(&test.race, scenario);
    let (mut states, mut positive, mut negative) = (BTreeSet::new(), 0, 0);
    for (outcome, count) in &executions.outcomes {
        let Some(values) = test.shown(outcome) else {
            continue;
        };
        // Numbers sort by their value, and before addresses.
        let rank = |value: &String| value.parse::<i128>().map_err(|_| value.clone());
        states.insert((values.iter().map(rank).collect::<Vec<_>>(), values.to_vec()));
        *(if test.holds(outcome) {
            &mut positive
        } else {
            &mut negative
        }) += count;
    }
    let outcome = Outcome {
        defects: executions.defects,
        states: executions.states,
        bound: executions.bound,
        ..Outcome::default()
    };
    let result = LitmusResult {
        name: test.name.clone(),
        columns: test.columns.clone(),
        states: states.into_iter().map(|state| state.1).collect(),
        quantifier: match test.quantifier {
            deadlock_c::Quantifier::Exists => Quantifier::Exists,
            deadlock_c::Quantifier::NotExists => Quantifier::NotExists,
            deadlock_c::Quantifier::ForAll => Quantifier::ForAll,
        },
        formula: test.formula.clone(),
        positive,
        negative,
        time: start.elapsed(),
    };
    Some(CheckReport {
        entry: test.name.clone(),
        litmus: Some(result),
        ..subject.report(scenario, outcome)?
    })
}
