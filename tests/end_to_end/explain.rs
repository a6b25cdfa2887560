//! `explain`, and the answer to why something was not reported.

use deadlock_analyzer::Rule;

use crate::programs::{cache_project, shop};
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};
use crate::support::sarif::items;

#[test]
fn each_example_breaks_its_rule_and_its_repair_does_not() {
    for rule in Rule::ALL.iter().map(|rule| rule.name()).chain(["violated"]) {
        let project = Project::new(&[]);
        let page = project.run(&["explain", rule]).stdout;
        let (_, command) = page.split_once("`deadlock-scan ").unwrap();
        let words = shlex::split(command.split_once('`').unwrap().0).unwrap();
        let arguments = Vec::from_iter(words.iter().map(String::as_str));
        let file = arguments
            .iter()
            .find(|argument| argument.contains('.'))
            .unwrap();
        let blocks = Vec::from_iter(page.split("```"));
        let run_on = |block: &str| {
            project.write(file, block.split_once('\n').unwrap().1);
            project.run(&arguments)
        };
        let (faulty, repaired) = (run_on(blocks[1]), run_on(blocks[3]));
        assert_contains(&faulty.stdout, &format!("[{rule}]"));
        assert_eq!((faulty.status, repaired.status), (1, 0), "{repaired:#?}");
    }
}

#[test]
fn the_manual_and_the_sarif_help_have_the_same_text() {
    let project = shop();
    let page = project.run(&["explain"]).stdout;
    let manual = include_str!("../../docs/rules.md");
    assert_eq!(page, manual, "run `deadlock-scan explain > docs/rules.md`");
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let log = project.run_sarif(&[]).json();
    for rule in items(&log["runs"][0]["tool"]["driver"]["rules"]) {
        let help = rule["help"]["text"].as_str().unwrap();
        assert_contains(&words(&page), &words(help));
    }
}

#[test]
fn an_unknown_rule_is_refused_with_the_known_ones() {
    let run = Project::new(&[]).run(&["explain", "selfcall"]);
    run.assert_refused("self-call");
}

#[test]
fn a_dismissal_says_what_was_suspected() {
    let project = Case::named("erlang/continue-calls-global-starter-fixed").project();
    let stderr = project.run(&["--list-dismissed"]).stderr;
    assert_contains(&stderr, "src/scheduler.erl:12: refuted: The start is over");
    assert_contains(
        &stderr,
        "Suspected: runner waits in scheduler:limits/0 in a cycle",
    );
}

#[test]
fn accepted_findings_are_listed_with_the_dismissed() {
    let project = cache_project("", "count() % deadlock-scan:ignore self-call -- unused\n");
    assert_contains(
        &project.run(&["--list-dismissed"]).stderr,
        "src/cache.erl:8: suppressed by src/cache.erl:8: self-call: cache can wait for itself. unused\n",
    );
    let run = shop().run(&["--write-baseline", "known.json", "--list-dismissed"]);
    assert_contains(&run.stderr, "src/billing.erl:8: in the baseline: timeout-");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = Project::new(&[]).run(&["completions", shell]);
        assert_eq!(run.status, 0);
        assert_contains(&run.stdout, "write-baseline");
    }
}
