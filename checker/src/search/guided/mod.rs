//! The best-first search over global states.

mod endless;
mod frontier;
mod novelty;
mod samples;

use std::hash::BuildHasher;
use std::rc::Rc;

use deadlock_model::Facts;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::bounds::{LEAST_PASS_WORK, LONG_RUN, PROBES_PER_WAIT, STATE_VARIANTS};
use crate::diagnosis::violations::Violation;
use crate::reduction::eager::{Budget, Choice, Run};
use crate::search::conclusion::Signature;
use crate::semantics::state::{Core, State};
use crate::semantics::tasking::Turns;
use crate::semantics::transition::{Move, World};
use crate::{Bound, Goal, Interleaving, Outcome, witness};
use frontier::{Frontier, Task};
use novelty::{News, Novelty};

/// What one step of distance from the goal costs, in calls from clients.
const DISTANCE_COST: u16 = 2;

struct Node {
    parent: Option<usize>,
    choices: Box<[(Move, u32)]>,
    depth: u32,
    /// Until it is expanded, or for good if some of its moves were put off.
    state: Option<Rc<State>>,
}

struct Search<'w, 'a> {
    world: &'w mut World<'a>,
    goal: &'w Goal,
    nodes: Vec<Node>,
    /// With the node of each variant.
    seen: FxHashMap<Core, SmallVec<[(Facts, u32); 1]>>,
    /// The moves of this pass through a whole program, from node to node.
    edges: Vec<(u32, u32)>,
    frontier: Frontier,
    /// The latest node that showed a new place.
    last_news: usize,
    novelty: Novelty,
    probes: FxHashMap<u64, u8>,
    reported: FxHashSet<Signature>,
    /// The least distance from the goal so far.
    nearest: u16,
    has_reached_goal: bool,
    has_failed: bool,
    outcome: Outcome,
}

pub(crate) fn run(world: &mut World, goal: &Goal) -> Outcome {
    (world.machine.work, world.machine.allowance) = (0, goal.work);
    world.is_directed = goal.is_directed();
    let mut search = Search {
        world,
        goal,
        nodes: Vec::new(),
        seen: FxHashMap::default(),
        edges: Vec::new(),
        frontier: Frontier::default(),
        last_news: 0,
        novelty: Novelty::default(),
        probes: FxHashMap::default(),
        reported: FxHashSet::default(),
        nearest: u16::MAX,
        has_reached_goal: false,
        has_failed: false,
        outcome: Outcome::default(),
    };
    // A new hazard shows that some step was wrongly taken to commute.
    loop {
        let hazards = search.world.hazard_count();
        search.explore(hazards);
        let is_reduced = search.world.scenario.interleaving == Interleaving::Reduced;
        if !is_reduced || search.world.hazard_count() == hazards || search.has_failed {
            break;
        }
        if search.is_spent() {
            search.world.machine.hit(Bound::States);
            search.outcome.spent = true;
            break;
        }
        search.world.heed_hazards();
        search.world.turns = Turns::default();
        search.seen.clear();
        search.edges.clear();
        search.frontier = Frontier::default();
        search.probes.clear();
        search.novelty = Novelty::default();
    }
    if !search.has_failed {
        search.probe_endless_parts();
    }
    if search.world.policies().shares_memory && search.outcome.spent {
        search.sample();
    }
    let Search {
        world,
        mut outcome,
        nodes,
        novelty,
        ..
    } = search;
    outcome.states = nodes.len();
    outcome.waits = novelty.waits;
    world.conclude(outcome)
}

impl Search<'_, '_> {
    fn is_spent(&self) -> bool {
        self.nodes.len() >= self.goal.states
            || self.world.machine.work >= self.world.machine.allowance
    }

    fn explore(&mut self, hazards: usize) {
        // Hazards are common where memory is shared, and a pass that has one must not use up the budget.
        let is_reduced = self.world.scenario.interleaving == Interleaving::Reduced;
        let starts_over = is_reduced && self.world.policies().shares_memory;
        let turning_point = self.world.machine.work * 3 / 2 + LEAST_PASS_WORK;
        self.add(
            None,
            Run {
                state: State::default(),
                choices: Vec::new(),
            },
        );
        self.last_news = self.nodes.len();
        while !self.frontier.is_empty() && !self.has_failed && !self.has_reached_goal {
            let is_stale = self.nodes.len() - self.last_news > self.goal.patience;
            if self.is_spent() || is_stale {
                self.outcome.spent = self.is_spent();
                self.outcome.interrupted = self.is_spent() && self.frontier.has_news();
                self.world.machine.bound = Some(Bound::States);
                return;
            }
            if starts_over
                && self.world.machine.work > turning_point
                && self.world.hazard_count() > hazards
            {
                return;
            }
            match self.frontier.pop() {
                Some((index, Task::Expand(_), cost)) => {
                    if let Some(state) = self.nodes[index].state.take() {
                        self.expand(index, &state, cost);
                    }
                }
                Some((index, Task::Make(action, waits), _)) => {
                    let before = self.last_news;
                    if let Some(state) = self.nodes[index].state.clone() {
                        self.make(index, &state, action);
                    }
                    self.frontier.record(action, waits, self.last_news > before);
                }
                None => {}
            }
        }
    }

    /// Whether the move leads back to a known state.
    fn make(&mut self, index: usize, state: &State, action: Move) -> bool {
        let mut comes_back = false;
        for run in self.world.runs(state, action) {
            comes_back |= !self.add(Some(index), run);
        }
        comes_back
    }

    /// Whether the state is new.
    fn add(&mut self, parent: Option<usize>, run: Run) -> bool {
        let Run { state, choices } = run;
        let variants = self.seen.entry(state.core.clone()).or_default();
        let known = variants.iter().find(|variant| variant.0 == state.facts);
        let node = known.map_or(self.nodes.len() as u32, |variant| variant.1);
        if self.world.scenario.is_whole_program() {
            self.edges
                .extend(parent.map(|parent| (parent as u32, node)));
        }
        if known.is_some() {
            return false;
        }
        if variants.len() >= STATE_VARIANTS
            && self.world.scenario.interleaving == Interleaving::Messages
        {
            self.world.machine.hit(Bound::UnknownData);
            return false;
        }
        variants.push((state.facts.clone(), node));
        let progress = self.world.progress(&state, self.goal);
        // A preparation leaves each process where it was, and only changes its data.
        let prepares = |choice: &Choice| matches!(choice.action, Move::Call { operation, .. } if self.goal.preparations.contains(&operation));
        let is_prepared = state.effort.calls == 1 && choices.first().is_some_and(prepares);
        let news = match self.novelty.rank(self.world, &state, progress.met) {
            news if news != News::Nothing && is_prepared => News::Code,
            news => news,
        };
        self.outcome.met |= progress.met;
        let has_started = !state.core.degraded && !self.world.is_booting(&state);
        self.outcome.has_started |= has_started;
        self.outcome.has_had_all_waiters |= has_started && !progress.lacks_waiter;
        self.outcome.has_lost_process |= self.world.has_lost_process(&state);
        let unbooted = self.world.scenario.boot_steps() as u16 - state.core.booted as u16;
        let distance = u16::from(self.goal.is_directed()) * (progress.distance + unbooted);
        if self.goal.is_directed() && !state.core.degraded {
            self.reward(distance + u16::from(!has_started));
        }
        let effort = state.effort.calls - u16::from(is_prepared)
            + state.effort.polls.min(4)
            + DISTANCE_COST * distance;
        let penalty = 4 * u16::from(state.core.degraded) + u16::from(state.effort.approximate);
        let cost = match news {
            News::Code => effort + penalty,
            _ => 4 + 2 * news as u16 + effort + penalty,
        };
        let index = self.push_node(parent, &choices);
        if news == News::Code {
            self.last_news = index;
        }
        let violations = self.world.plain_violations(&state);
        let is_dead_end = self.goal.is_directed() && news == News::Nothing;
        if is_dead_end {
            self.world.machine.hit(Bound::UnknownData);
        }
        if !self.report(index, &state, violations) && !is_dead_end {
            self.nodes[index].state = Some(Rc::new(state));
            self.frontier.push(index, 0, Task::Expand(news), cost);
        }
        true
    }

    /// A search that gets nearer to its goal has all its work again.
    fn reward(&mut self, distance: u16) {
        if distance < self.nearest {
            self.nearest = distance;
            self.world.machine.allowance = self.world.machine.work.saturating_add(self.goal.work);
        }
    }

    fn push_node(&mut self, parent: Option<usize>, choices: &[Choice]) -> usize {
        self.nodes.push(Node {
            parent,
            choices: choices
                .iter()
                .map(|choice| (choice.action, choice.index))
                .collect(),
            depth: parent.map_or(0, |parent| self.nodes[parent].depth + 1),
            state: None,
        });
        self.nodes.len() - 1
    }

    fn allowance(&self) -> Budget {
        let limits = self.world.scenario.limits;
        Budget {
            calls: limits.calls,
            polls: limits.polls,
            clients: limits.clients,
            rescue: false,
        }
    }

    fn expand(&mut self, index: usize, state: &Rc<State>, cost: u16) {
        let is_closed = self.world.scenario.interleaving != Interleaving::Messages;
        let is_quiescent = self.world.is_quiescent(state);
        let is_long = is_closed && self.nodes[index].depth >= LONG_RUN;
        let progress = self.world.progress(state, self.goal);
        let is_wanted =
            !self.goal.is_directed() || (self.goal.needs_probe && progress.distance == 0);
        let mut violations = Vec::new();
        if self.goal.replier.is_some() && is_quiescent && progress.distance == 0 {
            violations = self.world.unanswered(state, self.goal);
        }
        if violations.is_empty() && is_wanted && (is_quiescent || is_long) {
            violations = self.probe(state, is_quiescent);
        }
        let is_stuck = !violations.is_empty();
        if self.report(index, state, violations) {
            return;
        }
        let mut moves = self.world.moves(state, self.allowance());
        if is_closed && is_quiescent && !is_stuck && self.world.is_left_to_deadlines(state) {
            moves.extend(
                self.world
                    .timed_waiters(state)
                    .into_iter()
                    .map(Move::Expire),
            );
        }
        let mut comes_back = false;
        for (ordinal, action) in moves.into_iter().enumerate() {
            if self.world.machine.is_overdrawn() {
                return;
            }
            if matches!(action, Move::Call { .. })
                || (!is_closed && matches!(action, Move::Outside(_)))
            {
                let extra = match action {
                    Move::Call { operation, .. } if self.goal.is_directed() => {
                        self.goal.cost_of(operation, progress)
                    }
                    Move::Call { operation, .. } if self.goal.leaves_out(operation) => None,
                    Move::Outside(slot) if self.goal.is_directed() => {
                        (self.world.may_need_outside(state, slot, self.goal)).then_some(2)
                    }
                    // Timers and outside messages seldom matter while processes can still run, so they wait.
                    _ => Some(if is_quiescent { 1 } else { 3 }),
                };
                let Some(extra) = extra else { continue };
                (self.frontier).push(
                    index,
                    ordinal,
                    Task::Make(action, progress.met),
                    cost + extra,
                );
                self.nodes[index].state = Some(state.clone());
            } else {
                comes_back |= self.make(index, state, action);
            }
        }
        if is_closed && comes_back && !is_quiescent {
            self.outlast_loop(index, state);
            let violations = self.probe(state, false);
            self.report(index, state, violations);
        }
    }

    fn probe(&mut self, state: &State, is_quiescent: bool) -> Vec<Violation> {
        let world = &mut *self.world;
        let suspects = world.fair_suspects(state);
        if suspects.is_empty() {
            return Vec::new();
        }
        let is_final = is_quiescent
            && world.scenario.operations.is_empty()
            && !state.slots().any(|slot| world.can_tick(state, slot));
        if !is_final {
            let places: Vec<u32> = suspects
                .iter()
                .map(|slot| world.traits(state, *slot).position)
                .collect();
            let others = is_quiescent.then(|| self.novelty.outline(world, state));
            let tries = self
                .probes
                .entry(FxBuildHasher.hash_one((places, others, state.core.misused)))
                .or_default();
            let is_owed = is_quiescent && world.scenario.is_whole_program();
            if !is_owed && *tries >= if is_quiescent { PROBES_PER_WAIT } else { 1 } {
                if is_quiescent {
                    world.machine.hit(Bound::States);
                }
                return Vec::new();
            }
            *tries = tries.saturating_add(1);
        }
        // Here a probe only finds sooner what that of a quiescent state or an endless part would.
        let is_spare = !is_quiescent && world.scenario.is_whole_program();
        let bound = world.machine.bound;
        let violations = world.hopeless_violations(state, suspects);
        if is_spare && world.policies().shares_memory {
            world.machine.bound = bound;
        }
        violations
    }

    /// Whether the run ends here. A whole program goes on, since it may have other defects.
    fn report(&mut self, index: usize, state: &State, violations: Vec<Violation>) -> bool {
        if self.world.may_be_unreal() {
            return false;
        }
        let ends =
            !violations.is_empty() && self.world.scenario.interleaving == Interleaving::Messages;
        for violation in violations {
            let signature = self.world.signature(state, &violation);
            let is_approximate = state.effort.approximate;
            self.has_reached_goal |=
                !is_approximate && self.world.fulfils(state, &violation, self.goal);
            self.has_failed |= !violation.kind.is_hang() && !is_approximate;
            if self.reported.insert(signature) {
                let path = self.path_to(index);
                self.outcome
                    .defects
                    .extend(witness::replay(self.world, &path, state, &violation));
            }
        }
        ends
    }

    fn path_to(&self, index: usize) -> Vec<(Move, u32)> {
        let nodes = std::iter::successors(Some(&self.nodes[index]), |node| {
            Some(&self.nodes[node.parent?])
        });
        let mut path: Vec<(Move, u32)> = nodes
            .flat_map(|node| node.choices.iter().rev().copied())
            .collect();
        path.reverse();
        path
    }
}
