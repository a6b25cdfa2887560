use super::*;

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
