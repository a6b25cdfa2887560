//! Explores whole programs.

use std::path::PathBuf;

use deadlock_checker::Checker;
use deadlock_model::{FunctionId, Program};
use deadlock_synch_graph::SynchGraph;
use rayon::prelude::*;

use crate::pipeline::on_threads;
use crate::plan::Planner;
use crate::sources::Sources;
use crate::verdicts::bound_reason;
use crate::{CheckReport, CheckVerdict, Error, Settings, coverage, discovery, explain};

const DEFAULT_ENTRY: &str = "main";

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
        let graph = SynchGraph::new(&program);
        let planner = Planner {
            graph: &graph,
            settings,
        };
        Ok(entries
            .filter_map(|function| check_entry(&checker, &sources, function, &planner))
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
        results: outcome.results,
        gaps,
    })
}
