//! The binary operators on integers: their spelling, their primitives and their constant values.

use deadlock_model::{Prim, WordOp};

use crate::types::Integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
}

const SPELLINGS: [(&str, Operator); 16] = [
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("<<", Operator::ShiftLeft),
    (">>", Operator::ShiftRight),
    ("&", Operator::And),
    ("|", Operator::Or),
    ("^", Operator::Xor),
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
];

impl Operator {
    pub fn spelled(text: &str) -> Option<Self> {
        SPELLINGS
            .iter()
            .find(|entry| entry.0 == text)
            .map(|entry| entry.1)
    }

    pub fn spelling(self) -> &'static str {
        SPELLINGS[self as usize].0
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        self as usize >= Self::Equal as usize
    }

    /// The primitive that computes it in this type, short of cutting the result to size. For a
    /// comparison, the one that it is made from.
    pub fn primitive(self, ty: Integer) -> Prim {
        let (is_wide, is_word) = (ty.bits == 64, ty == Integer::SIZE);
        match self {
            Self::Add if is_wide => Prim::Word(WordOp::Add),
            Self::Subtract if is_wide => Prim::Word(WordOp::Subtract),
            Self::Divide if is_word => Prim::Word(WordOp::UnsignedQuotient),
            Self::Remainder if is_word => Prim::Word(WordOp::UnsignedRemainder),
            Self::ShiftRight if is_word => Prim::Word(WordOp::UnsignedShiftRight),
            Self::Multiply => Prim::Word(WordOp::Multiply),
            Self::ShiftLeft => Prim::Word(WordOp::ShiftLeft),
            Self::Add => Prim::Add,
            Self::Subtract => Prim::Subtract,
            Self::Divide => Prim::Quotient,
            Self::Remainder => Prim::Remainder,
            Self::ShiftRight => Prim::ShiftRight,
            Self::And => Prim::BitAnd,
            Self::Or => Prim::BitOr,
            Self::Xor => Prim::BitXor,
            Self::Equal | Self::NotEqual => Prim::Equal,
            Self::Less | Self::Greater | Self::LessOrEqual | Self::GreaterOrEqual => Prim::Less,
        }
    }

    /// `None` if the result is undefined.
    pub fn fold(self, a: i64, b: i64, ty: Integer) -> Option<i64> {
        let order = if ty.signed {
            a.cmp(&b)
        } else {
            a.cast_unsigned().cmp(&b.cast_unsigned())
        };
        if let Prim::Word(op) = self.primitive(ty) {
            return op.apply(a, b).map(|value| ty.wrap(value));
        }
        Some(ty.wrap(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::ShiftLeft => a.checked_shl(b.try_into().ok()?)?,
            Self::ShiftRight => a.checked_shr(b.try_into().ok()?)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Equal => order.is_eq().into(),
            Self::NotEqual => order.is_ne().into(),
            Self::Less => order.is_lt().into(),
            Self::Greater => order.is_gt().into(),
            Self::LessOrEqual => order.is_le().into(),
            Self::GreaterOrEqual => order.is_ge().into(),
        }))
    }
}
