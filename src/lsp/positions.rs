//! Between byte offsets and the protocol's positions.

use std::ops::Range;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Position};

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Utf8, Self::Utf16, Self::Utf32];
        all.into_iter().find(|encoding| encoding.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// A text with the starts of its lines. Unlike in the `line-index` crate, a lone CR ends a line
/// too, as the protocol demands.
pub struct Lines {
    pub text: Arc<str>,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl Lines {
    pub fn new(text: Arc<str>, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&index: &usize| {
            bytes[index] == b'\n' || (bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n'))
        };
        let ends = (0..bytes.len()).filter(ends_line).map(|index| index + 1);
        Self {
            starts: std::iter::once(0).chain(ends).collect(),
            text,
            encoding,
        }
    }

    /// The bytes of a line with its ending. A line past the last is empty.
    pub fn line(&self, line: u32) -> Range<usize> {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        start(line as usize)..start(line as usize + 1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let before = self.text[self.starts[line]..offset].chars();
        let column: usize = before.map(|character| self.encoding.width(character)).sum();
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let bytes = self.line(position.line);
        let line = self.text[bytes.clone()].trim_end_matches(['\r', '\n']);
        let mut column = 0;
        let found = line.char_indices().find(|(_, character)| {
            column += self.encoding.width(*character);
            column > position.character as usize
        });
        bytes.start + found.map_or(line.len(), |(index, _)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_every_line_ending_and_clamps() {
        let lines = Lines::new("a\r\nb\r😀c\n".into(), Encoding::Utf16);
        assert_eq!(lines.position(9), Position::new(2, 2));
        for (line, column, offset) in [(0, 9, 1), (2, 1, 5), (2, 2, 9), (u32::MAX, 0, 11)] {
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
    }
}
