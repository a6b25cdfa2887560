//! What has become of the candidates that are no finding.

use deadlock_checker::{Bound, Outcome};
use deadlock_model::Site;
use deadlock_synch_graph::{
    Candidate, CandidateKind, Candidates, PointId, PointKind, Reason, SynchGraph,
};
use rustc_hash::FxHashSet;

use crate::baseline::Landmark;
use crate::confirm::Inquiry;
use crate::coverage;
use crate::defects::own_waits;
use crate::plan::Topic;
use crate::sources::Sources;
use crate::{Dismissal, Dismissed, Finding, Gap, GapKind, Location, Participant, Rule, Wait};

#[derive(Default)]
pub(crate) struct Verdicts {
    pub undecided: Vec<Finding>,
    pub dismissed: Vec<Dismissed>,
    pub gaps: Vec<Gap>,
    /// The waits of the candidates that were not found within bounds, and of those not examined.
    pub bounded: Vec<PointId>,
    pub unexamined: Vec<PointId>,
}

enum Ending {
    /// Each of these waits was seen, but the budget ended before they were seen together.
    Undecided(Vec<PointId>),
    Unexamined(&'static str),
    Dismissed(Dismissal, String),
}

pub(crate) struct Judge<'a> {
    pub graph: &'a SynchGraph<'a>,
    pub sources: &'a Sources<'a>,
    /// The user has bounded each search, and so hears of each that the bound cut short.
    pub has_own_bound: bool,
}

/// Completes "The search stopped because".
pub(crate) fn bound_reason(bound: Bound) -> &'static str {
    match bound {
        Bound::States => "it reached its limit on states, which --max-states raises",
        Bound::Memory => "it reached its limit on memory, which --max-memory raises",
        Bound::NoValue => "an atom has no value that it can compute",
        Bound::Computation => "a process computed for too long or in too many ways",
        Bound::UnknownData => "it follows unknown lists and loops for only a few turns",
        Bound::UnknownCode => {
            "the program calls code that has neither source nor a model, or passes another gap that --list-gaps names"
        }
        Bound::Processes => "it reached its limit on processes",
        Bound::Mailbox => "a mailbox kept growing",
        Bound::Polls => "it lets timers and polls fire only a few times",
        Bound::Calls => "it makes only a few calls from outside, which --clients and --calls raise",
        Bound::ViewSwitches => "it reached its limit on view switches, which --view-bound raises",
        Bound::ContextSwitches => {
            "it reached its limit on context switches, which --context-bound raises"
        }
        Bound::Messages => "a variable kept getting writes that another thread might still read",
        Bound::MixedAccess => "a shared variable is used both whole and by its parts",
        Bound::Reinterpretation => "an object is used through a pointer to another type",
        Bound::Crowd => {
            "the unbounded threads make too many values, or share memory that they allocate"
        }
    }
}

impl Judge<'_> {
    pub fn verdicts(&self, candidates: &Candidates, inquiries: &[Inquiry]) -> Verdicts {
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
                format!("{reason} Suspected: {}.", self.waiter(pruned.wait)),
            );
        }
        let defects = inquiries
            .iter()
            .flat_map(Inquiry::outcomes)
            .flat_map(|outcome| &outcome.defects);
        // Candidates that share a wait with a finding have the same cause, and so do the undecided.
        let mut noted: FxHashSet<Site> = defects
            .flat_map(own_waits)
            .filter_map(|wait| wait.chain.last().copied().or(wait.origin))
            .collect();
        let mut inquiries_of: Vec<Vec<&Inquiry>> = vec![Vec::new(); candidates.open.len()];
        for inquiry in inquiries {
            for index in &inquiry.topic.candidates {
                inquiries_of[*index].push(inquiry);
            }
        }
        for (candidate, own) in candidates.open.iter().zip(inquiries_of) {
            let sites = || {
                candidate
                    .waits
                    .iter()
                    .flatten()
                    .filter_map(|id| self.site(*id))
            };
            if sites().any(|site| noted.contains(&site)) {
                verdicts.bounded.extend(candidate.waits.iter().flatten());
                continue;
            }
            let location = self.location(candidate.waits[0][0]);
            let (ending, waits) = (
                self.ending(candidate, &own),
                candidate.waits.iter().flatten(),
            );
            match ending {
                Ending::Dismissed(Dismissal::Refuted, _) => {}
                Ending::Dismissed(..) => verdicts.bounded.extend(waits),
                _ => verdicts.unexamined.extend(waits),
            }
            match ending {
                Ending::Undecided(waits) => {
                    noted.extend(waits.iter().filter_map(|id| self.site(*id)));
                    verdicts.undecided.extend(self.undecided(candidate, &waits));
                }
                Ending::Unexamined(detail) => verdicts.gaps.extend(location.map(|location| Gap {
                    location,
                    kind: GapKind::Wait,
                    detail: detail.into(),
                })),
                Ending::Dismissed(dismissal, reason) => {
                    let reason = format!("{reason} Suspected: {}.", self.suspicion(candidate));
                    verdicts.dismiss(location, dismissal, reason)
                }
            }
        }
        verdicts
    }

    fn ending(&self, candidate: &Candidate, inquiries: &[&Inquiry]) -> Ending {
        const UNAFFORDABLE: &str =
            "The budget ended before this wait was examined. Scan less, or set --max-states.";
        let is_cycle = candidate.kind == CandidateKind::Cycle;
        let searches = inquiries.iter().flat_map(|inquiry| &inquiry.searches);
        let telling = searches.filter(|search| is_cycle || search.0.rescues.is_some());
        let outcomes: Vec<&Outcome> = telling.map(|search| &search.1).collect();
        if inquiries.iter().any(|inquiry| !inquiry.was_started()) {
            return Ending::Unexamined(UNAFFORDABLE);
        }
        if outcomes.is_empty() {
            return Ending::Unexamined(
                "Too many calls could end this wait, or nothing that leads to it was found.",
            );
        }
        let seen = self.seen_waits(candidate, &outcomes);
        let is_interrupted = outcomes.iter().all(|outcome| outcome.interrupted);
        // Only a request shows whom it waits for.
        let is_request = |id: &PointId| self.graph.point(*id).kind.is_request();
        // Channels join all objects of a type, so such a cycle suggests little.
        let is_by_type = self.graph.class(candidate.classes[0]).system.is_some();
        let has_lapse = outcomes
            .iter()
            .any(|own| !coverage::lapses(self.sources, own).is_empty());
        let not_found = |reason| Ending::Dismissed(Dismissal::NotFoundWithinBounds, reason);
        match (seen, outcomes.iter().find_map(|outcome| outcome.bound)) {
            (Some(waits), _)
                if is_interrupted && is_cycle && !is_by_type && waits.iter().any(is_request) =>
            {
                Ending::Undecided(waits)
            }
            (seen, _) if self.has_own_bound && outcomes.iter().any(|outcome| outcome.spent) => {
                Ending::Undecided(
                    seen.unwrap_or_else(|| candidate.waits.iter().map(|waits| waits[0]).collect()),
                )
            }
            (seen, _) if is_interrupted && (is_cycle || seen.is_none()) => {
                Ending::Unexamined(UNAFFORDABLE)
            }
            (_, Some(bound)) => not_found(format!(
                "No run hangs here, but the search is not complete: {}.",
                bound_reason(bound)
            )),
            (Some(_), None) if has_lapse || (is_by_type && !self.graph.program.gaps.is_empty()) => {
                not_found("No run hangs here, but some of the source was not understood.".into())
            }
            (Some(_), None)
                if inquiries
                    .iter()
                    .any(|own| self.leaves_out_users(&own.topic)) =>
            {
                not_found(
                    "No run hangs here, but the search leaves out other processes that use these."
                        .into(),
                )
            }
            (Some(_), None) => Ending::Dismissed(
                Dismissal::Refuted,
                "A complete search found no run that hangs here.".into(),
            ),
            (None, None) => not_found("No run of the search gets to this wait.".into()),
        }
    }

    /// Clients stand in for such a process only as far as it goes through their API.
    fn leaves_out_users(&self, topic: &Topic) -> bool {
        let mut incoming = (topic.members.iter()).flat_map(|class| self.graph.points_at(*class));
        !topic.is_whole
            && incoming.any(|(_, point)| {
                let asks = point.kind.is_request()
                    || matches!(point.kind, PointKind::Send | PointKind::Signal);
                asks && !self.graph.is_shared(point.class) && !topic.members.contains(&point.class)
            })
    }

    /// For each waiter a wait on the next that some run got to, if every waiter has one.
    fn seen_waits(&self, candidate: &Candidate, outcomes: &[&Outcome]) -> Option<Vec<PointId>> {
        let origin = |index: usize| {
            self.graph
                .class(candidate.classes[index % candidate.classes.len()])
                .site()
        };
        let seen_of = |(index, waits): (usize, &Vec<PointId>)| {
            waits.iter().copied().find(|id| {
                let mut seen = outcomes.iter().flat_map(|outcome| &outcome.waits);
                seen.any(|wait| {
                    let is_on_next = wait.target.is_none_or(|_| wait.target == origin(index + 1));
                    wait.place == self.graph.point(*id).blame
                        && (candidate.kind == CandidateKind::Starvation
                            || (wait.waiter == origin(index) && is_on_next))
                })
            })
        };
        candidate.waits.iter().enumerate().map(seen_of).collect()
    }

    fn suspicion(&self, candidate: &Candidate) -> String {
        let waiters = Vec::from_iter(candidate.waits.iter().map(|own| self.waiter(own[0])));
        let ending = match (candidate.kind == CandidateKind::Cycle, waiters.len()) {
            (false, _) => " forever",
            (true, 1) => " for itself or another instance",
            (true, _) => ", each for the next",
        };
        waiters.join(" and ") + ending
    }

    fn waiter(&self, id: PointId) -> String {
        let name = (self.sources).process_name(self.graph.class(self.graph.point(id).class));
        match self.site(id) {
            Some(site) => format!(
                "{name} waits in {}",
                self.sources.function_name(site.function)
            ),
            None => format!("{name} waits"),
        }
    }

    fn site(&self, id: PointId) -> Option<Site> {
        let point = self.graph.point(id);
        point.blame.or(self.graph.class(point.class).site())
    }

    fn location(&self, id: PointId) -> Option<Location> {
        self.sources.site(self.site(id)?)
    }

    fn undecided(&self, candidate: &Candidate, waits: &[PointId]) -> Option<Finding> {
        let (count, is_cycle) = (waits.len(), candidate.kind == CandidateKind::Cycle);
        let mut participants: Vec<Participant> = Vec::new();
        for (index, (class, &own)) in candidate.classes.iter().zip(waits).enumerate() {
            let kind = self.graph.point(own).kind;
            let wait = self
                .location(own)
                .zip(self.site(own))
                .map(|(location, site)| Wait {
                    location,
                    landmark: Landmark::of(self.sources, site),
                    awaits: if kind == PointKind::Receive {
                        "a message"
                    } else {
                        "an answer"
                    }
                    .into(),
                    on: is_cycle.then_some((index + 1) % count),
                    deadline: kind == PointKind::Request { is_timed: true },
                    chain: Vec::new(),
                });
            let mut name = self.sources.process_name(self.graph.class(*class));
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
            rule: if is_cycle {
                Rule::of_cycle(count, has_deadline)
            } else {
                Rule::Starvation
            },
            undecided: Some(format!(
                "The search stopped because {}.",
                bound_reason(Bound::States)
            )),
            participants,
            schedule: Vec::new(),
            assumptions: Vec::new(),
            under_sc: None,
            culprits: count,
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
