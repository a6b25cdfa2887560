//! What one search runs, and how far.

mod memory_model;
mod watch;

use deadlock_model::{Expr, FunctionId, Label, Name, Site, Sketch};
use rustc_hash::{FxHashMap, FxHashSet};

pub use memory_model::{Memory, Orders};
pub use watch::{Admission, Atom, Cell, CodeRange, Group, Question, Sighting, Watch};

/// Time is counted in microseconds.
pub(crate) const MILLISECOND: i64 = 1000;

/// A call from outside the program. `Expr::Var(i)` in an argument is the caller's `i`th unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: FunctionId,
    pub args: Vec<Expr>,
    pub unknowns: u32,
    /// It is meant for outsiders. After any other call, a hang may be the caller's own fault.
    pub is_public: bool,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Start-up. Each call has a process of its own, and begins when the one before it is done.
    pub boot: Vec<Call>,
    /// What clients may call once start-up is done.
    pub operations: Vec<Call>,
    /// What clients may call to end a wait. Without a full list, only cycles of requests count.
    pub rescues: Option<Vec<Call>>,
    /// A refutable match on the result of a call without source may fail.
    pub crashes: bool,
    pub interleaving: Interleaving,
    pub limits: Limits,
    /// The tags of messages that only the processes of the search send.
    pub internal_tags: FxHashSet<Name>,
    /// `None` runs every process, and takes the program to be the whole world.
    pub slice: Option<Slice>,
    /// It leaves out the code that the checker's skeleton does.
    pub is_on_skeleton: bool,
    /// How shared memory and its failures are searched, where the program has any.
    pub tasking: Option<Tasking>,
    pub queues: Queues,
    /// Every state is visited, where a scan heads for what is new. It needs a whole program.
    pub is_exhaustive: bool,
    /// Such a search goes on after its first defect.
    pub finds_all: bool,
    /// It looks only for failures.
    pub skips_hangs: bool,
    /// Such a search leaves out processes that can as well move later.
    pub uses_ample_sets: bool,
    /// Time passes only while no process can run. That needs an exhaustive search without ample sets.
    pub is_timed: bool,
    /// What the atoms of a claim read.
    pub watch: Option<Watch>,
}

/// Which of the calls that wait at an entry can be accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Queues {
    #[default]
    Fifo,
    Any,
}

impl Scenario {
    /// Whether every process runs, and nothing comes from outside.
    pub(crate) fn is_whole_program(&self) -> bool {
        self.slice.is_none() && self.operations.is_empty()
    }

    pub fn modular(&self) -> Option<&Modular> {
        self.slice.as_ref()?.modular.as_ref()
    }

    /// The steps of start-up. All residents come with one.
    pub(crate) fn boot_steps(&self) -> usize {
        self.boot.len() + usize::from(self.modular().is_some())
    }

    pub fn memory(&self) -> Memory {
        self.tasking.unwrap_or_default().memory
    }

    /// Whether a read may see an older write than the latest.
    pub fn is_weak(&self) -> bool {
        self.memory() != Memory::Sequential
    }

    pub fn finds_races(&self) -> bool {
        self.tasking.is_some_and(|tasking| tasking.finds_races)
    }

    pub fn finds_hangs(&self) -> bool {
        !self.has_replica_set() && !self.skips_hangs
    }

    /// Whether it matters what each process knows of the accesses of others.
    pub(crate) fn has_views(&self) -> bool {
        self.is_weak() || self.finds_races()
    }

    pub(crate) fn has_only_threads(&self) -> bool {
        self.tasking.is_some_and(|tasking| tasking.has_only_threads)
    }

    /// The latest time that a claim compares the clock with.
    pub(crate) fn horizon(&self) -> Option<i64> {
        let limits = self
            .watch
            .iter()
            .flat_map(|watch| &watch.atoms)
            .filter_map(|atom| match atom.question {
                Question::Clock { milliseconds, .. } => {
                    Some(milliseconds.saturating_mul(MILLISECOND))
                }
                _ => None,
            });
        limits.max()
    }

    pub fn has_replica_set(&self) -> bool {
        self.tasking.is_some_and(|tasking| tasking.has_replica_set)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tasking {
    /// Some process may abort another, so even a cycle of calls may come to an end.
    pub aborts: bool,
    /// A long timeout does not expire while a process can still run.
    pub spares_long_timeouts: bool,
    pub memory: Memory,
    /// A data race is a failure.
    pub finds_races: bool,
    /// The processes are threads: none is interrupted or has a deadline, and each is joined once.
    pub has_only_threads: bool,
    /// The program spawns a replica set. That needs weak memory, and no hang is looked for.
    pub has_replica_set: bool,
    pub failures: Failures,
}

/// Which failures are defects. Any other only ends its run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Failures {
    #[default]
    Ignored,
    All,
    Races,
    /// Those whose nearest place in user code is this.
    At(Site),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interleaving {
    /// Every order of all steps.
    Full,
    /// One order of the steps that commute, which loses no behaviour.
    Reduced,
    /// Every order of receives and calls, and one order of the other steps.
    Messages,
}

/// Bounds count steps and states, never time, so a result is the same on every machine.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Limits {
    pub states: usize,
    /// Roughly, the memory of an exhaustive search.
    pub bytes: usize,
    /// The search ends after this many states in a row that show nothing new.
    pub patience: usize,
    /// The instructions of one local step.
    pub fuel: u32,
    /// The instructions of the whole search.
    pub work: u64,
    /// The paths that one local step keeps apart at one place.
    pub width: usize,
    /// The elements of an unknown list, and the turns of a loop that unknowns could have ended.
    pub unknown_length: u8,
    /// Paths beyond the width are dropped where they would be merged, so every run is a real one.
    pub is_exact: bool,
    /// The processes that one process starts at one place.
    pub children: u32,
    /// The processes that clients start at one place.
    pub instances: u32,
    pub mailbox: usize,
    /// The polls and timers that fire in one run while other processes could move.
    pub polls: u16,
    pub clients: u32,
    /// The calls of all clients together.
    pub calls: u16,
    /// The reads in one run that change the reader's view.
    pub view_switches: Option<u16>,
    /// How often in one run another process moves than the one that moved last.
    pub context_switches: Option<u16>,
}

/// The part of the program that a search runs. The rest is outside, and answers every request.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Where the processes of the slice are started.
    pub spawns: FxHashSet<Site>,
    /// The functions that must be followed to the end. `None` means all.
    pub relevant: Option<FxHashSet<FunctionId>>,
    pub modular: Option<Modular>,
    /// A setting need not have its default.
    pub varies_settings: bool,
    /// The names of the slice's processes. A compound name counts by its last atom.
    pub names: FxHashSet<Name>,
    /// Some process of the slice has a name that only a run shows.
    pub computed_names: bool,
    /// For a place that sends, where each sender and the process that it may reach are started.
    pub targets: FxHashMap<Site, Vec<(Option<Site>, Site)>>,
    /// Receives that take any message, but are there for that of a helper.
    pub private_receives: FxHashSet<Site>,
    /// Where processes are started that scanned code outside the slice sends to.
    pub exposed: FxHashSet<Site>,
    /// Receives that do not wait, but before which other processes get a turn.
    pub yielding_polls: FxHashSet<Site>,
}

/// A search that skips start-up, and follows only the code on the way to some waits.
#[derive(Clone, Debug, Default)]
pub struct Modular {
    pub residents: Vec<Resident>,
    /// For each function of user code on the way, the instructions that it may run.
    pub routes: FxHashMap<FunctionId, FxHashSet<Label>>,
    /// For the calls on the way whose callee is chosen at run time, what they may run.
    pub callees: FxHashMap<Site, Vec<FunctionId>>,
    /// A second node runs the same code.
    pub has_peer: bool,
    /// A process in a message from outside may be one of that node.
    pub hears_from_peer: bool,
    /// A call that is not followed may raise, in the processes that are started at these places.
    pub fallible: FxHashSet<Site>,
}

/// A process that is there from the outset, in any state of a given outline.
#[derive(Clone, Debug)]
pub struct Resident {
    /// Where it would have been started.
    pub origin: Site,
    pub function: FunctionId,
    pub args: Vec<Sketch>,
    pub captures: Vec<Sketch>,
    pub names: Vec<Sketch>,
    /// Keys and values, alternating.
    pub dictionary: Vec<Sketch>,
    /// Messages of senders that are not run. Each may come once, at any time.
    pub mail: Vec<Sketch>,
    /// Like `mail`, but each tells of the end of a process outside the search.
    pub notices: Vec<Sketch>,
    /// No unknown process is taken for it.
    pub is_hidden: bool,
    /// It is on the second node.
    pub is_away: bool,
}
