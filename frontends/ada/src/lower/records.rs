//! Fills a record, a task or a protected object from an aggregate, and from defaults.

use deadlock_model::{Expr, Op, Prim};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::certainty::surely_differ;
use super::code::{atom, not, prim, truth};
use super::dispatch::TAG;
use super::objects::{Origin, empty};
use super::places::Lvalue;
use crate::semantics::{ObjectId, Placed, Role, TypeId};
use crate::syntax::{Kind, Node};

/// The components to initialize, each with its value unless its subtype gives that.
type Initials<'a> = Vec<(ObjectId, Option<Placed<'a>>)>;

impl<'a> Lowerer<'a> {
    pub(super) fn build_record(
        &mut self,
        place: &Lvalue,
        ty: TypeId,
        aggregate: Option<Placed<'a>>,
        origin: &Origin<'a>,
    ) {
        let ancestor = aggregate
            .and_then(|placed| Some(placed.with(placed.node.child(Kind::Ancestor)?.part(0))));
        let copied = ancestor.filter(|placed| !self.names.is_range(*placed));
        let start = copied.map_or_else(empty, |placed| self.owned(placed, TypeId::UNKNOWN));
        self.write(place, start);
        let has_interface = self.names.ancestors(ty).len() > 1 && self.names.contents(ty).identity;
        if has_interface || self.names.is_tagged(ty) {
            let tag = self.tag(ty);
            self.write(&place.part(atom(TAG)), tag);
        }
        self.count_namesakes(ty);
        let (frames, lineage) = (self.body.frames.len(), self.names.lineage(ty));
        let scopes = lineage.iter().filter_map(|ty| self.names.components(*ty));
        self.body
            .frames
            .extend(scopes.map(|scope| (scope, place.clone())));
        let (constraints, mut finished) = (self.names.discriminant_values(ty), Vec::new());
        for (field, initial) in self.initials(ty, aggregate, ancestor) {
            let (part, ty) = (place.part(self.key(field)), self.names.object_type(field));
            let is_present = self.is_present(field);
            let absent = (is_present != truth(true)).then(|| self.code.only_if(is_present));
            let constraint = self
                .names
                .constraint(ty)
                .filter(|placed| self.names.is_per_object(*placed));
            if let Some(indication) = constraint.filter(|placed| placed.node.kind == Kind::Apply) {
                if self.names.calls_user_code(indication) {
                    self.names.gap(
                        indication.node,
                        "The calls in it are not made exactly once.",
                    );
                }
                self.check_compatible(indication);
            }
            let is_given = |pair: &&(ObjectId, Placed<'a>)| {
                initial.is_some_and(|initial| std::ptr::eq(pair.1.node, initial.node))
            };
            if let Some(&(_, given)) = constraints.iter().find(is_given) {
                let value = self.discriminant_value(field, given);
                let value = self.within(value, ty);
                self.write(&part, value);
            } else if initial.is_none() && self.names[field].role == Role::Discriminant {
                let value = match origin.discriminant.filter(|_| self.names.is_number(ty)) {
                    Some(given) => super::code::int(given),
                    None => self.code.op(Op::Unknown, []),
                };
                self.write(&part, value);
            } else if initial.is_some()
                || origin.is_from_clients
                || !self.is_arithmetic(ty)
                || self.names.default_value(ty).is_some()
            {
                self.initialize(&part, ty, initial, origin);
            }
            match absent {
                Some(absent) => self.code.place(absent),
                None if self.names.contents(ty).controlled => {
                    finished.push((self.code.label(), part, ty))
                }
                None => {}
            }
        }
        if let Some(ancestor) = ancestor {
            self.check_ancestor(place, ancestor, &constraints);
            if copied.is_none() {
                let ty = self.names.subtype(ancestor);
                self.call_initialize(place, ty);
            }
        }
        for (start, part, ty) in finished.into_iter().rev() {
            self.on_exception(start, |this| this.finalize(&part, ty));
        }
        self.body.frames.truncate(frames);
        if aggregate.is_some() {
            self.check_discriminants(place, ty);
        }
    }

    /// An extension may reuse the name of a component that it cannot see, and the model has one key for both.
    fn count_namesakes(&mut self, ty: TypeId) {
        let mut names = FxHashSet::default();
        for field in self.names.fields(ty) {
            let own = &self.names[field];
            if !names.insert(own.name.name) && own.role == Role::Component {
                self.unmodelled(own.name, "An ancestor has a component of the same name.");
            }
        }
    }

    /// That the ancestor part of an aggregate has the discriminants that the type gives its parent.
    fn check_ancestor(
        &mut self,
        place: &Lvalue,
        ancestor: Placed<'a>,
        constraints: &[(ObjectId, Placed<'a>)],
    ) {
        let ty = self.names.type_of(ancestor);
        if self.names.is_range(ancestor) {
            return self.check_discriminants(place, ty);
        }
        let own = self.names.discriminants(ty);
        for &(discriminant, given) in constraints.iter().filter(|other| own.contains(&other.0)) {
            let own = self.read(&place.part(self.key(discriminant)).exclusive());
            let wanted = self.discriminant_value(discriminant, given);
            self.fail_if(surely_differ(&own, &wanted));
        }
    }

    /// The discriminants come first.
    pub(super) fn initials(
        &mut self,
        ty: TypeId,
        aggregate: Option<Placed<'a>>,
        ancestor: Option<Placed<'a>>,
    ) -> Initials<'a> {
        let associations: Vec<&Node> = aggregate
            .iter()
            .flat_map(|placed| placed.node.all(Kind::Association))
            .collect();
        let inherited = ancestor
            .map(|placed| self.names.type_of(placed))
            .map(|ty| self.names.fields(ty))
            .unwrap_or_default();
        let is_copy = ancestor.is_some_and(|placed| !self.names.is_range(placed));
        let (mut fields, constraints) = (self.names.fields(ty), self.names.discriminant_values(ty));
        fields.sort_by_key(|field| self.names[*field].role != Role::Discriminant);
        let mut positional = associations
            .iter()
            .filter(|association| association.choices().is_empty());
        let (mut initials, discriminants) = (Initials::new(), self.names.discriminants(ty));
        for field in fields {
            if aggregate.is_some() && self.is_ruled_out(field, &initials) {
                continue;
            }
            let name = self.names[field].name.name;
            let named = associations.iter().find(|association| {
                association
                    .choices()
                    .iter()
                    .any(|choice| choice.name == name)
            });
            // A discriminant that a derived type has replaced gets its value from the constraint.
            let is_replaced =
                self.names[field].role == Role::Discriminant && !discriminants.contains(&field);
            let named = named.filter(|_| !is_replaced);
            let is_inherited = inherited.contains(&field);
            let unnamed = || {
                positional.next().or(associations
                    .iter()
                    .find(|association| association.has("others")))
            };
            let given = named.or_else(|| (!is_inherited && !is_replaced).then(unnamed).flatten());
            let given = given.zip(aggregate).map(|(node, at)| at.with(node.last()));
            let constraint = constraints
                .iter()
                .find(|constraint| constraint.0 == field)
                .map(|constraint| constraint.1);
            if given.is_some() || !(is_inherited && is_copy) {
                let given = given.filter(|given| !given.node.is_word("<>"));
                initials.push((field, given.or(constraint).or(self.names[field].initial)));
            }
        }
        // The discriminants of a derived type give those of its parent their values.
        let count =
            initials.partition_point(|initial| self.names[initial.0].role == Role::Discriminant);
        initials[..count]
            .sort_by_key(|pair| constraints.iter().position(|other| other.0 == pair.0));
        initials[count..].sort_by_key(|pair| self.names.is_late(pair.0));
        initials
    }

    /// Whether the static discriminants of an aggregate select another variant than the component's.
    fn is_ruled_out(&mut self, field: ObjectId, initials: &Initials<'a>) -> bool {
        let env = self.names[field].env;
        self.names[field]
            .variants
            .clone()
            .into_iter()
            .any(|(part, variant)| {
                let discriminant = initials
                    .iter()
                    .find(|initial| self.names[initial.0].name.name == part.part(0).name);
                let Some(&(discriminant, Some(value))) = discriminant else {
                    return false;
                };
                let ty = self.names.object_type(discriminant);
                let position = self.names.static_position(value, ty);
                let selected = position.and_then(|position| {
                    self.names
                        .alternative_for(Placed { node: part, env }, ty, position)
                });
                selected.is_some_and(|selected| !std::ptr::eq(selected, variant))
            })
    }

    /// Whether the discriminants of the object that is being built select the component.
    pub(super) fn is_present(&mut self, field: ObjectId) -> Expr {
        let (env, variants) = (self.names[field].env, self.names[field].variants.clone());
        let test = |(part, variant): (&'a Node, &'a Node)| {
            let at = Placed { node: part, env };
            let ty = self.names.type_of(at.part(0));
            let value = self.value(at.part(0), ty);
            if !variant.has("others") {
                return self.is_among(value, ty, at, variant.parts_before("=>"));
            }
            let choices = part
                .all(Kind::Alternative)
                .flat_map(|node| node.parts_before("=>"));
            not(self.is_among(value, ty, at, choices))
        };
        let tests: Vec<Expr> = variants.into_iter().map(test).collect();
        tests
            .into_iter()
            .reduce(|a, b| prim(Prim::And, [a, b]))
            .unwrap_or(truth(true))
    }
}
