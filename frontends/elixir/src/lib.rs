//! Lowers Elixir projects to the model, from their source alone. Knows no graph, no search and no
//! output format.
//!
//! `syntax/` parses a file, `expand/` runs what the compiler would, and `translate/` gives each module
//! the tree that `deadlock-beam` lowers and links.

mod expand;
mod headers;
mod index;
mod kernel;
mod mix;
mod reader;
mod syntax;
mod translate;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use mix::{PROJECT_FILE, Project, project_of};
pub use reader::Reader;

pub fn is_source(file: &Path) -> bool {
    file.extension() == Some("ex".as_ref()) || is_script(file)
}

pub fn is_script(file: &Path) -> bool {
    file.extension() == Some("exs".as_ref())
}

/// Only reads and parses, as the yardstick of benchmarks.
#[doc(hidden)]
pub fn parse_only(files: &[PathBuf]) {
    files
        .par_iter()
        .filter_map(|path| deadlock_model::read_text(path).ok())
        .for_each(|text| syntax::parse_and_drop(&text));
}
