//! What the model asks of every function.

use std::collections::BTreeSet;

use deadlock_model::{Callee, Expr, Function, Instr, Label, Program, Var};

pub fn check(program: &Program) {
    for function in &program.functions {
        let name = format!("{}:{}", program.module(function.module).name, function.name);
        assert_eq!(function.code.len(), function.spans.len(), "{name}");
        for span in &function.spans {
            let text = &program.files[span.file.0 as usize].text;
            assert!(
                text.get(span.start as usize..span.end as usize).is_some(),
                "{name}: {span:?}"
            );
        }
        check_flow(program, function, &name);
    }
}

/// Every instruction is reached by forward jumps, and reads only variables that are set.
fn check_flow(program: &Program, function: &Function, name: &str) {
    let mut set_before: Vec<Option<BTreeSet<Var>>> = vec![None; function.code.len()];
    set_before[0] = Some((0..function.arity + function.captures).map(Var).collect());
    for (label, instr) in function.code.iter().enumerate() {
        let set = set_before[label]
            .take()
            .unwrap_or_else(|| panic!("{name}: {label} is unreachable"));
        let mut go = |target: Label, mut set: BTreeSet<Var>, new: Option<Var>| {
            assert!(target as usize > label, "{name}: {label} jumps back");
            set.extend(new);
            assert!(set.last().is_none_or(|var| var.0 < function.vars), "{name}");
            let entry = set_before[target as usize].get_or_insert_with(|| set.clone());
            entry.retain(|var| set.contains(var));
        };
        let read = |expr: &Expr, set: &BTreeSet<Var>| match expr {
            Expr::Var(var) => assert!(set.contains(var), "{name}: {label} reads {var:?}"),
            Expr::Closure(id, captures) => assert_eq!(
                program.function(*id).captures as usize,
                captures.len(),
                "{name}"
            ),
            _ => {}
        };
        instr.walk_operands(&mut |expr| read(expr, &set));
        for clause in instr.clauses() {
            let mut set = set.clone();
            for pattern in &clause.patterns {
                pattern.for_each_binding(&mut |var| _ = set.insert(var));
            }
            clause.walk_exprs(&mut |expr| read(expr, &set));
            go(clause.target, set, None);
        }
        let handler = function.handler_at(label as Label);
        if let Some(handler) = handler {
            go(handler.target, set.clone(), Some(handler.exception));
        }
        if let Instr::Call {
            result,
            callee,
            args,
        } = instr
        {
            assert!(
                result.is_some() || handler.is_none(),
                "{name}: a handler covers a tail call"
            );
            if let Callee::Direct(id) = **callee {
                assert_eq!(program.function(id).arity as usize, args.len(), "{name}");
            }
        }
        let next = match instr {
            Instr::Jump(target) => Some(*target),
            Instr::Switch(switch) => Some(switch.otherwise),
            Instr::Receive(receive) => receive.timeout.as_ref().map(|timeout| timeout.target),
            _ => instr.result().map(|_| label as Label + 1),
        };
        if let Some(next) = next {
            go(next, set, instr.result());
        }
    }
}
