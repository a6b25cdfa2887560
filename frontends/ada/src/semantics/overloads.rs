//! Which subprogram, entry or literal a call means, and with which arguments.

use std::rc::Rc;

use deadlock_model::Name;

use super::{Entity, Env, Meaning, Names, Placed, Profile, Shape, SubId, SubKind, TypeId, Want};
use crate::library;
use crate::syntax::{Kind, Node};

#[derive(Clone)]
pub(crate) struct Call<'a> {
    pub target: Target<'a>,
    /// The task or protected object, unless the call is made from inside it.
    pub object: Option<Placed<'a>>,
    /// Within a family of entries.
    pub index: Option<Placed<'a>>,
    /// One for each parameter, in order.
    pub arguments: Vec<Actual<'a>>,
    /// Empty where the parameters are not known.
    pub profile: Rc<Profile<'a>>,
    pub result: TypeId,
    /// Only the context can tell it from a call with another result.
    pub is_ambiguous: bool,
    /// Another declaration suits as well, as far as the types of the arguments show.
    pub is_guess: bool,
    pub is_statement: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Sub(SubId),
    Literal(i64),
    /// The subprogram that an access value designates.
    Indirect(Placed<'a>),
    Operator(Name),
    Attribute(Placed<'a>),
    Foreign(Name),
}

#[derive(Clone, Copy)]
pub(crate) enum Actual<'a> {
    Written(Placed<'a>),
    /// The prefix in `X.Op`, which may need a dereference or an `'Access`.
    Prefix(Placed<'a>),
    /// The caller supplies it.
    Open,
}

/// What a guess costs, against one step of derivation.
pub(super) const UNSURE: u32 = 20;

pub(super) struct Candidates<'a> {
    pub(super) entities: Vec<Entity<'a>>,
    pub(super) object: Option<Placed<'a>>,
    /// The first argument of each that is no operation of a task or a protected object.
    pub(super) prefix: Option<Placed<'a>>,
}

impl<'a> Actual<'a> {
    pub fn placed(self) -> Option<Placed<'a>> {
        match self {
            Self::Written(placed) | Self::Prefix(placed) => Some(placed),
            Self::Open => None,
        }
    }
}

impl<'a> Call<'a> {
    pub(super) fn new(target: Target<'a>, arguments: Vec<Actual<'a>>, result: TypeId) -> Self {
        Self {
            target,
            object: None,
            index: None,
            arguments,
            profile: Rc::default(),
            result,
            is_ambiguous: false,
            is_guess: false,
            is_statement: false,
        }
    }
}

fn written<'a>(at: Placed<'a>, associations: &'a [Node]) -> impl Iterator<Item = Actual<'a>> {
    associations
        .iter()
        .map(move |association| Actual::Written(at.with(association.last())))
}

impl<'a> Names<'a> {
    pub(super) fn candidates(&mut self, name: Placed<'a>) -> Candidates<'a> {
        if let Some(entities) = self.entities(name) {
            return Candidates {
                entities: entities.into_vec(),
                object: None,
                prefix: None,
            };
        }
        let prefix = (name.node.kind == Kind::SelectedComponent).then(|| name.part(0));
        let whole = prefix.map_or(TypeId::UNKNOWN, |prefix| self.type_of(prefix));
        let whole = self.designated_or_self(whole);
        let mut entities = self.members(whole, name.node.name).into_vec();
        entities.extend(
            self.neighbours(whole, name.node.name)
                .into_iter()
                .map(Entity::Sub),
        );
        Candidates {
            entities,
            object: prefix,
            prefix,
        }
    }

    /// The call that a name and these associations make, if any visible declaration suits them.
    pub(super) fn call(
        &mut self,
        name: Placed<'a>,
        associations: &'a [Node],
        want: Want,
    ) -> Option<Box<Call<'a>>> {
        if name.node.kind == Kind::Apply {
            let mut candidates = self.candidates(name.part(0));
            candidates.entities.retain(
                |entity| matches!(entity, Entity::Sub(sub) if self[*sub].family().is_some()),
            );
            let mut call = self.best(&candidates, name, associations, want)?.1;
            call.index = name.argument(0);
            return Some(call);
        }
        let mut candidates = self.candidates(name);
        if let [Entity::Sub(sub)] = candidates.entities[..]
            && self[sub].family().is_some()
        {
            let index = associations.first().map(|index| name.with(index.last()));
            let mut call = self.best(&candidates, name, &[], want)?.1;
            call.index = index;
            return Some(call);
        }
        if candidates.prefix.is_none() {
            let types: Vec<TypeId> = associations
                .iter()
                .map(|association| self.type_of(name.with(association.last())))
                .collect();
            self.add_inherited(&mut candidates, name, name.node.name, &types, want);
        }
        let best = self.best(&candidates, name, associations, want);
        let foreign = candidates.entities.iter().find_map(|entity| match entity {
            Entity::Foreign(home) => Some(*home),
            Entity::Sub(sub) if self[*sub].declaration.node.kind == Kind::GenericInstantiation => {
                match self[*sub].kind {
                    SubKind::Foreign(home) => Some(home),
                    _ => None,
                }
            }
            _ => None,
        });
        let arguments = || {
            candidates
                .prefix
                .map(Actual::Prefix)
                .into_iter()
                .chain(written(name, associations))
                .collect()
        };
        match best {
            Some((cost, call))
                if cost < UNSURE || foreign.is_none() || self.has_declared_argument(&call) =>
            {
                Some(call)
            }
            _ if name.node.kind == Kind::StringLiteral && !associations.is_empty() => {
                let mut arguments: Vec<_> = written(name, associations).collect();
                if associations[0]
                    .choices()
                    .iter()
                    .any(|choice| choice.name == "right")
                {
                    arguments.reverse();
                }
                let operands =
                    Vec::from_iter(arguments.iter().filter_map(|actual| actual.placed()));
                let result = self.operator_type(&name.node.name, &operands);
                Some(Box::new(Call::new(
                    Target::Operator(name.node.name),
                    arguments,
                    result,
                )))
            }
            _ if foreign.is_none()
                && !associations.is_empty()
                && self.best(&candidates, name, &[], Want::ANY).is_some() =>
            {
                None
            }
            _ => {
                let home = foreign.or_else(|| self.foreign_overload(name, &candidates))?;
                Some(Box::new(Call::new(
                    Target::Foreign(home),
                    arguments(),
                    TypeId::UNKNOWN,
                )))
            }
        }
    }

    /// No subprogram of unscanned code has a parameter of a type that scanned code declares.
    fn has_declared_argument(&mut self, call: &Call<'a>) -> bool {
        call.arguments
            .iter()
            .zip(&call.profile.parameters)
            .any(|(actual, parameter)| {
                let (own, wanted) = (
                    actual.placed().map(|placed| self.type_of(placed)),
                    self.base(parameter.ty),
                );
                self.declaration_of(wanted).is_some()
                    && own.is_some_and(|ty| self.ancestors(ty).contains(&wanted))
            })
    }

    /// Where a subprogram may come from that shares its name with declarations that do not suit.
    fn foreign_overload(&mut self, name: Placed<'a>, candidates: &Candidates<'a>) -> Option<Name> {
        let modelled = candidates.entities.iter().find_map(|entity| match entity {
            Entity::Sub(sub) if self.is_built_in(self[*sub].name) => {
                self[self[*sub].declaration.env.scope].unit
            }
            _ => None,
        });
        let used = match self.undeclared(name.node, name.env)[..] {
            [Entity::Foreign(home)] if home.contains('.') && name.node.kind == Kind::Identifier => {
                Some(home)
            }
            _ => None,
        };
        used.or(modelled.map(|unit| format!("{unit}.{}", name.node.name).into()))
    }

    /// A derived type inherits operations that no visible declaration names.
    pub(super) fn add_inherited(
        &mut self,
        candidates: &mut Candidates<'a>,
        at: Placed<'a>,
        name: Name,
        types: &[TypeId],
        want: Want,
    ) {
        let result = match want {
            Want::Value(ty) if types.is_empty() => Some(ty),
            _ => None,
        };
        if let Some(root) = result.map(|ty| self.root(ty))
            && let Some(home) = self.declaration_of(root)
        {
            let literals = self.declared_in(home.env.scope.env(), name);
            candidates.entities.extend(
                literals.filter(|entity| matches!(entity, Entity::Literal(ty, _) if *ty == root)),
            );
        }
        let is_declared_there = at.node.kind == Kind::SelectedComponent
            && (candidates.entities.iter()).any(|entity| matches!(entity, Entity::Sub(_)));
        for ty in types.iter().copied().chain(result) {
            let ty = self.designated_or_self(ty);
            if is_declared_there && self.ancestors(ty).len() == 1 && !self.is_tagged(ty) {
                continue;
            }
            for sub in self.neighbours(ty, name) {
                if !candidates
                    .entities
                    .iter()
                    .any(|entity| matches!(entity, Entity::Sub(other) if *other == sub))
                    && self.can_be_inherited(sub, ty, at)
                {
                    candidates.entities.push(Entity::Sub(sub));
                }
            }
        }
    }

    /// Whether a subprogram that is declared beside a type or its ancestor is an operation of it here.
    fn can_be_inherited(&mut self, sub: SubId, ty: TypeId, at: Placed<'a>) -> bool {
        if self.is_tagged(ty) {
            let profile = self.profile(sub);
            // One that is only class-wide is not inherited, though `use all type` makes it visible.
            return at.node.kind != Kind::SelectedComponent
                || profile.types().any(|ty| {
                    let own = self.designated_or_self(ty);
                    self.is_tagged(own) && !self.is_class_wide(own)
                });
        }
        if self.is_derived_actual(ty, at.env) && self.neighbours(ty, self[sub].name.name).len() > 1
        {
            self.gap(
                at.node,
                "This may be the operation of the actual type or that of its ancestor.",
            );
        }
        // The operators of a formal type are those that its actual has predefined.
        let is_operator = self[sub].name.name.starts_with('"');
        let is_hidden =
            is_operator && !matches!(self.shape(ty), Shape::Record) && self.is_actual(ty, at.env);
        // The equality of a record is that of its full view.
        let is_equality = self[sub].name.name == "\"=\"" && matches!(self.shape(ty), Shape::Record);
        !is_hidden
            && !self.is_declared_after(sub, at)
            && (is_equality || !self.is_hidden_sub(sub, at.env))
    }

    pub(super) fn is_declared_after(&self, sub: SubId, at: Placed<'a>) -> bool {
        let declared = self[sub].declaration.env;
        let is_before = |env: Env| env.scope == declared.scope && env.visible <= declared.visible;
        self.chain(at.env).any(is_before)
    }

    pub(super) fn indirect_call(
        &mut self,
        pointer: Placed<'a>,
        associations: &'a [Node],
    ) -> Meaning<'a> {
        let ty = self.type_of(pointer);
        let Shape::Callback(definition) = self.shape(ty) else {
            return Meaning::Unknown;
        };
        let profile = self.profile_of(definition);
        bind(&profile, None, pointer, associations).map_or(Meaning::Unknown, |arguments| {
            let result = profile.result.unwrap_or(TypeId::UNKNOWN);
            Meaning::Call(Box::new(Call {
                profile,
                ..Call::new(Target::Indirect(pointer), arguments, result)
            }))
        })
    }

    /// An operation that an object has from a type that was not scanned, or only partly modelled.
    pub(super) fn foreign_method(
        &mut self,
        name: Placed<'a>,
        associations: &'a [Node],
    ) -> Meaning<'a> {
        let arguments = [Actual::Prefix(name.part(0))]
            .into_iter()
            .chain(written(name, associations));
        let home = format!("{}.{}", library::ANY_OBJECT, name.node.name).into();
        Meaning::Call(Box::new(Call::new(
            Target::Foreign(home),
            arguments.collect(),
            TypeId::UNKNOWN,
        )))
    }

    /// The models of containers are indexed through a function that gives an access value.
    pub(super) fn indexing(
        &mut self,
        container: Placed<'a>,
        ty: TypeId,
        associations: &'a [Node],
    ) -> Option<Box<Call<'a>>> {
        let mut subs = self.neighbours(ty, library::REFERENCE.into());
        subs.retain(|sub| self.is_built_in(self[*sub].name));
        let candidates = Candidates {
            entities: subs.into_iter().map(Entity::Sub).collect(),
            object: None,
            prefix: Some(container),
        };
        Some(
            self.best(&candidates, container, associations, Want::ANY)?
                .1,
        )
    }
}

/// An actual for each parameter, if the associations suit the profile.
pub(super) fn bind<'a>(
    profile: &Profile<'a>,
    prefix: Option<Placed<'a>>,
    at: Placed<'a>,
    associations: &'a [Node],
) -> Option<Vec<Actual<'a>>> {
    let positional = associations
        .iter()
        .take_while(|association| association.choices().is_empty())
        .count();
    let (positional, named) = associations.split_at(positional);
    let mut actuals: Vec<Actual> = prefix
        .map(Actual::Prefix)
        .into_iter()
        .chain(written(at, positional))
        .collect();
    let mut taken = 0;
    for parameter in profile.parameters.get(actuals.len()..)? {
        let own = named.iter().find(|node| node.name == parameter.name);
        taken += usize::from(own.is_some());
        actuals.push(Actual::Written(
            own.map(|node| at.with(node.last())).or(parameter.default)?,
        ));
    }
    (taken == named.len()).then_some(actuals)
}
