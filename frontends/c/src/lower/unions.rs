//! Unions, in a memory without bytes. Members that hold their values alike share a variable. A write
//! to one of the others spoils the rest, and what is then read from those is not known.

use deadlock_model::{Access, Expr, MemoryOp, MemoryOrder, Op};

use super::Lowerer;
use super::code::{atom, equal};
use super::places::{Location, Lvalue};
use crate::sources::Outcome;
use crate::types::{Field, Kind};

/// A schedule shows it as it stands.
pub(super) const SPOILED: &str = "an unknown value";

impl Lowerer<'_> {
    pub(super) fn member(&mut self, mut whole: Lvalue, field: &Field) -> Lvalue {
        if let Kind::Struct(id) = whole.ty.kind
            && self.structs.is_union(&whole.ty)
        {
            // The first member may have its value from an initializer that does not name it.
            let is_used = |field: &Field| field.is_anonymous || self.input.is_member(field.name);
            let fields = self.structs.fields(id);
            let mut others = self.structs.stored_fields(id);
            others.retain(|other| {
                let mut twins = fields.iter().filter(|twin| twin.key == other.key);
                other.key != field.key && (other.key == fields[0].key || twins.any(is_used))
            });
            if !others.is_empty() {
                whole = self.shared(whole);
                let bare = Lvalue::new(whole.location.clone(), whole.ty.clone());
                let rival = |field: &Field| bare.clone().part(atom(field.key), &field.ty);
                whole.rivals.extend(others.iter().map(rival));
            }
        }
        whole.part(atom(field.key), &field.ty)
    }

    pub(super) fn spoil(&mut self, place: Lvalue) -> Outcome<()> {
        match place.location {
            _ if place.ty.is_aggregate() => {
                (self.parts(place)?.into_iter()).try_for_each(|(_, part)| self.spoil(part))
            }
            // Writes to two parts of one member must not race through what they spoil.
            Location::Memory(address) => {
                let store = MemoryOp::Store(Access::Atomic(MemoryOrder::Relaxed));
                self.code.memory(store, [address, atom(SPOILED)]);
                Ok(())
            }
            _ => self.store(place, atom(SPOILED)),
        }
    }

    pub(super) fn unless_spoiled(&mut self, value: Expr) -> Expr {
        let result = self.code.var();
        self.code.assign(result, value);
        self.code
            .when(equal(Expr::Var(result), atom(SPOILED)), |code| {
                let unknown = code.op(Op::Unmodelled, []);
                code.assign(result, unknown);
            });
        Expr::Var(result)
    }
}
