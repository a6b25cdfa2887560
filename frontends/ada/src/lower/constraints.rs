//! The bounds and discriminant values of subtypes. Elaboration evaluates them once and keeps them.

use deadlock_model::{Expr, Function, Prim};

use super::certainty::is_surely_less;
use super::code::{NIL, atom, int, prim};
use super::places::Lvalue;
use super::{Job, Lowerer};
use crate::semantics::{ObjectId, Placed, ScopeId, Shape, TypeId};
use crate::syntax::Kind;

/// The lowest and the highest position.
pub(super) type Bounds = (Expr, Expr);

/// A kept value: the scope of its declaration, where its text starts, and which bound it is.
pub(super) type Kept = (ScopeId, u32, usize);

impl<'a> Lowerer<'a> {
    pub(super) fn elaborate_constraints(&mut self, declaration: Placed<'a>) {
        self.names.count_shared_constraints(declaration);
        for indication in self.names.indications(declaration) {
            self.code.span = indication.node.span;
            self.keep_constraint(indication, Some(declaration));
            if !self.names.is_per_object(indication) {
                self.check_compatible(indication);
            }
        }
    }

    /// The same for a subtype indication in a loop, an allocator, an aggregate or a slice.
    pub(super) fn elaborate_indication(&mut self, indication: Placed<'a>) {
        if matches!(indication.node.kind, Kind::Constrained | Kind::Apply) {
            self.keep_constraint(indication, None);
            self.check_compatible(indication);
        }
    }

    pub(super) fn library_constraints(&mut self, scope: ScopeId, start: u32) -> Function {
        let mut all = self.names.constrained_declarations(scope).into_iter();
        let declaration = (all.find(|placed| placed.node.span.start == start))
            .expect("the job was made from a declaration");
        let header = self.visible_header(self.names[scope].title, declaration.node);
        self.function(header, |this, _| {
            this.elaborate_constraints(declaration);
            NIL
        })
    }

    fn keep_constraint(&mut self, part: Placed<'a>, declaration: Option<Placed<'a>>) {
        let ty = self.names.subtype(part);
        if part.node.kind == Kind::Apply {
            let ty = self.names.designated_subtype(ty);
            for range in self.names.index_ranges(ty).unwrap_or_default() {
                self.keep_constraint(range, declaration);
            }
            for (discriminant, given) in self.given_discriminants(ty) {
                let ty = self.names.object_type(discriminant);
                if self.names.static_position(given, ty).is_none()
                    && (declaration.is_none() || !self.names.is_per_object(given))
                {
                    let value = self.value(given, ty);
                    self.keep(declaration, given, 0, value);
                }
            }
            return;
        }
        let is_written = matches!(
            part.node.kind,
            Kind::Constrained | Kind::Range | Kind::Attribute
        );
        let Some(range) = self.names.constraint(ty).filter(|_| is_written) else {
            return;
        };
        if range.node.kind == Kind::Attribute && self.names.static_range(ty).is_none() {
            let (low, high) = self.attribute_range(range);
            self.keep(declaration, range, 0, low);
            self.keep(declaration, range, 1, high);
        } else if range.node.kind == Kind::Range {
            let base = self.names.base(ty);
            for bound in [range.part(0), range.part(1)] {
                if self.written_bound(bound, base).is_none()
                    && (declaration.is_none() || !self.names.is_per_object(bound))
                {
                    let position = self.position(bound, base);
                    self.keep(declaration, bound, 0, position);
                }
            }
        }
    }

    fn keep(
        &mut self,
        declaration: Option<Placed<'a>>,
        part: Placed<'a>,
        side: usize,
        value: Expr,
    ) {
        let value = self.code.fix(value);
        let key = (
            declaration.unwrap_or(part).env.scope,
            part.node.span.start,
            side,
        );
        self.body.kept.insert(key, value.clone());
        let Some(declaration) = declaration else {
            return;
        };
        let names: Vec<_> = match declaration.node.kind {
            Kind::Object => declaration.node.parts_before(":").collect(),
            _ => vec![declaration.node.part(0)],
        };
        if names.iter().any(|name| self.is_used_outside(key.0, name)) {
            let slot = self.kept_slot(key);
            self.write(&slot, value);
        }
    }

    fn kept_slot(&mut self, (scope, start, side): Kept) -> Lvalue {
        let key = atom(format!("bound#{}.{start}.{side}", scope.0));
        self.storage(scope).part(key).exclusive()
    }

    /// `None` if no elaboration has evaluated it.
    fn kept(&mut self, part: Placed<'a>, side: usize) -> Option<Expr> {
        let declaration = self.names.elaborator_of(part);
        let scope = declaration.unwrap_or(part).env.scope;
        let key = (scope, part.node.span.start, side);
        if let Some(value) = self.body.kept.get(&key) {
            return Some(value.clone());
        }
        let start = declaration?.node.span.start;
        if self.names.frames(scope).is_empty() {
            self.request(Job::Constraints(scope, start));
        }
        let slot = self.kept_slot(key);
        Some(self.read(&slot))
    }

    pub(super) fn bounds(&mut self, range: Placed<'a>) -> Bounds {
        let ty = self.names.subtype(range);
        self.subtype_bounds(ty)
    }

    pub(super) fn subtype_bounds(&mut self, ty: TypeId) -> Bounds {
        if let Some((low, high)) = self.names.static_range(ty) {
            return (int(low), int(high));
        }
        match self.names.constraint(ty) {
            Some(range) if range.node.kind == Kind::Attribute => {
                let kept = self.kept(range, 0).zip(self.kept(range, 1));
                kept.unwrap_or_else(|| self.attribute_range(range))
            }
            Some(range) if range.node.kind != Kind::Apply => {
                let base = self.names.base(ty);
                let [low, high] = [range.part(0), range.part(1)].map(|bound| {
                    let known = (self.written_bound(bound, base)).or_else(|| self.kept(bound, 0));
                    known.unwrap_or_else(|| {
                        let position = self.position(bound, base);
                        self.code.fix(position)
                    })
                });
                (low, high)
            }
            _ => (Expr::Unknown, Expr::Unknown),
        }
    }

    fn written_bound(&mut self, bound: Placed<'a>, ty: TypeId) -> Option<Expr> {
        let position = self.names.static_position(bound, ty).map(int);
        position.or_else(|| self.names.literal(bound).map(Expr::Literal))
    }

    fn attribute_range(&mut self, range: Placed<'a>) -> Bounds {
        let dimension = range.node.parts().nth(1).map(|node| range.with(node));
        let (low, high) = self.extent(range.part(0), dimension);
        (self.code.fix(low), self.code.fix(high))
    }

    /// The bounds of each dimension, if the array subtype is constrained.
    pub(super) fn dimensions(&mut self, ty: TypeId) -> Option<Vec<Bounds>> {
        let ranges = self.names.index_ranges(ty)?.into_iter();
        Some(ranges.map(|range| self.bounds(range)).collect())
    }

    /// Those of an array object.
    pub(super) fn dimensions_at(&mut self, place: &Lvalue, count: usize) -> Vec<Bounds> {
        let (mut all, mut place) = (Vec::<Bounds>::new(), place.clone());
        for _ in 0..count {
            if let Some((low, high)) = all.last().cloned() {
                // An array without rows has only the row that stands for the others.
                let is_empty = is_surely_less(&high, &low);
                let others = atom(deadlock_model::array::OTHERS);
                place = place.part(prim(Prim::Choose, [is_empty, others, low]));
            }
            let (low, high) = self.bounds_at(&place);
            all.push((self.code.fix(low), self.code.fix(high)));
        }
        all
    }

    /// The expression that a subtype gives each discriminant of its objects.
    pub(super) fn given_discriminants(&mut self, ty: TypeId) -> Vec<(ObjectId, Placed<'a>)> {
        let mut given = match self.names.shape(ty) {
            Shape::Record | Shape::Task | Shape::Protected => self.names.discriminant_values(ty),
            _ => return Vec::new(),
        };
        let scope = given.first().map(|pair| self.names[pair.0].env.scope);
        given.retain(|pair| Some(self.names[pair.0].env.scope) == scope);
        given
    }

    pub(super) fn discriminant_value(&mut self, discriminant: ObjectId, given: Placed<'a>) -> Expr {
        let ty = self.names.object_type(discriminant);
        match self.names.static_position(given, ty) {
            Some(position) => Expr::Literal(self.names.at_position(ty, position)),
            None => (self.kept(given, 0)).unwrap_or_else(|| self.value(given, ty)),
        }
    }
}
