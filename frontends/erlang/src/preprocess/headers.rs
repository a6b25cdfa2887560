//! Parsed headers, shared by all the files that include them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deadlock_model::SourceFile;
use rustc_hash::FxHashMap;

use super::Form;
use crate::library;

pub(crate) struct Header {
    pub file: SourceFile,
    pub(super) forms: Vec<Form>,
}

type Slot = Arc<OnceLock<Option<Arc<Header>>>>;

#[derive(Default)]
pub(crate) struct Headers(Mutex<FxHashMap<PathBuf, Slot>>);

impl Headers {
    pub(super) fn read(&self, path: &Path) -> Option<Arc<Header>> {
        self.cached(path, false, || deadlock_model::read_text(path).ok())
    }

    /// Our own stand-in for the header that an `-include` names.
    pub(super) fn built_in(&self, include: &str) -> Option<Arc<Header>> {
        let file_name = include.rsplit('/').next()?;
        let (name, text) = library::HEADERS
            .iter()
            .find(|(name, _)| *name == file_name)?;
        self.cached(&crate::built_in_path(name), true, || Some(text.to_string()))
    }

    fn cached(
        &self,
        path: &Path,
        built_in: bool,
        read: impl FnOnce() -> Option<String>,
    ) -> Option<Arc<Header>> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(path.to_owned()).or_default().clone();
        // Other threads may look up other headers while this one is parsed.
        drop(slots);
        let parse = || {
            let text = read()?;
            let forms = Form::parse(&text);
            Some(Arc::new(Header {
                file: SourceFile {
                    path: path.to_owned(),
                    text,
                    built_in,
                },
                forms,
            }))
        };
        slot.get_or_init(parse).clone()
    }
}
