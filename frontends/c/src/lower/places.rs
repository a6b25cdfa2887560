//! What an expression designates, and how that is read and written.

use deadlock_model::{Access, Expr, MemoryOp, MemoryOrder, Name, Prim, array};

use super::code::{address, as_int, atom, int, prim};
use super::objects::Local;
use super::{Binding, Lowerer, Target, Use, Value};
use crate::bounds::MAX_COPIED;
use crate::library;
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Unary};
use crate::types::{Field, Kind, Type};

#[derive(Clone)]
pub(super) struct Lvalue {
    pub location: Location,
    pub ty: Type,
    /// The other members of the unions that it lies in.
    pub rivals: Vec<Lvalue>,
}

#[derive(Clone)]
pub(super) enum Location {
    /// The keys lead to a part of the variable.
    Local(Local, Vec<Expr>),
    Memory(Expr),
    /// A value that is stored nowhere.
    Temporary(Expr),
}

impl From<Value> for Lvalue {
    fn from(value: Value) -> Self {
        Self::new(Location::Temporary(value.expr), value.ty)
    }
}

impl Lvalue {
    pub fn new(location: Location, ty: Type) -> Self {
        Self {
            location,
            ty,
            rivals: Vec::new(),
        }
    }

    pub fn part(mut self, key: Expr, ty: &Type) -> Self {
        self.ty = ty.clone().qualified(self.ty.qualifiers);
        self.location = match self.location {
            Location::Local(local, mut keys) => {
                keys.push(key);
                Location::Local(local, keys)
            }
            Location::Memory(whole) => Location::Memory(address(whole, key)),
            Location::Temporary(whole) => Location::Temporary(component(whole, key)),
        };
        self
    }
}

fn component(whole: Expr, key: Expr) -> Expr {
    prim(Prim::Component, [key, whole])
}

fn with_part(whole: Expr, keys: &[Expr], part: Expr) -> Expr {
    let Some((key, rest)) = keys.split_first() else {
        return part;
    };
    let inner = with_part(component(whole.clone(), key.clone()), rest, part);
    prim(Prim::WithComponent, [key.clone(), inner, whole])
}

impl<'a> Lowerer<'a> {
    pub(super) fn place(&mut self, expression: &'a Expression) -> Outcome<Lvalue> {
        self.locate(expression.at);
        let place = match &*expression.kind {
            ExpressionKind::Name(name) => self.named(*name)?,
            ExpressionKind::Text(bytes) => self.string(bytes, expression.at.first)?,
            ExpressionKind::Unary(Unary::Dereference, pointer) => self.pointee(pointer)?,
            ExpressionKind::Index(array, index) => self.element(array, index)?,
            ExpressionKind::Member(whole, name) => {
                let whole = self.place(whole)?;
                self.locate(expression.at);
                let fields = self.fields_to(&whole.ty, *name)?;
                (fields.iter()).fold(whole, |place, (_, field)| self.member(place, field))
            }
            ExpressionKind::Compound(ty, initializer) => {
                let ty = self.type_of(ty)?;
                let value = self.initial_value(&ty, initializer)?;
                if self.scopes.len() == 1 {
                    return Ok(value.into());
                }
                let local = self.new_local("literal".into(), expression.at.first, value.ty);
                self.initialize(&local, value.expr);
                local.place()
            }
            ExpressionKind::Selection(subject, cases) => self
                .selected(subject, cases)
                .and_then(|expression| self.place(expression))?,
            _ => self.value(expression)?.into(),
        };
        self.locate(expression.at);
        Ok(place)
    }

    fn named(&mut self, name: Name) -> Outcome<Lvalue> {
        match self.lookup(name).cloned() {
            Some(Binding::Local(local)) => Ok(local.place()),
            Some(Binding::Global(index)) => self.global_place(index),
            Some(Binding::Constant(value)) => Ok(value.into()),
            Some(Binding::Function(index)) => {
                let closure = Expr::Closure(self.need_routine(index)?, Box::default());
                let routine = &mut self.routines[index];
                routine.pointed_to = routine
                    .pointed_to
                    .or(self.is_evaluated.then_some(self.code.span));
                Ok(Value::new(closure, Kind::Function(routine.signature.clone())).into())
            }
            Some(Binding::Broken(problem)) => Err(problem),
            Some(Binding::Type(_)) => self.refuse(format!("`{name}` is a type, not a value")),
            None if library::is_null_pointer(&name) => {
                Ok(Value::new(int(0), Type::void_pointer()).into())
            }
            None if library::is_zero_initializer(&name) => Ok(Value::int(0).into()),
            None if library::function(&name).is_some() => {
                self.refuse(format!("`{name}` can only be called"))
            }
            None => match library::constant(&name) {
                Some((value, ty)) => Ok(Value::new(int(value), ty).into()),
                None => self.refuse(format!("`{name}` is not declared")),
            },
        }
    }

    pub(super) fn fields_to(&self, ty: &Type, name: Name) -> Outcome<Vec<(usize, Field)>> {
        let id = match ty.kind {
            Kind::Struct(id) => id,
            Kind::Unsupported(reason) => return self.refuse(reason),
            _ => {
                return self.refuse(format!(
                    "`{name}` is asked of something that is not a struct"
                ));
            }
        };
        self.structs.path_to(id, name).map_or_else(
            || match self
                .structs
                .fields(id)
                .iter()
                .find(|field| field.is_anonymous)
                .map(|field| &field.ty.kind)
            {
                Some(Kind::Unsupported(reason)) => self.refuse(*reason),
                _ => self.refuse(format!("the struct has no field `{name}`")),
            },
            Ok,
        )
    }

    /// What a pointer points to. In `&variable`, the variable needs no address.
    pub(super) fn pointee(&mut self, pointer: &'a Expression) -> Outcome<Lvalue> {
        if let ExpressionKind::Unary(Unary::AddressOf, target) = &*pointer.kind {
            return self.place(target);
        }
        let pointer = self.value(pointer)?;
        self.dereference(pointer)
    }

    pub(super) fn dereference(&self, pointer: Value) -> Outcome<Lvalue> {
        match pointer.ty.pointee().cloned() {
            Some(ty) if matches!(ty.kind, Kind::Function(_)) => {
                Ok(Value::new(pointer.expr, ty).into())
            }
            Some(ty) => Ok(Lvalue::new(Location::Memory(pointer.expr), ty)),
            None => self.refuse("this is not a pointer"),
        }
    }

    fn element(&mut self, array: &'a Expression, index: &'a Expression) -> Outcome<Lvalue> {
        let whole = self.place(array)?;
        if let Kind::Array(element, _) = whole.ty.kind.clone() {
            let index = self.value(index)?;
            self.integer_type(&index)?;
            return Ok(whole.part(index.expr, &element));
        }
        let (pointer, index) = (self.read_operand(whole, array)?, self.value(index)?);
        let pointer = self.binary(Operator::Add, pointer, index)?;
        self.dereference(pointer)
    }

    pub(super) fn address_of(&mut self, place: Lvalue) -> Outcome<Value> {
        let expr = match place.location {
            _ if !place.rivals.is_empty() && self.is_evaluated => {
                return self.refuse(
                    "a pointer into a union whose members differ in layout is not supported",
                );
            }
            Location::Memory(address) => {
                self.note_pointer(Some(&address));
                address
            }
            Location::Local(..) if self.is_litmus => {
                return self.refuse("a register of a litmus test has no address");
            }
            Location::Local(local, _) => {
                if self.is_evaluated {
                    self.body.findings.addressed.insert(local.key, local.name);
                }
                Expr::Unknown
            }
            Location::Temporary(function) if matches!(place.ty.kind, Kind::Function(_)) => function,
            Location::Temporary(_) => return self.refuse("this has no address"),
        };
        Ok(Value::new(expr, place.ty.pointer()))
    }

    /// The place in a form that can be used twice.
    pub(super) fn shared(&mut self, mut place: Lvalue) -> Lvalue {
        let parts = match &mut place.location {
            Location::Local(_, keys) => &mut keys[..],
            Location::Memory(expr) | Location::Temporary(expr) => std::slice::from_mut(expr),
        };
        for part in parts {
            *part = self.code.share(std::mem::replace(part, Expr::Unknown));
        }
        place
    }

    /// The value of an expression whose place is known.
    pub(super) fn read_operand(
        &mut self,
        place: Lvalue,
        expression: &Expression,
    ) -> Outcome<Value> {
        if self.is_rewritten(&place)? {
            self.note(expression.at, || {
                Use::Read(Target::new(expression, false, &place))
            });
        }
        self.read(place)
    }

    /// An array or a function gives a pointer.
    pub(super) fn read(&mut self, place: Lvalue) -> Outcome<Value> {
        match place.ty.kind.clone() {
            Kind::Array(element, _) => self.address_of(place.part(int(0), &element)),
            Kind::Function(_) => self.address_of(place),
            Kind::Unsupported(reason) => self.refuse(reason),
            Kind::Opaque(_) => self.refuse("an object of the thread library cannot be copied"),
            kind if self.may_be_unset(&place) => {
                let value = self.load(place)?;
                let ty = Type::from(kind);
                Ok(Value::new(self.require_set(value, &ty), ty))
            }
            kind => Ok(Value::new(self.load(place)?, kind)),
        }
    }

    pub(super) fn load(&mut self, place: Lvalue) -> Outcome<Expr> {
        match place.location {
            _ if !place.rivals.is_empty() && place.ty.is_scalar() => {
                let value = self.load(Lvalue::new(place.location, place.ty))?;
                Ok(self.unless_spoiled(value))
            }
            _ if !place.rivals.is_empty() && place.ty.is_aggregate() => self.load_parts(place),
            Location::Temporary(value) => Ok(value),
            Location::Local(local, keys) => {
                self.body.findings.read.insert(local.key);
                Ok(keys.into_iter().fold(Expr::Var(local.var), component))
            }
            Location::Memory(address) if place.ty.is_scalar() => {
                let access = self.access(&place.ty);
                Ok(self.code.memory(MemoryOp::Load(access), [address]))
            }
            Location::Memory(_) if place.ty.is_aggregate() => self.load_parts(place),
            Location::Memory(address) if matches!(place.ty.kind, Kind::Opaque(_)) => Ok(self
                .code
                .memory(MemoryOp::Load(Access::Exclusive), [address])),
            Location::Memory(_) => Ok(int(0)),
        }
    }

    fn load_parts(&mut self, place: Lvalue) -> Outcome<Expr> {
        let mut entries = Vec::new();
        for (key, part) in self.parts(place.clone())? {
            entries.extend([key, self.load(part)?]);
        }
        if let Kind::Array(element, length) = &place.ty.kind {
            let last = int(i64::from(length.unwrap_or(0)) - 1);
            entries.extend([
                atom(array::FIRST),
                int(0),
                atom(array::LAST),
                last,
                atom(array::OTHERS),
                self.zero(element)?,
            ]);
        }
        Ok(Expr::Map(entries.into()))
    }

    pub(super) fn store(&mut self, mut place: Lvalue, mut value: Expr) -> Outcome<()> {
        for rival in std::mem::take(&mut place.rivals) {
            value = self.code.copy(value);
            self.spoil(rival)?;
        }
        match place.location {
            Location::Temporary(_) => return self.refuse("this cannot be assigned to"),
            Location::Local(local, keys) => self
                .code
                .assign(local.var, with_part(Expr::Var(local.var), &keys, value)),
            Location::Memory(address) if place.ty.is_scalar() => {
                let access = self.access(&place.ty);
                self.code.memory(MemoryOp::Store(access), [address, value]);
            }
            Location::Memory(_) if place.ty.is_aggregate() => {
                let is_zero = as_int(&value).is_some();
                let value = self.code.share(value);
                for (key, part) in self.parts(place)? {
                    self.store(
                        part,
                        if is_zero {
                            int(0)
                        } else {
                            component(value.clone(), key)
                        },
                    )?;
                }
            }
            Location::Memory(address) if matches!(place.ty.kind, Kind::Opaque(_)) => {
                self.code
                    .memory(MemoryOp::Store(Access::Exclusive), [address, value]);
            }
            Location::Memory(_) => {}
        }
        Ok(())
    }

    /// The fields or elements, each with its key.
    pub(super) fn parts(&mut self, whole: Lvalue) -> Outcome<Vec<(Expr, Lvalue)>> {
        if self
            .structs
            .layout(&whole.ty)
            .is_none_or(|layout| layout.scalars > MAX_COPIED)
        {
            return self.refuse(format!(
                "only a complete object of at most {MAX_COPIED} scalars can be copied"
            ));
        }
        let whole = self.shared(whole);
        let part = |key: Expr, ty: &Type| (key.clone(), whole.clone().part(key, ty));
        Ok(match &whole.ty.kind {
            Kind::Struct(id) => self
                .structs
                .stored_fields(*id)
                .iter()
                .map(|field| part(atom(field.key), &field.ty))
                .collect(),
            Kind::Array(element, Some(length)) => (0..*length)
                .map(|index| part(int(index.into()), element))
                .collect(),
            _ => Vec::new(),
        })
    }

    fn access(&mut self, ty: &Type) -> Access {
        if ty.qualifiers.is_atomic {
            self.note_order(Some(library::SEQ_CST));
        }
        if ty.qualifiers.is_atomic {
            Access::Atomic(MemoryOrder::SeqCst)
        } else if ty.qualifiers.is_volatile || self.is_litmus {
            Access::Volatile
        } else {
            Access::Plain
        }
    }
}
