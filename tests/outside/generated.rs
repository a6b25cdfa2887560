//! What random programs do on the real runtimes is among what the checker foresees.

use std::process::{Command, Output};

use proptest::strategy::Strategy;

use crate::support::project::Project;
use crate::support::random::{chance, for_all, require};
use crate::support::systems::{self, Length, Systems, Tasking, verdict};

/// The exit status with which `timeout` ends a program.
const TIMED_OUT: i32 = 124;

fn run(project: &Project, program: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(project.path()).output();
    output.unwrap_or_else(|error| panic!("{program} must be installed: {error}"))
}

#[track_caller]
fn succeed(project: &Project, program: &str, arguments: &[&str]) -> String {
    let output = run(project, program, arguments);
    assert!(output.status.success(), "{program}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn agrees_with_erl(systems: Systems) {
    for_all(
        30,
        &[("hangs", 10), ("ends", 20)],
        systems,
        |system, kinds| {
            let (project, report) = (system.project(), system.check(&[]));
            project.write("settle.erl", include_str!("settle.erl"));
            let script =
                "up_to_date = make:all([{outdir, \".\"}]), io:format(\"~nruns~n\"), settle:run().";
            let log = succeed(&project, "erl", &["-noshell", "-eval", script]);
            let results = report["results"].as_array().unwrap().iter();
            let results: Vec<String> = results
                .map(|own| own.as_str().unwrap().replace(' ', ""))
                .collect();
            let mut seen: Vec<&str> = log.split_once("\nruns\n").unwrap().1.lines().collect();
            seen.sort_unstable();
            seen.dedup();
            for line in seen.into_iter().filter(|_| verdict(&report).is_some()) {
                let result = line.strip_prefix("result ");
                kinds.note("hangs", line == "hang");
                kinds.note("ends", result.is_some());
                let is_foreseen = match result {
                    Some(value) => results.iter().any(|own| own == value),
                    None => {
                        line == "crash"
                            || (report["verdict"] == "hang" && !system.scan(&[]).is_empty())
                    }
                };
                require(is_foreseen, || format!("erl has `{line}`, but {report}"))?;
            }
            Ok(())
        },
    );
}

#[test]
fn servers() {
    agrees_with_erl(systems::servers());
}

#[test]
fn supervision_trees() {
    agrees_with_erl(systems::tree());
}

#[test]
fn plain_erlang() {
    agrees_with_erl(systems::erlang(Length::Finite));
}

#[test]
fn ada() {
    // Few hang in the one schedule that GNAT takes, so some get servers that never end.
    let systems = (systems::ada(Tasking::All, Length::Finite), chance(25));
    let systems = systems.prop_map(|(mut system, stays)| {
        if stays {
            system.files[0].1 = system.files[0].1.replace("or\nterminate;", "");
        }
        system
    });
    for_all(
        30,
        &[("hangs", 10), ("ends", 30)],
        systems,
        |system, kinds| {
            let (project, report) = (system.project(), system.check(&[]));
            succeed(
                &project,
                "gnatmake",
                &["-q", "-gnat2022", "-gnatws", "main.adb"],
            );
            // A slow machine must not pass for a hang that the checker has missed.
            let seconds = if report["verdict"] == "safe" {
                "60"
            } else {
                "1"
            };
            let output = run(&project, "timeout", &[seconds, "./main"]);
            if output.status.code() == Some(TIMED_OUT) {
                kinds.note("hangs", true);
                let is_reported = report["verdict"] != "safe" && !system.scan(&[]).is_empty();
                return require(is_reported || verdict(&report).is_none(), || {
                    format!("it hangs, but {report}")
                });
            }
            kinds.note("ends", true);
            let printed = String::from_utf8(output.stdout).unwrap();
            let [x, y] = Vec::from_iter(printed.split_whitespace())[..] else {
                return Err(format!("it prints `{printed}`"));
            };
            let never = format!("[] !(done(Main) && X == {x} && Y == {y})");
            require(
                verdict(&system.check(&["--ltl", &never])) != Some("safe"),
                || format!("the checker has no run that ends with {x} and {y}"),
            )
        },
    );
}
