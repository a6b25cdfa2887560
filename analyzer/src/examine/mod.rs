//! Takes one program from its synch graph to its findings.

mod focus;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use deadlock_checker::Checker;
use deadlock_model::Program;
use deadlock_synch_graph::{PointId, SynchGraph};
use serde::{Deserialize, Serialize};

use crate::confirm::{Budget, Confirmer, Inquiry};
use crate::memory_model::compare_with_sc;
use crate::plan::Planner;
use crate::sources::{Sources, order};
use crate::verdicts::Judge;
use crate::{Dismissal, Dismissed, Finding, Gap, MemoryModel, Progress, Settings, Totals};
use crate::{coverage, defects};
use focus::Focus;
pub(crate) use focus::{Role, Suspects};

/// Whoever has asked for a run.
#[derive(Clone, Copy)]
pub(crate) struct Observer<'a> {
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub stop: &'a AtomicBool,
}

impl Observer<'_> {
    pub fn has_left(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// What is wanted of one program.
#[derive(Hash)]
pub(crate) struct Brief<'a> {
    pub model: MemoryModel,
    pub budget: Budget,
    /// For the first files of the program. If there are none, all of it is examined.
    pub roles: Vec<Role>,
    pub suspects: &'a Suspects,
}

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
}

/// `None` if the observer has left.
pub(crate) fn examine(
    program: &Program,
    settings: &Settings,
    brief: &Brief,
    observer: Observer,
) -> Option<Examination> {
    (observer.progress)(Progress::Analyzing);
    let graph = match brief.budget {
        Budget::Whole => SynchGraph::new(program),
        Budget::Share(..) | Budget::Glance => SynchGraph::of_part(program),
    };
    let sources = Sources::new(program);
    let focus = Focus::new(&graph, &sources, brief);
    let mut candidates = graph.candidates(settings.pruning);
    let summarized = focus.narrow(&mut candidates);
    let planner = Planner {
        graph: &graph,
        settings,
        model: brief.model,
    };
    let mut topics = planner.topics(&candidates.open);
    focus.narrow_topics(&mut topics, &candidates.open);

    let (counter, total) = (AtomicUsize::new(0), topics.len());
    let confirmer = Confirmer {
        planner,
        checker: Checker::new(program),
        candidates: &candidates.open,
        started: &|| {
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (observer.progress)(Progress::Confirming { done, total })
        },
        stop: observer.stop,
    };
    let inquiries = confirmer.run(topics, brief.budget);
    if observer.has_left() {
        return None;
    }
    let outcomes = || inquiries.iter().flat_map(Inquiry::outcomes);

    let verdicts = Judge {
        graph: &graph,
        sources: &sources,
        has_own_bound: settings.max_states.is_some(),
    }
    .verdicts(&candidates, &inquiries);
    let mut findings = defects::findings(&sources, outcomes().flat_map(|own| &own.defects));
    for (scenario, outcome) in inquiries.iter().flat_map(|inquiry| &inquiry.searches) {
        compare_with_sc(
            &confirmer.checker,
            &sources,
            (scenario, outcome),
            &mut findings,
        );
    }
    findings.extend(verdicts.undecided);
    let is_own = |file| focus.is_own(file);
    let requests = coverage::request_sites(&graph, is_own);
    let mut gaps = coverage::unread(&sources, is_own);
    gaps.extend(coverage::unknown_targets(
        &graph, &sources, &requests, is_own,
    ));
    gaps.extend(outcomes().flat_map(|own| coverage::lapses(&sources, own)));
    gaps.extend(verdicts.gaps);
    let files = |waits: Vec<PointId>| {
        let contexts = graph.callers_of(waits.iter().map(|id| graph.point(*id).context));
        let files: BTreeSet<_> = contexts
            .map(|id| focus.file(graph.context(id).function))
            .collect();
        files
            .into_iter()
            .filter_map(|file| sources.path(file))
            .collect()
    };
    Some(Examination {
        findings,
        dismissed: verdicts.dismissed,
        gaps,
        totals: Totals {
            files: 0,
            processes: graph.class_ids().filter(|own| focus.starts(*own)).count(),
            request_sites: requests.len(),
            resolved_request_sites: requests.values().filter(|is_known| **is_known).count(),
            widenings: graph.widenings,
            states: outcomes().map(|outcome| outcome.states).sum(),
        },
        standings: Standings {
            bounded: files(verdicts.bounded),
            unexamined: files(verdicts.unexamined),
            summarized: files(summarized),
        },
    })
}

impl Examination {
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
        }
        findings.sort_by_key(|(_, finding)| finding.undecided.is_some());
        let mut finders = std::collections::BTreeMap::new();
        for (index, finding) in findings {
            let places = || finding.waits().map(|(_, wait)| order(&wait.location));
            if places().all(|place| finders.get(&place).is_none_or(|finder| *finder == index)) {
                finders.extend(places().map(|place| (place, index)));
                all.findings.push(finding);
            }
        }
        all.findings.sort_by_key(|own| order(own.location()));
        let rank = |own: &Dismissed| (order(&own.location), own.dismissal == Dismissal::Refuted);
        all.dismissed.sort_by_cached_key(rank);
        all.dismissed.dedup_by_key(|own| rank(own));
        all.gaps
            .sort_by_cached_key(|gap| (order(&gap.location), gap.kind));
        all.gaps.dedup_by(|a, b| {
            (a.kind, a.location.bytes.start) == (b.kind, b.location.bytes.start)
                && a.location.source.path == b.location.source.path
        });
        all
    }
}
