//! Runs the stages of a scan in order.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use deadlock_ada::Purpose;
use deadlock_checker::Checker;
use deadlock_model::Program;
use deadlock_synch_graph::SynchGraph;

use crate::confirm::{Confirmer, Inquiry};
use crate::memory_model::compare_with_sc;
use crate::plan::Planner;
use crate::sources::{Sources, order};
use crate::verdicts::Judge;
use crate::{Error, MemoryModel, ScanReport, Settings, Totals};
use crate::{coverage, discovery, explain, programs};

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
        settings.check_memory_options()?;
        let inputs = discovery::inputs(paths, settings, Purpose::Scan)?;
        let (counter, total) = (AtomicUsize::new(0), inputs.count());
        let file_done = || {
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            progress(Progress::Reading { done, total })
        };
        let mut report = ScanReport {
            findings: Vec::new(),
            dismissed: Vec::new(),
            gaps: Vec::new(),
            cautions: Vec::new(),
            totals: Totals {
                files: total,
                ..Totals::default()
            },
        };
        for program in programs::load(&inputs, settings, Purpose::Scan, &[], &file_done) {
            let model = settings.memory_model_or(MemoryModel::SequentialConsistency);
            analyze(&program, settings, model, progress, &mut report)?;
        }
        for path in &inputs.c {
            let model = settings.memory_model_or(MemoryModel::ReleaseAcquire);
            match programs::load_c(path, &programs::c_options(settings, None, None)) {
                Ok(unit) => {
                    let sources = Sources::new(&unit.program);
                    (report.cautions).extend(programs::cautions(&unit, &sources, model));
                    analyze(&unit.program, settings, model, progress, &mut report)?;
                }
                Err(gap) => report.gaps.push(gap),
            }
        }
        report
            .findings
            .sort_by_key(|finding| order(finding.location()));
        report
            .gaps
            .sort_by_cached_key(|gap| (order(&gap.location), gap.kind));
        report
            .gaps
            .dedup_by(|a, b| a.kind == b.kind && order(&a.location) == order(&b.location));
        Ok(report)
    })
}

/// Adds what one program shows to the report.
fn analyze(
    program: &Program,
    settings: &Settings,
    model: MemoryModel,
    progress: &(dyn Fn(Progress) + Sync),
    report: &mut ScanReport,
) -> Result<(), Error> {
    progress(Progress::Analyzing);
    let graph = SynchGraph::new(program);
    let candidates = graph.candidates(settings.pruning);
    let planner = Planner {
        graph: &graph,
        settings,
        model,
    };
    let topics = planner.topics(&candidates.open);

    let (counter, total) = (AtomicUsize::new(0), topics.len());
    let confirmer = Confirmer {
        planner,
        checker: Checker::new(program),
        candidates: &candidates.open,
        started: &|| {
            progress(Progress::Confirming {
                done: counter.fetch_add(1, Ordering::Relaxed) + 1,
                total,
            })
        },
    };
    // New threads allocate from new pages, not from the scattered holes that reading has left.
    let inquiries = on_threads(settings, || Ok(confirmer.run(topics)))?;
    let outcomes = || inquiries.iter().flat_map(Inquiry::outcomes);

    let sources = Sources::new(program);
    let verdicts = Judge {
        graph: &graph,
        sources: &sources,
        has_own_bound: settings.max_states.is_some(),
    }
    .verdicts(&candidates, &inquiries);
    let defects = outcomes().flat_map(|outcome| &outcome.defects);
    let mut findings = explain::findings(&sources, defects);
    for (scenario, outcome) in inquiries.iter().flat_map(|inquiry| &inquiry.searches) {
        compare_with_sc(
            &confirmer.checker,
            &sources,
            (scenario, outcome),
            &mut findings,
        );
    }
    report.findings.extend(findings);
    report.findings.extend(verdicts.undecided);
    report.dismissed.extend(verdicts.dismissed);
    let requests = coverage::request_sites(&graph);
    report.gaps.extend(coverage::unread(&sources));
    report
        .gaps
        .extend(coverage::unknown_targets(&graph, &sources, &requests));
    report.gaps.extend(verdicts.gaps);
    let totals = &mut report.totals;
    totals.processes += graph.class_ids().count();
    totals.request_sites += requests.len();
    totals.resolved_request_sites += requests
        .values()
        .filter(|is_resolved| **is_resolved)
        .count();
    totals.widenings += graph.widenings;
    totals.states += outcomes().map(|outcome| outcome.states).sum::<usize>();
    Ok(())
}
