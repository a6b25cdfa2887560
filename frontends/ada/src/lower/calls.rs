//! Calls of subprograms.
//!
//! An object with an identity is passed by its address, and any other by copy. A subprogram with
//! parameters to copy back gives a tuple of its result and those.

use std::rc::Rc;

use deadlock_model::{Callee, Expr, Prim, TaskOp};

use super::code::{element, not, prim, tuple};
use super::places::Lvalue;
use super::values::unset;
use super::{Job, Lowerer};
use crate::semantics::{
    Actual, Call, Meaning, Mode, Parameter, Placed, Profile, Shape, SubId, Target, TypeId, Want,
};

/// What generated code gives a call in place of source text.
#[derive(Default)]
pub(super) struct Supplied {
    pub object: Option<Lvalue>,
    /// One for each open argument.
    pub arguments: Vec<Lvalue>,
    /// The call is that of one case of a dispatching call.
    pub is_static: bool,
}

pub(super) struct Passed {
    pub values: Vec<Expr>,
    pub results: Vec<CopyBack>,
}

pub(super) struct CopyBack {
    /// Among the parameters.
    pub position: usize,
    pub place: Lvalue,
    /// The subtype of the actual if it is not that of the parameter, and whether it is constrained.
    pub subtype: Option<(TypeId, bool)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn is_by_reference(&mut self, parameter: &Parameter<'a>) -> bool {
        parameter.is_aliased || self.names.contents(parameter.ty).identity
    }

    pub(super) fn is_copied_back(&mut self, parameter: &Parameter<'a>) -> bool {
        parameter.mode != Mode::In && !self.is_by_reference(parameter)
    }

    /// The places of the parameters inside the subprogram, from what it was passed.
    pub(super) fn received(&mut self, profile: &Profile<'a>, values: Vec<Expr>) -> Vec<Lvalue> {
        let place = |(parameter, value)| match value {
            _ if self.is_by_reference(parameter) => Lvalue::at(value),
            Expr::Var(var) => Lvalue::Local(var, Vec::new()),
            _ => Lvalue::Local(self.code.new_var(value), Vec::new()),
        };
        profile.parameters.iter().zip(values).map(place).collect()
    }

    /// What a subprogram gives, from its result and the places of its parameters.
    pub(super) fn outcome(
        &mut self,
        profile: &Profile<'a>,
        result: Expr,
        places: &[Lvalue],
    ) -> Expr {
        let mut parts = vec![result];
        for (parameter, place) in profile.parameters.iter().zip(places) {
            if self.is_copied_back(parameter) {
                parts.push(self.read(place));
            }
        }
        if parts.len() == 1 {
            parts.swap_remove(0)
        } else {
            tuple(parts)
        }
    }

    pub(super) fn pass(&mut self, call: &Call<'a>, supplied: Vec<Lvalue>) -> Passed {
        let (mut values, mut results) = (Vec::new(), Vec::new());
        let mut supplied = supplied.into_iter();
        for (index, (actual, parameter)) in call
            .arguments
            .iter()
            .zip(&call.profile.parameters)
            .enumerate()
        {
            let shape = self.names.shape(parameter.ty);
            let place = match *actual {
                Actual::Open => supplied.next().unwrap_or(Lvalue::Value(Expr::Unknown)),
                Actual::Written(placed) if parameter.mode == Mode::In => {
                    self.borrowed(placed, parameter.ty)
                }
                Actual::Written(placed) => {
                    self.note_time_assignment(placed, None);
                    self.variable(placed)
                }
                Actual::Prefix(placed) => match (self.prefix_place(placed).0, shape) {
                    (place, Shape::Access(_)) => Lvalue::Value(self.address_of(&place)),
                    (place, _) => place,
                },
            };
            let is_scalar = self.is_arithmetic(parameter.ty) || matches!(shape, Shape::Boolean);
            let written = match *actual {
                Actual::Written(placed) => Some(placed),
                _ => None,
            };
            let suits = written.is_some_and(|placed| self.is_known_to_suit(placed, parameter.ty));
            values.push(match parameter.mode {
                _ if self.is_by_reference(parameter) => {
                    if !suits && !matches!(shape, Shape::Array(_)) {
                        self.check_belongs(&place, parameter.ty);
                    }
                    self.count_slice_reference(&place, written);
                    self.address_of(&place)
                }
                Mode::Out if is_scalar => unset(),
                Mode::Out if matches!(shape, Shape::Access(_) | Shape::Callback(_)) => {
                    self.read(&place)
                }
                _ => {
                    let mut value = self.read(&place);
                    if let Some(actual) = written.filter(|_| parameter.mode != Mode::In) {
                        value = self.through_conversion(value, actual);
                    }
                    if suits {
                        value
                    } else {
                        self.within(value, parameter.ty)
                    }
                }
            });
            if self.is_copied_back(parameter) {
                // Another parameter may be the pointer that leads there.
                let place = match place {
                    Lvalue::Memory(address, access) => {
                        Lvalue::Memory(self.code.fix(address), access)
                    }
                    _ => place,
                };
                results.push(CopyBack {
                    position: index,
                    place,
                    subtype: written
                        .and_then(|placed| self.subtype_of_actual(placed, parameter.ty)),
                });
            }
        }
        Passed { values, results }
    }

    /// The value of an actual that may be a view conversion.
    fn through_conversion(&mut self, value: Expr, actual: Placed<'a>) -> Expr {
        let Meaning::Conversion(to, operand) = self.names.meaning(actual, Want::ANY) else {
            return value;
        };
        let from = self.names.type_of(operand);
        let are_real = [from, to].map(|ty| matches!(self.names.shape(ty), Shape::Real));
        if are_real[0] != are_real[1] {
            return self.unmodelled(
                actual.node,
                "This conversion of a variable is not modelled.",
            );
        }
        self.count_renamed_discriminants(operand, to);
        let converted = self.view_as(Lvalue::Value(value), to);
        let value = self.read(&converted);
        self.converted(value, to)
    }

    fn subtype_of_actual(&mut self, actual: Placed<'a>, formal: TypeId) -> Option<(TypeId, bool)> {
        if let Meaning::Conversion(_, operand) = self.names.meaning(actual, Want::ANY) {
            return self.subtype_of_actual(operand, TypeId::UNKNOWN);
        }
        let keeps = self.names.is_constrained(actual) == Some(true);
        if keeps && self.names.is_mutable(formal) {
            let detail = "That the call keeps its discriminants is checked only on return.";
            self.names.gap(actual.node, detail);
        }
        let own = self.names.type_of(actual);
        (own != formal).then_some((own, keeps))
    }

    /// Gives the result of a function.
    pub(super) fn call(&mut self, call: Call<'a>, at: Placed<'a>, supplied: Supplied) -> Expr {
        let is_function = call.profile.result.is_some();
        if call.is_guess {
            self.names.gap(
                at.node,
                "Several declarations suit this name, and one was picked.",
            );
        }
        self.count_inheritance(&call, at);
        let call = self.names.through_renamings(call);
        let (callee, passed) = match call.target {
            Target::Literal(position) => {
                return Expr::Literal(self.names.at_position(call.result, position));
            }
            Target::Operator(_) | Target::Attribute(_) => {
                return self.predefined_call(&call, at, supplied.arguments);
            }
            Target::Foreign(name) => {
                return self.foreign_subprogram(name, &call, at, supplied.arguments, is_function);
            }
            Target::Sub(sub) if self.names[sub].is_entry() => {
                return self.entry_call(&call, at, supplied);
            }
            Target::Sub(sub) => {
                self.count_extended_equality(sub, &call, at);
                self.count_tampering(sub, &call, at);
                if let Some(result) = self.bodiless(sub, &call, at, &supplied) {
                    return result;
                }
                let object = supplied
                    .object
                    .or_else(|| Some(self.prefix_place(call.object?).0));
                let mut passed = self.pass(&call, supplied.arguments);
                if let Some((position, _)) = self.names.controlling(sub)
                    && let Some((parameter, value)) = call
                        .profile
                        .parameters
                        .get(position)
                        .zip(passed.values.get(position))
                    && let Shape::Access(_) = self.names.shape(parameter.ty)
                    && self.names.is_anonymous(parameter.ty)
                {
                    self.dereferenced(value.clone());
                }
                let dispatcher = (!supplied.is_static)
                    .then(|| self.dispatcher_for(sub, &call))
                    .flatten();
                if !supplied.is_static {
                    self.check_same_tags(sub, &call, &passed.values);
                }
                let job = dispatcher.unwrap_or_else(|| {
                    let sub = self.body_for(sub, &call);
                    let scope = self.names[sub].declaration.env.scope;
                    passed.values.extend(self.links(scope, object.as_ref()));
                    self.plain_job(sub, object.is_some(), is_function)
                });
                (Callee::Direct(self.request(job)), passed)
            }
            Target::Indirect(pointer) => {
                let pointer = self.value(pointer, TypeId::UNKNOWN);
                (
                    Callee::Value(self.code.fix(pointer)),
                    self.pass(&call, supplied.arguments),
                )
            }
        };
        if let Callee::Direct(function) = callee {
            self.note_copies(&call, &passed, at.node, function);
        }
        self.code.span = at.node.span;
        let outcome = match callee {
            Callee::Value(pointer) => self.apply(pointer, passed.values),
            _ => self.code.invoke(callee, passed.values),
        };
        for (position, target) in passed.results.iter().enumerate() {
            self.copy_back(target, element(position + 1, outcome.clone()));
        }
        if passed.results.is_empty() {
            outcome
        } else {
            element(0, outcome)
        }
    }

    fn plain_job(&mut self, sub: SubId, is_external: bool, is_function: bool) -> Job {
        self.body.observations += u32::from(is_external);
        if !is_external && !is_function && !self.names.only_pauses(sub) {
            self.note_effect();
        }
        if is_external {
            Job::Guarded(sub)
        } else {
            Job::Sub(sub)
        }
    }

    fn apply(&mut self, pointer: Expr, arguments: Vec<Expr>) -> Expr {
        let (outcome, end) = (self.code.var(), self.code.label());
        let unknown = self
            .code
            .only_if(not(prim(Prim::IsUnknown, [pointer.clone()])));
        let given = self.code.invoke(Callee::Value(pointer.clone()), arguments);
        self.code.assign(outcome, given);
        self.code.jump(end);
        self.code.place(unknown);
        let given = self.unknown_code(pointer);
        self.code.assign(outcome, given);
        self.code.place(end);
        self.note_effect();
        Expr::Var(outcome)
    }

    /// What a call gives whose target this unknown stands for. A client's code calls nothing back.
    pub(super) fn unknown_code(&mut self, target: Expr) -> Expr {
        self.code.task(TaskOp::Unfollowed, [target]);
        self.code.op(deadlock_model::Op::Unknown, [])
    }

    fn predefined_call(&mut self, call: &Call<'a>, at: Placed<'a>, supplied: Vec<Lvalue>) -> Expr {
        let written: Vec<Placed> = call
            .arguments
            .iter()
            .filter_map(|actual| actual.placed())
            .collect();
        let (ty, values) = match call.profile.parameters.first() {
            Some(first) => {
                // The subtypes of a renaming or a formal subprogram are not checked.
                let parameters = (call.profile.parameters.iter()).map(|parameter| Parameter {
                    ty: self.names.unconstrained(parameter.ty),
                    ..*parameter
                });
                let profile = Rc::new(Profile {
                    parameters: parameters.collect(),
                    result: call.profile.result,
                });
                (
                    first.ty,
                    self.pass_by_copy(
                        &Call {
                            profile,
                            ..call.clone()
                        },
                        supplied,
                    ),
                )
            }
            None => {
                let ty = self.names.operand_type(&written);
                (
                    ty,
                    written
                        .into_iter()
                        .map(|operand| self.value(operand, ty))
                        .collect(),
                )
            }
        };
        match call.target {
            Target::Operator(name) => {
                let operator = name.trim_matches('"');
                if operator == "/=" && self.names.has_user_equality(ty) {
                    self.unmodelled(at.node, "The \"=\" that this negates was not followed.");
                }
                self.count_operator(operator, at, ty);
                self.predefined(operator, values, ty)
            }
            Target::Attribute(attribute) => {
                let ty = self.names.type_of(attribute.part(0));
                self.attribute_function(&attribute.node.name, ty, values)
            }
            _ => Expr::Unknown,
        }
    }

    pub(super) fn pass_by_copy(&mut self, call: &Call<'a>, supplied: Vec<Lvalue>) -> Vec<Expr> {
        let values = self.pass(call, supplied).values;
        let places = self.received(&call.profile, values);
        places.iter().map(|place| self.read(place)).collect()
    }
}
