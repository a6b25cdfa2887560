//! Scopes, and which declarations a name can see.

use deadlock_model::Name;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::privacy::PrivateVisibility;
use super::{GenericId, Names, ObjectId, Placed, ScopeId, SubId, TypeId};
use crate::library;
use crate::syntax::{Kind, Node};

pub(crate) type Entities<'a> = SmallVec<[Entity<'a>; 2]>;

#[derive(Clone, Copy)]
pub(crate) enum Entity<'a> {
    Object(ObjectId),
    Type(TypeId),
    Sub(SubId),
    /// An enumeration literal with its position.
    Literal(TypeId, i64),
    Package(ScopeId),
    Generic(GenericId),
    Exception(Name),
    /// Something that was neither scanned nor modelled, by its full name as far as that is known.
    Foreign(Name),
    /// A library unit by its full name, which is declared when it is first used.
    Unit(Name, &'a Node),
    Renaming(Placed<'a>),
}

/// A scope, and how many of its declarations come before a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Env {
    pub scope: ScopeId,
    pub visible: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    /// With clauses, or a package: its objects live as long as its host's.
    Package,
    /// A block, a loop or an accept statement.
    Block,
    /// What one call or one task runs. Its objects are in a frame of its own.
    Frame,
    /// The components of a type. An object of the type is the frame.
    Type(TypeId),
}

/// What elaborating a scope does.
#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Object(ObjectId),
    Package(ScopeId),
    /// The body of the package that has this declaration.
    Body(ScopeId),
    /// A declaration with constraints, whose bounds and values are evaluated here.
    Constraints(Placed<'a>),
    /// The body of a subprogram or a task that was declared earlier.
    Completion(Placed<'a>),
    Unreadable(&'a Node),
}

pub(crate) struct Scope<'a> {
    pub region: Region,
    /// Where names are looked up next.
    pub parent: Option<Env>,
    /// The scope within which it runs. That differs from the parent in an instance.
    pub host: Option<ScopeId>,
    /// The declaration that it completes, whose names it sees too.
    pub completes: Option<ScopeId>,
    /// Its own name, for expanded names.
    pub name: Name,
    /// Its full name, for people.
    pub title: Name,
    /// The library unit whose children it has.
    pub unit: Option<Name>,
    /// What it is an instance of.
    pub generic: Option<GenericId>,
    pub items: Vec<Item<'a>>,
    /// The subprograms, objects and packages of its visible part.
    pub exports: Vec<Entity<'a>>,
    pub types: Vec<TypeId>,
    /// A package's body, and the scope of that once it has been declared.
    pub body: Option<Placed<'a>>,
    pub(super) body_scope: Option<ScopeId>,
    /// The names that a pragma or a clause is about, each with the aspect that it gives.
    pub(super) marks: Vec<(Name, Name)>,
    /// The actual types of an instance, and whether the formal is a derived type.
    pub(super) actuals: Vec<(TypeId, bool)>,
    /// The actual packages of an instance, and theirs.
    pub(super) actual_packages: Vec<ScopeId>,
    /// How many of the names of an instance are its formals.
    pub(super) formals: u32,
    pub subs: Vec<SubId>,
    /// The packages of its use clauses, each with its place among the names.
    uses: Vec<(u32, Entity<'a>)>,
    /// If it holds the context clause of a unit: what all of that unit sees of its ancestors.
    pub(super) outlook: Option<PrivateVisibility>,
    names: FxHashMap<Name, SmallVec<[(u32, Entity<'a>); 1]>>,
    count: u32,
    /// How many names come before its private part, if it has one.
    pub(super) public: u32,
    /// Where in its file that part starts.
    pub(super) private_start: u32,
}

impl ScopeId {
    pub const STANDARD: Self = Self(0);

    /// With all of its declarations visible.
    pub fn env(self) -> Env {
        Env {
            scope: self,
            visible: u32::MAX,
        }
    }
}

impl Entity<'_> {
    pub fn is_overloadable(&self) -> bool {
        matches!(self, Self::Sub(_) | Self::Literal(..))
    }
}

impl<'a> Names<'a> {
    pub fn add_scope(
        &mut self,
        region: Region,
        parent: Option<Env>,
        name: Option<&Node>,
    ) -> ScopeId {
        let outer = parent
            .map(|parent| self[parent.scope].title)
            .unwrap_or_default();
        let title = match name.map(|name| self.text(name)) {
            // The name of a library unit is complete.
            Some(text) if outer.is_empty() || text.contains('.') => text.into(),
            Some(text) => format!("{outer}.{text}").into(),
            None => outer,
        };
        self.scopes.push(Scope {
            region,
            parent,
            host: parent.map(|parent| parent.scope),
            completes: None,
            name: name.map(|name| name.name).unwrap_or_default(),
            title,
            unit: None,
            generic: None,
            items: Vec::new(),
            exports: Vec::new(),
            types: Vec::new(),
            body: None,
            body_scope: None,
            marks: Vec::new(),
            actuals: Vec::new(),
            actual_packages: Vec::new(),
            formals: 0,
            subs: Vec::new(),
            uses: Vec::new(),
            outlook: None,
            names: FxHashMap::default(),
            count: 0,
            public: u32::MAX,
            private_start: u32::MAX,
        });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// The scope of a body, which sees its declaration and runs where that does.
    pub fn add_completion(&mut self, region: Region, declaration: ScopeId, env: Env) -> ScopeId {
        let scope = self.add_scope(region, Some(env), None);
        let (name, title) = (self[declaration].name, self[declaration].title);
        let own = &mut self[scope];
        (own.name, own.title) = (name, title);
        (own.completes, own.host) = (Some(declaration), Some(declaration));
        scope
    }

    pub fn here(&self, scope: ScopeId) -> Env {
        Env {
            scope,
            visible: self[scope].count,
        }
    }

    pub(super) fn insert(&mut self, scope: ScopeId, name: Name, entity: Entity<'a>) {
        self.recent.forget();
        let scope = &mut self[scope];
        scope
            .names
            .entry(name)
            .or_default()
            .push((scope.count, entity));
        scope.count += 1;
    }

    pub(super) fn add_use(&mut self, scope: ScopeId, package: Entity<'a>) {
        self.recent.forget();
        let scope = &mut self[scope];
        scope.uses.push((scope.count, package));
        scope.count += 1;
    }

    /// The word takes a place among the names, so that every later place lies beyond `public`.
    pub(super) fn begin_private_part(&mut self, scope: ScopeId, word: &Node) {
        let scope = &mut self[scope];
        (scope.public, scope.private_start) = (scope.count, word.span.start);
        scope.count += 1;
    }

    /// The scope and those that it runs within, innermost first.
    pub fn hosts(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self[*scope].host)
    }

    /// The scopes whose frames code in this one can reach, outermost first.
    pub fn frames(&self, scope: ScopeId) -> Vec<ScopeId> {
        let has_frame =
            |scope: &ScopeId| matches!(self[*scope].region, Region::Frame | Region::Type(_));
        let mut frames: Vec<ScopeId> = self.hosts(scope).filter(has_frame).collect();
        frames.reverse();
        frames
    }

    /// What is visible at a place, innermost first.
    pub(super) fn chain(&self, env: Env) -> impl Iterator<Item = Env> {
        let envs = std::iter::successors(Some(env), |env| self[env.scope].parent);
        let mut outlook = PrivateVisibility::default();
        envs.flat_map(|env| [Some(env), self[env.scope].completes.map(ScopeId::env)])
            .flatten()
            .map(move |env| outlook.pass(env, &self[env.scope]))
    }

    /// The use clauses of one scope that come before a place.
    fn uses_in(&self, env: Env) -> &[(u32, Entity<'a>)] {
        let uses = &self[env.scope].uses;
        &uses[..uses.partition_point(|pair| pair.0 < env.visible)]
    }

    /// The declarations of a name in one scope, the latest first.
    pub(super) fn declared_in(&self, env: Env, name: Name) -> impl Iterator<Item = Entity<'a>> {
        self.numbered_in(env, name).map(|pair| pair.1)
    }

    fn numbered_in(&self, env: Env, name: Name) -> impl Iterator<Item = &(u32, Entity<'a>)> {
        let all = self[env.scope].names.get(&name);
        let all = all.map_or(&[][..], SmallVec::as_slice).iter().rev();
        all.filter(move |pair| pair.0 < env.visible)
    }

    /// What a use clause brings in. The formals of an instance show only through a formal package.
    fn offered_by(
        &self,
        package: ScopeId,
        name: Name,
        place: Env,
    ) -> impl Iterator<Item = Entity<'a>> {
        let is_actual = move |env: Env| self[env.scope].actual_packages.contains(&package);
        let is_offered =
            move |index: u32| index >= self[package].formals || self.chain(place).any(is_actual);
        let all = self.numbered_in(self.seen_from(package, place), name);
        all.filter(move |pair| is_offered(pair.0))
            .map(|pair| pair.1)
    }

    /// A direct name gives one entity, or several that overload it, or none.
    pub(super) fn lookup(&mut self, name: Name, env: Env) -> Entities<'a> {
        let (mut found, mut late) = (Entities::new(), Entities::new());
        let mut used = SmallVec::<[&[(u32, Entity)]; 8]>::new();
        let mut ancestors = SmallVec::<[ScopeId; 4]>::new();
        // The first that is not overloadable wins, unless one that is comes before it.
        let mut wins = |entity: Entity<'a>| {
            found.extend(entity.is_overloadable().then_some(entity));
            found.is_empty()
        };
        let only = 'search: {
            for env in self.chain(env) {
                for entity in self.declared_in(env, name) {
                    // A library unit is declared in its parent, and so outside all that a context
                    // clause is inside.
                    if env.scope == ScopeId::STANDARD || matches!(entity, Entity::Unit(..)) {
                        late.push(entity);
                    } else if wins(entity) {
                        break 'search Some(entity);
                    }
                }
                used.extend(Some(self.uses_in(env)).filter(|items| !items.is_empty()));
                let own = &self[env.scope];
                if env.visible == own.public && own.public != u32::MAX {
                    ancestors.push(env.scope);
                }
            }
            let packages = used
                .iter()
                .copied()
                .flatten()
                .filter_map(|used| match used.1 {
                    Entity::Package(scope) => Some(scope),
                    _ => None,
                });
            (late.iter().copied().find(|entity| wins(*entity))).or_else(|| {
                let packages = packages.filter(|scope| self[*scope].names.contains_key(&name));
                (packages.flat_map(|scope| self.offered_by(scope, name, env)))
                    .find(|entity| wins(*entity))
            })
        };
        // It may override an inherited operation, whose visible declaration is implicit.
        let private = (used.iter().copied().flatten()).filter_map(|pair| match pair.1 {
            Entity::Package(scope) if self[scope].public != u32::MAX => Some(scope),
            _ => None,
        });
        let private = private.chain(ancestors).filter(|_| only.is_none());
        let private = private.flat_map(|scope| self.declared_in(scope.env(), name));
        let mut private: Entities = private
            .filter(|entity| matches!(*entity, Entity::Sub(sub) if self.is_hidden_sub(sub, env)))
            .collect();
        drop(used);
        private.retain(
            |entity| matches!(*entity, Entity::Sub(sub) if !self.is_unreachable_sub(sub, env)),
        );
        found.extend(private);
        only.map_or(found, |entity| self.settled(entity))
    }

    /// What a name means that no visible declaration has: a child of a used package, or else
    /// something from a package whose contents are not known.
    pub(super) fn undeclared(&mut self, name: &'a Node, env: Env) -> Entities<'a> {
        let used: Vec<Entity> = self
            .chain(env)
            .flat_map(|env| self.uses_in(env).iter().map(|pair| pair.1))
            .collect();
        let mut homes = Vec::new();
        for package in used {
            let (home, is_known) = match package {
                Entity::Package(scope) => match self[scope].unit {
                    Some(unit) => (unit, !library::is_standard(&unit)),
                    None => continue,
                },
                Entity::Foreign(home) => (home, false),
                _ => continue,
            };
            let full = self.qualified(home, name.name);
            if self.units.declaration(full, name).is_some() {
                return self.member(package, name, env);
            }
            homes.extend((!is_known).then_some(full));
        }
        let likeliest = match homes[..] {
            [only] => Some(only),
            _ => (homes.into_iter())
                .min_by_key(|full| (!library::may_declare(full), library::behaviour(full))),
        };
        smallvec![Entity::Foreign(likeliest.unwrap_or(name.name))]
    }

    fn qualified(&mut self, home: Name, name: Name) -> Name {
        let join = || format!("{home}.{name}").into();
        *self.full_names.entry((home, name)).or_insert_with(join)
    }

    /// Follows a renaming, or declares a library unit.
    pub(super) fn settled(&mut self, entity: Entity<'a>) -> Entities<'a> {
        match entity {
            Entity::Unit(name, user) => {
                let unit = self.library_unit(name, user, None);
                self.settled(unit)
            }
            Entity::Renaming(renamed) => self
                .deeper(|names| names.entities(renamed))
                .flatten()
                .unwrap_or_default(),
            _ => smallvec![entity],
        }
    }

    /// What the selector of `selected` names in a package, as seen from a place.
    pub(super) fn member(
        &mut self,
        package: Entity<'a>,
        selected: &'a Node,
        env: Env,
    ) -> Entities<'a> {
        let name = selected.name;
        let (home, scope) = match package {
            Entity::Package(scope) => {
                let body = self
                    .chain(env)
                    .find(|env| self[env.scope].completes == Some(scope));
                let scopes = body.into_iter().chain([scope.env()]);
                let mut found: Entities =
                    scopes.flat_map(|env| self.declared_in(env, name)).collect();
                found.retain(
                    |entity| !matches!(*entity, Entity::Sub(sub) if self.is_unreachable_sub(sub, env)),
                );
                match found.first() {
                    Some(first) if first.is_overloadable() => return found,
                    Some(first) => return self.settled(*first),
                    None => (self[scope].unit.unwrap_or(self[scope].name), Some(scope)),
                }
            }
            Entity::Foreign(home) => (home, None),
            _ => return Entities::new(),
        };
        // An instance has the children of its generic unit, and may have some of its own.
        let instance = scope.filter(|scope| self[*scope].generic.is_some());
        let own =
            instance.map(|scope| format!("{}.{name}", self[scope].title.to_lowercase()).into());
        let full = self.qualified(home, name);
        let child = match own.filter(|name| self.units.declaration(*name, selected).is_some()) {
            Some(name) => self.library_unit(name, selected, None),
            None => self.library_unit(full, selected, scope),
        };
        self.settled(child)
    }

    /// The declarations of `selected` in the construct around the place that its prefix names.
    /// An object of that name hides those around its `home`.
    pub(super) fn in_enclosing(
        &mut self,
        selected: &'a Node,
        env: Env,
        home: Option<ScopeId>,
    ) -> Entities<'a> {
        let prefix = selected.part(0).name;
        let is_home = |scope: ScopeId| {
            home.is_some_and(|home| scope == home || self[scope].completes == Some(home))
        };
        let named = self
            .chain(env)
            .take_while(|env| !is_home(env.scope))
            .filter(|env| self[env.scope].name == prefix);
        let found: Entities = named
            .flat_map(|env| self.declared_in(env, selected.name))
            .collect();
        let is_object = |entity: &&Entity| matches!(entity, Entity::Object(_));
        if selected.part(0).kind == Kind::SelectedComponent
            && found.iter().filter(is_object).count() > 1
        {
            self.gap(selected, "Several constructs around it have this name.");
        }
        match found.first() {
            Some(first) if !first.is_overloadable() => self.settled(*first),
            _ => found,
        }
    }

    pub(super) fn enclosing_instance(&self, generic: GenericId, env: Env) -> Option<ScopeId> {
        self.chain(env)
            .map(|env| env.scope)
            .find(|scope| self[*scope].generic == Some(generic))
    }

    /// The scope of the type's components, if the place is inside the type or its body.
    pub fn instance_scope(&self, ty: TypeId, env: Env) -> Option<ScopeId> {
        self.hosts(env.scope)
            .find(|scope| self[*scope].region == Region::Type(ty))
    }
}
