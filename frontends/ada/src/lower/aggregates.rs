//! Aggregates, which are built where their object will be.

use deadlock_model::{Expr, Prim, array};

use super::Lowerer;
use super::code::{atom, int, prim};
use super::objects::Origin;
use super::places::Place;
use crate::semantics::{Placed, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

/// A longer list is a table of data, of which only the bounds are kept.
const MAX_LISTED: usize = 64;

impl<'a> Lowerer<'a> {
    pub(super) fn aggregate_value(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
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
            Place::Local(self.code.var(), Vec::new())
        };
        let origin = self.origin(false, ScopeId::STANDARD, placed.node);
        self.build(&place, ty, placed, &origin);
        self.read(&place)
    }

    pub(super) fn build(
        &mut self,
        place: &Place,
        ty: TypeId,
        aggregate: Placed<'a>,
        origin: &Origin<'a>,
    ) {
        if !matches!(self.names.shape(ty), Shape::Array(_)) {
            return self.build_record(place, ty, Some(aggregate), origin);
        }
        let (indexes, element) = (self.names.indexes(ty), self.names.element(ty));
        let is_constrained = self.names.index_ranges(ty).is_some();
        self.build_array(
            place,
            (&indexes, is_constrained),
            element,
            aggregate,
            origin,
        );
    }

    fn build_array(
        &mut self,
        place: &Place,
        (indexes, is_constrained): (&[TypeId], bool),
        element: TypeId,
        aggregate: Placed<'a>,
        origin: &Origin<'a>,
    ) {
        let value = Some(aggregate).filter(|own| !own.node.is_word("<>"));
        let (Some((&index, inner)), Kind::Aggregate) = (indexes.split_first(), aggregate.node.kind)
        else {
            return self.initialize(
                place,
                if indexes.is_empty() {
                    element
                } else {
                    TypeId::STRING
                },
                value,
                origin,
            );
        };
        let fill = |this: &mut Self, key: Expr, value: Placed<'a>| {
            this.build_array(
                &place.part(key),
                (inner, is_constrained),
                element,
                value,
                origin,
            );
        };
        let associations: Vec<&Node> = aggregate.node.all(Kind::Association).collect();
        let bounds = match aggregate.node.child(Kind::Ancestor) {
            Some(base) => {
                let base = self.value(aggregate.with(base.part(0)), TypeId::UNKNOWN);
                self.write(place, base);
                (Expr::Unknown, Expr::Unknown)
            }
            None => {
                let bounds = self.aggregate_bounds(aggregate, &associations, index, is_constrained);
                self.new_array(place, bounds)
            }
        };
        let has_identity = self.names.contents(element).identity;
        if associations.len() > MAX_LISTED
            && !has_identity
            && !aggregate
                .node
                .contains(|node| node.kind == Kind::Allocator || node.takes_access())
        {
            let table = self.read(place);
            return self.write(
                place,
                prim(Prim::WithSlice, [super::code::NIL, super::code::NIL, table]),
            );
        }
        for (offset, association) in (0..).zip(&associations) {
            let value = aggregate.with(association.last());
            // Each element must be a different object.
            let is_each = has_identity || value.node.contains(|node| node.kind == Kind::Allocator);
            match association.choices() {
                [] if value.node.kind == Kind::IteratedElementAssociation => {
                    self.iterate(value.part(0), |this, env, position| {
                        fill(
                            this,
                            position,
                            Placed {
                                node: value.node.last(),
                                env,
                            },
                        )
                    });
                }
                [] => {
                    let key = self
                        .code
                        .fix(prim(Prim::Add, [bounds.0.clone(), int(offset)]));
                    fill(self, key, value);
                }
                _ if association.has("others") && is_each => {
                    self.count_through(bounds.clone(), false, |this, key| {
                        let filled = this.read(place);
                        let past = this
                            .code
                            .only_if(super::code::not(prim(Prim::MapHas, [key.clone(), filled])));
                        fill(this, key, value);
                        this.code.place(past);
                    })
                }
                _ if association.has("others") => fill(self, atom(array::OTHERS), value),
                [range]
                    if associations.len() == 1
                        && !is_each
                        && self.names.is_range(aggregate.with(range)) =>
                {
                    fill(self, atom(array::OTHERS), value);
                }
                choices => {
                    for choice in choices {
                        let range = self.choice_bounds(aggregate.with(choice), index);
                        self.count_through(range, false, |this, key| fill(this, key, value));
                    }
                }
            }
        }
    }

    fn choice_bounds(&mut self, choice: Placed<'a>, index: TypeId) -> (Expr, Expr) {
        if self.names.is_range(choice) {
            return self.bounds(choice);
        }
        let position = self.position(choice, index);
        let position = self.code.fix(position);
        (position.clone(), position)
    }

    fn aggregate_bounds(
        &mut self,
        at: Placed<'a>,
        associations: &[&'a Node],
        index: TypeId,
        is_constrained: bool,
    ) -> (Expr, Expr) {
        let choices: Vec<&Node> = associations.iter().flat_map(|own| own.choices()).collect();
        match (&choices[..], associations) {
            _ if is_constrained => self.subtype_bounds(index),
            ([.., last], _) if last.is_word("others") => (Expr::Unknown, Expr::Unknown),
            ([only], _) => self.choice_bounds(at.with(only), index),
            ([], [only]) if only.last().kind == Kind::IteratedElementAssociation => {
                self.bounds(at.with(only.last().part(0).part(1)))
            }
            ([], _) => {
                let low = if index == TypeId::INTEGER {
                    int(1)
                } else {
                    self.subtype_bounds(index).0
                };
                (
                    low.clone(),
                    prim(Prim::Add, [low, int(associations.len() as i64 - 1)]),
                )
            }
            ([first, .., last], _) => (
                self.choice_bounds(at.with(first), index).0,
                self.choice_bounds(at.with(last), index).1,
            ),
        }
    }
}
