//! Gaps that show only in a whole program: a fun that is handed to a library whose model does not run
//! it, and a call of a function that a macro would define.

use deadlock_model::{
    Callee, Effect, Expr, Function, Gap, GapKind, Instr, Prim, Program, function_name,
};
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
    let shared = &*program;
    let scanned = program
        .functions
        .par_iter()
        .filter(|function| !function.traits.library);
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
            let mut direct = args
                .iter()
                .filter(|arg| !foreign::is_collection(&module) || matches!(arg, Expr::Closure(..)));
            let called = || format!("{}/{}", function_name(&module, &name), args.len());
            let options = foreign::options_with_funs(&module, &name).and_then(|at| args.get(at..));
            let detail = if options.is_some_and(|options| hands_over_fun(function, options))
                || (may_run
                    && direct.any(|arg| hands_over_fun(function, std::slice::from_ref(arg))))
            {
                format!("The fun that is given to {} is not run.", called())
            } else if shared.foreign.incomplete.contains(&module)
                && module != shared.module(function.module).name
            {
                format!(
                    "{} is not defined, unless by a macro that is not expanded.",
                    called()
                )
            } else {
                return None;
            };
            Some(Gap {
                span: *span,
                kind: GapKind::Construct,
                detail,
            })
        })
    });
    let gaps: Vec<Gap> = gaps.collect();
    program.gaps.extend(gaps);
}
