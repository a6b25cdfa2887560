//! The guesses that a path rests on, about values which only the search does not know.

use crate::bounds::{MAX_GUESS_LISTS, MAX_GUESSES};

/// The number of a guess, and its answer.
type Answer = (u32, bool);

/// The lists of answers that each lead here. None at all means that no guess is needed.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Doubts(Vec<Vec<Answer>>);

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_hopeless(&self) -> bool {
        !self.is_empty() && self.0.iter().all(|way| way.len() >= MAX_GUESSES)
    }

    pub fn add(&mut self, answer: Answer) {
        if self.is_empty() {
            self.0.push(Vec::new());
        }
        self.0.iter_mut().for_each(|way| way.push(answer));
    }

    /// A guess stops mattering once both of its answers have led to the same place.
    pub fn union(&self, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::default();
        }
        let mut ways = self.0.clone();
        for mut way in other.0.iter().cloned() {
            while let Some((&(guess, answer), before)) = way.split_last() {
                let is_twin =
                    |list: &Vec<Answer>| list.split_last() == Some((&(guess, !answer), before));
                if !ways.iter().any(is_twin) {
                    break;
                }
                way.pop();
            }
            if way.is_empty() {
                return Self::default();
            }
            if !ways.iter().any(|list| way.starts_with(list)) {
                ways.retain(|list| !list.starts_with(&way));
                ways.push(way);
            }
        }
        ways.sort_by_key(Vec::len);
        ways.truncate(MAX_GUESS_LISTS);
        Self(ways)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(answers: &[Answer]) -> Doubts {
        Doubts(vec![answers.to_vec()])
    }

    #[test]
    fn a_guess_is_settled_only_by_every_way_that_follows_from_it() {
        let two = after(&[(1, false)]).union(&after(&[(1, true), (2, false)]));
        assert!(!two.is_empty());
        assert!(two.union(&after(&[(1, true), (2, true)])).is_empty());
    }

    #[test]
    fn the_same_answer_twice_settles_nothing() {
        assert!(!after(&[(1, true)]).union(&after(&[(1, true)])).is_empty());
    }
}
