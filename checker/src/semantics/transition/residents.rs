//! Sets up the processes of a modular search, which skips start-up.

use deadlock_model::{Origin, Sketch, Term, Value};

use super::{Birth, Step, StepLabel, World};
use crate::Resident;
use crate::semantics::mailbox::Timer;
use crate::semantics::state::{State, insert_sorted};

/// The key of the timers that stand for messages from senders which are not run.
pub(super) const SENT_FROM_OUTSIDE: &str = "$outside";

const NO_PARENT: u32 = u32::MAX;

impl World<'_> {
    pub(super) fn is_hidden(&self, slot: u32) -> bool {
        matches!((self.birth(slot), self.scenario.modular()),
            (Birth::Spawned { parent: NO_PARENT, ordinal, .. }, Some(modular)) if modular.residents[ordinal as usize].is_hidden)
    }

    pub(super) fn settle_residents(&mut self, state: &State, residents: &[Resident]) -> Vec<Step> {
        let mut state = state.clone();
        state.core.booted += 1;
        let slots = (0..).zip(residents);
        let slots = Vec::from_iter(slots.map(|slot| self.settle_resident(&mut state, slot)));
        let step = |slot: &u32| Step {
            state,
            slot: *slot,
            label: StepLabel::Silent,
        };
        Vec::from_iter(slots.first().map(step))
    }

    fn settle_resident(&mut self, state: &mut State, (ordinal, resident): (u32, &Resident)) -> u32 {
        let slot = self.slot(Birth::Spawned {
            parent: NO_PARENT,
            site: resident.origin,
            ordinal,
            is_away: resident.is_away,
        });
        let mut supply = self.input_supply(state, slot);
        let (heap, facts) = (&mut self.machine.heap, &mut state.facts);
        let mut instance =
            |sketch: &Sketch, origin| sketch.instance(origin, &mut supply, heap, facts);
        // These come first, so that a stored process which equals one that has ended is that one.
        let notices = Vec::from_iter(
            resident
                .notices
                .iter()
                .map(|sketch| instance(sketch, Origin::Stranger)),
        );
        let mail = Vec::from_iter(
            resident
                .mail
                .iter()
                .map(|sketch| instance(sketch, Origin::Outside)),
        );
        let mut stored = |all: &[Sketch]| {
            Vec::from_iter(all.iter().map(|sketch| instance(sketch, Origin::Stored)))
        };
        let (args, captures) = (stored(&resident.args), stored(&resident.captures));
        let (names, entries) = (stored(&resident.names), stored(&resident.dictionary));

        let function = heap.make(Term::Closure(resident.function, captures.into()));
        let dictionary = self.machine.compute(|e| {
            let mut sorted = Vec::new();
            for entry in entries.chunks(2) {
                e.put_entry(&mut sorted, entry[0], entry[1])?;
            }
            Ok(e.heap.make(Term::Map(sorted.into(), None)))
        });
        let local = self.starting(function, &args, dictionary);
        state.add(slot, local);
        let key = self.machine.heap.atom(SENT_FROM_OUTSIDE);
        for message in notices.into_iter().chain(mail) {
            state.mailbox_mut(slot).set_timer(Timer {
                key,
                message,
                delay: None,
                repeats: false,
                name: None,
            });
        }
        for name in names {
            let name: Value = self.machine.name_on_node(name, resident.is_away);
            if self.owner_of(state, name).is_none() {
                insert_sorted(&mut state.shared_mut().names, (name, slot));
            }
        }
        state.shared_mut().published.push(slot);
        slot
    }
}
