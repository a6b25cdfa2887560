//! The macros that take a path, such as `put_in(state.jobs[id], job)`.

use super::Translator;
use crate::syntax::{Ast, Form};

/// The value at which a path starts, and its steps from the outside in.
fn steps(mut path: &Ast) -> (&Ast, Vec<&Ast>) {
    let mut steps = Vec::new();
    while let (Form::Field(_) | Form::Index, [subject, ..]) = (&path.form, path.children()) {
        if matches!(subject.form, Form::Alias(_) | Form::Atom(_)) {
            break;
        }
        steps.push(path);
        path = subject;
    }
    steps.reverse();
    (path, steps)
}

impl Translator<'_, '_> {
    pub(super) fn along_path(&mut self, name: &str, arguments: &[Ast]) -> Option<Ast> {
        let path = arguments.first()?;
        let (root, steps) = steps(path);
        steps.first()?;
        let mut code = Vec::new();
        let mut bind = |this: &mut Self, value: Ast| {
            let variable = this.expander.fresh_variable(path);
            code.push(path.call_here("=", [variable.clone(), value]));
            variable
        };
        // Each container on the way, with the key of the next.
        let (mut inner, mut levels) = (bind(self, root.clone()), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let key = match (&step.form, step.children()) {
                (Form::Field(key), _) => step.atom_here(*key),
                (_, parts) => bind(self, parts.last()?.clone()),
            };
            levels.push((inner.clone(), key.clone(), step.form == Form::Index));
            if index + 1 < steps.len() || !matches!(name, "put_in" | "pop_in") {
                let read = match step.form == Form::Index || name == "get_in" {
                    true => step.with(Form::Index, [inner, key]),
                    false => step.with(step.form.clone(), [inner]),
                };
                inner = bind(self, read);
            }
        }
        let mut unpack = |this: &mut Self, pair: Ast| {
            let pair = bind(this, pair);
            let part =
                |index| path.call_here("elem", [pair.clone(), path.with(Form::Int(index), [])]);
            (Some(part(0)), part(1))
        };
        let (result, mut changed) = match (name, &arguments[1..]) {
            ("put_in", [value]) => (None, value.clone()),
            ("update_in", [fun]) => (None, fun.with(Form::Apply, [fun.clone(), inner])),
            ("get_and_update_in", [fun]) => {
                unpack(self, fun.with(Form::Apply, [fun.clone(), inner]))
            }
            ("pop_in", []) => {
                let (container, key, _) = levels.pop()?;
                unpack(
                    self,
                    path.remote_here("Elixir.Access", "pop", [container, key]),
                )
            }
            _ => {
                levels.clear();
                (None, inner)
            }
        };
        for (container, key, is_indexed) in levels.into_iter().rev() {
            changed = match is_indexed {
                true => path.remote_here("Elixir.Access", "$put", [container, key, changed]),
                false => path.with(
                    Form::MapUpdate,
                    [container, path.with(Form::Tuple, [key, changed])],
                ),
            };
        }
        code.push(match result {
            Some(result) => path.with(Form::Tuple, [result, changed]),
            None => changed,
        });
        Some(path.with(Form::Block, code))
    }
}
