//! Picks the kind of an argument about which a search has learnt nothing, from the function's
//! specification, or else from what its module does with a variable of that name.

use deadlock_checker::test_plan::{Invocation, Sample};

use crate::input::comments::comments;
use crate::input::languages::Language;

/// How many names of types are looked up in a row.
const MAX_DEPTH: u8 = 5;

type Tokens<'t> = &'t [&'t str];

pub(super) fn improve(call: &mut Invocation) {
    let mut text = crate::read_text(&call.file).unwrap_or_default();
    for comment in comments(&text, Language::Erlang).into_iter().rev() {
        text.replace_range(comment, " ");
    }
    let tokens = tokens(&text);
    let module = Module(split(&tokens, "."));
    let (name, arity) = (call.function.as_str(), call.args.len());
    let spec = module.head(&["-", "spec", name], arity);
    let head = module.head(&[name], arity);
    for (index, sample) in call.args.iter_mut().enumerate() {
        let variable = head.as_ref().and_then(|head| match head.0[index] {
            [variable] => Some(*variable),
            _ => None,
        });
        let declared = spec.as_ref();
        let declared = declared.and_then(|(all, rest)| module.of_type(all[index], rest, MAX_DEPTH));
        let guess = declared.or_else(|| module.of_uses(variable?));
        match (&*sample, guess) {
            (Sample::Any(_), Some(guess)) => *sample = Sample::Any(guess.into()),
            (Sample::Function(None), Some(guess @ Sample::Function(_))) => *sample = guess,
            _ => {}
        }
    }
}

/// Words, quoted text, and punctuation. A dot that ends no form is left out.
fn tokens(text: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_@".contains(character);
    let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let mut is_escaped = false;
        let mut closes = |character: char, quote: bool| {
            let closes = (!quote || character == first) && !is_escaped && character != '\\';
            is_escaped = character == '\\' && !is_escaped;
            closes
        };
        let pairs = ["::", "->", "<<", ">>", "=>", ":=", "++", "<-", "||", ".."];
        let length = match first {
            '"' | '\'' | '$' => {
                let mut after = rest.char_indices().skip(1);
                let end = after.find(|pair| closes(pair.1, first != '$'));
                end.map_or(rest.len(), |pair| pair.0 + pair.1.len_utf8())
            }
            _ if is_in_word(first) => rest
                .find(|character| !is_in_word(character))
                .unwrap_or(rest.len()),
            _ if pairs.iter().any(|pair| rest.starts_with(pair)) => 2,
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if token != "." || after.chars().next().is_none_or(char::is_whitespace) {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

/// Each token with the number of brackets around it, which for a bracket leaves its own out.
fn nested<'t>(tokens: Tokens<'t>) -> impl Iterator<Item = (i32, &'t str)> {
    tokens.iter().scan(0, |depth, token| {
        *depth -= i32::from([")", "]", "}", ">>"].contains(token));
        let own = *depth;
        *depth += i32::from(["(", "[", "{", "<<"].contains(token));
        Some((own, *token))
    })
}

/// At each separator outside of brackets.
fn split<'t>(tokens: Tokens<'t>, separator: &str) -> Vec<Tokens<'t>> {
    let is_cut = |(depth, token): (i32, &str)| token == separator && (depth == 0 || token == ".");
    let cuts = nested(tokens).enumerate().filter(|pair| is_cut(pair.1));
    let mut start = 0;
    let ends = cuts.map(|cut| cut.0).chain([tokens.len()]);
    let parts = ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end]);
    parts.filter(|part| !part.is_empty()).collect()
}

/// The items between the bracket at the start and its partner, and what follows that.
fn bracketed(tokens: Tokens<'_>) -> Option<(Vec<Tokens<'_>>, Tokens<'_>)> {
    let end = nested(tokens).skip(1).position(|pair| pair.0 == 0)? + 1;
    Some((split(&tokens[1..end], ","), &tokens[end + 1..]))
}

fn is_variable(token: &str) -> bool {
    token.starts_with(|character: char| character.is_uppercase() || character == '_')
}

/// The forms of a module.
struct Module<'t>(Vec<Tokens<'t>>);

impl<'t> Module<'t> {
    /// The arguments of the form that starts like this, and the rest of it.
    fn head(&self, start: &[&'t str], arity: usize) -> Option<(Vec<Tokens<'t>>, Tokens<'t>)> {
        let rests = self.0.iter().filter_map(|items| items.strip_prefix(start));
        let heads = rests.filter(|rest| rest.first() == Some(&"("));
        heads
            .filter_map(bracketed)
            .find(|pair| pair.0.len() == arity)
    }

    /// `rest` is what follows the arguments of the specification, where `when` may define a variable.
    fn of_type(&self, tokens: Tokens<'t>, rest: Tokens<'t>, depth: u8) -> Option<Sample> {
        let inner = |tokens| self.of_type(tokens, rest, depth.checked_sub(1)?);
        let written = *split(tokens, "::").last()?;
        let alternatives = split(written, "|");
        if alternatives.len() > 1 {
            let is_absent = |items: &&Tokens| **items == ["undefined"];
            let (absent, others): (Vec<_>, Vec<_>) = alternatives.iter().partition(is_absent);
            return others.into_iter().chain(absent).copied().find_map(inner);
        }
        let number = |text: &str| text.parse().ok().map(Sample::Int);
        match written {
            ["(", ..] => inner(bracketed(written)?.0.first()?),
            ["[", ..] => {
                let (items, _) = bracketed(written)?;
                let first = items.first().filter(|_| items.len() > 1);
                Some(Sample::List(Vec::from_iter(
                    first.map(|items| or_any(inner(items))),
                )))
            }
            ["{", ..] => {
                let parts = bracketed(written)?.0.into_iter();
                Some(Sample::Tuple(
                    parts.map(|part| or_any(inner(part))).collect(),
                ))
            }
            ["#", "{", ..] => {
                let entries = bracketed(&written[1..])?.0.into_iter();
                let required = entries.filter_map(|entry| match split(entry, ":=")[..] {
                    [key, value] => Some((inner(key)?, or_any(inner(value)))),
                    _ => None,
                });
                Some(Sample::Map(required.collect()))
            }
            ["<<", ..] => Some(Sample::Bytes(Vec::new())),
            ["fun", "(", "(", ..] => {
                Some(Sample::Function(Some(bracketed(&written[2..])?.0.len())))
            }
            [low, "..", _] => number(low),
            [variable] if is_variable(variable) => {
                let constraints = split(split(rest, "when").get(1)?, ",").into_iter();
                let mut own = constraints
                    .filter_map(|constraint| constraint.strip_prefix(&[*variable, "::"]));
                inner(own.next()?)
            }
            [literal] => number(literal).or(Some(Sample::Atom(literal.trim_matches('\'').into()))),
            [name, "(", ..] => built_in(name).or_else(|| {
                let arity = bracketed(&written[1..])?.0.len();
                let mut heads = ["type", "opaque"].into_iter();
                inner(
                    heads
                        .find_map(|head| self.head(&["-", head, name], arity))?
                        .1,
                )
            }),
            [_, ":", name, "(", ..] => built_in(name),
            _ => None,
        }
    }

    fn of_uses(&self, variable: &str) -> Option<Sample> {
        let list = || Some(Sample::List(vec![Sample::Int(1)]));
        let of_use = |form: Tokens<'t>, at: usize| match (&form[..at], &form[at + 1..]) {
            ([.., ":"], ["(", ..]) | (_, [":", ..]) => None,
            (_, after @ ["(", ..]) => Some(Sample::Function(Some(bracketed(after)?.0.len()))),
            ([.., "<-"] | [.., "length" | "hd" | "sum" | "sort" | "reverse", "("], _) => list(),
            (_, ["++", ..]) => list(),
            ([.., "proplists", ":", _, "(", _, ","], _) => Some(Sample::List(Vec::new())),
            ([.., "maps", ":", _, "(", _, ","], _) | (_, ["#", "{", ..]) => {
                Some(Sample::Map(Vec::new()))
            }
            ([.., "{", "local", ","] | [.., "register" | "whereis", "("], _) => built_in("atom"),
            ([.., "byte_size", "("], _) | (_, ["/", "binary", ..]) => built_in("binary"),
            _ => None,
        };
        let mut uses = self.0.iter().flat_map(|form| {
            let places = (0..form.len()).filter(|at| form[*at] == variable);
            places.filter_map(|at| of_use(form, at))
        });
        uses.next()
    }
}

fn or_any(sample: Option<Sample>) -> Sample {
    sample.unwrap_or(Sample::Int(1))
}

fn built_in(name: &str) -> Option<Sample> {
    Some(match name {
        "atom" => Sample::Atom("a".into()),
        "binary" | "bitstring" | "iodata" | "nonempty_binary" => Sample::Bytes(b"a".into()),
        "boolean" => Sample::Atom("true".into()),
        "byte" | "char" | "integer" | "non_neg_integer" | "number" | "pos_integer" => {
            Sample::Int(1)
        }
        "filename" | "iolist" | "nonempty_string" | "string" => {
            Sample::List(vec![Sample::Int(b'a'.into())])
        }
        "float" => Sample::Float(1.0),
        "fun" | "function" => Sample::Function(None),
        "list" | "nil" | "proplist" => Sample::List(Vec::new()),
        "map" => Sample::Map(Vec::new()),
        "neg_integer" => Sample::Int(-1),
        "pid" => Sample::Bystander,
        "reference" => Sample::NewReference,
        "timeout" => Sample::Atom("infinity".into()),
        "tuple" => Sample::Tuple(Vec::new()),
        _ => return None,
    })
}
