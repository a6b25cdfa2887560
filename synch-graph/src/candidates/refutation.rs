//! Masticola's conditions: a cycle is a deadlock only if each of its waits can block, each is on a
//! different process, and no two of them Can't Happen Together (CHT).

use itertools::Itertools;

use super::{Candidate, Suspect};
use crate::{ClassId, Point, PointKind, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A start has completed before the new process takes its first request.
    CompletedBefore,
    /// One process starts both, and is done with one before it begins with the other.
    StartOrder,
    /// Both waits need the one process that has a certain name.
    OneInstance,
    /// A process is not the one that it has just started.
    DifferentInstances,
    /// The awaited process does not trap the signal that is sent first, so it ends at once.
    EndsAtSignal,
    /// Each handler that the request can select answers on all paths.
    Answered,
    /// Library code tells the starter when the start is over.
    Acknowledged,
    /// The awaited process is a library server, which stops as soon as it is free.
    StopsWhenFree,
}

impl SynchGraph<'_> {
    /// Why the waits of a cycle cannot all hold at once.
    pub(super) fn refute(&self, cycle: &Candidate) -> Option<Reason> {
        self.skeleton.as_ref()?;
        let is_late = |(wait, next): (&Suspect, &Suspect)| {
            let mut pairs = wait.points.iter().cartesian_product(&next.points);
            pairs.all(|(wait, next)| self.is_past_start(self.point(*wait), self.point(*next)))
        };
        if cycle.waits.len() > 1 && cycle.waits.iter().circular_tuple_windows().any(is_late) {
            return Some(Reason::CompletedBefore);
        }
        let mut pairs = cycle.waits.iter().array_combinations();
        pairs.find_map(|[a, b]| {
            let points = a.points.iter().cartesian_product(&b.points);
            let reasons =
                points.map(|(a, b)| self.cannot_happen_together(self.point(*a), self.point(*b)));
            reasons.reduce(Option::and).flatten()
        })
    }

    /// The CHT relation, for the points of two different processes.
    fn cannot_happen_together(&self, a: &Point, b: &Point) -> Option<Reason> {
        let (first, second) = (self.class(a.class), self.class(b.class));
        if first.identity().is_some() && first.identity() == second.identity() {
            return Some(Reason::OneInstance);
        }
        let starter = self.blocked_starter(a)?;
        (Some(starter) == self.blocked_starter(b)).then_some(Reason::StartOrder)
    }

    /// The one process that waits for this point's process to start whenever that is there.
    fn blocked_starter(&self, point: &Point) -> Option<ClassId> {
        let spawns = self.spawns_of(point.class).map(|point| self.point(point));
        let parent = spawns
            .clone()
            .map(|point| point.class)
            .all_equal_value()
            .ok()?;
        let is_awaited = |spawn: &Point| {
            let mut others = self
                .context(spawn.context)
                .points
                .iter()
                .map(|point| self.point(*point));
            others
                .any(|point| point.kind == PointKind::Start && point.limit == crate::Limit::Absent)
        };
        let is_starting = !point.is_late && self.class(point.class).is_acknowledged;
        (is_starting && self.class(parent).identity().is_some() && spawns.clone().all(is_awaited))
            .then_some(parent)
    }

    /// For a wait, and a wait of the process that it is on: whether the first is over by then.
    pub(super) fn is_past_start(&self, wait: &Point, next: &Point) -> bool {
        wait.kind == PointKind::Start && !next.is_early && self.class(next.class).is_acknowledged
    }

    /// Why the wait cannot be held up by anything that `target` waits for.
    pub(crate) fn cannot_block(&self, wait: &Point, target: ClassId) -> Option<Reason> {
        match wait.kind {
            PointKind::Start if target == wait.class => Some(Reason::DifferentInstances),
            PointKind::Join
                if !self.class(target).traps
                    && self.comes_with(wait, PointKind::Signal, target) =>
            {
                Some(Reason::EndsAtSignal)
            }
            _ => None,
        }
    }

    /// Whether the call that holds a wait also does this to the target.
    pub(crate) fn comes_with(&self, wait: &Point, kind: PointKind, target: ClassId) -> bool {
        let mut others = self.points_at(target).map(|pair| pair.1);
        others.any(|point| {
            point.kind == kind && (point.class, point.blame) == (wait.class, wait.blame)
        })
    }
}
