//! The names that every module has without an import.

use std::sync::LazyLock;

use deadlock_beam::tree::Signature;
use deadlock_model::Name;
use rustc_hash::FxHashMap;

pub(crate) const KERNEL: &str = "Elixir.Kernel";
pub(crate) const BITWISE: &str = "Elixir.Bitwise";

/// Those that are the function of `erlang` with the same name. The digits are the arities.
const BUILT_IN: &str = "+:12 -:12 *:2 /:2 ++:2 --:2 ==:2 <:2 >:2 >=:2 abs:1 apply:23 binary_part:3 \
    bit_size:1 byte_size:1 ceil:1 div:2 exit:1 floor:1 hd:1 is_atom:1 is_binary:1 is_bitstring:1 \
    is_boolean:1 is_float:1 is_function:12 is_integer:1 is_list:1 is_map:1 is_number:1 is_pid:1 \
    is_port:1 is_reference:1 is_tuple:1 length:1 make_ref:0 map_size:1 max:2 min:2 node:01 not:1 \
    rem:2 round:1 self:0 send:2 spawn:13 spawn_link:13 spawn_monitor:13 throw:1 tl:1 trunc:1 \
    tuple_size:1";

/// The functions that have a model, or none.
const FUNCTIONS: &str = "**:2 =~:2 binary_slice:23 get_and_update_in:3 get_in:2 inspect:12 \
    macro_exported?:3 pop_in:2 put_in:3 struct:12 struct!:12 to_charlist:1 to_timeout:1 update_in:3";

/// Macros, special forms, and the functions that are translated like those.
const FORMS: &str = "!:1 !=:2 !==:2 &:1 &&:2 ..:02 //:2 <=:2 <>:2 =:2 ===:2 @:1 ^:1 |>:2 \
    ||:2 alias:12 alias!:1 and:2 binding:01 case:2 cond:1 dbg:012 def:12 \
    defdelegate:2 defexception:1 defguard:1 defguardp:1 defimpl:23 defmacro:12 defmacrop:12 \
    defmodule:2 defoverridable:1 defp:12 defprotocol:2 defstruct:1 destructure:2 elem:2 for:* \
    function_exported?:3 get_and_update_in:2 get_in:1 if:2 import:12 in:2 \
    is_exception:12 is_map_key:2 is_nil:1 is_non_struct_map:1 is_struct:12 \
    match?:2 or:2 pop_in:1 put_elem:3 put_in:2 quote:12 raise:12 receive:1 require:12 reraise:23 \
    sigil_D:2 sigil_N:2 sigil_R:2 sigil_T:2 sigil_U:2 sigil_r:2 sigil_w:2 \
    super:* tap:2 then:2 to_string:1 try:1 unless:2 update_in:2 use:12 var!:12 with:*";

#[derive(Clone, Copy, PartialEq)]
enum Class {
    BuiltIn,
    Function,
    Form,
}

/// For each name, its arities in each class.
static NAMES: LazyLock<FxHashMap<Name, Vec<(&str, Class)>>> = LazyLock::new(|| {
    let mut names: FxHashMap<Name, Vec<_>> = FxHashMap::default();
    for (list, class) in [
        (BUILT_IN, Class::BuiltIn),
        (FUNCTIONS, Class::Function),
        (FORMS, Class::Form),
    ] {
        for (name, arities) in list
            .split_whitespace()
            .filter_map(|text| text.rsplit_once(':'))
        {
            names.entry(name.into()).or_default().push((arities, class));
        }
    }
    names
});

fn class((name, arity): Signature) -> Option<Class> {
    let fits = |arities: &str| {
        arities == "*"
            || char::from_digit(arity, 10).is_some_and(|character| arities.contains(character))
    };
    Some(NAMES.get(&name)?.iter().find(|name| fits(name.0))?.1)
}

pub(crate) fn has(signature: Signature) -> bool {
    class(signature).is_some()
}

/// Whether it is called like the function of any other module.
pub(crate) fn is_function(signature: Signature) -> bool {
    class(signature) == Some(Class::Function)
}

/// The function of `erlang` that does the same on the same arguments.
pub(crate) fn in_erlang(module: &str, signature @ (name, _): Signature) -> Option<&'static str> {
    Some(match (module, name.as_str()) {
        (KERNEL, text) if class(signature) == Some(Class::BuiltIn) => text,
        (KERNEL, "!=") => "/=",
        (KERNEL, "!==") => "=/=",
        (KERNEL, "===") => "=:=",
        (KERNEL, "<=") => "=<",
        (KERNEL, "function_exported?") => "function_exported",
        (BITWISE, "&&&") => "band",
        (BITWISE, "|||") => "bor",
        (BITWISE, "^^^") => "bxor",
        (BITWISE, "<<<") => "bsl",
        (BITWISE, ">>>") => "bsr",
        (BITWISE, "~~~") => "bnot",
        (BITWISE, text @ ("band" | "bor" | "bxor" | "bsl" | "bsr" | "bnot")) => text,
        _ => return None,
    })
}
