//! Why a run could not start. What goes wrong inside a source file is a gap, not an error.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("no Erlang source (.erl) found in {}, no Elixir source (.ex), and no Ada source (.ads, .adb, .ada); a C file must be named, or asked for with --include-c", listed(.0))]
    NoSource(Vec<PathBuf>),
    #[error("{}:{line}: {message}", path.display())]
    Configuration {
        path: PathBuf,
        line: usize,
        message: String,
    },
    #[error("{}:{line}: not a usable baseline: {message}", path.display())]
    Baseline {
        path: PathBuf,
        line: usize,
        message: String,
    },
    #[error("bad exclude pattern: {0}")]
    Exclude(String),
    /// The entry function of a check is malformed or missing. Holds the whole message.
    #[error("{0}")]
    Entry(String),
    /// The finding that was asked for cannot be drawn or reproduced. Holds the whole message.
    #[error("{0}")]
    Finding(String),
    /// Settings that do not go together, or not with these files. Holds the whole message.
    #[error("{0}")]
    Options(String),
    #[error(transparent)]
    Claim(#[from] crate::ClaimError),
    /// A file that cannot be translated. Holds the whole message, which starts with its line.
    #[error("{0}")]
    Refused(String),
    #[error("{}: {message}", path.display())]
    Summary { path: PathBuf, message: String },
    #[error("cannot start the worker threads: {0}")]
    Threads(String),
}

impl Error {
    pub(crate) fn reading(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Read {
            path: path.into(),
            source,
        }
    }
}

fn listed(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join(", ")
}
