//! Calls, and what each may run.

use deadlock_model::Name;
use deadlock_model::locking::{
    self, Action, Callee, DispatchId, Failure, Path, Term, Variable, VariableKind,
};

use super::{Builder, Job};
use crate::library;
use crate::semantics::{
    Call, Entity, Meaning, Mode, Placed, Shape, SubId, SubKind, Target, TypeId, Want,
};
use crate::syntax::{Kind, Node};

impl<'a> Builder<'_, 'a> {
    pub(super) fn procedure_call(&mut self, name: Placed<'a>, is_timed: bool) {
        self.body.statement = Some(name.node.span);
        match self.names.meaning(name, Want::Statement) {
            Meaning::Call(call) => _ = self.call(*call, name, is_timed),
            Meaning::Expression => _ = self.term(name),
            _ => self.invoke(Callee::Foreign(Failure::Possible), Vec::new()),
        }
    }

    pub(super) fn invoke(&mut self, callee: Callee, arguments: Vec<Term>) {
        self.emit(Action::Call(Box::new(locking::Call {
            callee,
            arguments,
            result: None,
            is_timed: false,
            is_debug: self.body.is_debug,
        })));
    }

    pub(super) fn exits(&mut self) {
        self.invoke(Callee::Foreign(Failure::Exits), Vec::new());
    }

    pub(super) fn call(&mut self, call: Call<'a>, at: Placed<'a>, is_timed: bool) -> Term {
        let call = self.names.through_renamings(call);
        if let Target::Literal(position) = call.target {
            return Term::Int(position);
        }
        let mut arguments = Vec::new();
        for (position, actual) in call.arguments.iter().enumerate() {
            let parameter = call.profile.parameters.get(position);
            let ty = parameter.map_or(TypeId::UNKNOWN, |parameter| parameter.ty);
            arguments
                .push((actual.placed()).map_or(Term::Unknown, |placed| self.value(placed, ty)));
        }
        let may_write = !matches!(call.target, Target::Foreign(name) if library::only_reads(&name));
        let mut written = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = call.profile.parameters.get(position);
            if parameter.map_or(may_write, |parameter| parameter.mode != Mode::In) {
                written.extend(argument.path().cloned());
            }
        }
        let callee = match call.target {
            Target::Sub(sub) => match self.intrinsic(sub, &call, at) {
                Some(value) => return value,
                None => self.callee(sub, &call, &mut arguments),
            },
            Target::Indirect(pointer) => match self.term(pointer) {
                Term::Read(path) => Callee::Stored(path),
                Term::Routine(routine) => Callee::Direct(routine),
                _ => Callee::Foreign(Failure::Possible),
            },
            Target::Foreign(name) => {
                arguments.extend(self.actual_subprograms(at));
                self.foreign(name, &call)
            }
            _ => return Term::Unknown,
        };
        let is_followed = !matches!(
            callee,
            Callee::Foreign(_) | Callee::Stored(_) | Callee::Rendezvous(..)
        );
        let gives = call.profile.result.is_some() || !self.is_statement(at);
        let result = gives.then(|| self.result_of(at, call.result));
        self.body.span = at.node.span;
        self.emit(Action::Call(Box::new(locking::Call {
            callee,
            arguments,
            result,
            is_timed,
            is_debug: self.body.is_debug,
        })));
        if !is_followed && !gives {
            for path in written {
                self.emit(Action::Assign(path, Term::Unknown));
            }
        }
        let named = match call.target {
            Target::Sub(sub) => self.singleton(sub),
            _ => None,
        };
        named
            .or(result.map(|variable| Term::Read(Path::of(variable))))
            .unwrap_or(Term::Unknown)
    }

    /// The object outside it to which a function without parameters always gives access.
    fn singleton(&mut self, sub: SubId) -> Option<Term> {
        let profile = self.names.profile(sub);
        let result = profile
            .result
            .filter(|_| profile.parameters.is_empty() && self.names.owner(sub).is_none())?;
        let (Shape::Access(_), SubKind::Body(body)) =
            (self.names.shape(result), self.names.implementation(sub))
        else {
            return None;
        };
        let mut values = Vec::from_iter(
            body.node
                .after("is")
                .filter(|_| body.node.child(Kind::Handled).is_none()),
        );
        body.node.walk(&mut |node| {
            values.extend((node.kind == Kind::SimpleReturnStatement).then(|| node.part(0)));
            true
        });
        let [value] = values[..] else { return None };
        let name = if value.takes_access() {
            value.part(0)
        } else {
            value
        };
        let is_local = |node: &Node| node.contains(|part| part.name == name.name);
        match self.names.meaning(body.with(name), Want::ANY) {
            Meaning::Object(_) if !body.node.all(Kind::Declarations).any(is_local) => {
                Some(self.term(body.with(name)))
            }
            _ => None,
        }
    }

    fn is_statement(&self, at: Placed<'a>) -> bool {
        self.body.statement == Some(at.node.span)
    }

    fn result_of(&mut self, at: Placed<'a>, ty: TypeId) -> locking::VariableId {
        let text = self.names.text(at.node);
        // Letter case and layout tell no two calls apart.
        let letters = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let key = Vec::from_iter(letters.map(|letter| letter.to_ascii_lowercase()));
        if let Some(known) = self.body.results.get(&key) {
            return *known;
        }
        let callee = match at.node.kind {
            Kind::Apply => at.node.part(0),
            _ => at.node,
        };
        let variable = Variable {
            name: self.names.text(callee).into(),
            kind: VariableKind::Call,
            owner: self.body.id,
            is_code: self.is_code(ty),
            ..Variable::default()
        };
        let id = self.add_variable(variable);
        *self.body.results.entry(key).or_insert(id)
    }

    /// The subprograms of the models that Ada cannot express.
    fn intrinsic(&mut self, sub: SubId, call: &Call<'a>, at: Placed<'a>) -> Option<Term> {
        if !self.names.is_built_in(self.names[sub].name) {
            return None;
        }
        let first = call.arguments.first().and_then(|actual| actual.placed());
        let identity = first.filter(|placed| placed.node.kind == Kind::Attribute);
        let exception = match self.names[sub].name.name.as_str() {
            "current_task" => return Some(Term::Caller),
            "reraise_occurrence" => None,
            "raise_exception" => Some(identity.map_or("an exception".into(), |placed| {
                self.exception(placed.part(0)).name
            })),
            _ => return None,
        };
        self.body.span = at.node.span;
        self.emit(Action::Raise(exception));
        Some(Term::Unknown)
    }

    fn callee(&mut self, sub: SubId, call: &Call<'a>, arguments: &mut Vec<Term>) -> Callee {
        if let Some((owner, _)) = self.names.owner(sub) {
            return self.operation_of(owner, sub, call, arguments);
        }
        let sub = match self.dispatch(sub, call) {
            Ok(_) if self.is_remote(sub, call) => return Callee::Foreign(Failure::External),
            Ok(dispatch) => return Callee::Dispatch(dispatch),
            Err(sub) => sub,
        };
        let own = &self.names[sub];
        let (name, unit) = (own.name, self.names[own.declaration.env.scope].unit);
        if self.names.is_built_in(name) && !unit.is_some_and(|name| library::has_locks(&name)) {
            return Callee::Foreign(self.failure_of_model(name.name, unit, call));
        }
        match self.names.implementation(sub) {
            SubKind::Body(_) => Callee::Direct(self.request(Job::Sub(sub))),
            _ if self.names.never_returns(sub) => Callee::Foreign(Failure::Exits),
            _ if self.names.is_imported(sub) => {
                let external = self.external_name(sub);
                library::lock_operation(&external).unwrap_or(Callee::Foreign(Failure::Never))
            }
            kind => match (self.formal(sub), kind) {
                (Some(formal), _) => Callee::Stored(formal),
                (_, SubKind::Foreign(home)) => self.foreign(home, call),
                _ => Callee::Foreign(Failure::External),
            },
        }
    }

    /// Those of an instance of a generic subprogram that has no source.
    fn actual_subprograms(&mut self, call: Placed<'a>) -> Vec<Term> {
        let name = if call.node.kind == Kind::Apply {
            call.part(0)
        } else {
            call
        };
        let Some(&Entity::Sub(sub)) = self.names.entities(name).unwrap_or_default().first() else {
            return Vec::new();
        };
        let instance = self.names[sub].declaration;
        if instance.node.kind != Kind::GenericInstantiation {
            return Vec::new();
        }
        let actuals = instance
            .node
            .part(1)
            .arguments()
            .iter()
            .map(|argument| instance.with(argument.last()));
        actuals
            .filter_map(|actual| self.subprogram_named(actual))
            .collect()
    }

    fn external_name(&mut self, sub: SubId) -> String {
        let own = &self.names[sub];
        let given = own.declaration.node.aspect("external_name");
        let text = self.names.text(given.unwrap_or(own.name));
        text.trim_matches('"').to_lowercase()
    }

    /// A call of an entry or a subprogram of a task or protected type.
    fn operation_of(
        &mut self,
        owner: TypeId,
        sub: SubId,
        call: &Call<'a>,
        arguments: &mut Vec<Term>,
    ) -> Callee {
        let object = match call.object {
            Some(object) => self.term(object),
            None => Term::Read(Path::of(self.current(owner))),
        };
        arguments.insert(0, object);
        if let Shape::Task = self.names.shape(owner) {
            return Callee::Rendezvous(self.request(Job::Task(owner)), self.names[sub].name.name);
        }
        let routine = self.request(Job::Sub(sub));
        let Some(object) = call.object else {
            return Callee::Direct(routine);
        };
        let ty = self.names.type_of(object);
        let ty = match self.names.shape(ty) {
            Shape::Access(_) => self.names.designated_subtype(ty),
            _ => ty,
        };
        let is_own = self.names.root(ty) == self.names.root(owner);
        Callee::Protected(self.monitor(if is_own { ty } else { owner }), routine)
    }

    fn is_remote(&mut self, sub: SubId, call: &Call<'a>) -> bool {
        let operand = self
            .names
            .controlling(sub)
            .and_then(|pair| call.arguments.get(pair.0)?.placed());
        operand.is_some_and(|placed| {
            let ty = self.names.type_of(placed);
            self.names.is_remote(ty)
        })
    }

    /// `Err` has the subprogram that a call runs which does not dispatch.
    fn dispatch(&mut self, sub: SubId, call: &Call<'a>) -> Result<DispatchId, SubId> {
        let (position, root) = self.names.controlling(sub).ok_or(sub)?;
        let operand = call
            .arguments
            .get(position)
            .and_then(|actual| actual.placed());
        let ty = operand.map_or(root, |placed| self.names.type_of(placed));
        let ty = self.names.designated_or_self(ty);
        let is_known = self.names.ancestors(ty).contains(&root);
        let base = if is_known { self.names.base(ty) } else { root };
        let is_dynamic = self.names.is_class_wide(ty) || self.names[sub].is_abstract();
        if is_dynamic && !self.names.is_container(base) {
            return Ok(DispatchId(
                self.dispatches.insert_full((sub, base)).0 as u32,
            ));
        }
        let nearest = (base != root).then(|| self.names.overriding(sub, base));
        Err((nearest.flatten())
            .filter(|subprogram| self.names.owner(*subprogram).is_none())
            .unwrap_or(sub))
    }

    /// What stands for the actual of a formal subprogram that has none.
    pub(super) fn formal(&mut self, sub: SubId) -> Option<Path> {
        let own = &self.names[sub];
        if own.declaration.node.kind != Kind::FormalSubprogram {
            return None;
        }
        if !self.formals.contains_key(&sub) {
            let formal = Variable {
                name: self.names.text(own.name).into(),
                is_code: true,
                // A function computes a value, and is not expected to call back.
                is_visible: self.names.profile(sub).result.is_none(),
                ..Variable::default()
            };
            let id = self.add_variable(formal);
            self.formals.insert(sub, id);
        }
        Some(Path::of(self.formals[&sub]))
    }

    fn foreign(&mut self, name: Name, call: &Call<'a>) -> Callee {
        if let Some(operation) = library::lock_operation(&name) {
            return operation;
        }
        let first = call.arguments.first().and_then(|actual| actual.placed());
        let ty = first.map_or(TypeId::UNKNOWN, |placed| self.names.type_of(placed));
        let has_file = (self.names.foreign_root(ty)).is_some_and(|name| name == library::FILE);
        if let Some(exception) = library::exception_tested_by(&name) {
            self.body.routine.rules_out.push(exception);
            self.body.lines_since_test = Some(0);
        }
        if name.ends_with(".get_line")
            && let Some(lines) = &mut self.body.lines_since_test
        {
            // One test of the end of a file is good for one line. Lines in two branches may be one.
            *lines += 1;
            if *lines > 1 && self.body.positions.len() == self.body.labels_at_line {
                return Callee::Foreign(Failure::OnInput("end_error".into()));
            }
            self.body.labels_at_line = self.body.positions.len();
        }
        Callee::Foreign(match library::input_error(&name) {
            Some((exception, tests)) => self.failure_on_input(exception, tests),
            None => library::failure(&name, has_file),
        })
    }

    /// Only the look-up of a key in a map is taken to fail on ordinary input.
    fn failure_of_model(&mut self, name: Name, unit: Option<Name>, call: &Call<'a>) -> Failure {
        let unit = unit.unwrap_or_default();
        match (name.as_str(), call.arguments.len()) {
            ("element", 2) if unit.ends_with("_maps") => {
                self.failure_on_input("constraint_error".into(), &["contains", "find"])
            }
            ("length" | "is_empty" | "contains" | "clear" | "has_element" | "find", _) => {
                Failure::Never
            }
            _ if unit.starts_with("ada.containers") => Failure::Possible,
            _ => Failure::Never,
        }
    }

    /// A routine that names one of the tests is taken to have ruled the exception out.
    pub(super) fn failure_on_input(&mut self, exception: Name, tests: &[&str]) -> Failure {
        let is_tested = (self.body.node)
            .is_some_and(|body| body.contains(|node| tests.contains(&node.name.as_str())));
        match is_tested {
            true => Failure::Possible,
            false => Failure::OnInput(exception),
        }
    }
}
