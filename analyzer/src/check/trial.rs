//! Tests a claim about one program.

use std::path::Path;

use deadlock_checker::{
    self as checker, Failures, Interleaving, Memory, Outcome, ProofRule, Scenario, Watch,
};
use deadlock_ltl::Formula;
use deadlock_model::{FunctionId, Name, Program};
use deadlock_synch_graph::SynchGraph;

use super::{Subject, Tally, c};
use crate::check::claim::{Context, Parsed, Resolved, resolve};
use crate::results::sources::Sources;
use crate::scan::{Planner, bound_reason, closed_system, programs};
use crate::{
    CheckReport, CheckVerdict, Claim, ClaimResult, Counterexample, Error, MemoryModel, Settings,
    discovery,
};

pub(super) struct Trial<'a> {
    claim: &'a Claim,
    parsed: Parsed,
    settings: &'a Settings,
    tally: &'a Tally<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(claim: &'a Claim, settings: &'a Settings, tally: &'a Tally) -> Result<Self, Error> {
        let bounds = [
            (settings.unbounded.is_some(), "--unbounded"),
            (settings.view_bound.is_some(), "--view-bound"),
            (settings.context_bound.is_some(), "--context-bound"),
        ];
        if let Some((_, option)) = bounds.iter().find(|pair| pair.0) {
            return Err(Error::Options(format!(
                "{option} cannot be used with --ltl or --proof-rule"
            )));
        }
        Ok(Self {
            claim,
            parsed: Parsed::new(claim)?,
            settings,
            tally,
        })
    }

    pub fn words(&self) -> Vec<Name> {
        self.parsed.words()
    }

    pub fn check(
        &self,
        mut program: Program,
        entries: &[FunctionId],
    ) -> Result<Option<CheckReport>, Error> {
        let entry = match entries {
            [] => return Ok(None),
            [entry] => *entry,
            _ => {
                let names: Vec<_> = entries
                    .iter()
                    .map(|id| program.qualified_name(*id))
                    .collect();
                return Err(Error::Entry(format!(
                    "a claim is about one program; choose among {} with --entry",
                    names.join(", ")
                )));
            }
        };
        let graph = SynchGraph::new(&program);
        let model = (self.settings).memory_model_or(MemoryModel::SequentialConsistency);
        let planner = Planner::new(&graph, self.settings, model);
        let scenario = super::with_time(planner.whole_program(entry), self.settings);
        let classes = graph.class_ids().map(|id| graph.class(id));
        let registered = classes.flat_map(|class| class.names.clone()).collect();
        self.run(&mut program, scenario, registered)
    }

    pub fn check_c(&self, path: &Path, entry: Option<&str>) -> Result<Option<CheckReport>, Error> {
        let mut options = programs::c_options(self.settings, entry, None);
        options.watched = self.words();
        let mut unit = match programs::load_c(path, &options) {
            Ok(unit) => unit,
            Err(gap) => return Ok(Some(c::refused(gap))),
        };
        if unit.litmus.is_some() {
            let message = "a litmus test has its own question, and takes no claim";
            return Err(Error::Options(message.into()));
        }
        let model = self.settings.memory_model_of(&unit);
        let finds_races = !self.settings.skips_races;
        let scenario = closed_system(&unit.program, 0, self.settings, (model, finds_races));
        // The search for a claim follows only some runs, and a race in any other voids it too.
        let (races, doubt) = self.look_for_races(&unit.program, &scenario);
        let report = match races {
            Some(races) => Some(races),
            None => self.run(&mut unit.program, scenario, Vec::new())?,
        };
        Ok(report.map(|report| CheckReport {
            verdict: doubt
                .filter(|_| report.verdict == CheckVerdict::Safe)
                .unwrap_or(report.verdict),
            cautions: programs::cautions(&unit, &Sources::new(&unit.program), model),
            memory_model: Some(model),
            path: Some(discovery::shown(path)),
            ..report
        }))
    }

    /// The report if there is a race, and the verdict if the search for one was cut short.
    fn look_for_races(
        &self,
        program: &Program,
        scenario: &Scenario,
    ) -> (Option<CheckReport>, Option<CheckVerdict>) {
        if !scenario.finds_races() {
            return (None, None);
        }
        let mut scenario = scenario.clone();
        scenario.skips_hangs = true;
        (scenario.tasking.iter_mut()).for_each(|tasking| tasking.failures = Failures::Races);
        let progress = self.tally.counter();
        match Subject::new(program, &progress).check(&scenario) {
            Some(report) if report.verdict == CheckVerdict::DataRace => (Some(report), None),
            report => (None, report.map(|report| report.verdict)),
        }
    }

    fn run(
        &self,
        program: &mut Program,
        scenario: Scenario,
        registered: Vec<Name>,
    ) -> Result<Option<CheckReport>, Error> {
        let entry = scenario.boot[0].function;
        let Resolved { watch, absences } = resolve(
            &self.parsed,
            program,
            &Context {
                entry,
                registered,
                is_timed: scenario.is_timed,
            },
        )?;
        let queues = self.settings.queues.unwrap_or(self.claim.usual_queues());
        let scenario = Scenario {
            queues,
            is_exhaustive: true,
            // Without reduction the steps stay the same, and so does the meaning of `X`.
            interleaving: Interleaving::Reduced,
            watch: Some(watch.clone()),
            ..scenario
        };
        let progress = self.tally.counter();
        let subject = Subject::new(program, &progress);
        let (mut outcome, holds_under_sc) = self.search(&subject, &scenario);
        let (run, premise) = (outcome.counterexample.take(), outcome.premise);
        // A claim about a process that never exists is true or false for no good reason.
        let sweep = absentee(&watch).map(|_| visit_all(&subject, &scenario));
        let mut doubt = None;
        if let Some(group) = absentee(&watch) {
            match sweep.and_then(|outcome| outcome.bound) {
                Some(bound) => doubt = Some(bound_reason(bound)),
                None if !program.gaps.is_empty() => doubt = Some(super::NOT_UNDERSTOOD),
                None => return Err(absences[group].clone().into()),
            }
        } else if run.as_ref().is_some_and(|run| run.approximate) {
            doubt = Some("a counterexample rests on values that it could not compute");
        }
        let run = run.filter(|_| doubt.is_none());
        let counterexample = run.map(|run| Counterexample::new(&subject.sources, run, premise));
        let report = subject.report(&scenario, outcome);
        Ok(report.map(|report| CheckReport {
            verdict: match (&counterexample, doubt) {
                (Some(_), _) => CheckVerdict::Violated,
                (_, Some(reason)) => CheckVerdict::Incomplete(reason.into()),
                _ => match report.verdict {
                    CheckVerdict::Incomplete(reason) if holds_under_sc => CheckVerdict::Incomplete(
                        format!("{reason}; with --memory-model sc there is no counterexample"),
                    ),
                    verdict => verdict,
                },
            },
            // The search follows only the runs that might refute the claim.
            results: Vec::new(),
            exceptions: Vec::new(),
            claim: Some(ClaimResult {
                claim: self.claim.clone(),
                queues,
                counterexample,
            }),
            ..report
        }))
    }

    /// A run under sequential consistency is one under weak memory too, and is found among far fewer
    /// states. Also gives whether that first search was complete, and in vain.
    fn search(&self, subject: &Subject, scenario: &Scenario) -> (Outcome, bool) {
        let refute = |scenario| subject.checker.refute(scenario, &self.parsed.claim);
        if !scenario.is_weak() {
            return (refute(scenario), false);
        }
        let mut strong = scenario.clone();
        (strong.tasking.iter_mut()).for_each(|tasking| tasking.memory = Memory::Sequential);
        let first = refute(&strong);
        if first.counterexample.is_some() || first.spent {
            return (first, false);
        }
        (refute(scenario), first.bound.is_none())
    }
}

/// A group of which no search has seen a member.
fn absentee(watch: &Watch) -> Option<usize> {
    let mut groups = watch.groups.iter();
    groups.position(|group| !group.has_member.has_happened())
}

fn visit_all(subject: &Subject, scenario: &Scenario) -> Outcome {
    let claim = checker::Claim::Proof {
        rule: ProofRule::Invariance,
        phi: Formula::parse("true", &[]).expect("it is a formula"),
        psi: None,
    };
    subject.checker.refute(scenario, &claim)
}
