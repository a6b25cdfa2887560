//! What the analyses rely on in code without backward jumps, for code that comes from a file.

use std::collections::BTreeSet;

use crate::bounds::MAX_VARS;
use crate::{Callee, Expr, Function, FunctionId, Instr, Label, SourceFile, Var};

impl Function {
    /// Says which rule it breaks. Its spans and calls count in these files and functions.
    pub fn check(&self, files: &[SourceFile], functions: &[Function]) -> Result<(), &'static str> {
        let is_in_text = |span: &crate::Span| {
            let file = files.get(span.file.0 as usize);
            file.is_some_and(|file| {
                file.text
                    .get(span.start as usize..span.end as usize)
                    .is_some()
            })
        };
        require(!self.code.is_empty(), "it has no code")?;
        require(self.code.len() == self.spans.len(), "a place is missing")?;
        require(self.spans.iter().all(is_in_text), "a place is in no file")?;
        let inputs = self.arity.saturating_add(self.captures);
        require(
            inputs <= self.vars && self.vars <= MAX_VARS,
            "it has too many variables",
        )?;

        let function = |id: &FunctionId| functions.get(id.0 as usize);
        let mut set_before: Vec<Option<BTreeSet<Var>>> = vec![None; self.code.len()];
        set_before[0] = Some((0..inputs).map(Var).collect());
        for (label, instr) in self.code.iter().enumerate() {
            let set = set_before[label].take().ok_or("some code is unreachable")?;
            let mut go = |target: Label, mut set: BTreeSet<Var>, new: Option<Var>| {
                set.extend(new);
                let is_declared = set.last().is_none_or(|var| var.0 < self.vars);
                require(is_declared, "a variable is not declared")?;
                let entry = set_before.get_mut(target as usize);
                let entry = entry.filter(|_| target as usize > label);
                let entry = entry.ok_or("a jump does not go forward")?;
                (entry.get_or_insert_with(|| set.clone())).retain(|var| set.contains(var));
                Ok::<_, &str>(())
            };
            let mut is_sound = true;
            let mut read = |expr: &Expr, set: &BTreeSet<Var>| {
                is_sound &= match expr {
                    Expr::Var(var) => set.contains(var),
                    Expr::Closure(id, captures) => function(id)
                        .is_some_and(|function| function.captures as usize == captures.len()),
                    Expr::List(parts) => !parts.is_empty(),
                    Expr::Map(parts) => parts.len() % 2 == 0,
                    _ => true,
                }
            };
            instr.walk_operands(&mut |expr| read(expr, &set));
            for clause in instr.clauses() {
                let subjects = match instr {
                    Instr::Switch(switch) => switch.subjects.len(),
                    _ => 1,
                };
                require(
                    clause.patterns.len() == subjects,
                    "a pattern has no subject",
                )?;
                let mut set = set.clone();
                for pattern in &clause.patterns {
                    pattern.for_each_binding(&mut |var| _ = set.insert(var));
                }
                clause.walk_exprs(&mut |expr| read(expr, &set));
                go(clause.target, set, None)?;
            }
            require(is_sound, "an expression is malformed")?;
            let handler = self.handler_at(label as Label);
            if let Some(handler) = handler {
                go(handler.target, set.clone(), Some(handler.exception))?;
            }
            if let Instr::Call { callee, args, .. } = instr {
                let is_caught = instr.result().is_none() && handler.is_some();
                require(!is_caught, "a handler covers a tail call")?;
                let fits = match &**callee {
                    Callee::Direct(id) => {
                        function(id).is_some_and(|function| function.arity as usize == args.len())
                    }
                    Callee::Spread(_) => args.len() == 1,
                    _ => true,
                };
                require(fits, "a call does not fit its function")?;
            }
            let next = match instr {
                Instr::Jump(target) => Some(*target),
                Instr::Switch(switch) => Some(switch.otherwise),
                Instr::Receive(receive) => receive.timeout.as_ref().map(|timeout| timeout.target),
                _ => instr.result().map(|_| label as Label + 1),
            };
            if let Some(next) = next {
                go(next, set, instr.result())?;
            }
        }
        Ok(())
    }
}

fn require(holds: bool, complaint: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(complaint)
}
