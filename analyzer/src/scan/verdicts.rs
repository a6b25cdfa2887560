//! What has become of the candidates that are no finding.

use deadlock_checker::{Bound, Defect, DefectKind, Outcome};
use deadlock_model::Site;
use deadlock_synch_graph::{
    Candidate, CandidateKind, Candidates, Cause, ClassId, PointId, PointKind, Pruned, Reason, Step,
    Suspect, SynchGraph,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Planner;
use crate::results::defects::{own_waits, site_of};
use crate::results::landmark::Landmark;
use crate::results::names::process_name;
use crate::results::sources::Sources;
use crate::{Dismissal, Dismissed, Finding, Location, Participant, Rule, Wait};

/// What some searches have found, and what they make of their candidates unless those are among it.
#[derive(Default)]
pub(super) struct Searched {
    pub outcomes: Vec<Outcome>,
    pub endings: Vec<(usize, Ending)>,
    /// The first step of each wait that no run got to, though its search was not cut short.
    pub unreached: Vec<Step>,
}

#[derive(Default)]
pub(super) struct Verdicts {
    pub undecided: Vec<Finding>,
    pub dismissed: Vec<Dismissed>,

    /// The waits of the candidates that were not found within bounds, and of those not examined.
    pub bounded: Vec<PointId>,
    pub unexamined: Vec<PointId>,
}

pub(super) enum Ending {
    /// A search used up its work.
    Undecided,
    /// No run got through start-up, and none that skips it got to the waits. Nothing was examined.
    Unstarted,
    Dismissed(Dismissal, String),
}

impl Ending {
    pub fn not_found(reason: impl Into<String>) -> Self {
        Self::Dismissed(Dismissal::NotFoundWithinBounds, reason.into())
    }
}

pub(super) struct Judge<'a> {
    pub planner: &'a Planner<'a>,
    pub graph: &'a SynchGraph<'a>,
    pub sources: &'a Sources<'a>,
}

/// Whether the defect is the one that the candidate suspects.
pub(super) fn confirms(graph: &SynchGraph, defect: &Defect, candidate: &Candidate) -> bool {
    let is_held = |(suspect, class): (&Suspect, &_)| {
        let mut waits = defect.actors.iter().filter_map(|actor| actor.wait.as_ref());
        waits.any(|wait| match suspect.site {
            Some(site) => wait.chain.contains(&site),
            None => wait.origin == graph.class(*class).site(),
        })
    };
    (!candidate.is_cycle() || defect.kind != DefectKind::Starvation)
        && candidate.waits.iter().zip(&candidate.classes).all(is_held)
}

/// The classes that must get on for the argument to hold.
fn relied_on(pruned: &Pruned) -> impl Iterator<Item = ClassId> {
    let relies = matches!(
        pruned.reason,
        Reason::Answered | Reason::Acknowledged | Reason::StopsWhenFree
    );
    pruned.candidate.classes[1..]
        .iter()
        .copied()
        .filter(move |_| relies)
}

/// The classes with a wait that is not refuted, or only by relying on such a class.
fn doubtful_classes(candidates: &Candidates, searched: &[Searched]) -> FxHashSet<ClassId> {
    let endings = searched.iter().flat_map(|searched| &searched.endings);
    let refuted =
        endings.filter(|ending| matches!(ending.1, Ending::Dismissed(Dismissal::Refuted, _)));
    let refuted = FxHashSet::from_iter(refuted.map(|pair| pair.0));
    let open = candidates
        .open
        .iter()
        .enumerate()
        .filter(|pair| !refuted.contains(&pair.0));
    let uncertain = candidates.pruned.iter().filter(|pruned| !pruned.is_certain);
    let unrefuted = open
        .map(|pair| pair.1)
        .chain(uncertain.map(|pruned| &pruned.candidate));
    let mut pending = Vec::from_iter(
        unrefuted
            .flat_map(|candidate| &candidate.classes[..candidate.waits.len()])
            .copied(),
    );
    let mut reliers: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
    for pruned in &candidates.pruned {
        relied_on(pruned).for_each(|class| {
            reliers
                .entry(class)
                .or_default()
                .push(pruned.candidate.classes[0])
        });
    }
    let mut doubtful = FxHashSet::default();
    while let Some(class) = pending.pop() {
        doubtful.insert(class);
        pending.extend(reliers.remove(&class).unwrap_or_default());
    }
    doubtful
}

fn argument(reason: Reason) -> &'static str {
    match reason {
        Reason::CompletedBefore => {
            "The start is over before the new process can get to its own wait."
        }
        Reason::StartOrder => {
            "The processes are started one after the other, and each waits only while it starts."
        }
        Reason::OneInstance => "The waits need two processes with one name.",
        Reason::DifferentInstances => {
            "The process that is awaited is a new one, not the waiter itself."
        }
        Reason::EndsAtSignal => "The awaited process does not trap exits, so it stops at once.",
        Reason::Answered => "Each handler that the request selects answers it on every path.",
        Reason::Acknowledged => "The start is acknowledged as soon as its callback returns.",
        Reason::StopsWhenFree => "The awaited server stops as soon as it is free.",
    }
}

/// Completes "The search stopped because".
pub(crate) fn bound_reason(bound: Bound) -> &'static str {
    match bound {
        Bound::States => "it reached its limit on states, which --max-states raises",
        Bound::Memory => "it reached its limit on memory, which --max-memory raises",
        Bound::UnknownTime => "a delay or a timeout has no length that it can compute",
        Bound::Timelock => {
            "processes can run for ever while a delay is pending, so time stands still"
        }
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
        Bound::ReplicaSet => {
            "the unbounded threads make too many values, or share memory that they allocate"
        }
    }
}

impl Judge<'_> {
    pub fn verdicts(&self, candidates: &Candidates, searched: &[Searched]) -> Verdicts {
        let mut verdicts = Verdicts::default();
        let outcomes = || searched.iter().flat_map(|searched| &searched.outcomes);
        let actors = outcomes()
            .flat_map(|outcome| &outcome.defects)
            .flat_map(|defect| &defect.actors);
        let held = FxHashSet::from_iter(
            actors.filter_map(|actor| actor.wait.as_ref()?.chain.last().copied()),
        );
        // A wait that hangs behind another defect is not refuted, whatever else was suspected of it.
        let hangs = |candidate: &Candidate| {
            let mut sites = candidate.points().filter_map(|id| self.site(id));
            candidate.waits.len() == 1
                && self.graph.skeleton.is_some()
                && sites.any(|site| held.contains(&site))
        };
        let doubtful = doubtful_classes(candidates, searched);
        for pruned in &candidates.pruned {
            if hangs(&pruned.candidate) {
                verdicts.bounded.extend(pruned.candidate.points());
                continue;
            }
            let is_undermined = relied_on(pruned).any(|class| doubtful.contains(&class));
            let (dismissal, doubt) = match (pruned.is_certain, is_undermined) {
                (true, false) => (Dismissal::Refuted, ""),
                (true, true) => (
                    Dismissal::NotFoundWithinBounds,
                    " That holds unless the other side hangs, which is not refuted.",
                ),
                (false, _) => (
                    Dismissal::NotFoundWithinBounds,
                    " That leaves out a process or a callee that is not known, or code that may not return.",
                ),
            };
            let reason = format!("{}{doubt}", argument(pruned.reason));
            self.dismiss(&pruned.candidate, dismissal, &reason, &mut verdicts);
        }
        let mut defects: FxHashMap<Site, Vec<&Defect>> = FxHashMap::default();
        for defect in outcomes().flat_map(|outcome| &outcome.defects) {
            let sites = own_waits(defect).flat_map(|waiting| {
                [
                    waiting.chain.last().copied(),
                    site_of(self.graph.program, waiting),
                ]
            });
            sites
                .flatten()
                .for_each(|site| defects.entry(site).or_default().push(defect));
        }
        let mut endings = vec![None; candidates.open.len()];
        for (index, ending) in searched.iter().flat_map(|searched| &searched.endings) {
            endings[*index] = Some(ending);
        }
        // The sites of the undecided candidates, so that each is noted once.
        let mut noted = FxHashSet::default();
        let is_by_site = self.graph.skeleton.is_some();
        for (candidate, ending) in candidates.open.iter().zip(endings) {
            let own_sites = candidate
                .waits
                .iter()
                .filter_map(|suspect| suspect.site.filter(|_| is_by_site));
            let sites = Vec::from_iter(
                candidate
                    .points()
                    .filter_map(|id| self.site(id))
                    .chain(own_sites),
            );
            let mut near = sites.iter().filter_map(|site| defects.get(site)).flatten();
            let is_found = match is_by_site && candidate.is_cycle() {
                true => near.any(|defect| confirms(self.graph, defect, candidate)),
                false => near.next().is_some() || sites.iter().any(|site| noted.contains(site)),
            };
            match ending {
                _ if is_found => verdicts.bounded.extend(candidate.points()),
                Some(Ending::Dismissed(Dismissal::Refuted, _)) if hangs(candidate) => {
                    verdicts.bounded.extend(candidate.points())
                }
                None if !is_by_site => verdicts.bounded.extend(candidate.points()),
                None => {
                    let reason = self
                        .planner
                        .objection(candidate)
                        .unwrap_or("The same code was searched as other processes run it.");
                    self.dismiss(
                        candidate,
                        Dismissal::NotFoundWithinBounds,
                        reason,
                        &mut verdicts,
                    );
                }
                Some(Ending::Undecided) if sites.iter().any(|site| noted.contains(site)) => {
                    let reason = "Its search was cut short, as was that of an undecided result at the same wait.";
                    self.dismiss(
                        candidate,
                        Dismissal::NotFoundWithinBounds,
                        reason,
                        &mut verdicts,
                    );
                }
                Some(Ending::Undecided) => {
                    verdicts.unexamined.extend(candidate.points());
                    noted.extend(sites);
                    verdicts.undecided.extend(self.undecided(candidate));
                }
                Some(Ending::Unstarted) => {
                    verdicts.unexamined.extend(candidate.points());
                    let reason = "No run of the search gets through start-up.";
                    self.dismiss(
                        candidate,
                        Dismissal::NotFoundWithinBounds,
                        reason,
                        &mut verdicts,
                    );
                }
                Some(Ending::Dismissed(dismissal, reason)) => {
                    self.dismiss(candidate, *dismissal, reason, &mut verdicts)
                }
            }
        }
        verdicts
    }

    fn dismiss(
        &self,
        candidate: &Candidate,
        dismissal: Dismissal,
        reason: &str,
        verdicts: &mut Verdicts,
    ) {
        if dismissal != Dismissal::Refuted {
            verdicts.bounded.extend(candidate.points());
        }
        let location = self.location(candidate.waits[0].points[0]);
        verdicts
            .dismissed
            .extend(location.map(|location| Dismissed {
                location,
                dismissal,
                reason: format!("{reason} Suspected: {}.", self.suspicion(candidate)),
            }));
    }

    fn suspicion(&self, candidate: &Candidate) -> String {
        let waiters = Vec::from_iter(candidate.waits.iter().map(|suspect| self.waiter(suspect)));
        let ending = match (candidate.kind, waiters.len()) {
            (CandidateKind::Starvation(Cause::NoSender), _) => " forever, with no sender in sight",
            (CandidateKind::Starvation(_), _) => " forever",
            (_, 1) if candidate.classes.len() > 1 => " in a cycle",
            (_, 1) => " for itself or another instance",
            _ => ", each for the next",
        };
        waiters.join(" and ") + ending
    }

    fn waiter(&self, wait: &Suspect) -> String {
        let name = process_name(
            self.graph,
            self.sources,
            self.graph.point(wait.points[0]).class,
        );
        match self.own_site(wait) {
            Some(site) => format!(
                "{name} waits in {}",
                self.sources.function_name(site.function)
            ),
            None => format!("{name} waits"),
        }
    }

    fn own_site(&self, wait: &Suspect) -> Option<Site> {
        wait.site.or(self.site(wait.points[0]))
    }

    pub fn site(&self, id: PointId) -> Option<Site> {
        let point = self.graph.point(id);
        point.blame.or(self.graph.class(point.class).site())
    }

    fn location(&self, id: PointId) -> Option<Location> {
        self.sources.site(self.site(id)?)
    }

    fn undecided(&self, candidate: &Candidate) -> Option<Finding> {
        let (count, is_cycle) = (candidate.waits.len(), candidate.is_cycle());
        let mut participants: Vec<Participant> = Vec::new();
        for (index, (class, suspect)) in candidate.classes.iter().zip(&candidate.waits).enumerate()
        {
            let kind = self.graph.point(suspect.points[0]).kind;
            let wait = (self
                .own_site(suspect)
                .and_then(|site| Some((self.sources.site(site)?, site))))
            .map(|(location, site)| Wait {
                location,
                landmark: Landmark::of(self.sources, site),
                awaits: match kind {
                    PointKind::Receive if self.graph.skeleton.is_none() => "another task",
                    PointKind::Receive => "a message",
                    PointKind::Join if self.graph.skeleton.is_none() => "the end of other tasks",
                    _ => "an answer",
                }
                .into(),
                on: is_cycle.then_some((index + 1) % count),
                deadline: kind == PointKind::Request { is_timed: true },
                chain: Vec::new(),
            });
            let mut name = process_name(self.graph, self.sources, *class);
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
            } else if has_deadline {
                Rule::UnansweredCall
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
            test_plan: None,
            culprits: count,
        })
    }
}
