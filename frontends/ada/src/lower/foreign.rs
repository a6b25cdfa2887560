//! Calls of subprograms that have no body in the scan.

use deadlock_model::{Callee, Effect, Expr, MemoryOp, Name, Op, TaskOp, WaitLimit};

use super::Lowerer;
use super::calls::Supplied;
use super::certainty::surely;
use super::code::{NIL, atom, equal, myself, not};
use super::places::Lvalue;
use super::values::null;
use crate::library::{self, Behaviour};
use crate::semantics::{
    Actual, CONSTRAINT_ERROR, Call, Meaning, Mode, PROGRAM_ERROR, Placed, Role, Shape, SubId,
    SubKind, TypeId, Want,
};
use crate::syntax::Kind;
use crate::units::parent_name;

impl<'a> Lowerer<'a> {
    /// The result of a call whose subprogram has no body. `None` if it has one, or dispatches.
    pub(super) fn bodiless(
        &mut self,
        sub: SubId,
        call: &Call<'a>,
        at: Placed<'a>,
        supplied: &Supplied,
    ) -> Option<Expr> {
        let name = match self.names.implementation(sub) {
            SubKind::Body(body) if self.components.leaves_out(self.code.span, body.node.span) => {
                self.names.gap(at.node, super::components::LEFT_OUT);
                self.names[sub].name.name
            }
            SubKind::Body(_) => return None,
            _ if self.names[sub].is_abstract() => return None,
            SubKind::Foreign(name) => name,
            _ if self.names.is_built_in(self.names[sub].declaration.node) => {
                return Some(self.intrinsic(sub, call, supplied));
            }
            _ if self.names.is_imported(sub) && self.names.never_returns(sub) => {
                library::EXIT.into()
            }
            _ if self.names.is_intrinsic(sub) => library::INTRINSIC.into(),
            _ if self.names.is_imported(sub) => library::ANY_INPUT.into(),
            _ => {
                let declaration = self.names[sub].name;
                self.names.gap(
                    declaration,
                    "Its body was not scanned, and is taken never to wait.",
                );
                declaration.name
            }
        };
        Some(self.foreign_subprogram(
            name,
            call,
            at,
            supplied.arguments.clone(),
            call.profile.result.is_some(),
        ))
    }

    /// The subprograms of the models that Ada cannot express.
    fn intrinsic(&mut self, sub: SubId, call: &Call<'a>, supplied: &Supplied) -> Expr {
        let passed = self.pass(call, supplied.arguments.clone());
        let first = passed.values.first().cloned().unwrap_or(NIL);
        let name = self.names[sub].declaration.node.declared().name.as_str();
        let refusal = match name {
            "raise_exception" => Some(CONSTRAINT_ERROR),
            "abort_task" | "is_terminated" | "is_callable" => Some(PROGRAM_ERROR),
            _ => None,
        };
        if let Some(exception) = refusal {
            (self.code).raise_if(
                surely([&first], equal(first.clone(), int_zero())),
                atom(exception),
            );
        }
        match name {
            "raise_exception" | "reraise_occurrence" => self
                .code
                .raise_if(not(equal(first.clone(), int_zero())), first),
            "current_task" => return myself(),
            "abort_task" => self.abort(vec![first]),
            "is_terminated" => return not(self.code.op(Op::IsAlive, [first])),
            "is_callable" => return self.code.task(TaskOp::IsCallable, [first]),
            "unchecked_deallocation" => {
                let pointer = self.code.fix(first);
                let past = self.code.only_if(not(equal(pointer.clone(), null())));
                let ty = call
                    .profile
                    .parameters
                    .first()
                    .map_or(TypeId::UNKNOWN, |parameter| parameter.ty);
                let ty = self.names.designated_or_self(ty);
                self.finalize(&Lvalue::at(pointer.clone()), ty);
                // A task that is still running needs its discriminants.
                if !self.names.contents(ty).tasks {
                    self.code.op(Op::Memory(MemoryOp::Free), [pointer]);
                }
                self.code.place(past);
                passed
                    .results
                    .iter()
                    .for_each(|target| self.write(&target.place, null()));
            }
            _ => return Expr::Unknown,
        }
        NIL
    }

    pub(super) fn foreign_subprogram(
        &mut self,
        name: Name,
        call: &Call<'a>,
        at: Placed<'a>,
        supplied: Vec<Lvalue>,
        is_function: bool,
    ) -> Expr {
        if call.profile.parameters.is_empty() && !call.arguments.is_empty()
            || supplied.is_empty() && call.arguments.is_empty()
        {
            let is_statement = !is_function && call.is_statement;
            return self.foreign_call(name, at, call.arguments.clone(), is_statement);
        }
        self.note_escapes(&call.arguments);
        self.count_partial(name, at, &call.arguments);
        let (behaviour, passed) = (library::behaviour(&name), self.pass(call, supplied));
        for target in &passed.results {
            let value = self.unknown_from(behaviour);
            self.write(&target.place, value);
        }
        self.overwrite_referents(name, &call.arguments);
        self.foreign_result(name, at, passed.values, !is_function)
    }

    /// A call whose parameters are not known.
    pub(super) fn foreign_call(
        &mut self,
        name: Name,
        at: Placed<'a>,
        arguments: Vec<Actual<'a>>,
        is_statement: bool,
    ) -> Expr {
        let behaviour = library::behaviour(&name);
        if behaviour == Behaviour::Unmodelled {
            self.unmodelled(
                at.node,
                "This part of the library affects tasks, and is not modelled.",
            );
        }
        let is_scanned = |unit| self.names.units.declaration(unit, at.node).is_some();
        if behaviour == Behaviour::Unscanned && parent_name(name).is_none_or(is_scanned) {
            self.names
                .gap(at.node, "No declaration of this name was found.");
        }
        self.note_escapes(&arguments);
        self.overwrite_referents(name, &arguments);
        self.count_partial(name, at, &arguments);
        let mut values = Vec::new();
        let arguments: Vec<Placed> = arguments.into_iter().filter_map(Actual::placed).collect();
        let writes = !library::only_reads(&name);
        let writes_text = library::can_write_text(&name) && self.formats_scalar(&arguments);
        for placed in arguments {
            let ty = self.names.type_of(placed);
            let is_text = matches!(self.names.shape(ty), Shape::Array(_));
            if is_statement && self.names.is_container(ty) {
                let detail = "This operation is not modelled, and makes the container unknown.";
                self.names.gap(at.node, detail);
                let (place, _) = self.prefix_place(placed);
                self.write(&place, Expr::Unknown);
            } else if is_statement && writes_text && is_text && self.is_changeable(placed) {
                let detail = "The text that this writes is not modelled.";
                self.names.gap(at.node, detail);
                let place = self.variable(placed);
                self.write(&place, Expr::Unknown);
            } else if is_statement && writes && self.is_changeable(placed) {
                let (place, value) = (self.variable(placed), self.unknown_from(behaviour));
                self.write(&place, value);
            } else if behaviour == Behaviour::Pure && !is_statement {
                values.push(self.value(placed, TypeId::UNKNOWN));
            } else {
                self.evaluate(placed);
            }
        }
        self.foreign_result(name, at, values, is_statement)
    }

    /// Input may go to any plain variable whose address or access value it is given.
    fn overwrite_referents(&mut self, name: Name, arguments: &[Actual<'a>]) {
        if library::behaviour(&name) != Behaviour::Input || library::only_reads(&name) {
            return;
        }
        for placed in arguments.iter().filter_map(|actual| actual.placed()) {
            let is_reference = placed.node.takes_access() || placed.node.names_address();
            if placed.node.kind == Kind::Attribute && is_reference {
                if self.is_changeable(placed.part(0)) && !self.names.calls_user_code(placed) {
                    let (place, value) =
                        (self.variable(placed.part(0)), self.code.op(Op::Unknown, []));
                    self.write(&place, value);
                }
                continue;
            }
            let ty = self.names.type_of(placed);
            let designated = self.names.designated_or_self(ty);
            if designated != ty && !matches!(self.names.shape(designated), Shape::Foreign) {
                self.names.gap(
                    placed.node,
                    "What the call stores through this is not followed.",
                );
            }
        }
    }

    fn foreign_result(
        &mut self,
        name: Name,
        at: Placed<'a>,
        mut values: Vec<Expr>,
        is_statement: bool,
    ) -> Expr {
        let behaviour = library::behaviour(&name);
        if library::ends_program(&name) {
            // The task sleeps first, so that the others can run before the program ends.
            self.code.sleep(WaitLimit::Endless);
            self.code.op(Op::Impossible, []);
        }
        if behaviour == Behaviour::Input {
            for exception in self.body.expected.clone() {
                let raises = self.code.op(Op::Unknown, []);
                self.code.raise_if(raises, atom(exception));
            }
        }
        if behaviour != Behaviour::Input
            && (self.body.handlers.have_others || !self.body.expected.is_empty())
        {
            self.count_unraised();
        } else if !library::only_reads(&name) {
            self.count_expected_check();
        }
        // Output changes nothing that a task can wait for.
        let is_output = behaviour == Behaviour::Input && library::only_reads(&name);
        if is_statement && !name.ends_with("yield") && !is_output {
            self.note_effect();
        }
        match behaviour {
            _ if is_statement => NIL,
            Behaviour::Pure => {
                // All instances of a generic unit share its name, and not its results.
                if library::is_generic(&name) {
                    let callee = if at.node.kind == Kind::Apply {
                        at.node.part(0)
                    } else {
                        at.node
                    };
                    values.push(atom(callee.dotted()));
                }
                self.pure_result(name, values)
            }
            _ => self.unknown_from(behaviour),
        }
    }

    pub(super) fn pure_result(&mut self, name: Name, values: Vec<Expr>) -> Expr {
        let (module, effect) = (Name::default(), Effect::Pure);
        self.code.invoke(
            Callee::Foreign {
                module,
                name,
                effect,
            },
            values,
        )
    }

    fn unknown_from(&mut self, behaviour: Behaviour) -> Expr {
        match behaviour {
            Behaviour::Input => self.code.op(Op::Unknown, []),
            _ => Expr::Unknown,
        }
    }

    /// Whether an actual is a variable of plain data, which a procedure may have changed.
    fn is_changeable(&mut self, placed: Placed<'a>) -> bool {
        let ty = self.names.type_of(placed);
        if self.names.contents(ty).identity
            || matches!(self.names.shape(ty), Shape::Access(_) | Shape::Callback(_))
        {
            return false;
        }
        match self.names.meaning(placed, Want::ANY) {
            Meaning::Object(object) => !matches!(
                self.names[object].role,
                Role::Constant | Role::Discriminant | Role::Parameter(Mode::In)
            ),
            Meaning::Field(_, field) if self.names[field].role == Role::Discriminant => false,
            Meaning::Field(..) | Meaning::ForeignField(_) | Meaning::Index | Meaning::Slice => {
                !self.is_constant(placed.part(0))
            }
            Meaning::Dereference(_) => true,
            _ => false,
        }
    }

    fn is_constant(&mut self, prefix: Placed<'a>) -> bool {
        let ty = self.names.type_of(prefix);
        !matches!(self.names.shape(ty), Shape::Access(_))
            && match self.names.meaning(prefix, Want::ANY) {
                Meaning::Object(object) => matches!(
                    self.names[object].role,
                    Role::Constant | Role::Parameter(Mode::In)
                ),
                Meaning::Field(..) | Meaning::Index => self.is_constant(prefix.part(0)),
                meaning => matches!(meaning, Meaning::Call(_)),
            }
    }

    /// Code that is not followed could call what it is given, and so end a wait.
    fn note_escapes(&mut self, arguments: &[Actual<'a>]) {
        for placed in arguments.iter().filter_map(|actual| actual.placed()) {
            let subject = if placed.node.takes_access() {
                placed.part(0)
            } else {
                placed
            };
            let ty = self.names.type_of(subject);
            let designated = self.names.designated_or_self(ty);
            let is_code = matches!(self.names.shape(ty), Shape::Callback(_))
                || (placed.node.takes_access()
                    && !matches!(
                        self.names.meaning(subject, Want::ANY),
                        Meaning::Object(_)
                            | Meaning::Field(..)
                            | Meaning::ForeignField(_)
                            | Meaning::Index
                            | Meaning::Dereference(_)
                            | Meaning::Current(..)
                    ));
            if is_code || self.names.contents(designated).synchronizes() {
                self.unmodelled(placed.node, library::ESCAPE);
            }
        }
    }
}

/// `Null_Id`, `Null_Occurrence` and `Null_Task_Id`, as the models have them.
fn int_zero() -> Expr {
    super::code::int(0)
}
