//! Whether an operator is the predefined one or the user's.

use super::overloads::{Actual, Call, Candidates, Target, UNSURE};
use super::{Entity, Names, Placed, Shape, SubId, TypeId, Want};

impl<'a> Names<'a> {
    /// The function that an operator calls, unless it is predefined.
    pub(super) fn operator_call(
        &mut self,
        placed: Placed<'a>,
        want: Want,
    ) -> Option<Box<Call<'a>>> {
        let name = if placed.node.name == "\"/=\"" {
            "\"=\"".into()
        } else {
            placed.node.name
        };
        let operands: Vec<Placed> = placed
            .node
            .parts()
            .map(|operand| placed.with(operand))
            .collect();
        let types: Vec<TypeId> = operands
            .iter()
            .map(|operand| self.type_of(*operand))
            .collect();
        let mut candidates = Candidates {
            entities: self.lookup(name, placed.env).into_vec(),
            object: None,
            prefix: None,
        };
        let mut related = types.clone();
        if let (Want::Value(ty), true) = (want, types.iter().all(|ty| ty.is_universal())) {
            related.push(ty);
        }
        self.add_inherited(&mut candidates, placed, name, &related, Want::ANY);
        let ranked = candidates.entities.iter().filter_map(|entity| {
            let Entity::Sub(sub) = *entity else {
                return None;
            };
            let profile = self.profile(sub);
            let result = profile
                .result
                .filter(|_| profile.parameters.len() == operands.len())?;
            let call = Call {
                profile,
                ..Call::new(
                    Target::Sub(sub),
                    operands.iter().copied().map(Actual::Written).collect(),
                    result,
                )
            };
            let cost = self.cost(&call, want).filter(|cost| *cost < UNSURE)?;
            (self.replaces_predefined(sub, placed, &types, want)).then_some((cost, call))
        });
        let ranked: Vec<(u32, Call)> = ranked.collect();
        ranked
            .into_iter()
            .fold(None, |best, (cost, call)| self.better(best, cost, call))
            .map(|best| best.1)
    }

    /// Whether an operator that takes these operands is meant, and not the predefined one.
    fn replaces_predefined(
        &mut self,
        sub: SubId,
        at: Placed<'a>,
        operands: &[TypeId],
        want: Want,
    ) -> bool {
        let (profile, wanted) = (
            self.profile(sub),
            match want {
                Want::Value(ty) => ty,
                Want::Statement => TypeId::UNKNOWN,
            },
        );
        let result = profile.result.unwrap_or(TypeId::UNKNOWN);
        if wanted == TypeId::BOOLEAN
            && !matches!(self.shape(result), Shape::Boolean | Shape::Foreign)
        {
            return false;
        }
        if self.is_hidden_by_standard(sub, at) {
            return false;
        }
        let instance = self
            .hosts(self[sub].declaration.env.scope)
            .find(|scope| self[*scope].generic.is_some());
        let is_in_instance = instance.is_some();
        if instance.is_some_and(|instance| self.is_for_other_type(sub, at, instance)) {
            return false;
        }
        for (ty, parameter) in operands.iter().zip(&profile.parameters) {
            if ty.is_universal()
                || self.is_tagged(*ty)
                || matches!(self.shape(*ty), Shape::Foreign | Shape::Record)
            {
                continue;
            }
            let is_inherited = self.base(*ty) != self.base(parameter.ty)
                && !matches!(self.shape(*ty), Shape::Access(_));
            if (is_inherited
                && !self
                    .neighbours(parameter.ty, self[sub].name.name)
                    .contains(&sub))
                || (!is_in_instance && self.is_actual(*ty, at.env))
            {
                return false;
            }
        }
        if !operands.iter().all(|ty| ty.is_universal()) {
            return true;
        }
        // Literals alone suit a predefined operator too, so only the result can speak for this one.
        let is_number = |ty: &TypeId| [TypeId::ANY_INTEGER, TypeId::ANY_REAL].contains(ty);
        if operands.iter().all(is_number) && !self.is_built_in(self[sub].name) {
            self.gap(
                at.node,
                "This operator may be the predefined one or the user's.",
            );
        }
        let base = self.base(result);
        self.ancestors(wanted).contains(&base) && !matches!(self.shape(wanted), Shape::Boolean)
    }
}
