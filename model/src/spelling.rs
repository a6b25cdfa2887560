//! What is known of a name that is computed from text.

use crate::{Foreign, Heap, Prim, Symbol, Term, Value};

impl Heap {
    /// An atom's text, or the known start of one that is being spelled. `None` for any other value.
    pub fn spelling(&self, name: Value) -> Option<String> {
        let mut text = String::new();
        match self.term(name) {
            Term::Atom(name) => text.push_str(name),
            Term::Unknown(Symbol::Applied(Prim::TextToAtom, parts)) => {
                _ = self.spell(parts[0], &mut text)
            }
            _ => return None,
        }
        Some(text)
    }

    /// Adds the known start of a text, and gives whether that is all of it.
    fn spell(&self, mut value: Value, text: &mut String) -> bool {
        while let Term::Cons(head, tail) = *self.term(value) {
            if !self.spell(head, text) {
                return false;
            }
            value = tail;
        }
        match self.term(value) {
            Term::Nil => {}
            Term::Int(code) => text.extend(u32::try_from(*code).ok().and_then(char::from_u32)),
            Term::Bytes(bytes) => text.extend(bytes.iter().map(|byte| char::from(*byte))),
            Term::Unknown(Symbol::Applied(Prim::BytesConcat, parts)) => {
                return parts.iter().all(|part| self.spell(*part, text));
            }
            _ => return false,
        }
        true
    }

    /// Whether the value is computed from a hash, so that different inputs can give the same.
    pub fn is_hashed(&self, value: Value, foreign: &Foreign) -> bool {
        let term = self.term(value);
        let is_hash = |value: &Value| {
            self.as_atom(*value)
                .is_some_and(|name| foreign.hashes.contains(&name))
        };
        matches!(term, Term::Unknown(Symbol::Result(parts)) if parts.get(1).is_some_and(is_hash))
            || (self.has_unknown(value)
                && term
                    .children()
                    .iter()
                    .any(|child| self.is_hashed(*child, foreign)))
    }
}
