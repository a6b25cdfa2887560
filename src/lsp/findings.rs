//! The findings on show, and which of them a new result replaces.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use deadlock_analyzer::{Caution, Finding, Gap, GapKind, Location, ScanReport, Suppressed};

use super::documents::Documents;
use super::paths;
use super::shift::Shift;

#[derive(Default)]
pub struct Findings {
    /// Each holds the texts that it was found in, which may be older than the editor's.
    shown: Vec<Shown>,
    faulty_suppressions: Vec<Caution>,
    /// The syntax gaps of each file when it was last good. `None` before the first scan.
    usual_gaps: Option<BTreeMap<PathBuf, usize>>,
    /// The files that have more than those, because someone is typing.
    half_typed: BTreeSet<PathBuf>,
}

struct Shown {
    finding: Finding,
    files: BTreeSet<PathBuf>,
}

impl Findings {
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.shown.iter().map(|own| &own.finding)
    }

    /// An edit to a comment may have put it right, so only the unchanged ones.
    pub fn faulty_suppressions(&self, documents: &Documents) -> impl Iterator<Item = &Caution> {
        (self.faulty_suppressions.iter()).filter(|own| still_stands(&own.location, documents))
    }

    pub fn has_file_in(&self, folder: &Path) -> bool {
        let mut files = self.shown.iter().flat_map(|own| &own.files);
        files.any(|own| own.starts_with(folder))
    }

    pub fn is_half_typed(&self, path: &Path) -> bool {
        self.half_typed.contains(path)
    }

    pub fn take_scan(&mut self, report: ScanReport, documents: &Documents) {
        let mut gaps = syntax_gaps(&report.gaps);
        let usual = self.usual_gaps.take().unwrap_or_else(|| gaps.clone());
        self.half_typed.clear();
        for (path, count) in &mut gaps {
            let usual = usual.get(path).copied().unwrap_or(0);
            if *count > usual && documents.open.contains_key(path) {
                self.half_typed.insert(path.clone());
                *count = usual;
            }
        }
        self.usual_gaps = Some(gaps);
        (self.shown).retain(|own| own.is_held(&self.half_typed, documents));
        self.hide(&report.suppressed);
        self.add(report.findings);
        // Half-typed code may hide the finding that a comment is for.
        if self.half_typed.is_empty() {
            self.faulty_suppressions = report.faulty_suppressions;
        }
    }

    /// A comment also removes a finding that is only kept from an earlier result.
    fn hide(&mut self, suppressed: &[Suppressed]) {
        for Suppressed { finding, .. } in suppressed {
            (self.shown)
                .retain(|own| own.finding.rule != finding.rule || !own.waits_at(places(finding)));
        }
    }

    fn add(&mut self, findings: Vec<Finding>) {
        let new = findings.into_iter().map(Shown::new).filter(|new| {
            let is_shown = |old: &Shown| old.waits_at(places(&new.finding));
            new.files.is_disjoint(&self.half_typed) && !self.shown.iter().any(is_shown)
        });
        self.shown.extend(Vec::from_iter(new));
    }
}

impl Shown {
    fn new(finding: Finding) -> Self {
        let named: BTreeSet<_> = finding.locations().map(|own| &own.source.path).collect();
        let files = named.into_iter().map(|own| paths::real(own)).collect();
        Self { finding, files }
    }

    /// Whether half-typed code may be all that hides it.
    fn is_held(&self, half_typed: &BTreeSet<PathBuf>, documents: &Documents) -> bool {
        let may_need = |path: &PathBuf| {
            let is_alike = |own: &PathBuf| is_erlang(own) == is_erlang(path);
            // Nothing runs in a header or a specification, so no schedule names them.
            let is_module = path.extension() == Some("erl".as_ref());
            self.files.contains(path) || (!is_module && self.files.iter().any(is_alike))
        };
        let may_stand = |place: &Location| {
            half_typed.contains(&paths::real(&place.source.path)) || still_stands(place, documents)
        };
        half_typed.iter().any(may_need) && places(&self.finding).all(may_stand)
    }

    /// Whether it has a wait at one of these places, which may be in newer texts.
    fn waits_at<'a>(&self, mut others: impl Iterator<Item = &'a Location>) -> bool {
        others.any(|new| {
            let alike = places(&self.finding).filter(|old| old.source.path == new.source.path);
            let shift = |old: &Location| {
                Shift::between(&old.source.text, &new.source.text).apply(&old.bytes)
            };
            (alike.map(shift)).any(|own| own.start < new.bytes.end && new.bytes.start < own.end)
        })
    }
}

fn places(finding: &Finding) -> impl Iterator<Item = &Location> {
    finding.waits().map(|(_, wait)| &wait.location)
}

/// Whether the code at a place is still there, unchanged.
fn still_stands(place: &Location, documents: &Documents) -> bool {
    let (old, path) = (&place.source.text, paths::real(&place.source.path));
    documents.text(&path).is_some_and(|new| {
        let bytes = Shift::between(old, &new).apply(&place.bytes);
        new.get(bytes) == old.get(place.bytes.clone())
    })
}

fn is_erlang(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| own == "erl" || own == "hrl" || own == "ex")
}

fn syntax_gaps(gaps: &[Gap]) -> BTreeMap<PathBuf, usize> {
    let mut counts = BTreeMap::new();
    for gap in gaps {
        if matches!(gap.kind, GapKind::Syntax | GapKind::Refused) {
            let path = paths::real(&gap.location.source.path);
            *counts.entry(path).or_default() += 1;
        }
    }
    counts
}
