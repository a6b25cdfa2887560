//! Assignment statements, and the copy of a parameter back to its actual.

use deadlock_model::{Expr, Prim};

use super::Lowerer;
use super::calls::CopyBack;
use super::certainty::surely;
use super::code::{NIL, atom, element, equal, not, numbered, prim};
use super::dispatch::{INDETERMINATE, TAG};
use super::places::Lvalue;
use crate::semantics::{Meaning, Placed, Shape, TypeId, Want};
use crate::syntax::Kind;

impl<'a> Lowerer<'a> {
    pub(super) fn assignment(&mut self, target: Placed<'a>, source: Placed<'a>) {
        let (ty, place) = (self.names.type_of(target), self.variable(target));
        if let Lvalue::Value(_) = place {
            self.names
                .gap(target.node, "What this variable is could not be followed.");
        }
        self.body.target = Some(place.clone());
        if self.body.idle_targets.contains(&target.node.span) {
            return self.evaluate(source);
        }
        let is_array = matches!(self.names.shape(ty), Shape::Array(_));
        let mut value;
        if is_array && source.node.kind == Kind::Aggregate && !self.names.is_fixed(ty) {
            let count = self.names.indexes(ty).len();
            let dimensions = self.dimensions_at(&place, count);
            value = self.aggregate_within(source, ty, Some(dimensions));
        } else if is_array && source.node.kind == Kind::StringLiteral && !self.names.is_fixed(ty) {
            let bounds = self.bounds_at(&place);
            value = self.string_within(source, ty, Some(bounds));
            value = self.fitted(value, &place, ty, false);
        } else {
            let keeps = self.names.is_constrained(target);
            if keeps.is_none() && (target.node.name == "all" || target.node.kind == Kind::Apply) {
                let detail = "It is not checked whether this changes a discriminant.";
                self.names.gap(target.node, detail);
            }
            if self.names.is_class_wide(ty)
                && let Meaning::Call(call) = self.names.meaning(source, Want::Value(ty))
                && !self.names.is_class_wide(call.result)
            {
                self.names.gap(source.node, INDETERMINATE);
            }
            if let Shape::Access(_) = self.names.shape(ty) {
                self.names.count_stored_pointer(source, ty);
            }
            value = self.owned(source, ty);
            // A container replaces an element, whatever its bounds, discriminants or tag.
            if !self.body.is_in_model {
                value = self.fitted(value, &place, ty, keeps == Some(true));
            }
        }
        let is_controlled = self.names.contents(ty).controlled;
        if is_controlled {
            value = self.code.fix(value);
            self.finalize(&place, ty);
        }
        self.code.span = target.node.span;
        let whole = self.with_extension(value.clone(), &place, ty);
        self.write(&place, whole);
        if is_controlled && !self.is_copy(source, ty) {
            // The result of a function or an aggregate is an object of its own.
            let original = self.temporary();
            self.write(&original, value);
            self.adjust(&place, ty);
            self.finalize(&original, ty);
            self.write(&original, NIL);
        }
    }

    pub(super) fn copy_back(&mut self, target: &CopyBack, mut value: Expr) {
        if let Some((ty, keeps)) = target.subtype {
            value = self.converted(value, ty);
            value = self.fitted(value, &target.place, ty, keeps);
        }
        self.write(&target.place, value);
    }

    /// The place of a variable, seen through a conversion.
    pub(super) fn variable(&mut self, placed: Placed<'a>) -> Lvalue {
        match self.names.meaning(placed, Want::ANY) {
            Meaning::Conversion(to, operand) if !self.names.is_tagged(to) => self.variable(operand),
            _ => self.place(placed, TypeId::UNKNOWN),
        }
    }

    /// Whether an object of this type may be part of an object of a descendant.
    fn can_be_view(&mut self, ty: TypeId) -> bool {
        let base = self.names.base(ty);
        let declaration = self.names.declaration_of(base);
        declaration.is_some_and(|placed| !self.names.is_built_in(placed.node))
            && self.names.is_tagged(ty)
            && !self.names.is_class_wide(ty)
    }

    fn is_of_descendant(&mut self, object: &Lvalue, ty: TypeId) -> Expr {
        let tag = self.read(&object.part(atom(TAG)).exclusive());
        let is_own = equal(
            element(0, tag.clone()),
            numbered("tag", self.names.base(ty).0),
        );
        surely([&tag], not(is_own))
    }

    /// A value of a specific tagged type, without what a descendant has added.
    pub(super) fn without_extension(&mut self, value: Expr, ty: TypeId) -> Expr {
        if !self.can_be_view(ty) {
            return value;
        }
        let result = self.code.new_var(value);
        let whole = Lvalue::Local(result, Vec::new());
        let is_longer = self.is_of_descendant(&whole, ty);
        let end = self.code.only_if(is_longer);
        let own = Expr::Map([atom(TAG), self.tag(ty)].into());
        let own = self.with_fields(own, Expr::Var(result), ty);
        self.code.assign(result, own);
        self.code.place(end);
        Expr::Var(result)
    }

    /// The new value of a target, which keeps its tag and its extension if it is of a descendant.
    fn with_extension(&mut self, value: Expr, target: &Lvalue, ty: TypeId) -> Expr {
        if !self.can_be_view(ty) {
            return value;
        }
        let result = self.code.new_var(value);
        let is_longer = self.is_of_descendant(target, ty);
        let end = self.code.only_if(is_longer);
        let old = self.read(target);
        let new = self.with_fields(old, Expr::Var(result), ty);
        self.code.assign(result, new);
        self.code.place(end);
        Expr::Var(result)
    }

    fn with_fields(&mut self, record: Expr, source: Expr, ty: TypeId) -> Expr {
        let result = Lvalue::Local(self.code.new_var(record), Vec::new());
        for field in self.names.fields(ty) {
            let key = self.key(field);
            let absent = (self.code).only_if(prim(Prim::MapHas, [key.clone(), source.clone()]));
            let value = prim(Prim::Component, [key.clone(), source.clone()]);
            self.write(&result.part(key), value);
            self.code.place(absent);
        }
        self.read(&result)
    }
}
