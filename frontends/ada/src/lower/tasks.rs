//! Task objects and task bodies.

use deadlock_model::{Expr, Function, Name, TaskOp, Traits, WaitLimit};

use super::code::{NIL, atom};
use super::objects::Origin;
use super::places::Lvalue;
use super::subprograms::captured_names;
use super::{Header, Job, Lowerer};
use crate::semantics::{Placed, Region, TypeId};

/// The component of a task object that holds its process.
const PROCESS: &str = "'task";

impl<'a> Lowerer<'a> {
    /// What all operations on objects of a task or protected type have in common.
    pub(super) fn channel(&mut self, ty: TypeId) -> Expr {
        atom(format!("type#{}", self.names.root(ty).0))
    }

    pub(super) fn create_task(&mut self, place: &Lvalue, ty: TypeId, origin: &Origin<'a>) {
        let root = self.names.root(ty);
        let Some(scope) = self
            .names
            .components(root)
            .filter(|_| self.names.concurrent_body(root).is_some())
        else {
            let process = self.unmodelled(origin.name, "The body of this task was not scanned.");
            return self.write(&place.part(atom(PROCESS)), process);
        };
        let body = Expr::Closure(
            self.request(Job::TaskBody(root)),
            self.links(scope, Some(place)).into(),
        );
        let (channel, name) = (self.channel(root), atom(self.names.text(origin.name)));
        let process = self.code.task(
            TaskOp::Create,
            [
                channel,
                body,
                origin.master.clone(),
                origin.group.clone(),
                name,
            ],
        );
        self.write(&place.part(atom(PROCESS)), process);
    }

    pub(super) fn process_of(&mut self, task: &Lvalue) -> Expr {
        self.read(&task.part(atom(PROCESS)).exclusive())
    }

    pub(super) fn task_named(&mut self, name: Placed<'a>) -> Expr {
        let (task, _) = self.prefix_place(name);
        self.process_of(&task)
    }

    pub(super) fn abort(&mut self, tasks: Vec<Expr>) {
        self.note_effect();
        tasks
            .into_iter()
            .for_each(|task| drop(self.code.task(TaskOp::Abort, [task])));
        // It may have aborted itself.
        self.code.sleep(WaitLimit::Poll);
    }

    pub(super) fn task_body(&mut self, ty: TypeId) -> Function {
        let own = self
            .names
            .components(ty)
            .zip(self.names.concurrent_body(ty));
        let (declaration, body) = own.expect("a task is created only if it has a body");
        let name: Name = self.names[declaration].title;
        let header = Header {
            name,
            at: body.node.declared(),
            arity: 0,
            around: Some(declaration),
            traits: Traits::default(),
        };
        self.function(header, |this, _| {
            let scope = this
                .names
                .add_completion(Region::Frame, declaration, body.env);
            this.adopt_frame(scope);
            this.body.captured = captured_names(body.node);
            this.code.task(TaskOp::Dormant, []);
            // A task ends silently, whatever it raises.
            let (start, end) = (this.code.label(), this.code.label());
            this.region(scope, body.node, true);
            this.code.catch(start, end);
            this.code.place(end);
            NIL
        })
    }
}
