//! The Ada corpus is legal, and its closed programs do on GNAT what their labels say.

use std::process::Command;

use crate::output_of;
use crate::support::corpus::{Case, assert_all, cases, liveness_programs};
use crate::support::project::Project;

/// In seconds. A program that should finish gets long enough on a busy machine.
const PATIENCE_FOR_A_HANG: &str = "2";
const PATIENCE: &str = "60";
const TIMED_OUT: i32 = 124;

fn behaves_as_labelled(case: &Case) -> Result<(), String> {
    let project = case.project();
    let mut gnatmake = Command::new("gnatmake");
    gnatmake
        .current_dir(project.path())
        .args(["-q", "-gnat2022", "-Isrc"]);
    let (Some(entry), Some(expected)) = (&case.expected.entry, &case.expected.run) else {
        let mut bodies = case.sources();
        bodies.retain(|file| file.extension() == Some("adb".as_ref()));
        return output_of(gnatmake.args(["-c", "-gnatc"]).args(bodies)).map(drop);
    };
    output_of(
        gnatmake
            .arg(format!("src/{}.adb", entry.to_lowercase()))
            .args(["-o", "program"]),
    )?;
    let patience = if expected == "hangs" {
        PATIENCE_FOR_A_HANG
    } else {
        PATIENCE
    };
    let mut program = Command::new("timeout");
    let run = program
        .current_dir(project.path())
        .args([patience, "./program"])
        .output();
    let observed = match run.unwrap().status.code() {
        Some(0) => "finishes",
        Some(TIMED_OUT) => "hangs",
        _ => "fails",
    };
    (observed == expected)
        .then_some(())
        .ok_or_else(|| format!("expected {expected}, observed {observed}"))
}

#[test]
fn programs_compile_and_hang_or_finish_as_labelled() {
    let mut cases = cases();
    cases.retain(Case::is_ada);
    assert_all(&cases, behaves_as_labelled);
}

#[test]
fn programs_with_claims_are_legal() {
    let (scratch, mut bodies) = (Project::new(&[]), liveness_programs());
    bodies.retain(|file| file.extension() == Some("adb".as_ref()));
    let mut gnatmake = Command::new("gnatmake");
    gnatmake
        .current_dir(scratch.path())
        .args(["-q", "-c", "-gnatc"]);
    output_of(gnatmake.args(bodies)).unwrap_or_else(|errors| panic!("{errors}"));
}
