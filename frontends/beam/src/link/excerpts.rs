//! Cuts the models down to what a program can run, before they are parsed. A program uses a small part
//! of each, and to parse the rest would cost more than a small project does.
//!
//! This relies on the layout of the models: each form starts a line, and its other lines are indented.

use deadlock_model::{Name, name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::features::Features;
use crate::declarations::quoted;
use crate::library::HEADERS;
use crate::tree::Signature;

/// The attributes that list functions without needing them.
const LISTINGS: [&str; 6] = [
    "atomic", "callback", "compile", "detached", "module", "shared",
];

#[derive(Clone, Copy, PartialEq)]
enum Token<'t> {
    Atom(Name),
    /// With its question mark.
    Macro(Name),
    /// A variable or a number.
    Word(&'t str),
    Sign(u8),
}

fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    let word_end = |text: &str| {
        let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        1 + text
            .bytes()
            .skip(1)
            .take_while(|byte| is_in_word(*byte))
            .count()
    };
    let quote_end = |text: &str, quote: u8| {
        let mut is_escaped = false;
        let inside = text.bytes().skip(1).take_while(|byte| {
            let goes_on = is_escaped || *byte != quote;
            is_escaped = !is_escaped && *byte == b'\\';
            goes_on
        });
        inside.count() + 2
    };
    std::iter::from_fn(move || {
        text = text.trim_ascii_start();
        while text.starts_with('%') {
            text = text.split_once('\n')?.1.trim_ascii_start();
        }
        let first = *text.as_bytes().first()?;
        let length = match first {
            b'\'' | b'"' => quote_end(text, first),
            b'$' => 2 + usize::from(text.starts_with("$\\")),
            _ if first.is_ascii_alphanumeric() || b"?_".contains(&first) => word_end(text),
            _ => 1,
        };
        let word;
        (word, text) = text.split_at_checked(length)?;
        Some(match first {
            b'\'' if word.contains('\\') => {
                let inside = word[1..length - 1].replace("\\'", "'");
                Token::Atom(name(&inside.replace("\\\\", "\\")))
            }
            b'\'' => Token::Atom(name(&word[1..length - 1])),
            b'?' => Token::Macro(name(word)),
            b'a'..=b'z' => Token::Atom(name(word)),
            _ if length == 1 && !first.is_ascii_alphanumeric() => Token::Sign(first),
            _ => Token::Word(word),
        })
    })
}

/// Each attribute and each clause, with the comments after it.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let starts = text.match_indices('\n').map(|index| index.0 + 1);
        let mut starts = starts.filter(|start| !text[*start..].starts_with([' ', '%', '\n', '\r']));
        let piece;
        (piece, text) = text.split_at(starts.next().unwrap_or(text.len()));
        Some(piece).filter(|text| !text.is_empty())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Head {
    Attribute(Name),
    /// A function, or a macro with its question mark.
    Defines(Name),
}

/// The forms that these features leave of a model and its headers.
fn forms<'t>(text: &'t str, features: &Features) -> Vec<(Head, &'t str)> {
    let (mut all, mut conditions) = (Vec::new(), Vec::new());
    for piece in pieces(text) {
        let (mut tokens, is_active) = (tokens(piece), !conditions.contains(&false));
        let attribute = match (tokens.next(), tokens.next()) {
            (Some(Token::Sign(b'-')), Some(Token::Atom(attribute))) => attribute,
            (Some(Token::Atom(function)), _) if is_active => {
                all.push((Head::Defines(function), piece));
                continue;
            }
            _ => continue,
        };
        let operand = match tokens.nth(1) {
            Some(Token::Word(word)) => word,
            _ => "",
        };
        let header = || {
            HEADERS
                .iter()
                .find(|header| operand.trim_matches('"') == header.0)
        };
        match attribute.as_str() {
            "ifdef" | "ifndef" => conditions.push(features.has(operand) == (attribute == "ifdef")),
            "else" => (conditions.last_mut().into_iter()).for_each(|flag| *flag = !*flag),
            "endif" => _ = conditions.pop(),
            _ if !is_active => {}
            "define" => all.push((Head::Defines(name(&["?", operand].concat())), piece)),
            "include" if let Some(header) = header() => all.extend(forms(header.1, features)),
            _ => all.push((Head::Attribute(attribute), piece)),
        }
    }
    all
}

fn signatures(list: &str) -> Vec<Signature> {
    let tokens = Vec::from_iter(tokens(list));
    let signature = |items: &[Token]| match items {
        [Token::Atom(name), Token::Sign(b'/'), Token::Word(arity)] => {
            Some((*name, arity.parse().ok()?))
        }
        _ => None,
    };
    tokens.windows(3).filter_map(signature).collect()
}

/// What a model exports whatever the features are.
pub(super) fn exports(text: &str) -> Vec<Signature> {
    Contents::of(text, &Features::default()).exports
}

/// What the features leave of one model.
struct Contents<'t> {
    forms: Vec<(Head, &'t str)>,
    exports: Vec<Signature>,
}

impl<'t> Contents<'t> {
    fn of(text: &'t str, features: &Features) -> Self {
        let (lists, forms): (Vec<_>, _) = forms(text, features)
            .into_iter()
            .partition(|form| form.0 == Head::Attribute(name("export")));
        let exports = lists.iter().flat_map(|list| signatures(list.1)).collect();
        Self { forms, exports }
    }

    fn clauses(&self, name: Name) -> impl Iterator<Item = &'t str> {
        self.forms
            .iter()
            .filter(move |form| form.0 == Head::Defines(name))
            .map(|form| form.1)
    }
}

/// The functions and macros that are wanted of each module, with all that those mention.
pub(super) struct Selection<'t> {
    features: &'t Features,
    /// A module may have more than one model.
    texts: FxHashMap<Name, Vec<&'t str>>,
    /// For each module that is mentioned, the forms of each of its models.
    opened: FxHashMap<Name, Vec<Contents<'t>>>,
    wanted: FxHashSet<(Name, Name)>,
    /// Forms that are wanted, and whose mentions are not followed yet.
    unread: Vec<(Name, &'t str)>,
    /// What the program holds as values, and so may call as `Module:Name(...)`.
    values: FxHashSet<Name>,
}

impl<'t> Selection<'t> {
    pub fn new(models: impl Iterator<Item = (Name, &'t str)>, features: &'t Features) -> Self {
        let mut texts: FxHashMap<Name, Vec<&str>> = FxHashMap::default();
        models.for_each(|(module, text)| texts.entry(module).or_default().push(text));
        Self {
            features,
            texts,
            opened: FxHashMap::default(),
            wanted: FxHashSet::default(),
            unread: Vec::new(),
            values: FxHashSet::default(),
        }
    }

    /// For an atom that code holds as a value.
    pub fn hold(&mut self, atom: Name) {
        if self.values.insert(atom) {
            self.open(atom);
        }
    }

    pub fn open(&mut self, module: Name) {
        let Some(texts) = self.texts.remove(&module) else {
            return;
        };
        let models = Vec::from_iter(texts.iter().map(|text| Contents::of(text, self.features)));
        let has_needs = |pair: &&(Head, &str)| matches!(pair.0, Head::Attribute(name) if !LISTINGS.contains(&name.as_str()));
        let attributes = models
            .iter()
            .flat_map(|contents| &contents.forms)
            .filter(has_needs);
        self.unread
            .extend(attributes.map(|attribute| (module, attribute.1)));
        self.opened.insert(module, models);
    }

    pub fn want(&mut self, module: Name, name: Name) {
        self.open(module);
        if let Some(models) = self.opened.get(&module)
            && self.wanted.insert((module, name))
        {
            let clauses = models.iter().flat_map(|contents| contents.clauses(name));
            self.unread.extend(clauses.map(|clause| (module, clause)));
        }
    }

    pub fn want_whole(&mut self, module: Name) {
        self.open(module);
        for function in self.functions(module) {
            self.want(module, function);
        }
    }

    fn functions(&self, module: Name) -> Vec<Name> {
        let forms = self
            .opened
            .get(&module)
            .into_iter()
            .flatten()
            .flat_map(|contents| &contents.forms);
        let function = |pair: &(Head, &str)| match pair.0 {
            Head::Defines(name) if !name.starts_with('?') => Some(name),
            _ => None,
        };
        forms.filter_map(function).collect()
    }

    /// Adds what the wanted forms need. Gives whether any form has been added since the last time.
    pub fn close(&mut self) -> bool {
        let mut has_grown = false;
        loop {
            let modules = self.opened.keys().filter(|name| self.values.contains(name));
            for module in Vec::from_iter(modules.copied()) {
                for function in self.functions(module) {
                    if self.values.contains(&function) {
                        self.want(module, function);
                    }
                }
            }
            if self.unread.is_empty() {
                self.keep_an_export();
            }
            if self.unread.is_empty() {
                return has_grown;
            }
            has_grown = true;
            while let Some((module, form)) = self.unread.pop() {
                self.read(module, form);
            }
        }
    }

    /// The analyses tell a library's module by its exports, so each needs one. The shortest will do.
    fn keep_an_export(&mut self) {
        let lacking = self.opened.iter().filter_map(|(module, models)| {
            let exports = || {
                models
                    .iter()
                    .flat_map(|contents| &contents.exports)
                    .map(|pair| pair.0)
            };
            let size = |name: &Name| {
                models
                    .iter()
                    .flat_map(|contents| contents.clauses(*name))
                    .map(str::len)
                    .sum::<usize>()
            };
            let lacks_one = !exports().any(|name| self.wanted.contains(&(*module, name)));
            lacks_one.then(|| Some((*module, exports().min_by_key(size)?)))?
        });
        for (module, function) in Vec::from_iter(lacking) {
            self.want(module, function);
        }
    }

    fn read(&mut self, module: Name, form: &str) {
        use Token::{Atom, Macro, Sign};
        let own_name = |token| match token {
            Macro(name) if name == "?MODULE" => Atom(module),
            _ => token,
        };
        let edge = [Sign(b' '); 2];
        let all = Vec::from_iter(
            edge.into_iter()
                .chain(tokens(form).map(own_name))
                .chain(edge),
        );
        for around in all.windows(4) {
            match *around {
                [_, _, Macro(name), _] => self.want(module, name),
                [Atom(home), Sign(b':'), Atom(function), Sign(b'(' | b'/')] => {
                    self.want(home, function)
                }
                [_, before, Atom(function), Sign(b'(' | b'/')] if before != Sign(b':') => {
                    self.want(module, function);
                    self.want(name("erlang"), function);
                }
                [_, _, Atom(value), after] if after != Sign(b':') => self.hold(value),
                [_, Atom(value), Sign(b':'), after] if !matches!(after, Atom(_)) => {
                    self.want_whole(value)
                }
                [_, _, Sign(b'!'), _] => self.want(name("erlang"), name("send")),
                [_, _, Sign(b'-'), Sign(b'-')] => self.want(name("lists"), name("subtract")),
                _ => {}
            }
        }
    }

    /// The text of each of the module's models, with only the wanted forms.
    pub fn excerpts(&self, module: Name) -> impl Iterator<Item = String> {
        let excerpt = move |model: &Contents| {
            let is_wanted = |name: Name| self.wanted.contains(&(module, name));
            let mut text = String::new();
            for (head, form) in &model.forms {
                match *head {
                    Head::Defines(name) if !is_wanted(name) => {}
                    _ => text += form,
                }
            }
            let exports = model.exports.iter().filter(|pair| is_wanted(pair.0));
            // Attributes of one shape share a parse.
            for (function, arity) in exports {
                text += &format!("-export([{}/{arity}]).\n", quoted(function));
            }
            text
        };
        self.opened.get(&module).into_iter().flatten().map(excerpt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRONT: &str = "%% It's a model.
-module(front).
-export([first/0, ask/1,
         'idle?'/0]).
-ifdef(CLOSED).
-define(CHECK(Value), back:check(Value)).
-else.
-define(CHECK(Value), Value).
-endif.
first() -> $'.
ask([]) -> helper(fun last/0);
%% idle?() is not called here.
ask(Value) ->
    ?CHECK(Value).
'idle?'() -> {back, hook}.
helper(_) -> ok.
last() -> ok.
";
    const BACK: &str = "-module(back).
-export([first/0, check/1, hook/0]).
first() -> ok.
check(_) -> ok.
hook() -> ok.
";

    fn kept(function: &str, features: Vec<&'static str>) -> String {
        let (features, models) = (Features(features), [("front", FRONT), ("back", BACK)]);
        let mut selection = Selection::new(
            models.iter().map(|model| (name(model.0), model.1)),
            &features,
        );
        selection.want(name("front"), name(function));
        selection.close();
        let mut kept = Vec::new();
        for (module, _) in models {
            for text in selection.excerpts(name(module)) {
                kept.extend(
                    forms(&text, &features)
                        .iter()
                        .filter_map(|form| match form.0 {
                            Head::Defines(name) if name != "first" => Some(name.as_str()),
                            _ => None,
                        }),
                );
            }
        }
        kept.join(" ")
    }

    #[test]
    fn a_function_brings_what_it_mentions_and_nothing_else() {
        assert_eq!(kept("ask", vec![]), "?CHECK ask ask helper last");
        assert_eq!(
            kept("ask", vec!["CLOSED"]),
            "?CHECK ask ask helper last check"
        );
        assert_eq!(kept("idle?", vec![]), "idle? hook");
    }

    #[test]
    fn every_export_of_a_model_starts_a_line() {
        for (file, text) in [crate::library::SOURCES, crate::library::ELIXIR_SOURCES].concat() {
            let model = Contents::of(text, &Features::default());
            for (function, _) in &model.exports {
                let is_defined = model.clauses(*function).next().is_some();
                assert!(is_defined, "{function} in {file}");
            }
        }
    }
}
