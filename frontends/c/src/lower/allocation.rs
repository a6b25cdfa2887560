//! The heap, and the library functions that count in bytes.

use deadlock_model::{Access, Expr, MemoryOp, Prim};

use super::code::{address, as_int, atom, int, is_nonzero, prim};
use super::places::Lvalue;
use super::unset::DefaultValue;
use super::{Lowerer, Value};
use crate::bounds::MAX_COPIED;
use crate::library::Builtin;
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Extent, Operand};
use crate::types::{Integer, Kind, Type};

fn measured(size: &Expression) -> Option<&Operand> {
    match &*size.kind {
        ExpressionKind::SizeOf(operand) => Some(operand),
        ExpressionKind::Binary(_, left, right) => measured(left).or_else(|| measured(right)),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// The size is the product of the factors.
    fn size(&mut self, factors: &'a [Expression]) -> Outcome<Value> {
        let was_sizing = std::mem::replace(&mut self.body.is_sizing, true);
        let mut factors = factors.iter();
        let mut size = Value::new(int(1), Integer::SIZE);
        if let Some(first) = factors.next() {
            size.expr = self.value_as(first, &size.ty)?;
        }
        for factor in factors {
            let factor = self.value(factor)?;
            size = self.binary(Operator::Multiply, size, factor)?;
        }
        self.body.is_sizing = was_sizing;
        Ok(size)
    }

    fn element_size(&self, element: &Type) -> Outcome<i64> {
        match self.structs.layout(element) {
            Some(layout) => Ok(layout.size.cast_signed().max(1)),
            None => self.refuse("the type of this memory is not known"),
        }
    }

    /// Memory gets its type when it is allocated: from the pointer that takes it, or from a `sizeof`.
    pub(super) fn allocate(
        &mut self,
        factors: &'a [Expression],
        filling: DefaultValue,
        at: Extent,
        wanted: Option<&Type>,
    ) -> Outcome<Value> {
        let pointee = wanted.and_then(Type::pointee).filter(|ty| !ty.is_void());
        let element = match (pointee, factors.iter().find_map(measured)) {
            (Some(ty), _) => ty.clone(),
            (None, Some(operand)) => self.operand_type(operand)?,
            (None, None) => {
                return self.refuse(
                    "the type of this memory is not known: cast the result, or use `sizeof`",
                );
            }
        };
        let size = self.size(factors)?;
        self.locate(at);
        let each = Value::new(int(self.element_size(&element)?), Integer::LONG);
        let count = self
            .binary(Operator::Divide, Value::new(size.expr, Integer::LONG), each)?
            .expr;
        let is_open_ended = matches!(element.kind, Kind::Struct(id)
            if matches!(self.structs.fields(id).last().map(|field| &field.ty.kind), Some(Kind::Array(_, None))));
        let is_single =
            is_open_ended || (as_int(&count) == Some(1) && matches!(element.kind, Kind::Struct(_)));
        let contents = match as_int(&count).map(u32::try_from) {
            Some(Ok(0)) if size_is_typed(factors) => {
                return self.refuse("this allocates less than one object of its type");
            }
            _ if is_single => self.filled(&element, filling)?,
            Some(Ok(length)) => self.filled(
                &Kind::Array(element.clone().into(), Some(length)).into(),
                filling,
            )?,
            _ => self.filled_array(&element, prim(Prim::Subtract, [count, int(1)]), filling)?,
        };
        self.note_pointer(None);
        let name = format!("heap@{}", self.sources.line(self.code.span));
        // Its name is a block that is never freed, or a later allocation would revive old pointers.
        let serial = (self.code).memory(MemoryOp::Allocate, [int(at.first as i64)]);
        let block = self.code.memory(MemoryOp::Allocate, [serial]);
        let whole = address(block, atom(name));
        self.code.memory(
            MemoryOp::Store(Access::Exclusive),
            [whole.clone(), contents],
        );
        let pointer = if is_single {
            whole
        } else {
            address(whole, int(0))
        };
        Ok(Value::new(pointer, Type::void_pointer()))
    }

    pub(super) fn free(&mut self, pointer: &'a Expression, at: Extent) -> Outcome<()> {
        let pointer = self.value_as(pointer, &Type::void_pointer())?;
        self.locate(at);
        let pointer = self.code.share(pointer);
        self.code.when(is_nonzero(pointer.clone()), |code| {
            code.memory(MemoryOp::Free, [pointer])
        });
        Ok(())
    }

    /// `memset` with zero and `memcpy`, on a constant number of whole objects.
    pub(super) fn fill(
        &mut self,
        builtin: Builtin,
        arguments: &'a [Expression],
        at: Extent,
    ) -> Outcome<Value> {
        let mut target = self.value(&arguments[0])?;
        target.expr = self.code.share(target.expr);
        let mut source = self.value(&arguments[1])?;
        source.expr = self.code.share(source.expr);
        let size = self.size(&arguments[2..])?;
        self.locate(at);
        let element = self.dereference(target.clone())?.ty;
        for pointer in [&target, &source] {
            if pointer.ty.pointee().is_some() && !self.is_private(&pointer.expr) {
                self.untranslatable("`memset` or `memcpy` on memory that may be shared")?;
            }
        }
        let each = self.element_size(&element)?;
        let scalars = self
            .structs
            .layout(&element)
            .map_or(1, |layout| layout.scalars.max(1));
        let count = as_int(&size.expr)
            .filter(|size| size % each == 0)
            .map(|size| size / each);
        let Some(count) = count.filter(|count| count.cast_unsigned() <= MAX_COPIED / scalars)
        else {
            return self.refuse(format!("the size must be that of whole objects, constant, and of at most {MAX_COPIED} scalars"));
        };
        match builtin {
            Builtin::Memset if source.expr != int(0) => {
                return self.refuse("`memset` is supported only with 0");
            }
            Builtin::Memcpy if !source.ty.pointee().is_some_and(|ty| ty.is_like(&element)) => {
                return self.refuse("`memcpy` is supported only between objects of one type");
            }
            _ => {}
        }
        for index in 0..count {
            let vars = self.code.vars_in_use();
            let value: Expr = match builtin {
                Builtin::Memset => int(0),
                _ => self
                    .nth(&source, index)
                    .and_then(|place| self.load(place))?,
            };
            self.nth(&target, index)
                .and_then(|place| self.store(place, value))?;
            self.code.release_vars(vars);
        }
        Ok(Value::new(target.expr, Type::void_pointer()))
    }

    fn nth(&mut self, pointer: &Value, index: i64) -> Outcome<Lvalue> {
        let pointer = self.binary(Operator::Add, pointer.clone(), Value::int(index))?;
        self.dereference(pointer)
    }
}

/// As in `malloc(sizeof(pointer))`, where `sizeof(*pointer)` was meant.
fn size_is_typed(factors: &[Expression]) -> bool {
    matches!(factors, [only] if matches!(*only.kind, ExpressionKind::SizeOf(_)))
}
