//! Random small programs that communicate, in each language, and formulas about them.

mod ada;
mod c;
mod erlang;

use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

pub use ada::{Tasking, ada};
pub use c::c;
pub use erlang::erlang;

/// Beyond this a program is too large to be checked without reduction, and is left out.
pub const MAX_STATES: u64 = 6000;

pub struct System {
    pub file: &'static str,
    pub source: String,
    /// What a formula may ask about it.
    pub atoms: Vec<String>,
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

impl System {
    /// What `check --format json` prints.
    pub fn check(&self, options: &[&str]) -> Value {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(self.file), &self.source).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"))
            .args(["check", self.file, "--format", "json", "--jobs", "1"])
            .args(["--max-states", &MAX_STATES.to_string()])
            .args(options)
            .current_dir(&folder)
            .output()
            .unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
            let message = String::from_utf8_lossy(&output.stderr);
            panic!("{options:?}: {message}\n{}", self.source)
        })
    }

    pub fn formula(&self, rng: &mut Rng) -> String {
        let [p, q] = [(); 2].map(|()| {
            let atom = pick(rng, &self.atoms);
            match rng.u8(..4) {
                0 => format!("!({atom})"),
                _ => format!("({atom})"),
            }
        });
        match rng.u8(..9) {
            0 => format!("[] ({p} || {q})"),
            1 | 2 => format!("<> {p}"),
            3 => format!("[] <> {p}"),
            4 => format!("<> [] {p}"),
            5 => format!("[] ({p} -> <> {q})"),
            6 => format!("{p} U {q}"),
            7 => format!("[] <> {p} -> [] <> {q}"),
            _ => format!("<> ({p} && <> {q})"),
        }
    }
}

/// `None` where a bound has ended the search.
pub fn verdict(report: &Value) -> Option<&str> {
    report["verdict"]
        .as_str()
        .filter(|own| *own != "incomplete")
}
