//! Looks for defects in the few states that can show one.

use super::Search;
use crate::Bound;
use crate::diagnose::Tangle;
use crate::space::{Breadth, StateId};
use crate::state::State;
use crate::transition::Move;
use crate::witness;

impl Search<'_> {
    /// Reports what is plain in a state. Gives whether its waits are left to their deadlines.
    pub(super) fn review(&mut self, id: StateId, may_expire: bool) -> bool {
        let state = self.space.state(id);
        let (tangles, expires) = self.space.examine(|world| {
            let mut tangles = world.plain_tangles(&state);
            if !may_expire {
                return (tangles, false);
            }
            let suspects = world.fair_suspects(&state);
            let stuck = world.hopeless_tangles(&state, suspects);
            let expires = stuck.is_empty() && world.is_left_to_deadlines(&state);
            tangles.extend(stuck);
            (tangles, expires)
        });
        self.report(id, &state, tangles);
        expires
    }

    /// Reports the waits that never end in a part of the graph that a run never leaves.
    pub(super) fn review_end(&mut self, end: &[StateId], is_whole_graph: bool) {
        let Some(end) = &self.with_calm_state_first(end) else {
            return self.space.world.machine.hit(Bound::Timelock);
        };
        let state = self.space.state(end[0]);
        let world = &mut self.space.world;
        let (mut tangles, mut suspects) =
            (world.plain_tangles(&state), world.fair_suspects(&state));
        // Where a bound may have cut the way out, only a probe can tell.
        let is_exact = is_whole_graph && world.machine.bound.is_none();
        if is_exact {
            for id in &end[1..] {
                if !self.space.world.could_be_defect(&state, &suspects) {
                    break;
                }
                self.space.expand(*id, Breadth::Full, &mut self.expansion);
                suspects.retain(|slot| !self.expansion.enabled.contains(slot));
            }
        } else if !world.is_calm(&state) {
            let places = suspects
                .iter()
                .map(|own| world.traits(&state, *own).position);
            if !self.probed.insert(places.collect()) {
                suspects.clear();
            }
        }
        tangles.extend(self.space.examine(|world| match is_exact {
            true if world.could_be_defect(&state, &suspects) => world.tangles(&state, &suspects),
            true => Vec::new(),
            false => world.hopeless_tangles(&state, suspects),
        }));
        if is_exact && tangles.is_empty() && self.graph.is_cycle(end) {
            self.space.world.note_endless(&state, &mut self.outcome);
        }
        self.report(end[0], &state, tangles);
    }

    /// `None` if processes keep each other busy for ever there, so that an alarm never goes off.
    fn with_calm_state_first(&mut self, end: &[StateId]) -> Option<Vec<StateId>> {
        let mut end = end.to_vec();
        if self.space.world.scenario.is_timed && self.graph.is_cycle(&end) {
            let first = end.iter().position(|id| {
                let state = self.space.state(*id);
                !self.space.world.holds_time_up(&state)
            })?;
            end.swap(0, first);
        }
        Some(end)
    }

    fn report(&mut self, id: StateId, state: &State, tangles: Vec<Tangle>) {
        for tangle in tangles {
            let signature = self.space.world.signature(state, &tangle);
            if self.reported.contains(&signature) || self.has_failed() {
                continue;
            }
            let path = self.steps_to(id);
            let world = &mut self.space.world;
            // A plain access that is taken for private passes no view, so the run may be no real one.
            let is_real = !(world.scenario.is_weak() && world.misses_contention());
            match path.and_then(|path| witness::replay(world, &path, state, &tangle)) {
                Some(defect) if is_real => {
                    self.reported.insert(signature);
                    self.outcome.defects.push(defect);
                }
                // The next pass comes to it again.
                _ if self.space.has_new_hazard() => {}
                _ => self.space.world.machine.hit(Bound::Computation),
            }
        }
    }

    fn steps_to(&mut self, id: StateId) -> Option<Vec<(Move, u32)>> {
        let states = self.graph.path_to(id);
        let mut steps = self.space.steps_to_start(states[0])?;
        for pair in states.windows(2) {
            steps.extend(self.space.steps_between(pair[0], pair[1], None)?);
        }
        Some(steps)
    }
}
