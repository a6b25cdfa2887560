//! The arguments and values that the library surely takes. Beyond them the model cannot follow it.

use super::{Words, is_within, simple_name};

pub(crate) const PARTIAL: &str = "Whether it raises an exception is not modelled.";

pub(crate) const LIMIT_OF_TIME: &str =
    "Here time has no limit: every delay ends, and nothing overflows.";

/// The most seconds that a `Duration` holds.
pub(crate) const LONGEST_DURATION: i64 = i64::MAX / 1_000_000_000;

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

static TOTAL_OPERATIONS: Words = Words::new(
    "append equal_case_insensitive hash hash_case_insensitive head image \
    index_non_blank less_case_insensitive set_unbounded_string tail to_set translate trim",
);

/// Likewise in any unit.
static TOTAL_ANYWHERE: Words = Words::new("cos exp length sin tanh to_string");

/// Of clocks, random numbers and the environment.
static TOTAL_INPUTS: Words = Words::new(
    "day day_of_week exists hour image is_open microseconds milliseconds \
    minute minutes month nanoseconds os_abort os_exit random second seconds split to_duration to_time_span year",
);

/// Whether a pure subprogram takes all arguments without an exception.
pub(crate) fn is_total(name: &str) -> bool {
    let has_bound = name.contains(".bounded") || name.contains("_bounded");
    let is_for_c = is_within(name, "interfaces.c");
    (TOTAL_UNITS.iter().any(|unit| is_within(name, unit)) && !is_for_c)
        || (TOTAL_OPERATIONS.has(name) && !has_bound)
        || TOTAL_ANYWHERE.has(name)
}

pub(crate) fn is_total_input(name: &str) -> bool {
    TOTAL_INPUTS.has(name) || (simple_name(name) == "reset" && name.contains("_random"))
}

pub(crate) fn is_limit_of_time(name: &str) -> bool {
    matches!(
        simple_name(name),
        "time_first" | "time_last" | "time_span_first" | "time_span_last"
    )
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
