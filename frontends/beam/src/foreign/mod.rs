//! What is known of the functions that have neither source nor a model. One that is not listed as
//! harmless may do anything.

mod built_ins;
mod format;
mod text;

use deadlock_model::{Computed, Constant, Effect, Foreign, Name, is_elixir_module, plain_name};

const COLLECTIONS: &str = "array dict gb_sets gb_trees lists maps orddict ordsets proplists queue sets \
    sofs Elixir.Access Elixir.Enum Elixir.Keyword Elixir.List Elixir.Map Elixir.MapSet Elixir.Tuple";

const PURE_MODULES: &str = "base64 binary calendar crypto erl_anno erl_parse erl_scan filename \
    io_lib io_lib_format io_lib_pretty jiffy json jsx math re string unicode unicode_util uri_string \
    Elixir.Atom Elixir.Base Elixir.Calendar Elixir.Duration Elixir.Exception Elixir.Float Elixir.Function \
    Elixir.IO.ANSI Elixir.Inspect.Algebra Elixir.Integer Elixir.JSON Elixir.Jason Elixir.Kernel Elixir.Macro \
    Elixir.OptionParser Elixir.Path Elixir.Poison Elixir.Range Elixir.Regex Elixir.Stream Elixir.String \
    Elixir.URI Elixir.Version";

/// Their functions only make and describe an exception.
const EXCEPTIONS: &str = "Elixir.ArgumentError Elixir.ArithmeticError Elixir.CaseClauseError \
    Elixir.CompileError Elixir.Enum.EmptyError Elixir.ErlangError Elixir.File.Error \
    Elixir.FunctionClauseError Elixir.KeyError Elixir.MatchError Elixir.Protocol.UndefinedError \
    Elixir.RuntimeError Elixir.UndefinedFunctionError";

const INERT_MODULES: &str = "atomics beam_lib code counters dets digraph digraph_utils file filelib \
    inet lager net_adm os prim_file public_key rand random zlib \
    Elixir.Date Elixir.DateTime Elixir.File Elixir.IO Elixir.Module Elixir.NaiveDateTime Elixir.System \
    Elixir.Time";

/// They give back what the program has put there.
const STORES: &str = "atomics counters dets digraph digraph_utils ets persistent_term";

const TIME_UNITS: &str = "micro_seconds microsecond milli_seconds millisecond nano_seconds nanosecond \
    native perf_counter second seconds";

/// Single functions. In a module that is listed above, they differ from the rest.
const FUNCTIONS: &[(Effect, &str, &str)] = &[
    (
        Effect::Pure,
        "erlang",
        "abs adler32 adler32_combine binary_part binary_to_float binary_to_integer binary_to_list \
         binary_to_term bit_size bitstring_to_list ceil convert_time_unit crc32 crc32_combine \
         decode_packet delete_element external_size float float_to_binary float_to_list floor \
         fun_info fun_info_mfa fun_to_list insert_element integer_to_binary integer_to_list \
         iolist_size iolist_to_iovec is_builtin list_to_bitstring list_to_float list_to_integer \
         list_to_pid list_to_port list_to_ref make_tuple match_spec_test md5 md5_final md5_init \
         md5_update phash phash2 pid_to_list port_to_list posixtime_to_universaltime ref_to_list \
         round size split_binary term_to_binary term_to_iovec trunc universaltime_to_posixtime",
    ),
    (Effect::Pure, "inet", "ntoa parse_address"),
    (Effect::Pure, "timer", "now_diff"),
    (
        Effect::Inert,
        "application",
        "get_all_key get_application get_key loaded_applications start_type",
    ),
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
        Effect::Inert,
        "erlang",
        "bump_reductions check_old_code date disconnect_node display get_cookie get_keys \
         get_module_info get_stacktrace group_leader is_alive load_nif loaded localtime \
         localtime_to_universaltime memory module_info module_loaded monotonic_time now port_info \
         ports pre_loaded process_display process_flag processes registered set_cookie statistics \
         system_flag system_time time time_offset timestamp trace_info trace_pattern \
         unique_integer universaltime universaltime_to_localtime",
    ),
    (
        Effect::Inert,
        "error_logger",
        "get_format_depth limit_term logfile tty warning_map",
    ),
    (
        Effect::Inert,
        "ets",
        "all file2tab first_lookup from_dets fun2ms i is_compiled_ms last_lookup match match_object \
         match_spec_compile match_spec_run next_lookup prev_lookup rename repair_continuation \
         safe_fixtable select select_replace select_reverse slot tab2file tabfile_info table \
         test_ms to_dets",
    ),
    (Effect::Inert, "global", "disconnect registered_names"),
    (
        Effect::Inert,
        "init",
        "get_argument get_arguments get_plain_arguments get_status script_id stop",
    ),
    (
        Effect::Inert,
        "io",
        "columns fread get_chars get_line get_password getopts printable_range read rows setopts",
    ),
    (
        Effect::Inert,
        "logger",
        "add_handler_filter allow compare_levels get_config get_handler_config get_handler_ids \
         get_module_level get_primary_config get_process_metadata remove_handler \
         remove_handler_filter remove_primary_filter set_application_level set_handler_config \
         set_module_level set_primary_config timestamp unset_application_level unset_module_level \
         unset_process_metadata update_formatter_config update_handler_config update_primary_config",
    ),
    (Effect::Inert, "persistent_term", "info"),
    (
        Effect::Inert,
        "proc_lib",
        "format get_label initial_call translate_initial_call",
    ),
    (
        Effect::Inert,
        "Elixir.Application",
        "app_dir get_application loaded_applications spec",
    ),
    (
        Effect::Inert,
        "Elixir.Code",
        "ensure_compiled ensure_compiled! ensure_loaded ensure_loaded! ensure_loaded? loaded? \
         string_to_quoted string_to_quoted!",
    ),
    (
        Effect::Inert,
        "Elixir.Logger",
        "compare_levels configure disable enable level levels metadata reset_metadata",
    ),
    (Effect::Inert, "Elixir.Mix", "env target"),
    (
        Effect::Inert,
        "Elixir.Node",
        "alive? connect disconnect get_cookie ping set_cookie",
    ),
    (Effect::Inert, "Elixir.Process", "list registered"),
    (Effect::Unknown, "Elixir.System", "at_exit trap_signal"),
    (Effect::Unknown, "inet", "monitor setopts"),
    (Effect::Unknown, "os", "set_signal"),
];

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|text| text == name)
}

pub(crate) fn table() -> Foreign {
    let names = |list: &'static str| list.split_whitespace().map(Name::from);
    let modules = [
        (Effect::Pure, COLLECTIONS),
        (Effect::Pure, PURE_MODULES),
        (Effect::Pure, EXCEPTIONS),
        (Effect::Inert, INERT_MODULES),
    ];
    let modules = (modules.into_iter())
        .flat_map(|(effect, text)| names(text).map(move |module| (module, effect)));
    let functions = FUNCTIONS.iter().flat_map(|&(effect, module, functions)| {
        names(functions).map(move |function| ((Name::from(module), function), effect))
    });
    Foreign {
        modules: modules.collect(),
        functions: functions.collect(),
        incomplete: Default::default(),
        rules: Some(rules),
        hashes: names("adler32 crc32 phash phash2").collect(),
        is_closed: false,
        calls_back: false,
    }
}

/// A fun inside one of its arguments is an item, and no callback.
pub(crate) fn is_collection(module: &str) -> bool {
    lists(COLLECTIONS, module)
}

/// All but those that only show or inspect their arguments.
pub(crate) fn may_run_funs(module: &str, function: &str) -> bool {
    !lists(
        "erlang error_logger io_lib lager Elixir.Exception Elixir.Function Elixir.Kernel",
        module,
    ) && (module, function) != ("ets", "fun2ms")
}

/// Of a function that only shows its first arguments, the position of the options, whose funs it runs.
pub(crate) fn options_with_funs(module: &str, function: &str) -> Option<usize> {
    ((module, function) == ("Elixir.Kernel", "inspect")).then_some(1)
}

/// By Elixir's convention, a function with a `!` raises where its twin would give an error. A stream
/// does so only when it is run.
pub(crate) fn may_raise(module: &str, function: &str) -> bool {
    function.ends_with('!') && function != "stream!" && is_elixir_module(module)
}

/// What such a function raises, if that is known.
pub(crate) fn exception_of(module: &str, function: &str) -> Option<&'static str> {
    Some(match (plain_name(module), function) {
        ("File", "copy!" | "cp!" | "cp_r!") => "Elixir.File.CopyError",
        ("File", "ln!" | "ln_s!") => "Elixir.File.LinkError",
        ("File", "rename!") => "Elixir.File.RenameError",
        ("File", _) => "Elixir.File.Error",
        ("Base" | "Date" | "DateTime" | "NaiveDateTime" | "Time", _) => "Elixir.ArgumentError",
        _ => return None,
    })
}

fn holds_fun(constant: &Constant) -> bool {
    match constant {
        Constant::List(parts) | Constant::Tuple(parts) | Constant::Map(parts) => {
            parts.iter().any(holds_fun)
        }
        _ => *constant == Constant::Function,
    }
}

fn rules(module: &str, function: &str, args: &[Constant]) -> Computed {
    let is_callback =
        |arg: &Constant| *arg == Constant::Function || (holds_fun(arg) && !is_collection(module));
    if args.iter().any(is_callback) && !module.is_empty() && may_run_funs(module, function) {
        return Computed::Acts;
    }
    let computed = match (module, function, args) {
        ("file", _, [Constant::Process, ..]) | ("erlang", "group_leader", [_, _]) => {
            Some(Computed::Acts)
        }
        ("rand", "uniform", [range])
            if !matches!(range, Constant::Int(1..) | Constant::Unknown) =>
        {
            Some(Computed::Fails)
        }
        ("os", "getenv" | "putenv" | "unsetenv", [name, ..])
            if !matches!(name, Constant::List(_) | Constant::Unknown) =>
        {
            Some(Computed::Fails)
        }
        (
            "erlang" | "os",
            "monotonic_time" | "system_time" | "time_offset",
            [Constant::Atom(unit)],
        ) if !lists(TIME_UNITS, unit) => Some(Computed::Fails),
        ("ets", "safe_fixtable", _) => Some(Computed::Gives(Constant::Atom("true".into()))),
        ("erlang", "get_keys" | "processes" | "registered", _)
        | ("application" | "global", ..)
        | ("logger", "allow" | "get_process_metadata", _) => Some(Computed::Remembers),
        _ if lists(STORES, module) => Some(Computed::Remembers),
        ("io_lib", "format" | "fwrite", [format, args]) => format::check(format, args),
        ("" | "erlang", ..) => built_ins::erlang(function, args),
        ("math", ..) => built_ins::math(function, args),
        ("binary", ..) => text::binary(function, args),
        ("string", ..) => text::string(function, args),
        ("Elixir.String", ..) => text::elixir_string(function, args),
        ("unicode", ..) => text::unicode(function, args),
        _ => None,
    };
    computed.unwrap_or(Computed::Open)
}
