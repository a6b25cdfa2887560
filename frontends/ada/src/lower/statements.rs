//! Sequential statements.

use deadlock_model::{Expr, Name, TaskOp};

use super::Lowerer;
use super::code::{Exit, NIL, atom};
use super::time::lasting_for;
use crate::semantics::{Meaning, PROGRAM_ERROR, Placed, Region, TypeId, Want};
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy)]
pub(super) struct Label {
    name: Name,
    exit: Exit,
    /// The count of effects where it stands, once that place has been passed.
    effects: Option<u32>,
}

impl<'a> Lowerer<'a> {
    /// One statement, or a sequence.
    pub(super) fn statement(&mut self, placed: Placed<'a>) {
        let node = placed.node;
        self.code.span = node.span;
        let is_compound = |part: &Node| {
            matches!(
                part.kind,
                Kind::Statements
                    | Kind::Handled
                    | Kind::Alternative
                    | Kind::Branch
                    | Kind::Declarations
            )
        };
        if node.kind != Kind::Statements
            && node.is_damaged
            && !node
                .children
                .iter()
                .any(|part| part.is_damaged && is_compound(part))
        {
            self.unmodelled(node, "");
            return;
        }
        match node.kind {
            Kind::Statements => self.sequence(placed),
            Kind::NullStatement | Kind::Word => {}
            Kind::Pragma => _ = self.names.count_policy(node),
            Kind::Label => {
                if let Some(label) = self
                    .body
                    .labels
                    .iter_mut()
                    .rfind(|label| label.name == node.part(0).name)
                {
                    label.effects = Some(self.body.effects);
                    self.code.place(label.exit.label);
                }
            }
            Kind::AssignmentStatement => drop(self.with_temporaries(|this| {
                this.assignment(placed.part(0), placed.part(1));
                this.note_time_assignment(placed.part(0), Some(placed.part(1)));
                NIL
            })),
            Kind::ProcedureCallStatement => drop(self.with_temporaries(|this| {
                this.procedure_call(placed.part(0));
                NIL
            })),
            Kind::IfStatement => self.if_chain(placed, Self::branch),
            Kind::CaseStatement => self.case(placed, Self::branch),
            Kind::LoopStatement => self.loop_statement(placed),
            Kind::BlockStatement => {
                let name = node.child(Kind::LoopLabel).map(|label| label.part(0));
                let scope = self.names.add_scope(Region::Block, Some(placed.env), name);
                self.region(scope, node, false);
            }
            Kind::ExitStatement => self.exit_statement(placed),
            Kind::GotoStatement => self.goto(node),
            Kind::SimpleReturnStatement => {
                if let Some(((result, ty), value)) = self.body.result.zip(node.parts().next()) {
                    let value = self.with_temporaries(|this| this.owned(placed.with(value), ty));
                    self.code.assign(result, value);
                }
                self.leave_body();
            }
            Kind::ExtendedReturnStatement => self.extended_return(placed),
            Kind::Raise => self.raise_statement(placed),
            Kind::Delay => self.delay(placed),
            Kind::AbortStatement => {
                let tasks: Vec<Expr> = node
                    .parts()
                    .map(|name| self.task_named(placed.with(name)))
                    .collect();
                self.code.span = node.span;
                self.abort(tasks);
            }
            Kind::RequeueStatement => self.requeue(placed),
            Kind::AcceptStatement => self.accept_statement(placed),
            Kind::SelectiveAccept => self.selective_accept(placed),
            Kind::LimitedCall => self.limited_call(placed),
            Kind::AsynchronousSelect => self.asynchronous_select(placed),
            _ => drop(self.unmodelled(node, "This statement is not modelled.")),
        }
    }

    fn branch(&mut self, placed: Placed<'a>) {
        self.body.branchings += 1;
        self.statement(placed);
        self.body.branchings -= 1;
    }

    fn sequence(&mut self, placed: Placed<'a>) {
        let outer = self.body.labels.len();
        for label in placed.node.all(Kind::Label) {
            self.body.labels.push(Label {
                name: label.part(0).name,
                exit: self.code.exit(),
                effects: None,
            });
        }
        let in_use = self.code.vars_in_use();
        let mut labels = Vec::new();
        for child in &placed.node.children {
            if child.kind == Kind::Label {
                self.statement(placed.with(child));
                labels.push(child.part(0));
                continue;
            }
            labels.extend(child.child(Kind::LoopLabel).map(|name| name.part(0)));
            self.labelled(&std::mem::take(&mut labels), |this| {
                this.statement(placed.with(child))
            });
            self.code.release_vars(in_use);
        }
        self.labelled(&labels, |_| {});
        self.body.labels.truncate(outer);
    }

    fn goto(&mut self, node: &Node) {
        let Some(&label) = self
            .body
            .labels
            .iter()
            .rfind(|label| label.name == node.part(0).name)
        else {
            return drop(self.unmodelled(node, "Its label was not found."));
        };
        // A jump back over code that only looks is a turn of a polling loop.
        if label.effects == Some(self.body.effects) {
            self.code.task(TaskOp::Spin, []);
        }
        self.code.leave(label.exit);
    }

    pub(super) fn delay(&mut self, placed: Placed<'a>) {
        let length = self.delay_length(placed);
        self.code.span = placed.node.span;
        let wait_limit = self.length_of(placed);
        self.note_sleep(placed);
        self.code
            .task(TaskOp::Sleep, [lasting_for(wait_limit, length)]);
        self.body.observations += 1;
    }

    pub(super) fn procedure_call(&mut self, name: Placed<'a>) {
        match self.names.meaning(name, Want::Statement) {
            Meaning::Call(mut call) => {
                call.is_statement = true;
                self.call(*call, name, Default::default());
            }
            Meaning::Expression => drop(self.value(name, TypeId::UNKNOWN)),
            _ => drop(self.unmodelled(name.node, "No declaration was found that suits this call.")),
        }
    }

    fn exit_statement(&mut self, placed: Placed<'a>) {
        let name = placed
            .node
            .parts_before("when")
            .next()
            .map(|name| name.name);
        let own = self
            .body
            .loops
            .iter()
            .rfind(|pair| name.is_none_or(|name| pair.0 == name));
        let Some(&(_, exit)) = own else {
            return drop(self.unmodelled(placed.node, "Its loop was not found."));
        };
        let stays = placed.after("when").map(|condition| {
            let condition = self.condition(condition);
            self.code.only_if(condition)
        });
        self.code.leave(exit);
        stays.into_iter().for_each(|stays| self.code.place(stays));
    }

    /// Returns from the innermost subprogram, entry body or accept statement.
    pub(super) fn leave_body(&mut self) {
        if let Some(&exit) = self.body.returns.last() {
            self.code.leave(exit);
        }
    }

    fn extended_return(&mut self, placed: Placed<'a>) {
        let scope = self.names.add_scope(Region::Block, Some(placed.env), None);
        let (Some(object), Some((result, _))) = (
            self.names.declare_objects(scope, placed.node.part(0)).pop(),
            self.body.result,
        ) else {
            return drop(self.unmodelled(placed.node, "This statement is not modelled."));
        };
        let ty = self.names.object_type(object);
        if self.names.contents(ty).tasks {
            self.unmodelled(
                placed.node.part(0),
                "Tasks in the result of a function are not modelled.",
            );
        }
        let controlled = self.elaborate_object(object);
        let (start, exit) = (self.code.label(), self.code.exit());
        self.body.returns.push(exit);
        self.handled(
            Placed {
                env: scope.env(),
                ..placed
            },
            None,
        );
        self.body.returns.pop();
        if let Some((place, ty)) = controlled {
            self.on_exception(start, |this| this.finalize(&place, ty));
        }
        self.code.place(exit.label);
        let place = self.object_place(object);
        let value = self.read(&place);
        self.code.assign(result, value);
        self.leave_body();
    }

    pub(super) fn raise_statement(&mut self, placed: Placed<'a>) {
        placed
            .after("with")
            .into_iter()
            .for_each(|message| self.evaluate(message));
        let exception = match (placed.node.parts().next(), self.body.handled.last()) {
            (Some(name), _) => atom(self.exception_named(placed.with(name)).0),
            (None, Some(handled)) => Expr::Var(*handled),
            (None, None) => atom(PROGRAM_ERROR),
        };
        self.suspicions.raisers.push(self.functions.len());
        self.code.raise(exception);
    }
}
