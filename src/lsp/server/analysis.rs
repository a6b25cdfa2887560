//! Starts scans, and publishes what they find.

use std::path::PathBuf;
use std::time::Instant;

use deadlock_analyzer::{Error, ScanReport};

use super::Server;
use crate::lsp::diagnostics::Diagnostics;
use crate::lsp::findings::Findings;
use crate::lsp::paths;
use crate::lsp::watch::Interests;

/// From this many files on, a scan takes longer than a typist waits.
const LARGE: usize = 250;

impl Server {
    /// Some text has changed, so whatever runs is stale.
    pub(super) fn start_over(&mut self) {
        self.scanner.stop();
        self.stop_preview();
        self.next_scan = Instant::now().checked_add(self.scan_delay);
        self.client.set_busy(true);
    }

    fn stop_preview(&mut self) {
        self.previewer.stop();
        self.is_previewing = false;
    }

    /// The next scan waits for it, since both want all cores.
    pub(super) fn preview(&mut self, file: PathBuf) {
        if !self.is_large {
            return;
        }
        let (workspace, buffers) = (self.project.workspace.clone(), self.documents.buffers());
        self.is_previewing = true;
        self.previewer.start(move |stop| {
            let report = workspace.preview(&file, &buffers, stop)?;
            Ok(report.map(|report| (file, report)))
        });
    }

    /// The scan that follows tells of an error.
    pub(super) fn on_preview(&mut self, outcome: anyhow::Result<Option<(PathBuf, ScanReport)>>) {
        self.is_previewing = false;
        if let Ok(Some((file, report))) = outcome {
            let report = self.without_known(report);
            self.findings.take_preview(&file, report, &self.documents);
            self.publish();
        }
    }

    fn without_known(&self, mut report: ScanReport) -> ScanReport {
        (self.project.baseline.iter()).for_each(|baseline| _ = baseline.apply(&mut report));
        report
    }

    pub(super) fn scan(&mut self) {
        self.stop_preview();
        self.next_scan = None;
        self.client.set_busy(true);
        let has_paths = self.load_project();
        let (workspace, buffers) = (self.project.workspace.clone(), self.documents.buffers());
        self.scanned = buffers.clone();
        self.scanner.start(
            move |stop| match has_paths.then(|| workspace.scan(&buffers, stop)) {
                None | Some(Err(Error::NoSource(_))) => Ok(None),
                Some(report) => Ok(report?),
            },
        );
    }

    /// Whether there is anything to scan.
    fn load_project(&mut self) -> bool {
        let mut folders: Vec<_> = self.folders.iter().filter_map(paths::of_uri).collect();
        // The working directory of an editor with no folder may be a whole home directory.
        let mut paths = match folders.is_empty() {
            true => self.documents.open.keys().cloned().collect(),
            false => folders.clone(),
        };
        paths.retain(|path| path.exists());
        let has_paths = !paths.is_empty();
        // Watching starts before loading, or a change to the configuration in between would be missed.
        if self.watch.is_new() {
            self.follow(folders.clone());
        }
        if let Err(error) = self.project.load(paths) {
            (self.client).complain(format!("{:#}", anyhow::Error::from(error)));
        }
        let headers = self.project.settings.include_dirs.iter();
        let outside = (headers.map(|path| paths::real(path)))
            .filter(|path| !folders.iter().any(|folder| path.starts_with(folder)));
        folders.extend(Vec::from_iter(outside));
        self.follow(folders);
        has_paths
    }

    fn follow(&mut self, folders: Vec<PathBuf>) {
        let interests = Interests {
            folders,
            configurations: self.project.configurations(),
            cache_dir: self.project.settings.cache_dir.clone(),
        };
        if let Err(error) = self.watch.follow(interests) {
            (self.client).complain(format!("cannot follow changes on disk: {error}"));
        }
    }

    pub(super) fn on_scan(&mut self, outcome: anyhow::Result<Option<ScanReport>>) {
        match outcome {
            Ok(Some(report)) => {
                self.is_large = report.totals.files >= LARGE;
                let (report, texts) = (
                    self.without_known(report),
                    std::mem::take(&mut self.scanned),
                );
                self.findings.take_scan(report, texts, &self.documents);
            }
            Ok(None) => self.findings = Findings::default(),
            Err(error) => self.client.complain(format!("{error:#}")),
        }
        self.publish();
        self.client.forget_solved();
        self.client.set_busy(false);
    }

    pub(super) fn publish(&mut self) {
        self.client.publish(self.diagnostics().by_file);
    }

    pub(super) fn diagnostics(&self) -> Diagnostics<'_> {
        let mut diagnostics = Diagnostics::new(&self.documents, &self.folders);
        (self.findings.iter()).for_each(|finding| diagnostics.add_finding(finding));
        (self.findings.faulty_suppressions(&self.documents))
            .for_each(|caution| diagnostics.add_faulty_suppression(caution));
        (self.project.mistake.iter()).for_each(|mistake| diagnostics.add_mistake(mistake));
        diagnostics
    }
}
