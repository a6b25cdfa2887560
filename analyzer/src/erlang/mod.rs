//! The Erlang files of a scan, and the programs that they are examined in.

mod files;
mod scopes;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use deadlock_erlang::{Library, Lowered, Part};
use deadlock_model::Program;
use rayon::prelude::*;

use crate::cache::Key;
use crate::examine::{Brief, Examination, Observer, Role, examine};
use crate::pipeline::Run;
use crate::{MemoryModel, Progress};
pub(crate) use files::{Description, File, Loader};
pub(crate) use scopes::{Atlas, Scope};

/// What has become of one scope.
pub(crate) struct Examined {
    pub examination: Examination,
    /// The positions of its own files, if the cache had the verdicts.
    pub reused: Vec<usize>,
}

/// A scope with the code of its members, so that the last user of some code need not copy it.
pub(crate) struct Job {
    scope: Scope,
    code: Vec<Option<Arc<Lowered>>>,
}

impl Job {
    pub fn new(scope: Scope, files: &[File]) -> Self {
        let code = scope.members.iter().map(|own| files[own.0].code.clone());
        let code = code.collect();
        Self { scope, code }
    }
}

pub(crate) struct Examiner<'a> {
    pub run: &'a Run<'a>,
    pub loader: &'a Loader<'a>,
    pub library: &'a Library,
    pub atlas: &'a Atlas,
}

impl Examiner<'_> {
    /// `None` if the observer has left.
    pub fn examine_all(&self, jobs: Vec<Job>) -> Option<Vec<Examined>> {
        let (outer, done, total) = (self.run.observer, AtomicUsize::new(0), jobs.len());
        let observer = match total {
            1 => outer,
            _ => Observer {
                progress: &|_| (),
                ..outer
            },
        };
        // The largest first, so that the threads finish together.
        let mut jobs: Vec<_> = jobs.into_iter().enumerate().collect();
        jobs.sort_by_key(|(_, job)| std::cmp::Reverse(self.atlas.weight(&job.scope)));
        let examine = |(index, job)| {
            let (examined, program) = self.examine(job, observer)?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            (outer.progress)(Progress::Confirming { done, total });
            Some((index, (examined, program)))
        };
        let mut all: Vec<_> =
            (jobs.into_iter().par_bridge().map(examine)).collect::<Option<_>>()?;
        all.sort_by_key(|own| own.0);
        let (examined, programs): (_, Vec<_>) = all.into_iter().map(|own| own.1).unzip();
        // Freed earlier, code leaves holes that slow the searches down. A command ends before this does.
        std::thread::spawn(|| drop(programs));
        Some(examined)
    }

    pub fn brief(&self, scope: &Scope) -> Brief<'_> {
        let role = |&(index, is_borrowed): &(usize, bool)| Role {
            is_borrowed,
            summary: self.run.summaries.vouching(self.atlas.files[index].summary),
        };
        Brief {
            model: (self.run.settings).memory_model_or(MemoryModel::SequentialConsistency),
            budget: scope.budget,
            roles: scope.members.iter().map(role).collect(),
            suspects: &self.run.suspects,
        }
    }

    /// Gives the program too, unless the cache had the verdicts.
    fn examine(&self, job: Job, observer: Observer) -> Option<(Examined, Option<Program>)> {
        let (run, atlas, brief) = (self.run, self.atlas, self.brief(&job.scope));
        let members = || job.scope.members.iter().map(|own| own.0);
        let facts = |index: usize| {
            let file = &atlas.files[index];
            let headers: Vec<_> = file.headers.iter().map(|own| &own.path).collect();
            (
                file.key,
                &file.source.path,
                headers,
                atlas.packages[index],
                &atlas.called[index],
            )
        };
        let key = run.key((
            &brief,
            Vec::from_iter(members().map(|own| Key::of(facts(own)))),
        ));
        let texts = members().flat_map(|index| atlas.files[index].texts());
        if let Some(examination) = run.cache.examination(key, texts) {
            let own = job.scope.members.iter().filter(|own| !own.1);
            let reused = own.map(|own| own.0).collect();
            return Some((
                Examined {
                    examination,
                    reused,
                },
                None,
            ));
        }
        if observer.has_left() {
            return None;
        }
        let program = self.link(job);
        let examination = examine(&program, run.settings, &brief, observer)?;
        run.cache.put_examination(key, &examination);
        let reused = Vec::new();
        Some((
            Examined {
                examination,
                reused,
            },
            Some(program),
        ))
    }

    pub fn link(&self, job: Job) -> Program {
        let is_partial = job.scope.members.len() < self.atlas.files.len();
        let part = |((index, _), code): ((usize, bool), _)| {
            let file = &self.atlas.files[index];
            let (mut code, headers) = self.loader.code(file, code);
            if is_partial {
                code.mark_called(&self.atlas.called[index]);
            }
            Part {
                file: file.source.clone(),
                headers,
                package: self.atlas.packages[index],
                code,
            }
        };
        let members = job.scope.members.into_par_iter().zip(job.code);
        self.library.link(members.map(part).collect())
    }
}
