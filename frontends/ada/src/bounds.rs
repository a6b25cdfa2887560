//! The bounds that keep large or illegal input from taking all time, memory or stack.

// Syntax and names.

/// Deeper code is refused, since every later stage recurses over it.
pub(crate) const MAX_SYNTAX_DEPTH: usize = 1000;
/// Illegal code can define a thing in terms of itself.
pub(crate) const MAX_DEFINITION_DEPTH: u32 = 400;
/// No legal chain of subtypes and derivations is longer.
pub(crate) const MAX_LINEAGE: usize = 64;
/// Instances inside instances can double at each level.
pub(crate) const MAX_SCOPES: usize = 2_000_000;
/// A longer string is not kept, since no protocol depends on its characters.
pub(crate) const MAX_TEXT: usize = 256;

// Lowering.

/// A longer list is a table of data, of which only the bounds are kept.
pub(crate) const MAX_LISTED: usize = 64;
/// The code that sets up one object, past which it is a gap. Types that hold types can double at
/// each level.
pub(crate) const MAX_INSTRUCTIONS: usize = 20_000;
/// Only illegal predicates name each other in a circle.
pub(crate) const MAX_PREDICATE_NESTING: u8 = 8;
/// How far a claim can reach into an object. Illegal types can hold themselves.
pub(crate) const MAX_CLAIM_DEPTH: usize = 8;
/// How many constants and operators deep a span or a time is followed. Illegal constants can name
/// each other.
pub(crate) const MAX_TIME_DEPTH: u32 = 16;

// Systems.

/// Packages that use each other are one system while they have at most this many operations. Each
/// is a branch of every state.
pub(crate) const MAX_JOINT_OPERATIONS: usize = 24;
/// The bytes of a unit and of all that it needs, from which a search would be spent on its
/// elaboration.
pub(crate) const LARGE_UNIT_BYTES: usize = 200_000;
