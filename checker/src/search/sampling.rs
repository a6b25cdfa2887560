//! Whole runs, chosen by a seed. Most bugs need only a few preemptions and a few reads of news, so
//! the first runs have hardly any, and later ones more.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::Defect;
use crate::bounds::{FIRST_SAMPLE_LENGTH, SHORTENING_RUNS, SHORTENING_STEPS};
use crate::search::system::Semantics;

/// One way to schedule. A chance is out of 64.
#[derive(Clone, Copy)]
struct Policy {
    /// That another process goes on, where the order can matter.
    preemption: u8,
    /// That a step is chosen at random.
    chance: u8,
    /// Otherwise it takes in all that is new, and not the least.
    is_current: bool,
    turns: Turns,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turns {
    Random,
    /// The next process goes on, so that all get equally far.
    RoundRobin,
    /// The same, but only after a write, so that each builds on the last one's work.
    AfterWrites,
}

const fn policy(preemption: u8, chance: u8, is_current: bool, turns: Turns) -> Policy {
    Policy {
        preemption,
        chance,
        is_current,
        turns,
    }
}

const POLICIES: [Policy; 10] = [
    policy(0, 0, false, Turns::Random),
    policy(64, 0, true, Turns::RoundRobin),
    policy(2, 2, false, Turns::Random),
    policy(0, 0, true, Turns::AfterWrites),
    policy(8, 0, false, Turns::Random),
    policy(4, 8, true, Turns::Random),
    policy(0, 16, false, Turns::Random),
    policy(16, 8, false, Turns::Random),
    policy(32, 16, true, Turns::Random),
    policy(16, 64, false, Turns::Random),
];

pub(crate) struct Sampler {
    runs: u64,
    length: usize,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            runs: 0,
            length: FIRST_SAMPLE_LENGTH,
        }
    }
}

impl Sampler {
    /// Makes runs of about this many steps together, and gives the defects of the shortest that has any.
    pub fn sample(&mut self, system: &mut impl Semantics, steps: usize) -> Vec<Defect> {
        let mut left = steps;
        while left > 0 {
            let (length, mut defects) = self.run(system, self.length);
            left = left.saturating_sub(length.max(1));
            if defects.is_empty() {
                self.length *= 1 + usize::from(length >= self.length && left > 2 * length);
                continue;
            }
            let (mut shortest, mut left) = (length, SHORTENING_STEPS.max(2 * length));
            for _ in 0..SHORTENING_RUNS {
                let (length, others) = self.run(system, (shortest - 1).min(left));
                left -= length;
                if !others.is_empty() {
                    (shortest, defects) = (length, others);
                }
            }
            return defects;
        }
        Vec::new()
    }

    /// Gives the length of the run, and the defects at its end.
    fn run<S: Semantics>(&mut self, system: &mut S, length: usize) -> (usize, Vec<Defect>) {
        let policy = POLICIES[self.runs as usize % POLICIES.len()];
        let mut rng = Rng::with_seed(self.runs);
        self.runs += 1;
        let (mut state, mut path, mut current) = (system.start(), Vec::new(), None);
        let (mut visited, mut must_yield) = (FxHashSet::default(), false);
        while path.len() < length {
            let own = current
                .filter(|_| !must_yield)
                .and_then(|number| system.continuation(&state, number));
            let action = match own {
                Some((action, is_eager)) if is_eager || rng.u8(..64) >= policy.preemption => action,
                _ => {
                    let moves = system.moves(&state);
                    let next = moves.iter().find(|own| S::mover(**own) > current);
                    let chosen = match policy.turns {
                        Turns::Random => rng.choice(&moves),
                        _ => next.or(moves.first()),
                    };
                    let Some(chosen) = chosen else { break };
                    *chosen
                }
            };
            let mut successors = system.successors(&state, action);
            let Some(last) = successors.len().checked_sub(1) else {
                break;
            };
            // A process that has been here before would only do the same again.
            let is_repeat = last > 0 && !visited.insert(system.position(&state, action));
            let index = match successors.iter().position(|successor| successor.has_failed) {
                Some(failure) => failure,
                None if is_repeat || rng.u8(..64) < policy.chance => rng.usize(..=last),
                None if policy.is_current => 0,
                None => last,
            };
            let next = successors.swap_remove(index);
            path.push((action, index as u32));
            (state, current) = (next.state, Some(next.slot));
            must_yield = next.writes && policy.turns == Turns::AfterWrites;
            if next.has_failed {
                break;
            }
        }
        (path.len(), system.defects(&state, &path))
    }
}
