//! The value of the expression after `#if`, once its macros are expanded.

use deadlock_model::Span;

use super::lexer::{Token, TokenKind};
use crate::bounds::MAX_DEPTH;
use crate::operator::Operator;
use crate::sources::{Outcome, refuse};
use crate::types::Integer;
use crate::{library, literals};

/// No value stands for a division by zero, which counts only if the result depends on it.
type Number = (Option<i64>, Integer);

const LEVELS: [&[&str]; 11] = [
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(super) fn holds(tokens: &[Token], span: Span) -> Outcome<bool> {
    let mut reader = Reader { tokens, span };
    match reader.expression(0, 0)? {
        _ if !reader.tokens.is_empty() => reader.malformed(),
        (Some(value), _) => Ok(value != 0),
        (None, _) => refuse(span, "this condition divides by zero or shifts too far"),
    }
}

struct Reader<'a> {
    tokens: &'a [Token],
    span: Span,
}

impl Reader<'_> {
    fn malformed<T>(&self) -> Outcome<T> {
        refuse(self.span, "this condition is not a constant expression")
    }

    fn expect(&mut self, text: &str) -> Outcome<()> {
        match self.tokens.split_off_first() {
            Some(token) if token.is(text) => Ok(()),
            _ => self.malformed(),
        }
    }

    fn expression(&mut self, lowest: usize, depth: usize) -> Outcome<Number> {
        let mut left = self.operand(depth)?;
        while let Some(sign) = self.tokens.first().map(|token| token.text.as_str()) {
            let level = LEVELS.iter().position(|signs| signs.contains(&sign));
            let Some(level) = level.filter(|level| *level >= lowest) else {
                break;
            };
            self.expect(sign)?;
            let right = self.expression(if sign == "?" { 0 } else { level + 1 }, depth + 1)?;
            left = if sign == "?" {
                self.expect(":")?;
                let other = self.expression(0, depth + 1)?;
                let chosen = left
                    .0
                    .and_then(|number| if number != 0 { right.0 } else { other.0 });
                (chosen, right.1.common(other.1))
            } else if let Some(operator) = Operator::spelled(sign) {
                let ty = if operator.is_shift() {
                    left.1
                } else {
                    left.1.common(right.1)
                };
                let value = left
                    .0
                    .zip(right.0)
                    .and_then(|(a, b)| operator.fold(a, b, ty));
                (
                    value,
                    if operator.is_comparison() {
                        Integer::LONG
                    } else {
                        ty
                    },
                )
            } else {
                let is_settled = left.0.is_none_or(|number| (number != 0) == (sign == "||"));
                let deciding = if is_settled { left.0 } else { right.0 };
                (deciding.map(|number| (number != 0).into()), Integer::LONG)
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Outcome<Number> {
        if depth > MAX_DEPTH {
            return refuse(self.span, "this condition is nested too deeply");
        }
        let Some(token) = self.tokens.split_off_first() else {
            return self.malformed();
        };
        let value = match (token.kind, token.text.as_str()) {
            (_, "(") => {
                let inner = self.expression(0, depth + 1)?;
                return self.expect(")").map(|()| inner);
            }
            (_, sign @ ("!" | "-" | "~" | "+")) => {
                let (value, ty) = self.operand(depth + 1)?;
                return Ok(match sign {
                    "!" => (value.map(|number| (number == 0).into()), Integer::LONG),
                    "-" => (value.map(i64::wrapping_neg), ty),
                    "~" => (value.map(|number| !number), ty),
                    _ => (value, ty),
                });
            }
            (TokenKind::Number, text) => literals::integer(text)
                .map(|(value, _)| (value, value >= 0 && !text.contains(['u', 'U']))),
            (TokenKind::Character, text) => literals::character(text).map(|value| (value, true)),
            (TokenKind::Word, name) => {
                Ok(library::constant(name).map_or((0, true), |(value, ty)| (value, ty.signed)))
            }
            _ => return self.malformed(),
        };
        let (value, signed) = value.or_else(|reason| refuse(self.span, reason))?;
        Ok((Some(value), Integer { bits: 64, signed }))
    }
}
