//! Random small programs that communicate, in each language, and formulas about them.

mod ada;
mod c;
mod erlang;
mod rewrite;
mod servers;
mod tree;

use fastrand::Rng;
use serde_json::Value;

pub use ada::{Tasking, ada};
pub use c::c;
pub use erlang::erlang;
pub use rewrite::Rewriting;
pub use servers::servers;
pub use tree::tree;

use super::project::Project;

/// Beyond this a program is too large to be checked without reduction, and is left out.
pub const MAX_STATES: u64 = 6000;

/// With so many processes of other kinds, a scan runs slices of the program and not all of it.
const CROWD: usize = 13;

#[derive(Clone)]
pub struct System {
    /// Each name with its text. The first has the entry.
    pub files: Vec<(String, String)>,
    /// What a formula may ask about it.
    pub atoms: Vec<String>,
}

/// Whether some process may have work for ever. Otherwise a run that does not end is a hang.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Finite,
    Any,
}

impl std::fmt::Display for System {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.files.iter()).try_for_each(|(name, text)| write!(out, "== {name}\n{text}"))
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

impl System {
    pub fn project(&self) -> Project {
        let project = Project::new(&[]);
        (self.files.iter()).for_each(|(name, text)| project.write(name, text));
        project
    }

    /// What `check --format json` prints.
    pub fn check(&self, options: &[&str]) -> Value {
        let bound = MAX_STATES.to_string();
        let usual = [
            "check",
            "--all",
            ".",
            "--format",
            "json",
            "--jobs",
            "1",
            "--max-states",
            &bound,
        ];
        let run = self.project().run(&[&usual, options].concat());
        serde_json::from_str(&run.stdout)
            .unwrap_or_else(|_| panic!("{options:?}: {}\n{self}", run.stderr))
    }

    /// The rule of each confirmed finding of a scan.
    pub fn scan(&self, options: &[&str]) -> Vec<String> {
        let usual = ["--include-c", "--no-cache", "--jobs", "1"];
        let results = self.project().results(&[&usual, options].concat());
        let confirmed = results.into_iter().filter(|own| !own.undecided);
        confirmed.map(|own| own.rule).collect()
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
