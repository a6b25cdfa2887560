//! Turns a path through the space back into the steps of the transition function.

use super::{ObligationId, Space, StateId, store};
use crate::semantics::state::State;
use crate::semantics::transition::Move;

impl Space<'_> {
    /// The steps that lead to an initial state.
    pub fn steps_to_start(&mut self, start: StateId) -> Option<Vec<(Move, u32)>> {
        let nothing = State::default();
        self.rows.row.clear();
        let steps = self.world.steps(&nothing, Move::Boot);
        let index = (steps.iter()).position(|step| self.leads_to(&nothing, &step.state, start))?;
        Some(vec![(Move::Boot, index as u32)])
    }

    /// The steps of a macro step between these states, with this obligation if one is given.
    pub fn steps_between(
        &mut self,
        from: StateId,
        to: StateId,
        obligation: Option<ObligationId>,
    ) -> Option<Vec<(Move, u32)>> {
        let state = self.state(from);
        let hazards = self.world.hazards.clone();
        let mut moves = Vec::new();
        for slot in state.slots() {
            let own = self.world.own_moves(&state, slot).into_iter();
            moves.extend(own.map(|action| (slot, action)));
        }
        let timed = self.world.timed_waiters(&state).into_iter();
        moves.extend(timed.map(|slot| (slot, Move::Expire(slot))));
        let found = moves.into_iter().find_map(|(slot, action)| {
            let macro_steps = self.world.macro_steps(&state, slot, action);
            // The search may have left this move out, and then knows none of its hazards.
            self.world.hazards = hazards.clone();
            macro_steps
                .into_iter()
                .map(|macro_step| macro_step.run)
                .find(|macro_step| {
                    self.leads_to(&state, &macro_step.state, to)
                        && obligation.is_none_or(|number| {
                            self.obligations.of(&mut self.world, &state, macro_step) == number
                        })
                })
        });
        let choices = found?.choices.into_iter();
        Some(
            choices
                .map(|choice| (choice.action, choice.index))
                .collect(),
        )
    }

    /// The row must be that of `before`.
    fn leads_to(&mut self, before: &State, after: &State, id: StateId) -> bool {
        let writes = self.cells.changes(&self.world, before, after);
        let packed = self.rows.packed_with(&writes);
        self.store.find(packed, store::hash(packed)) == Some(id)
    }
}
