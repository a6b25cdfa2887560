//! Drives the pipeline from paths to findings. Knows no output format.
//!
//! Each folder imports only from those before it: `input`, `results`, `stored`, `scan`, `check`, `queries`.

mod check;
mod input;
mod queries;
mod results;
mod scan;
mod stored;

pub use check::translate;
pub use check::{check, check_with_progress};
pub use deadlock_c::TRANSLATION_MARK;
pub use deadlock_checker::test_plan;
pub use deadlock_model::read_text;
pub use input::claim::{Claim, Fairness, ProofRule, Queues};
pub use input::claim_error::ClaimError;
pub use input::error::Error;
pub use input::memory_model::MemoryModel;
pub use input::settings::{Declaration, Settings};
pub use input::{discovery, languages};
pub use queries::reproduction::{Folder, Reproduction, TEST_MARK, reproduction};
pub use queries::selector::Selector;
pub use queries::survey::{
    Cut, CutWait, Cycle, Dependency, Edge, EdgeKind, FindingGraph, Guard, Process, SynchKind,
    SynchPoint, TimedWait, TimeoutAdvice, WaitGraph, finding_graph, timeouts, wait_graph,
};
pub use queries::workspace::{Activity, Buffers, Halt, Workspace};
pub use results::counterexample::{ClaimResult, Counterexample, Ending, Premise};
pub use results::finding::{
    Finding, Frame, Level, Location, Participant, Position, Rule, Source, Step, UnderSc, Wait,
};
pub use results::modules::{ModuleStatus, ModuleVerdict, Reuse};
pub use results::report::{
    Caution, CheckReport, CheckVerdict, Dismissal, Dismissed, Gap, GapKind, LitmusResult,
    Quantifier, ScanReport, Suppressed, Totals,
};
#[cfg(feature = "samples")]
#[doc(hidden)]
pub use results::samples;
pub use scan::summarize;
pub use scan::{Progress, scan};
pub use stored::baseline::Baseline;
