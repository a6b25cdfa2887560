//! Calls, which may turn out to be macros, and funs.

use deadlock_beam::tree::{Kind, Node, Signature};
use deadlock_model::{Name, Prim, function_name};

use super::Translator;
use super::build::At;
use crate::expand::{Context, Definition, Origin, Role, environment, is_standard};
use crate::kernel::{BITWISE, KERNEL};
use crate::syntax::{Ast, Form};

impl Translator<'_, '_> {
    pub(super) fn is_function(&mut self, signature: Signature) -> bool {
        self.module.definitions.contains_key(&signature)
            || (crate::kernel::has(signature) && signature.0 != "super")
            || matches!(
                self.expander.origin(signature, &self.scope.env),
                Origin::Imported(_)
            )
    }

    pub(super) fn local_call(&mut self, name: Name, code: &Ast) -> Option<Node> {
        let (at, arguments) = (At(code.extent), code.children());
        let signature = (name, arguments.len() as u32);
        // A module may define a function with the name of a special form.
        let is_special = matches!(
            name.as_str(),
            "case" | "cond" | "for" | "receive" | "try" | "with"
        ) && arguments
            .last()
            .is_some_and(|argument| argument.keyword("do").is_some());
        match self
            .module
            .definitions
            .get(&signature)
            .filter(|_| !is_special)
        {
            Some(definition) if definition.role != Role::Function => {
                return Some(self.macro_call(
                    (self.module.name, name),
                    definition,
                    arguments,
                    code,
                ));
            }
            Some(_) if self.context == Context::Body => {
                return Some(at.apply(at.atom(name), self.expressions(arguments)));
            }
            _ => {}
        }
        let is_in_kernel = crate::kernel::has(signature);
        let module = match self.expander.origin(signature, &self.scope.env) {
            Origin::Imported(module) if !is_special => module,
            _ if is_in_kernel => KERNEL.into(),
            _ if crate::kernel::in_erlang(BITWISE, signature).is_some() => BITWISE.into(),
            Origin::Presumed(module) => module,
            _ => {
                let cause = format!(
                    "{name}/{} is not defined here, unless by a macro or an import that has no source or is not expanded.",
                    signature.1
                );
                return Some(self.unexpanded(
                    (self.module.name, name),
                    arguments,
                    code,
                    Some(&cause),
                ));
            }
        };
        self.named_call((module, name), arguments, code)
    }

    pub(super) fn remote_call(
        &mut self,
        module: &Ast,
        name: Name,
        arguments: &[Ast],
        code: &Ast,
    ) -> Option<Node> {
        if let Some(module) = self.module_named(module) {
            return self.named_call((module, name), arguments, code);
        }
        let at = At(code.extent);
        let function = at.node(Kind::Remote, [self.expression(module), at.atom(name)]);
        Some(at.apply(function, self.expressions(arguments)))
    }

    fn named_call(
        &mut self,
        (module, name): (Name, Name),
        arguments: &[Ast],
        code: &Ast,
    ) -> Option<Node> {
        let (at, signature) = (At(code.extent), (name, arguments.len() as u32));
        if let Some(name) = crate::kernel::in_erlang(&module, signature) {
            return Some(at.call("erlang", name, self.expressions(arguments)));
        }
        if module == KERNEL
            && let Some(node) = self.kernel_form(&code.with(Form::Call(name), arguments.to_vec()))
        {
            return Some(node);
        }
        if let (KERNEL, "struct" | "struct!", [kind, fields @ ..]) =
            (module.as_str(), name.as_str(), arguments)
            && let Some(kind) = self.module_named(kind)
        {
            let defaults = self.new_struct(kind, &code.with(Form::List, []), false)?;
            return Some(at.call(
                KERNEL,
                &name,
                [defaults].into_iter().chain(self.expressions(fields)),
            ));
        }
        if module == "Elixir.Enum" {
            let arguments = self.expressions(arguments);
            return Some(self.enumerate(at, name, arguments));
        }
        if module == "Elixir.Logger" {
            // A fun gives the message.
            let message = |node: &Ast| match node.form {
                Form::Fn => node.with(Form::Apply, [node.clone()]),
                _ => node.clone(),
            };
            let arguments = Vec::from_iter(arguments.iter().map(message));
            return Some(at.call(&module, &name, self.expressions(&arguments)));
        }
        // Only a macro can be in a guard or a pattern, so code from one needs no `require` there.
        let may_be_macro =
            module == KERNEL || self.context != Context::Body || self.scope.env.requires(module);
        // The prelude has all the macros of a standard module, except those that are built in.
        let is_function = self.context == Context::Body
            && match module.as_str() {
                KERNEL => crate::kernel::is_function(signature),
                other => is_standard(other),
            };
        let known = may_be_macro.then(|| {
            let ask = |module: &crate::expand::Module| module.definitions.get(&signature).cloned();
            self.expander.inspect(module, ask).flatten()
        });
        Some(match known {
            Some(Some(definition)) if definition.role != Role::Function => {
                self.macro_call((module, name), &definition, arguments, code)
            }
            Some(None) if !is_function && module != "erlang" => {
                self.unexpanded((module, name), arguments, code, None)
            }
            _ => at.call(&module, &name, self.expressions(arguments)),
        })
    }

    fn macro_call(
        &mut self,
        target @ (module, name): (Name, Name),
        definition: &Definition,
        arguments: &[Ast],
        code: &Ast,
    ) -> Node {
        let context = (&self.scope, self.context);
        let Some(expansion) = self.expander.expand(definition, arguments, code, context) else {
            let cause = format!("The macro {} is not expanded.", shown(target, arguments));
            return self.unexpanded((module, name), arguments, code, Some(&cause));
        };
        if module != KERNEL {
            self.scope.env.require(module);
        }
        self.expression(&expansion)
    }

    /// A call of what may be a macro. It runs its arguments, as far as they are expressions.
    fn unexpanded(
        &mut self,
        target @ (module, name): (Name, Name),
        arguments: &[Ast],
        code: &Ast,
        cause: Option<&str>,
    ) -> Node {
        let at = At(code.extent);
        let cause = |is_needed: bool| {
            let guess = || {
                format!(
                    "{} seems to be a macro, and its source is not here.",
                    shown(target, arguments)
                )
            };
            (cause.map(String::from)).or_else(|| is_needed.then(guess))
        };
        match self.context {
            Context::Pattern => {
                return self.unknown_pattern(code, &cause(true).unwrap_or_default());
            }
            Context::Guard => return self.oddity(code, &cause(true).unwrap_or_default()),
            Context::Body => {}
        }
        let outer = self.has_oddity.replace(false);
        let call = at.call(&module, &name, self.expressions(arguments));
        let has_oddity = std::mem::replace(&mut self.has_oddity, outer) == Some(true);
        let has_block = arguments
            .last()
            .is_some_and(|argument| argument.keyword("do").is_some());
        match cause(has_oddity || has_block) {
            Some(cause) => at.body([self.oddity(code, &cause), call]),
            None => call,
        }
    }

    /// `subject.name`. Unless the subject is a module or the name tells otherwise, the linker decides what it is.
    pub(super) fn field(&mut self, subject: &Ast, name: Name, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        if self.module_named(subject).is_some()
            || (name.ends_with('!') && self.context == Context::Body)
        {
            return self.remote_call(subject, name, &[], code);
        }
        if subject.as_call().is_some_and(|pair| pair.0 == "__ENV__")
            && let Some(value) = environment(code, &self.scope).keyword(&name)
        {
            return Some(self.expression(value));
        }
        Some(at.primitive(Prim::MapGet, [at.atom(name), self.expression(subject)]))
    }

    /// A step whose value is dropped. Nobody reads a key for nothing.
    pub(super) fn statement(&mut self, code: &Ast) -> Node {
        match code.form {
            Form::Field(name) => {
                self.expression(&code.with(Form::Remote(name), code.children().to_vec()))
            }
            _ => self.expression(code),
        }
    }

    pub(super) fn fun(&mut self, code: &Ast) -> Option<Node> {
        let mut clauses = Vec::new();
        for clause in code.children() {
            let ((patterns, guard, body), at) = (clause.clause()?, At(clause.extent));
            clauses.push(self.scoped(|this| {
                let parameters =
                    At(clause.children()[0].extent).node(Kind::Arguments, this.patterns(patterns));
                let head = [parameters]
                    .into_iter()
                    .chain(guard.map(|node| this.guard(node)));
                at.node(Kind::FunClause, head.chain([this.body(body)]))
            }));
        }
        (!clauses.is_empty()).then(|| At(code.extent).node(Kind::Fun, clauses))
    }

    pub(super) fn capture(&mut self, code: &Ast) -> Option<Node> {
        let (at, fun) = (At(code.extent), self.expander.captured(code)?);
        let translated = self.fun(&fun)?;
        // A fun that only hands its arguments to a function is that function.
        let (clause, body) = (
            &translated.children[0],
            translated.children[0].children.last()?,
        );
        if let [call] = &body.children[..]
            && let (Kind::Call, [function, arguments]) = (&call.kind, &call.children[..])
            && arguments
                .children
                .iter()
                .map(|child| &child.kind)
                .eq(clause.parameters().iter().map(|parameter| &parameter.kind))
        {
            let arity = at.leaf(Kind::Int(arguments.children.len() as i64));
            match (&function.kind, &function.children[..]) {
                (Kind::Atom(_), _) => {
                    return Some(at.node(Kind::LocalFun, [function.clone(), arity]));
                }
                (Kind::Remote, [module, name])
                    if module.atom().is_some_and(|name| name != "erlang") =>
                {
                    return Some(at.node(Kind::RemoteFun, [module.clone(), name.clone(), arity]));
                }
                _ => {}
            }
        }
        Some(translated)
    }
}

fn shown((module, name): (Name, Name), arguments: &[Ast]) -> String {
    format!("{}/{}", function_name(&module, &name), arguments.len())
}
