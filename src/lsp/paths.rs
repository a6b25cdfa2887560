//! One name for each file, whatever links the editor or the analyzer reach it through.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;

/// Absolute and without links, even for a file that does not exist.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|file| {
        let mut real = file.canonicalize().ok()?;
        real.extend(path.strip_prefix(file).ok()?);
        Some(real)
    });
    resolved.unwrap_or(path)
}

/// `None` unless it names a local file.
pub fn of_uri(uri: &Uri) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    Some(real(&path))
}

/// The name under which an editor with these folders knows a file.
pub fn to_uri(path: &Path, folders: &[Uri]) -> Option<Uri> {
    let below = |folder: &Uri| {
        let rest = path.strip_prefix(of_uri(folder)?).ok()?;
        Some(folder.to_file_path().ok()?.join(rest))
    };
    Uri::from_file_path(folders.iter().find_map(below).as_deref().unwrap_or(path)).ok()
}
