//! The checks that raise `Constraint_Error`. An input passes them, and a lost value is a gap.

use deadlock_model::{Expr, Prim};

use super::Lowerer;
use super::certainty::{surely, surely_differ};
use super::code::{atom, element, equal, int, not, prim, truth};
use super::dispatch::{TAG, descends};
use super::places::Lvalue;
use super::values::{any, null};
use crate::library;
use crate::semantics::{CONSTRAINT_ERROR, ObjectId, Placed, Shape, TypeId};
use crate::syntax::Kind;

impl<'a> Lowerer<'a> {
    pub(super) fn fail_if(&mut self, is_wrong: Expr) {
        if is_wrong != truth(false) {
            self.code.raise_if(is_wrong, atom(CONSTRAINT_ERROR));
        }
    }

    /// A value on its way into an object of this subtype.
    pub(super) fn checked(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let value = self.value(placed, ty);
        match self.is_known_to_suit(placed, ty) {
            true => value,
            false => self.within(value, ty),
        }
    }

    /// Whether it is a composite or a pointer that was made for this very subtype.
    pub(super) fn is_known_to_suit(&mut self, placed: Placed<'a>, ty: TypeId) -> bool {
        match self.names.shape(ty) {
            Shape::Array(_) | Shape::Record if placed.node.kind == Kind::Aggregate => true,
            Shape::Array(_) | Shape::Record | Shape::Task | Shape::Protected | Shape::Access(_) => {
                placed.node.kind == Kind::Identifier && self.names.type_of(placed) == ty
            }
            _ => false,
        }
    }

    pub(super) fn within(&mut self, value: Expr, ty: TypeId) -> Expr {
        match self.names.shape(ty) {
            Shape::Integer(_) if ty == TypeId::INTEGER => value,
            Shape::Integer(_) => self.in_range(value, ty),
            Shape::Array(_) if self.names.is_fixed(ty) => {
                let dimensions = self.dimensions(ty).unwrap_or_default();
                self.slid(value, &dimensions)
            }
            Shape::Modular(_) | Shape::Boolean | Shape::Real | Shape::Foreign
                if self.names.written_range(ty).is_some() =>
            {
                let position = self.position_of(value, ty);
                let position = self.in_range(position, ty);
                self.value_at(position, ty)
            }
            Shape::Real if self.names.is_duration(ty) => {
                let most = library::LONGEST_DURATION;
                prim(Prim::Trusted, [value, int(-most), int(most)])
            }
            Shape::Foreign if ty != TypeId::UNKNOWN && !ty.is_universal() => {
                self.count_expected_check();
                self.trusted(value, ty)
            }
            _ if self.has_composite_constraint(ty) => {
                let value = self.code.fix(value);
                self.check_belongs(&Lvalue::Value(value.clone()), ty);
                value
            }
            _ => value,
        }
    }

    /// A value for a component of the record that is being built, whose discriminants constrain it.
    pub(super) fn within_component(&mut self, value: Expr, ty: TypeId) -> Expr {
        if self.names.is_fixed(ty) || self.names.constraint(ty).is_none() {
            return value;
        }
        if let Some(dimensions) = self.dimensions(ty) {
            return self.slid(value, &dimensions);
        }
        let value = self.code.fix(value);
        self.check_discriminants(&Lvalue::Value(value.clone()), ty);
        value
    }

    pub(super) fn check_discriminants(&mut self, object: &Lvalue, ty: TypeId) {
        let tests = self.other_discriminants(object, ty, surely_differ);
        self.fail_if(any(tests));
    }

    fn other_discriminants(
        &mut self,
        object: &Lvalue,
        ty: TypeId,
        differ: fn(&Expr, &Expr) -> Expr,
    ) -> Vec<Expr> {
        let given = self.given_discriminants(ty).into_iter();
        let test = |(discriminant, given)| {
            let own = self.read(&object.part(self.key(discriminant)).exclusive());
            differ(&own, &self.discriminant_value(discriminant, given))
        };
        given.map(test).collect()
    }

    pub(super) fn has_composite_constraint(&mut self, ty: TypeId) -> bool {
        match self.names.shape(ty) {
            Shape::Access(_) | Shape::Callback(_) => {
                self.names.excludes_null(ty) || self.names.is_fixed(ty)
            }
            Shape::Array(_) | Shape::Record | Shape::Task | Shape::Protected => {
                self.names.is_fixed(ty)
            }
            _ => false,
        }
    }

    /// That an object has the very bounds or discriminants of a subtype.
    pub(super) fn check_belongs(&mut self, object: &Lvalue, ty: TypeId) {
        let is_wrong = self.violates(object, ty, surely_differ);
        self.fail_if(is_wrong);
    }

    /// Whether a composite or a pointer is outside a subtype.
    pub(super) fn violates(
        &mut self,
        object: &Lvalue,
        ty: TypeId,
        differ: fn(&Expr, &Expr) -> Expr,
    ) -> Expr {
        if !self.has_composite_constraint(ty) {
            return truth(false);
        }
        if let Shape::Access(_) | Shape::Callback(_) = self.names.shape(ty) {
            let pointer = self.read(object);
            let is_set = self.code.fix(differ(&pointer, &null()));
            let excludes_null = truth(self.names.excludes_null(ty));
            let is_null = not(any(vec![
                is_set.clone(),
                prim(Prim::IsExcused, [pointer.clone()]),
            ]));
            let result = (self.code).new_var(prim(Prim::And, [excludes_null, is_null]));
            let designated = self.names.designated_subtype(ty);
            if self.names.is_fixed(ty)
                && !matches!(
                    self.names.shape(designated),
                    Shape::Access(_) | Shape::Callback(_)
                )
            {
                let end = self.code.only_if(is_set);
                let is_wrong = self.violates(&Lvalue::at(pointer), designated, differ);
                self.code.assign(result, is_wrong);
                self.code.place(end);
            }
            return Expr::Var(result);
        }
        let mut tests = self.other_discriminants(object, ty, differ);
        if let Some(wanted) = self.dimensions(ty) {
            for (pair, wanted) in self.dimensions_at(object, wanted.len()).iter().zip(wanted) {
                tests.extend([differ(&pair.0, &wanted.0), differ(&pair.1, &wanted.1)]);
            }
        }
        any(tests)
    }

    /// That the range or the discriminant values of a subtype indication suit its subtype mark.
    pub(super) fn check_compatible(&mut self, indication: Placed<'a>) {
        let ty = self.names.subtype(indication);
        match indication.node.kind {
            Kind::Constrained => {
                let mark = self.names.subtype(indication.part(0));
                if self.has_known_range(mark) {
                    let bounds = self.subtype_bounds(ty);
                    self.check_range(&bounds, mark);
                }
            }
            Kind::Apply => {
                let ty = self.names.designated_subtype(ty);
                let ranges = self.names.index_ranges(ty).unwrap_or_default();
                for (range, index) in ranges.into_iter().zip(self.names.index_subtypes(ty)) {
                    self.check_compatible(range);
                    let bounds = self.bounds(range);
                    self.check_range(&bounds, index);
                }
                for (discriminant, given) in self.given_discriminants(ty) {
                    let ty = self.names.object_type(discriminant);
                    if self.names.elaborator_of(given).is_some() {
                        let value = self.discriminant_value(discriminant, given);
                        let value = self.within(value, ty);
                        self.code.fix(value);
                    }
                }
            }
            _ => {}
        }
    }

    /// The model keeps each discriminant under its own name, so it cannot convert between them.
    pub(super) fn count_renamed_discriminants(&mut self, operand: Placed<'a>, to: TypeId) {
        let from = self.names.type_of(operand);
        let (own, wanted) = (self.names.discriminants(from), self.names.discriminants(to));
        let is_kept = |discriminant| self.names.fields(from).contains(discriminant);
        if !own.is_empty() && !wanted.iter().all(is_kept) && !self.names.is_tagged(to) {
            self.unmodelled(
                operand.node,
                "A conversion to other discriminants is not modelled.",
            );
        }
    }

    /// The operand of a conversion that changes no representation.
    pub(super) fn view_as(&mut self, operand: Lvalue, ty: TypeId) -> Lvalue {
        let is_array = matches!(self.names.shape(ty), Shape::Array(_));
        if is_array && !self.names.is_fixed(ty) {
            let indexes = self.names.index_subtypes(ty);
            for (bounds, index) in self
                .dimensions_at(&operand, indexes.len())
                .iter()
                .zip(indexes)
            {
                self.check_range(bounds, index);
            }
            return operand;
        }
        if self.names.contents(ty).identity {
            self.check_belongs(&operand, ty);
            return operand;
        }
        if !self.has_composite_constraint(ty) && self.names.written_range(ty).is_none() {
            return operand;
        }
        let value = self.read(&operand);
        Lvalue::Value(self.within(value, ty))
    }

    /// A value on its way into an object that has bounds, discriminants or a tag already.
    pub(super) fn fitted(&mut self, value: Expr, target: &Lvalue, ty: TypeId, keeps: bool) -> Expr {
        let is_fixed = self.names.is_fixed(ty);
        if let (Shape::Array(_), false) = (self.names.shape(ty), is_fixed) {
            let count = self.names.indexes(ty).len();
            let dimensions = self.dimensions_at(target, count);
            return self.slid(value, &dimensions);
        }
        let mut discriminants = self.names.discriminants(ty);
        discriminants.retain(|_| keeps && !is_fixed);
        let is_class_wide = self.names.is_class_wide(ty);
        if discriminants.is_empty() && !is_class_wide {
            return value;
        }
        let value = self.code.fix(value);
        let keys: Vec<Expr> = discriminants
            .iter()
            .map(|object| self.key(*object))
            .collect();
        for key in keys.into_iter().chain(is_class_wide.then(|| atom(TAG))) {
            let [old, new] = [target, &Lvalue::Value(value.clone())]
                .map(|lvalue| self.read(&lvalue.part(key.clone()).exclusive()));
            let is_same = match key == atom(TAG) {
                true => equal(element(0, old.clone()), element(0, new.clone())),
                false => equal(old.clone(), new.clone()),
            };
            self.fail_if(surely([&old, &new], not(is_same)));
        }
        value
    }

    /// That the discriminants of a record select the variant of this component.
    pub(super) fn check_variant(&mut self, record: &Lvalue, field: ObjectId) {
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
            self.fail_if(surely(&discriminants, not(is_present)));
        }
    }

    /// That a class-wide object, or one that is pointed to, is of the type that it is converted to.
    pub(super) fn check_tag(&mut self, operand: &Lvalue, from: TypeId, to: TypeId) {
        let [source, target] = [from, to].map(|ty| self.names.designated_or_self(ty));
        let base = self.names.base(target);
        if !self.names.is_class_wide(source)
            || !matches!(self.names.shape(target), Shape::Record)
            || self.names.ancestors(source).contains(&base)
            || self
                .names
                .declaration_of(base)
                .map(|placed| placed.node.kind)
                != Some(Kind::Type)
        {
            return;
        }
        let (mut object, mut end) = (operand.clone(), None);
        if source != from {
            let pointer = self.read(operand);
            let is_object = surely_differ(&pointer, &null());
            (object, end) = (Lvalue::at(pointer), Some(self.code.only_if(is_object)));
        }
        let tag = self.read(&object.part(atom(TAG)).exclusive());
        let tag = self.code.fix(tag);
        self.fail_if(surely([&tag], not(descends(tag.clone(), base))));
        end.into_iter().for_each(|end| self.code.place(end));
    }

    /// What an access value designates.
    pub(super) fn dereferenced(&mut self, pointer: Expr) -> Lvalue {
        let pointer = self.code.fix(pointer);
        self.fail_if(surely([&pointer], equal(pointer.clone(), null())));
        Lvalue::at(pointer)
    }
}
