//! Runs code at compile time: in the body of a module, in a macro, and in the functions that those call.

use deadlock_beam::tree::MAX_DEPTH;
use deadlock_model::{GapKind, Name, function_name};

use super::matching::{is_known, is_truthy};
use super::{Clause, Context, Expander, Origin, Role, Scope, functions, modules};
use crate::kernel::{BITWISE, KERNEL};
use crate::syntax::{Ast, Form, split_options};

/// The work of one call of a function or a macro, with all that it calls.
const MAX_CALL_WORK: u64 = 200_000;

impl Expander<'_> {
    pub fn evaluate(&mut self, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        if self.depth >= MAX_DEPTH {
            if self.is_in_body(scope) {
                self.skip(
                    code,
                    GapKind::Syntax,
                    "The code is nested too deeply.".into(),
                );
            }
            return None;
        }
        if !self.charge(1) || self.deadline.is_some_and(|number| self.work > number) {
            return None;
        }
        self.depth += 1;
        let value = self.step(code, scope);
        self.depth -= 1;
        value.filter(|node| node.depth <= 2 * MAX_DEPTH && u64::from(node.size) <= super::MAX_WORK)
    }

    pub(super) fn evaluate_or_unknown(&mut self, code: &Ast, scope: &mut Scope) -> Ast {
        let value = self.evaluate(code, scope);
        value.unwrap_or_else(|| Ast::leaf(Form::Unknown, self.place(code)))
    }

    fn evaluate_all(&mut self, codes: &[Ast], scope: &mut Scope) -> Vec<Ast> {
        Vec::from_iter(
            codes
                .iter()
                .map(|code| self.evaluate_or_unknown(code, scope)),
        )
    }

    /// Whether the code that runs is that of a module's body, and so can define something.
    pub(super) fn is_in_body(&self, scope: &Scope) -> bool {
        scope.attributes.is_none()
    }

    fn step(&mut self, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        let here = Ast::leaf(Form::Unknown, self.place(code));
        match (&code.form, code.children()) {
            (Form::Unreadable(kind, cause), _) if self.is_in_body(scope) => {
                self.skip(code, *kind, cause.to_string());
                None
            }
            (Form::Unknown, _) => Some(code.moved_to(here.extent)),
            (Form::Var(variable), _) => {
                let bound = scope
                    .variables
                    .iter()
                    .rev()
                    .find(|pair| pair.0 == *variable);
                match (bound, variable.0.as_str()) {
                    (_, "__MODULE__") => Some(here.atom_here(scope.env.module)),
                    (_, "__DIR__") => None,
                    (_, "__ENV__") => Some(environment(&here, scope)),
                    (_, "__CALLER__") => Some(environment(&here, self.caller.as_ref()?)),
                    (Some(pair), _) => Some(pair.1.clone()),
                    (None, _) => self.local_call(&code.call_here(&variable.0, []), scope),
                }
            }
            (Form::Alias(inner), [base]) => {
                let base = self.evaluate(base, scope)?.atom()?;
                Some(here.atom_here(super::directives::nested(&base, inner)))
            }
            (Form::Alias(_), _) => Some(here.atom_here(scope.env.module_named(code)?)),
            (Form::List, [first @ .., last]) if let Some((head, tail)) = last.operands_of("|") => {
                let mut items = self.evaluate_all(first, scope);
                items.push(self.evaluate_or_unknown(head, scope));
                items.extend_from_slice(self.evaluate(tail, scope)?.items()?);
                Some(here.with(Form::List, items))
            }
            (Form::List | Form::Tuple | Form::Map, parts) => {
                let parts = self.evaluate_all(parts, scope);
                // A macro that writes such a tuple means code by it.
                let may_be_code = self.caller.is_some()
                    && matches!((&code.form, &parts[..]), (Form::Tuple, [_, meta, _])
                        if meta.form == Form::List || !is_known(meta));
                (!may_be_code).then(|| here.with(code.form.clone(), parts))
            }
            (Form::Struct, [name, fields]) if fields.form == Form::Map => {
                let parts = [self.evaluate(name, scope)?, self.evaluate(fields, scope)?];
                Some(here.with(Form::Unknown, [here.with(Form::Struct, parts)]))
            }
            (Form::Interpolation, parts) => {
                let parts = self.evaluate_all(parts, scope);
                let text: Option<String> = parts.iter().map(functions::to_string).collect();
                let text = text.filter(|text| self.charge(text.len() as u32 / 8))?;
                Some(here.with(Form::Text(text.into()), []))
            }
            (Form::Block, steps) => {
                let nil = Some(here.atom_here("nil"));
                steps.iter().fold(nil, |_, step| self.evaluate(step, scope))
            }
            (Form::Call(_), _) => self.local_call(code, scope),
            (Form::Forward(name), arguments) => {
                let arguments = self.evaluate_all(arguments, scope);
                let own = self.definition(scope.env.module, (*name, arguments.len() as u32))?;
                self.run(&own.clauses, &arguments, code)
            }
            (Form::Remote(name) | Form::Field(name), [subject, arguments @ ..]) => {
                let subject = self.evaluate_or_unknown(subject, scope);
                match subject.atom() {
                    Some(module) => self.remote_call((module, *name), arguments, code, scope),
                    None if subject.form == Form::Map => subject.keyword(name).cloned(),
                    None => None,
                }
            }
            (Form::Index, arguments) => self.remote_call(
                ("Elixir.Access".into(), "get".into()),
                arguments,
                code,
                scope,
            ),
            _ if super::matching::is_code(code) => None,
            (form, _) => Some(here.with(form.clone(), [])),
        }
    }

    fn local_call(&mut self, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        let (name, arguments) = code.as_call()?;
        let signature = (name, arguments.len() as u32);
        let nil = Ast::leaf(Form::Atom("nil".into()), self.place(code));
        match (name.as_str(), arguments) {
            ("=", [pattern, value]) => {
                let value = self.evaluate_or_unknown(value, scope);
                if self.matches(pattern, &value, scope) != Some(true) {
                    self.bind_unknown(pattern, scope);
                }
                return Some(value);
            }
            ("|>", [first, call]) => return self.evaluate(&call.piped(first)?, scope),
            ("@", [read]) if let Form::Var((name, _)) = read.form => {
                return Some(self.attribute(name, code, scope));
            }
            ("&&" | "and" | "||" | "or" | "when", [left, right]) => {
                let left = self.evaluate(left, scope)?;
                return match is_truthy(&left)? == matches!(name.as_str(), "&&" | "and") {
                    true => self.evaluate(right, scope),
                    false => Some(left),
                };
            }
            ("quote", _) => return self.quote(code, scope),
            ("var!", [variable]) => {
                let plain = Form::Var((variable.as_call()?.0, 0));
                return self.evaluate(&variable.with(plain, []), scope);
            }
            ("&", [_]) => return self.external_fun(code, scope),
            ("alias" | "import" | "require", [_] | [_, _]) => {
                if self.direct(&name, arguments, scope).is_none() && self.is_in_body(scope) {
                    let cause = format!("The module of this {name} is not known.");
                    self.skip(code, GapKind::Construct, cause);
                }
                return Some(nil);
            }
            _ if self.is_in_body(scope) && self.define(code, scope) => return Some(nil),
            ("if" | "unless" | "case" | "cond" | "for", [_, ..]) => {
                let mut inner = scope.clone();
                return self.control(&name, code, &mut inner);
            }
            _ => {}
        }
        if !self.is_in_body(scope) && self.definition(scope.env.module, signature).is_some() {
            return self.remote_call((scope.env.module, name), arguments, code, scope);
        }
        match self.origin(signature, &scope.env) {
            Origin::Imported(module) => self.remote_call((module, name), arguments, code, scope),
            _ if crate::kernel::has(signature) => {
                self.remote_call((KERNEL.into(), name), arguments, code, scope)
            }
            _ if crate::kernel::in_erlang(BITWISE, signature).is_some() => {
                self.remote_call((BITWISE.into(), name), arguments, code, scope)
            }
            _ => {
                self.skip_macro(&format!("{name}/{}", signature.1), code, scope);
                None
            }
        }
    }

    fn skip_macro(&mut self, name: &str, code: &Ast, scope: &Scope) {
        if self.is_in_body(scope) {
            let cause = format!("The macro {name} is not expanded.");
            self.skip(code, GapKind::Construct, cause);
        }
    }

    pub(super) fn remote_call(
        &mut self,
        (module, name): (Name, Name),
        arguments: &[Ast],
        code: &Ast,
        scope: &mut Scope,
    ) -> Option<Ast> {
        let here = Ast::leaf(Form::Unknown, self.place(code));
        match (module.as_str(), name.as_str(), arguments) {
            ("Elixir.Enum", "each" | "map" | "flat_map" | "filter", [list, fun]) => {
                return self.over_list(&name, list, fun, scope);
            }
            ("Elixir.Record", "defrecord" | "defrecordp", _) if self.is_in_body(scope) => {
                let defined = self.define_record(name == "defrecord", arguments, scope);
                if defined.is_none() {
                    let cause =
                        "The fields of this record are not known, or its header was not found.";
                    self.skip(code, GapKind::Construct, cause.into());
                }
                return defined;
            }
            ("Elixir.Record", "extract", [record, options]) => {
                return self.extract_record(record, options, scope);
            }
            _ => {}
        }
        let signature = (name, arguments.len() as u32);
        let shown = || format!("{}/{}", function_name(&module, &name), signature.1);
        let definition = self.definition(module, signature);
        if let Some(definition) = definition
            .as_ref()
            .filter(|definition| definition.role != Role::Function)
        {
            let expansion = self.expand(definition, arguments, code, (scope, Context::Guard));
            if expansion.is_none() {
                self.skip_macro(&shown(), code, scope);
            }
            scope.env.require(module);
            return self.evaluate(&expansion?, scope);
        }
        let values = self.evaluate_all(arguments, scope);
        if let Some(value) = functions::call(&module, &name, &values, &here) {
            return Some(value).filter(|node| self.charge(functions::cost(node)));
        }
        if let Some(definition) = definition {
            return self.run(&definition.clauses, &values, code);
        }
        match (module.as_str(), name.as_str(), &values[..]) {
            ("Elixir.Kernel", "apply", [module, name, list]) => {
                let own =
                    self.definition(module.atom()?, (name.atom()?, list.items()?.len() as u32))?;
                self.run(&own.clauses, list.items()?, code)
            }
            ("Elixir.Macro", "generate_arguments" | "generate_unique_arguments", [count, _]) => {
                let positions = 0..u8::try_from(count.int()?).ok()?;
                Some(here.with(
                    Form::List,
                    Vec::from_iter(positions.map(|_| self.fresh_variable(&here))),
                ))
            }
            ("Elixir.Macro", "var" | "unique_var", [name, context]) => {
                let expansion = if context.is_atom("nil") {
                    0
                } else {
                    self.expansion
                };
                Some(here.with(Form::Var((name.atom()?, expansion)), []))
            }
            ("Elixir.Mix", "env", []) => {
                Some(here.atom_here(if self.with_tests { "test" } else { "prod" }))
            }
            ("Elixir.Macro", "expand" | "expand_once" | "expand_literals", [value, _]) => {
                let mut caller = self.caller.clone().unwrap_or_else(|| scope.clone());
                match value.call_of("@").is_some() || matches!(value.form, Form::Alias(_)) {
                    true => self.evaluate(value, &mut caller),
                    false => Some(value.clone()),
                }
            }
            ("Elixir.Module", ..) if let Some(value) = self.reflect(&name, &values, &here) => {
                Some(value)
            }
            _ => {
                let may_define = name == "__using__"
                    || name.starts_with("def")
                    || name.starts_with("eval_")
                    || (module == "Elixir.Module" && name == "create")
                    || code.any(&modules::is_definition)
                    || (scope.env.requires(module) && !functions::is_standard(&module));
                if may_define {
                    self.skip_macro(&shown(), code, scope);
                }
                None
            }
        }
    }

    /// Runs the first clause that takes these values.
    pub fn run(&mut self, clauses: &[Clause], values: &[Ast], call: &Ast) -> Option<Ast> {
        let outer = (self.site, self.deadline);
        self.site = Some(self.place(call));
        self.deadline = self.deadline.or(Some(self.work + MAX_CALL_WORK));
        let mut result = None;
        for clause in clauses {
            let mut scope = clause.scope.clone();
            let head = (clause.parameters.children(), clause.guard.as_ref());
            match self.matches_all(head, values, &mut scope) {
                Some(false) if self.charge(1) => continue,
                Some(true) => result = self.evaluate(&clause.body, &mut scope),
                _ => {}
            }
            break;
        }
        (self.site, self.deadline) = outer;
        result
    }

    /// `&Module.function/1` is the one kind of fun that a compiled module can hold.
    fn external_fun(&mut self, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        let (function, arity) = code.children()[0].operands_of("/")?;
        let module = self.evaluate(function.children().first()?, scope)?;
        let function = module.with(function.form.clone(), [module.clone()]);
        let fun = code.call_here("&", [code.call_here("/", [function, arity.clone()])]);
        Some(code.with(Form::Unknown, [fun]).moved_to(self.place(code)))
    }

    /// Where the definitions of a module depend on what is not known, it gets the first choice.
    fn guess(&mut self, whole: &Ast, choice: &Ast, scope: &mut Scope) -> Option<Ast> {
        let sets = |node: &Ast| modules::is_definition(node) || modules::sets_attribute(node);
        if self.is_in_body(scope) && whole.any(&sets) {
            let before = self.module().attributes.clone();
            self.evaluate(choice, scope);
            self.forget_attributes_since(&before);
            let cause = "What this defines depends on a value that only the compiler has.";
            if whole.any(&modules::is_definition) {
                self.skip(whole, GapKind::Construct, cause.into());
            }
        }
        None
    }

    fn control(&mut self, name: &str, code: &Ast, scope: &mut Scope) -> Option<Ast> {
        let (arguments, options) = split_options(code);
        let body = options.keyword("do")?;
        match (name, arguments) {
            ("if" | "unless", [condition]) => {
                let condition = self.evaluate_or_unknown(condition, scope);
                match (is_truthy(&condition), options.keyword("else")) {
                    (None, _) => self.guess(code, body, scope),
                    (Some(holds), _) if holds == (name == "if") => self.evaluate(body, scope),
                    (_, Some(otherwise)) => self.evaluate(otherwise, scope),
                    (_, None) => Some(condition.atom_here("nil")),
                }
            }
            ("case", [subject]) => {
                let subject = self.evaluate_or_unknown(subject, scope);
                self.select(body, &subject, scope)
            }
            ("cond", []) => {
                for (conditions, _, branch) in body.children().iter().filter_map(Ast::clause) {
                    match is_truthy(&self.evaluate_or_unknown(conditions.first()?, scope)) {
                        Some(false) => {}
                        Some(true) => return self.evaluate(branch, scope),
                        None => return self.guess(code, branch, scope),
                    }
                }
                None
            }
            ("for", qualifiers) => {
                let mut items = Vec::new();
                let is_whole = self.generate(qualifiers, body, code, scope, &mut items);
                let list = Ast::new(Form::List, self.place(code), items);
                is_whole
                    .filter(|_| options.children().len() == 1)
                    .map(|()| list)
            }
            _ => None,
        }
    }

    fn select(&mut self, clauses: &Ast, subject: &Ast, scope: &Scope) -> Option<Ast> {
        for (patterns, guard, body) in clauses.children().iter().filter_map(Ast::clause) {
            let mut inner = scope.clone();
            match self.matches_all((patterns, guard), std::slice::from_ref(subject), &mut inner) {
                Some(false) => {}
                Some(true) => return self.evaluate(body, &mut inner),
                None => {
                    self.bind_unknown(patterns.first()?, &mut inner);
                    return self.guess(clauses, body, &mut inner);
                }
            }
        }
        None
    }

    fn generate(
        &mut self,
        qualifiers: &[Ast],
        body: &Ast,
        whole: &Ast,
        scope: &mut Scope,
        items: &mut Vec<Ast>,
    ) -> Option<()> {
        let Some((first, later)) = qualifiers.split_first() else {
            items.push(self.evaluate_or_unknown(body, scope));
            return Some(());
        };
        let give_up = |this: &mut Self, scope: &mut Scope| {
            let generators = qualifiers
                .iter()
                .filter_map(|qualifier| qualifier.operands_of("<-"));
            generators.for_each(|generator| this.bind_unknown(generator.0, scope));
            this.guess(whole, body, scope).map(drop)
        };
        if later.len() > MAX_DEPTH as usize / 10 {
            return give_up(self, scope);
        }
        let Some((head, source)) = first.operands_of("<-") else {
            return match is_truthy(&self.evaluate_or_unknown(first, scope)) {
                Some(true) => self.generate(later, body, whole, scope, items),
                Some(false) => Some(()),
                None => give_up(self, scope),
            };
        };
        let source = self.evaluate_or_unknown(source, scope);
        let Some(elements) = functions::elements(&source) else {
            return give_up(self, scope);
        };
        let (pattern, guard) = head.guarded();
        for element in elements.iter() {
            let mut inner = scope.clone();
            let head = (std::slice::from_ref(pattern), guard);
            match self.matches_all(head, std::slice::from_ref(element), &mut inner) {
                Some(true) if self.charge(1) => {
                    self.generate(later, body, whole, &mut inner, items)?
                }
                Some(false) if self.charge(1) => {}
                _ => return give_up(self, scope),
            }
        }
        Some(())
    }

    fn over_list(&mut self, name: &str, list: &Ast, fun: &Ast, scope: &mut Scope) -> Option<Ast> {
        let list = self.evaluate_or_unknown(list, scope);
        let fun = self.captured(fun).unwrap_or_else(|| fun.clone());
        let Some(elements) = functions::elements(&list) else {
            return self.guess(
                &fun,
                fun.children().first()?.clause()?.2,
                &mut scope.clone(),
            );
        };
        let mut results = Vec::new();
        for element in elements.iter() {
            let result = self.select(&fun, element, scope);
            let result = result.unwrap_or_else(|| list.with(Form::Unknown, []));
            match name {
                "flat_map" => results.extend_from_slice(result.items()?),
                "filter" => results.extend(is_truthy(&result)?.then(|| element.clone())),
                _ => results.push(result),
            }
        }
        Some(match name {
            "each" => list.atom_here("ok"),
            _ => list.with(Form::List, results),
        })
    }
}

/// As much of `__ENV__` as is known.
pub(crate) fn environment(here: &Ast, scope: &Scope) -> Ast {
    let function = scope
        .function
        .map_or(here.atom_here("nil"), |(name, arity)| {
            here.with(
                Form::Tuple,
                [here.atom_here(name), here.with(Form::Int(arity.into()), [])],
            )
        });
    let entries = [
        ("__struct__", here.atom_here("Elixir.Macro.Env")),
        ("module", here.atom_here(scope.env.module)),
        ("function", function),
    ];
    here.with(
        Form::Map,
        entries.map(|(key, value)| here.with(Form::Tuple, [here.atom_here(key), value])),
    )
}
