//! Lowers the files of a project one by one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_beam::{ErlangSyntax, Include, Lowered, Options, Outline, Part, Resource, library};
use deadlock_model::{Name, SourceFile, Texts};
use rustc_hash::FxHashMap;

use crate::expand::{Expander, MAX_WORK, Module};
use crate::index::{self, Index};
use crate::mix::{self, Project};
use crate::translate;

/// A file is known by its position among those that the reader was made for. Only those in Elixir
/// may be asked about.
pub struct Reader<'a> {
    options: &'a Options,
    erlang: ErlangSyntax,
    texts: Texts,
    files: Index,
    /// Those that are not scanned, and only supply macros and structs.
    others: Index,
    roots: FxHashMap<usize, PathBuf>,
    projects: BTreeMap<PathBuf, Project>,
}

impl<'a> Reader<'a> {
    pub fn new(
        files: &[PathBuf],
        options: &'a Options,
        texts: &Texts,
        erlang: ErlangSyntax,
    ) -> Self {
        let (mut by_folder, mut roots) = (FxHashMap::default(), FxHashMap::default());
        for (index, file) in files
            .iter()
            .enumerate()
            .filter(|pair| crate::is_source(pair.1))
        {
            let root = (by_folder.entry(file.parent())).or_insert_with(|| mix::root_of(file));
            roots.insert(index, root.clone());
        }
        let mut projects = BTreeMap::new();
        for root in by_folder.into_values() {
            (projects.entry(root))
                .or_insert_with_key(|path| Project::read(path, texts, options.with_tests));
        }
        Self {
            options,
            erlang,
            texts: texts.clone(),
            files: Index::new(files.iter().cloned(), texts, erlang, options.with_tests),
            others: Index::new([], texts, erlang, false),
            roots,
            projects,
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        self.projects.keys().map(PathBuf::as_path)
    }

    pub fn set_unscanned(&mut self, files: Vec<PathBuf>) {
        self.others = Index::new(files, &self.texts, self.erlang, false);
    }

    /// The project files that cannot be read in full, each as a file that only has a gap.
    pub fn damaged_configurations(&self) -> impl Iterator<Item = Part> {
        self.projects.iter().filter_map(|(root, project)| {
            Some(Part {
                code: Lowered::failed(project.fault.clone()?),
                file: SourceFile {
                    path: root.join(mix::PROJECT_FILE),
                    text: Default::default(),
                    built_in: false,
                },
                headers: Vec::new(),
                package: library::PACKAGE,
            })
        })
    }

    /// The folder of the file's project.
    pub fn root(&self, index: usize) -> &Path {
        &self.roots[&index]
    }

    /// With the reason, if it cannot be read.
    pub fn source(&self, index: usize) -> (SourceFile, Option<String>) {
        self.files.source(index).clone()
    }

    /// The first file that defines the module.
    pub fn home(&self, module: Name) -> Option<usize> {
        self.files.homes(module).next()
    }

    /// All that its code depends on, besides its name and text, the options and what it looks for.
    pub fn circumstances(&self, index: usize) -> String {
        let application = &self.projects[self.root(index)].application;
        format!("{:?}", (application, self.files.headers(index)))
    }

    /// For each look, the texts that decide what it finds, and whether each is of the same project.
    pub fn found_by(&self, index: usize, looks: &[Include]) -> Vec<Vec<(bool, Arc<str>)>> {
        let texts = |look: &Include| {
            let (own, others) = (&self.files, &self.others);
            let module = Name::from(&look.name);
            let scanned = (own.candidates(module).into_iter()).flat_map(|other| {
                let is_near = self.root(other) == self.root(index);
                own.texts(other).map(move |text| (is_near, text))
            });
            let fetched = (others.candidates(module).into_iter())
                .flat_map(|other| others.texts(other).map(|text| (false, text)));
            scanned.chain(fetched).collect()
        };
        looks.iter().map(texts).collect()
    }

    fn look_up(&self, index: usize, module: Name) -> Option<Arc<Module>> {
        let home =
            || (self.files.homes(module)).min_by_key(|home| self.root(*home) != self.root(index));
        index::built_in(module, || home().is_some())
            .or_else(|| self.files.header(index, module))
            .or_else(|| self.files.module(home()?, module))
            .or_else(|| {
                self.others
                    .module(self.others.homes(module).next()?, module)
            })
    }

    /// The code, and the modules of other files that it depends on.
    pub fn lower(&self, index: usize) -> (Lowered, Vec<Include>) {
        let (path, parsed) = (&self.files.source(index).0.path, self.files.parsed(index));
        let lookup = |module| self.look_up(index, module);
        let mut expander = Expander::new(&lookup, self.options.with_tests);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let modules = expander.run_file(parsed, name.as_ref().into(), crate::is_script(path));
        let mut outlines = Vec::from_iter(
            modules
                .iter()
                .map(|module| translate::outline(module, &mut expander)),
        );
        for outline in &mut outlines {
            outline.damaged.extend(&parsed.damaged);
        }
        let resource = (outlines.iter_mut()).find_map(|outline| self.application(index, outline));
        let code = match expander.is_exhausted() {
            true => Lowered::failed(format!(
                "The file is left out, since its macros pass the limit of {} million nodes.",
                MAX_WORK / 1_000_000
            )),
            false => Lowered::of(outlines, self.options).with_resource(resource),
        };
        let look = |own: &Name| Include {
            name: own.to_string(),
            includer: 0,
        };
        (code, expander.looks.iter().map(look).collect())
    }

    /// Lets clients start and stop the application, if this is its callback module.
    fn application(&self, index: usize, outline: &mut Outline) -> Option<Arc<str>> {
        let text = match &self.projects[self.root(index)].application {
            Some((module, text)) if *module == outline.name => text.clone(),
            _ if outline.behaviours.contains(&"application".into()) => {
                Resource::assumed_text(outline.name)
            }
            _ => return None,
        };
        let resource = Resource::of(&(self.erlang.terms)(&text))?;
        resource.attach_to(outline).then(|| text.into())
    }
}
