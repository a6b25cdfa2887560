//! The end of an object with tasks. No client can call it after its `Finalize`, so nothing ends the
//! wait of a task that this has failed to stop.

use deadlock_model::{Extent, Function, System};

use super::clients::Library;
use super::code::{NIL, int};
use super::systems::Plan;
use super::{Job, Lowerer};
use crate::semantics::TypeId;

impl<'a> Lowerer<'a> {
    /// One system for each operation on a controlled object with tasks.
    pub(super) fn lifetimes(&mut self, plan: &mut Plan<'a>, library: &Library) -> Vec<System> {
        let mut systems = Vec::new();
        for operation in &library.operations {
            let objects = self.shared.get(operation).map_or(&[][..], Vec::as_slice);
            let [object] = objects else { continue };
            let Job::Shared(ty, _) = self.jobs[object.0 as usize] else {
                continue;
            };
            let order = plan.order(&[library.unit], &self.components);
            if !self.stops_its_tasks(ty) || self.extent_of(plan, &order) != Extent::Whole {
                continue;
            }
            let own = [
                Job::Sample(ty),
                self.jobs[operation.0 as usize],
                Job::Release(ty),
            ];
            let end = Job::Shutdown(library.unit);
            own.into_iter()
                .chain([end])
                .for_each(|job| _ = self.request(job));
            let steps = [&self.elaboration(plan, &order), &library.instance, &own[..]].concat();
            let at = self.names.units.all[library.unit].node.declared();
            let start = plan.add("a client".into(), at, steps, vec![end]);
            systems.push(System {
                start: self.request(start),
                operations: Vec::new(),
                extent: Extent::Lifetime,
                shortcut: None,
                rescues: Vec::new(),
                size: self.components.size(&order),
            });
        }
        systems
    }

    /// Whether it has tasks, and a `Finalize` that may be meant to end them.
    pub(super) fn stops_its_tasks(&mut self, ty: TypeId) -> bool {
        self.names.is_controlled(ty) && self.names.contents(ty).tasks
    }

    pub(super) fn release(&mut self, ty: TypeId) -> Function {
        let declaration = self
            .names
            .declaration_of(ty)
            .expect("only a declared type has tasks");
        let name = declaration.node.part(0);
        let header = self.visible_header(self.names.text(name).into(), name);
        self.function(header, |this, _| {
            // Its components would be finalized only once its tasks have ended.
            this.call_controlled(&this.shared_place(ty, int(1)), ty, "finalize");
            NIL
        })
    }
}
