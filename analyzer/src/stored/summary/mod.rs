//! Summaries: the model of some code and the verdicts on it, for scans that do not have its source.

mod compose;
pub(crate) mod format;
pub(crate) mod outline;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::Settings;
pub(crate) use compose::Summaries;

/// The places at which summaries have findings that are wanted again, each a file and an offset.
pub(crate) type Suspects = BTreeSet<(PathBuf, usize)>;

pub(crate) fn made_with(settings: &Settings) -> String {
    format!(
        "{} {}",
        env!("CARGO_PKG_VERSION"),
        outline::digest(&settings.for_verdicts())
    )
}
