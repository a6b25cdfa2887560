//! The graph of a program that declares its systems. Its operations name their channels, so the
//! synch edges need no value flow. Each system has classes of its own.

mod outline;

use std::ops::Range;

use deadlock_model::{FunctionId, Name, Program, Site, TaskOp, WaitLimit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Class, ClassId, Context, ContextId, Limit, Point, PointKind, Role, SynchGraph};
use outline::{Item, Outlines, is_long_poll};

struct Builder<'a> {
    graph: SynchGraph<'a>,
    outlines: Outlines,
    /// The rest is about the current system.
    system: usize,
    /// By arity.
    closures: FxHashMap<u32, Vec<FunctionId>>,
    created: FxHashMap<(Site, FunctionId), (ClassId, Name)>,
    unvisited: Vec<(ClassId, Vec<FunctionId>)>,
    /// The operation of each point.
    ops: Vec<TaskOp>,
}

pub(crate) fn graph(program: &Program) -> SynchGraph<'_> {
    let mut builder = Builder {
        graph: SynchGraph {
            program,
            skeleton: None,
            unknown_callees: Vec::new(),
            widenings: 0,
            evaluations: 0,
            classes: vec![Class::new(Role::Client)],
            contexts: Vec::new(),
            points: Vec::new(),
            called: Vec::new(),
        },
        outlines: Outlines::of(program),
        system: 0,
        closures: FxHashMap::default(),
        created: FxHashMap::default(),
        unvisited: Vec::new(),
        ops: Vec::new(),
    };
    for (index, system) in program.systems.iter().enumerate() {
        let first_point = builder.graph.points.len();
        builder.system = index;
        builder.created.clear();
        builder.closures.clear();
        for closure in
            (builder.outlines).closures([&[system.start], &system.operations[..]].concat())
        {
            let arity = program.function(closure).arity;
            builder.closures.entry(arity).or_default().push(closure);
        }
        builder.add_class(Role::Root(system.start), vec![system.start]);
        if !system.operations.is_empty() {
            builder.add_class(Role::Client, system.operations.clone());
        }
        while let Some((class, entries)) = builder.unvisited.pop() {
            builder.visit(class, &entries);
        }
        builder.connect(first_point..builder.graph.points.len());
    }
    builder.graph.link_points();
    builder.graph
}

impl Builder<'_> {
    fn add_class(&mut self, role: Role, entries: Vec<FunctionId>) -> ClassId {
        let graph = &mut self.graph;
        let id = ClassId(graph.classes.len() as u32);
        graph.classes.push(Class {
            system: Some(self.system),
            entries: vec![ContextId(graph.contexts.len() as u32)],
            ..Class::new(role)
        });
        graph.contexts.push(Context::new(entries[0], id));
        self.unvisited.push((id, entries));
        id
    }

    /// Adds the points of a class, first those that it can reach during its activation.
    fn visit(&mut self, class: ClassId, entries: &[FunctionId]) {
        let own = entries.iter().flat_map(|function| {
            let items = self.outlines.items(*function).iter();
            items.map(|(label, item)| {
                (
                    Site {
                        function: *function,
                        label: *label,
                    },
                    *item,
                    None,
                )
            })
        });
        let mut early: Vec<(Site, Item, Option<Site>)> = own.collect();
        let activated = early
            .iter()
            .position(|entry| matches!(entry.1, Item::Op(TaskOp::Activated, ..)));
        let late = early.split_off(activated.unwrap_or(early.len()));
        let (mut entered, mut noted) = (FxHashSet::default(), FxHashSet::default());
        let mut applied = FxHashSet::default();
        for (mut open, is_early) in [(early, true), (late, false)] {
            while let Some((site, item, caller)) = open.pop() {
                self.graph.evaluations += 1;
                let is_library = self.outlines.is_library(site.function);
                let blame = if is_library { caller } else { Some(site) };
                let callees = match item {
                    Item::Call(ref callee) => std::slice::from_ref(callee),
                    Item::Apply(arity) if applied.insert((arity, blame)) => {
                        self.closures.get(&arity).map_or(&[][..], Vec::as_slice)
                    }
                    Item::Apply(_) => continue,
                    _ => {
                        let point = self.point(class, site, blame.unwrap_or(site), item, is_early);
                        for (op, point) in point {
                            let place = point.blame.filter(|_| point.kind != PointKind::Send);
                            if noted.insert((op, place, point.tags.clone(), point.targets.clone()))
                            {
                                self.ops.push(op);
                                self.graph.points.push(point);
                            }
                        }
                        continue;
                    }
                };
                for &function in callees {
                    let blame = blame.filter(|_| self.outlines.is_library(function));
                    if entered.insert((function, blame)) {
                        let items = self.outlines.items(function).iter();
                        open.extend(
                            items.map(|&(label, item)| (Site { function, label }, item, blame)),
                        );
                    }
                }
            }
        }
    }

    /// The points that an operation makes.
    fn point(
        &mut self,
        class: ClassId,
        site: Site,
        blame: Site,
        item: Item,
        is_early: bool,
    ) -> Vec<(TaskOp, Point)> {
        let (op, channel, wait_limit, targets) = match item {
            Item::Create(channel, body) => {
                let known = self.created.get(&(blame, body)).map(|known| known.0);
                let child =
                    known.unwrap_or_else(|| self.add_class(Role::Spawned(blame), vec![body]));
                self.created.insert((blame, body), (child, channel));
                (TaskOp::Create, None, WaitLimit::Endless, vec![child])
            }
            Item::Op(op, channel, wait_limit) => (op, channel, wait_limit, Vec::new()),
            _ => return Vec::new(),
        };
        let is_timed = matches!(wait_limit, WaitLimit::Deadline | WaitLimit::Poll);
        let limit = match (op, wait_limit) {
            (TaskOp::Collect | TaskOp::Select, WaitLimit::Deadline) => Limit::Deadline,
            (TaskOp::Collect | TaskOp::Select, WaitLimit::Endless) => {
                match is_long_poll(self.graph.program.instr(site)) {
                    true => Limit::Poll,
                    false => Limit::Absent,
                }
            }
            (TaskOp::Collect, _) => Limit::Poll,
            _ => Limit::Impossible,
        };
        let is_nested =
            channel.is_some_and(|channel| self.outlines.nested_locks.contains(&channel));
        let kinds: &[PointKind] = match (op, wait_limit) {
            (TaskOp::Create, _) => &[PointKind::Spawn],
            (TaskOp::Activate, _) => &[PointKind::Start],
            (TaskOp::AwaitDependents, _) => &[PointKind::Join],
            (TaskOp::Abort, _) => &[PointKind::Signal],
            (TaskOp::Lock, _) if is_nested => {
                &[PointKind::Send, PointKind::Request { is_timed: false }]
            }
            (TaskOp::Enqueue | TaskOp::Lock, _) => &[PointKind::Send],
            (TaskOp::Collect, _) => &[PointKind::Request { is_timed }],
            (TaskOp::Select, WaitLimit::Terminable) => &[PointKind::Idle],
            (TaskOp::Select, WaitLimit::Endless | WaitLimit::Deadline) | (TaskOp::Spin, _) => {
                &[PointKind::Receive]
            }
            _ => &[],
        };
        let point = |kind: &PointKind| Point {
            class,
            context: self.graph.class(class).entries[0],
            label: site.label,
            blame: Some(blame),
            kind: *kind,
            targets: targets.clone(),
            tags: channel.into_iter().collect(),
            is_open: is_timed,
            is_early,
            limit,
            is_late: !is_early,
            has_other_targets: false,
            has_unknown_content: false,
        };
        kinds.iter().map(|kind| (op, point(kind))).collect()
    }

    /// Gives the points of one system their targets.
    fn connect(&mut self, range: Range<usize>) {
        type ByChannel = FxHashMap<Name, Vec<ClassId>>;
        let (points, ops) = (&mut self.graph.points[range.clone()], &self.ops[range]);
        let (mut servers, mut lockers, mut waiters) =
            <(ByChannel, ByChannel, ByChannel)>::default();
        let mut children: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
        for (class, channel) in self.created.values() {
            servers.entry(*channel).or_default().push(*class);
        }
        for (point, op) in points.iter_mut().zip(ops) {
            children
                .entry(point.class)
                .or_default()
                .extend(&point.targets);
            let Some(&channel) = point.tags.first() else {
                continue;
            };
            // Where no process owns the queue, any that enters the object may open its barrier.
            if *op == TaskOp::Collect && !servers.contains_key(&channel) {
                point.kind = PointKind::Receive;
            }
            if point.kind.is_receive() {
                waiters.entry(channel).or_default().push(point.class);
            } else if *op == TaskOp::Lock && point.kind.is_request() {
                lockers.entry(channel).or_default().push(point.class);
            }
        }
        for classes in [&mut servers, &mut lockers, &mut waiters]
            .into_iter()
            .flat_map(|map| map.values_mut())
        {
            classes.sort_unstable();
            classes.dedup();
        }
        for (point, op) in points.iter_mut().zip(ops) {
            let on_channel = |classes: &ByChannel| classes.get(point.tags.first()?).cloned();
            let targets = match point.kind {
                // With no other thread, it can only be joining itself.
                PointKind::Join if !point.tags.is_empty() => {
                    on_channel(&servers).or_else(|| Some(vec![point.class]))
                }
                PointKind::Start | PointKind::Join => children.get(&point.class).cloned(),
                PointKind::Send => on_channel(&waiters),
                PointKind::Request { .. } if *op == TaskOp::Lock => on_channel(&lockers),
                PointKind::Request { .. } => on_channel(&servers),
                _ => continue,
            };
            point.targets = targets.unwrap_or_default();
        }
    }
}
