//! Statements, handlers, and the ways out of a scope.

use deadlock_model::locking::{
    Action, Callee, Exception, Operator, Path, RoutineId, Selector, Term,
};
use deadlock_model::{Label, Name};

use super::Builder;
use crate::semantics::{Entity, Item, Placed, Region, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

/// Code whose exceptions go to one place.
pub(super) struct Enclosure {
    pub handler: Label,
    /// The call that every way out makes.
    finalizer: Option<(RoutineId, Path)>,
}

/// Where a jump goes, and how many enclosures are around that place.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    label: Label,
    depth: usize,
}

impl<'a> Builder<'_, 'a> {
    fn exit(&mut self) -> Exit {
        Exit {
            label: self.label(),
            depth: self.body.enclosures.len(),
        }
    }

    /// Finalizes the objects that a jump leaves.
    fn unwind(&mut self, depth: usize, last: Action) {
        let left = self.body.enclosures.split_off(depth);
        for enclosure in left.iter().rev() {
            self.finalize(enclosure);
        }
        self.emit(last);
        self.body.enclosures.extend(left);
    }

    fn finalize(&mut self, enclosure: &Enclosure) {
        if let Some((routine, object)) = &enclosure.finalizer {
            self.invoke(Callee::Direct(*routine), vec![Term::Read(object.clone())]);
        }
    }

    fn leave(&mut self, exit: Exit) {
        self.unwind(exit.depth, Action::Jump(exit.label));
    }

    fn leave_body(&mut self) {
        match self.body.returns {
            Some(exit) => self.leave(exit),
            None => self.unwind(0, Action::Return),
        }
    }

    pub(super) fn region(&mut self, scope: ScopeId, owner: &'a Node) {
        self.names.declare_part(scope, owner);
        self.request_contents(scope);
        let depth = self.body.enclosures.len();
        for item in self.names[scope].items.clone() {
            match item {
                Item::Object(object) => {
                    if let finalizer @ Some(_) = self.elaborate_object(object) {
                        let handler = self.label();
                        self.body.enclosures.push(Enclosure { handler, finalizer });
                    }
                }
                Item::Package(package) if !self.is_covered(package) => {
                    self.elaborate_package(package)
                }
                _ => {}
            }
        }
        self.handled(Placed {
            node: owner,
            env: scope.env(),
        });
        self.body.span = owner.word("end").unwrap_or(owner).span;
        while self.body.enclosures.len() > depth
            && let Some(enclosure) = self.body.enclosures.pop()
        {
            let end = self.label();
            self.finalize(&enclosure);
            self.emit(Action::Jump(end));
            self.place(enclosure.handler);
            self.finalize(&enclosure);
            self.emit(Action::Raise(None));
            self.place(end);
        }
    }

    pub(super) fn handled(&mut self, owner: Placed<'a>) {
        let Some(handled) = owner.node.child(Kind::Handled) else {
            return;
        };
        let has_handlers = handled.child(Kind::Alternative).is_some();
        let (handler, end) = (self.label(), self.label());
        let finalizer = None;
        (self.body.enclosures).extend(has_handlers.then_some(Enclosure { handler, finalizer }));
        for part in handled
            .parts()
            .filter(|part| part.kind != Kind::Alternative)
        {
            self.statement(owner.with(part));
        }
        if !has_handlers {
            return;
        }
        self.body.enclosures.pop();
        self.emit(Action::Jump(end));
        self.place(handler);
        for alternative in handled.all(Kind::Alternative) {
            let has_occurrence = alternative.has(":");
            let choices = alternative.parts_before("=>").skip(has_occurrence.into());
            let choices = choices.map(|choice| self.exception(owner.with(choice)));
            let mut exceptions = Vec::from_iter(choices);
            exceptions.retain(|_| !alternative.has("others"));
            let next = self.label();
            self.body.span = alternative.word("when").unwrap_or(alternative).span;
            self.emit(Action::Catch(exceptions, next));
            let mut body = owner.with(alternative.last());
            if has_occurrence {
                let scope = self.names.add_scope(Region::Block, Some(owner.env), None);
                self.declare_implicit(scope, alternative.part(0), TypeId::UNKNOWN);
                body.env = scope.env();
            }
            self.statement(body);
            self.emit(Action::Handled);
            self.emit(Action::Jump(end));
            self.place(next);
        }
        self.emit(Action::Raise(None));
        self.place(end);
    }

    /// Exceptions are told apart by their simple names, in lower case.
    pub(super) fn exception(&mut self, placed: Placed<'a>) -> Exception {
        match self.names.entities(placed).as_deref() {
            Some([Entity::Exception(name)]) => Exception {
                name: (name.split('#').next().unwrap_or_default().to_lowercase()).into(),
                is_predefined: !name.contains('#'),
            },
            _ => Exception {
                name: placed.node.name,
                is_predefined: true,
            },
        }
    }

    pub(super) fn set_result(&mut self, value: Placed<'a>) {
        if let Some(result) = self.body.routine.result {
            let (span, value) = (
                self.body.span,
                self.value(value, self.body.result_type.unwrap_or(TypeId::UNKNOWN)),
            );
            self.body.span = span;
            self.assign(result, value);
        }
    }

    fn statement(&mut self, placed: Placed<'a>) {
        let node = placed.node;
        self.body.span = node.span;
        match node.kind {
            Kind::Statements | Kind::Branch => self.sequence(placed),
            Kind::Pragma => self.pragma(placed),
            Kind::AssignmentStatement => {
                let ty = self.names.type_of(placed.part(0));
                let value = self.value(placed.part(1), ty);
                if let Term::Read(target) = self.term(placed.part(0)) {
                    self.body.span = node.span;
                    self.emit(Action::Assign(target, value));
                }
            }
            Kind::ProcedureCallStatement => self.procedure_call(placed.part(0), false),
            Kind::IfStatement => self.if_chain(placed, Self::statement),
            Kind::CaseStatement => self.case(placed),
            Kind::LoopStatement => self.loop_statement(placed),
            Kind::BlockStatement => {
                let name = node.child(Kind::LoopLabel).map(|label| label.part(0));
                let scope = self.names.add_scope(Region::Block, Some(placed.env), name);
                self.region(scope, node);
            }
            Kind::ExitStatement => self.exit_statement(placed),
            Kind::GotoStatement => {
                let mut labels = self.body.labels.iter();
                match labels.rfind(|label| label.0 == node.part(0).name) {
                    Some(&(_, exit)) => self.leave(exit),
                    None => self.exits(),
                }
            }
            Kind::SimpleReturnStatement => {
                (node.parts().next().into_iter())
                    .for_each(|part| self.set_result(placed.with(part)));
                self.leave_body();
            }
            Kind::ExtendedReturnStatement => {
                let scope = self.names.add_scope(Region::Block, Some(placed.env), None);
                for object in self.names.declare_objects(scope, node.part(0)) {
                    self.elaborate_object(object);
                }
                let env = scope.env();
                self.handled(Placed { env, ..placed });
                self.body.span = node.span;
                self.leave_body();
            }
            Kind::Raise => {
                let name = node.parts().next().map(|part| placed.with(part));
                let exception = name.map(|placed| self.exception(placed).name);
                self.emit(Action::Raise(exception));
            }
            Kind::RequeueStatement => self.requeue(placed),
            Kind::AcceptStatement => self.accept(placed),
            Kind::SelectiveAccept => {
                let branches = node.parts().filter(|part| part.kind != Kind::Guard);
                self.choice(branches.collect(), |this, node| {
                    this.statement(placed.with(node))
                });
            }
            Kind::TerminateAlternative => self.exits(),
            Kind::LimitedCall | Kind::AsynchronousSelect => self.limited_call(placed),
            // What was not read may have released anything, so no path goes on.
            Kind::Other => self.exits(),
            _ => {}
        }
    }

    fn sequence(&mut self, placed: Placed<'a>) {
        let outer = self.body.labels.len();
        for label in placed.node.all(Kind::Label) {
            let exit = self.exit();
            self.body.labels.push((label.part(0).name, exit));
        }
        let mut next = outer;
        for part in placed.node.parts() {
            if part.kind == Kind::Label {
                self.place(self.body.labels[next].1.label);
                next += 1;
            }
            self.statement(placed.with(part));
        }
        self.body.labels.truncate(outer);
    }

    fn pragma(&mut self, placed: Placed<'a>) {
        let (name, last) = (placed.node.part(0).name, placed.node.parts().last());
        let Some(last) = last.filter(|_| name == "debug" || name == "assert") else {
            return;
        };
        if self.names.units.ignores(placed.node) {
            return;
        }
        let inner = |node: &'a Node| match node.kind {
            Kind::Association => placed.with(node.last()),
            _ => placed.with(node),
        };
        self.body.is_debug = true;
        if name == "debug" {
            self.procedure_call(inner(last), false);
        } else {
            self.term(inner(placed.node.part(1)));
        }
        self.body.is_debug = false;
    }

    pub(super) fn if_chain(&mut self, placed: Placed<'a>, lower: impl Fn(&mut Self, Placed<'a>)) {
        let (parts, end) = (Vec::from_iter(placed.node.parts()), self.label());
        for branch in parts.chunks(2) {
            let otherwise = (branch.len() == 2).then(|| {
                let condition = self.term(placed.with(branch[0]));
                self.only_if(condition)
            });
            lower(self, placed.with(branch[branch.len() - 1]));
            if let Some(otherwise) = otherwise {
                self.emit(Action::Jump(end));
                self.place(otherwise);
            }
        }
        self.place(end);
    }

    fn case(&mut self, placed: Placed<'a>) {
        let ty = self.names.type_of(placed.part(0));
        let (subject, end) = (self.term(placed.part(0)), self.label());
        for alternative in placed.node.all(Kind::Alternative) {
            let test = |choice| {
                let value = self.names.static_position(placed.with(choice), ty);
                let value = value.map_or(Term::Unknown, Term::Int);
                Term::binary(Operator::Equal, subject.clone(), value)
            };
            let tests = alternative.parts_before("=>").map(test);
            // A long list of choices tells little, and would make a deep term.
            let tests = Vec::from_iter(tests);
            let condition = match tests.len() {
                _ if alternative.has("others") => Term::Int(1),
                1..=8 => (tests.into_iter())
                    .reduce(|a, b| Term::binary(Operator::Or, a, b))
                    .unwrap_or(Term::Unknown),
                _ => Term::Unknown,
            };
            let next = self.only_if(condition);
            self.statement(placed.with(alternative.last()));
            self.emit(Action::Jump(end));
            self.place(next);
        }
        self.exits();
        self.place(end);
    }

    /// Any one of the branches runs.
    fn choice(&mut self, branches: Vec<&'a Node>, lower: impl Fn(&mut Self, &'a Node)) {
        let end = self.label();
        for (index, branch) in branches.iter().enumerate() {
            let next = (index + 1 < branches.len()).then(|| self.only_if(Term::Unknown));
            lower(self, branch);
            self.emit(Action::Jump(end));
            next.into_iter().for_each(|next| self.place(next));
        }
        self.place(end);
    }

    fn limited_call(&mut self, placed: Placed<'a>) {
        self.choice(placed.node.parts().collect(), |this, node| {
            if node.kind == Kind::Branch && node.part(0).kind == Kind::ProcedureCallStatement {
                this.procedure_call(placed.with(node.part(0).part(0)), true);
                (node.parts().skip(1)).for_each(|rest| this.statement(placed.with(rest)));
            } else {
                this.statement(placed.with(node));
            }
        });
    }

    fn accept(&mut self, placed: Placed<'a>) {
        let name = placed.node.part(0);
        let scope = (self.names).add_scope(Region::Block, Some(placed.env), Some(name));
        self.names.declare_parameters(scope, placed.node);
        let (exit, env) = (self.exit(), scope.env());
        let outer = self.body.returns.replace(exit);
        self.handled(Placed { env, ..placed });
        self.body.returns = outer;
        self.place(exit.label);
        self.body.span = name.span;
        self.emit(Action::Accepted(name.name));
    }

    fn requeue(&mut self, placed: Placed<'a>) {
        let entry = self.body.node.filter(|node| node.kind == Kind::EntryBody);
        if let Some(entry) = entry {
            let profile = self.names.profile_of(placed.with(entry));
            if let Some(call) = self.names.entry_named(placed.part(0), &profile) {
                self.body.statement = Some(placed.node.span);
                self.call(call, placed, false);
            }
        }
        self.leave_body();
    }

    fn exit_statement(&mut self, placed: Placed<'a>) {
        let name: Option<Name> = placed
            .node
            .parts_before("when")
            .next()
            .map(|node| node.name);
        let mut loops = self.body.loops.iter();
        let Some(&(_, exit)) = loops.rfind(|pair| name.is_none_or(|name| pair.0 == name)) else {
            return self.exits();
        };
        let condition = placed
            .after("when")
            .map_or(Term::Int(1), |placed| self.term(placed));
        let stays = self.only_if(condition);
        self.leave(exit);
        self.place(stays);
    }

    fn loop_statement(&mut self, placed: Placed<'a>) {
        let node = placed.node;
        let name = node.child(Kind::LoopLabel).map(|label| label.part(0));
        let (body, exit) = (
            node.child(Kind::Statements).unwrap_or(node.last()),
            self.exit(),
        );
        (self.body.loops).push((name.map(|node| node.name).unwrap_or_default(), exit));
        let iteration = node.child(Kind::Iteration);
        let scope = (name.is_some() || iteration.is_some())
            .then(|| self.names.add_scope(Region::Block, Some(placed.env), name));
        let body = Placed {
            node: body,
            env: scope.map_or(placed.env, ScopeId::env),
        };
        if let Some((iteration, scope)) = iteration.zip(scope) {
            self.iterate(placed.with(iteration), scope, body, exit.label);
        } else {
            let head = self.here();
            self.body.span = node
                .word("while")
                .or(node.word("loop"))
                .unwrap_or(node)
                .span;
            self.emit(Action::Loop(exit.label));
            if let Some(condition) = placed.after("while") {
                let condition = self.term(condition);
                self.emit(Action::Unless(condition, exit.label));
            }
            self.statement(body);
            self.emit(Action::Jump(head));
        }
        self.body.loops.pop();
        self.place(exit.label);
    }

    fn iterate(&mut self, iteration: Placed<'a>, scope: ScopeId, body: Placed<'a>, end: Label) {
        let subject = iteration.after("of").or(iteration.after("in"));
        let (subject, name) = (subject.unwrap_or(iteration), iteration.node.part(0));
        let is_range = !iteration.node.has("of") && self.names.is_range(subject);
        let (whole, ty) = match is_range {
            true => (Term::Unknown, self.names.subtype(subject)),
            false => (self.term(subject), self.element_type(subject)),
        };
        let parameter = self.declare_implicit(scope, name, ty);
        let index = self.variable(parameter);
        if let Term::Read(whole) = whole.clone()
            && iteration.node.has("of")
        {
            (self.aliases).insert(parameter, Term::Read(whole.with([Selector::By(index)])));
        }
        let range = is_range.then(|| self.names.static_range(ty)).flatten();
        if range.is_none_or(|(low, high)| low > high) {
            self.emit(Action::Unless(Term::Unknown, end));
        }
        let head = self.here();
        self.assign(index, Term::Unknown);
        self.statement(body);
        self.emit(Action::Unless(Term::Unknown, head));
    }

    fn element_type(&mut self, subject: Placed<'a>) -> TypeId {
        let ty = self.names.type_of(subject);
        let ty = self.names.designated_or_self(ty);
        let items = self.names.model_field(ty, crate::library::ITEMS);
        let array = items.map_or(ty, |object| self.names.object_type(object));
        match self.names.shape(array) {
            Shape::Array(_) => self.names.element(array),
            _ => TypeId::UNKNOWN,
        }
    }
}
