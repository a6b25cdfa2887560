//! How processes and exceptions behave on the Erlang VM.

use deadlock_model::{ExceptionClasses, Exits, Heap, Policies, Value};

pub(crate) const POLICIES: Policies = Policies::message_passing(
    Exits::WithReason { is_crash },
    ExceptionClasses {
        failures: &["error", "exit"],
        non_local_return: "throw",
    },
);

/// An error ends its process with `{Reason, Stack}`, and the models leave the stack empty.
fn is_crash(heap: &Heap, reason: Value) -> bool {
    matches!(heap.term(reason).children()[..], [_, Value::NIL])
}
