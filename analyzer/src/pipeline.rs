//! Runs the stages in order.

use std::path::PathBuf;

use crate::{CheckReport, Error, ScanReport, Settings, Totals, discovery};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, total: usize },
    Analyzing,
    Confirming { done: usize, total: usize },
}

pub fn scan(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<ScanReport, Error> {
    let files = discovery::sources(paths, settings)?;
    deadlock_erlang::load(&files, &settings.erlang_options(), &|| ());
    progress(Progress::Analyzing);
    Ok(ScanReport {
        findings: Vec::new(),
        dismissed: Vec::new(),
        gaps: Vec::new(),
        totals: Totals::default(),
    })
}

pub fn check(
    paths: &[PathBuf],
    _entry: Option<&str>,
    settings: &Settings,
) -> Result<Vec<CheckReport>, Error> {
    discovery::sources(paths, settings)?;
    Ok(Vec::new())
}
