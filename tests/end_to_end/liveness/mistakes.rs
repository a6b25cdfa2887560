//! A claim that makes no sense is refused, with a caret and the names that exist.

use super::{check, project};
use crate::support::project::{Project, assert_contains};

/// `marked` is the last occurrence of that text in the formula.
#[track_caller]
fn assert_marks(file: &str, formula: &str, marked: &str, message: &str) {
    let run = check(file, &["--ltl", formula]);
    run.assert_refused(message);
    let indent = " ".repeat(formula.rfind(marked).unwrap());
    let carets = "^".repeat(marked.len().max(1));
    assert_contains(
        &run.stderr,
        &format!("\n    {formula}\n    {indent}{carets}\n"),
    );
}

#[test]
fn a_typo_gets_the_nearest_name_first() {
    for (file, formula, marked, nearest) in [
        ("ticket_office.adb", "<> done(Clrk)", "Clrk", "Clerk"),
        ("ticket_office.adb", "<> dne(Clerk)", "dne", "done"),
        ("ticket_office.adb", "[] Clerk.Opn", "Opn", "Open"),
        ("ticket_office.adb", "[] Servd > 0", "Servd", "Clerk.Served"),
        (
            "ticket_office.adb",
            "<> at(Manager, Closin)",
            "Closin",
            "Closing",
        ),
        (
            "turnstile.adb",
            "<> Workers(1).Phase = Workin",
            "Workin",
            "Working",
        ),
        ("turnstile.adb", "<> Gate.Bussy", "Bussy", "Busy"),
        ("busy_mutex.c", "<> done(Closer)", "Closer", "closer"),
        ("busy_mutex.c", "<> shop.stat == 1", "stat", "state"),
        ("echo.erl", "<> done(servr)", "servr", "echo:server"),
        ("echo.erl", "<> sent(server, pnog)", "pnog", "pong"),
        (
            "echo.erl",
            "<> at(client, echo:aks)",
            "echo:aks",
            "echo:ask",
        ),
        ("lease.erl", "<> done(dsk)", "dsk", "desk"),
    ] {
        assert_marks(file, formula, marked, &format!("These exist: {nearest}"));
    }
}

#[test]
fn an_atom_of_the_wrong_kind_is_explained() {
    for (file, formula, marked, message) in [
        (
            "ledger.adb",
            "[] (Total.Count > 0",
            "",
            "but the formula ends",
        ),
        ("ledger.adb", "[] Stock > 0", "Stock", "this is an array"),
        (
            "ledger.adb",
            "[] Total.Last",
            "Total.Last",
            "not true or false",
        ),
        ("ledger.adb", "[] Stock(7) > 0", "7", "from 0 to 2"),
        (
            "ledger.adb",
            "[] Stock(Round) > 0",
            "Round",
            "must be a constant",
        ),
        (
            "ledger.adb",
            "<> done(Ledger, Move)",
            "done",
            "takes one process",
        ),
        (
            "ledger.adb",
            "<> sent(Ledger, go)",
            "sent",
            "has no messages",
        ),
        (
            "ticket_office.adb",
            "[] Again",
            "Again",
            "Ticket_Office.Regular.Again",
        ),
        (
            "turnstile.adb",
            "<> done(Worker#0)",
            "Worker#0",
            "count from 1",
        ),
        ("echo.erl", "[] n > 0", "n", "has no variables"),
    ] {
        assert_marks(file, formula, marked, message);
    }
}

#[test]
fn a_process_that_no_run_has_makes_a_claim_neither_true_nor_false() {
    let message = "no run of the program has a process";
    assert_marks("turnstile.adb", "<> done(Worker#3)", "Worker#3", message);
    assert_marks("turnstile.adb", "[] !done(Worker#3)", "Worker#3", message);
    assert_marks("echo.erl", "[] !sent(ask, ping)", "ask", message);
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let project = project("busy_mutex.c");
    for (options, message) in [
        ("--fairness none", "--ltl"),
        ("--queues any", "--ltl"),
        ("--phi spare", "--proof-rule"),
        ("--ltl spare --phi spare", "cannot be used with"),
        ("--ltl spare --view-bound 1", "cannot be used with"),
        ("--ltl spare --unbounded poller", "cannot be used with"),
        ("--proof-rule invariance", "--phi"),
        (
            "--proof-rule invariance --phi spare --fairness none",
            "cannot be used with",
        ),
        (
            "--proof-rule invariance --phi spare --psi spare",
            "takes only --phi",
        ),
        ("--proof-rule justice --phi spare --psi spare", "--helpful"),
        (
            "--proof-rule invariance --phi []spare",
            "no temporal operator",
        ),
        (
            "--proof-rule justice --phi spare --psi spar --helpful closer",
            "--psi: there is no",
        ),
        (
            "--proof-rule justice --phi spare --psi spare --helpful clos",
            "--helpful: there is no",
        ),
        ("--max-memory 0", "--max-memory"),
    ] {
        let arguments = ["check", "busy_mutex.c"]
            .into_iter()
            .chain(options.split(' '));
        project
            .run(&Vec::from_iter(arguments))
            .assert_refused(message);
    }
}

#[test]
fn a_claim_needs_one_program_and_sees_only_its_names() {
    let main = |name: &str, value: u8| {
        format!("procedure {name} is N : Integer := {value}; begin null; end {name};")
    };
    let project = Project::new(&[("a.adb", &main("A", 1)), ("b.adb", &main("B", 2))]);
    let run = |more: &[&str]| project.run(&[&["check", ".", "--ltl", "[] N = 1"], more].concat());
    run(&[]).assert_refused("choose among A, B with --entry");
    assert_eq!(run(&["--entry", "A"]).status, 0);
    assert_eq!(run(&["--entry", "B"]).status, 1);
}
