//! What the atoms of a claim read from a run.

#[derive(Clone, Debug)]
pub struct Watch {}
