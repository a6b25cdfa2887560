//! Splits a formula into words, numbers and symbols.

use super::{Parsed, error};
use crate::Span;

/// A symbol comes before its own prefixes.
const SYMBOLS: &[&str] = &[
    "<->", "<=>", "[]", "<>", "&&", "||", "->", "=>", "/\\", "\\/", "==", "!=", "/=", "<=", "=<",
    ">=", "!", "~", "&", "|", "^", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",",
    ".", ":", "#",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Quoted(String),
    Int(i64),
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    /// With its quotes, so that a quoted name never looks like an operator.
    pub text: &'a str,
    pub span: Span,
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '@')
}

pub(crate) fn is_plain_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

/// The last token is the end.
pub(super) fn tokenize(source: &str) -> Parsed<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    loop {
        rest = rest.trim_start();
        let start = source.len() - rest.len();
        let (kind, length) = first_token(rest, start)?;
        let is_end = kind == TokenKind::End;
        let (text, span) = (&rest[..length], start..start + length);
        tokens.push(Token { kind, text, span });
        if is_end {
            return Ok(tokens);
        }
        rest = &rest[length..];
    }
}

fn first_token(rest: &str, start: usize) -> Parsed<(TokenKind, usize)> {
    let Some(first) = rest.chars().next() else {
        return Ok((TokenKind::End, 0));
    };
    let word = &rest[..rest
        .find(|next| !continues_name(next))
        .unwrap_or(rest.len())];
    if starts_name(first) {
        return Ok((TokenKind::Word, word.len()));
    }
    if first.is_ascii_digit() {
        let Ok(value) = word.replace('_', "").parse() else {
            let message = format!("`{word}` is not a decimal number that fits in 64 bits");
            return error(start..start + word.len(), message);
        };
        return Ok((TokenKind::Int(value), word.len()));
    }
    if first == '\'' {
        return quoted(rest, start);
    }
    match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        Some(symbol) => Ok((TokenKind::Symbol, symbol.len())),
        None => error(
            start..start + first.len_utf8(),
            format!("unexpected character `{first}`"),
        ),
    }
}

fn quoted(rest: &str, start: usize) -> Parsed<(TokenKind, usize)> {
    let mut name = String::new();
    let mut characters = rest.char_indices().skip(1);
    while let Some((offset, character)) = characters.next() {
        match character {
            '\'' => return Ok((TokenKind::Quoted(name), offset + 1)),
            '\\' => name.extend(characters.next().map(|(_, escaped)| escaped)),
            _ => name.push(character),
        }
    }
    error(start..start + rest.len(), "this quote is never closed")
}
