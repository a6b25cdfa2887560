//! The special forms, and the macros of `Kernel` that `library/prelude.ex` does not have.

use deadlock_beam::tree::{Kind, Node};
use deadlock_model::Prim;

use super::Translator;
use super::build::At;
use super::control::truth;
use crate::expand::Context;
use crate::syntax::{Ast, Form};

impl Translator<'_, '_> {
    /// `None` if it is none of them, or malformed.
    pub(super) fn kernel_form(&mut self, code: &Ast) -> Option<Node> {
        let (at, (name, arguments)) = (At(code.extent), code.as_call()?);
        Some(match (name.as_str(), arguments) {
            ("|>", [first, call]) => self.expression(&call.piped(first)?),
            ("=", [pattern, value]) => {
                let value = self.expression(value);
                at.bind(self.pattern(pattern), value)
            }
            ("@", [read]) => {
                let value = self
                    .expander
                    .attribute(read.as_call()?.0, code, &self.scope);
                self.expression(&value)
            }
            ("var!", [variable, ..]) => {
                self.expression(&variable.with(Form::Var((variable.as_call()?.0, 0)), []))
            }
            ("alias!" | "dbg", [inner, ..]) => self.expression(inner),
            ("alias" | "import" | "require", _) => {
                self.expander.direct(&name, arguments, &mut self.scope)?;
                at.leaf(Kind::Unknown)
            }
            ("quote" | "binding", _) => at.leaf(Kind::Unknown),
            ("super", _) => {
                let earlier = self.overrides?;
                self.revived.push((earlier, arguments.len() as u32));
                at.apply(at.atom(earlier), self.expressions(arguments))
            }
            ("&", _) => return self.capture(code),
            ("and" | "or", [left, right]) => {
                let operands = [
                    self.expression(left),
                    self.scoped(|this| this.expression(right)),
                ];
                at.operator(if name == "and" { "andalso" } else { "orelse" }, operands)
            }
            ("is_nil", [value]) => at.operator("=:=", [self.expression(value), at.atom("nil")]),
            ("!", [value]) => at.operator("not", [truth(self.expression(value))]),
            ("in", [value, all]) => self.membership(value, all),
            ("<>", _) => self.joined(code),
            ("..", []) => at.leaf(Kind::Unknown),
            ("..", _) => at.call("Elixir.Range", "new", self.expressions(arguments)),
            ("//", [range, step]) => {
                let mut parts = self.expressions(range.call_of("..")?);
                parts.push(self.expression(step));
                at.call("Elixir.Range", "new", parts)
            }
            ("elem" | "put_elem", [tuple, index, value @ ..]) => {
                let tuple = self.expression(tuple);
                let position = match index.int().and_then(|number| number.checked_add(1)) {
                    Some(position) => at.leaf(Kind::Int(position)),
                    None => at.operator("+", [self.expression(index), at.leaf(Kind::Int(1))]),
                };
                let prim = if value.is_empty() {
                    Prim::Element
                } else {
                    Prim::SetElement
                };
                at.primitive(
                    prim,
                    [position, tuple].into_iter().chain(self.expressions(value)),
                )
            }
            ("to_string", [value]) => self.string_of(value),
            ("raise", _) => return self.raise(arguments, code),
            ("reraise", [exception @ .., _]) => return self.raise(exception, code),
            ("put_in" | "update_in" | "get_and_update_in", [_, _]) | ("pop_in" | "get_in", [_]) => {
                let expansion = self.along_path(&name, arguments)?;
                self.expression(&expansion)
            }
            (sigil, [content, _]) if sigil.starts_with("sigil_") => match self.context {
                Context::Pattern => at.leaf(Kind::Unknown),
                _ => at.primitive(Prim::Opaque, [at.atom(name), self.expression(content)]),
            },
            _ => return self.control(&name, code),
        })
    }

    fn membership(&mut self, value: &Ast, all: &Ast) -> Node {
        let (at, value) = (At(value.extent), self.expression(value));
        let mut all = all.clone();
        if let Some((name, _)) = all.call_of("@").and_then(|items| items.first()?.as_call()) {
            all = self.expander.attribute(name, &all, &self.scope);
        }
        if let (Form::Unknown, [call]) = (&all.form, all.children()) {
            all = call.clone();
        }
        let all = all.spelled_out();
        let is_plain = |node: &Ast| {
            node.size == 1 || self.context != Context::Body || node.call_of("@").is_some()
        };
        if let Some(items) = all.items().filter(|item| item.iter().all(is_plain)) {
            return self.sharing(value, |this, value| {
                let tests = this.expressions(items).into_iter();
                at.any(
                    tests
                        .map(|test| at.operator("=:=", [value.clone(), test]))
                        .collect(),
                )
            });
        }
        let steps_up = |pair: &(&Ast, &Ast)| pair.1.int() == Some(1);
        let range = all
            .operands_of("//")
            .filter(steps_up)
            .map_or(&all, |pair| pair.0);
        if let Some((first, last)) = range.operands_of("..") {
            let descends = range.size == all.size
                && first
                    .int()
                    .zip(last.int())
                    .is_some_and(|pair| pair.0 > pair.1);
            let bounds = if descends {
                [last, first]
            } else {
                [first, last]
            };
            let bounds = bounds.map(|node| self.expression(node));
            return at.call("erlang", "is_integer", [value].into_iter().chain(bounds));
        }
        match self.context {
            Context::Body => self.sharing(value, |this, value| {
                at.call("Elixir.Enum", "member?", [this.expression(&all), value])
            }),
            _ => at.leaf(Kind::Unknown),
        }
    }
}
