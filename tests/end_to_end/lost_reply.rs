//! A server that drops a request waits for nobody, so its caller is on no cycle.

use crate::modular::server;
use crate::support::project::Project;

fn findings(timeout: &str) -> Vec<String> {
    let front = server("front", &[]).replace("-> {reply, pong,", "-> {reply, back:ping(),");
    let sometimes = "case rand:uniform(2) of 1 -> {reply, pong, State}; 2 -> {noreply, State} end";
    let back = server("back", &[]).replace("{reply, pong, State}", sometimes);
    let [front, back] = [front, back].map(|text| text.replace("infinity", timeout));
    let results = Project::new(&[("front.erl", &front), ("back.erl", &back)]).results(&[]);
    results.into_iter().map(|own| own.rule).collect()
}

#[test]
fn without_a_timeout_the_caller_starves() {
    assert_eq!(findings("infinity"), ["starvation"]);
}

#[test]
fn with_a_timeout_the_call_is_unanswered() {
    assert_eq!(findings("5000"), ["unanswered-call"]);
}

#[test]
fn a_catch_all_clause_that_no_request_selects_is_no_finding() {
    let catch_all = "{reply, pong, State};\nhandle_call(_, _, State) -> {noreply, State}.";
    for timeout in ["5000", "infinity"] {
        let text = server("back", &[]).replace("{reply, pong, State}.", catch_all);
        let project = Project::new(&[("back.erl", &text.replace("infinity", timeout))]);
        assert_eq!(project.findings(&[]), [""; 0]);
    }
}
