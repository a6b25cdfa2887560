//! What a run gives, and how the checker's results become that. It depends only on the input.

pub(crate) mod counterexample;
pub(crate) mod coverage;
pub(crate) mod defects;
pub(crate) mod examination;
pub(crate) mod finding;
pub(crate) mod landmark;
pub(crate) mod locks;
pub(crate) mod modules;
pub(crate) mod names;
pub(crate) mod report;
#[cfg(feature = "samples")]
pub mod samples;
pub(crate) mod sources;
pub(crate) mod suppression;
pub(crate) mod under_sc;
