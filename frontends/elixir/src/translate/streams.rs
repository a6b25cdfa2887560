//! Hands streams to their model. To look for one in every call of `Enum` would make each of those a
//! call of an unknown fun, so only the modules that make streams do.

use deadlock_beam::tree::{Kind, Node};
use deadlock_model::Name;

use super::Translator;
use super::build::At;
use crate::expand::Module;
use crate::syntax::{Ast, Form};

const STREAM: &str = "Elixir.Stream";

/// The functions of `Enum` that the model of streams has too.
const STEPWISE: [(&str, usize); 10] = [
    ("all?", 2),
    ("any?", 2),
    ("at", 2),
    ("each", 2),
    ("find", 2),
    ("find_value", 2),
    ("reduce", 3),
    ("reduce_while", 3),
    ("take", 2),
    ("take_while", 2),
];

pub(super) fn are_made_in(module: &Module) -> bool {
    let makes = |node: &Ast| match node.form {
        Form::Alias(name) => name == "Stream",
        Form::Remote(name) | Form::Call(name) => name.starts_with("async_stream"),
        _ => false,
    };
    let mut clauses = module
        .definitions
        .values()
        .flat_map(|definition| &*definition.clauses);
    clauses.any(|clause| clause.body.any(&makes))
}

impl Translator<'_, '_> {
    /// A call of a function of `Enum`.
    pub(super) fn enumerate(&self, at: At, name: Name, mut arguments: Vec<Node>) -> Node {
        if self.makes_streams
            && arguments
                .first()
                .is_some_and(|argument| argument.kind != Kind::List)
        {
            if STEPWISE.contains(&(name.as_str(), arguments.len())) {
                return at.call(STREAM, &format!("${name}"), arguments);
            }
            let items = arguments.remove(0);
            arguments.insert(0, at.call(STREAM, "$force", [items]));
        }
        match (name.as_str(), &arguments[..]) {
            // It runs no implementation of `Collectable`, of which the model would be suspected.
            ("into", [_, target]) if target.kind == Kind::Map && target.children.is_empty() => {
                at.call("Elixir.Enum", "$into_map", arguments)
            }
            _ => at.call("Elixir.Enum", &name, arguments),
        }
    }
}
