//! Who runs a line, and whom it waits for there.

mod calls;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use deadlock_model::{FunctionId, Label, Program, Site, Span};
use deadlock_synch_graph::{ClassId, ContextId, PointId, PointKind, Role, SynchGraph};
use rustc_hash::FxHashSet;

use crate::results::sources::Sources;

/// The most calls below one line that are looked through for waits.
const MAX_CONTEXTS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// Such as `orders`, or `client` for the callers from outside.
    pub process: String,
    /// Whether it can be held up on the line, or in what the line calls.
    pub waits: bool,
    /// The processes that can end those waits, as far as they are known.
    pub waits_for: Vec<String>,
}

/// A class that runs the line, and the points that it can reach there or below.
type Runner = (ClassId, Vec<PointId>);

pub(super) fn at(program: &Program, path: &Path, number: usize) -> Vec<Activity> {
    let Some(line) = Line::new(program, path, number) else {
        return Vec::new();
    };
    let (graph, sources) = (SynchGraph::new(program), Sources::new(program));
    let runners = match program.systems.is_empty() {
        true => by_value_flow(&graph, &line),
        false => by_declaration(&graph, &line),
    };
    let name = |class| name(&graph, &sources, class);
    let mut processes: BTreeMap<String, (bool, BTreeSet<String>)> = BTreeMap::new();
    for (class, points) in runners {
        let (waits, targets) = processes.entry(name(class)).or_default();
        for id in points {
            let point = graph.point(id);
            if point.kind.is_receive() {
                targets.extend(graph.enablers(id).into_iter().map(name));
            } else if point.waits() {
                targets.extend(point.targets.iter().copied().map(name));
            }
            *waits |= point.waits() || point.kind == PointKind::Idle;
        }
    }
    let activity = |(process, (waits, targets)): (_, (_, BTreeSet<_>))| Activity {
        process,
        waits,
        waits_for: targets.into_iter().collect(),
    };
    processes.into_iter().map(activity).collect()
}

struct Line {
    file: usize,
    bytes: Range<usize>,
}

impl Line {
    fn new(program: &Program, path: &Path, number: usize) -> Option<Self> {
        let file = program.files.iter().position(|own| own.path == path)?;
        let mut lengths = program.files[file].text.split_inclusive('\n').map(str::len);
        let start: usize = lengths.by_ref().take(number.saturating_sub(1)).sum();
        let bytes = start..start + lengths.next()?;
        Some(Self { file, bytes })
    }

    fn holds(&self, span: Span) -> bool {
        span.file.0 as usize == self.file && self.bytes.contains(&(span.start as usize))
    }

    fn functions(&self, program: &Program) -> Vec<FunctionId> {
        let is_here = |id: &FunctionId| {
            program
                .function(*id)
                .spans
                .iter()
                .any(|own| self.holds(*own))
        };
        program.function_ids().filter(is_here).collect()
    }
}

/// Value flow gives no class to code that only computes, so such code takes those of its callers.
fn by_value_flow(graph: &SynchGraph, line: &Line) -> Vec<Runner> {
    let program = graph.program;
    let contexts = || graph.context_ids().map(|id| (id, graph.context(id)));
    let called = contexts().filter(|(_, own)| !own.callers.is_empty());
    let followed: FxHashSet<_> = called.map(|(_, own)| own.function).collect();
    let functions = line.functions(program);
    let above = calls::above(program, functions, |id| followed.contains(&id));
    let mut runners = Vec::new();
    for (id, context) in contexts().filter(|(_, own)| above.contains(&own.function)) {
        let spans = &program.function(context.function).spans;
        let is_on_line = |label: Label| line.holds(spans[label as usize]);
        let is_called_here = |callee: &ContextId| {
            let mut callers = graph.context(*callee).callers.iter();
            callers.any(|caller| caller.0 == id && is_on_line(caller.1))
        };
        let below = graph.callees_of(context.callees().filter(is_called_here));
        let below = (below.take(MAX_CONTEXTS)).flat_map(|own| &graph.context(own).points);
        let own = (context.points.iter()).filter(|own| is_on_line(graph.point(**own).label));
        runners.push((context.class, own.chain(below).copied().collect()));
    }
    // A library calls its callbacks by a computed name, which no code shows.
    let callbacks = above
        .iter()
        .filter(|id| !followed.contains(id) && is_callback(program, **id));
    let homes: FxHashSet<_> = callbacks.map(|id| program.function(*id).module).collect();
    let serves = |id: &ClassId| {
        graph.class(*id).homes.iter().any(|own| homes.contains(own))
            && graph
                .points_of(*id)
                .any(|own| own.1.kind == PointKind::Serve)
    };
    runners.extend(graph.class_ids().filter(serves).map(|id| (id, Vec::new())));
    runners
}

fn is_callback(program: &Program, id: FunctionId) -> bool {
    let function = program.function(id);
    let exports = &program.module(function.module).exports;
    !function.traits.api && !function.traits.library && exports.values().any(|own| *own == id)
}

/// The graph of declared systems has one context for each class, and none for what that calls.
fn by_declaration(graph: &SynchGraph, line: &Line) -> Vec<Runner> {
    let program = graph.program;
    let functions = line.functions(program);
    let code = functions.iter().map(|id| program.function(*id));
    let code = code.flat_map(|own| own.code.iter().zip(&own.spans));
    let callees = code
        .filter(|own| line.holds(*own.1))
        .flat_map(|own| calls::callees(own.0));
    let below = calls::below(program, callees.collect());
    let above = calls::above(program, functions, |_| false);
    let is_here = |site: Site| line.holds(program.span(site)) || below.contains(&site.function);
    let runner = |id| {
        let context = graph.context(id);
        let class = graph.class(context.class);
        let entries = match class.role {
            Role::Client => &program.systems[class.system?].operations[..],
            _ => &[context.function],
        };
        let points = graph.points_of(context.class);
        let points = points.filter(|own| own.1.blame.is_some_and(is_here));
        (entries.iter().any(|own| above.contains(own)))
            .then(|| (context.class, points.map(|own| own.0).collect()))
    };
    graph.context_ids().filter_map(runner).collect()
}

/// A task or a thread is known by its body.
fn name(graph: &SynchGraph, sources: &Sources, id: ClassId) -> String {
    let class = graph.class(id);
    let body = || {
        let mut contexts = graph.context_ids().map(|own| graph.context(own));
        let function = graph
            .program
            .function(contexts.find(|own| own.class == id)?.function);
        (!function.traits.library).then(|| function.name.to_string())
    };
    let is_declared = class.system.is_some() && class.site().is_some();
    (is_declared.then(body).flatten()).unwrap_or_else(|| sources.process_name(class))
}
