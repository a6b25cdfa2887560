//! The backward slice of one function, from its result, its operations and what it raises.

use super::effects::{Effects, Parameters, only_reads};
use crate::{Callee, Effect, Expr, Failure, Function, Instr, Label, Switch};

pub(super) struct Slice {
    /// For each instruction, the first kept one that control gets to from there.
    pub landings: Box<[Label]>,
    /// The kept calls whose results nothing uses, from last to first.
    pub discarded: Vec<Label>,
    pub needs: Parameters,
    pub raises: bool,
}

struct Slicer<'a> {
    callees: &'a [Effects],
    landings: Vec<Label>,
    is_needed: Vec<bool>,
}

/// All jumps go forward, so one pass from the end sees each use before its definition.
pub(super) fn of(function: &Function, callees: &[Effects]) -> Slice {
    let mut slicer = Slicer {
        callees,
        landings: vec![0; function.code.len()],
        is_needed: vec![false; function.vars as usize],
    };
    let (mut raises, mut discarded) = (false, Vec::new());
    for (index, instr) in function.code.iter().enumerate().rev() {
        let label = index as Label;
        // Whether code under a handler raises decides which way control goes.
        let is_guarded = !matches!(instr, Instr::Jump(_)) && function.handler_at(label).is_some();
        let landing = slicer.bypass(label, instr).filter(|_| !is_guarded);
        slicer.landings[index] = landing.unwrap_or(label);
        if landing.is_none() {
            if matches!(instr, Instr::Call { result: Some(var), .. } if !slicer.is_needed[var.0 as usize])
            {
                discarded.push(label);
            }
            slicer.keep(instr);
        }
        let is_missing_clause = || {
            let before = index.checked_sub(1).map(|index| &function.code[index]);
            matches!(before, Some(Instr::Switch(own)) if own.failure == Failure::Crashes)
        };
        raises |= matches!(instr, Instr::Raise(_)) && !is_missing_clause();
    }
    let inputs = 0..(function.arity + function.captures) as usize;
    let needed = inputs.filter(|input| slicer.is_needed[*input]);
    Slice {
        needs: needed.fold(Parameters::default(), |all, number| {
            all | Parameters::of(number)
        }),
        landings: slicer.landings.into(),
        discarded,
        raises,
    }
}

impl Slicer<'_> {
    /// Where control lands if the instruction can be left out.
    fn bypass(&self, label: Label, instr: &Instr) -> Option<Label> {
        let is_silent = match instr {
            Instr::Jump(target) => return Some(self.landings[*target as usize]),
            Instr::Switch(switch) => return self.common_landing(switch),
            Instr::Assign(..) => true,
            Instr::Op { op, .. } => only_reads(*op),
            Instr::Call { callee, .. } => match **callee {
                Callee::Direct(id) => self.callees[id.0 as usize].are_unobservable(),
                Callee::Foreign { effect, .. } => effect != Effect::Unknown,
                Callee::Value(_) | Callee::Spread(_) => false,
            },
            Instr::Receive(_) | Instr::Return(_) | Instr::Raise(_) => false,
        };
        let is_unused = !self.is_needed[instr.result()?.0 as usize];
        (is_silent && is_unused).then(|| self.landings[label as usize + 1])
    }

    /// Where all branches meet, if they do nothing on the way and bind nothing that is needed.
    fn common_landing(&self, switch: &Switch) -> Option<Label> {
        let mut binds = false;
        for pattern in switch.clauses.iter().flat_map(|clause| &clause.patterns) {
            pattern.for_each_binding(&mut |var| binds |= self.is_needed[var.0 as usize]);
        }
        let otherwise = (switch.failure != Failure::Crashes).then_some(switch.otherwise);
        let targets = switch.clauses.iter().map(|clause| clause.target);
        let mut landings = (targets.chain(otherwise)).map(|index| self.landings[index as usize]);
        let first = landings.next()?;
        (!binds && landings.all(|landing| landing == first)).then_some(first)
    }

    fn keep(&mut self, instr: &Instr) {
        let mut need = |expr: &Expr| {
            if let Expr::Var(var) = expr {
                self.is_needed[var.0 as usize] = true;
            }
        };
        if let Instr::Call { callee, args, .. } = instr
            && let Callee::Direct(id) = **callee
        {
            let needs = self.callees[id.0 as usize].needs;
            let needed = args.iter().enumerate().filter(|pair| needs.has(pair.0));
            return needed.for_each(|(_, arg)| arg.walk(&mut need));
        }
        instr.walk_operands(&mut need);
        (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut need));
    }
}
