//! Which Ada files a path stands for, by their endings and by project files.

use std::path::{Path, PathBuf};

use deadlock_ada::{Project, Projects};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::input::languages::{FileKind, Language};

pub(crate) fn is_source(file: &Path) -> bool {
    Language::Ada.has(file, &[FileKind::Source])
}

pub(crate) fn is_source_if_named(file: &Path) -> bool {
    Language::Ada.has(file, &[FileKind::SourceIfNamed])
}

pub(crate) fn is_configuration(file: &Path) -> bool {
    Language::Ada.has(file, &[FileKind::Configuration])
}

pub(crate) fn is_project(file: &Path) -> bool {
    Language::Ada.has(file, &[FileKind::Project])
}

/// A project and all that it imports.
fn with_imports(file: &Path) -> Result<Vec<Project>, Error> {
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

/// The sources of a named project and of its imports. Those of one that does not say where they
/// are may be anywhere below it.
pub(crate) fn of_project(
    file: &Path,
    projects: &mut Projects,
    walk: impl Fn(&Path) -> Result<Vec<PathBuf>, Error>,
) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for project in with_imports(file)? {
        let (listed, home) = (
            project.source_dirs().map(<[PathBuf]>::to_vec),
            project.folder().to_owned(),
        );
        let configurations = project.configurations.iter().cloned();
        files.extend(configurations.filter(|file| is_configuration(file)));
        let own = projects.all().len();
        projects.add(project);
        let is_own =
            |file: &PathBuf| listed.is_none() || projects.owners(file).any(|owner| owner.0 == own);
        for folder in listed.as_deref().unwrap_or(&[home]) {
            files.extend(
                walk(folder)?
                    .into_iter()
                    .filter(|file| is_source(file) && is_own(file)),
            );
        }
    }
    Ok(files)
}

/// Reads the projects among the files of a folder, and drops the sources below them that none has.
pub(crate) fn apply_projects(files: &mut Vec<PathBuf>, projects: &mut Projects) {
    files.sort();
    // By folder, whether a project there may have any source below it.
    let mut is_open: FxHashMap<PathBuf, bool> = FxHashMap::default();
    // One that cannot be read rules nothing out.
    for project in files
        .iter()
        .filter(|file| is_project(file))
        .filter_map(|file| Project::read(file).ok())
    {
        *is_open.entry(project.folder().to_owned()).or_default() |= project.source_dirs().is_none();
        projects.add(project);
    }
    let is_left_out = |file: PathBuf| {
        let above = file
            .ancestors()
            .filter_map(|folder| is_open.get(folder))
            .max();
        above == Some(&false) && projects.owners(&file).next().is_none()
    };
    files.retain(|file| {
        is_open.is_empty() || !is_source(file) || !file.canonicalize().is_ok_and(is_left_out)
    });
}
