//! The names that every module has without an import.

use std::sync::LazyLock;

use deadlock_beam::tree::Signature;
use deadlock_model::Name;
use rustc_hash::FxHashMap;

/// Those that are the function of `erlang` with the same name. The digits are the arities.
const BUILT_IN: &str = "+:12 -:12 *:2 /:2 ++:2 --:2 ==:2 <:2 >:2 >=:2 abs:1 apply:23 binary_part:3 \
    bit_size:1 byte_size:1 ceil:1 div:2 exit:1 floor:1 hd:1 is_atom:1 is_binary:1 is_bitstring:1 \
    is_boolean:1 is_float:1 is_function:12 is_integer:1 is_list:1 is_map:1 is_number:1 is_pid:1 \
    is_port:1 is_reference:1 is_tuple:1 length:1 make_ref:0 map_size:1 max:2 min:2 node:01 not:1 \
    rem:2 round:1 self:0 send:2 spawn:13 spawn_link:13 spawn_monitor:13 throw:1 tl:1 trunc:1 \
    tuple_size:1";

/// Macros, special forms, and the functions that have a model or none.
const OTHERS: &str = "!:1 !=:2 !==:2 &:1 &&:2 **:2 ..:02 //:2 <=:2 <>:2 =:2 ===:2 =~:2 @:1 ^:1 |>:2 \
    ||:2 alias:12 alias!:1 and:2 binary_slice:23 binding:01 case:2 cond:1 dbg:012 def:12 \
    defdelegate:2 defexception:1 defguard:1 defguardp:1 defimpl:23 defmacro:12 defmacrop:12 \
    defmodule:2 defoverridable:1 defp:12 defprotocol:2 defstruct:1 destructure:2 elem:2 for:* \
    function_exported?:3 get_and_update_in:23 get_in:12 if:2 import:12 in:2 inspect:12 \
    is_exception:12 is_map_key:2 is_nil:1 is_non_struct_map:1 is_struct:12 macro_exported?:3 \
    match?:2 or:2 pop_in:12 put_elem:3 put_in:23 quote:12 raise:12 receive:1 require:12 reraise:23 \
    sigil_D:2 sigil_N:2 sigil_R:2 sigil_T:2 sigil_U:2 sigil_r:2 sigil_w:2 struct:12 struct!:12 \
    super:* tap:2 then:2 to_charlist:1 to_string:1 to_timeout:1 try:1 unless:2 update_in:23 use:12 \
    var!:12 with:*";

/// For each name its arities, and whether it is built in.
static NAMES: LazyLock<FxHashMap<Name, (&str, bool)>> = LazyLock::new(|| {
    let entries = |list: &'static str, is_built_in| {
        let entries = list
            .split_whitespace()
            .filter_map(|own| own.rsplit_once(':'));
        entries.map(move |(name, arities)| (name.into(), (arities, is_built_in)))
    };
    entries(BUILT_IN, true)
        .chain(entries(OTHERS, false))
        .collect()
});

fn is_built_in((name, arity): Signature) -> Option<bool> {
    let (arities, is_built_in) = NAMES.get(&name)?;
    let fits =
        *arities == "*" || char::from_digit(arity, 10).is_some_and(|own| arities.contains(own));
    fits.then_some(*is_built_in)
}

pub(crate) fn has(signature: Signature) -> bool {
    is_built_in(signature).is_some()
}

/// The function of `erlang` that does the same on the same arguments.
pub(crate) fn in_erlang(module: &str, signature @ (name, _): Signature) -> Option<&'static str> {
    Some(match (module, name.as_str()) {
        ("Elixir.Kernel", own) if is_built_in(signature) == Some(true) => own,
        ("Elixir.Kernel", "!=") => "/=",
        ("Elixir.Kernel", "!==") => "=/=",
        ("Elixir.Kernel", "===") => "=:=",
        ("Elixir.Kernel", "<=") => "=<",
        ("Elixir.Kernel", "function_exported?") => "function_exported",
        ("Elixir.Bitwise", "&&&") => "band",
        ("Elixir.Bitwise", "|||") => "bor",
        ("Elixir.Bitwise", "^^^") => "bxor",
        ("Elixir.Bitwise", "<<<") => "bsl",
        ("Elixir.Bitwise", ">>>") => "bsr",
        ("Elixir.Bitwise", "~~~") => "bnot",
        ("Elixir.Bitwise", own @ ("band" | "bor" | "bxor" | "bsl" | "bsr" | "bnot")) => own,
        _ => return None,
    })
}
