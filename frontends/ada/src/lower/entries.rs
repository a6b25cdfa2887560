//! Entry calls, requeues, and what serving a call does.
//!
//! After its arguments, a call holds the manner in which it was first made. The answer to it is `{ok, arguments}` with the arguments as they are then, `{raised,
//! exception}`, `down`, `gone` or `timeout`.

use std::rc::Rc;

use deadlock_model::{CallMode, Expr, Name, Prim, TaskOp, Var, WaitLimit};

use super::calls::{CopyBack, Supplied};
use super::code::{
    NIL, atom, element, equal, int, is_interrupt, lasting, myself, not, numbered, prim, truth,
    tuple, word,
};
use super::places::Lvalue;
use super::{Job, Lowerer};
use crate::semantics::{
    Call, PROGRAM_ERROR, Parameter, Placed, Profile, ScopeId, Shape, SubId, TASKING_ERROR, Target,
    TypeId,
};

/// A call that the function is serving.
#[derive(Clone)]
pub(super) struct Accepted<'a> {
    pub name: Name,
    pub call: Expr,
    profile: Rc<Profile<'a>>,
    parameters: Vec<Lvalue>,
    is_requeued: Var,
}

/// A call that has been made, and whose answer is still to be collected.
pub(super) struct Pending {
    pub channel: Expr,
    pub ticket: Expr,
    pub results: Vec<CopyBack>,
    /// The protected object whose barriers may depend on the length of the queue.
    pub counted: Option<(Lvalue, TypeId)>,
}

/// An entry of one task or protected object.
struct Queue {
    entry: SubId,
    owner: TypeId,
    object: Lvalue,
    index: Expr,
    is_external: bool,
}

pub(super) fn new_call(ticket: Expr, call_mode: CallMode, arguments: Vec<Expr>) -> Expr {
    tuple([
        myself(),
        ticket,
        word(call_mode),
        tuple(arguments),
        word(call_mode),
    ])
}

impl<'a> Lowerer<'a> {
    pub(super) fn entry_key(&self, entry: SubId, index: Expr) -> Expr {
        tuple([
            atom(self.names.text(self.names[entry].name)),
            numbered("entry", entry.0),
            index,
        ])
    }

    pub(super) fn family_index(&mut self, entry: SubId, index: Option<Placed<'a>>) -> Expr {
        match (self.names[entry].family(), index) {
            (Some(range), Some(index)) => {
                let ty = self.names.subtype(range);
                let position = self.chosen_position(index, ty);
                let position = self.within(position, ty);
                self.code.fix(position)
            }
            (Some(_), None) => Expr::Unknown,
            (None, _) => NIL,
        }
    }

    fn queue(&mut self, call: &Call<'a>, object: Option<Lvalue>) -> Option<Queue> {
        let Target::Sub(entry) = call.target else {
            return None;
        };
        let (owner, scope) = self
            .names
            .owner(entry)
            .filter(|_| self.names[entry].is_entry())?;
        let object = object.or_else(|| Some(self.prefix_place(call.object?).0));
        Some(Queue {
            entry,
            owner,
            is_external: object.is_some(),
            object: object.unwrap_or_else(|| self.frame(scope)),
            index: self.family_index(entry, call.index),
        })
    }

    fn is_task(&mut self, ty: TypeId) -> bool {
        matches!(self.names.shape(ty), Shape::Task)
    }

    /// The process or the address that has the queue.
    fn queue_owner(&mut self, queue: &Queue) -> Expr {
        if self.is_task(queue.owner) {
            self.process_of(&queue.object)
        } else {
            self.address_of(&queue.object)
        }
    }

    pub(super) fn submit_to(&mut self, entry: SubId, object: Lvalue, call: Expr) {
        let named = self.names.open_call(entry);
        if let Some(queue) = self.queue(&named, Some(object)) {
            self.submit(&queue, call, self.names[entry].declaration);
        }
    }

    fn submit(&mut self, queue: &Queue, call: Expr, at: Placed<'a>) {
        self.note_effect();
        let owner = self.queue_owner(queue);
        self.code.span = at.node.span;
        if queue.is_external && !self.is_task(queue.owner) {
            let links = self.links(
                self.names[queue.entry].declaration.env.scope,
                Some(&queue.object),
            );
            let enter = self.request(Job::Enter(queue.entry));
            self.code
                .call(enter, [vec![queue.index.clone(), call], links].concat());
        } else {
            let (channel, entry) = (
                self.channel(queue.owner),
                self.entry_key(queue.entry, queue.index.clone()),
            );
            self.code
                .task(TaskOp::Enqueue, [channel, owner, entry, call]);
        }
    }

    /// `None` if the call is not that of an entry.
    pub(super) fn begin_entry_call(
        &mut self,
        call: &Call<'a>,
        at: Placed<'a>,
        supplied: Supplied,
        call_mode: CallMode,
    ) -> Option<Pending> {
        let Some(mut queue) = self.queue(call, supplied.object) else {
            return self.begin_interface_call(call, at, call_mode);
        };
        queue.is_external = true;
        let (passed, ticket) = (
            self.pass(call, supplied.arguments),
            numbered("call", self.serial()),
        );
        self.submit(
            &queue,
            new_call(ticket.clone(), call_mode, passed.values),
            at,
        );
        let is_counted = !self.is_task(queue.owner) && self.counts_calls(queue.owner);
        Some(Pending {
            channel: self.channel(queue.owner),
            ticket,
            results: passed.results,
            counted: is_counted.then_some((queue.object, queue.owner)),
        })
    }

    pub(super) fn collect(&mut self, pending: &Pending, wait_limit: Expr) -> Expr {
        let operands = [pending.channel.clone(), pending.ticket.clone(), wait_limit];
        let Some((object, ty)) = &pending.counted else {
            return self.code.task(TaskOp::Collect, operands);
        };
        // A call that is taken back leaves a shorter queue, which may open a barrier.
        let answer = self.code.new_var(atom("timeout"));
        self.code.open_region();
        let given = self.code.task(TaskOp::Collect, operands);
        self.code.assign(answer, given);
        let cleanup = self.code.begin_cleanup();
        let past = self.code.only_if(equal(Expr::Var(answer), atom("timeout")));
        self.reconsider_barriers(object, *ty);
        self.code.place(past);
        self.code.end_cleanup(cleanup);
        Expr::Var(answer)
    }

    /// Raises what the entry raised, or copies its parameters back.
    pub(super) fn end_entry_call(&mut self, pending: &Pending, answer: Expr) {
        self.code
            .raise_if(equal(answer.clone(), atom("down")), atom(TASKING_ERROR));
        self.code
            .raise_if(equal(answer.clone(), atom("gone")), atom(PROGRAM_ERROR));
        let content = element(1, answer.clone());
        self.code
            .raise_if(equal(element(0, answer), atom("raised")), content.clone());
        for target in &pending.results {
            self.copy_back(target, element(target.position, content.clone()));
        }
    }

    pub(super) fn entry_call(
        &mut self,
        call: &Call<'a>,
        at: Placed<'a>,
        supplied: Supplied,
    ) -> Expr {
        if let Some(pending) = self.begin_entry_call(call, at, supplied, CallMode::Revocable) {
            let answer = self.collect(&pending, lasting(WaitLimit::Endless));
            self.end_entry_call(&pending, answer);
        }
        NIL
    }

    pub(super) fn count(&mut self, name: Placed<'a>) -> Expr {
        let call = self.names.entry_named(name, &Rc::default());
        let Some(queue) = call.and_then(|call| self.queue(&call, None)) else {
            return self.unmodelled(name.node, "This entry was not found.");
        };
        self.body.observations += 1;
        let (owner, entry) = (
            self.queue_owner(&queue),
            self.entry_key(queue.entry, queue.index),
        );
        self.code.task(TaskOp::Count, [owner, entry])
    }

    /// The arguments of a call, with what has been assigned to the places of its parameters.
    pub(super) fn current_arguments(
        &mut self,
        call: Expr,
        parameters: &[Parameter<'a>],
        places: &[Lvalue],
    ) -> Expr {
        let mut arguments = element(3, call);
        for (index, (parameter, place)) in (1..).zip(parameters.iter().zip(places)) {
            if self.is_copied_back(parameter) {
                arguments = prim(Prim::SetElement, [int(index), arguments, self.read(place)]);
            }
        }
        arguments
    }

    pub(super) fn requeue(&mut self, placed: Placed<'a>) {
        let Some(accepted) = self.body.accepted.last().cloned() else {
            return drop(self.unmodelled(placed.node, "This is outside any entry."));
        };
        let part = |index| element(index, accepted.call.clone());
        let call_mode = if placed.node.has("abort") {
            part(4)
        } else {
            word(CallMode::Firm)
        };
        let arguments = self.current_arguments(
            accepted.call.clone(),
            &accepted.profile.parameters,
            &accepted.parameters,
        );
        let call = tuple([part(0), part(1), call_mode, arguments, part(4)]);
        let target = self.names.entry_named(placed.part(0), &accepted.profile);
        if let Some(queue) = target.and_then(|target| self.queue(&target, None)) {
            self.submit(&queue, call, placed);
        } else {
            let target = self.names.designate(placed.part(0), &accepted.profile);
            if self
                .submit_through_interface(&target, placed, call)
                .is_none()
            {
                self.unmodelled(placed.node, "Its entry was not found.");
                return self.leave_body();
            }
        }
        self.code.assign(accepted.is_requeued, truth(true));
        self.leave_body();
    }

    /// Runs an accept statement's or an entry's body in its scope, and answers the call.
    pub(super) fn serve(
        &mut self,
        entry: SubId,
        call: Expr,
        scope: ScopeId,
        body: &'a crate::syntax::Node,
    ) {
        let profile = self.names.profile(entry);
        let values = (0..profile.parameters.len())
            .map(|index| element(index, element(3, call.clone())))
            .collect();
        let places = self.received(&profile, values);
        let accepted = Accepted {
            name: self.names[entry].name.name,
            call: call.clone(),
            parameters: self.bind_parameters(scope, body, places),
            profile,
            is_requeued: self.code.new_var(truth(false)),
        };
        self.code.open_region();
        let exit = self.code.exit();
        self.body.returns.push(exit);
        self.body.accepted.push(accepted.clone());
        self.region(scope, body, false);
        self.body.accepted.pop();
        self.body.returns.pop();
        self.code.place(exit.label);
        let cleanup = self.code.begin_cleanup();
        let (exception, past) = (
            cleanup.exception.clone(),
            self.code.only_if(not(Expr::Var(accepted.is_requeued))),
        );
        let failure = prim(
            Prim::Choose,
            [
                is_interrupt(exception.clone()),
                atom("down"),
                tuple([atom("raised"), exception.clone()]),
            ],
        );
        let success = tuple([
            atom("ok"),
            self.current_arguments(
                call.clone(),
                &accepted.profile.parameters,
                &accepted.parameters,
            ),
        ]);
        self.code.task(
            TaskOp::Reply,
            [
                call,
                prim(Prim::Choose, [equal(exception, NIL), success, failure]),
            ],
        );
        self.code.place(past);
        self.code.end_cleanup(cleanup);
    }
}
