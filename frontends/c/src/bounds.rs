//! The bounds that keep large input from taking all time, memory or stack.

/// How deep macros, includes, syntax and types may nest. It keeps recursion within a small stack.
pub(crate) const MAX_DEPTH: usize = 200;
/// The most tokens that includes and expansions may produce for one program. Macros can double at
/// each level.
pub(crate) const MAX_TOKENS: usize = 4_000_000;
/// An array with at most this many scalars lists them all, so that equal contents are equal values.
pub(crate) const MAX_LISTED: u64 = 64;
/// The most parts that one first value may have. Types that hold types can double at each level.
pub(crate) const MAX_PARTS: usize = 1 << 16;
/// The most scalars that one copy from or to memory may have. Each is an instruction.
pub(crate) const MAX_COPIED: u64 = 1024;
/// The most shared scalars that a translated program may have. Each view has an entry for all of
/// them.
pub(crate) const MAX_LOCATIONS: usize = 255;
