//! Cycles through libraries of which there is a model and no source.

use crate::modular::server;
use crate::support::project::Project;

fn rules(files: &[(&str, &str)]) -> Vec<String> {
    let results = Project::new(files).results(&[]);
    results.into_iter().map(|reported| reported.rule).collect()
}

/// A server that runs one statement as it starts, and the other when it is poked.
fn member(at_start: &str, when_poked: &str) -> String {
    server("member", &[])
        .replace("init([]) -> ", &format!("init([]) -> {at_start}, "))
        .replace(
            "poke, State) -> ",
            &format!("poke, State) -> {when_poked}, "),
        )
}

#[test]
fn a_member_of_a_group_that_calls_all_members_calls_itself() {
    let call = "[gen_server:call(Pid, ping) || Pid <- pg:get_members(team)]";
    let all = member("pg:join(team, self())", call);
    assert_eq!(rules(&[("member.erl", &all)]), ["self-call"]);
    let others = all.replace("(team)]", "(team), Pid =/= self()]");
    assert_eq!(rules(&[("member.erl", &others)]), [""; 0]);
}

#[test]
fn a_name_in_gproc_can_be_the_callers() {
    let call = "gen_server:call(gproc:lookup_pid({n, l, member}), ping)";
    let own = member("gproc:reg({n, l, member})", call);
    assert_eq!(rules(&[("member.erl", &own)]), ["self-call"]);
    let other = member("gproc:reg({n, l, other})", call);
    assert_eq!(rules(&[("member.erl", &other)]), [""; 0]);
}

#[test]
fn a_batch_server_cannot_answer_while_it_handles_a_batch() {
    let text = "-module(batch).
-export([start_link/0, size/0, add/0, init/1, handle_batch/2]).
start_link() -> gen_batch_server:start_link({local, batch}, batch, []).
size() -> gen_batch_server:call(batch, size, infinity).
add() -> gen_batch_server:cast(batch, add).
init([]) -> {ok, 0}.
handle_batch([{call, From, size}], N) -> {ok, [{reply, From, N}], N};
handle_batch([{cast, add}], N) -> {ok, batch:size() + 1}.
";
    assert_eq!(rules(&[("batch.erl", text)]), ["self-call"]);
    let repaired = text.replace("batch:size()", "N");
    assert_eq!(rules(&[("batch.erl", &repaired)]), [""; 0]);
}

#[test]
fn a_pool_of_one_has_no_worker_for_a_nested_transaction() {
    let worker = "-module(worker).
-export([start_link/1]).
start_link(_) -> {ok, spawn_link(fun() -> receive stop -> ok end end)}.
";
    let user = "-module(user_of_pool).
-export([main/0]).
main() ->
    {ok, Pool} = poolboy:start_link([{worker_module, worker}, {size, 1}, {max_overflow, 0}], []),
    poolboy:transaction(Pool, fun(_) -> poolboy:transaction(Pool, fun(_) -> ok end, infinity) end).
";
    let with = |user: &str| rules(&[("worker.erl", worker), ("user_of_pool.erl", user)]);
    assert_eq!(with(user), ["deadlock"]);
    assert_eq!(with(&user.replace("{size, 1}", "{size, 2}")), [""; 0]);
    let abandoned =
        "spawn(fun() -> poolboy:checkout(Pool) end), poolboy:checkout(Pool, true, infinity).";
    let (start, _) = user.split_once("poolboy:transaction").unwrap();
    assert_eq!(with(&format!("{start}{abandoned}\n")), [""; 0]);
}

#[test]
fn a_batch_that_the_model_does_not_form_refutes_nothing() {
    let text = "-module(batch).
-export([main/0, init/1, handle_batch/2]).
main() ->
    {ok, Pid} = gen_batch_server:start_link(batch, []),
    gen_batch_server:cast(Pid, first),
    gen_batch_server:call(Pid, second, infinity).
init([]) -> {ok, 0}.
handle_batch([{call, From, _}], N) -> {ok, [{reply, From, ok}], N};
handle_batch(_, N) -> {ok, N}.
";
    let run = Project::new(&[("batch.erl", text)]).run(&["--list-dismissed"]);
    assert!(
        run.stderr.contains("batch.erl:6: not found within bounds"),
        "{run:#?}"
    );
}

#[test]
fn only_a_whole_word_says_that_a_function_runs_its_fun() {
    let with = |name| {
        let text = member("ok", &format!("unscanned:{name}(fun() -> ping() end)"));
        rules(&[("member.erl", &text)])
    };
    assert_eq!(with("transaction"), ["self-call"]);
    for name in ["watch_folder", "async_transaction", "start_with_callback"] {
        assert_eq!(with(name), [""; 0], "{name}");
    }
}

/// The level and rule of each result, for a server that runs this as it is poked.
fn results_when_poked(code: &str) -> Vec<String> {
    let project = Project::new(&[("member.erl", &member("ok", code))]);
    let scan = project.run(&["--format", "json"]).json();
    let findings = scan["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} {}", finding["level"], finding["rule"]).replace('"', ""))
        .collect()
}

#[test]
fn a_guard_on_its_own_name_keeps_a_server_from_calling_itself() {
    let guarded = |name| {
        results_when_poked(&format!(
            "case process_info(self(), registered_name) of \
             {{_, {name}}} -> ok; _ -> gen_server:call(member, ping) end"
        ))
    };
    assert_eq!(guarded("member"), [""; 0]);
    assert_eq!(guarded("other"), ["error self-call"]);
    let listed = "process_info(self(), [registered_name]) =:= [{registered_name, member}] \
        orelse gen_server:call(member, ping)";
    assert_eq!(results_when_poked(listed), [""; 0]);
}

#[test]
fn a_response_that_is_given_no_time_is_not_waited_for() {
    let within = |time| {
        results_when_poked(&format!(
            "gen_server:wait_response(gen_server:send_request(member, ping), {time})"
        ))
    };
    assert_eq!(within("0"), [""; 0]);
    assert_eq!(within("infinity"), ["error self-call"]);
}

#[test]
fn a_finding_behind_a_constant_that_is_not_computed_says_so() {
    let says_so = |name| {
        let code =
            format!("filename:extension({name}) =:= \".c\" andalso gen_server:call(member, ping)");
        let run = Project::new(&[("member.erl", &member("ok", &code))]).run(&[]);
        assert!(run.stdout.contains("error[self-call]"));
        run.stdout.contains("A library call on constants")
    };
    assert!(says_so("\"a.b\""));
    assert!(!says_so("os:getenv(\"F\")"));
}

#[test]
fn a_child_without_source_is_not_its_own_supervisor() {
    let source = "-module(sup).\n-behaviour(supervisor).\n-export([start_link/0, drop/1, init/1]).\n\
        start_link() -> supervisor:start_link({local, sup}, sup, []).\n\
        init([]) -> {ok, {#{}, [#{id => inner, start => {vendor, start_link, []}}]}}.\n\
        drop(Id) ->\n    [{_, Inner, _, _}] = supervisor:which_children(sup),\n    \
        [_ | _] = supervisor:which_children(Inner),\n    supervisor:terminate_child(Inner, Id).\n";
    assert_eq!(rules(&[("sup.erl", source)]), [""; 0]);
    let itself = source.replace("{vendor, start_link, []}", "{sup, drop, [inner]}");
    assert_eq!(rules(&[("sup.erl", &itself)]), ["self-call"]);
}

#[test]
fn children_that_get_their_names_from_a_long_table_are_started_with_them() {
    const CHILDREN: usize = 60;
    let rules_if_last_asks = |asked: usize| {
        let spec =
            |n| format!("{{c{n}, {{c{n}, start_link, [c{n}]}}, permanent, 5000, worker, [c{n}]}}");
        let specs = Vec::from_iter((1..=CHILDREN).map(spec)).join(", ");
        let supervisor = format!(
            "-module(sup).\n-behaviour(supervisor).\n-export([start_link/0, init/1]).\n\
             start_link() -> supervisor:start_link(sup, []).\ninit([]) -> {{ok, {{#{{}}, [{specs}]}}}}.\n"
        );
        let project = Project::new(&[("sup.erl", &supervisor)]);
        for n in 1..=CHILDREN {
            let work = match n {
                1 => format!("c{CHILDREN}:ask()"),
                CHILDREN => format!("c{asked}:ask()"),
                _ => "ok".into(),
            };
            let child = crate::programs::server(&format!("c{n}"), &work)
                .replace("start_link/0", "start_link/1")
                .replace("start_link() ->", "start_link(Name) ->")
                .replace(&format!("{{local, c{n}}}"), "{local, Name}");
            project.write(format!("c{n}.erl"), child);
        }
        Vec::from_iter(project.results(&[]).into_iter().map(|result| result.rule))
    };
    assert_eq!(rules_if_last_asks(1), ["timeout-deadlock"]);
    assert_eq!(rules_if_last_asks(2), [""; 0]);
}
