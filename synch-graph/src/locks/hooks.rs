//! Which subprograms a variable may hold, whenever and by whomever they are stored.

use deadlock_model::locking::{Action, Callee, Locking, RoutineId, Term, VariableId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Contents {
    pub routines: Vec<RoutineId>,
    /// A client can store a subprogram of its own.
    pub is_open: bool,
}

pub(super) struct Hooks(FxHashMap<VariableId, Contents>);

impl Hooks {
    pub fn of(locking: &Locking) -> Self {
        // `None` is a client's subprogram.
        let mut open: Vec<(VariableId, Option<RoutineId>)> = Vec::new();
        let mut copies: FxHashMap<VariableId, Vec<VariableId>> = FxHashMap::default();
        let is_code = |variable: VariableId| locking.variable(variable).is_code;
        let mut flow = |value: &Term, target: VariableId| match value {
            _ if !is_code(target) => {}
            Term::Routine(id) => open.push((target, Some(*id))),
            Term::Read(path) => copies.entry(path.variable()).or_default().push(target),
            _ => {}
        };
        for routine in &locking.routines {
            for step in &routine.steps {
                if let Action::Assign(target, value) = &step.action {
                    flow(value, target.variable());
                }
            }
            for call in routine.calls() {
                let callees = match &call.callee {
                    Callee::Direct(id) | Callee::Protected(_, id) => std::slice::from_ref(id),
                    Callee::Dispatch(id) => &locking.dispatches[id.0 as usize].targets,
                    _ => &[],
                };
                for callee in callees.iter().map(|routine| locking.routine(*routine)) {
                    for (argument, parameter) in call.arguments.iter().zip(&callee.parameters) {
                        flow(argument, *parameter);
                    }
                    if let Some((given, target)) = callee.result.zip(call.result) {
                        flow(&super::execution::cell(given), target);
                    }
                }
            }
        }
        let visible = locking.routines.iter().filter(|routine| routine.is_visible);
        let parameters = visible.flat_map(|routine| routine.parameters.iter().copied());
        let variables = (0..locking.variables.len() as u32).map(VariableId);
        let variables = variables.filter(|variable| locking.variable(*variable).is_visible);
        open.extend(
            (parameters
                .chain(variables)
                .filter(|variable| is_code(*variable)))
            .map(|variable| (variable, None)),
        );
        let mut all: FxHashMap<VariableId, Contents> = FxHashMap::default();
        while let Some((variable, routine)) = open.pop() {
            let own = all.entry(variable).or_default();
            match routine {
                Some(id) if !own.routines.contains(&id) => own.routines.push(id),
                None if !own.is_open => own.is_open = true,
                _ => continue,
            }
            let next = copies.get(&variable).into_iter().flatten();
            open.extend(next.map(|variable| (*variable, routine)));
        }
        Self(all)
    }

    pub fn contents(&self, variable: VariableId) -> Option<&Contents> {
        self.0.get(&variable)
    }
}
