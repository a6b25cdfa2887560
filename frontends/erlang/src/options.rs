//! What a user can tell the frontend that the source does not show.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub include_dirs: Vec<PathBuf>,
    /// Macros by name. A value is Erlang source, and none means `true`.
    pub defines: Vec<(String, Option<String>)>,
    /// Defines `TEST`.
    pub with_tests: bool,
    /// The release whose semantics apply. None leaves every supported release possible.
    pub otp_release: Option<u32>,
    /// Modules, each with the behaviour that it is a clone of.
    pub clones: Vec<(String, String)>,
    /// Functions that run an argument in a new process.
    pub spawns: Vec<Declaration>,
    /// Functions that run an argument in their caller.
    pub applies: Vec<Declaration>,
}

/// An argument of a function, scanned or not, that is a fun without parameters or `{M, F, A}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub module: String,
    pub function: String,
    pub arity: u32,
    /// Counted from 1.
    pub argument: u32,
}
