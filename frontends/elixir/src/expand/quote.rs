//! `quote` and `unquote`.

use super::{Expander, Origin, Scope};
use crate::syntax::{Ast, Form, split_options};

/// How code is copied.
#[derive(Clone, Copy)]
struct Template {
    /// The expansion that its variables belong to. `None` for a definition, whose code stays as it is.
    expansion: Option<u32>,
    unquotes: bool,
}

fn has_unquote(code: &Ast) -> bool {
    match code.form {
        Form::Call(name) | Form::Remote(name) if name.starts_with("unquote") => true,
        Form::Call(name) if name == "quote" => false,
        _ => code.children().iter().any(has_unquote),
    }
}

impl Expander<'_> {
    pub(super) fn quote(&mut self, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        let (_, options) = split_options(code);
        let (body, bound) = (options.keyword("do")?, options.keyword("bind_quoted"));
        let expansion = self.expansion;
        let template = Template {
            expansion: Some(expansion),
            unquotes: (options.keyword("unquote"))
                .map_or(bound.is_none(), |node| node.is_atom("true")),
        };
        self.charge(body.size).then_some(())?;
        let body = self.filled(body, template, scope);
        let Some(bound) = bound else {
            return Some(body);
        };
        let mut steps = Vec::new();
        for (name, value) in bound.keywords() {
            let variable = body.with(Form::Var((name, expansion)), []);
            steps.push(body.call_here("=", [variable, self.evaluate_or_unknown(value, scope)]));
        }
        Some(body.with(Form::Block, steps.into_iter().chain([body.clone()])))
    }

    /// A definition with the values of its `unquote`s.
    pub(super) fn with_fragments(&mut self, code: &Ast, scope: &mut Scope) -> Ast {
        let template = Template {
            expansion: None,
            unquotes: true,
        };
        match has_unquote(code) && self.charge(code.size) {
            true => self.filled(code, template, scope),
            false => code.clone(),
        }
    }

    fn filled(&mut self, code: &Ast, mut template: Template, scope: &mut Scope) -> Ast {
        let (extent, mut children) = (self.place(code), Vec::new());
        let (mut form, mut parts) = (code.form.clone(), code.children());
        let unquoted = |node: &Ast| match (&node.form, node.children()) {
            (Form::Call(name), [_]) | (Form::Remote(name), [_, _]) => *name == "unquote",
            _ => false,
        };
        match (&code.form, code.children()) {
            (Form::Call(_), [value]) if template.unquotes && unquoted(code) => {
                return self.evaluate_or_unknown(value, scope);
            }
            (Form::Remote(_), [subject, name]) if template.unquotes && unquoted(code) => {
                let Some(name) = self.evaluate(name, scope).and_then(|node| node.atom()) else {
                    return Ast::leaf(Form::Unknown, extent);
                };
                (form, parts) = (Form::Field(name), std::slice::from_ref(subject));
            }
            (Form::Invoke, [target, arguments @ ..]) if template.unquotes && unquoted(target) => {
                let target = self.filled(target, template, scope);
                parts = arguments;
                children.extend_from_slice(target.children());
                form = match target.form {
                    Form::Atom(name) => Form::Call(name),
                    Form::Field(name) => Form::Remote(name),
                    _ => {
                        let cause = "The name of this function is computed at compile time.";
                        return target.gap_here(cause);
                    }
                };
            }
            (Form::Call(name), _) if *name == "quote" => template.unquotes = false,
            _ if template.expansion.is_none() => {}
            (Form::Var((name, _)), _) => form = Form::Var((*name, template.expansion.unwrap_or(0))),
            (Form::Alias(segments), []) => {
                form = scope.env.aliased(segments).map_or(form, Form::Atom)
            }
            (Form::Call(name), _) if !crate::kernel::has((*name, parts.len() as u32)) => {
                if let Origin::Imported(module) =
                    self.origin((*name, parts.len() as u32), &scope.env)
                {
                    children.push(Ast::leaf(Form::Atom(module), extent));
                    form = Form::Remote(*name);
                }
            }
            _ => {}
        }
        for part in parts {
            match part
                .call_of("unquote_splicing")
                .filter(|_| template.unquotes)
            {
                Some([list]) => match self.evaluate_or_unknown(list, scope).items() {
                    Some(items) => children.extend_from_slice(items),
                    None => {
                        let cause = "The code that is spliced in here is computed at compile time.";
                        return Ast::leaf(Form::Unknown, extent).gap_here(cause);
                    }
                },
                _ => children.push(self.filled(part, template, scope)),
            }
        }
        Ast::new(form, extent, children)
    }
}
