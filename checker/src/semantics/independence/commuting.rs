//! Which steps can go before those of all other processes.

use deadlock_model::{Op, TimeoutKind};

use crate::Interleaving;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Wait, World};

impl World<'_> {
    /// Whether the process's next step can go first without hiding anything that is looked for.
    pub fn is_eager(&mut self, state: &State, slot: u32) -> bool {
        let action = self.action(state, slot);
        let wait = self.wait(state, slot);
        match (self.scenario.interleaving, action) {
            (Interleaving::Full, _) | (_, Action::Idle | Action::ReplicaSet | Action::Lost) => {
                false
            }
            // It would cost a context switch.
            _ if !self.is_probing && state.core.current.is_some_and(|number| number != slot) => {
                false
            }
            (Interleaving::Messages, Action::Receive(_)) => {
                let slice = self.scenario.slice.as_ref();
                let place = slice.zip(self.traits(state, slot).blame);
                self.expires_at_once(state, slot)
                    && !self.has_mail(state, slot)
                    && !place.is_some_and(|(slice, site)| slice.yielding_polls.contains(&site))
            }
            (Interleaving::Messages, Action::Op(Op::Locate)) => {
                let name = self.operand(state, slot, 0);
                self.machine.heap.is_unknown(name)
                    || self.owner_of(state, name).is_some()
                    || self.machine.is_outside_name(name)
                    || !self.others_can_run(state, slot)
            }
            (Interleaving::Messages, _) => self.can_run(state, slot),
            // An interrupt waits for a lock to be given up.
            (Interleaving::Reduced, _)
                if self.hazards.killed.contains(&slot) && !state.tasks().is_holder(slot) =>
            {
                false
            }
            (Interleaving::Reduced, _) => self.commutes(state, slot, action, wait),
        }
    }

    fn others_can_run(&mut self, state: &State, slot: u32) -> bool {
        state
            .slots()
            .any(|other| other != slot && self.can_run(state, other))
    }

    fn commutes(&mut self, state: &State, slot: u32, action: Action, wait: Option<Wait>) -> bool {
        match (action, wait) {
            (Action::Start | Action::Op(Op::Spawn | Op::SendLater), _) => true,
            (Action::Op(op @ (Op::Task(_) | Op::Memory(_))), _) => {
                self.task_commutes(state, slot, op)
            }
            (Action::Op(Op::Join), Some(wait)) if !self.policies().exits.have_reasons() => wait
                .target
                .is_some_and(|number| state.process(number).is_none()),
            (Action::Op(Op::Exit), _) => !self.policies().exits.have_reasons(),
            (Action::Op(Op::Send), _) => {
                self.operand(state, slot, 0) != self.machine.pid(slot)
                    && !self.has_extra_operand(state, slot)
            }
            // Whether the target has ended decides the reason that the caller sees, and no more.
            (Action::Op(Op::Request), None) => true,
            (_, Some(wait)) if wait.timeout != Some(TimeoutKind::Poll) => {
                self.reply(state, slot, wait.handle).is_some()
                    && state.living(slot).mailbox.len() == 1
            }
            (Action::Op(Op::Locate), _) => {
                let name = self.operand(state, slot, 0);
                self.owner_of(state, name).is_some() && !self.hazards.released_names.contains(&name)
            }
            (Action::Finish { raised: false }, _) => {
                !self.hazards.observed.contains(&slot)
                    && !state.core.shared.links.iter().any(|link| link.0 == slot)
            }
            _ => false,
        }
    }
}
