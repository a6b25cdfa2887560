//! Finds the files to scan.

use std::path::{Component, Path, PathBuf};

use deadlock_ada::{Projects, Purpose};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use crate::input::languages::{FileKind, Language};
use crate::input::{ada_sources, elixir_sources};
use crate::{Error, Settings};

const BUILD_FOLDER: &str = "_build";
const BUILD_FILES: [&str; 6] = [
    deadlock_elixir::PROJECT_FILE,
    "Makefile",
    "deadlock-scan.toml",
    "erlang.mk",
    "rebar.config",
    "rebar.config.script",
];
/// Of Gleam, LFE, and the grammars from which Erlang is generated.
const OTHER_BEAM_ENDINGS: [&str; 4] = ["gleam", "lfe", "xrl", "yrl"];
const TEST_FOLDERS: [&str; 2] = ["test", "tests"];

/// The files of a run, by language. Each list is sorted, and has each file once.
#[derive(Default)]
pub(crate) struct Inputs {
    /// Modules in Erlang and Elixir, and application files.
    pub erlang: Vec<PathBuf>,
    pub ada: Vec<PathBuf>,
    pub projects: Projects,
    /// C files and litmus tests.
    pub c: Vec<PathBuf>,
    /// The number of source files in other languages of the BEAM.
    pub passed_over: usize,
}

impl Inputs {
    pub fn count(&self) -> usize {
        self.erlang.len() + self.ada.len() + self.c.len()
    }
}

/// The source files in `paths`, sorted, each once. Those below the working directory are relative
/// to it. A path that is named is scanned even if a rule leaves it out.
pub fn sources(paths: &[PathBuf], settings: &Settings) -> Result<Vec<PathBuf>, Error> {
    let Inputs { erlang, ada, c, .. } = inputs(paths, settings, Purpose::Scan)?;
    let mut files = [erlang, ada, c].concat();
    files.sort();
    Ok(files)
}

pub(crate) fn inputs(
    paths: &[PathBuf],
    settings: &Settings,
    purpose: Purpose,
) -> Result<Inputs, Error> {
    let working_directory = Path::new(".").canonicalize().map_err(Error::reading("."))?;
    let excludes = excludes(settings)?;
    let (mut files, mut projects) = (Vec::new(), Projects::default());
    for path in paths {
        let walk = |path: &Path| -> Result<Vec<PathBuf>, Error> {
            let real_path = path.canonicalize().map_err(Error::reading(path))?;
            Ok(walk(path, real_path, &excludes, settings.with_tests).collect())
        };
        let mut found = walk(path)?;
        if path.is_dir() {
            // C beside Erlang or Ada is a part of that program, and no program of its own.
            let is_check = matches!(purpose, Purpose::Check);
            let is_alone = found.iter().all(|file| is_c(file));
            let takes_c = settings.with_c || (is_check && is_alone);
            found.retain(|file| !is_c(file) || if is_litmus(file) { is_check } else { takes_c });
            ada_sources::apply_projects(&mut found, &mut projects);
            elixir_sources::keep_compiled(&mut found, path, settings.with_tests);
        } else if ada_sources::is_project(path) {
            found = ada_sources::of_project(path, &mut projects, walk)?;
            found.retain(|file| !is_c(file));
        } else if ada_sources::is_source_if_named(path) {
            found.push(path.clone());
        }
        found.retain(|file| !ada_sources::is_project(file));
        files.extend(found.iter().map(|file| shortened(file, &working_directory)));
    }
    drop_duplicates(&mut files);
    drop_built_applications(&mut files);
    let passed_over = files
        .extract_if(.., |file| is_other_beam_source(file))
        .count();
    let configurations: Vec<PathBuf> = files
        .extract_if(.., |file| ada_sources::is_configuration(file))
        .collect();
    let is_ada =
        |file: &PathBuf| ada_sources::is_source(file) || ada_sources::is_source_if_named(file);
    let c: Vec<PathBuf> = files.extract_if(.., |file| is_c(file)).collect();
    let (mut ada, mut erlang): (Vec<_>, Vec<_>) = files.into_iter().partition(is_ada);
    if !ada.is_empty() {
        ada.extend(configurations);
        ada.sort();
    }
    if !erlang.iter().any(|file| is_module(file)) {
        if ada.is_empty() && c.is_empty() {
            return Err(Error::NoSource(paths.to_vec()));
        }
        // Unreadable folders move to the Ada files, so that they still show as gaps.
        ada.extend(erlang.drain(..).filter(|file| !is_source(file)));
    }
    Ok(Inputs {
        erlang,
        ada,
        projects,
        c,
        passed_over,
    })
}

pub(crate) fn excludes(settings: &Settings) -> Result<Gitignore, Error> {
    let root = &settings.exclude_root;
    let mut builder = GitignoreBuilder::new(root.canonicalize().map_err(Error::reading(root))?);
    let malformed = |error: ignore::Error| Error::Exclude(error.to_string());
    for pattern in &settings.excludes {
        builder.add_line(None, pattern).map_err(malformed)?;
    }
    builder.build().map_err(malformed)
}

fn walk(
    root: &Path,
    real_root: PathBuf,
    excludes: &Gitignore,
    with_tests: bool,
) -> impl Iterator<Item = PathBuf> {
    // Inside a checkout, this keeps a `.gitignore` above the checkout from applying.
    let in_checkout = real_root.ancestors().any(|dir| dir.join(".git").exists());
    let (named_root, excludes) = (root.to_owned(), excludes.clone());
    let is_wanted = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let below_root = entry.path().strip_prefix(&named_root);
        let real_path = real_root.join(below_root.unwrap_or(entry.path()));
        let is_left_out = is_folder && is_left_out_folder(&real_path, with_tests);
        !is_left_out && !excludes.matched(real_path, is_folder).is_ignore()
    };
    WalkBuilder::new(root)
        .follow_links(true)
        .require_git(in_checkout)
        // One person's own ignore rules would make results differ between machines.
        .git_global(false)
        .git_exclude(false)
        .ignore(false)
        .filter_entry(is_wanted)
        .build()
        .filter_map(|entry| match entry {
            Ok(entry) => {
                let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
                Some(entry.into_path()).filter(|file| is_file && is_source(file))
            }
            // Reading it fails in turn, which counts it as a gap.
            Err(ignore::Error::WithPath { path, .. }) if is_source(&path) || path.is_dir() => {
                Some(path)
            }
            Err(_) => None,
        })
}

fn is_source(file: &Path) -> bool {
    is_module(file)
        || is_application_source(file)
        || is_built_application(file)
        || deadlock_erlang::describes_application(file)
        || is_other_beam_source(file)
        || ada_sources::is_source(file)
        || ada_sources::is_configuration(file)
        || ada_sources::is_project(file)
        || is_c(file)
}

pub(crate) fn is_header(file: &Path) -> bool {
    FileKind::of(file) == Some(FileKind::Header)
}

/// Whether some run may read it as code, or as the options of code.
pub fn is_source_or_build_file(file: &Path) -> bool {
    let has_name = |name: &&str| file.ends_with(name);
    is_source(file) || is_header(file) || BUILD_FILES.iter().any(has_name)
}

/// The sources and headers under a folder, whatever the settings leave out.
pub(crate) fn all_code(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true);
    walk.filter_entry(|entry| entry.file_name() != BUILD_FOLDER);
    let files = walk.build().flatten().map(DirEntry::into_path);
    files.filter(|file| is_source(file) || is_header(file))
}

fn is_c(file: &Path) -> bool {
    Language::C.has(file, &[FileKind::Source, FileKind::Litmus])
}

fn is_litmus(file: &Path) -> bool {
    FileKind::of(file) == Some(FileKind::Litmus)
}

fn is_left_out_folder(folder: &Path, with_tests: bool) -> bool {
    let is_for_tests = !with_tests && TEST_FOLDERS.iter().any(|name| folder.ends_with(name));
    let is_compiled = || {
        deadlock_erlang::is_compiled_folder(folder) || elixir_sources::is_compiled_folder(folder)
    };
    folder.ends_with(BUILD_FOLDER)
        || elixir_sources::holds_dependencies(folder)
        || (is_for_tests && !is_compiled())
}

pub(crate) fn is_module(file: &Path) -> bool {
    Language::Erlang.has(file, &[FileKind::Source])
        || Language::of(file) == Some(Language::Elixir)
        || deadlock_erlang::is_escript(file)
}

fn is_other_beam_source(file: &Path) -> bool {
    (file.extension()).is_some_and(|name| OTHER_BEAM_ENDINGS.iter().any(|ending| name == *ending))
}

fn is_application_source(file: &Path) -> bool {
    file.as_os_str().as_encoded_bytes().ends_with(b".app.src")
}

fn is_built_application(file: &Path) -> bool {
    FileKind::of(file) == Some(FileKind::Application)
        && file.parent().is_some_and(|folder| folder.ends_with("ebin"))
}

/// The name that reports give a file.
pub(crate) fn shown(file: &Path) -> PathBuf {
    shortened(file, &std::env::current_dir().unwrap_or_default())
}

pub(crate) fn shortened(file: &Path, working_directory: &Path) -> PathBuf {
    file.strip_prefix(working_directory)
        .unwrap_or(file)
        .components()
        .filter(|component| *component != Component::CurDir)
        .collect()
}

/// Keeps one name for each file, preferring a name that leads through no link.
fn drop_duplicates(files: &mut Vec<PathBuf>) {
    files.sort_by_cached_key(|file| (file.ancestors().any(Path::is_symlink), file.clone()));
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    files.sort();
}

/// Drops each `ebin/NAME.app` that was built from a `src/NAME.app.src` or a `Makefile` beside it.
fn drop_built_applications(files: &mut Vec<PathBuf>) {
    let sources = files.iter().filter(|file| is_application_source(file));
    let built = sources.filter_map(|file| {
        Some(
            file.parent()?
                .with_file_name("ebin")
                .join(file.file_stem()?),
        )
    });
    let built: FxHashSet<PathBuf> = built.collect();
    let makefiles = files.iter().filter(|file| file.ends_with("Makefile"));
    let generated: FxHashSet<PathBuf> = makefiles.map(|file| file.with_file_name("ebin")).collect();
    let is_generated =
        |file: &Path| is_built_application(file) && generated.contains(&file.with_file_name(""));
    files.retain(|file| !built.contains(file) && !is_generated(file));
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    fn project(files: &[&str]) -> TempDir {
        let root = tempfile::tempdir().unwrap();
        for file in files {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        root
    }

    fn found(root: &TempDir, paths: &[&str], settings: &Settings) -> Vec<PathBuf> {
        let paths: Vec<_> = paths.iter().map(|path| root.path().join(path)).collect();
        let files = sources(&paths, settings).unwrap();
        let relative = |file: &PathBuf| file.strip_prefix(root.path()).unwrap().to_owned();
        files.iter().map(relative).collect()
    }

    #[test]
    fn takes_a_built_application_only_without_its_source() {
        let wanted = ["a/src/a.app.src", "a/src/a.erl", "b/ebin/b.app"];
        let root = project(&[&wanted[..], &["a/ebin/a.app", "a/src/a.hrl", "c.app"]].concat());
        let files = found(&root, &["b", "a", "."], &Settings::default());
        assert_eq!(files, wanted.map(Path::new));
    }

    #[test]
    fn leaves_out_builds_and_tests_unless_asked() {
        let [build, module, test] = ["_build/b.erl", "src/a.erl", "test/t.erl"];
        let root = project(&[build, module, test]);
        let mut settings = Settings::default();
        assert_eq!(found(&root, &["."], &settings), [Path::new(module)]);
        let named = found(&root, &["_build", "test"], &settings);
        assert_eq!(named, [build, test].map(Path::new));
        settings.with_tests = true;
        assert_eq!(
            found(&root, &["."], &settings),
            [module, test].map(Path::new)
        );
    }

    #[test]
    fn honours_gitignore_outside_a_checkout() {
        let root = project(&["src/a.erl", "src/parser.erl"]);
        fs::write(root.path().join(".gitignore"), "parser.erl\n").unwrap();
        let files = found(&root, &["src"], &Settings::default());
        assert_eq!(files, [Path::new("src/a.erl")]);
    }

    #[test]
    fn excludes_are_relative_to_their_root() {
        let root = project(&["src/old/a.erl", "src/new/old/b.erl", "src/c_pb.erl"]);
        let settings = Settings {
            excludes: vec!["src/old/".into(), "*_pb.erl".into()],
            exclude_root: root.path().to_owned(),
            ..Settings::default()
        };
        let files = found(&root, &["src"], &settings);
        assert_eq!(files, [Path::new("src/new/old/b.erl")]);
    }

    #[cfg(unix)]
    #[test]
    fn links_neither_abort_nor_repeat() {
        let root = project(&["src/a.erl"]);
        for (target, link) in [("..", "src/loop"), ("src", "alias"), ("gone", "b.erl")] {
            std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
        }
        let files = found(&root, &["."], &Settings::default());
        assert_eq!(files, [Path::new("b.erl"), Path::new("src/a.erl")]);
    }

    #[test]
    fn a_missing_path_or_no_module_is_an_error() {
        let root = project(&["a.app.src"]);
        let outcome = |path| sources(&[root.path().join(path)], &Settings::default());
        assert!(matches!(outcome("gone"), Err(Error::Read { .. })));
        assert!(matches!(outcome("."), Err(Error::NoSource(_))));
    }
}
