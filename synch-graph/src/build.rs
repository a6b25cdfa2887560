//! Turns the fixed point of value flow into the graph, leaving out what no process reaches any more.

use deadlock_model::{Expr, Instr, Literal, Program, Site};
use rustc_hash::FxHashMap;

use crate::flow::shape::{Alt, Shape};
use crate::flow::{Effect, Flow, tag_of};
use crate::{ClassId, Context, ContextId, Limit, Point, PointId, PointKind, Role, SynchGraph};

struct Builder<'a> {
    flow: Flow<'a>,
    graph: SynchGraph<'a>,
    /// From value flow's contexts to the graph's, and back.
    numbers: FxHashMap<ContextId, ContextId>,
    originals: Vec<ContextId>,
}

impl<'a> SynchGraph<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self::build(program, program.functions.len())
    }

    /// For a part of a large project, whose processes are followed as far as in the largest program.
    pub fn of_part(program: &'a Program) -> Self {
        Self::build(program, usize::MAX)
    }

    fn build(program: &'a Program, functions: usize) -> Self {
        if !program.systems.is_empty() {
            let mut graph = crate::systems::graph(program);
            graph.link_points();
            return graph;
        }
        let mut flow = Flow::run(program, functions);
        let mut unknown_callees: Vec<Site> = flow
            .dynamic_calls
            .iter()
            .filter(|call| !call.1)
            .map(|call| *call.0)
            .collect();
        unknown_callees.sort_unstable();
        let graph = Self {
            program,
            unknown_callees,
            widenings: flow.widenings,
            evaluations: flow.evaluations(),
            classes: std::mem::take(&mut flow.classes),
            contexts: Vec::new(),
            points: Vec::new(),
            called: program
                .function_ids()
                .map(|id| flow.influences.is_called(id))
                .collect(),
        };
        let mut builder = Builder {
            flow,
            graph,
            numbers: FxHashMap::default(),
            originals: Vec::new(),
        };
        builder.collect();
        let mut graph = builder.graph;
        graph.narrow_targets(&builder.flow.tags);
        graph.link_points();
        graph.mark_early_points();
        graph
    }

    fn link_points(&mut self) {
        for (id, point) in (0..).map(PointId).zip(&mut self.points) {
            point
                .targets
                .retain(|class| !self.classes[class.0 as usize].entries.is_empty());
            self.classes[point.class.0 as usize].points.push(id);
            self.contexts[point.context.0 as usize].points.push(id);
            for target in &point.targets {
                self.classes[target.0 as usize].incoming.push(id);
            }
        }
    }

    fn mark_early_points(&mut self) {
        let mut seen = vec![false; self.contexts.len()];
        let mut open: Vec<ContextId> = self
            .classes
            .iter()
            .flat_map(|class| &class.entries)
            .copied()
            .collect();
        while let Some(id) = open.pop() {
            let context = &self.contexts[id.0 as usize];
            if std::mem::replace(&mut seen[id.0 as usize], true)
                || self.program.function(context.function).traits.server_loop
            {
                continue;
            }
            open.extend(&context.callees);
            for point in &context.points {
                self.points[point.0 as usize].is_early = true;
            }
        }
    }
}

impl Builder<'_> {
    fn number(&mut self, original: ContextId) -> ContextId {
        if let Some(id) = self.numbers.get(&original) {
            return *id;
        }
        let id = ContextId(self.originals.len() as u32);
        self.numbers.insert(original, id);
        self.originals.push(original);
        let context = &self.flow.contexts[original.0 as usize];
        let function = self.graph.program.function(context.setting.function);
        let (setting, args) = (context.setting, context.args.clone());
        let keeps_handle = function.traits.server_loop
            && args.iter().any(|arg| {
                let resources = self.flow.shapes.resources(*arg);
                self.flow
                    .shapes
                    .alts(resources)
                    .iter()
                    .any(|alt| matches!(alt, Alt::Handle(Some(_))))
            });
        self.graph.contexts.push(Context {
            function: setting.function,
            class: setting.class.unwrap_or(ClassId::CLIENT),
            args: args
                .iter()
                .filter(|_| function.traits.api)
                .map(|arg| self.constant(*arg))
                .collect(),
            callers: Vec::new(),
            callees: Vec::new(),
            points: Vec::new(),
            keeps_handle,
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
            let (calls, effects) = (
                std::mem::take(&mut context.calls),
                std::mem::take(&mut context.effects),
            );
            let blame = context.setting.blame;
            for (label, callee) in calls {
                let callee = self.number(callee);
                let (caller, called) = (
                    self.graph.context(id).function,
                    self.graph.context(callee).function,
                );
                self.graph.called[called.0 as usize] |= caller != called;
                self.graph.contexts[callee.0 as usize]
                    .callers
                    .push((id, label));
                self.graph.contexts[id.0 as usize].callees.push(callee);
            }
            for effect in effects {
                let point = self.point(id, blame, &effect);
                if point.kind == PointKind::Spawn {
                    point
                        .targets
                        .iter()
                        .for_each(|class| open(self, class.0 as usize));
                }
                self.graph.points.push(point);
            }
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
                    .filter_map(|clause| tag_of(&clause.patterns[0])),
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
            targets: self.flow.classes_in(effect.target),
            tags,
            is_open,
            is_early: false,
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
