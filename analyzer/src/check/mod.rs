//! Explores whole programs.

mod c;
mod claim;
mod litmus;
mod tally;
mod translate;
mod trial;

use std::path::PathBuf;

use deadlock_ada::Purpose;
use deadlock_checker::{Checker, Memory, Outcome, Scenario};
use deadlock_model::{FunctionId, Program};
use deadlock_synch_graph::SynchGraph;
use rayon::prelude::*;

use crate::results::sources::Sources;
use crate::results::under_sc::compare_with_sc;
use crate::results::{coverage, defects};
use crate::scan::{Planner, bound_reason, on_threads, programs};
use crate::{CheckReport, CheckVerdict, Error, MemoryModel, Rule, Settings, discovery};
use tally::Tally;
pub use translate::translate;
use trial::Trial;

const DEFAULT_ENTRY: &str = "main";
const NOT_UNDERSTOOD: &str = "some of the source was not understood";

/// Explores the closed program that starts at `entry`, written `module:function` or as the name of
/// an Ada main subprogram or a C function. Without one, each exported `main/0`, each main subprogram,
/// each C file and each litmus test is one.
pub fn check(
    paths: &[PathBuf],
    entry: Option<&str>,
    settings: &Settings,
) -> Result<Vec<CheckReport>, Error> {
    check_with_progress(paths, entry, settings, &|_| ())
}

/// As [`check`]. Long searches tell `progress` now and then how many states all have visited.
pub fn check_with_progress(
    paths: &[PathBuf],
    entry: Option<&str>,
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<CheckReport>, Error> {
    on_threads(settings, || {
        let tally = &Tally::new(progress);
        let trial = settings.claim.as_ref();
        let trial = (trial.map(|claim| Trial::new(claim, settings, tally))).transpose()?;
        settings.check_memory_options()?;
        let inputs = discovery::inputs(paths, settings, Purpose::Check)?;
        if settings.unbounded.is_some() && inputs.c.len() < inputs.count() {
            return Err(Error::Options("--unbounded is for C files only".into()));
        }
        if settings.skips_hangs && inputs.c.len() < inputs.count() {
            return Err(Error::Options("--skip hangs is for C files only".into()));
        }
        if settings.timed && !inputs.c.is_empty() {
            return Err(Error::Options("--timed is for Erlang and Ada only".into()));
        }
        if settings.memory_model == Some(MemoryModel::C11) && !inputs.ada.is_empty() {
            return Err(Error::Options("--memory-model c11 is for C only".into()));
        }
        let words = trial.as_ref().map(Trial::words).unwrap_or_default();
        let mut reports = Vec::new();
        for program in programs::load(&inputs, settings, Purpose::Check, &words) {
            let entries = entries(&program, entry);
            if let Some(trial) = &trial {
                reports.extend(trial.check(program, &entries)?);
                continue;
            }
            let counter = tally.counter();
            let (subject, graph) = (Subject::new(&program, &counter), SynchGraph::new(&program));
            let planner = Planner::new(
                &graph,
                settings,
                settings.memory_model_or(MemoryModel::SequentialConsistency),
            );
            let entries = entries.into_par_iter();
            reports.par_extend(entries.filter_map(|function| {
                subject.check(&with_time(planner.whole_program(function), settings))
            }));
        }
        let of_c = inputs.c.par_iter().map(|path| match &trial {
            Some(trial) => trial.check_c(path, entry),
            None => Ok(c::check(path, entry, settings, &tally.counter())),
        });
        for report in of_c.collect::<Vec<_>>() {
            reports.extend(report?);
        }
        if reports.is_empty() {
            return Err(Error::Entry(no_entry(entry, inputs.erlang.is_empty())));
        }
        Ok(reports)
    })
}

/// Whether a time step can be made depends on every process, so none can be put off.
fn with_time(scenario: Scenario, settings: &Settings) -> Scenario {
    Scenario {
        is_timed: settings.timed,
        uses_ample_sets: scenario.uses_ample_sets && !settings.timed,
        ..scenario
    }
}

fn entries(program: &Program, entry: Option<&str>) -> Vec<FunctionId> {
    let is_wanted = |module: &str, name: &str| match entry {
        Some(entry) => {
            entry.strip_suffix("/0").unwrap_or(entry) == deadlock_model::function_name(module, name)
        }
        None => name == DEFAULT_ENTRY,
    };
    let exported = program.modules.iter().flat_map(|module| {
        let exports = module.exports.iter();
        exports.filter_map(|((name, arity), id)| {
            (*arity == 0 && is_wanted(&module.name, name)).then_some(*id)
        })
    });
    let is_named = |id: &FunctionId| {
        entry.is_none_or(|entry| program.function(*id).name.eq_ignore_ascii_case(entry))
    };
    let mains = program
        .systems
        .iter()
        .map(|system| system.start)
        .filter(is_named);
    exported
        .filter(|id| !program.function(*id).traits.library)
        .chain(mains)
        .collect()
}

fn no_entry(entry: Option<&str>, is_ada: bool) -> String {
    match (entry, is_ada) {
        (Some(entry), true) => format!("{entry} is not a main subprogram"),
        (None, true) => "there is no main subprogram; a scan examines a library without one".into(),
        (Some(entry), false) => format!(
            "{entry} is not an exported function without arguments; write it as module:function"
        ),
        (None, false) => format!(
            "no module exports {DEFAULT_ENTRY}/0; name an entry with --entry module:function"
        ),
    }
}

/// One program, with what its searches share.
struct Subject<'a> {
    checker: Checker<'a>,
    sources: Sources<'a>,
}

impl<'a> Subject<'a> {
    fn new(program: &'a Program, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self {
            checker: Checker::new(program).with_progress(progress),
            sources: Sources::new(program),
        }
    }

    fn check(&self, scenario: &Scenario) -> Option<CheckReport> {
        self.report(scenario, self.checker.run(scenario))
    }

    fn report(&self, scenario: &Scenario, outcome: Outcome) -> Option<CheckReport> {
        let (sources, function) = (&self.sources, scenario.boot[0].function);
        let mut findings = defects::findings(sources, outcome.defects.iter());
        if !scenario.has_replica_set() {
            compare_with_sc(&self.checker, sources, (scenario, &outcome), &mut findings);
        }
        let mut gaps = coverage::unread(sources);
        gaps.extend(coverage::imprecisions(sources, &outcome));
        gaps.extend(coverage::unknown_calls(sources, &outcome));
        let confirmed = || {
            findings
                .iter()
                .filter(|finding| finding.undecided.is_none())
        };
        let verdict = match outcome.bound {
            _ if confirmed().any(|finding| finding.rule == Rule::Assertion) => {
                CheckVerdict::Assertion
            }
            _ if confirmed().any(|finding| finding.rule == Rule::DataRace) => {
                CheckVerdict::DataRace
            }
            _ if confirmed().next().is_some() => CheckVerdict::Hang,
            _ if !findings.is_empty() => CheckVerdict::Incomplete(
                "a finding rests on values that it could not compute".into(),
            ),
            Some(bound) => CheckVerdict::Incomplete(bound_reason(bound).into()),
            None if !outcome.defects.is_empty() => {
                CheckVerdict::Incomplete("a defect has no place in the source".into())
            }
            None if !gaps.is_empty() || !outcome.imprecisions.is_empty() => {
                CheckVerdict::Incomplete(NOT_UNDERSTOOD.into())
            }
            None => CheckVerdict::Safe,
        };
        let has_assertions = sources.program.function(function).traits.fails_on_fault;
        Some(CheckReport {
            states: outcome.states,
            findings,
            results: if sources.program.policies.start_has_result {
                outcome.results
            } else {
                Vec::new()
            },
            exceptions: outcome
                .exceptions
                .iter()
                .map(|exception| exception.to_string())
                .collect(),
            is_endless: !outcome.endless.is_empty() && !has_assertions,
            gaps,
            memory_model: scenario.tasking.map(|tasking| {
                match tasking.memory != Memory::Sequential {
                    true => MemoryModel::ReleaseAcquire,
                    false => MemoryModel::SequentialConsistency,
                }
            }),
            has_assertions,
            finds_races: scenario.finds_races(),
            finds_hangs: scenario.finds_hangs(),
            has_stopped_early: outcome.has_stopped_early,
            ..CheckReport::new(
                sources.function_name(function),
                sources.entry(function)?,
                verdict,
            )
        })
    }
}
