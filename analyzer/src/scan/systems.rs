//! Searches each declared system, with work that depends on that system alone.

use deadlock_checker::{Checker, Defect, DefectKind, Outcome, Scenario};
use deadlock_model::{Extent, Site, System};
use deadlock_synch_graph::{Candidate, ClassId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::bounds;
use super::plan::Planner;
use super::progress::Counter;
use super::reuse::Memory;
use super::verdicts::{Ending, Searched, bound_reason};
use crate::Dismissal;
use crate::results::coverage;
use crate::results::defects::own_waits;
use crate::results::sources::Sources;
use crate::scan::bounds::{
    FEW_STATES, LIBRARY_WORK, MAX_SYSTEM_CLASSES, PROGRAM_WORK, SMALL_SYSTEM_BYTES,
    SYSTEM_LEAST_WORK, SYSTEM_WORK_PER_POINT,
};

#[derive(Default)]
struct SystemCandidates {
    candidates: Vec<usize>,
    classes: usize,
    points: u64,
}

pub(super) struct Systems<'a> {
    pub planner: &'a Planner<'a>,
    pub checker: &'a Checker<'a>,
    pub sources: &'a Sources<'a>,
    pub candidates: &'a [Candidate],
    pub memory: Option<&'a Memory<'a>>,
}

impl Systems<'_> {
    /// Each result has the scenario of its one outcome, if it has that.
    pub fn settle(&self, counter: &Counter) -> Vec<(Searched, Option<Scenario>)> {
        let suspects_by_system = self.suspects_by_system();
        counter.expect(suspects_by_system.len());
        let settle = |suspects_by_system: Vec<(usize, SystemCandidates)>| {
            let all = suspects_by_system
                .into_par_iter()
                .with_max_len(1)
                .filter(|_| !counter.is_stopped());
            let settled = all.map(|(system, suspects)| self.settle_one(system, &suspects));
            settled.inspect(|_| counter.tick()).collect::<Vec<_>>()
        };
        let (crowded, others) = suspects_by_system
            .into_iter()
            .partition(|pair| pair.1.classes > MAX_SYSTEM_CLASSES);
        let mut settled = settle(others);
        let defects = settled
            .iter()
            .flat_map(|pair| &pair.0.outcomes)
            .flat_map(|outcome| &outcome.defects);
        let waits = defects
            .filter(|defect| !defect.approximate)
            .flat_map(own_waits);
        let stuck = FxHashSet::from_iter(waits.filter_map(|waiting| waiting.chain.last().copied()));
        let (told, open): (Vec<_>, Vec<_>) =
            Vec::into_iter(crowded).partition(|pair| self.only_repeats(&pair.1, &stuck));
        settled.extend(settle(open));
        for (_, suspects) in told {
            let reason = "The program hangs already in the libraries that it starts.";
            let endings = suspects
                .candidates
                .iter()
                .map(|candidate| (*candidate, Ending::not_found(reason)));
            settled.push((
                Searched {
                    endings: endings.collect(),
                    ..Searched::default()
                },
                None,
            ));
            counter.tick();
        }
        settled
    }

    /// Whether it has cycles, and each is at a wait that the search of a library has seen to hang.
    fn only_repeats(&self, suspects: &SystemCandidates, stuck: &FxHashSet<Site>) -> bool {
        let graph = self.planner.graph;
        let is_stuck = |candidate: &Candidate| {
            candidate.points().any(|point| {
                graph
                    .point(point)
                    .blame
                    .is_some_and(|site| stuck.contains(&site))
            })
        };
        let candidates = suspects
            .candidates
            .iter()
            .map(|candidate| &self.candidates[*candidate]);
        let mut cycles = candidates
            .filter(|candidate| candidate.is_cycle())
            .peekable();
        cycles.peek().is_some() && cycles.all(is_stuck)
    }

    fn settle_one(
        &self,
        index: usize,
        suspects: &SystemCandidates,
    ) -> (Searched, Option<Scenario>) {
        let Some(memory) = self.memory else {
            let (searched, scenario) = self.settle_anew(index, suspects);
            return (searched, Some(scenario));
        };
        let (graph, mut scenario) = (self.planner.graph, self.planner.system_scenario(index));
        let candidates = || {
            suspects
                .candidates
                .iter()
                .map(|candidate| &self.candidates[*candidate])
        };
        let sites = |candidate: &Candidate| {
            let origins = candidate
                .classes
                .iter()
                .map(|class| graph.class(*class).site());
            candidate
                .points()
                .map(|id| graph.point(id).blame)
                .chain(origins)
                .collect()
        };
        let circumstances = format!(
            "{:?}",
            (
                self.planner.settings.for_verdicts(),
                scenario.tasking,
                (suspects.classes, suspects.points),
                graph.program.gaps.is_empty(),
                Vec::from_iter(candidates().map(Candidate::is_cycle))
            )
        )
        // Summaries hold digests of this text, so the field keeps the name that it has there.
        .replace("has_replica_set", "has_crowd");
        let subject = memory.subject(
            &graph.program.systems[index],
            circumstances,
            &Vec::from_iter(candidates().map(sites)),
        );
        if let Some(searched) = memory.recall(&subject, &suspects.candidates, &mut scenario) {
            return (searched, Some(scenario));
        }
        let (searched, scenario) = self.settle_anew(index, suspects);
        memory.keep(&subject, &searched, &scenario);
        (searched, Some(scenario))
    }

    fn settle_anew(&self, index: usize, suspects: &SystemCandidates) -> (Searched, Scenario) {
        let (scenario, mut outcome) = self.search(index, suspects);
        let system = &self.planner.graph.program.systems[index];
        let ends_well = !outcome.results.is_empty();
        outcome
            .defects
            .retain(|defect| counts(system, defect, ends_well));
        let is_whole = system.extent == Extent::Whole
            && system.rescues.is_empty()
            && scenario.boot[0].function == system.start;
        let ending = |index: &usize| {
            (
                *index,
                self.ending(&self.candidates[*index], &outcome, is_whole),
            )
        };
        let searched = Searched {
            endings: suspects.candidates.iter().map(ending).collect(),
            outcomes: vec![outcome],
            ..Searched::default()
        };
        (searched, scenario)
    }

    /// Of the systems that have a candidate.
    fn suspects_by_system(&self) -> Vec<(usize, SystemCandidates)> {
        let graph = self.planner.graph;
        let mut suspects_by_system = Vec::from_iter(
            graph
                .program
                .systems
                .iter()
                .map(|_| SystemCandidates::default()),
        );
        for class in graph.class_ids().map(|class| graph.class(class)) {
            if let Some(system) = class.system {
                suspects_by_system[system].classes += 1;
                suspects_by_system[system].points += class.points.len() as u64;
            }
        }
        for (index, candidate) in self.candidates.iter().enumerate() {
            if let Some(system) = graph.class(candidate.classes[0]).system {
                suspects_by_system[system].candidates.push(index);
            }
        }
        let numbered = suspects_by_system.into_iter().enumerate();
        numbered
            .filter(|pair| !pair.1.candidates.is_empty())
            .collect()
    }

    fn search(&self, index: usize, suspects: &SystemCandidates) -> (Scenario, Outcome) {
        let system = &self.planner.graph.program.systems[index];
        let mut scenario = self.planner.system_scenario(index);
        if let Some(shortcut) = system.shortcut.filter(|_| system.extent == Extent::Part) {
            scenario.boot[0].function = shortcut;
        }
        let work = SYSTEM_LEAST_WORK + SYSTEM_WORK_PER_POINT * suspects.points;
        let mut outcome = self.run(&mut scenario, work);
        let is_stalled =
            outcome.has_lost_process || (outcome.spent && outcome.states <= FEW_STATES);
        let is_understood = system.extent != Extent::Part && outcome.imprecisions.is_empty();
        let is_in_doubt =
            !outcome.defects.is_empty() && outcome.defects.iter().all(|defect| defect.approximate);
        let size = (system.size as u64).max(SMALL_SYSTEM_BYTES);
        let needs_shortcut =
            (is_stalled || is_in_doubt) && (is_understood || size == SMALL_SYSTEM_BYTES);
        if let Some(shortcut) = system.shortcut.filter(|_| needs_shortcut) {
            let mut shorter = scenario.clone();
            shorter.boot[0].function = shortcut;
            let outcome = self.run(&mut shorter, work);
            if outcome.defects.iter().any(|defect| !defect.approximate) {
                return (shorter, outcome);
            }
        }
        let most = if system.operations.is_empty() {
            PROGRAM_WORK
        } else {
            LIBRARY_WORK
        };
        let more = most * SMALL_SYSTEM_BYTES / size * SMALL_SYSTEM_BYTES / size;
        let is_promising = suspects.classes <= MAX_SYSTEM_CLASSES
            && (size == SMALL_SYSTEM_BYTES || (is_understood && !is_stalled));
        if outcome.spent
            && is_promising
            && more > 2 * work
            && self.planner.settings.max_states.is_none()
        {
            let longer = self.run(&mut scenario, more);
            if longer.defects.len() >= outcome.defects.len() {
                outcome = longer;
            }
        }
        (scenario, outcome)
    }

    fn run(&self, scenario: &mut Scenario, work: u64) -> Outcome {
        let limits = &mut scenario.limits;
        (limits.states, limits.work) = bounds::granted(self.planner.settings, work);
        limits.patience = limits.states;
        self.checker.run(scenario)
    }

    fn ending(&self, candidate: &Candidate, outcome: &Outcome, is_whole: bool) -> Ending {
        let is_understood = || {
            self.planner.graph.program.gaps.is_empty()
                && coverage::imprecisions(self.sources, outcome).is_empty()
        };
        match outcome.bound {
            _ if self.planner.settings.max_states.is_some() && outcome.spent => Ending::Undecided,
            _ if !is_whole => Ending::not_found(
                "No defect shows here, but the search runs only a part of the program.",
            ),
            Some(bound) => Ending::not_found(format!(
                "No run hangs here, but the search is not complete: {}.",
                bound_reason(bound)
            )),
            None if !self.is_seen(candidate, outcome) => {
                Ending::not_found("No run of the search gets to this wait.")
            }
            None if !is_understood() => {
                Ending::not_found("No run hangs here, but some of the source was not understood.")
            }
            None => Ending::Dismissed(
                Dismissal::Refuted,
                "A complete search found no run that hangs here.".into(),
            ),
        }
    }

    /// Whether some run got each waiter to a wait on the next.
    fn is_seen(&self, candidate: &Candidate, outcome: &Outcome) -> bool {
        let graph = self.planner.graph;
        let origin =
            |class: Option<&ClassId>| graph.class(*class.unwrap_or(&candidate.classes[0])).site();
        candidate.waits.iter().enumerate().all(|(index, wait)| {
            let (own, next) = (
                origin(candidate.classes.get(index)),
                origin(candidate.classes.get(index + 1)),
            );
            outcome.waits.iter().any(|seen| {
                wait.points
                    .iter()
                    .any(|id| graph.point(*id).blame == seen.place)
                    && (!candidate.is_cycle()
                        || (seen.waiter == own && seen.target.is_none_or(|_| seen.target == next)))
            })
        })
    }
}

/// Whether a hang of the system is one of the code.
fn counts(system: &System, defect: &Defect, ends_well: bool) -> bool {
    match system.extent {
        Extent::Whole => true,
        _ if defect.approximate => false,
        Extent::Part => defect.is_plain && defect.kind != DefectKind::Starvation,
        Extent::Lifetime => ends_well && own_waits(defect).all(|waiting| waiting.origin.is_some()),
    }
}
