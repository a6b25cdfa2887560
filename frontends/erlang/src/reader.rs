//! Lowers the files of a project one by one.

use std::path::{Path, PathBuf};

use deadlock_beam::Resource;
use deadlock_model::{GapKind, Name, SourceFile, Texts};
use rustc_hash::FxHashMap;

use crate::preprocess::Environment;
use crate::project::{self, Project};
use crate::syntax::{Extent, parse_terms};
use crate::{Include, Lowered, Options, Part, build, library};

/// A file is known by its position among those that the reader was made for.
pub struct Reader<'a> {
    options: &'a Options,
    environment: Environment<'a>,
    files: Vec<PathBuf>,
    /// The positions of the `.erl` files that are named after each module.
    by_stem: FxHashMap<Name, Vec<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &[PathBuf], options: &'a Options, texts: &Texts) -> Self {
        let project = Project::discover(files, options);
        let mut by_stem: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            if let Some(stem) = file
                .file_name()
                .and_then(|name| name.to_str()?.strip_suffix(".erl"))
            {
                by_stem.entry(stem.into()).or_default().push(index);
            }
        }
        Self {
            options,
            files: files.to_vec(),
            by_stem,
            environment: Environment::new(options, project, texts.clone()),
        }
    }

    pub fn package(&self, index: usize) -> u32 {
        self.environment.project.packages[index]
    }

    /// The folder of the file's application.
    pub fn root(&self, index: usize) -> &Path {
        self.environment.project.root(self.package(index))
    }

    fn has_resource(&self, index: usize) -> bool {
        self.environment.project.has_resource(self.package(index))
    }

    /// All that its code depends on, besides its name and text, its headers and the options.
    pub fn circumstances(&self, index: usize) -> String {
        let build = self.environment.project.build(self.package(index));
        let path = &self.files[index];
        // The variables of a Makefile may come from the files that it includes.
        let text = build::is_makefile(path).then(|| deadlock_model::read_text(path).ok());
        let resource = text
            .flatten()
            .and_then(|text| build::generated_resource(path, &text));
        format!(
            "{:?}",
            (
                &build.macros,
                &build.compile,
                resource,
                self.has_resource(index)
            )
        )
    }

    /// What takes the place of a file's code if another file has the better claim to its module: by
    /// its name, or among the sources of one application by lying less deep.
    pub fn displaced(&self, index: usize, module: Option<Name>) -> Option<Lowered> {
        let (module, path) = (module?, &self.files[index]);
        let named =
            (self.by_stem.get(&module)).filter(|_| path.extension() == Some("erl".as_ref()))?;
        let sources = self.root(index).join("src");
        let is_source =
            |index: &usize| deadlock_beam::normalize(&self.files[*index]).starts_with(&sources);
        let is_rival =
            |number: &usize| !named.contains(&index) || (is_source(&index) && is_source(number));
        let rank = |index: &usize| (!is_source(index), self.files[*index].components().count());
        let winner = named.iter().copied().filter(is_rival).min_by_key(rank);
        let winner = self.files[winner.filter(|number| *number != index)?].display();
        Some(Lowered::failed(format!(
            "The file is left out, since {winner} defines the module {module}."
        )))
    }

    /// The code, the headers that it has places in, and the looks that have found those.
    pub fn lower(
        &self,
        index: usize,
        file: &SourceFile,
    ) -> (Lowered, Vec<SourceFile>, Vec<Include>) {
        let module = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut resource_text = None;
        let is_makefile = build::is_makefile(&file.path);
        let mut outline = if is_makefile || project::resource_name(&file.path).is_some() {
            let text = match is_makefile {
                true => build::generated_resource(&file.path, &file.text)
                    .unwrap_or_default()
                    .into(),
                false => file.text.clone(),
            };
            let Some(mut resource) = Resource::of(&parse_terms(&text)) else {
                let detail = "The file does not describe an application.";
                return (Lowered::failed(detail.into()), Vec::new(), Vec::new());
            };
            if is_makefile {
                let start = file.text.find("PROJECT").unwrap_or(0) as u32;
                resource.move_to(Extent { start, end: start });
            }
            resource_text = Some(text);
            resource.outline()
        } else if library::OPAQUE_MODULES.contains(&&*module) {
            return (Lowered::default(), Vec::new(), Vec::new());
        } else {
            self.environment.outline(file, self.package(index))
        };
        if outline.behaviours.contains(&"application".into()) && !self.has_resource(index) {
            let text = Resource::assumed_text(outline.name);
            if Resource::of(&parse_terms(&text))
                .is_some_and(|resource| resource.attach_to(&mut outline))
            {
                resource_text = Some(text.into());
            }
        }
        // Loading native code, which is what nearly all of them do, waits for no process.
        if let Some((id, extent)) = outline.on_load.filter(|_| !file.text.contains("load_nif")) {
            let cause = "The function that runs when the module is loaded is not followed.";
            outline.gap(id, extent, GapKind::Construct, cause.into());
        }
        let (headers, includes) = (
            outline.headers.clone(),
            std::mem::take(&mut outline.includes),
        );
        let code = match outline.refusal.take() {
            Some(cause) => Lowered::failed(cause),
            None => Lowered::of([outline], self.options),
        };
        (code.with_resource(resource_text), headers, includes)
    }

    /// The headers that these looks find now, and for each look which of them.
    pub fn headers(
        &self,
        index: usize,
        file: &SourceFile,
        includes: &[Include],
    ) -> (Vec<SourceFile>, Vec<Option<usize>>) {
        let (mut files, mut found) = (vec![file.clone()], Vec::new());
        for include in includes {
            let header = files.get(include.includer as usize).and_then(|includer| {
                (self.environment).header(&include.name, includer, file, self.package(index))
            });
            found.push(header.map(|header| {
                let known = files[1..]
                    .iter()
                    .position(|file| file.path == header.file.path);
                known.unwrap_or_else(|| {
                    files.push(header.file.clone());
                    files.len() - 2
                })
            }));
        }
        (files.split_off(1), found)
    }

    /// Whether the file may be compiled with options that are not known.
    pub fn lacks_options(&self, index: usize) -> bool {
        let build = self.environment.project.build(self.package(index));
        !build.unread.is_empty()
    }

    /// The build files whose options may be missing, each as a file that only has a gap.
    pub fn damaged_configurations(&self) -> impl Iterator<Item = Part> {
        let unread = self.environment.project.unread_build_files();
        unread.into_iter().map(|(path, cause)| Part {
            file: SourceFile {
                path: path.clone(),
                text: Default::default(),
                built_in: false,
            },
            headers: Vec::new(),
            package: library::PACKAGE,
            code: Lowered::failed((*cause).into()),
        })
    }
}
