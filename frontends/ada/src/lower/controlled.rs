//! Initialize, Adjust and Finalize.

use deadlock_model::{Expr, Function, Label, Prim, TaskOp};

use super::calls::Supplied;
use super::code::{NIL, atom, is_interrupt, prim};
use super::places::Lvalue;
use super::{Header, Job, Lowerer};
use crate::semantics::{Meaning, PROGRAM_ERROR, Placed, Shape, SubKind, TypeId, Want};
use crate::syntax::Kind;

impl<'a> Lowerer<'a> {
    pub(super) fn call_controlled(&mut self, place: &Lvalue, ty: TypeId, name: &str) {
        let Some(root) = self.names.root_operation(ty, name) else {
            return;
        };
        let (address, base) = (self.address_of(place), self.names.base(ty));
        if self.names.is_class_wide(ty) {
            let dispatcher = self.request(Job::Dispatch(root, base));
            self.code.call(dispatcher, vec![address]);
        } else if let Some(sub) = self.names.overriding(root, base).filter(|sub| *sub != root) {
            if let SubKind::Body(body) = self.names.implementation(sub)
                && name != "initialize"
            {
                let function = self.request(Job::Sub(sub));
                self.suspicions
                    .cleaners
                    .push((body.node.declared(), function));
            }
            let supplied = Supplied {
                arguments: vec![Lvalue::at(address)],
                is_static: true,
                ..Supplied::default()
            };
            let (call, span) = (self.names.open_call(sub), self.code.span);
            let start = self.code.position();
            self.call(call, self.names[sub].declaration, supplied);
            self.code.blame_since(start, span);
        }
    }

    pub(super) fn finalize(&mut self, place: &Lvalue, ty: TypeId) {
        if let Shape::Protected = self.names.shape(ty) {
            let owner = self.address_of(place);
            self.code.task(TaskOp::Flush, [owner]);
        }
        self.for_controlled(place, ty, Job::Finalize);
    }

    /// Cleans up if the code since a label raises an exception, which then goes on.
    pub(super) fn on_exception(&mut self, start: Label, clean: impl FnOnce(&mut Self)) {
        if self.code.is_at(start) {
            return;
        }
        let past = self.code.label();
        let exception = self.code.catch(start, past);
        clean(self);
        self.code.raise(Expr::Var(exception));
        self.code.place(past);
    }

    pub(super) fn call_initialize(&mut self, place: &Lvalue, ty: TypeId) {
        let (root, base) = (
            self.names.root_operation(ty, "initialize"),
            self.names.base(ty),
        );
        if root.is_some_and(|root| {
            self.names
                .overriding(root, base)
                .is_some_and(|subprogram| subprogram != root)
        }) {
            self.call_for_type(place, ty, Job::Initialize);
        }
    }

    pub(super) fn adjust(&mut self, place: &Lvalue, ty: TypeId) {
        self.for_controlled(place, ty, Job::Adjust);
    }

    fn for_controlled(&mut self, place: &Lvalue, ty: TypeId, job: fn(TypeId) -> Job) {
        let base = self.names.base(ty);
        self.note_class_wide(ty);
        let own = self.names.declaration_of(base).map(|placed| placed.node);
        if self.body.is_in_model
            && self.names.contents(base).controlled
            && let Some(node) = own.filter(|node| !self.names.is_built_in(node))
        {
            let detail = "The copies of it that a container makes are not adjusted or finalized.";
            self.unmodelled(node.declared(), detail);
        } else if self.names.is_class_wide(ty) {
            let name = if job(base) == Job::Finalize(base) {
                "finalize"
            } else {
                "adjust"
            };
            self.call_controlled(place, ty, name);
        } else if self.names.contents(base).controlled {
            self.call_for_type(place, ty, job);
        }
    }

    fn call_for_type(&mut self, place: &Lvalue, ty: TypeId, job: fn(TypeId) -> Job) {
        let base = self.names.base(ty);
        if let Some(placed) = self.names.declaration_of(base) {
            let arguments = [
                vec![self.address_of(place)],
                self.links(placed.env.scope, None),
            ]
            .concat();
            let function = self.request(job(base));
            self.code.call(function, arguments);
        }
    }

    /// A value for a new object, adjusted if it is a copy of another.
    pub(super) fn owned(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let own = if ty == TypeId::UNKNOWN {
            self.names.type_of(placed)
        } else {
            ty
        };
        let contents = self.names.contents(own);
        if contents.tasks && placed.node.kind != Kind::Aggregate {
            self.unmodelled(
                placed.node,
                "Tasks in the result of a function are not modelled.",
            );
        }
        self.note_class_wide(own);
        let is_copy = contents.controlled && self.is_copy(placed, ty);
        let mut value = self.checked(placed, ty);
        if !matches!(placed.node.kind, Kind::Aggregate) && self.names.is_tagged(own) {
            value = self.without_extension(value, own);
        }
        if !is_copy {
            return value;
        }
        let copy = self.temporary();
        self.write(&copy, value);
        self.adjust(&copy, own);
        let value = self.read(&copy);
        self.write(&copy, NIL);
        value
    }

    pub(super) fn is_copy(&mut self, placed: Placed<'a>, ty: TypeId) -> bool {
        match self.names.meaning(placed, Want::Value(ty)) {
            Meaning::Expression if placed.node.kind == Kind::QualifiedExpression => {
                self.is_copy(placed.part(1), ty)
            }
            Meaning::Expression if !matches!(placed.node.kind, Kind::Aggregate | Kind::Raise) => {
                self.unmodelled(
                    placed.node,
                    "What this adjusts and finalizes is not followed.",
                );
                false
            }
            meaning => !matches!(meaning, Meaning::Call(_) | Meaning::Expression),
        }
    }

    pub(super) fn initializer(&mut self, ty: TypeId) -> Function {
        self.unabortable(ty, |this, object| {
            let start = this.code.label();
            this.call_controlled(object, ty, "initialize");
            this.on_exception(start, |this| {
                this.for_parts(object, ty, true, Self::finalize)
            });
        })
    }

    pub(super) fn finalizer(&mut self, ty: TypeId) -> Function {
        self.cleaner(ty, |this, object| {
            this.call_controlled(object, ty, "finalize");
            this.for_parts(object, ty, true, Self::finalize);
        })
    }

    pub(super) fn adjuster(&mut self, ty: TypeId) -> Function {
        self.cleaner(ty, |this, object| {
            this.for_parts(object, ty, false, Self::adjust);
            this.call_controlled(object, ty, "adjust");
        })
    }

    fn unabortable(&mut self, ty: TypeId, write: impl FnOnce(&mut Self, &Lvalue)) -> Function {
        let own = self.names.declaration_of(ty);
        let own = own.expect("a type with controlled parts is declared");
        let mut header = Header::hidden(own.node, 1, Some(own.env.scope));
        header.traits.defers_interrupts = true;
        self.function(header, |this, values| {
            write(this, &Lvalue::at(values[0].clone()).exclusive());
            NIL
        })
    }

    /// It turns any exception into `Program_Error`.
    fn cleaner(&mut self, ty: TypeId, write: impl FnOnce(&mut Self, &Lvalue)) -> Function {
        self.unabortable(ty, |this, object| {
            let (start, past) = (this.code.label(), this.code.label());
            write(this, object);
            let exception = Expr::Var(this.code.catch(start, past));
            let replaced = [
                is_interrupt(exception.clone()),
                exception,
                atom(PROGRAM_ERROR),
            ];
            this.code.raise(prim(Prim::Choose, replaced));
            this.code.place(past);
        })
    }

    fn for_parts(
        &mut self,
        object: &Lvalue,
        ty: TypeId,
        is_reversed: bool,
        visit: fn(&mut Self, &Lvalue, TypeId),
    ) {
        if let Shape::Array(_) = self.names.shape(ty) {
            let (element, dimensions) = (self.names.element(ty), self.names.indexes(ty).len());
            return self.for_elements(object, dimensions, is_reversed, &|this, part| {
                visit(this, part, element)
            });
        }
        let mut fields = self.names.fields(ty);
        fields.retain(|field| {
            let ty = self.names.object_type(*field);
            self.names.contents(ty).controlled
        });
        fields.sort_by_key(|field| self.names.is_late(*field));
        if is_reversed {
            fields.reverse();
        }
        for field in fields {
            let (ty, key) = (self.names.object_type(field), self.key(field));
            // A component of another variant is not there.
            let whole = self.read(object);
            let absent = self.code.only_if(prim(Prim::MapHas, [key.clone(), whole]));
            visit(self, &object.part(key), ty);
            self.code.place(absent);
        }
    }

    pub(super) fn for_elements(
        &mut self,
        whole: &Lvalue,
        dimensions: usize,
        is_reversed: bool,
        visit: &dyn Fn(&mut Self, &Lvalue),
    ) {
        if dimensions == 0 {
            return visit(self, whole);
        }
        let bounds = self.bounds_at(whole);
        self.count_through(bounds, is_reversed, |this, index| {
            this.for_elements(&whole.part(index), dimensions - 1, is_reversed, visit);
        });
    }
}
