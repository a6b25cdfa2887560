//! Lowers the files of a project one by one.

use std::path::{Path, PathBuf};

use deadlock_model::{SourceFile, Texts};

use crate::applications::Resource;
use crate::preprocess::Environment;
use crate::project::{self, Project};
use crate::{Include, Lowered, Options, Part, library, lower};

/// A file is known by its position among those that the reader was made for.
pub struct Reader<'a> {
    options: &'a Options,
    environment: Environment<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &[PathBuf], options: &'a Options, texts: &Texts) -> Self {
        let project = Project::discover(files, options);
        Self {
            options,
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

    /// All that its code depends on, besides its name and text, its headers and the options.
    pub fn circumstances(&self, index: usize) -> String {
        format!("{:?}", self.environment.project.macros(self.package(index)))
    }

    /// The code, the headers that it has places in, and the looks that have found those.
    pub fn lower(
        &self,
        index: usize,
        file: &SourceFile,
    ) -> (Lowered, Vec<SourceFile>, Vec<Include>) {
        let module = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut code = Lowered::default();
        let mut outline = if project::resource_name(&file.path).is_some() {
            let Some(resource) = Resource::parse(&file.text) else {
                let detail = "The file does not describe an application.";
                return (Lowered::failed(detail.into()), Vec::new(), Vec::new());
            };
            code.resource = Some(file.text.clone());
            resource.outline()
        } else if library::OPAQUE_MODULES.contains(&&*module) {
            return (code, Vec::new(), Vec::new());
        } else {
            self.environment.outline(file, self.package(index))
        };
        let (headers, includes) = (
            outline.header_files(),
            std::mem::take(&mut outline.includes),
        );
        match outline.refusal.take() {
            Some(cause) => code.failure = Some(cause),
            None => code.unit = Some(lower::lower(outline, self.options)),
        }
        (code, headers, includes)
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
                    .position(|own| own.path == header.file.path);
                known.unwrap_or_else(|| {
                    files.push(header.file.clone());
                    files.len() - 2
                })
            }));
        }
        (files.split_off(1), found)
    }

    /// The build configurations with a syntax error, each as a file that only has a gap.
    pub fn damaged_configurations(&self) -> impl Iterator<Item = Part> {
        let paths = self.environment.project.damaged_configurations();
        paths.into_iter().map(|path| Part {
            file: SourceFile {
                path: path.clone(),
                text: Default::default(),
                built_in: false,
            },
            headers: Vec::new(),
            package: project::LIBRARY_PACKAGE,
            code: Lowered::failed(
                "The file has a syntax error, so its options may be missing.".into(),
            ),
        })
    }
}
