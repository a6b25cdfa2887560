//! Explores whole programs.

use std::path::PathBuf;

use deadlock_ada::Purpose;
use deadlock_checker::Checker;
use deadlock_model::{FunctionId, Program};
use deadlock_synch_graph::SynchGraph;
use rayon::prelude::*;

use crate::pipeline::on_threads;
use crate::plan::Planner;
use crate::sources::Sources;
use crate::verdicts::bound_reason;
use crate::{CheckReport, CheckVerdict, Error, Settings, coverage, discovery, explain, programs};

const DEFAULT_ENTRY: &str = "main";

/// Explores the closed program that starts at `entry`, written `module:function` or as the name of
/// an Ada main subprogram. Without one, each exported `main/0` and each main subprogram starts one.
pub fn check(
    paths: &[PathBuf],
    entry: Option<&str>,
    settings: &Settings,
) -> Result<Vec<CheckReport>, Error> {
    on_threads(settings, || {
        let inputs = discovery::inputs(paths, settings)?;
        let mut reports = Vec::new();
        for program in programs::load(&inputs, settings, Purpose::Check, &|| ()) {
            let (checker, sources) = (Checker::new(&program), Sources::new(&program));
            let graph = SynchGraph::new(&program);
            let planner = Planner {
                graph: &graph,
                settings,
            };
            let entries = entries(&program, entry).into_par_iter();
            reports.par_extend(
                entries.filter_map(|function| check_entry(&checker, &sources, function, &planner)),
            );
        }
        if reports.is_empty() {
            return Err(Error::Entry(no_entry(entry, inputs.erlang.is_empty())));
        }
        Ok(reports)
    })
}

fn entries(program: &Program, entry: Option<&str>) -> Vec<FunctionId> {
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

fn check_entry(
    checker: &Checker,
    sources: &Sources,
    function: FunctionId,
    planner: &Planner,
) -> Option<CheckReport> {
    let outcome = checker.run(&planner.whole_program(function));
    let findings = explain::findings(sources, outcome.defects.iter());
    let gaps = coverage::unread(sources);
    let verdict = match outcome.bound {
        _ if findings.iter().any(|finding| finding.undecided.is_none()) => CheckVerdict::Hang,
        _ if !findings.is_empty() => {
            CheckVerdict::Incomplete("a hang rests on values that it could not compute".into())
        }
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
        // A declared system starts in a procedure.
        results: if sources.program.systems.is_empty() {
            outcome.results
        } else {
            Vec::new()
        },
        gaps,
    })
}
