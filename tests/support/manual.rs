//! The commands that the README and the manual show.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::corpus::Case;
use super::project::Project;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// All but the measurements, whose commands need other projects' source.
pub fn pages() -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join("docs")).unwrap();
    let mut pages = Vec::from_iter(entries.map(|own| own.unwrap().path()));
    pages.retain(|own| own.extension() == Some("md".as_ref()) && !own.ends_with("measurements.md"));
    pages.push(root().join("README.md"));
    pages
}

/// The lines of code that run this program, with their continuations and comments.
pub fn commands(page: &Path, program: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
    let (mut is_fenced, mut found) = (false, Vec::new());
    for line in text.lines() {
        is_fenced ^= line.starts_with("```");
        let code = line.trim_start().trim_start_matches("$ ");
        if (is_fenced || line.starts_with("    ")) && code.split(' ').next() == Some(program) {
            found.push(code.to_owned());
        }
    }
    found
}

/// What a reader is taken to have: a project with one finding.
pub fn project() -> Project {
    Case::named("erlang/server-calls-its-caller").project()
}

/// A shell in the project, in which `deadlock-scan` is the one under test.
pub fn shell(project: &Project, line: &str) -> Command {
    // The corpus is there only for a line that names it, or a scan of the project would take in all of it.
    let link = project.path().join("corpus");
    match (line.contains("corpus/"), link.is_symlink()) {
        (true, false) => std::os::unix::fs::symlink(root().join("corpus"), link).unwrap(),
        (false, true) => fs::remove_file(link).unwrap(),
        _ => {}
    }
    let binary = Path::new(env!("CARGO_BIN_EXE_deadlock-scan"));
    let (folder, path) = (binary.parent().unwrap(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-c", line]).current_dir(project.path());
    command.env("PATH", format!("{}:{path}", folder.display()));
    command.env("DEADLOCK_SCAN_CACHE_DIR", project.cache());
    command.env_remove("CLICOLOR_FORCE");
    command
}

/// Gives its standard output. A comment such as `# exit 1` pins its status.
#[track_caller]
pub fn run(project: &Project, line: &str) -> String {
    let output = shell(project, line).output().unwrap();
    let comment = line.split_once(" # ").map_or("", |own| own.1);
    let status = output.status.code().unwrap();
    let is_expected = match comment.split_once("exit ") {
        Some((_, rest)) => rest.starts_with(&status.to_string()),
        None => matches!(status, 0 | 1 | 3),
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(is_expected, "`{line}` exits with {status}:\n{stderr}");
    String::from_utf8(output.stdout).unwrap()
}
