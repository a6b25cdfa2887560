//! The models of OTP are real Erlang, and those of its collections compute what OTP does.

use std::path::Path;
use std::process::Command;

use crate::output_of;

fn objections(check: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut escript = Command::new("escript");
    escript.arg(root.join("tests/outside/models.escript"));
    escript.arg(check).arg(root.join("frontends/beam/library"));
    output_of(&mut escript).unwrap_or_else(|failure| panic!("{failure}"))
}

#[test]
fn every_model_compiles() {
    assert_eq!(objections("compile"), "");
}

#[test]
fn collections_agree_with_the_originals() {
    assert_eq!(objections("compare"), "");
}
