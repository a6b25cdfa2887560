use deadlock_analyzer::{Finding, Rule, samples};
use deadlock_reports::text;

use crate::{plain, undecided_cycle};

fn shown(finding: Finding) -> String {
    plain(&text::scan(&samples::scan(vec![finding], &[])))
}

fn lone_wait(rule: Rule, on: Option<usize>) -> Finding {
    let mut finding = samples::call_cycle();
    finding.rule = rule;
    finding.participants[1].wait = None;
    let wait = finding.participants[0].wait.as_mut().unwrap();
    (wait.on, wait.deadline) = (on, false);
    finding
}

#[test]
fn a_cycle_is_explained_in_full() {
    let text = shown(samples::call_cycle());
    let lines = Vec::from_iter(text.trim_end().lines().map(str::trim_end));
    assert_eq!(lines.join("\n"), include_str!("call_cycle.txt").trim_end());
}

#[test]
fn a_lone_wait_says_who_could_end_it() {
    for (rule, on, headline, label) in [
        (
            Rule::SelfCall,
            Some(0),
            "error[self-call]: orders can wait for itself\n",
            "orders waits for itself (a reply)",
        ),
        (
            Rule::Starvation,
            None,
            "warning[starvation]: orders can wait forever for a reply\n",
            "orders waits for a reply, but nothing can provide it",
        ),
    ] {
        let text = shown(lone_wait(rule, on));
        assert!(text.starts_with(headline), "{text}");
        assert!(text.contains(label), "{text}");
    }
}

#[test]
fn an_undecided_result_claims_nothing() {
    let text = shown(undecided_cycle());
    assert!(text.starts_with("note[timeout-deadlock]: orders and billing might"));
    assert!(text.contains("raise --max-states"), "{text}");
    assert!(!text.contains("One way it happens"), "{text}");
}

#[test]
fn odd_spans_keep_their_label_and_column() {
    let far_right = format!("{}call()", "é".repeat(300));
    for (source, code, place) in [
        ("", "", "a.erl:1:1"),
        ("f() ->\r\n\tcall().\r\n", "call()", "a.erl:2:2"),
        ("receive\n a -> b\nend", "receive\n a", "a.erl:1:1"),
        ("f()\ng()", "\ng", "a.erl:1:4"),
        (&far_right, "call()", "a.erl:1:301"),
    ] {
        let mut finding = lone_wait(Rule::SelfCall, Some(0));
        let wait = finding.participants[0].wait.as_mut().unwrap();
        wait.location = samples::location(("a.erl", source), code);
        let text = shown(finding);
        assert!(text.contains(place), "{text}");
        assert!(text.contains("orders waits for itself"), "{text}");
    }
}
