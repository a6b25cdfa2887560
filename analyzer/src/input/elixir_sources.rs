//! Which of the Elixir files under a folder Mix would compile.

use std::path::{Path, PathBuf};

use deadlock_beam::normalize;
use deadlock_elixir::{PROJECT_FILE, Project, is_script, is_source, project_of};
use deadlock_model::Texts;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::discovery;

/// Only a project in the named folder has a say, so that any part of one can be scanned. A script
/// must be named, unless it is a test and those are wanted.
pub(super) fn keep_compiled(files: &mut Vec<PathBuf>, folder: &Path, with_tests: bool) {
    let (folder, mut projects) = (normalize(folder), FxHashMap::default());
    files.retain(|file| {
        if !is_source(file) || is_script(file) {
            return !is_script(file)
                || (with_tests && file.to_string_lossy().ends_with("_test.exs"));
        }
        let file = normalize(file);
        project_of(&file)
            .filter(|path| path.starts_with(&folder))
            .is_none_or(|root| {
                let read = |root: &PathBuf| Project::read(root, &Texts::default(), with_tests);
                let project = projects.entry(root.to_owned()).or_insert_with_key(read);
                project.compiles(&file) != Some(false)
            })
    });
}

/// The files of these projects that are not among the scanned ones.
pub(crate) fn unscanned<'r>(
    roots: impl Iterator<Item = &'r Path>,
    scanned: &[PathBuf],
) -> Vec<PathBuf> {
    let scanned = scanned.iter().filter(|path| is_source(path));
    let scanned = FxHashSet::from_iter(scanned.map(|path| normalize(path)));
    let folders = roots.flat_map(|path| ["lib", "src"].map(|name| path.join(name)));
    let mut files = Vec::from_iter(folders.flat_map(|path| discovery::all_code(&path)));
    files.retain(|path| is_source(path) && !is_script(path) && !scanned.contains(&normalize(path)));
    files.sort();
    files
}

/// Such as `lib/shop/test`.
pub(super) fn is_compiled_folder(folder: &Path) -> bool {
    let project = project_of(folder).map(|path| Project::read(path, &Texts::default(), false));
    project.is_some_and(|project| project.compiles(folder) == Some(true))
}

/// They are read on demand.
pub(super) fn holds_dependencies(folder: &Path) -> bool {
    folder.ends_with("deps") && folder.with_file_name(PROJECT_FILE).is_file()
}
