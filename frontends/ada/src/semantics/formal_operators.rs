//! Tells the operands of a formal type from those that are of its actual type by their own right.

use super::{Entity, Env, Meaning, Names, Placed, Role, ScopeId, SubId, Want};
use crate::syntax::{Kind, Node};

impl<'a> Names<'a> {
    /// In an instance a formal type is its actual, but an operator of the formal is not one of
    /// the objects that the generic unit declares to be of that actual type.
    pub(super) fn is_for_other_type(
        &mut self,
        sub: SubId,
        at: Placed<'a>,
        instance: ScopeId,
    ) -> bool {
        if !self.hosts(at.env.scope).any(|scope| scope == instance) {
            return false;
        }
        let declaration = self[sub].declaration;
        let Some(list) = declaration
            .node
            .child(Kind::Specification)
            .and_then(|node| node.child(Kind::Parameters))
        else {
            return false;
        };
        let marks = list
            .parts()
            .flat_map(|part| part.parts_before(":").map(|_| part.subtype()));
        marks.zip(at.node.parts()).any(|(mark, operand)| {
            mark.is_some_and(|mark| self.is_formal_type(mark, instance))
                && self.is_of_outer_type(at.with(operand), instance)
        })
    }

    fn is_formal_type(&self, mark: &Node, instance: ScopeId) -> bool {
        let mut declared = self.declared_in(instance.env(), mark.name);
        mark.kind == Kind::Identifier
            && declared.any(
                |entity| matches!(entity, Entity::Type(ty) if !self[instance].types.contains(&ty)),
            )
    }

    fn is_declared_within(&self, mark: Placed<'a>, instance: ScopeId) -> bool {
        let is_inside = |env: &Env| self.hosts(env.scope).any(|scope| scope == instance);
        (self.chain(mark.env).filter(is_inside))
            .any(|env| self.declared_in(env, mark.node.name).next().is_some())
    }

    /// Whether the text of the generic unit gives an operand a type that is declared outside it.
    fn is_of_outer_type(&mut self, operand: Placed<'a>, instance: ScopeId) -> bool {
        let object = match (operand.node.kind, self.meaning(operand, Want::ANY)) {
            (_, Meaning::Object(object) | Meaning::Field(_, object)) => object,
            (Kind::Attribute, _) => return operand.node.name == "length",
            (Kind::Operator, Meaning::Expression) => {
                return self.is_of_outer_type(operand.part(0), instance);
            }
            _ => return false,
        };
        let (declaration, env) = (self[object].declaration, self[object].env);
        match declaration.subtype() {
            Some(node) => {
                let node = if node.kind == Kind::Constrained {
                    node.part(0)
                } else {
                    node
                };
                node.kind == Kind::Identifier
                    && !self.is_declared_within(Placed { node, env }, instance)
            }
            // The parameter of a loop over a range that starts at a literal.
            None => {
                let ty = self.object_type(object);
                declaration.kind == Kind::Identifier
                    && self[object].role == Role::Constant
                    && self.constraint(ty).is_some_and(|placed| {
                        placed.node.kind == Kind::Range
                            && placed.node.part(0).kind == Kind::NumericLiteral
                    })
            }
        }
    }
}
