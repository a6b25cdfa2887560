//! How a user names one finding of a scan.

use std::path::PathBuf;

use crate::{Error, Finding, Location, ScanReport};

/// Counted from 1. The suppressed come last: a comment does not take a cycle away.
pub(super) fn numbered(report: &ScanReport) -> impl Iterator<Item = (usize, &Finding)> {
    let suppressed = report
        .suppressed
        .iter()
        .map(|suppressed| &suppressed.finding);
    (1..).zip(report.findings.iter().chain(suppressed))
}

#[derive(Clone, Debug)]
pub enum Selector {
    /// Counted from 1. The suppressed findings come last.
    Number(usize),
    /// The end of a path, and a line of any of its waits.
    Line(PathBuf, usize),
}

impl Selector {
    pub(super) fn select<'r>(&self, report: &'r ScanReport) -> Result<(usize, &'r Finding), Error> {
        const LISTED: usize = 20;
        let is_meant = |(number, finding): &(usize, &Finding)| match self {
            Self::Number(other) => other == number,
            Self::Line(path, line) => finding.waits().any(|(_, wait)| {
                let path = path.strip_prefix(".").unwrap_or(path);
                let is_there = |location: &Location| {
                    location.source.path.ends_with(path) && location.start().line == *line
                };
                is_there(&wait.location)
                    || wait
                        .chain
                        .last()
                        .is_some_and(|frame| is_there(&frame.location))
            }),
        };
        numbered(report).find(is_meant).ok_or_else(|| {
            let entry = |(number, finding): (usize, &Finding)| {
                let (path, line) = (
                    finding.location().source.path.display(),
                    finding.location().start().line,
                );
                format!("{number} at {path}:{line}")
            };
            let listed = Vec::from_iter(numbered(report).take(LISTED).map(entry)).join(", ");
            Error::Finding(match numbered(report).count() {
                0 => "the scan has no finding".into(),
                count => format!("there is no such finding; the scan has {count}: {listed}"),
            })
        })
    }
}
