//! The arguments of `explain` and `completions`.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap_complete::Shell;
use deadlock_reports::explain;

#[derive(Args)]
pub struct Explain {
    /// The rule [default: all of them]
    #[arg(value_parser = rule_names())]
    pub rule: Option<String>,
}

fn rule_names() -> PossibleValuesParser {
    let value = |(name, summary)| PossibleValue::new(name).help(summary);
    PossibleValuesParser::new(explain::names().map(value))
}

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    pub shell: Shell,
}
