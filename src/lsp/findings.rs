//! The findings on show, and which of them a new result replaces.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use deadlock_analyzer::languages::{FileKind, Language};
use deadlock_analyzer::{Buffers, Caution, Finding, Gap, GapKind, Location, ScanReport, read_text};

use super::documents::Documents;
use super::paths;
use super::shift::Shift;

const PROVISIONAL: &str =
    "This is from the modules beside the edit. The scan of the workspace has yet to confirm it.";

#[derive(Default)]
pub struct Findings {
    /// Each holds the texts that it was found in, which may be older than the editor's.
    shown: Vec<Shown>,
    faulty_suppressions: Vec<Caution>,
    /// The syntax gaps of each file when it was last good. `None` before the first scan.
    usual_gaps: Option<BTreeMap<PathBuf, usize>>,
    /// The files that have more than those, because someone is typing.
    half_typed: BTreeSet<PathBuf>,
    /// The open files as the latest scan had them.
    scanned: Buffers,
}

struct Shown {
    finding: Finding,
    files: BTreeSet<PathBuf>,
    /// A preview has found it, so another can tell that it is gone.
    is_local: bool,
}

impl Findings {
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.shown.iter().map(|shown| &shown.finding)
    }

    /// An edit to a comment may have put it right, so only the unchanged ones.
    pub fn faulty_suppressions(&self, documents: &Documents) -> impl Iterator<Item = &Caution> {
        (self.faulty_suppressions.iter())
            .filter(|caution| still_stands(&caution.location, documents))
    }

    pub fn has_file_in(&self, folder: &Path) -> bool {
        let mut files = self.shown.iter().flat_map(|shown| &shown.files);
        files.any(|path| path.starts_with(folder))
    }

    pub fn is_half_typed(&self, path: &Path) -> bool {
        self.half_typed.contains(path)
    }

    /// Shows the cycles through new lines, and drops those whose wait has been taken out.
    pub fn take_preview(&mut self, file: &Path, report: ScanReport, documents: &Documents) {
        let count = |gaps: &BTreeMap<PathBuf, usize>| gaps.get(file).copied().unwrap_or(0);
        if count(&syntax_gaps(&report.gaps)) > self.usual_gaps.as_ref().map_or(0, count) {
            return;
        }
        self.hide(&report);
        self.shown.retain_mut(|shown| {
            let is_found = report
                .findings
                .iter()
                .any(|new| shown.waits_at(places(new)));
            let is_in_file = |place: &&Location| paths::real(&place.source.path) == file;
            let is_edited = places(&shown.finding)
                .filter(is_in_file)
                .any(|place| !still_stands(place, documents));
            let is_gone = !is_found && shown.is_local && is_edited;
            shown.is_local |= is_found;
            !is_gone
        });
        let before = self.scanned.get(file).map(|text| text.to_string());
        let before = before.or_else(|| read_text(file).ok()).unwrap_or_default();
        let old_lines = BTreeSet::from_iter(before.lines().map(str::trim));
        let is_new = |place: &Location| {
            let line = place.source.text.lines().nth(place.start().line - 1);
            paths::real(&place.source.path) == file
                && line.is_some_and(|text| !old_lines.contains(text.trim()))
        };
        for mut finding in report.findings {
            let is_shown = self
                .shown
                .iter()
                .any(|shown| shown.waits_at(places(&finding)));
            if !is_shown && finding.locations().any(is_new) {
                finding.assumptions.push(PROVISIONAL.into());
                self.shown.push(Shown {
                    is_local: true,
                    ..Shown::new(finding)
                });
            }
        }
    }

    pub fn take_scan(&mut self, report: ScanReport, texts: Buffers, documents: &Documents) {
        self.scanned = texts;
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
        let is_held = |shown: &Shown| shown.is_held(&self.half_typed, documents);
        let (held, replaced): (_, Vec<_>) = self.shown.drain(..).partition(is_held);
        self.shown = held;
        self.hide(&report);
        self.add(report.findings);
        for new in &mut self.shown {
            new.is_local |= replaced
                .iter()
                .any(|old| old.is_local && old.waits_at(places(&new.finding)));
        }
        // Half-typed code may hide the finding that a comment is for.
        if self.half_typed.is_empty() {
            self.faulty_suppressions = report.faulty_suppressions;
        }
    }

    /// A comment or a baseline also removes a finding that is only kept from an earlier result.
    fn hide(&mut self, report: &ScanReport) {
        let suppressed = report
            .suppressed
            .iter()
            .map(|suppressed| &suppressed.finding);
        for finding in suppressed.chain(&report.baselined) {
            (self.shown).retain(|shown| {
                shown.finding.rule != finding.rule || !shown.waits_at(places(finding))
            });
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
        let named: BTreeSet<_> = finding
            .locations()
            .map(|location| &location.source.path)
            .collect();
        let files = named.into_iter().map(|path| paths::real(path)).collect();
        Self {
            finding,
            files,
            is_local: false,
        }
    }

    /// Whether half-typed code may be all that hides it.
    fn is_held(&self, half_typed: &BTreeSet<PathBuf>, documents: &Documents) -> bool {
        let may_need = |path: &PathBuf| {
            let is_alike = |file: &PathBuf| is_erlang(file) == is_erlang(path);
            // Nothing runs in a header or a specification, so no schedule names them.
            let is_module = Language::Erlang.has(path, &[FileKind::Source]);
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
            (alike.map(shift))
                .any(|range| range.start < new.bytes.end && new.bytes.start < range.end)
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
    Language::Erlang.has(path, &[FileKind::Source, FileKind::Header])
        || Language::Elixir.has(path, &[FileKind::Source])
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
