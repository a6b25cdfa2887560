//! Which Ada files a path stands for, by their endings and by project files.

use std::path::{Path, PathBuf};

use deadlock_ada::Project;

use crate::Error;

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    let own = file.extension().unwrap_or_default();
    endings
        .iter()
        .any(|ending| own.eq_ignore_ascii_case(ending))
}

pub(crate) fn is_source(file: &Path) -> bool {
    has_ending(file, &["ads", "adb", "ada"])
}

/// In a folder, a file with this ending is far more likely to be an archive.
pub(crate) fn is_source_if_named(file: &Path) -> bool {
    has_ending(file, &["a"])
}

pub(crate) fn is_project(file: &Path) -> bool {
    has_ending(file, &["gpr"])
}

/// A project and all that it imports.
pub(crate) fn with_imports(file: &Path) -> Result<Vec<Project>, Error> {
    let (mut files, mut projects) = (
        vec![file.canonicalize().map_err(Error::reading(file))?],
        Vec::new(),
    );
    while let Some(file) = files.get(projects.len()) {
        let project = Project::read(file).map_err(Error::reading(file))?;
        for import in &project.imports {
            if !files.contains(import) {
                files.push(import.clone());
            }
        }
        projects.push(project);
    }
    Ok(projects)
}

/// Where the sources of a project are. If it does not say, they may be anywhere below it.
pub(crate) fn folders(project: &Project) -> Vec<PathBuf> {
    project
        .source_dirs()
        .map_or_else(|| vec![project.folder().to_owned()], <[PathBuf]>::to_vec)
}

/// Whether a project has the file, or may have it. One that no project lies above is always wanted.
pub(crate) fn is_wanted(file: &Path, projects: &[Project]) -> bool {
    let Ok(file) = file.canonicalize() else {
        return true;
    };
    let mut above = projects
        .iter()
        .filter(|project| file.starts_with(project.folder()))
        .peekable();
    above.peek().is_none()
        || above.any(|project| project.source_dirs().is_none())
        || projects.iter().any(|project| project.rank(&file).is_some())
}
