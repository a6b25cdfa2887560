//! What the frontend is given.

use std::path::Path;

use deadlock_model::{SourceFile, Texts};

use crate::{Membership, Projects};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Every main program and library that synchronizes at all.
    Scan,
    /// Every main program.
    Check,
    /// The same, with the lengths of delays and timeouts.
    TimedCheck,
}

/// A source file, with all that is known about it from outside.
#[derive(Clone)]
pub struct Input {
    pub file: SourceFile,
    /// Why it could not be read.
    pub failure: Option<String>,
    pub membership: Membership,
}

impl Input {
    pub fn read(path: &Path, texts: &Texts, projects: &Projects) -> Self {
        let (mut file, failure) = texts.source(path);
        // A carriage return alone ends a line too.
        if !file.text.contains('\n') {
            file.text = file.text.replace('\r', "\n").into();
        }
        Self {
            file,
            failure,
            membership: projects.membership(path),
        }
    }
}
