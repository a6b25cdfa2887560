//! Reads source files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rustc_hash::FxHashMap;

use crate::SourceFile;

/// The files on disk, but for those whose text an editor holds.
#[derive(Clone, Debug, Default)]
pub struct Texts(FxHashMap<PathBuf, Arc<str>>);

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Texts {
    pub fn set(&mut self, path: &Path, text: Arc<str>) {
        self.0.insert(identity(path), text);
    }

    pub fn read(&self, path: &Path) -> io::Result<Arc<str>> {
        let held = (!self.0.is_empty()).then(|| self.0.get(&identity(path)));
        match held.flatten() {
            Some(text) => Ok(text.clone()),
            None => read_text(path).map(Arc::from),
        }
    }

    /// A file that cannot be read is empty, and comes with a sentence that says why.
    pub fn source(&self, path: &Path) -> (SourceFile, Option<String>) {
        let text = self.read(path);
        let failure = text.as_ref().err();
        let failure = failure.map(|error| format!("It cannot be read: {error}."));
        let file = SourceFile {
            path: path.to_owned(),
            text: text.unwrap_or_default(),
            built_in: false,
        };
        (file, failure)
    }
}

/// The text of a file in UTF-8, in UTF-16 with a byte order mark, or else in Latin-1.
pub fn read_text(path: &Path) -> io::Result<String> {
    // Spans hold 32-bit offsets, and decoding may double the size.
    const MAX_BYTES: u64 = 1 << 30;
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    Ok(
        if is_malformed && encoding_rs::Encoding::for_bom(&bytes).is_none() {
            encoding_rs::mem::decode_latin1(&bytes).into_owned()
        } else {
            text.into_owned()
        },
    )
}
