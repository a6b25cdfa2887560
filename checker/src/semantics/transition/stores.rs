//! Keyed stores that processes share.

use deadlock_model::{Eval, Evaluator, Op, Origin, Value};

use super::{Step, StepLabel, World};
use crate::semantics::state::{State, Store, insert_sorted};

impl World<'_> {
    pub(super) fn use_store(
        &mut self,
        state: &State,
        slot: u32,
        op: Op,
        operands: &[Value],
    ) -> Vec<Step> {
        let space = operands[0];
        let existing = state
            .core
            .shared
            .stores
            .iter()
            .find(|store| store.space == space);
        let empty = Store {
            space,
            complete: false,
            entries: Vec::new(),
        };
        let store = existing.unwrap_or(&empty);
        let supply = self.input_supply(state, slot);
        let mut steps = Vec::new();
        for (facts, (changed, result)) in self
            .machine
            .branch(supply, &state.facts, |e| access(e, store, op, operands))
        {
            let mut state = State {
                facts,
                ..state.clone()
            };
            if let Some(changed) = changed {
                let stores = &mut state.shared_mut().stores;
                stores.retain(|other| other.space != space);
                insert_sorted(stores, changed);
            }
            let label = match op {
                Op::StorePut => StepLabel::Stored {
                    space,
                    key: operands[1],
                },
                _ => StepLabel::Silent,
            };
            steps.extend(self.give(state, slot, result, label));
        }
        steps
    }
}

/// The store afterwards if it has changed, and the result.
fn access(
    e: &mut Evaluator,
    store: &Store,
    op: Op,
    operands: &[Value],
) -> Eval<(Option<Store>, Value)> {
    let result = match op {
        Op::StoreGet => match e.find_entry(&store.entries, operands[1])? {
            Some(index) => e.heap.tagged("ok", store.entries[index + 1]),
            None => e
                .heap
                .atom(if store.complete { "error" } else { "unknown" }),
        },
        Op::StoreAll if store.complete || !store.entries.is_empty() => {
            e.entry_list(&store.entries, Value::NIL)
        }
        Op::StoreAll => e.supply.unknown(e.heap, Origin::Plain),
        Op::Yield => Value::OK,
        _ => {
            let mut store = store.clone();
            match op {
                Op::StorePut => e.put_entry(&mut store.entries, operands[1], operands[2])?,
                Op::StoreDelete => drop(e.remove_entry(&mut store.entries, operands[1])?),
                _ => (store.complete, store.entries) = (true, Vec::new()),
            }
            return Ok((Some(store), Value::OK));
        }
    };
    Ok((None, result))
}
