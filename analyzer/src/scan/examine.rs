//! Takes one program from its synch graph to its findings.

use std::collections::BTreeSet;

use deadlock_checker::{Checker, Scenario};
use deadlock_model::Program;
use deadlock_synch_graph::{PointId, SynchGraph};

use super::focus::{Focus, file_of};
use super::locks;
use super::plan::Planner;
use super::progress::{Counter, Observer};
use super::reuse::Memory;
use super::rounds::Rounds;
use super::search_cache::{SearchCache, Searcher};
use super::systems::Systems;
use super::verdicts::{Judge, Searched};
use crate::results::examination::{Examination, Standings};
use crate::results::sources::Sources;
use crate::results::under_sc::compare_with_sc;
use crate::results::{coverage, defects};
use crate::stored::cache::Cache;
use crate::stored::summary::Suspects;
use crate::stored::systems::SystemStore;
use crate::{MemoryModel, Progress, Settings, Totals};

/// What is wanted of one program.
#[derive(Hash)]
pub(crate) struct Job<'a> {
    pub model: MemoryModel,
    /// For the first files of the program, the summary whose verdicts hold for each.
    pub summaries: Vec<Option<usize>>,
    /// For the same files, whether each is one of a dependency.
    pub dependencies: Vec<bool>,
    pub suspects: &'a Suspects,
    /// For a program whose systems keep their verdicts one by one.
    pub store: Option<SystemStore<'a>>,
}

/// `None` if the observer has left.
pub(crate) fn examine(
    program: &Program,
    settings: &Settings,
    job: &Job,
    cache: &Cache,
    observer: Observer,
) -> Option<Examination> {
    (observer.progress)(Progress::Analyzing);
    let graph = SynchGraph::new(program);
    let sources = Sources::new(program);
    let focus = Focus::new(&graph, &sources, job);
    let mut candidates = graph.candidates(settings.pruning);
    let mut summarized = focus.narrow(&mut candidates);
    let planner = Planner::new(&graph, settings, job.model);
    let checker = Checker::new(program).with_skeleton(graph.skeleton.as_ref());
    let counter = Counter::new(observer);
    let store = job.store.filter(SystemStore::is_in_use);
    let memory = store.map(|system_store| Memory::new(program, system_store));
    let (mut searched, scenarios): (Vec<Searched>, Vec<Option<Scenario>>) =
        if let Some(skeleton) = &graph.skeleton {
            let kept = cache
                .is_on()
                .then(|| SearchCache::open(cache, program, skeleton));
            let rounds = Rounds {
                planner: &planner,
                searcher: Searcher {
                    checker: &checker,
                    cache: kept.as_ref(),
                },
                focus: &focus,
                counter: &counter,
            };
            let searched = rounds.settle(&mut candidates, &mut summarized);
            if let Some(kept) = kept.filter(|_| !observer.has_left()) {
                kept.save();
            }
            (searched, Vec::new())
        } else {
            let systems = Systems {
                planner: &planner,
                checker: &checker,
                sources: &sources,
                candidates: &candidates.open,
                memory: memory.as_ref(),
            };
            systems.settle(&counter).into_iter().unzip()
        };
    let outcomes = planner.run_entries(&checker, &|| observer.has_left());
    searched.push(Searched {
        outcomes,
        ..Searched::default()
    });
    if observer.has_left() {
        return None;
    }
    let outcomes = || searched.iter().flat_map(|searched| &searched.outcomes);

    let judge = Judge {
        planner: &planner,
        graph: &graph,
        sources: &sources,
    };
    let verdicts = judge.verdicts(&candidates, &searched);
    let mut findings = defects::findings(&sources, outcomes().flat_map(|outcome| &outcome.defects));
    for (searched, scenario) in searched.iter().zip(&scenarios) {
        for search in scenario.iter().zip(&searched.outcomes) {
            compare_with_sc(&checker, &sources, search, &mut findings);
        }
    }
    findings.extend(verdicts.undecided);
    locks::add_findings(&sources, scenarios.iter().zip(&searched), &mut findings);
    let requests = coverage::request_sites(&graph);
    let mut gaps = coverage::unread(&sources);
    gaps.extend(coverage::unknown_targets(&graph, &sources, &requests));
    gaps.extend(outcomes().flat_map(|outcome| coverage::imprecisions(&sources, outcome)));

    let files = |waits: Vec<PointId>| {
        let contexts = graph.callers_of(waits.iter().map(|id| graph.point(*id).context));
        // A wait in library code counts for the module that starts its process.
        let starters = waits
            .iter()
            .filter_map(|id| judge.site(*id))
            .map(|site| site.function);
        let functions = contexts
            .map(|id| graph.context(id).function)
            .chain(starters);
        let files: BTreeSet<_> = functions
            .map(|function| file_of(&graph, function))
            .collect();
        files
            .into_iter()
            .filter_map(|file| sources.path(file))
            .collect()
    };
    let record = memory.map(Memory::into_record).unwrap_or_default();
    let reused = record.reused.difference(&record.searched);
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
            reused: reused.filter_map(|file| sources.path(*file)).collect(),
            systems: record.verdicts,
            awaited: super::modules::awaited(&graph, &sources),
        },
    })
}
