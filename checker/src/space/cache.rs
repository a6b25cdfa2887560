//! Remembers each offer by the few cells that it depends on, in a decision tree for each process.

use rustc_hash::FxHashMap;

use super::cells::{Code, Column, Legend, code_at};
use super::offer::Offer;
use crate::semantics::independence::cell::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Cell(Column),
    /// How many cells hold it.
    Holders(Token),
}

impl Question {
    fn answer(self, row: &[Code], legend: &Legend) -> u32 {
        match self {
            Self::Cell(column) => code_at(row, column),
            Self::Holders(token) => legend.holders(row, token),
        }
    }
}

#[derive(Clone, Copy)]
enum Node {
    Ask(Question),
    Offer(u32),
}

/// The number of a question in its tree, with the answer that it got.
type Branch = (u32, u32);

/// The question at the root, whose answer is a slot.
const ROOT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Cache {
    branches: FxHashMap<Branch, (u32, Node)>,
    offers: Vec<Offer>,
}

impl Cache {
    pub fn size_in_bytes(&self) -> usize {
        self.branches.capacity() * size_of::<(Branch, u32, Node)>()
            + self.offers.len() * (size_of::<Offer>() + 64)
    }

    pub fn find(&self, slot: u32, row: &[Code], legend: &Legend) -> Option<&Offer> {
        let mut branch = (ROOT, slot);
        loop {
            match *self.branches.get(&branch)? {
                (number, Node::Ask(question)) => branch = (number, question.answer(row, legend)),
                (_, Node::Offer(index)) => return Some(&self.offers[index as usize]),
            }
        }
    }

    /// The offer holds for every row that answers these questions as this one does.
    pub fn insert(
        &mut self,
        row: &[Code],
        legend: &Legend,
        mut questions: Vec<Question>,
        offer: Offer,
    ) {
        let mut branch = (ROOT, offer.slot);
        while let Some((number, Node::Ask(question))) = self.branches.get(&branch) {
            questions.retain(|other| other != question);
            branch = (*number, question.answer(row, legend));
        }
        for question in questions {
            let number = self.branches.len() as u32;
            self.branches.insert(branch, (number, Node::Ask(question)));
            branch = (number, question.answer(row, legend));
        }
        let index = self.offers.len() as u32;
        self.branches.insert(branch, (0, Node::Offer(index)));
        self.offers.push(offer);
    }
}
