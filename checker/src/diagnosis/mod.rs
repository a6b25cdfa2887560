//! Whether a state shows a defect, and which processes are part of it.

mod probe;
mod progress;
mod unanswered;
pub(crate) mod violations;
