//! Comparisons, as conditions over the cells that they read. Every term is an integer.

use std::cmp::Ordering;

use deadlock_checker::{Cell, Question};
use deadlock_ltl::{Arithmetic, Comparison, Segment, Term, TermKind};
use deadlock_model::{Expr, Layout, Literal, Name, Prim, Var};

use super::resolve::{Resolver, leading_words, unique};
use crate::input::claim_error::{Checked, Mistake};

const TRUTH_VALUES: [&str; 2] = ["false", "true"];

/// A term, and the words for the values of its type.
type Typed = (Expr, Vec<Name>);

fn int(number: i64) -> Expr {
    Expr::Literal(Literal::Int(number))
}

fn prim<const N: usize>(prim: Prim, operands: [Expr; N]) -> Expr {
    Expr::Prim(prim, operands.into())
}

fn compared(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    let not = |condition| prim(Prim::Not, [condition]);
    match comparison {
        Comparison::Equal => prim(Prim::Equal, [left, right]),
        Comparison::NotEqual => not(prim(Prim::Equal, [left, right])),
        Comparison::Less => prim(Prim::Less, [left, right]),
        Comparison::LessOrEqual => not(prim(Prim::Less, [right, left])),
        Comparison::Greater => prim(Prim::Less, [right, left]),
        Comparison::GreaterOrEqual => not(prim(Prim::Less, [left, right])),
    }
}

/// The value of a term that reads no cell.
fn folded(term: &Expr) -> Option<i64> {
    match term {
        Expr::Literal(Literal::Int(number)) => Some(*number),
        Expr::Prim(prim, operands) => {
            let (a, b) = (folded(operands.first()?)?, folded(operands.get(1)?)?);
            match prim {
                Prim::Add => a.checked_add(b),
                Prim::Subtract => a.checked_sub(b),
                Prim::Multiply => a.checked_mul(b),
                Prim::Quotient => a.checked_div(b),
                _ => None,
            }
        }
        _ => None,
    }
}

impl Resolver<'_> {
    pub fn comparison(&mut self, left: &Term, how: Comparison, right: &Term) -> Checked<Question> {
        if let Some(question) = self.clock(left, how, right)? {
            return Ok(question);
        }
        let cells = &mut Vec::new();
        // A literal gets its meaning from the other side.
        let (left, right) = match self.term(left, &[], cells) {
            Ok((left, literals)) => (left, self.term(right, &literals, cells)?.0),
            Err(mistake) => {
                let (right, literals) = self.term(right, &[], cells).map_err(|_| mistake)?;
                (self.term(left, &literals, cells)?.0, right)
            }
        };
        Ok(Question::Test {
            condition: compared(left, how, right),
            cells: std::mem::take(cells),
        })
    }

    /// A comparison of `clock` with a constant. Without time, a variable may have that name.
    fn clock(&mut self, left: &Term, how: Comparison, right: &Term) -> Checked<Option<Question>> {
        let is_clock = |term: &Term| matches!(&term.kind, TermKind::Path(path) if path.len() == 1 && leading_words(path) == ["clock"]);
        let (clock, limit, times) = match (is_clock(left), is_clock(right)) {
            (true, _) => (
                left,
                right,
                [Ordering::Less, Ordering::Equal, Ordering::Greater],
            ),
            (_, true) => (
                right,
                left,
                [Ordering::Greater, Ordering::Equal, Ordering::Less],
            ),
            _ => return Ok(None),
        };
        if !self.context.is_timed {
            let mistake = |_| Mistake::new(&clock.span, "the clock needs --timed");
            return self
                .term(clock, &[], &mut Vec::new())
                .map(|_| None)
                .map_err(mistake);
        }
        let (value, _) = self.term(limit, &[], &mut Vec::new())?;
        let milliseconds = folded(&value).ok_or_else(|| {
            Mistake::new(
                &limit.span,
                "compare the clock with a constant number of milliseconds",
            )
        })?;
        let truths = times.map(|ordering| match how {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        });
        Ok(Some(Question::Clock {
            milliseconds,
            truths,
        }))
    }

    pub fn truth(&mut self, term: &Term) -> Checked<Question> {
        let mut cells = Vec::new();
        let (value, literals) = self.term(term, &[], &mut cells)?;
        if !literals.is_empty() {
            let message = "this is not true or false: compare it with one of its values";
            return Err(Mistake::new(&term.span, message).offering(literals));
        }
        let condition = compared(value, Comparison::NotEqual, int(0));
        Ok(Question::Test { condition, cells })
    }

    pub fn index(&mut self, term: &Term, literals: &[Name]) -> Checked<i64> {
        let (value, _) = self.term(term, literals, &mut Vec::new())?;
        folded(&value).ok_or_else(|| Mistake::new(&term.span, "an index must be a constant"))
    }

    fn term(&mut self, term: &Term, literals: &[Name], cells: &mut Vec<Cell>) -> Checked<Typed> {
        let mut operand = |term| Ok(self.term(term, &[], cells)?.0);
        let value = match &term.kind {
            TermKind::Int(number) => int(*number),
            TermKind::Negate(inner) => prim(Prim::Subtract, [int(0), operand(inner)?]),
            TermKind::Binary(left, operator, right) => {
                let operator = match operator {
                    Arithmetic::Add => Prim::Add,
                    Arithmetic::Subtract => Prim::Subtract,
                    Arithmetic::Multiply => Prim::Multiply,
                    Arithmetic::Divide => Prim::Quotient,
                    Arithmetic::Remainder => Prim::Remainder,
                    Arithmetic::Modulo => Prim::Modulo,
                };
                prim(operator, [operand(left)?, operand(right)?])
            }
            TermKind::Path(path) => return self.named(term, path, literals, cells),
        };
        Ok((value, Vec::new()))
    }

    fn named(
        &mut self,
        term: &Term,
        path: &[Segment],
        literals: &[Name],
        cells: &mut Vec<Cell>,
    ) -> Checked<Typed> {
        if !self.shares_memory() {
            let message = "this program has no variables that a claim can read";
            let atoms = ["at(P, m:f)", "done(P)", "received(P, tag)", "sent(P, tag)"];
            return Err(Mistake::new(&term.span, message).offering(atoms));
        }
        let words = leading_words(path);
        let is_plain = words.len() == path.len();
        let literal = literals
            .iter()
            .position(|literal| self.ends_in(literal, &words));
        let truth = (TRUTH_VALUES.iter()).position(|value| self.ends_in(value, &words));
        if let Some(position) = literal.or(truth).filter(|_| is_plain) {
            return Ok((int(position as i64), Vec::new()));
        }
        let constants = self.program.symbols.constants.iter().copied();
        let constants = self.matching(constants.filter(|_| is_plain), &words);
        let (cell, layout) = match self.variable(path) {
            Ok(found) if constants.is_empty() => found,
            Ok(_) => {
                let message = "this is a constant and a variable; write more of its name";
                return Err(Mistake::new(&term.span, message));
            }
            // It may be a misspelt predicate.
            Err(mistake) if words.len() == 1 && !is_plain && mistake.span == path[0].span => {
                return Err(mistake.offering(["at", "done"]));
            }
            Err(mistake) if constants.is_empty() => return Err(mistake.offering(literals)),
            Err(_) => {
                let value = unique(constants, &term.span)?;
                return Ok((value.map_or(Expr::Unknown, int), Vec::new()));
            }
        };
        let identity = |cell: &Cell| (cell.block, cell.key, cell.parts.clone(), cell.owner);
        let known = cells
            .iter()
            .position(|other| identity(other) == identity(&cell));
        let value = Expr::Var(Var(known.unwrap_or(cells.len()) as u32));
        let literals = cell.literals.clone();
        cells.extend(known.is_none().then_some(cell));
        let complaint = match layout {
            Layout::Number(_) => return Ok((value, literals)),
            Layout::Boolean => return Ok((prim(Prim::Choose, [value, int(1), int(0)]), literals)),
            Layout::Word => {
                let is_huge = prim(Prim::Less, [value.clone(), int(0)]);
                return Ok((
                    prim(Prim::Choose, [is_huge, Expr::Unknown, value]),
                    literals,
                ));
            }
            Layout::Array { .. } => "this is an array: name one of its elements",
            Layout::Record(_) => "this has parts: name one of them",
            Layout::Process(_) => {
                "this is a process: ask done(...) or at(...) of it, or name one of its variables"
            }
            Layout::Other => {
                "a claim can read only integers, enumerations and truth values, under their own names"
            }
        };
        Err(Mistake::new(&term.span, complaint))
    }
}
