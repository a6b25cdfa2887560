//! What a process may still do from each place in its code, as far as the search has seen.
//!
//! Reducing by what has been seen is sound once a whole search has seen nothing new: the first touch
//! that was unforeseen would lie at the end of a run that the reduction does keep.

use deadlock_model::Interner;
use fixedbitset::FixedBitSet;

use crate::semantics::independence::touch::{Concern, Server, Touch};
use crate::semantics::local::Action;

/// A process at a stack of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ControlPoint {
    pub slot: u32,
    pub position: u32,
    pub action: Action,
    pub sent: bool,
}

pub(crate) type ControlPointId = u32;
/// The number of a list of concerns.
pub(crate) type ConcernsId = u32;

/// How one place leads to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    /// By a macro step, or by starting a process.
    Plain,
    /// By a macro step that has called this server.
    Calling(Server),
    /// The other is that of a twin, which moves in place of this process.
    Twin { own: u32, twin: u32 },
}

#[derive(Default)]
struct Future {
    touches: FixedBitSet,
    /// The places that lead here.
    earlier: Vec<(ControlPointId, Way)>,
    /// A choice of moves has relied on it.
    is_used: bool,
}

/// For each list of concerns, the places from which a process may raise one.
#[derive(Default)]
pub(crate) struct Threats(Vec<FixedBitSet>);

impl Threats {
    pub fn contains(&self, concerns: ConcernsId, place: ControlPointId) -> bool {
        self.0[concerns as usize].contains(place as usize)
    }
}

#[derive(Default)]
pub(crate) struct Futures {
    places: Interner<ControlPoint>,
    futures: Vec<Future>,
    touches: Interner<Touch>,
    /// For each touch, the lists of concerns that it raises.
    raised: Vec<Vec<ConcernsId>>,
    concerns: Interner<Vec<Concern>>,
    pub threats: Threats,
    /// Some choice of moves has relied on too little.
    pub has_grown: bool,
}

fn raises(touch: &Touch, concerns: &[Concern]) -> bool {
    *touch == Touch::Anything || concerns.iter().any(|concern| concern.is_raised_by(touch))
}

impl Futures {
    pub fn size_in_bytes(&self) -> usize {
        self.places.len() * (100 + (self.touches.len() + self.concerns.len()) / 8)
    }

    pub fn place(&mut self, place: ControlPoint) -> ControlPointId {
        let (id, is_new) = self.places.insert_full(place);
        if is_new {
            self.futures.push(Future::default());
        }
        id as ControlPointId
    }

    pub fn concerns(&mut self, concerns: Vec<Concern>) -> ConcernsId {
        let (id, is_new) = self.concerns.insert_full(concerns);
        if is_new {
            let mut rivals = FixedBitSet::with_capacity(self.touches.len());
            for (number, touch) in self.touches.iter().enumerate() {
                if raises(touch, &self.concerns[id]) {
                    rivals.insert(number);
                    self.raised[number].push(id as ConcernsId);
                }
            }
            let places = self.futures.iter().enumerate();
            let threats = places.filter(|(_, future)| !future.touches.is_disjoint(&rivals));
            self.threats.0.push(threats.map(|place| place.0).collect());
        }
        id as ConcernsId
    }

    /// Whether a process there may raise one of the concerns. A choice of moves relies on the answer.
    pub fn threatens(&mut self, place: ControlPointId, concerns: ConcernsId) -> bool {
        self.futures[place as usize].is_used = true;
        self.threats.contains(concerns, place)
    }

    fn number(&mut self, touch: Touch) -> usize {
        let (number, is_new) = self.touches.insert_full(touch);
        if is_new {
            let lists = (0..).zip(&self.concerns);
            let raised = lists.filter(|(_, list)| raises(&self.touches[number], list));
            self.raised.push(raised.map(|list| list.0).collect());
        }
        number
    }

    /// A touch as it looks from the earlier end of the way.
    fn seen_across(&mut self, touch: usize, way: Way) -> usize {
        match way {
            Way::Calling(server) if self.touches[touch].goes_to(server) => {
                self.number(Touch::After(server.slot))
            }
            Way::Twin { own, twin } => self.number(self.touches[touch].swapped(own, twin)),
            _ => touch,
        }
    }

    pub fn learn(
        &mut self,
        place: ControlPointId,
        touches: Vec<Touch>,
        next: &[(ControlPointId, Way)],
    ) {
        for touch in touches {
            let number = self.number(touch);
            self.foresee(place, number);
        }
        for &(later, way) in next {
            let future = &mut self.futures[later as usize];
            if !future.earlier.contains(&(place, way)) {
                future.earlier.push((place, way));
                for touch in future.touches.clone().ones() {
                    let touch = self.seen_across(touch, way);
                    self.foresee(place, touch);
                }
            }
        }
        self.futures[place as usize].is_used = true;
    }

    fn foresee(&mut self, place: ControlPointId, touch: usize) {
        if self.futures[place as usize].touches.contains(touch) {
            return;
        }
        let mut open = vec![(place, touch)];
        while let Some((place, touch)) = open.pop() {
            let future = &mut self.futures[place as usize];
            if future.touches.contains(touch) {
                continue;
            }
            future.touches.grow_and_insert(touch);
            for concerns in &self.raised[touch] {
                let threats = &mut self.threats.0[*concerns as usize];
                self.has_grown |= future.is_used && !threats.contains(place as usize);
                threats.grow_and_insert(place as usize);
            }
            for (earlier, way) in future.earlier.clone() {
                open.push((earlier, self.seen_across(touch, way)));
            }
        }
    }
}
