//! The readings of variables. An atom with one cell keeps only its truth, and any other the values.

use deadlock_model::{Expr, Heap, MemoryOp, Name, Op, Prim, Term, UNSET, Value, Values};

use super::Truth;
use super::groups::Membership;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{ReadEvent, Step, StepLabel, World};
use crate::{Cell, Watch};

/// Stands for a value, or a truth, that could not be computed.
const UNKNOWN: &str = "'unknown";

impl Cell {
    /// Whether an address with this path lies in the cell's variable.
    pub(super) fn is_in_variable(&self, heap: &Heap, path: &[Value]) -> bool {
        let [block, key, ..] = *path else {
            return false;
        };
        let name = heap.as_tuple(block).map_or(block, |parts| parts[0]);
        heap.as_atom(key) == Some(self.key)
            && self.block.is_none_or(|own| heap.as_atom(name) == Some(own))
    }
}

impl Watch {
    /// Whether a store to the address with this path must be a step of its own.
    pub(crate) fn sees_store(&self, heap: &Heap, path: &[Value]) -> bool {
        self.cells().any(|cell| cell.is_in_variable(heap, path))
    }
}

impl World<'_> {
    /// The path of the address to which the process is about to write.
    pub(super) fn written_path(&self, state: &State, slot: u32) -> Option<Values> {
        let local = self.machine.local(state.process(slot)?.local);
        let Action::Op(Op::Memory(MemoryOp::Store(_) | MemoryOp::Update(..))) = local.action else {
            return None;
        };
        Some(self.machine.heap.path_of(local.operands[0]))
    }

    /// The rest of the step may free the variable, so the write is made again by itself.
    pub(super) fn memory_after_write(&mut self, before: &State, step: &Step) -> Value {
        let memory = match step.label {
            StepLabel::Wrote {
                address,
                value,
                newer: 0,
            }
            | StepLabel::Read(ReadEvent {
                address,
                written: Some(value),
                newer: 0,
                ..
            }) => self.machine.with_cell(before.core.memory, address, value),
            _ => None,
        };
        memory.unwrap_or(step.state.core.memory)
    }

    /// The keys of the cell's parts, if a store to this path can change it.
    pub(super) fn overlap(&mut self, cell: &Cell, path: &[Value]) -> Option<Values> {
        if !cell.is_in_variable(&self.machine.heap, path) {
            return None;
        }
        let parts = cell.parts.iter().cloned().map(Expr::Literal);
        let parts: Values = parts
            .map(|part| self.constant(&part))
            .collect::<Option<_>>()?;
        let heap = &self.machine.heap;
        let may_meet = |(value, key): (&Value, &Value)| {
            // The default of an array stands for all of its elements.
            let is_default = heap.as_atom(*key).is_some() && heap.as_atom(*value).is_none();
            value == key || is_default || heap.has_unknown(*key)
        };
        parts.iter().zip(&path[2..]).all(may_meet).then_some(parts)
    }

    pub(super) fn is_owned(&self, cell: &Cell, block: Value, memberships: &[Membership]) -> bool {
        let heap = &self.machine.heap;
        let owner = || u32::try_from(heap.as_int(*heap.as_tuple(block)?.get(1)?)?).ok();
        cell.owner.is_none_or(|group| {
            owner().is_some_and(|slot| memberships[group].members.contains(&slot))
        })
    }

    /// The word for the value that a store to this address writes.
    pub(crate) fn literal_for(&mut self, address: Value, value: Value) -> Option<Name> {
        let (watch, heap) = (self.scenario.watch.as_ref()?, &self.machine.heap);
        let (path, position) = (heap.path_of(address), heap.as_int(value)?);
        let cell = watch.cells().find(|cell| {
            cell.parts.len() + 2 == path.len() && self.overlap(cell, &path).is_some()
        })?;
        cell.literals.get(usize::try_from(position).ok()?).copied()
    }

    /// The reading after a store to this path, or `None` if that can change none of the cells.
    pub(super) fn read_cells(
        &mut self,
        (condition, cells): (&Expr, &[Cell]),
        reading: Value,
        (path, memory): (&[Value], Value),
        memberships: &[Membership],
    ) -> Option<Value> {
        let mut values: Option<Vec<Option<Value>>> = None;
        for (index, cell) in cells.iter().enumerate() {
            if let Some(parts) = self.overlap(cell, path) {
                let value = self.value_at(memory, &[&path[..2], &parts].concat());
                let value = value.filter(|_| self.is_owned(cell, path[0], memberships));
                value.inspect(|_| cell.is_set.note());
                values.get_or_insert_with(|| vec![None; cells.len()])[index] = value;
            }
        }
        let values = values?;
        if let [value] = values[..] {
            let Some(value) = value else {
                return Some(reading);
            };
            let truth = self.test(condition, &[value]);
            return Some(match truth {
                _ if truth == self.test_reading(condition, cells, Value::NIL) => Value::NIL,
                Truth::Known(truth) => truth.into(),
                _ => self.machine.heap.atom(UNKNOWN),
            });
        }
        let mut kept = self.kept_values(cells, reading);
        for (kept, value) in kept.iter_mut().zip(values) {
            *kept = match value {
                Some(value) if self.is_plain(value) => value,
                Some(_) => self.machine.heap.atom(UNKNOWN),
                None => *kept,
            };
        }
        Some(match kept == self.kept_values(cells, Value::NIL) {
            true => Value::NIL,
            false => self.machine.heap.tuple(&kept),
        })
    }

    /// `None` where nothing has been put yet.
    fn value_at(&mut self, memory: Value, path: &[Value]) -> Option<Value> {
        let heap = &mut self.machine.heap;
        let address = (path.iter()).fold(Value::NIL, |at, key| heap.make(Term::Address(at, *key)));
        let name = heap.atom(UNSET);
        let unset = heap.applied(Prim::Opaque, &[name]);
        (self.machine.cell(memory, address)).filter(|value| *value != unset)
    }

    fn is_plain(&self, value: Value) -> bool {
        self.machine.heap.leaves(value).is_empty()
    }

    fn constant(&mut self, expr: &Expr) -> Option<Value> {
        self.machine.compute(|e| e.eval(expr, &[]))
    }

    /// The empty list stands for a cell that has had no value yet.
    fn kept_values(&mut self, cells: &[Cell], reading: Value) -> Values {
        if reading != Value::NIL {
            return self.machine.heap.term(reading).children();
        }
        let initial = |cell: &Cell| cell.initial.as_ref().and_then(|expr| self.constant(expr));
        (cells.iter().map(initial))
            .map(Option::unwrap_or_default)
            .collect()
    }

    fn test(&mut self, condition: &Expr, values: &[Value]) -> Truth {
        if values.contains(&Value::NIL) {
            return Truth::NotYet;
        }
        if values.contains(&self.machine.heap.atom(UNKNOWN)) {
            return Truth::Unknown;
        }
        truth_of(self.machine.compute(|e| e.eval(condition, values)))
    }

    pub(super) fn test_reading(&mut self, condition: &Expr, cells: &[Cell], own: Value) -> Truth {
        if cells.len() == 1 && own != Value::NIL {
            return truth_of(Some(own));
        }
        let values = self.kept_values(cells, own);
        self.test(condition, &values)
    }
}

fn truth_of(value: Option<Value>) -> Truth {
    match value {
        Some(Value::TRUE) => Truth::Known(true),
        Some(Value::FALSE) => Truth::Known(false),
        _ => Truth::Unknown,
    }
}
