//! Results as JSON, for scripts.

mod check;
mod scan;

pub use check::check;
pub(crate) use scan::located;
pub use scan::scan;
