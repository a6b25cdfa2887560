//! Finds the bodies that may be used before they are elaborated, which raises `Program_Error`.

use deadlock_model::{Expr, Instr, TaskOp};
use rustc_hash::FxHashSet;

use super::reach::{direct_callees, task_ops};
use super::{Job, Lowerer};
use crate::semantics::{Placed, ScopeId, Shape, SubKind, TypeId};

/// What elaborating a declarative part or a program does, as far as its order matters.
#[derive(Clone)]
pub(super) enum Event<'a> {
    Runs(Job),
    Completes(Placed<'a>),
}

impl<'a> Lowerer<'a> {
    /// Notes what the code since a position runs.
    pub(super) fn note_runs(&mut self, start: usize) {
        let used = self.used_by(self.code.since(start));
        self.body.events.extend(used.into_iter().map(Event::Runs));
    }

    /// The tasks of a package start at the end of its body.
    pub(super) fn note_activation(&mut self, package: ScopeId) {
        for scope in [Some(package), self.names.body_of(package)]
            .into_iter()
            .flatten()
        {
            for object in self.names.objects_of(scope) {
                let ty = self.names.object_type(object);
                self.note_tasks(ty);
            }
        }
    }

    fn note_tasks(&mut self, ty: TypeId) {
        if !self.names.contents(ty).tasks {
            return;
        }
        for part in self.names.types_within(ty) {
            if let Shape::Task = self.names.shape(part) {
                let root = self.names.root(part);
                self.body.events.push(Event::Runs(Job::TaskBody(root)));
            }
        }
    }

    /// A task's body counts where it is activated, and a subprogram where it is called directly.
    fn used_by(&self, code: &[Instr]) -> Vec<Job> {
        let mut used = Vec::from_iter(direct_callees(code));
        if task_ops(code).any(|op| op == TaskOp::Activate) {
            for instr in code {
                instr.walk_operands(&mut |expr| {
                    if let Expr::Closure(function, _) = expr {
                        used.push(*function);
                    }
                });
            }
        }
        used.iter()
            .map(|function| self.jobs[function.0 as usize])
            .collect()
    }

    pub(super) fn count_early_uses(&mut self) {
        for events in std::mem::take(&mut self.suspicions.elaborations) {
            let (mut seen, mut reached) = (FxHashSet::default(), FxHashSet::default());
            let mut open = Vec::new();
            for event in events {
                let body = match event {
                    Event::Runs(job) => {
                        open.push(job);
                        continue;
                    }
                    Event::Completes(body) => body,
                };
                while let Some(job) = open.pop() {
                    let Some(index) = self
                        .jobs
                        .get_index_of(&job)
                        .filter(|number| seen.insert(*number))
                    else {
                        continue;
                    };
                    reached.extend(self.body_of_job(job).map(Placed::key));
                    let function = self.functions[index].as_ref();
                    open.extend(
                        function
                            .iter()
                            .flat_map(|function| self.used_by(&function.code)),
                    );
                }
                if reached.contains(&body.key()) {
                    let detail =
                        "It may be used before this body is elaborated, which is not checked.";
                    self.names.gap(body.node.declared(), detail);
                }
            }
        }
    }

    fn body_of_job(&mut self, job: Job) -> Option<Placed<'a>> {
        match job {
            Job::Sub(sub) => match self.names[sub].kind {
                SubKind::Body(body) => Some(body),
                _ => None,
            },
            Job::TaskBody(ty) => self.names.concurrent_body(ty),
            _ => None,
        }
    }
}
