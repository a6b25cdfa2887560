//! What a scan has made of one program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::sources::order;
use crate::{Dismissal, Dismissed, Finding, Gap, Location, Totals, Wait};

#[derive(Default)]
pub(crate) struct Examination {
    pub findings: Vec<Finding>,
    pub dismissed: Vec<Dismissed>,
    pub gaps: Vec<Gap>,
    pub totals: Totals,
    pub standings: Standings,
}

/// The files with code that leads to a suspected wait, by what has become of that.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Standings {
    pub bounded: BTreeSet<PathBuf>,
    pub unexamined: BTreeSet<PathBuf>,
    /// A summary has the verdict.
    pub summarized: BTreeSet<PathBuf>,
    /// For each file, the processes of other files that it waits for.
    pub awaited: BTreeMap<PathBuf, BTreeSet<String>>,
    /// No system that runs their code had to be searched again.
    pub reused: BTreeSet<PathBuf>,
    /// By the digest of each system's code.
    pub systems: BTreeMap<String, SystemVerdict>,
}

/// What the search of a declared system without a defect has shown. A place is the number of a
/// function in that system, and a label. Summaries store it, so its fields keep their names.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SystemVerdict {
    /// For each candidate, whether it is refuted and why it is dismissed. `None` if it is undecided.
    pub endings: Vec<Option<(bool, String)>>,
    pub states: usize,
    pub is_spent: bool,
    pub has_lost_process: bool,
    pub takes_shortcut: bool,
    #[serde(rename = "lapses")]
    pub imprecisions: BTreeSet<((u32, u32), usize)>,
    pub endless: BTreeSet<Vec<(u32, u32)>>,
}

impl Examination {
    /// Without what lies wholly in these files. A wait in one of them moves to the call that leads there.
    pub fn without(mut self, files: &BTreeSet<PathBuf>) -> Self {
        let is_kept = |location: &Location| !files.contains(&location.source.path);
        let touches = |wait: &Wait| {
            is_kept(&wait.location) || wait.chain.iter().any(|frame| is_kept(&frame.location))
        };
        self.findings
            .retain(|finding| finding.waits().any(|wait| touches(wait.1)));
        let participants = self
            .findings
            .iter_mut()
            .flat_map(|finding| &mut finding.participants);
        for wait in participants.filter_map(|participant| participant.wait.as_mut()) {
            let before = wait
                .chain
                .iter()
                .take_while(|frame| order(&frame.location) != order(&wait.location));
            let last = before.filter(|frame| is_kept(&frame.location)).last();
            if let Some(call) = last.filter(|_| !is_kept(&wait.location)) {
                wait.location = call.location.clone();
            }
        }
        self.dismissed
            .retain(|dismissed| is_kept(&dismissed.location));
        self.gaps.retain(|gap| is_kept(&gap.location));
        self
    }

    /// Adds up programs that may share code, and so may come upon the same defect.
    pub fn merged(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut all, mut findings) = (Self::default(), Vec::new());
        for (index, part) in parts.into_iter().enumerate() {
            findings.extend(part.findings.into_iter().map(|finding| (index, finding)));
            all.dismissed.extend(part.dismissed);
            all.gaps.extend(part.gaps);
            all.totals.processes += part.totals.processes;
            all.totals.request_sites += part.totals.request_sites;
            all.totals.resolved_request_sites += part.totals.resolved_request_sites;
            all.totals.widenings += part.totals.widenings;
            all.totals.states += part.totals.states;
            all.standings.bounded.extend(part.standings.bounded);
            all.standings.unexamined.extend(part.standings.unexamined);
            all.standings.summarized.extend(part.standings.summarized);
            all.standings.awaited.extend(part.standings.awaited);
            all.standings.reused.extend(part.standings.reused);
            all.standings.systems.extend(part.standings.systems);
        }
        findings.sort_by_key(|(_, finding)| finding.undecided.is_some());
        let mut finders = BTreeMap::new();
        for (index, finding) in findings {
            let places = || finding.waits().map(|(_, wait)| order(&wait.location));
            if places().all(|place| finders.get(&place).is_none_or(|finder| *finder == index)) {
                finders.extend(places().map(|place| (place, index)));
                all.findings.push(finding);
            }
        }
        all.findings
            .sort_by_key(|finding| order(finding.location()));
        let rank = |dismissed: &Dismissed| {
            let is_refuted = dismissed.dismissal == Dismissal::Refuted;
            (
                order(&dismissed.location),
                is_refuted,
                dismissed.reason.clone(),
            )
        };
        all.dismissed.sort_by_cached_key(rank);
        all.dismissed.dedup_by_key(|dismissed| rank(dismissed));
        all.gaps
            .sort_by_cached_key(|gap| (order(&gap.location), gap.kind));
        all.gaps.dedup_by(|a, b| {
            (a.kind, a.location.bytes.start) == (b.kind, b.location.bytes.start)
                && a.location.source.path == b.location.source.path
        });
        all
    }
}
