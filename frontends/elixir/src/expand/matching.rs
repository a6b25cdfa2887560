//! Patterns and comparisons at compile time. `None` means that the answer is not known.

use super::{Expander, Scope};
use crate::kernel::KERNEL;
use crate::syntax::{Ast, Form};

pub(super) fn is_known(value: &Ast) -> bool {
    !matches!(value.form, Form::Unknown | Form::Unreadable(..))
}

pub(super) fn is_truthy(value: &Ast) -> Option<bool> {
    is_known(value).then(|| !value.is_atom("nil") && !value.is_atom("false"))
}

/// Whether it is code, which to a macro is a tuple of three.
pub(super) fn is_code(value: &Ast) -> bool {
    use Form::{Atom, Charlist, Float, Int, List, Map, Text, Tuple};
    !matches!(
        value.form,
        Atom(_) | Int(_) | Float(_) | Text(_) | Charlist(_) | List | Tuple | Map
    )
}

/// The tuple that a macro sees for this code, for the forms that macros commonly take apart.
fn as_tuple(code: &Ast) -> Option<Ast> {
    let list = |parts: &[Ast]| code.with(Form::List, parts.iter().cloned());
    let segment = |node: &Ast| match node.form {
        Form::Text(_) => node.clone(),
        _ => {
            let text = node.remote_here(KERNEL, "to_string", [node.clone()]);
            node.call_here("::", [text, node.with(Form::Var(("binary".into(), 0)), [])])
        }
    };
    let (head, rest) = match (&code.form, code.children()) {
        (Form::Interpolation, parts) => ("<<>>", code.with(Form::List, parts.iter().map(segment))),
        (Form::Bits, parts) => ("<<>>", list(parts)),
        (Form::Var((name, _)), _) => (name.as_str(), code.atom_here("nil")),
        (Form::Call(name), arguments) => (name.as_str(), list(arguments)),
        (Form::Alias(name), []) => {
            let segments = name.split('.').map(|text| code.atom_here(text));
            ("__aliases__", code.with(Form::List, segments))
        }
        _ => return None,
    };
    Some(code.with(
        Form::Tuple,
        [code.atom_here(head), code.with(Form::Unknown, []), rest],
    ))
}

pub(super) fn equal(a: &Ast, b: &Ast) -> Option<bool> {
    let may_be_alike = |a: &Ast, b: &Ast| match a.form {
        Form::Charlist(_) => b.form == Form::List,
        Form::Float(_) => matches!(b.form, Form::Int(_)),
        Form::Map => b.form == Form::Map,
        _ => !is_known(a) || (is_code(a) && (is_code(b) || b.form == Form::Tuple)),
    };
    if may_be_alike(a, b) || may_be_alike(b, a) {
        return None;
    }
    if a.form != b.form || a.children().len() != b.children().len() {
        return Some(false);
    }
    let mut parts = a.children().iter().zip(b.children());
    parts.try_fold(true, |all, (a, b)| Some(all && equal(a, b)?))
}

impl Expander<'_> {
    pub(super) fn matches_all(
        &mut self,
        (patterns, guard): (&[Ast], Option<&Ast>),
        values: &[Ast],
        scope: &mut Scope,
    ) -> Option<bool> {
        if patterns.len() != values.len() {
            return Some(false);
        }
        for (pattern, value) in patterns.iter().zip(values) {
            if !self.matches(pattern, value, scope)? {
                return Some(false);
            }
        }
        match guard {
            Some(guard) => Some(
                self.evaluate(guard, scope)
                    .filter(is_known)?
                    .is_atom("true"),
            ),
            None => Some(true),
        }
    }

    pub(super) fn matches(
        &mut self,
        pattern: &Ast,
        value: &Ast,
        scope: &mut Scope,
    ) -> Option<bool> {
        match (&pattern.form, pattern.children()) {
            (Form::Var(variable), _) if variable.0 != "__MODULE__" => {
                scope.variables.push((*variable, value.clone()));
                Some(true)
            }
            (Form::Call(name), [left, right]) if *name == "=" => {
                Some(self.matches(left, value, scope)? && self.matches(right, value, scope)?)
            }
            (Form::Call(name), [pinned]) if *name == "^" => {
                equal(&self.evaluate(pinned, scope)?, value)
            }
            _ if !is_known(value) => None,
            (Form::Tuple, [_, _, _]) if is_code(value) => {
                self.matches(pattern, &as_tuple(value)?, scope)
            }
            (Form::Map | Form::Struct, _) if is_code(value) => None,
            (Form::Struct, [name, fields]) => Some(
                self.matches(name, value.keyword("__struct__")?, scope)?
                    && self.matches(fields, value, scope)?,
            ),
            (Form::Call(name), [start, rest]) if *name == "<>" => {
                let (Form::Text(start), Form::Text(text)) = (&start.form, &value.form) else {
                    return None;
                };
                match text.strip_prefix(&**start) {
                    Some(left) => {
                        self.matches(rest, &value.with(Form::Text(left.into()), []), scope)
                    }
                    None => Some(false),
                }
            }
            (Form::List, _) if matches!(value.form, Form::Charlist(_)) => {
                self.matches(pattern, &value.spelled_out(), scope)
            }
            (Form::Tuple, parts) if value.form == Form::Tuple => {
                self.matches_all((parts, None), value.children(), scope)
            }
            (Form::List, [first @ .., last]) if let Some((head, tail)) = last.operands_of("|") => {
                let Some((own, rest)) = value.items()?.split_at_checked(first.len() + 1) else {
                    return Some(false);
                };
                let heads = Vec::from_iter(first.iter().chain([head]).cloned());
                let rest = value.with(Form::List, rest.iter().cloned());
                Some(
                    self.matches_all((&heads, None), own, scope)?
                        && self.matches(tail, &rest, scope)?,
                )
            }
            (Form::List, parts) if value.form == Form::List => {
                self.matches_all((parts, None), value.items()?, scope)
            }
            (Form::Tuple | Form::List, _) => Some(false),
            (Form::Map, entries) => entries.iter().try_fold(true, |all, entry| {
                let (key, inner) = entry.pair()?;
                Some(all && self.matches(inner, value.keyword(&key.atom()?)?, scope)?)
            }),
            _ if is_code(pattern) && scope.env.module_named(pattern).is_none() => None,
            _ => equal(&self.evaluate(pattern, scope)?, value),
        }
    }

    /// For a match that is not followed.
    pub(super) fn bind_unknown(&mut self, pattern: &Ast, scope: &mut Scope) {
        if let Form::Var(variable) = pattern.form {
            let unknown = Ast::leaf(Form::Unknown, self.place(pattern));
            scope.variables.push((variable, unknown));
        }
        for part in pattern
            .children()
            .iter()
            .filter(|child| child.call_of("^").is_none())
        {
            self.bind_unknown(part, scope);
        }
    }
}
