//! Drives the pipeline from paths to findings. Knows no output format.

mod ada_sources;
mod baseline;
mod cache;
mod check;
mod claim;
mod configuration;
mod counterexample;
mod coverage;
mod defects;
pub mod discovery;
mod erlang_files;
mod error;
mod finding;
mod memory_model;
mod modules;
mod programs;
mod report;
#[cfg(feature = "samples")]
#[doc(hidden)]
pub mod samples;
mod scan;
mod settings;
mod sources;
mod summary;
mod suppression;
mod survey;
mod translate;
mod workspace;

pub use baseline::Baseline;
pub use check::{check, check_with_progress};
pub use claim::{Claim, ClaimError, Fairness, ProofRule, Queues};
pub use counterexample::{ClaimResult, Counterexample, Ending, Premise};
pub use deadlock_c::TRANSLATION_MARK;
pub use deadlock_model::read_text;
pub use error::Error;
pub use finding::{
    Finding, Frame, Level, Location, Participant, Position, Rule, Source, Step, UnderSc, Wait,
};
pub use memory_model::MemoryModel;
pub use modules::{ModuleStatus, ModuleVerdict, Reuse};
pub use scan::{Progress, scan};
pub use report::{
    Caution, CheckReport, CheckVerdict, Dismissal, Dismissed, Gap, GapKind, LitmusResult,
    Quantifier, ScanReport, Suppressed, Totals,
};
pub use settings::{Declaration, Settings};
pub use summary::summarize;
pub use survey::{
    Cut, CutWait, Cycle, Dependency, Edge, EdgeKind, FindingGraph, Guard, Process, Selector,
    SynchKind, SynchPoint, TimedWait, TimeoutAdvice, WaitGraph, finding_graph, timeouts,
    wait_graph,
};
pub use translate::translate;
pub use workspace::{Activity, Buffers, Workspace};
