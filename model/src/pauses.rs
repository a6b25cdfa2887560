//! The pauses through which a claim sees where a process is.

use std::ops::Range;

use crate::{Expr, Function, Instr, Label, Literal, Name, Op, Var};

impl Function {
    /// The code of each statement with this label, from the pause before it.
    pub fn labelled(&self, name: Name) -> Vec<Range<Label>> {
        let (mut ranges, mut starts) = (Vec::new(), Vec::new());
        for (label, instr) in (0..).zip(&self.code) {
            match pause_operands(instr) {
                Some([Expr::Literal(Literal::Atom(other))]) if *other == name => starts.push(label),
                Some([Expr::Literal(Literal::Atom(other)), _]) if *other == name => {
                    ranges.extend(starts.pop().map(|start| start..label))
                }
                _ => {}
            }
        }
        ranges
    }

    /// All code but the pauses that [`Self::add_pauses`] has put before the ways out.
    pub fn interior(&self) -> Vec<Range<Label>> {
        let is_exit = |(label, instr): &(Label, &Instr)| {
            *label > 0 && pause_operands(instr).is_some_and(<[Expr]>::is_empty)
        };
        let exits = (0..).zip(&self.code).filter(is_exit).map(|pair| pair.0);
        let mut start = 0;
        (exits.chain([self.code.len() as Label]))
            .map(|end| std::mem::replace(&mut start, end + 1)..end)
            .collect()
    }

    /// Makes it pause as it starts, and before each of these instructions, which are sorted.
    pub fn add_pauses(&mut self, exits: &[Label]) {
        let pause = Instr::Op {
            result: Var(self.vars),
            op: Op::Pause,
            args: Box::default(),
        };
        self.vars += 1;
        let shift =
            |label: &mut Label| *label += 1 + exits.partition_point(|exit| exit < label) as Label;
        let (mut code, mut spans) = (vec![pause.clone()], vec![self.spans[0]]);
        let old = std::mem::take(&mut self.code).into_iter().zip(&self.spans);
        for (label, (mut instr, span)) in (0..).zip(old) {
            if exits.contains(&label) {
                code.push(pause.clone());
                spans.push(*span);
            }
            targets(&mut instr).into_iter().for_each(shift);
            code.push(instr);
            spans.push(*span);
        }
        for handler in &mut self.handlers {
            let labels = [&mut handler.start, &mut handler.end, &mut handler.target];
            labels.into_iter().for_each(shift);
        }
        (self.code, self.spans) = (code.into(), spans.into());
    }
}

fn pause_operands(instr: &Instr) -> Option<&[Expr]> {
    match instr {
        Instr::Op { op, args, .. } if *op == Op::Pause => Some(args),
        _ => None,
    }
}

fn targets(instr: &mut Instr) -> Vec<&mut Label> {
    let (clauses, other) = match instr {
        Instr::Jump(target) => return vec![target],
        Instr::Switch(switch) => (&mut switch.clauses, Some(&mut switch.otherwise)),
        Instr::Receive(receive) => (
            &mut receive.clauses,
            receive.timeout.as_mut().map(|timeout| &mut timeout.target),
        ),
        _ => return Vec::new(),
    };
    let clauses = clauses.iter_mut().map(|clause| &mut clause.target);
    clauses.chain(other).collect()
}
