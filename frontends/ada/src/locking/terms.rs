//! Expressions. The calls inside one become steps before it.

use deadlock_model::Label;
use deadlock_model::locking::{
    Action, Callee, Failure, Operator, Path, Selector, Term, VariableId,
};

use super::{Builder, Job};
use crate::semantics::{
    Call, Entity, Meaning, ObjectId, Placed, Region, Role, Shape, Target, TypeId, Want,
};
use crate::syntax::Kind;

impl<'a> Builder<'_, 'a> {
    pub(super) fn term(&mut self, placed: Placed<'a>) -> Term {
        self.value(placed, TypeId::UNKNOWN)
    }

    pub(super) fn value(&mut self, placed: Placed<'a>, ty: TypeId) -> Term {
        let node = placed.node;
        match node.kind {
            Kind::StringLiteral | Kind::CharacterLiteral | Kind::Word => Term::Unknown,
            Kind::NumericLiteral => self.static_term(placed),
            Kind::PrimaryNull => Term::Int(0),
            Kind::Operator => self.operation(placed),
            Kind::Attribute => self.attribute(placed, ty),
            Kind::Aggregate => self.aggregate(placed, ty),
            Kind::QualifiedExpression => {
                let ty = self.names.subtype(placed.part(0));
                self.value(placed.part(1), ty)
            }
            Kind::Identifier | Kind::SelectedComponent | Kind::Apply => self.name(placed, ty),
            Kind::IfExpression => {
                self.if_chain(placed, |this, placed| _ = this.term(placed));
                Term::Unknown
            }
            Kind::Allocator if node.part(0).kind == Kind::QualifiedExpression => {
                self.term(placed.part(0));
                Term::Unknown
            }
            Kind::RelationMembership => {
                self.term(placed.part(0));
                Term::Unknown
            }
            _ => Term::Unknown,
        }
    }

    fn static_term(&mut self, placed: Placed<'a>) -> Term {
        (self.names.static_integer(placed)).map_or(Term::Unknown, Term::Int)
    }

    fn name(&mut self, placed: Placed<'a>, ty: TypeId) -> Term {
        let select = |whole: Term, selectors: Vec<Selector>| {
            let whole = whole.path().cloned();
            Term::Read(
                whole
                    .unwrap_or(Path::of(VariableId::UNKNOWN))
                    .with(selectors),
            )
        };
        match self.names.meaning(placed, Want::Value(ty)) {
            Meaning::Object(object) => self.object(object, placed),
            Meaning::Current(_, ty) => Term::Read(Path::of(self.current(ty))),
            Meaning::Field(prefix, field) => {
                let field = Selector::Field(self.variable(field));
                select(self.term(prefix), vec![field])
            }
            Meaning::Dereference(operand) | Meaning::Conversion(_, operand) => {
                self.value(operand, ty)
            }
            Meaning::Index => {
                let whole = self.term(placed.part(0));
                let indexes = placed.node.arguments().iter();
                let indexes = indexes.map(|index| self.selector(placed.with(index.last())));
                select(whole, indexes.collect())
            }
            Meaning::Call(call) | Meaning::Referenced(call) => self.call(*call, placed, false),
            Meaning::Expression if placed.node.kind == Kind::Apply => {
                for argument in placed.node.arguments() {
                    self.term(placed.with(argument.last()));
                }
                self.attribute(placed.part(0), ty);
                Term::Unknown
            }
            _ => Term::Unknown,
        }
    }

    pub(super) fn selector(&mut self, index: Placed<'a>) -> Selector {
        match self.term(index) {
            Term::Int(position) => position
                .try_into()
                .map_or(Selector::AnyElement, Selector::At),
            Term::Read(path) if path.selectors.is_empty() => Selector::By(path.root),
            _ => Selector::AnyElement,
        }
    }

    fn object(&mut self, object: ObjectId, name: Placed<'a>) -> Term {
        if let Some(alias) = self.aliases.get(&object) {
            return alias.clone();
        }
        let own = &self.names[object];
        let (role, scope, initial) = (own.role, own.env.scope, own.initial);
        if role == Role::Constant
            && let known @ Term::Int(_) = self.static_term(name)
        {
            return known;
        }
        let variable = self.variable(object);
        if let Some(renamed) = initial.filter(|_| role == Role::Renaming) {
            // Illegal code can rename a thing to itself.
            self.aliases.insert(object, Term::Read(Path::of(variable)));
            let steps = self.body.routine.steps.len();
            let alias = self.term(renamed);
            for step in &mut self.body.routine.steps[steps..] {
                if let Action::Call(call) = &mut step.action {
                    call.callee = Callee::Foreign(Failure::Never);
                }
            }
            self.aliases.insert(object, alias.clone());
            return alias;
        }
        Term::Read(match self.names[scope].region {
            Region::Type(ty) => Path::of(self.current(ty)).with([Selector::Field(variable)]),
            _ => Path::of(variable),
        })
    }

    fn attribute(&mut self, placed: Placed<'a>, ty: TypeId) -> Term {
        let prefix = placed.part(0);
        match placed.node.name.as_str() {
            _ if placed.node.takes_access() => match self.names.shape(ty) {
                Shape::Callback(definition) => {
                    let profile = self.names.profile_of(definition);
                    let call = self.names.designate(prefix, &profile);
                    self.designated(call)
                }
                _ => self.access(prefix),
            },
            "address" => self.access(prefix),
            "caller" => Term::Caller,
            // No call is taken to be queued.
            "count" => Term::Int(0),
            "first" | "last" => self.static_term(placed),
            "img" | "image" | "length" if !self.names.is_range(prefix) => {
                self.term(prefix);
                Term::Unknown
            }
            name @ ("value" | "input" | "read") => {
                let exception = match name {
                    "value" => "constraint_error",
                    _ => "end_error",
                };
                let failure = self.failure_on_input(exception.into(), &["end_of_file"]);
                self.body.span = placed.node.span;
                self.invoke(Callee::Foreign(failure), Vec::new());
                Term::Unknown
            }
            "write" | "output" => {
                self.invoke(Callee::Foreign(Failure::External), Vec::new());
                Term::Unknown
            }
            _ => Term::Unknown,
        }
    }

    /// The access value of an object, or of a subprogram whose profile the context does not give.
    fn access(&mut self, prefix: Placed<'a>) -> Term {
        self.subprogram_named(prefix)
            .unwrap_or_else(|| self.term(prefix))
    }

    pub(super) fn subprogram_named(&mut self, name: Placed<'a>) -> Option<Term> {
        let Entity::Sub(sub) = *self.names.entities(name)?.first()? else {
            return None;
        };
        let call = self.names.open_call(sub);
        Some(self.designated(call))
    }

    fn designated(&mut self, call: Call<'a>) -> Term {
        match self.names.through_renamings(call).target {
            Target::Sub(sub) if self.names.owner(sub).is_some() => Term::Unknown,
            Target::Sub(sub) if self.has_body(sub) => Term::Routine(self.request(Job::Sub(sub))),
            Target::Sub(sub) => (self.formal(sub)).map_or(Term::Unknown, Term::Read),
            _ => Term::Unknown,
        }
    }

    /// The subprograms in it are stored in its components, whatever object it goes to.
    fn aggregate(&mut self, placed: Placed<'a>, ty: TypeId) -> Term {
        let is_record = matches!(self.names.shape(ty), Shape::Record);
        let fields = if is_record {
            self.names.fields(ty)
        } else {
            Vec::new()
        };
        for (position, association) in placed.node.all(Kind::Association).enumerate() {
            let field = match association.choices() {
                [] => fields.get(position),
                [name, ..] => {
                    (fields.iter()).find(|object| self.names[**object].name.name == name.name)
                }
            };
            let wanted = field.map_or(TypeId::UNKNOWN, |object| self.names.object_type(*object));
            let value = self.value(placed.with(association.last()), wanted);
            if let Some(field) = field.filter(|_| self.is_code(wanted)) {
                let field = Selector::Field(self.variable(*field));
                self.emit(Action::Assign(
                    Path::of(VariableId::UNKNOWN).with([field]),
                    value,
                ));
            }
        }
        Term::Unknown
    }

    fn operation(&mut self, placed: Placed<'a>) -> Term {
        let operator = placed.node.name.trim_matches('"');
        let left = self.term(placed.part(0));
        if placed.node.parts().nth(1).is_none() {
            return match operator {
                "not" => left.negated(),
                "-" => Term::binary(Operator::Subtract, Term::Int(0), left),
                _ => Term::Unknown,
            };
        }
        let is_lazy = matches!(operator, "then" | "else");
        let (start, end) = (self.body.routine.steps.len(), self.label());
        if is_lazy {
            let goes_on = match operator {
                "then" => left.clone(),
                _ => left.clone().negated(),
            };
            self.emit(Action::Unless(goes_on, end));
        }
        let right = self.term(placed.part(1));
        if is_lazy && self.body.routine.steps.len() == start + 1 {
            self.body.routine.steps.pop();
        }
        self.place(end);
        match operator {
            "=" => Term::binary(Operator::Equal, left, right),
            "/=" => Term::binary(Operator::Equal, left, right).negated(),
            "<" => Term::binary(Operator::Less, left, right),
            ">" => Term::binary(Operator::Less, right, left),
            "<=" => Term::binary(Operator::Less, right, left).negated(),
            ">=" => Term::binary(Operator::Less, left, right).negated(),
            "and" | "then" => Term::binary(Operator::And, left, right),
            "or" | "else" => Term::binary(Operator::Or, left, right),
            "+" => Term::binary(Operator::Add, left, right),
            "-" => Term::binary(Operator::Subtract, left, right),
            _ => Term::Unknown,
        }
    }

    /// Gives the label to which it jumps if the condition is false.
    pub(super) fn only_if(&mut self, condition: Term) -> Label {
        let otherwise = self.label();
        self.emit(Action::Unless(condition, otherwise));
        otherwise
    }
}
