//! States, and the one transition function that every search uses.

pub(crate) mod assumption;
pub(crate) mod independence;
pub(crate) mod local;
pub(crate) mod mailbox;
pub(crate) mod memory;
pub(crate) mod prepared;
pub(crate) mod state;
pub(crate) mod tasking;
pub(crate) mod time;
pub(crate) mod transition;
pub(crate) mod watch;
