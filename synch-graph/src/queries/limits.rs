//! Whether the caller of a library function can give its wait a timeout.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Program, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Limit, PointId, SynchGraph};

/// For each function, the parameters on which a timeout in it may depend.
type Known = FxHashMap<FunctionId, Vec<usize>>;

impl SynchGraph<'_> {
    /// As the point has it, but impossible if the function that user code calls takes no timeout,
    /// and neither does one of that name with other parameters.
    pub fn limit(&self, id: PointId) -> Limit {
        let (program, point) = (self.program, self.point(id));
        if point.limit == Limit::Absent
            && self.skeleton.is_some()
            && let Some(Instr::Call { callee, .. }) = point.blame.map(|site| program.instr(site))
            && let Callee::Direct(callee) = **callee
        {
            let (function, mut known) = (program.function(callee), Known::default());
            let exports = program.module(function.module).exports.iter();
            let mut namesakes = exports.filter(|pair| pair.0.0 == function.name);
            if namesakes
                .all(|namesake| timeout_parameters(program, *namesake.1, &mut known).is_empty())
            {
                return Limit::Impossible;
            }
        }
        point.limit
    }
}

fn timeout_parameters(program: &Program, id: FunctionId, known: &mut Known) -> Vec<usize> {
    if let Some(parameters) = known.get(&id) {
        return parameters.clone();
    }
    known.insert(id, Vec::new());
    let (function, mut needed) = (program.function(id), FxHashSet::<Var>::default());
    // No jump goes backward, so one pass from the end sees every use before its definition.
    for instr in function.code.iter().rev() {
        let is_needed = instr.result().is_some_and(|var| needed.contains(&var));
        let mut subjects = Vec::new();
        if let Instr::Switch(switch) = instr {
            let matches = switch
                .clauses
                .iter()
                .flat_map(|clause| clause.patterns.iter().zip(&switch.subjects));
            for (pattern, subject) in matches {
                pattern.for_each_binding(&mut |var| {
                    subjects.extend(needed.contains(&var).then_some(subject))
                });
            }
        }
        let mut note = |expr: &Expr| {
            if let Expr::Var(var) = expr {
                needed.insert(*var);
            }
        };
        match instr {
            Instr::Op { op, args, .. } if op.waits() => {
                args.last().iter().for_each(|arg| arg.walk(&mut note))
            }
            Instr::Receive(receive) => receive
                .timeout
                .iter()
                .for_each(|timeout| timeout.after.walk(&mut note)),
            Instr::Switch(_) => subjects.iter().for_each(|subject| subject.walk(&mut note)),
            _ if is_needed => instr.walk_operands(&mut note),
            Instr::Call { callee, args, .. } if let Callee::Direct(callee) = **callee => {
                let parameters = timeout_parameters(program, callee, known);
                parameters
                    .iter()
                    .for_each(|parameter| args[*parameter].walk(&mut note));
            }
            _ => {}
        }
    }
    let parameters = (0..function.arity).filter(|number| needed.contains(&Var(*number)));
    let parameters = Vec::from_iter(parameters.map(|parameter| parameter as usize));
    known.insert(id, parameters.clone());
    parameters
}
