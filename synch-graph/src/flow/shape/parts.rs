//! The parts of lists, tuples and maps, and whether two values may be equal.

use smallvec::SmallVec;

use super::{Alt, EXACT_LIST, Shape, Shapes};

impl<'a> Shapes<'a> {
    /// What `project` gives for each alternative. A part of a blob is a blob.
    pub fn project(
        &mut self,
        shape: Shape,
        project: impl FnMut(&mut Self, &Alt<'a>) -> Shape,
    ) -> Shape {
        self.project_alts(self.alts(shape), project)
    }

    pub fn project_alts(
        &mut self,
        alts: &[Alt<'a>],
        mut project: impl FnMut(&mut Self, &Alt<'a>) -> Shape,
    ) -> Shape {
        let mut all = Shape::NONE;
        for alt in alts {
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
                let mut all = SmallVec::<[Shape; EXACT_LIST]>::from_slice(items);
                all.extend_from_slice(alt.parts());
                let parts = self.parts(&all);
                self.single(Alt::Exact(parts))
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
            [shape, value] if shapes.may_equal(shape, key) => value,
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
