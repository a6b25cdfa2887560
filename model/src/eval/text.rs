//! Text and bytes.

use super::Evaluator;
use crate::bounds::MAX_TEXT_BYTES;
use crate::{Kinds, Prim, Term, Value};

impl Evaluator<'_> {
    pub(super) fn text(&mut self, text: &str) -> Value {
        text.chars().rev().fold(Value::NIL, |tail, character| {
            let head = self.heap.int(character as i64);
            self.heap.make(Term::Cons(head, tail))
        })
    }

    /// Appends the characters of a nested list. `None` if a part is unknown or no text.
    fn flatten(&mut self, value: Value, text: &mut String, depth: u32) -> Option<()> {
        let value = self.resolve(value);
        match self.heap.term(value) {
            Term::Nil => {}
            Term::Int(code) => text.push(char::from_u32(u32::try_from(*code).ok()?)?),
            Term::Bytes(bytes) => text.extend(bytes.iter().map(|byte| char::from(*byte))),
            Term::Cons(..) => {
                let (items, rest) = self.known_items(value);
                for part in items.into_iter().chain([rest]) {
                    self.flatten(part, text, depth.checked_sub(1)?)?;
                }
            }
            _ => return None,
        }
        (text.len() <= MAX_TEXT_BYTES).then_some(())
    }

    fn as_text(&mut self, value: Value) -> Option<String> {
        match self.heap.term(value) {
            Term::Atom(name) => Some(name.to_string()),
            Term::Int(number) => Some(number.to_string()),
            _ => {
                let mut text = String::new();
                self.flatten(value, &mut text, 32).map(|()| text)
            }
        }
    }

    /// Whether a conversion is given a known value that it cannot take.
    pub(super) fn has_wrong_kind(&self, prim: Prim, operands: &[Value]) -> bool {
        let expected = match prim {
            Prim::IntToBytes => Kinds::INT,
            Prim::BytesConcat | Prim::ByteSize => Kinds::BYTES,
            Prim::ListToTuple => Kinds::LIST,
            _ => return false,
        };
        (operands.iter()).any(|operand| !Kinds::of(self.heap.term(*operand)).overlaps(expected))
    }

    pub(super) fn is_no_integer(&mut self, value: Value) -> bool {
        self.as_text(value).is_some_and(|text| {
            let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
            digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit())
        })
    }

    /// `None` if the result is not known.
    pub(super) fn convert(&mut self, prim: Prim, operands: &[Value]) -> Option<Value> {
        let term = match (prim, operands) {
            (Prim::ToText, [value]) => return self.as_text(*value).map(|text| self.text(&text)),
            (Prim::TextToAtom, [value]) => Term::Atom(self.as_text(*value)?.as_str().into()),
            (Prim::TextToInteger, [value]) => Term::Int(self.as_text(*value)?.parse().ok()?),
            (Prim::SignedText, [value]) => {
                let text = format!("{:+}", self.heap.as_int(*value)?).replace('+', " ");
                Term::Bytes(text.as_bytes().into())
            }
            (Prim::TextToBytes, [value]) => {
                let bytes: Option<Vec<u8>> = self
                    .as_text(*value)?
                    .chars()
                    .map(|c| u8::try_from(c).ok())
                    .collect();
                Term::Bytes(bytes?.into())
            }
            (Prim::ByteSize, [value]) => Term::Int(self.as_bytes(*value)?.len() as i64),
            (Prim::IntToBytes, [number, bits]) => {
                let bits = self
                    .heap
                    .as_int(*bits)
                    .filter(|bits| (0..=64).contains(bits) && bits % 8 == 0)?;
                Term::Bytes(
                    self.heap.as_int(*number)?.to_be_bytes()[8 - bits as usize / 8..].into(),
                )
            }
            (Prim::BytesConcat, parts) => {
                let parts: Option<Vec<&[u8]>> =
                    parts.iter().map(|part| self.as_bytes(*part)).collect();
                Term::Bytes(
                    Some(parts?.concat())
                        .filter(|bytes| bytes.len() <= MAX_TEXT_BYTES)?
                        .into(),
                )
            }
            _ => return None,
        };
        Some(self.heap.make(term))
    }

    fn as_bytes(&self, value: Value) -> Option<&[u8]> {
        match self.heap.term(value) {
            Term::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }
}
