//! Abstract values: interned unions of alternatives.

mod join;
mod parts;

use std::rc::Rc;

use deadlock_model::{Interner, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ClassId;

/// The longest list whose elements are kept apart, as an argument list needs.
pub const EXACT_LIST: usize = 8;
/// The resources of a value that are listed, to tell whether it has gained one.
const MAX_LISTED: usize = 15;
/// A blob with more resources than this says nothing useful about any of them.
const MAX_IN_BLOB: usize = 6;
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
pub struct Atom(u32);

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Alt {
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
    Tuple(Option<Atom>, Rc<[Shape]>),
    Exact(Rc<[Shape]>),
    /// A list with at least one element.
    List(Shape),
    /// The map's `{key, value}` pairs.
    Map(Shape),
}

pub type Alts = SmallVec<[Alt; 4]>;

impl Alt {
    /// Marks the messages of a mailbox, of which none is left to a blob.
    pub const MAIL: Self = Self::Outside { is_mail: true };

    /// Alternatives with the same rank are joined into one.
    fn rank(&self) -> (u8, u32, u32) {
        match self {
            Self::Blob(_) => (0, 0, 0),
            Self::Data => (1, 0, 0),
            Self::Nil => (2, 0, 0),
            Self::Atom(atom) => (3, atom.0, 0),
            Self::Outside { is_mail } => (4, u32::from(*is_mail), 0),
            Self::Process(class) => (5, class.0, 0),
            Self::Handle(class) => (6, class.map_or(u32::MAX, |class| class.0), 0),
            Self::Table(place) => (7, *place, 0),
            Self::Closure(id) => (8, id.index, 0),
            Self::Named(module, name) => (9, module.0, name.0),
            Self::Tuple(tag, parts) => (10, tag.map_or(u32::MAX, |tag| tag.0), parts.len() as u32),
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
    pub size: u32,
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
}

pub struct Shapes {
    unions: Interner<Rc<[Alt]>>,
    summaries: Vec<Summary>,
    atoms: FxHashMap<Name, Shape>,
    names: Vec<Name>,
    /// For each atom, whether it names a callback module.
    is_callback: Vec<bool>,
    callback_modules: rustc_hash::FxHashSet<Name>,
    /// The names of the functions that are handed over as atoms.
    functions: rustc_hash::FxHashSet<Name>,
    joins: FxHashMap<(Shape, Shape), Shape>,
    limits: FxHashMap<(Shape, u8), Shape>,
    resources: FxHashMap<Shape, Shape>,
}

impl Shapes {
    pub fn new(
        callback_modules: rustc_hash::FxHashSet<Name>,
        functions: rustc_hash::FxHashSet<Name>,
    ) -> Self {
        let mut shapes = Self {
            unions: Interner::default(),
            summaries: Vec::new(),
            atoms: FxHashMap::default(),
            names: Vec::new(),
            is_callback: Vec::new(),
            callback_modules,
            functions,
            joins: FxHashMap::default(),
            limits: FxHashMap::default(),
            resources: FxHashMap::default(),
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

    pub fn forget_operations(&mut self) {
        (self.joins, self.limits, self.resources) = Default::default();
    }

    pub fn alts(&self, shape: Shape) -> &[Alt] {
        &self.unions[shape.0 as usize]
    }

    /// As [`Self::alts`], for a caller that makes new shapes meanwhile.
    pub fn owned(&self, shape: Shape) -> Rc<[Alt]> {
        self.unions[shape.0 as usize].clone()
    }

    pub fn summary(&self, shape: Shape) -> Summary {
        self.summaries[shape.0 as usize]
    }

    pub fn name(&self, atom: Atom) -> Name {
        self.names[atom.0 as usize]
    }

    pub fn is_callback_module(&self, atom: Atom) -> bool {
        self.is_callback[atom.0 as usize]
    }

    /// The alternatives must be in order of rank.
    pub fn intern(&mut self, alts: &[Alt]) -> Shape {
        if let Some(index) = self.unions.get_index_of(alts) {
            return Shape(index as u32);
        }
        let mut summary = Summary::default();
        for alt in alts {
            for inner in alt.parts().iter().map(|part| self.summary(*part)) {
                let is_nested = !matches!(alt, Alt::Blob(_));
                // A map is as deep as its pairs, and so as a record with the same fields.
                let depth = inner
                    .depth
                    .saturating_add(u8::from(!matches!(alt, Alt::Map(_))));
                summary.depth = summary.depth.max(u8::from(is_nested) * depth);
                summary.resources = summary.resources.saturating_add(inner.resources);
                summary.has_request |= inner.has_request;
                summary.size = summary
                    .size
                    .saturating_add(u32::from(is_nested) * inner.size);
                summary.has_atom |= inner.has_atom;
                summary.is_active |= inner.is_active;
                summary.synchronizes |= is_nested && inner.synchronizes;
            }
            summary.size = summary.size.saturating_add(1);
            summary.matters |= self.matters(alt);
            summary.resources = summary
                .resources
                .saturating_add(self.is_resource(alt).into());
            summary.has_request |= matches!(alt, Alt::Handle(Some(_)));
            summary.has_atom |= matches!(alt, Alt::Atom(_) | Alt::Closure(_));
            summary.synchronizes |= matches!(alt, Alt::Closure(own) if own.synchronizes);
            summary.is_active |= matches!(
                alt,
                Alt::Named(..)
                    | Alt::Closure(ClosureId {
                        is_active: true,
                        ..
                    })
            );
        }
        self.summaries.push(summary);
        Shape(self.unions.insert_full(alts.into()).0 as u32)
    }

    fn matters(&self, alt: &Alt) -> bool {
        matches!(alt, Alt::Tuple(Some(tag), _) if self.name(*tag).starts_with('$'))
            || matches!(alt, Alt::Outside { .. })
            || matches!(alt, Alt::Atom(atom) if self.functions.contains(&self.name(*atom)))
            || self.is_resource(alt)
            || (!matches!(alt, Alt::Blob(_))
                && alt.parts().iter().any(|part| self.summary(*part).matters))
    }

    fn is_resource(&self, alt: &Alt) -> bool {
        match alt {
            Alt::Atom(atom) => self.is_callback_module(*atom),
            Alt::Closure(closure) => closure.is_resource,
            Alt::Process(_) | Alt::Handle(_) | Alt::Table(_) | Alt::Named(..) => true,
            _ => false,
        }
    }

    pub fn single(&mut self, alt: Alt) -> Shape {
        self.intern(&[alt])
    }

    pub fn atom(&mut self, name: Name) -> Shape {
        if let Some(shape) = self.atoms.get(&name) {
            return *shape;
        }
        let atom = Atom(self.names.len() as u32);
        self.names.push(name);
        self.is_callback.push(self.callback_modules.contains(&name));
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

    pub fn atoms(&self, shape: Shape) -> impl Iterator<Item = Atom> + '_ {
        self.alts(shape).iter().filter_map(|alt| match alt {
            Alt::Atom(atom) => Some(*atom),
            _ => None,
        })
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
        let tag = parts.first().and_then(|first| self.as_atom(*first));
        self.single(Alt::Tuple(tag, parts.into()))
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
        self.single(Alt::Blob(self.capped(inside)))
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
        self.single(Alt::Blob(inside))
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
        if let Some(known) = self.resources.get(&shape) {
            return *known;
        }
        let alts = self.owned(shape);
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
        self.resources.insert(shape, all);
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
