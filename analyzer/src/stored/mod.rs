//! The files that outlive a run, and the code that is read through them.

pub(crate) mod baseline;
pub(crate) mod cache;
pub(crate) mod erlang_files;
pub(crate) mod summary;
pub(crate) mod systems;
