//! What a use clause brings in loses to an operation that no text declares.

use super::{Entity, Env, Names, Placed, Profile, Shape, SubId, TypeId};
use crate::syntax::Kind;

impl<'a> Names<'a> {
    /// A use clause cannot bring in a twin of an operator of `Standard`.
    pub(super) fn is_hidden_by_standard(&mut self, sub: SubId, at: Placed<'a>) -> bool {
        let profile = self.profile(sub);
        let Some(first) = profile
            .parameters
            .first()
            .map(|parameter| self.base(parameter.ty))
        else {
            return false;
        };
        let is_logical = matches!(at.node.name.trim_matches('"'), "and" | "or" | "xor" | "not");
        let is_relation = at.node.name.contains(['<', '=', '>']);
        let has_twin = match self.shape(first) {
            _ if self.declaration_of(first).is_some() => false,
            Shape::Integer(_) | Shape::Real => {
                is_relation
                    || (!is_logical && at.node.name != "\"&\"" && (first != TypeId::CHARACTER))
            }
            Shape::Boolean => is_relation || is_logical,
            Shape::Array(_) => is_relation || at.node.name == "\"&\"",
            _ => false,
        };
        let result = if is_relation { TypeId::BOOLEAN } else { first };
        has_twin
            && profile
                .parameters
                .iter()
                .all(|parameter| self.base(parameter.ty) == first)
            && profile.result.is_some_and(|ty| self.base(ty) == result)
            && !self.is_declared_around(sub, at.env)
    }

    /// The language prefers the predefined or inherited twin of a user's type, and GNAT only at times.
    pub fn count_implicit_twin(&mut self, sub: SubId, at: Placed<'a>) {
        let callee = match at.node.kind {
            Kind::Apply => at.node.part(0),
            _ => at.node,
        };
        // A call that a client or a dispatcher makes is placed at the declaration.
        let declared = self[sub].declaration.env;
        if at.env == declared || callee.kind == Kind::SelectedComponent {
            return;
        }
        let (profile, name) = (self.profile(sub), self[sub].name.name);
        for ty in profile.types() {
            let ty = self.base(ty);
            let Some(home) = self.declaration_of(ty).map(|placed| placed.env.scope) else {
                continue;
            };
            if home != declared.scope
                && self.chain(at.env).any(|env| env.scope == home)
                && (self.has_predefined_twin(&name, &profile, ty)
                    || self.has_inherited_twin(sub, ty))
                && !self.is_declared_around(sub, at.env)
            {
                let detail = "This may be the operation of the used package or that of the type.";
                return self.gap(at.node, detail);
            }
        }
    }

    fn has_predefined_twin(&mut self, name: &str, profile: &Profile, ty: TypeId) -> bool {
        let Some(operator) = name
            .strip_prefix('"')
            .and_then(|text| text.strip_suffix('"'))
        else {
            return false;
        };
        let (shape, is_number) = (self.shape(ty), self.is_number(ty));
        let is_unordered = matches!(shape, Shape::Record | Shape::Access(_) | Shape::Callback(_));
        let types: Vec<TypeId> = (profile.parameters.iter())
            .map(|parameter| self.base(parameter.ty))
            .collect();
        let is_uniform = types.iter().all(|type_id| *type_id == ty);
        match (operator, shape) {
            (_, Shape::Task | Shape::Protected) => false,
            ("&", Shape::Array(_)) => profile
                .result
                .is_some_and(|type_id| self.base(type_id) == ty),
            ("=", _) => is_uniform,
            ("<" | "<=" | ">" | ">=", _) => is_uniform && !is_unordered,
            ("and" | "or" | "xor" | "not", Shape::Integer(_) | Shape::Real) | ("&", _) => false,
            ("and" | "or" | "xor" | "not", _) => is_uniform && !is_unordered,
            _ if !is_number && !matches!(shape, Shape::Real | Shape::Foreign) => false,
            ("**", _) => types == [ty, TypeId::INTEGER],
            _ => is_uniform,
        }
    }

    fn has_inherited_twin(&mut self, sub: SubId, ty: TypeId) -> bool {
        let Some(parent) = self.ancestors(ty).get(1).copied() else {
            return false;
        };
        let (wanted, ancestors) = (self.signature(sub), self.ancestors(ty));
        let namesakes = self.neighbours(parent, self[sub].name.name);
        namesakes.into_iter().any(|subprogram| {
            let inherited = |type_id| {
                if ancestors.contains(&type_id) {
                    ty
                } else {
                    type_id
                }
            };
            subprogram != sub
                && (self.signature(subprogram).into_iter().map(inherited))
                    .eq(wanted.iter().copied())
        })
    }

    fn signature(&mut self, sub: SubId) -> Vec<TypeId> {
        let profile = self.profile(sub);
        profile.types().map(|ty| self.base(ty)).collect()
    }

    /// Whether it is visible without a use clause.
    fn is_declared_around(&self, sub: SubId, place: Env) -> bool {
        let mut all =
            (self.chain(place)).flat_map(|env| self.declared_in(env, self[sub].name.name));
        all.any(|entity| matches!(entity, Entity::Sub(other) if other == sub))
    }
}
