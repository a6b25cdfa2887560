//! The pure primitives of expressions.

use serde::{Deserialize, Serialize};

/// Library models call a primitive by its name in snake case. Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Prim {
    Add,
    Subtract,
    Multiply,
    /// Division with a fractional result.
    Divide,
    Quotient,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    /// Exact equality.
    Equal,
    /// Equality under which 1 equals 1.0.
    Equivalent,
    /// `(a, b)`: `a` sorts before `b` in the total order of values.
    Less,
    Not,
    /// Evaluates its second operand only if the first is `true`.
    And,
    /// Evaluates its second operand only if the first is `false`.
    Or,
    IsAtom,
    IsInteger,
    IsFloat,
    IsNumber,
    IsList,
    IsTuple,
    IsMap,
    IsBytes,
    IsProcess,
    IsReference,
    /// `(value)` or `(value, arity)`.
    IsFunction,
    /// `(value, tag, size)`: a tuple of that size which starts with that tag.
    IsRecord,
    /// Whether nothing is known of the value's shape, so that matching it would only branch.
    IsUnknown,
    /// `(position, tuple)`.
    Element,
    /// `(position, tuple, value)`.
    SetElement,
    /// `(record, tag, size, position)`. An unknown is taken to be such a record.
    Field,
    /// `(record, tag, size, position, value, position, value...)`: a changed copy.
    SetFields,
    TupleSize,
    TupleToList,
    ListToTuple,
    Head,
    Tail,
    Length,
    /// `(list, list)`.
    Append,
    /// `(key, map)`.
    MapGet,
    /// `(key, map)`.
    MapHas,
    /// `(key, value, map)`. With one more operand before the map, a missing key is a fault.
    MapPut,
    /// `(key, map)`.
    MapRemove,
    /// `(map, map)`: the second wins.
    MapMerge,
    /// A list of `{key, value}`.
    MapToList,
    MapSize,
    /// `(bytes...)`.
    BytesConcat,
    /// `(integer, bits)`, big-endian.
    IntToBytes,
    ByteSize,
    /// An atom, an integer, bytes or a nested list of characters, as a flat list of characters.
    ToText,
    TextToAtom,
    TextToBytes,
    TextToInteger,
    /// The running process.
    Myself,
    /// `(process)`: the name of the machine that it runs on. The model has one.
    Host,
    /// `(module, name)`: a function value that is looked up when it is called, by its arity.
    FunctionNamed,
    /// `(module, name, arity)`: whether the program exports that function.
    IsExported,
    /// `(name, values...)`: an unknown that is the same whenever the operands are.
    Opaque,
    /// `(name, lowest, highest)`: an integer that is fixed for a whole run, such as the release
    /// of the runtime. A finding says which of its values it needs.
    Setting,
    /// `(condition, a, b)`: evaluates only the one that it gives.
    Choose,
    /// The remainder with the sign of the divisor.
    Modulo,
    Power,
    /// `(value, lowest, highest)`: the value. It is a fault if it is known to lie outside, and an
    /// input is taken to lie inside.
    Within,
    /// `(value, lowest, highest)`: the value. An unknown is tried with the first few of the range.
    OneOf,
    /// `(address, key)`: the address of that component. With the empty list as the address, that
    /// of the block with this name, which lasts for the whole run.
    Address,
    /// `(key, composite)`: a field or an element, which is unknown if it was never set.
    Component,
    /// `(key, value, composite)`: a changed copy.
    WithComponent,
    /// `(lowest, highest, array)`.
    Slice,
    /// `(lowest, part, array)`: a copy with the part's elements from that index on.
    WithSlice,
    /// `(bytes)`: the integer that they spell between blanks. Other known bytes are a fault.
    ParseInteger,
    /// `(composite, composite)`: whether their parts are equal. The bounds of arrays do not count.
    Alike,
    /// `(array, array)`.
    Concatenate,
    /// `(value, bits, signed)`: an integer cut to that width, where 64 bits are always signed. Any
    /// other value stays as it is.
    Wrap,
    /// `(address, count)`: the address of the element that many further on in the same array.
    Advance,
    /// `(address, address)`: how many elements the first lies after the second, in one array.
    /// Otherwise it has only the sign of their order.
    Distance,
    /// `(value)`: whether it is the atom [`crate::UNSET`], which an unknown never is.
    IsUnset,
    /// `(a, b)`: arithmetic on 64 bits.
    #[strum(disabled)]
    Word(WordOp),
    /// `(array)`: the list of its elements.
    Elements,
    /// `(number)`: a fault if it is the result of arithmetic that has overflowed 64 bits.
    Fitting,
    /// `(value)`: as [`Prim::IsUnknown`], where that lets the value pass a check.
    IsExcused,
    /// `(value, lowest, highest)`: the value. For a number outside, the model may not hold.
    Trusted,
    /// `(integer)`: its digits as bytes, after a minus or a blank.
    SignedText,
    /// `(number)`: the nearest integer, and of two the one further from zero.
    Round,
    /// `(address, key)`: the address of a composite that has this one as its part with that key.
    Container,
}

/// An operation that never overflows. An unsigned word is the integer with the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WordOp {
    Add,
    Subtract,
    Multiply,
    ShiftLeft,
    UnsignedShiftRight,
    UnsignedQuotient,
    UnsignedRemainder,
    /// -1, 0 or 1.
    UnsignedCompare,
}

impl WordOp {
    /// `None` for a division by zero, or a shift by more than the word holds.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let (a, b) = (a.cast_unsigned(), b.cast_unsigned());
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::ShiftLeft => a.checked_shl(b.try_into().ok()?)?,
            Self::UnsignedShiftRight => a.checked_shr(b.try_into().ok()?)?,
            Self::UnsignedQuotient => a.checked_div(b)?,
            Self::UnsignedRemainder => a.checked_rem(b)?,
            Self::UnsignedCompare => return Some(a.cmp(&b) as i64),
        };
        Some(result.cast_signed())
    }
}
