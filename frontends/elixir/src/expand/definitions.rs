//! `def` and its kin: clauses, default arguments, delegation and overriding.

use std::sync::Arc;

use deadlock_beam::library::PROTOCOL;
use deadlock_beam::tree::Signature;
use deadlock_model::Name;

use super::{Clause, Definition, Expander, Role, Scope};
use crate::syntax::{Ast, Form, split_options};

const MAX_ARITY: usize = 255;

impl Expander<'_> {
    pub(super) fn define_clause(
        &mut self,
        kind: (Role, bool),
        code: &Ast,
        scope: &mut Scope,
    ) -> Option<()> {
        let code = self.with_fragments(code, scope);
        let ([head], sections) = split_options(&code) else {
            return None;
        };
        let body = match sections.children() {
            [] if kind.0 == Role::Guard => Some(head.clone()),
            [] => None,
            [_] => Some(sections.keyword("do")?.clone()),
            _ => Some(code.call_here("try", [sections.clone()])),
        };
        self.add_clause(kind, head, body, scope)
    }

    pub(super) fn delegate(&mut self, code: &Ast, scope: &mut Scope) -> Option<()> {
        let code = self.with_fragments(code, scope);
        let [head, options] = code.children() else {
            return None;
        };
        let options = self.evaluate(options, scope)?;
        let (name, parameters) = head.as_call()?;
        let target = options.keyword("as").map_or(Some(name), Ast::atom)?;
        let plain = |node: &Ast| node.operands_of("\\\\").map_or(node, |pair| pair.0).clone();
        let module = options.keyword("to")?.moved_to(code.extent);
        let parts = std::iter::once(module).chain(parameters.iter().map(plain));
        let body = code.with(Form::Remote(target), parts);
        self.add_clause((Role::Function, true), head, Some(body), scope)
    }

    /// A head without a body only gives defaults.
    pub(super) fn add_clause(
        &mut self,
        kind: (Role, bool),
        head: &Ast,
        body: Option<Ast>,
        scope: &Scope,
    ) -> Option<()> {
        let (call, guard) = head.guarded();
        // A quote has taken the name for that of an import.
        let (name, parameters) = match (&call.form, call.children()) {
            (Form::Remote(name), [_, parameters @ ..]) => (*name, parameters),
            _ => call.as_call()?,
        };
        if parameters.len() > MAX_ARITY {
            return None;
        }
        let scope = Scope {
            env: scope.env.clone(),
            attributes: Some(self.module().attributes.clone()),
            ..Scope::default()
        };
        let add = |this: &mut Self, parameters: Vec<Ast>, guard: Option<&Ast>, body| {
            let function = Some((name, parameters.len() as u32));
            let clause = Clause {
                parameters: call.with(Form::List, parameters),
                guard: guard.cloned(),
                body,
                scope: Scope {
                    function,
                    ..scope.clone()
                },
                overrides: None,
            };
            this.store(kind, name, clause);
        };
        let defaults = Vec::from_iter(
            parameters
                .iter()
                .map(|parameter| parameter.operands_of("\\\\")),
        );
        for given in 0..defaults.iter().flatten().count() {
            let (mut left, mut own, mut arguments) = (given, Vec::new(), Vec::new());
            for default in &defaults {
                match default {
                    Some((_, value)) if left == 0 => arguments.push((*value).clone()),
                    _ => {
                        left -= usize::from(default.is_some());
                        own.push(self.fresh_variable(call));
                        arguments.extend(own.last().cloned());
                    }
                }
            }
            add(self, own, None, call.with(Form::Forward(name), arguments));
        }
        let plain =
            (parameters.iter().zip(&defaults)).map(|pair| pair.1.map_or(pair.0, |entry| entry.0));
        match body {
            Some(body) => add(self, plain.cloned().collect(), guard, body),
            None if self.module().behaviours.contains(&PROTOCOL.into()) => self
                .module()
                .callbacks
                .push((name, parameters.len() as u32)),
            None => {}
        }
        Some(())
    }

    fn store(&mut self, (role, is_public): (Role, bool), name: Name, mut clause: Clause) {
        let signature = (name, clause.parameters.children().len() as u32);
        let module = self.module();
        let position = module.definitions.len();
        if module.overridable.remove(&signature)
            && let Some(mut earlier) = module.definitions.remove(&signature)
        {
            let hidden = Name::from(&format!("{name} (overridden {position})"));
            (earlier.role, earlier.is_public) = (Role::Overridden, false);
            module.definitions.insert((hidden, signature.1), earlier);
            module.overridden.insert(signature, hidden);
        }
        clause.overrides = module.overridden.get(&signature).copied();
        let definition = (module.definitions.entry(signature)).or_insert_with(|| Definition {
            role,
            is_public,
            position,
            clauses: Arc::default(),
        });
        Arc::make_mut(&mut definition.clauses).push(clause);
    }

    /// Takes a keyword list of arities, or a behaviour.
    pub(super) fn make_overridable(&mut self, code: &Ast, scope: &mut Scope) -> Option<()> {
        let value = self.evaluate(code, scope)?;
        let signatures: Vec<Signature> = match value.atom() {
            Some(behaviour) => match self.inspect(behaviour, |module| module.callbacks.clone()) {
                Some(callbacks) if !callbacks.is_empty() => callbacks,
                // Its callbacks are among those that the macro has just defined.
                _ => self.module().definitions.keys().copied().collect(),
            },
            None => (value.items().map(|_| value.keywords())?)
                .filter_map(|(name, arity)| Some((name, arity.int()?.try_into().ok()?)))
                .collect(),
        };
        let module = self.module();
        let defined = signatures
            .into_iter()
            .filter(|signature| module.definitions.contains_key(signature));
        module.overridable.extend(Vec::from_iter(defined));
        Some(())
    }
}
