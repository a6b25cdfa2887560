//! Lays out a commit for a scan. What no commit has, such as the dependencies in `_build`, is linked
//! from the working tree, so that only the change itself tells the two scans apart.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use deadlock_analyzer::discovery;

use super::git::{Entry, Kind, Repository, path_of};

/// A smaller file may be code under any name, since an include can name anything.
const SMALL: u64 = 256 << 10;

pub fn write(repository: &Repository, commit: &str, top: &Path) -> anyhow::Result<()> {
    let mut entries = repository.entries(commit)?;
    entries.retain(|entry| {
        (entry.path.components()).all(|component| matches!(component, Component::Normal(_)))
    });
    let is_read = |entry: &&Entry| {
        entry.kind != Kind::Submodule
            && (entry.size <= SMALL || discovery::is_source_or_build_file(&entry.path))
    };
    let (read, others): (Vec<_>, Vec<_>) = entries.iter().partition(is_read);
    let borrowed = others.into_iter().map(|entry| entry.path.clone());
    let borrowed = borrowed.chain(repository.ignored()?);
    let mut links: Vec<(PathBuf, PathBuf)> = borrowed
        .map(|path| (repository.top.join(&path), path))
        .collect();
    // Git lists a folder that has only ignored files, and those files too.
    links.sort();
    links.dedup_by(|inner, outer| inner.1.starts_with(&outer.1));

    // All folders come first and all links last, so nothing is written through a link.
    let paths = entries.iter().map(|entry| &entry.path);
    for path in paths.chain(links.iter().map(|link| &link.1)) {
        fs::create_dir_all(top.join(path).with_file_name(""))?;
    }
    // It keeps a `.gitignore` above from applying.
    fs::create_dir_all(top.join(".git"))?;
    repository.read(read.into_iter(), |entry, contents| {
        if entry.kind == Kind::Link {
            links.push((path_of(contents), entry.path.clone()));
            return Ok(());
        }
        fs::write(top.join(&entry.path), contents)
    })?;
    for (target, path) in links {
        match link(&target, &top.join(path)) {
            // The commit has what is now ignored.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    match path.with_file_name("").join(target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    }
}
