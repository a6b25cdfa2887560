//! What the grammar sees of a piece of text. Two pieces of one shape have the same tree.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::grammar;

/// The text with one byte for each name, whole number and run of blanks.
#[derive(Default)]
pub(super) struct Shape {
    pub bytes: Vec<u8>,
    /// Where each byte starts in the text, and last the text's length.
    pub starts: Vec<u32>,
}

fn is_keyword(word: &[u8]) -> bool {
    static KEYWORDS: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
        let language = grammar::language();
        let tokens = (0..language.node_kind_count() as u16)
            .filter(|id| !language.node_kind_is_named(*id))
            .filter_map(|id| language.node_kind_for_id(id));
        tokens.map(|own| own.as_bytes().to_vec()).collect()
    });
    KEYWORDS.contains(word)
}

impl Shape {
    /// Escapes and triple quotes are the places where more matters than a shape has.
    pub fn fits(text: &str) -> bool {
        let has_triple_quotes = text.contains('"') && text.contains(r#"""""#);
        !text.contains('\\') && !has_triple_quotes
    }

    pub fn read(&mut self, text: &str) {
        let is_in_word = |own: &u8| own.is_ascii_alphanumeric() || *own == b'_';
        self.bytes.clear();
        self.starts.clear();
        let mut at = 0;
        while let rest @ [first, ..] = &text.as_bytes()[at..] {
            let (length, sign) = match first {
                b' ' | b'\t' => (run(rest, |own| matches!(own, b' ' | b'\t')), Some(b' ')),
                b'A'..=b'Z' | b'_' => (run(rest, is_in_word), Some(b'A')),
                b'a'..=b'z' => {
                    let word = &rest[..run(rest, is_in_word)];
                    (word.len(), (!is_keyword(word)).then_some(b'a'))
                }
                b'0'..=b'9' => {
                    let length = run(rest, |own| is_in_word(own) || matches!(own, b'#' | b'.'));
                    let is_whole = rest[..length].iter().all(u8::is_ascii_digit);
                    (length, is_whole.then_some(b'0'))
                }
                // A character or a sigil.
                b'$' | b'~' => (rest.len().min(2), None),
                _ => (1, None),
            };
            let kept = if sign.is_some() { 1 } else { length };
            for (offset, byte) in (at..).zip(&rest[..kept]) {
                let blurred = if byte.is_ascii_digit() { b'0' } else { *byte };
                self.bytes.push(sign.unwrap_or(blurred));
                self.starts.push(offset as u32);
            }
            at += length;
        }
        self.starts.push(at as u32);
    }
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|own| belongs(own)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(text: &str) -> String {
        let mut shape = Shape::default();
        shape.read(text);
        String::from_utf8(shape.bytes).unwrap()
    }

    #[test]
    fn names_numbers_and_blanks_go_and_keywords_stay() {
        assert_eq!(shape("go(Pid,  12) when _X"), "a(A, 0) when A");
        for kept in ["maybe", "andalso", "spec", "<<A/unit:0>>", "$aor", "0#_f"] {
            assert_eq!(shape(kept), kept);
        }
    }
}
