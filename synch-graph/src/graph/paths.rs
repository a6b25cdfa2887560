//! Walks along the control edges of the graph.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{ClassId, ContextId, PointId, PointKind, Step, SynchGraph};

impl SynchGraph<'_> {
    /// These contexts and all that can call them, nearest first.
    pub fn callers_of(
        &self,
        contexts: impl IntoIterator<Item = ContextId>,
    ) -> impl Iterator<Item = ContextId> {
        breadth_first(contexts, |id| {
            self.context(id).callers.iter().map(|caller| caller.0)
        })
    }

    /// These contexts and all that they can call, nearest first.
    pub fn callees_of(
        &self,
        contexts: impl IntoIterator<Item = ContextId>,
    ) -> impl Iterator<Item = ContextId> {
        breadth_first(contexts, |id| self.context(id).callees())
    }

    pub fn callees_at(&self, (id, label): Step) -> impl Iterator<Item = ContextId> {
        let calls = &self.context(id).calls;
        let later = calls[calls.partition_point(|call| call.0 < label)..].iter();
        later
            .take_while(move |call| call.0 == label)
            .map(|call| call.1)
    }

    /// These classes and all that they can start.
    pub fn descendants(
        &self,
        classes: impl IntoIterator<Item = ClassId>,
    ) -> impl Iterator<Item = ClassId> {
        breadth_first(classes, |class| {
            let spawns = self
                .points_of(class)
                .filter(|(_, point)| point.kind == PointKind::Spawn);
            spawns.flat_map(|(_, point)| point.targets.iter().copied())
        })
    }

    pub fn spawns_of(&self, class: ClassId) -> impl Iterator<Item = PointId> + Clone {
        self.points_at(class)
            .filter(|(_, point)| point.kind == PointKind::Spawn)
            .map(|(id, _)| id)
    }

    /// Whether the class waits for work, so that somebody must have started it beforehand.
    pub fn is_service(&self, class: ClassId) -> bool {
        !self.class(class).names.is_empty()
            || self
                .points_of(class)
                .any(|(_, point)| matches!(point.kind, PointKind::Serve | PointKind::Idle))
    }
}

pub(crate) fn breadth_first<T: Copy + Eq + std::hash::Hash, I: Iterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    neighbours: impl Fn(T) -> I,
) -> impl Iterator<Item = T> {
    let mut seen = FxHashSet::default();
    let mut queue: VecDeque<T> = starts
        .into_iter()
        .filter(|start| seen.insert(*start))
        .collect();
    std::iter::from_fn(move || {
        let next = queue.pop_front()?;
        queue.extend(neighbours(next).filter(|other| seen.insert(*other)));
        Some(next)
    })
}
