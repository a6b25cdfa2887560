//! What is known about one unknown.

use crate::{Term, Value, Values};

/// A set of kinds of value. The bits are in the order in which the kinds sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kinds(u16);

impl Kinds {
    pub const INT: Self = Self(1);
    pub const FLOAT: Self = Self(1 << 1);
    pub const ATOM: Self = Self(1 << 2);
    pub const REFERENCE: Self = Self(1 << 3);
    pub const FUNCTION: Self = Self(1 << 4);
    pub const PROCESS: Self = Self(1 << 5);
    pub const TUPLE: Self = Self(1 << 6);
    pub const MAP: Self = Self(1 << 7);
    pub const NIL: Self = Self(1 << 8);
    pub const CONS: Self = Self(1 << 9);
    pub const BYTES: Self = Self(1 << 10);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const LIST: Self = Self::NIL.or(Self::CONS);
    pub const ALL: Self = Self((1 << 11) - 1);

    pub fn of(term: &Term) -> Self {
        match term {
            Term::Atom(_) => Self::ATOM,
            Term::Int(_) => Self::INT,
            Term::Float(_) => Self::FLOAT,
            Term::Nil => Self::NIL,
            Term::Cons(..) => Self::CONS,
            Term::Tuple(_) => Self::TUPLE,
            Term::Map(..) => Self::MAP,
            Term::Bytes(_) => Self::BYTES,
            Term::Closure(..) | Term::Named(..) => Self::FUNCTION,
            Term::Process(_) => Self::PROCESS,
            Term::Reference { .. } | Term::Address(..) => Self::REFERENCE,
            Term::Unknown(_) => Self::ALL,
        }
    }

    /// The kinds that a type test accepts.
    pub fn tested_by(prim: crate::Prim) -> Option<Self> {
        use crate::Prim;
        Some(match prim {
            Prim::IsAtom => Self::ATOM,
            Prim::IsInteger => Self::INT,
            Prim::IsFloat => Self::FLOAT,
            Prim::IsNumber => Self::NUMBER,
            Prim::IsList => Self::LIST,
            Prim::IsTuple => Self::TUPLE,
            Prim::IsMap => Self::MAP,
            Prim::IsBytes => Self::BYTES,
            Prim::IsProcess => Self::PROCESS,
            Prim::IsReference => Self::REFERENCE,
            Prim::IsFunction => Self::FUNCTION,
            _ => return None,
        })
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub(crate) fn rank(self) -> u16 {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Knowledge {
    pub kinds: Kinds,
    /// Sorted. If `exhaustive`, it is one of these, and otherwise none of them.
    pub values: Values,
    pub exhaustive: bool,
    /// Its range, if it is a number.
    pub lowest: i64,
    pub highest: i64,
    /// How often a loop has counted it up or down.
    pub steps: u8,
    /// For a process or a reference: code outside the search holds it.
    pub escaped: bool,
}

impl Knowledge {
    pub fn of_kinds(kinds: Kinds) -> Self {
        Self {
            kinds,
            values: Values::new(),
            exhaustive: false,
            lowest: i64::MIN,
            highest: i64::MAX,
            steps: 0,
            escaped: false,
        }
    }

    pub fn only_value(&self) -> Option<Value> {
        (self.exhaustive && self.values.len() == 1).then(|| self.values[0])
    }

    pub fn allows(&self, value: Value) -> bool {
        self.values.contains(&value) == self.exhaustive
    }

    pub fn exclude(&mut self, value: Value) {
        if self.exhaustive {
            self.values.retain(|other| *other != value);
        } else if let Err(position) = self.values.binary_search(&value) {
            self.values.insert(position, value);
        }
    }

    /// What holds whichever of the two holds.
    pub fn join(&self, other: &Self) -> Self {
        let exhaustive = self.exhaustive && other.exhaustive;
        let mut values: Values = self.values.iter().chain(&other.values).copied().collect();
        values.sort_unstable();
        values.dedup();
        if !exhaustive {
            values.retain(|value| !self.allows(*value) && !other.allows(*value));
        }
        Self {
            kinds: self.kinds.or(other.kinds),
            values,
            exhaustive,
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            steps: self.steps.min(other.steps),
            escaped: self.escaped || other.escaped,
        }
    }
}
