//! Turns the fixed point of value flow into the graph, leaving out what no process reaches any more.

use std::sync::Arc;

use bumpalo::Bump;
use deadlock_model::{Expr, Instr, Literal, Program, Site, Skeleton, Sketch};
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::shape::{Alt, Shape};
use super::{Effect, Flow};
use crate::{
    ClassId, Context, ContextId, Handler, Limit, Point, PointId, PointKind, Role, Step, SynchGraph,
};

struct Builder<'a, 'f> {
    flow: Flow<'f>,
    graph: SynchGraph<'a>,
    /// From value flow's contexts to the graph's, and back.
    numbers: Vec<Option<ContextId>>,
    originals: Vec<ContextId>,
    messages: FxHashMap<Shape, Arc<Sketch>>,
    /// For the contexts that guess a callee, the positions of those calls.
    guesses: FxHashMap<ContextId, ThinVec<usize>>,
}

pub(crate) fn graph(program: &Program) -> SynchGraph<'_> {
    let skeleton = Skeleton::of(program);
    let mut graph = points(program, &skeleton);
    graph.link_points();
    graph.mark_early_points();
    graph.mark_late_points();
    for class in Vec::from_iter(graph.class_ids()) {
        graph.classes[class.0 as usize].is_acknowledged = graph.is_acknowledged(class);
    }
    graph.skeleton = Some(skeleton);
    graph
}

/// All of the graph that needs the shapes of value flow, which are dropped at its end.
fn points<'a>(program: &'a Program, skeleton: &Skeleton) -> SynchGraph<'a> {
    let arena = Bump::new();
    let mut flow = Flow::run(program, skeleton, &arena);
    let unresolved = flow.dynamic_calls.iter().filter(|call| !call.1);
    let mut unknown_callees: Vec<Site> = unresolved.map(|call| *call.0).collect();
    unknown_callees.sort_unstable();
    let graph = SynchGraph {
        program,
        skeleton: None,
        unknown_callees,
        widenings: flow.widenings,
        evaluations: flow.evaluations,
        classes: std::mem::take(&mut flow.classes),
        contexts: Vec::with_capacity(flow.contexts.len()),
        points: Vec::new(),
        called: Vec::from_iter(program.function_ids().map(|id| skeleton.is_called(id))),
    };
    let mut builder = Builder {
        numbers: vec![None; flow.contexts.len()],
        flow,
        graph,
        originals: Vec::new(),
        messages: FxHashMap::default(),
        guesses: FxHashMap::default(),
    };
    builder.collect();
    let Builder {
        flow,
        mut graph,
        guesses,
        ..
    } = builder;
    let entries = Vec::from_iter(
        graph
            .classes
            .iter()
            .flat_map(|class| &class.entries)
            .copied(),
    );
    let certain_callees = |id| {
        let guessed = guesses.get(&id).map_or(&[][..], |positions| positions);
        let callees = graph.context(id).callees().enumerate();
        callees
            .filter_map(move |(position, callee)| (!guessed.contains(&position)).then_some(callee))
    };
    for id in Vec::from_iter(crate::graph::breadth_first(entries, certain_callees)) {
        graph.contexts[id.0 as usize].is_guess = false;
    }
    for &(class, name) in &flow.names {
        graph.classes[class.0 as usize]
            .outline
            .names
            .push(flow.sketch(name));
    }
    for (class, entry) in flow.dictionaries() {
        graph.classes[class.0 as usize]
            .outline
            .dictionary
            .extend(entry);
    }
    graph.mark_lost_targets();
    graph.narrow_targets(&flow.tags);
    graph
}

impl SynchGraph<'_> {
    fn is_server_loop(&self, id: ContextId) -> bool {
        let function = self.program.function(self.context(id).function);
        function.traits.server_loop
    }

    fn mark_early_points(&mut self) {
        let entries = self.classes.iter().flat_map(|class| &class.entries);
        let is_early = |id: &ContextId| !self.is_server_loop(*id);
        let early = crate::graph::breadth_first(entries.copied().filter(is_early), |id| {
            self.context(id).callees().filter(is_early)
        });
        for id in Vec::from_iter(early.flat_map(|id| self.context(id).points.clone())) {
            self.points[id.0 as usize].is_early = true;
        }
    }

    fn is_acknowledged(&self, class: ClassId) -> bool {
        let points = || self.points_of(class).map(|pair| pair.1);
        let early = || points().filter(|point| point.is_early);
        let is_greeting =
            |point: &&Point| point.kind == PointKind::Reply && point.targets == [class];
        // A callback that enters a main loop itself does not return to the code that acknowledges.
        let loops = points()
            .filter(|point| point.kind == PointKind::Serve)
            .map(|point| point.context);
        early().any(|point| is_greeting(&point))
            && early()
                .filter(is_greeting)
                .all(|point| point.blame.is_none())
            && early().all(|point| point.kind != PointKind::Idle)
            && self.callers_of(loops).all(|id| self.is_in_library(id))
    }

    /// A process says that it is ready with the first reply that it sends.
    fn mark_late_points(&mut self) {
        let is_greeting = |point: &&Point| point.kind == PointKind::Reply && point.is_early;
        let greetings = self.points.iter().filter(is_greeting);
        let greetings: Vec<Step> = greetings
            .map(|point| (point.context, point.label))
            .collect();
        let mut late_points = Vec::new();
        let mut late = Vec::from_iter(self.context_ids().filter(|id| self.is_server_loop(*id)));
        for (id, label) in self.route(&greetings) {
            let context = self.context(id);
            let function = self.program.function(context.function);
            let is_after = function.reachable_from(&function.successors(label));
            let calls = context
                .calls
                .iter()
                .filter(|call| is_after[call.0 as usize]);
            late.extend(calls.map(|call| call.1));
            let points = context.points.iter().copied();
            late_points.extend(points.filter(|point| is_after[self.point(*point).label as usize]));
        }
        late_points.extend(
            self.callees_of(late)
                .flat_map(|id| &self.context(id).points),
        );
        for id in late_points {
            self.points[id.0 as usize].is_late = true;
        }
    }
}

impl Builder<'_, '_> {
    fn number(&mut self, original: ContextId) -> ContextId {
        if let Some(id) = self.numbers[original.0 as usize] {
            return id;
        }
        let id = ContextId(self.originals.len() as u32);
        self.numbers[original.0 as usize] = Some(id);
        self.originals.push(original);
        let context = &self.flow.contexts[original.0 as usize];
        let function = self.graph.program.function(context.setting.function);
        let (setting, args) = (context.setting, context.args.clone());
        let keeps_handle = function.traits.server_loop
            && args
                .iter()
                .any(|arg| self.flow.shapes.summary(*arg).has_request);
        let args = args.iter().filter(|_| function.traits.api);
        let args = args.map(|arg| self.constant(*arg)).collect();
        let trace = self.flow.contexts[original.0 as usize].trace.as_ref();
        let trace = trace.expect("only code of a class is called or handles a message");
        let tagged = |&(label, value): &(_, Shape)| {
            let alts = self
                .flow
                .shapes
                .alts(value)
                .iter()
                .filter(|_| trace.tracks_reply);
            (
                label,
                alts.filter_map(Alt::tag)
                    .map(|tag| self.flow.shapes.name(tag))
                    .collect(),
            )
        };
        self.graph.contexts.push(Context {
            args,
            trigger: setting.trigger.map(|tag| self.flow.shapes.name(tag)),
            reached: trace.reached.clone(),
            returns: trace.returns.iter().map(tagged).collect(),
            tracks_reply: trace.tracks_reply,
            replies_to: trace.replies_to[..].into(),
            keeps_handle,
            is_guess: true,
            ..Context::new(setting.function, setting.class.unwrap_or(ClassId::CLIENT))
        });
        id
    }

    fn constant(&self, shape: Shape) -> Expr {
        let all = |parts: &[Shape]| {
            parts
                .iter()
                .map(|part| self.constant(*part))
                .collect::<Vec<_>>()
        };
        match self.flow.shapes.alts(shape) {
            [Alt::Atom(atom)] => Expr::Literal(Literal::Atom(self.flow.shapes.name(*atom))),
            [Alt::Nil] => Expr::Literal(Literal::Nil),
            [Alt::Tuple(_, parts)] => Expr::Tuple(all(parts).into()),
            [Alt::Exact(items)] => Expr::List(all(&[&items[..], &[Shape::NIL]].concat()).into()),
            _ => Expr::Unknown,
        }
    }

    fn collect(&mut self) {
        let mut entries: Vec<Vec<ContextId>> = self
            .graph
            .classes
            .iter_mut()
            .map(|class| std::mem::take(&mut class.entries))
            .collect();
        let mut open = |builder: &mut Self, class: usize| {
            for original in std::mem::take(&mut entries[class]) {
                let id = builder.number(original);
                builder.graph.contexts[id.0 as usize].is_entry = true;
                builder.graph.classes[class].entries.push(id);
            }
        };
        for class in 0..self.graph.classes.len() {
            if !matches!(self.graph.classes[class].role, Role::Spawned(_)) {
                open(self, class);
            }
        }
        let mut next = 0;
        while let Some(&original) = self.originals.get(next) {
            let id = ContextId(next as u32);
            next += 1;
            let context = &mut self.flow.contexts[original.0 as usize];
            let trace = *context.trace.take().unwrap_or_default();
            let blame = context.setting.blame;
            if !trace.guesses.is_empty() {
                self.guesses.insert(id, trace.guesses);
            }
            for (label, callee) in trace.calls {
                let callee = self.number(callee);
                let (caller, called) = (
                    self.graph.context(id).function,
                    self.graph.context(callee).function,
                );
                self.graph.called[called.0 as usize] |= caller != called;
                self.graph.contexts[callee.0 as usize]
                    .callers
                    .push((id, label));
                self.graph.contexts[id.0 as usize]
                    .calls
                    .push((label, callee));
            }
            for (label, callee, takes_request) in trace.handlers {
                let (context, class) = (self.number(callee), self.graph.context(id).class);
                let handler = Handler {
                    trigger: self.graph.context(context).trigger,
                    takes_request,
                    context,
                    call: (id, label),
                };
                self.graph.classes[class.0 as usize].handlers.push(handler);
            }
            for effect in trace.effects {
                let point = self.point(id, blame, &effect);
                if point.kind == PointKind::Spawn {
                    point
                        .targets
                        .iter()
                        .for_each(|class| open(self, class.0 as usize));
                }
                self.outline_point(
                    &point,
                    effect.message,
                    trace.swallows.contains(&effect.label),
                );
                self.graph.points.push(point);
            }
            let context = self.graph.context(id);
            let is_receive = |instr: &Instr| matches!(instr, Instr::Receive(_));
            let code = &self.graph.program.function(context.function).code;
            let is_start = context.is_entry || code.iter().any(is_receive);
            let class =
                &mut self.graph.classes[self.graph.contexts[id.0 as usize].class.0 as usize];
            class.remote.extend(trace.remote);
            if is_start && class.site().is_some() {
                let args = self.flow.contexts[original.0 as usize].args.iter();
                class
                    .outline
                    .arguments
                    .push((id, args.map(|shape| self.flow.sketch(*shape)).collect()));
            }
        }
    }

    /// For the point that comes next.
    fn outline_point(&mut self, point: &Point, message: Shape, swallows: bool) {
        let id = PointId(self.graph.points.len() as u32);
        let class = &mut self.graph.classes[point.class.0 as usize];
        class.swallowing.extend(swallows.then_some(id));
        let is_sent = point.kind.is_request() || point.kind == PointKind::Send;
        if (is_sent && !point.targets.is_empty()) || point.kind == PointKind::Watch {
            let sketch = self.messages.entry(message);
            let sketch = sketch.or_insert_with(|| Arc::new(self.flow.sketch(message)));
            class.outline.messages.push((id, sketch.clone()));
        }
    }

    fn point(&mut self, id: ContextId, blame: Option<Site>, effect: &Effect) -> Point {
        let context = self.graph.context(id);
        let site = Site {
            function: context.function,
            label: effect.label,
        };
        let traits = self.graph.program.function(site.function).traits;
        let mut tags = Vec::new();
        let mut is_open = self.flow.shapes.has_blob(effect.message);
        if let Instr::Receive(receive) = self.graph.program.instr(site) {
            tags.extend(
                receive
                    .clauses
                    .iter()
                    .filter_map(|clause| clause.patterns[0].tag()),
            );
            is_open = effect.message != Shape::NONE;
        } else {
            self.flow.tags_of(effect.message, &mut tags);
        }
        tags.sort_unstable();
        tags.dedup();
        Point {
            class: context.class,
            context: id,
            label: effect.label,
            blame: if traits.library && !traits.detached {
                blame
            } else {
                Some(site)
            },
            kind: effect.kind,
            targets: self.flow.classes_on_surface(effect.target),
            tags,
            is_open,
            is_early: false,
            is_late: false,
            has_unknown_content: self.flow.has_unknown_content(effect.message),
            limit: match effect.kind {
                PointKind::Poll => Limit::Poll,
                PointKind::Request { is_timed: true } => Limit::Deadline,
                PointKind::Start | PointKind::Join | PointKind::Receive | PointKind::Idle
                    if effect.message != Shape::NONE =>
                {
                    Limit::Deadline
                }
                _ => Limit::Absent,
            },
            has_other_targets: self.flow.shapes.has_blob(effect.target),
        }
    }
}
