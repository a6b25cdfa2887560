//! What the frontend is told besides the file.

use std::path::PathBuf;

use deadlock_model::Name;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub include_dirs: Vec<PathBuf>,
    /// Macros by name. No value means 1.
    pub defines: Vec<(String, Option<String>)>,
    /// The function that runs the program, if it is not `main`.
    pub entry: Option<String>,
    /// A thread function, and how many threads each of its creations stands for.
    pub replica_set: Option<(String, Copies)>,
    /// The words of a claim, for [`deadlock_model::Symbols`].
    pub watched: Vec<Name>,
    pub texts: deadlock_model::Texts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    Any,
    Exactly(u32),
}
