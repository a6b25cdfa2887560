//! The example programs in `corpus/`, whose README describes their format.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;

use super::project::Project;

pub struct Case {
    pub folder: PathBuf,
    pub expected: Expected,
}

#[derive(Deserialize)]
pub struct Expected {
    /// None in a clean program.
    pub rule: Option<String>,
    #[serde(default)]
    pub also: Vec<String>,
    #[serde(default)]
    pub sites: BTreeSet<String>,
    pub entry: Option<String>,
    pub run: Option<String>,
    /// Set if it needs a later release of OTP than the oldest.
    pub release: Option<u32>,
}

impl Case {
    /// Such as `erlang/reply-has-other-tag`.
    pub fn named(name: &str) -> Self {
        Self::read(root().join(name))
    }

    pub fn read(folder: PathBuf) -> Self {
        let text = fs::read_to_string(folder.join("expect.json")).unwrap();
        let expected = serde_json::from_str(&text).unwrap();
        Self { folder, expected }
    }

    pub fn is_ada(&self) -> bool {
        !self.sources_ending_in("adb").is_empty()
    }

    pub fn sources_ending_in(&self, ending: &str) -> Vec<PathBuf> {
        let mut sources = self.sources();
        sources.retain(|file| file.extension() == Some(ending.as_ref()));
        sources
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        entries(&self.folder.join("src"))
    }

    /// A copy outside this repository, so that results name `src/...`.
    pub fn project(&self) -> Project {
        let project = Project::new(&[]);
        for file in self.sources() {
            let relative = file.strip_prefix(&self.folder).unwrap();
            project.write(relative, fs::read(&file).unwrap());
        }
        project
    }
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus")
}

pub fn cases() -> Vec<Case> {
    let groups = entries(&root()).into_iter().filter(|path| path.is_dir());
    let folders = groups.flat_map(|group| entries(&group));
    // A C program is one file, with its verdicts inside.
    let folders = folders.filter(|path| path.is_dir());
    folders.map(Case::read).collect()
}

/// Each is one file, with its claims and their verdicts inside.
pub fn liveness_programs() -> Vec<PathBuf> {
    entries(&root().join("liveness"))
}

pub fn closed_cases() -> Vec<Case> {
    let mut cases = cases();
    cases.retain(|case| case.expected.entry.is_some());
    cases
}

/// Fails with all the cases that `judge` objects to, not only the first.
#[track_caller]
pub fn assert_all(cases: &[Case], judge: impl Fn(&Case) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty(), "the corpus is missing");
    let objection = |case: &Case| {
        let name = case.folder.strip_prefix(root()).unwrap().display();
        judge(case).err().map(|reason| format!("{name}: {reason}"))
    };
    let objections: Vec<_> = cases.par_iter().filter_map(objection).collect();
    assert!(objections.is_empty(), "\n{}\n", objections.join("\n"));
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
