//! Macro definitions and their expansion (C11 6.10.3).

use std::rc::Rc;

use deadlock_model::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Token, TokenKind, closing, lex, spell};
use crate::bounds::{MAX_DEPTH, MAX_TOKENS};
use crate::sources::{Outcome, Sources, cover, refuse};

struct Macro {
    parameters: Option<Vec<Name>>,
    is_variadic: bool,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    /// The expansion of this macro ends here, so it may expand again.
    End(Name),
}

#[derive(Default)]
pub(super) struct Macros {
    defined: FxHashMap<Name, Rc<Macro>>,
    active: FxHashSet<Name>,
    depth: usize,
    produced: usize,
    counter: usize,
}

impl Macros {
    pub fn is_defined(&self, name: Name) -> bool {
        self.defined.contains_key(&name)
    }

    pub fn undefine(&mut self, name: Name) {
        self.defined.remove(&name);
    }

    pub fn define(&mut self, name: Name, rest: &[Token]) -> Outcome<()> {
        let mut definition = Macro {
            parameters: None,
            is_variadic: false,
            body: rest.to_vec(),
        };
        if let Some(open) = rest
            .first()
            .filter(|token| token.is("(") && !token.follows_space)
        {
            let Some(close) = closing(rest, 0) else {
                return refuse(open.span, "the macro's parameters lack a `)`");
            };
            let mut parameters = Vec::new();
            for parameter in rest[1..close].split(|token| token.is(",")) {
                let was_variadic = definition.is_variadic;
                definition.is_variadic = parameter.last().is_some_and(|last| last.is("..."));
                let named = &parameter[..parameter.len() - usize::from(definition.is_variadic)];
                match named {
                    [] if close == 1 => {}
                    [] if definition.is_variadic => parameters.push("__VA_ARGS__".into()),
                    [word] if word.kind == TokenKind::Word && !was_variadic => {
                        parameters.push(word.text);
                    }
                    _ => return refuse(open.span, "a macro's parameter must be a name"),
                }
            }
            definition.parameters = Some(parameters);
            definition.body.drain(..=close);
        }
        self.defined.insert(name, Rc::new(definition));
        Ok(())
    }

    pub fn spend(&mut self, tokens: usize, span: Span) -> Outcome<()> {
        self.produced += tokens + 1;
        if self.produced > MAX_TOKENS {
            return refuse(
                span,
                format!("its macros expand to more than the limit of {MAX_TOKENS} tokens"),
            );
        }
        Ok(())
    }

    pub fn expand(&mut self, tokens: &[Token], sources: &Sources) -> Outcome<Vec<Token>> {
        let mut input: Vec<_> = tokens.iter().rev().copied().map(Pending::Token).collect();
        let mut output = Vec::with_capacity(tokens.len());
        while let Some(mut token) = self.next(&mut input) {
            let definition = self.defined.get(&token.text).filter(|_| !token.is_final);
            let Some(definition) = definition.cloned() else {
                self.replace_predefined(&mut token, sources);
                output.push(token);
                continue;
            };
            let (mut arguments, mut site) = (Vec::new(), token.span);
            if let Some(parameters) = &definition.parameters {
                let next = self.next(&mut input);
                if !next.is_some_and(|next| next.is("(")) {
                    input.extend(next.map(Pending::Token));
                    output.push(token);
                    continue;
                }
                let count = (parameters.len(), definition.is_variadic);
                (arguments, site) = self.arguments(&mut input, token, count)?;
            }
            let mut body =
                self.substitute(&definition, &definition.body, &arguments, site, sources)?;
            if let Some(first) = body.first_mut() {
                first.follows_space = token.follows_space;
            }
            self.active.insert(token.text);
            input.push(Pending::End(token.text));
            input.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match input.pop()? {
                Pending::End(name) => drop(self.active.remove(&name)),
                Pending::Token(mut token) => {
                    token.is_final |= self.active.contains(&token.text);
                    return Some(token);
                }
            }
        }
    }

    fn replace_predefined(&mut self, token: &mut Token, sources: &Sources) {
        let (kind, text) = match token.text.as_str() {
            "__LINE__" => (TokenKind::Number, sources.line(token.span).to_string()),
            "__COUNTER__" => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            "__FILE__" => {
                let path = sources.file(token.span.file).path.to_string_lossy();
                (TokenKind::Text, quote(&path))
            }
            _ => return,
        };
        (token.kind, token.text) = (kind, text.into());
    }

    /// Reads up to the closing parenthesis. Also gives the span of the whole use.
    fn arguments(
        &mut self,
        input: &mut Vec<Pending>,
        name: Token,
        (count, is_variadic): (usize, bool),
    ) -> Outcome<(Vec<Vec<Token>>, Span)> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let close = loop {
            let Some(token) = self.next(input) else {
                return refuse(name.span, format!("the use of `{}` lacks a `)`", name.text));
            };
            match token.text.as_str() {
                ")" if depth == 0 => break token,
                "," if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            self.spend(0, name.span)?;
            current.push(token);
        };
        if count > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if is_variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            let (name, span, given) = (name.text, name.span, arguments.len());
            return refuse(
                span,
                format!("`{name}` takes {count} arguments, not {given}"),
            );
        }
        Ok((arguments, cover(name.span, close.span)))
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        body: &[Token],
        arguments: &[Vec<Token>],
        site: Span,
        sources: &Sources,
    ) -> Outcome<Vec<Token>> {
        if self.depth >= MAX_DEPTH {
            return refuse(site, "macros are nested too deeply");
        }
        self.depth += 1;
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let position = |token: &Token| {
            parameters
                .iter()
                .position(|parameter| *parameter == token.text)
        };
        let mut expanded = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        let (mut index, mut pastes, mut left_is_empty) = (0, false, true);
        while let Some(token) = body.get(index) {
            index += 1;
            if token.is("##") {
                pastes = true;
                continue;
            }
            let (own, next) = (
                Token {
                    span: site,
                    ..*token
                },
                body.get(index),
            );
            let optional = (definition.is_variadic && token.is("__VA_OPT__"))
                .then(|| closing(body, index))
                .flatten();
            let mut piece = match (position(token), next.and_then(position), optional) {
                (_, Some(quoted), _) if token.is("#") => {
                    index += 1;
                    let (kind, text) = (TokenKind::Text, quote(&spell(&arguments[quoted])).into());
                    vec![Token { kind, text, ..own }]
                }
                (_, _, Some(close)) => {
                    let has_rest = arguments.last().is_some_and(|rest| !rest.is_empty());
                    let inner = if has_rest {
                        &body[index + 1..close]
                    } else {
                        &[]
                    };
                    index = close + 1;
                    self.substitute(definition, inner, arguments, site, sources)?
                }
                (Some(at), ..) if pastes || next.is_some_and(|next| next.is("##")) => {
                    arguments[at].clone()
                }
                (Some(at), ..) => match &mut expanded[at] {
                    Some(tokens) => Vec::clone(tokens),
                    slot => slot.insert(self.expand(&arguments[at], sources)?).clone(),
                },
                _ => vec![own],
            };
            self.spend(piece.len(), site)?;
            if let Some(first) = piece.first_mut() {
                first.follows_space = token.follows_space;
            }
            let joins = std::mem::take(&mut pastes) && !left_is_empty;
            left_is_empty = piece.is_empty() && !joins;
            let is_rest = definition.is_variadic && position(token) == Some(parameters.len() - 1);
            match output.last_mut().filter(|_| joins) {
                // In GNU C, `, ## __VA_ARGS__` only drops a comma that nothing follows.
                Some(left) if is_rest && left.is(",") => {
                    left_is_empty = piece.is_empty();
                    output.truncate(output.len() - usize::from(piece.is_empty()));
                }
                Some(left) if !piece.is_empty() => *left = paste(*left, piece.remove(0), site)?,
                _ => {}
            }
            output.extend(piece);
            let last = output.last().map_or(0, |last| last.text.len());
            self.spend(last / 8, site)?;
        }
        self.depth -= 1;
        Ok(output)
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn paste(left: Token, right: Token, site: Span) -> Outcome<Token> {
    let text = format!("{}{}", left.text, right.text);
    match lex(&text, site).as_deref() {
        Ok(&[token]) => Ok(Token {
            span: site,
            follows_space: left.follows_space,
            ..token
        }),
        _ => refuse(site, format!("`##` makes `{text}`, which is not one token")),
    }
}
