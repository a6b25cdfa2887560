//! The language server in a real editor.

use std::process::Command;

use crate::output_of;
use crate::support::project::Project;

#[test]
fn neovim_shows_explains_and_clears_a_cycle() {
    let orders = include_str!("../../corpus/erlang/server-calls-its-caller/src/orders.erl");
    let billing = include_str!("../../corpus/erlang/server-calls-its-caller/src/billing.erl");
    let billing = billing.replace("Price - orders", "Price - length(\"é😀\") - orders");
    let project = Project::new(&[
        ("orders.erl", orders),
        ("billing.erl", &billing.replace('\n', "\r\n")),
        ("session.lua", include_str!("neovim.lua")),
    ]);
    let mut command = Command::new("nvim");
    command.args([
        "--headless",
        "--clean",
        "-n",
        "-c",
        "luafile session.lua",
        "-c",
        "cquit",
    ]);
    command.current_dir(project.path());
    command.env("DEADLOCK_SCAN", env!("CARGO_BIN_EXE_deadlock-scan"));
    for variable in [
        "DEADLOCK_SCAN_CACHE_DIR",
        "XDG_CACHE_HOME",
        "XDG_STATE_HOME",
    ] {
        command.env(variable, project.cache());
    }
    let seen = output_of(&mut command).unwrap_or_else(|log| panic!("{log}"));
    let expected = "\
opened: billing.erl:13 timeout-deadlock orders:discount(), orders.erl:15 timeout-deadlock billing:charge(Price)
hover: billing runs this line, and waits here for orders.
fixed: nothing
undone: billing.erl:13 timeout-deadlock orders:discount(), orders.erl:15 timeout-deadlock billing:charge(Price)
excluded on disk: nothing
exit status: 0
";
    assert_eq!(seen, expected);
}
