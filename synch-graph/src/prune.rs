//! Masticola's conditions: a cycle is a deadlock only if each of its waits can block, each is on a
//! different process, and no two of them can't happen together.

use crate::{ClassId, Point, PointKind, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A start has completed before the new process takes its first request.
    CompletedBefore,
    /// A process is not the one that it has just started.
    DifferentInstances,
    /// The awaited process does not trap the signal that is sent first, so it ends at once.
    EndsAtSignal,
}

impl SynchGraph<'_> {
    /// Whether library code ends a wait for a start. Each wait on the way there is a candidate itself.
    pub(crate) fn is_always_acknowledged(&self, wait: &Point) -> bool {
        let acknowledges = |class: &ClassId| {
            let early = || {
                self.points_of(*class)
                    .map(|(_, point)| point)
                    .filter(|point| point.is_early)
            };
            early().any(|point| point.kind == PointKind::Reply && point.blame.is_none())
                && early().all(|point| point.kind != PointKind::Idle)
        };
        wait.kind == PointKind::Start && wait.targets.iter().all(acknowledges)
    }

    /// Why the wait cannot be held up by anything that `target` waits for.
    pub(crate) fn cannot_block(&self, wait: &Point, target: ClassId) -> Option<Reason> {
        let is_signalled = || {
            self.points_at(target).any(|(_, other)| {
                other.kind == PointKind::Signal
                    && other.class == wait.class
                    && other.blame == wait.blame
            })
        };
        match wait.kind {
            PointKind::Start if target == wait.class => Some(Reason::DifferentInstances),
            PointKind::Join if !self.class(target).traps && is_signalled() => {
                Some(Reason::EndsAtSignal)
            }
            _ => None,
        }
    }
}

/// The CHT relation, for a wait and a wait of the process that it waits for.
pub(crate) fn cannot_happen_together(wait: &Point, next: &Point) -> bool {
    wait.kind == PointKind::Start && !next.is_early
}
