//! Fairness at each entry is as good as a queue, for tasks that cannot tell who waits there.

use crate::support::random::{for_all, require};
use crate::support::systems::{self, Length, Tasking, verdict, with_formula};

#[test]
fn fair_entries_and_fifo_queues_give_the_same_verdicts() {
    let wanted = [("holds", 15), ("violated", 15), ("needs fair entries", 2)];
    let inputs = with_formula(systems::ada(Tasking::Patient, Length::Any));
    for_all(100, &wanted, inputs, |(system, formula), kinds| {
        let check = |fairness, queues| {
            system.check(&[
                "--ltl",
                &formula,
                "--fairness",
                fairness,
                "--queues",
                queues,
            ])
        };
        let (queued, fair) = (check("full", "fifo"), check("full", "any"));
        let (Some(queued), Some(fair)) = (verdict(&queued), verdict(&fair)) else {
            return Ok(());
        };
        kinds.note("holds", fair == "safe");
        kinds.note("violated", fair == "violated");
        let needs_more = || verdict(&check("justice", "any")) == Some("violated");
        kinds.note("needs fair entries", fair == "safe" && needs_more());
        require(queued == fair, || {
            format!("{formula} is {queued} with queues, and {fair} without")
        })
    });
}
