//! The pragmas, aspects and attributes that make a program run otherwise than the model does.

use crate::library::Words;
use crate::syntax::{Kind, Node};

/// The model follows these, counts them elsewhere, or runs as the program does without them.
static UNDERSTOOD_MARKS: Words = Words::new(include_str!("understood_marks.txt"));
static HARMLESS_ATTRIBUTES: Words = Words::new(include_str!("harmless_attributes.txt"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Policy {
    /// It changes which call is served, or when a task starts, so a hang of the model is in doubt.
    Ordering,
    /// A busy task can keep another from running, and a call can raise `Program_Error`.
    Scheduling,
    /// Code runs that is otherwise left out.
    Assertions,
}

impl Policy {
    pub fn of(item: &Node) -> Option<Self> {
        if item.kind != Kind::Pragma {
            return None;
        }
        let chooses =
            |choices: &[&str]| item.contains(|node| choices.contains(&node.name.as_str()));
        Some(match item.part(0).name.as_str() {
            "queuing_policy" if chooses(&["priority_queuing"]) => Self::Ordering,
            "partition_elaboration_policy" if chooses(&["sequential"]) => Self::Ordering,
            "profile" if !chooses(&["no_implementation_extensions", "rational"]) => {
                Self::Scheduling
            }
            "task_dispatching_policy"
            | "priority_specific_dispatching"
            | "locking_policy"
            | "detect_blocking" => Self::Scheduling,
            "assertion_policy" | "debug_policy" | "check_policy" if chooses(&["check", "on"]) => {
                Self::Assertions
            }
            _ => return None,
        })
    }

    pub fn gap(self) -> &'static str {
        match self {
            Self::Ordering => "This policy is not modelled.",
            Self::Scheduling => "Priorities, and the checks that come with them, are not modelled.",
            Self::Assertions => "The assertions that this turns on are not followed.",
        }
    }
}

/// The gap that a pragma or an aspect of this name is, where a switch turns assertions on or not.
pub(crate) fn gap_of_mark(name: &str, has_assertions: bool) -> Option<&'static str> {
    match name {
        "priority" | "interrupt_priority" | "cpu" => Some(Policy::Scheduling.gap()),
        "assert"
        | "assert_and_cut"
        | "assume"
        | "check"
        | "contract_cases"
        | "debug"
        | "default_initial_condition"
        | "dynamic_predicate"
        | "initial_condition"
        | "invariant"
        | "loop_invariant"
        | "loop_variant"
        | "post"
        | "postcondition"
        | "pre"
        | "precondition"
        | "predicate"
        | "static_predicate"
        | "type_invariant"
            if has_assertions =>
        {
            Some("The project's -gnata turns this on, and it is not followed.")
        }
        // The grammar takes the end of a private extension for an aspect.
        "private" => None,
        _ if UNDERSTOOD_MARKS.has(name) => None,
        _ => Some("This pragma or aspect is not modelled."),
    }
}

/// Whether the model computes it, or it only gives a value: it calls, changes and raises nothing.
pub(crate) fn is_harmless_attribute(name: &str) -> bool {
    HARMLESS_ATTRIBUTES.has(name)
}

/// Whether a pragma, an aspect or a clause of this name has an expression that runs.
pub(crate) fn is_evaluated(name: &str) -> bool {
    matches!(
        name,
        "address"
            | "attach_handler"
            | "secondary_stack_size"
            | "storage_size"
            | "task_info"
            | "task_name"
            | "time_slice"
    )
}
