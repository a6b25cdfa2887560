//! Of processes that nothing tells apart, only one needs to move next: what another would do is the
//! same run with their names swapped. A name may be in the process itself, in one that only joins
//! them all, and in memory from which no run has loaded it.

use std::hash::BuildHasher;
use std::rc::Rc;

use deadlock_model::{Heap, Op, Origin, Site, Term, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells::Legend;
use crate::semantics::local::{Action, Input, LocalId};
use crate::semantics::state::{Process, State};
use crate::semantics::transition::World;
use crate::{Interleaving, Scenario};

/// A formula names processes, and a bound on context switches remembers one.
pub(super) fn applies(scenario: &Scenario) -> bool {
    scenario.interleaving == Interleaving::Reduced
        && scenario.uses_ample_sets
        && scenario.watch.is_none()
        && scenario.limits.context_switches.is_none()
        && !scenario.has_replica_set()
}

/// A local, with a blank for each place at which it names its own process.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Anonymous(Action, Vec<Site>, Vec<Part>);

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Value(Value),
    Myself,
    /// Its parts come next.
    Tuple(usize),
}

impl Anonymous {
    pub fn of(world: &World, slot: u32, local: LocalId) -> Self {
        let local = world.machine.local(local);
        let saved = local
            .frames
            .iter()
            .map(|frame| frame.saved.unwrap_or_default());
        let mut parts = Vec::new();
        for value in saved
            .chain([local.dictionary])
            .chain(local.operands.iter().copied())
        {
            add_parts(&world.machine.heap, slot, value, &mut parts);
        }
        Self(
            local.action,
            local.frames.iter().map(|frame| frame.site).collect(),
            parts,
        )
    }

    pub fn digest(&self) -> u64 {
        FxBuildHasher.hash_one(self)
    }

    /// Whether the process is named in a place that has got no blank.
    fn still_names(&self, heap: &Heap, pid: Value) -> bool {
        (self.2.iter()).any(|part| matches!(part, Part::Value(own) if heap.holds(*own, pid)))
    }
}

fn add_parts(heap: &Heap, slot: u32, value: Value, parts: &mut Vec<Part>) {
    let is_myself = |value: &Value| heap.as_process(*value) == Some(slot);
    match heap.term(value) {
        _ if is_myself(&value) => parts.push(Part::Myself),
        Term::Tuple(inner) if heap.leaves(value).iter().any(is_myself) => {
            parts.push(Part::Tuple(inner.len()));
            inner
                .iter()
                .for_each(|value| add_parts(heap, slot, *value, parts));
        }
        _ => parts.push(Part::Value(value)),
    }
}

#[derive(Default)]
pub(super) struct Symmetry {
    /// For a process at a join, those that it joins in a row and then forgets, sorted.
    joined: FxHashMap<LocalId, Rc<[Value]>>,
    /// The digests of the locals at which there have been twins.
    useful: FxHashSet<u64>,
}

impl Symmetry {
    /// The processes that have a twin which moves in their place, each with that twin, sorted.
    pub fn spare_twins(
        &mut self,
        world: &mut World,
        state: &State,
        legend: &mut Legend,
    ) -> Vec<(u32, u32)> {
        let mut held: FxHashSet<Value> = world.leaves_in_transit(state).collect();
        held.extend(world.machine.memory.loaded.iter());
        held.extend(world.machine.memory.named_leaves(&world.machine.heap));
        let (mut joiners, mut awaited) = (FxHashMap::default(), Vec::new());
        let mut is_settled = true;
        for process in &state.core.processes {
            let joined = self.joined_by(world, state, process);
            let pid = world.machine.pid(process.slot);
            for leaf in world
                .machine
                .traits(process.local)
                .leaves
                .iter()
                .filter(|leaf| **leaf != pid)
            {
                if joined.binary_search(leaf).is_err()
                    || joiners.insert(*leaf, process.slot).is_some()
                {
                    held.insert(*leaf);
                }
            }
            awaited.extend(world.wait(state, process.slot).and_then(|wait| wait.target));
            is_settled &= !matches!(world.action(state, process.slot), Action::Op(Op::Spawn));
        }
        // One that another waits for must stay, so that an ample set can take it in.
        let mut groups: FxHashMap<Anonymous, Vec<&Process>> = FxHashMap::default();
        let (first, rest): (Vec<_>, Vec<_>) =
            (state.core.processes.iter()).partition(|process| awaited.contains(&process.slot));
        for process in first.into_iter().chain(rest) {
            groups
                .entry(Anonymous::of(world, process.slot, process.local))
                .or_default()
                .push(process);
        }
        let mut spare = Vec::new();
        for (local, group) in groups.iter().filter(|group| group.1.len() > 1) {
            let (mut kept, mut anonymous): (Vec<(&Process, _)>, _) = (Vec::new(), 0);
            for process in group {
                let pid = world.machine.pid(process.slot);
                if held.contains(&pid)
                    || local.still_names(&world.machine.heap, pid)
                    || !is_unattached(world, state, process)
                {
                    continue;
                }
                anonymous += 1;
                let joiner = joiners.get(&pid);
                let is_twin =
                    |other: &(&Process, _)| other.1 == joiner && are_alike(state, other.0, process);
                match kept.iter().find(|pair| is_twin(pair)) {
                    Some((twin, _)) if !awaited.contains(&process.slot) => {
                        let pids = [pid, world.machine.pid(twin.slot)];
                        world.machine.memory.presumed_unread.extend(pids);
                        spare.push((process.slot, twin.slot));
                    }
                    _ => kept.push((process, joiner)),
                }
            }
            // To look again would cost every such state more than it is likely to save.
            if anonymous >= 2 {
                self.useful.insert(local.digest());
            } else if is_settled && !self.useful.contains(&local.digest()) {
                legend.distinct.insert(local.digest());
            }
        }
        spare.sort_unstable();
        spare
    }

    fn joined_by(&mut self, world: &mut World, state: &State, process: &Process) -> Rc<[Value]> {
        let is_join =
            |world: &World, local| world.machine.local(local).action == Action::Op(Op::Join);
        if !is_join(world, process.local) || !world.scenario.has_only_threads() {
            return Rc::default();
        }
        let joined = self.joined.entry(process.local).or_insert_with(|| {
            let (mut local, mut joined) = (process.local, Vec::new());
            // A step that keeps this result, or asks about it, can tell the threads apart.
            let mut supply = world.input_supply(state, process.slot);
            let mark = supply.unknown(&mut world.machine.heap, Origin::Plain);
            let result = world.machine.heap.tuple(&[mark]);
            let input = Input::Result(world.machine.heap.tagged("down", result));
            let (supply, bound) = (world.supply(state, process.slot), world.machine.bound);
            while is_join(world, local) && !joined.contains(&world.machine.local(local).operands[0])
            {
                let stepped = world.machine.step(local, input, supply, state);
                let [only] = &stepped.successors[..] else {
                    break;
                };
                let machine = &world.machine;
                let is_kept = machine
                    .traits(only.local)
                    .leaves
                    .binary_search(&mark)
                    .is_ok();
                if only.memory.is_some() || is_kept {
                    break;
                }
                joined.push(machine.local(local).operands[0]);
                local = only.local;
            }
            world.machine.bound = bound;
            joined.retain(|value| {
                world
                    .machine
                    .traits(local)
                    .leaves
                    .binary_search(value)
                    .is_err()
            });
            joined.sort_unstable();
            joined.into()
        });
        joined.clone()
    }
}

/// Whether nothing but its own local has to do with it.
fn is_unattached(world: &World, state: &State, process: &Process) -> bool {
    let (slot, shared, tasks) = (process.slot, &state.core.shared, state.tasks());
    *process.mailbox == Default::default()
        && !world.hazards.killed.contains(&slot)
        && !shared.mentions(slot)
        && !tasks.is_holder(slot)
        && tasks.calls.iter().all(|open_call| open_call.caller != slot)
        && tasks.arms.iter().all(|arm| arm.slot != slot)
        && tasks.interrupts.iter().all(|interrupt| interrupt.0 != slot)
        && (state.core.processes.iter())
            .all(|process| process.mailbox.queues.is_empty() || process.mailbox.len_of(slot) == 0)
}

fn are_alike(state: &State, a: &Process, b: &Process) -> bool {
    let (tasks, pool) = (state.tasks(), &state.core.pool);
    let standing = |slot: u32| {
        let dependent = tasks
            .dependent(slot)
            .map(|dependent| (dependent.master, dependent.group, dependent.stage));
        (dependent, tasks.detached.contains(&slot))
    };
    (a.sent, a.predates_clients, standing(a.slot)) == (b.sent, b.predates_clients, standing(b.slot))
        && pool.treats_alike(a.slot, b.slot)
}
