//! The Erlang corpus is legal, and its closed programs do on the runtime what their labels say.

use std::process::Command;

use crate::output_of;
use crate::support::corpus::{Case, assert_all, cases, closed_cases};
use crate::support::project::Project;

/// Longer than every timeout in the corpus, so a program that still waits then waits forever.
const PATIENCE_MILLISECONDS: u32 = 8000;

pub fn compiled(case: &Case) -> Result<Project, String> {
    let project = case.project();
    output_of(
        Command::new("erlc")
            .current_dir(project.path())
            // A parse transform is loaded from where it was just compiled.
            .args(["-pa", "."])
            .args(case.sources_ending_in("erl")),
    )?;
    Ok(project)
}

fn outcome(project: &Project, entry: &str) -> Result<String, String> {
    let program = format!(
        "logger:set_primary_config(level, none),
         {{Root, Monitor}} = spawn_monitor(fun() -> {entry}() end),
         Outcome = receive
             {{'DOWN', Monitor, _, _, normal}} -> finishes;
             {{'DOWN', Monitor, _, _, _}} -> fails
         after {PATIENCE_MILLISECONDS} ->
             case process_info(Root, status) of {{status, waiting}} -> hangs; _ -> runs end
         end,
         io:format(\"~n~s\", [Outcome]),
         halt()."
    );
    let mut erl = Command::new("erl");
    // With one scheduler, the processes take the same turns on every machine.
    erl.current_dir(project.path())
        .args(["+S", "1", "-noshell", "-eval", &program]);
    Ok(output_of(&mut erl)?
        .lines()
        .last()
        .unwrap_or_default()
        .to_owned())
}

#[test]
fn every_program_compiles() {
    let mut cases = cases();
    cases.retain(|case| {
        !case.sources_ending_in("erl").is_empty() && case.expected.release.is_none()
    });
    assert_all(&cases, |case| compiled(case).map(drop));
}

#[test]
fn closed_programs_hang_or_finish_as_labelled() {
    let mut cases = closed_cases();
    cases.retain(|case| case.expected.run.is_some() && !case.is_ada());
    let runs_as_labelled = |case: &Case| {
        let (entry, expected) = (&case.expected.entry, &case.expected.run);
        let observed = Some(outcome(&compiled(case)?, entry.as_ref().unwrap())?);
        let objection = || format!("expected {expected:?}, observed {observed:?}");
        (observed == *expected).then_some(()).ok_or_else(objection)
    };
    // The programs mostly wait, so more of them than there are cores can run at once.
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(8)
        .build()
        .unwrap();
    threads.install(|| assert_all(&cases, runs_as_labelled));
}
