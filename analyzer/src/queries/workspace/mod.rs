//! A project that is open in an editor.

mod activity;
mod kept_graph;
mod neighbourhood;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use deadlock_model::Texts;

use crate::scan::{Material, Observer, Run, on_threads};
use crate::stored::cache::Key;
use crate::{Error, Finding, Rule, ScanReport, Settings, discovery};
pub use activity::{Activity, Halt};
use kept_graph::{KeptGraph, OwnedGraph};

/// The text of the files that are open, which counts in place of what is on disk.
pub type Buffers = BTreeMap<PathBuf, Arc<str>>;

/// Its methods can run at the same time. They are quick only with a cache in the settings.
pub struct Workspace {
    paths: Vec<PathBuf>,
    settings: Settings,
    kept: KeptGraph,
}

impl Workspace {
    pub fn new(paths: Vec<PathBuf>, settings: Settings) -> Self {
        Self {
            paths,
            settings,
            kept: KeptGraph::default(),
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
        // The scan needs its memory, and follows changes to dependencies, which its key leaves out.
        self.kept.clear();
        self.run(buffers, stop, |run| {
            let loader = run.loader();
            let material = run.read(&loader);
            if run.observer.has_left() {
                return Ok(None);
            }
            Ok(run
                .examine(material, &loader)?
                .map(|scanned| scanned.report))
        })
    }

    /// A scan of one Erlang module and a few beside it, for a workspace whose own scan takes long.
    /// With less code it knows less, so it keeps only self-calls and the cycles that need no guess.
    pub fn preview(
        &self,
        file: &Path,
        buffers: &Buffers,
        stop: &AtomicBool,
    ) -> Result<Option<ScanReport>, Error> {
        self.run(buffers, stop, |run| {
            let Some(index) = position(&run.inputs.erlang, file) else {
                return Ok(None);
            };
            let loader = run.loader();
            let files = run.read(&loader).erlang;
            if run.observer.has_left() {
                return Ok(None);
            }
            let material = Material {
                erlang: neighbourhood::of(&run.inputs.erlang[index], files),
                ada: Vec::new(),
            };
            let mut report = run
                .examine(material, &loader)?
                .map(|scanned| scanned.report);
            (report.iter_mut()).for_each(|report| report.findings.retain(is_plain_cycle));
            Ok(report)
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
            let inputs = &run.inputs;
            let (graph, path) = if let Some(index) = position(&inputs.ada, file) {
                (
                    run.link_ada(run.read_ada()).map(OwnedGraph::of),
                    &inputs.ada[index],
                )
            } else if let Some(index) = position(&inputs.c, file) {
                (
                    run.link_c(&inputs.c[index]).map(OwnedGraph::of),
                    &inputs.c[index],
                )
            } else if let Some(index) = position(&inputs.erlang, file) {
                let loader = run.loader();
                let files = run.read(&loader).erlang;
                let described = files.iter().map(|file| &file.description);
                let key = Key::of(Vec::from_iter(
                    described.map(|file| (file.key, &file.source.path, &file.source.text)),
                ));
                let link = || run.link_erlang(files, &loader, true);
                (self.kept.get(key, link), &inputs.erlang[index])
            } else {
                return Ok(Vec::new());
            };
            Ok(graph.map_or(Vec::new(), |graph| {
                activity::at(graph.borrow_dependent(), path, line)
            }))
        })
    }
}

/// A self-call needs one path of one process, so other code has little bearing on it.
fn is_plain_cycle(finding: &Finding) -> bool {
    finding.undecided.is_none()
        && match finding.rule {
            Rule::SelfCall => true,
            Rule::Deadlock | Rule::TimeoutDeadlock => finding.assumptions.is_empty(),
            _ => false,
        }
}

/// An editor may know a file by another name than the scan does.
fn position(paths: &[PathBuf], file: &Path) -> Option<usize> {
    let short = discovery::shown(file);
    let real = file.canonicalize().ok();
    paths.iter().position(|path| {
        path.file_name() == file.file_name() && (*path == short || path.canonicalize().ok() == real)
    })
}
