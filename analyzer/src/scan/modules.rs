//! Works out the verdict on each module of a scan.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_beam::{Call, Library};
use rustc_hash::FxHashSet;

use crate::results::examination::Examination;
use crate::results::modules::Standing;
use crate::stored::erlang_files::Description;
use crate::stored::summary::Summaries;
use crate::{GapKind, Level, ModuleStatus, ModuleVerdict, Reuse};

#[derive(Default)]
struct Row {
    standing: Standing,
    leaving: Vec<Call>,
    summary: Option<usize>,
    reused: Option<Reuse>,
    is_module: bool,
}

#[derive(Default)]
pub(crate) struct Table(BTreeMap<PathBuf, Row>);

impl Table {
    fn row(&mut self, path: &Path) -> &mut Row {
        self.0.entry(path.to_owned()).or_default()
    }

    pub fn add(&mut self, path: &Path, summary: Option<usize>) {
        let row = self.row(path);
        (row.summary, row.is_module) = (summary, true);
    }

    /// A dependency is read but not judged, so a call of it leaves the scanned code.
    pub fn add_erlang(&mut self, files: &[Arc<Description>], library: &Library) {
        let scanned: FxHashSet<_> = files.iter().flat_map(|own| &own.profile.modules).collect();
        let is_module = crate::discovery::is_module;
        for file in files.iter().filter(|own| is_module(&own.source.path)) {
            self.add(&file.source.path, file.summary);
            let row = self.row(&file.source.path);
            let leaves = |call: &Call| !scanned.contains(&call.0) && !library.knows(*call);
            row.leaving = file.profile.calls.iter().copied().filter(leaves).collect();
            row.reused = file.is_cached.then_some(Reuse::CachedCode);
            // Its model takes its place, if it could be read at all.
            row.standing.has_unread_code = file.profile.modules.is_empty() || file.lacks_options;
        }
    }

    pub fn reuse_verdicts<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        paths.for_each(|path| self.row(path).reused = Some(Reuse::CachedVerdict));
    }

    pub fn judge(&mut self, examination: &Examination, summaries: &Summaries) {
        for finding in &examination.findings {
            for (_, wait) in finding.waits() {
                let chain = wait.chain.iter().map(|frame| &frame.location);
                for location in chain.chain([&wait.location]) {
                    let standing = &mut self.row(&location.source.path).standing;
                    match finding.level() {
                        Level::Note => standing.is_unexamined = true,
                        _ => standing.has_findings = true,
                    }
                }
            }
        }
        for gap in &examination.gaps {
            let standing = &mut self.row(&gap.location.source.path).standing;
            match gap.kind {
                GapKind::Wait => standing.is_unexamined = true,
                GapKind::Target => standing.has_unknown_targets = true,
                _ => standing.has_unread_code = true,
            }
        }
        let standings = &examination.standings;
        for (path, row) in &mut self.0 {
            let own = &mut row.standing;
            own.is_bounded |= standings.bounded.contains(path);
            own.is_unexamined |= standings.unexamined.contains(path);
            let Some(summary) = row.summary else { continue };
            let stored = summaries.standing(summary, path);
            own.has_unread_code |= stored.has_unread_code;
            if standings.summarized.contains(path) {
                own.has_findings |= stored.has_findings && !summaries.are_reexamined;
                own.is_bounded |= stored.is_bounded;
                own.is_unexamined |= stored.is_unexamined;
            }
        }
    }

    pub fn standing(&self, path: &Path) -> Standing {
        self.0.get(path).map(|row| row.standing).unwrap_or_default()
    }

    pub fn verdicts(&self, summaries: &Summaries) -> Vec<ModuleVerdict> {
        let verdict = |(path, row): (&PathBuf, &Row)| {
            let own = row.standing;
            let doubts = [
                (own.has_unread_code, "code that was not understood"),
                (
                    own.has_unknown_targets,
                    "requests or calls with an unknown target",
                ),
                (own.is_unexamined, "waits that were not decided"),
            ];
            let doubts = doubts
                .iter()
                .filter(|own| own.0)
                .map(|own| own.1.to_owned());
            let doubts: Vec<String> = doubts.collect();
            let calls = row.leaving.iter();
            ModuleVerdict {
                path: path.clone(),
                status: match () {
                    _ if own.has_findings => ModuleStatus::HasFindings,
                    _ if !doubts.is_empty() || !row.leaving.is_empty() => ModuleStatus::Open,
                    _ if own.is_bounded => ModuleStatus::VerifiedWithinBounds,
                    _ => ModuleStatus::Verified,
                },
                leaving_calls: calls
                    .map(|(module, name, arity)| {
                        format!("{}/{arity}", deadlock_model::function_name(module, name))
                    })
                    .collect(),
                doubts,
                reused: match row.summary {
                    Some(summary) => Some(Reuse::Summary(summaries.path(summary).to_owned())),
                    None => row.reused.clone(),
                },
            }
        };
        self.0
            .iter()
            .filter(|own| own.1.is_module)
            .map(verdict)
            .collect()
    }
}
