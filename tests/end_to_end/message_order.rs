//! The delivery orders of figures 5.1 and 5.2 in Richard Carlsson's thesis on deadlock analysis
//! for Erlang: messages keep their order only between one sender and one receiver.

use deadlock_analyzer::{CheckVerdict, Settings};

use crate::support::project::Project;

/// `main/0` runs `sends`, and returns what `collect` evaluates to in the collector.
fn assert_orders(sends: &str, collect: &str, expected: &[&str]) {
    let source = format!(
        "-module(order).
-export([main/0]).
main() ->
    Main = self(),
    Collector = spawn(fun() -> Main ! collect() end),
    Relay = spawn(fun() -> Collector ! next() end),
    {sends},
    next().
collect() -> {collect}.
next() -> receive Message -> Message end.
"
    );
    let project = Project::new(&[("order.erl", &source)]);
    for reduction in [true, false] {
        let settings = Settings {
            reduction,
            ..Settings::default()
        };
        let reports = deadlock_analyzer::check(&[project.path().into()], None, &settings).unwrap();
        assert_eq!(reports.len(), 1);
        assert_eq!(reports[0].verdict, CheckVerdict::Safe);
        assert_eq!(reports[0].results, expected, "reduction: {reduction}");
    }
}

#[test]
fn figure_5_1_a_relayed_message_may_overtake_a_direct_one() {
    assert_orders(
        "Collector ! t1, Relay ! t2",
        "First = next(), next(), First",
        &["t1", "t2"],
    );
}

#[test]
fn figure_5_2_two_direct_messages_keep_their_order() {
    assert_orders(
        "Collector ! t1, Collector ! t2, Relay ! t3",
        "First = next(), Second = next(), Third = next(), [First, Second, Third]",
        &["[t1, t2, t3]", "[t1, t3, t2]", "[t3, t1, t2]"],
    );
}
