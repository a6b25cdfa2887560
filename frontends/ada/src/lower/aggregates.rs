//! Aggregates, which are built where their object will be.

use deadlock_model::{Expr, Prim, array};

use super::Lowerer;
use super::certainty::{as_int, is_surely_less, surely_differ};
use super::code::{NIL, atom, int, not, prim, truth};
use super::constraints::Bounds;
use super::objects::Origin;
use super::places::Lvalue;
use super::values::any;
use crate::bounds::MAX_LISTED;
use crate::semantics::{Placed, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

/// An index subtype, and the bounds that the context gives it.
pub(super) type Dimension = (TypeId, Option<Bounds>);

impl<'a> Lowerer<'a> {
    pub(super) fn aggregate_value(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        self.aggregate_within(placed, ty, None)
    }

    /// With these bounds in place of those of its subtype.
    pub(super) fn aggregate_within(
        &mut self,
        placed: Placed<'a>,
        ty: TypeId,
        dimensions: Option<Vec<Bounds>>,
    ) -> Expr {
        if !matches!(self.names.shape(ty), Shape::Array(_) | Shape::Record) || ty.is_universal() {
            let values = placed.node.all(Kind::Association).map(Node::last);
            values
                .filter(|value| value.kind != Kind::Word)
                .for_each(|value| self.evaluate(placed.with(value)));
            return Expr::Unknown;
        }
        let contents = self.names.contents(ty);
        if contents.tasks {
            return self.unmodelled(
                placed.node,
                "Tasks in an aggregate that initializes no object are not modelled.",
            );
        }
        let place = if contents.identity {
            self.temporary()
        } else {
            Lvalue::Local(self.code.var(), Vec::new())
        };
        let origin = self.origin(false, ScopeId::STANDARD, placed.node);
        match dimensions {
            Some(_) => self.build_array(&place, ty, dimensions, placed, &origin),
            None => self.build(&place, ty, placed, &origin),
        }
        self.read(&place)
    }

    pub(super) fn build(
        &mut self,
        place: &Lvalue,
        ty: TypeId,
        aggregate: Placed<'a>,
        origin: &Origin<'a>,
    ) {
        if !matches!(self.names.shape(ty), Shape::Array(_)) {
            return self.build_record(place, ty, Some(aggregate), origin);
        }
        let dimensions = self.dimensions(ty);
        self.build_array(place, ty, dimensions, aggregate, origin);
    }

    fn build_array(
        &mut self,
        place: &Lvalue,
        ty: TypeId,
        dimensions: Option<Vec<Bounds>>,
        aggregate: Placed<'a>,
        origin: &Origin<'a>,
    ) {
        let mut given = dimensions.into_iter().flatten();
        let indexes = self.names.index_subtypes(ty).into_iter();
        let dimensions: Vec<_> = indexes.map(|index| (index, given.next())).collect();
        let element = self.names.element(ty);
        self.build_rows(place, &dimensions, element, aggregate, origin);
        if dimensions.len() > 1 && !self.rows_agree(aggregate, dimensions.len()) {
            let detail = "The bounds of its rows are not evaluated once and compared.";
            self.names.gap(aggregate.node, detail);
        }
    }

    fn build_rows(
        &mut self,
        place: &Lvalue,
        dimensions: &[Dimension],
        element: TypeId,
        aggregate: Placed<'a>,
        origin: &Origin<'a>,
    ) {
        let Some(((index, wanted), inner)) = dimensions.split_first() else {
            let value = Some(aggregate).filter(|placed| !placed.node.is_word("<>"));
            return self.initialize(place, element, value, origin);
        };
        if aggregate.node.kind != Kind::Aggregate {
            let row = self.text_at(aggregate, (*index, wanted.clone()), element);
            return self.write(place, row);
        }
        let fill = |this: &mut Self, key: Expr, value: Placed<'a>| {
            this.build_rows(&place.part(key), inner, element, value, origin);
        };
        let associations: Vec<&Node> = aggregate.node.all(Kind::Association).collect();
        let choices = self.choices_of(aggregate, *index);
        let (mut bounds, mut shift) = ((Expr::Unknown, Expr::Unknown), int(0));
        if let Some(base) = aggregate.node.child(Kind::Ancestor) {
            let base = self.value(aggregate.with(base.part(0)), TypeId::UNKNOWN);
            self.write(place, base);
        } else {
            (bounds, shift) = self.aggregate_bounds(aggregate, &choices, *index, wanted.clone());
            bounds = self.new_array(place, bounds);
        }
        let has_identity = self.names.contents(element).identity;
        if associations.len() > MAX_LISTED
            && !has_identity
            && !aggregate.node.contains(Node::takes_access)
            && !self.names.varies(aggregate)
        {
            let table = self.read(place);
            return self.write(place, prim(Prim::WithSlice, [NIL, NIL, table]));
        }
        let shifted = |position: Expr| match shift == int(0) {
            true => position,
            false => prim(Prim::Add, [position, shift.clone()]),
        };
        for ((offset, association), choices) in (0..).zip(&associations).zip(choices) {
            let value = aggregate.with(association.last());
            // Each element must be a different object, or the result of another call.
            let is_each = has_identity
                || self.names.varies(value)
                || (value.node.is_word("<>") && self.names.has_varying_default(element));
            match association.choices() {
                [] if value.node.kind == Kind::IteratedElementAssociation => {
                    self.iterate(value.part(0), |this, env, position| {
                        let node = value.node.last();
                        fill(this, shifted(position), Placed { node, env })
                    });
                }
                [] => {
                    let key = prim(Prim::Add, [bounds.0.clone(), int(offset)]);
                    let key = self.code.fix(key);
                    fill(self, key, value);
                }
                _ if association.has("others") && is_each => {
                    self.count_through(bounds.clone(), false, |this, key| {
                        let filled = this.read(place);
                        let past =
                            (this.code).only_if(not(prim(Prim::MapHas, [key.clone(), filled])));
                        fill(this, key, value);
                        this.code.place(past);
                    })
                }
                [_] if !is_each && (association.has("others") || associations.len() == 1) => {
                    // An array without elements evaluates none.
                    let is_empty = is_surely_less(&bounds.1, &bounds.0);
                    let may_skip = inner.is_empty() && is_empty != truth(false);
                    let end = may_skip.then(|| self.code.only_if(not(is_empty)));
                    fill(self, atom(array::OTHERS), value);
                    end.into_iter().for_each(|end| self.code.place(end));
                }
                _ => {
                    for (low, high) in choices {
                        let range = (shifted(low), shifted(high));
                        self.count_through(range, false, |this, key| fill(this, key, value));
                    }
                }
            }
        }
    }

    /// The ranges that each association names.
    fn choices_of(&mut self, aggregate: Placed<'a>, index: TypeId) -> Vec<Vec<Bounds>> {
        let mut bounds = |choice: &'a Node| {
            let choice = aggregate.with(choice);
            if self.names.is_range(choice) {
                let ty = self.names.range_of_type(choice, index);
                if !self.names.predicates(ty).is_empty() {
                    self.unmodelled(choice.node, "A choice with a predicate is not modelled.");
                }
                self.elaborate_indication(choice);
                return self.bounds(choice);
            }
            let position = self.names.static_position(choice, index).map(int);
            let position = position.unwrap_or_else(|| self.position(choice, index));
            let position = self.code.fix(position);
            (position.clone(), position)
        };
        let ranges = |node: &'a Node| match node.last().kind {
            Kind::IteratedElementAssociation if node.last().part(0).has("in") => {
                vec![bounds(node.last().part(0).part(1))]
            }
            _ if node.has("others") => Vec::new(),
            _ => node.choices().iter().map(&mut bounds).collect(),
        };
        aggregate.node.all(Kind::Association).map(ranges).collect()
    }

    /// The bounds of the array, and how far its named choices slide to get there.
    fn aggregate_bounds(
        &mut self,
        aggregate: Placed<'a>,
        choices: &[Vec<Bounds>],
        index: TypeId,
        wanted: Option<Bounds>,
    ) -> (Bounds, Expr) {
        let named = span_of(choices);
        if has_others(aggregate.node) {
            return (wanted.unwrap_or((Expr::Unknown, Expr::Unknown)), int(0));
        }
        let own = named.unwrap_or_else(|| self.positional_bounds(choices.len(), index, &wanted));
        self.check_range(&own, index);
        let Some(wanted) = wanted else {
            return (own, int(0));
        };
        self.check_same_length(&own, &wanted);
        let shift = match as_int(&wanted.0).zip(as_int(&own.0)) {
            _ if wanted.0 == own.0 => int(0),
            Some((wanted, number)) => int(wanted.saturating_sub(number)),
            None => self
                .code
                .fix(prim(Prim::Subtract, [wanted.0.clone(), own.0])),
        };
        (wanted, shift)
    }

    pub(super) fn positional_bounds(
        &mut self,
        count: usize,
        index: TypeId,
        wanted: &Option<Bounds>,
    ) -> Bounds {
        let low = match wanted {
            Some(wanted) => wanted.0.clone(),
            None if index == TypeId::ANY_INTEGER => int(1),
            None => self.subtype_bounds(index).0,
        };
        let high = match as_int(&low) {
            Some(low) => int(low.saturating_add(count as i64 - 1)),
            None => self
                .code
                .fix(prim(Prim::Add, [low.clone(), int(count as i64 - 1)])),
        };
        (low, high)
    }

    pub(super) fn first_index(&mut self, array: TypeId) -> Expr {
        match self.names.shape(array) {
            Shape::Array(Some(_)) => {
                let index = self.names.index_subtypes(array)[0];
                self.subtype_bounds(index).0
            }
            _ => int(1),
        }
    }

    /// Named choices do not slide in a qualified expression.
    pub(super) fn check_qualified_aggregate(&mut self, aggregate: Placed<'a>, ty: TypeId) {
        let mut row = aggregate;
        let dimensions = self.dimensions(ty).unwrap_or_default();
        for (wanted, index) in dimensions.into_iter().zip(self.names.index_subtypes(ty)) {
            let Some(first) = row.node.child(Kind::Association) else {
                return;
            };
            // The choices are evaluated here a second time.
            let is_costly = |part: &'a Node| {
                part.contains(|node| node.kind == Kind::Aggregate)
                    || self.names.calls_user_code(row.with(part))
            };
            if first.choices().iter().any(is_costly) {
                let detail = "These bounds are not checked against those of the subtype.";
                return self.names.gap(first, detail);
            }
            if let Some(pair) =
                span_of(&self.choices_of(row, index)).filter(|_| !has_others(row.node))
            {
                self.fail_if(any(vec![
                    surely_differ(&pair.0, &wanted.0),
                    surely_differ(&pair.1, &wanted.1),
                ]));
            }
            row = row.with(first.last());
        }
    }

    /// Whether all rows of each dimension write the same choices, which have no effect.
    fn rows_agree(&mut self, aggregate: Placed<'a>, dimensions: usize) -> bool {
        let choices = |row: &'a Node| row.all(Kind::Association).flat_map(Node::choices);
        let mut rows = vec![aggregate.node];
        (1..dimensions).all(|_| {
            let associations = rows.iter().flat_map(|row| row.all(Kind::Association));
            rows = associations.map(Node::last).collect();
            let outline = |row: &&'a Node| {
                let length = match row.kind {
                    Kind::Aggregate => row.children.len(),
                    _ => self
                        .names
                        .text(row)
                        .replace("\"\"", "\"")
                        .len()
                        .saturating_sub(2),
                };
                (
                    Vec::from_iter(choices(row).map(|choice| self.names.text(choice))),
                    length,
                )
            };
            let outlines: Vec<_> = rows
                .iter()
                .filter(|row| !has_others(row))
                .map(outline)
                .collect();
            let mut all = rows.iter().flat_map(|row| choices(row));
            outlines.windows(2).all(|pair| pair[0] == pair[1])
                && !all.any(|node| self.names.calls_user_code(aggregate.with(node)))
        })
    }
}

fn has_others(aggregate: &Node) -> bool {
    aggregate
        .all(Kind::Association)
        .any(|node| node.has("others"))
}

/// From the lowest choice to the highest. Only an aggregate's single choice can be dynamic.
fn span_of(choices: &[Vec<Bounds>]) -> Option<Bounds> {
    let all = || choices.iter().flatten();
    let low = all().min_by_key(|pair| as_int(&pair.0))?;
    let high = all().max_by_key(|pair| as_int(&pair.1))?;
    Some((low.0.clone(), high.1.clone()))
}
