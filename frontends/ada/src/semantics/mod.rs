//! What names mean: scopes, types, overloads and instances. Emits no code.
//!
//! Everything is worked out when it is first asked for, so code that no program reaches costs little.
//! A generic unit is declared anew for each instance.

mod accessibility;
mod components;
mod constraints;
mod declare;
mod designators;
mod effects;
mod formal_operators;
mod generics;
mod homographs;
mod library_units;
mod meaning;
mod operators;
mod overloads;
mod privacy;
mod queries;
mod ranking;
mod recent;
mod scopes;
mod statics;
mod subprograms;
mod types;

use deadlock_model::{Gap, GapKind, Name, SourceFile};
use rustc_hash::FxHashMap;

pub(crate) use meaning::{Meaning, Want};
pub(crate) use overloads::{Actual, Call, Target};
pub(crate) use scopes::{Entity, Env, Item, Region, Scope};
pub(crate) use statics::boolean;
pub(crate) use subprograms::{Mode, Parameter, Profile, Sub, SubKind};
pub(crate) use types::{Shape, Type};

use crate::bounds::MAX_DEFINITION_DEPTH;
use crate::policies::{Policy, gap_of_mark};
use crate::syntax::{Kind, Node};
use crate::units::{UnitId, Units};

pub(crate) const CONSTRAINT_ERROR: &str = "Constraint_Error";
pub(crate) const PROGRAM_ERROR: &str = "Program_Error";
pub(crate) const TASKING_ERROR: &str = "Tasking_Error";
pub(crate) const STORAGE_ERROR: &str = "Storage_Error";

macro_rules! ids {
    ($($id:ident => $field:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub u32);

        impl<'a> std::ops::Index<$id> for Names<'a> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl<'a> std::ops::IndexMut<$id> for Names<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

ids!(
    ScopeId => scopes: Scope<'a>,
    ObjectId => objects: Object<'a>,
    TypeId => types: Type<'a>,
    SubId => subs: Sub<'a>,
    GenericId => generics: generics::Generic<'a>
);

/// A piece of syntax, and what is visible there.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub node: &'a Node,
    pub env: Env,
}

pub(crate) struct Object<'a> {
    /// The identifier that declares it.
    pub name: &'a Node,
    pub declaration: &'a Node,
    pub env: Env,
    pub role: Role,
    /// What it starts as, or what it renames.
    pub initial: Option<Placed<'a>>,
    /// For a component, the variant parts around it, each with its own variant.
    pub variants: Vec<(&'a Node, &'a Node)>,
    ty: Option<TypeId>,
    constant: Option<Option<deadlock_model::Literal>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Variable,
    Constant,
    Renaming,
    Parameter(Mode),
    Discriminant,
    Component,
}

pub(crate) struct Names<'a> {
    pub files: &'a [SourceFile],
    pub units: &'a Units<'a>,
    pub gaps: Vec<Gap>,
    scopes: Vec<Scope<'a>>,
    objects: Vec<Object<'a>>,
    types: Vec<Type<'a>>,
    subs: Vec<Sub<'a>>,
    generics: Vec<generics::Generic<'a>>,
    /// By unit, and by the instance of its parent if that is generic.
    library_units: FxHashMap<(UnitId, Option<ScopeId>), Option<Entity<'a>>>,
    /// By the name of a unit and a simple name.
    full_names: FxHashMap<(Name, Name), Name>,
    recent: recent::Recent<'a>,
    foreign_types: FxHashMap<Name, TypeId>,
    /// By the address of a node, and its scope.
    subtypes: FxHashMap<(usize, ScopeId), TypeId>,
    expression_types: FxHashMap<(usize, ScopeId), TypeId>,
    depth: u32,
}

impl<'a> Placed<'a> {
    pub fn with(self, node: &'a Node) -> Self {
        Self { node, ..self }
    }

    pub fn part(self, index: usize) -> Self {
        self.with(self.node.part(index))
    }

    pub fn after(self, word: &str) -> Option<Self> {
        self.node.after(word).map(|node| self.with(node))
    }

    /// The value of the association at this position.
    pub fn argument(self, index: usize) -> Option<Self> {
        Some(self.with(self.node.arguments().get(index)?.last()))
    }

    pub fn key(self) -> (usize, ScopeId) {
        (std::ptr::from_ref(self.node).addr(), self.env.scope)
    }
}

impl<'a> Names<'a> {
    pub fn new(files: &'a [SourceFile], units: &'a Units<'a>) -> Self {
        let mut names = Self {
            files,
            units,
            gaps: Vec::new(),
            scopes: Vec::new(),
            objects: Vec::new(),
            types: Vec::new(),
            subs: Vec::new(),
            generics: Vec::new(),
            library_units: FxHashMap::default(),
            full_names: FxHashMap::default(),
            recent: recent::Recent::default(),
            foreign_types: FxHashMap::default(),
            subtypes: FxHashMap::default(),
            expression_types: FxHashMap::default(),
            depth: 0,
        };
        names.declare_standard();
        names
    }

    /// As the source spells it.
    pub fn text(&self, node: &Node) -> &'a str {
        let text = &self.files[node.span.file.0 as usize].text;
        text.get(node.span.start as usize..node.span.end as usize)
            .unwrap_or_default()
    }

    pub fn is_built_in(&self, node: &Node) -> bool {
        self.files[node.span.file.0 as usize].built_in
    }

    pub fn gap(&mut self, node: &Node, detail: impl Into<String>) {
        self.gap_at(node.span, detail);
    }

    pub fn gap_at(&mut self, span: deadlock_model::Span, detail: impl Into<String>) {
        self.gaps.push(Gap {
            span,
            kind: GapKind::Construct,
            detail: detail.into(),
        });
    }

    /// Counts a pragma, or the aspects of a declaration, as gaps if they change what runs.
    pub fn count_policy(&mut self, item: &Node) -> Option<Policy> {
        let pragma = (item.kind == Kind::Pragma).then_some(item);
        let aspects = item.all(Kind::AspectSpecification).flat_map(Node::parts);
        for mark in pragma.into_iter().chain(aspects) {
            // `Pre'Class` is an attribute of its name.
            let name = mark.part(0).parts().next().unwrap_or(mark.part(0)).name;
            // Only the aspect of this name is followed.
            let is_aspect = mark.kind != Kind::Pragma && name == "predicate";
            let name = if is_aspect {
                "dynamic_predicate".into()
            } else {
                name
            };
            if name == "convention" && mark.contains(|node| node.name == "fortran") {
                self.gap(mark, "The order of Fortran's arrays is not modelled.");
            }
            if let Some(detail) = gap_of_mark(&name, self.units.has_assertions(mark)) {
                self.gap(mark, detail);
            }
        }
        Policy::of(item).inspect(|policy| self.gap(item, policy.gap()))
    }

    /// `None` where definitions have led on for too long.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEFINITION_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Declares an object in a scope.
    pub fn add_object(
        &mut self,
        scope: ScopeId,
        name: &'a Node,
        declaration: &'a Node,
        role: Role,
    ) -> ObjectId {
        let (id, env) = (ObjectId(self.objects.len() as u32), self.here(scope));
        let initial = declaration.after(if role == Role::Renaming {
            "renames"
        } else {
            ":="
        });
        self.objects.push(Object {
            name,
            declaration,
            env,
            role,
            initial: initial.map(|node| Placed { node, env }),
            variants: Vec::new(),
            ty: None,
            constant: None,
        });
        self.insert(scope, name.name, Entity::Object(id));
        id
    }

    /// For an object whose type comes from its context, such as the parameter of a loop.
    pub fn add_implicit(
        &mut self,
        scope: ScopeId,
        name: &'a Node,
        role: Role,
        ty: TypeId,
    ) -> ObjectId {
        let id = self.add_object(scope, name, name, role);
        self[id].ty = Some(ty);
        id
    }

    pub fn object_type(&mut self, id: ObjectId) -> TypeId {
        if let Some(ty) = self[id].ty {
            return ty;
        }
        let Object {
            declaration,
            env,
            initial,
            ..
        } = self[id];
        self[id].ty = Some(TypeId::UNKNOWN);
        let ty = match (declaration.subtype(), initial) {
            (Some(node), _) => self.subtype_in(declaration, Placed { node, env }),
            (None, Some(initial)) => self.type_of(initial),
            (None, None) => TypeId::UNKNOWN,
        };
        // A renaming has the constraints of what it renames.
        let renamed = initial.filter(|_| self[id].role == Role::Renaming);
        let renamed = renamed
            .map(|placed| self.type_of(placed))
            .filter(|type_id| {
                self.base(*type_id) == self.base(ty)
                    && self.is_class_wide(*type_id) == self.is_class_wide(ty)
            });
        *self[id].ty.insert(renamed.unwrap_or(ty))
    }
}
