//! Escripts, which start with a line for the shell and need no `-module`.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

/// Enough to reach the archive or the compiled code that follows the header of a packed one.
const HEAD: u64 = 1024;

/// Whether the file is an escript with source code, by its ending or else by its first line.
pub fn is_escript(file: &Path) -> bool {
    let has_ending = file.extension() == Some("escript".as_ref());
    if !has_ending && (file.extension().is_some() || !file.is_file()) {
        return false;
    }
    let mut head = Vec::new();
    if file.is_file() {
        _ = std::fs::File::open(file).and_then(|file| file.take(HEAD).read_to_end(&mut head));
    }
    let text = String::from_utf8_lossy(&head);
    let names_it = |line: &str| line.starts_with("#!") && line.contains("escript");
    !head.contains(&0) && (has_ending || text.lines().next().is_some_and(names_it))
}

pub(crate) fn is_script(path: &Path, text: &str) -> bool {
    text.starts_with("#!") || path.extension() == Some("escript".as_ref())
}

/// With the line for the shell as a comment, so that every place stays where it is.
pub(crate) fn code(text: &str) -> Cow<'_, str> {
    (text.strip_prefix("#!")).map_or(text.into(), |rest| format!("%!{rest}").into())
}
