//! The checks of numbers against ranges, and of arrays against their bounds.

use super::Lowerer;
use super::certainty::{as_int, is_surely_less, surely, surely_differ};
use super::code::{int, not, prim, truth};
use super::constraints::Bounds;
use super::objects::blank_array;
use super::places::Lvalue;
use super::values::any;
use crate::library;
use crate::semantics::{Shape, TypeId};
use deadlock_model::{Expr, Prim};

fn length((low, high): &Bounds) -> Expr {
    if let Some((low, high)) = as_int(low).zip(as_int(high)) {
        return int(high.saturating_sub(low).saturating_add(1).max(0));
    }
    let extent = prim(Prim::Subtract, [high.clone(), low.clone()]);
    let length = prim(Prim::Add, [extent, int(1)]);
    prim(Prim::Choose, [is_surely_less(high, low), int(0), length])
}

/// A number that must lie in a range. A wider check of the same number is left out.
pub(super) fn bounded(value: Expr, (low, high): Bounds) -> Expr {
    let is_ordered = |a: &Expr, b: &Expr| is_surely_less(b, a) == truth(false);
    let value = match value {
        Expr::Prim(Prim::Within, items)
            if is_ordered(&items[1], &low) && is_ordered(&high, &items[2]) =>
        {
            items[0].clone()
        }
        _ if is_ordered(&low, &value) && is_ordered(&value, &high) => return value,
        _ => value,
    };
    prim(Prim::Within, [value, low, high])
}

impl<'a> Lowerer<'a> {
    /// That a range is empty or lies in a discrete subtype.
    pub(super) fn check_range(&mut self, bounds: &Bounds, ty: TypeId) {
        if !self.has_known_range(ty) {
            return;
        }
        let (first, last) = self.subtype_bounds(ty);
        let base = self.names.base_range(ty);
        let limits = [
            (first, base.map(|pair| pair.0)),
            (last, base.map(|pair| pair.1)),
        ];
        let limits = limits.map(|(expr, base)| match as_int(&expr) {
            Some(limit) if Some(limit) == base => Expr::Unknown,
            _ => expr,
        });
        self.check_inside(bounds, &limits.into());
    }

    pub(super) fn check_inside(&mut self, (low, high): &Bounds, (first, last): &Bounds) {
        let sides = [(low, first), (last, high)].into_iter();
        let sides = sides.filter(|(a, b)| **a != Expr::Unknown && **b != Expr::Unknown);
        let mut tests: Vec<_> = sides.map(|(a, b)| is_surely_less(a, b)).collect();
        tests.retain(|test| *test != truth(false));
        if !tests.is_empty() {
            let has_values = not(prim(Prim::Less, [high.clone(), low.clone()]));
            let has_values = surely([low, high], has_values);
            self.fail_if(prim(Prim::And, [any(tests), has_values]));
        }
    }

    /// The result of a conversion to a type whose base range may be the narrower one.
    pub(super) fn converted(&mut self, value: Expr, ty: TypeId) -> Expr {
        let range = self.names.static_range(ty).or(self.names.base_range(ty));
        match range.filter(|_| !matches!(self.names.shape(ty), Shape::Boolean)) {
            Some((low, high)) => {
                let value = bounded(value, (int(low), int(high)));
                self.within(value, ty)
            }
            None => self.within(value, ty),
        }
    }

    pub(super) fn in_range(&mut self, position: Expr, ty: TypeId) -> Expr {
        if let Some((low, high)) = self.names.static_range(ty) {
            return bounded(position, (int(low), int(high)));
        }
        if !self.has_known_range(ty) {
            return position;
        }
        let bounds = self.subtype_bounds(ty);
        bounded(position, bounds)
    }

    /// A value of a subtype of the predefined library, whose range is only partly known.
    pub(super) fn trusted(&mut self, value: Expr, ty: TypeId) -> Expr {
        let Some(name) = self.names.foreign_root(ty) else {
            return value;
        };
        let (low, high) = library::trusted_range(&name);
        match as_int(&value) {
            Some(number) if (low..=high).contains(&number) => value,
            _ => prim(Prim::Trusted, [value, int(low), int(high)]),
        }
    }

    /// A range that is real, or of a type whose own range is not known, is a gap.
    pub(super) fn has_known_range(&mut self, ty: TypeId) -> bool {
        let root = self.names.root(ty);
        let is_known = self
            .names
            .static_range(root)
            .or(self.names.static_range(ty))
            .is_some();
        if let Some(range) = self.names.written_range(ty).filter(|_| !is_known) {
            self.names
                .gap(range, "Values are not checked against this range.");
        }
        is_known
    }

    pub(super) fn check_same_length(&mut self, a: &Bounds, b: &Bounds) {
        self.fail_if(surely_differ(&length(a), &length(b)));
    }

    /// The array at other bounds, which must hold as many elements.
    pub(super) fn slid(&mut self, value: Expr, dimensions: &[Bounds]) -> Expr {
        let Some((bounds @ (low, _), inner)) = dimensions.split_first() else {
            return value;
        };
        let result = self.code.new_var(value);
        let whole = Lvalue::Local(result, Vec::new());
        let own = self.dimensions_at(&whole, dimensions.len());
        let differs = own.iter().zip(dimensions).flat_map(|(pair, wanted)| {
            [
                surely_differ(&pair.0, &wanted.0),
                surely_differ(&pair.1, &wanted.1),
            ]
        });
        let end = self.code.only_if(any(differs.collect()));
        for (pair, wanted) in own.iter().zip(dimensions) {
            self.check_same_length(pair, wanted);
        }
        let blank = blank_array(bounds.clone());
        let moved = prim(Prim::WithSlice, [low.clone(), Expr::Var(result), blank]);
        self.code.assign(result, moved);
        if !inner.is_empty() {
            self.count_through(bounds.clone(), false, |this, index| {
                let row = this.read(&whole.part(index.clone()));
                let row = this.slid(row, inner);
                this.write(&whole.part(index), row);
            });
        }
        self.code.place(end);
        Expr::Var(result)
    }
}
