//! Looks for defects in the few states that can show one.

use deadlock_model::TaskOp;

use super::Search;
use crate::diagnosis::violations::Violation;
use crate::search::script;
use crate::semantics::state::State;
use crate::semantics::transition::Move;
use crate::space::{Breadth, StateId};
use crate::witness;
use crate::{Bound, DefectKind};

impl Search<'_> {
    /// Reports what is plain in a state. Gives whether its waits are left to their deadlines.
    pub(super) fn review(&mut self, id: StateId, may_expire: bool) -> bool {
        let state = self.space.state(id);
        let (violations, expires) = self.space.world.hypothetically(|world| {
            let mut violations = world.plain_violations(&state);
            if !may_expire {
                return (violations, false);
            }
            let suspects = world.fair_suspects(&state);
            let stuck = world.hopeless_violations(&state, suspects);
            let expires = stuck.is_empty() && world.is_left_to_deadlines(&state);
            violations.extend(stuck);
            (violations, expires)
        });
        self.report(id, &state, violations);
        expires
    }

    /// Looks at each run that has come to its end, so that a hang need not wait for the whole pass.
    pub(super) fn review_terminal_states(&mut self) {
        while (self.reviewed as usize) < self.graph.expanded() && !self.is_over() {
            let id = self.reviewed;
            self.reviewed += 1;
            // After a new hazard, a step may have been left out that only the next pass makes.
            let is_final = self.graph.is_terminal(id) && !self.space.has_new_hazard();
            if is_final && self.space.world.scenario.finds_hangs() {
                self.review_end(&[id], true);
            }
        }
    }

    /// The state with its sleepers awake, unless one of them only waits for its turn.
    fn real_state(&mut self, id: StateId) -> Option<State> {
        let state = self.space.state(id);
        let world = &mut self.space.world;
        let (awake, sleepers) = world.awakened(&state);
        let is_real = sleepers
            .iter()
            .all(|slot| world.sleeps_in_vain(&awake, *slot));
        is_real.then_some(awake)
    }

    /// Reports the waits that never end while other processes go round. A sleeper cannot follow all
    /// runs from where it is, so this gives whether some wait is left that only a search without
    /// declining can judge.
    pub(super) fn review_cycles(&mut self) -> bool {
        let mut is_open = false;
        for (cycle, active) in self.graph.cycles(0) {
            let Some((id, suspects)) = self.blocked_throughout(&cycle, active) else {
                continue;
            };
            let stored = self.space.state(id);
            let violations = self.space.world.hypothetically(|world| {
                let (awake, _) = world.awakened(&stored);
                let mut violations =
                    world.with_latest_writes(|world| world.hopeless_violations(&awake, suspects));
                // The cause of a wait for one that could go on shows only where it has.
                let mut is_early = |slot: u32| {
                    let target = world.wait(&awake, slot).and_then(|wait| wait.target);
                    target.is_some_and(|target| {
                        awake.process(target).is_some() && world.can_run(&awake, target)
                    })
                };
                violations
                    .retain(|violation| !violation.members.iter().any(|member| is_early(member.0)));
                violations
            });
            is_open |= violations.is_empty();
            self.report(id, &stored, violations);
            if self.is_over() {
                break;
            }
        }
        is_open
    }

    /// A state of the cycle, with the processes blocked in it that do no more than poll from here on.
    fn blocked_throughout(
        &mut self,
        cycle: &[StateId],
        active: u64,
    ) -> Option<(StateId, Vec<u32>)> {
        let is_idle = |slot: &u32| active.checked_shr(*slot).unwrap_or(0) & 1 == 0;
        // One that is in the middle of a turn in some states is at its head in others.
        let (mut blocked, mut freed) = (Vec::new(), Vec::new());
        for &id in cycle {
            let state = self.space.state(id);
            let world = &mut self.space.world;
            let idle = Vec::from_iter(state.slots().filter(is_idle));
            if idle.iter().all(|slot| freed.contains(slot)) {
                return None;
            }
            let (awake, _) = world.awakened(&state);
            blocked.push((id, world.fair_suspects(&awake)));
            let can_go_on =
                |slot: &u32| world.wait(&awake, *slot).is_some() && world.can_run(&awake, *slot);
            freed.extend(idle.into_iter().filter(can_go_on));
        }
        for (_, suspects) in &mut blocked {
            suspects.retain(|slot| is_idle(slot) && !freed.contains(slot));
        }
        let most = blocked
            .into_iter()
            .min_by_key(|pair| std::cmp::Reverse(pair.1.len()));
        most.filter(|pair| !pair.1.is_empty())
    }

    /// Reports the waits that never end in a part of the graph that a run never leaves.
    pub(super) fn review_end(&mut self, end: &[StateId], is_whole_graph: bool) {
        let Some(end) = &self.with_quiescent_state_first(end) else {
            return self.space.world.machine.hit(Bound::Timelock);
        };
        let is_cycle = self.graph.is_cycle(end);
        if is_cycle
            && self.space.world.is_declining
            && end
                .iter()
                .any(|id| self.space.state(*id).core.pool.has_sleeper())
        {
            return;
        }
        let Some(state) = self.real_state(end[0]) else {
            return;
        };
        let world = &mut self.space.world;
        let (mut violations, mut suspects) =
            (world.plain_violations(&state), world.fair_suspects(&state));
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
        } else if !world.is_quiescent(&state) {
            let places = suspects
                .iter()
                .map(|suspect| world.traits(&state, *suspect).position);
            if !self.probed.insert(places.collect()) {
                suspects.clear();
            }
        }
        violations.extend(self.space.world.hypothetically(|world| match is_exact {
            true if world.could_be_defect(&state, &suspects) => world.violations(&state, &suspects),
            true => Vec::new(),
            false => world.hopeless_violations(&state, suspects),
        }));
        if is_exact && violations.is_empty() && is_cycle {
            self.space.world.note_endless(&state, &mut self.outcome);
            self.review_timed_waits(end);
        }
        let stored = self.space.state(end[0]);
        self.report(end[0], &stored, violations);
    }

    /// A thread that times out again and again, while nothing else happens, waits for ever all the same.
    fn review_timed_waits(&mut self, end: &[StateId]) {
        if !self.space.world.scenario.has_only_threads() || !self.space.world.scenario.finds_hangs()
        {
            return;
        }
        let (memory, mut found) = (self.space.state(end[0]).core.memory, None);
        for id in end {
            let state = self.space.state(*id);
            let world = &mut self.space.world;
            if state.core.memory != memory || world.has_stopped(&state) {
                return;
            }
            let is_waiting = |slot: &u32| {
                world.task_op(&state, *slot) == Some(TaskOp::Collect)
                    && world.is_victim(&state, *slot)
            };
            let waiter = state.slots().find(is_waiting);
            if let Some(slot) = waiter
                && world.is_quiescent(&state)
            {
                found.get_or_insert((*id, slot, state));
            }
        }
        if let Some((id, slot, state)) = found {
            let violation = Violation {
                kind: DefectKind::Starvation,
                members: vec![(slot, None)],
                behind: Vec::new(),
            };
            self.report(id, &state, vec![violation]);
        }
    }

    /// `None` if processes keep each other busy for ever there, so that an alarm never goes off.
    fn with_quiescent_state_first(&mut self, end: &[StateId]) -> Option<Vec<StateId>> {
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

    fn report(&mut self, id: StateId, state: &State, violations: Vec<Violation>) {
        for violation in violations {
            let signature = self.space.world.signature(state, &violation);
            if self.reported.contains(&signature) || self.is_over() {
                continue;
            }
            let path = self.steps_to(id);
            let world = &mut self.space.world;
            let is_real = !world.may_be_unreal();
            if let Some(path) = path.as_ref().filter(|_| world.scenario.has_replica_set()) {
                self.outcome
                    .scripts
                    .extend(script::scripts(world, path, violation.members[0].0));
            }
            match path.and_then(|path| witness::replay(world, &path, state, &violation)) {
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
