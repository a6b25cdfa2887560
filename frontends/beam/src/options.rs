//! What a user can tell the frontend that the source does not show.

use std::path::PathBuf;

use crate::library;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub include_dirs: Vec<PathBuf>,
    /// Macros by name. A value is Erlang source, and none means `true`.
    pub defines: Vec<(String, Option<String>)>,
    /// Nothing runs but what the entry function starts.
    pub is_whole_program: bool,
    /// Defines `TEST`.
    pub with_tests: bool,
    /// The profiles of rebar3 whose options apply, the last one strongest.
    pub rebar_profiles: Vec<String>,
    /// The release whose semantics apply. None leaves every supported release possible.
    pub otp_release: Option<u32>,
    /// Modules, each with the behaviour that it is a clone of.
    pub clones: Vec<(String, String)>,
    /// Functions that run an argument in a new process.
    pub spawns: Vec<Declaration>,
    /// Functions that run an argument in their caller.
    pub applies: Vec<Declaration>,
}

/// An argument of a function, scanned or not, that is a fun or `{M, F, A}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub module: String,
    pub function: String,
    pub arity: u32,
    /// Counted from 1.
    pub argument: u32,
}

impl Options {
    /// The user's clones and then the well-known ones, each with its original.
    pub(crate) fn all_clones(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self
            .clones
            .iter()
            .map(|(clone, original)| (clone.as_str(), original.as_str()));
        let is_open = |(clone, _): &(&str, &str)| self.clones.iter().all(|(text, _)| text != clone);
        own.chain(library::CLONES.iter().copied().filter(is_open))
    }

    /// Whether a declaration takes the place of this function's source.
    pub(crate) fn declares(&self, module: &str, function: &str, arity: u32) -> bool {
        let mut declarations = self.spawns.iter().chain(&self.applies);
        declarations.any(|it| {
            it.is_valid() && it.module == module && it.function == function && it.arity == arity
        })
    }
}

impl Declaration {
    pub(crate) fn is_valid(&self) -> bool {
        const MAX_ARITY: u32 = 255;
        (1..=self.arity).contains(&self.argument) && self.arity <= MAX_ARITY
    }
}
