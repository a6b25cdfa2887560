//! Litmus tests in herd's C format.

mod formula;
mod reader;

use deadlock_model::{Race, Span};

use crate::lower::{Lowered, Setting, lower_race};
use crate::preprocess::Preprocessed;
use crate::sources::{Outcome, Sources, refuse};
use crate::syntax::parse;
use formula::{Cell, Formula};

/// The program's start returns an outcome of the race, as one tuple.
#[derive(Debug)]
pub struct Litmus {
    pub name: String,
    pub race: Race,
    /// What each value of an outcome is, such as `0:r0` or `[x]`, in herd's order.
    pub columns: Vec<String>,
    pub quantifier: Quantifier,
    /// What is inside the quantifier, as herd prints it.
    pub formula: String,
    questions: Questions,
}

impl Litmus {
    /// Whether the formula holds. A value is a decimal integer, or the name of a variable for its address.
    pub fn holds(&self, outcome: &[String]) -> bool {
        self.questions.holds(outcome)
    }

    /// Whether the test's filter, if it has one, lets the outcome count. If so, the values of its columns.
    pub fn shown<'a>(&self, outcome: &'a [String]) -> Option<&'a [String]> {
        outcome
            .get(..self.columns.len())
            .filter(|_| self.questions.admits(outcome))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Exists,
    NotExists,
    ForAll,
}

/// What a test asks of an outcome.
#[derive(Debug)]
pub(crate) struct Questions {
    /// What each value of an outcome is: the columns, and then what only the filter names.
    cells: Vec<Cell>,
    condition: Formula,
    filter: Option<Formula>,
}

impl Questions {
    pub fn holds(&self, outcome: &[String]) -> bool {
        self.condition.holds(&self.cells, outcome)
    }

    pub fn admits(&self, outcome: &[String]) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| filter.holds(&self.cells, outcome))
    }
}

pub(crate) fn load(sources: &Sources) -> Outcome<(Lowered, Litmus)> {
    let test = reader::read(&sources.file(Sources::MAIN).text)?;
    let input = Preprocessed {
        tokens: test.tokens,
        ..Preprocessed::default()
    };
    let items = parse(&input.tokens)?;

    let mut cells = test.locations;
    test.condition.add_cells(&mut cells);
    cells.sort_unstable();
    cells.dedup();
    let columns: Vec<String> = cells.iter().map(Cell::to_string).collect();
    let mut filtered = Vec::new();
    test.filter
        .iter()
        .for_each(|filter| filter.add_cells(&mut filtered));
    for cell in filtered {
        if !cells.contains(&cell) {
            cells.push(cell);
        }
    }

    let mut setting = Setting::default();
    for (cell, datum) in test.initial {
        match cell {
            Cell::Variable(name) => drop(setting.variables.insert(name, datum)),
            Cell::Register(thread, name) if thread < items.len() => {
                setting.registers.push(((thread, name), datum))
            }
            Cell::Register(..) => {
                return refuse(
                    Span::default(),
                    format!("the initial state names `{cell}`, whose thread is missing"),
                );
            }
        }
    }
    for (index, cell) in cells.iter().enumerate() {
        match *cell {
            Cell::Register(thread, name) if index < columns.len() => {
                setting.returned.push((thread, name))
            }
            Cell::Register(thread, name) => setting.observed.push((Some(thread), name)),
            Cell::Variable(name) => setting.observed.push((None, name)),
        }
    }
    let (lowered, race) = lower_race(sources, &input, &items, setting)?;
    let litmus = Litmus {
        name: test.name,
        race,
        columns,
        quantifier: test.quantifier,
        formula: test.condition.to_string(),
        questions: Questions {
            cells,
            condition: test.condition,
            filter: test.filter,
        },
    };
    Ok((lowered, litmus))
}
