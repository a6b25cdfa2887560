//! Where a piece of the model came from, and what could not be read.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An index into [`crate::Program::files`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FileId(pub u32);

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The decoded text, without a byte order mark. Empty if the file could not be read.
    pub text: Arc<str>,
    /// One of our own models of a library, which users never see.
    pub built_in: bool,
}

/// A range of bytes in [`SourceFile::text`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// Something that the frontend replaced by an unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub span: Span,
    pub kind: GapKind,
    /// One sentence for the user that names the cause.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum GapKind {
    /// The whole file was left out.
    UnreadableFile,
    Syntax,
    MissingHeader,
    /// An undefined macro or record, or a construct that is not modelled.
    Construct,
}
