//! Turns the functions of a module into the tree that Erlang has too, expanding their macros on the way.
//!
//! Each binding gets a name of its own, so that Erlang's rules of scope give those of Elixir.

mod bits;
mod build;
mod calls;
mod children;
mod comprehensions;
mod control;
mod data;
mod exceptions;
mod kernel;
mod paths;
mod patterns;
mod streams;

use std::sync::Arc;

use deadlock_beam::tree::{Kind, MAX_DEPTH, Node, Signature};
use deadlock_beam::{Outline, library};
use deadlock_model::{FileId, Name};

use crate::expand::{Clause, Context, Env, Expander, Module, Role, Scope};
use crate::syntax::{Ast, Form, Variable};
use build::At;

struct Translator<'t, 'a> {
    expander: &'t mut Expander<'a>,
    module: &'t Module,
    scope: Scope,
    /// Later entries shadow earlier ones.
    variables: Vec<(Variable, Name)>,
    bindings: u32,
    context: Context,
    /// In a pattern, how many of the variables were bound before it.
    bound_before: usize,
    /// In the arguments of what may be a macro: whether any was no expression.
    has_oddity: Option<bool>,
    makes_streams: bool,
    depth: u32,
    overrides: Option<Name>,
    /// The overridden functions that `super` has called.
    revived: Vec<Signature>,
    /// The functions that are made for child specs, each with its name.
    starters: Vec<(Name, Node)>,
}

pub(crate) fn outline(module: &Module, expander: &mut Expander) -> Outline {
    let mut outline = Outline::new(module.name, false);
    let behaviours = module.behaviours.iter();
    outline.behaviours = behaviours
        .map(|behaviour| library::otp_behaviour(*behaviour))
        .collect();
    outline.is_elixir = true;
    outline.is_incomplete = module.is_open;
    outline.callbacks = module.callbacks.clone();
    for (extent, kind, cause) in &module.gaps {
        outline.gap(FileId(0), *extent, *kind, cause.clone());
    }
    let mut pending = Vec::from_iter(
        module
            .definitions
            .iter()
            .filter(|definition| definition.1.role == Role::Function),
    );
    pending.sort_by_key(|pair| std::cmp::Reverse((pair.1.position, pair.0)));
    let mut translator = Translator {
        expander,
        module,
        scope: Scope::default(),
        variables: Vec::new(),
        bindings: 0,
        context: Context::Body,
        bound_before: 0,
        has_oddity: None,
        makes_streams: streams::are_made_in(module),
        depth: 0,
        overrides: None,
        revived: Vec::new(),
        starters: Vec::new(),
    };
    while let Some((signature, definition)) = pending.pop() {
        if outline.by_signature.contains_key(signature) {
            continue;
        }
        for clause in definition.clauses.iter() {
            outline.add(translator.function_clause(signature.0, clause), FileId(0));
        }
        outline
            .exports
            .extend(definition.is_public.then_some(*signature));
        let revived = translator.revived.drain(..);
        pending.extend(revived.filter_map(|pair| module.definitions.get_key_value(&pair)));
    }
    for (name, clause) in translator.starters {
        if !outline.by_signature.contains_key(&(name, 0)) {
            outline.add(clause, FileId(0));
            outline.exports.push((name, 0));
        }
    }
    outline
}

impl Translator<'_, '_> {
    fn function_clause(&mut self, name: Name, clause: &Clause) -> Node {
        (self.scope, self.overrides) = (clause.scope.clone(), clause.overrides);
        self.variables.clear();
        self.bindings = 0;
        let at = At(clause.parameters.extent);
        let parameters = at.node(Kind::Arguments, self.patterns(clause.parameters.children()));
        let guard = clause.guard.as_ref().map(|node| self.guard(node));
        let head = [at.atom(name), parameters].into_iter().chain(guard);
        at.node(Kind::FunctionClause, head.chain([self.body(&clause.body)]))
    }

    /// What is bound, aliased or imported inside is forgotten afterwards.
    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer: (usize, Arc<Env>) = (self.variables.len(), self.scope.env.clone());
        let result = translate(self);
        self.variables.truncate(outer.0);
        self.scope.env = outer.1;
        result
    }

    fn within<T>(&mut self, context: Context, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = translate(self);
        self.context = outer;
        result
    }

    fn fresh_name(&mut self) -> Name {
        self.bindings += 1;
        deadlock_model::name(&format!("V{}", self.bindings))
    }

    fn temporary(&mut self, at: At) -> Node {
        at.leaf(Kind::Var(self.fresh_name()))
    }

    /// Lets `make` use a value more than once.
    fn sharing(&mut self, value: Node, make: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        if value.children.is_empty() && !matches!(value.kind, Kind::Unknown | Kind::Unreadable(..))
        {
            return make(self, value);
        }
        if self.context != Context::Body {
            // Copies of nested tests would grow exponentially.
            let mut size = 0;
            value.walk(&mut |_| size += 1);
            let value = if size > 32 {
                At(value.extent).leaf(Kind::Unknown)
            } else {
                value
            };
            return make(self, value);
        }
        let at = At(value.extent);
        let variable = self.temporary(at);
        at.body([at.bind(variable.clone(), value), make(self, variable)])
    }

    fn body(&mut self, code: &Ast) -> Node {
        At(code.extent).as_body(self.scoped(|this| this.expression(code)))
    }

    fn guard(&mut self, mut code: &Ast) -> Node {
        let (at, mut alternatives) = (At(code.extent), Vec::new());
        while let Some((first, rest)) = code.operands_of("when") {
            alternatives.push(first);
            code = rest;
        }
        alternatives.push(code);
        let tests = alternatives.into_iter().map(|alternative| {
            at.node(
                Kind::Conjunction,
                [self.within(Context::Guard, |this| this.expression(alternative))],
            )
        });
        at.node(Kind::Guard, Vec::from_iter(tests))
    }

    fn expressions(&mut self, codes: &[Ast]) -> Vec<Node> {
        codes.iter().map(|code| self.expression(code)).collect()
    }

    /// Translates a pattern too, if that is the context.
    fn expression(&mut self, code: &Ast) -> Node {
        if self.depth >= MAX_DEPTH || !self.expander.charge(1) {
            return Node::too_deep(code.extent);
        }
        self.depth += 1;
        let node = match self.context == Context::Pattern {
            true => self.pattern_only(code),
            false => None,
        };
        let node = node.or_else(|| self.form(code));
        self.depth -= 1;
        node.unwrap_or_else(|| {
            self.oddity(
                code,
                "This construct is not valid here, or is not modelled.",
            )
        })
    }

    /// `None` if it is malformed.
    fn form(&mut self, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        Some(match (&code.form, code.children()) {
            (Form::Var(variable), _) => return self.variable(*variable, code),
            (Form::Block, []) => at.atom("nil"),
            (Form::Block, [only]) => self.expression(only),
            (Form::Block, [earlier @ .., last]) if self.context == Context::Body => {
                let earlier = Vec::from_iter(earlier.iter().map(|node| self.statement(node)));
                at.body(earlier.into_iter().chain([self.expression(last)]))
            }
            (Form::Call(name), _) => return self.local_call(*name, code),
            (Form::Forward(name), arguments) => {
                at.apply(at.atom(*name), self.expressions(arguments))
            }
            (Form::Remote(name), [module, arguments @ ..]) => {
                return self.remote_call(module, *name, arguments, code);
            }
            (Form::Field(name), [subject]) => return self.field(subject, *name, code),
            (Form::Index, arguments) => {
                at.call("Elixir.Access", "get", self.expressions(arguments))
            }
            (Form::Apply, [function, arguments @ ..]) => {
                let function = at.body([self.expression(function)]);
                at.apply(function, self.expressions(arguments))
            }
            (Form::Fn, _) => return self.fun(code),
            _ => return self.data(code),
        })
    }

    fn variable(&mut self, variable: Variable, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        if let Some((_, name)) = self.variables.iter().rev().find(|pair| pair.0 == variable) {
            return Some(at.leaf(Kind::Var(*name)));
        }
        let signature = (variable.0, 0);
        Some(match variable.0.as_str() {
            "__MODULE__" => at.atom(self.module.name),
            "__STACKTRACE__" => at.leaf(Kind::List),
            "__ENV__" | "__DIR__" | "__CALLER__" => at.leaf(Kind::Unknown),
            // Before Elixir 1.15, a call needs no parentheses.
            _ if self.is_function(signature) => return self.local_call(variable.0, code),
            name => self.oddity(code, &format!("The variable {name} is not defined.")),
        })
    }

    /// For what is no expression. In the arguments of a macro anything goes, and the macro is the gap.
    fn oddity(&mut self, code: &Ast, cause: &str) -> Node {
        match &mut self.has_oddity {
            Some(has_any) => {
                *has_any = true;
                At(code.extent).leaf(Kind::Unknown)
            }
            None => At(code.extent).gap(cause),
        }
    }
}
