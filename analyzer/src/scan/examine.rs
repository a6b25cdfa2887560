//! Takes one program from its synch graph to its findings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use deadlock_checker::{Checker, Scenario};
use deadlock_model::Program;
use deadlock_synch_graph::{PointId, SynchGraph};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::focus::{Focus, Suspects, file_of};
use super::plan::Planner;
use super::progress::{Counter, Observer};
use super::systems::Systems;
use super::verdicts::{Judge, Searched};
use super::witnesses::Prover;
use crate::memory_model::compare_with_sc;
use crate::sources::{Sources, order};
use crate::{Dismissal, Dismissed, Finding, Gap, MemoryModel, Progress, Settings, Totals};
use crate::{coverage, defects};

/// What is wanted of one program.
#[derive(Hash)]
pub(crate) struct Brief<'a> {
    pub model: MemoryModel,
    /// For the first files of the program, the summary whose verdicts hold for each.
    pub summaries: Vec<Option<usize>>,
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
    let t = std::time::Instant::now();
    if std::env::var_os("DS_TIME").is_some() { eprintln!("RSS {}", std::fs::read_to_string("/proc/self/status").unwrap().lines().filter(|l| l.starts_with("VmRSS") || l.starts_with("VmHWM")).collect::<String>()); } //DBG
    let graph = SynchGraph::new(program);
    let t1 = t.elapsed();
    if std::env::var_os("DS_TIME").is_some() { eprintln!("RSS {}", std::fs::read_to_string("/proc/self/status").unwrap().lines().filter(|l| l.starts_with("VmRSS") || l.starts_with("VmHWM")).collect::<String>()); } //DBG
    let sources = Sources::new(program);
    let focus = Focus::new(&graph, &sources, brief);
    let mut candidates = graph.candidates(settings.pruning);
    let t2 = t.elapsed();
    let summarized = focus.narrow(&mut candidates);
    let planner = Planner::new(&graph, settings, brief.model);
    let checker = Checker::new(program).with_skeleton(graph.skeleton.as_ref());
    let counter = Counter::new(observer);
    let (mut searched, scenarios): (Vec<Searched>, Vec<Option<Scenario>>) = if graph.skeleton.is_some() {
        let mut topics = planner.topics(&candidates.open);
        topics.retain(|topic| !focus.settles(topic));
        counter.expect(topics.len());
        let prover = Prover {
            planner: &planner,
            checker: &checker,
            candidates: &candidates.open,
        };
        let settle = |topic| {
            let searched = (!counter.is_stopped()).then(|| prover.settle(topic));
            counter.tick();
            (searched.unwrap_or_default(), None)
        };
        topics.par_iter().with_max_len(1).map(settle).unzip()
    } else {
        let systems = Systems {
            planner: &planner,
            checker: &checker,
            sources: &sources,
            candidates: &candidates.open,
        };
        systems.settle(&counter).into_iter().unzip()
    };
    let outcomes = planner.run_entries(&checker, &|| observer.has_left());
    searched.push(Searched { outcomes, endings: Vec::new() });
    if observer.has_left() {
        return None;
    }
    let outcomes = || searched.iter().flat_map(|own| &own.outcomes);
    if std::env::var_os("DS_TIME").is_some() { eprintln!("flow {t1:?} cands {:?} search {:?} evals {} contexts {} open {} cycles {} pruned {} topics {} work {}", t2-t1, t.elapsed()-t2, graph.evaluations, graph.context_ids().count(), candidates.open.len(), candidates.open.iter().filter(|c| c.is_cycle()).count(), candidates.pruned.len(), searched.len(), outcomes().map(|o| o.work).sum::<u64>()); }

    let judge = Judge {
        planner: &planner,
        graph: &graph,
        sources: &sources,
    };
    let verdicts = judge.verdicts(&candidates, &searched);
    let mut findings = defects::findings(&sources, outcomes().flat_map(|own| &own.defects));
    for (searched, scenario) in searched.iter().zip(&scenarios) {
        for search in scenario.iter().zip(&searched.outcomes) {
            compare_with_sc(&checker, &sources, search, &mut findings);
        }
    }
    findings.extend(verdicts.undecided);
    let requests = coverage::request_sites(&graph);
    let mut gaps = coverage::unread(&sources);
    gaps.extend(coverage::unknown_targets(&graph, &sources, &requests));
    gaps.extend(outcomes().flat_map(|own| coverage::lapses(&sources, own)));
    gaps.extend(verdicts.gaps);
    let files = |waits: Vec<PointId>| {
        let contexts = graph.callers_of(waits.iter().map(|id| graph.point(*id).context));
        let files: BTreeSet<_> = contexts
            .map(|id| file_of(&graph, graph.context(id).function))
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
            processes: graph.class_ids().count(),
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
        let rank = |own: &Dismissed| {
            let is_refuted = own.dismissal == Dismissal::Refuted;
            (order(&own.location), is_refuted, own.reason.clone())
        };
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
