//! Traversals of code that several analyses need.

use smallvec::SmallVec;

use crate::{Callee, Clause, Expr, Function, Instr, Label, Literal, Name, Pattern, Var};

impl Expr {
    pub fn as_atom(&self) -> Option<Name> {
        match self {
            Self::Literal(Literal::Atom(name)) => Some(*name),
            _ => None,
        }
    }

    /// Visits this expression and all inside it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        if let Self::Tuple(parts)
        | Self::List(parts)
        | Self::Map(parts)
        | Self::Closure(_, parts)
        | Self::Prim(_, parts) = self
        {
            parts.iter().for_each(|part| part.walk(visit));
        }
    }
}

impl Pattern {
    /// The atom that it is, or the first that its tuple holds.
    pub fn tag(&self) -> Option<Name> {
        match self {
            Self::Equal(Expr::Literal(Literal::Atom(name))) => Some(*name),
            Self::Tuple(parts) | Self::All(parts) => parts.iter().find_map(Self::tag),
            _ => None,
        }
    }

    /// Visits the expressions that the pattern evaluates, and all inside them.
    pub fn walk_exprs<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        match self {
            Self::Any | Self::Bind(_) => {}
            Self::Equal(expr) => expr.walk(visit),
            Self::Tuple(parts) | Self::List(parts) | Self::All(parts) => {
                parts.iter().for_each(|part| part.walk_exprs(visit))
            }
            Self::Map(entries) => {
                for (key, pattern) in entries {
                    key.walk(visit);
                    pattern.walk_exprs(visit);
                }
            }
            Self::Bytes(segments) => {
                for segment in segments {
                    segment.bits.iter().for_each(|bits| bits.walk(visit));
                    segment.pattern.walk_exprs(visit);
                }
            }
        }
    }

    pub fn for_each_binding(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Any | Self::Equal(_) => {}
            Self::Bind(var) => visit(*var),
            Self::Tuple(parts) | Self::List(parts) | Self::All(parts) => {
                parts.iter().for_each(|part| part.for_each_binding(visit))
            }
            Self::Map(entries) => entries
                .iter()
                .for_each(|(_, pattern)| pattern.for_each_binding(visit)),
            Self::Bytes(segments) => segments
                .iter()
                .for_each(|segment| segment.pattern.for_each_binding(visit)),
        }
    }
}

impl Clause {
    pub fn walk_exprs<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        self.patterns
            .iter()
            .for_each(|pattern| pattern.walk_exprs(visit));
        self.guards.iter().for_each(|guard| guard.walk(visit));
    }
}

impl Instr {
    pub fn clauses(&self) -> &[Clause] {
        match self {
            Self::Switch(switch) => &switch.clauses,
            Self::Receive(receive) => &receive.clauses,
            _ => &[],
        }
    }

    /// Visits each label that it can jump to.
    pub fn for_each_target(&mut self, mut visit: impl FnMut(&mut Label)) {
        let (clauses, last) = match self {
            Self::Jump(target) => return visit(target),
            Self::Switch(switch) => (&mut switch.clauses, Some(&mut switch.otherwise)),
            Self::Receive(receive) => (
                &mut receive.clauses,
                receive.timeout.as_mut().map(|timeout| &mut timeout.target),
            ),
            _ => return,
        };
        clauses
            .iter_mut()
            .map(|clause| &mut clause.target)
            .chain(last)
            .for_each(visit);
    }

    /// Visits every expression of the instruction outside its clauses, and all inside them.
    pub fn walk_operands<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        match self {
            Self::Jump(_) => {}
            Self::Assign(_, expr) | Self::Return(expr) | Self::Raise(expr) => expr.walk(visit),
            Self::Switch(switch) => switch
                .subjects
                .iter()
                .for_each(|subject| subject.walk(visit)),
            Self::Op { args, .. } => args.iter().for_each(|arg| arg.walk(visit)),
            Self::Receive(receive) => receive
                .timeout
                .iter()
                .for_each(|timeout| timeout.after.walk(visit)),
            Self::Call { callee, args, .. } => {
                if let Callee::Value(function) | Callee::Spread(function) = &**callee {
                    function.walk(visit);
                }
                args.iter().for_each(|arg| arg.walk(visit));
            }
        }
    }

    /// The variable that it sets, outside its clauses.
    pub fn result(&self) -> Option<Var> {
        match self {
            Self::Assign(var, _) | Self::Op { result: var, .. } => Some(*var),
            Self::Call { result, .. } => *result,
            _ => None,
        }
    }
}

impl Function {
    /// Where control can go from an instruction, its handler included.
    pub fn successors(&self, label: Label) -> SmallVec<[Label; 4]> {
        let instr = &self.code[label as usize];
        let mut next: SmallVec<_> = instr.clauses().iter().map(|clause| clause.target).collect();
        next.extend(match instr {
            Instr::Jump(target) => Some(*target),
            Instr::Switch(switch) => Some(switch.otherwise),
            Instr::Receive(receive) => receive.timeout.as_ref().map(|timeout| timeout.target),
            _ => instr.result().map(|_| label + 1),
        });
        next.extend(self.handler_at(label).map(|handler| handler.target));
        next.retain(|label| (*label as usize) < self.code.len());
        next
    }

    /// Whether a backward jump can bring control to this instruction again.
    pub fn is_in_loop(&self, label: Label) -> bool {
        let mut later = self.code[label as usize..].iter();
        later.any(|instr| matches!(instr, Instr::Jump(target) if *target <= label))
    }

    /// The instructions from which control can get to one of `ends` without a backward jump.
    pub fn leading_to(&self, ends: &[Label]) -> Vec<Label> {
        let mut leads = vec![false; self.code.len()];
        ends.iter().for_each(|end| leads[*end as usize] = true);
        let labels = 0..=ends.iter().copied().max().unwrap_or(0);
        for label in labels.clone().rev() {
            leads[label as usize] |=
                (self.successors(label).iter()).any(|next| leads[*next as usize]);
        }
        labels.filter(|label| leads[*label as usize]).collect()
    }

    /// For each instruction, whether control can get there from one of `starts`.
    pub fn reachable_from(&self, starts: &[Label]) -> Vec<bool> {
        let mut reached = vec![false; self.code.len()];
        starts
            .iter()
            .for_each(|start| reached[*start as usize] = true);
        for label in 0..self.code.len() {
            if reached[label] {
                self.successors(label as Label)
                    .iter()
                    .for_each(|next| reached[*next as usize] = true);
            }
        }
        reached
    }
}
