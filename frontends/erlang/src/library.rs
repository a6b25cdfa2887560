//! The models of OTP's libraries, and what is known of the functions that have none.

use deadlock_model::{Effect, Foreign, Name};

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
    application dict erlang erpc error_logger ets gb_sets gb_trees gen gen_event gen_fsm gen_server
    gen_statem global gproc inet io lists logger maps match_spec mnesia options orddict ordsets
    persistent_term proc_lib proplists queue rpc sets supervisor supervisor_bridge syn sys timer
);

/// Stand-ins for OTP's headers, and the header that the models share.
pub(crate) const HEADERS: &[(&str, &str)] = embed!("../library/include/", ".hrl":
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
pub(crate) const OPAQUE_MODULES: &[&str] = &[
    "application", "application_controller", "application_master", "array", "atomics", "base64",
    "binary", "calendar", "code", "counters", "crypto", "dict", "erl_anno", "erl_parse", "erl_scan",
    "erlang", "erpc", "error_logger", "erts_internal", "ets", "file", "filelib", "filename",
    "gb_sets", "gb_trees", "gen", "gen_event", "gen_fsm", "gen_server", "gen_statem", "gen_tcp",
    "gen_udp", "global", "inet", "init", "io", "io_lib", "io_lib_format", "io_lib_pretty", "lists",
    "logger", "maps", "math", "orddict", "ordsets", "os", "persistent_term", "prim_file",
    "prim_inet", "proc_lib", "proplists", "queue", "rand", "re", "rpc", "sets", "sofs", "string",
    "supervisor", "supervisor_bridge", "sys", "timer", "unicode", "unicode_util", "uri_string",
];

const PURE_MODULES: &str = "array base64 binary calendar crypto dict erl_anno erl_parse erl_scan \
    filename gb_sets gb_trees io_lib io_lib_format io_lib_pretty jiffy json jsx lists maps math \
    orddict ordsets proplists queue re sets sofs string unicode unicode_util uri_string";

const INERT_MODULES: &str = "application atomics beam_lib code counters dets digraph digraph_utils \
    erlang error_logger ets file filelib global inet init io lager logger net_adm os \
    persistent_term prim_file proc_lib public_key rand random sys timer zlib";

/// The functions that differ from the rest of their module.
const EXCEPTIONS: &[(Effect, &str, &str)] = &[
    (
        Effect::Pure,
        "erlang",
        "abs adler32 binary_part binary_to_float binary_to_integer binary_to_list binary_to_term \
         bit_size bitstring_to_list ceil convert_time_unit crc32 decode_packet delete_element \
         external_size float float_to_binary float_to_list floor fun_info fun_to_list \
         insert_element integer_to_binary integer_to_list iolist_size iolist_to_iovec \
         list_to_bitstring list_to_float list_to_integer list_to_pid make_tuple md5 phash phash2 \
         pid_to_list port_to_list ref_to_list round size split_binary term_to_binary trunc",
    ),
    (Effect::Pure, "inet", "ntoa parse_address"),
    (
        Effect::Inert,
        "calendar",
        "local_time local_time_to_universal_time_dst universal_time",
    ),
    (
        Effect::Inert,
        "crypto",
        "generate_key rand_bytes rand_uniform strong_rand_bytes",
    ),
    (
        Effect::Unknown,
        "erlang",
        "check_process_code garbage_collect monitor_node port_call port_close port_command \
         port_connect port_control read_timer suspend_process system_monitor system_profile trace \
         trace_delivered",
    ),
    (Effect::Unknown, "ets", "give_away setopts"),
    (Effect::Unknown, "inet", "monitor setopts"),
    (Effect::Unknown, "logger", "add_handler add_primary_filter"),
];

/// What functions with neither source nor model may do.
pub(crate) fn foreign() -> Foreign {
    let names = |list: &'static str| list.split_whitespace().map(Name::from);
    let modules = [(Effect::Pure, PURE_MODULES), (Effect::Inert, INERT_MODULES)]
        .into_iter()
        .flat_map(|(effect, modules)| names(modules).map(move |module| (module, effect)));
    let functions = EXCEPTIONS.iter().flat_map(|&(effect, module, functions)| {
        names(functions).map(move |function| ((Name::from(module), function), effect))
    });
    Foreign {
        modules: modules.collect(),
        functions: functions.collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn every_model_and_header_is_embedded() {
        for (folder, table) in [("library", SOURCES), ("library/include", HEADERS)] {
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
