//! The bounds on input, on values and on guesses.

// Input.

/// The largest files that tools generate have a few megabytes.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
/// Deeper input would overflow the stack of a parser. It is generous, since brackets are counted in
/// comments and strings too.
pub(crate) const MAX_BRACKET_DEPTH: usize = 10_000;
/// Variables cost memory in every frame, whether or not they are used.
pub(crate) const MAX_VARS: u32 = 1 << 20;

// Values.

/// A value that shares its parts can double with each step, and comparing it would take for ever.
pub(crate) const MAX_VALUE_PARTS: u32 = 100_000;
/// Longer results stay unknown, so that a doubling loop cannot fill the memory.
pub(crate) const MAX_TEXT_BYTES: usize = 1 << 16;
/// The most elements of plain data that an array keeps apart. Each store copies them.
pub(crate) const MAX_ELEMENTS: usize = 256;
/// The most values that an unknown index is tried with. Each is a path.
pub(crate) const MAX_CHOICES: usize = 8;
/// Comparing an unknown with a longer list asks one question instead of one for each element.
pub(crate) const LIST_COMPARED_BY_ELEMENT: u32 = 2;
/// Larger arguments of a function without source are not looked into, since each call would copy
/// them.
pub(crate) const MAX_CONSTANT_PARTS: u32 = 4096;
/// Nor are deeper ones, since the copy recurses.
pub(crate) const MAX_CONSTANT_DEPTH: u32 = 32;

// Unknowns.

/// An unknown list has at most this many elements, and a loop over an unknown number as many turns.
/// Each length is a path.
pub const UNKNOWN_LENGTH: u8 = 2;
/// A symbol that is derived from more unknowns stays as it is when one of them is found out, since
/// each new fact walks its derivation.
pub(crate) const FOLLOWED_DERIVATION: u8 = 8;
/// A symbol derived in more steps than this is replaced by a fresh one, or a loop would build it up
/// for ever.
pub(crate) const MAX_DERIVATION: u32 = 24;

// Calls whose callee is not written out.

/// A name that more functions have says too little about a call.
pub(crate) const MAX_NAMESAKES: usize = 40;
/// Where no behaviour declares the name, a match is more often chance, so only this many functions
/// may have it.
pub(crate) const MAX_UNDECLARED: usize = 3;
/// A library with more exports of one arity is called by a computed name for its operators.
pub(crate) const MAX_LIBRARY_EXPORTS: usize = 20;
