//! The commands that read no source: `explain` and `completions`.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use deadlock_reports::explain;

use crate::Status;
use crate::arguments::Arguments;
use crate::console::Results;

#[derive(Args)]
pub struct Explain {
    /// The rule [default: all of them]
    #[arg(value_parser = rule_names())]
    rule: Option<String>,
}

fn rule_names() -> PossibleValuesParser {
    let value = |(name, summary)| PossibleValue::new(name).help(summary);
    PossibleValuesParser::new(explain::names().map(value))
}

impl Explain {
    pub fn run(&self) -> anyhow::Result<Status> {
        Results::Plain(explain::page(self.rule.as_deref())).write(None)?;
        Ok(Status::NothingFound)
    }
}

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> anyhow::Result<Status> {
        // The generator panics if a write fails, as one to a closed pipe does.
        let (mut command, mut script) = (Arguments::command(), Vec::new());
        clap_complete::generate(
            self.shell,
            &mut command,
            env!("CARGO_BIN_NAME"),
            &mut script,
        );
        // For bash, the generator spells the hyphen of our name in two ways, and no subcommand matches.
        let script = String::from_utf8(script)?.replace("deadlock__subcmd__scan", "deadlock__scan");
        Results::Plain(script).write(None)?;
        Ok(Status::NothingFound)
    }
}
