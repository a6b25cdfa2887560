//! Of processes that nothing tells apart, only one needs to move next: what another would do is the
//! same run with their names swapped.

use std::rc::Rc;

use deadlock_model::{Op, Origin, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::Legend;
use crate::local::{Action, Input, LocalId};
use crate::state::{Process, State};
use crate::transition::World;
use crate::{Interleaving, Scenario};

/// A formula names processes, and a bound on context switches remembers one.
pub(super) fn applies(scenario: &Scenario) -> bool {
    scenario.interleaving == Interleaving::Reduced
        && scenario.uses_ample_sets
        && scenario.watch.is_none()
        && scenario.limits.context_switches.is_none()
        && !scenario.has_crowd()
}

#[derive(Default)]
pub(super) struct Symmetry {
    /// For a process at a join, those that it joins in a row and then forgets, sorted.
    joined: FxHashMap<LocalId, Rc<[Value]>>,
}

impl Symmetry {
    /// The processes that have a twin which moves in their place, sorted.
    pub fn spare_twins(
        &mut self,
        world: &mut World,
        state: &State,
        legend: &mut Legend,
    ) -> Vec<u32> {
        let mut held: FxHashSet<Value> = world.leaves_outside_locals(state).collect();
        held.extend(world.machine.memory.named_leaves(&world.machine.heap));
        let (mut joiners, mut awaited) = (FxHashMap::default(), Vec::new());
        let mut is_settled = true;
        for process in &state.core.processes {
            let joined = self.joined_by(world, state, process);
            for leaf in &world.machine.traits(process.local).leaves {
                if joined.binary_search(leaf).is_err()
                    || joiners.insert(*leaf, process.slot).is_some()
                {
                    held.insert(*leaf);
                }
            }
            awaited.extend(world.wait(state, process.slot).and_then(|own| own.target));
            is_settled &= !matches!(world.action(state, process.slot), Action::Op(Op::Spawn));
        }
        // One that another waits for must stay, so that an ample set can take it in.
        let mut processes = Vec::from_iter(&state.core.processes);
        processes.sort_by_key(|own| (own.local, !awaited.contains(&own.slot)));
        let mut spare = Vec::new();
        for group in processes
            .chunk_by(|a, b| a.local == b.local)
            .filter(|own| own.len() > 1)
        {
            let (mut kept, mut anonymous): (Vec<(&Process, _)>, _) = (Vec::new(), 0);
            for process in group {
                let pid = world.machine.pid(process.slot);
                if held.contains(&pid) || !is_unattached(world, state, process) {
                    continue;
                }
                anonymous += 1;
                let joiner = joiners.get(&pid);
                let is_twin =
                    |other: &(&Process, _)| other.1 == joiner && are_alike(state, other.0, process);
                match kept.iter().any(is_twin) && !awaited.contains(&process.slot) {
                    true => spare.push(process.slot),
                    false => kept.push((process, joiner)),
                }
            }
            // To look again would cost every such state more than it is likely to save.
            if anonymous < 2 && is_settled {
                legend.distinct.grow_and_insert(group[0].local.index());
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
            let result = supply.unknown(&mut world.machine.heap, Origin::Plain);
            let result = world.machine.heap.tuple(&[result]);
            let input = Input::Result(world.machine.heap.tagged("down", result));
            let (supply, bound) = (world.supply(state, process.slot), world.machine.bound);
            while is_join(world, local) && !joined.contains(&world.machine.local(local).operands[0])
            {
                let stepped = world.machine.step(local, input, supply, state);
                let [only] = &stepped.successors[..] else {
                    break;
                };
                let (machine, heap) = (&world.machine, &world.machine.heap);
                let is_kept = machine
                    .traits(only.local)
                    .leaves
                    .iter()
                    .any(|own| heap.holds(result, *own));
                if only.memory.is_some() || is_kept {
                    break;
                }
                joined.push(machine.local(local).operands[0]);
                local = only.local;
            }
            world.machine.bound = bound;
            joined.retain(|own| {
                world
                    .machine
                    .traits(local)
                    .leaves
                    .binary_search(own)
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
        && tasks.calls.iter().all(|own| own.caller != slot)
        && tasks.arms.iter().all(|own| own.slot != slot)
        && tasks.interrupts.iter().all(|own| own.0 != slot)
        && (state.core.processes.iter())
            .all(|own| own.mailbox.queues.is_empty() || own.mailbox.len_of(slot) == 0)
}

fn are_alike(state: &State, a: &Process, b: &Process) -> bool {
    let (tasks, pool) = (state.tasks(), &state.core.pool);
    let standing = |slot: u32| {
        let dependent = tasks
            .dependent(slot)
            .map(|own| (own.master, own.group, own.stage));
        (dependent, tasks.detached.contains(&slot))
    };
    (a.sent, a.founder, standing(a.slot)) == (b.sent, b.founder, standing(b.slot))
        && pool.treats_alike(a.slot, b.slot)
}
