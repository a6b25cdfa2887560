//! Expands the use of a macro, a guard or a record, and the short form of a fun.

use super::{Definition, Expander, Role, Scope};
use crate::syntax::{Ast, Form, Variable};

const MAX_ARITY: i64 = 255;

/// Where the code of a macro goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Body,
    Guard,
    Pattern,
}

fn substituted(code: &Ast, values: &[(Variable, Ast)]) -> Ast {
    let value = (values.iter()).find(|value| code.form == Form::Var(value.0));
    value.map_or_else(
        || code.map(|node| substituted(node, values)),
        |pair| pair.1.clone(),
    )
}

fn placeholder(code: &Ast) -> Option<i64> {
    code.call_of("&")?.first()?.int()
}

fn highest_placeholder(code: &Ast) -> i64 {
    let inner = code.children().iter().map(highest_placeholder);
    inner.chain(placeholder(code)).max().unwrap_or(0)
}

fn with_parameters(code: &Ast, parameters: &[Ast]) -> Ast {
    let position =
        placeholder(code).and_then(|number| usize::try_from(number.checked_sub(1)?).ok());
    match position.and_then(|number| parameters.get(number)) {
        Some(parameter) => parameter.moved_to(code.extent),
        None => code.map(|node| with_parameters(node, parameters)),
    }
}

/// A value that a macro could not compute may be any code.
fn with_gaps(code: &Ast) -> Ast {
    match (&code.form, code.children()) {
        (Form::Unknown, []) => code.gap_here("A part of this macro is computed, and not followed."),
        _ => code.map(with_gaps),
    }
}

impl Expander<'_> {
    pub fn expand(
        &mut self,
        definition: &Definition,
        arguments: &[Ast],
        call: &Ast,
        (scope, context): (&Scope, Context),
    ) -> Option<Ast> {
        let expansion = match definition.role {
            Role::Record => self.record(&definition.clauses[0].body, arguments, call, context),
            Role::Guard => self.guard(definition, arguments, call, context),
            _ => {
                self.expansions += 1;
                let outer = (self.caller.replace(scope.clone()), self.expansion);
                self.expansion = self.expansions;
                let code = self.run(&definition.clauses, arguments, call);
                (self.caller, self.expansion) = outer;
                let code = code.filter(|node| super::matching::is_known(node) || node.size > 1)?;
                let is_partial = |node: &Ast| node.form == Form::Unknown && node.size == 1;
                Some(match self.charge(code.size) && code.any(&is_partial) {
                    true => with_gaps(&code),
                    false => code,
                })
            }
        };
        expansion.filter(|node| self.charge(node.size))
    }

    fn guard(
        &mut self,
        definition: &Definition,
        arguments: &[Ast],
        call: &Ast,
        context: Context,
    ) -> Option<Ast> {
        let clause = &definition.clauses[0];
        let test = self.qualified(clause.guard.as_ref()?, call, &clause.scope);
        let (mut steps, mut values) = (Vec::new(), Vec::new());
        for (parameter, argument) in clause.parameters.children().iter().zip(arguments) {
            let Form::Var(variable) = parameter.form else {
                return None;
            };
            let mut value = argument.clone();
            if context == Context::Body {
                value = self.fresh_variable(argument);
                steps.push(argument.call_here("=", [value.clone(), argument.clone()]));
            }
            values.push((variable, value));
        }
        steps.push(substituted(&test, &values));
        Some(call.with(Form::Block, steps))
    }

    /// The code of a guard as it reads in any module, in the place of its use.
    fn qualified(&mut self, code: &Ast, call: &Ast, scope: &Scope) -> Ast {
        if let Some([read]) = code.call_of("@")
            && let Some((name, _)) = read.as_call()
        {
            return self.attribute(name, call, scope);
        }
        if let Some(module) = scope.env.module_named(code) {
            return call.atom_here(module);
        }
        let parts = Vec::from_iter(
            code.children()
                .iter()
                .map(|child| self.qualified(child, call, scope)),
        );
        if let Form::Call(name) = code.form {
            let signature = (name, parts.len() as u32);
            if self.definition(scope.env.module, signature).is_some() {
                return call.remote_here(&scope.env.module, &name, parts);
            }
            if let super::Origin::Imported(module) = self.origin(signature, &scope.env) {
                return call.remote_here(&module, &name, parts);
            }
        }
        call.with(code.form.clone(), parts)
    }

    /// The `fn` that a capture stands for.
    pub fn captured(&mut self, capture: &Ast) -> Option<Ast> {
        let [body] = capture.call_of("&")? else {
            return None;
        };
        let named = body
            .operands_of("/")
            .filter(|_| highest_placeholder(body) == 0);
        let arity = named.map_or(Some(highest_placeholder(body)), |pair| pair.1.int())?;
        let positions = 0..Some(arity).filter(|number| *number <= MAX_ARITY)?;
        let parameters = Vec::from_iter(positions.map(|_| self.fresh_variable(capture)));
        let body = match named {
            Some((function, _)) => {
                let form = match function.form {
                    Form::Var((name, _)) | Form::Call(name) => Form::Call(name),
                    Form::Field(name) | Form::Remote(name) => Form::Remote(name),
                    _ => return None,
                };
                body.with(form, function.children().iter().chain(&parameters).cloned())
            }
            None => with_parameters(body, &parameters),
        };
        Some(capture.fn_here(parameters, body))
    }
}
