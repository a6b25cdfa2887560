//! Runs the stages in order.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use deadlock_checker::{Call, Checker, Interleaving, Scenario};
use deadlock_model::{FunctionId, Program};
use deadlock_synch_graph::SynchGraph;
use rayon::prelude::*;

use crate::confirm::{Confirmer, Inquiry};
use crate::plan::Planner;
use crate::sources::{Sources, order};
use crate::verdicts::{Judge, bound_reason};
use crate::{CheckReport, CheckVerdict, Error, ScanReport, Settings, Totals};
use crate::{coverage, discovery, explain, plan};

const DEFAULT_ENTRY: &str = "main";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, total: usize },
    Analyzing,
    Confirming { done: usize, total: usize },
}

fn on_threads<T: Send>(
    settings: &Settings,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(settings.jobs.unwrap_or(0));
    let pool = builder.stack_size(64 << 20).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?
        .install(work)
}

/// Finds the deadlocks of the code under these paths, with outside clients calling its API.
pub fn scan(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<ScanReport, Error> {
    on_threads(settings, || {
        let files = discovery::sources(paths, settings)?;
        let counter = AtomicUsize::new(0);
        let count = || counter.fetch_add(1, Ordering::Relaxed) + 1;
        let file_done = || {
            progress(Progress::Reading {
                done: count(),
                total: files.len(),
            })
        };
        let program = deadlock_erlang::load(&files, &settings.erlang_options(), &file_done);

        progress(Progress::Analyzing);
        let graph = SynchGraph::new(&program);
        let candidates = graph.candidates(settings.pruning);
        let planner = Planner {
            graph: &graph,
            settings,
        };
        let topics = planner.topics(&candidates.open);

        let total = topics.len();
        counter.store(0, Ordering::Relaxed);
        let confirmer = Confirmer {
            planner,
            checker: Checker::new(&program),
            candidates: &candidates.open,
            started: &|| {
                progress(Progress::Confirming {
                    done: count(),
                    total,
                })
            },
        };
        let inquiries = confirmer.run(topics);
        let outcomes = || inquiries.iter().flat_map(Inquiry::outcomes);

        let sources = Sources::new(&program);
        let verdicts = Judge {
            graph: &graph,
            sources: &sources,
            has_own_bound: settings.max_states.is_some(),
        }
        .verdicts(&candidates, &inquiries);
        let mut findings =
            explain::findings(&sources, outcomes().flat_map(|outcome| &outcome.defects));
        findings.extend(verdicts.undecided);
        findings.sort_by_key(|finding| order(finding.location()));
        let requests = coverage::request_sites(&graph);
        let mut gaps = [
            coverage::unread(&sources),
            coverage::unknown_targets(&graph, &sources, &requests),
            verdicts.gaps,
        ]
        .concat();
        gaps.sort_by_cached_key(|gap| (order(&gap.location), gap.kind));
        gaps.dedup_by_key(|gap| (order(&gap.location), gap.kind));
        let totals = Totals {
            files: files.len(),
            processes: graph.class_ids().count(),
            request_sites: requests.len(),
            resolved_request_sites: requests
                .values()
                .filter(|is_resolved| **is_resolved)
                .count(),
            widenings: graph.widenings,
            states: outcomes().map(|outcome| outcome.states).sum(),
        };
        Ok(ScanReport {
            findings,
            dismissed: verdicts.dismissed,
            gaps,
            totals,
        })
    })
}

/// Explores the closed program that starts at `entry`, written `module:function`, or else each that
/// starts at an exported `main/0`.
pub fn check(
    paths: &[PathBuf],
    entry: Option<&str>,
    settings: &Settings,
) -> Result<Vec<CheckReport>, Error> {
    on_threads(settings, || {
        let files = discovery::sources(paths, settings)?;
        let program = deadlock_erlang::load(&files, &settings.erlang_options(), &|| ());
        let (checker, sources) = (Checker::new(&program), Sources::new(&program));
        let entries = entries(&program, entry)?.into_par_iter();
        Ok(entries
            .filter_map(|function| check_entry(&checker, &sources, function, settings))
            .collect())
    })
}

fn entries(program: &Program, entry: Option<&str>) -> Result<Vec<FunctionId>, Error> {
    let wanted = entry.map(|entry| {
        entry
            .strip_suffix("/0")
            .unwrap_or(entry)
            .split_once(':')
            .unwrap_or((entry, ""))
    });
    let modules = program
        .modules
        .iter()
        .filter(|module| wanted.is_none_or(|wanted| module.name == wanted.0));
    let name = wanted.map_or(DEFAULT_ENTRY, |wanted| wanted.1);
    let exported = modules.filter_map(|module| module.exports.get(&(name.into(), 0)).copied());
    let found: Vec<FunctionId> = exported
        .filter(|id| !program.function(*id).traits.library)
        .collect();
    if found.is_empty() {
        return Err(Error::Entry(match entry {
            Some(entry) => format!(
                "{entry} is not an exported function without arguments; write it as module:function"
            ),
            None => format!(
                "no module exports {DEFAULT_ENTRY}/0; name an entry with --entry module:function"
            ),
        }));
    }
    Ok(found)
}

fn check_entry(
    checker: &Checker,
    sources: &Sources,
    function: FunctionId,
    settings: &Settings,
) -> Option<CheckReport> {
    let outcome = checker.run(&Scenario {
        boot: vec![Call {
            function,
            args: Vec::new(),
            unknowns: 0,
            polite: true,
        }],
        operations: Vec::new(),
        rescues: Some(Vec::new()),
        crashes: true,
        interleaving: if settings.reduction {
            Interleaving::Reduced
        } else {
            Interleaving::Full
        },
        limits: plan::exhaustive(settings),
        slice: None,
    });
    let findings = explain::findings(sources, outcome.defects.iter());
    let gaps = coverage::unread(sources);
    let verdict = match outcome.bound {
        _ if !findings.is_empty() => CheckVerdict::Hang,
        Some(bound) => CheckVerdict::Incomplete(bound_reason(bound).into()),
        None if !gaps.is_empty() => {
            CheckVerdict::Incomplete("some of the source was not understood".into())
        }
        None => CheckVerdict::Safe,
    };
    Some(CheckReport {
        entry: sources.function_name(function),
        location: sources.entry(function)?,
        verdict,
        states: outcome.states,
        findings,
        results: outcome.results,
        gaps,
    })
}
