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

#[test]
fn a_missing_end_is_named_and_costs_nothing() {
    let text = "defmodule Main do
  @doc \"\"\"
  Things to do
  \"\"\"
  def main do
    with {:ok, a} <- {:ok, 1},
         {:ok, _} <- {:ok, a} do
      hang()
    else
      _ -> :ok
    end
  end

  if true do
    def hang, do: (receive do: (:never -> :ok))
  end
end
";
    for (end, keyword) in [(11, 7), (12, 5), (16, 14), (17, 1)] {
        let kept = (1..)
            .zip(text.split_inclusive('\n'))
            .filter(|pair| pair.0 != end);
        let project = Project::new(&[("main.ex", &String::from_iter(kept.map(|pair| pair.1)))]);
        let run = project.run(&["check", ".", "--list-gaps"]);
        assert_eq!(run.status, 1, "{run:#?}");
        assert_contains(
            &run.stderr,
            &format!("main.ex:{keyword}: syntax: This `do` has no `end`."),
        );
        assert_eq!(run.stderr.matches("syntax:").count(), 1, "{run:#?}");
    }
}

#[test]
fn an_entry_with_a_syntax_error_is_still_an_entry() {
    for text in [
        "  def main do\n    [1, , 2]\n  end\nend\n",
        "  def main, do: (1\n",
    ] {
        let project = Project::new(&[("main.ex", &format!("defmodule Main do\n{text}"))]);
        let run = project.run(&["check", ".", "--list-gaps", "--format=json"]);
        assert_eq!(run.json()["verdict"], "incomplete", "{run:#?}");
        assert_contains(
            &run.stderr,
            "main.ex:2: syntax: The function has a syntax error.",
        );
    }
}
