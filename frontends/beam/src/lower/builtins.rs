//! The operators and functions of the module `erlang` that need no call.

use std::sync::LazyLock;

use deadlock_model::{Expr, Literal, Prim};
use rustc_hash::FxHashSet;

use super::build::{atom, int, not, opaque, prim};

enum Meaning {
    Prim(Prim),
    Derived(fn(Vec<Expr>) -> Expr),
    /// The model has no such primitive.
    Opaque,
}

/// Whether a guard may use it.
pub(super) fn is_guard(name: &str, arity: usize) -> bool {
    !matches!(
        name,
        "++" | "list_to_tuple" | "setelement" | "tuple_to_list"
    ) && is_inline(name, arity)
}

pub(super) fn is_inline(name: &str, arity: usize) -> bool {
    meaning(name, arity).is_some()
}

/// Gives the operands back if the function needs a call.
pub(super) fn inline(name: &str, operands: Vec<Expr>) -> Result<Expr, Vec<Expr>> {
    match meaning(name, operands.len()) {
        Some(Meaning::Prim(prim)) => Ok(Expr::Prim(prim, operands.into())),
        Some(Meaning::Derived(derive)) => Ok(derive(operands)),
        Some(Meaning::Opaque) => Ok(opaque(name, operands)),
        None => Err(operands),
    }
}

fn meaning(name: &str, arity: usize) -> Option<Meaning> {
    if let Some(prim) = primitive(name, arity) {
        return Some(Meaning::Prim(prim));
    }
    Some(Meaning::Derived(match (name, arity) {
        (">", 2) => |operands| less(operands, true),
        (">=", 2) => |operands| not(less(operands, false)),
        ("=<", 2) => |operands| not(less(operands, true)),
        ("/=", 2) => |operands| not(Expr::Prim(Prim::Equivalent, operands.into())),
        ("=/=" | "xor", 2) => |operands| not(Expr::Prim(Prim::Equal, operands.into())),
        ("+", 1) => only,
        ("-", 1) => |operands| negate(only(operands)),
        ("bnot", 1) => |operands| prim(Prim::BitXor, [only(operands), int(-1)]),
        ("node", 0) => |_| prim(Prim::Host, [prim(Prim::Myself, [])]),
        ("is_boolean", 1) => |operands| is_boolean(only(operands)),
        ("is_integer", 3) => is_integer_between,
        ("is_record", 2) => has_tag,
        ("bit_size", 1) => |operands| {
            prim(
                Prim::Multiply,
                [Expr::Prim(Prim::ByteSize, operands.into()), int(8)],
            )
        },
        ("is_port", 1) => |operands| is_port(only(operands)),
        ("abs" | "ceil" | "float" | "floor" | "round" | "size" | "trunc" | "is_record", 1)
        | ("binary_part", 2 | 3) => {
            return Some(Meaning::Opaque);
        }
        _ => return None,
    }))
}

fn primitive(name: &str, arity: usize) -> Option<Prim> {
    Some(match (name, arity) {
        ("+", 2) => Prim::Add,
        ("-", 2) => Prim::Subtract,
        ("*", 2) => Prim::Multiply,
        ("/", 2) => Prim::Divide,
        ("div", 2) => Prim::Quotient,
        ("rem", 2) => Prim::Remainder,
        ("band", 2) => Prim::BitAnd,
        ("bor", 2) => Prim::BitOr,
        ("bxor", 2) => Prim::BitXor,
        ("bsl", 2) => Prim::ShiftLeft,
        ("bsr", 2) => Prim::ShiftRight,
        ("=:=", 2) => Prim::Equal,
        ("==", 2) => Prim::Equivalent,
        ("<", 2) => Prim::Less,
        ("not", 1) => Prim::Not,
        ("and" | "andalso", 2) => Prim::And,
        ("or" | "orelse", 2) => Prim::Or,
        ("++", 2) => Prim::Append,
        ("is_atom", 1) => Prim::IsAtom,
        ("is_integer", 1) => Prim::IsInteger,
        ("is_float", 1) => Prim::IsFloat,
        ("is_number", 1) => Prim::IsNumber,
        ("is_list", 1) => Prim::IsList,
        ("is_tuple", 1) => Prim::IsTuple,
        ("is_map", 1) => Prim::IsMap,
        ("is_binary" | "is_bitstring", 1) => Prim::IsBytes,
        ("is_pid", 1) => Prim::IsProcess,
        ("is_reference", 1) => Prim::IsReference,
        ("is_function", 1 | 2) => Prim::IsFunction,
        ("is_record", 3) => Prim::IsRecord,
        ("element", 2) => Prim::Element,
        ("setelement", 3) => Prim::SetElement,
        ("tuple_size", 1) => Prim::TupleSize,
        ("tuple_to_list", 1) => Prim::TupleToList,
        ("list_to_tuple", 1) => Prim::ListToTuple,
        ("hd", 1) => Prim::Head,
        ("tl", 1) => Prim::Tail,
        ("length", 1) => Prim::Length,
        ("map_get", 2) => Prim::MapGet,
        ("is_map_key", 2) => Prim::MapHas,
        ("map_size", 1) => Prim::MapSize,
        ("byte_size", 1) => Prim::ByteSize,
        ("self", 0) => Prim::Myself,
        ("node", 1) => Prim::Host,
        _ => return None,
    })
}

fn only(operands: Vec<Expr>) -> Expr {
    let [operand] = split(operands);
    operand
}

fn split<const N: usize>(operands: Vec<Expr>) -> [Expr; N] {
    operands.try_into().expect("the arity chose the meaning")
}

/// A second copy of an operand. Copies of nested primitives would grow exponentially.
fn again(operand: &Expr) -> Expr {
    const MAX_NODES: usize = 32;
    let mut nodes = 0;
    operand.walk(&mut |_| nodes += 1);
    if nodes > MAX_NODES {
        Expr::Unknown
    } else {
        operand.clone()
    }
}

fn less(mut operands: Vec<Expr>, is_swapped: bool) -> Expr {
    if is_swapped {
        operands.reverse();
    }
    Expr::Prim(Prim::Less, operands.into())
}

fn negate(operand: Expr) -> Expr {
    match operand {
        Expr::Literal(Literal::Int(number)) if number != i64::MIN => int(-number),
        Expr::Literal(Literal::Float(number)) => Expr::Literal(Literal::Float(-number)),
        _ => prim(Prim::Subtract, [int(0), operand]),
    }
}

fn is_boolean(value: Expr) -> Expr {
    let equals = |value, name| prim(Prim::Equal, [value, atom(name)]);
    prim(
        Prim::Or,
        [equals(again(&value), "true"), equals(value, "false")],
    )
}

fn is_integer_between(operands: Vec<Expr>) -> Expr {
    let [value, lowest, highest] = split(operands);
    let is_outside = prim(
        Prim::Or,
        [
            prim(Prim::Less, [again(&value), lowest]),
            prim(Prim::Less, [highest, again(&value)]),
        ],
    );
    prim(Prim::And, [prim(Prim::IsInteger, [value]), not(is_outside)])
}

fn has_tag(operands: Vec<Expr>) -> Expr {
    let [value, tag] = split(operands);
    let is_tagged = prim(
        Prim::Equal,
        [prim(Prim::Element, [int(1), again(&value)]), tag],
    );
    prim(Prim::And, [prim(Prim::IsTuple, [value]), is_tagged])
}

/// Ports come from code that is not modelled, so a known value is never one.
fn is_port(value: Expr) -> Expr {
    prim(
        Prim::And,
        [
            prim(Prim::IsUnknown, [again(&value)]),
            opaque("is_port", vec![value]),
        ],
    )
}

/// The auto-imported functions that are not inline.
pub(super) fn is_auto_imported(name: &str) -> bool {
    const NAMES: &str = "alias apply atom_to_binary atom_to_list binary_to_atom binary_to_existing_atom \
        binary_to_float binary_to_integer binary_to_list binary_to_term bitstring_to_list \
        check_old_code check_process_code date delete_module demonitor disconnect_node erase error \
        exit exit_signal float_to_binary float_to_list garbage_collect get get_keys group_leader halt \
        integer_to_binary integer_to_list iolist_size iolist_to_binary is_alive is_process_alive \
        link list_to_atom list_to_binary list_to_bitstring list_to_existing_atom list_to_float \
        list_to_integer list_to_pid list_to_port list_to_ref load_module make_ref max min \
        module_loaded monitor monitor_node nodes now open_port pid_to_list port_close port_command \
        port_connect port_control port_to_list pre_loaded process_flag process_info processes \
        purge_module put ref_to_list register registered spawn spawn_link spawn_monitor spawn_opt \
        spawn_request spawn_request_abandon split_binary statistics term_to_binary term_to_iovec \
        throw time unalias unlink unregister whereis";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| NAMES.split_whitespace().collect());
    SET.contains(name)
}
