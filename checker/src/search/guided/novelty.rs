//! Ranks states by what they show that no earlier state did, so that a bounded search reaches all
//! of the code before it tries every combination of data.

use std::hash::{BuildHasher, Hash, Hasher};

use deadlock_model::{Heap, Term, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use crate::SeenWait;
use crate::bounds::SHAPE_DEPTH;
use crate::semantics::local::LocalId;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum News {
    /// A process at a new place, with a new kind of mail, or two waits together for the first time.
    Code,
    /// A process with data of a new shape.
    Shape,
    /// Known shapes in a new combination.
    Combination,
    Nothing,
}

#[derive(Default)]
pub(crate) struct Novelty {
    seen: FxHashSet<u64>,
    met: u64,
    shapes: FxHashMap<LocalId, u64>,
    pub waits: FxHashSet<SeenWait>,
}

impl Novelty {
    fn is_new(&mut self, feature: impl Hash) -> bool {
        self.seen
            .insert(FxBuildHasher.hash_one((self.met, feature)))
    }

    /// Equal for states whose processes are at the same places with data of the same shape.
    pub fn outline(&self, world: &World, state: &State) -> u64 {
        let spawned = state
            .core
            .processes
            .iter()
            .filter(|process| world.origin(process.slot).is_some());
        FxBuildHasher.hash_one(
            spawned
                .map(|process| self.shapes.get(&process.local))
                .collect::<Vec<_>>(),
        )
    }

    /// Each set of a goal's waits that has been `met` begins afresh.
    pub fn rank(&mut self, world: &World, state: &State, met: u64) -> News {
        self.met = met;
        let machine = &world.machine;
        let (mut place, mut shape) = (false, false);
        let mut waits = Vec::new();
        let mut combination = Vec::new();
        for process in &state.core.processes {
            let local = machine.local(process.local);
            let traits = machine.traits(process.local);
            let who = (world.origin(process.slot), traits.position, process.sent);
            place |= self.is_new((0, who, process.mailbox.len() == 0));
            let form = *self.shapes.entry(process.local).or_insert_with(|| {
                let mut hasher = FxHasher::default();
                for saved in local.frames.iter().filter_map(|frame| frame.saved) {
                    hash_shape(&machine.heap, saved, SHAPE_DEPTH, &mut hasher);
                }
                hasher.finish()
            });
            shape |= self.is_new((1, who, form));
            combination.push(FxBuildHasher.hash_one((who, form)));
            let mail = process.mailbox.timers.iter().map(|timer| timer.message);
            for message in process
                .mailbox
                .envelopes()
                .map(|envelope| envelope.1)
                .chain(mail)
            {
                let mut hasher = FxHasher::default();
                hash_shape(&machine.heap, message, 2, &mut hasher);
                place |= self.is_new((2, who.0, hasher.finish()));
                combination.push(hasher.finish());
            }
            let is_client = matches!(world.birth(process.slot), Birth::Client(_));
            if let Some(wait) = world.wait(state, process.slot) {
                let seen = SeenWait {
                    waiter: who.0,
                    place: traits.blame,
                    target: wait.target.and_then(|slot| world.origin(slot)),
                };
                self.waits.insert(seen);
                waits.extend((!is_client && !traits.idles).then_some(seen));
            }
        }
        waits.sort_unstable();
        waits.dedup();
        for (index, first) in waits.iter().enumerate() {
            for second in &waits[index..] {
                place |= self.is_new((3, first, second));
            }
        }
        combination.sort_unstable();
        let stores = state
            .core
            .shared
            .stores
            .iter()
            .map(|store| store.entries.len().min(4));
        let combined = self.is_new((
            4,
            combination,
            stores.collect::<Vec<_>>(),
            state.core.misused,
        ));
        match (place, shape, combined) {
            (true, ..) => News::Code,
            (_, true, _) => News::Shape,
            (.., true) => News::Combination,
            _ => News::Nothing,
        }
    }
}

/// Hashes what steers a protocol: atoms, small numbers and the outline of collections.
fn hash_shape(heap: &Heap, value: Value, depth: u32, hasher: &mut FxHasher) {
    let term = heap.term(value);
    std::mem::discriminant(term).hash(hasher);
    match term {
        Term::Atom(name) => name.hash(hasher),
        Term::Int(number) => number.clamp(&-1, &3).hash(hasher),
        Term::Cons(head, tail) if depth > 0 => {
            hash_shape(heap, *head, depth - 1, hasher);
            (*tail == Value::NIL).hash(hasher);
        }
        Term::Tuple(parts) | Term::Map(parts, _) if depth > 0 => {
            parts
                .iter()
                .for_each(|part| hash_shape(heap, *part, depth - 1, hasher));
        }
        _ => {}
    }
}
