//! Subprograms and entries: their profiles, their bodies, and which are primitive for a type.

use std::rc::Rc;

use deadlock_model::Name;

use super::{Call, Entity, GenericId, Names, Placed, Region, ScopeId, Shape, SubId, TypeId};
use crate::syntax::{Kind, Node};

pub(crate) struct Sub<'a> {
    pub name: &'a Node,
    pub declaration: Placed<'a>,
    pub kind: SubKind<'a>,
    profile: Option<Rc<Profile<'a>>>,
    pub(super) only_pauses: Option<bool>,
}

#[derive(Clone, Copy)]
pub(crate) enum SubKind<'a> {
    /// No body has been seen.
    Declared,
    Body(Placed<'a>),
    Renames(Placed<'a>),
    Instance(GenericId),
    /// Its parameters may not be known.
    Foreign(Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    In,
    InOut,
    Out,
}

#[derive(Default)]
pub(crate) struct Profile<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub result: Option<TypeId>,
}

impl Profile<'_> {
    /// Those of its parameters, then that of its result.
    pub(super) fn types(&self) -> impl Iterator<Item = TypeId> {
        self.parameters
            .iter()
            .map(|parameter| parameter.ty)
            .chain(self.result)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub name: Name,
    pub ty: TypeId,
    pub mode: Mode,
    pub is_aliased: bool,
    pub default: Option<Placed<'a>>,
}

impl Mode {
    pub fn of(parameter: &Node) -> Self {
        match (parameter.has("in"), parameter.has("out")) {
            (_, false) => Self::In,
            (true, true) => Self::InOut,
            (false, true) => Self::Out,
        }
    }
}

impl<'a> Sub<'a> {
    pub fn is_entry(&self) -> bool {
        self.declaration.node.kind == Kind::EntryDeclaration
    }

    pub fn is_abstract(&self) -> bool {
        self.declaration.node.has("abstract")
    }

    /// The range of the index, if it is a family of entries.
    pub fn family(&self) -> Option<Placed<'a>> {
        let range = self
            .declaration
            .node
            .parts()
            .nth(1)
            .filter(|_| self.is_entry());
        let range =
            range.filter(|part| !matches!(part.kind, Kind::Parameters | Kind::AspectSpecification));
        range.map(|range| self.declaration.with(range))
    }
}

/// The node that holds the parameters and the result.
fn specification(declaration: &Node) -> &Node {
    declaration
        .child(Kind::Specification)
        .unwrap_or(declaration)
}

fn parameters(declaration: &Node) -> impl Iterator<Item = (&Node, &Node)> {
    let list = specification(declaration)
        .all(Kind::Parameters)
        .flat_map(|list| list.all(Kind::Parameter));
    list.flat_map(|parameter| {
        parameter
            .parts_before(":")
            .map(move |name| (name, parameter))
    })
}

impl<'a> Names<'a> {
    pub(super) fn add_sub(
        &mut self,
        name: &'a Node,
        declaration: Placed<'a>,
        kind: SubKind<'a>,
    ) -> SubId {
        self.subs.push(Sub {
            name,
            declaration,
            kind,
            profile: None,
            only_pauses: None,
        });
        SubId(self.subs.len() as u32 - 1)
    }

    /// Declares a subprogram or an entry, unless this completes an earlier declaration.
    pub(super) fn declare_subprogram(&mut self, placed: Placed<'a>) -> SubId {
        let (scope, name) = (placed.env.scope, placed.node.declared());
        let may_complete = !matches!(
            placed.node.kind,
            Kind::SubprogramDeclaration | Kind::EntryDeclaration
        );
        let earlier = may_complete
            .then(|| self.completed_subprogram(placed))
            .flatten();
        let sub = earlier.unwrap_or_else(|| {
            let sub = self.add_sub(name, placed, SubKind::Declared);
            self.insert(scope, name.name, Entity::Sub(sub));
            self[scope].subs.push(sub);
            sub
        });
        if let Some(renamed) = placed.after("renames") {
            self[sub].kind = SubKind::Renames(renamed);
        }
        sub
    }

    fn completed_subprogram(&mut self, body: Placed<'a>) -> Option<SubId> {
        let scopes = [Some(body.env.scope), self[body.env.scope].completes]
            .into_iter()
            .flatten();
        let names = |node| parameters(node).map(|(name, _)| name.name);
        let open = |entity| match entity {
            Entity::Sub(sub) if matches!(self[sub].kind, SubKind::Declared) => {
                names(self[sub].declaration.node)
                    .eq(names(body.node))
                    .then_some(sub)
            }
            _ => None,
        };
        let earlier =
            scopes.flat_map(|scope| self.declared_in(scope.env(), body.node.declared().name));
        let earlier: Vec<SubId> = earlier.filter_map(open).collect();
        let marks = |node: &'a Node| {
            let types = parameters(node).map(|(_, parameter)| parameter.subtype());
            types
                .chain([specification(node).after("return")])
                .map(|mark| mark.map(|mark| self.text(mark)))
        };
        // Most bodies repeat their declaration, which saves resolving the types.
        let same = earlier
            .iter()
            .find(|sub| marks(self[**sub].declaration.node).eq(marks(body.node)));
        same.copied().or_else(|| {
            let own = self.profile_of(body);
            earlier.into_iter().find(|sub| {
                let other = self.profile(*sub);
                self.conforms(&own, &other)
            })
        })
    }

    /// Its full name, for people.
    pub fn title(&self, sub: SubId) -> Name {
        let (own, scope) = (&self[sub], &self[self[sub].declaration.env.scope]);
        match self.text(own.name) {
            // An instance is the only thing in its scope.
            _ if own.declaration.node.kind == Kind::Generic => scope.title,
            name if scope.title.is_empty() || name.contains('.') => name.into(),
            name => format!("{}.{name}", scope.title).into(),
        }
    }

    pub fn profile(&mut self, sub: SubId) -> Rc<Profile<'a>> {
        if let Some(known) = &self[sub].profile {
            return known.clone();
        }
        let profile = self.profile_of(self[sub].declaration);
        self[sub].profile = Some(profile.clone());
        profile
    }

    pub fn profile_of(&mut self, declaration: Placed<'a>) -> Rc<Profile<'a>> {
        let parameter = |(name, node): (&'a Node, &'a Node)| Parameter {
            name: name.name,
            ty: node.subtype().map_or(TypeId::UNKNOWN, |mark| {
                self.subtype_in(node, declaration.with(mark))
            }),
            mode: Mode::of(node),
            is_aliased: node.has("aliased"),
            default: declaration.with(node).after(":="),
        };
        let parameters = parameters(declaration.node).map(parameter).collect();
        let result = declaration
            .with(specification(declaration.node))
            .after("return");
        Rc::new(Profile {
            parameters,
            result: result.map(|mark| self.subtype_in(specification(declaration.node), mark)),
        })
    }

    pub(super) fn conforms(&mut self, a: &Profile, b: &Profile) -> bool {
        a.parameters.len() == b.parameters.len()
            && a.result.is_some() == b.result.is_some()
            && a.types().zip(b.types()).all(|(a, b)| {
                let (a, b) = (self.designated_or_self(a), self.designated_or_self(b));
                self.base(a) == self.base(b)
                    || matches!(
                        (self.shape(a), self.shape(b)),
                        (Shape::Callback(_), Shape::Callback(_)) | (Shape::Foreign, Shape::Foreign)
                    )
            })
    }

    /// What stands for the subprogram's body, once every place for one has been looked at.
    pub fn implementation(&mut self, sub: SubId) -> SubKind<'a> {
        let scope = self[sub].declaration.env.scope;
        match self[sub].kind {
            SubKind::Declared if !self[sub].is_abstract() => self.find_completions(scope),
            SubKind::Instance(generic) => {
                if let Some(body) = self.generic_body(generic) {
                    let env = self.add_completion(Region::Package, scope, body.env).env();
                    self[sub].kind = SubKind::Body(Placed { env, ..body });
                }
            }
            _ => {}
        }
        self[sub].kind
    }

    /// The task or protected type that a subprogram or an entry is an operation of, and its scope.
    pub fn owner(&self, sub: SubId) -> Option<(TypeId, ScopeId)> {
        let own = self[sub].declaration.env.scope;
        let scope = self[own]
            .completes
            .filter(|_| self[own].region == Region::Package)
            .unwrap_or(own);
        match self[scope].region {
            Region::Type(ty) => Some((ty, scope)),
            _ => None,
        }
    }

    /// The subprograms of a name that are declared beside a type or beside one of its ancestors.
    pub fn neighbours(&mut self, ty: TypeId, name: Name) -> Vec<SubId> {
        let mut subs = Vec::new();
        for ancestor in self.ancestors(ty).iter() {
            let Some(home) = self
                .declaration_of(*ancestor)
                .map(|placed| placed.env.scope)
            else {
                continue;
            };
            for entity in self.declared_in(home.env(), name) {
                if let Entity::Sub(sub) = entity
                    && !subs.contains(&sub)
                {
                    subs.push(sub);
                }
            }
        }
        subs
    }

    /// On GNAT a derived type inherits only what a package declares before it, which overloading does not heed.
    pub fn count_late_inheritance(&mut self, sub: SubId, call: &Call<'a>, at: Placed<'a>) {
        let declared = self[sub].declaration.env;
        for (actual, parameter) in call.arguments.iter().zip(&call.profile.parameters) {
            let Some(ty) = actual.placed().map(|placed| self.type_of(placed)) else {
                continue;
            };
            let wanted = self.base(parameter.ty);
            if self.base(ty) == wanted || self.is_tagged(ty) {
                continue;
            }
            let ancestors = self.ancestors(ty);
            let heir = ancestors.windows(2).find(|pair| pair[1] == wanted);
            let derivation = heir.and_then(|pair| self.declaration_of(pair[0]));
            if derivation.is_some_and(|placed| {
                placed.env.scope == declared.scope
                    && (placed.env.visible <= declared.visible
                        || self[declared.scope].region != Region::Package)
            }) {
                self.gap(at.node, "The derived type may not inherit this operation.");
            }
        }
    }

    /// The first parameter that a call of the subprogram can dispatch on, with its type.
    pub fn controlling(&mut self, sub: SubId) -> Option<(usize, TypeId)> {
        let home = self[sub].declaration.env.scope;
        self.profile(sub)
            .parameters
            .iter()
            .enumerate()
            .find_map(|(index, parameter)| {
                let ty = self.designated_or_self(parameter.ty);
                let base = self.base(ty);
                let is_own = self
                    .declaration_of(base)
                    .is_some_and(|placed| placed.env.scope == home);
                (is_own && !self.is_class_wide(ty) && self.is_tagged(base)).then_some((index, base))
            })
    }

    /// An operation of a private part is overridden only where that part is visible.
    fn can_override(&mut self, sub: SubId, root: SubId) -> bool {
        let home = self[root].declaration.env.scope;
        let Some((_, ty)) = self.controlling(root) else {
            return true;
        };
        let namesakes = self.neighbours(ty, self[root].name.name);
        let is_visible = |subprogram: &SubId| {
            let exports = &self[self[*subprogram].declaration.env.scope].exports;
            (exports.iter())
                .any(|entity| matches!(entity, Entity::Sub(other) if other == subprogram))
        };
        self.chain(self[sub].declaration.env)
            .any(|env| env.scope == home)
            || self[self[sub].declaration.env.scope].generic.is_some()
            || namesakes.iter().any(is_visible)
    }

    /// What a dispatching call of `root` runs for an object of this type.
    pub fn overriding(&mut self, root: SubId, ty: TypeId) -> Option<SubId> {
        let ((position, _), name) = (self.controlling(root)?, self[root].name.name);
        let (wanted, ancestors) = (self.profile(root), self.ancestors(ty));
        let fits = |names: &mut Self, sub: SubId, skipped: usize| {
            let own = names.profile(sub);
            let mut pairs = wanted.parameters[skipped..].iter().zip(&own.parameters);
            own.parameters.len() + skipped == wanted.parameters.len()
                && own.result.is_some() == wanted.result.is_some()
                && !names[sub].is_abstract()
                && pairs.all(|(a, b)| names.distance(b.ty, a.ty).is_some())
        };
        let members = self
            .members(ty, name)
            .into_iter()
            .filter_map(|entity| match entity {
                Entity::Sub(sub) => Some(sub),
                _ => None,
            });
        let member = members
            .collect::<Vec<_>>()
            .into_iter()
            .find(|sub| fits(self, *sub, 1));
        member.or_else(|| {
            let ranked = self.neighbours(ty, name).into_iter().filter_map(|sub| {
                let (_, own) = self.controlling(sub).filter(|pair| pair.0 == position)?;
                let rank = ancestors.iter().position(|ancestor| *ancestor == own)?;
                (fits(self, sub, 0) && self.can_override(sub, root)).then_some((rank, sub))
            });
            ranked.min().map(|(_, sub)| sub)
        })
    }
}
