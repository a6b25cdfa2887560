//! Makes every mention of a function refer to the whole program.

use deadlock_model::{Callee, Expr, Function, FunctionId, Instr, Literal, ModuleId, Prim, Program};
use rayon::prelude::*;

use super::walk;
use crate::profile::named_fun;

/// `first_functions` has the id of the first function of each module.
pub(super) fn resolve(program: &mut Program, first_functions: &[u32]) {
    let take = |function: &mut Function| std::mem::take(&mut function.code);
    let mut bodies: Vec<_> = program.functions.iter_mut().map(take).collect();
    bodies
        .par_iter_mut()
        .zip(&program.functions)
        .for_each(|(code, function)| {
            let resolver = Resolver {
                program,
                module: function.module,
                first: first_functions[function.module.0 as usize],
            };
            code.iter_mut().for_each(|instr| resolver.instr(instr));
        });
    for (function, code) in program.functions.iter_mut().zip(bodies) {
        function.code = code;
    }
}

struct Resolver<'a> {
    program: &'a Program,
    module: ModuleId,
    first: u32,
}

impl Resolver<'_> {
    /// Patterns and guards mention no function.
    fn instr(&self, instr: &mut Instr) {
        if let Instr::Call { callee, args, .. } = instr {
            self.callee(callee, args.len() as u32);
        }
        walk::for_each_operand(instr, |expr| self.expr(expr));
    }

    fn callee(&self, callee: &mut Callee, arity: u32) {
        match callee {
            Callee::Direct(function) => function.0 += self.first,
            Callee::Value(_) | Callee::Spread(_) => {}
            Callee::Foreign {
                module,
                name,
                effect,
            } => match self.program.resolve(self.module, *module, *name, arity) {
                Some(function) => *callee = Callee::Direct(function),
                None => *effect = self.program.foreign.effect(*module, *name),
            },
        }
    }

    fn expr(&self, expr: &mut Expr) {
        let named = named_fun(expr);
        if let Some(function) =
            named.and_then(|entry| self.program.resolve(self.module, entry.0, entry.1, entry.2))
        {
            *expr = Expr::Closure(function, Box::default());
            return;
        }
        match expr {
            Expr::Closure(function, _) => function.0 += self.first,
            Expr::Prim(Prim::FunctionNamed, operands) if operands.len() == 3 => {
                *operands = operands[..2].into()
            }
            _ => {}
        }
        walk::parts(expr)
            .iter_mut()
            .for_each(|expr| self.expr(expr));
    }
}

/// The function that consecutive arguments `Module, Name, [Arguments...]` name.
pub(super) fn named_in(program: &Program, caller: ModuleId, args: &[Expr]) -> Option<FunctionId> {
    args.windows(3).find_map(|triple| {
        let [
            Expr::Literal(Literal::Atom(module)),
            Expr::Literal(Literal::Atom(name)),
            list,
        ] = triple
        else {
            return None;
        };
        let arity = match list {
            Expr::Literal(Literal::Nil) => 0,
            Expr::List(parts) => parts.len() - 1,
            _ => return None,
        };
        program.resolve(caller, *module, *name, arity as u32)
    })
}

/// The function that a call names, and its arguments.
pub(super) fn known_call(instr: &Instr) -> Option<(FunctionId, &[Expr])> {
    let Instr::Call { callee, args, .. } = instr else {
        return None;
    };
    match **callee {
        Callee::Direct(function) | Callee::Value(Expr::Closure(function, _)) => {
            Some((function, args))
        }
        _ => None,
    }
}
