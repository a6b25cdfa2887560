//! The layout of a project: which application a file belongs to, and where its headers are.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use deadlock_beam::normalize;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use crate::Options;
use crate::build::BuildOptions;

/// How many folders may lie between an application and one of its files.
const MAX_NESTING: usize = 4;
/// Where build tools keep applications, relative to a project.
const APPLICATION_FOLDERS: &[&str] = &[
    "",
    "apps",
    "lib",
    "deps",
    "_checkouts",
    "_build/default/lib",
];

pub(crate) struct Project {
    include_dirs: Vec<PathBuf>,
    applications: Vec<Application>,
    /// For each input file.
    pub packages: Vec<u32>,
}

struct Application {
    root: PathBuf,
    /// That of its folder, and those of its resource files.
    names: Vec<String>,
    /// One of the files describes it.
    has_resource: bool,
    build: BuildOptions,
    /// By file name.
    headers: OnceLock<FxHashMap<OsString, PathBuf>>,
}

impl Project {
    pub fn discover(files: &[PathBuf], options: &Options) -> Self {
        let mut applications: Vec<Application> = Vec::new();
        let mut by_root = FxHashMap::default();
        let mut by_folder = FxHashMap::default();
        let mut package = |file: &PathBuf| {
            let folder = folder_of(file);
            let index = *by_folder.entry(folder).or_insert_with_key(|folder| {
                *by_root
                    .entry(application_root(folder))
                    .or_insert_with_key(|root| {
                        applications.push(Application::new(root, options));
                        applications.len() - 1
                    })
            });
            applications[index]
                .names
                .extend(resource_name(file).map(str::to_owned));
            applications[index].has_resource |=
                resource_name(file).is_some() || crate::build::is_makefile(file);
            index as u32 + 1
        };
        let packages = files.iter().map(&mut package).collect();
        Self {
            include_dirs: options.include_dirs.clone(),
            applications,
            packages,
        }
    }

    fn application(&self, package: u32) -> &Application {
        &self.applications[package as usize - 1]
    }

    pub fn root(&self, package: u32) -> &Path {
        &self.application(package).root
    }

    pub fn has_resource(&self, package: u32) -> bool {
        self.application(package).has_resource
    }

    pub fn unread_build_files(&self) -> BTreeSet<&(PathBuf, &'static str)> {
        let builds = self
            .applications
            .iter()
            .map(|application| &application.build);
        builds
            .flat_map(|build_options| &build_options.unread)
            .collect()
    }

    pub fn build(&self, package: u32) -> &BuildOptions {
        &self.application(package).build
    }

    /// The header that `includer` names while `source` is compiled.
    pub fn find_header(
        &self,
        name: &str,
        includer: &Path,
        source: &Path,
        package: u32,
    ) -> Option<PathBuf> {
        let application = self.application(package);
        let nearby = [folder_of(includer), folder_of(source)];
        let usual = ["include", "src", "", "ebin"].map(|folder| application.root.join(folder));
        let folders = nearby
            .iter()
            .chain(&self.include_dirs)
            .chain(&application.build.include_dirs)
            .chain(&usual);
        first_file(folders.map(|folder| folder.join(name)))
            .or_else(|| self.find_in_library(name, application))
            .or_else(|| application.headers().get(OsStr::new(name)).cloned())
    }

    /// Reads the first part of `name` as an application, as `-include_lib` does.
    fn find_in_library(&self, name: &str, from: &Application) -> Option<PathBuf> {
        let (library, rest) = name.split_once('/')?;
        let is_named =
            |application: &&Application| application.names.iter().any(|name| name == library);
        let mut scanned: Vec<_> = self.applications.iter().filter(is_named).collect();
        scanned.sort_by_key(|other| std::cmp::Reverse(shared_components(&other.root, &from.root)));
        let around = from.root.ancestors().take(MAX_NESTING);
        let unscanned = around.flat_map(|project| {
            APPLICATION_FOLDERS
                .iter()
                .map(move |folder| project.join(folder).join(name))
        });
        first_file(
            scanned
                .iter()
                .map(|application| application.root.join(rest))
                .chain(unscanned),
        )
        .or_else(|| {
            scanned
                .first()?
                .headers()
                .get(Path::new(rest).file_name()?)
                .cloned()
        })
    }

    /// Makefiles often add another application's headers to the path. This finds one that is unique.
    pub fn guess_header(&self, name: &str) -> Option<PathBuf> {
        let file_name = Path::new(name).file_name()?;
        let mut found = self
            .applications
            .iter()
            .filter_map(|application| application.headers().get(file_name));
        let first = found.next()?;
        found.all(|other| other == first).then(|| first.clone())
    }
}

impl Application {
    fn new(root: &Path, options: &Options) -> Self {
        let build = BuildOptions::of(root, options);
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let without_version = folder.split('-').next().unwrap_or_default().to_owned();
        Self {
            root: root.to_owned(),
            names: vec![without_version],
            has_resource: false,
            build,
            headers: OnceLock::new(),
        }
    }

    fn headers(&self) -> &FxHashMap<OsString, PathBuf> {
        self.headers.get_or_init(|| {
            let walk = |folder| {
                WalkDir::new(self.root.join(folder))
                    .max_depth(MAX_NESTING)
                    .sort_by_file_name()
            };
            let mut headers = FxHashMap::default();
            for entry in ["include", "src"].into_iter().flat_map(walk).flatten() {
                if entry
                    .path()
                    .extension()
                    .is_some_and(|extension| extension == "hrl")
                {
                    headers
                        .entry(entry.file_name().to_owned())
                        .or_insert_with(|| entry.into_path());
                }
            }
            headers
        })
    }
}

/// The application that an `.app` or `.app.src` file describes.
pub(crate) fn resource_name(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?;
    name.strip_suffix(".app.src").or(name.strip_suffix(".app"))
}

fn application_root(folder: &Path) -> PathBuf {
    let root = folder.ancestors().take(MAX_NESTING).find_map(|ancestor| {
        let is_in_sources = || {
            ancestor
                .ancestors()
                .skip(1)
                .take(MAX_NESTING)
                .any(|path| path.ends_with("src"))
        };
        if is_named(ancestor, &["test", "tests"])
            && is_in_sources()
            && crate::is_compiled_folder(ancestor)
        {
            return None;
        }
        if is_named(ancestor, &["src", "test", "ebin", "include"]) {
            return ancestor.parent();
        }
        ["rebar.config", "erlang.mk"]
            .iter()
            .any(|marker| ancestor.join(marker).is_file())
            .then_some(ancestor)
    });
    root.unwrap_or(folder).to_owned()
}

fn is_named(folder: &Path, names: &[&str]) -> bool {
    folder
        .file_name()
        .is_some_and(|other| names.iter().any(|name| other == *name))
}

fn shared_components(a: &Path, b: &Path) -> usize {
    a.components()
        .zip(b.components())
        .take_while(|(a, b)| a == b)
        .count()
}

fn first_file(candidates: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    candidates
        .map(|path| normalize(&path))
        .find(|path| path.is_file())
}

fn folder_of(file: &Path) -> PathBuf {
    let mut path = normalize(file);
    path.pop();
    path
}
