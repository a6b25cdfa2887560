//! The types of C, laid out as on x86-64 Linux.

use std::rc::Rc;

use deadlock_model::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    /// 1 for `_Bool`.
    pub bits: u8,
    pub signed: bool,
}

impl Integer {
    pub const BOOL: Self = Self::unsigned(1);
    pub const CHAR: Self = Self::signed(8);
    pub const INT: Self = Self::signed(32);
    pub const UNSIGNED: Self = Self::unsigned(32);
    pub const LONG: Self = Self::signed(64);
    pub const SIZE: Self = Self::unsigned(64);

    pub const fn signed(bits: u8) -> Self {
        Self { bits, signed: true }
    }

    pub const fn unsigned(bits: u8) -> Self {
        Self {
            bits,
            signed: false,
        }
    }

    pub fn promoted(self) -> Self {
        if self.bits < 32 { Self::INT } else { self }
    }

    /// The result of the usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        std::cmp::max_by_key(self.promoted(), other.promoted(), |ty| {
            (ty.bits, !ty.signed)
        })
    }

    /// Whether every value of the other type is represented here as it is there.
    pub fn holds(self, other: Self) -> bool {
        self == other
            || self.bits == 64
            || (self.bits > other.bits && (self.signed || !other.signed))
    }

    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - self.bits;
        if self.signed {
            value << spare >> spare
        } else {
            (value.cast_unsigned() << spare >> spare).cast_signed()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_atomic: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Void,
    Integer(Integer),
    Pointer(Rc<Type>),
    /// No length if it is left open or computed at run time.
    Array(Rc<Type>, Option<u32>),
    /// An index into [`Structs`].
    Struct(usize),
    Function(Rc<Signature>),
    /// An object of the library, of which only the address matters.
    Opaque(Opaque),
    /// It can be declared, but its use is refused with this reason.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opaque {
    Mutex,
    Condition,
    Other,
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
    pub depth: usize,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            qualifiers: Qualifiers::default(),
        }
    }
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Self {
        Kind::Integer(integer).into()
    }
}

impl Type {
    pub fn pointer(self) -> Self {
        Kind::Pointer(Rc::new(self)).into()
    }

    pub fn void_pointer() -> Self {
        Self::from(Kind::Void).pointer()
    }

    pub fn qualified(mut self, more: Qualifiers) -> Self {
        self.qualifiers.is_const |= more.is_const;
        self.qualifiers.is_volatile |= more.is_volatile;
        self.qualifiers.is_atomic |= more.is_atomic;
        self
    }

    pub fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    pub fn integer(&self) -> Option<Integer> {
        match self.kind {
            Kind::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn pointee(&self) -> Option<&Type> {
        match &self.kind {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.kind, Kind::Integer(_) | Kind::Pointer(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Struct(_))
    }

    /// Whether the same bytes are the same value in both, up to a sign. An integer of 64 bits can hold an address.
    fn has_values_of(&self, other: &Self) -> bool {
        let is_word = |ty: &Self| {
            ty.pointee().is_some() || ty.integer().is_some_and(|integer| integer.bits == 64)
        };
        let bits = |ty: &Self| ty.integer().map(|integer| integer.bits);
        (is_word(self) && is_word(other))
            || bits(self).is_some_and(|bit| bits(other) == Some(bit))
            || self.unqualified().is_same(&other.unqualified())
    }

    /// Whether the types are compatible. Integers differ only by their size and their sign.
    pub fn is_same(&self, other: &Self) -> bool {
        self.qualifiers == other.qualifiers
            && match (&self.kind, &other.kind) {
                (Kind::Integer(a), Kind::Integer(b)) => a == b,
                (Kind::Pointer(a), Kind::Pointer(b)) => a.is_same(b),
                (Kind::Array(a, m), Kind::Array(b, n)) => m == n && a.is_same(b),
                (Kind::Unsupported(_), _) => false,
                _ => self.is_like(other),
            }
    }

    /// Whether an object of one type can be used as one of the other, in a memory without bytes.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => a.bits == b.bits,
            (Kind::Array(a, _), Kind::Array(b, _)) => a.is_like(b),
            (Kind::Struct(a), Kind::Struct(b)) => a == b,
            (Kind::Opaque(a), Kind::Opaque(b)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// An anonymous member has a name that no identifier has.
    pub name: Name,
    /// What memory calls it. Members of a union that hold their values alike have the same.
    pub key: Name,
    pub is_anonymous: bool,
    pub ty: Type,
    pub offset: u64,
}

impl Field {
    pub fn new(name: Name, is_anonymous: bool, ty: Type) -> Self {
        Self {
            name,
            key: name,
            is_anonymous,
            ty,
            offset: 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// How many scalars it holds.
    pub scalars: u64,
    /// Its size is that of a real compiler, which it is not if a part is unsupported.
    pub is_exact: bool,
}

#[derive(Debug)]
struct Definition {
    fields: Rc<[Field]>,
    is_union: bool,
    layout: Layout,
    depth: usize,
}

/// Every struct of a program. One that is only declared has no definition.
#[derive(Default)]
pub(crate) struct Structs(Vec<Option<Definition>>);

impl Structs {
    pub fn declare(&mut self) -> usize {
        self.0.push(None);
        self.0.len() - 1
    }

    pub fn is_defined(&self, id: usize) -> bool {
        self.0[id].is_some()
    }

    /// Lays the fields out. `None` if one of them has no size.
    pub fn define(&mut self, id: usize, mut fields: Vec<Field>, is_union: bool) -> Option<()> {
        let mut layout = Layout {
            size: 0,
            alignment: 1,
            scalars: 0,
            is_exact: true,
        };
        // An array of length 0 at the end is the older way to leave its length open.
        if let Some(Kind::Array(_, length @ Some(0))) =
            fields.last_mut().map(|field| &mut field.ty.kind)
        {
            *length = None;
        }
        for index in 0..fields.len() {
            let (earlier, rest) = fields.split_at_mut(index);
            let field = &mut rest[0];
            let own = self.layout(&field.ty)?;
            if !is_union {
                field.offset = layout.size.checked_next_multiple_of(own.alignment)?;
            } else if let Some(twin) = earlier.iter().find(|own| own.ty.has_values_of(&field.ty)) {
                field.key = twin.key;
            }
            layout.size = layout.size.max(field.offset.checked_add(own.size)?);
            layout.alignment = layout.alignment.max(own.alignment);
            layout.scalars = layout.scalars.checked_add(own.scalars.max(1))?;
            layout.is_exact &= own.is_exact;
        }
        layout.size = layout.size.checked_next_multiple_of(layout.alignment)?;
        let depth = 1 + fields
            .iter()
            .map(|field| self.depth(&field.ty))
            .max()
            .unwrap_or(0);
        self.0[id] = Some(Definition {
            fields: fields.into(),
            is_union,
            layout,
            depth,
        });
        Some(())
    }

    pub fn is_union(&self, ty: &Type) -> bool {
        matches!(ty.kind, Kind::Struct(id) if self.0[id].as_ref().is_some_and(|definition| definition.is_union))
    }

    /// The fields that have memory of their own.
    pub fn stored_fields(&self, id: usize) -> Vec<Field> {
        let fields = self.fields(id);
        Vec::from_iter(
            fields
                .iter()
                .filter(|field| field.key == field.name)
                .cloned(),
        )
    }

    pub fn fields(&self, id: usize) -> Rc<[Field]> {
        self.0[id]
            .as_ref()
            .map(|definition| definition.fields.clone())
            .unwrap_or_default()
    }

    /// The positions of the anonymous members that lead to a field, and then its own.
    pub fn path_to(&self, id: usize, name: Name) -> Option<Vec<(usize, Field)>> {
        self.fields(id)
            .iter()
            .enumerate()
            .find_map(|(index, field)| {
                let mut path = match field.ty.kind {
                    Kind::Struct(inner) if field.is_anonymous => self.path_to(inner, name)?,
                    _ if field.name == name => Vec::new(),
                    _ => return None,
                };
                path.insert(0, (index, field.clone()));
                Some(path)
            })
    }

    /// An array without a length counts as empty.
    pub fn layout(&self, ty: &Type) -> Option<Layout> {
        let size = match &ty.kind {
            Kind::Void | Kind::Function(_) => return None,
            Kind::Struct(id) => return self.0[*id].as_ref().map(|definition| definition.layout),
            Kind::Array(element, length) => {
                let (own, length) = (self.layout(element)?, u64::from(length.unwrap_or(0)));
                return Some(Layout {
                    size: own.size.checked_mul(length)?,
                    scalars: own.scalars.max(1).checked_mul(length)?,
                    ..own
                });
            }
            Kind::Integer(integer) => u64::from(integer.bits).div_ceil(8),
            Kind::Opaque(Opaque::Mutex) => 40,
            Kind::Opaque(Opaque::Condition) => 48,
            Kind::Pointer(_) | Kind::Opaque(Opaque::Other) | Kind::Unsupported(_) => 8,
        };
        let is_exact = !matches!(ty.kind, Kind::Opaque(Opaque::Other) | Kind::Unsupported(_));
        Some(Layout {
            size,
            alignment: size.min(8),
            scalars: 1,
            is_exact,
        })
    }

    /// How far a walk over the type can recurse.
    pub fn depth(&self, ty: &Type) -> usize {
        match &ty.kind {
            Kind::Pointer(inner) if matches!(inner.kind, Kind::Struct(_)) => 1,
            Kind::Pointer(inner) | Kind::Array(inner, _) => 1 + self.depth(inner),
            Kind::Struct(id) => self.0[*id]
                .as_ref()
                .map_or(0, |definition| definition.depth),
            Kind::Function(signature) => signature.depth,
            _ => 0,
        }
    }
}
