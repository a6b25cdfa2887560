//! Abstract values: interned unions of alternatives.

use std::rc::Rc;

use deadlock_model::{Interner, Name};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ClassId;

/// The longest list whose elements are kept apart, as an argument list needs.
pub const EXACT_LIST: usize = 8;
const MAX_ALTERNATIVES: usize = 160;
/// The processes, handles, tables or functions of one value. The oldest are kept.
const MAX_OF_A_KIND: usize = 16;
/// The same in a value that holds many of another kind too.
const MAX_IN_MIXTURE: usize = 3;
const MAX_LISTED: usize = 15;
/// A blob with more resources than this says nothing useful about any of them.
const MAX_IN_BLOB: usize = 6;
/// Plain data that grows past this many nodes becomes a blob.
const MAX_PLAIN_SIZE: u32 = 32;
/// The atoms, which may be names, that stay beside a blob.
const ATOMS_BESIDE_BLOB: usize = 3;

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
    /// It holds a process, a handle, a table, a function or the name of a callback module.
    pub has_resource: bool,
    /// How many, each as often as it occurs.
    pub resources: u32,
    /// It holds the handle of a request that has been sent.
    pub has_request: bool,
    /// It holds an atom, or a function that could give one.
    pub has_atom: bool,
    pub is_active: bool,
    /// It holds a closure that synchronizes, and not just somewhere in a blob.
    pub synchronizes: bool,
}

pub struct Shapes {
    unions: Interner<Rc<[Alt]>>,
    summaries: Vec<Summary>,
    atoms: FxHashMap<Name, Shape>,
    names: Vec<Name>,
    /// For each atom, whether it names a callback module.
    is_callback: Vec<bool>,
    callback_modules: rustc_hash::FxHashSet<Name>,
    joins: FxHashMap<(Shape, Shape), Shape>,
    limits: FxHashMap<(Shape, u8), Shape>,
    resources: FxHashMap<Shape, Shape>,
}

/// Whether it is what code that stores or copies any term has made of many unrelated values.
fn is_muddle(alts: &[Alt]) -> bool {
    let count = |test: fn(&Alt) -> bool| alts.iter().filter(|alt| test(alt)).count();
    let kinds = || {
        [
            count(|alt| matches!(alt, Alt::Process(_))),
            count(|alt| matches!(alt, Alt::Table(_))),
            count(|alt| matches!(alt, Alt::Closure(_) | Alt::Named(..))),
        ]
    };
    alts.len() > MAX_OF_A_KIND
        && matches!(alts[0], Alt::Blob(_))
        && !alts.contains(&Alt::MAIL)
        && kinds()
            .into_iter()
            .filter(|own| *own > MAX_IN_MIXTURE)
            .count()
            > 1
}

impl Shapes {
    pub fn new(callback_modules: rustc_hash::FxHashSet<Name>) -> Self {
        let mut shapes = Self {
            unions: Interner::default(),
            summaries: Vec::new(),
            atoms: FxHashMap::default(),
            names: Vec::new(),
            is_callback: Vec::new(),
            callback_modules,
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
                summary.depth = summary
                    .depth
                    .max(u8::from(is_nested) * inner.depth.saturating_add(1));
                summary.has_resource |= inner.has_resource;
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
            summary.has_resource |= self.is_resource(alt);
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
        self.summary(shape).has_resource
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
        if !self.summary(shape).has_resource {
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

    pub fn join_all(&mut self, shapes: impl IntoIterator<Item = Shape>) -> Shape {
        shapes
            .into_iter()
            .fold(Shape::NONE, |all, shape| self.join(all, shape))
    }

    pub fn join(&mut self, a: Shape, b: Shape) -> Shape {
        let (a, b) = (a.min(b), a.max(b));
        if a == b || a == Shape::NONE {
            return b;
        }
        if let (Shape::MUDDLE, other) | (other, Shape::MUDDLE) = (a, b) {
            return match self.alts(other).contains(&Alt::MAIL) {
                true => self.join(Shape::ANY, other),
                false => Shape::MUDDLE,
            };
        }
        if let Some(known) = self.joins.get(&(a, b)) {
            return *known;
        }
        let mut alts = self.merged(a, b);
        self.absorb_plain_data(&mut alts);
        let joined = if is_muddle(&alts) {
            Shape::MUDDLE
        } else {
            self.intern(&alts)
        };
        self.joins.insert((a, b), joined);
        joined
    }

    /// The alternatives of both, in order of rank.
    fn merged(&mut self, a: Shape, b: Shape) -> Vec<Alt> {
        let (left, right) = (self.owned(a), self.owned(b));
        let (mut i, mut j) = (0, 0);
        let mut alts = Vec::with_capacity(left.len() + right.len());
        while let (Some(x), Some(y)) = (left.get(i), right.get(j)) {
            let order = x.rank().cmp(&y.rank());
            alts.push(match order {
                std::cmp::Ordering::Less => x.clone(),
                std::cmp::Ordering::Greater => y.clone(),
                std::cmp::Ordering::Equal => self.join_alike(x, y),
            });
            i += usize::from(order.is_le());
            j += usize::from(order.is_ge());
        }
        alts.extend(left[i..].iter().chain(&right[j..]).cloned());
        let mut run = (0, 0);
        alts.retain(|alt| {
            let kind = alt.rank().0;
            run = (kind, if run.0 == kind { run.1 + 1 } else { 1 });
            run.1 <= MAX_OF_A_KIND || matches!(alt, Alt::Atom(_) | Alt::Tuple(..))
        });
        alts
    }

    /// Leaves to a blob all that cannot matter, if there is a blob or too much of such data.
    fn absorb_plain_data(&mut self, alts: &mut Vec<Alt>) {
        let size = |alt: &Alt| {
            1 + alt
                .parts()
                .iter()
                .map(|part| self.summary(*part).size.min(MAX_PLAIN_SIZE))
                .sum::<u32>()
        };
        let is_small = || {
            alts.iter()
                .filter(|alt| !self.matters(alt))
                .map(size)
                .sum::<u32>()
                <= MAX_PLAIN_SIZE
        };
        if alts.contains(&Alt::MAIL) || (!matches!(alts[0], Alt::Blob(_)) && is_small()) {
            return;
        }
        // By their text, since their numbers depend on the rest of the program.
        let plain = alts
            .iter()
            .filter(|alt| matches!(alt, Alt::Atom(_)) && !self.matters(alt));
        let atoms = plain
            .filter_map(Alt::tag)
            .k_smallest_by_key(ATOMS_BESIDE_BLOB, |atom| self.name(*atom));
        let atoms: SmallVec<[Atom; ATOMS_BESIDE_BLOB]> = atoms.collect();
        let mut inside = Shape::NONE;
        alts.retain(|alt| {
            if self.matters(alt) {
                return true;
            }
            for &part in alt.parts() {
                let resources = if let Alt::Blob(_) = alt {
                    part
                } else {
                    self.resources(part)
                };
                inside = self.join(inside, resources);
            }
            matches!(alt, Alt::Atom(atom) if atoms.contains(atom))
        });
        alts.insert(0, Alt::Blob(self.capped(inside)));
    }

    fn join_alike(&mut self, x: &Alt, y: &Alt) -> Alt {
        if x == y {
            return x.clone();
        }
        // Each request in a library's envelope selects a handler, so none is left to a blob.
        if let (Alt::Tuple(Some(tag), xs), Alt::Tuple(_, ys)) = (x, y)
            && self.name(*tag).starts_with('$')
        {
            let mut parts =
                Vec::from_iter(xs.iter().zip(ys.iter()).map(|(a, b)| self.join(*a, *b)));
            let last = parts.len() - 1;
            let requests = self.merged(xs[last], ys[last]);
            if parts[last] != Shape::MUDDLE && requests.len() <= MAX_ALTERNATIVES {
                parts[last] = self.intern(&requests);
            }
            return Alt::Tuple(Some(*tag), parts.into());
        }
        let mut pointwise = || {
            x.parts()
                .iter()
                .zip(y.parts())
                .map(|(a, b)| self.join(*a, *b))
                .collect()
        };
        match (x, y) {
            (Alt::Tuple(tag, _), _) => Alt::Tuple(*tag, pointwise()),
            (Alt::Exact(a), Alt::Exact(b)) if a.len() == b.len() => Alt::Exact(pointwise()),
            _ => {
                let inner = self.join_all(x.parts().iter().chain(y.parts()).copied());
                match x {
                    Alt::Blob(_) => Alt::Blob(self.capped(inner)),
                    Alt::Map(_) => Alt::Map(inner),
                    _ => Alt::List(inner),
                }
            }
        }
    }

    /// `old` made to cover all data that `grown` has. A message or a record keeps its tag.
    pub fn opened(&mut self, old: Shape, grown: Shape) -> Shape {
        match (&self.owned(old)[..], self.alts(grown)) {
            _ if self.has_blob(old) => old,
            ([Alt::Tuple(tag @ Some(_), parts)], [_]) if parts.len() <= EXACT_LIST => {
                let open = |(position, part): (usize, &Shape)| match position == 0
                    || self.has_blob(*part)
                {
                    true => *part,
                    false => self.join(*part, Shape::ANY),
                };
                let parts = parts.iter().enumerate().map(open).collect();
                self.single(Alt::Tuple(*tag, parts))
            }
            _ => self.join(old, Shape::ANY),
        }
    }

    /// The value cut to `depth`, and further if it is still too large.
    pub fn trim(&mut self, shape: Shape, depth: u8, size: u32) -> Shape {
        let mut trimmed = self.limit(shape, depth);
        while self.summary(trimmed).size > size && self.summary(trimmed).depth > 1 {
            trimmed = self.limit(trimmed, self.summary(trimmed).depth - 1);
        }
        trimmed
    }

    /// The value with all that lies deeper than `depth` turned into blobs.
    pub fn limit(&mut self, shape: Shape, depth: u8) -> Shape {
        let is_wide = self.alts(shape).len() > MAX_ALTERNATIVES;
        if self.summary(shape).depth <= depth && !is_wide {
            return shape;
        }
        if let Some(known) = self.limits.get(&(shape, depth)) {
            return *known;
        }
        let alts = self.owned(shape);
        let limited = if is_wide {
            self.blob(&[shape])
        } else if depth == 0 {
            let (flat, nested): (Alts, Alts) =
                alts.iter().cloned().partition(|alt| alt.parts().is_empty());
            let (flat, nested) = (self.intern(&flat), self.intern(&nested));
            let blob = self.blob(&[nested]);
            self.join(flat, blob)
        } else {
            let inner = |alt: &Alt| {
                let mut parts = alt.parts().iter().map(|part| self.limit(*part, depth - 1));
                match alt {
                    Alt::Tuple(tag, _) => Alt::Tuple(*tag, parts.collect()),
                    Alt::Exact(_) => Alt::Exact(parts.collect()),
                    Alt::List(_) => Alt::List(parts.next().unwrap_or(Shape::ANY)),
                    Alt::Map(_) => Alt::Map(parts.next().unwrap_or(Shape::ANY)),
                    _ => alt.clone(),
                }
            };
            let alts: Alts = alts.iter().map(inner).collect();
            self.intern(&alts)
        };
        self.limits.insert((shape, depth), limited);
        limited
    }

    /// What `project` gives for each alternative. A part of a blob is a blob.
    pub fn project(
        &mut self,
        shape: Shape,
        mut project: impl FnMut(&mut Self, &Alt) -> Shape,
    ) -> Shape {
        let mut all = Shape::NONE;
        for alt in self.owned(shape).iter() {
            let part = match alt {
                Alt::Blob(inside) => self.part_of_blob(*inside),
                Alt::Outside { .. } => Shape::ANY,
                _ => project(self, alt),
            };
            all = self.join(all, part);
        }
        all
    }

    pub fn elements(&mut self, list: Shape) -> Shape {
        self.project(list, |shapes, alt| match alt {
            Alt::Exact(_) | Alt::List(_) => shapes.join_all(alt.parts().iter().copied()),
            Alt::Data => Shape::DATA,
            _ => Shape::NONE,
        })
    }

    pub fn prepend(&mut self, items: &[Shape], tail: Shape) -> Shape {
        if items.contains(&Shape::NONE) {
            return Shape::NONE;
        }
        match self.alts(tail) {
            _ if items.is_empty() => tail,
            [] => Shape::NONE,
            [alt @ (Alt::Nil | Alt::Exact(_))] if items.len() + alt.parts().len() <= EXACT_LIST => {
                self.single(Alt::Exact([items, alt.parts()].concat().into()))
            }
            _ => {
                let rest = self.elements(tail);
                let element = self.join_all(items.iter().copied().chain([rest]));
                self.single(Alt::List(element))
            }
        }
    }

    /// The values of those `{key, value}` pairs whose key may be this one.
    pub fn look_up(&mut self, pairs: Shape, key: Shape) -> Shape {
        self.project(pairs, |shapes, alt| match *alt.parts() {
            [own, value] if shapes.may_equal(own, key) => value,
            _ => Shape::NONE,
        })
    }

    pub fn may_equal(&self, a: Shape, b: Shape) -> bool {
        let is_open = |alt: &Alt| matches!(alt, Alt::Blob(_) | Alt::Outside { .. });
        let is_list =
            |alt: &Alt| matches!(alt, Alt::Data | Alt::Exact(_) | Alt::List(_) | Alt::Nil);
        let is_reference = |alt: &Alt| matches!(alt, Alt::Data | Alt::Handle(_));
        let alike = |x: &Alt, y: &Alt| match (x, y) {
            (Alt::Tuple(_, xs), Alt::Tuple(_, ys)) => {
                xs.len() == ys.len()
                    && xs
                        .iter()
                        .zip(ys.iter())
                        .all(|(x, y)| self.may_equal(*x, *y))
            }
            _ => {
                x.rank() == y.rank()
                    || (is_list(x) && is_list(y) && (*x == Alt::Data || *y == Alt::Data))
                    || (is_reference(x) && is_reference(y))
            }
        };
        let (xs, ys) = (self.alts(a), self.alts(b));
        a == b
            || xs.iter().chain(ys).any(is_open)
            || xs.iter().any(|x| ys.iter().any(|y| alike(x, y)))
    }
}
