//! The result of a litmus test as herd7 prints it, without herd7's own hash of the test.

use deadlock_analyzer::{LitmusResult, Quantifier};

use crate::wording::printable;

pub(crate) fn observation(result: &LitmusResult) -> &'static str {
    match (result.positive, result.negative) {
        (0, _) => "Never",
        (_, 0) => "Always",
        _ => "Sometimes",
    }
}

/// Such as `0:r0=1; [x]=2;`.
pub(crate) fn state_lines(result: &LitmusResult) -> Vec<String> {
    let line = |values: &Vec<String>| {
        let pairs = result.columns.iter().zip(values);
        let pairs: Vec<String> = pairs
            .map(|(name, value)| format!("{name}={value};"))
            .collect();
        pairs.join(" ")
    };
    result.states.iter().map(line).collect()
}

pub(crate) fn block(result: &LitmusResult) -> String {
    let (name, positive, negative) = (&result.name, result.positive, result.negative);
    let (kind, quantifier, is_met, witnesses) = match result.quantifier {
        Quantifier::Exists => ("Allowed", "exists", positive > 0, (positive, negative)),
        Quantifier::NotExists => ("Forbidden", "~exists", positive == 0, (negative, positive)),
        Quantifier::ForAll => ("Required", "forall", negative == 0, (positive, negative)),
    };
    let mut lines = vec![
        format!("Test {name} {kind}"),
        format!("States {}", result.states.len()),
    ];
    lines.extend(state_lines(result));
    lines.extend([
        if is_met { "Ok" } else { "No" }.into(),
        "Witnesses".into(),
        format!("Positive: {} Negative: {}", witnesses.0, witnesses.1),
        format!("Condition {quantifier} ({})", result.formula),
        format!(
            "Observation {name} {} {positive} {negative}",
            observation(result)
        ),
        format!("Time {name} {:.2}", result.time.as_secs_f64()),
    ]);
    lines.iter().map(|line| printable(line) + "\n").collect()
}
