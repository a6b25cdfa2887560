//! What a user can choose about a run.

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use deadlock_beam::Declaration;

use crate::{Claim, MemoryModel, Queues};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub include_dirs: Vec<PathBuf>,
    /// Macros by name. A value is source text, and none means `true` in Erlang and 1 in C.
    pub defines: Vec<(String, Option<String>)>,
    /// Scans test folders too, and defines `TEST`.
    pub with_tests: bool,
    /// The profiles of rebar3 whose options apply, the last one strongest.
    pub rebar_profiles: Vec<String>,
    /// Takes the C files in folders too. A C file that is named is always taken.
    pub with_c: bool,
    /// The release whose semantics apply. None leaves every supported release possible.
    pub otp_release: Option<u32>,
    /// What not to scan, written like the lines of a `.gitignore` in `exclude_root`.
    pub excludes: Vec<String>,
    pub exclude_root: PathBuf,
    /// Modules, each with the behaviour that it is a clone of.
    pub clones: Vec<(String, String)>,
    /// Functions that run an argument in a new process.
    pub spawns: Vec<Declaration>,
    /// Functions that run an argument in their caller.
    pub applies: Vec<Declaration>,
    /// The states that one search may visit.
    pub max_states: Option<usize>,
    /// Roughly, the megabytes that the states of one check may take.
    pub max_memory: Option<usize>,
    /// The outside clients that call the scanned code at the same time.
    pub clients: Option<usize>,
    /// The calls that each client makes.
    pub calls: Option<usize>,
    /// Whether candidates that cannot happen are dismissed without a search.
    pub pruning: bool,
    /// Whether a search skips schedules that differ only in the order of independent steps.
    pub reduction: bool,
    /// None means C11 for a C program, Release-Acquire for a litmus test, and else sequential consistency.
    pub memory_model: Option<MemoryModel>,
    /// The reads in one run that may change a thread's view.
    pub view_bound: Option<u16>,
    /// The context switches of one run.
    pub context_bound: Option<u16>,
    /// A C function that a check lets any number of threads run.
    pub unbounded: Option<String>,
    /// A check goes on after its first finding.
    pub finds_all: bool,
    /// What a check does not look for.
    pub skips_hangs: bool,
    pub skips_races: bool,
    /// Whether a check lets time pass only while no process can run.
    pub timed: bool,
    /// What a check tests in place of the absence of hangs.
    pub claim: Option<Claim>,
    /// Only for a claim. None means any caller under justice, and else the first.
    pub queues: Option<Queues>,
    /// The summaries that a scan composes with its sources.
    pub summaries: Vec<PathBuf>,
    /// Where a scan keeps results for the next. None means nowhere.
    pub cache_dir: Option<PathBuf>,
    /// A scan gives a verdict for each module.
    pub lists_modules: bool,
    /// The number of threads. None means one for each core.
    pub jobs: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            include_dirs: Vec::new(),
            defines: Vec::new(),
            with_tests: false,
            rebar_profiles: Vec::new(),
            with_c: false,
            otp_release: None,
            excludes: Vec::new(),
            exclude_root: PathBuf::from("."),
            clones: Vec::new(),
            spawns: Vec::new(),
            applies: Vec::new(),
            max_states: None,
            max_memory: None,
            clients: None,
            calls: None,
            pruning: true,
            reduction: true,
            memory_model: None,
            view_bound: None,
            context_bound: None,
            unbounded: None,
            finds_all: false,
            skips_hangs: false,
            skips_races: false,
            timed: false,
            claim: None,
            queues: None,
            summaries: Vec::new(),
            cache_dir: None,
            lists_modules: false,
            jobs: None,
        }
    }
}

impl Settings {
    pub const OTP_RELEASES: RangeInclusive<u32> = 25..=29;

    /// Defines a macro from `NAME` or `NAME=VALUE`, in place of an earlier one of that name.
    pub fn define(&mut self, definition: &str) {
        let (name, value) = match definition.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (definition, None),
        };
        self.defines.retain(|(earlier, _)| earlier != name);
        self.defines.push((name.to_owned(), value));
    }

    /// What the verdicts on some code depend on.
    pub(crate) fn for_verdicts(&self) -> String {
        let models = (self.otp_release, &self.clones, &self.spawns, &self.applies);
        let bounds = (
            self.max_states,
            self.clients,
            self.calls,
            self.view_bound,
            self.context_bound,
        );
        format!(
            "{:?}",
            (
                models,
                bounds,
                self.pruning,
                self.reduction,
                self.memory_model
            )
        )
    }

    pub(crate) fn erlang_options(&self) -> deadlock_beam::Options {
        deadlock_beam::Options {
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            is_whole_program: false,
            with_tests: self.with_tests,
            rebar_profiles: self.rebar_profiles.clone(),
            otp_release: self.otp_release,
            clones: self.clones.clone(),
            spawns: self.spawns.clone(),
            applies: self.applies.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_definition_replaces_an_earlier_one() {
        let mut settings = Settings::default();
        settings.define("MODE=slow");
        settings.define("MODE=a=b");
        assert_eq!(settings.defines, [("MODE".into(), Some("a=b".into()))]);
    }
}
