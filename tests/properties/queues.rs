//! Fairness at each entry is as good as a queue, for tasks that cannot tell who waits there.

use crate::support::seeds::{for_all, require};
use crate::support::systems::{self, Length, Tasking, verdict};

#[test]
fn fair_entries_and_fifo_queues_give_the_same_verdicts() {
    let wanted = [("holds", 15), ("violated", 15), ("needs fair entries", 2)];
    for_all(100, &wanted, |case| {
        let system = systems::ada(&mut case.rng, Tasking::Patient, Length::Any);
        let formula = system.formula(&mut case.rng);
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
        case.note("holds", fair == "safe");
        case.note("violated", fair == "violated");
        let needs_more = || verdict(&check("justice", "any")) == Some("violated");
        case.note("needs fair entries", fair == "safe" && needs_more());
        require(queued == fair, || {
            format!("{formula} is {queued} with queues, and {fair} without\n{system}")
        })
    });
}
