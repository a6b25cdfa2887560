//! Evaluates the conditions of `-if` and `-elif`.

use deadlock_model::Name;

use super::macros::Macros;
use crate::syntax::{Kind, Node};

/// The variants are in Erlang's order of terms.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Constant {
    Int(i64),
    Atom(Name),
    Tuple(Vec<Constant>),
    List(Vec<Constant>),
}

impl From<bool> for Constant {
    fn from(truth: bool) -> Self {
        Self::Atom(if truth { "true" } else { "false" }.into())
    }
}

/// `None` if the condition, whose macros are expanded, cannot be evaluated.
pub(super) fn holds(condition: &Node, macros: &Macros, release: u32) -> Option<bool> {
    Some(evaluate(condition, macros, release)? == true.into())
}

fn evaluate(node: &Node, macros: &Macros, release: u32) -> Option<Constant> {
    let parts = || {
        node.children
            .iter()
            .map(|part| evaluate(part, macros, release))
            .collect::<Option<_>>()
    };
    Some(match (&node.kind, &node.children[..]) {
        (Kind::Int(number), _) => Constant::Int(*number),
        (Kind::Release, _) => Constant::Int(release.into()),
        (Kind::Atom(name), _) => Constant::Atom(*name),
        (Kind::Text(text), _) => Constant::List(
            text.chars()
                .map(|code| Constant::Int(code as i64))
                .collect(),
        ),
        (Kind::Tuple, _) => Constant::Tuple(parts()?),
        (Kind::List, _) => Constant::List(parts()?),
        (Kind::Call, [function, arguments]) => {
            let argument = arguments.children.first()?;
            match function.atom()?.as_str() {
                "defined" => macros.is_defined(argument.name()?),
                "is_atom" => matches!(evaluate(argument, macros, release)?, Constant::Atom(_)),
                "is_integer" => matches!(evaluate(argument, macros, release)?, Constant::Int(_)),
                "is_list" => matches!(evaluate(argument, macros, release)?, Constant::List(_)),
                "is_tuple" => matches!(evaluate(argument, macros, release)?, Constant::Tuple(_)),
                _ => return None,
            }
            .into()
        }
        (Kind::Operator(operator), [operand]) => {
            match (operator.as_str(), evaluate(operand, macros, release)?) {
                ("not", value) => (value != true.into()).into(),
                ("-", Constant::Int(number)) => Constant::Int(number.checked_neg()?),
                _ => return None,
            }
        }
        (Kind::Operator(operator), [left, right]) => match operator.as_str() {
            "and" | "andalso" => {
                (holds(left, macros, release)? && holds(right, macros, release)?).into()
            }
            "or" | "orelse" => {
                (holds(left, macros, release)? || holds(right, macros, release)?).into()
            }
            operator => combine(
                operator,
                evaluate(left, macros, release)?,
                evaluate(right, macros, release)?,
            )?,
        },
        _ => return None,
    })
}

fn combine(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    Some(match (operator, left, right) {
        ("==" | "=:=", left, right) => (left == right).into(),
        ("/=" | "=/=" | "xor", left, right) => (left != right).into(),
        ("<", left, right) => (left < right).into(),
        ("=<", left, right) => (left <= right).into(),
        (">", left, right) => (left > right).into(),
        (">=", left, right) => (left >= right).into(),
        (_, Constant::Int(left), Constant::Int(right)) => Constant::Int(match operator {
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "*" => left.checked_mul(right)?,
            "div" => left.checked_div(right)?,
            "rem" => left.checked_rem(right)?,
            "band" => left & right,
            "bor" => left | right,
            _ => return None,
        }),
        _ => return None,
    })
}
