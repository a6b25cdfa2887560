//! Drives the pipeline from paths to findings. Knows no output format.

mod ada_sources;
mod check;
mod confirm;
mod coverage;
pub mod discovery;
mod error;
mod explain;
mod finding;
mod pipeline;
mod plan;
mod programs;
mod report;
#[cfg(feature = "samples")]
#[doc(hidden)]
pub mod samples;
mod settings;
mod sources;
mod verdicts;

pub use check::check;
pub use error::Error;
pub use finding::{
    Finding, Frame, Level, Location, Participant, Position, Rule, Source, Step, Wait,
};
pub use pipeline::{Progress, scan};
pub use report::{
    CheckReport, CheckVerdict, Dismissal, Dismissed, Gap, GapKind, ScanReport, Totals,
};
pub use settings::{Declaration, Settings};
