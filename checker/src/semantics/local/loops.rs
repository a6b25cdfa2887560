//! The limits on loops that jump backward within one step.

use deadlock_model::Label;

use super::Machine;
use super::activation::{Activation, Path};
use super::merge::Row;
use crate::Bound;
use crate::bounds::{EXACT_ITERATIONS, FORKED_ITERATIONS, GUESSED_ITERATIONS};

/// How one loop has gone since it was entered.
pub(super) struct Iterations {
    /// Its backward jump.
    end: Label,
    count: u32,
    forked: u32,
    /// The paths that had left it at the latest iteration.
    exits: usize,
    earlier: Option<Row<(), ()>>,
}

impl<'a> Machine<'a> {
    pub(super) fn iteration(
        &mut self,
        body: &mut Activation<'a>,
        end: Label,
        head: Label,
        mut path: Path,
    ) {
        let beyond = body.pending.range(end + 1..).map(|(_, paths)| paths.len());
        let exits = beyond.sum::<usize>() + body.endings.len();
        // A loop inside this one starts afresh.
        body.loops.retain(|iterations| iterations.end >= end);
        if body
            .loops
            .last()
            .is_none_or(|iterations| iterations.end != end)
        {
            body.loops.push(Iterations {
                end,
                count: 0,
                forked: 0,
                exits,
                earlier: None,
            });
        }
        let iterations = body.loops.last_mut().expect("the loop was just added");
        iterations.count += 1;
        iterations.forked += u32::from(exits > std::mem::replace(&mut iterations.exits, exits));
        if iterations.forked >= FORKED_ITERATIONS {
            return self.hit(Bound::UnknownData);
        }
        let is_exact = !path.env.approximate && path.env.doubts.is_empty();
        if iterations.count
            >= if is_exact {
                EXACT_ITERATIONS
            } else {
                GUESSED_ITERATIONS
            }
            && !self.scenario.limits.is_exact
        {
            let live = body.liveness.before(head);
            let mut row = Row {
                key: (),
                values: live.iter().map(|var| path.vars[*var as usize]).collect(),
                env: path.env.clone(),
                extra: (),
            };
            if let Some(earlier) = &iterations.earlier
                && self.blur(&mut row, earlier)
            {
                self.hit(Bound::Computation);
                for (var, value) in live.iter().zip(&row.values) {
                    path.vars[*var as usize] = *value;
                }
                path.env = row.env.clone();
            }
            iterations.earlier = Some(row);
        }
        body.go(head, path);
    }
}
