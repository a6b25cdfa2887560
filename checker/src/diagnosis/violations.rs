//! Works out who waits for whom among stuck processes, and which of them are the defect.

use std::collections::VecDeque;

use deadlock_model::{Exits, TaskOp, Value};
use petgraph::Direction::Incoming;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::bounds::{FORCED_STEPS, FORCED_WAITS};
use crate::semantics::assumption::Assumed;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, Move, StepLabel, Wait, World};
use crate::{Bound, DefectKind, Failures};

/// An edge goes from a waiter to a process that could end its wait. It is `true` where the
/// waiter's request or join itself names that process.
type WaitGraph = DiGraphMap<u32, bool, FxBuildHasher>;

pub(crate) struct Violation {
    pub kind: DefectKind,
    /// Each process of the defect, with the one that it waits for.
    pub members: Vec<(u32, Option<u32>)>,
    /// The processes between a victim and a starving one, the victim first.
    pub behind: Vec<(u32, Option<u32>)>,
}

impl Violation {
    fn join(mut self, other: Self) -> Self {
        self.members.extend(other.members);
        for waiter in other.behind {
            if self.behind.iter().all(|known| known.0 != waiter.0) {
                self.behind.push(waiter);
            }
        }
        let members = &self.members;
        self.behind
            .retain(|waiter| members.iter().all(|member| member.0 != waiter.0));
        self
    }
}

impl World<'_> {
    /// The processes that alone can end a request or a join, if that is plain from the state.
    fn enablers(&self, state: &State, slot: u32) -> Option<Vec<u32>> {
        if let Some(op) = self.task_op(state, slot) {
            return self.task_enablers(state, slot, op);
        }
        let Wait { target, handle, .. } = self.wait(state, slot)?;
        let target = target?;
        let Some(handle) = handle.filter(|_| target != slot) else {
            return Some(vec![target]);
        };
        if self.is_out_of_sight(state, handle) {
            return None;
        }
        let holders = self.holders(state, slot, handle);
        Some(if holders.is_empty() {
            vec![target]
        } else {
            holders
        })
    }

    /// Whether outside code or a store has the handle, so that anyone may answer.
    pub fn is_out_of_sight(&self, state: &State, handle: Value) -> bool {
        let heap = &self.machine.heap;
        state.facts.has_escaped(heap, handle)
            || (state.core.shared.stored()).any(|value| heap.holds(value, handle))
    }

    /// The processes that could answer the request of `slot`.
    pub fn holders(&self, state: &State, slot: u32, handle: Value) -> Vec<u32> {
        let holders = state.core.processes.iter().filter(|process| {
            let leaves = &self.machine.traits(process.local).leaves;
            let is_in = |value| self.machine.heap.holds(value, handle);
            process.slot != slot
                && (leaves.binary_search(&handle).is_ok() || process.mailbox.values().any(is_in))
        });
        holders.map(|process| process.slot).collect()
    }

    /// Whether it is a server that has dropped the requests of all who wait for it. No next
    /// message would help them, so it is on no cycle.
    fn has_dropped_requests(&self, state: &State, graph: &WaitGraph, server: u32) -> bool {
        let is_dropped = |slot: u32| {
            let handle = self.wait(state, slot).and_then(|wait| wait.handle);
            handle.is_some_and(|value| self.holders(state, slot, value).is_empty())
        };
        let mut waiters = graph.neighbors_directed(server, Incoming).peekable();
        self.traits(state, server).serves && waiters.peek().is_some() && waiters.all(is_dropped)
    }

    /// A failure, or else the cycles of requests and joins. They need no further search.
    pub fn plain_violations(&mut self, state: &State) -> Vec<Violation> {
        let has_failed = |slot: &u32| {
            self.task_op(state, *slot) == Some(TaskOp::Fail)
                && match self.scenario.tasking.unwrap_or_default().failures {
                    Failures::Ignored => false,
                    Failures::All => true,
                    Failures::Races => self.raced_with(state, *slot).is_some(),
                    Failures::At(site) => self.traits(state, *slot).blame == Some(site),
                }
        };
        if let Some(slot) = state.slots().find(has_failed) {
            return vec![Violation {
                kind: match self.raced_with(state, slot) {
                    Some(_) => DefectKind::Race,
                    None => DefectKind::Failure,
                },
                members: vec![(slot, None)],
                behind: Vec::new(),
            }];
        }
        if !self.scenario.finds_hangs()
            || self.scenario.tasking.is_some_and(|tasking| tasking.aborts)
        {
            return Vec::new();
        }
        let mut waiting: Vec<(u32, Vec<u32>)> = state
            .slots()
            .filter_map(|slot| Some((slot, self.enablers(state, slot)?)))
            .collect();
        waiting.retain(|(slot, _)| self.is_blocked(state, *slot));
        loop {
            let slots: FxHashSet<u32> = waiting.iter().map(|entry| entry.0).collect();
            waiting.retain(|(_, enablers)| enablers.iter().all(|other| slots.contains(other)));
            if waiting.len() == slots.len() {
                break;
            }
        }
        let edges = waiting
            .iter()
            .flat_map(|(slot, enablers)| enablers.iter().map(|other| (*slot, *other, true)));
        self.cycles(state, &WaitGraph::from_edges(edges))
    }

    /// The defects among processes that nothing can free.
    pub fn violations(&mut self, state: &State, stuck: &[u32]) -> Vec<Violation> {
        let mut graph = WaitGraph::default();
        for &slot in stuck {
            graph.add_node(slot);
            for other in self.enablers(state, slot).unwrap_or_default() {
                if stuck.contains(&other) {
                    graph.add_edge(slot, other, true);
                }
            }
        }
        let is_explained = |slot: &u32| {
            graph
                .neighbors(*slot)
                .any(|other| !self.traits(state, other).idles)
        };
        let unexplained: Vec<u32> = stuck
            .iter()
            .copied()
            .filter(|slot| !is_explained(slot) && !self.has_dropped_requests(state, &graph, *slot))
            .collect();
        if !unexplained.is_empty() {
            for &slot in stuck {
                for (from, to) in
                    self.supposing(|world| world.freed_by(state, slot, stuck, &unexplained))
                {
                    if !graph.contains_edge(from, to) {
                        graph.add_edge(from, to, false);
                    }
                }
            }
        }
        // Waiting for oneself is the defect only where nobody else could help.
        for &slot in stuck {
            if graph.neighbors(slot).count() > 1
                || self.traits(state, slot).idles && !self.is_victim(state, slot)
            {
                graph.remove_edge(slot, slot);
            }
        }
        let mut violations = self.cycles(state, &graph);
        if !state.core.misused {
            let mut starving = self.starving(state, &graph);
            let is_request = |violation: &Violation| {
                self.wait(state, violation.members[0].0)
                    .is_some_and(|wait| wait.handle.is_some())
            };
            if state.effort.assumed.has(Assumed::CATCH_ALL) && starving.iter().any(is_request) {
                // It is not reported, since unknown data has selected the clause. But it may be real.
                starving.retain(|violation| !is_request(violation));
                self.machine.hit(Bound::UnknownData);
            }
            if !self.policies().shares_memory {
                violations.extend(starving);
            } else if violations.is_empty() {
                // Shared data hides who waits for whom, and one cause is likelier than several.
                violations.extend(starving.into_iter().reduce(Violation::join));
            }
        }
        violations
    }

    /// The edges to `helper` from those whose waits its remaining code could end.
    fn freed_by(
        &mut self,
        start: &State,
        helper: u32,
        stuck: &[u32],
        waiters: &[u32],
    ) -> Vec<(u32, u32)> {
        let mut edges = Vec::new();
        let mut seen = FxHashSet::default();
        let mut queue = VecDeque::from([(start.clone(), 0)]);
        let (earlier_bound, results) = (self.machine.bound, self.results.len());
        let exceptions = self.exceptions.len();
        while let Some((state, forced)) = queue.pop_front().filter(|_| seen.len() < FORCED_STEPS) {
            let free = state
                .slots()
                .filter(|slot| *slot == helper || !stuck.contains(slot));
            let free: Vec<u32> = free
                .filter(|slot| self.action(&state, *slot) != Action::Lost)
                .collect();
            // Where memory is shared, those that run on their own are many and may do so for ever.
            let free = if self.policies().shares_memory && free.contains(&helper) {
                let server = self.wait(&state, helper).and_then(|wait| wait.target);
                [helper]
                    .into_iter()
                    .chain(server.filter(|server| free.contains(server)))
                    .collect()
            } else {
                free
            };
            let is_waiting = free.contains(&helper) && self.wait(&state, helper).is_some();
            let action = match free.iter().find(|slot| self.can_run(&state, **slot)) {
                Some(&slot) => Move::Run(slot),
                None if is_waiting
                    && forced < FORCED_WAITS
                    && !self.traits(&state, helper).serves =>
                {
                    Move::Force(helper)
                }
                None => continue,
            };
            for step in self.steps(&state, action) {
                let has_crashed = self.is_crash(&step.label);
                for &waiter in waiters.iter().filter(|slot| **slot != helper) {
                    let is_freed = self.is_helped(start, &step.state, waiter, helper);
                    if is_freed && !has_crashed && !edges.contains(&(waiter, helper)) {
                        edges.push((waiter, helper));
                    }
                }
                if let StepLabel::Sent { to, message } = step.label
                    && to == helper
                    && waiters.contains(&helper)
                {
                    edges.extend(self.helps_itself(start, helper, step.slot, message));
                }
                // A master takes its variables with it, and its tasks could only misread them.
                let is_over = self.is_master(start, helper) && step.state.process(helper).is_none();
                if !has_crashed && !is_over && seen.insert(step.state.core.clone()) {
                    queue.push_back((step.state, forced + u8::from(action == Move::Force(helper))));
                }
            }
        }
        // Forced runs are not real, so their bounds and results are taken back.
        self.machine.bound = earlier_bound;
        self.results.truncate(results);
        self.exceptions.truncate(exceptions);
        edges
    }

    fn is_crash(&self, label: &StepLabel) -> bool {
        let StepLabel::Ended {
            abnormal: true,
            reason,
        } = *label
        else {
            return false;
        };
        match self.policies().exits {
            Exits::Silent => true,
            Exits::WithReason { is_crash } => is_crash(&self.machine.heap, reason),
        }
    }

    /// Whether the helper, on its way from `start`, has done what the waiter needs.
    fn is_helped(&mut self, start: &State, now: &State, waiter: u32, helper: u32) -> bool {
        let queue = self.queue(start, waiter);
        // Those in one queue need the same, and ending a process gives it nothing.
        now.process(waiter).is_some()
            && (queue.is_none() || queue != self.queue(start, helper))
            && !now
                .tasks()
                .interrupts
                .iter()
                .any(|pending| pending.0 == waiter)
            && !self.is_orphaned(now, waiter)
            && !self.polls_freed_memory(now, waiter)
            && (self.can_run(now, waiter)
                || (!self.traits(start, helper).idles
                    && self.has_stirred_barrier(start, now, waiter)))
    }

    /// The edges that show a process to be the cause of the very message that it waits for.
    fn helps_itself(
        &mut self,
        start: &State,
        slot: u32,
        sender: u32,
        message: Value,
    ) -> Vec<(u32, u32)> {
        let ends_wait = match self.wait(start, slot).and_then(|wait| wait.handle) {
            // A later request can have the same handle as one that was dropped.
            Some(handle) => {
                self.machine.heap.term(message).children().first() == Some(&handle)
                    && !self.holders(start, slot, handle).is_empty()
            }
            None => {
                matches!(self.action(start, slot), Action::Receive(_))
                    && sender == slot
                    && self.accepts(start, slot, start.living(slot).local, message)
            }
        };
        if ends_wait && start.process(sender).is_some() {
            vec![(slot, sender), (sender, slot)]
        } else {
            Vec::new()
        }
    }

    fn cycles(&self, state: &State, graph: &WaitGraph) -> Vec<Violation> {
        let mut violations = Vec::new();
        for component in kosaraju_scc(graph) {
            let Some(members) = loop_within(graph, &component) else {
                continue;
            };
            let slots = || members.iter().map(|member| member.0);
            let has_client = slots().any(|slot| matches!(self.birth(slot), Birth::Client(_)));
            let has_idler = slots().any(|slot| self.traits(state, slot).idles);
            let has_victim = graph.nodes().any(|slot| {
                self.is_victim(state, slot) && has_path_connecting(graph, slot, members[0].0, None)
            });
            let has_stand_in = slots().any(|slot| {
                matches!(self.birth(slot), Birth::Boot(_))
                    && !self.is_victim(state, slot)
                    && self
                        .wait(state, slot)
                        .is_some_and(|wait| wait.target.is_none())
            });
            if has_stand_in
                || (state.core.misused && (has_client || has_idler))
                || (has_idler && !has_victim && !slots().all(|slot| self.is_unstarted(state, slot)))
            {
                continue;
            }
            let kind = if members.len() == 1 {
                DefectKind::SelfWait
            } else {
                DefectKind::Cycle
            };
            violations.push(Violation {
                kind,
                members,
                behind: Vec::new(),
            });
        }
        violations
    }

    fn starving(&self, state: &State, graph: &WaitGraph) -> Vec<Violation> {
        let on_cycle: FxHashSet<u32> = kosaraju_scc(graph)
            .iter()
            .filter(|part| loop_within(graph, part).is_some())
            .flatten()
            .copied()
            .collect();
        let has_timeout = |slot: u32| {
            self.wait(state, slot)
                .is_some_and(|wait| wait.timeout.is_some())
        };
        let is_busy = |slot: u32| !self.traits(state, slot).idles || self.is_victim(state, slot);
        let mut violations = Vec::new();
        for slot in graph.nodes().filter(|slot| is_busy(*slot)) {
            let mut ahead = graph
                .nodes()
                .filter(|other| has_path_connecting(graph, slot, *other, None));
            // Idle processes that wait for each other's work are no reason for anyone to hang.
            let is_cause = |other: u32| {
                has_timeout(other)
                    || (other != slot && is_busy(other))
                    || (on_cycle.contains(&other) && graph.neighbors(other).next().is_some())
            };
            if ahead.any(is_cause) {
                continue;
            }
            let paths = graph.nodes().filter(|other| self.is_victim(state, *other));
            let paths = paths.filter_map(|victim| {
                petgraph::algo::astar(graph, victim, |node| node == slot, |_| 1, |_| 0)
            });
            if let Some((_, path)) = paths.min_by_key(|(length, _)| *length) {
                let target = self.wait(state, slot).and_then(|wait| wait.target);
                violations.push(Violation {
                    kind: DefectKind::Starvation,
                    members: vec![(slot, target.or(graph.neighbors(slot).next()))],
                    behind: path
                        .windows(2)
                        .map(|pair| (pair[0], Some(pair[1])))
                        .collect(),
                });
            }
        }
        violations
    }
}

/// The waits of a component: a loop of plain requests if it has one, or else all of it.
fn loop_within(graph: &WaitGraph, component: &[u32]) -> Option<Vec<(u32, Option<u32>)>> {
    let first = *component.iter().min()?;
    if component.len() == 1 {
        return graph
            .contains_edge(first, first)
            .then(|| vec![(first, Some(first))]);
    }
    let inner = graph
        .all_edges()
        .filter(|(from, to, _)| from != to && component.contains(from) && component.contains(to));
    let plain = WaitGraph::from_edges(inner.clone().filter(|edge| *edge.2));
    let (graph, part) = match kosaraju_scc(&plain).into_iter().find(|part| part.len() > 1) {
        Some(part) => (plain, part),
        None => (WaitGraph::from_edges(inner), component.to_vec()),
    };
    let mut members: Vec<(u32, Option<u32>)> = Vec::new();
    let mut stack = vec![*part.iter().min()?];
    while let Some(slot) = stack.pop() {
        let is_listed = |other: &u32| members.iter().any(|member| member.0 == *other);
        if is_listed(&slot) {
            continue;
        }
        let mut next: Vec<u32> = graph
            .neighbors(slot)
            .filter(|other| part.contains(other))
            .collect();
        next.sort_by_key(|other| (!is_listed(other), *other));
        members.push((slot, next.last().copied()));
        stack.extend(next);
    }
    Some(members)
}
