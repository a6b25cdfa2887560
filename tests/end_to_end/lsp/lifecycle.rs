use lsp_server::ErrorCode;

use super::*;
use crate::support::project::assert_contains;

fn refusal(editor: &mut Editor, method: &str) -> i32 {
    editor
        .request(method, json!({"position": 1}))
        .unwrap_err()
        .code
}

fn exit(editor: Editor) -> Option<i32> {
    editor.exit().wait().unwrap().code()
}

#[test]
fn the_exit_status_tells_whether_a_shutdown_came_first() {
    let project = shop();
    assert_eq!(exit(start(&project)), Some(1));
    let mut editor = start_with(&project, &["--stdio"], json!({}));
    assert_eq!(
        editor.request("shutdown", Value::Null).unwrap(),
        Value::Null
    );
    let code = refusal(&mut editor, "textDocument/hover");
    assert_eq!(code, ErrorCode::InvalidRequest as i32);
    assert_eq!(exit(editor), Some(0));
}

#[test]
fn without_an_editor_it_says_what_it_expected() {
    let output = shop().command(&["lsp"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_contains(
        &String::from_utf8_lossy(&output.stderr),
        "`initialize` request",
    );
}

#[test]
fn without_a_cache_it_leaves_nothing_behind() {
    let (project, temporary) = (shop(), Project::new(&[]));
    let mut command = project.command(&["lsp", "--no-cache"]);
    command.env("TMPDIR", temporary.path());
    let mut editor = Editor::start(command, project.path(), json!({}));
    assert_eq!(editor.settle(), CYCLE);
    exit(editor);
    for folder in [project.cache(), temporary.path()] {
        assert_eq!(folder.read_dir().unwrap().count(), 0);
    }
}

#[test]
fn an_empty_workspace_is_quiet_until_it_has_code() {
    let project = Project::new(&[]);
    let mut editor = start(&project);
    assert_eq!((editor.history.len(), editor.complaints.len()), (0, 0));
    project.write("main.adb", MAIN);
    editor.wait_until(|editor| editor.shown() == ADA_CYCLE);
}

#[test]
fn outlives_what_it_cannot_serve() {
    let (project, outside) = (shop(), Project::new(&[("main.adb", MAIN)]));
    let mut editor = start(&project);
    let unknown = refusal(&mut editor, "textDocument/rename");
    assert_eq!(unknown, ErrorCode::MethodNotFound as i32);
    for method in ["textDocument/hover", "textDocument/codeAction"] {
        assert_eq!(
            refusal(&mut editor, method),
            ErrorCode::InvalidParams as i32
        );
    }
    for method in [
        "textDocument/didOpen",
        "textDocument/didChange",
        "$/cancelRequest",
        "odd",
    ] {
        editor.notify(method, json!([1]));
    }
    let untitled = json!({"uri": "untitled:1", "languageId": "erlang", "version": 1, "text": "a"});
    editor.notify("textDocument/didOpen", json!({"textDocument": untitled}));
    editor.replace("never_opened.erl", "");
    let outside = outside.path().join("main.adb");
    for file in [outside.to_str().unwrap(), "never_saved.erl"] {
        editor.open(file, "é");
        editor.change(file, json!([{"range": range(7, 9, 2), "text": "("}]));
        let position = json!({"line": 0, "character": 0});
        let parameters = json!({"textDocument": editor.document(file), "position": position});
        assert_eq!(
            editor.request("textDocument/hover", parameters).unwrap(),
            Value::Null
        );
    }
    assert_eq!(editor.settle(), CYCLE);
    assert_eq!(editor.complaints, NOTHING);
}
