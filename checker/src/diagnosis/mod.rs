//! Whether a state shows a defect, and which processes are part of it.

pub(crate) mod conclusion;
mod probe;
pub(crate) mod tangles;
mod unanswered;
