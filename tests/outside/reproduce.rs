//! The tests that `reproduce` writes fail on the runtime, and pass once their defect is repaired.

use std::fs;
use std::process::Command;

use rayon::prelude::*;

use crate::output_of;
use crate::runtime::compiled;
use crate::support::corpus::{Case, cases};
use crate::support::project::{Project, assert_contains};

const TEST: &str = "deadlock_tests.erl";

/// `ok`, or the reason for which the test has failed.
fn outcome(project: &Project, test: &str) -> String {
    project.write(TEST, test);
    for entry in fs::read_dir(project.path().join("src")).unwrap().flatten() {
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".app.src") {
            project.write(format!("{name}.app"), fs::read(entry.path()).unwrap());
        }
    }
    let program = "{ok, _} = compile:file(deadlock_tests, [report, warnings_as_errors]),
        logger:set_primary_config(level, none),
        {timeout, _, Test} = deadlock_tests:schedule_test_(),
        io:format(\"~n~0p\", [try Test() catch error:Reason -> Reason end]), halt().";
    let mut erl = Command::new("erl");
    erl.current_dir(project.path());
    erl.args(["+S", "2", "+sbwt", "none", "-noshell", "-eval", program]);
    let printed = output_of(&mut erl).unwrap_or_else(|own| own);
    printed.lines().last().unwrap_or_default().into()
}

/// The project of the defect, compiled where it lies, and its test.
fn written(case: &Case) -> (Project, String) {
    let project = compiled(case).unwrap();
    let test = project.run(&["reproduce"]).stdout;
    (project, test)
}

/// Whether the test fails for the defect and passes on the twin, or else what happens.
fn judge(case: &Case) -> Result<(), String> {
    let (project, test) = written(case);
    if test.is_empty() {
        return Err("refused".into());
    }
    let found = outcome(&project, &test);
    assert_ne!(found, "ok", "{:?} passes by accident", case.folder);
    if !found.starts_with("{deadlock,") {
        return Err(found);
    }
    let name = case.folder.to_string_lossy() + "-fixed";
    let twin = fs::exists(&*name).unwrap().then(|| Case::named(&name));
    match twin.map(|own| outcome(&compiled(&own).unwrap(), &test)) {
        Some(repaired) if repaired != "ok" => Err(format!("the twin gives {repaired}")),
        _ => Ok(()),
    }
}

#[test]
fn four_of_five_defects_of_the_corpus_are_reproduced_and_none_passes() {
    let mut cases = cases();
    let is_erlang = |own: &Case| !own.is_ada() && own.sources_ending_in("ex").is_empty();
    cases.retain(|own| is_erlang(own) && own.expected.rule.is_some());
    let total = cases.len();
    // Those for a later release count as misses.
    cases.retain(|own| own.expected.release.is_none());
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(8)
        .build()
        .unwrap();
    let miss = |case: &Case| Some(format!("{:?}: {}", case.folder, judge(case).err()?));
    let misses: Vec<_> = threads.install(|| cases.par_iter().filter_map(miss).collect());
    let reproduced = cases.len() - misses.len();
    println!("{reproduced} of {total}\n{}", misses.join("\n"));
    assert!(5 * reproduced >= 4 * total);
}

#[test]
fn rebar3_runs_the_test_before_and_after_the_repair() {
    let case = Case::named("erlang/three-casts-close-a-triangle");
    let project = case.project();
    project.write(
        "src/trade.app.src",
        "{application, trade, [{vsn, \"1\"}]}.\n",
    );
    fs::create_dir(project.path().join("test")).unwrap();
    project.run(&["reproduce", "-o", "test/cycle_tests.erl"]);
    let eunit = || {
        output_of(
            Command::new("rebar3")
                .arg("eunit")
                .current_dir(project.path()),
        )
    };
    assert_contains(&eunit().unwrap_err(), "{deadlock,");
    for file in Case::named("erlang/three-casts-close-a-triangle-fixed").sources() {
        let name = file.file_name().unwrap().to_string_lossy();
        project.write(format!("src/{name}"), fs::read(&file).unwrap());
    }
    assert_contains(&eunit().unwrap(), "1 tests, 0 failures");
}

#[test]
fn a_test_that_misses_its_defect_or_cannot_call_the_code_does_not_pass() {
    let (project, test) = written(&Case::named("erlang/server-calls-its-caller"));
    let harmless = test.replace("fun() -> orders:place(1) end", "fun() -> ok end");
    assert_contains(
        &outcome(&project, &harmless),
        "{not_reproduced,source_is_unchanged,",
    );
    let renamed = test.replace("orders:place(1) end", "orders:gone(1) end");
    assert_contains(&outcome(&project, &renamed), "{cannot_force,");
}
