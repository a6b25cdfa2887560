//! Lowers the Erlang and Elixir files whose code is not in the cache, and links them all.

use std::path::PathBuf;
use std::sync::Arc;

use deadlock_beam::{Include, Library, Lowered, Options, Part, Profile};
use deadlock_model::{Interner, Name, Program, SourceFile, Texts};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::{dependencies, elixir_sources};
use crate::stored::cache::{Cache, Key};
use crate::{Settings, discovery};

#[derive(Clone)]
pub(crate) struct File {
    pub description: Arc<Description>,
    /// `None` while it is only in the cache.
    pub code: Option<Arc<Lowered>>,
}

pub(crate) struct Description {
    pub source: SourceFile,
    pub headers: Vec<SourceFile>,
    /// A build file of its application could not be read.
    pub lacks_options: bool,
    /// The folder of its application.
    pub root: PathBuf,
    pub profile: Profile,
    /// Of its code.
    pub key: Key,
    /// The summary that it comes from.
    pub summary: Option<usize>,
    /// The cache had its code.
    pub is_cached: bool,
}

/// What the cache knows about one text.
#[derive(Serialize, Deserialize)]
struct Entry {
    includes: Vec<Include>,
    profile: Profile,
    key: Key,
}

impl Description {
    pub fn texts(&self) -> impl Iterator<Item = &SourceFile> {
        std::iter::once(&self.source).chain(&self.headers)
    }
}

pub(crate) struct Loader<'a> {
    paths: &'a [PathBuf],
    texts: &'a Texts,
    cache: &'a Cache,
    erlang: deadlock_erlang::Reader<'a>,
    elixir: deadlock_elixir::Reader<'a>,
    options: Key,
}

impl<'a> Loader<'a> {
    pub fn new(
        paths: &'a [PathBuf],
        options: &'a Options,
        texts: &'a Texts,
        cache: &'a Cache,
    ) -> Self {
        Self {
            paths,
            texts,
            cache,
            erlang: deadlock_erlang::Reader::new(paths, options, texts),
            elixir: deadlock_elixir::Reader::new(paths, options, texts, deadlock_erlang::SYNTAX),
            options: Key::of(options_for_code(options)),
        }
    }

    /// Lets Elixir use the macros and structs of the rest of its projects, and of their dependencies.
    pub fn with_unscanned_macros(mut self, settings: &Settings) -> Self {
        let mut files = elixir_sources::unscanned(self.elixir.roots(), self.paths);
        files.extend(dependencies::modules(self.elixir.roots(), settings));
        self.elixir.set_unscanned(files);
        self
    }

    /// The Elixir file that defines a module.
    pub fn home(&self, module: Name) -> Option<usize> {
        self.elixir.home(module)
    }

    fn is_elixir(&self, index: usize) -> bool {
        deadlock_elixir::is_source(&self.paths[index])
    }

    /// The code, the headers that it has places in, and what it has looked for.
    fn lower(&self, index: usize, source: &SourceFile) -> (Lowered, Vec<SourceFile>, Vec<Include>) {
        if !self.is_elixir(index) {
            return self.erlang.lower(index, source);
        }
        let (code, looks) = self.elixir.lower(index);
        (code, Vec::new(), looks)
    }

    /// The build files whose options may be missing, each as a file that has only a gap.
    pub fn damaged_configurations(&self) -> impl Iterator<Item = File> {
        self.erlang.damaged_configurations().map(|part| {
            let root = part.file.path.with_file_name("");
            let description = Description {
                key: Key::of(&part.file.path),
                source: part.file,
                headers: Vec::new(),
                lacks_options: false,
                root: discovery::shown(&root),
                profile: Profile::default(),
                summary: None,
                is_cached: false,
            };
            File {
                description: Arc::new(description),
                code: Some(Arc::new(part.code)),
            }
        })
    }

    pub fn load(&self, index: usize) -> File {
        let (erlang, elixir, is_elixir) = (&self.erlang, &self.elixir, self.is_elixir(index));
        let ((source, failure), circumstances, root) = match is_elixir {
            true => (
                elixir.source(index),
                elixir.circumstances(index),
                elixir.root(index),
            ),
            false => (
                self.texts.source(&self.paths[index]),
                erlang.circumstances(index),
                erlang.root(index),
            ),
        };
        let circumstances = (self.options, circumstances, &failure);
        let text_key = Key::of((circumstances, source.path.file_name(), &source.text));
        let with_headers = |includes: &[Include]| {
            if is_elixir {
                return (
                    Key::of((text_key, elixir.found_by(index, includes))),
                    Vec::new(),
                );
            }
            let (headers, found) = erlang.headers(index, &source, includes);
            let texts: Vec<_> = headers
                .iter()
                .map(|file| (file.built_in, &file.text))
                .collect();
            (Key::of((text_key, found, texts)), headers)
        };
        let known = self.cache.get(text_key).and_then(|entry: Entry| {
            let (key, headers) = with_headers(&entry.includes);
            (key == entry.key).then_some((entry, headers, None))
        });
        let (entry, headers, code) = known.unwrap_or_else(|| {
            let (code, headers, includes) = match failure {
                Some(detail) => (Lowered::failed(detail), Vec::new(), Vec::new()),
                None => self.lower(index, &source),
            };
            let entry = Entry {
                key: if self.cache.is_on() {
                    with_headers(&includes).0
                } else {
                    text_key
                },
                profile: Profile::of(&code),
                includes,
            };
            self.cache.put(entry.key, &code);
            self.cache.put(text_key, &entry);
            (entry, headers, Some(Arc::new(code)))
        });
        let (entry, code) = match erlang.displaced(index, entry.profile.modules.first().copied()) {
            Some(failed) => {
                let key = Key::of((entry.key, "displaced"));
                let (includes, profile) = (Vec::new(), Profile::default());
                (
                    Entry {
                        includes,
                        profile,
                        key,
                    },
                    Some(Arc::new(failed)),
                )
            }
            None => (entry, code),
        };
        let description = Description {
            source,
            headers,
            lacks_options: !is_elixir && erlang.lacks_options(index),
            root: discovery::shown(root),
            profile: entry.profile,
            key: entry.key,
            summary: None,
            is_cached: code.is_none(),
        };
        let description = Arc::new(description);
        File { description, code }
    }

    pub fn link(&self, files: Vec<File>, library: &Library) -> Program {
        let mut roots = Interner::default();
        let package = |file: &File| roots.insert_full(file.description.root.clone()).0 as u32 + 1;
        let packages: Vec<u32> = files.iter().map(package).collect();
        let part = |(file, package): (File, u32)| {
            let (code, headers) = self.code(&file.description, file.code);
            Part {
                file: file.description.source.clone(),
                headers,
                package,
                code,
            }
        };
        library.link(files.into_par_iter().zip(packages).map(part).collect())
    }

    /// The code of a file, with the headers that it has places in.
    pub fn code(
        &self,
        file: &Description,
        code: Option<Arc<Lowered>>,
    ) -> (Lowered, Vec<SourceFile>) {
        let code = code.map(Arc::unwrap_or_clone);
        if let Some(code) = code.or_else(|| self.cache.get(file.key)) {
            return (code, file.headers.clone());
        }
        let index = self.paths.iter().position(|path| *path == file.source.path);
        let Some(index) = index else {
            return Default::default();
        };
        let (code, headers, _) = self.lower(index, &file.source);
        let is_same = |(a, b): (&SourceFile, &SourceFile)| a.text == b.text;
        if headers.len() == file.headers.len() && headers.iter().zip(&file.headers).all(is_same) {
            self.cache.put(file.key, &code);
        }
        (code, headers)
    }
}

/// The folders of headers matter only by what is found in them.
fn options_for_code(options: &Options) -> String {
    let options = Options {
        include_dirs: Vec::new(),
        ..options.clone()
    };
    format!("{options:?}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file whose code cannot be read back is lowered again, so no result would show this.
    #[test]
    fn the_code_of_a_file_comes_back_from_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let sources = [
            (
                "m.erl",
                "-module(m).\n-export([f/0]).\nf() -> receive X -> X end.\n",
            ),
            (
                "two.ex",
                "defmodule A do\n  def f, do: 1\nend\ndefmodule B do\nend\n",
            ),
            ("bad.app", "{not_an_application}.\n"),
        ];
        let paths = sources.map(|(name, text)| {
            let path = folder.path().join(name);
            std::fs::write(&path, text).unwrap();
            path
        });
        let (options, texts) = (Options::default(), Texts::default());
        let cache = Cache::open(Some(folder.path()));
        let loader = Loader::new(&paths, &options, &texts, &cache);
        let json = |code: &Lowered| serde_json::to_string(code).unwrap();
        for index in 0..paths.len() {
            let file = loader.load(index);
            let cached: Option<Lowered> = cache.get(file.description.key);
            assert_eq!(cached.as_ref().map(json), file.code.as_deref().map(json));
        }
    }
}
