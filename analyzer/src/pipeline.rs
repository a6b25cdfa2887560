//! Runs the stages of a scan in order.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use deadlock_ada::Purpose;
use deadlock_erlang::{Library, Options};
use deadlock_model::Texts;
use rayon::prelude::*;

use crate::cache::{Cache, Key};
use crate::confirm::Budget;
use crate::discovery::{self, Inputs};
use crate::erlang::{self, Atlas, Examiner, Job, Loader};
use crate::examine::{Brief, Examination, Observer, Role, Suspects, examine};
use crate::modules::Table;
use crate::sources::Sources;
use crate::summary::Summaries;
use crate::suppression::{Extent, Language, Suppressions};
use crate::{Caution, Error, MemoryModel, ScanReport, Settings, Totals, programs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, total: usize },
    Analyzing,
    Confirming { done: usize, total: usize },
}

pub(crate) fn on_threads<T: Send>(
    settings: &Settings,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(settings.jobs.unwrap_or(0));
    let pool = builder.stack_size(64 << 20).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?
        .install(work)
}

/// Finds the deadlocks of the code under these paths, with outside clients calling its API.
///
/// With summaries in the settings, it gives the findings that touch that code. Without paths, it
/// gives all that the summaries have together.
pub fn scan(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<ScanReport, Error> {
    let stop = &AtomicBool::new(false);
    on_threads(settings, || {
        let mut run = Run::new(
            paths,
            settings,
            Texts::default(),
            Observer { progress, stop },
        )?;
        if paths.is_empty() {
            run.want_all();
        }
        let loader = run.loader();
        let material = run.read(&loader);
        let scanned = run.examine(material, &loader)?;
        Ok(scanned.expect("nothing stops it").report)
    })
}

/// What all stages of one scan share.
pub(crate) struct Run<'a> {
    pub settings: &'a Settings,
    pub observer: Observer<'a>,
    pub inputs: Inputs,
    pub options: Options,
    pub texts: Texts,
    pub cache: Cache,
    pub summaries: Summaries,
    pub suspects: Suspects,
}

/// The files of the sources and of the summaries together, sorted by path.
#[derive(Clone)]
pub(crate) struct Material {
    pub erlang: Vec<erlang::File>,
    /// Each with the summary that it comes from.
    pub ada: Vec<(deadlock_ada::Input, Option<usize>)>,
}

pub(crate) struct Scanned {
    pub report: ScanReport,
    pub table: Table,
}

impl Material {
    pub fn sources(&self) -> BTreeSet<PathBuf> {
        let erlang = self.erlang.iter().map(|own| &own.description);
        let erlang = erlang
            .filter(|own| own.summary.is_none())
            .flat_map(|own| own.texts());
        let ada = self.ada.iter().filter(|own| own.1.is_none());
        let here = std::env::current_dir().unwrap_or_default();
        let files = erlang.chain(ada.map(|own| &own.0.file));
        files
            .map(|own| discovery::shortened(&own.path, &here))
            .collect()
    }
}

impl<'a> Run<'a> {
    pub fn new(
        paths: &[PathBuf],
        settings: &'a Settings,
        texts: Texts,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        settings.check_memory_options()?;
        let inputs = match paths.is_empty() && !settings.summaries.is_empty() {
            true => Inputs::default(),
            false => discovery::inputs(paths, settings, Purpose::Scan)?,
        };
        let summaries = Summaries::read(settings, &inputs, &texts)?;
        Ok(Self {
            suspects: Suspects::new(),
            summaries,
            settings,
            observer,
            inputs,
            options: settings.erlang_options(),
            texts,
            cache: Cache::open(settings.cache_dir.as_deref()),
        })
    }

    /// Asks for the findings that lie wholly in summaries too.
    pub fn want_all(&mut self) {
        self.suspects = self.summaries.suspects();
        self.summaries.are_reexamined = true;
    }

    pub fn loader(&self) -> Loader<'_> {
        Loader::new(&self.inputs.erlang, &self.options, &self.texts, &self.cache)
    }

    /// The key of a result that depends on these parts and on the settings.
    pub fn key(&self, parts: impl Hash) -> Key {
        Key::of((self.settings.for_verdicts(), parts))
    }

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
        let here = std::env::current_dir().unwrap_or_default();
        let read = |path: &PathBuf| {
            let mut input = deadlock_ada::Input::read(path, &self.texts, &self.inputs.projects);
            // A summary from another checkout names the same project alike.
            for (project, _) in &mut input.membership.projects {
                *project = discovery::shortened(project, &here);
            }
            input
        };
        let mut ada: Vec<_> = (self.inputs.ada.par_iter().map(|path| (read(path), None))).collect();
        ada.extend(self.summaries.ada());
        ada.sort_by(|a, b| a.0.file.path.cmp(&b.0.file.path));
        ada
    }

    /// `None` if the observer has left.
    pub fn examine(&self, material: Material, loader: &Loader) -> Result<Option<Scanned>, Error> {
        // New threads allocate from new pages, not from the scattered holes that reading has left.
        on_threads(self.settings, || Ok(self.examine_here(material, loader)))
    }

    fn examine_here(&self, material: Material, loader: &Loader) -> Option<Scanned> {
        let wants_all = self.summaries.are_reexamined || self.summaries.is_empty();
        let sources = (!wants_all).then(|| material.sources());
        let mut suppressions = Suppressions::of(&material);
        let (atlas, mut table) = (Atlas::new(&material.erlang), Table::default());
        let files = material.erlang.len() + material.ada.len() + self.inputs.c.len();
        let mut scopes = atlas.scopes();
        scopes.retain(|scope| {
            let is_source = |own: &(usize, bool)| atlas.files[own.0].summary.is_none();
            let is_wanted = wants_all || scope.members.iter().any(is_source);
            let own = scope.members.iter().filter(|own| !own.1 && !is_wanted);
            table.leave_to_summaries(own.map(|own| &*atlas.files[own.0].source.path));
            is_wanted
        });
        let jobs: Vec<Job> = (scopes
            .into_iter()
            .map(|own| Job::new(own, &material.erlang)))
        .collect();
        drop(material.erlang);

        let (mut parts, mut cautions) = (Vec::new(), Vec::new());
        if !atlas.files.is_empty() {
            let library = &Library::new(&self.options);
            let (run, atlas) = (self, &atlas);
            table.add_erlang(atlas, library);
            for examined in (Examiner {
                run,
                loader,
                library,
                atlas,
            })
            .examine_all(jobs)?
            {
                table.reuse_verdicts(
                    examined
                        .reused
                        .iter()
                        .map(|own| &*atlas.files[*own].source.path),
                );
                parts.push(examined.examination);
            }
        }
        parts.extend(self.examine_ada(material.ada, &mut table)?);
        for path in &self.inputs.c {
            table.add(path, None);
            parts.push(self.examine_c(path, &mut cautions, &mut suppressions)?);
        }

        let all = Examination::merged(parts);
        table.judge(&all, &self.summaries);
        let mut report = ScanReport {
            findings: all.findings,
            dismissed: all.dismissed,
            gaps: all.gaps,
            cautions,
            totals: Totals {
                files: files - loader.damaged_configurations().count(),
                ..all.totals
            },
            modules: match self.settings.lists_modules {
                true => table.verdicts(&self.summaries),
                false => Vec::new(),
            },
            ..ScanReport::default()
        };
        suppressions.apply(&mut report, Extent::Whole);
        if let Some(mut sources) = sources {
            sources.extend(self.inputs.c.iter().cloned());
            report.keep_touching(&sources);
        }
        Some(Scanned { report, table })
    }

    fn whole(&self, model: MemoryModel, roles: Vec<Role>) -> Brief<'_> {
        Brief {
            model: self.settings.memory_model_or(model),
            budget: Budget::Whole,
            roles,
            suspects: &self.suspects,
        }
    }

    /// Ada is lowered from its main programs down, so all its files are one entry of the cache.
    fn examine_ada(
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
        let role = |summary| Role {
            is_borrowed: false,
            summary: self.summaries.vouching(summary),
        };
        let roles = summaries.into_iter().map(role).collect();
        let brief = self.whole(MemoryModel::SequentialConsistency, roles);
        let facts = (inputs.iter()).map(|own| {
            (
                &own.file.path,
                &own.file.text,
                &own.failure,
                &own.membership,
            )
        });
        let key = self.key((&brief, Vec::from_iter(facts)));
        if let Some(known) = (self.cache).examination(key, inputs.iter().map(|own| &own.file)) {
            table.reuse_verdicts(inputs.iter().map(|own| &*own.file.path));
            return Some(Some(known));
        }
        let (counter, total) = (AtomicUsize::new(0), inputs.len());
        let program = deadlock_ada::load(&inputs, Purpose::Scan, &[], &|| {
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (self.observer.progress)(Progress::Reading { done, total })
        });
        let examination = examine(&program, self.settings, &brief, self.observer)?;
        self.cache.put_examination(key, &examination);
        Some(Some(examination))
    }

    fn examine_c(
        &self,
        path: &Path,
        cautions: &mut Vec<Caution>,
        suppressions: &mut Suppressions,
    ) -> Option<Examination> {
        let brief = self.whole(MemoryModel::ReleaseAcquire, Vec::new());
        let mut options = programs::c_options(self.settings, None, None);
        options.texts = self.texts.clone();
        match programs::load_c(path, &options) {
            Ok(unit) => {
                suppressions.read(unit.program.files.iter(), Language::C);
                let sources = Sources::new(&unit.program);
                cautions.extend(programs::cautions(&unit, &sources, brief.model));
                examine(&unit.program, self.settings, &brief, self.observer)
            }
            Err(gap) => Some(Examination {
                gaps: vec![gap],
                ..Examination::default()
            }),
        }
    }
}
