//! How well each declaration of a name suits a call.

use super::overloads::{Actual, Call, Candidates, Target, UNSURE, bind};
use super::{Entity, Names, Placed, Shape, TypeId, Want};
use crate::library;
use crate::syntax::{Kind, Node};

impl<'a> Names<'a> {
    /// How badly an expression of one type suits a place of another. `None` if it cannot.
    pub(super) fn distance(&mut self, actual: TypeId, formal: TypeId) -> Option<u32> {
        let (own, wanted) = (self.shape(actual), self.shape(formal));
        let base = self.base(formal);
        if let Some(steps) = self
            .ancestors(actual)
            .iter()
            .position(|ancestor| *ancestor == base)
        {
            return Some(if base == TypeId::UNKNOWN {
                UNSURE
            } else {
                steps as u32
            });
        }
        match (own, wanted) {
            (_, Shape::Foreign) if actual.is_universal() || actual == TypeId::UNKNOWN => {
                Some(UNSURE)
            }
            (Shape::Foreign, Shape::Array(_) | Shape::Record)
                if actual == TypeId::ANY_COMPOSITE =>
            {
                Some(0)
            }
            _ if actual == TypeId::ANY_COMPOSITE => None,
            (Shape::Foreign, Shape::Array(_) | Shape::Record)
                if self
                    .foreign_root(actual)
                    .is_some_and(|name| name == library::FILE) =>
            {
                None
            }
            (Shape::Foreign, _) => Some(UNSURE),
            (_, Shape::Foreign) => {
                let root = self.root(actual);
                (formal == TypeId::UNKNOWN
                    || matches!(self.shape(root), Shape::Foreign | Shape::Integer(_)))
                .then_some(2 * UNSURE)
            }
            (Shape::Integer(_), Shape::Integer(_) | Shape::Modular(_))
                if actual == TypeId::ANY_INTEGER =>
            {
                let root = self.root(formal);
                let is_enumeration = root == TypeId::CHARACTER
                    || self.declaration_of(root).is_some_and(|placed| {
                        placed.node.child(Kind::EnumerationTypeDefinition).is_some()
                    });
                (!is_enumeration).then_some(0)
            }
            (Shape::Real, Shape::Real)
            | (Shape::Array(_), Shape::Array(_))
            | (Shape::Access(_), Shape::Access(_) | Shape::Callback(_))
                if actual.is_universal() =>
            {
                Some(0)
            }
            (Shape::Access(_), Shape::Access(_)) => {
                let (own, wanted) = (
                    self.designated_or_self(actual),
                    self.designated_or_self(formal),
                );
                let (wanted, ancestors) = (self.base(wanted), self.ancestors(own));
                let steps = ancestors.iter().position(|ancestor| *ancestor == wanted);
                steps
                    .map(|steps| steps as u32 + 1)
                    .or((self.root(own) == self.root(wanted)).then_some(UNSURE))
            }
            (Shape::Callback(_), Shape::Callback(_)) => Some(1),
            // A literal or a result that a derived type has inherited.
            _ => (self.root(actual) == self.root(formal) && !self.is_tagged(formal))
                .then_some(UNSURE),
        }
    }

    pub(super) fn best(
        &mut self,
        candidates: &Candidates<'a>,
        at: Placed<'a>,
        associations: &'a [Node],
        want: Want,
    ) -> Option<(u32, Box<Call<'a>>)> {
        let mut best: Option<(u32, Box<Call>)> = None;
        for entity in &candidates.entities {
            let call = match *entity {
                Entity::Literal(ty, position) if associations.is_empty() => {
                    Call::new(Target::Literal(position), Vec::new(), ty)
                }
                Entity::Sub(sub)
                    if self[sub].declaration.node.kind != Kind::GenericInstantiation =>
                {
                    let (profile, is_member) = (self.profile(sub), self.owner(sub).is_some());
                    let prefix = candidates.prefix.filter(|_| !is_member);
                    let Some(arguments) = bind(&profile, prefix, at, associations) else {
                        continue;
                    };
                    Call {
                        object: candidates.object.filter(|_| is_member),
                        result: profile.result.unwrap_or(TypeId::UNKNOWN),
                        profile,
                        ..Call::new(Target::Sub(sub), arguments, TypeId::UNKNOWN)
                    }
                }
                _ => continue,
            };
            if let Some(cost) = self.cost(&call, want) {
                best = self.better(best, cost, call);
            }
        }
        best
    }

    pub(super) fn better(
        &mut self,
        best: Option<(u32, Box<Call<'a>>)>,
        cost: u32,
        call: Call<'a>,
    ) -> Option<(u32, Box<Call<'a>>)> {
        match best {
            Some((least, mut other)) if cost >= least => {
                other.is_ambiguous |=
                    cost == least && self.base(other.result) != self.base(call.result);
                other.is_guess |= cost == least && self.are_rivals(&other, &call);
                Some((least, other))
            }
            _ => Some((cost, Box::new(call))),
        }
    }

    /// Whether two calls that suit equally would do different things, and neither hides the other.
    fn are_rivals(&mut self, a: &Call<'a>, b: &Call<'a>) -> bool {
        match (a.target, b.target) {
            (Target::Literal(number), Target::Literal(other)) => number != other,
            (Target::Sub(subprogram), Target::Sub(other)) => {
                // Homographs of one scope come from an instance whose formal types have one actual.
                let [first, second] = [subprogram, other].map(|sub| {
                    let scope = self[sub].declaration.env.scope;
                    self[scope].completes.unwrap_or(scope)
                });
                subprogram != other
                    && !self.is_built_in(self[subprogram].name)
                    && (first == second || !self.conforms(&a.profile, &b.profile))
            }
            _ => self.base(a.result) != self.base(b.result),
        }
    }

    pub(super) fn cost(&mut self, call: &Call<'a>, want: Want) -> Option<u32> {
        let is_function =
            call.profile.result.is_some() || matches!(call.target, Target::Literal(_));
        let mut cost = match want {
            Want::Statement => (!is_function).then_some(0)?,
            Want::Value(TypeId::UNKNOWN) => is_function.then_some(0)?,
            Want::Value(ty) if ty.is_universal() => {
                is_function.then(|| self.distance(ty, call.result).map_or(UNSURE / 2, |_| 0))?
            }
            // The wanted type is often only a guess, so it ranks and does not exclude.
            Want::Value(ty) => is_function.then(|| {
                // Every descendant suits a class-wide type equally.
                let most = if self.is_class_wide(ty) { 0 } else { 5 };
                self.distance(call.result, ty)
                    .map_or(UNSURE / 2, |steps| steps.min(most))
            })?,
        };
        for (actual, parameter) in call.arguments.iter().zip(&call.profile.parameters) {
            let Some(placed) = actual.placed() else {
                continue;
            };
            let (mut own, mut wanted) = (self.type_of(placed), parameter.ty);
            if matches!(actual, Actual::Prefix(_)) {
                (own, wanted) = (
                    self.designated_or_self(own),
                    self.designated_or_self(wanted),
                );
            }
            // The model of `Interfaces` lacks some types, and their operations with them.
            if matches!(call.target, Target::Sub(sub) if self.is_built_in(self[sub].name))
                && matches!(
                    (self.shape(own), self.shape(wanted)),
                    (Shape::Foreign, Shape::Modular(_))
                )
                && self
                    .declaration_of(wanted)
                    .is_some_and(|placed| self.is_built_in(placed.node))
            {
                return None;
            }
            let is_default = parameter
                .default
                .is_some_and(|default| std::ptr::eq(default.node, placed.node));
            cost += if is_default {
                0
            } else {
                self.distance(own, wanted)?
            };
        }
        Some(cost)
    }
}
