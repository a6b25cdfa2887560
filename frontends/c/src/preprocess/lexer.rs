//! Cuts text into preprocessing tokens.

use std::borrow::Cow;

use deadlock_model::{Name, Span};

use crate::sources::{Outcome, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Number,
    Character,
    Text,
    /// A punctuator, or a character that C has no use for.
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub text: Name,
    /// For a token from the body of a macro, the use of the macro.
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It was met inside the macro of its own name, and so never expands.
    pub is_final: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

/// The tokens as one line of source.
pub(crate) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

/// The index of the bracket that closes the one at `open`.
pub(crate) fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        match token.text.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 1 => return Some(index),
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ if depth == 0 => return None,
            _ => {}
        }
    }
    None
}

/// `origin` says where the text starts.
pub(crate) fn lex(source: &str, origin: Span) -> Outcome<Vec<Token>> {
    let (text, splices) = without_splices(source);
    let place = |offset: usize| {
        let passed = splices.partition_point(|(at, _)| *at <= offset);
        let removed = passed.checked_sub(1).map_or(0, |last| splices[last].1);
        origin.start + (offset + removed) as u32
    };
    let span = |start: usize, end: usize| Span {
        file: origin.file,
        start: place(start),
        end: place(end - 1) + 1,
    };
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut start, mut starts_line, mut follows_space) = (0, true, false);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let blank = if first.is_whitespace() {
            starts_line |= first == '\n';
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            match comment.find("*/") {
                Some(length) => length + 4,
                None => return refuse(span(start, start + 2), "this comment never ends"),
            }
        } else {
            0
        };
        if blank > 0 {
            (start, follows_space) = (start + blank, true);
            continue;
        }
        let (kind, length) = measure(rest, first);
        tokens.push(Token {
            kind,
            text: rest[..length].into(),
            span: span(start, start + length),
            starts_line,
            follows_space,
            is_final: false,
        });
        (start, starts_line, follows_space) = (start + length, false, false);
    }
    Ok(tokens)
}

/// Joins the lines that end in a backslash. Gives each joint with the bytes removed up to there.
fn without_splices(source: &str) -> (Cow<'_, str>, Vec<(usize, usize)>) {
    if !source.contains('\\') {
        return (source.into(), Vec::new());
    }
    let (mut text, mut splices, mut removed) = (String::new(), Vec::new(), 0);
    for line in source.split_inclusive('\n') {
        let joined = (line.strip_suffix("\\\n")).or_else(|| line.strip_suffix("\\\r\n"));
        text.push_str(joined.unwrap_or(line));
        if let Some(joined) = joined {
            removed += line.len() - joined.len();
            splices.push((text.len(), removed));
        }
    }
    (text.into(), splices)
}

fn measure(text: &str, first: char) -> (TokenKind, usize) {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let bytes = text.as_bytes();
    if first.is_ascii_digit() || (first == '.' && bytes.get(1).is_some_and(u8::is_ascii_digit)) {
        let continues = |pair: &[u8]| match pair[1] {
            b'+' | b'-' => b"eEpP".contains(&pair[0]),
            next => next.is_ascii_alphanumeric() || next == b'.' || next == b'_',
        };
        let more = bytes.windows(2).take_while(|pair| continues(pair)).count();
        return (TokenKind::Number, 1 + more);
    }
    if is_in_word(first) {
        let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        return (TokenKind::Word, length);
    }
    let length = match bytes {
        [quote @ (b'"' | b'\''), ..] => match quoted_length(bytes) {
            Some(length) if *quote == b'"' => return (TokenKind::Text, length),
            Some(length) => return (TokenKind::Character, length),
            // Skipped groups and `#error` lines may hold a lone quote.
            None => 1,
        },
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [a, b, ..] if a == b && b"+-<>&|#".contains(a) => 2,
        [a, b'=', ..] if b"+-*/%&|^<>=!".contains(a) => 2,
        _ => first.len_utf8(),
    };
    (TokenKind::Sign, length)
}

fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match *bytes.get(index)? {
            b'\n' => return None,
            b'\\' => index += 2,
            byte if byte == bytes[0] => return Some(index + 1),
            _ => index += 1,
        }
    }
}
