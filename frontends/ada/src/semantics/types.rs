//! Types and subtypes, as far as they decide what a name means and how an object is built.

use std::rc::Rc;

use deadlock_model::Name;

use super::{Entity, Names, Placed, ScopeId, TypeId};
use crate::bounds::MAX_LINEAGE;
use crate::syntax::{Kind, NOT_NULL, Node};

pub(crate) struct Type<'a> {
    pub(super) definition: Definition<'a>,
    pub(super) body: Option<Placed<'a>>,
    /// Some declaration of it says so.
    pub(super) is_tagged: bool,
    pub(super) excludes_null: bool,
    pub(super) range: Option<Option<(i64, i64)>>,
    shape: Option<Shape<'a>>,
    pub(super) components: Option<ScopeId>,
    ancestors: Option<Rc<[TypeId]>>,
    pub(super) contents: Option<Contents>,
    unconstrained: Option<TypeId>,
}

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Builtin,
    /// Known only by its simple name.
    Foreign(Name),
    /// A declaration of a type or a subtype, or an anonymous array or access type.
    Declared(Placed<'a>),
    /// With a range, or with the `Apply` that holds its constraint.
    Subtype(TypeId, Option<Placed<'a>>),
    ClassWide(TypeId),
    /// This base type, without the constraint of its declaration.
    Unconstrained(TypeId),
}

#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// An integer, character or enumeration type, with its range if it is built in.
    Integer(Option<(i64, i64)>),
    Modular(Placed<'a>),
    Boolean,
    Real,
    /// With its definition, which `String` lacks.
    Array(Option<Placed<'a>>),
    Record,
    Task,
    Protected,
    /// With its designated subtype, which the type of `null` lacks.
    Access(Option<Placed<'a>>),
    Callback(Placed<'a>),
    Foreign,
}

/// What an object of a type can have inside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub tasks: bool,
    pub protected: bool,
    pub controlled: bool,
    /// It is passed by its address.
    pub identity: bool,
}

impl TypeId {
    pub const UNKNOWN: Self = Self(0);
    pub const BOOLEAN: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    pub const CHARACTER: Self = Self(3);
    pub const STRING: Self = Self(4);
    pub const ANY_INTEGER: Self = Self(5);
    pub const ANY_REAL: Self = Self(6);
    pub const ANY_STRING: Self = Self(7);
    pub const ANY_ACCESS: Self = Self(8);
    pub const ANY_COMPOSITE: Self = Self(9);
    /// The first type after those of `BUILT_IN`.
    pub const POSITIVE: Self = Self(10);

    pub(super) const BUILT_IN: [(Self, Shape<'static>); 10] = [
        (Self::UNKNOWN, Shape::Foreign),
        (Self::BOOLEAN, Shape::Boolean),
        (
            Self::INTEGER,
            Shape::Integer(Some((i32::MIN as i64, i32::MAX as i64))),
        ),
        (Self::CHARACTER, Shape::Integer(Some((0, 255)))),
        (Self::STRING, Shape::Array(None)),
        (Self::ANY_INTEGER, Shape::Integer(None)),
        (Self::ANY_REAL, Shape::Real),
        (Self::ANY_STRING, Shape::Array(None)),
        (Self::ANY_ACCESS, Shape::Access(None)),
        (Self::ANY_COMPOSITE, Shape::Foreign),
    ];

    /// Whether it is the type of a literal or the like, which the context settles.
    pub fn is_universal(self) -> bool {
        (Self::ANY_INTEGER..=Self::ANY_COMPOSITE).contains(&self)
    }
}

impl<'a> Type<'a> {
    pub(super) fn new(definition: Definition<'a>) -> Self {
        Self {
            definition,
            body: None,
            is_tagged: false,
            excludes_null: false,
            range: None,
            shape: None,
            components: None,
            ancestors: None,
            contents: None,
            unconstrained: None,
        }
    }

    pub(super) fn of_shape(shape: Shape<'a>) -> Self {
        Self {
            shape: Some(shape),
            ..Self::new(Definition::Builtin)
        }
    }
}

impl Contents {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            tasks: self.tasks || other.tasks,
            protected: self.protected || other.protected,
            controlled: self.controlled || other.controlled,
            identity: self.identity || other.identity,
        }
    }

    pub fn synchronizes(self) -> bool {
        self.tasks || self.protected
    }
}

impl<'a> Names<'a> {
    pub(super) fn add_type(&mut self, ty: Type<'a>) -> TypeId {
        self.types.push(ty);
        TypeId(self.types.len() as u32 - 1)
    }

    pub(super) fn foreign_type(&mut self, name: Name) -> TypeId {
        let next = TypeId(self.types.len() as u32);
        let ty = *self.foreign_types.entry(name).or_insert(next);
        if ty == next {
            self.add_type(Type {
                shape: Some(Shape::Foreign),
                ..Type::new(Definition::Foreign(name))
            });
        }
        ty
    }

    /// The name of the type without a declaration that it comes from.
    pub fn foreign_root(&mut self, ty: TypeId) -> Option<Name> {
        let root = self.root(ty);
        match self[root].definition {
            Definition::Foreign(name) => Some(name),
            _ => None,
        }
    }

    /// The subtype that a subtype mark, a subtype indication or a range stands for.
    pub fn subtype(&mut self, placed: Placed<'a>) -> TypeId {
        if let Some(known) = self.subtypes.get(&placed.key()) {
            return *known;
        }
        self.subtypes.insert(placed.key(), TypeId::UNKNOWN);
        let ty = self
            .deeper(|names| names.new_subtype(placed))
            .unwrap_or(TypeId::UNKNOWN);
        self.subtypes.insert(placed.key(), ty);
        ty
    }

    /// Likewise, where the context gives a range of literals its type.
    pub fn range_of_type(&mut self, range: Placed<'a>, ty: TypeId) -> TypeId {
        let is_character = |node: &Node| node.kind == Kind::CharacterLiteral;
        let root = self.root(ty);
        if range.node.kind == Kind::Range
            && range.node.parts().all(is_character)
            && self.declaration_of(root).is_some()
        {
            let definition = Definition::Subtype(self.unconstrained(ty), Some(range));
            let own = self.add_type(Type::new(definition));
            self.subtypes.insert(range.key(), own);
        }
        self.subtype(range)
    }

    /// Likewise, with the null exclusion that the declaration around it may add.
    pub fn subtype_in(&mut self, declaration: &Node, mark: Placed<'a>) -> TypeId {
        let ty = self.subtype(mark);
        let mut pairs = declaration.children.windows(2);
        let is_excluded =
            pairs.any(|pair| pair[0].is_word(NOT_NULL) && std::ptr::eq(&pair[1], mark.node));
        if !is_excluded || self[ty].excludes_null {
            return ty;
        }
        let narrowed = self.add_type(Type {
            excludes_null: true,
            ..Type::new(Definition::Subtype(ty, None))
        });
        self.subtypes.insert(mark.key(), narrowed);
        narrowed
    }

    fn new_subtype(&mut self, placed: Placed<'a>) -> TypeId {
        let node = placed.node;
        let definition = match node.kind {
            Kind::ArrayTypeDefinition | Kind::AccessType => Definition::Declared(placed),
            Kind::IndexSubtypeDefinition => return self.subtype(placed.part(0)),
            Kind::Constrained => {
                Definition::Subtype(self.subtype(placed.part(0)), Some(placed.part(1)))
            }
            Kind::Apply => Definition::Subtype(self.subtype(placed.part(0)), Some(placed)),
            Kind::Range => {
                let ty = self.operand_type(&[placed.part(0), placed.part(1)]);
                let known = Some(ty).filter(|ty| *ty != TypeId::UNKNOWN && !ty.is_universal());
                Definition::Subtype(known.unwrap_or(TypeId::INTEGER), Some(placed))
            }
            Kind::Attribute if node.name == "class" => {
                Definition::ClassWide(self.subtype(placed.part(0)))
            }
            Kind::Attribute if node.name == "range" => {
                let dimension = placed.node.parts().nth(1).map(|node| placed.with(node));
                Definition::Subtype(self.range_type(placed, dimension), Some(placed))
            }
            Kind::Attribute => {
                let of = self.subtype(placed.part(0));
                return self.unconstrained(of);
            }
            _ => {
                return match self.entities(placed).unwrap_or_default().first() {
                    Some(Entity::Type(ty)) => *ty,
                    _ => self.foreign_type(node.name),
                };
            }
        };
        self.add_type(Type::new(definition))
    }

    /// The type of the index that `X'Range`, `X'First` or `X'Last` is about.
    pub fn range_type(&mut self, attribute: Placed<'a>, dimension: Option<Placed<'a>>) -> TypeId {
        let whole = self.type_of(attribute.part(0));
        let whole = self.designated_or_self(whole);
        let dimension = dimension.and_then(|placed| self.static_integer(placed));
        let position = dimension.map_or(0, |number| number.max(1) as usize - 1);
        match self.shape(whole) {
            Shape::Array(_) => {
                (self.indexes(whole).get(position)).map_or(TypeId::UNKNOWN, |index| *index)
            }
            _ => whole,
        }
    }

    pub fn declaration_of(&self, ty: TypeId) -> Option<Placed<'a>> {
        match self[ty].definition {
            Definition::Declared(placed) => Some(placed),
            _ => None,
        }
    }

    /// The subtype that it narrows or the type that it derives from, and which of the two.
    fn parent(&mut self, ty: TypeId) -> Option<(TypeId, bool)> {
        match self[ty].definition {
            Definition::Subtype(of, _)
            | Definition::ClassWide(of)
            | Definition::Unconstrained(of) => Some((of, false)),
            Definition::Declared(placed) => match placed.node.kind {
                Kind::SubtypeDeclaration => Some((self.subtype(placed.part(1)), false)),
                Kind::Type => {
                    let mut parent = placed.after("new")?;
                    // Its constraint can name the new type's discriminants.
                    if placed.node.child(Kind::Parameters).is_some() {
                        parent.env = self.components(ty)?.env();
                    }
                    Some((self.subtype(parent), true))
                }
                _ => None,
            },
            Definition::Builtin | Definition::Foreign(_) => None,
        }
    }

    /// The type, and each that it narrows or derives from.
    pub fn lineage(&mut self, ty: TypeId) -> smallvec::SmallVec<[TypeId; 8]> {
        std::iter::successors(Some(ty), |ty| Some(self.parent(*ty)?.0))
            .take(MAX_LINEAGE)
            .collect()
    }

    pub fn base(&mut self, ty: TypeId) -> TypeId {
        let narrowed = std::iter::successors(Some(ty), |ty| {
            Some(self.parent(*ty).filter(|parent| !parent.1)?.0)
        });
        narrowed.take(MAX_LINEAGE).last().unwrap_or(ty)
    }

    /// The type at the start of its derivations.
    pub fn root(&mut self, ty: TypeId) -> TypeId {
        *self.lineage(ty).last().unwrap_or(&ty)
    }

    /// Its base type, the types that it derives from, nearest first, and then their interfaces.
    pub fn ancestors(&mut self, ty: TypeId) -> Rc<[TypeId]> {
        if let Some(known) = &self[ty].ancestors {
            return known.clone();
        }
        let mut all = self.lineage(ty).to_vec();
        all.retain(|ty| self.parent(*ty).is_none_or(|parent| parent.1));
        self[ty].ancestors = Some(all[..].into());
        for ty in all.clone() {
            let Some(placed) = self.declaration_of(ty) else {
                continue;
            };
            let listed = placed.node.parts_after(if placed.node.kind == Kind::Type {
                "and"
            } else {
                "new"
            });
            for mark in listed
                .filter(|part| matches!(part.kind, Kind::Identifier | Kind::SelectedComponent))
            {
                let interface = self.subtype(placed.with(mark));
                all.extend(self.ancestors(interface).iter());
            }
        }
        self[ty].ancestors.insert(all.into()).clone()
    }

    pub fn shape(&mut self, ty: TypeId) -> Shape<'a> {
        if let Some(known) = self[ty].shape {
            return known;
        }
        self[ty].shape = Some(Shape::Foreign);
        let own = self.declaration_of(ty).and_then(own_shape);
        let shape = own.or_else(|| self.parent(ty).map(|(parent, _)| self.shape(parent)));
        let shape = match (shape, self[ty].definition) {
            // Only an array takes a range in parentheses.
            (Some(Shape::Foreign), Definition::Subtype(_, Some(apply)))
                if apply.node.kind == Kind::Apply
                    && apply.argument(0).is_some_and(|first| self.is_range(first)) =>
            {
                Some(Shape::Array(None))
            }
            _ => shape,
        };
        // The full type may still come.
        self[ty].shape = shape;
        shape.unwrap_or(Shape::Foreign)
    }

    /// `T'Base`, which is the subtype of the operands of its operators too.
    pub fn unconstrained(&mut self, ty: TypeId) -> TypeId {
        let base = self.base(ty);
        if self.declaration_of(base).is_none() || self.is_tagged(base) {
            return base;
        }
        let known = self[base].unconstrained;
        let own =
            known.unwrap_or_else(|| self.add_type(Type::new(Definition::Unconstrained(base))));
        *self[base].unconstrained.insert(own)
    }

    /// The part of its lineage whose constraints apply to it.
    pub(super) fn constrainers(&mut self, ty: TypeId) -> smallvec::SmallVec<[TypeId; 8]> {
        let lineage = self.lineage(ty).into_iter();
        let applies = |ty: &TypeId| !matches!(self[*ty].definition, Definition::Unconstrained(_));
        lineage.take_while(applies).collect()
    }

    pub(super) fn is_unconstrained_view(&mut self, ty: TypeId) -> bool {
        self.lineage(ty).len() > self.constrainers(ty).len()
    }

    /// The nearest range or `Apply` that constrains it.
    pub fn constraint(&mut self, ty: TypeId) -> Option<Placed<'a>> {
        self.constrainers(ty).into_iter().find_map(|constrainer| {
            match self[constrainer].definition {
                Definition::Subtype(_, constraint) => constraint,
                Definition::Declared(placed) => {
                    Some(placed.with(placed.node.child(Kind::SignedIntegerTypeDefinition)?))
                }
                _ => None,
            }
        })
    }

    pub fn is_class_wide(&mut self, ty: TypeId) -> bool {
        self.lineage(ty)
            .into_iter()
            .any(|ty| matches!(self[ty].definition, Definition::ClassWide(_)))
    }

    pub fn is_tagged(&mut self, ty: TypeId) -> bool {
        self.lineage(ty).into_iter().any(|ty| {
            let extends =
                |node: &Node| node.has("interface") || (node.has("new") && node.has("with"));
            self[ty].is_tagged
                || matches!(self[ty].definition, Definition::ClassWide(_))
                || self
                    .declaration_of(ty)
                    .is_some_and(|placed| extends(placed.node))
        })
    }

    pub fn designated_or_self(&mut self, ty: TypeId) -> TypeId {
        match self.shape(ty) {
            Shape::Access(Some(designated)) => self.subtype(designated),
            _ => ty,
        }
    }
}

fn own_shape(placed: Placed) -> Option<Shape> {
    let node = placed.node;
    let definition = match node.kind {
        Kind::Task => return Some(Shape::Task),
        Kind::Protected => return Some(Shape::Protected),
        Kind::Type if node.has("interface") => return Some(Shape::Record),
        Kind::Type => node.child(Kind::RecordDefinition).or(node.after("is"))?,
        _ => node,
    };
    let own = placed.with(definition);
    Some(match definition.kind {
        Kind::EnumerationTypeDefinition => {
            Shape::Integer(Some((0, definition.parts().count() as i64 - 1)))
        }
        Kind::SignedIntegerTypeDefinition => Shape::Integer(None),
        Kind::ModularTypeDefinition => Shape::Modular(own.part(0)),
        Kind::RealType => Shape::Real,
        Kind::ArrayTypeDefinition => Shape::Array(Some(own)),
        Kind::RecordDefinition => Shape::Record,
        Kind::AccessType if definition.has("procedure") || definition.has("function") => {
            Shape::Callback(own)
        }
        Kind::AccessType => Shape::Access(Some(own.part(0))),
        _ => return None,
    })
}
