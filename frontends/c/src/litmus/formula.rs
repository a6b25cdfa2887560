//! The propositions of a litmus test's condition and filter.

use std::fmt::{self, Display};

use deadlock_model::Name;

use crate::lower::Datum;

/// Sorts as herd lists them: registers by thread and name, and then variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell {
    Register(usize, Name),
    Variable(Name),
}

#[derive(Debug)]
pub(crate) enum Formula {
    Is(Cell, Datum),
    Same(Cell, Cell),
    Not(Box<Formula>),
    /// With no parts it is true.
    All(Vec<Formula>),
    /// With no parts it is false.
    Any(Vec<Formula>),
    Implies(Box<[Formula; 2]>),
}

impl Formula {
    pub fn add_cells(&self, cells: &mut Vec<Cell>) {
        match self {
            Self::Is(cell, _) => cells.push(*cell),
            Self::Same(a, b) => cells.extend([a, b]),
            Self::Not(inner) => inner.add_cells(cells),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.add_cells(cells))
            }
            Self::Implies(parts) => parts.iter().for_each(|part| part.add_cells(cells)),
        }
    }

    /// The outcome has a value for each of the cells.
    pub fn holds(&self, cells: &[Cell], outcome: &[String]) -> bool {
        let value = |cell: &Cell| {
            cells
                .iter()
                .zip(outcome)
                .find(|pair| pair.0 == cell)
                .map(|pair| pair.1)
        };
        match self {
            Self::Is(cell, Datum::Integer(number)) => {
                value(cell).is_some_and(|text| text.parse() == Ok(*number))
            }
            Self::Is(cell, Datum::AddressOf(name)) => value(cell).is_some_and(|text| name == text),
            Self::Same(a, b) => value(a) == value(b),
            Self::Not(inner) => !inner.holds(cells, outcome),
            Self::All(parts) => parts.iter().all(|part| part.holds(cells, outcome)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(cells, outcome)),
            Self::Implies(parts) => {
                !parts[0].holds(cells, outcome) || parts[1].holds(cells, outcome)
            }
        }
    }

    /// Writes the parts, each in parentheses if it binds less tightly than the sign.
    fn write_parts(&self, f: &mut fmt::Formatter, parts: &[Formula], sign: &str) -> fmt::Result {
        for (index, part) in parts.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { sign })?;
            match (self, part) {
                (_, Self::Implies(_)) => write!(f, "({part})")?,
                (Self::All(_), Self::Any(inner)) if !inner.is_empty() => write!(f, "({part})")?,
                _ => part.fmt(f)?,
            }
        }
        Ok(())
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Register(thread, name) => write!(f, "{thread}:{name}"),
            Self::Variable(name) => write!(f, "[{name}]"),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Is(cell, Datum::Integer(number)) => write!(f, "{cell}={number}"),
            Self::Is(cell, Datum::AddressOf(name)) => write!(f, "{cell}={name}"),
            Self::Same(a, b) => write!(f, "{a}={b}"),
            Self::Not(inner) => write!(f, "not ({inner})"),
            Self::All(parts) if parts.is_empty() => f.write_str("true"),
            Self::Any(parts) if parts.is_empty() => f.write_str("false"),
            Self::All(parts) => self.write_parts(f, parts, " /\\ "),
            Self::Any(parts) => self.write_parts(f, parts, " \\/ "),
            Self::Implies(parts) => self.write_parts(f, &parts[..], " => "),
        }
    }
}
