//! Reads the files of a scan.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Progress, Run};
use crate::discovery;
use crate::input::languages::Language;
use crate::results::suppression::Suppressions;
use crate::stored::erlang_files::{File, Loader};

/// The files of the sources and of the summaries together, sorted by path.
#[derive(Clone)]
pub(crate) struct Material {
    pub erlang: Vec<File>,
    /// Each with the summary that it comes from.
    pub ada: Vec<(deadlock_ada::Input, Option<usize>)>,
}

impl Material {
    pub fn suppressions(&self) -> Suppressions {
        let mut all = Suppressions::default();
        let (erlang, ada) = (self.erlang.iter(), self.ada.iter());
        let erlang = erlang.flat_map(|file| file.description.texts());
        for file in erlang {
            all.read([file].into_iter(), Language::of_beam(&file.path));
        }
        all.read(ada.map(|pair| &pair.0.file), Language::Ada);
        all
    }

    pub fn sources(&self) -> BTreeSet<PathBuf> {
        let erlang = self.erlang.iter().map(|file| &file.description);
        let erlang = erlang
            .filter(|description| description.summary.is_none())
            .flat_map(|description| description.texts());
        let ada = self.ada.iter().filter(|pair| pair.1.is_none());
        let files = erlang.chain(ada.map(|pair| &pair.0.file));
        files.map(|file| discovery::shown(&file.path)).collect()
    }
}

impl Run<'_> {
    pub fn read(&self, loader: &Loader) -> Material {
        let (counter, total) = (AtomicUsize::new(0), self.inputs.count());
        let load = |index| {
            let file = (!self.observer.has_left()).then(|| loader.load(index));
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (self.observer.progress)(Progress::Reading { done, total });
            file
        };
        let indexes = (0..self.inputs.erlang.len())
            .into_par_iter()
            .with_max_len(1);
        let mut erlang: Vec<_> = indexes.filter_map(load).collect();
        erlang.extend(self.summaries.erlang());
        erlang.sort_by(|a, b| a.description.source.path.cmp(&b.description.source.path));
        erlang.extend(loader.damaged_configurations());
        let ada = self.read_ada();
        Material { erlang, ada }
    }

    pub fn read_ada(&self) -> Vec<(deadlock_ada::Input, Option<usize>)> {
        let read = |path: &PathBuf| {
            let mut input = deadlock_ada::Input::read(path, &self.texts, &self.inputs.projects);
            // A summary from another checkout names the same project alike.
            for (project, _) in &mut input.membership.projects {
                *project = discovery::shown(project);
            }
            input
        };
        let mut ada: Vec<_> = (self.inputs.ada.par_iter().map(|path| (read(path), None))).collect();
        ada.extend(self.summaries.ada());
        ada.sort_by(|a, b| a.0.file.path.cmp(&b.0.file.path));
        ada
    }
}
