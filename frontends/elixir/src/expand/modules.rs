//! The bodies of modules, protocols and implementations, and their attributes.

use std::sync::Arc;

use deadlock_beam::library::PROTOCOL;
use deadlock_model::{GapKind, Name, plain_name};

use super::directives::nested;
use super::{Attributes, Expander, Module, Role, Scope, evaluate};
use crate::syntax::{Ast, Form, Parsed, split_options};

/// Whether it may add a function or a module.
pub(super) fn is_definition(code: &Ast) -> bool {
    matches!(code.form, Form::Call(name) if name == "use"
        || (name.starts_with("def") && crate::kernel::has((name, code.children().len() as u32))))
}

pub(super) fn sets_attribute(code: &Ast) -> bool {
    matches!(code.call_of("@"), Some([own]) if matches!(own.form, Form::Call(_)))
}

/// The fields of a struct or a record.
pub(super) fn with_defaults(list: &Ast) -> Option<Vec<(Name, Ast)>> {
    let field = |node: &Ast| match node.pair() {
        Some((key, default)) => Some((key.atom()?, default.clone())),
        None => Some((node.atom()?, node.atom_here("nil"))),
    };
    list.items()?.iter().map(field).collect()
}

impl Expander<'_> {
    /// The modules of a file. If it has code outside them, a module of this name runs that as `main/0`.
    pub fn run_file(&mut self, parsed: &Parsed, name: Name, is_script: bool) -> Vec<Arc<Module>> {
        let mut scope = Scope::default();
        (self.module().name, Arc::make_mut(&mut scope.env).module) = (name, name);
        let (root, mut left) = (&parsed.root, Vec::new());
        let is_block = root.form == Form::Block;
        for step in if is_block {
            root.children()
        } else {
            std::slice::from_ref(root)
        } {
            let is_directive = ["alias", "import", "require"]
                .iter()
                .any(|text| step.call_of(text).is_some());
            match is_script && !is_directive && !step.any(&is_definition) {
                true => left.push(step.clone()),
                false => drop(self.evaluate(step, &mut scope)),
            }
        }
        if let Some(first) = left.first() {
            let (head, body) = (
                first.call_here("main", []),
                root.with(Form::Block, left.clone()),
            );
            self.add_clause((Role::Function, true), &head, Some(body), &scope);
        }
        let errors = parsed.errors.iter();
        (self.module().gaps).extend(errors.map(|error| (error.0, GapKind::Syntax, error.1.into())));
        let outside = std::mem::take(self.module());
        if self.order.is_empty() || !outside.gaps.is_empty() || !outside.definitions.is_empty() {
            self.finish(outside);
        }
        Vec::from_iter(self.order.iter().map(|name| self.finished[name].clone()))
    }

    fn finish(&mut self, module: Module) {
        let name = module.name;
        if self.finished.insert(name, Arc::new(module)).is_none() {
            self.order.push(name);
        }
    }

    /// Carries out a form that only the body of a module has. Gives whether it is one.
    pub(super) fn define(&mut self, code: &Ast, scope: &mut Scope) -> bool {
        let Form::Call(name) = code.form else {
            return false;
        };
        let done = match (name.as_str(), code.children()) {
            ("def", _) => self.define_clause((Role::Function, true), code, scope),
            ("defp", _) => self.define_clause((Role::Function, false), code, scope),
            ("defmacro", _) => self.define_clause((Role::Macro, true), code, scope),
            ("defmacrop", _) => self.define_clause((Role::Macro, false), code, scope),
            ("defguard", _) => self.define_clause((Role::Guard, true), code, scope),
            ("defguardp", _) => self.define_clause((Role::Guard, false), code, scope),
            ("defdelegate", _) => self.delegate(code, scope),
            ("defoverridable", [which]) => self.make_overridable(which, scope),
            ("defstruct" | "defexception", [fields]) => {
                self.define_struct(fields, name == "defexception", scope);
                Some(())
            }
            ("defmodule" | "defprotocol", [target, sections]) => {
                let behaviour = (name == "defprotocol").then(|| PROTOCOL.into());
                (self.new_module_name(target, scope))
                    .and_then(|name| self.run_module(name, behaviour, sections, scope, &[]))
            }
            ("defimpl", _) => self.implement(code, scope),
            ("use", [target, options @ ..]) => self.use_modules(target, options, code, scope),
            ("@", [setting]) if let Form::Call(key) = setting.form => {
                (setting.children().first()).map(|value| self.set_from_code(key, value, scope))
            }
            _ => return false,
        };
        if done.is_none() {
            let cause = format!("This {name} is computed at compile time, and is not followed.");
            self.skip(code, GapKind::Construct, cause);
        }
        true
    }

    /// A module inside another is named after that, and its first segment becomes an alias.
    fn new_module_name(&mut self, target: &Ast, scope: &mut Scope) -> Option<Name> {
        match (&target.form, target.children()) {
            (Form::Alias(name), []) if self.open.len() > 1 && !name.starts_with("Elixir.") => {
                let (outer, first) = (scope.env.module, name.split('.').next()?);
                scope.env.alias(first, nested(&outer, first));
                Some(nested(&outer, name))
            }
            _ => self.evaluate(target, scope)?.atom(),
        }
    }

    fn run_module(
        &mut self,
        name: Name,
        behaviour: Option<Name>,
        sections: &Ast,
        outer: &Scope,
        attributes: &[(&str, Name)],
    ) -> Option<()> {
        let (body, mut scope) = (sections.keyword("do")?, outer.clone());
        Arc::make_mut(&mut scope.env).module = name;
        let attributes = attributes
            .iter()
            .map(|attribute| (attribute.0.into(), body.atom_here(attribute.1)));
        self.open.push(Module {
            name,
            behaviours: Vec::from_iter(behaviour),
            attributes: Arc::new(attributes.collect()),
            ..Module::default()
        });
        self.evaluate(body, &mut scope);
        for (module, hook, extent) in std::mem::take(&mut self.module().last_macros) {
            let here = Ast::leaf(Form::Unknown, extent);
            let environment = evaluate::environment(&here, &scope);
            scope.env.require(module);
            self.remote_call((module, hook), &[environment], &here, &mut scope);
        }
        let module = self.open.pop()?;
        self.finish(module);
        Some(())
    }

    fn implement(&mut self, code: &Ast, scope: &mut Scope) -> Option<()> {
        let ([protocol], options) = split_options(code) else {
            return None;
        };
        let protocol = self.evaluate(protocol, scope)?.atom()?;
        let types = match options.keyword("for") {
            Some(types) => self.evaluate(types, scope)?,
            None => code.atom_here(scope.env.module),
        };
        for node in types.items().unwrap_or(std::slice::from_ref(&types)) {
            let (own, behaviour) = (node.atom()?, Some(protocol));
            let name = nested(&protocol, plain_name(&own));
            self.run_module(
                name,
                behaviour,
                &options,
                scope,
                &[("protocol", protocol), ("for", own)],
            )?;
        }
        Some(())
    }

    fn use_modules(
        &mut self,
        target: &Ast,
        options: &[Ast],
        code: &Ast,
        scope: &mut Scope,
    ) -> Option<()> {
        let options = options.first().cloned();
        let options = [options.unwrap_or_else(|| code.with(Form::List, []))];
        for module in self.modules_named(target, scope)? {
            scope.env.require(module);
            self.remote_call((module, "__using__".into()), &options, code, scope);
        }
        Some(())
    }

    /// If its fields are not known, the struct is taken to have any.
    fn define_struct(&mut self, fields: &Ast, is_exception: bool, scope: &mut Scope) {
        let known = self
            .evaluate(fields, scope)
            .and_then(|node| with_defaults(&node));
        let mark = is_exception.then(|| ("__exception__".into(), fields.atom_here("true")));
        self.module().fields = known.map(|list| list.into_iter().chain(mark).collect());
        let functions = if is_exception {
            "exception_functions"
        } else {
            "struct_functions"
        };
        let kernel = Name::from(crate::kernel::KERNEL);
        if self.definition(kernel, (functions.into(), 0)).is_some() {
            self.remote_call((kernel, functions.into()), &[], fields, scope);
        }
    }

    fn set_from_code(&mut self, key: Name, code: &Ast, scope: &mut Scope) {
        match key.as_str() {
            "impl" | "dialyzer" | "deprecated" | "macrocallback" | "optional_callbacks" => {}
            "callback" => {
                let typed = code.guarded().0.operands_of("::");
                let signature = typed.and_then(|pair| pair.0.as_call());
                let signature = signature.map(|pair| (pair.0, pair.1.len() as u32));
                self.module().callbacks.extend(signature);
            }
            _ => {
                let value = self.evaluate_or_unknown(code, scope);
                self.set_attribute(key, value);
            }
        }
    }

    fn set_attribute(&mut self, key: Name, mut value: Ast) {
        let hook = value
            .pair()
            .and_then(|pair| pair.0.atom().zip(pair.1.atom()));
        let hook = hook.or(value.atom().map(|name| (name, "__before_compile__".into())));
        match (key.as_str(), hook) {
            ("behaviour", Some((behaviour, _))) => self.module().behaviours.push(behaviour),
            ("before_compile", Some((module, name))) => {
                self.module().last_macros.push((module, name, value.extent))
            }
            ("before_compile" | "on_definition" | "on_load", _) => {
                let cause = format!("The code that @{key} names is not followed.");
                self.skip(&value, GapKind::Construct, cause);
            }
            _ => {}
        }
        let module = self.module();
        if module.accumulating.contains(&key) {
            value = match module.attributes.get(&key).and_then(Ast::items) {
                Some(earlier) => {
                    value.with(Form::List, [&value].into_iter().chain(earlier).cloned())
                }
                None => value.with(Form::Unknown, []),
            };
        }
        let copied = if Arc::strong_count(&module.attributes) > 1 {
            module.attributes.len()
        } else {
            0
        };
        let work = (copied + value.children().len()) as u32 / 8;
        Arc::make_mut(&mut module.attributes).insert(key, value);
        self.charge(work);
    }

    /// What a guessed branch has set may have another value.
    pub(super) fn forget_attributes_since(&mut self, before: &Attributes) {
        for (key, value) in Arc::make_mut(&mut self.module().attributes) {
            if before
                .get(key)
                .is_none_or(|node| node.extent != value.extent)
            {
                *value = value.with(Form::Unknown, []);
            }
        }
    }

    /// The functions of `Module` that read and change the module that is being defined.
    pub(super) fn reflect(&mut self, name: &str, values: &[Ast], here: &Ast) -> Option<Ast> {
        let [module, key, rest @ ..] = values else {
            return None;
        };
        let own = self
            .open
            .last_mut()
            .filter(|own| module.atom() == Some(own.name))?;
        match (name, rest) {
            ("defines?", _) if !own.is_open => {
                let (name, arity) = key.pair()?;
                let signature = (name.atom()?, arity.int()?.try_into().ok()?);
                return Some(
                    here.atom_here(&*own.definitions.contains_key(&signature).to_string()),
                );
            }
            ("get_attribute", default) => {
                let value = own
                    .attributes
                    .get(&key.atom()?)
                    .or(default.first())
                    .cloned();
                let value = value.unwrap_or_else(|| here.atom_here("nil"));
                return Some(value).filter(|node| self.charge(node.size));
            }
            ("put_attribute", [value]) => self.set_attribute(key.atom()?, value.clone()),
            ("register_attribute", [options]) => {
                if options
                    .keyword("accumulate")
                    .is_some_and(|node| node.is_atom("true"))
                {
                    own.accumulating.insert(key.atom()?);
                    Arc::make_mut(&mut own.attributes)
                        .insert(key.atom()?, here.with(Form::List, []));
                }
            }
            _ => return None,
        }
        Some(here.atom_here("ok"))
    }
}
