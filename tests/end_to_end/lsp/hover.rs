use lsp_server::ErrorCode;

use super::*;
use crate::support::project::assert_contains;

fn ask(editor: &mut Editor, file: &str, line: u32) -> i32 {
    let position = json!({"line": line, "character": 8});
    let parameters = json!({"textDocument": editor.document(file), "position": position});
    editor.ask("textDocument/hover", parameters)
}

fn hover(editor: &mut Editor, file: &str, line: u32) -> Value {
    let id = ask(editor, file, line);
    editor.answer(id).unwrap()["contents"].take()
}

#[test]
fn names_the_process_and_whom_it_waits_for() {
    let project = shop();
    project.write("main.adb", MAIN);
    let mut editor = start(&project);
    editor.open("billing.erl", &format!("\n{BILLING}"));
    let mut text = |file, line| hover(&mut editor, file, line)["value"].take();
    assert_eq!(
        text("billing.erl", 13),
        "billing runs this line, and waits here for orders."
    );
    assert_eq!(text("billing.erl", 14), "billing runs this line.");
    assert_eq!(text("billing.erl", 0), Value::Null);
    assert_eq!(text("billing.erl", 999), Value::Null);
    assert_eq!(
        text("main.adb", 13),
        "Main.Local runs this line, and waits here for Main.Remote."
    );
}

#[test]
fn code_that_only_computes_is_run_by_its_callers() {
    let project = shop();
    let billing = BILLING.replace("Price - orders", "net(Price) - orders");
    project.write(
        "billing.erl",
        billing + "net(P) -> P - 1.\nunused() -> 3.\n",
    );
    let mut editor = start(&project);
    let mut text = |line| hover(&mut editor, "billing.erl", line)["value"].take();
    assert_eq!(text(9), "billing runs this line.");
    assert_eq!(text(17), "billing runs this line.");
    assert_eq!(text(18), Value::Null);
}

#[test]
fn follows_ada_tasks_into_the_subprograms_that_they_call() {
    let main = "\
procedure Main is
   task Server is entry Ask; end Server;
   task Worker;
   procedure Consult is begin
      Server.Ask;
   end Consult;
   task body Server is begin
      accept Ask;
      accept Ask;
   end Server;
   task body Worker is begin
      Consult;
   end Worker;
begin
   Consult;
end Main;
";
    let project = Project::new(&[("main.adb", main)]);
    let mut editor = start(&project);
    let mut text = |line| hover(&mut editor, "main.adb", line)["value"].take();
    let asks = |name| format!("{name} runs this line, and waits here for Main.Server.");
    assert_eq!(text(4), [asks("Main"), asks("Main.Worker")].join("\n"));
    assert_eq!(text(11), asks("Main.Worker"));
    assert_eq!(
        text(7),
        "Main.Server runs this line, and waits here for Main or Main.Worker."
    );
}

#[test]
fn a_name_that_looks_like_markup_stays_text() {
    let project = shop();
    project.write(
        "billing.erl",
        BILLING.replace("{local, ?MODULE}", "{local, '[a](b) <i>'}"),
    );
    let contents = hover(&mut start(&project), "billing.erl", 9);
    assert_eq!(contents["kind"], "plaintext");
    assert_contains(&contents["value"].to_string(), "[a](b) <i>");
}

/// The analysis may win the race, so either kind of answer is right. A second answer to one request
/// would fail the wait for the next.
#[test]
fn a_request_that_is_cancelled_or_overtaken_gets_one_answer() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    let expect = |editor: &mut Editor, id, code: ErrorCode| match editor.answer(id) {
        Ok(hover) => assert_contains(&hover.to_string(), "waits here for orders"),
        Err(error) => assert_eq!(error.code, code as i32),
    };
    let id = ask(&mut editor, "billing.erl", 12);
    editor.notify("$/cancelRequest", json!({"id": id}));
    expect(&mut editor, id, ErrorCode::RequestCanceled);

    let id = ask(&mut editor, "billing.erl", 12);
    editor.replace("billing.erl", &format!("\n{BILLING}"));
    expect(&mut editor, id, ErrorCode::ContentModified);

    let [first, second] = [13, 14].map(|line| ask(&mut editor, "billing.erl", line));
    expect(&mut editor, first, ErrorCode::RequestCanceled);
    let answer = editor.answer(second).unwrap();
    assert_eq!(answer["contents"]["value"], "billing runs this line.");
    assert_eq!(
        editor.settle(),
        ["timeout-deadlock billing.erl:14", CYCLE[1]]
    );
}

#[test]
fn lists_every_process_that_runs_a_helper_and_every_wait_below_a_call() {
    let shared = "-module(shared).\n-export([work/0]).\nwork() ->\n    sum(1),\n    c:ask(),\n    gen_server:call(d, ask, infinity).\nsum(N) -> N + 1.\n";
    let project = Project::new(&[("shared.erl", shared)]);
    for (name, work) in [
        ("a", "shared:work()"),
        ("b", "shared:work()"),
        ("c", "ok"),
        ("d", "ok"),
    ] {
        project.write(format!("{name}.erl"), crate::programs::server(name, work));
    }
    let mut editor = start(&project);
    let mut text = |file, line| hover(&mut editor, file, line)["value"].take();
    assert_eq!(
        text("shared.erl", 6),
        "a runs this line.\nb runs this line.\nclient runs this line."
    );
    assert_eq!(
        text("a.erl", 7),
        "a runs this line, and waits here for c or d.\n  c.erl:6: for c, with a timeout\n  shared.erl:6: for d"
    );
}
