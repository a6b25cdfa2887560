//! Finds the module that defines a macro or a struct, and parses no more files than that takes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use deadlock_beam::{ErlangSyntax, library};
use deadlock_model::{Name, SourceFile, Texts, name, plain_name};
use rustc_hash::FxHashMap;

use crate::expand::{Expander, Module};
use crate::syntax::{self, Parsed};
use crate::{headers, mix};

type Modules = FxHashMap<Name, Arc<Module>>;

/// The macros of the standard library.
static PRELUDE: LazyLock<Modules> = LazyLock::new(|| {
    let parsed = syntax::parse(include_str!("../library/prelude.ex"));
    let mut expander = Expander::new(&|_| None, false);
    let mut modules = expander.run_file(&parsed, "prelude".into(), false);
    drop(expander);
    // Their functions are not listed.
    modules
        .iter_mut()
        .filter_map(Arc::get_mut)
        .for_each(|module| module.is_open = true);
    by_name(modules)
});

fn by_name(modules: Vec<Arc<Module>>) -> Modules {
    modules
        .into_iter()
        .map(|module| (module.name, module))
        .collect()
}

/// The prelude's module, unless that only stands in for a library that is scanned.
pub(crate) fn built_in(module: Name, is_scanned: impl FnOnce() -> bool) -> Option<Arc<Module>> {
    let own = PRELUDE.get(&module)?;
    (!library::YIELDING.contains(&module.as_str()) || !is_scanned()).then(|| own.clone())
}

pub(crate) struct Index {
    files: Vec<File>,
    texts: Texts,
    erlang: ErlangSyntax,
    with_tests: bool,
    /// By the last segment of each name that follows a `defmodule`: that name, and its file.
    written: OnceLock<FxHashMap<Name, Vec<(Name, usize)>>>,
}

struct File {
    path: PathBuf,
    source: OnceLock<(SourceFile, Option<String>)>,
    parsed: OnceLock<Parsed>,
    /// Those that it names and that were found, each with its text.
    headers: OnceLock<Vec<(Name, Arc<str>)>>,
    /// As they are without the macros of other files, so that no file waits for another.
    modules: OnceLock<Modules>,
}

fn last_segment(module: &str) -> Name {
    name(module.rsplit('.').next().unwrap_or(module))
}

fn written_names(text: &str) -> impl Iterator<Item = &str> {
    let definers = text
        .match_indices("defmodule")
        .chain(text.match_indices("defprotocol"));
    definers.filter_map(|(at, word)| {
        let rest = text[at + word.len()..].trim_start_matches([' ', '\t', '(', ':']);
        let is_in_name = |character: char| character.is_alphanumeric() || "._".contains(character);
        let whole = rest.split(|character| !is_in_name(character)).next()?;
        Some(plain_name(whole).trim_start_matches("__MODULE__.")).filter(|text| !text.is_empty())
    })
}

impl Index {
    pub fn new(
        paths: impl IntoIterator<Item = PathBuf>,
        texts: &Texts,
        erlang: ErlangSyntax,
        with_tests: bool,
    ) -> Self {
        let file = |path| File {
            path,
            source: OnceLock::new(),
            parsed: OnceLock::new(),
            headers: OnceLock::new(),
            modules: OnceLock::new(),
        };
        Self {
            files: paths.into_iter().map(file).collect(),
            texts: texts.clone(),
            erlang,
            with_tests,
            written: OnceLock::new(),
        }
    }

    /// With the reason, if it cannot be read.
    pub fn source(&self, index: usize) -> &(SourceFile, Option<String>) {
        let file = &self.files[index];
        file.source.get_or_init(|| self.texts.source(&file.path))
    }

    pub fn parsed(&self, index: usize) -> &Parsed {
        (self.files[index].parsed).get_or_init(|| syntax::parse(&self.source(index).0.text))
    }

    pub fn headers(&self, index: usize) -> &[(Name, Arc<str>)] {
        let file = &self.files[index];
        file.headers.get_or_init(|| {
            let root = LazyLock::new(|| mix::root_of(&file.path));
            let paths = BTreeSet::from_iter(headers::named_in(&self.source(index).0.text));
            let read = |path| Some((name(path), headers::read(path, &root, &self.texts)?));
            paths.into_iter().filter_map(read).collect()
        })
    }

    pub fn header(&self, index: usize, path: Name) -> Option<Arc<Module>> {
        let (_, text) = self.headers(index).iter().find(|header| header.0 == path)?;
        Some(Arc::new(Module::of_records(headers::records(
            text.clone(),
            self.erlang,
        ))))
    }

    /// Its own, and those of its headers.
    pub fn texts(&self, index: usize) -> impl Iterator<Item = Arc<str>> {
        let headers = self.headers(index).iter().map(|header| header.1.clone());
        [self.source(index).0.text.clone()]
            .into_iter()
            .chain(headers)
    }

    /// The files whose text suggests that they define the module.
    pub fn candidates(&self, module: Name) -> Vec<usize> {
        let written = self.written.get_or_init(|| {
            let mut written: FxHashMap<Name, Vec<(Name, usize)>> = FxHashMap::default();
            for index in
                (0..self.files.len()).filter(|index| crate::is_source(&self.files[*index].path))
            {
                for text in written_names(&self.source(index).0.text) {
                    written
                        .entry(last_segment(text))
                        .or_default()
                        .push((name(text), index));
                }
            }
            written
        });
        let ends_it = |pair: &&(Name, usize)| {
            let before = module.strip_suffix(pair.0.as_str());
            before.is_some_and(|text| text.is_empty() || text.ends_with('.'))
        };
        let namesakes = written.get(&last_segment(&module)).into_iter().flatten();
        let mut files = Vec::from_iter(namesakes.filter(ends_it).map(|namesake| namesake.1));
        files.dedup();
        files
    }

    pub fn module(&self, index: usize, module: Name) -> Option<Arc<Module>> {
        let modules = self.files[index].modules.get_or_init(|| {
            let lookup = |name| built_in(name, || false).or_else(|| self.header(index, name));
            let mut expander = Expander::new(&lookup, self.with_tests);
            by_name(expander.run_file(self.parsed(index), Name::default(), false))
        });
        modules.get(&module).cloned()
    }

    /// The files that define the module.
    pub fn homes(&self, module: Name) -> impl Iterator<Item = usize> {
        let candidates = self.candidates(module).into_iter();
        candidates.filter(move |candidate| self.module(*candidate, module).is_some())
    }
}
