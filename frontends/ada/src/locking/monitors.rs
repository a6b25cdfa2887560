//! The types whose operations can make a caller wait. Which of them are locks is learned later.

use deadlock_model::locking::{
    Action, Monitor, MonitorId, Path, Routine, RoutineId, Selector, Term, VariableId,
};

use super::{Builder, Job};
use crate::semantics::{Meaning, ObjectId, Placed, Role, Shape, TypeId, Want};

impl<'a> Builder<'_, 'a> {
    /// Objects of a protected type behave alike if their components start alike.
    pub(super) fn monitor(&mut self, ty: TypeId) -> MonitorId {
        let (root, initial) = (self.names.root(ty), self.first_values(ty));
        if let Some(known) = self.monitors.get(&(root, initial.clone())) {
            return *known;
        }
        // What an interrupt opens is a signal, and no lock.
        let is_signal = (self.names.operations(root).into_iter())
            .any(|subprogram| self.names.handles_interrupts(subprogram));
        let subs = self
            .names
            .visible_operations(root)
            .into_iter()
            .filter(|_| !is_signal);
        let operations = subs.map(|sub| self.request(Job::Sub(sub))).collect();
        let id = MonitorId(self.locking.monitors.len() as u32);
        self.monitors.insert((root, initial.clone()), id);
        self.locking.monitors.push(Monitor {
            operations,
            initial,
            is_protected: true,
        });
        id
    }

    fn first_values(&mut self, ty: TypeId) -> Vec<(VariableId, i64)> {
        let (given, mut known) = (self.names.discriminant_values(ty), Vec::new());
        for field in self.names.fields(ty) {
            let own = given.iter().find(|pair| pair.0 == field).map(|pair| pair.1);
            let value = match own.or(self.names[field].initial) {
                Some(value) => self.first_value(value, &known),
                // Where the constraint is out of sight, it is taken for that of a mutex.
                None if self.names[field].role == Role::Discriminant => Some(1),
                None => {
                    let ty = self.names.object_type(field);
                    let is_pointer = matches!(self.names.shape(ty), Shape::Access(_));
                    (is_pointer || self.names.default_value(ty).is_some()).then_some(0)
                }
            };
            known.extend(value.map(|value| (field, value)));
        }
        let variable = |(field, value)| (self.variable(field), value);
        known.into_iter().map(variable).collect()
    }

    fn first_value(&mut self, value: Placed<'a>, known: &[(ObjectId, i64)]) -> Option<i64> {
        match self.names.meaning(value, Want::ANY) {
            Meaning::Object(object) if self.names[object].role == Role::Discriminant => known
                .iter()
                .find(|pair| pair.0 == object)
                .map(|pair| pair.1),
            _ if value.node.kind == crate::syntax::Kind::PrimaryNull => Some(0),
            _ => self.names.static_integer(value),
        }
    }

    /// A record is a monitor if one of its operations waits in a loop for a component to change.
    pub(super) fn add_record_monitors(&mut self) {
        let mut groups: Vec<(TypeId, RoutineId)> = Vec::new();
        for index in 0..self.locking.routines.len() {
            if let Job::Sub(sub) = self.jobs[index]
                && self.names.owner(sub).is_none()
                && let Some(first) = self.names.profile(sub).parameters.first()
            {
                let ty = self.names.designated_or_self(first.ty);
                let ty = self.names.base(ty);
                let home = self.names.declaration_of(ty).map(|placed| placed.env.scope);
                if home == Some(self.names[sub].declaration.env.scope)
                    && matches!(self.names.shape(ty), Shape::Record)
                {
                    groups.push((ty, RoutineId(index as u32)));
                }
            }
        }
        groups.sort_unstable();
        for group in groups.chunk_by(|a, b| a.0 == b.0) {
            let mut operations = Vec::from_iter(group.iter().map(|pair| pair.1));
            let awaited = operations
                .iter()
                .flat_map(|routine| awaited_components(self.locking.routine(*routine)));
            let awaited = Vec::from_iter(awaited);
            if awaited.is_empty() {
                continue;
            }
            let mut initial = self.first_values(group[0].0);
            for routine in &operations {
                self.add_constructed_values(self.locking.routine(*routine), &mut initial);
            }
            operations.retain(|routine| uses_any(self.locking.routine(*routine), &awaited));
            self.locking.monitors.push(Monitor {
                operations,
                initial,
                is_protected: false,
            });
        }
    }

    /// What a routine stores in the object that it has just made.
    fn add_constructed_values(&self, routine: &Routine, initial: &mut Vec<(VariableId, i64)>) {
        let mut is_new = false;
        for step in &routine.steps {
            if let Action::Assign(target, value) = &step.action
                && routine.parameters.first() == Some(&target.root)
            {
                match (&target.selectors[..], value) {
                    ([], Term::Unknown) => is_new = true,
                    ([Selector::Field(field)], Term::Int(value))
                        if is_new && initial.iter().all(|pair| pair.0 != *field) =>
                    {
                        initial.push((*field, *value))
                    }
                    _ => {}
                }
            }
        }
    }
}

fn uses_any(routine: &Routine, components: &[VariableId]) -> bool {
    let is_one = |path: &Path| components.contains(&path.variable());
    routine.steps.iter().any(|step| match &step.action {
        Action::Assign(target, _) => is_one(target),
        Action::Unless(test, _) => test.paths().iter().any(is_one),
        _ => false,
    })
}

/// Those of its object that decide whether it leaves a loop which cannot change them itself.
fn awaited_components(routine: &Routine) -> Vec<VariableId> {
    let Some(object) = routine
        .parameters
        .first()
        .map(|variable| Path::of(*variable))
    else {
        return Vec::new();
    };
    let mut awaited = Vec::new();
    for (head, step) in routine.steps.iter().enumerate() {
        let Action::Loop(end) = step.action else {
            continue;
        };
        let actions = || {
            routine.steps[head..end as usize]
                .iter()
                .map(|step| &step.action)
        };
        let tested = actions().find_map(|action| match action {
            Action::Unless(test, _) => Some(test.paths()),
            _ => None,
        });
        let mut tested = tested.unwrap_or_default();
        tested.retain(|path| path.starts_with(&object) && path.selectors.len() == 1);
        let changes = |action: &Action| match action {
            Action::Assign(target, _) => tested.contains(target),
            Action::Call(call) => {
                !call.is_debug
                    && call
                        .arguments
                        .iter()
                        .any(|term| term.path() == Some(&object))
            }
            _ => false,
        };
        if !actions().any(changes) {
            awaited.extend(tested.iter().map(Path::variable));
        }
    }
    awaited
}
