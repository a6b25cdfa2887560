//! When timeouts can expire.

use super::project_with;
use crate::programs::NOTHING;

/// A server that hangs at its accept, on line 2, if its only caller gives up.
fn findings_with_limit(limit: &str, handling: &str) -> Vec<String> {
    let server = "task T is entry E; end; task body T is begin delay 0.1; accept E; end;";
    let call = format!("select T.E; or delay {limit}; {handling} end select;");
    project_with("", server, &call).findings(&[])
}

#[test]
fn a_short_timeout_may_expire_at_any_time() {
    assert_eq!(findings_with_limit("5.0", ""), ["starvation main.adb:2"]);
}

#[test]
fn a_long_timeout_outlasts_tasks_that_can_still_run() {
    assert_eq!(findings_with_limit("2 * 30.0", ""), NOTHING);
}

#[test]
fn a_timeout_that_only_raises_does_not_expire_early() {
    assert_eq!(findings_with_limit("0.5", "raise Program_Error;"), NOTHING);
}

#[test]
fn a_deadline_ends_an_endless_loop() {
    let server = "task T is entry E; end; task body T is begin accept E do \
        select delay 1.0; raise Program_Error; then abort loop delay 0.1; end loop; end select; \
        end; end;";
    assert_eq!(project_with("", server, "T.E;").findings(&[]), NOTHING);
}
