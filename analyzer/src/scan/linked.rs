//! The whole program of each language, for questions that need more of it than a scan's results.

use std::path::Path;

use deadlock_ada::Purpose;
use deadlock_model::Program;

use super::{Run, programs};
use crate::stored::erlang_files::{File, Loader};

impl Run<'_> {
    pub fn link_erlang(
        &self,
        mut files: Vec<File>,
        loader: &Loader,
        with_dependencies: bool,
    ) -> Option<Program> {
        let library = deadlock_erlang::library(&self.options);
        if with_dependencies {
            files.extend(self.read_dependencies(&files, &library));
        }
        (!files.is_empty()).then(|| loader.link(files, &library))
    }

    pub fn link_ada(&self, files: Vec<(deadlock_ada::Input, Option<usize>)>) -> Option<Program> {
        let inputs = Vec::from_iter(files.into_iter().map(|file| file.0));
        (!inputs.is_empty()).then(|| deadlock_ada::load(&inputs, Purpose::Scan, &[], &|| ()))
    }

    /// `None` if it is refused, which a scan reports.
    pub fn link_c(&self, path: &Path) -> Option<Program> {
        let mut options = programs::c_options(self.settings, None, None);
        options.texts = self.texts.clone();
        Some(programs::load_c(path, &options).ok()?.program)
    }
}
