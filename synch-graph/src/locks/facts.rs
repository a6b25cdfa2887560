//! What a path has assigned and assumed.

use std::rc::Rc;

use deadlock_model::locking::{Operator, Path, Term};

use super::bounds::MAX_FACTS;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fact {
    pub term: Term,
    pub value: i64,
    /// The path has made it true. Any other was true when the routine began.
    pub is_assigned: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts(Rc<Vec<Fact>>);

fn is_stable(term: &Term) -> bool {
    !term.any_leaf(&mut |leaf| match leaf {
        Term::Read(path) => !path.is_exact(),
        _ => *leaf == Term::Unknown,
    })
}

impl Facts {
    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter()
    }

    pub fn value(&self, term: &Term) -> Option<i64> {
        let computed = match term {
            Term::Int(value) => return Some(*value),
            Term::Unknown => return None,
            Term::Routine(id) => return Some(i64::from(id.0) + 1),
            Term::Not(operand) => return self.value(operand).map(|number| (number == 0).into()),
            Term::Binary(operator, operands) => apply(
                *operator,
                self.value(&operands[0]),
                self.value(&operands[1]),
            ),
            Term::Read(_) | Term::Caller => None,
        };
        computed.or_else(|| Some(self.0.iter().find(|fact| fact.term == *term)?.value))
    }

    /// Gives whether the facts allow it.
    pub fn assume(&mut self, term: &Term, truth: bool) -> bool {
        if let Some(known) = self.value(term) {
            return (known != 0) == truth;
        }
        match term {
            Term::Not(operand) => return self.assume(operand, !truth),
            Term::Binary(operator, operands) => match (operator, &**operands, truth) {
                (Operator::And, [a, b], true) | (Operator::Or, [a, b], false) => {
                    return self.assume(a, truth) && self.assume(b, truth);
                }
                (Operator::And | Operator::Or, [a, b], _) if self.value(a).is_some() => {
                    return self.assume(b, truth);
                }
                (Operator::Equal, [term @ Term::Read(_), Term::Int(value)], true) => {
                    self.add(term.clone(), *value, false)
                }
                _ => self.add(term.clone(), truth.into(), false),
            },
            _ => self.add(term.clone(), truth.into(), false),
        }
        true
    }

    pub fn add(&mut self, term: Term, value: i64, is_assigned: bool) {
        if is_stable(&term) && self.value(&term).is_none() {
            let facts = Rc::make_mut(&mut self.0);
            if facts.len() == MAX_FACTS {
                facts.remove(0);
            }
            facts.push(Fact {
                term,
                value,
                is_assigned,
            });
        }
    }

    pub fn assign(&mut self, target: &Path, value: Option<i64>) {
        let depends = |leaf: &Term| leaf.path().is_some_and(|path| path.depends_on(target));
        self.retain(|fact| !fact.term.any_leaf(&mut &depends));
        if let Some(value) = value {
            self.add(Term::Read(target.clone()), value, true);
        }
    }

    /// Gives whether it has dropped any.
    pub fn retain(&mut self, keeps: impl Fn(&Fact) -> bool) -> bool {
        let drops = !self.0.iter().all(&keeps);
        if drops {
            self.0 = Rc::new(self.0.iter().filter(|fact| keeps(fact)).cloned().collect());
        }
        drops
    }

    /// Keeps what holds on both paths, and gives whether that is less.
    pub fn join(&mut self, other: &Self) -> bool {
        !Rc::ptr_eq(&self.0, &other.0)
            && self.retain(|fact| other.value(&fact.term) == Some(fact.value))
    }

    pub fn contradicts(&self, term: &Term, value: i64) -> bool {
        let differs = || Term::binary(Operator::Equal, term.clone(), Term::Int(value));
        match self.value(term) {
            Some(known) => known != value,
            None => term.path().is_some() && self.value(&differs()) == Some(0),
        }
    }
}

fn apply(operator: Operator, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    let truths = [left, right].map(|number| number.map(|other| other != 0));
    Some(match operator {
        Operator::And if truths.contains(&Some(false)) => 0,
        Operator::Or if truths.contains(&Some(true)) => 1,
        Operator::And => (truths[0]? && truths[1]?).into(),
        Operator::Or => (truths[0]? | truths[1]?).into(),
        Operator::Equal => (left? == right?).into(),
        Operator::Less => (left? < right?).into(),
        Operator::Add => left?.checked_add(right?)?,
        Operator::Subtract => left?.checked_sub(right?)?,
    })
}
