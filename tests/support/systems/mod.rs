//! Random small programs that communicate, in each language, and formulas about them.

mod ada;
mod c;
mod erlang;
mod rewrite;
mod servers;
mod tree;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

pub use ada::{Tasking, ada};
pub use c::c;
pub use erlang::erlang;
pub use rewrite::Rewriting;
pub use servers::{calm_servers, servers};
pub use tree::tree;

use super::project::Project;
use super::random::chance;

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

impl Length {
    /// The chances of code that may not end.
    fn allows<T: Default>(self, chances: T) -> T {
        match self {
            Self::Finite => T::default(),
            Self::Any => chances,
        }
    }
}

impl std::fmt::Debug for System {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.files.iter()).try_for_each(|(name, text)| write!(out, "\n== {name}\n{text}"))
    }
}

pub type Systems = BoxedStrategy<System>;

impl System {
    /// Each text starts with its `-module` attribute.
    fn of_modules(texts: Vec<String>) -> Self {
        let file = |text: String| {
            (
                format!("{}.erl", text.split(['(', ')']).nth(1).unwrap()),
                text,
            )
        };
        Self {
            files: texts.into_iter().map(file).collect(),
            atoms: Vec::new(),
        }
    }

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
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{options:?}: {}", run.stderr))
    }

    /// The rule of each confirmed finding of a scan.
    pub fn scan(&self, options: &[&str]) -> Vec<String> {
        let usual = ["--include-c", "--no-cache", "--jobs", "1"];
        let results = self.project().results(&[&usual, options].concat());
        let confirmed = results.into_iter().filter(|own| !own.undecided);
        confirmed.map(|own| own.rule).collect()
    }
}

const FORMULAS: [&str; 9] = [
    "<> $p",
    "<> $p",
    "[] <> $p",
    "<> [] $p",
    "[] ($p || $q)",
    "$p U $q",
    "[] ($p -> <> $q)",
    "<> ($p && <> $q)",
    "[] <> $p -> [] <> $q",
];

/// Each system with a formula about it.
pub fn with_formula(systems: Systems) -> impl Strategy<Value = (System, String)> {
    let literal = || (any::<u8>(), chance(25));
    let parts = (systems, select(&FORMULAS), [literal(), literal()]);
    parts.prop_map(|(system, formula, literals)| {
        let [p, q] = literals.map(|(number, is_negated)| {
            let atom = &system.atoms[usize::from(number) % system.atoms.len()];
            format!("{}({atom})", if is_negated { "!" } else { "" })
        });
        (system, formula.replace("$p", &p).replace("$q", &q))
    })
}

/// `None` where a bound has ended the search.
pub fn verdict(report: &Value) -> Option<&str> {
    report["verdict"]
        .as_str()
        .filter(|own| *own != "incomplete")
}
