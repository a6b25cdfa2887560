//! The verdict on one module.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct ModuleVerdict {
    /// Relative to the working directory.
    pub path: PathBuf,
    pub status: ModuleStatus,
    /// The functions that it calls and that are neither scanned nor modelled, such as `ranch:info/1`.
    pub leaving_calls: Vec<String>,
    /// Those of OTP that it calls and that have no model, but wait for no process of the program.
    pub services: Vec<String>,
    /// The scanned processes that it waits for. Its verdict holds while they answer as they do now.
    pub awaited: Vec<String>,
    /// A build file was not read, and is taken to add no parse transform.
    pub lacks_options: bool,
    /// What else keeps it from being verified, a phrase each.
    pub doubts: Vec<String>,
    pub reused: Option<Reuse>,
    /// In Ada, no program or library that runs its code had to be searched again.
    pub keeps_searches: bool,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModuleStatus {
    /// All of it was understood, and each suspected wait that it leads to is refuted.
    Verified,
    /// For some of those waits, a search with limited clients and caps found nothing.
    VerifiedWithinBounds,
    /// The same, provided that its calls of dependencies wait for no process of the program, and that
    /// a build file which was not read leaves it as it is.
    VerifiedWithAssumptions,
    /// It has no finding, but depends on something that was not examined.
    Open,
    HasFindings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reuse {
    /// It was examined again, but not parsed.
    CachedCode,
    CachedVerdict,
    /// This summary gave its code, and the verdicts that depend on nothing outside the summary.
    Summary(PathBuf),
}

/// What the searches have made of a file. Summaries store it, so its fields keep their names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub has_findings: bool,
    pub is_bounded: bool,
    pub is_unexamined: bool,
    pub has_unknown_targets: bool,
    pub has_unread_code: bool,
    pub lacks_options: bool,
}

impl Standing {
    pub fn unexamined(self) -> Self {
        Self {
            is_unexamined: true,
            ..self
        }
    }
}
