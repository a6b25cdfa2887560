//! Where the funs come from that a function applies, as far as its text shows.

use deadlock_model::{
    Callee, Expr, Function, FunctionId, Instr, Pattern, Prim, Program, Span, Var,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Funs<'p> {
    program: &'p Program,
    applied: FxHashMap<FunctionId, Vec<usize>>,
}

impl<'p> Funs<'p> {
    pub fn new(program: &'p Program) -> Self {
        let applied = FxHashMap::default();
        Self { program, applied }
    }

    /// What an instruction applies, or hands to code that applies it.
    pub fn of_instr<'i>(&mut self, instr: &'i Instr) -> Vec<&'i Expr> {
        let (mut funs, mut handed) = (Vec::new(), Vec::new());
        if let Instr::Call { callee, args, .. } = instr {
            match &**callee {
                Callee::Value(fun) | Callee::Spread(fun) => funs.push(fun),
                Callee::Direct(id) => handed.push((*id, 0, args)),
                Callee::Foreign { .. } => {}
            }
        }
        instr.walk_operands(&mut |expr| {
            if let Expr::Closure(id, captures) = expr {
                handed.push((*id, self.program.function(*id).arity as usize, captures));
            }
        });
        for (id, first, values) in handed {
            let positions = self.applied(id).into_iter();
            funs.extend(positions.filter_map(|position| values.get(position.checked_sub(first)?)));
        }
        funs
    }

    /// Whether all that a function and its callees apply is what it is given, as it is given.
    pub fn only_applies_arguments(&mut self, id: FunctionId) -> bool {
        let (mut open, mut seen) = (vec![id], FxHashSet::default());
        while let Some(id) = open.pop() {
            let function = self.program.function(id);
            for instr in function.code.iter().filter(|_| !seen.contains(&id)) {
                let is_known =
                    |expr: &Expr| is_literal(function, expr) || position(function, expr).is_some();
                if !self.of_instr(instr).into_iter().all(is_known) {
                    return false;
                }
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    open.push(callee);
                }
                instr.walk_operands(&mut |expr| {
                    if let Expr::Closure(closure, _) = expr {
                        open.push(*closure);
                    }
                });
            }
            seen.insert(id);
        }
        true
    }

    /// The positions among its parameters and captures that a function applies.
    pub fn applied(&mut self, id: FunctionId) -> Vec<usize> {
        let function = self.program.function(id);
        if let Some(known) = self.applied.get(&id) {
            return known.clone();
        }
        self.applied.insert(id, Vec::new());
        let mut positions = Vec::new();
        for instr in &function.code {
            let funs = stacker::maybe_grow(64 << 10, 1 << 20, || self.of_instr(instr));
            positions.extend(funs.into_iter().filter_map(|fun| position(function, fun)));
        }
        positions.sort_unstable();
        positions.dedup();
        self.applied.insert(id, positions.clone());
        positions
    }
}

/// What a variable that is set once stands for, through any other such variables.
fn origin<'f>(function: &'f Function, expr: &'f Expr) -> &'f Expr {
    let Expr::Var(var) = expr else { return expr };
    let mut values = function.code.iter().flat_map(|instr| match instr {
        Instr::Assign(other, value) if other == var => vec![Some(value)],
        Instr::Switch(switch) => {
            let bindings = switch
                .clauses
                .iter()
                .flat_map(|clause| clause.patterns.iter().zip(&switch.subjects));
            bindings
                .filter(|binding| *binding.0 == Pattern::Bind(*var))
                .map(|binding| Some(binding.1))
                .collect()
        }
        _ if instr.result() == Some(*var) => vec![None],
        _ => Vec::new(),
    });
    match (values.next(), values.next()) {
        // Code has no loops, so a value comes from a variable that was set before.
        (Some(Some(value)), None) if value != expr => origin(function, value),
        _ => expr,
    }
}

/// Of the parameter or the capture that it is.
pub(super) fn position(function: &Function, expr: &Expr) -> Option<usize> {
    match origin(function, expr) {
        Expr::Var(Var(number)) if *number < function.arity + function.captures => {
            Some(*number as usize)
        }
        _ => None,
    }
}

/// Whether it is a fun that the function itself writes.
pub(super) fn is_literal(function: &Function, expr: &Expr) -> bool {
    matches!(origin(function, expr), Expr::Closure(..))
}

/// Whether a gap can only be that library code is given a fun which the function writes. The text
/// of such a fun is there to be read.
pub(super) fn explains(function: &Function, gap: Span) -> bool {
    let (mut has_fun, mut has_other) = (false, false);
    for instr in &function.code {
        instr.walk_operands(&mut |expr| {
            has_fun |= matches!(expr, Expr::Closure(..));
            has_other |= matches!(expr, Expr::Unknown | Expr::Prim(Prim::FunctionNamed, _));
        });
    }
    let is_the_call = |(instr, span): (&Instr, &Span)| {
        *span == gap
            && matches!(instr, Instr::Call { callee, .. } if matches!(**callee, Callee::Foreign { .. }))
    };

    has_fun && !has_other && function.code.iter().zip(&function.spans).any(is_the_call)
}
