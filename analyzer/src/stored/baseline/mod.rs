//! The findings that a project has accepted for now, so that only new ones fail.

mod format;
mod reach;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Error, Finding, Rule, ScanReport, Settings, Wait};
use format::{AcceptedWait, Entry};

/// It displays as the text of its file.
#[derive(Clone, Debug)]
pub struct Baseline(Vec<Entry>);

impl Baseline {
    /// Of the findings that no comment suppresses.
    pub fn of(report: &ScanReport) -> Self {
        let findings = report.findings.iter().chain(&report.baselined);
        let mut entries = Vec::from_iter(findings.map(entry));
        entries.sort();
        Self(entries)
    }

    /// As [`Self::of`] a scan of `paths`, with the entries of `file` that this scan cannot judge.
    pub fn renewed(
        file: &Path,
        report: &ScanReport,
        paths: &[PathBuf],
        settings: &Settings,
    ) -> Result<Self, Error> {
        let mut new = Self::of(report);
        if !file
            .metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
        {
            return Ok(new);
        }
        let unread = reach::unread_names(paths, settings, report);
        // A scan of everything needs nothing of the old file, and so repairs a damaged one.
        if !unread.is_empty() {
            let missing = Self::read(file)?.missing_from(report).into_iter();
            (new.0).extend(missing.filter(|entry| entry.touches(&unread)));
            new.0.sort();
        }
        Ok(new)
    }

    /// The number of entries that [`Self::renewed`] would drop.
    pub fn count_stale(
        &self,
        report: &ScanReport,
        paths: &[PathBuf],
        settings: &Settings,
    ) -> usize {
        let unread = reach::unread_names(paths, settings, report);
        let missing = self.missing_from(report).into_iter();
        missing.filter(|entry| !entry.touches(&unread)).count()
    }

    fn missing_from(&self, report: &ScanReport) -> Vec<Entry> {
        let mut missing = self.0.clone();
        for found in Self::of(report).0 {
            if let Some(position) = missing.iter().position(|entry| *entry == found) {
                missing.swap_remove(position);
            }
        }
        missing
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        let entries = format::decode(&bytes).map_err(|(line, message)| Error::Baseline {
            path: path.to_owned(),
            line,
            message,
        });
        entries.map(Self)
    }

    /// Moves the findings that it has to [`ScanReport::baselined`], one for each entry. Gives the
    /// number of entries that are left over.
    pub fn apply(&self, report: &mut ScanReport) -> usize {
        let mut left = self.counts();
        let is_known = |finding: &mut Finding| take(&mut left, &entry(finding));
        (report.baselined).extend(report.findings.extract_if(.., is_known));
        left.into_values().sum()
    }

    /// Moves the findings that an earlier revision had too to [`ScanReport::inherited`].
    pub fn inherit(&self, report: &mut ScanReport) {
        let mut left = self.counts();
        for finding in &report.baselined {
            take(&mut left, &entry(finding));
        }
        let is_known = |finding: &mut Finding| {
            let own = entry(finding);
            // What was confirmed then, and is only suspected now, is no news either.
            take(&mut left, &own)
                || take(
                    &mut left,
                    &Entry {
                        undecided: false,
                        ..own
                    },
                )
        };
        (report.inherited).extend(report.findings.extract_if(.., is_known));
    }

    fn counts(&self) -> BTreeMap<Entry, usize> {
        let mut counts = BTreeMap::new();
        (self.0.iter()).for_each(|entry| *counts.entry(entry.clone()).or_default() += 1);
        counts
    }
}

fn take(left: &mut BTreeMap<Entry, usize>, entry: &Entry) -> bool {
    let count = left.get_mut(entry).filter(|count| **count > 0);
    count.map(|count| *count -= 1).is_some()
}

impl fmt::Display for Baseline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format::encode(self.0.clone()))
    }
}

fn entry(finding: &Finding) -> Entry {
    // Who else is stuck behind the defect depends on the schedule that happened to be found.
    let count = match finding.rule {
        Rule::Starvation => 1,
        _ => finding.culprits,
    };
    let culprits = finding.participants.iter().take(count);
    let mut waits = Vec::from_iter(
        culprits
            .flat_map(|participant| &participant.wait)
            .map(place),
    );
    waits.sort();
    waits.dedup();
    Entry {
        rule: finding.rule.name().into(),
        undecided: finding.undecided.is_some(),
        waits,
    }
}

fn place(wait: &Wait) -> AcceptedWait {
    let file = wait.location.source.path.file_name().unwrap_or_default();
    let landmark = wait.landmark.clone();
    AcceptedWait {
        file: file.to_string_lossy().into_owned(),
        function: landmark.function,
        clause: landmark.clause,
        operation: landmark.operation,
    }
}
