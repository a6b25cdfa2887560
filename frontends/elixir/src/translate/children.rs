//! Children whose code is all in the library, such as `{DynamicSupervisor, name: Pool}`. A process is
//! known by the place that starts it, so each gets a start function in the place of its spec.

use deadlock_beam::tree::{Kind, Node};
use deadlock_model::{Name, plain_name};

use super::Translator;
use super::build::At;
use crate::expand::Context;
use crate::syntax::{Ast, Form};

fn is_constant(node: &Node) -> bool {
    matches!(
        node.kind,
        Kind::Atom(_) | Kind::Int(_) | Kind::List | Kind::Tuple
    ) && node.children.iter().all(is_constant)
}

impl Translator<'_, '_> {
    /// The full spec that such a pair stands for.
    pub(super) fn library_child(&mut self, code: &Ast) -> Option<Node> {
        let (at, (module, argument)) = (At(code.extent), code.pair()?);
        let module = self
            .scope
            .env
            .module_named(module)
            .filter(|_| self.context == Context::Body)?;
        let is_fun = argument.form == Form::Fn || argument.call_of("&").is_some();
        let (key, value) = match plain_name(&module) {
            "DynamicSupervisor" | "Task.Supervisor" if argument.keyword("name").is_some() => {
                ("type", "supervisor")
            }
            "Task" if is_fun => ("restart", "temporary"),
            "Agent" if is_fun => ("restart", "permanent"),
            _ => return None,
        };
        let argument = self.expression(argument);
        let name = Node::property(&argument.children, "name").and_then(Node::atom);
        let spec = move |id: Node, start: [Node; 3]| {
            let entries = [
                ("id", id),
                ("start", at.node(Kind::Tuple, start)),
                (key, at.atom(value)),
            ];
            at.node(
                Kind::Map,
                entries.map(|(key, value)| at.entry("=>", at.atom(key), value)),
            )
        };
        let start = move |argument| at.body([at.call(&module, "start_link", [argument])]);
        // Being exported, it lets a search start this process without its parent.
        if let Some(name) = name.filter(|_| is_constant(&argument)) {
            let function = Name::from(&format!("start {}", plain_name(&name)));
            let parts = [at.atom(function), at.leaf(Kind::Arguments), start(argument)];
            self.starters
                .push((function, at.node(Kind::FunctionClause, parts)));
            let start = [
                at.atom(self.module.name),
                at.atom(function),
                at.leaf(Kind::List),
            ];
            return Some(spec(at.atom(name), start));
        }
        Some(self.sharing(argument, |_, argument| {
            let id = match is_fun {
                true => at.atom(module),
                false => at.call("Elixir.Keyword", "get", [argument.clone(), at.atom("name")]),
            };
            let fun = at.node(
                Kind::Fun,
                [at.node(Kind::FunClause, [at.leaf(Kind::Arguments), start(argument)])],
            );
            spec(
                id,
                [
                    at.atom("erlang"),
                    at.atom("apply"),
                    at.node(Kind::List, [fun, at.leaf(Kind::List)]),
                ],
            )
        }))
    }
}
