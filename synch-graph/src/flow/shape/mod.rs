//! Abstract values: interned unions of alternatives.

mod join;
mod parts;
mod table;

use std::num::NonZeroU32;

use bumpalo::Bump;
use deadlock_model::{HashedSet, Name, is_library_tag};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ClassId;
use table::{Memo, Parts, Union};

/// The longest list whose elements are kept apart, as an argument list needs.
pub const EXACT_LIST: usize = 8;
/// The resources of a value that are listed, to tell whether it has gained one.
const MAX_LISTED: usize = 15;
/// A blob with more resources than this says nothing useful about any of them.
const MAX_IN_BLOB: usize = 6;
/// Fewer entries of a table fit into a value of the usual size.
const MANY_MODULES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape(u32);

impl Shape {
    /// No value: the code that would give one does not return, or has not been reached yet.
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(1);
    pub const DATA: Self = Self(2);
    pub const NIL: Self = Self(3);
    pub const TRUE: Self = Self(4);
    pub const FALSE: Self = Self(5);
    pub const BOOLEAN: Self = Self(6);
    /// Any value, of which nothing more is tracked whatever is joined to it.
    const MUDDLE: Self = Self(7);

    pub fn number(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(NonZeroU32);

#[derive(Clone, Copy)]
struct AtomInfo {
    name: Name,
    is_callback_module: bool,
    /// It names a function that is handed over as an atom.
    is_function: bool,
    /// A library wraps its messages in tuples with this tag.
    is_envelope: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClosureId {
    pub index: u32,
    /// Calling it can have an effect on processes.
    pub is_active: bool,
    /// Its own code sends or waits, or that of a closure which it has captured.
    pub synchronizes: bool,
    /// It is active, or has captured a resource.
    pub is_resource: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Alt<'a> {
    /// Any value, which may hold these resources at any depth.
    Blob(Shape),
    /// A number, text or reference.
    Data,
    Nil,
    Atom(Atom),
    /// A process that is not scanned, or a message from one. Unlike a blob, it absorbs nothing.
    Outside {
        is_mail: bool,
    },
    Process(ClassId),
    /// A reply handle, with the class that it was first sent to.
    Handle(Option<ClassId>),
    /// A store without a name, by the place that makes it.
    Table(u32),
    Closure(ClosureId),
    Named(Shape, Shape),
    /// Tuples of different sizes or tags stay apart.
    Tuple(Option<Atom>, Parts<'a>),
    Exact(Parts<'a>),
    /// A list with at least one element.
    List(Shape),
    /// The map's `{key, value}` pairs.
    Map(Shape),
}

pub type Alts<'a> = SmallVec<[Alt<'a>; 8]>;

impl Alt<'_> {
    /// Marks the messages of a mailbox, of which none is left to a blob.
    pub const MAIL: Self = Self::Outside { is_mail: true };

    /// Alternatives with the same rank are joined into one.
    fn rank(&self) -> (u8, u32, u32) {
        match self {
            Self::Blob(_) => (0, 0, 0),
            Self::Data => (1, 0, 0),
            Self::Nil => (2, 0, 0),
            Self::Atom(atom) => (3, atom.0.get(), 0),
            Self::Outside { is_mail } => (4, u32::from(*is_mail), 0),
            Self::Process(class) => (5, class.0, 0),
            Self::Handle(class) => (6, class.map_or(u32::MAX, |class| class.0), 0),
            Self::Table(place) => (7, *place, 0),
            Self::Closure(id) => (8, id.index, 0),
            Self::Named(module, name) => (9, module.0, name.0),
            Self::Tuple(tag, parts) => (
                10,
                tag.map_or(u32::MAX, |tag| tag.0.get()),
                parts.len() as u32,
            ),
            Self::Exact(_) | Self::List(_) => (11, 0, 0),
            Self::Map(_) => (12, 0, 0),
        }
    }

    /// The atom that it is, or that it starts with.
    pub fn tag(&self) -> Option<Atom> {
        match *self {
            Self::Atom(atom) => Some(atom),
            Self::Tuple(tag, _) => tag,
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Shape] {
        match self {
            Self::Tuple(_, parts) | Self::Exact(parts) => parts,
            Self::List(inner) | Self::Map(inner) | Self::Blob(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub depth: u8,
    pub size: u16,
    /// It holds a resource, or a message in a library's envelope.
    matters: bool,
    /// Its processes, handles, tables, functions and callback modules, each as often as it occurs.
    pub resources: u32,
    /// It holds the handle of a request that has been sent.
    pub has_request: bool,
    /// It holds an atom, or a function that could give one.
    pub has_atom: bool,
    pub is_active: bool,
    /// It holds a closure that synchronizes, and not just somewhere in a blob.
    pub synchronizes: bool,
}

impl Summary {
    pub fn has_resource(self) -> bool {
        self.resources > 0
    }

    /// Of both values side by side.
    fn plus(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            size: self.size.saturating_add(other.size),
            matters: self.matters | other.matters,
            resources: self.resources.saturating_add(other.resources),
            has_request: self.has_request | other.has_request,
            has_atom: self.has_atom | other.has_atom,
            is_active: self.is_active | other.is_active,
            synchronizes: self.synchronizes | other.synchronizes,
        }
    }
}

pub struct Shapes<'a> {
    arena: &'a Bump,
    unions: Vec<Union<'a>>,
    numbers: HashedSet<Shape>,
    sequences: HashedSet<Parts<'a>>,
    atoms: FxHashMap<Name, Shape>,
    atom_infos: Vec<AtomInfo>,
    callback_modules: FxHashSet<Name>,
    /// The names of the functions that are handed over as atoms.
    functions: FxHashSet<Name>,
    joins: Memo,
    limits: FxHashMap<(Shape, u8), Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(
        arena: &'a Bump,
        callback_modules: FxHashSet<Name>,
        functions: FxHashSet<Name>,
        capacity: usize,
    ) -> Self {
        let mut shapes = Self {
            arena,
            unions: Vec::with_capacity(capacity),
            numbers: HashedSet::default(),
            sequences: HashedSet::default(),
            atoms: FxHashMap::default(),
            atom_infos: Vec::new(),
            callback_modules,
            functions,
            joins: Memo::default(),
            limits: FxHashMap::default(),
        };
        shapes.intern(&[]);
        for alt in [Alt::Blob(Shape::NONE), Alt::Data, Alt::Nil] {
            shapes.single(alt);
        }
        let [yes, no] = ["true", "false"].map(|name| shapes.atom(name.into()));
        shapes.join(yes, no);
        shapes.single(Alt::Blob(Shape::NIL));
        shapes
    }

    /// Frees what only joins need. No shape can be made after this.
    pub fn freeze(&mut self) {
        (self.joins, self.limits, self.numbers, self.sequences) = Default::default();
    }

    pub fn alts(&self, shape: Shape) -> &'a [Alt<'a>] {
        self.unions[shape.0 as usize].alts
    }

    pub fn summary(&self, shape: Shape) -> Summary {
        self.unions[shape.0 as usize].summary
    }

    fn info(&self, atom: Atom) -> AtomInfo {
        self.atom_infos[atom.0.get() as usize - 1]
    }

    pub fn name(&self, atom: Atom) -> Name {
        self.info(atom).name
    }

    pub fn is_callback_module(&self, atom: Atom) -> bool {
        self.info(atom).is_callback_module
    }

    fn summarize(&self, alt: &Alt) -> Summary {
        let deeper = |inner: Summary| Summary {
            depth: inner.depth.saturating_add(1),
            ..inner
        };
        let inside = match *alt {
            Alt::Tuple(_, parts) | Alt::Exact(parts) if !parts.is_empty() => {
                deeper(parts.summary())
            }
            Alt::List(element) => deeper(self.summary(element)),
            // A map is as deep as its pairs, and so as a record with the same fields.
            Alt::Map(pairs) => self.summary(pairs),
            Alt::Blob(resources) => Summary {
                depth: 0,
                size: 0,
                synchronizes: false,
                ..self.summary(resources)
            },
            _ => Summary::default(),
        };
        let all = inside.plus(Summary {
            size: 1,
            resources: self.is_resource(alt).into(),
            has_request: matches!(alt, Alt::Handle(Some(_))),
            has_atom: matches!(alt, Alt::Atom(_) | Alt::Closure(_)),
            synchronizes: matches!(alt, Alt::Closure(closure) if closure.synchronizes),
            is_active: matches!(alt, Alt::Named(..))
                || matches!(alt, Alt::Closure(closure) if closure.is_active),
            ..Summary::default()
        });
        Summary {
            matters: self.matters(alt),
            ..all
        }
    }

    fn matters(&self, alt: &Alt) -> bool {
        match *alt {
            Alt::Outside { .. } => true,
            Alt::Atom(atom) => self.info(atom).is_function || self.is_callback_module(atom),
            Alt::Tuple(Some(tag), _) if self.info(tag).is_envelope => true,
            Alt::Tuple(_, parts) | Alt::Exact(parts) => parts.summary().matters,
            Alt::List(inner) | Alt::Map(inner) => self.summary(inner).matters,
            _ => self.is_resource(alt),
        }
    }

    fn is_resource(&self, alt: &Alt) -> bool {
        match alt {
            Alt::Atom(atom) => self.is_callback_module(*atom),
            Alt::Closure(closure) => closure.is_resource,
            Alt::Process(_) | Alt::Handle(_) | Alt::Table(_) | Alt::Named(..) => true,
            _ => false,
        }
    }

    pub fn single(&mut self, alt: Alt<'a>) -> Shape {
        self.intern(&[alt])
    }

    pub fn atom(&mut self, name: Name) -> Shape {
        if let Some(shape) = self.atoms.get(&name) {
            return *shape;
        }
        let atom = Atom(NonZeroU32::MIN.saturating_add(self.atom_infos.len() as u32));
        self.atom_infos.push(AtomInfo {
            name,
            is_callback_module: self.callback_modules.contains(&name),
            is_function: self.functions.contains(&name),
            is_envelope: is_library_tag(&name),
        });
        let shape = self.single(Alt::Atom(atom));
        self.atoms.insert(name, shape);
        shape
    }

    pub fn as_atom(&self, shape: Shape) -> Option<Atom> {
        match self.alts(shape) {
            [Alt::Atom(atom)] => Some(*atom),
            _ => None,
        }
    }

    pub fn atoms(&self, shape: Shape) -> impl Iterator<Item = Atom> + use<'a> {
        self.alts(shape).iter().filter_map(|alt| match alt {
            Alt::Atom(atom) => Some(*atom),
            _ => None,
        })
    }

    /// Whether it holds a table of callback modules, such as the children of a supervisor. Cut
    /// down, that would start none of them.
    pub fn names_many_modules(&self, shape: Shape) -> bool {
        let is_entry = |alt: &&Alt| alt.tag().is_some_and(|tag| self.is_callback_module(tag));
        let alts = self.alts(shape);
        let mut parts = alts.iter().flat_map(Alt::parts);
        self.summary(shape).resources as usize > MANY_MODULES
            && (alts.iter().filter(is_entry).count() > MANY_MODULES
                || parts.any(|part| self.names_many_modules(*part)))
    }

    pub fn has_blob(&self, shape: Shape) -> bool {
        matches!(self.alts(shape).first(), Some(Alt::Blob(_)))
    }

    /// Whether it may be a reply handle, or a pair that ends in one.
    pub fn is_reply_address(&self, shape: Shape) -> bool {
        self.summary(shape).has_resource()
            && self.alts(shape).iter().any(|alt| match alt {
                Alt::Handle(_) => true,
                Alt::Tuple(_, parts) => {
                    parts.len() == 2
                        && self.alts(parts[1]).len() == 1
                        && self.is_reply_address(parts[1])
                }
                _ => false,
            })
    }

    pub fn tuple(&mut self, parts: &[Shape]) -> Shape {
        if parts.contains(&Shape::NONE) {
            return Shape::NONE;
        }
        let parts = self.parts(parts);
        parts.as_tuple(|| {
            let tag = parts.first().and_then(|first| self.as_atom(*first));
            self.single(Alt::Tuple(tag, parts))
        })
    }

    pub fn tagged(&mut self, tag: &str, value: Shape) -> Shape {
        let tag = self.atom(tag.into());
        self.tuple(&[tag, value])
    }

    /// A list of any length, the empty one included.
    pub fn list_of(&mut self, element: Shape) -> Shape {
        match element {
            Shape::NONE => Shape::NIL,
            _ => self.intern(&[Alt::Nil, Alt::List(element)]),
        }
    }

    /// Anything, with the resources of these values somewhere inside.
    pub fn blob(&mut self, values: &[Shape]) -> Shape {
        let inside =
            (values.iter()).fold(Shape::NONE, |all, value| self.with_resources(all, *value));
        self.part_of_blob(self.capped(inside))
    }

    /// `DATA` stands for resources that have overflowed, and stays so whatever is added.
    fn capped(&self, resources: Shape) -> Shape {
        self.capped_at(resources, MAX_IN_BLOB)
    }

    fn capped_at(&self, resources: Shape, most: usize) -> Shape {
        let alts = self.alts(resources);
        if alts.len() > most || alts.first() == Some(&Alt::Data) {
            Shape::DATA
        } else {
            resources
        }
    }

    /// A part of a blob with these resources.
    pub fn part_of_blob(&mut self, inside: Shape) -> Shape {
        match inside {
            Shape::NONE => Shape::ANY,
            _ => self.single(Alt::Blob(inside)),
        }
    }

    /// The value, with the resources of its blob brought to the surface.
    pub fn surfaced(&mut self, shape: Shape) -> Shape {
        match self.alts(shape).first() {
            Some(&Alt::Blob(inside)) if inside != Shape::DATA => self.join(shape, inside),
            _ => shape,
        }
    }

    /// Whether a value that has grown holds a resource that it did not hold before.
    pub fn gains_resource(&mut self, old: Shape, new: Shape) -> bool {
        match (self.resources(old), self.resources(new)) {
            (Shape::DATA, Shape::DATA) => {
                self.summary(new).resources > self.summary(old).resources * 5 / 4
            }
            (before, after) => before != after,
        }
    }

    /// The resources at any depth, or `DATA` if there are too many to list.
    fn resources(&mut self, shape: Shape) -> Shape {
        if !self.summary(shape).has_resource() {
            return Shape::NONE;
        }
        if let known @ Shape(1..) = self.unions[shape.0 as usize].resources {
            return known;
        }
        let alts = self.alts(shape);
        let own: Alts = alts
            .iter()
            .filter(|alt| self.is_resource(alt))
            .take(MAX_LISTED + 1)
            .cloned()
            .collect();
        let mut all = if own.len() > MAX_LISTED {
            Shape::DATA
        } else {
            self.intern(&own)
        };
        for part in alts.iter().flat_map(Alt::parts) {
            all = self.with_resources(all, *part);
        }
        self.unions[shape.0 as usize].resources = all;
        all
    }

    fn with_resources(&mut self, inside: Shape, value: Shape) -> Shape {
        if inside == Shape::DATA {
            return inside;
        }
        let more = self.resources(value);
        let all = self.join(inside, more);
        self.capped_at(all, MAX_LISTED)
    }
}
