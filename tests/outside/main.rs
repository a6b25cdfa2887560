//! Checks against programs that are not ours: `erl`, `erlc`, `escript`, `elixir`, `mix`, `gnatmake`, `jsonschema`,
//! `nvim`, `rebar3`, `pre-commit`, `git`, `dot`, `script` and Spot. A missing program fails the tests that need it.

#[path = "../support/mod.rs"]
pub mod support;

mod constants;
mod elixir;
mod generated;
mod gnat;
mod graphviz;
mod integrations;
mod make;
mod models;
mod neovim;
mod reproduce;
mod runtime;
mod schema;
mod since;
mod spot;
mod whole_corpus;

use std::process::Command;

/// What the command printed, as an error if it failed.
fn output_of(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("this test needs `{program}`: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(stdout);
    }
    Err(stdout + &String::from_utf8_lossy(&output.stderr))
}
