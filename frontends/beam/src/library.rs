//! The models of the libraries of OTP and Elixir.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use deadlock_model::Name;

/// The releases of OTP that the models know.
pub const RELEASES: RangeInclusive<u32> = 25..=29;
/// The package of the models. Applications count from 1.
pub const PACKAGE: u32 = 0;

/// What stands for the path of a file that is compiled into the binary.
pub fn built_in_path(file_name: &str) -> PathBuf {
    Path::new("<library>").join(file_name)
}

macro_rules! embed {
    ($folder:literal, $extension:literal: $($name:ident)*) => {
        &[$((
            concat!(stringify!($name), $extension),
            include_str!(concat!($folder, stringify!($name), $extension)),
        )),*]
    };
}

/// The file name and text of each model.
pub(crate) const SOURCES: &[(&str, &str)] = embed!("../library/", ".erl":
    application atomics counters dict erlang erpc error_logger ets ets_owners file gb_sets gb_trees
    gen gen_batch_server gen_event gen_fsm gen_server gen_statem global gproc inet init io json lager
    lists logger maps match_spec mnesia mnesia_locks options orddict ordsets persistent_term pg poolboy
    proc_lib proplists queue re rpc sets supervisor supervisor_bridge syn sys telemetry timer
);

/// The same for the standard library of Elixir, and for a few packages.
pub(crate) const ELIXIR_SOURCES: &[(&str, &str)] = embed!("../library/elixir/", ".erl":
    access agent application atom dynamic_supervisor enum exception function gen_server gen_stage
    gen_state_machine horde_registry inspect_algebra integer io kernel keyword list logger map map_set module node partition_supervisor process range
    registry stream string supervisor supervisor_default supervisor_spec system task
    task_supervisor tuple
);

/// The models that give way to the library's own source, where that is scanned.
#[rustfmt::skip]
pub const YIELDING: &[&str] = &[
    "Elixir.GenStage", "Elixir.GenStateMachine", "Elixir.Horde.Registry", "gen_batch_server",
    "gproc", "lager", "pg",
    "poolboy", "syn", "telemetry",
];

/// The behaviour that marks a module as a protocol, whose functions are its callbacks.
pub const PROTOCOL: &str = "Elixir.Protocol";

/// The behaviour whose model runs the callbacks of this one.
pub fn otp_behaviour(behaviour: Name) -> Name {
    match behaviour.as_str() {
        "Elixir.Application" => "application".into(),
        "Elixir.DynamicSupervisor" | "Elixir.Supervisor" => "supervisor".into(),
        "Elixir.GenServer" => "gen_server".into(),
        "Elixir.GenStateMachine" => "gen_statem".into(),
        _ => behaviour,
    }
}

/// Stand-ins for OTP's headers, and the header that the models share.
pub const HEADERS: &[(&str, &str)] = embed!("../library/include/", ".hrl":
    assert eunit file inet library_model logger ms_transform
);

/// Modules that copy a behaviour, each with its original.
pub(crate) const CLONES: &[(&str, &str)] = &[
    ("gen_server2", "gen_server"),
    ("p1_server", "gen_server"),
    ("riak_core_gen_server", "gen_server"),
    ("supervisor2", "supervisor"),
    ("supervisor3", "supervisor"),
    ("brod_supervisor3", "supervisor"),
    ("p1_fsm", "gen_fsm"),
    ("gen_fsm_compat", "gen_fsm"),
];

/// Functions by name and arity.
type Functions = &'static [(&'static str, u32)];

/// Functions without a model that apply an argument, by module and the argument's position.
#[rustfmt::skip]
pub(crate) const APPLIES: &[(&str, u32, Functions)] = &[
    ("array", 1, &[
        ("foldl", 3), ("foldr", 3), ("map", 2), ("mapfoldl", 3), ("mapfoldr", 3),
        ("sparse_foldl", 3), ("sparse_foldr", 3), ("sparse_map", 2),
    ]),
    ("dets", 1, &[("foldl", 3), ("foldr", 3)]),
    ("dets", 2, &[("traverse", 2)]),
    ("filelib", 4, &[("fold_files", 5)]),
    ("gb_sets", 1, &[("filtermap", 2), ("map", 2)]),
    ("lists", 1, &[("merge", 3), ("umerge", 3), ("uniq", 2), ("zipwith", 4), ("zipwith3", 5)]),
    ("maps", 1, &[("intersect_with", 3)]),
    ("ordsets", 1, &[("filtermap", 2), ("map", 2)]),
    ("queue", 1, &[("delete_with_r", 2)]),
    ("sets", 1, &[("filtermap", 2)]),
];

/// Parse transforms that leave a module's waits as they are written.
pub(crate) const HARMLESS_TRANSFORMS: &[&str] =
    &["eunit_autoexport", "lager_transform", "ms_transform"];

/// Modules whose source is never entered, even when OTP itself is scanned.
#[rustfmt::skip]
pub const OPAQUE_MODULES: &[&str] = &[
    "application", "application_controller", "application_master", "array", "atomics", "base64",
    "binary", "calendar", "code", "counters", "crypto", "dict", "erl_anno", "erl_parse", "erl_scan",
    "erlang", "erpc", "error_logger", "erts_internal", "ets", "file", "filelib", "filename",
    "gb_sets", "gb_trees", "gen", "gen_event", "gen_fsm", "gen_server", "gen_statem", "gen_tcp",
    "gen_udp", "global", "inet", "init", "io", "io_lib", "io_lib_format", "io_lib_pretty", "lists",
    "logger", "maps", "math", "orddict", "ordsets", "os", "persistent_term", "prim_file",
    "prim_inet", "proc_lib", "proplists", "queue", "rand", "re", "rpc", "sets", "sofs", "string",
    "supervisor", "supervisor_bridge", "sys", "timer", "unicode", "unicode_util", "uri_string",
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_and_header_is_embedded() {
        let folders = ["library", "library/elixir", "library/include"];
        for (folder, table) in folders.into_iter().zip([SOURCES, ELIXIR_SOURCES, HEADERS]) {
            let listing = Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(folder)
                .read_dir();
            let files = listing.unwrap().map(Result::unwrap);
            let files = files.filter(|entry| entry.path().is_file());
            let mut names: Vec<_> = files.map(|entry| entry.file_name()).collect();
            names.sort();
            assert_eq!(names, Vec::from_iter(table.iter().map(|(name, _)| *name)));
        }
    }
}
