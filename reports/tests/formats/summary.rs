use deadlock_analyzer::{GapKind, samples};
use deadlock_reports::summary;

use crate::undecided_cycle;

#[test]
fn the_line_counts_results_and_gaps() {
    use GapKind::{MissingHeader, Syntax, Target};
    let findings = vec![samples::call_cycle(), undecided_cycle()];
    let report = samples::scan(findings, &[Syntax, MissingHeader, Target]);
    assert_eq!(
        summary::line(&report),
        "0 errors, 1 warning, 1 undecided in 2 files. Other candidates: 1 refuted, 0 not found \
         within bounds. Not fully understood: 1 file, 1 target (see --list-gaps).\n"
    );
}

#[test]
fn lists_give_a_place_and_a_reason() {
    let report = samples::scan(Vec::new(), &[GapKind::Syntax]);
    assert_eq!(
        summary::gaps(&report.gaps),
        "src/billing.erl:1: syntax: Something is amiss.\n"
    );
    assert_eq!(
        summary::dismissed(&report.dismissed),
        "src/orders.erl:2: refuted: The waits cannot happen together.\n"
    );
}
