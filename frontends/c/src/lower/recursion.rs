//! A function that ends by calling itself is a loop, and may be a spin loop.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Label, Var};

use super::code::Code;

/// Turns such calls into jumps to `head`. The function must have no locals in memory.
pub(super) fn loop_tail_calls(code: &mut Code, own: FunctionId, head: Label, is_void: bool) {
    for position in 0..code.instrs().len() {
        let Instr::Call {
            result: Some(result),
            callee,
            args,
        } = &code.instrs()[position]
        else {
            continue;
        };
        let is_tail = returned(code, position + 1)
            .is_some_and(|value| is_void || *value == Expr::Var(*result));
        if !is_tail || !matches!(**callee, Callee::Direct(id) if id == own) {
            continue;
        }
        let (arguments, again) = (args.clone(), code.label());
        code.span = code.spans()[position];
        code.reserve_used_vars();
        code.replace(position, Instr::Jump(again));
        // One argument may use the parameter that another replaces.
        let copies: Vec<_> = arguments
            .into_iter()
            .map(|argument| code.copy(argument))
            .collect();
        for (parameter, copy) in (0..).zip(copies) {
            code.assign(Var(parameter), copy);
        }
        code.jump(head);
    }
}

/// What the code returns, if from this position it does nothing else.
fn returned(code: &Code, position: usize) -> Option<&Expr> {
    match code.instrs().get(position)? {
        Instr::Return(value) => Some(value),
        Instr::Jump(label) if code.position_of(*label) > position => {
            returned(code, code.position_of(*label))
        }
        _ => None,
    }
}
