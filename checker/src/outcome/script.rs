//! A failing run of a replica set, as the accesses that explicit threads must make to repeat it.

/// A process of the replica set's run, and which of its copies. Any other process has one.
pub(crate) type Actor = (u32, u32);

#[derive(Clone, Debug)]
pub(crate) enum Line {
    /// An access, a lock or a fence, in words that both programs share.
    Does(String),
    Starts {
        child: u32,
        is_replica_set: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) lines: Vec<(Actor, Line)>,
    pub(crate) failing: Actor,
    /// The threads that each creation of a replica set must stand for.
    pub copies: u32,
}
