//! A wait that unscanned code can end is no hang, whatever the process does next.

use crate::programs::NOTHING;
use crate::support::project::Project;

fn findings(body: &str) -> Vec<String> {
    let text = format!(
        "-module(script).
-export([main/0]).
main() -> Me = self(), spawn(fun() -> Me ! {{done, 1}} end), receive {{done, _}} -> ask() end.
ask() -> Loader = whereis(loader), Loader ! {{self(), load}}, {body}.
spin(Job) -> other:work(Job), spin(Job).
"
    );
    Project::new(&[("script.erl", &text)]).findings(&[])
}

#[test]
fn the_process_may_then_halt_or_never_wait_again() {
    for next in ["halt(0)", "spin(Job)"] {
        let receive = format!("receive {{Loader, Job}} -> {next} end");
        assert_eq!(findings(&receive), NOTHING, "{next}");
    }
}

#[test]
fn one_clause_that_outside_code_can_meet_is_enough() {
    let receive = "receive {done, _} -> ok; {loaded, _} -> halt(0) end";
    assert_eq!(findings(receive), NOTHING);
}

#[test]
fn a_message_of_the_program_itself_is_still_missed_before_a_halt() {
    for receive in [
        "receive {done, _} -> halt(0) end",
        "receive Any -> {done, _} = Any end",
    ] {
        assert_eq!(findings(receive), ["starvation script.erl:4"], "{receive}");
    }
}

#[test]
fn a_machine_has_a_scheduler() {
    let waits_below = |count| {
        let test = format!("erlang:system_info(schedulers_online) < {count}");
        findings(&format!("({test}) andalso receive {{done, _}} -> ok end"))
    };
    assert_eq!(waits_below(1), NOTHING);
    assert_eq!(waits_below(2), ["starvation script.erl:4"]);
}
