//! What one process can do in one state, in terms of cells, so that a search needs nothing else.

use deadlock_model::{TaskOp, TimeoutKind, Value};

use super::Space;
use super::cache::Question;
use super::cells::{Code, READINGS, REGISTRY, Writes, code_at};
use super::obligation::ObligationId;
use crate::Failures;
use crate::reduction::eager::Run;
use crate::reduction::futures::{ConcernsId, ControlPoint, ControlPointId, Way};
use crate::semantics::independence::cell::{Cell, Token};
use crate::semantics::independence::footprint::Footprint;
use crate::semantics::independence::touch::{Concern, Touch};
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::Move;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Effect {
    pub writes: Writes,
    pub obligation: ObligationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Independence {
    /// Its macro steps can always go first.
    Full,
    /// As far as its concerns and its blockers allow.
    Partial,
    None,
}

/// What ends where a process has no further step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Program,
    /// An assumption has failed, or the code could not be followed.
    Knowledge,
}

#[derive(Clone, Debug)]
pub(super) struct Offer {
    pub slot: u32,
    /// One for each macro step.
    pub effects: Box<[Effect]>,
    pub place: ControlPointId,
    pub independence: Independence,
    pub concerns: ConcernsId,
    /// One of these must be in any ample set that has it.
    pub blockers: Box<[u32]>,
    /// A macro step changes what a formula reads.
    pub is_visible: bool,
    /// It is idle, and so may be offering to terminate.
    pub rests: bool,
    /// See [`super::macro_step::MacroStep::is_active`].
    pub is_active: bool,
    pub can_run: bool,
    pub can_tick: bool,
    pub has_deadline: bool,
    pub op: Option<TaskOp>,
    pub halt: Option<Halt>,
    /// It has failed, or may end processes that are caught in a cycle of waits.
    pub needs_review: bool,
}

impl Space<'_> {
    /// Works out the offer, and gives the questions that it depends on unless it depends on more.
    pub(super) fn survey(
        &mut self,
        (row, state): (&[Code], &State),
        slot: u32,
        forced: Option<Move>,
    ) -> (Offer, Option<Vec<Question>>) {
        let world = &mut self.world;
        world.footprint = Some(Footprint::default());
        world.note(state, slot);
        let moves = forced.map_or_else(|| world.own_moves(state, slot), |action| vec![action]);
        let macro_steps = moves
            .iter()
            .map(|action| world.macro_steps(state, slot, *action));
        let macro_steps = Vec::from_iter(macro_steps.flatten());
        let mut footprint = world.footprint.take().unwrap_or_default();
        let (is_cut, is_active) = (
            macro_steps.is_empty(),
            macro_steps.iter().any(|macro_step| macro_step.is_active),
        );
        let mut macro_steps =
            Vec::from_iter(macro_steps.into_iter().map(|macro_step| macro_step.run));
        macro_steps.retain(|run| !self.is_futile_decline(run, slot));
        let world = &mut self.world;

        let mut blockers = world.blockers(state, slot);
        if !blockers.is_empty() {
            footprint.concerns.clear();
        } else if let Some(server) = world.server_to_call(state, slot) {
            // While the server stands still, no call comes that needs an answer first.
            let later = Concern::Exactly(Touch::After(server));
            footprint.concerns.retain(|concern| *concern != later);
            blockers.push(server);
        }
        let (can_run, can_tick) = (
            moves.contains(&Move::Run(slot)),
            moves.contains(&Move::Tick(slot)),
        );
        let is_cut = can_run && is_cut;
        let independence = match footprint.concerns[..] {
            _ if is_cut || can_tick || footprint.concerns.contains(&Concern::Anything) => {
                Independence::None
            }
            [] if can_run => Independence::Full,
            _ => Independence::Partial,
        };
        let op = world.task_op(state, slot);
        let failures = world.scenario.tasking.unwrap_or_default().failures;
        let needs_review = (op == Some(TaskOp::Fail) && failures != Failures::Ignored)
            || (world.policies().is_open && footprint.touches.contains(&Touch::Anything));
        let halt = match op {
            Some(TaskOp::Halt) if world.operand(state, slot, 0) == Value::FALSE => {
                Some(Halt::Knowledge)
            }
            Some(TaskOp::Halt | TaskOp::Fail) => Some(Halt::Program),
            _ => (world.action(state, slot) == Action::Lost).then_some(Halt::Knowledge),
        };
        let wait = world.wait(state, slot);
        let rests = world.traits(state, slot).idles;

        let effects = macro_steps.iter().map(|macro_step| Effect {
            writes: self.cells.changes(&self.world, state, &macro_step.state),
            obligation: self.obligations.of(&mut self.world, state, macro_step),
        });
        let effects: Box<[Effect]> = effects.collect();
        let questions = self.questions(row, (state, slot), &footprint, (&macro_steps, &effects));
        let place = self.learn(state, slot, footprint.touches, &macro_steps);
        let writes_readings =
            |effect: &Effect| effect.writes.iter().any(|write| write.0 == READINGS);
        let offer = Offer {
            slot,
            place,
            independence,
            concerns: self.futures.concerns(footprint.concerns),
            blockers: blockers.into(),
            is_visible: effects.iter().any(writes_readings),
            rests,
            is_active,
            can_run,
            can_tick,
            has_deadline: wait.is_some_and(|wait| wait.timeout == Some(TimeoutKind::Deadline)),
            op,
            halt,
            needs_review,
            effects,
        };
        (offer, questions)
    }

    /// Whether the macro step ends by waiting for a message that nobody will write, and is no hang.
    fn is_futile_decline(&mut self, macro_step: &Run, slot: u32) -> bool {
        let (state, last) = (
            &macro_step.state,
            macro_step.choices[macro_step.choices.len() - 1],
        );
        // A sleeper also leaves its view switches to others.
        if last.action != Move::Decline(slot) || self.world.scenario.limits.view_switches.is_some()
        {
            return false;
        }
        let Some(address) = self.world.declinable(state, slot) else {
            return false;
        };
        let path = self.world.machine.heap.path_of(address);
        let concerns = self.futures.concerns(vec![Concern::Writes(path)]);
        for other in state.slots().filter(|number| *number != slot) {
            let place = self.place(state, other);
            if self.futures.threatens(place, concerns) {
                return false;
            }
        }
        self.world.task_op(state, slot) != Some(TaskOp::Spin) || {
            let (awake, _) = self.world.awakened(state);
            !self.world.sleeps_in_vain(&awake, slot)
        }
    }

    fn place(&mut self, state: &State, slot: u32) -> ControlPointId {
        self.futures.place(ControlPoint {
            slot,
            position: self.world.traits(state, slot).position,
            action: self.world.action(state, slot),
            sent: state.living(slot).sent,
        })
    }

    /// A process that leaves its turn to a twin could have done all that the twin goes on to do.
    pub(super) fn learn_from_twin(&mut self, state: &State, own: u32, twin: u32) {
        let (place, other) = (self.place(state, own), self.place(state, twin));
        self.futures
            .learn(place, Vec::new(), &[(other, Way::Twin { own, twin })]);
    }

    fn learn(
        &mut self,
        state: &State,
        slot: u32,
        touches: Vec<Touch>,
        macro_steps: &[Run],
    ) -> ControlPointId {
        let mut next = Vec::new();
        for Run { state: after, .. } in macro_steps {
            let is_heir = |other: &u32| *other == slot || state.process(*other).is_none();
            for heir in after.slots().filter(is_heir) {
                let server = (heir == slot).then(|| self.world.server_called(state, after, slot));
                next.push((
                    self.place(after, heir),
                    server.flatten().map_or(Way::Plain, Way::Calling),
                ));
            }
        }
        let place = self.place(state, slot);
        self.futures.learn(place, touches, &next);
        place
    }

    fn questions(
        &mut self,
        row: &[Code],
        (state, slot): (&State, u32),
        footprint: &Footprint,
        (macro_steps, effects): (&[Run], &[Effect]),
    ) -> Option<Vec<Question>> {
        if footprint.is_global {
            return None;
        }
        let mut columns = vec![self.cells.column(Cell::Own(slot)), REGISTRY];
        columns.extend(footprint.cells.iter().map(|cell| self.cells.column(*cell)));
        let written = || {
            effects
                .iter()
                .flat_map(|effect| &effect.writes)
                .map(|pair| pair.0)
        };
        if written().any(|column| !columns.contains(&column)) {
            return None;
        }
        // A process that has ended is remembered for as long as any cell holds it.
        let idle = (state.slots()).filter(|slot| self.world.action(state, *slot) == Action::Idle);
        let gone = state.core.shared.fates.iter().map(|fate| fate.0);
        let gone = gone.chain(idle).map(Token::Process).filter(|token| {
            written().any(|number| (self.cells.legend).holds(number, code_at(row, number), *token))
        });
        let has_ended = |Run { state: after, .. }: &Run| {
            after.process(slot).is_none() || self.world.action(after, slot) == Action::Idle
        };
        let own = macro_steps
            .iter()
            .any(has_ended)
            .then_some(Token::Process(slot));
        let tokens = footprint.tokens.iter().copied().chain(gone).chain(own);
        let cells = columns.iter().copied().map(Question::Cell);
        Some(cells.chain(tokens.map(Question::Holders)).collect())
    }
}
