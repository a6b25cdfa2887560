//! The classes of process, their synchronization points, and the edges between those.

mod enablers;
mod groups;
mod guards;
mod handlers;
mod labels;
mod paths;
mod replies;
mod ways;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use deadlock_model::{
    Expr, FunctionId, Influence, Instr, Label, ModuleId, Name, Op, Program, Site, Skeleton, Sketch,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

pub use handlers::{Handler, Step};
pub(crate) use labels::Labels;
pub(crate) use paths::breadth_first;
pub use replies::Answer;
pub use ways::Way;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub(crate) u32);

impl ClassId {
    /// All outside callers.
    pub const CLIENT: Self = Self(0);
}

/// A function as one class runs it, on arguments of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContextId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PointId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Client,
    /// The caller of an export that has no arguments, starts processes, and that nothing calls.
    Root(FunctionId),
    Spawned(Site),
}

/// The processes that start at one place with the same code.
#[derive(Debug)]
pub struct Class {
    pub role: Role,
    /// An index into the systems of a program that declares them.
    pub system: Option<usize>,
    /// A compound name counts by its last atom.
    pub names: Vec<Name>,
    pub has_computed_name: bool,
    pub traps: bool,
    /// Its calls that value flow could not follow, each by the nearest place in user code.
    pub(crate) lost_calls: BTreeSet<Option<Site>>,
    /// It runs scanned code whose effects say so.
    pub(crate) strays: bool,
    /// Nothing but the library ends its start, and does so before it idles.
    pub(crate) is_acknowledged: bool,
    /// Each whole name that it may have, by a number. `None` stands for several.
    pub(crate) identities: Vec<Option<u32>>,
    /// The module that starts it, and its callback modules.
    pub homes: Vec<ModuleId>,
    pub points: Vec<PointId>,
    /// The points that have this class among their targets.
    pub incoming: Vec<PointId>,
    pub(crate) entries: Vec<ContextId>,
    pub(crate) handlers: Vec<Handler>,
    /// The dropping steps of each handler that was asked about. Many requests select the same.
    pub(crate) dropping: Mutex<FxHashMap<ContextId, Vec<Step>>>,
    /// The places at which it may address another node.
    pub remote: Vec<Site>,
    /// Its own receives that can take a request and forget who has asked.
    pub swallowing: Vec<PointId>,
    pub outline: Outline,
}

/// What value flow knows of the values of a class.
#[derive(Debug, Default)]
pub struct Outline {
    pub names: Vec<Sketch>,
    /// Keys and values, alternating.
    pub dictionary: Vec<Sketch>,
    /// The arguments and captures of the contexts in which it begins or idles.
    pub(crate) arguments: Vec<(ContextId, Box<[Sketch]>)>,
    /// What its points send to scanned processes, sorted.
    pub(crate) messages: Vec<(PointId, Arc<Sketch>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    Request {
        is_timed: bool,
    },
    /// Waits until a new process says that it is ready.
    Start,
    Join,
    Receive,
    /// A receive that the process comes back to.
    Idle,
    /// The receive of a library server's main loop.
    Serve,
    Poll,
    Send,
    /// Answers a request that was sent to the target.
    Reply,
    Spawn,
    Signal,
    /// Asks for a message when the target ends.
    Watch,
    Locate,
    /// Gives the target a name.
    Register,
    /// Changes names, links or stores.
    Other,
}

/// The timeout of a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The language has no way to give it one.
    Impossible,
    /// It has none, or one that may be infinite.
    Absent,
    Deadline,
    /// Its expiry is part of normal work.
    Poll,
}

/// A node of the synch graph. Its targets are its synch edges, and the calls between contexts its
/// control edges.
#[derive(Debug)]
pub struct Point {
    pub class: ClassId,
    pub context: ContextId,
    pub label: Label,
    /// The nearest place in user code.
    pub blame: Option<Site>,
    pub kind: PointKind,
    pub targets: Vec<ClassId>,
    /// The tags of what it sends or takes. A look-up has the names that it asks for.
    pub tags: Vec<Name>,
    /// What it sends may be anything, or a receive has a deadline.
    pub is_open: bool,
    /// The process can be here before it has taken its first request.
    pub is_early: bool,
    /// It can be here after it has said that it is ready.
    pub(crate) is_late: bool,
    pub limit: Limit,
    /// It may address a process that is not among its targets.
    pub has_other_targets: bool,
    /// What it sends may have a tag that is not among its tags.
    pub(crate) has_unknown_content: bool,
}

#[derive(Debug)]
pub struct Context {
    pub function: FunctionId,
    pub class: ClassId,
    /// For an API function, each argument as far as it is constant. `Expr::Unknown` is the rest.
    pub args: ThinVec<Expr>,
    /// Its process begins here, or a client calls it with unknown arguments.
    pub is_entry: bool,
    /// The tag of the message that it handles, as far as the message is passed on.
    pub trigger: Option<Name>,
    pub callers: SmallVec<[Step; 2]>,
    /// Sorted by label.
    pub calls: SmallVec<[(Label, ContextId); 2]>,
    /// The instructions that it gets to.
    pub(crate) reached: Labels,
    /// Where it returns. In a handler, each place has the tags of its result.
    pub(crate) returns: Box<[(Label, Box<[Name]>)]>,
    /// It handles a message, or is given the address for a reply.
    pub(crate) tracks_reply: bool,
    /// If so, the instructions that pass that address on.
    pub(crate) replies_to: Box<[Label]>,
    pub points: Vec<PointId>,
    /// A library server keeps a reply handle from one request to the next.
    pub keeps_handle: bool,
    /// Its process gets here only through a callee that was guessed.
    pub is_guess: bool,
}

pub struct SynchGraph<'a> {
    pub program: &'a Program,
    /// `None` for a program that declares its systems.
    pub skeleton: Option<Skeleton>,
    /// Places whose callee is chosen at run time, and could not be found.
    pub unknown_callees: Vec<Site>,
    pub widenings: usize,
    /// How many times value flow ran a function, or the graph of declared systems took a step.
    pub evaluations: usize,
    pub(crate) classes: Vec<Class>,
    pub(crate) contexts: Vec<Context>,
    pub(crate) points: Vec<Point>,
    /// For each function, whether scanned code calls it.
    pub(crate) called: Vec<bool>,
}

impl Point {
    /// Whether the process can be held up here in the middle of its work.
    pub fn waits(&self) -> bool {
        matches!(
            self.kind,
            PointKind::Request { .. } | PointKind::Start | PointKind::Join | PointKind::Receive
        )
    }

    /// Whether it gives its targets something to do.
    pub fn addresses(&self) -> bool {
        matches!(
            self.kind,
            PointKind::Send | PointKind::Request { .. } | PointKind::Spawn
        )
    }
}

impl PointKind {
    pub fn is_request(self) -> bool {
        matches!(self, Self::Request { .. })
    }

    /// Whether it is a receive without a poll in user code.
    pub fn is_receive(self) -> bool {
        matches!(self, Self::Receive | Self::Idle)
    }
}

impl Class {
    pub(crate) fn new(role: Role) -> Self {
        Self {
            role,
            system: None,
            names: Vec::new(),
            has_computed_name: false,
            traps: false,
            lost_calls: BTreeSet::new(),
            strays: false,
            is_acknowledged: false,
            identities: Vec::new(),
            homes: Vec::new(),
            points: Vec::new(),
            incoming: Vec::new(),
            entries: Vec::new(),
            handlers: Vec::new(),
            dropping: Mutex::default(),
            remote: Vec::new(),
            swallowing: Vec::new(),
            outline: Outline::default(),
        }
    }

    pub fn site(&self) -> Option<Site> {
        match self.role {
            Role::Spawned(site) => Some(site),
            _ => None,
        }
    }

    pub fn has_one_instance(&self) -> bool {
        matches!(self.role, Role::Root(_)) || (self.names.len() == 1 && !self.has_computed_name)
    }

    /// The one whole name that all its processes have.
    pub(crate) fn identity(&self) -> Option<u32> {
        match self.identities[..] {
            [only] if !self.has_computed_name => only,
            _ => None,
        }
    }

    /// Whether all that it can do between two of its waits is known, and comes to an end.
    pub(crate) fn is_predictable(&self) -> bool {
        self.lost_calls.is_empty() && !self.strays
    }
}

impl Context {
    pub(crate) fn new(function: FunctionId, class: ClassId) -> Self {
        Self {
            function,
            class,
            args: ThinVec::new(),
            is_entry: false,
            trigger: None,
            callers: SmallVec::new(),
            calls: SmallVec::new(),
            reached: Labels::default(),
            returns: Box::default(),
            tracks_reply: false,
            replies_to: Box::default(),
            points: Vec::new(),
            keeps_handle: false,
            is_guess: false,
        }
    }

    pub fn callees(&self) -> impl Iterator<Item = ContextId> {
        self.calls.iter().map(|call| call.1)
    }
}

impl SynchGraph<'_> {
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    pub fn context(&self, id: ContextId) -> &Context {
        &self.contexts[id.0 as usize]
    }

    pub fn is_in_library(&self, id: ContextId) -> bool {
        self.program
            .function(self.context(id).function)
            .traits
            .library
    }

    pub fn point(&self, id: PointId) -> &Point {
        &self.points[id.0 as usize]
    }

    /// The classes that something can start, the clients left out.
    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> {
        (1..self.classes.len() as u32)
            .map(ClassId)
            .filter(|id| !self.class(*id).entries.is_empty())
    }

    pub fn points(&self) -> impl Iterator<Item = (PointId, &Point)> + Clone {
        (0..).map(PointId).zip(&self.points)
    }

    pub fn points_of(&self, class: ClassId) -> impl Iterator<Item = (PointId, &Point)> + Clone {
        self.class(class)
            .points
            .iter()
            .map(|id| (*id, self.point(*id)))
    }

    pub fn points_at(&self, class: ClassId) -> impl Iterator<Item = (PointId, &Point)> + Clone {
        self.class(class)
            .incoming
            .iter()
            .map(|id| (*id, self.point(*id)))
    }

    pub fn context_ids(&self) -> impl Iterator<Item = ContextId> + use<> {
        (0..self.contexts.len() as u32).map(ContextId)
    }

    pub fn site_of(&self, (id, label): Step) -> Site {
        let function = self.context(id).function;
        Site { function, label }
    }

    /// Whether the context gets to the instruction, or might if the skeleton had not dropped it.
    pub fn may_reach(&self, step: Step) -> bool {
        let is_dropped = |skeleton: &Skeleton| skeleton.landing(self.site_of(step)) != step.1;
        self.context(step.0).reached.contains(step.1)
            || self.skeleton.as_ref().is_some_and(is_dropped)
    }

    pub fn may_synchronize(&self, function: FunctionId) -> bool {
        (self.skeleton.as_ref())
            .is_none_or(|skeleton| skeleton.effects(function).influence >= Influence::Synchronizes)
    }

    /// Only for the points of value flow, whose context is their own function.
    pub(crate) fn instr_of(&self, point: &Point) -> &Instr {
        (self.program).instr(self.site_of((point.context, point.label)))
    }

    pub fn is_operation(&self, point: &Point, wanted: Op) -> bool {
        matches!(self.instr_of(point), Instr::Op { op, .. } if *op == wanted)
    }

    /// Where the processes of a spawned class begin.
    pub fn entry_of(&self, class: ClassId) -> ContextId {
        self.class(class).entries[0]
    }

    /// Of a context in which a spawned process begins or idles.
    pub fn arguments(&self, id: ContextId) -> &[Sketch] {
        let mut all = self.class(self.context(id).class).outline.arguments.iter();
        all.find(|pair| pair.0 == id).map_or(&[], |pair| &pair.1)
    }

    pub fn message(&self, id: PointId) -> Option<&Sketch> {
        let all = &self.class(self.point(id).class).outline.messages;
        Some(&all[all.binary_search_by_key(&id, |pair| pair.0).ok()?].1)
    }

    /// Lists each point with its class, its context and its targets.
    pub(crate) fn link_points(&mut self) {
        for (id, point) in (0..).map(PointId).zip(&mut self.points) {
            (point.targets).retain(|class| !self.classes[class.0 as usize].entries.is_empty());
            self.classes[point.class.0 as usize].points.push(id);
            self.contexts[point.context.0 as usize].points.push(id);
            for target in &point.targets {
                self.classes[target.0 as usize].incoming.push(id);
            }
        }
    }

    pub fn is_called(&self, function: FunctionId) -> bool {
        self.called[function.0 as usize]
    }
}
