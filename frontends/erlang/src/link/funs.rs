//! A fun that is handed to a library is run by its model, or else is a gap.

use deadlock_model::{Callee, Effect, Expr, Function, Gap, GapKind, Instr, Prim, Program};
use rayon::prelude::*;

use crate::foreign;

/// Whether an argument holds a fun that is written in the caller.
pub(super) fn hands_over_fun(caller: &Function, args: &[Expr]) -> bool {
    const MAX_ASSIGNMENTS: u32 = 3;
    args.iter()
        .any(|arg| holds_fun(caller, arg, MAX_ASSIGNMENTS))
}

fn holds_fun(caller: &Function, expr: &Expr, depth: u32) -> bool {
    match expr {
        Expr::Closure(..) => true,
        // OTP's own filters wait for nothing.
        Expr::Prim(Prim::FunctionNamed, parts) => {
            !matches!(&parts[0], Expr::Literal(deadlock_model::Literal::Atom(own)) if *own == "logger_filters")
        }
        Expr::Tuple(parts) | Expr::List(parts) | Expr::Map(parts) => {
            parts.iter().any(|part| holds_fun(caller, part, depth))
        }
        Expr::Var(var) if depth > 0 => caller.code.iter().any(|instr| {
            matches!(instr, Instr::Assign(own, value) if own == var && holds_fun(caller, value, depth - 1))
        }),
        _ => false,
    }
}

/// Code that may do anything is a doubt already, and needs no gap.
pub(super) fn add_gaps(program: &mut Program) {
    let scanned = program
        .functions
        .par_iter()
        .filter(|own| !own.traits.library);
    let gaps = scanned.flat_map_iter(|function| {
        let places = function.code.iter().zip(&function.spans);
        places.filter_map(move |(instr, span)| {
            let Instr::Call { callee, args, .. } = instr else {
                return None;
            };
            let Callee::Foreign {
                module,
                name,
                effect,
            } = **callee
            else {
                return None;
            };
            let may_run = effect != Effect::Unknown && foreign::may_run_funs(&module, &name);
            let direct = || {
                args.iter().filter(|own| {
                    !foreign::is_collection(&module) || matches!(own, Expr::Closure(..))
                })
            };
            (may_run && direct().any(|arg| hands_over_fun(function, std::slice::from_ref(arg))))
                .then(|| Gap {
                    span: *span,
                    kind: GapKind::Construct,
                    detail: format!(
                        "The fun that is given to {module}:{name}/{} is not run.",
                        args.len()
                    ),
                })
        })
    });
    let gaps: Vec<Gap> = gaps.collect();
    program.gaps.extend(gaps);
}
