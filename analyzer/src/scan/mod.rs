//! Runs the stages of a scan in order.

mod bounds;
mod closed;
mod dependencies;
mod examine;
mod focus;
mod languages;
mod linked;
mod locks;
mod material;
mod modular;
mod modules;
mod plan;
pub(crate) mod programs;
mod progress;
mod reuse;
mod rounds;
mod search_cache;
pub(crate) mod services;
mod summarize;
mod systems;
mod verdicts;
mod witnesses;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use deadlock_ada::Purpose;
use deadlock_beam::Options;
use deadlock_model::Texts;

use crate::discovery::{self, Inputs};
use crate::results::examination::{Examination, SystemVerdict};
use crate::stored::cache::{Cache, Key};
use crate::stored::erlang_files::Loader;
use crate::stored::summary::Summaries;
use crate::stored::summary::Suspects;
use crate::stored::systems::SystemStore;
use crate::{Error, Finding, ScanReport, Settings, Totals};
pub(crate) use material::Material;
use modules::Table;
pub(crate) use plan::{Planner, closed_system};
pub(crate) use progress::Observer;
pub use progress::Progress;
pub use summarize::summarize;
pub(crate) use verdicts::bound_reason;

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
    on_threads(settings, || {
        let mut run = Run::unstoppable(paths, settings, progress)?;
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

pub(crate) struct Scanned {
    pub report: ScanReport,
    pub table: Table,
    pub systems: BTreeMap<String, SystemVerdict>,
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
        let summaries = Summaries::read(settings, &inputs)?;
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

    /// Of the files on disk.
    pub fn unstoppable(
        paths: &[PathBuf],
        settings: &'a Settings,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Self, Error> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let stop = &NEVER;
        Self::new(
            paths,
            settings,
            Texts::default(),
            Observer { progress, stop },
        )
    }

    /// Asks for the findings that lie wholly in summaries too.
    pub fn want_all(&mut self) {
        self.suspects = self.summaries.suspects();
        self.summaries.are_reexamined = true;
    }

    pub fn loader(&self) -> Loader<'_> {
        Loader::new(&self.inputs.erlang, &self.options, &self.texts, &self.cache)
            .with_unscanned_macros(self.settings)
    }

    pub fn system_store(&self) -> SystemStore<'_> {
        SystemStore {
            cache: &self.cache,
            summaries: &self.summaries,
        }
    }

    /// The key of a result that depends on these parts and on the settings.
    pub fn key(&self, parts: impl Hash) -> Key {
        Key::of((self.settings.for_verdicts(), parts))
    }

    /// `None` if the observer has left.
    pub fn examine(&self, material: Material, loader: &Loader) -> Result<Option<Scanned>, Error> {
        // New threads allocate from new pages, not from the scattered holes that reading has left.
        on_threads(self.settings, || Ok(self.examine_here(material, loader)))
    }

    fn examine_here(&self, material: Material, loader: &Loader) -> Option<Scanned> {
        let wants_all = self.summaries.are_reexamined || self.summaries.is_empty();
        let mut sources = (!wants_all).then(|| material.sources());
        let mut suppressions = material.suppressions();
        let files = material.erlang.len() + material.ada.len() + self.inputs.c.len();
        let (mut table, mut cautions) = (Table::default(), Vec::new());
        let mut parts = self.examine_erlang(material.erlang, loader, &mut table)?;
        parts.extend(self.examine_ada(material.ada, &mut table)?);
        for path in &self.inputs.c {
            table.add(path, None);
            let part = self.examine_c(path, &mut cautions, &mut suppressions)?;
            // No summary has C, so all of it is wanted, even what lies wholly in a header.
            if let Some(sources) = &mut sources {
                let findings = part.findings.iter().map(Finding::location);
                let places = findings.chain(part.gaps.iter().map(|gap| &gap.location));
                sources.extend(places.map(|location| location.source.path.clone()));
                sources.insert(path.clone());
            }
            parts.push(part);
        }

        let all = Examination::merged(parts);
        table.judge(&all, &self.summaries);
        let mut report = ScanReport {
            findings: all.findings,
            dismissed: all.dismissed,
            gaps: all.gaps,
            cautions,
            passed_over: self.inputs.passed_over,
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
        suppressions.apply(&mut report);
        if let Some(sources) = sources {
            report.keep_touching(&sources);
        }
        Some(Scanned {
            report,
            table,
            systems: all.standings.systems,
        })
    }
}
