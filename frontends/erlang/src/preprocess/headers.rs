//! Headers, shared by all the files that include them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deadlock_model::{SourceFile, Texts};
use rustc_hash::FxHashMap;

use super::Form;
use crate::library;

pub(crate) struct Header {
    pub file: SourceFile,
    forms: OnceLock<Vec<Form>>,
}

impl Header {
    pub(super) fn forms(&self) -> &[Form] {
        self.forms.get_or_init(|| Form::parse(&self.file.text))
    }
}

type Found = Option<Arc<Header>>;

/// A name, with the folders of the file that has it and of the one that is compiled.
pub(super) type Question = (String, [PathBuf; 2]);

pub(crate) struct Headers {
    texts: Texts,
    by_path: Mutex<FxHashMap<PathBuf, Found>>,
    answers: Mutex<FxHashMap<Question, Found>>,
}

fn remembered<K: Eq + std::hash::Hash>(
    table: &Mutex<FxHashMap<K, Found>>,
    key: K,
    find: impl FnOnce() -> Found,
) -> Found {
    let mut table = table.lock().unwrap_or_else(PoisonError::into_inner);
    table.entry(key).or_insert_with(find).clone()
}

impl Headers {
    pub fn new(texts: Texts) -> Self {
        Self {
            texts,
            by_path: Mutex::default(),
            answers: Mutex::default(),
        }
    }

    pub(super) fn answer(&self, question: Question, find: impl FnOnce() -> Found) -> Found {
        remembered(&self.answers, question, find)
    }

    pub(super) fn read(&self, path: &Path) -> Found {
        self.cached(path, false, || self.texts.read(path).ok())
    }

    /// Our own stand-in for the header that an `-include` names.
    pub(super) fn built_in(&self, include: &str) -> Found {
        let file_name = include.rsplit('/').next()?;
        let (name, text) = library::HEADERS
            .iter()
            .find(|(name, _)| *name == file_name)?;
        self.cached(&library::built_in_path(name), true, || Some((*text).into()))
    }

    fn cached(
        &self,
        path: &Path,
        built_in: bool,
        read: impl FnOnce() -> Option<Arc<str>>,
    ) -> Found {
        remembered(&self.by_path, path.to_owned(), || {
            let file = SourceFile {
                path: path.to_owned(),
                text: read()?,
                built_in,
            };
            let forms = OnceLock::new();
            Some(Arc::new(Header { file, forms }))
        })
    }
}
