//! Shared memory, as one value that a step carries along.
//!
//! A plain access is part of a step until two processes have been seen to use its variable, and
//! one of them to write it. From then on it is an operation of its own, as an atomic one always is.

use deadlock_model::{
    Access, Eval, Evaluator, Heap, Interner, Label, MemoryOp, Op, Origin, Term, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::activation::{Activation, Path};
use super::{Action, LocalId, Machine};
use crate::{Bound, Interleaving};

/// Blocks are the leaves of a tree of tuples, so that a store copies little.
const FAN_BITS: usize = 3;
const LEVELS: usize = 4;
const MAX_BLOCKS: usize = 1 << (FAN_BITS * LEVELS);

/// The name of a block, and a key in it.
type Variable = (Value, Value);
const WHOLE_BLOCK: Value = Value::NIL;

#[derive(Default)]
pub(crate) struct Usage {
    pub accesses: u64,
    blocks: Interner<Value>,
    users: FxHashMap<Variable, Users>,
    atomic: FxHashSet<Variable>,
    /// The variables that have been found to be contended, and those that steps treat so.
    found: FxHashSet<Variable>,
    contended: FxHashSet<Variable>,
    /// The processes that some run has loaded, those that symmetry has taken for never loaded, and
    /// how many are both.
    pub loaded: FxHashSet<Value>,
    pub presumed_unread: FxHashSet<Value>,
    misjudged: usize,
    /// What a memory has at an address, and what it becomes with a value there.
    cells: FxHashMap<(Value, Value), Option<Value>>,
    changes: FxHashMap<(Value, Value, Value), Option<Value>>,
}

struct Users {
    first: u32,
    has_others: bool,
    is_written: bool,
}

impl Usage {
    pub fn hazard_count(&self) -> usize {
        self.found.len() + self.misjudged
    }

    pub fn note_load(&mut self, heap: &Heap, value: Value) {
        for leaf in heap
            .leaves(value)
            .iter()
            .filter(|leaf| heap.as_process(**leaf).is_some())
        {
            self.misjudged +=
                usize::from(self.loaded.insert(*leaf) && self.presumed_unread.contains(leaf));
        }
    }

    /// Whether steps still take a variable for private that is not.
    pub fn is_behind(&self) -> bool {
        self.contended.len() < self.found.len()
    }

    /// The processes and references that the names of blocks hold.
    pub fn named_leaves<'h>(&'h self, heap: &'h Heap) -> impl Iterator<Item = Value> {
        self.blocks
            .iter()
            .flat_map(|block| heap.leaves(*block))
            .copied()
    }

    pub fn is_freed_while_shared(&self, block: Value) -> bool {
        self.contended.contains(&(block, WHOLE_BLOCK))
    }

    /// It races with every other use of the block, as a write does.
    fn note_free(&mut self, block: Value, keys: impl Iterator<Item = Value>, user: u32) {
        for key in keys {
            self.note((block, key), user, true);
            if self.found.contains(&(block, key)) {
                self.found.insert((block, WHOLE_BLOCK));
            }
        }
    }

    fn note_atomic(&mut self, variable: Variable) {
        if self.atomic.insert(variable) && self.users.contains_key(&variable) {
            self.found.insert(variable);
        }
    }

    fn note(&mut self, variable: Variable, user: u32, writes: bool) {
        let users = self.users.entry(variable).or_insert(Users {
            first: user,
            has_others: false,
            is_written: false,
        });
        users.has_others |= user != users.first;
        users.is_written |= writes;
        if (users.has_others && users.is_written) || self.atomic.contains(&variable) {
            self.found.insert(variable);
        }
    }
}

impl<'a> Machine<'a> {
    /// Makes later steps stop at the variables that have been found to be contended.
    pub fn heed_contention(&mut self) {
        if self.memory.is_behind() {
            self.memory.contended = self.memory.found.clone();
            self.steps.retain(|key, _| key.memory.is_none());
        }
    }

    /// Whether the access is an operation of its own.
    pub(super) fn is_visible(&mut self, op: MemoryOp, address: Value, is_atomic: bool) -> bool {
        let (is_weak, path) = (self.scenario.is_weak(), self.heap.path_of(address));
        if matches!(op, MemoryOp::Store(_))
            && (self.scenario.watch.as_ref())
                .is_some_and(|watch| watch.sees_store(&self.heap, &path))
        {
            match op {
                MemoryOp::Store(Access::Plain) => {
                    self.memory.note((path[0], path[1]), self.owner, true)
                }
                MemoryOp::Store(Access::Atomic(_) | Access::Volatile) => {
                    self.memory.note_atomic((path[0], path[1]))
                }
                _ => {}
            }
            return true;
        }
        let (access, block, key) = match (op, &path[..]) {
            (MemoryOp::Free, [block, ..]) => {
                let is_full = self.scenario.interleaving == Interleaving::Full;
                return is_weak
                    || (is_full && self.scenario.finds_races())
                    || self.memory.is_freed_while_shared(*block);
            }
            (MemoryOp::Update(_, order, _), [_, _, ..]) => {
                (Access::Atomic(order), path[0], path[1])
            }
            (MemoryOp::Load(access) | MemoryOp::Store(access), &[block, key, ..])
                if self.scenario.has_views() || !is_atomic =>
            {
                (access, block, key)
            }
            _ => return false,
        };
        match access {
            // The first value of an allocated object can race like any other.
            Access::Exclusive => {
                self.is_raceable_start(op, block)
                    && (self.scenario.interleaving == Interleaving::Full
                        || self.memory.contended.contains(&(block, key)))
            }
            Access::Presence => {
                self.scenario.interleaving == Interleaving::Full
                    || self.memory.is_freed_while_shared(block)
            }
            Access::Atomic(_) | Access::Volatile => {
                // Its plain accesses must take their turn with this one.
                self.memory.note_atomic((block, key));
                true
            }
            Access::Plain => {
                self.scenario.interleaving == Interleaving::Full
                    || self.scenario.has_replica_set()
                    || self.memory.contended.contains(&(block, key))
            }
        }
    }

    fn is_raceable_start(&self, op: MemoryOp, block: Value) -> bool {
        op == MemoryOp::Store(Access::Exclusive)
            && self.scenario.finds_races()
            && self.is_allocated(block)
    }

    pub(super) fn any_local(&mut self, memory: Value) -> Value {
        self.memory.accesses += 1;
        let (owner, heap) = (self.heap.int(self.owner.into()), &self.heap);
        let mut blocks = self.memory.blocks.iter().enumerate();
        let own = blocks.find(|(number, block)| {
            matches!(heap.term(**block).children()[..], [name, by, _] if by == owner && heap.as_atom(name).is_some())
                && read(heap, memory, *number) != Value::NIL
        });
        match own {
            Some((_, &block)) => self.heap.make(Term::Address(Value::NIL, block)),
            None => self.heap.int(0),
        }
    }

    /// The value at an address, unless to read it is a fault or gives a new unknown.
    pub fn cell(&mut self, memory: Value, address: Value) -> Option<Value> {
        if let Some(known) = self.memory.cells.get(&(memory, address)) {
            return *known;
        }
        let path = self.heap.path_of(address);
        let (block, keys) = path.split_first()?;
        let contents = read(&self.heap, memory, self.memory.blocks.get_index_of(block)?);
        let value = self.compute(|e| e.part_at(keys, contents));
        self.memory.cells.insert((memory, address), value);
        value
    }

    pub fn with_cell(&mut self, memory: Value, address: Value, value: Value) -> Option<Value> {
        if let Some(known) = self.memory.changes.get(&(memory, address, value)) {
            return *known;
        }
        let path = self.heap.path_of(address);
        let (block, keys) = path.split_first()?;
        let number = self.number(*block)?;
        let contents = read(&self.heap, memory, number);
        let changed = (self.compute(|e| e.with_part_at(keys, value, contents)))
            .filter(|_| !self.is_dangling(*block, contents))
            .map(|contents| write(&mut self.heap, memory, number, contents, LEVELS));
        self.memory
            .changes
            .insert((memory, address, value), changed);
        changed
    }

    /// What a load or an update writes if it reads this value. `None` if that cannot be computed.
    pub fn written(&mut self, access: LocalId, old: Value) -> Option<Option<Value>> {
        let Action::Op(Op::Memory(MemoryOp::Update(update, ..))) = self.local(access).action else {
            return Some(None);
        };
        let operands = self.local(access).operands.clone();
        self.compute(|e| e.updated(update, old, &operands))
    }

    /// Only an allocated block has a tuple for its name.
    fn is_allocated(&self, block: Value) -> bool {
        matches!(self.heap.term(block), Term::Tuple(_))
    }

    fn is_dangling(&self, block: Value, contents: Value) -> bool {
        contents == Value::NIL && self.is_allocated(block)
    }

    /// Whether an access to a scalar meets a composite, or a field that the object does not have.
    fn is_misfit(&mut self, op: MemoryOp, memory: Value, address: Value) -> bool {
        let (MemoryOp::Load(Access::Plain | Access::Presence) | MemoryOp::Store(Access::Plain)) =
            op
        else {
            return false;
        };
        match self.cell(memory, address) {
            Some(value) => matches!(self.heap.term(value), Term::Map(..)),
            None => {
                self.heap.path_of(address).len() > 2
                    && !self.heap.has_unknown(address)
                    && self.with_cell(memory, address, Value::OK).is_some()
            }
        }
    }

    pub(super) fn access(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        mut path: Path,
        op: MemoryOp,
        operands: &[Value],
    ) {
        self.memory.accesses += 1;
        let (memory, address) = (path.env.memory, operands[0]);
        if op == MemoryOp::Allocate {
            if let Some((memory, address)) = self.allocate(memory, operands[0]) {
                path.env.memory = memory;
                body.deliver(label, path, address);
            }
            return;
        }
        let keys = self.heap.path_of(address);
        let is_strict = body.function.traits.fails_on_fault;
        let Some((block, keys)) = keys.split_first() else {
            if is_strict && !self.heap.is_unknown(address) {
                return self.fail(body, label, path, "uses a pointer that points to nothing");
            }
            // What lies behind an unknown address is as unknown as the address.
            let is_input = self.heap.is_unknown(address) && !self.heap.is_lost(address);
            if !is_input && matches!(op, MemoryOp::Store(_)) {
                self.hit(Bound::UnknownData);
                path.env.approximate = true;
            }
            let origin = if is_input {
                Origin::Plain
            } else {
                Origin::Blurred
            };
            let value = self.fresh(&mut path.env, origin);
            return body.deliver(label, path, value);
        };
        let Some(number) = self.number(*block) else {
            return;
        };
        let is_plain = matches!(
            op,
            MemoryOp::Load(Access::Plain | Access::Presence) | MemoryOp::Store(Access::Plain)
        );
        if let Some(key) = keys
            .first()
            .filter(|_| is_plain || self.is_raceable_start(op, *block))
        {
            let writes = matches!(op, MemoryOp::Store(_));
            self.memory.note((*block, *key), self.owner, writes);
        }
        let contents = read(&self.heap, memory, number);
        if is_strict && self.is_dangling(*block, contents) {
            return self.fail(body, label, path, "uses memory that has been freed");
        }
        if is_strict && op == MemoryOp::Free {
            let is_start = |key: &Value| self.heap.as_int(*key).is_none_or(|index| index == 0);
            if !self.is_allocated(*block) || !keys.iter().all(is_start) {
                return self.fail(body, label, path, "frees memory that it has not allocated");
            }
            let entries = self.heap.term(contents).children();
            let keys = entries.chunks(2).map(|entry| entry[0]);
            self.memory.note_free(*block, keys, self.owner);
        }
        if is_strict && self.is_misfit(op, memory, address) {
            self.dropped = true;
            return self.hit(Bound::Reinterpretation);
        }
        // An update gets here only if it is a fault, or its variable has no value yet.
        if matches!(op, MemoryOp::Update(..)) {
            self.hit(Bound::UnknownData);
        }
        let access = |e: &mut Evaluator, _: &[Value]| -> Eval<(Value, Value)> {
            let contents = match op {
                MemoryOp::Load(_) | MemoryOp::Update(..) => {
                    return Ok((memory, e.part_at(keys, contents)?));
                }
                MemoryOp::Store(_) => e.with_part_at(keys, operands[1], contents)?,
                _ => Value::NIL,
            };
            Ok((write(e.heap, memory, number, contents, LEVELS), Value::OK))
        };
        self.evaluate(
            body,
            label,
            path,
            access,
            |machine, body, mut path, (memory, value)| {
                machine.memory.note_load(&machine.heap, value);
                path.env.memory = memory;
                body.deliver(label, path, value);
            },
        );
    }

    fn number(&mut self, block: Value) -> Option<usize> {
        let number = self.memory.blocks.insert_full(block).0;
        if number >= MAX_BLOCKS {
            self.drop_path();
        }
        (number < MAX_BLOCKS).then_some(number)
    }

    /// A block is named by its owner and its purpose, so that its name does not depend on the schedule.
    fn allocate(&mut self, memory: Value, name: Value) -> Option<(Value, Value)> {
        let owner = self.heap.int(self.owner.into());
        for ordinal in 0.. {
            let ordinal = self.heap.int(ordinal);
            let block = self.heap.tuple(&[name, owner, ordinal]);
            let number = self.number(block)?;
            self.work += 1;
            if read(&self.heap, memory, number) == Value::NIL {
                let empty = self.empty_dictionary();
                let memory = write(&mut self.heap, memory, number, empty, LEVELS);
                return Some((memory, self.heap.make(Term::Address(Value::NIL, block))));
            }
        }
        None
    }

    pub fn is_freed(&self, memory: Value, address: Value) -> bool {
        let path = self.heap.path_of(address);
        let number = path
            .first()
            .and_then(|block| self.memory.blocks.get_index_of(block));
        number.is_some_and(|number| read(&self.heap, memory, number) == Value::NIL)
    }

    /// What is at an address, if every key on the way is there as it is written.
    pub fn contents_at(&self, memory: Value, address: Value) -> Option<Value> {
        let path = self.heap.path_of(address);
        let number = self.memory.blocks.get_index_of(path.first()?)?;
        path[1..]
            .iter()
            .try_fold(read(&self.heap, memory, number), |whole, key| {
                let entries = self.heap.term(whole).children();
                entries
                    .chunks(2)
                    .find(|entry| entry[0] == *key)?
                    .get(1)
                    .copied()
            })
    }
}

fn branch(number: usize, level: usize) -> usize {
    (number >> (FAN_BITS * level)) % (1 << FAN_BITS)
}

fn read(heap: &Heap, memory: Value, number: usize) -> Value {
    (0..LEVELS)
        .rev()
        .fold(memory, |node, level| match heap.term(node) {
            Term::Tuple(branches) => branches[branch(number, level)],
            _ => Value::NIL,
        })
}

fn write(heap: &mut Heap, node: Value, number: usize, contents: Value, levels: usize) -> Value {
    let Some(level) = levels.checked_sub(1) else {
        return contents;
    };
    let mut branches = [Value::NIL; 1 << FAN_BITS];
    if let Term::Tuple(items) = heap.term(node) {
        branches.copy_from_slice(items);
    }
    let index = branch(number, level);
    branches[index] = write(heap, branches[index], number, contents, level);
    if branches == [Value::NIL; 1 << FAN_BITS] {
        return Value::NIL;
    }
    heap.tuple(&branches)
}
