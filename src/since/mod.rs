//! `--since`: scans the merge base with the same settings, and takes its findings out of a report.

mod checkout;
mod git;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use deadlock_analyzer::{Baseline, Error, ScanReport, Settings};

use crate::console::ProgressDisplay;
use git::Repository;

/// The commit at which the working tree has left a revision.
pub struct Base {
    repository: Repository,
    commit: String,
}

impl Base {
    /// In the repository that has these paths.
    pub fn find(revision: &str, paths: &[PathBuf]) -> anyhow::Result<Self> {
        let real = |path: &PathBuf| {
            (path.canonicalize()).with_context(|| format!("cannot read {}", path.display()))
        };
        let paths: Vec<PathBuf> = paths.iter().map(real).collect::<Result<_, _>>()?;
        let first = paths.first().context("--since needs a path to scan")?;
        let folder = first.ancestors().find(|path| path.is_dir());
        let repository = Repository::around(folder.unwrap_or(first))?;
        for path in &paths {
            ensure!(
                path.starts_with(&repository.top),
                "--since needs all paths in one repository, and {} is not in {}",
                path.display(),
                repository.top.display()
            );
        }
        let commit = repository.merge_base(revision)?;
        Ok(Self { repository, commit })
    }

    /// Moves the findings that the base has too to [`ScanReport::inherited`].
    pub fn apply(
        &self,
        paths: &[PathBuf],
        settings: &Settings,
        report: &mut ScanReport,
    ) -> anyhow::Result<()> {
        if !report.findings.is_empty() {
            let earlier = (self.scan(paths, settings))
                .with_context(|| format!("cannot scan the merge base {}", self.commit))?;
            Baseline::of(&earlier).inherit(report);
        }
        Ok(())
    }

    fn scan(&self, paths: &[PathBuf], settings: &Settings) -> anyhow::Result<ScanReport> {
        let scratch = tempfile::tempdir()?;
        let top = scratch.path().canonicalize()?;
        checkout::write(&self.repository, &self.commit, &top)?;

        let here = env::current_dir()?;
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| here.join(path));
        let moved = |path: &Path| match real(path).strip_prefix(&self.repository.top) {
            Ok(below) => top.join(below),
            Err(_) => real(path),
        };
        let mut paths = Vec::from_iter(paths.iter().map(|path| moved(path)));
        paths.retain(|path| path.exists());
        if paths.is_empty() {
            return Ok(ScanReport::default());
        }
        let mut settings = settings.clone();
        settings.exclude_root = moved(&settings.exclude_root);
        (settings.include_dirs.iter_mut()).for_each(|path| *path = moved(path));
        let kept = settings.summaries.iter_mut().chain(&mut settings.cache_dir);
        kept.for_each(|path| *path = real(path));

        // From the same folder the files have the same names, which summaries and the cache go by.
        let there = moved(&here);
        std::fs::create_dir_all(&there)?;
        std::fs::create_dir_all(&settings.exclude_root)?;
        env::set_current_dir(there)?;
        let display = ProgressDisplay::new();
        let report = deadlock_analyzer::scan(&paths, &settings, &|now| display.show(now));
        env::set_current_dir(here)?;
        match report {
            Err(Error::NoSource(_)) => Ok(ScanReport::default()),
            report => Ok(report?),
        }
    }
}
