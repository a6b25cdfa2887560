//! Reads those modules of the dependencies that the scanned code can come to use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use deadlock_beam::Library;
use deadlock_model::{Name, is_elixir_module};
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
            .map(|file| &file.description)
            .filter(|description| description.summary.is_none());
        let paths =
            dependencies::modules(sources.map(|description| &*description.root), self.settings);
        let name = |path: &Path| {
            Some(Name::from(
                path.file_name()?.to_str()?.strip_suffix(".erl")?,
            ))
        };
        let numbered = paths.iter().enumerate().rev();
        let by_stem: FxHashMap<Name, usize> = numbered
            .filter_map(|pair| Some((name(pair.1)?, pair.0)))
            .collect();
        let loader = LazyLock::new(|| Loader::new(&paths, &self.options, &self.texts, &self.cache));
        let has_elixir = paths.iter().any(|path| deadlock_elixir::is_source(path));
        let home = |name: Name| match has_elixir && is_elixir_module(&name) {
            true => loader.home(name),
            false => by_stem.get(&name).copied(),
        };
        let (mut seen, mut read) = (FxHashSet::default(), FxHashSet::default());
        let mut demanded = |files: &[File]| {
            let profiles = || files.iter().map(|file| &file.description.profile);
            seen.extend(profiles().flat_map(|profile| &profile.modules).copied());
            let names = profiles().flat_map(|profile| {
                profile
                    .calls
                    .iter()
                    .map(|call| &call.0)
                    .chain(&profile.atoms)
            });
            let names = names.filter(|name| seen.insert(**name) && !library.knows_module(**name));
            let homes: Vec<usize> = Vec::from_iter(names)
                .par_iter()
                .filter_map(|name| home(**name))
                .collect();
            Vec::from_iter(homes.into_iter().filter(|home| read.insert(*home)))
        };
        let mut wanted = if paths.is_empty() {
            Vec::new()
        } else {
            demanded(own)
        };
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
        let texts = files.iter().flat_map(|file| file.description.texts());
        BTreeSet::from_iter(texts.map(|file| discovery::shown(&file.path)))
    };
    match dependencies {
        [] => BTreeSet::new(),
        _ => &paths(dependencies) - &paths(own),
    }
}
