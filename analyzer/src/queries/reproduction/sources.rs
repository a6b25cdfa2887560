//! A checksum of the source around a finding, which the test computes again when it runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The start of every test. Such a file is no part of a checksum, and may be written over.
pub const TEST_MARK: &str = "%% Written by deadlock-scan reproduce.";

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    /// One of its modules, whose compiled code knows where the folder is.
    pub module: String,
    /// Of its modules and headers, and of the headers in `../include`.
    pub checksum: u64,
}

pub(super) fn folders(files: &[PathBuf]) -> Vec<Folder> {
    let modules = files.iter().filter(|path| has_ending(path, "erl"));
    let by_folder = BTreeMap::from_iter(
        modules.map(|path| (Path::new(".").join(path).with_file_name(""), path)),
    );
    let folder = |(path, file): (PathBuf, &PathBuf)| {
        let parts = [(".", "erl"), (".", "hrl"), ("../include", "hrl")];
        let files = parts.into_iter().flat_map(|(folder, ending)| {
            let entries = path.join(folder).read_dir().into_iter().flatten().flatten();
            entries
                .map(|entry| entry.path())
                .filter(move |path| has_ending(path, ending))
        });
        Folder {
            checksum: files.map(|path| checksum(&path)).sum(),
            module: file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            path,
        }
    };
    by_folder.into_iter().map(folder).collect()
}

fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|name| name == ending)
}

/// Only visible ASCII counts, so that neither layout nor encoding changes it.
fn checksum(file: &Path) -> u64 {
    let (mut bytes, mut sum) = (fs::read(file).unwrap_or_default(), flate2::Crc::new());
    if !bytes.starts_with(TEST_MARK.as_bytes()) {
        bytes.retain(u8::is_ascii_graphic);
        sum.update(&bytes);
    }
    sum.sum().into()
}
