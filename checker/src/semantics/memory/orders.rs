//! What the order of an access or a fence means for the views of its process under RC11.

use deadlock_model::MemoryOrder;

use super::seq_cst::Event;
use super::stamps::{Location, stamp_of};
use super::{Holder, Pool, View};
use crate::Orders;

impl Pool {
    /// The process reads the message at this position. Gives whether RC11 allows that.
    pub(super) fn read_with(
        &mut self,
        slot: u32,
        (location, index): (Location, usize),
        order: MemoryOrder,
        orders: Orders,
    ) -> bool {
        self.begin_event(slot, Some(location), orders);
        let message = self.history(location)[index].view.clone();
        let mut view = self.view(Holder::Process(slot));
        view.set(location, view.get(location).max(stamp_of(index)));
        if order.acquires() {
            view.join(&message);
        } else if orders.acquire_fences && !message.is_within(&view) {
            self.acquire(Holder::Acquirable(slot), &message);
        }
        self.set_view(Holder::Process(slot), view);
        let event = Event {
            location,
            index,
            writes: false,
            is_seq_cst: order == MemoryOrder::SeqCst,
        };
        self.order_access(slot, event, orders)
    }

    /// Gives the message that the process has just written what its order releases. Gives whether
    /// RC11 allows it in that place.
    pub(super) fn release_with(
        &mut self,
        slot: u32,
        (location, index): (Location, usize),
        order: MemoryOrder,
        orders: Orders,
    ) -> bool {
        self.begin_event(slot, Some(location), orders);
        self.history_mut(location)[index].view = View::default();
        let event = Event {
            location,
            index,
            writes: true,
            is_seq_cst: order == MemoryOrder::SeqCst,
        };
        if !self.order_access(slot, event, orders) {
            return false;
        }
        let mut view = View::default();
        if order.releases() {
            view.join(&self.view(Holder::Process(slot)));
            // Its later writes of this variable carry the release sequence on.
            if orders.relaxed_writes {
                self.set_view(Holder::ReleasedAt(slot, location), view.clone());
            }
        } else {
            view.join(&self.view(Holder::Released(slot)));
            view.join(&self.view(Holder::ReleasedAt(slot, location)));
        }
        let history = self.history_mut(location);
        if history[index].is_glued {
            view.join(&history[index - 1].view);
        }
        view.set(location, stamp_of(index));
        history[index].view.join(&view);
        true
    }

    pub(super) fn fence_with(&mut self, slot: u32, order: MemoryOrder, orders: Orders) {
        let own = Holder::Process(slot);
        self.begin_event(slot, None, orders);
        if order.acquires() {
            self.acquire(own, &self.view(Holder::Acquirable(slot)));
            self.set_view(Holder::Acquirable(slot), View::default());
        }
        if order == MemoryOrder::SeqCst {
            self.order_fence(slot);
        }
        if order.releases() && orders.relaxed_writes {
            let is_outdated =
                |holder: &Holder| matches!(holder, Holder::ReleasedAt(own, _) if *own == slot);
            for holder in Vec::from_iter(self.holders().filter(is_outdated)) {
                self.set_view(holder, View::default());
            }
            self.acquire(Holder::Released(slot), &self.view(own));
        }
    }
}
