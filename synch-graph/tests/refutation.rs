//! Can't-Happen-Together and the other conditions on a cycle. Each program whose waits cannot hold
//! at once has a twin in which they can, and whose cycle must stay open.

use deadlock_erlang::{Options, load};
use deadlock_synch_graph::{Candidate, Reason, SynchGraph};

/// A `gen_server` that is registered as `name`, or not at all if that is empty.
#[derive(Clone, Copy)]
struct Server<'a> {
    module: &'a str,
    name: &'a str,
    init: &'a str,
    /// What it does before it answers the `Request` of a `Caller`.
    work: &'a str,
}

const fn server<'a>(module: &'a str, name: &'a str) -> Server<'a> {
    Server {
        module,
        name,
        init: "ok",
        work: "ok",
    }
}

const A: Server = server("a", "{local, a}");
const B: Server = server("b", "{local, b}");
const TOP: Server = server("top", "{local, top}");

impl<'a> Server<'a> {
    fn starting(self, init: &'a str) -> Self {
        Self { init, ..self }
    }

    fn working(self, work: &'a str) -> Self {
        Self { work, ..self }
    }

    /// An expression that starts it and waits for its `init`.
    fn start(&self) -> String {
        let arguments = format!("{}, {}, none, []", self.name, self.module);
        format!("gen_server:start({})", arguments.trim_start_matches(", "))
    }

    fn source(&self) -> String {
        format!(
            "-behaviour(gen_server).
-export([init/1, handle_call/3, handle_cast/2]).
init(State) -> {}, {{ok, State}}.
handle_call(Request, {{Caller, _}}, State) -> {}, {{reply, ok, State}}.
handle_cast(_, State) -> {{noreply, State}}.
",
            self.init, self.work
        )
    }
}

fn ask(name: &str) -> String {
    format!("catch gen_server:call({name}, ask, infinity)")
}

#[derive(Debug, PartialEq)]
struct Cycles {
    /// The number of processes on each cycle that is left for a search.
    open: Vec<usize>,
    refuted: Vec<Reason>,
}

fn cycles(main: &str, servers: &[Server], prunes: bool) -> Cycles {
    let folder = tempfile::tempdir().unwrap();
    let main = (
        "main",
        format!("-compile(export_all).\nmain() -> {main}.\n"),
    );
    let modules = servers
        .iter()
        .map(|server| (server.module, server.source()));
    let files = Vec::from_iter(modules.chain([main]).map(|(module, forms)| {
        let path = folder.path().join(format!("{module}.erl"));
        std::fs::write(&path, format!("-module({module}).\n{forms}")).unwrap();
        path
    }));
    let program = load(&files, &Options::default(), &|| ());
    assert_eq!(program.gaps, []);
    let candidates = SynchGraph::new(&program).candidates(prunes);
    let open = candidates.open.into_iter().filter(Candidate::is_cycle);
    let refuted = (candidates.pruned.iter()).filter(|pruned| pruned.candidate.is_cycle());
    let mut cycles = Cycles {
        open: open.map(|candidate| candidate.classes.len()).collect(),
        refuted: refuted.map(|pruned| pruned.reason).collect(),
    };
    cycles.open.dedup();
    cycles.refuted.dedup();
    cycles
}

/// The program has a cycle of so many processes, and only this argument rules it out.
#[track_caller]
fn assert_refuted(main: &str, servers: &[Server], processes: usize, reason: Reason) {
    let (all, pruned) = (cycles(main, servers, false), cycles(main, servers, true));
    assert_eq!((all.open, all.refuted), (vec![processes], vec![]));
    assert_eq!((pruned.open, pruned.refuted), (vec![], vec![reason]));
}

#[track_caller]
fn assert_open(main: &str, servers: &[Server], processes: usize) {
    let cycles = cycles(main, servers, true);
    assert!(cycles.open.contains(&processes), "{cycles:?}");
}

#[test]
fn a_start_is_over_before_the_new_server_handles_a_call() {
    let (start, question) = (A.start(), ask("top"));
    let (main, top) = (
        format!("{}, {}", TOP.start(), ask("a")),
        TOP.starting(&start),
    );
    assert_refuted(
        &main,
        &[top, A.working(&question)],
        2,
        Reason::CompletedBefore,
    );
    assert_open(&main, &[top, A.starting(&question)], 2);
}

#[test]
fn servers_that_one_process_starts_in_turn_are_never_both_starting() {
    let (ask_a, ask_b) = (ask("a"), ask("b"));
    let (a, b) = (A.starting(&ask_b), B.starting(&ask_a));
    let in_turn = format!("{}, {}", a.start(), b.start());
    assert_refuted(
        &TOP.start(),
        &[TOP.starting(&in_turn), a, b],
        2,
        Reason::StartOrder,
    );
}

#[test]
fn the_order_of_starts_says_nothing_unless_one_process_waits_for_both() {
    let (ask_a, ask_b) = (ask("a"), ask("b"));
    let (a, b) = (A.starting(&ask_b), B.starting(&ask_a));
    let (start_a, start_b) = (a.start(), b.start());

    let other = server("other", "{local, other}").starting(&start_b);
    let main = format!("spawn(fun() -> {} end), {}", other.start(), TOP.start());
    assert_open(&main, &[TOP.starting(&start_a), other, a, b], 2);

    let in_turn = format!("{start_a}, {start_b}");
    let unnamed = server("top", "").starting(&in_turn);
    let twice = format!("[spawn(fun() -> {} end) || _ <- [1, 2]]", unnamed.start());
    assert_open(&twice, &[unnamed, a, b], 2);

    let in_background = format!("spawn(fun() -> {start_a} end), {start_b}");
    assert_open(&TOP.start(), &[TOP.starting(&in_background), a, b], 2);
}

#[test]
fn a_server_that_has_started_can_wait_for_a_sibling_that_is_starting() {
    let (ask_a, ask_b) = (ask("a"), ask("b"));
    let (a, b) = (A.working(&ask_b), B.starting(&ask_a));
    let in_turn = format!("{}, {}", a.start(), b.start());
    assert_open(&TOP.start(), &[TOP.starting(&in_turn), a, b], 2);
}

/// `a` and `b` know each other by their process identifiers, so only their names can keep them apart.
#[test]
fn two_processes_cannot_have_one_name_at_once() {
    let (back, question) = (ask("Caller"), ask("Request"));
    let named = |second| {
        let (a, b) = (server("a", "{local, same}"), server("b", second));
        let starts = format!("{{ok, A}} = {}, {{ok, B}} = {}", a.start(), b.start());
        let main = format!("{starts}, gen_server:call(B, A, infinity)");
        (main, [a.working(&back), b.working(&question)])
    };
    let (main, servers) = named("{local, same}");
    assert_refuted(&main, &servers, 2, Reason::OneInstance);
    for other in ["{local, other}", "{global, same}"] {
        let (main, servers) = named(other);
        assert_open(&main, &servers, 2);
    }
}

#[test]
fn a_server_that_starts_its_like_does_not_wait_for_itself() {
    let a = server("a", "");
    let main = format!(
        "{{ok, First}} = start(), {}.\nstart() -> {}",
        ask("First"),
        a.start()
    );
    assert_refuted(
        &main,
        &[a.working("main:start()")],
        1,
        Reason::DifferentInstances,
    );
    assert_open(&main, &[a.working(&ask("self()"))], 1);
}

#[test]
fn a_child_that_does_not_trap_exits_ends_at_the_signal_whatever_it_waits_for() {
    let main = format!(
        "{{ok, _}} = supervisor:start_link({{local, top}}, main, []),
         Start = {{gen_server, start_link, [{{local, a}}, a, none, []]}},
         Child = #{{id => a, shutdown => infinity, start => Start}},
         supervisor:start_child(top, Child),
         spawn(fun() -> {} end),
         supervisor:terminate_child(top, a).
         init([]) -> {{ok, {{#{{}}, []}}}}",
        ask("a")
    );
    let child = A.working("supervisor:which_children(top)");
    let found = cycles(&main, &[child], true);
    assert_eq!(found.open, [0; 0]);
    assert!(found.refuted.contains(&Reason::EndsAtSignal), "{found:?}");
    assert_open(&main, &[child.starting("process_flag(trap_exit, true)")], 2);
}
