//! What GPRbuild's project files say about sources and main programs.
//!
//! Every branch of a `case` counts, so a project is read for all of its scenarios at once.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use deadlock_model::read_text;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// The values of an attribute. `None` if one of them comes from outside the file.
type Values = Option<Vec<String>>;

#[derive(Debug)]
pub struct Project {
    /// Canonical, like all its paths.
    file: PathBuf,
    folder: PathBuf,
    attributes: FxHashMap<String, Values>,
    source_dirs: Option<Vec<PathBuf>>,
    /// The project files that it imports, extends or aggregates, as far as they are found.
    pub imports: Vec<PathBuf>,
    /// The files of configuration pragmas that it names, and a `gnat.adc` beside it.
    pub configurations: Vec<PathBuf>,
    /// Some scenario of it passes `-gnata`.
    has_assertions: bool,
}

impl Project {
    pub fn read(file: &Path) -> std::io::Result<Self> {
        let file = file.canonicalize()?;
        let folder = file.parent().unwrap_or(&file).to_owned();
        let text = read_text(&file)?;
        let tokens = tokens(&text);
        let (mut attributes, imports) = evaluate(&tokens);
        let configurations = (tokens.windows(3))
            .filter(|words| words[0].ends_with("_configuration_pragmas"))
            .filter_map(|words| words[2].strip_prefix('"'))
            .map(|name| folder.join(name))
            .chain(Some(folder.join("gnat.adc")).filter(|file| file.exists()))
            .collect();
        let aggregated = attributes.get("project_files").cloned().flatten();
        let imports = imports.into_iter().chain(aggregated.unwrap_or_default());
        let import = |name: String| {
            let name = name.strip_suffix(".gpr").unwrap_or(&name);
            folder.join(format!("{name}.gpr")).canonicalize().ok()
        };
        let own = attributes
            .remove("source_dirs")
            .unwrap_or(Some(vec![".".into()]));
        let excluded = attributes.remove("excluded_source_dirs").flatten();
        let excluded = expand(&folder, &excluded.unwrap_or_default());
        let mut source_dirs = own.map(|dirs| expand(&folder, &dirs));
        if let Some(dirs) = &mut source_dirs {
            dirs.retain(|dir| !excluded.contains(dir));
        }
        Ok(Self {
            imports: imports.filter_map(import).collect(),
            configurations,
            has_assertions: tokens.iter().any(|token| turns_assertions_on(token)),
            file,
            folder,
            attributes,
            source_dirs,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `None` if they depend on something outside the file.
    pub fn source_dirs(&self) -> Option<&[PathBuf]> {
        self.source_dirs.as_deref()
    }

    fn list(&self, attribute: &str) -> Option<&[String]> {
        self.attributes.get(attribute)?.as_deref()
    }

    /// Whether the project leaves out a file of one of its source folders.
    fn leaves_out(&self, file: &Path) -> bool {
        let lists = |attribute| {
            Some(
                self.list(attribute)?
                    .iter()
                    .any(|name| file.ends_with(name)),
            )
        };
        lists("source_files") == Some(false) || lists("excluded_source_files") == Some(true)
    }

    /// Whether `Main` names the file, with or without its ending. `None` if it names no source.
    fn is_main(&self, file: &Path) -> Option<bool> {
        let (mains, dirs) = (self.list("main")?, self.source_dirs()?);
        let exists = |main: &String| {
            dirs.iter()
                .any(|dir| dir.join(main).exists() || dir.join(main).with_extension("adb").exists())
        };
        let is_named = mains
            .iter()
            .any(|main| Path::new(main).file_stem() == file.file_stem());
        (is_named || mains.iter().any(exists)).then_some(is_named)
    }
}

/// What the projects say about one source file.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Membership {
    /// The file of each project that has it, with the rank of its folder there.
    pub projects: Vec<(PathBuf, usize)>,
    /// `None` if none of them names its main programs.
    pub is_main: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_assertions: bool,
}

/// Projects, by the folders of their sources.
#[derive(Default)]
pub struct Projects {
    all: Vec<Project>,
    /// Each project with the rank of the folder among its own.
    by_folder: FxHashMap<PathBuf, Vec<(usize, usize)>>,
}

impl Projects {
    pub fn add(&mut self, project: Project) {
        for (rank, folder) in project.source_dirs.iter().flatten().enumerate() {
            self.by_folder
                .entry(folder.clone())
                .or_default()
                .push((self.all.len(), rank));
        }
        self.all.push(project);
    }

    pub fn all(&self) -> &[Project] {
        &self.all
    }

    pub(crate) fn membership(&self, file: &Path) -> Membership {
        let file = &file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let owners = || {
            self.owners(file)
                .map(|(index, rank)| (&self.all[index], rank))
        };
        Membership {
            projects: owners()
                .map(|(project, rank)| (project.file.clone(), rank))
                .collect(),
            is_main: owners()
                .filter_map(|(project, _)| project.is_main(file))
                .max(),
            has_assertions: owners().any(|(project, _)| self.has_assertions(project)),
        }
    }

    /// Switches are often kept in an imported project.
    fn has_assertions(&self, project: &Project) -> bool {
        let mut asserting = self.all.iter().filter(|project| project.has_assertions);
        project.has_assertions || asserting.any(|own| project.imports.contains(&own.file))
    }

    /// The position of each project that has the file, with the rank of its folder there. The
    /// path must be canonical.
    pub fn owners(&self, file: &Path) -> impl Iterator<Item = (usize, usize)> {
        let owners = file.parent().and_then(|folder| self.by_folder.get(folder));
        (owners.into_iter().flatten().copied())
            .filter(move |owner| !self.all[owner.0].leaves_out(file))
    }
}

fn expand(folder: &Path, dirs: &[String]) -> Vec<PathBuf> {
    let with_subfolders = |dir: &String| {
        let root = dir.strip_suffix("**");
        let walk = WalkDir::new(folder.join(root.unwrap_or(dir).replace('\\', "/")));
        let walk = walk.max_depth(if root.is_some() { usize::MAX } else { 0 });
        let entries = walk.sort_by_file_name().into_iter().flatten();
        entries
            .filter(|entry| entry.path().is_dir())
            .filter_map(|entry| entry.path().canonicalize().ok())
    };
    dirs.iter().flat_map(with_subfolders).collect()
}

/// Switches without a parameter can be joined, as in `-gnatoa`.
fn turns_assertions_on(token: &str) -> bool {
    let letters = token.strip_prefix("\"-gnat").unwrap_or_default();
    letters
        .trim_start_matches(['E', 'f', 'n', 'o', 'p', 'q', 'U', 'v'])
        .starts_with('a')
}

/// Strings keep their opening quote and their case.
fn tokens(text: &str) -> Vec<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"--.*|"[^"\n]*"|[\w.']+|:=|=>|\S"#).expect("the pattern is valid")
    });
    let token = |text: &str| match text.strip_suffix('"') {
        Some(string) => string.to_owned(),
        None => text.to_lowercase(),
    };
    let found = TOKEN.find_iter(text).map(|token| token.as_str());
    found
        .filter(|text| !text.starts_with("--"))
        .map(token)
        .collect()
}

/// The attributes outside any package, and the names of the imported projects.
fn evaluate(tokens: &[String]) -> (FxHashMap<String, Values>, Vec<String>) {
    let (mut attributes, mut variables) = (FxHashMap::default(), FxHashMap::default());
    let (mut imports, mut package) = (Vec::new(), None);
    for statement in tokens.split(|token| token == ";") {
        let words: Vec<&str> = statement.iter().map(String::as_str).collect();
        let position = |word| words.iter().position(|other| *other == word);
        let strings = words.iter().filter_map(|word| word.strip_prefix('"'));
        if words.starts_with(&["with"]) || words.starts_with(&["limited"]) {
            imports.extend(strings.map(String::from));
        } else if position("extends").is_some() {
            imports.extend(strings.take(1).map(String::from));
        }
        if let Some(start) = position("package").filter(|_| position("renames").is_none()) {
            package = words.get(start + 1).copied();
        }
        let (table, name, start) = match (position("use"), position(":=")) {
            _ if package.is_some() => {
                package = package.filter(|name| !words.ends_with(&["end", name]));
                continue;
            }
            (Some(start @ 1..), _) => (true, words[start - 1], start),
            (_, Some(start @ 1..)) => (
                false,
                words[position(":").unwrap_or(start).max(1) - 1],
                start,
            ),
            _ => continue,
        };
        let values = expression(&words[start + 1..], &variables, &attributes);
        let table = if table {
            &mut attributes
        } else {
            &mut variables
        };
        let known: &mut Values = table.entry(name.to_owned()).or_insert(Some(Vec::new()));
        *known = known.take().zip(values).map(|(old, new)| {
            let mut all = [old, new].concat();
            let mut seen = rustc_hash::FxHashSet::default();
            all.retain(|value| seen.insert(value.clone()));
            all
        });
    }
    (attributes, imports)
}

/// The strings of a list, or those that a string may be.
fn expression(
    words: &[&str],
    variables: &FxHashMap<String, Values>,
    attributes: &FxHashMap<String, Values>,
) -> Values {
    const MAX_VALUES: usize = 10_000;
    let (mut all, mut current): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    let is_list = words.contains(&"(");
    let mut depth = 0;
    for word in words {
        let values = match (word.strip_prefix('"'), word.split_once('\'')) {
            (Some(string), _) => vec![string.to_owned()],
            _ if ["(", ")", ","].contains(word) => {
                depth += i32::from(*word == "(") - i32::from(*word == ")");
                all.append(&mut current);
                continue;
            }
            _ if *word == "&" => continue,
            (_, Some(("project", attribute))) => attributes.get(attribute)?.clone()?,
            _ => variables.get(*word)?.clone()?,
        };
        if is_list && depth == 0 {
            all.extend(values);
        } else if current.is_empty() {
            current = values;
        } else {
            let joined = current
                .iter()
                .flat_map(|front| values.iter().map(move |back| format!("{front}{back}")));
            current = joined.take(MAX_VALUES).collect();
        }
    }
    all.append(&mut current);
    (all.len() < MAX_VALUES && all.iter().all(|value| value.len() < MAX_VALUES)).then_some(all)
}
