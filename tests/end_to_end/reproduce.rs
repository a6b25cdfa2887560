//! `reproduce`. What its tests do on the runtime is among the checks against outside programs.

use std::fs;

use crate::modular::server;
use crate::programs::{cache_project, oddly_named_cache, self_calling_cache};
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};

fn shop() -> Project {
    Case::named("erlang/server-calls-its-caller").project()
}

#[test]
fn both_triggers_are_queued_before_either_server_runs() {
    let run = shop().run(&["reproduce", "--finding", "orders.erl:15"]);
    assert_eq!(run.status, 0);
    let turns = "{call, 'client #1', fun() -> billing:charge(1) end},
     {call, 'client #2', fun() -> orders:place(1) end},
     {run, billing},
     {run, orders}].";
    assert_contains(&run.stdout, turns);
    assert_contains(
        &run.stderr,
        "The arguments in billing:charge(1) are made up.",
    );
}

#[test]
fn the_module_is_named_after_its_file_and_replaces_only_an_earlier_test() {
    let project = shop();
    for _ in 0..2 {
        assert_eq!(
            project.run(&["reproduce", "-o", "cycle_tests.erl"]).status,
            0
        );
    }
    let text = fs::read_to_string(project.path().join("cycle_tests.erl")).unwrap();
    assert_contains(&text, "\n-module(cycle_tests).\n");
    (project.run(&["reproduce", "-o", "src/orders.erl"])).assert_refused("refusing to overwrite");
    (project.run(&["reproduce", "-o", "orders.erl"])).assert_refused("give it another name");
}

#[test]
fn the_cache_and_line_endings_change_nothing() {
    let project = shop();
    let cold = project.run(&["reproduce", "--no-cache"]);
    project.run(&[]);
    assert_eq!(project.run(&["reproduce"]), cold);
    let text = fs::read_to_string(project.path().join("src/orders.erl")).unwrap();
    let text = text.replace('\n', "\r\n").replace("    ", "\t");
    project.write("src/orders.erl", format!("\u{feff}{text}"));
    assert_eq!(project.run(&["reproduce"]), cold);
}

fn asking(export: &str, clause: &str) -> String {
    let text = server("peer", &[]).replace("poke/0", "poke/1");
    let text = text.replace("poke() -> gen_server:cast(?MODULE, poke)", export);
    let text = text.replace("handle_cast(poke, State) -> ", clause);
    Project::new(&[("peer.erl", &text)])
        .run(&["reproduce"])
        .stdout
}

#[test]
fn an_argument_passes_the_tests_on_the_way() {
    let export = "poke(X) -> gen_server:cast(?MODULE, X)";
    for (head, argument) in [
        (
            "{size, N}, State) when is_integer(N), N > 500",
            "{size, 501}",
        ),
        ("#{mode := fast}, State)", "#{mode => fast}"),
        ("[first | _], State)", "[first]"),
    ] {
        let test = asking(export, &format!("handle_cast({head} -> ping(), "));
        assert_contains(&test, &format!("peer:poke({argument})"));
    }
}

#[test]
fn an_argument_that_nothing_tests_has_the_type_of_its_specification() {
    for (declared, argument) in [
        ("(binary()) -> ok", "<<\"a\">>"),
        (
            "(X) -> ok when X :: undefined | {key, string()}",
            "{key, [97]}",
        ),
        ("(fun((atom(), term()) -> ok)) -> ok", "fun(_, _) -> ok end"),
    ] {
        let export =
            format!("-spec poke{declared}.\npoke(X) -> gen_server:cast(?MODULE, {{poke, X}})");
        let test = asking(&export, "handle_cast({poke, _}, State) -> ping(), ");
        assert_contains(&test, &format!("peer:poke({argument})"));
    }
}

#[test]
fn it_says_what_it_cannot_force_and_writes_nothing() {
    let call =
        "poke, State) -> [gen_server:call({peer, Node}, ping, infinity) || Node <- nodes()], ";
    let peers = Project::new(&[(
        "peer.erl",
        &server("peer", &[]).replace("poke, State) -> ", call),
    )]);
    for (project, arguments, reason) in [
        (peers, &[][..], "finding 1: it needs a second node"),
        (
            Case::named("ada/mutual-entry-calls").project(),
            &[],
            "only modules in Erlang",
        ),
        (shop(), &["--max-states", "1"], "it is undecided"),
        (
            self_calling_cache(),
            &["--finding", "2"],
            "the scan has 1: 1 at src/cache.erl",
        ),
        (cache_project("", "ok"), &[], "the scan has no finding"),
    ] {
        let run = project.run(&[&["reproduce", "-o", "t.erl"], arguments].concat());
        run.assert_refused(reason);
        assert!(!project.path().join("t.erl").exists());
    }
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text() {
    let test = oddly_named_cache().run(&["reproduce"]).stdout;
    assert_contains(
        &test,
        r#"{named, '<script>"%0A\x{a}::error::\x{1b}[2J\\N&amp;\\'}"#,
    );
    let (remarks, _) = test.split_once("\n-module(").unwrap();
    assert!(
        remarks.lines().all(|text| text.starts_with("%%")),
        "{remarks}"
    );
    assert!(!test.contains('\x1b'));
}
