//! Joins values, and widens those that grow too large.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Alt, Alts, Atom, EXACT_LIST, Parts, Shape, Shapes};

const MAX_ALTERNATIVES: usize = 160;
/// The processes, handles, tables or functions of one value. The oldest are kept.
const MAX_OF_A_KIND: usize = 16;
/// The same in a value that holds many of another kind too.
const MAX_IN_MIXTURE: usize = 3;
/// Plain data that grows past this many nodes becomes a blob.
const MAX_PLAIN_SIZE: u16 = 32;
/// The atoms, which may be names, that stay beside a blob.
const ATOMS_BESIDE_BLOB: usize = 3;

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
            .filter(|kind| *kind > MAX_IN_MIXTURE)
            .count()
            > 1
}

type Items = SmallVec<[Shape; 16]>;
type Merged<'a> = SmallVec<[Alt<'a>; 16]>;

impl<'a> Shapes<'a> {
    pub fn join_all(&mut self, shapes: impl IntoIterator<Item = Shape>) -> Shape {
        shapes
            .into_iter()
            .fold(Shape::NONE, |all, shape| self.join(all, shape))
    }

    #[inline]
    pub fn join(&mut self, a: Shape, b: Shape) -> Shape {
        let (a, b) = (a.min(b), a.max(b));
        match a == b || a == Shape::NONE {
            true => b,
            false => self.join_different(a, b),
        }
    }

    fn join_different(&mut self, a: Shape, b: Shape) -> Shape {
        if let (Shape::MUDDLE, other) | (other, Shape::MUDDLE) = (a, b) {
            return match self.alts(other).contains(&Alt::MAIL) {
                true => self.join(Shape::ANY, other),
                false => Shape::MUDDLE,
            };
        }
        if let Some(known) = self.joins.get(a, b) {
            return known;
        }
        let mut alts = Merged::new();
        self.merge(a, b, &mut alts);
        self.absorb_plain_data(&mut alts);
        let joined = if is_muddle(&alts) {
            Shape::MUDDLE
        } else {
            // Mostly one covers the other, and that needs no look-up.
            let covering = [b, a].into_iter().find(|side| *self.alts(*side) == *alts);
            covering.unwrap_or_else(|| self.intern(&alts))
        };
        self.joins.put(a, b, joined);
        joined
    }

    /// The alternatives of both, in order of rank.
    fn merge(&mut self, a: Shape, b: Shape, alts: &mut Merged<'a>) {
        let (left, right) = (self.alts(a), self.alts(b));
        let (mut i, mut j) = (0, 0);
        while let (Some(x), Some(y)) = (left.get(i), right.get(j)) {
            let order = match x == y {
                true => std::cmp::Ordering::Equal,
                false => x.rank().cmp(&y.rank()),
            };
            alts.push(match order {
                std::cmp::Ordering::Less => *x,
                std::cmp::Ordering::Greater => *y,
                std::cmp::Ordering::Equal => self.join_alike(x, y),
            });
            i += usize::from(order.is_le());
            j += usize::from(order.is_ge());
        }
        alts.extend_from_slice(&left[i..]);
        alts.extend_from_slice(&right[j..]);
        if alts.len() <= MAX_OF_A_KIND {
            return;
        }
        let mut run = (None, 0);
        alts.retain(|alt| {
            let kind = Some(std::mem::discriminant(alt));
            run = (kind, if run.0 == kind { run.1 + 1 } else { 1 });
            run.1 <= MAX_OF_A_KIND || matches!(alt, Alt::Atom(_) | Alt::Tuple(..))
        });
    }

    /// Leaves to a blob all that cannot matter, if there is a blob or too much of such data.
    fn absorb_plain_data(&mut self, alts: &mut Merged<'a>) {
        let size = |alt: &Alt| match *alt {
            Alt::Tuple(_, parts) | Alt::Exact(parts) => parts.summary().size.saturating_add(1),
            Alt::List(inner) | Alt::Map(inner) | Alt::Blob(inner) => {
                self.summary(inner).size.saturating_add(1)
            }
            _ => 1,
        };
        let is_small = || {
            alts.iter()
                .filter(|alt| !self.matters(alt))
                .map(size)
                .fold(0, u16::saturating_add)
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
            let is_bare = matches!(alt, Alt::Tuple(_, parts) if !parts.summary().has_resource());
            for &part in alt.parts().iter().filter(|_| !is_bare) {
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

    fn join_items(&mut self, xs: &[Shape], ys: &[Shape]) -> Items {
        let mut items = Items::from_slice(xs);
        for (item, other) in items.iter_mut().zip(ys) {
            *item = self.join(*item, *other);
        }
        items
    }

    fn join_pointwise(&mut self, xs: Parts<'a>, ys: Parts<'a>) -> Parts<'a> {
        let items = self.join_items(&xs, &ys);
        let covering = [xs, ys].into_iter().find(|side| **side == *items);
        covering.unwrap_or_else(|| self.parts(&items))
    }

    fn join_alike(&mut self, x: &Alt<'a>, y: &Alt<'a>) -> Alt<'a> {
        if x == y {
            return *x;
        }
        // Each request in a library's envelope selects a handler, so none is left to a blob.
        if let (Alt::Tuple(Some(tag), xs), Alt::Tuple(_, ys)) = (x, y)
            && self.info(*tag).is_envelope
        {
            let mut parts = self.join_items(xs, ys);
            let last = parts.len() - 1;
            let mut requests = Merged::new();
            self.merge(xs[last], ys[last], &mut requests);
            if parts[last] != Shape::MUDDLE && requests.len() <= MAX_ALTERNATIVES {
                parts[last] = self.intern(&requests);
            }
            return Alt::Tuple(Some(*tag), self.parts(&parts));
        }
        match (*x, *y) {
            (Alt::Tuple(tag, a), Alt::Tuple(_, b)) => Alt::Tuple(tag, self.join_pointwise(a, b)),
            (Alt::Exact(a), Alt::Exact(b)) if a.len() == b.len() => {
                Alt::Exact(self.join_pointwise(a, b))
            }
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
        match (self.alts(old), self.alts(grown)) {
            _ if self.has_blob(old) => old,
            ([Alt::Tuple(tag @ Some(_), parts)], [_]) if parts.len() <= EXACT_LIST => {
                let open = |(position, part): (usize, &Shape)| match position == 0
                    || self.has_blob(*part)
                {
                    true => *part,
                    false => self.join(*part, Shape::ANY),
                };
                let items: Items = parts.iter().enumerate().map(open).collect();
                let parts = self.parts(&items);
                self.single(Alt::Tuple(*tag, parts))
            }
            _ => self.join(old, Shape::ANY),
        }
    }

    /// The value cut to `depth`, and further if it is still too large.
    pub fn trim(&mut self, shape: Shape, depth: u8, size: u16) -> Shape {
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
        let alts = self.alts(shape);
        let limited = if is_wide {
            self.blob(&[shape])
        } else if depth == 0 {
            let (flat, nested): (Alts, Alts) =
                alts.iter().cloned().partition(|alt| alt.parts().is_empty());
            let (flat, nested) = (self.intern(&flat), self.intern(&nested));
            let blob = self.blob(&[nested]);
            self.join(flat, blob)
        } else {
            let inner = |alt: &Alt<'a>| {
                let left = depth - u8::from(!matches!(alt, Alt::Map(_)));
                let mut cut = |parts: Parts| {
                    let items: Items = parts.iter().map(|part| self.limit(*part, left)).collect();
                    self.parts(&items)
                };
                match *alt {
                    Alt::Tuple(tag, parts) => Alt::Tuple(tag, cut(parts)),
                    Alt::Exact(parts) => Alt::Exact(cut(parts)),
                    Alt::List(element) => Alt::List(self.limit(element, left)),
                    Alt::Map(pairs) => Alt::Map(self.limit(pairs, left)),
                    _ => *alt,
                }
            };
            let alts: Alts = alts.iter().map(inner).collect();
            self.intern(&alts)
        };
        self.limits.insert((shape, depth), limited);
        limited
    }
}
