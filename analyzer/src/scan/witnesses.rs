//! Gives each candidate of value flow its own searches: a directed one on the skeleton, and a replay
//! on the full code.

use deadlock_checker::{Bound, Defect, EventSite, Goal, Limits, Outcome, Scenario};
use deadlock_model::GapKind;
use deadlock_synch_graph::{Candidate, ClassId, PointId, Step};
use rustc_hash::FxHashMap;

use super::bounds;
use super::modular::Misses;
use super::plan::{Plan, Planner, Topic};
use super::search_cache::Searcher;
use super::verdicts::{Ending, Searched, bound_reason, confirms};
use crate::Dismissal;

pub(super) struct Prover<'a> {
    pub planner: &'a Planner<'a>,
    pub searcher: Searcher<'a>,
    pub candidates: &'a [Candidate],
}

/// How a directed search has gone.
#[derive(Clone, Copy)]
struct Attempt {
    is_spent: bool,
    has_started: bool,
    /// Each wait has held at some time.
    has_met_all: bool,
    /// It has failed for a reason that says nothing about the code.
    is_unfollowed: bool,
    bound: Option<Bound>,
}

impl Attempt {
    /// Whether it has got through start-up, and has run out of calls to make rather than of patience.
    fn is_exhausted(&self) -> bool {
        self.has_started && matches!(self.bound, None | Some(Bound::Calls))
    }
}

impl Prover<'_> {
    pub fn settle(&self, topic: &Topic) -> Searched {
        if topic.is_modular {
            return self.settle_modularly(topic);
        }
        let own = Vec::from_iter(
            topic
                .candidates
                .iter()
                .map(|candidate| &self.candidates[*candidate]),
        );
        let plan = self.planner.plan(&topic.members, topic.is_whole, &own);
        let mut searched = Searched::default();
        // Searches that are not directed can show that there is no such run at all.
        let mut plain = Vec::from_iter(plan.closed.iter().map(|scenario| self.run_root(scenario)));
        let is_closed = plan.open.is_none() && plain.iter().all(|outcome| outcome.bound.is_none());
        let mut attempts = Vec::new();
        if let Some(scenario) = plan
            .open
            .as_ref()
            .or(plan.fallback.as_ref())
            .filter(|_| !is_closed)
        {
            let mut searches = self.searcher.searches(scenario);
            // What an earlier search has shown about a wait, or about start-up, holds for the later ones.
            let (mut unreached, mut failed_start) = (FxHashMap::default(), None);
            for (candidate, goal) in own.iter().zip(&plan.goals) {
                let is_found = self.is_found(candidate, plain.iter().chain(&searched.outcomes));
                let attempt = goal.as_ref().filter(|_| !is_found).map(|goal| {
                    let waits = Vec::from_iter(
                        (0..candidate.waits.len()).map(|index| self.prerequisite(candidate, index)),
                    );
                    let is_late = (candidate.points().map(|id| self.planner.graph.point(id)))
                        .all(|point| !point.is_early || point.class == ClassId::CLIENT);
                    let known = waits
                        .iter()
                        .find_map(|wait| unreached.get(wait))
                        .or(failed_start.as_ref().filter(|_| is_late));
                    known.copied().unwrap_or_else(|| {
                        let outcome = self.replayed(scenario, goal, searches.seek(goal));
                        let attempt = self.attempt(candidate, &outcome);
                        let first_missed =
                            (0..waits.len().min(64)).find(|index| outcome.met & 1 << index == 0);
                        unreached.extend(first_missed.map(|index| (waits[index], attempt)));
                        let is_out_of_reach =
                            |_: &usize| outcome.has_had_all_waiters && !outcome.spent;
                        (searched.unreached).extend(
                            first_missed
                                .filter(is_out_of_reach)
                                .map(|index| waits[index].0),
                        );
                        failed_start = failed_start
                            .or((!outcome.has_started && outcome.defects.is_empty())
                                .then_some(attempt));
                        searched.outcomes.push(outcome);
                        attempt
                    })
                });
                attempts.push(attempt);
            }
            let is_open = own.is_empty()
                || !own.iter().all(|candidate| {
                    candidate.is_cycle() && self.is_found(candidate, &searched.outcomes)
                });
            if let Some(goal) = plan.plain.as_ref().filter(|_| is_open) {
                // The skeleton has no crash that its source does not show, so only the full code refutes.
                let full = Scenario {
                    is_on_skeleton: false,
                    ..scenario.clone()
                };
                let outcome = self.searcher.searches(&full).seek(goal);
                plain.push(self.replayed(&full, goal, outcome));
            }
        }
        attempts.resize_with(own.len(), || None);
        let (complete, mut misses) = (plain.len(), Misses::default());
        searched.outcomes.splice(0..0, plain);
        for ((index, candidate), attempt) in topic.candidates.iter().zip(own).zip(attempts) {
            let directed = attempt.map(|attempt| self.ending(candidate, attempt));
            let ending = self.conclude(candidate, &plan, &searched.outcomes[..complete], directed);
            let is_followed = attempt.map_or(plan.is_whole, |attempt| {
                !attempt.is_unfollowed && (plan.is_whole || attempt.is_exhausted())
            });
            let ending = self.follow_up(
                candidate,
                ending,
                is_followed,
                &mut searched.outcomes,
                &mut misses,
            );
            searched.endings.push((*index, ending));
        }
        searched
    }

    fn run_root(&self, scenario: &Scenario) -> Outcome {
        let run = |scenario: &Scenario| {
            self.searcher
                .searches(scenario)
                .seek(&Goal::undirected(scenario.limits))
        };
        let (outcome, settings) = (run(scenario), self.planner.settings);
        if !outcome.spent
            || outcome.questions > bounds::CLOSED_QUESTIONS
            || settings.max_states.is_some()
        {
            return outcome;
        }
        run(&Scenario {
            limits: bounds::closed(settings),
            ..scenario.clone()
        })
    }

    fn is_found<'o>(
        &self,
        candidate: &Candidate,
        outcomes: impl IntoIterator<Item = &'o Outcome>,
    ) -> bool {
        let mut defects = outcomes.into_iter().flat_map(|outcome| &outcome.defects);
        defects.any(|defect| !defect.approximate && confirms(self.planner.graph, defect, candidate))
    }

    /// Runs the calls of each schedule again on the full code, with no values merged.
    /// A defect that this does not confirm stays approximate, and so is undecided.
    fn replayed(&self, scenario: &Scenario, goal: &Goal, mut outcome: Outcome) -> Outcome {
        let mut replays: Vec<Defect> = Vec::new();
        for defect in std::mem::take(&mut outcome.defects) {
            if !defect.approximate {
                replays.push(defect);
                continue;
            }
            let was_made = |index: &usize| {
                let entry = Some(EventSite::Entry(scenario.operations[*index].function));
                defect.schedule.iter().any(|event| event.place == entry)
            };
            let full = Scenario {
                is_on_skeleton: false,
                limits: Limits {
                    is_exact: true,
                    width: 2 * scenario.limits.width,
                    ..scenario.limits
                },
                ..scenario.clone()
            };
            let mut script = goal.clone();
            script.set_up = Some((0..scenario.operations.len()).filter(was_made).collect());
            (script.waits.iter_mut()).for_each(|wait| wait.triggers.retain(was_made));
            let replay = self.searcher.searches(&full).seek(&script);
            outcome.states += replay.states;
            outcome.work += replay.work;
            replays.extend(replay.defects);
            replays.push(defect);
        }
        outcome.defects = replays;
        outcome
    }

    /// A wait of the candidate, with the wait before it if that is what sets it off.
    pub(super) fn prerequisite(&self, candidate: &Candidate, index: usize) -> (Step, Option<Step>) {
        let graph = self.planner.graph;
        let (wait, count) = (&candidate.waits[index], candidate.waits.len());
        let (before, approach) = (
            &candidate.waits[(index + count - 1) % count],
            self.planner.approach(&wait.steps),
        );
        let is_trigger = |id: &PointId| {
            !graph.point(*id).kind.is_request() || approach.causes.binary_search(id).is_ok()
        };
        (
            wait.steps[0],
            before
                .points
                .iter()
                .any(is_trigger)
                .then_some(before.steps[0]),
        )
    }

    fn attempt(&self, candidate: &Candidate, outcome: &Outcome) -> Attempt {
        let is_approximate =
            (outcome.defects.iter()).any(|defect| confirms(self.planner.graph, defect, candidate));
        let has_met_all = outcome.met.count_ones() as usize == candidate.waits.len().min(64);
        Attempt {
            is_spent: outcome.spent,
            has_started: outcome.has_started,
            has_met_all,
            is_unfollowed: outcome.spent
                // A call of its own API that a server does not get to is usually ruled out by its data.
                || (outcome.bound == Some(Bound::States) && (!has_met_all && candidate.waits.len() > 1 || candidate.is_about_reply()))
                || !outcome.has_had_all_waiters
                || outcome.has_lost_process
                || is_approximate,
            bound: outcome.bound,
        }
    }

    /// What a directed search says of its candidate.
    fn ending(&self, candidate: &Candidate, attempt: Attempt) -> Ending {
        let Attempt {
            is_spent,
            has_started,
            has_met_all,
            bound,
            ..
        } = attempt;
        let is_unguarded =
            || (candidate.waits.iter()).all(|suspect| self.planner.is_unguarded(&suspect.steps));
        match bound {
            _ if is_spent && self.planner.settings.max_states.is_some() => Ending::Undecided,
            _ if is_spent && candidate.is_cycle() && (has_met_all || is_unguarded()) => {
                Ending::Undecided
            }
            _ if !has_started => Ending::Unstarted,
            Some(bound) => Ending::not_found(format!(
                "No run hangs here, but the search is not complete: {}.",
                bound_reason(bound)
            )),
            None => Ending::not_found(
                "No run hangs here, but the search leaves out other processes and calls.",
            ),
        }
    }

    /// Whether one of its waits is in a function that was not wholly understood.
    fn lies_in_gap(&self, candidate: &Candidate) -> bool {
        let program = self.planner.graph.program;
        candidate
            .waits
            .iter()
            .filter_map(|suspect| suspect.site)
            .any(|site| {
                let spans = &program.function(site.function).spans;
                let gaps = program
                    .gaps
                    .iter()
                    .filter(|gap| gap.kind == GapKind::Construct);
                gaps.map(|gap| gap.span).any(|gap| {
                    spans.iter().any(|span| {
                        span.file == gap.file && span.start <= gap.start && gap.end <= span.end
                    })
                })
            })
    }

    /// A candidate is refuted if searches of all that can affect it ran to their end.
    fn conclude(
        &self,
        candidate: &Candidate,
        plan: &Plan,
        plain: &[Outcome],
        directed: Option<Ending>,
    ) -> Ending {
        let graph = self.planner.graph;
        let has_enough_clients = (plan.open.iter())
            .all(|scenario| scenario.limits.clients as usize >= candidate.waits.len());
        let can_probe = candidate.is_cycle()
            || plan
                .open
                .iter()
                .chain(&plan.closed)
                .all(|scenario| scenario.rescues.is_some());
        let is_searched = plain.len() == plan.closed.len() + usize::from(plan.open.is_some());
        let is_complete = plan.is_whole
            && is_searched
            && has_enough_clients
            && can_probe
            // A run ends at its first defect, and what would hang behind that is not seen.
            && plain.iter().all(|outcome| outcome.bound.is_none() && outcome.defects.is_empty() && outcome.imprecisions.is_empty())
            && !self.lies_in_gap(candidate);
        let is_seen = |(wait, class): (&deadlock_synch_graph::Suspect, &ClassId)| {
            let mut seen = plain.iter().flat_map(|outcome| &outcome.waits);
            seen.any(|seen_wait| {
                wait.points
                    .iter()
                    .any(|id| graph.point(*id).blame == seen_wait.place)
                    && (!candidate.is_cycle() || seen_wait.waiter == graph.class(*class).site())
            })
        };
        match directed {
            _ if is_complete && candidate.waits.iter().zip(&candidate.classes).all(is_seen) => {
                Ending::Dismissed(
                    Dismissal::Refuted,
                    "A complete search found no run that hangs here.".into(),
                )
            }
            _ if is_complete => Ending::not_found("No run of the search gets to this wait."),
            _ if self.planner.settings.max_states.is_some()
                && plain.iter().any(|outcome| outcome.spent) =>
            {
                Ending::Undecided
            }
            _ if !can_probe => {
                Ending::not_found("Too many calls could end this wait to try them all.")
            }
            Some(ending) => ending,
            None => Ending::not_found(
                self.planner
                    .objection(candidate)
                    .unwrap_or("No call of a client was found that leads to this wait."),
            ),
        }
    }
}
