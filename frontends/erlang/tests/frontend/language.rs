//! What each construct becomes.

use deadlock_erlang::Options;
use deadlock_model::{Failure, Instr, TimeoutKind};

use crate::interpreter::run;
use crate::support::{find, gaps, module, project, receive, source};

const LANGUAGE: &str = include_str!("fixtures/language.erl");

fn assert_every_export_is_ok(text: &[u8]) {
    let program = project(&[("language.erl", text)], &Options::default());
    assert_eq!(gaps(&program), [""; 0]);
    let exports = &program.modules[0].exports;
    assert_eq!(exports.len(), 17);
    for (name, _) in exports.keys() {
        assert_eq!(run(&program, "language", name), "ok", "{name}");
    }
}

#[test]
fn sequential_code_means_what_it_means_in_erlang() {
    assert_every_export_is_ok(LANGUAGE.as_bytes());
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    assert_every_export_is_ok(format!("\u{feff}{}", LANGUAGE.replace('\n', "\r\n")).as_bytes());
}

#[test]
fn latin_1_is_read_like_utf_8() {
    let program = project(
        &[("m.erl", b"-module(m).\nf() -> caf\xe9.\n")],
        &Options::default(),
    );
    assert_eq!(run(&program, "m", "f"), "café");
}

#[test]
fn maybe_and_else_can_still_be_atoms() {
    let program = module("f() -> {maybe(), else, false orelse true}.\nmaybe() -> maybe.");
    assert_eq!(gaps(&program), [""; 0]);
    assert_eq!(run(&program, "m", "f"), "{maybe, else, true}");
}

#[test]
fn only_a_match_on_a_literal_or_a_list_is_refutable() {
    for (pattern, expected) in [
        ("{ok, _}", Failure::Refutable),
        ("[_]", Failure::Refutable),
        ("{_, _}", Failure::Crashes),
        ("#r{a = _}", Failure::Crashes),
    ] {
        let program = module(&format!(
            "-record(r, {{a}}).\nf() -> {pattern} = other:g()."
        ));
        let code = &program.function(find(&program, "m", "f")).code;
        let failure = code.iter().rev().find_map(|instr| match instr {
            Instr::Switch(switch) => Some(switch.failure),
            _ => None,
        });
        assert_eq!(failure, Some(expected), "{pattern}");
    }
}

#[test]
fn a_call_in_last_place_is_a_tail_call_unless_a_handler_covers_it() {
    let program = module("f(X) -> X andalso try a:b() of _ -> a:c() catch _ -> a:d() end.");
    let function = program.function(find(&program, "m", "f"));
    let calls = function
        .code
        .iter()
        .zip(&function.spans)
        .filter_map(|(instr, span)| match instr {
            Instr::Call { result, .. } => Some((source(&program, *span), result.is_none())),
            _ => None,
        });
    assert_eq!(
        Vec::from_iter(calls),
        [("a:b()", false), ("a:c()", true), ("a:d()", true)]
    );
}

#[test]
fn a_timeout_is_a_deadline_if_it_only_fails() {
    for (rest, expected) in [
        (
            "a -> ok after 10 -> exit(late)",
            Some(TimeoutKind::Deadline),
        ),
        (
            "a -> ok after 10 -> {error, timeout}",
            Some(TimeoutKind::Deadline),
        ),
        ("a -> ok after 10 -> f()", Some(TimeoutKind::Poll)),
        ("a -> ok after 0 -> timeout", Some(TimeoutKind::Poll)),
        ("after 10 -> exit(late)", Some(TimeoutKind::Poll)),
        ("a -> ok after infinity -> ok", None),
    ] {
        let program = module(&format!("f() -> receive {rest} end."));
        let timeout = &receive(&program, "f").0.timeout;
        assert_eq!(
            timeout.as_ref().map(|timeout| timeout.kind),
            expected,
            "{rest}"
        );
    }
}

#[test]
fn a_receive_lies_at_its_keyword_or_at_the_use_of_its_macro() {
    let program = module(
        "-define(WAIT(X), receive X -> ok end).\nf() -> receive a -> ok end.\ng() -> ?WAIT(b).",
    );
    let places = ["f", "g"].map(|name| source(&program, receive(&program, name).1));
    assert_eq!(places, ["receive", "?WAIT(b)"]);
}
