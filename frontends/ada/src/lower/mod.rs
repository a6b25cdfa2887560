//! Turns what a system can reach into functions of the model, one job at a time.
//!
//! A variable that only its own function names is a variable of the model. Any other is in memory:
//! in a block of its package, or in the frame of its call. A nested function captures the addresses
//! of the frames around it, and an operation of a task or protected type that of its object.

mod aggregates;
mod assignments;
mod attributes;
mod calls;
mod certainty;
mod checks;
mod clients;
mod code;
mod components;
mod constraints;
mod controlled;
mod copies;
mod discard;
mod dispatch;
mod elaboration;
mod entries;
mod expiries;
mod foreign;
mod interfaces;
mod lifetimes;
mod loops;
mod membership;
mod objects;
mod operators;
mod partial;
mod periods;
mod places;
mod predicates;
mod protected;
mod ranges;
mod reach;
mod records;
mod regions;
mod selects;
mod statements;
mod strings;
mod subprograms;
mod suspicions;
mod symbols;
mod systems;
mod tasks;
mod temporaries;
mod time;
mod unfinalized;
mod values;

use deadlock_model::locking::Locking;
use deadlock_model::{
    Expr, Function, FunctionId, Gap, Instr, Interner, MemoryOp, ModuleId, Name, Op, OpenLoop,
    SourceFile, Symbols, System, TaskOp, Traits, Var,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Purpose;
use crate::semantics::{Names, ObjectId, ScopeId, SubId, TypeId};
use crate::syntax::Node;
use crate::units::{UnitId, Units};
use code::{Code, Exit, NIL, atom};
use places::Lvalue;
use suspicions::Suspicions;

pub(crate) struct Lowered {
    pub functions: Vec<Function>,
    pub systems: Vec<System>,
    pub gaps: Vec<Gap>,
    pub symbols: Symbols,
    pub loops: Vec<OpenLoop>,
    pub locking: Locking,
}

/// What one function of the model does. Its position among the jobs is its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Sub(SubId),
    /// A protected subprogram as it is called from outside, with the lock.
    Guarded(SubId),
    /// A call arrives at a protected entry.
    Enter(SubId),
    Barrier(SubId),
    EntryBody(SubId),
    /// Runs the queued calls whose barriers are open.
    Service(TypeId),
    TaskBody(TypeId),
    /// Calls a protected procedure that handles an interrupt, again and again.
    Interrupts(SubId),
    /// Gives an object of a library type its default value.
    Default(TypeId),
    Initialize(TypeId),
    Finalize(TypeId),
    Adjust(TypeId),
    /// For the descendants of this type.
    Dispatch(SubId, TypeId),
    /// Hands a call to an operation of an interface, which may be an entry.
    Submit(SubId, TypeId),
    /// Elaborates an object of a library package.
    Global(ObjectId),
    /// Elaborates the constraints of the declaration that starts here in a library package.
    Constraints(ScopeId, u32),
    /// Finalizes an object of a library package when the program ends.
    Finalization(ObjectId),
    /// Activates the tasks of a library package, and runs its statements.
    PackageBody(ScopeId),
    /// The wait for library tasks after this main program.
    Shutdown(UnitId),
    /// One of the objects that a library's clients share.
    Shared(TypeId, u8),
    /// The first of those objects with two of whatever it has several of, and its end.
    Sample(TypeId),
    Release(TypeId),
    /// A client's call, of an operation of this object if it has one.
    Client(SubId, Option<ObjectId>),
    /// Puts every later hang in doubt.
    Doubt,
    /// Calls other functions in order. It is written last.
    Sequence(usize),
}

/// What the handlers around a place catch.
#[derive(Clone, Copy, Default)]
struct Handlers {
    exist: bool,
    name_constraint_error: bool,
    have_others: bool,
}

/// The function that is being written.
#[derive(Default)]
struct Body<'a> {
    /// The frames that it can reach, and the objects of the types that it is inside.
    frames: Vec<(ScopeId, Lvalue)>,
    own_frame: Option<Var>,
    uses_frame: bool,
    locals: FxHashMap<ObjectId, Lvalue>,
    /// Of the declarative part that is being elaborated.
    events: Vec<elaboration::Event<'a>>,
    kept: FxHashMap<constraints::Kept, Expr>,
    /// The names that code outside this function may use. `None` means all.
    captured: Option<FxHashSet<Name>>,
    result: Option<(Var, TypeId)>,
    returns: Vec<Exit>,
    loops: Vec<(Name, Exit)>,
    labels: Vec<statements::Label>,
    /// The exceptions that are being handled.
    handled: Vec<Var>,
    /// The exceptions of unscanned code that the handlers around this place name.
    expected: Vec<Name>,
    handlers: Handlers,
    open_predicates: u8,
    /// It belongs to the model of a library unit.
    is_in_model: bool,
    /// `None` where no statement will finalize them.
    temporaries: Option<Vec<temporaries::Temporary>>,
    /// The types of the containers that the loops around this place go through.
    iterated: Vec<TypeId>,
    accepted: Vec<entries::Accepted<'a>>,
    /// The target of the assignment that `@` stands for.
    target: Option<Lvalue>,
    /// How often it has looked at what other tasks can change, and done what is more than looking.
    observations: u32,
    effects: u32,
    /// The loops around this place that may be waits, and the number of if and case statements.
    turns: Vec<loops::Turn>,
    branchings: u32,
    /// The targets of the assignments that change nothing that matters.
    idle_targets: Vec<deadlock_model::Span>,
}

struct Lowerer<'a> {
    names: Names<'a>,
    /// `Scan` or `Check`.
    purpose: Purpose,
    is_timed: bool,
    components: components::Components,
    jobs: Interner<Job>,
    functions: Vec<Option<Function>>,
    code: Code,
    body: Body<'a>,
    /// The objects in frames, and whether the frame holds only their address.
    framed: FxHashMap<ObjectId, bool>,
    masters: FxHashSet<ScopeId>,
    /// The tagged types of which an object is made.
    tags: Interner<TypeId>,
    /// For each client's call, the shared objects that it needs.
    shared: FxHashMap<FunctionId, Vec<FunctionId>>,
    suspicions: Suspicions<'a>,
    expiries: expiries::Expiries,
    loops: Vec<OpenLoop>,
    serial: u32,
    /// The words of a claim, in lower case, and the objects and labels that it could have named.
    watched: FxHashSet<Name>,
    declared: Interner<ObjectId>,
    labels: Interner<Name>,
}

/// What a job tells about its function before it writes the code.
struct Header<'a> {
    name: Name,
    at: &'a Node,
    arity: usize,
    /// The scope whose frames it captures.
    around: Option<ScopeId>,
    traits: Traits,
}

impl<'a> Header<'a> {
    /// Of code that the source does not show, and that is blamed on its caller.
    fn hidden(at: &'a Node, arity: usize, around: Option<ScopeId>) -> Self {
        Self {
            name: at.name,
            at,
            arity,
            around,
            traits: Traits {
                library: true,
                ..Traits::default()
            },
        }
    }
}

pub(crate) fn lower<'a>(
    files: &'a [SourceFile],
    units: &'a Units<'a>,
    purpose: Purpose,
    watched: &[Name],
) -> Lowered {
    let mut lowerer = Lowerer {
        names: Names::new(files, units),
        purpose: if purpose == Purpose::Scan {
            purpose
        } else {
            Purpose::Check
        },
        is_timed: purpose == Purpose::TimedCheck,
        components: Default::default(),
        jobs: Interner::default(),
        functions: Vec::new(),
        code: Code::default(),
        body: Body::default(),
        framed: FxHashMap::default(),
        masters: FxHashSet::default(),
        tags: Interner::default(),
        shared: FxHashMap::default(),
        suspicions: Suspicions::default(),
        expiries: Default::default(),
        loops: Vec::new(),
        serial: 0,
        watched: watched
            .iter()
            .map(|name| name.to_lowercase().into())
            .collect(),
        declared: Interner::default(),
        labels: Interner::default(),
    };
    let systems = lowerer.systems();
    lowerer.count_suspicions();
    lowerer.count_expiries();
    let symbols = match watched {
        [] => Symbols::default(),
        _ => lowerer.symbols(),
    };
    for name in units.passed_over() {
        (lowerer.names).gap(
            name,
            "Another unit has this name, and is taken in its place.",
        );
    }
    // The lock skeleton proves nothing, so what it cannot resolve is no gap.
    let mut gaps = std::mem::take(&mut lowerer.names.gaps);
    let locking = match purpose {
        Purpose::Scan => crate::locking::lower(&mut lowerer.names),
        Purpose::Check | Purpose::TimedCheck => Locking::default(),
    };
    gaps.retain(|gap| !files[gap.span.file.0 as usize].built_in);
    let functions = lowerer.functions.into_iter();
    Lowered {
        functions: functions
            .map(|function| function.expect("every job is done"))
            .collect(),
        systems,
        gaps,
        symbols,
        loops: lowerer.loops,
        locking,
    }
}

impl<'a> Lowerer<'a> {
    fn request(&mut self, job: Job) -> FunctionId {
        FunctionId(self.jobs.insert_full(job).0 as u32)
    }

    /// A number that no other place of the program has.
    fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    /// Does the jobs that have been asked for, and those that they ask for.
    fn drain(&mut self) {
        while let Some(&job) = self.jobs.get_index(self.functions.len()) {
            let function = match job {
                Job::Sub(sub) => self.subprogram(sub),
                Job::Guarded(sub) => self.guarded(sub),
                Job::Enter(entry) => self.enter(entry),
                Job::Barrier(entry) => self.barrier(entry),
                Job::EntryBody(entry) => self.entry_body(entry),
                Job::Service(ty) => self.service(ty),
                Job::TaskBody(ty) => self.task_body(ty),
                Job::Interrupts(sub) => self.interrupts(sub),
                Job::Default(ty) => self.default_object(ty),
                Job::Initialize(ty) => self.initializer(ty),
                Job::Finalize(ty) => self.finalizer(ty),
                Job::Adjust(ty) => self.adjuster(ty),
                Job::Global(object) => self.global(object),
                Job::Constraints(scope, start) => self.library_constraints(scope, start),
                Job::Finalization(object) => self.finalization(object),
                Job::PackageBody(package) => self.library_package_body(package),
                Job::Doubt => self.doubt(),
                Job::Shutdown(main) => self.shutdown(main),
                Job::Shared(ty, number) => self.shared_object(ty, number, None),
                Job::Sample(ty) => self.shared_object(ty, 1, Some(2)),
                Job::Release(ty) => self.release(ty),
                Job::Client(sub, object) => self.client_call(sub, object),
                Job::Dispatch(..) | Job::Submit(..) | Job::Sequence(_) => {
                    self.functions.push(None);
                    continue;
                }
            };
            self.functions.push(Some(function));
        }
    }

    /// Writes a function. `write` gets its parameters, and gives its result.
    fn function(
        &mut self,
        header: Header<'a>,
        write: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Function {
        (self.code, self.body) = Default::default();
        self.code.span = header.at.span;
        self.body.captured = Some(FxHashSet::default());
        self.body.is_in_model = self.names.is_built_in(header.at);
        let parameters = (0..header.arity)
            .map(|_| Expr::Var(self.code.var()))
            .collect();
        let frames = header
            .around
            .map(|scope| self.names.frames(scope))
            .unwrap_or_default();
        for scope in &frames {
            let address = Expr::Var(self.code.var());
            self.body.frames.push((*scope, Lvalue::at(address)));
        }
        let frame = self.code.new_var(NIL);
        self.body.own_frame = Some(frame);
        let start = self.code.label();
        let mut result = write(self, parameters);
        if self.body.uses_frame {
            let args = Box::new([atom(format!("{}#{}", header.name, self.serial()))]);
            let op = Op::Memory(MemoryOp::Allocate);
            self.code.replace(
                0,
                Instr::Op {
                    result: frame,
                    op,
                    args,
                },
            );
            result = self.code.fix(result);
            let past = self.code.label();
            let exception = self.code.catch(start, past);
            self.code.op(Op::Memory(MemoryOp::Free), [Expr::Var(frame)]);
            self.code.raise(Expr::Var(exception));
            self.code.place(past);
            self.code.op(Op::Memory(MemoryOp::Free), [Expr::Var(frame)]);
        }
        self.code.emit(Instr::Return(result));
        let assembly = std::mem::take(&mut self.code).finish();
        Function {
            module: ModuleId(header.at.span.file.0),
            name: header.name,
            arity: header.arity as u32,
            captures: frames.len() as u32,
            vars: assembly.vars,
            code: assembly.code,
            spans: assembly.spans,
            handlers: assembly.handlers,
            traits: Traits {
                library: header.traits.library || self.names.is_built_in(header.at),
                qualified: true,
                ..header.traits
            },
        }
    }

    /// Counts a check that the model leaves out, where the program counts on it.
    fn count_expected_check(&mut self) {
        if self.body.handlers.name_constraint_error {
            self.count_unraised();
        }
    }

    fn count_unraised(&mut self) {
        let detail = "Whether it raises what the handler names is not followed.";
        self.names.gap_at(self.code.span, detail);
    }

    /// Counts a construct as a gap, and puts any later hang in doubt.
    fn unmodelled(&mut self, node: &Node, detail: &str) -> Expr {
        if !node.is_damaged {
            self.names.gap(node, detail);
        }
        self.code.task(TaskOp::Unfollowed, []);
        Expr::Unknown
    }
}
