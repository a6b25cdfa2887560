//! Declarative regions: elaboration, activation, handlers, and what leaving one waits for.

use deadlock_model::{Expr, Failure, TaskOp};

use super::Lowerer;
use super::code::{NIL, atom, equal, is_interrupt, myself, not, numbered, tuple};
use super::elaboration::Event;
use super::places::Lvalue;
use super::values::any;
use crate::semantics::{
    CONSTRAINT_ERROR, Entity, Item, Meaning, Placed, Region, Role, STORAGE_ERROR, ScopeId, Shape,
    TASKING_ERROR, TypeId, Want,
};
use crate::syntax::{Kind, Node};

/// What leaving a region does.
enum ExitAction {
    AwaitTasks,
    Finalize(Lvalue, TypeId),
    /// A task stops taking calls.
    Complete,
}

pub(super) fn library_master() -> Expr {
    tuple([NIL, atom("library")])
}

impl<'a> Lowerer<'a> {
    /// The declarations and the statements of a body or a block.
    pub(super) fn region(&mut self, scope: ScopeId, owner: &'a Node, is_task: bool) {
        self.names.declare_part(scope, owner);
        let mut exit_actions = Vec::new();
        let is_master = self.is_master(scope);
        if is_master {
            let slot = self.master_slot(scope);
            self.write(&slot, tuple([myself(), slot.address().unwrap_or(NIL)]));
            self.masters.insert(scope);
            self.take_on(&mut exit_actions, ExitAction::AwaitTasks);
        }
        if is_task {
            self.take_on(&mut exit_actions, ExitAction::Complete);
        }
        let outer = std::mem::take(&mut self.body.events);
        let has_tasks = self.elaborate(scope, &mut exit_actions);
        let events = std::mem::replace(&mut self.body.events, outer);
        self.suspicions.elaborations.push(events);
        self.code.span = owner.word("begin").unwrap_or(owner).span;
        if is_task {
            self.code.task(TaskOp::Activated, []);
        }
        if is_master {
            self.take_on(&mut exit_actions, ExitAction::AwaitTasks);
        }
        if is_task {
            self.take_on(&mut exit_actions, ExitAction::Complete);
        }
        self.handled(
            Placed {
                node: owner,
                env: scope.env(),
            },
            has_tasks.then_some(scope),
        );
        self.code.span = owner.word("end").unwrap_or(owner).span;
        while let Some(exit_action) = exit_actions.pop() {
            let cleanup = self.code.begin_cleanup();
            let exception = cleanup.exception.clone();
            match exit_action {
                ExitAction::AwaitTasks => {
                    let master = self.master(scope);
                    self.code
                        .task(TaskOp::AwaitDependents, [master, is_interrupt(exception)]);
                }
                ExitAction::Finalize(place, ty) => self.finalize(&place, ty),
                ExitAction::Complete => drop(self.code.task(TaskOp::Complete, [exception])),
            }
            self.code.end_cleanup(cleanup);
        }
    }

    fn take_on(&mut self, exit_actions: &mut Vec<ExitAction>, exit_action: ExitAction) {
        self.code.open_region();
        exit_actions.push(exit_action);
    }

    /// Whether a task can depend on it, through an object or an access type.
    fn is_master(&mut self, scope: ScopeId) -> bool {
        let mut types = self.names[scope].types.clone();
        types.retain(|ty| matches!(self.names.shape(*ty), Shape::Access(_)));
        for item in self.names[scope].items.clone() {
            let inner = match item {
                Item::Object(object) if self.names[object].role != Role::Renaming => {
                    let ty = self.names.object_type(object);
                    let is_named_access = matches!(self.names.shape(ty), Shape::Access(_))
                        && self.names[object]
                            .declaration
                            .child(Kind::AccessType)
                            .is_none();
                    types.extend((!is_named_access).then_some(ty));
                    None
                }
                Item::Package(package) => Some(package),
                Item::Body(package) => self.names.body_of(package),
                _ => None,
            };
            if inner.is_some_and(|inner| self.is_master(inner)) {
                return true;
            }
        }
        // An anonymous access type of a component is declared with its array or record.
        for ty in [types.clone(), self.names[scope].types.clone()].concat() {
            let parts = self.names.types_within(ty).into_iter();
            let is_here = |placed: Placed| {
                placed.node.kind == Kind::AccessType
                    && self.names.hosts(placed.env.scope).any(|host| host == scope)
            };
            types
                .extend(parts.filter(|part| self.names.declaration_of(*part).is_some_and(is_here)));
        }
        types.into_iter().any(|ty| {
            let designated = self.names.designated_or_self(ty);
            self.names.contents(designated).tasks
                || (designated != ty && self.names.is_class_wide(designated))
        })
    }

    fn master_slot(&mut self, scope: ScopeId) -> Lvalue {
        self.storage(scope)
            .part(atom(format!("master#{}", scope.0)))
            .exclusive()
    }

    /// The master of what is declared in a scope.
    pub(super) fn master(&mut self, scope: ScopeId) -> Expr {
        let host = self
            .names
            .hosts(scope)
            .find(|host| self.masters.contains(host));
        host.map_or_else(library_master, |host| {
            let slot = self.master_slot(host);
            self.read(&slot)
        })
    }

    /// The tasks that are activated at the `begin` of a scope. A package shares it with its body.
    pub(super) fn group(&self, scope: ScopeId) -> Expr {
        let own = &self.names[scope];
        let scope = own
            .completes
            .filter(|_| own.region == Region::Package)
            .unwrap_or(scope);
        tuple([myself(), numbered("scope", scope.0)])
    }

    pub(super) fn activate(&mut self, group: Expr) {
        let has_succeeded = self.code.task(TaskOp::Activate, [group]);
        self.code.raise_if(not(has_succeeded), atom(TASKING_ERROR));
    }

    /// Whether any object that the scope itself declares has a task.
    pub(super) fn declares_tasks(&mut self, scope: ScopeId) -> bool {
        self.names.objects_of(scope).into_iter().any(|object| {
            let ty = self.names.object_type(object);
            self.names[object].role != Role::Renaming && self.names.contents(ty).tasks
        })
    }

    /// Gives whether it has left tasks to activate.
    fn elaborate(&mut self, scope: ScopeId, exit_actions: &mut Vec<ExitAction>) -> bool {
        for item in self.names[scope].items.clone() {
            let start = self.code.position();
            match item {
                Item::Object(object) => {
                    if let Some((place, ty)) = self.elaborate_object(object) {
                        self.take_on(exit_actions, ExitAction::Finalize(place, ty));
                    }
                }
                Item::Package(package) => {
                    self.elaborate(package, exit_actions);
                    continue;
                }
                Item::Body(package) => {
                    if let Some(body) = self.names.body_of(package) {
                        self.elaborate(body, exit_actions);
                    }
                    let start = self.code.position();
                    self.package_statements(package, Region::Block);
                    self.note_runs(start);
                    self.note_activation(package);
                    continue;
                }
                Item::Constraints(declaration) => self.elaborate_constraints(declaration),
                Item::Completion(body) => self.body.events.push(Event::Completes(body)),
                Item::Unreadable(node) => {
                    drop(self.unmodelled(node, "This declaration is not modelled."))
                }
            }
            self.note_runs(start);
        }
        self.declares_tasks(scope) || !self.bodiless_packages(scope).is_empty()
    }

    /// The packages in a scope that have tasks, and no body that would activate them.
    fn bodiless_packages(&mut self, scope: ScopeId) -> Vec<ScopeId> {
        let mut found = Vec::new();
        for item in self.names[scope].items.clone() {
            if let Item::Package(package) = item {
                found.extend(self.bodiless_packages(package));
                let is_bodiless = self.names[package].generic.is_none()
                    && self.names.package_body(package).is_none();
                found.extend((is_bodiless && self.declares_tasks(package)).then_some(package));
            }
        }
        found
    }

    /// Activates a package's tasks, and runs the statements of its body.
    pub(super) fn package_statements(&mut self, package: ScopeId, region: Region) {
        let body = self.names.body_of(package);
        let has_tasks =
            self.declares_tasks(package) || body.is_some_and(|body| self.declares_tasks(body));
        let scope = self
            .names
            .add_scope(region, Some(body.unwrap_or(package).env()), None);
        if region == Region::Frame {
            self.adopt_frame(scope);
        }
        match self.names.package_body(package) {
            Some(Placed { node, .. }) => {
                self.code.span = node.word("begin").or(node.word("end")).unwrap_or(node).span;
                // The names of a generic's body are not among those that the instance's host mentions.
                let outer = std::mem::replace(
                    &mut self.body.captured,
                    super::subprograms::captured_names(node),
                );
                self.handled(
                    Placed {
                        node,
                        env: scope.env(),
                    },
                    has_tasks.then_some(package),
                );
                self.body.captured = outer;
            }
            None if has_tasks => self.activate(self.group(package)),
            None => {}
        }
    }

    /// The statements of a construct under its handlers, which also see a failed activation.
    pub(super) fn handled(&mut self, owner: Placed<'a>, activates: Option<ScopeId>) {
        let handled = owner.node.child(Kind::Handled);
        let handlers: Vec<&Node> = handled
            .into_iter()
            .flat_map(|node| node.all(Kind::Alternative))
            .collect();
        let named: Vec<Vec<_>> = handlers
            .iter()
            .map(|handler| self.exceptions_of(owner.with(handler)))
            .collect();
        let (start, expected) = (self.code.label(), self.body.expected.len());
        self.body.expected.extend(
            named
                .iter()
                .flatten()
                .filter(|pair| pair.1)
                .map(|pair| pair.0),
        );
        let outer = self.body.handlers;
        self.body.handlers.exist |= !handlers.is_empty();
        self.body.handlers.have_others |= handlers.iter().any(|handler| handler.has("others"));
        self.body.handlers.name_constraint_error |= named
            .iter()
            .flatten()
            .any(|pair| pair.0 == CONSTRAINT_ERROR);
        for (handler, names) in handlers.iter().zip(&named) {
            if names.iter().any(|name| name.0 == STORAGE_ERROR) {
                self.names
                    .gap(handler, "In the model, storage never runs out.");
            }
        }
        if let Some(scope) = activates {
            for scope in self.bodiless_packages(scope).into_iter().chain([scope]) {
                self.activate(self.group(scope));
            }
        }
        for part in handled
            .into_iter()
            .flat_map(Node::parts)
            .filter(|part| part.kind != Kind::Alternative)
        {
            self.statement(owner.with(part));
        }
        self.body.expected.truncate(expected);
        self.body.handlers = outer;
        if handlers.is_empty() {
            return;
        }
        let (end, unhandled) = (self.code.label(), self.code.label());
        let exception = self.code.catch(start, end);
        let labels: Vec<_> = handlers.iter().map(|_| self.code.label()).collect();
        let tests =
            handlers
                .iter()
                .zip(named)
                .map(|(handler, names)| match handler.has("others") {
                    true => not(is_interrupt(Expr::Var(exception))),
                    false => any(names
                        .into_iter()
                        .map(|name| equal(Expr::Var(exception), atom(name.0)))
                        .collect()),
                });
        self.code
            .branch(tests.zip(labels.clone()), unhandled, Failure::Continues);
        self.code.place(unhandled);
        self.code.raise(Expr::Var(exception));
        self.body.handled.push(exception);
        for (handler, label) in handlers.into_iter().zip(labels) {
            self.code.place(label);
            let mut body = owner.with(handler.last());
            if handler.has(":") {
                let scope = self.names.add_scope(Region::Block, Some(owner.env), None);
                let occurrence = self.names.add_implicit(
                    scope,
                    handler.part(0),
                    Role::Constant,
                    TypeId::UNKNOWN,
                );
                self.bind(occurrence, Lvalue::Local(exception, Vec::new()));
                body.env = scope.env();
            }
            self.statement(body);
            self.code.jump(end);
        }
        self.body.handled.pop();
        self.code.place(end);
    }

    /// The exceptions that a handler names, and whether each is one of unscanned code.
    fn exceptions_of(&mut self, handler: Placed<'a>) -> Vec<(deadlock_model::Name, bool)> {
        let choices = handler
            .node
            .parts_before("=>")
            .skip(usize::from(handler.node.has(":")));
        choices
            .map(|choice| self.exception_named(handler.with(choice)))
            .collect()
    }

    pub(super) fn exception_named(&mut self, placed: Placed<'a>) -> (deadlock_model::Name, bool) {
        if placed.node.kind == Kind::Attribute {
            self.unmodelled(placed.node, "A handler of an abort is not modelled.");
        }
        match (
            self.names.meaning(placed, Want::ANY),
            self.names.entities(placed).as_deref(),
        ) {
            (Meaning::Exception(name), _) => (name, false),
            (_, Some([Entity::Foreign(full)])) => {
                (full.rsplit('.').next().unwrap_or_default().into(), true)
            }
            _ => (placed.node.name, true),
        }
    }
}
