//! Which processes go by a name.

use deadlock_model::{FunctionId, Heap, Op, TaskOp, Value};

use crate::bounds::START_LOOKAHEAD;
use crate::semantics::local::{Action, Input, LocalId};
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, World};
use crate::{Admission, Group};

/// The reading of a group.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Membership {
    /// How many have been admitted, as far as that matters.
    count: u32,
    /// Those that live.
    pub members: Vec<u32>,
    /// The living ones that came before the wanted instance, which must not be counted again.
    earlier: Vec<u32>,
}

pub(super) fn numbers_of(heap: &Heap, tuple: Value) -> Vec<u32> {
    let parts = heap.term(tuple).children().into_iter();
    let numbers = parts.filter_map(|part| u32::try_from(heap.as_int(part)?).ok());
    numbers.collect()
}

/// A reading that is made of lists of numbers.
pub(super) fn pack(heap: &mut Heap, lists: &[&[u32]]) -> Value {
    if lists.iter().all(|list| list.is_empty()) {
        return Value::NIL;
    }
    let mut tuple = |list: &&[u32]| {
        let numbers: Vec<Value> = list
            .iter()
            .map(|number| heap.int((*number).into()))
            .collect();
        heap.tuple(&numbers)
    };
    let tuples: Vec<Value> = lists.iter().map(&mut tuple).collect();
    heap.tuple(&tuples)
}

pub(super) fn unpack<const N: usize>(heap: &Heap, reading: Value) -> [Vec<u32>; N] {
    let lists = heap.term(reading).children();
    std::array::from_fn(|index| numbers_of(heap, lists.get(index).copied().unwrap_or_default()))
}

impl Membership {
    pub fn of(heap: &Heap, reading: Value) -> Self {
        let [count, members, earlier] = unpack(heap, reading);
        Self {
            count: count.first().copied().unwrap_or_default(),
            members,
            earlier,
        }
    }

    pub fn reading(&self, heap: &mut Heap) -> Value {
        let count = &[self.count][..usize::from(self.count > 0)];
        pack(heap, &[count, &self.members, &self.earlier])
    }

    pub fn is_done(&self, group: &Group) -> bool {
        self.count == group.instance.unwrap_or(1) && self.members.is_empty()
    }

    /// Gives whether the process is a new member.
    pub fn admit(&mut self, group: &Group, slot: u32) -> bool {
        if self.members.contains(&slot) || self.earlier.contains(&slot) {
            return false;
        }
        match group.instance {
            None => self.count = 1,
            Some(wanted) if self.count == wanted => return false,
            Some(wanted) => {
                self.count += 1;
                if self.count < wanted {
                    insert_sorted(&mut self.earlier, slot);
                    return false;
                }
                self.earlier.clear();
            }
        }
        group.has_member.note();
        insert_sorted(&mut self.members, slot);
        true
    }

    pub fn strike(&mut self, slot: u32) {
        self.members.retain(|member| *member != slot);
        self.earlier.retain(|number| *number != slot);
    }
}

impl World<'_> {
    /// The process that the step offers to the group.
    pub(super) fn candidate(
        &mut self,
        group: &Group,
        (before, step): (&State, &Step),
        memberships: &[Membership],
    ) -> Option<u32> {
        match (&group.admission, step.label) {
            (Admission::Main, StepLabel::Called(..)) => Some(step.slot),
            (Admission::Registered(wanted), StepLabel::Registered { name, owner }) => {
                // A compound name, such as `{global, db}`, counts by its last part.
                let heap = &self.machine.heap;
                let last = heap.as_tuple(name).and_then(|parts| parts.last().copied());
                (heap.as_atom(last.unwrap_or(name)) == Some(*wanted)).then_some(owner)
            }
            (Admission::HeldIn(cell), StepLabel::Wrote { address, value, .. }) => {
                let path = self.machine.heap.path_of(address);
                let parts = self.overlap(cell, &path)?;
                let is_inside = path[2..].starts_with(&parts);
                let held = self.machine.heap.as_process(value);
                held.filter(|_| is_inside && self.is_owned(cell, path[0], memberships))
            }
            (
                Admission::StartsIn(roots),
                StepLabel::Spawned(child) | StepLabel::Created { child, .. },
            ) if self.heads_for(roots, &step.state, child) => Some(child),
            (Admission::StartsIn(roots), _) => {
                let is_in = |state: &State| {
                    let local = state.process(step.slot).map(|process| process.local);
                    local.is_some_and(|local| self.has_root(roots, local))
                };
                (is_in(&step.state) && !is_in(before)).then_some(step.slot)
            }
            _ => None,
        }
    }

    fn has_root(&self, roots: &[FunctionId], local: LocalId) -> bool {
        let mut frames = self.machine.local(local).frames.iter().rev();
        let root = frames.find(|frame| self.is_named(frame.site.function));
        root.is_some_and(|frame| roots.contains(&frame.site.function))
    }

    /// Whether users have written the function, and given it a name.
    pub(super) fn is_named(&self, function: FunctionId) -> bool {
        let traits = self.machine.program.function(function).traits;
        !traits.library && !traits.closure
    }

    /// Whether a new process gets to one of these before it does anything. Instances are thereby
    /// numbered in the order of their creation, whichever runs first.
    fn heads_for(&mut self, roots: &[FunctionId], state: &State, child: u32) -> bool {
        let (mut local, mut input) = (state.living(child).local, Input::Begin);
        let supply = self.supply(state, child);
        for _ in 0..START_LOOKAHEAD {
            let stepped = self.machine.step(local, input, supply, state);
            let [only] = &stepped.successors[..] else {
                return false;
            };
            (local, input) = (only.local, Input::Result(Value::OK));
            if self.has_root(roots, local) {
                return true;
            }
            if self.machine.local(local).action != Action::Op(Op::Pause) {
                return false;
            }
        }
        false
    }

    /// The processes that have come to their end in this step.
    pub(super) fn departed(&self, before: &State, after: &State) -> Vec<u32> {
        let is_over = |state: &State, slot: u32| {
            state.process(slot).is_none()
                || matches!(
                    self.action(state, slot),
                    Action::Idle | Action::Op(Op::Task(TaskOp::Halt))
                )
        };
        (before.slots())
            .filter(|slot| is_over(after, *slot) && !is_over(before, *slot))
            .collect()
    }
}
