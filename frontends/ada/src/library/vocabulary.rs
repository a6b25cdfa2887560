//! The names that the most used units without a model declare.

use super::{Words, is_limit_of_time, simple_name};

static TIME_NAMES: Words = Words::new(
    "clock day day_duration day_number microseconds milliseconds minutes month \
    month_number nanoseconds seconds seconds_count split tick time time_error time_of time_span \
    time_span_unit time_span_zero time_unit to_duration to_time_span year year_number",
);

static TEXT_NAMES: Words = Words::new(
    "append_file close col count create delete end_of_page field flush form in_file \
    is_open line line_length lower_case mode name number_base open out_file page page_length \
    positive_count reset skip_page type_set unbounded upper_case",
);

static CONSOLE_INPUTS: Words =
    Words::new("end_of_file end_of_line get get_immediate get_line look_ahead skip_line");

/// Whether a name that a use clause of its unit would make visible can be in that unit.
pub(crate) fn may_declare(name: &str) -> bool {
    match name.rsplit_once('.').map_or("", |pair| pair.0) {
        "ada.calendar" | "ada.real_time" => TIME_NAMES.has(name) || is_limit_of_time(name),
        unit if unit.ends_with("text_io") => {
            let is_of_group = |start| simple_name(name).starts_with(start);
            CONSOLE_INPUTS.has(name)
                || TEXT_NAMES.has(name)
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

/// Without a file it reads what the user types, unless it has the three arguments of a `Get` from a string.
pub(crate) fn reads_console(name: &str, arguments: usize) -> bool {
    CONSOLE_INPUTS.has(name) && arguments < 3
}

pub(crate) fn only_looks_ahead(name: &str) -> bool {
    ["end_of_file", "end_of_line", "look_ahead"].contains(&simple_name(name))
}
