//! `reproduce`. It only writes the test: the user's code is never run.

use std::path::Path;

use anyhow::ensure;
use deadlock_analyzer::languages::{FileKind, Language};
use deadlock_reports::eunit;

use crate::arguments::Reproduce;
use crate::console::{ProgressDisplay, Results, tell};
use crate::status::Status;

/// The name of a test that goes to standard output.
const MODULE: &str = "deadlock_tests";

pub fn run(arguments: &Reproduce) -> anyhow::Result<Status> {
    let (subject, output) = (
        &arguments.subject,
        arguments.subject.common.output.as_deref(),
    );
    subject.protect()?;
    let is_module = |path: &&Path| Language::Erlang.has(path, &[FileKind::Source]);
    let module = output.filter(is_module).and_then(Path::file_stem);
    let module = module.map_or(MODULE.into(), |name| name.to_string_lossy());
    let (paths, settings) = (subject.paths(), subject.settings()?);
    let (reproduction, _) = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::reproduction(&paths, &settings, &arguments.finding, &|now| {
            display.show(now)
        })?
    };
    let files = reproduction
        .finding
        .locations()
        .map(|location| &location.source.path);
    ensure!(
        files
            .into_iter()
            .all(|path| path.file_stem() != Some(module.as_ref().as_ref())),
        "the test would take the place of the module {module}; give it another name"
    );
    Results::Plain(eunit::test(&reproduction, &module)).write(output)?;
    for guess in eunit::guesses(&reproduction) {
        tell(&format!("note: {guess}\n"));
    }
    Ok(Status::NothingFound)
}
