//! Whole runs, chosen by a seed. Most bugs need only a few preemptions and a few reads of news, so
//! the first runs have hardly any, and later ones more.

use fastrand::Rng;

use crate::Defect;
use crate::semantics::Semantics;

/// The steps of the first run. Each run that is cut short lets later ones be twice as long.
const FIRST_LENGTH: usize = 500;
/// The runs that try for a shorter schedule once there is one.
const RETRIES: usize = 24;

/// One way to schedule. A chance is out of 64.
#[derive(Clone, Copy)]
struct Policy {
    /// That another process goes on, where the order can matter.
    preemption: u8,
    /// That a step is chosen at random, and is not the one that switches no view.
    news: u8,
    /// The process after the current one goes on, so that all get equally far.
    takes_turns: bool,
}

const fn policy(preemption: u8, news: u8, takes_turns: bool) -> Policy {
    Policy {
        preemption,
        news,
        takes_turns,
    }
}

const POLICIES: [Policy; 8] = [
    policy(0, 16, false),
    policy(0, 64, false),
    policy(64, 48, true),
    policy(4, 32, false),
    policy(8, 64, false),
    policy(16, 24, false),
    policy(32, 48, false),
    policy(64, 64, false),
];

pub(crate) struct Sampler {
    runs: u64,
    length: usize,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            runs: 0,
            length: FIRST_LENGTH,
        }
    }
}

impl Sampler {
    /// Makes runs of about so many steps together, and gives the defects of the shortest that has any.
    pub fn sample(&mut self, system: &mut impl Semantics, steps: usize) -> Vec<Defect> {
        let mut left = steps;
        while left > 0 {
            let (length, mut defects) = self.run(system, self.length);
            left = left.saturating_sub(length.max(1));
            if defects.is_empty() {
                self.length *= 1 + usize::from(length >= self.length && left > 2 * length);
                continue;
            }
            let (mut shortest, mut left) = (length, steps.max(length));
            for _ in 0..RETRIES {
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
        while path.len() < length {
            let own = current.and_then(|own| system.continuation(&state, own));
            let action = match own {
                Some((action, is_eager)) if is_eager || rng.u8(..64) >= policy.preemption => action,
                _ => {
                    let moves = system.moves(&state);
                    let next = moves.iter().find(|own| S::mover(**own) > current);
                    let chosen = match policy.takes_turns {
                        true => next.or(moves.first()),
                        false => rng.choice(&moves),
                    };
                    let Some(chosen) = chosen else { break };
                    *chosen
                }
            };
            let mut successors = system.successors(&state, action);
            let Some(last) = successors.len().checked_sub(1) else {
                break;
            };
            let index = match rng.u8(..64) < policy.news {
                true => rng.usize(..=last),
                false => last,
            };
            let (slot, next) = successors.swap_remove(index);
            path.push((action, index as u32));
            (state, current) = (next, Some(slot));
            if system.has_failed(&state, slot) {
                break;
            }
        }
        (path.len(), system.defects(&state, &path))
    }
}
