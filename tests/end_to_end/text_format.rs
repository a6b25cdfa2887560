//! The report for people explains a finding by itself.

use crate::programs::{cache_project, shop};
use crate::support::project::{Project, assert_contains};

#[test]
fn a_cycle_shows_its_waits_chains_schedule_and_repair() {
    let run = shop().run(&[]);
    for part in [
        "warning[timeout-deadlock]: ",
        "{settled, billing:charge()}.",
        "orders waits for billing (the reply to {charge, [card]}, with a timeout)",
        "billing waits for orders (the reply to total, with a timeout)",
        "How orders gets there:\n",
        "orders:handle_call/3  src/orders.erl:9\n",
        "orders:settle/0  src/orders.erl:14\n",
        "One way it happens:\n",
        " 1. ",
        "The usual repair:\n",
    ] {
        assert_contains(&run.stdout, part);
    }
    assert_contains(&run.stderr, "0 errors, 1 warning, 0 undecided in 2 files.");
}

#[test]
fn scanned_text_cannot_steer_the_terminal() {
    let project = cache_project("", "_ = \"\x1b[2J\", count()");
    let output = project
        .command(&[])
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output();
    let stdout = String::from_utf8(output.unwrap().stdout).unwrap();
    assert_contains(&stdout, "\x1b[1m");
    assert_contains(&stdout, "\u{fffd}");
    assert!(!stdout.contains("\x1b[2J"), "{stdout:?}");
}

#[test]
fn many_cycles_among_the_same_servers_are_folded() {
    let project = Project::new(&[]);
    for number in 0..6 {
        let others = (0..6).filter(|other| *other != number);
        let clause = |other| {
            format!("handle_cast({other}, State) -> s{other}:ping(), {{noreply, State}};\n")
        };
        let text = crate::modular::server(&format!("s{number}"), &[])
            .replace(
                "handle_cast(poke",
                &(others.map(clause).collect::<String>() + "handle_cast(poke"),
            )
            .replace("poke/0", "poke/1")
            .replace(
                "poke() -> gen_server:cast(?MODULE, poke)",
                "poke(N) -> gen_server:cast(?MODULE, N)",
            );
        project.write(format!("s{number}.erl"), text);
    }
    assert_eq!(project.findings(&[]).len(), 15);
    let text = project.run(&[]).stdout;
    assert_eq!(text.matches("error[deadlock]").count(), 3);
    assert_contains(&text, "15 findings among 6 processes form one knot.");
    assert_contains(&text, "    s2.erl:11, 12, 13 [deadlock]\n");
}
