//! The spellings of operators, and whether a letter such as `X` is an operator or a variable.
//!
//! A letter is an operator only if an operand follows it, so the tokens are read from right to left.

use super::lexer::{Token, TokenKind};
use crate::formula::{Binary, Unary};
use crate::{Arithmetic, Comparison};

fn unary(text: &str) -> Option<Unary> {
    Some(match text {
        "!" | "~" | "not" => Unary::Not,
        "X" | "next" => Unary::Next,
        "F" | "<>" | "eventually" => Unary::Eventually,
        "G" | "[]" | "always" => Unary::Always,
        _ => return None,
    })
}

pub(super) fn binary(text: &str) -> Option<Binary> {
    Some(match text {
        "&&" | "&" | "/\\" | "and" => Binary::And,
        "||" | "|" | "\\/" | "or" => Binary::Or,
        "^" | "xor" => Binary::Xor,
        "->" | "=>" | "implies" => Binary::Implies,
        "<->" | "<=>" | "equivalent" => Binary::Equivalent,
        "U" | "until" | "stronguntil" => Binary::Until,
        "W" | "weakuntil" => Binary::WeakUntil,
        "R" | "V" | "release" => Binary::Release,
        "M" => Binary::StrongRelease,
        _ => return None,
    })
}

/// The operator's own precedence, and the loosest that its right operand may have.
pub(super) fn precedence(operator: Binary) -> (u8, u8) {
    match operator {
        Binary::Equivalent => (0, 1),
        Binary::Implies => (1, 1),
        Binary::Xor => (2, 3),
        Binary::Or => (3, 4),
        Binary::And => (4, 5),
        Binary::Until | Binary::WeakUntil | Binary::Release | Binary::StrongRelease => (5, 5),
    }
}

pub(super) fn comparison(text: &str) -> Option<Comparison> {
    Some(match text {
        "==" | "=" => Comparison::Equal,
        "!=" | "/=" => Comparison::NotEqual,
        "<" => Comparison::Less,
        "<=" | "=<" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

/// With its precedence.
pub(super) fn arithmetic(text: &str) -> Option<(Arithmetic, u8)> {
    Some(match text {
        "+" => (Arithmetic::Add, 0),
        "-" => (Arithmetic::Subtract, 0),
        "*" => (Arithmetic::Multiply, 1),
        "/" => (Arithmetic::Divide, 1),
        "%" => (Arithmetic::Remainder, 1),
        "mod" => (Arithmetic::Modulo, 1),
        _ => return None,
    })
}

fn continues_path(text: &str) -> bool {
    matches!(text, "." | ":" | "#" | "[")
}

fn continues_term(text: &str) -> bool {
    continues_path(text) || comparison(text).is_some() || arithmetic(text).is_some()
}

/// The tokens of a formula, with fused prefixes such as `GFa` taken apart.
///
/// They are stored last first, so that splitting a word moves none of those that follow it.
pub(super) struct Tokens<'a> {
    reversed: Vec<Classified<'a>>,
}

struct Classified<'a> {
    token: Token<'a>,
    /// For `(`, how many tokens later its `)` comes.
    group_length: Option<usize>,
    /// An operator that is spelled like a name.
    is_keyword: bool,
    starts_operand: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(tokens: Vec<Token<'a>>) -> Self {
        let mut this = Self {
            reversed: Vec::new(),
        };
        let mut closers = Vec::new();
        let mut tokens = tokens.into_iter().rev().peekable();
        while let Some(token) = tokens.next() {
            let before = tokens.peek().map_or("", |before| before.text);
            // Here no formula can start, so a word is a name whatever follows.
            let is_in_term = continues_term(before);
            let group_length = match token.text {
                ")" => {
                    closers.push(this.reversed.len());
                    None
                }
                "(" => closers.pop().map(|closer| this.reversed.len() - closer),
                _ => None,
            };
            let fused = if is_in_term {
                0
            } else {
                this.fused_operators(&token)
            };
            let piece = |from: usize, to: usize| Token {
                kind: TokenKind::Word,
                text: &token.text[from..to],
                span: token.span.start + from..token.span.start + to,
            };
            if fused == 0 {
                let is_keyword = !is_in_term && this.is_keyword(&token);
                this.prepend(token, group_length, is_keyword);
                continue;
            }
            if fused < token.text.len() {
                this.prepend(piece(fused, token.text.len()), None, false);
            }
            for letter in (0..fused).rev() {
                this.prepend(piece(letter, letter + 1), None, true);
            }
        }
        this
    }

    fn prepend(&mut self, token: Token<'a>, group_length: Option<usize>, is_keyword: bool) {
        let starts_operand = match token.kind {
            TokenKind::Word if is_keyword => unary(token.text).is_some(),
            TokenKind::Word => token.text != "mod",
            TokenKind::Quoted(_) | TokenKind::Int(_) => true,
            TokenKind::Symbol => token.text == "(" || unary(token.text).is_some(),
            TokenKind::End => false,
        };
        self.reversed.push(Classified {
            token,
            group_length,
            is_keyword,
            starts_operand,
        });
    }

    /// Whether `word`, put before the tokens so far, is an operator.
    fn is_keyword(&self, word: &Token) -> bool {
        if word.kind != TokenKind::Word
            || (unary(word.text).is_none() && binary(word.text).is_none())
        {
            return false;
        }
        if word.text.len() == 1 {
            return self.starts_operand_after(word);
        }
        let next = self.get(0).text;
        next == "-" || !continues_term(next)
    }

    /// How many leading letters of `word`, put before the tokens so far, are prefix operators.
    ///
    /// `GFa` and `Fp0` are split, but not `Flag` or `X1`: the rest must be one small letter, and digits.
    fn fused_operators(&self, word: &Token) -> usize {
        let rest = word.text.trim_start_matches(['G', 'F', 'X']);
        let letters = word.text.len() - rest.len();
        let is_fused = match rest.as_bytes() {
            _ if letters == 0 => false,
            [] => self.starts_operand_after(word),
            // The only English word of this shape.
            _ if word.text == "Go" => false,
            [letter, digits @ ..] => {
                let next = self.get(0).text;
                letter.is_ascii_lowercase()
                    && digits.iter().all(u8::is_ascii_digit)
                    && next != "("
                    && !continues_term(next)
            }
        };
        if is_fused { letters } else { 0 }
    }

    /// `F(2).Taken`, `X(I + 1) > 0` and `X (1) > 0` index arrays, but `G (A + 1) * 2 > B` does not.
    fn starts_operand_after(&self, word: &Token) -> bool {
        let next = self.classified(0);
        let is_index = next.group_length.is_some_and(|length| {
            let after = self.get(length + 1).text;
            let is_attached = word.span.end == next.token.span.start;
            continues_path(after) || (continues_term(after) && (is_attached || length == 2))
        });
        next.starts_operand && !is_index
    }

    /// The end repeats for ever.
    fn classified(&self, position: usize) -> &Classified<'a> {
        &self.reversed[self.reversed.len().saturating_sub(position + 1)]
    }

    pub fn get(&self, position: usize) -> &Token<'a> {
        &self.classified(position).token
    }

    pub fn prefix_operator(&self, position: usize) -> Option<Unary> {
        let Classified {
            token, is_keyword, ..
        } = self.classified(position);
        unary(token.text).filter(|_| *is_keyword || token.kind == TokenKind::Symbol)
    }

    pub fn constant(&self, position: usize) -> Option<bool> {
        match self.get(position).text {
            _ if continues_term(self.get(position + 1).text) => None,
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }

    /// With no left operand, `U` and its kin can only be variables.
    pub fn may_start_atom(&self, position: usize) -> bool {
        let Classified {
            token,
            starts_operand,
            ..
        } = self.classified(position);
        *starts_operand
            || token.text == "-"
            || (token.kind == TokenKind::Word && token.text.len() == 1)
    }

    /// Whether the parentheses that open at `position` are only part of a term, as in `(A + 1) * 2`.
    pub fn term_continues_after_group(&self, position: usize) -> bool {
        let length = self.classified(position).group_length;
        length.is_some_and(|length| continues_term(self.get(position + length + 1).text))
    }

    /// Whether the token at `position` is a piece of a split word, and the next token is another.
    pub fn is_glued_to_next(&self, position: usize) -> bool {
        let (token, next) = (self.get(position), self.get(position + 1));
        token.kind == TokenKind::Word
            && next.kind == TokenKind::Word
            && token.span.end == next.span.start
    }
}
