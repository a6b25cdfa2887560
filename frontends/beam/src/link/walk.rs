//! Traversals that change code.

use deadlock_model::{Callee, Expr, Instr};

/// Visits the expressions of an instruction outside its clauses.
pub(super) fn for_each_operand(instr: &mut Instr, mut visit: impl FnMut(&mut Expr)) {
    match instr {
        Instr::Jump(_) => {}
        Instr::Assign(_, expr) | Instr::Return(expr) | Instr::Raise(expr) => visit(expr),
        Instr::Switch(switch) => switch.subjects.iter_mut().for_each(visit),
        Instr::Op { args, .. } => args.iter_mut().for_each(visit),
        Instr::Receive(receive) => {
            (receive.timeout.iter_mut()).for_each(|timeout| visit(&mut timeout.after))
        }
        Instr::Call { callee, args, .. } => {
            if let Callee::Value(function) | Callee::Spread(function) = &mut **callee {
                visit(function);
            }
            args.iter_mut().for_each(visit);
        }
    }
}

pub(super) fn parts(expr: &mut Expr) -> &mut [Expr] {
    match expr {
        Expr::Literal(_) | Expr::Var(_) | Expr::Unknown => &mut [],
        Expr::Tuple(parts)
        | Expr::List(parts)
        | Expr::Map(parts)
        | Expr::Closure(_, parts)
        | Expr::Prim(_, parts) => parts,
    }
}
