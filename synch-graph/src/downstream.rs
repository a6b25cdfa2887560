//! The part of the graph on which some of the code has a bearing.

use deadlock_model::FunctionId;

use crate::{Candidate, ClassId, ContextId, PointId, PointKind, SynchGraph};

/// How the code's bearing passes from one process to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    Starts,
    StartsAndMessages,
}

pub struct Downstream<'g> {
    graph: &'g SynchGraph<'g>,
    contexts: Vec<bool>,
    classes: Vec<bool>,
}

impl SynchGraph<'_> {
    pub fn context_ids(&self) -> impl Iterator<Item = ContextId> + use<> {
        (0..self.contexts.len() as u32).map(ContextId)
    }

    /// The processes that run these functions, and those that they reach.
    pub fn downstream(
        &self,
        is_source: impl Fn(FunctionId) -> bool,
        bearing: Bearing,
    ) -> Downstream<'_> {
        let mut reached = Downstream {
            graph: self,
            contexts: vec![false; self.contexts.len()],
            classes: vec![false; self.classes.len()],
        };
        let targets = |id: &PointId| {
            let point = self.point(*id);
            let counts = point.kind == PointKind::Spawn || bearing == Bearing::StartsAndMessages;
            point.targets.iter().filter(move |_| counts)
        };
        let sources = (self.context_ids()).filter(|id| is_source(self.context(*id).function));
        let mut open: Vec<ClassId> = Vec::new();
        for id in self.callees_of(sources) {
            let context = self.context(id);
            reached.contexts[id.0 as usize] = true;
            open.push(context.class);
            open.extend(context.points.iter().flat_map(targets));
        }
        // All clients are one class, so only their contexts tell them apart.
        while let Some(class) = open.pop() {
            let is_new = class != ClassId::CLIENT && !reached.classes[class.0 as usize];
            if is_new {
                reached.classes[class.0 as usize] = true;
                open.extend(self.class(class).points.iter().flat_map(targets));
            }
        }
        reached
    }
}

impl Downstream<'_> {
    pub fn has_class(&self, class: ClassId) -> bool {
        self.classes[class.0 as usize]
    }

    pub fn has_point(&self, id: PointId) -> bool {
        let point = self.graph.point(id);
        self.has_class(point.class) || self.contexts[point.context.0 as usize]
    }

    pub fn has_candidate(&self, candidate: &Candidate) -> bool {
        candidate.classes.iter().any(|class| self.has_class(*class))
            || candidate
                .waits
                .iter()
                .flatten()
                .any(|id| self.has_point(*id))
    }
}
