use super::*;
use crate::support::project::assert_contains;

fn hover(editor: &mut Editor, file: &str, line: u32) -> Value {
    let position = json!({"line": line, "character": 8});
    let parameters = json!({"textDocument": editor.document(file), "position": position});
    editor.request("textDocument/hover", parameters).unwrap()["contents"].take()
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
        "Local runs this line, and waits here for Remote."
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
