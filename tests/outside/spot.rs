//! Our Büchi automata agree with Spot's, as judged by its `ltlcross`.

use std::process::Command;

use serde_json::Value;

use crate::output_of;
use crate::support::project::{Project, assert_contains};

const OURS: &str = r#""$LTL2HOA" %f >%O"#;

/// Cargo gives a test the binaries of its own package only.
fn build_translator() -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--locked", "--message-format=json"]);
    cargo.args(["--package=deadlock-ltl", "--example=ltl2hoa"]);
    let messages = output_of(&mut cargo).unwrap_or_else(|errors| panic!("{errors}"));
    let executable = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some(message["executable"].as_str()?.to_owned())
    };
    messages.lines().find_map(executable).unwrap()
}

fn random_formulas(count: usize) -> String {
    let mut randltl = Command::new("randltl");
    randltl.args(["-n", &count.to_string(), "--seed=1", "a", "b", "c"]);
    output_of(&mut randltl).unwrap()
}

/// How many automata `translator` made, or the complaints of `ltlcross`.
fn cross_check(formulas: &str, translator: &str, seconds: u32) -> Result<usize, String> {
    let scratch = Project::new(&[("formulas", formulas)]);
    let mut ltlcross = Command::new("ltlcross");
    ltlcross.current_dir(scratch.path());
    ltlcross.env("LTL2HOA", build_translator());
    ltlcross.args(["--file=formulas", "--csv", "--quiet", "--color=never"]);
    // Otherwise it skips a formula whose negation came earlier.
    ltlcross.arg("--allow-dups");
    ltlcross.args([&format!("--timeout={seconds}"), "--fail-on-timeout"]);
    ltlcross.arg("ltl2tgba -B %f >%O");
    ltlcross.arg(format!("{{tested}}{translator}"));
    Ok(output_of(&mut ltlcross)?
        .matches(r#","tested","ok","#)
        .count())
}

#[test]
fn a_thousand_random_formulas_and_their_negations() {
    let translated = cross_check(&random_formulas(1000), OURS, 60);
    assert_eq!(translated.unwrap_or_else(|errors| panic!("{errors}")), 2000);
}

#[test]
fn a_wrong_translator_fails() {
    let negating = r#""$LTL2HOA" '!('%f')' >%O"#;
    let errors = cross_check(&random_formulas(10), negating, 60).unwrap_err();
    assert_contains(&errors, "is nonempty");
}

#[test]
fn a_refusal_fails() {
    // Spot reads names in double quotes, and we do not.
    let errors = cross_check(r#"G "a b""#, OURS, 60).unwrap_err();
    assert_contains(&errors, "returned exit code 1");
}

#[test]
fn a_timeout_fails() {
    let errors = cross_check("G a", &format!("sleep 30; {OURS}"), 1).unwrap_err();
    assert_contains(&errors, r#","tested","timeout","#);
}
