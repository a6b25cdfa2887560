//! The `deadlock-scan` command: reads arguments, runs the analyzer, writes a report.

mod arguments;
mod check;
mod console;
mod files;
mod help;
mod lsp;
mod reproduce;
mod scan;
mod since;
mod status;
mod survey;

use std::process::ExitCode;

use clap::Parser;
use deadlock_analyzer::Error;
use deadlock_reports::{printable, text};

use crate::arguments::{Arguments, Command, Translate};
use crate::console::{Results, tell};
use crate::status::Status;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Completions(arguments)) => help::completions(arguments),
        Some(Command::Explain(arguments)) => help::explain(arguments),
        Some(Command::Lsp(arguments)) => serve(arguments),
        Some(Command::Graph(arguments)) => survey::graph(arguments),
        Some(Command::Reproduce(arguments)) => reproduce::run(arguments),
        Some(Command::Summarize(arguments)) => scan::summarize(&arguments.scan),
        Some(Command::Timeouts(arguments)) => survey::timeouts(arguments),
        Some(Command::Translate(arguments)) => translate(arguments),
        None => {
            // The tables of value flow grow by doubling, and the pages that they leave are seldom reused.
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
            scan::run(&arguments.scan)
        }
    };
    let status = outcome.unwrap_or_else(|error| {
        tell(&format!("error: {}\n", printable(&format!("{error:#}"))));
        if let Some(Error::Claim(mistake)) = error.downcast_ref() {
            tell(&text::mistake(mistake));
        }
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn translate(arguments: &Translate) -> anyhow::Result<Status> {
    files::protect(arguments.output.as_deref(), [&arguments.path])?;
    let settings = arguments.settings()?;
    let program = deadlock_analyzer::translate(&arguments.path, arguments.view_bound, &settings)?;
    Results::Plain(program).write(arguments.output.as_deref())?;
    Ok(Status::NothingFound)
}

fn serve(arguments: &arguments::Lsp) -> anyhow::Result<Status> {
    // The protocol asks for status 1 after an exit without a shutdown.
    Ok(match lsp::serve(arguments.options())? {
        true => Status::NothingFound,
        false => Status::Findings,
    })
}
