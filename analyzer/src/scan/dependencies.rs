//! Reads those modules of the dependencies that the scanned code can come to use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_erlang::Library;
use deadlock_model::Name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Run;
use crate::discovery;
use crate::input::dependencies;
use crate::stored::erlang_files::{File, Loader};

impl Run<'_> {
    /// A module that has a model is left to that.
    pub(super) fn read_dependencies(&self, own: &[File], library: &Library) -> Vec<File> {
        let sources = own
            .iter()
            .map(|own| &own.description)
            .filter(|own| own.summary.is_none());
        let paths = dependencies::modules(sources.map(|own| &*own.root), self.settings);
        let name = |path: &Path| Some(Name::from(path.file_stem()?.to_str()?));
        let numbered = paths.iter().enumerate().rev();
        let mut unread: FxHashMap<Name, usize> = numbered
            .filter_map(|own| Some((name(own.1)?, own.0)))
            .collect();
        let scanned =
            FxHashSet::from_iter(own.iter().filter_map(|own| own.description.profile.name));
        unread.retain(|name, _| !scanned.contains(name) && !library.knows_module(*name));
        let mut demanded = |files: &[File]| {
            let profiles = files.iter().map(|own| &own.description.profile);
            let names =
                profiles.flat_map(|own| own.calls.iter().map(|call| &call.0).chain(&own.atoms));
            Vec::from_iter(names.filter_map(|own| unread.remove(own)))
        };
        let mut wanted = demanded(own);
        if wanted.is_empty() {
            return Vec::new();
        }
        let loader = Loader::new(&paths, &self.options, &self.texts, &self.cache);
        let mut files = Vec::new();
        while !wanted.is_empty() && !self.observer.has_left() {
            let load = |index| {
                let File { description, code } = loader.load(index);
                let code = Some(Arc::new(loader.code(&description, code).0));
                File { description, code }
            };
            let read: Vec<File> = wanted.into_par_iter().map(load).collect();
            wanted = demanded(&read);
            files.extend(read);
        }
        files.sort_by(|a, b| a.description.source.path.cmp(&b.description.source.path));
        files
    }
}

/// The files and headers that only the dependencies have, as reports name them.
pub(super) fn foreign_paths(dependencies: &[File], own: &[File]) -> BTreeSet<PathBuf> {
    let paths = |files: &[File]| {
        let texts = files.iter().flat_map(|own| own.description.texts());
        BTreeSet::from_iter(texts.map(|own| discovery::shown(&own.path)))
    };
    match dependencies {
        [] => BTreeSet::new(),
        _ => &paths(dependencies) - &paths(own),
    }
}
