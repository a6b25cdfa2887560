//! Finds the sources of the dependencies that a build tool has fetched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::Settings;
use crate::discovery;
use crate::input::languages::{FileKind, Language, classify};

/// Where a project keeps them. The first that has a module wins.
const FOLDERS: [&str; 3] = ["_checkouts", "_build/default/lib", "deps"];
const PROJECT_FILES: [&str; 4] = ["erlang.mk", "mix.exs", "rebar.config", "rebar.lock"];
/// An application of an umbrella lies two folders below its project.
const PROJECT_DISTANCE: usize = 3;

/// The modules of the dependencies of the applications in these folders.
pub(crate) fn modules<'r>(
    roots: impl Iterator<Item = &'r Path>,
    settings: &Settings,
) -> Vec<PathBuf> {
    let roots: BTreeSet<PathBuf> = roots
        .filter_map(|path| Path::new(".").join(path).canonicalize().ok())
        .collect();
    let around = roots
        .iter()
        .flat_map(|path| path.ancestors().take(PROJECT_DISTANCE));
    let projects: BTreeSet<&Path> = around
        .filter(|path| PROJECT_FILES.iter().any(|name| path.join(name).is_file()))
        .collect();
    let excludes = discovery::excludes(settings).ok();
    let is_wanted = |file: &PathBuf| {
        let is_excluded = |gitignore: &ignore::gitignore::Gitignore| {
            file.starts_with(gitignore.path())
                && gitignore
                    .matched_path_or_any_parents(file, false)
                    .is_ignore()
        };
        matches!(
            classify(file),
            Some((Language::Erlang | Language::Elixir, FileKind::Source))
        ) && !excludes.as_ref().is_some_and(is_excluded)
    };
    let mut modules = Vec::new();
    for folder in projects
        .iter()
        .flat_map(|path| FOLDERS.map(|name| path.join(name)))
    {
        let applications = folder.read_dir().into_iter().flatten().flatten();
        for sources in BTreeSet::from_iter(
            applications.flat_map(|entry| ["src", "lib"].map(|name| entry.path().join(name))),
        ) {
            // rebar3 links the project's own applications into its build.
            let real = sources.canonicalize().unwrap_or_default();
            if sources.is_dir()
                && !sources.is_symlink()
                && !roots.iter().any(|path| real.parent() == Some(path))
            {
                let mut walk = WalkBuilder::new(&sources);
                let entries = walk
                    .standard_filters(false)
                    .sort_by_file_name(Ord::cmp)
                    .build()
                    .flatten();
                modules.extend(
                    entries
                        .map(|entry| entry.into_path())
                        .filter(is_wanted)
                        .map(|path| discovery::shown(&path)),
                );
            }
        }
    }
    modules
}
