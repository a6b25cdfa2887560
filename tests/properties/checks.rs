//! Hands source text to the analyzer.

use std::collections::BTreeSet;
use std::path::Path;

use deadlock_analyzer::{CheckReport, CheckVerdict, MemoryModel, Settings};

use crate::program::{Outcome, Program};
use crate::support::random::{Finding, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Sc,
    Ra,
    C11,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub model: Model,
    /// Without it, a litmus test goes through the search that stores states.
    pub reduction: bool,
    /// On view switches or on context switches, as the model has it.
    pub bound: Option<u16>,
    pub unbounded: Option<String>,
    pub max_states: Option<usize>,
    pub skips_hangs: bool,
    pub finds_all: bool,
}

pub struct Litmus {
    pub outcomes: BTreeSet<Outcome>,
    pub executions: u64,
    pub verdict: CheckVerdict,
}

fn with_file<T>(name: &str, source: &str, work: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, source).unwrap();
    work(&path)
}

impl Options {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            reduction: true,
            bound: None,
            unbounded: None,
            max_states: None,
            skips_hangs: false,
            finds_all: false,
        }
    }

    pub fn reduction(self, reduction: bool) -> Self {
        Self { reduction, ..self }
    }

    pub fn bound(self, bound: u16) -> Self {
        let bound = Some(bound);
        Self { bound, ..self }
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        let (model, bound) = match self.model {
            Model::Sc => (
                MemoryModel::SequentialConsistency,
                &mut settings.context_bound,
            ),
            Model::Ra => (MemoryModel::ReleaseAcquire, &mut settings.view_bound),
            Model::C11 => (MemoryModel::C11, &mut None),
        };
        *bound = self.bound;
        settings.memory_model = Some(model);
        settings.reduction = self.reduction;
        settings.unbounded = self.unbounded.clone();
        settings.max_states = self.max_states;
        settings.skips_hangs = self.skips_hangs;
        settings.finds_all = self.finds_all;
        settings.jobs = Some(1);
        settings
    }

    fn report(&self, name: &str, source: &str) -> CheckReport {
        let check = |path: &Path| deadlock_analyzer::check(&[path.into()], None, &self.settings());
        let report = with_file(name, source, check).unwrap().remove(0);
        assert!(report.gaps.is_empty(), "{:?}\n{source}", report.verdict);
        report
    }

    pub fn check(&self, source: &str) -> CheckReport {
        self.report("random.c", source)
    }

    pub fn expect(&self, source: &str, wanted: CheckVerdict) -> Finding {
        // Another defect may come first, and a sample may find what the exhaustive search would miss.
        let options = Self {
            finds_all: wanted != CheckVerdict::Safe,
            ..self.clone()
        };
        let verdict = options.check(source).verdict;
        require(verdict == wanted, || {
            format!("{verdict:?}, not {wanted:?}, with {self:?}\n{source}")
        })
    }

    pub fn litmus(&self, program: &Program) -> Litmus {
        let report = self.report("random.litmus", &program.litmus());
        let result = report.litmus.unwrap();
        let outcome =
            |state: &Vec<String>| state.iter().map(|text| text.parse().unwrap()).collect();
        Litmus {
            outcomes: result.states.iter().map(outcome).collect(),
            executions: result.positive + result.negative,
            verdict: report.verdict,
        }
    }

    pub fn expect_outcomes(
        &self,
        program: &Program,
        wanted: &BTreeSet<Outcome>,
    ) -> Result<Litmus, String> {
        let found = self.litmus(program);
        require(found.outcomes == *wanted, || {
            format!(
                "{:?} is missing and {:?} is too much, with {self:?}\n{}",
                wanted - &found.outcomes,
                &found.outcomes - wanted,
                program.litmus()
            )
        })?;
        Ok(found)
    }
}

pub fn translate(source: &str, view_bound: u16) -> String {
    let settings = Options::new(Model::Ra).settings();
    let translate = |path: &Path| deadlock_analyzer::translate(path, view_bound, &settings);
    with_file("random.c", source, translate).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// Whether the search has found nothing, and was ended by no other bound than that of this option.
pub fn finds_nothing(verdict: &CheckVerdict, option: &str) -> bool {
    match verdict {
        CheckVerdict::Incomplete(reason) => reason.contains(option),
        other => *other == CheckVerdict::Safe,
    }
}
