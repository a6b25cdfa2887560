//! Links the files of each language into a program, and examines that unless the cache has the result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use deadlock_ada::Purpose;
use deadlock_beam::Library;
use deadlock_model::Program;

use super::examine::{Job, examine};
use super::modules::Table;
use super::{Progress, Run, closed, dependencies, programs};
use crate::input::languages::Language;
use crate::results::examination::Examination;
use crate::results::sources::Sources;
use crate::results::suppression::Suppressions;
use crate::stored::erlang_files::{Description, File, Loader};
use crate::{Caution, MemoryModel};

/// Freeing a program takes long, and a command ends sooner than this.
const TIME_TO_REPORT: Duration = Duration::from_millis(200);

fn drop_later(program: Program) {
    std::thread::spawn(|| {
        std::thread::sleep(TIME_TO_REPORT);
        drop(program);
    });
}

fn descriptions(files: &[File]) -> Vec<Arc<Description>> {
    files.iter().map(|file| file.description.clone()).collect()
}

impl Run<'_> {
    fn job(&self, model: MemoryModel) -> Job<'_> {
        Job {
            model: self.settings.memory_model_or(model),
            summaries: Vec::new(),
            dependencies: Vec::new(),
            suspects: &self.suspects,
            store: None,
        }
    }

    pub(super) fn examine_erlang(
        &self,
        mut files: Vec<File>,
        loader: &Loader,
        table: &mut Table,
    ) -> Option<Vec<Examination>> {
        if files.is_empty() {
            return Some(Vec::new());
        }
        let library = deadlock_erlang::library(&self.options);
        let dependencies = self.read_dependencies(&files, &library);
        let foreign = dependencies::foreign_paths(&dependencies, &files);
        table.add_erlang(&descriptions(&files), &library);
        files.extend(dependencies);
        let examine = |list| {
            let examination = self.examine_modules(list, &foreign, loader, &library, table)?;
            Some(examination.without(&foreign))
        };
        closed::programs(files, &library)
            .into_iter()
            .map(examine)
            .collect()
    }

    fn examine_modules(
        &self,
        files: Vec<File>,
        foreign: &BTreeSet<PathBuf>,
        loader: &Loader,
        library: &Library,
        table: &mut Table,
    ) -> Option<Examination> {
        let described = descriptions(&files);
        let job = Job {
            summaries: Vec::from_iter(
                described
                    .iter()
                    .map(|description| self.summaries.vouching(description.summary)),
            ),
            dependencies: Vec::from_iter(
                described
                    .iter()
                    .map(|description| foreign.contains(&description.source.path)),
            ),
            ..self.job(MemoryModel::SequentialConsistency)
        };
        let facts = described.iter().map(|description| {
            let paths = Vec::from_iter(description.texts().map(|file| &file.path));
            (description.key, paths, &description.root)
        });
        let key = self.key((&job, Vec::from_iter(facts)));
        if let Some(known) = (self.cache).examination(
            key,
            described.iter().flat_map(|description| description.texts()),
        ) {
            table.reuse_verdicts(
                described
                    .iter()
                    .map(|description| &*description.source.path),
            );
            return Some(known);
        }
        let program = loader.link(files, library);
        let examination = examine(&program, self.settings, &job, &self.cache, self.observer)?;
        self.cache.put_examination(key, &examination);
        drop_later(program);
        Some(examination)
    }

    /// Ada is lowered from its main programs down, so all its files are one entry of the cache.
    pub(super) fn examine_ada(
        &self,
        files: Vec<(deadlock_ada::Input, Option<usize>)>,
        table: &mut Table,
    ) -> Option<Option<Examination>> {
        if files.is_empty() {
            return Some(None);
        }
        let (inputs, summaries): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        for (input, summary) in inputs.iter().zip(&summaries) {
            table.add(&input.file.path, *summary);
        }
        // A unit can change the code of one that names it, so verdicts go by the code of each system.
        let mut job = self.job(MemoryModel::SequentialConsistency);
        job.store = Some(self.system_store());
        let facts = (inputs.iter()).map(|input| {
            (
                &input.file.path,
                &input.file.text,
                &input.failure,
                &input.membership,
            )
        });
        let key = self.key((&job, Vec::from_iter(facts)));
        if let Some(known) = (self.cache).examination(key, inputs.iter().map(|input| &input.file)) {
            table.reuse_verdicts(inputs.iter().map(|input| &*input.file.path));
            return Some(Some(known));
        }
        let (counter, total) = (AtomicUsize::new(0), inputs.len());
        let program = deadlock_ada::load(&inputs, Purpose::Scan, &[], &|| {
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (self.observer.progress)(Progress::Reading { done, total })
        });
        let examination = examine(&program, self.settings, &job, &self.cache, self.observer)?;
        self.cache.put_examination(key, &examination);
        drop_later(program);
        Some(Some(examination))
    }

    pub(super) fn examine_c(
        &self,
        path: &Path,
        cautions: &mut Vec<Caution>,
        suppressions: &mut Suppressions,
    ) -> Option<Examination> {
        let job = self.job(MemoryModel::C11);
        let mut options = programs::c_options(self.settings, None, None);
        options.texts = self.texts.clone();
        match programs::load_c(path, &options) {
            Ok(unit) => {
                suppressions.read(unit.program.files.iter(), Language::C);
                let sources = Sources::new(&unit.program);
                cautions.extend(programs::cautions(&unit, &sources, job.model));
                examine(
                    &unit.program,
                    self.settings,
                    &job,
                    &self.cache,
                    self.observer,
                )
            }
            Err(gap) => Some(Examination {
                gaps: vec![gap],
                ..Examination::default()
            }),
        }
    }
}
