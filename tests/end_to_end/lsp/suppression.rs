use super::*;
use crate::support::project::assert_contains;

/// The edits of the quick fixes on a line.
fn fixes(editor: &mut Editor, file: &str, line: u32) -> Vec<Value> {
    let document = editor.document(file);
    let parameters = json!({"textDocument": document, "range": range(line, 0, 0), "context": {"diagnostics": []}});
    let actions = editor
        .request("textDocument/codeAction", parameters)
        .unwrap();
    let uri = document["uri"].as_str().unwrap();
    let edit = |action: &Value| action["edit"]["changes"][uri][0].clone();
    actions.as_array().unwrap().iter().map(edit).collect()
}

#[test]
fn the_comment_suits_the_language_the_indentation_and_the_line_ending() {
    let project = shop();
    project.write(
        "main.adb",
        MAIN.replace("      ", "\t").replace('\n', "\r\n"),
    );
    let mut editor = start(&project);
    for (file, line, comment) in [
        (
            "billing.erl",
            12,
            "    % deadlock-scan:ignore timeout-deadlock -- reason\n",
        ),
        (
            "main.adb",
            13,
            "\t-- deadlock-scan:ignore deadlock -- reason\r\n",
        ),
    ] {
        let edit = json!({"range": range(line, 0, 0), "newText": comment});
        assert_eq!(fixes(&mut editor, file, line), [edit]);
        assert_eq!(fixes(&mut editor, file, line - 1).len(), 0);
    }
}

/// Applies the only quick fix of a line, and gives the new version.
fn suppress(editor: &mut Editor, file: &str, line: u32) -> i32 {
    let [edit] = <[Value; 1]>::try_from(fixes(editor, file, line)).unwrap();
    editor.change(
        file,
        json!([{"range": edit["range"], "text": edit["newText"]}]),
    )
}

fn suppressed_billing() -> String {
    let comment = "    % deadlock-scan:ignore timeout-deadlock -- known\n";
    BILLING.replace("    Due =", &format!("{comment}    Due ="))
}

#[test]
fn the_quick_fix_clears_every_file_until_it_is_undone() {
    let project = shop();
    project.write("main.adb", MAIN);
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    editor.open("main.adb", MAIN);
    suppress(&mut editor, "billing.erl", 12);
    assert_eq!(editor.settle(), ADA_CYCLE);
    suppress(&mut editor, "main.adb", 21);
    assert_eq!(editor.settle(), NOTHING);
    editor.replace("billing.erl", BILLING);
    assert_eq!(editor.settle(), CYCLE);
}

#[test]
fn a_scan_after_an_edit_heeds_a_comment_in_either_file() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    editor.open("orders.erl", ORDERS);
    let version = suppress(&mut editor, "billing.erl", 12);
    editor.wait_for_version(version);
    assert_eq!(editor.shown(), NOTHING);
    let version = editor.replace("orders.erl", &format!("{ORDERS}\n"));
    editor.wait_for_version(version);
    assert_eq!(editor.shown(), NOTHING);
}

#[test]
fn the_quick_fix_works_beside_half_typed_code() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("billing.erl", &format!("{BILLING}half("));
    assert_eq!(editor.settle(), CYCLE);
    suppress(&mut editor, "billing.erl", 12);
    assert_eq!(editor.settle(), NOTHING);
}

#[test]
fn a_comment_is_unused_after_a_fix_but_not_while_typing() {
    let (project, billing) = (shop(), suppressed_billing());
    project.write("billing.erl", &billing);
    let mut editor = start(&project);
    assert_eq!(editor.shown(), NOTHING);
    editor.open(
        "orders.erl",
        &ORDERS.replace("billing:charge(", "billing:charge(("),
    );
    assert_eq!(editor.settle(), NOTHING);
    editor.replace("orders.erl", &ORDERS.replace("billing:charge(", "abs("));
    assert_eq!(editor.settle(), ["suppression billing.erl:13"]);
    let message = editor.diagnostics["billing.erl"][0]["message"].to_string();
    assert_contains(&message, "Unused suppression");
    assert_eq!(fixes(&mut editor, "billing.erl", 12).len(), 0);
}
