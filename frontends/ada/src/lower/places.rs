//! Where objects live, and how they are read and written.

use deadlock_model::{Access, Expr, MemoryOp, MemoryOrder, Name, Op, Prim, Var, array};

use super::code::{NIL, atom, prim};
use super::constraints::Bounds;
use super::ranges::bounded;
use super::{Job, Lowerer};
use crate::semantics::{Meaning, ObjectId, Placed, Region, Role, ScopeId, Shape, TypeId, Want};

#[derive(Clone)]
pub(super) enum Lvalue {
    /// A variable of the function, and the keys of a part of it.
    Local(Var, Vec<Expr>),
    Memory(Expr, Access),
    /// What can only be read.
    Value(Expr),
    /// Some elements of an array.
    Slice(Box<Lvalue>, Bounds),
}

impl Lvalue {
    pub fn at(address: Expr) -> Self {
        Self::Memory(address, Access::Plain)
    }

    pub fn part(&self, key: Expr) -> Self {
        match self.clone() {
            Self::Local(var, mut path) => {
                path.push(key);
                Self::Local(var, path)
            }
            Self::Memory(address, access) => {
                Self::Memory(prim(Prim::Address, [address, key]), access)
            }
            Self::Value(whole) => Self::Value(prim(Prim::Component, [key, whole])),
            Self::Slice(_, (low, _)) if key == atom(array::FIRST) => Self::Value(low),
            Self::Slice(_, (_, high)) if key == atom(array::LAST) => Self::Value(high),
            Self::Slice(whole, bounds) => whole.part(bounded(key, bounds)),
        }
    }

    pub fn with_access(self, access: Access) -> Self {
        match self {
            Self::Memory(address, _) => Self::Memory(address, access),
            _ => self,
        }
    }

    pub fn exclusive(self) -> Self {
        self.with_access(Access::Exclusive)
    }

    pub fn address(&self) -> Option<Expr> {
        match self {
            Self::Memory(address, _) => Some(address.clone()),
            _ => None,
        }
    }
}

fn part_of(whole: Expr, path: &[Expr]) -> Expr {
    path.iter().fold(whole, |whole, key| {
        prim(Prim::Component, [key.clone(), whole])
    })
}

impl<'a> Lowerer<'a> {
    pub(super) fn bounds_at(&mut self, whole: &Lvalue) -> (Expr, Expr) {
        let mut read = |bound| self.read(&whole.part(atom(bound)).exclusive());
        (read(array::FIRST), read(array::LAST))
    }

    pub(super) fn read(&mut self, place: &Lvalue) -> Expr {
        match place {
            Lvalue::Local(var, path) => part_of(Expr::Var(*var), path),
            Lvalue::Memory(address, access) => {
                self.body.observations += u32::from(*access != Access::Exclusive);
                self.code
                    .op(Op::Memory(MemoryOp::Load(*access)), [address.clone()])
            }
            Lvalue::Value(value) => value.clone(),
            Lvalue::Slice(whole, (low, high)) => {
                prim(Prim::Slice, [low.clone(), high.clone(), self.read(whole)])
            }
        }
    }

    pub(super) fn write(&mut self, place: &Lvalue, value: Expr) {
        match place {
            Lvalue::Local(var, path) => {
                let changed = (0..path.len()).rev().fold(value, |part, depth| {
                    let whole = part_of(Expr::Var(*var), &path[..depth]);
                    prim(Prim::WithComponent, [path[depth].clone(), part, whole])
                });
                self.code.assign(*var, changed);
            }
            Lvalue::Memory(address, access) => {
                self.code.op(
                    Op::Memory(MemoryOp::Store(*access)),
                    [address.clone(), value],
                );
            }
            Lvalue::Value(_) => {}
            Lvalue::Slice(whole, (low, _)) => {
                let changed = prim(Prim::WithSlice, [low.clone(), value, self.read(whole)]);
                self.write(whole, changed);
            }
        }
    }

    /// A new variable in the function's own frame.
    pub(super) fn temporary(&mut self) -> Lvalue {
        self.body.uses_frame = true;
        let frame = Lvalue::at(self.body.own_frame.map_or(NIL, Expr::Var));
        frame.part(atom(format!("_#{}", self.serial()))).exclusive()
    }

    /// What is not in memory is copied there.
    pub(super) fn address_of(&mut self, place: &Lvalue) -> Expr {
        place.address().unwrap_or_else(|| {
            let (value, copy) = (self.read(place), self.temporary());
            self.write(&copy, value);
            copy.address().unwrap_or(Expr::Unknown)
        })
    }

    /// The address of a slice is that of a copy.
    pub(super) fn count_slice_reference(&mut self, place: &Lvalue, name: Option<Placed<'a>>) {
        if let (Lvalue::Slice(..), Some(name)) = (place, name) {
            self.unmodelled(
                name.node,
                "A slice that is renamed or passed by reference is not modelled.",
            );
        }
    }

    pub(super) fn frame(&mut self, scope: ScopeId) -> Lvalue {
        let found = self.body.frames.iter().rfind(|frame| frame.0 == scope);
        let place = found.map_or(Lvalue::Value(Expr::Unknown), |frame| frame.1.clone());
        self.body.uses_frame |= place.address() == self.body.own_frame.map(Expr::Var);
        place
    }

    /// Makes the function's own frame that of this scope.
    pub(super) fn adopt_frame(&mut self, scope: ScopeId) {
        let address = self.body.own_frame.map_or(NIL, Expr::Var);
        self.body.frames.push((scope, Lvalue::at(address)));
    }

    /// What a function captures that is declared in this scope. The last may be given.
    pub(super) fn links(&mut self, scope: ScopeId, object: Option<&Lvalue>) -> Vec<Expr> {
        let mut frames = self.names.frames(scope);
        frames.truncate(frames.len() - usize::from(object.is_some() && !frames.is_empty()));
        let places: Vec<Lvalue> = frames
            .into_iter()
            .map(|frame| self.frame(frame))
            .chain(object.cloned())
            .collect();
        places
            .iter()
            .map(|place| place.address().unwrap_or(Expr::Unknown))
            .collect()
    }

    /// The frame, the object or the block that holds what a scope declares.
    pub(super) fn storage(&mut self, scope: ScopeId) -> Lvalue {
        match self.names.frames(scope).pop() {
            Some(frame) => self.frame(frame),
            None => {
                let block = format!("{}#{}", self.names[scope].title, scope.0);
                Lvalue::at(NIL).part(atom(block))
            }
        }
    }

    pub(super) fn key(&self, object: ObjectId) -> Expr {
        atom(self.key_name(object))
    }

    pub(super) fn key_name(&self, object: ObjectId) -> Name {
        let own = &self.names[object];
        let name = self.names.text(own.name);
        match own.role {
            Role::Component | Role::Discriminant => Name::from(name),
            _ => format!("{name}#{}", object.0).into(),
        }
    }

    /// The variable in memory that holds an object, or its address.
    pub(super) fn slot(&mut self, object: ObjectId) -> Lvalue {
        self.storage(self.names[object].env.scope)
            .part(self.key(object))
    }

    pub(super) fn object_place(&mut self, object: ObjectId) -> Lvalue {
        if let Some(literal) = self.names.constant(object) {
            return Lvalue::Value(Expr::Literal(literal));
        }
        if self.names.is_external(object) {
            return Lvalue::Value(self.code.op(Op::Unknown, []));
        }
        let (role, scope) = (self.names[object].role, self.names[object].env.scope);
        let home = self
            .names
            .frames(scope)
            .pop()
            .map(|frame| self.names[frame].region);
        let place = match (
            self.body.locals.get(&object).cloned(),
            self.framed.get(&object).copied(),
        ) {
            (Some(place), _) => place,
            (_, Some(false)) => self.slot(object),
            (_, Some(true)) => self.referent(object),
            _ => match home {
                // Only an operation that holds the lock can name a component directly.
                Some(Region::Type(ty)) if matches!(self.names.shape(ty), Shape::Protected) => {
                    self.slot(object).exclusive()
                }
                Some(Region::Type(_)) => self.slot(object),
                Some(_) => Lvalue::Value(Expr::Unknown),
                None => {
                    self.request(Job::Global(object));
                    if role == Role::Renaming {
                        self.referent(object)
                    } else {
                        self.slot(object)
                    }
                }
            },
        };
        self.as_declared(object, place)
    }

    fn referent(&mut self, object: ObjectId) -> Lvalue {
        let slot = self.slot(object).exclusive();
        Lvalue::at(self.read(&slot))
    }

    fn as_declared(&mut self, object: ObjectId, place: Lvalue) -> Lvalue {
        let ty = self.names.object_type(object);
        let role = self.names[object].role;
        match role {
            _ if matches!(place, Lvalue::Local(..) | Lvalue::Value(_)) => place,
            Role::Constant | Role::Discriminant if !self.names.contents(ty).identity => {
                place.exclusive()
            }
            _ if self.names.is_atomic(object) => {
                place.with_access(Access::Atomic(MemoryOrder::SeqCst))
            }
            _ => place,
        }
    }

    /// A prefix, dereferenced if it is an access value, and its type then.
    pub(super) fn prefix_place(&mut self, prefix: Placed<'a>) -> (Lvalue, TypeId) {
        let ty = self.names.type_of(prefix);
        match self.names.shape(ty) {
            Shape::Access(_) => (
                Lvalue::at(self.value(prefix, ty)),
                self.names.designated_or_self(ty),
            ),
            _ => (self.borrowed(prefix, ty), ty),
        }
    }

    /// Where a name's object is. Any other expression gives its value.
    pub(super) fn place(&mut self, placed: Placed<'a>, ty: TypeId) -> Lvalue {
        match self.names.meaning(placed, Want::Value(ty)) {
            Meaning::Object(object) => self.object_place(object),
            Meaning::Current(scope, _) => self.frame(scope),
            Meaning::Field(prefix, field) => {
                let record = self.prefix_place(prefix).0;
                self.check_variant(&record, field);
                self.as_declared(field, record.part(self.key(field)))
            }
            Meaning::ForeignField(prefix) => {
                self.prefix_place(prefix).0.part(atom(placed.node.name))
            }
            Meaning::Dereference(pointer) => {
                let pointer = self.value(pointer, TypeId::UNKNOWN);
                self.dereferenced(pointer)
            }
            Meaning::Slice => {
                let (whole, ty) = self.prefix_place(placed.part(0));
                let Some(range) = placed.argument(0) else {
                    return whole;
                };
                let index = self.names.index_subtypes(ty)[0];
                self.names.range_of_type(range, index);
                self.elaborate_indication(range);
                let (bounds, own) = (self.bounds(range), self.bounds_at(&whole));
                self.check_inside(&bounds, &own);
                Lvalue::Slice(Box::new(whole), bounds)
            }
            Meaning::Referenced(call) => Lvalue::at(self.call(*call, placed, Default::default())),
            Meaning::Index => {
                let (mut place, whole) = self.prefix_place(placed.part(0));
                let element = self.names.element(whole);
                let is_shared = self.names.contents(element).identity
                    || matches!(self.names.shape(element), Shape::Access(_));
                for (index, ty) in self.names.indexes(whole).into_iter().enumerate() {
                    let Some(index) = placed.argument(index) else {
                        break;
                    };
                    let index = if is_shared {
                        self.chosen_position(index, ty)
                    } else {
                        self.position(index, ty)
                    };
                    place = place.part(self.code.fix(index));
                }
                place
            }
            Meaning::Conversion(to, operand) if !self.is_arithmetic(to) => {
                let is_open = operand.node.kind == crate::syntax::Kind::CharacterLiteral;
                let place = self.place(operand, if is_open { to } else { TypeId::UNKNOWN });
                let from = self.names.type_of(operand);
                self.check_tag(&place, from, to);
                self.count_renamed_discriminants(operand, to);
                if let Shape::Access(_) = self.names.shape(to) {
                    self.names.count_accessibility(operand, to);
                }
                self.view_as(place, to)
            }
            meaning => Lvalue::Value(self.computed(meaning, placed, ty)),
        }
    }
}
