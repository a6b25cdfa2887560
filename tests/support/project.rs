//! A scratch folder of source files, and runs of the binary in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::sarif::{self, Reported};

/// Its files, and the cache of its runs.
pub struct Project(TempDir, TempDir);

#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn cache(&self) -> &Path {
        self.1.path()
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
        command.current_dir(self.path()).args(arguments);
        command.env_remove("CLICOLOR_FORCE");
        command.env("DEADLOCK_SCAN_CACHE_DIR", self.cache());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(arguments).output().unwrap();
        Run {
            status: output.status.code().expect("no signal ends the run"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn run_sarif(&self, arguments: &[&str]) -> Run {
        self.run(&[arguments, &["--format", "sarif"]].concat())
    }

    /// Every result of a run, undecided ones included.
    pub fn results(&self, arguments: &[&str]) -> Vec<Reported> {
        sarif::reported(&self.run_sarif(arguments).json())
    }

    /// Every result of a run as `rule file:line`, by its main location.
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let results = self.results(arguments);
        results.iter().map(Reported::to_string).collect()
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Every key of its indented JSON is named in this manual.
    #[track_caller]
    pub fn assert_keys_in(&self, manual: &str) {
        let lines = self.stdout.lines();
        let keys = lines.filter_map(|line| line.trim().strip_prefix('"')?.split_once("\": "));
        let keys = Vec::from_iter(keys.map(|own| own.0));
        assert!(keys.contains(&"version"), "{self:#?}");
        for key in keys {
            assert_contains(manual, &format!("`{key}`"));
        }
    }

    #[track_caller]
    pub fn assert_refused(&self, reason: &str) {
        assert_eq!((self.status, &*self.stdout), (2, ""), "{self:#?}");
        assert_contains(&self.stderr, reason);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is missing from:\n{text}");
}
