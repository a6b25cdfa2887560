//! A select or a requeue on an operation of an interface, which only the tag shows to be an entry.

use std::rc::Rc;

use deadlock_model::{CallMode, Expr, Function, TaskOp};

use super::code::{NIL, atom, element, numbered, tuple};
use super::entries::{Pending, new_call};
use super::places::Lvalue;
use super::{Header, Job, Lowerer};
use crate::semantics::{Call, Placed, Profile, SubId, Target, TypeId};

impl<'a> Lowerer<'a> {
    fn submitter_for(&mut self, target: &Call<'a>) -> Option<Job> {
        let Target::Sub(sub) = target.target else {
            return None;
        };
        let is_prefixed = self.names.controlling(sub)?.0 == 0;
        match self.dispatcher_for(sub, target)? {
            Job::Dispatch(root, ty) if is_prefixed => Some(Job::Submit(root, ty)),
            _ => None,
        }
    }

    /// `None` if the target does not dispatch.
    pub(super) fn submit_through_interface(
        &mut self,
        target: &Call<'a>,
        at: Placed<'a>,
        call: Expr,
    ) -> Option<()> {
        let job = self.submitter_for(target)?;
        let (object, _) = self.prefix_place(target.arguments.first()?.placed()?);
        let (address, function) = (self.address_of(&object), self.request(job));
        self.note_effect();
        self.code.span = at.node.span;
        self.code.call(function, vec![address, call]);
        Some(())
    }

    pub(super) fn begin_interface_call(
        &mut self,
        call: &Call<'a>,
        at: Placed<'a>,
        call_mode: CallMode,
    ) -> Option<Pending> {
        self.submitter_for(call)?;
        let without_object = Call {
            arguments: call.arguments[1..].to_vec(),
            profile: Rc::new(Profile {
                parameters: call.profile.parameters[1..].to_vec(),
                result: None,
            }),
            ..call.clone()
        };
        let (passed, ticket) = (
            self.pass(&without_object, Vec::new()),
            numbered("call", self.serial()),
        );
        self.submit_through_interface(
            call,
            at,
            new_call(ticket.clone(), call_mode, passed.values),
        )?;
        Some(Pending {
            channel: atom("interface"),
            ticket,
            results: passed.results,
            counted: None,
        })
    }

    /// Its parameters are the object and the call. A procedure answers at once.
    pub(super) fn submitter(&mut self, root: SubId, ty: TypeId) -> Function {
        let profile = self.names.profile(root);
        self.function(
            Header::hidden(self.names[root].name, 2, None),
            |this, values| {
                let (object, call) = (Lvalue::at(values[0].clone()), values[1].clone());
                let reply = |this: &mut Self, arguments| {
                    this.code.task(
                        TaskOp::Reply,
                        [call.clone(), tuple([atom("ok"), arguments])],
                    );
                };
                let case = |this: &mut Self, sub: SubId| {
                    if this.names[sub].is_entry() {
                        return this.submit_to(sub, object.clone(), call.clone());
                    }
                    let arguments = (1..profile.parameters.len())
                        .map(|index| element(index - 1, element(3, call.clone())));
                    let places = this.received(
                        &profile,
                        [values[0].clone()].into_iter().chain(arguments).collect(),
                    );
                    this.call_overriding(sub, &places);
                    let arguments = this.current_arguments(
                        call.clone(),
                        &profile.parameters[1..],
                        &places[1..],
                    );
                    reply(this, arguments);
                };
                this.switch_on_tag(&object, (root, ty), case, reply);
                NIL
            },
        )
    }
}
