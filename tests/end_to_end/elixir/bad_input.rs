//! A file that is damaged or past a limit is named, and hides nothing in the others.

use super::*;

#[track_caller]
fn assert_contained(text: &str, complaint: &str) {
    let project = shop();
    project.write("lib/bad.ex", text);
    assert_eq!(rules(&project, &[]), ["deadlock"]);
    let listed = gaps(&project);
    assert_contains(&listed, "lib/bad.ex");
    assert_contains(&listed, complaint);
}

fn module(body: &str) -> String {
    format!("defmodule Bad do\n{body}\nend\n")
}

#[test]
fn a_syntax_error_costs_only_its_function() {
    let text =
        server("A", "ping()").replace("  def poke", "  def broken, do: [1, , 2]\n  def poke");
    let project = Project::new(&[("a.ex", &text)]);
    assert_eq!(rules(&project, &[]), ["self-call"]);
    assert_contains(&gaps(&project), "a.ex:5");
}

#[test]
fn a_file_that_ends_anywhere_is_no_crash() {
    let (project, text) = (shop(), include_str!("../../fixtures/elixir/macros.ex"));
    for end in (0..text.len()).step_by(97) {
        project.write(format!("lib/cut{end}.ex"), &text.as_bytes()[..end]);
    }
    assert_eq!(rules(&project, &[]), ["deadlock"]);
    assert!(!gaps(&project).contains("panic"));
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| {
        module(&format!(
            "def f, do: {}{}",
            "[".repeat(depth),
            "]".repeat(depth)
        ))
    };
    assert_contained(&nested(500), "deep");
    assert_contained(&nested(20_000), "deep");
    assert_contained(
        &module(&format!("def f(x), do: x{}", " |> f()".repeat(20_000))),
        "deep",
    );
}

#[test]
fn macros_that_never_end_are_stopped() {
    let twice = "defmacro m(0), do: 0\ndefmacro m(n), do: quote(do: {m(unquote(n - 1)), m(unquote(n - 1))})";
    assert_contained(&module(&format!("{twice}\ndef f, do: m(40)")), "limit");
    assert_contained(
        &module("defmacro m, do: quote(do: m())\ndef f, do: m()"),
        "deep",
    );
    assert_contained(
        &module("defmacro m, do: spin(1)\ndef spin(n), do: spin(n + 1)\ndef f, do: m()"),
        "macro",
    );
}

#[test]
fn modules_that_use_each_other_end() {
    let using = |name, other| {
        format!(
            "defmodule {name} do\n  use {other}\n  defmacro __using__(_), do: quote(do: use({other}))\nend\n"
        )
    };
    let project = shop();
    project.write("lib/a.ex", using("A", "B"));
    project.write("lib/b.ex", using("B", "A"));
    assert_eq!(rules(&project, &[]), ["deadlock"]);
}
