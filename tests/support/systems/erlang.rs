//! Processes that know each other, and send notes and requests.

use proptest::prelude::*;

use super::{Length, System, Systems};
use crate::support::random::{Text, mix, one_of, optional, removable, text};

const HEAD: &str = "-module(main).
-export([main/0]).
ask(Pid) ->
    Pid ! {ask, self()},
    receive answer -> ok end.
";

const TAGS: [&str; 2] = ["a", "b"];

pub fn erlang(length: Length) -> Systems {
    let of_size = |workers| {
        let all = (0..workers).map(|own| behaviour(own, workers, length));
        Vec::from_iter(all).prop_map(system)
    };
    prop_oneof![of_size(2), of_size(3)].boxed()
}

fn system(behaviours: Vec<String>) -> System {
    let (workers, mut atoms) = (behaviours.len(), Vec::new());
    let all = Vec::from_iter((0..workers).map(|own| format!("P{own}"))).join(", ");
    let mut source = String::from(HEAD);
    source += "main() ->\n    ets:new(board, [named_table, public]),\n    Main = self(),\n";
    for own in 0..workers {
        source += &format!("    P{own} = spawn(fun w{own}/0),\n");
    }
    for own in 0..workers {
        source += &format!("    P{own} ! {{go, {{Main, {all}}}}},\n");
    }
    source += "    receive {result, First} -> {First, ets:lookup(board, key)} end.\n";
    for (own, code) in behaviours.iter().enumerate() {
        source += &format!("w{own}() ->\n    receive {{go, All}} -> run{own}(All) end.\n");
        source += &format!("run{own}({{Main, {all}}} = All) ->\n    {code}.\n");
        atoms.extend(code.lines().filter_map(|line| atom(own, line.trim())));
        atoms.push(format!("done(w{own})"));
    }
    let files = vec![("main.erl".into(), source)];
    System { files, atoms }
}

/// What a formula may ask about a line of this worker.
fn atom(own: usize, line: &str) -> Option<String> {
    if line.starts_with("{ask, ") {
        return Some(format!("received(w{own}, ask)"));
    }
    let (_, tag) = line.strip_prefix('P')?.split_once(" ! ")?;
    Some(format!("sent(w{own}, {})", tag.trim_end_matches(',')))
}

fn behaviour(own: usize, workers: usize, length: Length) -> Text {
    let peers = (1..workers).prop_map(move |distance| format!("P{}", (own + distance) % workers));
    let (peer, tag) = (&peers.boxed(), &one_of(&TAGS));
    let again = &format!("run{own}(All)");
    let report = &format!("Main ! {{result, {own}}}");
    let poll = text("\n    after 10 -> $0", &[&one_of(&[report, again])]);
    let server = text(
        &format!(
            "receive\n        {{ask, From}} -> $0From ! answer, {again};
        $1 -> {report}$2\n    end"
        ),
        &[
            &optional(25, &text("ask($0), ", &[peer]), ""),
            tag,
            &optional(length.allows(25), &poll, ""),
        ],
    );
    let client = text(&format!("ask($0),\n    {again}"), &[peer]);
    let statements = prop::collection::vec(statement(own, peer), 1..=3).prop_map(|all| {
        let numbered = |(number, own): (_, String)| own.replace("Ref", &format!("Ref{number}"));
        Vec::from_iter(all.into_iter().enumerate().map(numbered)).join(",\n    ")
    });
    let script = text(&format!("$0,\n    {report}"), &[&statements.boxed()]);
    let options = [(length.allows(2), client), (3, server)];
    removable(&mix(8, script, options), "ok")
}

fn statement(own: usize, peer: &Text) -> Text {
    let insert = format!("catch ets:insert(board, {{key, {own}}})");
    let others = [
        (5, "ask($0)"),
        (1, "receive $1 -> ok end"),
        (1, "receive a -> $0 ! b; b -> ok end"),
        (1, "receive $1 -> $0 ! $1 after 0 -> ok end"),
        (
            1,
            "Ref = monitor(process, $0),\n    receive {'DOWN', Ref, _, _, _} -> ok end",
        ),
        (1, "exit($0, $2)"),
        (1, "catch link($0)"),
        (1, &insert),
        (
            1,
            "case catch ets:lookup(board, key) of [] -> $0 ! $1; _ -> ok end",
        ),
        (1, "catch register(name, self())"),
        (1, "catch name ! $1"),
    ];
    let parts = [peer, &one_of(&TAGS), &one_of(&["kill", "stop"])];
    let others = others.map(|(chances, template)| (chances, text(template, &parts)));
    removable(&mix(20, text("$0 ! $1", &parts), others), "ok")
}
