//! The predefined library: models of the units that matter to tasks, and how the rest behaves.

/// Where an unknown subprogram is taken to be from if it gives what a run takes in.
pub(crate) const ANY_INPUT: &str = "system.input";
/// What an imported procedure that does not return is taken for.
pub(crate) const EXIT: &str = "system.os_lib.os_exit";
/// What an intrinsic import is taken for. Like a generic unit, it stands for many functions.
pub(crate) const INTRINSIC: &str = "system.generic_intrinsic";
/// Where the operations of an object of an unknown type are taken to be from.
pub(crate) const ANY_OBJECT: &str = "object";

pub(crate) const ESCAPE: &str = "This goes to code that was not followed, which may call it.";

pub(crate) const PARTIAL: &str = "Whether it raises an exception is not modelled.";

pub(crate) const LIMIT_OF_TIME: &str =
    "Here time has no limit: every delay ends, and nothing overflows.";
/// The most seconds that a `Duration` holds.
pub(crate) const LONGEST_DURATION: i64 = i64::MAX / 1_000_000_000;

pub(crate) const FILE: &str = "file_type";

/// Every model of a container has these components, and is indexed through this function.
pub(crate) const ITEMS: &str = "items";
pub(crate) const LENGTH: &str = "used";
pub(crate) const REFERENCE: &str = "reference";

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

/// The pure units, and the operations on strings without a bound, that raise no exception.
const TOTAL_UNITS: [&str; 7] = [
    "ada.characters.handling",
    "ada.exceptions",
    "ada.unchecked_conversion",
    "gnat.case_util",
    "interfaces",
    "system",
    "unchecked_conversion",
];
const TOTAL_OPERATIONS: &str = "append equal_case_insensitive hash hash_case_insensitive head image \
    index_non_blank less_case_insensitive set_unbounded_string tail to_set translate trim";
/// Likewise in any unit.
const TOTAL_ANYWHERE: &str = "cos exp length sin tanh to_string";
/// Of clocks, random numbers and the environment.
const TOTAL_INPUTS: &str = "day day_of_week exists hour image is_open microseconds milliseconds \
    minute minutes month nanoseconds os_abort os_exit random second seconds split to_duration to_time_span year";
const TIME_NAMES: &str = "clock day day_duration day_number microseconds milliseconds minutes month \
    month_number nanoseconds seconds seconds_count split tick time time_error time_of time_span \
    time_span_unit time_span_zero time_unit to_duration to_time_span year year_number";
const TEXT_NAMES: &str = "append_file close col count create delete end_of_page field flush form in_file \
    is_open line line_length lower_case mode name number_base open out_file page page_length \
    positive_count reset skip_page type_set unbounded upper_case";
const CONSOLE_INPUTS: &str =
    "end_of_file end_of_line get get_immediate get_line look_ahead skip_line";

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

/// GNAT builds these on the waits of the operating system, which an abort does not end.
pub(crate) fn ignores_abort(unit: &str) -> bool {
    [
        "ada.synchronous_barriers",
        "ada.synchronous_task_control",
        "gnat.task_lock",
        "system.task_lock",
    ]
    .contains(&unit)
}

pub(crate) fn ignores_capacity(unit: &str) -> bool {
    unit.starts_with("ada.containers.bounded_") && !unit.ends_with("_queues")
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

pub(crate) fn is_generic(name: &str) -> bool {
    ["generic_", "_conversion", "ada.containers."]
        .iter()
        .any(|part| name.contains(part))
}

/// Whether a pure subprogram takes all arguments without an exception.
pub(crate) fn is_total(name: &str) -> bool {
    let has_bound = name.contains(".bounded") || name.contains("_bounded");
    let is_for_c = is_within(name, "interfaces.c");
    (TOTAL_UNITS.iter().any(|unit| is_within(name, unit)) && !is_for_c)
        || (is_listed(name, TOTAL_OPERATIONS) && !has_bound)
        || is_listed(name, TOTAL_ANYWHERE)
}

fn is_listed(name: &str, list: &str) -> bool {
    let simple = simple_name(name);
    list.split_ascii_whitespace().any(|own| own == simple)
}

pub(crate) fn is_limit_of_time(name: &str) -> bool {
    is_listed(name, "time_first time_last time_span_first time_span_last")
}

/// Whether a name that a use clause of its unit would make visible can be in that unit.
pub(crate) fn may_declare(name: &str) -> bool {
    match name.rsplit_once('.').map_or("", |own| own.0) {
        "ada.calendar" | "ada.real_time" => is_listed(name, TIME_NAMES) || is_limit_of_time(name),
        unit if unit.ends_with("text_io") => {
            let is_of_group = |start| simple_name(name).starts_with(start);
            is_listed(name, CONSOLE_INPUTS)
                || is_listed(name, TEXT_NAMES)
                || [
                    "current_",
                    "default_",
                    "file_",
                    "new_",
                    "put",
                    "set_",
                    "standard_",
                ]
                .into_iter()
                .any(is_of_group)
                || ["_error", "_io"].iter().any(|end| name.ends_with(end))
        }
        _ => true,
    }
}

pub(crate) fn is_total_input(name: &str) -> bool {
    is_listed(name, TOTAL_INPUTS) || (simple_name(name) == "reset" && name.contains("_random"))
}

/// Without a file it reads what the user types, unless it has the three arguments of a `Get` from a string.
pub(crate) fn reads_console(name: &str, arguments: usize) -> bool {
    is_listed(name, CONSOLE_INPUTS) && arguments < 3
}

/// Numbers that a predefined subtype of this simple name holds on every target of GNAT. With
/// others, it may raise an exception or wrap around.
pub(crate) fn trusted_range(name: &str) -> (i64, i64) {
    let (short, int) = (i64::from(i16::MAX), i64::from(i32::MAX));
    match name {
        "count_type" | "count" | "stream_element_count" | "storage_count" => (0, int),
        "hash_type" | "unsigned" | "unsigned_long" | "size_t" => (0, 2 * int + 1),
        "unsigned_64" | "unsigned_128" => (0, i64::MAX),
        "integer_64" | "integer_128" | "stream_element_offset" => (i64::MIN, i64::MAX),
        "int" | "long" | "storage_offset" | "c_float" | "double" => (-int - 1, int),
        "short" => (-short - 1, short),
        "unsigned_short" | "port_type" => (0, 2 * short + 1),
        "field" | "stream_element" | "storage_element" | "unsigned_char" => (0, 255),
        "positive_count" => (1, int),
        "barrier_limit" => (1, short),
        "year_number" => (1901, 2399),
        "month_number" => (1, 12),
        "day_number" => (1, 31),
        "day_duration" => (0, 86_400),
        "exit_status" => (0, 255),
        "priority" | "any_priority" => (0, 30),
        _ => (1, 0),
    }
}

macro_rules! text {
    ($file:literal) => {
        include_str!(concat!("../library/", $file, ".ada"))
    };
}

/// The source of the model of a unit. In one that serves several units, `Unit` is its name,
/// `Formals;` its generic parameters and `Holder` its type.
pub(crate) fn model(name: &str) -> Option<String> {
    let container = name.strip_prefix("ada.containers.").unwrap_or_default();
    let plain = ["bounded_", "unbounded_", "indefinite_"]
        .iter()
        .find_map(|kind| container.strip_prefix(kind));
    let text: String = match (name, plain.unwrap_or(container)) {
        ("ada.assertions", _) => text!("assertions").into(),
        ("ada.finalization", _) => text!("finalization").into(),
        ("ada.task_attributes", _) => text!("task_attributes").into(),
        ("ada.real_time.timing_events", _) => text!("timing_events").into(),
        ("interfaces", _) => text!("interfaces").into(),
        ("ada.exceptions", _) => text!("exceptions").into(),
        ("ada.task_identification", _) => text!("task_identification").into(),
        ("ada.unchecked_deallocation" | "unchecked_deallocation", _) => {
            text!("deallocation").into()
        }
        ("ada.strings.unbounded", _) => text!("unbounded_strings").into(),
        ("ada.synchronous_task_control", _) => text!("suspension_objects").into(),
        ("ada.synchronous_barriers", _) => text!("barriers").into(),
        ("gnat.semaphores", _) => text!("semaphores").into(),
        ("gnat.bounded_buffers", _) => text!("bounded_buffers").into(),
        ("gnat.task_lock" | "system.task_lock", _) => text!("task_lock").into(),
        (_, "synchronized_queue_interfaces") => text!("queue_interfaces").into(),
        (_, kind @ ("synchronized_queues" | "priority_queues")) => {
            queue(kind == "priority_queues", container.starts_with("bounded"))
        }
        (_, "vectors") => sequence(
            "Vector",
            "type Index_Type is range <>; type Element_Type is private;",
        ),
        (_, "doubly_linked_lists") => {
            sequence("List", "type Element_Type is private;").replace("Index_Type", "Positive")
        }
        (_, kind @ ("ordered_maps" | "hashed_maps" | "ordered_sets" | "hashed_sets")) => {
            table(kind)
        }
        _ => return None,
    };
    Some(text.replace("Unit", name))
}

fn sequence(holder: &str, formals: &str) -> String {
    let equality = r#"with function "=" (Left, Right : Element_Type) return Boolean is <>;"#;
    text!("sequences")
        .replace("Holder", holder)
        .replace("Formals;", &format!("{formals} {equality}"))
}

fn queue(has_priorities: bool, is_bounded: bool) -> String {
    let priorities = "type Queue_Priority is private;
        with function Get_Priority (Element : Queue_Interfaces.Element_Type) return Queue_Priority is <>;
        with function Before (Left, Right : Queue_Priority) return Boolean is <>;";
    let either = |condition: bool, text| if condition { text } else { "" };
    let formals = [
        either(has_priorities, priorities),
        either(is_bounded, "Default_Capacity : Integer;"),
    ];
    let overtakes = "Before (Get_Priority (New_Item), Get_Priority (Items (Place - 1)))";
    text!("queues")
        .replace("Formals;", &formals.concat())
        .replace(
            "Limit;",
            either(is_bounded, "Capacity : Integer := Default_Capacity;"),
        )
        .replace(
            "Has_Room",
            if is_bounded {
                "Used < Capacity"
            } else {
                "True"
            },
        )
        .replace(
            "Overtakes",
            if has_priorities { overtakes } else { "False" },
        )
}

fn table(kind: &str) -> String {
    let (is_map, is_ordered) = (kind.ends_with("maps"), kind.starts_with("ordered"));
    let types = if is_map {
        "type Key_Type is private; type Element_Type is private;"
    } else {
        "type Element_Type is private;"
    };
    let (functions, same, before) = match (is_ordered, is_map) {
        (true, _) => (
            "with function \"<\" (Left, Right : Key_Type) return Boolean is <>;",
            "not (A < B) and then not (B < A)",
            "A < B",
        ),
        (_, true) => (
            "with function Hash (Key : Key_Type) return Integer; with function Equivalent_Keys (A, B : Key_Type) return Boolean;",
            "Equivalent_Keys (A, B)",
            "False",
        ),
        _ => (
            "with function Hash (Key : Key_Type) return Integer; with function Equivalent_Elements (A, B : Key_Type) return Boolean;",
            "Equivalent_Elements (A, B)",
            "False",
        ),
    };
    let text = text!("tables")
        .replace("Formals;", &format!("{types} {functions}"))
        .replace("Hash_Value", if is_ordered { "0" } else { "Hash (Key)" })
        .replace("Same_Test", same)
        .replace("Order_Test", before);
    if is_map {
        return text.replace("Holder", "Map").replace("Own_Key", "Key");
    }
    // A set is a map from each element to itself.
    let text = text
        .replace("Key : Key_Type; New_Item", "New_Item")
        .replace("(Container, Key, New_Item)", "(Container, New_Item)");
    text.replace("Own_Key", "New_Item")
        .replace("Holder", "Set")
        .replace("Key_Type", "Element_Type")
}
