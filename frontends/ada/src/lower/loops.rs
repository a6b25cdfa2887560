//! Loops, and which of them only wait.

use deadlock_model::{Expr, Instr, Op, OpenLoop, Prim, TaskOp, Var, WaitLimit};

use super::Lowerer;
use super::code::{int, not, prim, truth};
use super::places::Lvalue;
use super::reach::task_ops;
use crate::library;
use crate::semantics::{Call, Env, Mode, Placed, Region, Role, Shape, SubId, TypeId};
use crate::syntax::{Kind, Node};

/// Whether a turn of a loop does more than look.
pub(super) struct Turn {
    /// Tells it as the turn runs, if the loop has branches.
    has_acted: Option<Var>,
    branchings: u32,
    always_acts: bool,
}

fn may_be_aborted(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::Op {
            op: Op::Task(_),
            ..
        } | Instr::Call { .. }
    )
}

/// Whether it accepts calls, and waits for them without a limit.
fn serves(body: &Node) -> bool {
    let is_timeout = |node: &Node| node.part(0).kind == Kind::Delay;
    let polls = |node: &Node| {
        node.kind == Kind::SelectiveAccept && (node.has("else") || node.parts().any(is_timeout))
    };
    body.contains(|node| node.kind == Kind::AcceptStatement) && !body.contains(polls)
}

impl<'a> Lowerer<'a> {
    pub(super) fn loop_statement(&mut self, placed: Placed<'a>) {
        let node = placed.node;
        let (name, exit) = (
            node.child(Kind::LoopLabel).map(|label| label.part(0)),
            self.code.exit(),
        );
        let body = node.child(Kind::Statements).unwrap_or(node.last());
        self.body
            .loops
            .push((name.map(|name| name.name).unwrap_or_default(), exit));
        let env = name.map_or(placed.env, |name| {
            self.names
                .add_scope(Region::Block, Some(placed.env), Some(name))
                .env()
        });
        let placed = Placed { env, ..placed };
        match node.child(Kind::Iteration) {
            Some(iteration) => self.iterate(placed.with(iteration), |this, env, _| {
                this.statement(Placed { node: body, env })
            }),
            None if node.has("for") => {
                drop(self.unmodelled(node.part(0), "This kind of loop is not modelled."))
            }
            None => self.open_loop(placed, body),
        }
        self.body.loops.pop();
        self.code.place(exit.label);
    }

    fn open_loop(&mut self, placed: Placed<'a>, body: &'a Node) {
        self.forget_release_times(placed, body);
        let start = self.code.position();
        let (head, before) = (
            self.code.label(),
            (self.body.observations, self.body.effects),
        );
        let branches = |node: &Node| matches!(node.kind, Kind::IfStatement | Kind::CaseStatement);
        let has_acted = (body.contains(branches)).then(|| self.code.new_var(truth(false)));
        self.body.turns.push(Turn {
            has_acted,
            branchings: self.body.branchings,
            always_acts: false,
        });
        let end = placed.after("while").map(|condition| {
            let condition = self.condition(condition);
            self.code.only_if(condition)
        });
        self.statement(placed.with(body));
        let leaves = |node: &Node| {
            matches!(
                node.kind,
                Kind::ExitStatement
                    | Kind::SimpleReturnStatement
                    | Kind::ExtendedReturnStatement
                    | Kind::GotoStatement
                    | Kind::RequeueStatement
            )
        };
        let observes = self.body.observations > before.0
            || !body.contains(|node| node.kind == Kind::AssignmentStatement);
        let keyword = placed.node.word("while").or(placed.node.word("loop"));
        self.code.span = keyword.unwrap_or(placed.node).span;
        let is_endless = end.is_none() && !body.contains(leaves);
        let may_end = !is_endless || body.contains(|node| node.kind == Kind::Raise);
        if !self.code.since(start).iter().any(may_be_aborted) && observes {
            self.suspicions.bare_loops.push(self.code.span);
        }
        let is_constant = placed
            .after("while")
            .is_some_and(|placed| self.names.static_integer(placed).is_some());
        self.loops.push(OpenLoop {
            span: placed.node.span,
            is_meant_to_end: !is_endless
                && (!is_constant || body.contains(leaves))
                && !serves(body),
        });
        let may_rest = self.body.turns.pop().is_some_and(|turn| !turn.always_acts);
        let has_acted = has_acted.filter(|_| self.body.effects > before.1);
        // The models wait only at entries.
        let waits = may_end && observes && may_rest && !self.body.is_in_model;
        if waits {
            let busy = has_acted.map(|var| self.code.only_if(not(Expr::Var(var))));
            self.code.task(TaskOp::Spin, []);
            if let Some(busy) = busy {
                self.code.jump(head);
                self.code.place(busy);
            }
        }
        if is_endless && (!waits || has_acted.is_some()) {
            // Other tasks must get their turn, and an abort its chance.
            self.code.sleep(WaitLimit::Endless);
        }
        self.code.jump(head);
        end.into_iter().for_each(|end| self.code.place(end));
    }

    /// The code here does more than look, so a turn that gets here is no wait.
    pub(super) fn note_effect(&mut self) {
        self.body.effects += 1;
        for turn in &mut self.body.turns {
            turn.always_acts |= turn.branchings == self.body.branchings;
            if let Some(has_acted) = turn.has_acted.filter(|_| !turn.always_acts) {
                self.code.assign(has_acted, truth(true));
            }
        }
    }

    /// The model aborts a task in any loop that waits, and GNAT only where it enters the run-time system.
    pub(super) fn count_bare_loops(&mut self) {
        let mut ops =
            (self.functions.iter().flatten()).flat_map(|function| task_ops(&function.code));
        if !self.suspicions.bare_loops.is_empty()
            && ops.any(|op| matches!(op, TaskOp::Abort | TaskOp::Arm))
        {
            for span in std::mem::take(&mut self.suspicions.bare_loops) {
                self.names
                    .gap_at(span, "An abort may never take effect in this loop.");
            }
        }
    }

    /// Lowers the body once, for each position from one bound to the other.
    pub(super) fn count_through(
        &mut self,
        (low, high): (Expr, Expr),
        is_reversed: bool,
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let (first, last, step) = if is_reversed {
            (high, low, -1)
        } else {
            (low, high, 1)
        };
        let (position, last) = (self.code.new_var(first), self.code.fix(last));
        let (current, head) = (Expr::Var(position), self.code.label());
        let order = if is_reversed {
            [current.clone(), last]
        } else {
            [last, current.clone()]
        };
        let end = self.code.only_if(not(prim(Prim::Less, order)));
        body(self, current.clone());
        self.code
            .assign(position, prim(Prim::Add, [current, int(step)]));
        self.code.jump(head);
        self.code.place(end);
    }

    /// Lowers the body in the scope of a loop parameter, and gives it the position.
    pub(super) fn iterate(&mut self, iteration: Placed<'a>, body: impl Fn(&mut Self, Env, Expr)) {
        let (node, subject) = (
            iteration.node,
            iteration
                .after("of")
                .or(iteration.after("in"))
                .unwrap_or(iteration),
        );
        let scope = self
            .names
            .add_scope(Region::Block, Some(iteration.env), None);
        let is_reversed = node.has("reverse");
        let turn = |this: &mut Self, place: Lvalue, ty: TypeId, position: Expr| {
            let role = if node.has("of") {
                Role::Variable
            } else {
                Role::Constant
            };
            let parameter = this.names.add_implicit(scope, node.part(0), role, ty);
            this.bind(parameter, place);
            let filter = Placed {
                env: scope.env(),
                ..iteration
            }
            .after("when")
            .map(|filter| {
                let condition = this.condition(filter);
                this.code.only_if(condition)
            });
            body(this, scope.env(), position);
            filter.into_iter().for_each(|past| this.code.place(past));
        };
        let ty = self.names.type_of(subject);
        if !node.has("of")
            && (self.names.is_range(subject)
                || !matches!(self.names.shape(ty), Shape::Record | Shape::Foreign))
        {
            let ty = self.names.subtype(subject);
            self.elaborate_indication(subject);
            let bounds = self.subtype_bounds(ty);
            return self.count_through(bounds, is_reversed, |this, position| {
                let value = this.value_at(position.clone(), ty);
                let is_member = this.satisfies_predicates(&value, ty);
                let past = (is_member != truth(true)).then(|| this.code.only_if(is_member));
                turn(this, Lvalue::Value(value), ty, position);
                past.into_iter().for_each(|past| this.code.place(past));
            });
        }
        // `for C in X.Iterate` goes through the same positions as `for E of X`.
        let is_by_cursor = !node.has("of") && subject.node.kind == Kind::SelectedComponent;
        if !node.has("of") && !is_by_cursor {
            self.unmodelled(subject.node, "What this loop goes through is not modelled.");
        }
        let subject = if is_by_cursor {
            subject.part(0)
        } else {
            subject
        };
        let (whole, ty) = self.prefix_place(subject);
        let whole = match whole {
            Lvalue::Memory(address, access) => Lvalue::Memory(self.code.fix(address), access),
            Lvalue::Value(value) => Lvalue::Value(self.code.fix(value)),
            local => local,
        };
        let (items, items_type, bounds) = self.sequence_of(whole.clone(), ty, subject);
        let container = self.names.root(ty);
        let turn = |this: &mut Self, place, ty, position| {
            this.body.iterated.push(container);
            turn(this, place, ty, position);
            this.body.iterated.pop();
        };
        if is_by_cursor {
            let (cursor, owner) = (self.names.cursor_of(ty), self.address_of(&whole));
            return self.count_through(bounds, is_reversed, |this, position| {
                let fields = this
                    .names
                    .fields(cursor)
                    .into_iter()
                    .map(|field| this.key(field));
                let parts = fields
                    .zip([owner, position.clone()])
                    .flat_map(<[Expr; 2]>::from);
                turn(
                    this,
                    Lvalue::Value(Expr::Map(parts.collect())),
                    cursor,
                    position,
                );
            });
        }
        let (element, dimensions) = (
            self.names.element(items_type),
            self.names.indexes(items_type).len(),
        );
        self.count_through(bounds, is_reversed, |this, position| {
            let item = items.part(position.clone());
            this.for_elements(&item, dimensions - 1, is_reversed, &|this, item| {
                turn(this, item.clone(), element, position.clone())
            });
        });
    }

    /// Changing a container inside a loop over it raises `Program_Error`.
    pub(super) fn count_tampering(&mut self, sub: SubId, call: &Call<'a>, at: Placed<'a>) {
        let first = call.profile.parameters.first();
        if let Some(first) = first.filter(|parameter| parameter.mode != Mode::In)
            && self.names.is_built_in(self.names[sub].name)
            && self.body.iterated.contains(&self.names.root(first.ty))
        {
            self.names.gap(
                at.node,
                "Whether this tampers with the loop's container is not checked.",
            );
        }
    }

    /// The array that a loop goes through, its type, and the positions that count.
    fn sequence_of(
        &mut self,
        whole: Lvalue,
        ty: TypeId,
        subject: Placed<'a>,
    ) -> (Lvalue, TypeId, (Expr, Expr)) {
        if let Shape::Array(_) | Shape::Foreign = self.names.shape(ty) {
            let bounds = self.bounds_at(&whole);
            return (whole, ty, bounds);
        }
        match [library::ITEMS, library::LENGTH].map(|name| self.names.model_field(ty, name)) {
            [Some(items), Some(length)] => {
                let length = self.read(&whole.part(self.key(length)));
                (
                    whole.part(self.key(items)),
                    self.names.object_type(items),
                    (int(1), length),
                )
            }
            _ => {
                self.names
                    .gap(subject.node, "What this loop goes through is not modelled.");
                (
                    Lvalue::Value(Expr::Unknown),
                    TypeId::UNKNOWN,
                    (int(1), Expr::Unknown),
                )
            }
        }
    }

    pub(super) fn quantified(&mut self, placed: Placed<'a>) -> Expr {
        let is_universal = placed.node.has("all");
        let (result, end) = (self.code.new_var(truth(is_universal)), self.code.label());
        self.iterate(placed.part(0), |this, env, _| {
            let holds = this.condition(Placed {
                node: placed.node.last(),
                env,
            });
            let next = this
                .code
                .only_if(if is_universal { not(holds) } else { holds });
            this.code.assign(result, truth(!is_universal));
            this.code.jump(end);
            this.code.place(next);
        });
        self.code.place(end);
        Expr::Var(result)
    }
}
