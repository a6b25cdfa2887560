//! Calls of subprograms.
//!
//! An object with an identity is passed by its address, and any other by copy. A subprogram with
//! parameters to copy back gives a tuple of its result and those.

use deadlock_model::{Callee, Expr, Prim, TaskOp};

use super::code::{NIL, element, not, prim, tuple};
use super::places::Place;
use super::values::unset;
use super::{Job, Lowerer};
use crate::semantics::{
    Actual, Call, Mode, Parameter, Placed, Profile, Shape, SubId, Target, TypeId,
};

/// What generated code gives a call in place of source text.
#[derive(Default)]
pub(super) struct Supplied {
    pub object: Option<Place>,
    /// One for each open argument.
    pub arguments: Vec<Place>,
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
    pub place: Place,
    /// The subtype of the actual, if it is not that of the parameter.
    subtype: Option<TypeId>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn is_by_reference(&mut self, parameter: &Parameter<'a>) -> bool {
        parameter.is_aliased || self.names.contents(parameter.ty).identity
    }

    pub(super) fn is_copied_back(&mut self, parameter: &Parameter<'a>) -> bool {
        parameter.mode != Mode::In && !self.is_by_reference(parameter)
    }

    /// The places of the parameters inside the subprogram, from what it was passed.
    pub(super) fn received(&mut self, profile: &Profile<'a>, values: Vec<Expr>) -> Vec<Place> {
        let place = |(parameter, value)| match value {
            _ if self.is_by_reference(parameter) => Place::at(value),
            Expr::Var(var) => Place::Local(var, Vec::new()),
            _ => Place::Local(self.code.new_var(value), Vec::new()),
        };
        profile.parameters.iter().zip(values).map(place).collect()
    }

    /// What a subprogram gives, from its result and the places of its parameters.
    pub(super) fn outcome(
        &mut self,
        profile: &Profile<'a>,
        result: Expr,
        places: &[Place],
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

    pub(super) fn pass(&mut self, call: &Call<'a>, supplied: Vec<Place>) -> Passed {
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
                Actual::Open => supplied.next().unwrap_or(Place::Value(Expr::Unknown)),
                Actual::Written(placed) if parameter.mode == Mode::In => {
                    self.place(placed, parameter.ty)
                }
                Actual::Written(placed) => self.variable(placed),
                Actual::Prefix(placed) => match (self.prefix_place(placed).0, shape) {
                    (place, Shape::Access(_)) => Place::Value(self.address_of(&place)),
                    (place, _) => place,
                },
            };
            let is_scalar = self.is_arithmetic(parameter.ty) || matches!(shape, Shape::Boolean);
            values.push(match parameter.mode {
                _ if self.is_by_reference(parameter) => self.address_of(&place),
                Mode::Out if is_scalar => unset(),
                Mode::Out if matches!(shape, Shape::Access(_) | Shape::Callback(_)) => {
                    self.read(&place)
                }
                _ => {
                    let value = self.read(&place);
                    self.within(value, parameter.ty)
                }
            });
            if self.is_copied_back(parameter) {
                // Another parameter may be the pointer that leads there.
                let place = match place {
                    Place::Memory(address, access) => Place::Memory(self.code.fix(address), access),
                    _ => place,
                };
                let subtype = match *actual {
                    Actual::Written(placed) => Some(self.names.type_of(placed)),
                    _ => None,
                };
                results.push(CopyBack {
                    position: index,
                    place,
                    subtype: subtype.filter(|own| *own != parameter.ty),
                });
            }
        }
        Passed { values, results }
    }

    pub(super) fn copy_back(&mut self, target: &CopyBack, mut value: Expr) {
        if let Some(ty) = target.subtype {
            value = self.within(value, ty);
            value = self.slid_into(value, &target.place, ty);
        }
        self.write(&target.place, value);
    }

    /// The place of an actual that the callee may change, seen through a conversion.
    pub(super) fn variable(&mut self, placed: Placed<'a>) -> Place {
        match self.names.meaning(placed, crate::semantics::Want::ANY) {
            crate::semantics::Meaning::Conversion(_, operand) => self.variable(operand),
            crate::semantics::Meaning::Slice => {
                // The callee works on a copy, so the array's elements are no longer known.
                let (slice, whole) = (
                    self.value(placed, TypeId::UNKNOWN),
                    self.prefix_place(placed.part(0)).0,
                );
                let (slice, old) = (self.code.new_var(slice), self.read(&whole));
                self.write(&whole, prim(Prim::WithSlice, [NIL, NIL, old]));
                Place::Local(slice, Vec::new())
            }
            _ => self.place(placed, TypeId::UNKNOWN),
        }
    }

    /// Gives the result of a function.
    pub(super) fn call(&mut self, call: Call<'a>, at: Placed<'a>, supplied: Supplied) -> Expr {
        let is_function = call.profile.result.is_some();
        let call = self.names.through_renamings(call);
        let (callee, passed) = match call.target {
            Target::Literal(position) => {
                return Expr::Literal(self.names.at_position(call.result, position));
            }
            Target::Operator(_) | Target::Attribute(_) => {
                return self.predefined_call(&call, supplied.arguments);
            }
            Target::Foreign(name) => {
                return self.foreign_subprogram(name, &call, at, supplied.arguments, is_function);
            }
            Target::Sub(sub) if self.names[sub].is_entry() => {
                return self.entry_call(&call, at, supplied);
            }
            Target::Sub(sub) => {
                if let Some(result) = self.bodiless(sub, &call, at, &supplied) {
                    return result;
                }
                let object = supplied
                    .object
                    .or_else(|| Some(self.prefix_place(call.object?).0));
                let mut passed = self.pass(&call, supplied.arguments);
                let dispatcher = (!supplied.is_static)
                    .then(|| self.dispatcher_for(sub, &call))
                    .flatten();
                let job = dispatcher.unwrap_or_else(|| {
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
        self.body.effects +=
            u32::from(!is_external && !is_function && !self.names.only_pauses(sub));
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
        self.body.effects += 1;
        Expr::Var(outcome)
    }

    /// What a call gives whose target this unknown stands for. A client's code calls nothing back.
    pub(super) fn unknown_code(&mut self, target: Expr) -> Expr {
        self.code.task(TaskOp::Unfollowed, [target]);
        self.code.op(deadlock_model::Op::Unknown, [])
    }

    fn predefined_call(&mut self, call: &Call<'a>, supplied: Vec<Place>) -> Expr {
        let written: Vec<Placed> = call
            .arguments
            .iter()
            .filter_map(|actual| actual.placed())
            .collect();
        let (ty, values) = match call.profile.parameters.first() {
            Some(first) => (first.ty, self.pass_by_copy(call, supplied)),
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
            Target::Operator(name) => self.predefined(name.trim_matches('"'), values, ty),
            Target::Attribute(attribute) => {
                let ty = self.names.type_of(attribute.part(0));
                self.attribute_function(&attribute.node.name, ty, values)
            }
            _ => Expr::Unknown,
        }
    }

    pub(super) fn pass_by_copy(&mut self, call: &Call<'a>, supplied: Vec<Place>) -> Vec<Expr> {
        let values = self.pass(call, supplied).values;
        let places = self.received(&call.profile, values);
        places.iter().map(|place| self.read(place)).collect()
    }
}
