//! Reads source files.

use std::path::Path;
use std::{fs, io};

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
