//! The fixed bounds of the searches. Those that a caller chooses are in [`crate::Limits`].

// One step of one process.

/// A loop that counts will end by itself, so it gets this many times the iterations of one that
/// only unknowns could end.
pub(crate) const COUNTING_LOOP_FACTOR: u8 = 3;
/// Deeper recursion is given up, since each call takes room on the checker's own stack.
pub(crate) const MAX_CALL_DEPTH: usize = 100_000;
/// How far up the stack a call looks for an earlier call of the same function. Looking all the way
/// would make deep recursion quadratic.
pub(crate) const RECURSION_WINDOW: usize = 12;
/// Each state has its own stack, so a recursion that polls would fill the memory.
pub(crate) const MAX_FRAMES: usize = 500;
/// The iterations of a loop that unknowns could have ended. Each adds a path.
pub(crate) const FORKED_ITERATIONS: u32 = 3;
/// After this many iterations a scan forgets what the loop counts, and so lets it end.
pub(crate) const EXACT_ITERATIONS: u32 = 2000;
/// A path that rests on a guess proves nothing, so it forgets the count after this many already.
pub(crate) const GUESSED_ITERATIONS: u32 = 16;
/// More guesses in a row are not expected to cancel out when paths merge.
pub(crate) const MAX_GUESSES: usize = 12;
/// The lists of guesses that are kept for one place. Each merge compares them all.
pub(crate) const MAX_GUESS_LISTS: usize = 8;
/// How deep two values are merged part by part. It keeps the cost of a merge from growing with its
/// data.
pub(crate) const MAX_MERGE_DEPTH: u32 = 24;
/// How many of the innermost calls have arguments that their callers may test again.
pub(crate) const RELATED_CALLS: usize = 4;

// Calls that a slice does not need, which run only while that is cheap.

/// The instructions of such a call, after which its result is unknown.
pub(crate) const ASIDE_FUEL: u32 = 400;
/// A library's loop over known data will end, so it gets more.
pub(crate) const ASIDE_LIBRARY_FUEL: u32 = 2000;
/// A replay is there to avoid unknown results, so it gives this many times the fuel.
pub(crate) const ASIDE_REPLAY_FACTOR: u32 = 10;
/// The paths that come out of such a call. They multiply those of its caller.
pub(crate) const ASIDE_WIDTH: usize = 3;
/// A function that has used up its fuel this often would do so again, and gets no more.
pub(crate) const ASIDE_OVERRUNS: u8 = 2;
/// The most code behind a call that is tried on known data. More would only use up its fuel.
pub(crate) const ASIDE_WEIGHT: u32 = 200;
/// Unknown arguments fork at each test, so only this little code is tried on them.
pub(crate) const ASIDE_WEIGHT_ON_UNKNOWNS: u32 = 24;
/// In a modular search, the most code behind a call that knows or is given a process. Such a call
/// may tell whether this process is the server.
pub(crate) const ASIDE_WEIGHT_WITH_PROCESS: u32 = 60;

// Time, polling and claims.

/// How many sleeps in a row are added up, since a process may sleep in an endless loop.
pub(crate) const MAX_SLEEPS: i64 = 32;
/// The steps in which the next of those sleeps must come, since a process may never get to one.
pub(crate) const STEPS_BETWEEN_SLEEPS: usize = 200;
/// A time point that has lain in the past for this many time steps is forgotten, or no state would
/// come again.
pub(crate) const MAX_LATE_STEPS: u8 = 8;
/// The most operations in one turn that still counts as polling. The turn is run ahead in each
/// state.
pub(crate) const MAX_POLL_STEPS: usize = 48;
/// How many pauses a new process is followed through to see where it starts. It may pause in a
/// loop.
pub(crate) const START_LOOKAHEAD: usize = 8;

// Weak memory.

/// A longer history is not kept for others while only one process has been seen to use its
/// variable.
pub(crate) const LONG_HISTORY: usize = 16;
/// The states of one replica that are searched for its writes. A replica that counts has no last
/// one.
pub(crate) const MAX_REPLICA_STATES: usize = 20_000;
/// The different writes of all replicas. Each is a branch of every load of its variable.
pub(crate) const MAX_OFFERS: usize = 256;
/// The threads that stand for one replica set. A derivation is a tree, which can have far more
/// nodes than there are offers.
pub(crate) const MAX_SCRIPT_THREADS: u32 = 200;
/// The steps that are tried, since a script leaves open where each write goes.
pub(crate) const MAX_SCRIPT_STEPS: usize = 100_000;

// Reduction.

/// The eager steps after one move, along one branch. The end of the run stores a state, so no
/// process is put off for ever.
pub(crate) const EAGER_LENGTH: usize = 150;
/// The eager steps along all branches together, since each step may fork.
pub(crate) const EAGER_STEPS: usize = 600;
/// Their work, so that one move cannot use up a search.
pub(crate) const EAGER_WORK: u64 = 20_000;
/// With unknown data, the different assumptions under which eager steps go on from one state.
/// Further ones mostly repeat these.
pub(crate) const EAGER_ARRIVALS: usize = 3;
/// A pass whose reduction has proved wrong goes on to at least this many states, so that the next
/// one knows more.
pub(crate) const LEAST_PASS_STATES: usize = 500;

// Diagnosis.

/// The states in which a probe looks for the end of a wait. One search makes many probes.
pub(crate) const PROBE_STATES: usize = 1500;
/// The calls from clients that a probe adds. Each multiplies its states by the number of
/// operations.
pub(crate) const PROBE_CALLS: u16 = 2;
/// The steps of the search for what a process would do if its wait ended. The process may run for
/// ever.
pub(crate) const FORCED_STEPS: usize = 400;
/// The waits in a row that such a process is helped past. Each takes the run further from a real
/// one.
pub(crate) const FORCED_WAITS: u8 = 3;

// The guided search.

/// With unknown data, the different assumptions under which one state is searched. Further ones
/// mostly repeat these.
pub(crate) const STATE_VARIANTS: usize = 3;
/// How often processes that wait at the same places are probed. A probe is a search of its own.
pub(crate) const PROBES_PER_WAIT: u8 = 4;
/// A run this long may never get quiescent, so its waits are probed anyway.
pub(crate) const LONG_RUN: u32 = 48;
/// A pass that has met a new hazard goes on for at least this much work, so that the next one knows
/// more.
pub(crate) const LEAST_PASS_WORK: u64 = 5_000;
/// The most that fruitless tries add to the cost of a move, so that it still gets its turn.
pub(crate) const MOST_DELAY: u16 = 8;
/// Data that differs only below this depth is nothing new, or a growing value would be new for
/// ever.
pub(crate) const SHAPE_DEPTH: u32 = 6;
/// The most moves in a loop that a long timeout is seen to outlast. Each check walks back that far.
pub(crate) const LOOP_LENGTH: usize = 32;
/// The search's work is divided by this for its pseudo-random samples, which must not cost as much
/// again.
pub(crate) const SAMPLE_WORK_SHARE: u64 = 3;
/// A search that is spent in fewer states has only computed, and so would a sample.
pub(crate) const SAMPLE_LEAST_STATES: usize = 8;
/// A step costs more with each process, and each process makes some steps. So a sample gets this
/// for each pair of them.
pub(crate) const SAMPLE_WORK_PER_PAIR: u64 = 20;
/// The cap on that, since it grows with the square of the processes.
pub(crate) const SAMPLE_MAX_WORK: u64 = 1_000_000;

// The exhaustive searches.

/// Runs are sampled once a search has taken this much effort, and then each time that it doubles. A
/// smaller search is done sooner without.
pub(crate) const FIRST_SAMPLING: u64 = 300;
/// Sampling gets twice the effort of the search up to this many steps in all, since most defects
/// show in the first runs.
pub(crate) const EARLY_SAMPLES: u64 = 12_000;
/// Beyond that it gets the effort divided by this, since it can prove nothing.
pub(crate) const SAMPLING_SHARE: u64 = 16;
/// If a bound leaves nothing found, a guided search gets this much work for each state allowed. It
/// goes deeper than breadth first.
pub(crate) const FALLBACK_WORK_PER_STATE: u64 = 30;
/// The states of the search without reduction that follows one whose variable got too many writes.
/// It can prove nothing, so it is kept short.
pub(crate) const UNREDUCED_STATES: usize = 30_000;
/// The states of the first turn of the searches with and without a view bound. Either may be done
/// at once.
pub(crate) const FIRST_TURN_STATES: usize = 2_000;
/// Each turn starts over with this many times the states, so the earlier turns cost a fraction of
/// the last.
pub(crate) const TURN_GROWTH: usize = 4;
/// The steps of the first run, which may have no end. Each run that is cut short doubles it.
pub(crate) const FIRST_SAMPLE_LENGTH: usize = 500;
/// The runs that try for a shorter schedule once there is one. They hold up the report.
pub(crate) const SHORTENING_RUNS: usize = 24;
/// The steps of those runs together, unless the schedule itself is longer.
pub(crate) const SHORTENING_STEPS: usize = 600;
/// The size of the product at the first look for a loop. A small one finds a short loop beside an
/// endless counter.
pub(crate) const FIRST_HORIZON: usize = 256;
/// One in this many states is expanded in full, or a process that counts for ever would go first
/// for ever.
pub(crate) const FULL_EXPANSION_PERIOD: u32 = 256;
