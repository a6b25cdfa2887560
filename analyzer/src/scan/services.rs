//! The parts of OTP that have no model, and that wait for no process of their caller's program.

use deadlock_model::Name;

/// They compute, read files or talk to the network. What is there to run the program's code, as
/// `compile` and `erl_syntax_lib` are, is left out.
const MODULES: &str = "auth cerl core_pp cpu_sup disksup edlin edoc_lib epp epp_dodger erl_bif_types \
    erl_bits erl_comment_scan erl_ddll erl_epmd erl_expand_records erl_features erl_internal \
    erl_lint erl_posix_msg erl_pp erl_recomment erl_syntax erl_types erlang erts_debug gen_sctp \
    gen_tcp gen_udp http_uri http_util httpd_util inet inet_db inet_parse inet_res logger_formatter \
    memsup msacc net net_kernel prettypr prim_inet scheduler shell_docs socket ssl ssl_cipher \
    ssl_cipher_format wrap_log_reader xmerl_lib xmerl_ucs xmerl_xpath zstd";

/// How the names begin of those that wait for the other end of a connection, which may be a process
/// of the program, or that run code which they are given.
const EXCEPTIONS: &str = "accept apply handshake hibernate recv spawn suspend transport_accept";

pub(crate) fn is_service(module: Name, function: Name) -> bool {
    // The options of a TLS socket can hold callbacks, which may wait for the caller's program.
    let sets_up_tls = module == "ssl" && (function == "connect" || function == "listen");
    MODULES.split_whitespace().any(|text| module == text)
        && !EXCEPTIONS.split(' ').any(|text| function.starts_with(text))
        && !sets_up_tls
}
