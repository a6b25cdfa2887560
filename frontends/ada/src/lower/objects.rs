//! Objects: where each is put, and how it gets its first value.

use deadlock_model::{Expr, Function, MemoryOp, Op, array};

use super::code::{NIL, atom, myself, numbered, tuple};
use super::constraints::Bounds;
use super::places::Lvalue;
use super::values::{null, unset};
use super::{Header, Job, Lowerer};
use crate::bounds::MAX_INSTRUCTIONS;
use crate::semantics::{ObjectId, Placed, Region, Role, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

/// Who the tasks in a new object belong to, and what they are called.
#[derive(Clone)]
pub(super) struct Origin<'a> {
    pub master: Expr,
    pub group: Expr,
    pub name: &'a Node,
    /// Clients have made it, and may have put anything where it has no default.
    pub is_from_clients: bool,
    /// What they have given its discriminants, if not just anything.
    pub discriminant: Option<i64>,
    /// The types that are being initialized around this part, and where their code began.
    around: Vec<TypeId>,
    start: usize,
}

pub(super) fn empty() -> Expr {
    Expr::Map(Box::default())
}

pub(super) fn blank_array((low, high): Bounds) -> Expr {
    Expr::Map([atom(array::FIRST), low, atom(array::LAST), high].into())
}

impl<'a> Lowerer<'a> {
    fn is_captured(&self, object: ObjectId) -> bool {
        self.is_used_outside(self.names[object].env.scope, self.names[object].name)
    }

    /// Whether code outside this function may use what a scope declares.
    pub(super) fn is_used_outside(&self, scope: ScopeId, name: &Node) -> bool {
        self.names[scope].region == Region::Package
            || self.is_watched(name)
            || (self.body.captured.as_ref()).is_none_or(|names| names.contains(&name.name))
    }

    /// Makes an object stand for a place. Gives where it is from now on.
    pub(super) fn bind(&mut self, object: ObjectId, mut place: Lvalue) -> Lvalue {
        self.declared.insert(object);
        if self.is_captured(object) {
            let (slot, address) = (self.slot(object), place.address());
            self.framed.insert(object, address.is_some());
            let content = address.clone().unwrap_or_else(|| self.read(&place));
            self.write(&slot.clone().exclusive(), content);
            if address.is_none() {
                place = slot;
            }
        }
        self.body.locals.insert(object, place.clone());
        place
    }

    /// Gives its place and its type, if it must be finalized.
    pub(super) fn elaborate_object(&mut self, object: ObjectId) -> Option<(Lvalue, TypeId)> {
        self.declared.insert(object);
        if self.names.is_overlay(object) {
            self.unmodelled(
                self.names[object].name,
                "That it lies over another object is not modelled.",
            );
        }
        if self.names.constant(object).is_some() || self.names.is_external(object) {
            return None;
        }
        let (ty, own) = (self.names.object_type(object), &self.names[object]);
        let (name, initial, scope, role) = (own.name, own.initial, own.env.scope, own.role);
        let is_aliased = own.declaration.has("aliased");
        self.code.span = name.span;
        if role == Role::Renaming {
            let place = initial.map_or(Lvalue::Value(Expr::Unknown), |renamed| {
                self.place(renamed, ty)
            });
            self.count_slice_reference(&place, initial);
            let address = self.address_of(&place);
            let place = match place {
                Lvalue::Memory(_, access) => Lvalue::Memory(self.code.fix(address), access),
                _ => Lvalue::at(self.code.fix(address)),
            };
            self.bind(object, place);
            return None;
        }
        let contents = self.names.contents(ty);
        let place = if contents.identity
            || is_aliased
            || self.is_captured(object)
            || self.names.is_atomic(object)
        {
            self.framed.insert(object, false);
            self.slot(object).exclusive()
        } else {
            let place = Lvalue::Local(self.code.var(), Vec::new());
            self.body.locals.insert(object, place.clone());
            place
        };
        let origin = self.origin(contents.tasks, scope, name);
        let in_use = self.code.vars_in_use();
        if self.is_watched(name) && !contents.identity {
            // A claim must not see it half built.
            let draft = Lvalue::Local(self.code.var(), Vec::new());
            self.initialize(&draft, ty, initial, &origin);
            let value = self.read(&draft);
            self.write(&place, value);
        } else {
            self.with_temporaries(|this| {
                this.initialize(&place, ty, initial, &origin);
                NIL
            });
        }
        self.code.release_vars(in_use);
        self.note_time(object, initial);
        // The callers of any other protected object learn of its end when its frame is freed.
        let ends_early = self.names[scope].region == Region::Block
            && matches!(self.names.shape(ty), Shape::Protected);
        (contents.controlled || ends_early).then_some((place, ty))
    }

    pub(super) fn origin(&mut self, has_tasks: bool, scope: ScopeId, name: &'a Node) -> Origin<'a> {
        Origin {
            master: if has_tasks {
                self.master(scope)
            } else {
                super::regions::library_master()
            },
            group: self.group(scope),
            name,
            is_from_clients: false,
            discriminant: None,
            around: Vec::new(),
            start: self.code.position(),
        }
    }

    pub(super) fn allocator(&mut self, placed: Placed<'a>, access: TypeId) -> Expr {
        let subject = placed.with(placed.node.last());
        let (mark, initial) = match subject.node.kind {
            Kind::QualifiedExpression => (subject.part(0), Some(subject.part(1))),
            _ => (subject, None),
        };
        let ty = self.names.subtype(mark);
        if self.names.has_own_pool(access) {
            self.unmodelled(mark.node, "What its storage pool does was not followed.");
        }
        let has_tasks = self.names.contents(ty).tasks;
        let home = self.names.root(access);
        let home = self
            .names
            .declaration_of(home)
            .map_or(ScopeId::STANDARD, |placed| placed.env.scope);
        self.note_allocation(mark.node, ty, !self.names.frames(home).is_empty());
        let name = if mark.node.kind == Kind::Apply {
            mark.node.part(0)
        } else {
            mark.node
        };
        let serial = self.serial();
        let origin = Origin {
            group: tuple([myself(), numbered("group", serial)]),
            ..self.origin(has_tasks, home, name)
        };
        self.code.span = placed.node.span;
        let key = atom(format!("{}#{serial}", self.names.text(name)));
        let place = Lvalue::at(self.code.op(Op::Memory(MemoryOp::Allocate), [key.clone()]))
            .part(key)
            .exclusive();
        let designated = self.names.designated_or_self(access);
        match initial {
            Some(_) => self.initialize(&place, ty, Some(subject), &origin),
            None => {
                self.elaborate_indication(mark);
                self.initialize(&place, ty, None, &origin);
            }
        }
        if self.names.contents(ty).identity {
            self.check_belongs(&place, designated);
        } else if designated != ty
            && designated != access
            && (initial.is_some() || self.has_composite_constraint(designated))
        {
            let (value, is_array) = (
                self.read(&place),
                matches!(self.names.shape(ty), Shape::Array(_)),
            );
            if is_array && initial.is_none() {
                self.check_belongs(&place, designated);
            }
            let value = self.within(value, designated);
            self.write(&place, value);
        }
        if has_tasks {
            self.code.span = placed.node.span;
            self.activate(origin.group);
        }
        place.address().unwrap_or(Expr::Unknown)
    }

    /// Gives a new object its first value: this one, or else the default of its subtype.
    pub(super) fn initialize(
        &mut self,
        place: &Lvalue,
        ty: TypeId,
        initial: Option<Placed<'a>>,
        origin: &Origin<'a>,
    ) {
        if initial.is_none()
            && origin.around.is_empty()
            && !origin.is_from_clients
            && let Some(address) = place.address()
            && self.has_common_default(ty)
        {
            let base = self.names.base(ty);
            let function = self.request(Job::Default(base));
            self.code.span = origin.name.span;
            return drop(self.code.call(function, vec![address]));
        }
        let holds_itself = initial.is_none() && origin.around.contains(&ty);
        if holds_itself || self.code.position() > origin.start + MAX_INSTRUCTIONS {
            let value = self.unmodelled(origin.name, "This object is too large to be followed.");
            return self.write(place, value);
        }
        let origin = &Origin {
            around: [&origin.around[..], &[ty][..usize::from(initial.is_none())]].concat(),
            ..origin.clone()
        };
        let element = self.names.element(ty);
        let value = match (initial, self.names.shape(ty)) {
            (Some(initial), Shape::Array(_) | Shape::Record)
                if initial.node.kind == Kind::QualifiedExpression
                    && initial.part(1).node.kind == Kind::Aggregate =>
            {
                let own = self.names.subtype(initial.part(0));
                self.check_qualified_aggregate(initial.part(1), own);
                self.initialize(place, own, Some(initial.part(1)), origin);
                if own != ty && self.has_composite_constraint(ty) {
                    let value = self.read(place);
                    let value = self.within(value, ty);
                    self.write(place, value);
                }
                return;
            }
            (Some(initial), Shape::Array(_) | Shape::Record)
                if initial.node.kind == Kind::Aggregate =>
            {
                return self.build(place, ty, initial, origin);
            }
            (Some(initial), _) => {
                let value = self.owned(initial, ty);
                self.within_component(value, ty)
            }
            (None, Shape::Record | Shape::Task | Shape::Protected) => {
                self.build_record(place, ty, None, origin);
                return self.start(place, ty, origin);
            }
            (None, Shape::Array(_)) if self.names.is_store(ty) && self.is_built_singly(element) => {
                let dimensions = self.dimensions(ty).unwrap_or_default();
                self.new_array(place, dimensions[0].clone());
                return self.write(&place.part(atom(array::OTHERS)), unset());
            }
            (None, Shape::Array(_)) => {
                let dimensions = self.dimensions(ty).unwrap_or_default();
                return self.default_array(place, &dimensions, element, origin);
            }
            (None, Shape::Access(_) | Shape::Callback(_)) if origin.is_from_clients => null(),
            (None, Shape::Access(_) | Shape::Callback(_)) => self.within(null(), ty),
            (None, _) if origin.is_from_clients && self.names.default_value(ty).is_none() => {
                self.code.op(Op::Unknown, [])
            }
            (None, Shape::Foreign) => Expr::Unknown,
            (None, _) => self
                .names
                .default_value(ty)
                .map_or_else(unset, |value| self.value(value, ty)),
        };
        self.write(place, value);
    }

    /// Whether all objects of the subtype start alike, so that one function can serve them.
    fn has_common_default(&mut self, ty: TypeId) -> bool {
        let (base, contents) = (self.names.base(ty), self.names.contents(ty));
        let is_global = |placed: Placed| self.names.frames(placed.env.scope).is_empty();
        self.names.declaration_of(base).is_some_and(is_global)
            && matches!(self.names.shape(ty), Shape::Record)
            && contents.identity
            && !contents.tasks
            && self.names.constraint(ty).is_none()
    }

    pub(super) fn default_object(&mut self, ty: TypeId) -> Function {
        let own = self
            .names
            .declaration_of(ty)
            .expect("it has a common default");
        self.function(Header::hidden(own.node, 1, None), |this, values| {
            let place = Lvalue::at(values[0].clone()).exclusive();
            let mut origin = this.origin(false, ScopeId::STANDARD, own.node.declared());
            origin.around.push(ty);
            this.build_record(&place, ty, None, &origin);
            this.start(&place, ty, &origin);
            NIL
        })
    }

    /// What follows the components of an object that has no initial value.
    fn start(&mut self, place: &Lvalue, ty: TypeId, origin: &Origin<'a>) {
        self.code.span = origin.name.span;
        match self.names.shape(ty) {
            Shape::Task => self.create_task(place, ty, origin),
            Shape::Protected => self.start_protected(place, ty),
            _ => self.call_initialize(place, ty),
        }
    }

    pub(super) fn new_array(&mut self, place: &Lvalue, (low, high): (Expr, Expr)) -> (Expr, Expr) {
        let (low, high) = (self.code.fix(low), self.code.fix(high));
        self.write(place, blank_array((low.clone(), high.clone())));
        (low, high)
    }

    /// Whether one default value cannot stand for all elements of this type.
    fn is_built_singly(&mut self, element: TypeId) -> bool {
        self.names.contents(element).identity || self.names.has_varying_default(element)
    }

    fn default_array(
        &mut self,
        place: &Lvalue,
        dimensions: &[Bounds],
        element: TypeId,
        origin: &Origin<'a>,
    ) {
        let Some((bounds, inner)) = dimensions.split_first() else {
            return self.initialize(place, element, None, origin);
        };
        let bounds = self.new_array(place, bounds.clone());
        if self.names.is_controlled(element) {
            let base = self.names.base(element);
            let initializer = self.request(Job::Initialize(base));
            self.suspicions.cleaners.push((origin.name, initializer));
        }
        if self.is_built_singly(element) {
            self.count_through(bounds, false, |this, index| {
                this.default_array(&place.part(index), inner, element, origin)
            });
        } else {
            self.default_array(&place.part(atom(array::OTHERS)), inner, element, origin);
        }
    }
}
