//! What the lock skeleton knows of subprograms without source.

use deadlock_model::Name;
use deadlock_model::locking::{Callee, Failure};

use super::{
    Behaviour, behaviour, ends_program, is_total, is_total_input, only_reads, simple_name,
};

const SYSTEM_LOCKS: &str = "system.task_primitives.operations.";

/// The lock operations of GNAT's run-time system, and imports of those of POSIX.
pub(crate) fn lock_operation(name: &str) -> Option<Callee> {
    match name.strip_prefix(SYSTEM_LOCKS).ok_or(name) {
        Ok("write_lock") | Err("pthread_mutex_lock") => Some(Callee::Lock),
        Ok("unlock") | Err("pthread_mutex_unlock") => Some(Callee::Unlock),
        _ => None,
    }
}

/// Whether the plain subprograms of a model wait or lock.
pub(crate) fn has_locks(unit: &str) -> bool {
    unit.starts_with("ada.synchronous_") || unit.ends_with(".task_lock")
}

/// The exception that ordinary input makes it raise, and the functions that tell beforehand.
pub(crate) fn input_error(name: &str) -> Option<(Name, &'static [&'static str])> {
    let unit = name.rsplit_once('.')?.0;
    let is_file = unit.ends_with("_io") && super::is_standard(name);
    let (exception, tests): (_, &[&str]) = match simple_name(name) {
        "get" | "get_line" | "get_immediate" | "skip_line" | "read"
            if is_file && !unit.ends_with("stream_io") =>
        {
            ("end_error", &["end_of_file"])
        }
        "open" if is_file => ("name_error", &["exists", "is_regular_file"]),
        "delete_file" | "rename" | "copy_file" if unit == "ada.directories" => {
            ("name_error", &["exists"])
        }
        "connect_socket" | "send_socket" | "receive_socket" if unit == "gnat.sockets" => {
            ("socket_error", &[])
        }
        _ => return None,
    };
    Some((exception.into(), tests))
}

pub(crate) fn exception_tested_by(name: &str) -> Option<Name> {
    match simple_name(name) {
        "end_of_file" => Some("end_error".into()),
        "exists" => Some("name_error".into()),
        _ => None,
    }
}

pub(crate) fn failure(name: &str, has_file: bool) -> Failure {
    let is_safe = match behaviour(name) {
        _ if ends_program(name) => return Failure::Exits,
        Behaviour::Pure => is_total(name),
        Behaviour::Input if only_reads(name) => !has_file,
        Behaviour::Input => is_total_input(name) || simple_name(name) == "clock",
        Behaviour::Unscanned | Behaviour::Unmodelled => false,
    };
    match is_safe {
        true => Failure::Never,
        false if behaviour(name) == Behaviour::Pure => Failure::Possible,
        false => Failure::External,
    }
}
