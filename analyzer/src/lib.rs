//! Drives the pipeline from paths to findings. Knows no output format.

mod finding;
mod report;

pub use finding::{
    Finding, Frame, Level, Location, Participant, Position, Rule, Source, Step, Wait,
};
pub use report::{
    CheckReport, CheckVerdict, Dismissal, Dismissed, Gap, GapKind, ScanReport, Totals,
};
