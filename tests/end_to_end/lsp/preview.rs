//! In a large workspace, the modules beside an edit are scanned first.

use super::*;
use crate::support::project::assert_contains;

fn large_shop() -> Project {
    let project = shop();
    project.write("billing.erl", fixed_billing());
    for number in 0..250 {
        project.write(format!("m{number}.erl"), format!("-module(m{number}).\n"));
    }
    project
}

#[test]
fn a_new_cycle_shows_before_the_scan_and_goes_with_its_call() {
    let project = large_shop();
    let mut editor = start_with(&project, &["--scan-delay", "3600000"], json!({}));
    editor.open("billing.erl", &fixed_billing());
    editor.replace("billing.erl", BILLING);
    editor.wait_until(|editor| editor.shown() == CYCLE);
    assert_contains(
        &editor.diagnostics["orders.erl"][0].to_string(),
        "has yet to confirm it",
    );
    editor.replace("billing.erl", &fixed_billing());
    editor.wait_until(|editor| editor.shown().is_empty());
}

#[test]
fn a_cycle_that_stays_is_never_taken_back() {
    let project = large_shop();
    let mut editor = start(&project);
    editor.open("billing.erl", &fixed_billing());
    editor.replace("billing.erl", BILLING);
    editor.wait_until(|editor| editor.shown() == CYCLE);
    editor.history.clear();
    for text in [
        BILLING.replace("discount()", "discount( )"),
        format!("{BILLING}f( ->"),
        format!("{BILLING}f() -> 1.\n"),
    ] {
        editor.replace("billing.erl", &text);
        assert_eq!(editor.settle(), CYCLE);
    }
    assert!(
        editor
            .history
            .iter()
            .all(|value| value["diagnostics"] != json!([]))
    );
    assert!(
        !editor.diagnostics["orders.erl"][0]
            .to_string()
            .contains("confirm")
    );
}
