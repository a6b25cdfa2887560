//! Attributes.

use deadlock_model::{Expr, Op, Prim, TaskOp};

use super::code::{atom, element, int, not, numbered, prim};
use super::dispatch::TAG;
use super::ranges::bounded;
use super::{Job, Lowerer};
use crate::semantics::{Entity, Meaning, Placed, Shape, Target, TypeId, Want};
use crate::syntax::Kind;
use crate::{library, policies};

impl<'a> Lowerer<'a> {
    pub(super) fn attribute(
        &mut self,
        placed: Placed<'a>,
        arguments: &[Placed<'a>],
        wanted: TypeId,
    ) -> Expr {
        let (prefix, name) = (placed.part(0), placed.node.name.as_str());
        match name {
            _ if placed.node.takes_access() => {
                if let Shape::Access(_) = self.names.shape(wanted) {
                    self.names.count_accessibility(placed, wanted);
                }
                self.access_to(prefix, wanted)
            }
            "first" | "last" | "length" => {
                let (low, high) = self.extent(prefix, arguments.first().copied());
                let ty = self.names.range_type(placed, arguments.first().copied());
                if self.names.is_duration(ty) {
                    self.names.gap(placed.node, library::LIMIT_OF_TIME);
                }
                match name {
                    "first" => self.value_at(low, ty),
                    "last" => self.value_at(high, ty),
                    _ => {
                        let length = prim(Prim::Add, [prim(Prim::Subtract, [high, low]), int(1)]);
                        self.extreme(true, length, int(0))
                    }
                }
            }
            "count" => self.count(prefix),
            "callable" | "terminated" | "identity" => {
                if let Meaning::Exception(name) = self.names.meaning(prefix, Want::ANY) {
                    return atom(name);
                }
                let task = self.task_named(prefix);
                self.body.observations += 1;
                match name {
                    "callable" => self.code.task(TaskOp::IsCallable, [task]),
                    "terminated" => not(self.code.op(Op::IsAlive, [task])),
                    _ => task,
                }
            }
            "caller" => {
                let accepted = self
                    .body
                    .accepted
                    .iter()
                    .rfind(|accepted| accepted.name == prefix.node.name);
                accepted.map_or(Expr::Unknown, |accepted| element(0, accepted.call.clone()))
            }
            "tag" if self.names.is_range(prefix) => {
                let ty = self.names.subtype(prefix);
                self.tag(ty)
            }
            "tag" => {
                let tag = self.prefix_place(prefix).0.part(atom(TAG)).exclusive();
                self.read(&tag)
            }
            "constrained" => match self.names.is_constrained(prefix) {
                Some(true) => super::code::truth(true),
                _ => Expr::Unknown,
            },
            "valid" => {
                let ty = self.names.type_of(prefix);
                let value = self.value(prefix, ty);
                let value = self.code.fix(value);
                let holds = self.satisfies_predicates(&value, ty);
                let is_unknown = prim(Prim::IsUnknown, [value]);
                prim(Prim::Choose, [is_unknown, Expr::Unknown, holds])
            }
            "image" | "img" if arguments.is_empty() && !self.names.is_range(prefix) => {
                let ty = self.names.type_of(prefix);
                let value = self.value(prefix, ty);
                self.attribute_function("image", ty, vec![value])
            }
            "old" => self.value(prefix, wanted),
            "read" | "write" | "input" | "output" => {
                self.names.gap(
                    placed.node,
                    "What a stream attribute calls was not followed.",
                );
                self.foreign_call(
                    format!("ada.streams.{name}").into(),
                    placed,
                    arguments
                        .iter()
                        .copied()
                        .map(crate::semantics::Actual::Written)
                        .collect(),
                    matches!(name, "read" | "write" | "output"),
                )
            }
            _ => {
                let ty = self.names.type_of(prefix);
                if self.is_partial(name, ty) {
                    self.names.gap(placed.node, library::PARTIAL);
                } else if !policies::is_harmless_attribute(name) {
                    return self.unmodelled(placed.node, "This attribute is not modelled.");
                }
                if prefix.node.contains(|node| node.kind == Kind::Apply) {
                    self.evaluate(prefix);
                }
                let operand = match name {
                    "val" | "mod" => TypeId::ANY_INTEGER,
                    "value" => TypeId::STRING,
                    _ => self.names.base(ty),
                };
                let values = arguments
                    .iter()
                    .map(|argument| self.value(*argument, operand))
                    .collect();
                self.attribute_function(name, ty, values)
            }
        }
    }

    /// Whether an attribute can raise an exception where the model does not.
    fn is_partial(&mut self, attribute: &str, ty: TypeId) -> bool {
        match attribute {
            "value" => !self.names.is_number(ty),
            "wide_value" | "wide_wide_value" | "enum_val" => true,
            "succ" | "pred" | "adjacent" | "compose" | "leading_part" | "remainder" | "scaling" => {
                matches!(self.names.shape(ty), Shape::Real | Shape::Foreign)
            }
            _ => false,
        }
    }

    /// An attribute of a scalar type that is a function.
    pub(super) fn attribute_function(&mut self, name: &str, ty: TypeId, values: Vec<Expr>) -> Expr {
        let base = self.names.base(ty);
        let range = self.names.widest_range(base);
        let in_base = |position: Expr| match range {
            Some((low, high)) => bounded(position, (int(low), int(high))),
            None => position,
        };
        let mut values = values.into_iter();
        match (name, values.next(), values.next()) {
            ("pos", Some(value), _) => self.position_of(value, base),
            ("val", Some(position), _) => self.value_at(in_base(position), base),
            ("succ" | "pred", Some(value), _) if !matches!(self.names.shape(ty), Shape::Real) => {
                let operands = vec![self.position_of(value, base), int(1)];
                let next = self.predefined(if name == "succ" { "+" } else { "-" }, operands, base);
                self.value_at(in_base(next), base)
            }
            ("min" | "max", Some(a), Some(b)) => self.extreme(name == "max", a, b),
            ("mod", Some(value), _) => self.predefined("+", vec![value], base),
            ("value", Some(text), _) if self.names.is_number(base) => {
                in_base(prim(Prim::ParseInteger, [text]))
            }
            ("image", Some(value), _) if self.names.is_number(base) => {
                prim(Prim::SignedText, [value])
            }
            (_, Some(first), second) => {
                // Two types give the same operand different results.
                let operands = [numbered("tag", base.0), first].into_iter().chain(second);
                self.pure_result(name.into(), operands.collect())
            }
            _ => {
                self.count_expected_check();
                Expr::Unknown
            }
        }
    }

    pub(super) fn extreme(&mut self, is_highest: bool, a: Expr, b: Expr) -> Expr {
        let (a, b) = (self.code.fix(a), self.code.fix(b));
        let is_less = prim(Prim::Less, [a.clone(), b.clone()]);
        prim(
            Prim::Choose,
            if is_highest {
                [is_less, b, a]
            } else {
                [is_less, a, b]
            },
        )
    }

    /// The first and last position of a scalar subtype, or of one dimension of an array.
    pub(super) fn extent(
        &mut self,
        prefix: Placed<'a>,
        dimension: Option<Placed<'a>>,
    ) -> (Expr, Expr) {
        let dimension = dimension.and_then(|placed| self.names.static_integer(placed));
        let dimension = dimension.map_or(0, |number| number.clamp(1, 8) as usize - 1);
        if let Some((low, high)) = self.names.static_extent(prefix, dimension) {
            // The prefix is evaluated all the same.
            let ty = self.names.type_of(prefix);
            if !self.names.is_range(prefix) {
                if let Shape::Access(_) = self.names.shape(ty) {
                    let pointer = self.value(prefix, ty);
                    self.dereferenced(pointer);
                } else if prefix.node.kind != Kind::Identifier {
                    self.evaluate(prefix);
                }
            }
            return (int(low), int(high));
        }
        if let Meaning::Type(ty) = self.names.meaning(prefix, Want::ANY) {
            let ty = match self.names.shape(ty) {
                Shape::Array(_) => self
                    .names
                    .indexes(ty)
                    .get(dimension)
                    .copied()
                    .unwrap_or(TypeId::UNKNOWN),
                _ => ty,
            };
            return self.subtype_bounds(ty);
        }
        let whole = self.prefix_place(prefix).0;
        match dimension {
            0 => self.bounds_at(&whole),
            _ => self
                .dimensions_at(&whole, dimension + 1)
                .swap_remove(dimension),
        }
    }

    fn access_to(&mut self, prefix: Placed<'a>, wanted: TypeId) -> Expr {
        let Shape::Callback(definition) = self.names.shape(wanted) else {
            if let Some([Entity::Sub(_), ..]) = self.names.entities(prefix).as_deref() {
                return Expr::Unknown;
            }
            let place = self.place(prefix, TypeId::UNKNOWN);
            return self.address_of(&place);
        };
        let profile = self.names.profile_of(definition);
        let call = self.names.designate(prefix, &profile);
        let call = self.names.through_renamings(call);
        match call.target {
            Target::Indirect(pointer) => self.value(pointer, wanted),
            Target::Sub(sub)
                if call.arguments.len() == profile.parameters.len()
                    && !self.names[sub].is_entry() =>
            {
                let object = call.object.map(|object| self.prefix_place(object).0);
                let links = self.links(self.names[sub].declaration.env.scope, object.as_ref());
                let job = if self.names.owner(sub).is_some() {
                    Job::Guarded(sub)
                } else {
                    Job::Sub(sub)
                };
                Expr::Closure(self.request(job), links.into())
            }
            Target::Foreign(_) => self.code.op(Op::Unknown, []),
            _ => Expr::Unknown,
        }
    }
}
