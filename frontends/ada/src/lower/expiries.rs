//! Where a timeout or a trigger may not do what the model lets it do. Each place is a gap.

use deadlock_model::{Function, FunctionId, Span, TaskOp};

use super::Lowerer;
use super::reach::{direct_callees, task_ops};
use crate::semantics::Placed;
use crate::syntax::Node;

#[derive(Default)]
pub(super) struct Expiries {
    /// Each with its seconds, or 0 if those are not known.
    deadlines: Vec<(Span, f64)>,
    /// The seconds of all delay statements together.
    sleep: f64,
    /// Each with whether it waits for tasks itself, and what it calls.
    abortable_parts: Vec<(Span, bool, Vec<FunctionId>)>,
}

impl<'a> Lowerer<'a> {
    fn known_length(&mut self, delay: Placed<'a>) -> Option<f64> {
        self.span(delay.part(0), 0)
            .filter(|_| !delay.node.has("until"))
    }

    pub(super) fn note_deadline(&mut self, delay: Placed<'a>) {
        let length = self.known_length(delay).unwrap_or(0.0);
        self.expiries.deadlines.push((delay.node.span, length));
    }

    pub(super) fn note_sleep(&mut self, delay: Placed<'a>) {
        let length = self.known_length(delay);
        let repeats = !self.body.loops.is_empty() && length != Some(0.0);
        self.expiries.sleep += length.filter(|_| !repeats).unwrap_or(f64::INFINITY);
    }

    pub(super) fn note_abortable_part(&mut self, part: &Node, start: usize) {
        let code = self.code.since(start);
        let waits = task_ops(code).any(|op| op == TaskOp::AwaitDependents);
        (self.expiries.abortable_parts).push((part.span, waits, direct_callees(code).collect()));
    }

    pub(super) fn count_expiries(&mut self) {
        let Expiries {
            deadlines,
            sleep,
            abortable_parts,
        } = std::mem::take(&mut self.expiries);
        for (span, length) in deadlines {
            if !self.is_timed && sleep > 0.0 && sleep >= length {
                let detail =
                    "It may expire while another task sleeps, which only check --timed follows.";
                self.names.gap_at(span, detail);
            }
        }
        if abortable_parts.is_empty() {
            return;
        }
        let creates = |pair: &(usize, &Option<Function>)| {
            pair.1
                .iter()
                .flat_map(|function| task_ops(&function.code))
                .any(|op| op == TaskOp::AwaitDependents)
        };
        let masters = self.functions.iter().enumerate().filter(creates);
        let reaches = self.functions_that_reach(masters.map(|master| master.0).collect());
        for (span, waits, callees) in abortable_parts {
            if waits || callees.iter().any(|function| reaches[function.0 as usize]) {
                self.names.gap_at(
                    span,
                    "On GNAT the trigger does not end a wait for the tasks of this part.",
                );
            }
        }
    }
}
