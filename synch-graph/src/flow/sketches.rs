//! Keeps the outlines of the values that a modular search starts from.

use deadlock_model::{Sketch, is_library_tag};

use super::shape::{Alt, Shape};
use super::{Flow, Place, Section};
use crate::ClassId;

/// Enough for a request in its envelope, and for the closures around the root of a process.
const DEPTH: u8 = 5;

impl Flow<'_> {
    pub(super) fn sketch(&self, shape: Shape) -> Sketch {
        self.sketch_to(shape, DEPTH)
    }

    fn sketch_to(&self, shape: Shape, depth: u8) -> Sketch {
        let Some(depth) = depth.checked_sub(1) else {
            return Sketch::Unknown;
        };
        let all = |parts: &[Shape]| {
            parts
                .iter()
                .map(|shape| self.sketch_to(*shape, depth))
                .collect()
        };
        let sketch = |alt: &Alt| match alt {
            Alt::Data => Sketch::Data,
            Alt::Atom(atom) => Sketch::Atom(self.shapes.name(*atom)),
            Alt::Tuple(_, parts) => Sketch::Tuple(all(parts)),
            Alt::Nil | Alt::Exact(_) => Sketch::List(all(alt.parts())),
            Alt::Closure(closure) => {
                let function = self.closures[closure.index as usize].function;
                let captures = (0..self.program.function(function).captures)
                    .map(|number| self.value_at(Place::Capture(closure.index, number)));
                Sketch::Closure(function, all(&Vec::from_iter(captures)))
            }
            _ => Sketch::Unknown,
        };
        match self.shapes.alts(shape) {
            [] => Sketch::Unknown,
            [only] => sketch(only),
            // Only the alternatives of a message or of its envelope's content are ever told apart.
            _ if depth + 2 < DEPTH && self.shapes.summary(shape).depth > 0 => Sketch::Unknown,
            alts => Sketch::Union(alts.iter().map(sketch).collect()),
        }
    }

    fn value_at(&self, place: Place) -> Shape {
        self.cells
            .get(&place)
            .map_or(Shape::NONE, |cell| cell.value)
    }

    /// Each atom under which a class stores something about itself, with what that is.
    pub(super) fn dictionaries(&self) -> Vec<(ClassId, [Sketch; 2])> {
        let entry = |(place, cell): (&Place, &super::Cell)| {
            let Place::Store(space, Section::Key(Some(key))) = *place else {
                return None;
            };
            let ([Alt::Process(class)], [pair]) =
                (self.shapes.alts(space), self.shapes.alts(cell.value))
            else {
                return None;
            };
            let key = Some(self.shapes.name(key)).filter(|name| !is_library_tag(name))?;
            let value = *pair.parts().get(1)?;
            let are_atoms = self.shapes.atoms(value).count() == self.shapes.alts(value).len();
            let value = if are_atoms {
                self.sketch(value)
            } else {
                Sketch::Data
            };
            Some((*class, [Sketch::Atom(key), value]))
        };
        let mut entries = Vec::from_iter(self.cells.iter().filter_map(entry));
        entries.sort_by_key(|entry| (entry.0, entry.1[0].tag()));
        entries
    }
}
