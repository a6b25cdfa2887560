//! The bounds of the lock summaries. Passing one loses paths or events, and so at worst a finding.

// One routine.

/// The values of the property at one step. A path that brings one more is dropped, since each
/// branch can double them.
pub(super) const MAX_STATES: usize = 24;
/// The facts of one path, which each branch copies. The oldest makes room for the next.
pub(super) const MAX_FACTS: usize = 32;
/// How often one lock is counted as held, so that a loop that takes it in each turn gets to a fixed
/// point.
pub(super) const MAX_COUNT: i8 = 2;
/// A path into a recursive structure is cut here, or it would grow for ever.
pub(super) const MAX_SELECTORS: usize = 8;
/// The events of one routine, which each caller copies. Past these, only those under a lock are
/// kept, and as many again.
pub(super) const MAX_EVENTS: usize = 96;
/// The exits of one routine by an exception. Each is a path in every caller.
pub(super) const MAX_EXCEPTIONS: usize = 6;

// Across calls.

/// Each pass can find another layer of wrappers.
pub(super) const MAX_PASSES: usize = 4;
/// How far down a failure of the world outside counts, if a handler provides for it. Further down,
/// nearly every call has one.
pub(super) const MAX_EXPECTED_DEPTH: u8 = 4;
/// The calls with several targets on the way to an event. Each multiplies the chance that the path
/// is not real.
pub(super) const MAX_GUESSES: u8 = 1;
/// A call with more targets says too little about what runs.
pub(super) const MAX_TARGETS: usize = 8;
/// The calls between a lock and an event under it. The longer the chain, the likelier a test on it
/// rules it out.
pub(super) const MAX_EVENT_DEPTH: u8 = 8;
/// How many callbacks may be handed on by callbacks, which can go round in a circle.
pub(super) const MAX_CALLBACK_NESTING: u8 = 3;
/// How deep calls are run in place. That has no summaries, so its cost multiplies with each level.
pub(super) const MAX_EXECUTION_DEPTH: u32 = 4;
/// A semaphore that admits more callers than this is not seen to admit only some.
pub(super) const MAX_CAPACITY: i64 = 64;

// Defects.

/// An exception from further down mostly needs arguments that this caller never passes.
pub(super) const MAX_RAISE_DEPTH: u8 = 3;
/// The routines that are shown waiting for a leaked lock. A few make the point.
pub(super) const MAX_WAITERS: usize = 4;
/// The ways from one lock to another that are tried. Their combinations along a cycle multiply.
pub(super) const MAX_WAYS: usize = 6;
/// The locks of a cycle. The number of cycles grows exponentially with it.
pub(super) const MAX_CYCLE_LENGTH: usize = 4;
/// How many calls may lie between a task or a loop and its flag. A variable further down is seldom
/// what the loop waits for.
pub(super) const MAX_FLAG_DEPTH: u32 = 2;
/// A function with more steps does more than tell the state of a flag.
pub(super) const MAX_GETTER: usize = 24;
/// The flags of one task that are followed. Each adds to the facts of all its paths.
pub(super) const MAX_FLAGS: usize = 4;
