//! Spells tokens as the text that tree-sitter parses.
//!
//! Its grammar does not know which names are types, and so has to guess at `(a) * b`. It also lacks
//! `typeof` and `_Atomic(T)`. The skeleton leaves nothing to guess: where it matters a type is
//! spelled `int` and a value `0`. Nodes are mapped back to tokens for what they really say.

use std::ops::Range;

use deadlock_model::Name;
use rustc_hash::FxHashSet;

use super::Extent;
use crate::library;
use crate::preprocess::lexer::{Token, TokenKind, closing};
use crate::sources::{Outcome, refuse};

/// Attributes that make code run which no call names, or that change what a type means.
const ACTIVE_ATTRIBUTES: [&str; 6] = [
    "cleanup",
    "constructor",
    "destructor",
    "alias",
    "mode",
    "vector_size",
];

enum Role {
    Keyword(&'static str),
    /// It says nothing about what the program does.
    Hint,
    /// The same, for it and the parentheses after it.
    HintWithOperand,
    /// With the parentheses after it, it names a type.
    TypeOperator,
    Assembly,
    Name,
}

fn role(word: &'static str) -> Role {
    match word {
        "break" | "case" | "char" | "const" | "continue" | "default" | "do" | "double" | "else"
        | "enum" | "extern" | "float" | "for" | "goto" | "if" | "int" | "long" | "return"
        | "short" | "signed" | "sizeof" | "static" | "struct" | "switch" | "typedef" | "union"
        | "unsigned" | "void" | "volatile" | "while" | "_Generic" => Role::Keyword(word),
        "_Bool" | "__auto_type" | "__int128" => Role::Keyword("int"),
        "__const" | "__volatile" | "__volatile__" => Role::Keyword("const"),
        "_Thread_local" | "thread_local" | "__thread" => Role::Keyword("static"),
        "_Alignof" | "alignof" | "__alignof__" => Role::Keyword("alignof"),
        "offsetof" | "__builtin_offsetof" => Role::Keyword("offsetof"),
        "auto" | "register" | "inline" | "__inline" | "__inline__" | "restrict" | "__restrict"
        | "__restrict__" | "_Noreturn" | "noreturn" | "__extension__" => Role::Hint,
        "__attribute__" | "__attribute" | "_Alignas" | "alignas" | "_Pragma" => {
            Role::HintWithOperand
        }
        "typeof" | "__typeof" | "__typeof__" | "_Atomic" => Role::TypeOperator,
        "asm" | "__asm" | "__asm__" => Role::Assembly,
        _ => Role::Name,
    }
}

pub(super) fn is_assembly(token: &Token) -> bool {
    matches!(role(token.text.as_str()), Role::Assembly)
}

#[derive(Default)]
pub(super) struct Skeleton {
    pub text: String,
    /// For each byte of the text, the tokens that it stands for.
    origins: Vec<Extent>,
}

impl Skeleton {
    pub fn push(&mut self, spelling: &str, origin: Extent) {
        self.text.push_str(spelling);
        self.text.push(' ');
        self.origins.resize(self.text.len(), origin);
    }

    pub fn extent(&self, bytes: Range<usize>) -> Extent {
        let at = |offset: usize| self.origins[offset.min(self.origins.len() - 1)];
        Extent {
            first: at(bytes.start).first,
            last: at(bytes.end.saturating_sub(1).max(bytes.start)).last,
        }
    }

    pub fn add(
        &mut self,
        tokens: &[Token],
        range: Range<usize>,
        typedefs: &FxHashSet<Name>,
    ) -> Outcome<()> {
        let tokens = &tokens[..range.end];
        let mut first = range.start;
        while let Some(token) = tokens.get(first) {
            let (mut last, text) = (first, token.text.as_str());
            let group_end = |open: usize| match closing(tokens, open) {
                Some(close) => Ok(close),
                None => refuse(
                    token.span,
                    format!("`{text}` needs an operand in parentheses"),
                ),
            };
            let spelling = match token.kind {
                TokenKind::Number | TokenKind::Character => "0",
                TokenKind::Text => {
                    let is_text = |token: &&Token| token.kind == TokenKind::Text;
                    last += tokens[first + 1..].iter().take_while(is_text).count();
                    "0"
                }
                TokenKind::Sign if text.starts_with(['#', '\\', '"', '\'']) => {
                    return refuse(token.span, format!("syntax error: a stray `{text}`"));
                }
                TokenKind::Sign => text,
                TokenKind::Word => match role(text) {
                    Role::Keyword(spelling) => spelling,
                    Role::Hint => "",
                    Role::HintWithOperand => {
                        last = group_end(first + 1)?;
                        refuse_active_attribute(&tokens[first..last])?;
                        ""
                    }
                    Role::TypeOperator if !is_at(tokens, first + 1, &["("]) => "const",
                    Role::TypeOperator => {
                        last = group_end(first + 1)?;
                        "int"
                    }
                    Role::Assembly => {
                        let words = tokens[first..]
                            .iter()
                            .take_while(|token| token.kind == TokenKind::Word);
                        last = group_end(first + words.count())?;
                        "0"
                    }
                    Role::Name => self.name(tokens, first, typedefs),
                },
            };
            if !spelling.is_empty() {
                self.push(spelling, Extent { first, last });
            }
            first = last + 1;
        }
        Ok(())
    }

    fn name(&self, tokens: &[Token], index: usize, typedefs: &FxHashSet<Name>) -> &'static str {
        let Some(before) = self.text.strip_suffix("( ") else {
            return "x";
        };
        let name = tokens[index].text;
        let is_type = typedefs.contains(&name) || library::type_named(&name).is_some();
        // After a name or one of these keywords, a parenthesis opens no cast.
        let may_be_cast = !["x ", "if ", "while ", "for "]
            .iter()
            .any(|text| before.ends_with(text));
        match is_type {
            true if may_be_cast && !is_at(tokens, index + 1, &["->", "."]) => "int",
            false if is_at(tokens, index + 1, &[")", "[", "("]) => "0",
            _ => "x",
        }
    }
}

fn is_at(tokens: &[Token], index: usize, texts: &[&str]) -> bool {
    tokens
        .get(index)
        .is_some_and(|token| texts.contains(&token.text.as_str()))
}

fn refuse_active_attribute(tokens: &[Token]) -> Outcome<()> {
    let is_active = |token: &&Token| ACTIVE_ATTRIBUTES.contains(&token.text.trim_matches('_'));
    match tokens.iter().find(is_active) {
        Some(token) => refuse(
            token.span,
            format!("the attribute `{}` is not supported", token.text),
        ),
        None => Ok(()),
    }
}

/// The names that a `typedef` declares anywhere.
pub(super) fn typedef_names(tokens: &[Token]) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    for start in (0..tokens.len()).filter(|index| tokens[*index].is("typedef")) {
        let (mut index, mut latest) = (start + 1, None);
        while let Some(token) = tokens.get(index).filter(|token| !token.is("typedef")) {
            match token.text.as_str() {
                "," => names.extend(latest.take()),
                ";" => break,
                "(" if is_at(tokens, index + 1, &["*"]) => {}
                "(" | "[" | "{" => index = closing(tokens, index).unwrap_or(tokens.len()),
                word if token.kind == TokenKind::Word && matches!(role(word), Role::Name) => {
                    latest = Some(token.text);
                }
                _ => {}
            }
            index += 1;
        }
        names.extend(latest);
    }
    names
}
