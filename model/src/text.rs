//! Reads source files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rustc_hash::FxHashMap;

use crate::SourceFile;
use crate::bounds::{MAX_BRACKET_DEPTH, MAX_FILE_BYTES};

/// The files on disk, but for those whose text an editor holds.
#[derive(Clone, Debug, Default)]
pub struct Texts(FxHashMap<PathBuf, Arc<str>>);

fn too_large() -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MB",
        MAX_FILE_BYTES >> 20
    ))
}

/// Refuses what would cost a parser much time or memory, and cannot be meant as source.
fn admit(text: Arc<str>) -> io::Result<Arc<str>> {
    if text.len() as u64 > 2 * MAX_FILE_BYTES {
        return Err(too_large());
    }
    if text.contains('\0') {
        return Err(io::Error::other(
            "it is binary data, or UTF-16 without a byte order mark",
        ));
    }
    if nests_too_deeply(&text) {
        let cause = format!("its brackets nest deeper than the limit of {MAX_BRACKET_DEPTH}");
        return Err(io::Error::other(cause));
    }
    Ok(text)
}

/// It goes by stretches, whose counts the compiler vectorizes, and so may miss the limit by one stretch.
fn nests_too_deeply(text: &str) -> bool {
    let mut depth = 0_usize;
    text.as_bytes().chunks(128).any(|stretch| {
        let count = |[a, b, c]: [u8; 3]| {
            let hits = stretch
                .iter()
                .map(|byte| u8::from((*byte == a) | (*byte == b) | (*byte == c)));
            usize::from(hits.sum::<u8>())
        };
        depth = (depth + count(*b"([{")).saturating_sub(count(*b")]}"));
        depth > MAX_BRACKET_DEPTH
    })
}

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
            Some(text) => admit(text.clone()),
            None => admit(read_text(path)?.into()),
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
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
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
