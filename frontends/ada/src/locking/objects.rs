//! Variables, their first values, and the controlled objects that lock for the length of a scope.

use deadlock_model::locking::{
    Callee, Path, RoutineId, Selector, Term, Variable, VariableId, VariableKind,
};

use super::{Builder, Job};
use crate::semantics::{Mode, ObjectId, Placed, Role, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

impl<'a> Builder<'_, 'a> {
    pub(super) fn variable(&mut self, object: ObjectId) -> VariableId {
        if let Some(known) = self.variables.get(&object) {
            return *known;
        }
        let (ty, own) = (self.names.object_type(object), &self.names[object]);
        let kind = match own.role {
            Role::Parameter(mode) => VariableKind::Parameter {
                is_written: mode != Mode::In,
            },
            Role::Component => VariableKind::Component,
            Role::Discriminant => VariableKind::Discriminant,
            _ => VariableKind::Object,
        };
        let owner = (self.names.hosts(own.env.scope))
            .find_map(|host| self.frames.get(&host).copied())
            .filter(|_| !matches!(kind, VariableKind::Component | VariableKind::Discriminant));
        let (name, initial) = (self.names.text(own.name).into(), own.initial);
        let variable = Variable {
            name,
            kind,
            owner,
            initial: initial.and_then(|placed| self.uniform_value(placed)),
            is_code: self.is_code(ty),
            is_visible: false,
        };
        let id = self.add_variable(variable);
        *self.variables.entry(object).or_insert(id)
    }

    /// A static value, or that of all elements of an aggregate.
    fn uniform_value(&mut self, value: Placed<'a>) -> Option<i64> {
        match (value.node.kind, &value.node.children[..]) {
            (Kind::Aggregate, [only]) => self.uniform_value(value.with(only.last())),
            (Kind::PrimaryNull, _) => Some(0),
            _ => self.names.static_integer(value),
        }
    }

    pub(super) fn is_code(&mut self, ty: TypeId) -> bool {
        let own = match self.names.shape(ty) {
            Shape::Array(_) => self.names.element(ty),
            _ => ty,
        };
        matches!(self.names.shape(own), Shape::Callback(_))
    }

    pub(super) fn declare_implicit(
        &mut self,
        scope: ScopeId,
        name: &'a Node,
        ty: TypeId,
    ) -> ObjectId {
        self.names.add_implicit(scope, name, Role::Variable, ty)
    }

    /// Gives the routine that finalizes the object, if there is one.
    pub(super) fn elaborate_object(&mut self, object: ObjectId) -> Option<(RoutineId, Path)> {
        let (ty, own) = (self.names.object_type(object), &self.names[object]);
        let (role, initial, name) = (own.role, own.initial, own.name);
        self.body.span = name.span;
        let path = Path::of(self.variable(object));
        let is_pointer = matches!(self.names.shape(ty), Shape::Access(_) | Shape::Callback(_));
        match initial.map(|placed| self.value(placed, ty)) {
            Some(value @ (Term::Read(_) | Term::Routine(_)))
                if role == Role::Renaming
                    || (is_pointer && (role == Role::Constant || self.keeps_value(object))) =>
            {
                self.aliases.insert(object, value);
                return None;
            }
            Some(value) => {
                let uniform = self.locking.variable(path.root).initial;
                self.assign(path.root, uniform.map_or(value, Term::Int))
            }
            None if self.locking.variable(path.root).owner.is_some() => {
                let value = if is_pointer {
                    Term::Int(0)
                } else {
                    Term::Unknown
                };
                self.assign(path.root, value)
            }
            None => {}
        }
        if role == Role::Renaming || !self.names.is_controlled(ty) {
            return None;
        }
        for (discriminant, value) in self.names.discriminant_values(ty) {
            let wanted = self.names.object_type(discriminant);
            let field = Selector::Field(self.variable(discriminant));
            let value = self.value(value, wanted);
            (self.body.routine.aliases).push((path.clone().with([field]), value));
        }
        if initial.is_none()
            && let Some(initialize) = self.controlled_operation(ty, "initialize")
        {
            self.invoke(Callee::Direct(initialize), vec![Term::Read(path.clone())]);
        }
        Some((self.controlled_operation(ty, "finalize")?, path))
    }

    /// Whether it is a local variable that its routine does not assign.
    fn keeps_value(&mut self, object: ObjectId) -> bool {
        let (id, name) = (self.variable(object), self.names[object].name.name);
        let assigns =
            |node: &Node| node.kind == Kind::AssignmentStatement && node.part(0).name == name;
        self.locking.variable(id).owner.is_some()
            && self.body.node.is_some_and(|body| !body.contains(assigns))
    }

    fn controlled_operation(&mut self, ty: TypeId, name: &str) -> Option<RoutineId> {
        let (root, base) = (self.names.root_operation(ty, name)?, self.names.base(ty));
        let sub = self.names.overriding(root, base)?;
        (sub != root && self.has_body(sub)).then(|| self.request(Job::Sub(sub)))
    }
}
