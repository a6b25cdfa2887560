//! The checks that raise `Constraint_Error`. A value that the search does not know passes them.

use deadlock_model::{Expr, Prim, array};

use super::Lowerer;
use super::code::{atom, equal, int, not, prim, truth};
use super::dispatch::{TAG, descends};
use super::places::Place;
use super::values::{any, null};
use crate::semantics::{CONSTRAINT_ERROR, ObjectId, Placed, Shape, TypeId};
use crate::syntax::Kind;

fn are_known<'e>(values: impl IntoIterator<Item = &'e Expr>) -> Expr {
    let is_unknown = |value: &Expr| prim(Prim::IsUnknown, [value.clone()]);
    not(any(values.into_iter().map(is_unknown).collect()))
}

fn can_overflow(value: &Expr) -> bool {
    use Prim::{Add, Multiply, Power, Subtract};
    matches!(value, Expr::Prim(Add | Subtract | Multiply | Power, _))
}

impl<'a> Lowerer<'a> {
    /// A value on its way into an object of this subtype.
    pub(super) fn checked(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let value = self.value(placed, ty);
        self.within(value, ty)
    }

    pub(super) fn within(&mut self, value: Expr, ty: TypeId) -> Expr {
        match self.names.shape(ty) {
            Shape::Integer(_) if ty == TypeId::INTEGER && !can_overflow(&value) => value,
            Shape::Integer(_) => self.in_range(value, ty),
            Shape::Array(_) => match self.static_bounds(ty) {
                Some((low, high)) => self.slid(value, (int(low), int(high))),
                None => value,
            },
            Shape::Access(_) | Shape::Callback(_) if self.names.excludes_null(ty) => {
                let value = self.code.fix(value);
                self.fail_if(are_known([&value]), equal(value.clone(), null()));
                value
            }
            Shape::Modular(_) | Shape::Boolean | Shape::Real | Shape::Foreign
                if self.names.written_range(ty).is_some() =>
            {
                let position = self.position_of(value, ty);
                let position = self.in_range(position, ty);
                self.value_at(position, ty)
            }
            _ => value,
        }
    }

    /// The result of a conversion to a numeric type, whose base range may be the narrower one.
    pub(super) fn converted(&mut self, value: Expr, ty: TypeId) -> Expr {
        let Some((low, high)) = self.names.static_range(ty) else {
            return self.within(value, ty);
        };
        prim(Prim::Within, [value, int(low), int(high)])
    }

    /// The operand of a conversion that changes no representation.
    pub(super) fn view_as(&mut self, operand: Place, ty: TypeId) -> Place {
        let is_checked = match self.names.shape(ty) {
            Shape::Array(_) => {
                self.static_bounds(ty).is_some() && !self.names.contents(ty).identity
            }
            Shape::Access(_) | Shape::Callback(_) => self.names.excludes_null(ty),
            _ => false,
        };
        if !is_checked {
            return operand;
        }
        let value = self.read(&operand);
        Place::Value(self.within(value, ty))
    }

    fn in_range(&mut self, position: Expr, ty: TypeId) -> Expr {
        if let Some((low, high)) = self.names.static_range(ty) {
            return prim(Prim::Within, [position, int(low), int(high)]);
        }
        if let Some(range) = self.names.written_range(ty) {
            let detail = "Values are not checked against this range.";
            self.names.gap(range, detail);
        }
        position
    }

    fn fail_if(&mut self, is_known: Expr, is_wrong: Expr) {
        let fails = prim(Prim::And, [is_known, is_wrong]);
        self.code.raise_if(fails, atom(CONSTRAINT_ERROR));
    }

    fn static_bounds(&mut self, array: TypeId) -> Option<(i64, i64)> {
        let range = *self.names.index_ranges(array)?.first()?;
        let index = self.names.subtype(range);
        self.names.static_range(index)
    }

    /// An array on its way into an object that has its bounds already.
    pub(super) fn slid_into(&mut self, value: Expr, target: &Place, ty: TypeId) -> Expr {
        if !matches!(self.names.shape(ty), Shape::Array(_)) || self.static_bounds(ty).is_some() {
            return value;
        }
        let bounds = self.fixed_bounds(target);
        self.slid(value, bounds)
    }

    fn fixed_bounds(&mut self, place: &Place) -> (Expr, Expr) {
        let (low, high) = self.bounds_at(place);
        (self.code.fix(low), self.code.fix(high))
    }

    /// The array at other bounds, which must hold as many elements.
    fn slid(&mut self, value: Expr, (low, high): (Expr, Expr)) -> Expr {
        let result = self.code.new_var(value);
        let (first, last) = self.fixed_bounds(&Place::Local(result, Vec::new()));
        let is_same = [(&first, &low), (&last, &high)].map(|(a, b)| equal(a.clone(), b.clone()));
        let is_known = are_known([&low, &high, &first, &last]);
        let differs = prim(Prim::And, [is_known, not(prim(Prim::And, is_same))]);
        let end = self.code.only_if(differs);
        let [given, wanted] = [(&first, &last), (&low, &high)].map(|(low, high)| {
            let extent = prim(Prim::Subtract, [high.clone(), low.clone()]);
            self.extreme(true, extent, int(-1))
        });
        let is_wrong = not(equal(given, wanted));
        self.code.raise_if(is_wrong, atom(CONSTRAINT_ERROR));
        let blank = Expr::Map([atom(array::FIRST), low.clone(), atom(array::LAST), high].into());
        let moved = prim(Prim::WithSlice, [low, Expr::Var(result), blank]);
        self.code.assign(result, moved);
        self.code.place(end);
        Expr::Var(result)
    }

    /// That the discriminants of a record select the variant of this component.
    pub(super) fn check_variant(&mut self, record: &Place, field: ObjectId) {
        let (env, variants) = (self.names[field].env, self.names[field].variants.clone());
        if variants.is_empty() || self.names.is_in_union(field) {
            return;
        }
        self.body.frames.push((env.scope, record.clone()));
        let mut discriminants = Vec::new();
        for (node, _) in variants {
            discriminants.push(self.value(Placed { node, env }.part(0), TypeId::UNKNOWN));
        }
        let is_present = self.is_present(field);
        self.body.frames.pop();
        if is_present != truth(true) {
            self.fail_if(are_known(&discriminants), not(is_present));
        }
    }

    /// That a class-wide object, or one that is pointed to, is of the type that it is converted to.
    pub(super) fn check_tag(&mut self, operand: &Place, from: TypeId, to: TypeId) {
        let [source, target] = [from, to].map(|ty| self.names.designated_or_self(ty));
        let base = self.names.base(target);
        if !self.names.is_class_wide(source)
            || !matches!(self.names.shape(target), Shape::Record)
            || self.names.ancestors(source).contains(&base)
            || self.names.declaration_of(base).map(|own| own.node.kind) != Some(Kind::Type)
        {
            return;
        }
        let (mut object, mut end) = (operand.clone(), None);
        if source != from {
            let pointer = self.read(operand);
            let is_set = not(equal(pointer.clone(), null()));
            let is_object = prim(Prim::And, [are_known([&pointer]), is_set]);
            (object, end) = (Place::at(pointer), Some(self.code.only_if(is_object)));
        }
        let tag = self.read(&object.part(atom(TAG)).exclusive());
        let tag = self.code.fix(tag);
        let is_descendant = descends(tag.clone(), base);
        self.fail_if(are_known([&tag]), not(is_descendant));
        end.into_iter().for_each(|end| self.code.place(end));
    }
}
