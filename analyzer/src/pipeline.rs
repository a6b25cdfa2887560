//! Runs the stages of a scan in order.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use deadlock_checker::Checker;
use deadlock_synch_graph::SynchGraph;

use crate::confirm::{Confirmer, Inquiry};
use crate::plan::Planner;
use crate::sources::{Sources, order};
use crate::verdicts::Judge;
use crate::{Error, ScanReport, Settings, Totals};
use crate::{coverage, discovery, explain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, total: usize },
    Analyzing,
    Confirming { done: usize, total: usize },
}

pub(crate) fn on_threads<T: Send>(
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
        // New threads allocate from new pages, not from the scattered holes that reading has left.
        let inquiries = on_threads(settings, || Ok(confirmer.run(topics)))?;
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
