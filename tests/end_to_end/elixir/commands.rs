//! The commands, their options and the editor.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::editor::Editor;

#[test]
fn names_and_terms_are_written_as_in_elixir() {
    let project = shop();
    assert_contains(&project.run(&[]).stdout, ":ping");
    for arguments in [&["."][..], &["--format", "json"], &["graph"], &["timeouts"]] {
        let output = project.run(arguments).stdout;
        assert!(
            output.contains("Shop.Cart") || output.contains("lib/cart.ex"),
            "{output}"
        );
        assert!(!output.contains("Elixir.Shop"), "{output}");
    }
    let lonely = "defmodule A do\n  def main, do: receive(do: ({:square, n} -> n))\nend\n";
    let run = Project::new(&[("a.ex", lonely)]).run(&["check", "."]);
    assert_contains(&run.stdout, "{:square, _}");
}

#[test]
fn a_comment_suppresses_a_finding_but_a_string_does_not() {
    let directive = "# deadlock-scan:ignore self-call -- known";
    for (above, expected) in [
        (directive.to_owned(), 0),
        (format!("@doc \"{directive}\""), 1),
    ] {
        let text = server("A", "ping()").replace(
            "  def handle_cast",
            &format!("  {above}\n  def handle_cast"),
        );
        let run = Project::new(&[("a.ex", &text)]).run(&[]);
        assert_eq!(run.status, expected, "{run:#?}");
    }
}

#[test]
fn a_summary_stands_in_for_its_source() {
    let project = shop();
    assert_eq!(
        project
            .run(&["summarize", "lib/stock.ex", "-o", "stock"])
            .status,
        0
    );
    fs::remove_file(project.path().join("lib/stock.ex")).unwrap();
    assert_eq!(rules(&project, &["lib"]), NOTHING);
    assert_eq!(rules(&project, &["lib", "--with", "stock"]), ["deadlock"]);
}

#[test]
fn the_configuration_names_a_function_as_elixir_does() {
    let project = Project::new(&[("a.ex", &server("A", "Far.Client.run(&ping/0)"))]);
    assert_eq!(rules(&project, &[]), NOTHING);
    project.write(
        "deadlock-scan.toml",
        "[[applies]]\nfunction = \"Far.Client.run/1\"\nargument = 1\n",
    );
    assert_eq!(rules(&project, &[]), ["self-call"]);
}

#[test]
fn a_claim_names_processes_and_functions_as_elixir_does() {
    let main =
        "defmodule Shop do\n  def main, do: (Shop.Cart.start_link([]); Shop.Cart.ping())\nend\n";
    let project = Project::new(&[("cart.ex", &server("Shop.Cart", ":ok")), ("shop.ex", main)]);
    for (claim, status) in [
        ("[] !at(Shop.Cart, Shop.Cart.handle_call)", 1),
        ("[] !at(Shop.Cart, Cart.handle_cast)", 0),
    ] {
        let run = project.run(&["check", ".", "--ltl", claim]);
        assert_eq!(run.status, status, "{run:#?}");
    }
}

#[test]
fn the_editor_follows_unsaved_text() {
    let project = shop();
    let command = project.command(&["lsp", "--scan-delay", "0"]);
    let mut editor = Editor::start(command, project.path(), json!({}));
    let cycle = ["deadlock lib/cart.ex:8", "deadlock lib/stock.ex:8"];
    assert_eq!(editor.settle(), cycle);
    editor.open("lib/cart.ex", &server("Shop.Cart", "Shop.Stock.poke()"));
    assert_eq!(editor.settle(), NOTHING);
    editor.replace("lib/cart.ex", &server("Shop.Cart", "Shop.Stock.ping()"));
    assert_eq!(editor.settle(), cycle);

    let at = json!({"line": 7, "character": 0});
    let place = json!({
        "textDocument": editor.document("lib/cart.ex"),
        "range": {"start": at, "end": at},
        "context": {"diagnostics": []},
    });
    let fixes = editor.request("textDocument/codeAction", place).unwrap();
    assert_contains(&fixes.to_string(), "  # deadlock-scan:ignore deadlock");
}

#[test]
fn a_standard_exception_is_no_doubt_about_a_timeout() {
    let timed = |code| {
        let project = Project::new(&[("a.ex", &server("A", code).replace(", :infinity", ""))]);
        project.run(&["timeouts"]).stdout
    };
    assert!(!timed("RuntimeError.exception(\"late\")").contains("not understood"));
    assert_contains(&timed("Unscanned.exception(\"late\")"), "a.ex:8");
}
