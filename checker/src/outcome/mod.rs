//! What a search found.

pub(crate) mod script;
pub mod test_plan;

use std::collections::BTreeSet;

use deadlock_model::{FunctionId, Imprecision, Name, Site};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Premise;
use script::Script;
use test_plan::TestPlan;

/// Its serialized form has no schedule, and so is whole only if it has no defect.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    #[serde(skip)]
    pub defects: Vec<Defect>,
    pub states: usize,
    /// Roughly, the instructions that it ran.
    pub work: u64,
    /// The first bound that kept a run from being followed.
    pub bound: Option<Bound>,
    /// The budget ended while the search was still reaching new code.
    pub interrupted: bool,
    /// The search ended at its first defect.
    pub has_stopped_early: bool,
    /// The search ended because it had used up its states or its work.
    pub spent: bool,
    /// One bit for each wait of the goal that some run got to.
    pub met: u64,
    /// How often a path forked on an unknown.
    pub questions: u64,
    /// Some run got through start-up.
    pub has_started: bool,
    /// After start-up, some state had a process for each wait of the goal.
    pub has_had_all_waiters: bool,
    /// A bound kept some process from being followed to its next operation.
    pub has_lost_process: bool,
    pub waits: FxHashSet<SeenWait>,
    /// What the start-up calls returned, printed and sorted.
    pub results: Vec<String>,
    /// The names of the exceptions that ended them, sorted.
    pub exceptions: Vec<Name>,
    /// Where a run of a closed system goes round for ever with no defect: the calls of each process,
    /// outermost first.
    pub endless: BTreeSet<Vec<Site>>,
    /// Where a run went on without knowing what a real one does, sorted.
    pub imprecisions: Vec<(Site, Imprecision)>,
    /// Where a whole program called code that is not there.
    #[serde(skip)]
    pub unknown_calls: BTreeSet<Site>,
    /// The results in the form of [`Executions::outcomes`], where memory is shared.
    pub rows: Vec<Vec<String>>,
    /// For the failure of a replica set, ways to get there with explicit threads.
    #[serde(skip)]
    pub scripts: Vec<Script>,
    #[serde(skip)]
    pub counterexample: Option<Counterexample>,
    /// The premise of a proof rule that the counterexample refutes.
    #[serde(skip)]
    pub premise: Option<Premise>,
}

impl Outcome {
    /// Gives the functions in its serialized form other numbers.
    pub fn renumber(&mut self, mut number: impl FnMut(FunctionId) -> FunctionId) {
        let mut moved = |site: Site| Site {
            function: number(site.function),
            label: site.label,
        };
        let wait = |wait: &SeenWait| SeenWait {
            waiter: wait.waiter.map(&mut moved),
            place: wait.place.map(&mut moved),
            target: wait.target.map(&mut moved),
        };
        self.waits = self.waits.iter().map(wait).collect();
        let chain = |chain: &Vec<Site>| chain.iter().copied().map(&mut moved).collect();
        self.endless = self.endless.iter().map(chain).collect();
        (self.imprecisions.iter_mut()).for_each(|(site, _)| *site = moved(*site));
        self.imprecisions.sort_unstable();
    }
}

/// A run that refutes a claim.
#[derive(Debug)]
pub struct Counterexample {
    pub actors: Vec<Actor>,
    pub schedule: Vec<Event>,
    pub ending: Ending,
    /// The atoms that keep their truth throughout the loop, or else all as the last state has them.
    pub truths: Vec<(String, bool)>,
    /// The run went through values that the search had merged or given up on.
    pub approximate: bool,
}

/// What the end of a run shows. A number is a position among its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The steps from here on repeat for ever. If there are none, the last state does.
    Loop(usize),
    /// The claim is false however the run goes on.
    Prefix,
    /// The last state is at fault.
    State,
    /// The transition made of the steps from here on is at fault.
    Step(usize),
}

/// How a race can end.
#[derive(Debug)]
pub struct Executions {
    /// Each value is a decimal integer, or the name of the variable that it points to. With each
    /// outcome comes the number of its executions, or 1 where only states were searched.
    pub outcomes: Vec<(Vec<String>, u64)>,
    pub states: usize,
    pub bound: Option<Bound>,
    pub defects: Vec<Defect>,
}

/// A wait in some state of the search. A process is known by where it was started, and a client
/// or a root was started nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SeenWait {
    pub waiter: Option<Site>,
    /// The nearest place in user code.
    pub place: Option<Site>,
    /// The process that was asked.
    pub target: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    States,
    Memory,
    /// A local step ran too long, or had too many paths.
    Computation,
    /// An unknown list or loop count was cut short.
    UnknownData,
    /// A whole program called code that is not there.
    UnknownCode,
    Processes,
    Mailbox,
    Polls,
    Calls,
    ViewSwitches,
    ContextSwitches,
    /// A variable had too many writes that some process might still read.
    Messages,
    /// A composite was used whole while its parts had such writes.
    MixedAccess,
    /// An object was used through a pointer to another type.
    Reinterpretation,
    /// A replica set did too many different things, or something that its semantics has no room for.
    ReplicaSet,
    /// A wait of unknown length ended while time counted for another.
    UnknownTime,
    /// Processes ran for ever, so time could not pass for one that waited for it.
    Timelock,
    /// An atom of a claim had no value that the search could compute.
    NoValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DefectKind {
    Cycle,
    SelfWait,
    Starvation,
    /// A process is at a [`deadlock_model::TaskOp::Fail`].
    Failure,
    /// Two accesses conflict, and neither happens before the other.
    Race,
}

impl DefectKind {
    pub fn is_hang(self) -> bool {
        !matches!(self, Self::Failure | Self::Race)
    }
}

#[derive(Debug)]
pub struct Defect {
    pub kind: DefectKind,
    /// Each of its waits names the process that it is on, as a request does.
    pub is_plain: bool,
    /// Those that are stuck come first.
    pub actors: Vec<Actor>,
    pub schedule: Vec<Event>,
    /// The steps of the run that the search found. The schedule leaves out those that do not matter.
    pub length: usize,
    /// Set where processes pass messages.
    pub test_plan: Option<TestPlan>,
    pub guesses: Vec<Guess>,
    /// The run went through values that the search had merged or given up on.
    pub approximate: bool,
}

#[derive(Debug)]
pub struct Actor {
    pub name: String,
    pub wait: Option<Waiting>,
}

#[derive(Debug)]
pub struct Waiting {
    /// The calls that led to the wait, outermost first, library code left out.
    pub chain: Vec<Site>,
    /// Where the process was started, for a wait with no user code on its stack.
    pub origin: Option<Site>,
    /// Completes "waits for". For a failure, it follows the name of the process.
    pub awaits: String,
    /// What tells the object at whose barrier it waits from all others in the program.
    pub barrier: Option<String>,
    /// An index into the actors.
    pub on: Option<usize>,
    pub deadline: bool,
    /// The wait is only behind the defect, and no part of it.
    pub behind: bool,
}

#[derive(Debug)]
pub struct Event {
    pub actor: usize,
    pub action: String,
    /// The actor that it sends to, calls, answers, starts or stops.
    pub addressee: Option<usize>,
    pub place: Option<EventSite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventSite {
    Site(Site),
    Entry(FunctionId),
}

/// Something that a schedule takes for granted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guess {
    /// The unknown target at this place is that actor.
    Target(Site, usize),
    /// That actor owns the socket or port whose owner it addresses at this place.
    Owner(Site, usize),
    /// Code outside the analysis sends this message to that actor.
    Message(String, usize),
    /// Start-up was skipped, and so was the code that does not lead to the waits.
    Modular,
    /// A second node runs the same code.
    SecondNode,
    /// One that was made inside a step.
    Assumed(Assumption),
    /// A setting lies in this range.
    Setting(Name, i64, i64),
}

/// A guess that a run makes inside a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// A library model states it, in a whole sentence.
    Stated(Name),
    /// The setting with this key does not have its default.
    Setting(Name),
    /// The call here, whose callee is not known, runs this function.
    Callee(Site, FunctionId),
    /// A call of this function, which is not followed, raises an exception.
    Fails(FunctionId),
    /// The name that is computed here from a hash is that of the caller itself.
    SameName(Site),
}
