//! `raise` and `try`.

use deadlock_beam::tree::{Kind, Node};
use deadlock_model::{Name, Prim};

use super::Translator;
use super::build::At;
use crate::syntax::{Ast, Form};

/// The errors of Erlang that `rescue` takes for each exception. The model has one error for all
/// built-in functions.
const ERLANG_ERRORS: [(&str, &str); 12] = [
    ("Elixir.ArgumentError", "badarg"),
    ("Elixir.ArithmeticError", "badarg"),
    ("Elixir.BadMapError", "badarg"),
    ("Elixir.CaseClauseError", "case_clause"),
    ("Elixir.CondClauseError", "cond_clause"),
    ("Elixir.FunctionClauseError", "function_clause"),
    ("Elixir.KeyError", "badarg"),
    ("Elixir.KeyError", "badkey"),
    ("Elixir.MatchError", "badmatch"),
    ("Elixir.TryClauseError", "try_clause"),
    ("Elixir.UndefinedFunctionError", "undef"),
    ("Elixir.WithClauseError", "else_clause"),
];

impl Translator<'_, '_> {
    pub(super) fn raise(&mut self, arguments: &[Ast], code: &Ast) -> Option<Node> {
        let (at, first) = (At(code.extent), arguments.first()?);
        let with_message = |text: &Ast| {
            text.with(
                Form::List,
                [text.with(Form::Tuple, [text.atom_here("message"), text.clone()])],
            )
        };
        let is_text = |node: &Ast| {
            matches!(node.form, Form::Text(_) | Form::Interpolation) || node.call_of("<>").is_some()
        };
        let module = self.module_named(first);
        let constructor =
            module.and_then(|name| self.expander.definition(name, ("exception".into(), 1)));
        let exception = match (module, &arguments[1..]) {
            (Some(module), given) if constructor.is_some() => {
                let none = code.with(Form::List, []);
                let argument = self.expression(given.first().unwrap_or(&none));
                at.call(&module, "exception", [argument])
            }
            (Some(module), []) => self.new_struct(module, &code.with(Form::List, []), true)?,
            (Some(module), [fields]) if fields.is_keyword_list() => {
                self.new_struct(module, fields, true)?
            }
            (Some(module), [text]) => self.new_struct(module, &with_message(text), true)?,
            (None, []) if is_text(first) => {
                self.new_struct("Elixir.RuntimeError".into(), &with_message(first), true)?
            }
            _ => at.call(
                crate::kernel::KERNEL,
                "$exception",
                self.expressions(arguments),
            ),
        };
        Some(at.call("erlang", "error", [exception]))
    }

    pub(super) fn attempt(&mut self, sections: &Ast) -> Option<Node> {
        let at = At(sections.extent);
        let mut parts = vec![self.body(sections.keyword("do")?)];
        if let Some(clauses) = sections.keyword("else") {
            parts.push(at.leaf(Kind::Keyword));
            parts.extend(self.clauses(clauses)?);
        }
        for key in ["rescue", "catch"] {
            for clause in sections.keyword(key).map_or(&[][..], Ast::children) {
                parts.push(self.scoped(|this| match key {
                    "rescue" => this.rescue_clause(clause),
                    _ => this.catch_clause(clause),
                })?);
            }
        }
        if let Some(cleanup) = sections.keyword("after") {
            parts.push(At(cleanup.extent).node(Kind::After, [self.body(cleanup)]));
        }
        Some(at.node(Kind::Try, parts))
    }

    fn catch_clause(&mut self, code: &Ast) -> Option<Node> {
        let (at, (patterns, guard, body)) = (At(code.extent), code.clause()?);
        let mut parts = self.patterns(patterns);
        match parts.len() {
            1 => {}
            2 => parts[0] = at.node(Kind::Class, [parts[0].clone()]),
            _ => return None,
        }
        parts.extend(guard.map(|node| self.guard(node)));
        parts.push(self.body(body));
        Some(at.node(Kind::CatchClause, parts))
    }

    fn rescue_clause(&mut self, code: &Ast) -> Option<Node> {
        let (at, ([head], None, body)) = (At(code.extent), code.clause()?) else {
            return None;
        };
        let (variable, kinds) = match head.operands_of("in") {
            Some((variable, kinds)) => (Some(variable), Some(kinds)),
            None if matches!(head.form, Form::Var(_)) && self.module_named(head).is_none() => {
                (Some(head), None)
            }
            None => (None, Some(head)),
        };
        let error = self.temporary(at);
        let mut parts = vec![at.node(Kind::Class, [at.atom("error")]), error.clone()];
        if let Some(kinds) = kinds.filter(|kind| kind.as_call().is_none_or(|pair| pair.0 != "_")) {
            let kinds = self.expander.evaluate(kinds, &mut self.scope)?;
            let kinds = kinds.items().unwrap_or(std::slice::from_ref(&kinds)).iter();
            let kinds: Vec<Name> = kinds.map(Ast::atom).collect::<Option<_>>()?;
            let tests = kinds.into_iter().flat_map(|kind| tests_for(kind, &error));
            parts.push(at.node(
                Kind::Guard,
                tests.map(|test| at.node(Kind::Conjunction, [test])),
            ));
        }
        let normalized = at.call("Elixir.Exception", "normalize", [at.atom("error"), error]);
        let binding = variable.map(|node| at.bind(self.pattern(node), normalized));
        parts.push(at.body(binding.into_iter().chain([self.body(body)])));
        Some(at.node(Kind::CatchClause, parts))
    }
}

/// Alternative guards, of which one holds if the error is such an exception.
fn tests_for(exception: Name, error: &Node) -> Vec<Node> {
    let at = At(error.extent);
    let is = |value: Node, name: &str| at.operator("=:=", [value, at.atom(name)]);
    let module = at.primitive(Prim::MapGet, [at.atom("__struct__"), error.clone()]);
    let mut tests = vec![is(module, &exception)];
    for (_, reason) in ERLANG_ERRORS.iter().filter(|error| exception == error.0) {
        let tag = at.primitive(Prim::Element, [at.leaf(Kind::Int(1)), error.clone()]);
        tests.extend([is(error.clone(), reason), is(tag, reason)]);
    }
    if exception == "Elixir.ErlangError" {
        tests.push(at.operator("not", [at.primitive(Prim::IsMap, [error.clone()])]));
    }
    tests
}
