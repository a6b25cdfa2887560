//! A project that is open in an editor.

mod activity;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deadlock_ada::Purpose;
use deadlock_erlang::Library;
use deadlock_model::{FileId, Program, Texts};

use crate::erlang::{Atlas, Examiner, File, Job};
use crate::examine::{Brief, Examination, Observer, examine};
use crate::pipeline::{Run, on_threads};
use crate::sources::Sources;
use crate::suppression::{Extent, Language, Suppressions};
use crate::{Error, Finding, Gap, ScanReport, Settings, Suppressed, discovery, programs};
pub use activity::Activity;

/// The text of the files that are open, which counts in place of what is on disk.
pub type Buffers = BTreeMap<PathBuf, Arc<str>>;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Glance {
    /// Those that touch the module.
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    /// Those of the module and the headers, and the waits anywhere that could not be examined.
    pub gaps: Vec<Gap>,
    /// All that it has looked at.
    pub files: BTreeSet<PathBuf>,
}

/// Its methods can run at the same time. They are quick only with a cache in the settings.
pub struct Workspace {
    paths: Vec<PathBuf>,
    settings: Settings,
    /// The Erlang files as the latest scan has read them, without their code.
    known: Mutex<Vec<File>>,
    library: OnceLock<Library>,
}

impl Workspace {
    pub fn new(paths: Vec<PathBuf>, settings: Settings) -> Self {
        Self {
            paths,
            settings,
            known: Mutex::default(),
            library: OnceLock::new(),
        }
    }

    fn run<T: Send>(
        &self,
        buffers: &Buffers,
        stop: &AtomicBool,
        work: impl FnOnce(&Run) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let mut texts = Texts::default();
        (buffers.iter()).for_each(|(path, text)| texts.set(path, text.clone()));
        let progress = &|_| ();
        on_threads(&self.settings, || {
            work(&Run::new(
                &self.paths,
                &self.settings,
                texts,
                Observer { progress, stop },
            )?)
        })
    }

    /// As [`crate::scan`]. It gives `None` soon after `stop` is set.
    pub fn scan(&self, buffers: &Buffers, stop: &AtomicBool) -> Result<Option<ScanReport>, Error> {
        self.run(buffers, stop, |run| {
            let loader = run.loader();
            let material = run.read(&loader);
            if run.observer.has_left() {
                return Ok(None);
            }
            let without_code = |file: &File| File {
                description: file.description.clone(),
                code: file
                    .code
                    .clone()
                    .filter(|_| file.description.summary.is_some()),
            };
            *self.known.lock().unwrap_or_else(PoisonError::into_inner) =
                material.erlang.iter().map(without_code).collect();
            Ok(run.examine(material, &loader)?.map(|own| own.report))
        })
    }

    /// A quick look at an Erlang module and its neighbours. It may miss what a scan finds. `None`
    /// if the latest scan did not read such a module, or soon after `stop` is set.
    pub fn glance(
        &self,
        file: &Path,
        buffers: &Buffers,
        stop: &AtomicBool,
    ) -> Result<Option<Glance>, Error> {
        self.run(buffers, stop, |run| {
            let glance = self.around(run, file, buffers, |program, brief, index| {
                let examination = examine(program, run.settings, brief, run.observer)?;
                let Examination { findings, gaps, .. } = Examination::merged([examination]);
                let mut report = ScanReport {
                    findings,
                    ..ScanReport::default()
                };
                report.keep_touching(&BTreeSet::from([program.files[index].path.clone()]));
                let mut suppressions = Suppressions::default();
                suppressions.read(program.files.iter(), Language::Erlang);
                suppressions.apply(&mut report, Extent::Partial);
                let sources = Sources::new(program);
                let ids = (0..program.files.len() as u32).map(FileId);
                let files = ids.filter_map(|id| sources.path(id)).collect();
                Some(Glance {
                    findings: report.findings,
                    suppressed: report.suppressed,
                    gaps,
                    files,
                })
            });
            Ok(glance.flatten())
        })
    }

    /// The processes that run a line, which is counted from 1.
    pub fn activities(
        &self,
        file: &Path,
        line: usize,
        buffers: &Buffers,
    ) -> Result<Vec<Activity>, Error> {
        self.run(buffers, &AtomicBool::new(false), |run| {
            if let Some(index) = position(&run.inputs.ada, file) {
                let inputs: Vec<_> = run.read_ada().into_iter().map(|own| own.0).collect();
                let program = deadlock_ada::load(&inputs, Purpose::Scan, &[], &|| ());
                return Ok(activity::at(&program, &run.inputs.ada[index], line));
            }
            if let Some(index) = position(&run.inputs.c, file) {
                let (path, mut options) = (
                    &run.inputs.c[index],
                    programs::c_options(run.settings, None, None),
                );
                options.texts = run.texts.clone();
                let unit = programs::load_c(path, &options);
                return Ok(unit.map_or(Vec::new(), |own| activity::at(&own.program, path, line)));
            }
            let found = self.around(run, file, buffers, |program, _, index| {
                activity::at(program, &program.files[index].path, line)
            });
            Ok(found.unwrap_or_default())
        })
    }

    /// `look` gets the program around a module, and the position of that among its files.
    fn around<T>(
        &self,
        run: &Run,
        file: &Path,
        buffers: &Buffers,
        look: impl FnOnce(&Program, &Brief, usize) -> T,
    ) -> Option<T> {
        let mut files = self
            .known
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let loader = &run.loader();
        let mut refresh = |path: &Path| {
            let index = position(&run.inputs.erlang, path)?;
            let is_it = |own: &File| own.description.source.path == run.inputs.erlang[index];
            let known = files.iter().position(is_it)?;
            files[known] = loader.load(index);
            Some(known)
        };
        (buffers.keys().filter(|own| *own != file)).for_each(|own| _ = refresh(own));
        let own = refresh(file)?;
        let atlas = &Atlas::new(&files);
        let library = self.library.get_or_init(|| Library::new(&run.options));
        let examiner = Examiner {
            run,
            loader,
            library,
            atlas,
        };
        let scope = atlas.around(own);
        let index = scope.members.iter().position(|member| member.0 == own)?;
        let brief = examiner.brief(&scope);
        Some(look(&examiner.link(Job::new(scope, &files)), &brief, index))
    }
}

/// An editor may know a file by another name than the scan does.
fn position(paths: &[PathBuf], file: &Path) -> Option<usize> {
    let short = discovery::shown(file);
    let real = file.canonicalize().ok();
    paths.iter().position(|own| {
        own.file_name() == file.file_name() && (*own == short || own.canonicalize().ok() == real)
    })
}
