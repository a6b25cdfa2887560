//! The predefined library: models of the units that matter to tasks, and how the rest behaves.

mod failures;
mod limits;
mod models;
mod vocabulary;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub(crate) use failures::*;
pub(crate) use limits::*;
pub(crate) use models::*;
pub(crate) use vocabulary::*;

/// Where an unknown subprogram is taken to be from if it gives what a run takes in.
pub(crate) const ANY_INPUT: &str = "system.input";
/// What an imported procedure that does not return is taken for.
pub(crate) const EXIT: &str = "system.os_lib.os_exit";
/// What an intrinsic import is taken for. Like a generic unit, it stands for many functions.
pub(crate) const INTRINSIC: &str = "system.generic_intrinsic";
/// Where the operations of an object of an unknown type are taken to be from.
pub(crate) const ANY_OBJECT: &str = "object";

pub(crate) const ESCAPE: &str = "This goes to code that was not followed, which may call it.";

pub(crate) const FILE: &str = "file_type";

/// Of the homes that a name may have, the first in this order is assumed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Behaviour {
    /// It is the user's, and gives values that the scan cannot know.
    Unscanned,
    /// It can run or hold up tasks.
    Unmodelled,
    /// Any of its results can happen.
    Input,
    Pure,
}

const ROOTS: [&str; 12] = [
    "ada",
    "calendar",
    "direct_io",
    "gnat",
    "interfaces",
    "io_exceptions",
    "machine_code",
    "sequential_io",
    "system",
    "text_io",
    "unchecked_conversion",
    "unchecked_deallocation",
];

const UNMODELLED: [&str; 11] = [
    "ada.asynchronous_task_control",
    "ada.execution_time.group_budgets",
    "ada.execution_time.timers",
    "ada.interrupts",
    "ada.task_identification.environment_task",
    "ada.task_termination",
    "gnat.lock_files",
    "gnat.signals",
    "gnat.threads",
    "system.assertions",
    "system.atomic_operations",
];

const PURE: [&str; 14] = [
    "ada.characters",
    "ada.containers",
    "ada.exceptions",
    "ada.numerics.elementary_functions",
    "ada.numerics.generic_elementary_functions",
    "ada.strings",
    "ada.tags",
    "ada.task_identification",
    "ada.unchecked_conversion",
    "gnat.case_util",
    "interfaces",
    "system.address_to_access_conversions",
    "system.storage_elements",
    "unchecked_conversion",
];

/// The beginnings of the names of procedures that change none of their arguments.
const READERS: [&str; 8] = [
    "put", "new_line", "set_col", "set_exit", "write", "output", "flush", "assert",
];

fn is_within(name: &str, unit: &str) -> bool {
    name.strip_prefix(unit)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(crate) fn is_standard(name: &str) -> bool {
    ROOTS.iter().any(|root| is_within(name, root))
}

pub(crate) fn behaviour(name: &str) -> Behaviour {
    let is_among = |units: &[&str]| units.iter().any(|unit| is_within(name, unit));
    match () {
        _ if !is_standard(name) => Behaviour::Unscanned,
        _ if is_among(&UNMODELLED) => Behaviour::Unmodelled,
        // A constant such as `System.Max_Int` has one value.
        _ if is_among(&PURE)
            || (name.starts_with("system.")
                && name.matches('.').count() == 1
                && name != ANY_INPUT) =>
        {
            Behaviour::Pure
        }
        _ => Behaviour::Input,
    }
}

pub(crate) fn ends_program(name: &str) -> bool {
    is_standard(name) && (name.ends_with(".os_exit") || name.ends_with(".os_abort"))
}

fn simple_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub(crate) fn only_reads(name: &str) -> bool {
    (READERS.iter()).any(|start| simple_name(name).starts_with(start))
}

/// Whether it has a form that writes its text to a string, given first or as `To`.
pub(crate) fn can_write_text(name: &str) -> bool {
    simple_name(name) == "put"
}

/// Whether it belongs to a generic unit, and so stands for something else in each instance.
pub(crate) fn is_generic(name: &str) -> bool {
    ["generic_", "_conversion", "ada.containers."]
        .iter()
        .any(|part| name.contains(part))
}

/// Simple names, written with blanks between them.
pub(crate) struct Words {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            set: OnceLock::new(),
        }
    }

    /// Whether it has the last part of a name.
    pub fn has(&self, name: &str) -> bool {
        let set = self
            .set
            .get_or_init(|| self.text.split_whitespace().collect());
        set.contains(simple_name(name))
    }
}
