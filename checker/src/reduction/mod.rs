//! Which steps can go first, or together, without hiding anything.

pub(crate) mod eager;
pub(crate) mod futures;
