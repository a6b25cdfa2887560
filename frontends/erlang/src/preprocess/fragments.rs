//! Expands macros token by token, for a form in which one stands for less than an expression.

use std::borrow::Cow;

use deadlock_model::GapKind;

use super::macros::Macros;
use crate::syntax::{self, Extent, Kind, Node};

const MAX_TOKENS: usize = 200_000;
const MAX_NESTING: u32 = 32;

#[derive(Clone)]
struct Token<'t> {
    text: Cow<'t, str>,
    /// Where it is written, or else the use of the macro that it comes from.
    extent: Extent,
}

/// The nodes of the form at this place, or `None` if they still have a syntax error.
pub(super) fn reparse(text: &str, form: Extent, macros: &Macros) -> Option<Vec<Node>> {
    let written = text.get(form.start as usize..form.end as usize)?.trim_end();
    let mut tokens = Vec::new();
    expand(&lex(written, form.start), macros, MAX_NESTING, &mut tokens)?;
    let mut expanded = String::new();
    let starts = Vec::from_iter(tokens.iter().map(|own| {
        expanded.push_str(&own.text);
        (expanded.len() - own.text.len()) as u32
    }));
    if !written.ends_with(['.', ';']) {
        expanded.push('.');
    }
    let origin =
        |offset: u32| tokens[starts.partition_point(|own| *own <= offset).max(1) - 1].extent;
    let mut nodes = syntax::parse_forms(&expanded);
    let is_intact = !tokens.is_empty() && nodes.iter_mut().all(|own| move_back(own, &origin));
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
        && node.children.iter_mut().all(|own| move_back(own, origin))
}

/// Blanks and comments become one space. An operator is one token for each of its characters.
fn lex(text: &str, offset: u32) -> Vec<Token<'_>> {
    let is_in_word = |own: char| own.is_alphanumeric() || "_@".contains(own);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let length = match first {
            '%' => until(&|own| own == '\n'),
            '"' | '\'' | '$' => literal_length(rest, first),
            _ if first.is_whitespace() => until(&|own| !own.is_whitespace()),
            _ if is_in_word(first) => until(&|own| !is_in_word(own)),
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
    let last = characters.find(|&(_, own)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && own == '\\';
        !is_escaped && (opener == '$' || (own == opener && !was_escaped))
    });
    last.map_or(text.len(), |(at, own)| at + own.len_utf8())
}

/// The position of the first token from `start` on that is no blank.
fn skip_blanks(tokens: &[Token], start: usize) -> usize {
    (start..tokens.len())
        .find(|own| tokens[*own].text != " ")
        .unwrap_or(tokens.len())
}

fn text_at<'a>(tokens: &'a [Token], position: usize) -> &'a str {
    tokens.get(position).map_or("", |own| &own.text)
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
                .any(|own| text_at(tokens, *own) == "(")
        };
        let is_doubled = |own| text_at(tokens, at + 1) == own;
        match text_at(tokens, at) {
            own @ ("," | ")") if depth == 0 => {
                all.extend(Some(&tokens[start..at]).filter(|_| skip_blanks(tokens, start) < at));
                start = at + 1;
                if own == ")" {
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
fn definition(text: &str) -> Option<(Option<Vec<Cow<'_, str>>>, Vec<Token<'_>>)> {
    let tokens = lex(text, 0);
    let name = skip_blanks(&tokens, tokens.iter().position(|own| own.text == "(")? + 1);
    let head = arguments(&tokens, skip_blanks(&tokens, name + 1));
    let comma = skip_blanks(&tokens, head.as_ref().map_or(name + 1, |own| own.1));
    let body = tokens.get(comma + 1..tokens.iter().rposition(|own| own.text == ")")?)?;
    let parameters = head.map(|own| {
        own.0
            .iter()
            .map(|own| own[skip_blanks(own, 0)].text.clone())
            .collect()
    });
    Some((parameters, body.to_vec()))
}

fn expand<'t>(
    tokens: &[Token<'t>],
    macros: &'t Macros,
    nesting: u32,
    out: &mut Vec<Token<'t>>,
) -> Option<()> {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        (out.len() < MAX_TOKENS).then_some(())?;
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
        let arity = given.as_ref().map(|own| own.0.len());
        let fitting = texts.filter(|own| own.0.as_ref().is_none_or(|own| Some(own.len()) == arity));
        let Some((parameters, body)) = fitting.max_by_key(|own| own.0.is_some()) else {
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
        let body = substituted(body, &parameters.unwrap_or_default(), &given, extent);
        expand(&body, macros, nesting.checked_sub(1)?, out)?;
    }
    Some(())
}

fn substituted<'t>(
    body: Vec<Token<'t>>,
    parameters: &[Cow<str>],
    given: &[&[Token<'t>]],
    extent: Extent,
) -> Vec<Token<'t>> {
    let token = |text| Token { text, extent };
    let mut tokens = vec![token(" ".into())];
    for own in body {
        match parameters.iter().position(|name| *name == own.text) {
            Some(_)
                if tokens.len() > 2
                    && tokens[tokens.len() - 2..].iter().all(|own| own.text == "?") =>
            {
                tokens.truncate(tokens.len() - 2);
                tokens.push(token("\"\"".into()));
            }
            Some(position) => tokens.extend_from_slice(given[position]),
            None => tokens.push(token(own.text)),
        }
    }
    tokens.push(token(" ".into()));
    tokens
}
