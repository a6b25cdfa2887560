//! Writes output files: never over an input, and whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use deadlock_analyzer::{TEST_MARK, TRANSLATION_MARK, discovery};
use deadlock_reports::UriBase;

/// Fails if to write `output` would destroy source code, or one of the files that the run uses.
pub fn protect<'p>(
    output: Option<&Path>,
    used: impl IntoIterator<Item = &'p PathBuf>,
) -> anyhow::Result<()> {
    let Some(output) = output.filter(|path| !is_stream(path)) else {
        return Ok(());
    };
    let (name, real) = (output.display(), destination(output));
    if used.into_iter().any(|path| destination(path) == real) {
        bail!("refusing to overwrite {name}, which this run also uses");
    }
    let is_source = discovery::is_source_or_build_file;
    if (is_source(output) || is_source(&real)) && !is_expendable(&real) {
        bail!("refusing to overwrite {name}, which is a source or build file");
    }
    Ok(())
}

/// It is missing, or empty, or an earlier result of `translate` or `reproduce`.
fn is_expendable(file: &Path) -> bool {
    let (marks, mut start) = ([TRANSLATION_MARK, TEST_MARK], Vec::new());
    let length = marks.map(str::len).into_iter().max().unwrap_or(0);
    match File::open(file).and_then(|file| file.take(length as u64).read_to_end(&mut start)) {
        Ok(_) => start.is_empty() || marks.iter().any(|mark| start.starts_with(mark.as_bytes())),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

/// A pipe, a device or a name for an open descriptor, which cannot be replaced.
fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    descriptors
        .iter()
        .any(|descriptor| path.starts_with(descriptor))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The file that a write to `path` reaches, whether or not it exists.
fn destination(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name("").join(target);
    }
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    (path.canonicalize().ok().or_else(in_real_folder)).unwrap_or(path)
}

pub fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    match is_stream(path) {
        true => fs::write(path, contents),
        false => replace(&destination(path), contents),
    }
    .with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A rename would also replace a file that is read-only.
    let permissions = match File::options().append(true).open(path) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let folder = path.with_file_name("");
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        new.as_file().set_permissions(permissions)?;
    }
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

pub fn uri_base() -> anyhow::Result<UriBase> {
    UriBase::new(Path::new(".")).context("cannot read the working directory")
}
