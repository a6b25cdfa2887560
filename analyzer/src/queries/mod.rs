//! Answers for commands and editors that build on a scan.

pub(crate) mod reproduction;
pub(crate) mod selector;
pub(crate) mod survey;
pub(crate) mod workspace;
