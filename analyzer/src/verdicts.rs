//! What has become of the candidates that are no finding.

use deadlock_checker::{Bound, Outcome};
use deadlock_model::Site;
use deadlock_synch_graph::{
    Candidate, CandidateKind, Candidates, ClassId, PointId, PointKind, Reason, Role, SynchGraph,
};
use rustc_hash::FxHashSet;

use crate::explain::own_waits;
use crate::plan::Search;
use crate::sources::{Sources, order};
use crate::{Dismissal, Dismissed, Finding, Gap, GapKind, Location, Participant, Rule, Wait};

#[derive(Default)]
pub(crate) struct Verdicts {
    pub undecided: Vec<Finding>,
    pub dismissed: Vec<Dismissed>,
    pub gaps: Vec<Gap>,
}

pub(crate) struct Judge<'a> {
    pub graph: &'a SynchGraph<'a>,
    pub sources: &'a Sources<'a>,
}

/// Completes "The search stopped because".
pub(crate) fn bound_reason(bound: Bound) -> &'static str {
    match bound {
        Bound::States => "it reached its limit on states, which --max-states raises",
        Bound::Computation => "a process computed for too long or in too many ways",
        Bound::UnknownData => "it follows unknown lists and loops for only a few turns",
        Bound::Processes => "it reached its limit on processes",
        Bound::Mailbox => "a mailbox kept growing",
        Bound::Polls => "it lets timers and polls fire only a few times",
        Bound::Calls => "it makes only a few calls from outside, which --clients and --calls raise",
    }
}

impl Judge<'_> {
    pub fn verdicts(&self, candidates: &Candidates, results: &[(Search, Outcome)]) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for pruned in &candidates.pruned {
            let reason = match pruned.reason {
                Reason::CompletedBefore => {
                    "The start is over before the new process can get to its own wait."
                }
                Reason::DifferentInstances => {
                    "The process that is awaited is a new one, not the waiter itself."
                }
                Reason::EndsAtSignal => {
                    "The awaited process does not trap exits, so it stops at once."
                }
            };
            verdicts.dismiss(
                self.location(pruned.wait),
                Dismissal::Refuted,
                reason.into(),
            );
        }
        let defects = results.iter().flat_map(|(_, outcome)| &outcome.defects);
        let confirmed: FxHashSet<Site> = defects
            .flat_map(own_waits)
            .filter_map(|wait| wait.chain.last().copied().or(wait.origin))
            .collect();
        let mut searches_of: Vec<Vec<&(Search, Outcome)>> = vec![Vec::new(); candidates.open.len()];
        for result in results {
            result
                .0
                .candidates
                .iter()
                .for_each(|index| searches_of[*index].push(result));
        }
        let mut noted: FxHashSet<Site> = FxHashSet::default();
        for (candidate, searches) in candidates.open.iter().zip(searches_of) {
            let sites = || {
                candidate
                    .waits
                    .iter()
                    .flatten()
                    .filter_map(|id| self.site(*id))
            };
            if sites().any(|site| confirmed.contains(&site)) {
                continue;
            }
            let location = self.location(candidate.waits[0][0]);
            let is_cycle = candidate.kind == CandidateKind::Cycle;
            let can_tell =
                |(search, _): &&(Search, Outcome)| is_cycle || search.scenario.rescues.is_some();
            let outcomes: Vec<&Outcome> = searches
                .into_iter()
                .filter(can_tell)
                .map(|result| &result.1)
                .collect();
            let is_reached = |site: Site| {
                outcomes
                    .iter()
                    .any(|outcome| outcome.reached.contains(&site))
            };
            if outcomes.is_empty() {
                let detail =
                    "Too many calls could end this wait, or nothing that leads to it was found."
                        .into();
                verdicts.gaps.extend(location.map(|location| Gap {
                    location,
                    kind: GapKind::Wait,
                    detail,
                }));
            } else if is_cycle && outcomes.iter().all(|outcome| outcome.interrupted) {
                let is_new = sites().all(|site| !noted.contains(&site));
                noted.extend(sites());
                verdicts
                    .undecided
                    .extend(is_new.then(|| self.undecided(candidate)).flatten());
            } else if let Some(bound) = outcomes.iter().find_map(|outcome| outcome.bound) {
                let reason = format!(
                    "No run hangs here, but the search is not complete: {}.",
                    bound_reason(bound)
                );
                verdicts.dismiss(location, Dismissal::NotFoundWithinBounds, reason);
            } else if sites().any(is_reached) {
                verdicts.dismiss(
                    location,
                    Dismissal::Refuted,
                    "A complete search found no run that hangs here.".into(),
                );
            } else {
                verdicts.dismiss(
                    location,
                    Dismissal::NotFoundWithinBounds,
                    "No run of the search gets to this wait.".into(),
                );
            }
        }
        verdicts.dismissed.sort_by_cached_key(|dismissed| {
            (
                order(&dismissed.location),
                dismissed.dismissal == Dismissal::Refuted,
            )
        });
        verdicts
            .dismissed
            .dedup_by_key(|dismissed| order(&dismissed.location));
        verdicts
    }

    fn site(&self, id: PointId) -> Option<Site> {
        let point = self.graph.point(id);
        point.blame.or(self.graph.class(point.class).site())
    }

    fn location(&self, id: PointId) -> Option<Location> {
        self.sources.site(self.site(id)?)
    }

    fn name(&self, class: ClassId) -> String {
        let described = self.graph.class(class);
        match (described.role, described.names.first()) {
            (_, Some(name)) => name.to_string(),
            (Role::Root(function), _) => self.sources.function_name(function),
            (Role::Spawned(site), _) => format!(
                "the process of {}",
                self.sources.function_name(site.function)
            ),
            (Role::Client, _) => "client".into(),
        }
    }

    fn undecided(&self, candidate: &Candidate) -> Option<Finding> {
        let count = candidate.classes.len();
        let mut participants: Vec<Participant> = Vec::new();
        for (index, (class, waits)) in candidate.classes.iter().zip(&candidate.waits).enumerate() {
            let kind = self.graph.point(waits[0]).kind;
            let wait = self.location(waits[0]).map(|location| Wait {
                location,
                awaits: if kind == PointKind::Receive {
                    "a message"
                } else {
                    "an answer"
                }
                .into(),
                on: Some((index + 1) % count),
                deadline: kind == PointKind::Request { is_timed: true },
                chain: Vec::new(),
            });
            let mut name = self.name(*class);
            if participants.iter().any(|other| other.name == name) {
                name = format!("{name} #{}", index + 1);
            }
            participants.push(Participant { name, wait });
        }
        let has_deadline = participants
            .iter()
            .flat_map(|p| &p.wait)
            .any(|wait| wait.deadline);
        participants[0].wait.is_some().then(|| Finding {
            rule: match (count, has_deadline) {
                (1, _) => Rule::SelfCall,
                (_, true) => Rule::TimeoutDeadlock,
                _ => Rule::Deadlock,
            },
            undecided: Some(format!(
                "The search stopped because {}.",
                bound_reason(Bound::States)
            )),
            participants,
            schedule: Vec::new(),
            assumptions: Vec::new(),
        })
    }
}

impl Verdicts {
    fn dismiss(&mut self, location: Option<Location>, dismissal: Dismissal, reason: String) {
        self.dismissed.extend(location.map(|location| Dismissed {
            location,
            dismissal,
            reason,
        }));
    }
}
