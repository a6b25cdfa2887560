//! Expressions. A discrete value is its position, except that a Boolean is an atom.

use deadlock_model::{Expr, Failure, Instr, Prim};

use super::Lowerer;
use super::code::{atom, equal, int, not, prim, truth};
use super::discard::can_fail;
use super::places::Lvalue;
use crate::semantics::{Item, Meaning, Placed, Region, Shape, TypeId, Want};
use crate::syntax::{Kind, Node};

pub(super) fn null() -> Expr {
    atom("null")
}

/// What a scalar is before it is assigned.
pub(super) fn unset() -> Expr {
    prim(Prim::Opaque, [atom(deadlock_model::UNSET)])
}

impl<'a> Lowerer<'a> {
    /// The value of an expression in a context that expects this type, which may be unknown.
    pub(super) fn value(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let place = self.place(placed, ty);
        self.read(&place)
    }

    pub(super) fn condition(&mut self, placed: Placed<'a>) -> Expr {
        self.with_temporaries(|this| this.value(placed, TypeId::BOOLEAN))
    }

    pub(super) fn is_arithmetic(&mut self, ty: TypeId) -> bool {
        matches!(
            self.names.shape(ty),
            Shape::Integer(_) | Shape::Modular(_) | Shape::Real
        )
    }

    pub(super) fn position_of(&mut self, value: Expr, ty: TypeId) -> Expr {
        match self.names.shape(ty) {
            Shape::Boolean => prim(Prim::Choose, [value, int(1), int(0)]),
            _ => value,
        }
    }

    pub(super) fn value_at(&mut self, position: Expr, ty: TypeId) -> Expr {
        match self.names.shape(ty) {
            Shape::Boolean => equal(position, int(1)),
            _ => position,
        }
    }

    pub(super) fn position(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let value = self.value(placed, ty);
        self.position_of(value, ty)
    }

    /// An index that must be known, since it picks a task, a lock or a queue.
    pub(super) fn chosen_position(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        match (self.position(placed, ty), self.names.static_range(ty)) {
            (position, Some((low, high))) => prim(Prim::OneOf, [position, int(low), int(high)]),
            (position, None) => position,
        }
    }

    /// The value of what is no object.
    pub(super) fn computed(
        &mut self,
        meaning: Meaning<'a>,
        placed: Placed<'a>,
        ty: TypeId,
    ) -> Expr {
        match meaning {
            Meaning::Call(call) if placed.node.name == "\"/=\"" => {
                not(self.call(*call, placed, Default::default()))
            }
            Meaning::Call(call) => self.call(*call, placed, Default::default()),
            Meaning::Exception(name) => atom(name),
            Meaning::Conversion(to, operand) => {
                let (from, value) = (
                    self.names.type_of(operand),
                    self.value(operand, TypeId::UNKNOWN),
                );
                match (self.names.shape(from), self.names.shape(to)) {
                    (Shape::Real, Shape::Real) => self.within(value, to),
                    (Shape::Real, _) => {
                        self.suspicions.real_tests.push(placed.node);
                        self.suspicions.rounds |= self.names.is_fixed_point(from);
                        self.converted(prim(Prim::Round, [value]), to)
                    }
                    (_, Shape::Real) => self.within(prim(Prim::Divide, [value, int(1)]), to),
                    _ => self.converted(value, to),
                }
            }
            Meaning::Expression => self.expression(placed, ty),
            _ => self.unmodelled(placed.node, "This name could not be resolved."),
        }
    }

    fn expression(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let node = placed.node;
        match node.kind {
            Kind::StringLiteral => self.string_literal(placed, ty),
            Kind::NumericLiteral | Kind::CharacterLiteral => self
                .names
                .literal(placed)
                .map_or(Expr::Unknown, Expr::Literal),
            Kind::PrimaryNull => null(),
            Kind::TargetName => self
                .body
                .target
                .clone()
                .map_or(Expr::Unknown, |target| self.read(&target)),
            Kind::Attribute => self.attribute(placed, &[], ty),
            Kind::Apply => {
                let arguments: Vec<Placed> =
                    (0..).map_while(|index| placed.argument(index)).collect();
                self.attribute(placed.part(0), &arguments, ty)
            }
            Kind::Operator => self.operation(placed, ty),
            Kind::QualifiedExpression => {
                let ty = self.names.subtype(placed.part(0));
                self.qualified(placed.part(1), ty)
            }
            Kind::Aggregate => self.aggregate_value(placed, ty),
            Kind::Allocator => self.allocator(placed, ty),
            Kind::RelationMembership => {
                let own = self.tested_type(placed);
                let base = self.names.unconstrained(own);
                let subject = self.value(placed.part(0), base);
                let is_member = self.is_among(subject, own, placed, node.parts_after("in"));
                if node.has("not") {
                    not(is_member)
                } else {
                    is_member
                }
            }
            Kind::IfExpression | Kind::CaseExpression => {
                let result = self.code.new_var(truth(true));
                let give = |this: &mut Self, branch: Placed<'a>| {
                    let value = this.value(branch, ty);
                    this.code.assign(result, value);
                };
                match node.kind {
                    Kind::IfExpression => self.if_chain(placed, give),
                    _ => self.case(placed, give),
                }
                Expr::Var(result)
            }
            Kind::QuantifiedExpression => self.quantified(placed),
            Kind::DeclareExpression => {
                let scope = self.names.add_scope(Region::Block, Some(placed.env), None);
                node.parts_before("begin")
                    .for_each(|item| _ = self.names.declare(scope, item));
                for item in self.names[scope].items.clone() {
                    match item {
                        Item::Constraints(placed) => self.elaborate_constraints(placed),
                        Item::Object(object) => drop(self.elaborate_object(object)),
                        _ => {}
                    }
                }
                self.value(
                    Placed {
                        node: node.last(),
                        env: scope.env(),
                    },
                    ty,
                )
            }
            Kind::Raise => {
                self.raise_statement(placed);
                Expr::Unknown
            }
            _ => self.unmodelled(node, "This expression is not modelled."),
        }
    }

    /// The operand of a qualified expression, which must have the subtype's bounds already.
    fn qualified(&mut self, operand: Placed<'a>, ty: TypeId) -> Expr {
        if !matches!(self.names.shape(ty), Shape::Array(_)) {
            let value = self.checked(operand, ty);
            // An inherited function gives its result the tag of the type that has inherited it.
            return match self
                .names
                .is_tagged(ty)
                .then(|| self.names.meaning(operand, Want::Value(ty)))
            {
                Some(Meaning::Call(_)) => self.without_extension(value, ty),
                _ => value,
            };
        }
        if matches!(operand.node.kind, Kind::Aggregate | Kind::StringLiteral) {
            self.check_qualified_aggregate(operand, ty);
            return self.checked(operand, ty);
        }
        let value = self.value(operand, ty);
        let value = self.code.fix(value);
        self.check_belongs(&Lvalue::Value(value.clone()), ty);
        value
    }

    /// An if statement or an if expression.
    pub(super) fn if_chain(
        &mut self,
        placed: Placed<'a>,
        mut lower: impl FnMut(&mut Self, Placed<'a>),
    ) {
        let (start, end) = (self.code.position(), self.code.label());
        let parts: Vec<&Node> = placed.node.parts().collect();
        for branch in parts.chunks(2) {
            let otherwise = (branch.len() == 2).then(|| {
                self.code.span = branch[0].span;
                let condition = self.condition(placed.with(branch[0]));
                (self.code.only_if(condition), self.code.position())
            });
            lower(self, placed.with(branch[branch.len() - 1]));
            if let Some((otherwise, position)) = otherwise {
                if self.code.position() > position || parts.len() > 2 {
                    self.code.jump(end);
                }
                self.code.place(otherwise);
            }
        }
        self.code.place(end);
        // A test that decides nothing would only split runs.
        if parts.len() == 2 && matches!(self.code.since(start).last(), Some(Instr::Switch(_))) {
            let test = self.code.position() - 1;
            if let [Instr::Switch(switch)] = self.code.since(test)
                && !self.code.since(test).iter().any(can_fail)
                && switch.clauses.len() == 1
            {
                self.code.truncate(test);
                self.drop_if_idle(start);
            }
        }
    }

    /// A case statement or a case expression.
    pub(super) fn case(
        &mut self,
        placed: Placed<'a>,
        mut lower: impl FnMut(&mut Self, Placed<'a>),
    ) {
        let ty = self.names.type_of(placed.part(0));
        let subject = self.value(placed.part(0), ty);
        let (subject, end) = (self.code.fix(subject), self.code.label());
        let alternatives: Vec<(&Node, _)> = placed
            .node
            .all(Kind::Alternative)
            .map(|node| (node, self.code.label()))
            .collect();
        let condition = |&(node, label): &(&'a Node, _)| match node.has("others") {
            true => (truth(true), label),
            false => (
                self.is_among(subject.clone(), ty, placed, node.parts_before("=>")),
                label,
            ),
        };
        let cases: Vec<_> = alternatives.iter().map(condition).collect();
        self.code.branch(cases, end, Failure::Crashes);
        for (node, label) in alternatives {
            self.code.place(label);
            lower(self, placed.with(node.last()));
            self.code.jump(end);
        }
        self.code.place(end);
    }
}

/// A balanced disjunction, since there may be thousands of choices.
pub(super) fn any(mut conditions: Vec<Expr>) -> Expr {
    if conditions.len() < 2 {
        return conditions.pop().unwrap_or(truth(false));
    }
    let later = conditions.split_off(conditions.len() / 2);
    prim(Prim::Or, [any(conditions), any(later)])
}
