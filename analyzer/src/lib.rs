//! Drives the pipeline from paths to findings. Knows no output format.

mod ada_sources;
mod check;
mod claim;
mod confirm;
mod counterexample;
mod coverage;
pub mod discovery;
mod error;
mod explain;
mod finding;
mod memory_model;
mod pipeline;
mod plan;
mod programs;
mod report;
#[cfg(feature = "samples")]
#[doc(hidden)]
pub mod samples;
mod settings;
mod sources;
mod translate;
mod verdicts;

pub use check::{check, check_with_progress};
pub use claim::{Claim, ClaimError, Fairness, ProofRule, Queues};
pub use counterexample::{ClaimResult, Counterexample, Ending, Premise};
pub use error::Error;
pub use finding::{
    Finding, Frame, Level, Location, Participant, Position, Rule, Source, Step, UnderSc, Wait,
};
pub use memory_model::MemoryModel;
pub use pipeline::{Progress, scan};
pub use report::{
    Caution, CheckReport, CheckVerdict, Dismissal, Dismissed, Gap, GapKind, LitmusResult,
    Quantifier, ScanReport, Totals,
};
pub use settings::{Declaration, Settings};
pub use translate::translate;
