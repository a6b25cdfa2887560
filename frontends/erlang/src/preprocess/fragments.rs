//! Expands macros token by token, for a form in which one stands for less than an expression.

use std::borrow::Cow;

use deadlock_model::GapKind;

use super::macros::Macros;
use crate::syntax::{self, Extent, Kind, Node};

const MAX_NESTING: u32 = 32;

type Parameters<'t> = Vec<Cow<'t, str>>;

#[derive(Clone)]
struct Token<'t> {
    text: Cow<'t, str>,
    /// Where it is written, or else the use of the macro that it comes from.
    extent: Extent,
}

/// The nodes of the form at this place, or `None` if they still have a syntax error.
/// What it substitutes is taken from `room`.
pub(super) fn reparse(
    text: &str,
    form: Extent,
    macros: &Macros,
    room: &mut usize,
) -> Option<Vec<Node>> {
    let written = text.get(form.start as usize..form.end as usize)?;
    let mut tokens = Vec::new();
    expand(
        &lex(written, form.start),
        macros,
        MAX_NESTING,
        room,
        &mut tokens,
    )?;
    tokens.truncate(tokens.iter().rposition(|token| token.text != " ")? + 1);
    let is_ended = [".", ";"].contains(&text_at(&tokens, tokens.len() - 1));
    if is_ended && syntax::is_bare_attribute(written) {
        for (at, text) in [(tokens.len() - 1, ")"), (2, "(")] {
            let (text, extent) = (text.into(), tokens.get(at)?.extent);
            tokens.insert(at, Token { text, extent });
        }
    }
    let mut expanded = String::new();
    let starts = Vec::from_iter(tokens.iter().map(|token| {
        expanded.push_str(&token.text);
        (expanded.len() - token.text.len()) as u32
    }));
    if !is_ended {
        expanded.push('.');
    }
    let origin =
        |offset: u32| tokens[starts.partition_point(|start| *start <= offset).max(1) - 1].extent;
    let mut nodes = syntax::parse_forms(&expanded);
    let is_intact = nodes.iter_mut().all(|node| move_back(node, &origin));
    is_intact.then_some(nodes)
}

/// Gives the nodes their places in the file. Whether none is a syntax error.
fn move_back(node: &mut Node, origin: &impl Fn(u32) -> Extent) -> bool {
    let (first, last) = (
        origin(node.extent.start),
        origin(node.extent.end.saturating_sub(1)),
    );
    node.extent = Extent {
        start: first.start,
        end: last.end.max(first.end),
    };
    !matches!(node.kind, Kind::Unreadable(GapKind::Syntax, _))
        && node
            .children
            .iter_mut()
            .all(|child| move_back(child, origin))
}

/// Blanks and comments become one space. An operator is one token for each of its characters.
fn lex(text: &str, offset: u32) -> Vec<Token<'_>> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_@".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let length = match first {
            '%' => until(&|character| character == '\n'),
            '"' | '\'' | '$' => literal_length(rest, first),
            _ if first.is_whitespace() => until(&|character| !character.is_whitespace()),
            _ if is_in_word(first) => until(&|character| !is_in_word(character)),
            _ => first.len_utf8(),
        };
        let start = offset + (text.len() - rest.len()) as u32;
        let is_blank = first == '%' || first.is_whitespace();
        tokens.push(Token {
            text: if is_blank { " " } else { &rest[..length] }.into(),
            extent: Extent {
                start,
                end: start + length as u32,
            },
        });
        rest = &rest[length..];
    }
    tokens
}

/// Of the string, quoted atom or character at the start.
fn literal_length(text: &str, opener: char) -> usize {
    let mut is_escaped = false;
    let mut characters = text.char_indices().skip(1);
    let last = characters.find(|&(_, character)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && character == '\\';
        !is_escaped && (opener == '$' || (character == opener && !was_escaped))
    });
    last.map_or(text.len(), |(at, character)| at + character.len_utf8())
}

/// The position of the first token from `start` on that is no blank.
fn skip_blanks(tokens: &[Token], start: usize) -> usize {
    (start..tokens.len())
        .find(|index| tokens[*index].text != " ")
        .unwrap_or(tokens.len())
}

fn text_at<'a>(tokens: &'a [Token], position: usize) -> &'a str {
    tokens.get(position).map_or("", |token| &token.text)
}

/// The arguments in the parentheses that open at this position, and the position after those.
fn arguments<'a, 't>(
    tokens: &'a [Token<'t>],
    open: usize,
) -> Option<(Vec<&'a [Token<'t>]>, usize)> {
    let (mut all, mut start, mut depth) = (Vec::new(), open + 1, 0);
    (text_at(tokens, open) == "(").then_some(())?;
    for at in open + 1..tokens.len() {
        let next = skip_blanks(tokens, at + 1);
        let has_head = || {
            [next, skip_blanks(tokens, next + 1)]
                .iter()
                .any(|number| text_at(tokens, *number) == "(")
        };
        let is_doubled = |text| text_at(tokens, at + 1) == text;
        match text_at(tokens, at) {
            text @ ("," | ")") if depth == 0 => {
                all.extend(Some(&tokens[start..at]).filter(|_| skip_blanks(tokens, start) < at));
                start = at + 1;
                if text == ")" {
                    return Some((all, start));
                }
            }
            "(" | "[" | "{" | "begin" | "case" | "if" | "receive" | "try" => depth += 1,
            "fun" if has_head() => depth += 1,
            "<" if is_doubled("<") => depth += 1,
            ">" if is_doubled(">") => depth -= 1,
            ")" | "]" | "}" | "end" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The parameters and the body in the text of a `-define`.
fn definition(text: &str) -> Option<(Option<Parameters<'_>>, Vec<Token<'_>>)> {
    let tokens = lex(text, 0);
    let name = skip_blanks(
        &tokens,
        tokens.iter().position(|token| token.text == "(")? + 1,
    );
    let head = arguments(&tokens, skip_blanks(&tokens, name + 1));
    let comma = skip_blanks(&tokens, head.as_ref().map_or(name + 1, |pair| pair.1));
    let body = tokens.get(comma + 1..tokens.iter().rposition(|token| token.text == ")")?)?;
    let parameters = head.map(|pair| {
        pair.0
            .iter()
            .map(|items| items[skip_blanks(items, 0)].text.clone())
            .collect()
    });
    Some((parameters, body.to_vec()))
}

fn expand<'t>(
    tokens: &[Token<'t>],
    macros: &'t Macros,
    nesting: u32,
    room: &mut usize,
    out: &mut Vec<Token<'t>>,
) -> Option<()> {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let name = skip_blanks(tokens, at + 1);
        at += 1;
        let Some(written) = tokens.get(name).filter(|_| token.text == "?") else {
            out.push(token.clone());
            continue;
        };
        let mut extent = Extent {
            end: written.extent.end.max(token.extent.end),
            ..token.extent
        };
        let (word, next) = (
            written.text.trim_matches('\''),
            skip_blanks(tokens, name + 1),
        );
        let given = arguments(tokens, next);
        let texts = macros.texts(word.into()).filter_map(definition);
        let arity = given.as_ref().map(|pair| pair.0.len());
        let fitting =
            texts.filter(|text| text.0.as_ref().is_none_or(|list| Some(list.len()) == arity));
        let Some((parameters, body)) = fitting.max_by_key(|pair| pair.0.is_some()) else {
            // Its header is missing, and only the name of a record can stand here.
            let has_field = text_at(tokens, next) == "."
                && skip_blanks(tokens, next + 1) == next + 1
                && next + 1 < tokens.len();
            if !macros.is_defined(word.into()) && (text_at(tokens, next) == "{" || has_field) {
                let text = format!("#'?{word}'").into();
                out.push(Token { text, extent });
                at = next;
            } else {
                out.push(token.clone());
            }
            continue;
        };
        let (given, end) = given
            .filter(|_| parameters.is_some())
            .unwrap_or((Vec::new(), name + 1));
        (at, extent.end) = (end, extent.end.max(tokens[end - 1].extent.end));
        let body = substituted(body, &parameters.unwrap_or_default(), &given, extent, room)?;
        expand(&body, macros, nesting.checked_sub(1)?, room, out)?;
    }
    Some(())
}

fn substituted<'t>(
    body: Vec<Token<'t>>,
    parameters: &[Cow<str>],
    given: &[&[Token<'t>]],
    extent: Extent,
    room: &mut usize,
) -> Option<Vec<Token<'t>>> {
    let token = |text| Token { text, extent };
    let mut tokens = vec![token(" ".into())];
    for other in body {
        let position = parameters.iter().position(|name| *name == other.text);
        let size = position.map_or(1, |index| {
            given[index].iter().map(|token| token.text.len()).sum()
        });
        *room = room.saturating_sub(size);
        (*room > 0).then_some(())?;
        match position {
            Some(position)
                if tokens.len() > 2
                    && tokens[tokens.len() - 2..]
                        .iter()
                        .all(|token| token.text == "?") =>
            {
                tokens.truncate(tokens.len() - 2);
                let text = String::from_iter(given[position].iter().map(|token| &*token.text));
                let text = text.trim().replace('\\', "\\\\").replace('"', "\\\"");
                tokens.push(token(format!("\"{text}\"").into()));
            }
            Some(position) => tokens.extend_from_slice(given[position]),
            None => tokens.push(token(other.text)),
        }
    }
    tokens.push(token(" ".into()));
    Some(tokens)
}
