//! Literals, lists, maps and structs, as values and as patterns.

use deadlock_beam::tree::{Kind, Node};
use deadlock_model::{Name, Prim};

use super::Translator;
use super::build::At;
use crate::expand::Context;
use crate::syntax::{Ast, Form};

impl Translator<'_, '_> {
    pub(super) fn data(&mut self, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        Some(match (&code.form, code.children()) {
            (Form::Atom(name), _) => at.atom(*name),
            (Form::Int(number), _) => at.leaf(Kind::Int(*number)),
            (Form::Float(number), _) => at.leaf(Kind::Float(*number)),
            (Form::Text(text), _) => at.leaf(Kind::BinaryText((**text).into())),
            (Form::Charlist(text), _) => at.leaf(Kind::Text((**text).into())),
            (Form::Unknown, [call]) if self.context == Context::Body => self.expression(call),
            (Form::Unknown, _) => at.leaf(Kind::Unknown),
            (Form::Unreadable(kind, cause), _) => at.leaf(Kind::Unreadable(*kind, *cause)),
            (Form::Alias(_), _) => at.atom(self.scope.env.module_named(code)?),
            (Form::Tuple, [_, _]) if let Some(spec) = self.library_child(code) => spec,
            (Form::Tuple, parts) => at.node(Kind::Tuple, self.expressions(parts)),
            (Form::List, [first @ .., last]) if let Some(rest) = last.call_of("|") => {
                let mut parts = self.expressions(first);
                parts.push(at.node(Kind::Cons, self.expressions(rest)));
                at.node(Kind::List, parts)
            }
            (Form::List, parts) => at.node(Kind::List, self.expressions(parts)),
            (Form::Map, pairs) => at.node(Kind::Map, self.entries("=>", pairs)?),
            (Form::MapUpdate, [map, pairs @ ..]) => {
                let map = self.expression(map);
                at.node(
                    Kind::MapUpdate,
                    [map].into_iter().chain(self.entries(":=", pairs)?),
                )
            }
            (Form::Struct, [_, update]) if update.form == Form::MapUpdate => {
                self.expression(update)
            }
            (Form::Struct, [name, fields]) if self.context == Context::Pattern => {
                let mut entries =
                    vec![at.entry(":=", at.atom("__struct__"), self.expression(name))];
                entries.extend(self.entries(":=", fields.children())?);
                at.node(Kind::Map, entries)
            }
            (Form::Struct, [name, fields]) => {
                let module = self.module_named(name)?;
                self.new_struct(module, fields, false)?
            }
            (Form::Bits, segments) => self.bits(segments, at),
            (Form::Interpolation, [only]) if matches!(only.form, Form::Text(_)) => {
                self.expression(only)
            }
            (Form::Interpolation, parts) if self.context != Context::Pattern => {
                let parts = parts.iter().map(|part| self.string_of(part));
                at.primitive(Prim::BytesConcat, parts)
            }
            (Form::Interpolation, _) => at.leaf(Kind::Unknown),
            _ => return None,
        })
    }

    fn entries(&mut self, arrow: &str, pairs: &[Ast]) -> Option<Vec<Node>> {
        let entry = |node: &Ast| {
            let (key, value) = node.pair()?;
            Some(At(node.extent).entry(arrow, self.expression(key), self.expression(value)))
        };
        pairs.iter().map(entry).collect()
    }

    /// The module that this code names at compile time.
    pub(super) fn module_named(&mut self, code: &Ast) -> Option<Name> {
        match code.call_of("@") {
            Some([read]) => (self
                .expander
                .attribute(read.as_call()?.0, code, &self.scope))
            .atom(),
            _ => self.scope.env.module_named(code),
        }
    }

    /// A struct whose source is not at hand may have any other fields.
    pub(super) fn new_struct(
        &mut self,
        module: Name,
        given: &Ast,
        is_exception: bool,
    ) -> Option<Node> {
        let at = At(given.extent);
        let defaults = self
            .expander
            .inspect(module, |module| module.fields.clone())
            .flatten();
        let mut entries = vec![at.entry("=>", at.atom("__struct__"), at.atom(module))];
        entries.extend(self.entries("=>", given.children())?);
        let Some(defaults) = defaults else {
            let mark = || at.entry("=>", at.atom("__exception__"), at.atom("true"));
            entries.extend(is_exception.then(mark));
            let others = at.primitive(Prim::Opaque, [at.atom(module)]);
            return Some(at.primitive(Prim::MapMerge, [others, at.node(Kind::Map, entries)]));
        };
        for (key, default) in defaults
            .iter()
            .filter(|default| given.keyword(&default.0).is_none())
        {
            self.expander.charge(default.size).then_some(())?;
            let value = self.expression(&default.moved_to(at.0));
            entries.push(at.entry("=>", at.atom(*key), value));
        }
        Some(at.node(Kind::Map, entries))
    }

    /// What `to_string` gives for a string, an atom or an integer. The linker adds what it does for a struct.
    pub(super) fn string_of(&mut self, code: &Ast) -> Node {
        let (at, value) = (At(code.extent), self.expression(code));
        match value.kind {
            Kind::BinaryText(_) | Kind::Primitive(Prim::BytesConcat) => value,
            _ => at.primitive(Prim::TextToBytes, [at.primitive(Prim::ToText, [value])]),
        }
    }
}
