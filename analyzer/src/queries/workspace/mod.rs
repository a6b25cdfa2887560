//! A project that is open in an editor.

mod activity;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use deadlock_ada::Purpose;
use deadlock_model::Texts;

use crate::scan::{Observer, Run, on_threads, programs};
use crate::{Error, ScanReport, Settings, discovery};
pub use activity::Activity;

/// The text of the files that are open, which counts in place of what is on disk.
pub type Buffers = BTreeMap<PathBuf, Arc<str>>;

/// Its methods can run at the same time. They are quick only with a cache in the settings.
pub struct Workspace {
    paths: Vec<PathBuf>,
    settings: Settings,
}

impl Workspace {
    pub fn new(paths: Vec<PathBuf>, settings: Settings) -> Self {
        Self { paths, settings }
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
            Ok(run.examine(material, &loader)?.map(|own| own.report))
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
            let Some(index) = position(&run.inputs.erlang, file) else {
                return Ok(Vec::new());
            };
            let loader = run.loader();
            let program = loader.link(
                run.read(&loader).erlang,
                &deadlock_erlang::library(&run.options),
            );
            Ok(activity::at(&program, &run.inputs.erlang[index], line))
        })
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
