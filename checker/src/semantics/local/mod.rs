//! Runs one process from one visible operation to its next, and remembers the result.

mod activation;
mod aside;
mod calls;
mod decisions;
mod doubts;
mod guesses;
mod liveness;
mod loops;
mod memory;
mod merge;
mod operations;
mod resume;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use deadlock_model::{
    Facts, FunctionId, Heap, Imprecision, Interner, Op, Origin, Program, Site, Skeleton, Supply,
    TaskOp, Term, TimeoutKind, Value, Values, WaitLimit,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use liveness::Liveness;

use crate::semantics::assumption::{Assumed, Assumptions};
use crate::semantics::prepared::PreparedProgram;
use crate::semantics::state::State;
use crate::{Bound, Scenario};

/// The low bits of a serial number count within one step, and the high bits tell steps apart.
pub(crate) const EPOCH_SHIFT: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LocalId(u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub site: Site,
    /// A tuple of the live variables. A caller that made a tail call has none.
    pub saved: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// The operands are a function value and its arguments.
    Start,
    Op(Op),
    /// The operand is its time limit, if that is a known number.
    Receive(Option<TimeoutKind>),
    /// The operand is the value that the process's function returned or raised.
    Finish {
        raised: bool,
    },
    /// A client between calls.
    Idle,
    /// It stands for any number of processes, which run the function value that is its operand.
    ReplicaSet,
    /// A bound kept the process from being followed.
    Lost,
}

/// A process at a visible operation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    /// Innermost first.
    pub frames: Vec<Frame>,
    pub dictionary: Value,
    pub action: Action,
    pub operands: Values,
}

/// What follows from a [`Local`], worked out once.
pub(crate) struct Traits {
    pub leaves: Vec<Value>,
    /// Equal for all locals with the same stack of calls.
    pub position: u32,
    /// The nearest place in user code.
    pub blame: Option<Site>,
    pub in_atomic: bool,
    /// At the receive of a library server's main loop.
    pub serves: bool,
    /// At a receive that the process comes back to for more work.
    pub idles: bool,
    pub mid_request: bool,
    /// At a select that a loop comes back to.
    pub in_loop: bool,
    pub defers_interrupts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Begin,
    Result(Value),
    Message(Value),
    Timeout,
    Raise(Value),
    /// It makes the load or the store that it is at.
    Access,
}

pub(crate) struct Successor {
    pub local: LocalId,
    pub facts: Facts,
    pub approximate: bool,
    pub assumed: Assumed,
    /// `None` if the step has not used memory.
    pub memory: Option<Value>,
}

#[derive(Default)]
pub(crate) struct Stepped {
    pub successors: Vec<Successor>,
    /// Whether some clause may take the message, and whether all may refuse it.
    pub accepts: bool,
    pub refuses: bool,
    /// A probe forgets the bounds that it meets, so each use of the step must meet this anew.
    bound: Option<Bound>,
}

/// What a path carries besides its variables.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Env {
    pub dictionary: Value,
    pub memory: Value,
    pub doubts: doubts::Doubts,
    pub facts: Facts,
    pub serial: u32,
    pub forks: u32,
    pub approximate: bool,
    pub assumed: Assumed,
}

#[derive(PartialEq, Eq, Hash)]
struct StepKey {
    /// `None` for a step that uses no memory.
    memory: Option<Value>,
    local: LocalId,
    input: Input,
    supply: Supply,
    facts: Facts,
}

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub scenario: &'a Scenario,
    pub heap: Heap,
    pub bound: Option<Bound>,
    pub work: u64,
    /// How often a path has forked on an unknown.
    pub questions: u64,
    /// The work of the current search.
    pub allowance: u64,
    pub imprecisions: BTreeSet<(Site, Imprecision)>,
    pub unknown_calls: BTreeSet<Site>,
    pub assumptions: Assumptions,
    /// For each process, where it was started.
    pub origins: Vec<Option<Site>>,
    pub memory: memory::Usage,
    /// The functions that have been called, whether or not the call was followed.
    pub called: FxHashSet<FunctionId>,
    prepared: &'a PreparedProgram<'a>,
    /// `None` runs the full code.
    skeleton: Option<&'a Skeleton>,
    locals: Interner<Local>,
    traits: Vec<Traits>,
    positions: Interner<Vec<Site>>,
    steps: FxHashMap<StepKey, Rc<Stepped>>,
    /// What calls on constants have given, by function, arguments, dictionary and process.
    returns: FxHashMap<(FunctionId, Values, Value, u32), Value>,
    /// How often each function that need not be followed has outrun its budget.
    overruns: FxHashMap<FunctionId, u8>,
    calls: Vec<calls::Visit>,
    owner: u32,
    fuel: u32,
    paid_values: usize,
    guesses: u32,
    /// A bound has dropped a path of the current step.
    dropped: bool,
}

impl<'a> Machine<'a> {
    pub fn new(prepared: &'a PreparedProgram<'a>, scenario: &'a Scenario) -> Self {
        Self {
            program: prepared.program,
            scenario,
            heap: Heap::default(),
            bound: None,
            work: 0,
            questions: 0,
            allowance: scenario.limits.work,
            imprecisions: BTreeSet::new(),
            unknown_calls: BTreeSet::new(),
            assumptions: Assumptions::default(),
            origins: Vec::new(),
            prepared,
            skeleton: prepared.skeleton.filter(|_| scenario.is_on_skeleton),
            memory: memory::Usage::default(),
            called: FxHashSet::default(),
            guesses: 0,
            locals: Interner::default(),
            traits: Vec::new(),
            positions: Interner::default(),
            steps: FxHashMap::default(),
            returns: FxHashMap::default(),
            overruns: FxHashMap::default(),
            calls: Vec::new(),
            owner: 0,
            fuel: 0,
            paid_values: 0,
            dropped: false,
        }
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }

    pub fn traits(&self, id: LocalId) -> &Traits {
        &self.traits[id.0 as usize]
    }

    /// Roughly, what its terms, locals and remembered steps take.
    pub fn size_in_bytes(&self) -> usize {
        40 * self.heap.size() + 400 * self.locals.len() + 250 * self.steps.len()
    }

    pub fn hit(&mut self, bound: Bound) {
        self.bound.get_or_insert(bound);
    }

    pub fn pid(&mut self, slot: u32) -> Value {
        self.heap.make(Term::Process(slot))
    }

    pub fn empty_dictionary(&mut self) -> Value {
        self.heap.make(Term::Map(Rc::new([]), None))
    }

    /// A process that is not inside any function.
    pub fn outside_code(
        &mut self,
        action: Action,
        operands: &[Value],
        dictionary: Value,
    ) -> LocalId {
        self.intern(Local {
            frames: Vec::new(),
            dictionary,
            action,
            operands: operands.into(),
        })
    }

    pub fn intern(&mut self, local: Local) -> LocalId {
        let (index, is_new) = self.locals.insert_full(local);
        if is_new {
            let traits = self.describe(index);
            self.traits.push(traits);
        }
        LocalId(index as u32)
    }

    fn describe(&mut self, index: usize) -> Traits {
        let local = &self.locals[index];
        let saved = local.frames.iter().filter_map(|frame| frame.saved);
        let values = saved
            .chain([local.dictionary])
            .chain(local.operands.iter().copied());
        let mut leaves: Vec<Value> = values.flat_map(|v| self.heap.leaves(v)).copied().collect();
        leaves.sort_unstable();
        leaves.dedup();
        let sites: Vec<Site> = local.frames.iter().map(|frame| frame.site).collect();
        let role = |site: &Site| self.program.function(site.function).traits;
        let receives = matches!(local.action, Action::Receive(_));
        let serves = receives && sites.first().is_some_and(|site| role(site).server_loop);
        let repeats = sites.first().is_some_and(|site| {
            matches!(self.program.instr(*site), deadlock_model::Instr::Receive(r) if r.repeats)
        });
        let mid_request = !serves && sites.iter().any(|site| role(site).server_loop);
        Traits {
            leaves,
            blame: self.blame_of(&local.frames),
            in_atomic: sites.iter().any(|site| role(site).atomic),
            serves,
            idles: serves || (repeats && !mid_request) || self.rests(local),
            in_loop: matches!(local.action, Action::Op(Op::Task(TaskOp::Select)))
                && (sites.iter())
                    .any(|site| self.program.function(site.function).is_in_loop(site.label)),
            defers_interrupts: sites.iter().any(|site| role(site).defers_interrupts),
            mid_request,
            position: self.positions.insert_full(sites).0 as u32,
        }
    }

    /// Whether the process is not yet activated, or offers to terminate.
    fn rests(&self, local: &Local) -> bool {
        match local.action {
            Action::Op(Op::Task(TaskOp::Select)) => {
                self.word(local.operands[3]) == Some(WaitLimit::Terminable)
            }
            action => action == Action::Op(Op::Task(TaskOp::Dormant)),
        }
    }

    /// What an operand names.
    pub fn word<T: FromStr>(&self, operand: Value) -> Option<T> {
        self.heap.as_atom(operand)?.parse().ok()
    }

    fn blame_of(&self, frames: &[Frame]) -> Option<Site> {
        frames.iter().map(|frame| frame.site).find(|site| {
            let traits = self.program.function(site.function).traits;
            !traits.library || traits.detached
        })
    }

    /// Every way in which the process can go on. The facts of a successor are only those that
    /// concern the process.
    pub fn step(
        &mut self,
        local: LocalId,
        input: Input,
        supply: Supply,
        state: &State,
    ) -> Rc<Stepped> {
        let (facts, memory) = (&state.facts, state.core.memory);
        let pid = self.pid(supply.owner);
        let mut leaves = Vec::new();
        let facts = if facts.is_empty() {
            Facts::default()
        } else {
            leaves.extend(&self.traits(local).leaves);
            leaves.extend(self.heap.leaves(memory));
            leaves.push(pid);
            if let Input::Result(value) | Input::Message(value) = input {
                leaves.extend(self.heap.leaves(value));
            }
            leaves.sort_unstable();
            facts.restricted(&self.heap, &leaves)
        };
        let mut key = StepKey {
            memory: None,
            local,
            input,
            supply,
            facts,
        };
        if let Some(known) = self.steps.get(&key) {
            return self.repeat(known.clone());
        }
        key.memory = Some(memory);
        if let Some(known) = (self.memory.accesses > 0)
            .then(|| self.steps.get(&key))
            .flatten()
        {
            return self.repeat(known.clone());
        }
        self.begin(supply.owner);
        let env = Env {
            dictionary: self.local(local).dictionary,
            memory,
            facts: key.facts.clone(),
            serial: supply.next,
            ..Env::default()
        };
        let accesses = self.memory.accesses;
        let earlier = self.bound.take();
        let mut stepped = self.resume(local, input, env);
        stepped.bound = self.bound;
        self.bound = earlier.or(stepped.bound);
        if self.memory.accesses == accesses {
            key.memory = None;
            stepped
                .successors
                .iter_mut()
                .for_each(|next| next.memory = None);
        }
        let stepped = Rc::new(stepped);
        // A step that was cut short must not stand for the whole of it in a later search.
        if !self.is_overdrawn() {
            self.steps.insert(key, stepped.clone());
        }
        stepped
    }

    fn repeat(&mut self, stepped: Rc<Stepped>) -> Rc<Stepped> {
        if let Some(bound) = stepped.bound.filter(|_| self.scenario.is_whole_program()) {
            self.hit(bound);
        }
        stepped
    }

    /// A search looks at its budget between moves, and this ends a move that outruns it.
    pub fn is_overdrawn(&self) -> bool {
        self.work / 9 > self.allowance / 8
    }

    fn begin(&mut self, owner: u32) {
        self.owner = owner;
        self.fuel = self.scenario.limits.fuel;
        self.dropped = false;
    }

    /// Pays for one instruction, and for the values that the one before it made.
    fn spend(&mut self, env: &Env) -> bool {
        if self.fuel == 0 || self.is_overdrawn() {
            self.drop_path();
            return false;
        }
        if self.size_in_bytes() > self.scenario.limits.bytes {
            self.dropped = true;
            self.hit(Bound::Memory);
            return false;
        }
        let made = self.heap.size() - std::mem::replace(&mut self.paid_values, self.heap.size());
        self.work += (1 + made / 2 + env.facts.len() / 64) as u64;
        self.fuel -= 1;
        true
    }

    fn drop_path(&mut self) {
        self.dropped = true;
        self.hit(Bound::Computation);
    }

    fn fresh(&mut self, env: &mut Env, origin: Origin) -> Value {
        let mut supply = Supply {
            owner: self.owner,
            next: env.serial,
        };
        env.serial += 1;
        supply.unknown(&mut self.heap, origin)
    }
}
