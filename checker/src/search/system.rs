//! What a search that follows single runs needs to know of a program.

use deadlock_model::TaskOp;

use crate::reduction::eager::Budget;
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, World};
use crate::{Defect, witness};

pub(crate) struct Successor<S> {
    pub state: S,
    /// The process that has moved.
    pub slot: u32,
    pub writes: bool,
    pub has_failed: bool,
}

pub(crate) trait Semantics {
    type State;
    type Move: Copy;

    fn start(&mut self) -> Self::State;
    fn moves(&mut self, state: &Self::State) -> Vec<Self::Move>;
    /// The process whose move it is.
    fn mover(action: Self::Move) -> Option<u32>;
    /// The next move of this process if it has one, and whether no other need come before it.
    fn continuation(&mut self, state: &Self::State, slot: u32) -> Option<(Self::Move, bool)>;
    /// The first takes in the most that is new, and the last the least.
    fn successors(
        &mut self,
        state: &Self::State,
        action: Self::Move,
    ) -> Vec<Successor<Self::State>>;
    /// Equal for moves of one process from one local state.
    fn position(&self, state: &Self::State, action: Self::Move) -> Option<(u32, usize)>;
    /// Those that are certain in the state at the end of this path.
    fn defects(&mut self, state: &Self::State, path: &[(Self::Move, u32)]) -> Vec<Defect>;
}

impl World<'_> {
    fn free_moves(&mut self, state: &State) -> Vec<Move> {
        let limits = self.scenario.limits;
        let allowance = Budget {
            calls: limits.calls,
            polls: limits.polls,
            clients: limits.clients,
            rescue: false,
        };
        World::moves(self, state, allowance)
    }
}

impl Semantics for World<'_> {
    type State = State;
    type Move = Move;

    fn start(&mut self) -> State {
        self.heed_hazards();
        State::default()
    }

    fn moves(&mut self, state: &State) -> Vec<Move> {
        let moves = self.free_moves(state);
        if moves.is_empty() && self.is_left_to_deadlines(state) {
            return Vec::from_iter(self.timed_waiters(state).into_iter().map(Move::Expire));
        }
        moves
    }

    fn mover(action: Move) -> Option<u32> {
        match action {
            Move::Run(slot) | Move::Tick(slot) | Move::Expire(slot) => Some(slot),
            _ => None,
        }
    }

    fn continuation(&mut self, state: &State, slot: u32) -> Option<(Move, bool)> {
        (state.process(slot).is_some() && self.can_run(state, slot)).then(|| {
            let is_eager = self.is_mid_atomic(state, slot) || self.is_eager(state, slot);
            (Move::Run(slot), is_eager)
        })
    }

    fn successors(&mut self, state: &State, action: Move) -> Vec<Successor<State>> {
        let steps = self.steps(state, action).into_iter();
        let successor = |Step { state, slot, label }| Successor {
            slot,
            writes: label.writes(),
            has_failed: state.process(slot).is_some()
                && self.task_op(&state, slot) == Some(TaskOp::Fail),
            state,
        };
        steps.map(successor).collect()
    }

    fn position(&self, state: &State, action: Move) -> Option<(u32, usize)> {
        let process = state.process(Self::mover(action)?)?;
        Some((process.slot, process.local.index()))
    }

    fn defects(&mut self, state: &State, path: &[(Move, u32)]) -> Vec<Defect> {
        if state.effort.approximate || self.may_be_unreal() {
            return Vec::new();
        }
        let violations = self.hypothetically(|world| {
            let violations = world.plain_violations(state);
            if !violations.is_empty() || !world.free_moves(state).is_empty() {
                return violations;
            }
            let suspects = world.fair_suspects(state);
            world.hopeless_violations(state, suspects)
        });
        let replay = |violation| witness::replay(self, path, state, violation);
        let defects = violations.iter().filter_map(replay);
        defects.filter(|defect| !defect.approximate).collect()
    }
}
