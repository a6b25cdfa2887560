//! The preprocessor: from files to one list of tokens, each of which knows where it came from.

mod condition;
pub(crate) mod lexer;
mod macros;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use deadlock_model::{FileId, Name, Span};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::MAX_DEPTH;
use crate::sources::{Outcome, Sources, refuse};
use crate::{Options, library};
use lexer::{Token, TokenKind, lex, spell};
use macros::Macros;

#[derive(Default)]
pub(crate) struct Preprocessed {
    pub tokens: Vec<Token>,
    /// The included headers that were not read, as they are built in or belong to the system.
    pub system_headers: IndexSet<String>,
    /// `NDEBUG` was defined where `<assert.h>` was last included.
    pub ignores_assertions: bool,
    pub words: FxHashSet<Name>,
    pub members: FxHashSet<Name>,
}

impl Preprocessed {
    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(&Name::from(word))
    }

    /// Whether the name comes after a `.` or a `->` anywhere.
    pub fn is_member(&self, name: Name) -> bool {
        self.members.contains(&name)
    }
}

/// The models of the library that the program needs come first among the tokens. Those that only
/// look for misuse can be left out.
pub(crate) fn preprocess(
    sources: &mut Sources,
    options: &Options,
    finds_misuse: bool,
) -> Outcome<Preprocessed> {
    let mut preprocessor = Preprocessor {
        sources,
        include_dirs: &options.include_dirs,
        macros: Macros::default(),
        read: FxHashMap::default(),
        once: FxHashSet::default(),
        unexpanded: Vec::new(),
        result: Preprocessed::default(),
    };
    if !options.defines.is_empty() {
        let line = |(name, value): &(String, Option<String>)| {
            format!("#define {name} {}\n", value.as_deref().unwrap_or("1"))
        };
        let text: String = options.defines.iter().map(line).collect();
        let file = (preprocessor.sources).add(Path::new("<command line>"), text.into(), true);
        preprocessor.run(&tokens_of(preprocessor.sources, file)?, 0)?;
    }
    preprocessor.run(&tokens_of(preprocessor.sources, Sources::MAIN)?, 0)?;
    let mut result = preprocessor.result;
    result.words = result.tokens.iter().map(|token| token.text).collect();
    let selections = result
        .tokens
        .windows(2)
        .filter(|pair| pair[0].is(".") || pair[0].is("->"));
    result.members = selections.map(|pair| pair[1].text).collect();
    for model in library::MODELS {
        let mut names = model
            .names
            .iter()
            .chain(model.misuses.iter().filter(|_| finds_misuse));
        if result.system_headers.contains(model.header) && names.any(|name| result.mentions(name)) {
            let file = sources.add(Path::new(model.header), model.source.into(), true);
            result.tokens.splice(..0, tokens_of(sources, file)?);
        }
    }
    Ok(result)
}

fn tokens_of(sources: &Sources, file: FileId) -> Outcome<Vec<Token>> {
    lex(
        &sources.file(file).text,
        Span {
            file,
            start: 0,
            end: 0,
        },
    )
}

/// An `#if` whose `#endif` is still to come.
struct Group {
    span: Span,
    is_active: bool,
    /// No later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    include_dirs: &'a [PathBuf],
    macros: Macros,
    read: FxHashMap<PathBuf, (FileId, Rc<[Token]>)>,
    once: FxHashSet<FileId>,
    /// Lines wait here until the macros change, since one use of a macro may span several.
    unexpanded: Vec<Token>,
    result: Preprocessed,
}

impl Preprocessor<'_> {
    fn run(&mut self, tokens: &[Token], depth: usize) -> Outcome<()> {
        let mut groups: Vec<Group> = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let is_active = groups.last().is_none_or(|group| group.is_active);
            match line {
                [hash] if hash.is("#") => {}
                [hash, word, rest @ ..] if hash.is("#") => {
                    let is_conditional = self.conditional(word, rest, &mut groups, is_active)?;
                    if is_active && !is_conditional {
                        self.flush()?;
                        self.directive(word, rest, depth)?;
                    }
                }
                _ if is_active => self.unexpanded.extend(line),
                _ => {}
            }
        }
        match groups.last() {
            Some(group) => refuse(group.span, "this `#if` has no `#endif`"),
            None => self.flush(),
        }
    }

    fn flush(&mut self) -> Outcome<()> {
        let expanded = self.macros.expand(&self.unexpanded, self.sources)?;
        self.result.tokens.extend(expanded);
        self.unexpanded.clear();
        Ok(())
    }

    /// Gives whether the directive belongs to an `#if`.
    fn conditional(
        &mut self,
        word: &Token,
        rest: &[Token],
        groups: &mut Vec<Group>,
        is_active: bool,
    ) -> Outcome<bool> {
        let (span, directive) = (word.span, word.text.as_str());
        match directive {
            "if" | "ifdef" | "ifndef" => groups.push(Group {
                span,
                is_active: false,
                is_settled: !is_active,
                has_else: false,
            }),
            "elif" | "elifdef" | "elifndef" | "else" => {}
            "endif" if groups.pop().is_some() => return Ok(true),
            "endif" => {}
            _ => return Ok(false),
        }
        let Some(group) = groups.last_mut().filter(|group| !group.has_else) else {
            return refuse(span, format!("this `#{directive}` has no `#if`"));
        };
        group.has_else = directive == "else";
        group.is_active = match directive.trim_start_matches("el") {
            _ if group.is_settled => false,
            "if" => self.condition(rest, span)?,
            "ifdef" => self.is_defined(macro_name(word, rest)?),
            "ifndef" => !self.is_defined(macro_name(word, rest)?),
            _ => true,
        };
        group.is_settled |= group.is_active;
        Ok(true)
    }

    fn is_defined(&self, name: Name) -> bool {
        self.macros.is_defined(name) || library::is_macro(&name)
    }

    fn condition(&mut self, mut rest: &[Token], span: Span) -> Outcome<bool> {
        let mut tokens = Vec::new();
        while let Some(token) = rest.split_off_first() {
            let (name, length) = match rest {
                [open, name, close, ..] if token.is("defined") && open.is("(") && close.is(")") => {
                    (name, 3)
                }
                [name, ..] if token.is("defined") => (name, 1),
                _ => {
                    tokens.push(*token);
                    continue;
                }
            };
            let text = if self.is_defined(name.text) { "1" } else { "0" };
            tokens.push(Token {
                kind: TokenKind::Number,
                text: text.into(),
                ..*token
            });
            rest = &rest[length..];
        }
        condition::holds(&self.macros.expand(&tokens, self.sources)?, span)
    }

    fn directive(&mut self, word: &Token, rest: &[Token], depth: usize) -> Outcome<()> {
        match word.text.as_str() {
            "define" => self.macros.define(macro_name(word, rest)?, &rest[1..])?,
            "undef" => self.macros.undefine(macro_name(word, rest)?),
            "include" => self.include(rest, word.span, depth)?,
            "error" => return refuse(word.span, format!("#error {}", spell(rest))),
            "pragma" if spell(rest) == "once" => drop(self.once.insert(word.span.file)),
            "pragma" if rest.first().is_some_and(|first| first.is("omp")) => {
                return refuse(word.span, "OpenMP is not supported");
            }
            "pragma" | "line" | "warning" => {}
            _ if word.kind == TokenKind::Number => {}
            other => return refuse(word.span, format!("`#{other}` is not supported")),
        }
        Ok(())
    }

    fn include(&mut self, operand: &[Token], span: Span, depth: usize) -> Outcome<()> {
        let written = match operand.first() {
            Some(first) if first.kind == TokenKind::Word => {
                spell(&self.macros.expand(operand, self.sources)?)
            }
            _ => spell(operand),
        };
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let local = between('"', '"');
        let Some(name) = local.or(between('<', '>')) else {
            return refuse(span, "`#include` needs \"FILE\" or <FILE>");
        };
        let is_built_in = library::HEADERS.contains(&name);
        let beside = local.and(self.sources.file(span.file).path.parent());
        let searched = self.include_dirs.iter().filter(|_| !is_built_in);
        let dirs = beside.into_iter().chain(searched.map(PathBuf::as_path));
        let Some(path) = dirs.map(|dir| dir.join(name)).find(|path| path.is_file()) else {
            if local.is_some() && !is_built_in {
                return refuse(span, format!("cannot find the header \"{name}\""));
            }
            if let Some(text) = library::header_text(name) {
                let file = self.sources.add(Path::new(name), text.into(), true);
                let tokens = tokens_of(self.sources, file)?;
                self.macros.spend(tokens.len(), span)?;
                return self.run(&tokens, depth + 1);
            }
            if name == "assert.h" {
                self.result.ignores_assertions = self.macros.is_defined("NDEBUG".into());
            }
            self.result.system_headers.insert(name.into());
            return Ok(());
        };
        if depth >= MAX_DEPTH {
            return refuse(span, "includes are nested too deeply");
        }
        let (file, tokens) = self.header(&path, span)?;
        if self.once.contains(&file) {
            return Ok(());
        }
        self.macros.spend(tokens.len(), span)?;
        self.run(&tokens, depth + 1)
    }

    fn header(&mut self, path: &Path, span: Span) -> Outcome<(FileId, Rc<[Token]>)> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(known) = self.read.get(&identity) {
            return Ok(known.clone());
        }
        let text = (self.sources.texts.read(path))
            .or_else(|error| refuse(span, format!("cannot read {}: {error}", path.display())))?;
        let file = self.sources.add(path, text, false);
        let header = (file, Rc::from(tokens_of(self.sources, file)?));
        self.read.insert(identity, header.clone());
        Ok(header)
    }
}

fn macro_name(directive: &Token, rest: &[Token]) -> Outcome<Name> {
    match rest.first() {
        Some(name) if name.kind == TokenKind::Word => Ok(name.text),
        _ => refuse(
            directive.span,
            format!("`#{}` needs a name", directive.text),
        ),
    }
}
