//! The part of the graph on which some of the code has a bearing.

use deadlock_model::{Callee, Expr, FunctionId, Instr};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::breadth_first;
use crate::{Candidate, ClassId, ContextId, PointId, SynchGraph};

pub struct Downstream<'g> {
    graph: &'g SynchGraph<'g>,
    contexts: Vec<bool>,
    classes: Vec<bool>,
}

impl SynchGraph<'_> {
    /// These functions and all that can call them, whose results may depend on them. Value flow does
    /// not follow every call that only computes, so the code is asked too.
    pub fn dependents(&self, is_source: impl Fn(FunctionId) -> bool) -> FxHashSet<FunctionId> {
        let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
        for id in self.program.function_ids() {
            let mut uses = |used: FunctionId| callers.entry(used).or_default().push(id);
            for instr in &self.program.function(id).code {
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(used) = **callee
                {
                    uses(used);
                }
                instr.walk_operands(&mut |expr| {
                    if let Expr::Closure(used, _) = expr {
                        uses(*used);
                    }
                });
            }
        }
        // A library function serves all code alike, so only its contexts tell who depends on what.
        let is_scanned = |id: &FunctionId| !self.program.function(*id).traits.library;
        let function = |id: ContextId| self.context(id).function;
        let entered = self.context_ids().filter(|id| is_source(function(*id)));
        let sources = self.program.function_ids().filter(|id| is_source(*id));
        let sources = sources.chain(self.callers_of(entered).map(function));
        let callers_of = |id| callers.get(&id).into_iter().flatten().copied();
        breadth_first(sources.filter(is_scanned), callers_of).collect()
    }

    /// The processes that run these functions, and those that they reach.
    pub fn downstream(&self, is_source: impl Fn(FunctionId) -> bool) -> Downstream<'_> {
        let mut reached = Downstream {
            graph: self,
            contexts: vec![false; self.contexts.len()],
            classes: vec![false; self.classes.len()],
        };
        let targets = |id: &PointId| &self.point(*id).targets;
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

    fn has_point(&self, id: PointId) -> bool {
        let point = self.graph.point(id);
        self.has_class(point.class) || self.contexts[point.context.0 as usize]
    }

    pub fn has_candidate(&self, candidate: &Candidate) -> bool {
        candidate.classes.iter().any(|class| self.has_class(*class))
            || candidate.points().any(|id| self.has_point(id))
    }
}
