//! Which steps can go first, or together, without hiding anything.

pub(crate) mod eager;
pub(crate) mod footprint;
pub(crate) mod futures;
pub(crate) mod macro_step;
pub(crate) mod touch;
