//! Value flow: abstract interpretation of the skeleton from the root of every process, to a fixed point.

mod build;
mod calls;
mod contexts;
mod exprs;
mod mfas;
mod names;
mod operations;
mod patterns;
mod shape;
mod sketches;
mod targets;

use std::collections::BinaryHeap;

use bumpalo::Bump;
use deadlock_model::{
    Callee, Expr, FunctionId, Influence, Instr, Interner, Label, ModuleId, Name, Program, Site,
    Skeleton, Var,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::graph::Labels;
use crate::{Class, ClassId, ContextId, PointKind, Role};
pub(crate) use build::graph;
use names::Tags;
use shape::{Alt, Atom, ClosureId, Shape, Shapes};

const MAX_DEPTH: u8 = 7;
/// What one change of a value counts for. A value whose count is full stays as it is.
const GROWTH: u8 = 16;
const MAX_SIZE: u16 = 300;
/// For a mailbox, and for a value that [`Shapes::names_many_modules`].
const MAX_TABLE_SIZE: u16 = 8 * MAX_SIZE;
/// From these counts on, a value is cut to these depths.
const WIDENING: [(u8, u8); 2] = [(10 * GROWTH, 2), (6 * GROWTH, 5)];

/// The closures of one function, each with a hash of what tells it from the others.
type ClosureVariants = Vec<(u64, ClosureId)>;

/// A function under the circumstances that value flow tells apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    pub function: FunctionId,
    /// `None` for code that does the same in every process.
    pub class: Option<ClassId>,
    /// For library code, the nearest caller in user code.
    pub blame: Option<Site>,
    /// The tag of the message that it handles.
    pub trigger: Option<Atom>,
}

pub struct Context {
    pub setting: Setting,
    pub args: SmallVec<[Shape; 4]>,
    /// Only code that runs as a class gets into the graph, so no other keeps one.
    pub trace: Option<Box<Trace>>,
    result: Cell,
    growth: u8,
    /// How many calls that cannot synchronize lie between it and one that can.
    distance: u8,
    is_queued: bool,
    is_running: bool,
}

/// What the latest evaluation of a context found. Most of its lists are empty in most contexts.
#[derive(Default)]
pub struct Trace {
    pub calls: ThinVec<(Label, ContextId)>,
    /// The positions of those calls whose callee is only plausible.
    pub guesses: ThinVec<usize>,
    pub effects: ThinVec<Effect>,
    /// The calls that handle a server's message, each with whether that is a request.
    pub handlers: ThinVec<(Label, ContextId, bool)>,
    pub reached: Labels,
    pub returns: SmallVec<[(Label, Shape); 2]>,
    /// In a handler, the instructions that pass the address for the reply on.
    pub replies_to: ThinVec<Label>,
    pub tracks_reply: bool,
    /// The receives that can take a request and forget who has asked.
    pub swallows: ThinVec<Label>,
    /// The places in user code that may address another node.
    pub remote: ThinVec<Site>,
}

pub struct Effect {
    pub label: Label,
    pub kind: PointKind,
    pub target: Shape,
    pub message: Shape,
}

/// A value that grows, with the contexts that must run again when it does.
struct Cell {
    value: Shape,
    growth: u8,
    has_changed: bool,
    readers: SmallVec<[ContextId; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Mailbox(ClassId),
    Replies(ClassId),
    /// What a new process says when it is ready.
    Greetings(ClassId),
    /// A store or a process's dictionary, by the shape of its name or its owner alone.
    Store(Shape, Section),
    /// The first and the last atom of a name.
    Name(Option<Atom>, Option<Atom>),
    /// The names `{_, _, {registry, key}}`, by the tag of their key.
    Entry(Atom, Section),
    /// The classes that run a module as their own.
    Home(ModuleId),
    Links(ClassId),
    Capture(u32, u32),
}

/// A store is kept in parts, so that a write reaches only those who read a key like it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    /// The entries whose key is this atom or starts with it, or else is neither.
    Key(Option<Atom>),
    /// Those whose key is a process of this class.
    Owner(ClassId),
    All,
}

struct Closure {
    function: FunctionId,
    /// The callback modules that it has captured.
    modules: Vec<Name>,
}

/// One evaluation of a context.
struct Scope {
    id: ContextId,
    function: FunctionId,
    class: Option<ClassId>,
    blame: Option<Site>,
    label: Label,
    trigger: Option<Atom>,
    vars: SmallVec<[Shape; 32]>,
    reached: Labels,
    /// The contexts whose results it has used.
    consulted: SmallVec<[ContextId; 8]>,
    /// The messages that get to each clause which names no part of them.
    arrivals: Vec<(Label, Shape)>,
    trace: Trace,
}

pub struct Flow<'a> {
    pub program: &'a Program,
    skeleton: &'a Skeleton,
    pub shapes: Shapes<'a>,
    pub contexts: Vec<Context>,
    pub classes: Vec<Class>,
    pub widenings: usize,
    pub evaluations: usize,
    /// Places where a call's target is chosen at run time, and whether any target was found.
    pub dynamic_calls: FxHashMap<Site, bool>,
    variants: FxHashMap<Setting, SmallVec<[(u64, ContextId); 1]>>,
    closures: Vec<Closure>,
    closure_variants: FxHashMap<(FunctionId, Option<Site>), ClosureVariants>,
    class_ids: FxHashMap<(Site, u32), ClassId>,
    tables: Interner<Option<Site>>,
    cells: FxHashMap<Place, Cell>,
    subscriptions: FxHashSet<(ContextId, Place)>,
    /// Each name that a class registers.
    names: Vec<(ClassId, Shape)>,
    pub tags: Tags,
    /// For each main loop of a server, the variables that hold its message or a part of it.
    message_variables: FxHashMap<FunctionId, Vec<Var>>,
    /// Contexts to evaluate again, callees before their callers.
    queue: BinaryHeap<ContextId>,
    /// Places that have changed. Their readers wait for the next round, to see many changes at once.
    changed: Vec<Place>,
}

impl Cell {
    const fn empty() -> Self {
        Self {
            value: Shape::NONE,
            growth: 0,
            has_changed: false,
            readers: SmallVec::new_const(),
        }
    }
}

impl Trace {
    /// Keeps its memory for the next evaluation.
    fn emptied(mut self) -> Self {
        self.calls.clear();
        self.guesses.clear();
        self.effects.clear();
        self.handlers.clear();
        self.returns.clear();
        self.replies_to.clear();
        self.swallows.clear();
        self.remote.clear();
        self
    }
}

impl Scope {
    fn set(&mut self, var: Var, value: Shape, shapes: &mut Shapes) {
        let slot = &mut self.vars[var.0 as usize];
        *slot = shapes.join(*slot, value);
    }

    fn site(&self) -> Site {
        Site {
            function: self.function,
            label: self.label,
        }
    }
}

impl<'a> Flow<'a> {
    pub fn run(program: &'a Program, skeleton: &'a Skeleton, arena: &'a Bump) -> Self {
        let [mut modules, functions] = mfas::handed_over(program, skeleton);
        let implementers = program
            .modules
            .iter()
            .filter(|module| !module.implements.is_empty());
        modules.extend(implementers.map(|module| module.name));
        let instructions = program
            .functions
            .iter()
            .map(|function| function.code.len())
            .sum();
        let mut flow = Self {
            program,
            skeleton,
            shapes: Shapes::new(arena, modules, functions, 4 * instructions),
            // Room that is never written costs nothing, while each growth would leave a copy behind.
            contexts: Vec::with_capacity(instructions),
            classes: vec![Class::new(Role::Client)],
            widenings: 0,
            evaluations: 0,
            dynamic_calls: FxHashMap::default(),
            variants: FxHashMap::default(),
            closures: Vec::new(),
            closure_variants: FxHashMap::default(),
            class_ids: FxHashMap::default(),
            tables: Interner::default(),
            cells: FxHashMap::default(),
            subscriptions: FxHashSet::default(),
            names: Vec::new(),
            tags: Tags::new(program),
            message_variables: FxHashMap::default(),
            queue: BinaryHeap::new(),
            changed: Vec::new(),
        };
        program
            .function_ids()
            .for_each(|id| flow.open_to_clients(id));
        while let Some(id) = flow.next() {
            flow.evaluate(id, None);
        }
        let traces = flow
            .contexts
            .iter_mut()
            .flat_map(|context| &mut context.trace);
        for effect in traces.flat_map(|trace| &mut trace.effects) {
            effect.target = flow.shapes.surfaced(effect.target);
        }
        // The graph is built beside the result, in the memory of what only the iteration needed.
        (flow.variants, flow.subscriptions) = Default::default();
        (flow.cells).retain(|place, _| matches!(place, Place::Capture(..) | Place::Store(..)));
        flow.shapes.freeze();
        flow
    }

    fn open_to_clients(&mut self, id: FunctionId) {
        let function = self.program.function(id);
        let level = self.skeleton.effects(id).influence;
        if !function.traits.api || function.traits.library || level < Influence::Synchronizes {
            return;
        }
        let mut class = ClassId::CLIENT;
        if function.arity == 0 && level == Influence::Spawns && !self.skeleton.is_called(id) {
            class = ClassId(self.classes.len() as u32);
            self.classes.push(Class::new(Role::Root(id)));
        }
        let setting = Setting {
            function: id,
            class: Some(class),
            blame: None,
            trigger: None,
        };
        let context = self.enter(setting, &vec![Shape::ANY; function.arity as usize], 0, None);
        self.classes[class.0 as usize].entries.push(context);
    }

    fn next(&mut self) -> Option<ContextId> {
        loop {
            match self.queue.pop() {
                Some(id) if self.contexts[id.0 as usize].is_queued => return Some(id),
                Some(_) => {}
                None if self.changed.is_empty() => return None,
                None => {
                    for place in std::mem::take(&mut self.changed) {
                        let cell = self.cells.get_mut(&place).expect("the place was written");
                        cell.has_changed = false;
                        cell.readers
                            .clone()
                            .into_iter()
                            .for_each(|reader| self.enqueue(reader));
                    }
                }
            }
        }
    }

    fn enqueue(&mut self, id: ContextId) {
        if !std::mem::replace(&mut self.contexts[id.0 as usize].is_queued, true) {
            self.queue.push(id);
        }
    }

    /// `old` with `more` joined in, coarser the more it has grown, and what this growth counts for.
    fn grown(&mut self, old: Shape, more: Shape, growth: u8, patience: u8) -> Option<(Shape, u8)> {
        let mut joined = self.shapes.join(old, more);
        if joined == old || growth == u8::MAX {
            return None;
        }
        let is_mail = self.shapes.alts(joined).contains(&Alt::MAIL);
        let has_news = self.shapes.gains_resource(old, joined);
        if !has_news && growth >= patience && !is_mail {
            joined = self.shapes.opened(old, joined);
        }
        let stage = WIDENING.iter().find(|stage| growth >= stage.0 && !is_mail);
        let trimmed = self.shapes.trim(
            joined,
            stage.map_or(MAX_DEPTH, |stage| stage.1),
            if is_mail {
                MAX_TABLE_SIZE
            } else {
                self.max_size(joined)
            },
        );
        self.widenings += usize::from(trimmed != joined);
        (trimmed != old).then_some((trimmed, if is_mail { 4 } else { GROWTH }))
    }

    fn max_size(&self, value: Shape) -> u16 {
        let is_large = (MAX_SIZE + 1..=MAX_TABLE_SIZE).contains(&self.shapes.summary(value).size);
        match is_large && self.shapes.names_many_modules(value) {
            true => MAX_TABLE_SIZE,
            false => MAX_SIZE,
        }
    }

    /// The count from which a change that brings no new resource makes a value a blob.
    fn patience(&self, id: ContextId) -> u8 {
        let function = self
            .program
            .function(self.contexts[id.0 as usize].setting.function);
        if function.traits.library {
            3 * GROWTH
        } else {
            GROWTH
        }
    }

    fn read(&mut self, place: Place, scope: &Scope) -> Shape {
        let cell = self.cells.entry(place).or_insert(Cell::empty());
        if self.subscriptions.insert((scope.id, place)) {
            cell.readers.push(scope.id);
        }
        cell.value
    }

    fn write(&mut self, place: Place, more: Shape) {
        let cell = self.cells.entry(place).or_insert(Cell::empty());
        let (old, growth) = (cell.value, cell.growth);
        if let Some((value, cost)) = self.grown(old, more, growth, 2 * GROWTH) {
            let cell = self.cells.get_mut(&place).expect("the cell was just made");
            cell.value = value;
            if !cell.readers.is_empty() && !std::mem::replace(&mut cell.has_changed, true) {
                cell.growth = growth.saturating_add(cost);
                self.changed.push(place);
            }
        }
    }

    fn evaluate(&mut self, id: ContextId, asker: Option<ContextId>) {
        let context = &mut self.contexts[id.0 as usize];
        (context.is_queued, context.is_running) = (false, true);
        self.evaluations += 1;
        let Setting {
            function: function_id,
            class,
            blame,
            trigger,
        } = context.setting;
        let function = self.program.function(function_id);
        let mut scope = Scope {
            id,
            function: function_id,
            class,
            blame,
            label: 0,
            trigger,
            vars: context.args[..].into(),
            reached: Labels::new(function),
            consulted: SmallVec::new(),
            arrivals: Vec::new(),
            trace: (context.trace.as_deref_mut())
                .map_or_else(Trace::default, |trace| std::mem::take(trace).emptied()),
        };
        let has_address = || {
            scope
                .vars
                .iter()
                .any(|shape| self.shapes.is_reply_address(*shape))
        };
        scope.trace.tracks_reply = trigger.is_some() || (class.is_some() && has_address());
        scope.vars.resize(function.vars as usize, Shape::NONE);
        scope.reached.insert(0);
        // A jump back marks a label that this pass does not get to.
        let (mut executed, mut result) = (Labels::new(function), Shape::NONE);
        for (label, instr) in (0..).zip(&function.code) {
            if !scope.reached.contains(label) {
                continue;
            }
            scope.label = label;
            executed.insert(label);
            let landing = self.skeleton.landing(scope.site());
            if landing != label {
                scope.reached.insert(landing);
                continue;
            }
            if !function.traits.library || function.traits.detached {
                scope.blame = Some(scope.site());
            }
            if scope.trace.tracks_reply
                && !function.traits.library
                && self.passes_reply_address(instr, &scope)
            {
                scope.trace.replies_to.push(label);
            }
            self.reach_handler(&mut scope);
            match (self.execute(instr, &mut scope), instr.result()) {
                (Shape::NONE, _) => {}
                (value, Some(var)) => {
                    scope.set(var, value, &mut self.shapes);
                    scope.reached.insert(label + 1);
                }
                (value, None) => {
                    scope.trace.returns.push((label, value));
                    result = self.shapes.join(result, value);
                }
            }
        }
        let context = &mut self.contexts[id.0 as usize];
        if let Some(trace) = &mut context.trace {
            **trace = Trace {
                reached: executed,
                ..scope.trace
            };
        }
        context.is_running = false;
        let (old, growth) = (context.result.value, context.result.growth);
        if let Some((value, cost)) = self.grown(old, result, growth, self.patience(id) + GROWTH) {
            let cell = &mut self.contexts[id.0 as usize].result;
            (cell.value, cell.growth) = (value, growth.saturating_add(cost));
            // The caller that is waiting for this result reads it next, unless it has used the old one.
            for reader in cell
                .readers
                .clone()
                .into_iter()
                .filter(|reader| Some(*reader) != asker)
            {
                self.enqueue(reader);
            }
        }
    }

    fn passes_reply_address(&self, instr: &Instr, scope: &Scope) -> bool {
        let mut passes = false;
        let mut note = |expr: &Expr| {
            passes |= matches!(expr, Expr::Var(var) if self.shapes.is_reply_address(scope.vars[var.0 as usize]));
        };
        match instr {
            Instr::Switch(_) => {}
            Instr::Call { callee, args, .. } if let Callee::Direct(id) = **callee => {
                let needs = self.skeleton.effects(id).needs;
                let needed = args.iter().enumerate().filter(|pair| needs.has(pair.0));
                needed.for_each(|pair| pair.1.walk(&mut note));
            }
            _ => instr.walk_operands(&mut note),
        }
        passes
    }

    /// Exceptions are not followed: every handler may catch anything. Library code that takes a
    /// throw for a result is left out, since that would make every callback's result unknown.
    fn reach_handler(&mut self, scope: &mut Scope) {
        let function = self.program.function(scope.function);
        let Some(handler) = function
            .handler_at(scope.label)
            .filter(|h| !scope.reached.contains(h.target))
        else {
            return;
        };
        scope.reached.insert(handler.target);
        let classes = self.program.policies.exception_classes;
        for class in classes
            .iter()
            .flat_map(|exception_classes| exception_classes.caught(function.traits.library))
        {
            let exception = self.shapes.tagged(class, Shape::ANY);
            scope.set(handler.exception, exception, &mut self.shapes);
        }
    }

    /// The instruction's result, or the function's if it returns.
    fn execute(&mut self, instr: &Instr, scope: &mut Scope) -> Shape {
        match instr {
            Instr::Assign(_, expr) | Instr::Return(expr) => return self.eval(expr, scope),
            Instr::Call { callee, args, .. } => return self.call(callee, args, scope),
            Instr::Op { op, args, .. } => {
                let operands = self.eval_all(args, scope);
                if !operands.contains(&Shape::NONE) {
                    return self.operate(*op, &operands, scope);
                }
            }
            Instr::Raise(_) => {}
            Instr::Jump(target) => scope.reached.insert(*target),
            Instr::Switch(switch) => {
                let subjects = self.eval_all(&switch.subjects, scope);
                if self.select(&switch.clauses, subjects, scope) {
                    scope.reached.insert(switch.otherwise);
                }
            }
            Instr::Receive(receive) => self.receive(receive, scope),
        }
        Shape::NONE
    }

    /// The classes of the processes that a value may be.
    pub fn classes_in(&mut self, shape: Shape) -> Vec<ClassId> {
        let shape = self.shapes.surfaced(shape);
        self.classes_on_surface(shape)
    }

    fn classes_on_surface(&self, shape: Shape) -> Vec<ClassId> {
        let class = |alt: &Alt| match alt {
            Alt::Process(class) => Some(*class),
            _ => None,
        };
        self.shapes.alts(shape).iter().filter_map(class).collect()
    }
}
