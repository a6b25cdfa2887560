//! How much of a large program a scan runs.
//!
//! A search cannot even start a program of many units. So a unit that needs much source is *large*:
//! other units do not elaborate it or call into it, and if it synchronizes it is a system of its own.

use deadlock_model::{FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::systems::Plan;
use crate::bounds::LARGE_UNIT_BYTES;
use crate::units::{Part, UnitId, Units};

pub(super) const LEFT_OUT: &str =
    "A search does not follow this call into a large unit. The lock summaries do.";

#[derive(Default)]
pub(super) struct Components {
    sizes: Vec<usize>,
    large: FxHashSet<UnitId>,
    /// The large unit that each file is a part of.
    homes: FxHashMap<FileId, UnitId>,
    /// The units that synchronize, or need one that does.
    concurrent: FxHashSet<UnitId>,
}

impl Components {
    pub fn new(units: &Units, plan: &Plan) -> Self {
        let parts = |id| {
            [id].into_iter()
                .chain(units.bodies(id))
                .map(|index| units.all[index].node.span)
        };
        let ids = 0..units.all.len();
        let size = |id| match units.is_built_in(id) {
            true => 0,
            false => parts(id).map(|span| (span.end - span.start) as usize).sum(),
        };
        let sizes = Vec::from_iter(ids.clone().map(size));
        let mut all = Self::default();
        let mut users = vec![Vec::new(); sizes.len()];
        for id in ids.clone() {
            plan.needs_of(id).for_each(|index| users[index].push(id));
            let (mut seen, mut open, mut total) = (FxHashSet::from_iter([id]), vec![id], 0);
            while total <= LARGE_UNIT_BYTES
                && let Some(index) = open.pop()
            {
                total += sizes[index];
                open.extend(plan.needs_of(index).filter(|number| seen.insert(*number)));
            }
            if total > LARGE_UNIT_BYTES
                && units.declaration(units.all[id].name, units.all[id].node) == Some(id)
            {
                all.large.insert(id);
                all.homes.extend(parts(id).map(|span| (span.file, id)));
            }
        }
        let mut open = Vec::from_iter(ids.filter(|index| plan.synchronizes[*index]));
        while let Some(id) = open.pop() {
            if all.concurrent.insert(id) {
                open.extend(&users[id]);
            }
        }
        Self { sizes, ..all }
    }

    pub fn is_large(&self, unit: UnitId) -> bool {
        self.large.contains(&unit)
    }

    pub fn size(&self, order: &[(UnitId, Part)]) -> usize {
        let units = order.iter().filter(|pair| pair.1 == Part::Declaration);
        let sizes = units.map(|unit| {
            if self.is_large(unit.0) {
                LARGE_UNIT_BYTES
            } else {
                self.sizes.get(unit.0).copied().unwrap_or(0)
            }
        });
        sizes.sum()
    }

    pub fn is_concurrent(&self, unit: UnitId) -> bool {
        self.concurrent.contains(&unit)
    }

    pub fn leaves_out(&self, caller: Span, callee: Span) -> bool {
        let home = self.homes.get(&callee.file);
        home.is_some() && home != self.homes.get(&caller.file)
    }
}
