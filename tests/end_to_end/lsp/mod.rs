//! The language server, at the level of the protocol.

mod disk;
mod editing;
mod hover;
mod lifecycle;
mod positions;
mod preview;
mod suppression;

use serde_json::{Value, json};

use crate::support::editor::Editor;
use crate::support::project::Project;

const ORDERS: &str = include_str!("../../../corpus/erlang/server-calls-its-caller/src/orders.erl");
const BILLING: &str =
    include_str!("../../../corpus/erlang/server-calls-its-caller/src/billing.erl");
const MAIN: &str = include_str!("../../../corpus/ada/mutual-entry-calls/src/main.adb");

const CYCLE: [&str; 2] = [
    "timeout-deadlock billing.erl:13",
    "timeout-deadlock orders.erl:15",
];
const ADA_CYCLE: [&str; 2] = ["deadlock main.adb:14", "deadlock main.adb:22"];
const NOTHING: [&str; 0] = [];

fn shop() -> Project {
    Project::new(&[("orders.erl", ORDERS), ("billing.erl", BILLING)])
}

fn fixed_billing() -> String {
    BILLING.replace("orders:discount()", "10")
}

fn start_with(project: &Project, arguments: &[&str], overrides: Value) -> Editor {
    let mut command = project.command(&[&["lsp"], arguments].concat());
    // An editor need not start the server in the workspace.
    command.current_dir(project.cache());
    let mut editor = Editor::start(command, project.path(), overrides);
    editor.settle();
    editor
}

fn start(project: &Project) -> Editor {
    start_with(project, &["--scan-delay", "0"], json!({}))
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}
