//! Which of a project's files a scan has read. An entry names its files without their folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{GapKind, ScanReport, Settings, discovery};

/// What shows that a folder is the top of a project.
const MARKS: [&str; 5] = [
    ".git",
    "deadlock-scan.toml",
    "rebar.config",
    "erlang.mk",
    "alire.toml",
];

/// The names of the source files around a scan that it has left out, or could not read.
pub(super) fn unread_names(
    paths: &[PathBuf],
    settings: &Settings,
    report: &ScanReport,
) -> BTreeSet<String> {
    let real = |path: &PathBuf| path.canonicalize().ok();
    let named = Vec::from_iter(paths.iter().filter_map(real));
    let scanned = discovery::sources(paths, settings).unwrap_or_default();
    let scanned = BTreeSet::from_iter(scanned.iter().filter_map(real));
    let starts = named.iter().cloned().chain(real(&".".into()));
    let tops = BTreeSet::from_iter(starts.map(|path| top_of(&path).to_owned()));
    let is_read = |file: &PathBuf| match discovery::is_header(file) {
        true => named.iter().any(|path| file.starts_with(path)),
        false => real(file).is_none_or(|path| scanned.contains(&path)),
    };
    let around = tops.iter().flat_map(|top| discovery::all_code(top));
    let damaged = report.gaps.iter().filter(|gap| {
        use GapKind::{Refused, Syntax, UnreadableFile};
        matches!(gap.kind, UnreadableFile | Syntax | Refused)
    });
    (around.filter(|file| !is_read(file)))
        .chain(damaged.map(|gap| gap.location.source.path.clone()))
        .filter_map(|file| Some(file.file_name()?.to_string_lossy().into_owned()))
        .collect()
}

/// The outermost project around a path, up to the top of its checkout.
fn top_of(path: &Path) -> &Path {
    let mut folders = path.ancestors().filter(|path| path.is_dir()).peekable();
    let mut top = folders.peek().copied().unwrap_or(path);
    for folder in folders {
        if MARKS.iter().any(|mark| folder.join(mark).exists()) {
            top = folder;
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    top
}
