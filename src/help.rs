//! The commands that read no source: `explain` and `completions`.

use clap::CommandFactory;
use deadlock_reports::explain;

use crate::arguments::{Arguments, Completions, Explain};
use crate::console::Results;
use crate::status::Status;

pub fn explain(arguments: &Explain) -> anyhow::Result<Status> {
    Results::Plain(explain::page(arguments.rule.as_deref())).write(None)?;
    Ok(Status::NothingFound)
}

pub fn completions(arguments: &Completions) -> anyhow::Result<Status> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let (mut command, mut script) = (Arguments::command(), Vec::new());
    clap_complete::generate(
        arguments.shell,
        &mut command,
        env!("CARGO_BIN_NAME"),
        &mut script,
    );
    // For bash, the generator spells the hyphen of our name in two ways, and no subcommand matches.
    let script = String::from_utf8(script)?.replace("deadlock__subcmd__scan", "deadlock__scan");
    Results::Plain(script).write(None)?;
    Ok(Status::NothingFound)
}
