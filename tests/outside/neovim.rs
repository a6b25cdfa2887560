//! The language server in a real editor, set up as the manual says.

use crate::output_of;
use crate::support::manual::shell;
use crate::support::project::Project;

/// The lines that work in Debian's release.
fn set_up() -> &'static str {
    let (_, rest) = include_str!("../../docs/editors.md")
        .split_once("Older Neovim")
        .unwrap();
    let block = rest.split("```").nth(1).unwrap();
    block.strip_prefix("lua").unwrap()
}

#[test]
fn neovim_shows_explains_suppresses_and_clears_a_cycle() {
    let orders = include_str!("../../corpus/erlang/server-calls-its-caller/src/orders.erl");
    let billing = include_str!("../../corpus/erlang/server-calls-its-caller/src/billing.erl");
    let billing = billing.replace("Price - orders", "Price - length(\"é😀\") - orders");
    let project = Project::new(&[
        ("orders.erl", orders),
        ("billing.erl", &billing.replace('\n', "\r\n")),
        ("init.lua", set_up()),
        ("steps.lua", include_str!("neovim.lua")),
    ]);
    // `cquit` is reached only if a step fails.
    let line = "nvim --headless --clean -n -u init.lua -c 'luafile steps.lua' -c cquit";
    let mut command = shell(&project, line);
    command.env("XDG_CACHE_HOME", project.cache());
    command.env("XDG_STATE_HOME", project.cache());
    let seen = output_of(&mut command).unwrap_or_else(|log| panic!("{log}"));
    let cycle = "billing.erl:13 timeout-deadlock orders:discount(), \
                 orders.erl:15 timeout-deadlock billing:charge(Price)";
    let expected = format!(
        "\
opened: {cycle}
hover: billing runs this line, and waits here for orders.
fixed: nothing
undone: {cycle}
suppressed: nothing
comment:     % deadlock-scan:ignore timeout-deadlock -- reason
undone: {cycle}
excluded on disk: nothing
"
    );
    assert_eq!(seen, expected);
}
