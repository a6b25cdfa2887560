//! Whether a state shows a defect, and which processes are part of it.

pub(crate) mod conclusion;
mod probe;
mod unanswered;
pub(crate) mod violations;
