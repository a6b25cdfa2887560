//! Who runs a line, and whom it waits for there.

mod calls;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use deadlock_model::{Callee, FunctionId, Instr, Label, Program, Site, Span};
use deadlock_synch_graph::{ClassId, ContextId, Limit, PointId, PointKind, Role, SynchGraph};
use rustc_hash::FxHashSet;

use crate::Location;
use crate::results::names::process_name;
use crate::results::sources::{Sources, order};

#[derive(Clone, Debug)]
pub struct Activity {
    /// Such as `orders`, or `client` for the callers from outside.
    pub process: String,
    /// Where it can be held up, on the line or in what the line calls.
    pub waits: Vec<Halt>,
}

/// A wait of one process.
#[derive(Clone, Debug)]
pub struct Halt {
    /// `None` inside library code.
    pub location: Option<Location>,
    /// The processes that can end it, as far as they are known.
    pub on: BTreeSet<String>,
    pub has_timeout: bool,
}

/// A class that runs the line, and the points that it can reach there or below.
type Runner = (ClassId, Vec<PointId>);

pub(super) fn at(graph: &SynchGraph, path: &Path, number: usize) -> Vec<Activity> {
    let program = graph.program;
    let Some(line) = Line::new(program, path, number) else {
        return Vec::new();
    };
    let sources = Sources::new(program);
    let runners = match program.systems.is_empty() {
        true => by_value_flow(graph, &line),
        false => by_declaration(graph, &line),
    };
    let name = |class| process_name(graph, &sources, class);
    let mut processes: BTreeMap<String, BTreeMap<_, Halt>> = BTreeMap::new();
    for (class, points) in runners {
        let waits = processes.entry(name(class)).or_default();
        for id in points {
            let point = graph.point(id);
            let on = match point.kind {
                PointKind::Receive | PointKind::Idle => graph.enablers(id),
                _ if point.waits() => point.targets.clone(),
                _ => continue,
            };
            let location = point.blame.and_then(|site| sources.site(site));
            let halt = waits.entry(location.as_ref().map(order)).or_insert(Halt {
                location,
                on: BTreeSet::new(),
                has_timeout: true,
            });
            halt.on.extend(on.into_iter().map(name));
            halt.has_timeout &= point.limit == Limit::Deadline;
        }
    }
    let activity = |(process, waits): (_, BTreeMap<_, _>)| Activity {
        process,
        waits: waits.into_values().collect(),
    };
    processes.into_iter().map(activity).collect()
}

struct Line {
    file: usize,
    bytes: Range<usize>,
}

impl Line {
    fn new(program: &Program, path: &Path, number: usize) -> Option<Self> {
        let file = program.files.iter().position(|file| file.path == path)?;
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
                .any(|span| self.holds(*span))
        };
        program.function_ids().filter(is_here).collect()
    }
}

/// Value flow follows no code that only computes, so such code takes the classes of its callers.
fn by_value_flow(graph: &SynchGraph, line: &Line) -> Vec<Runner> {
    let program = graph.program;
    let functions = line.functions(program);
    let above = calls::above(program, functions);
    let mut runners = Vec::new();
    for id in graph.context_ids() {
        let context = graph.context(id);
        if !above.contains(&context.function) {
            continue;
        }
        let function = program.function(context.function);
        let is_on_line = |label: Label| line.holds(function.spans[label as usize]);
        let leads_there = |(label, instr): (Label, &Instr)| {
            let is_followed = graph.callees_at((id, label)).next().is_some();
            let is_call = matches!(instr, Instr::Call { callee, .. } if matches!(**callee, Callee::Direct(own) if !program.function(own).traits.library));
            let mut callees = calls::callees(instr).into_iter();
            graph.may_reach((id, label))
                && (is_on_line(label)
                    || (!(is_followed && is_call)
                        && callees.any(|function| {
                            above.contains(&function)
                                && (is_call || !graph.may_synchronize(function))
                        })))
        };
        if !(0..).zip(&function.code).any(leads_there) {
            continue;
        }
        let callees = context.calls.iter().filter(|call| is_on_line(call.0));
        let below = graph.callees_of(callees.map(|callee| callee.1));
        let below = below.flat_map(|context| &graph.context(context).points);
        let own = (context.points.iter()).filter(|point| is_on_line(graph.point(**point).label));
        let points = Vec::from_iter(own.chain(below).copied());
        runners.extend(
            classes(graph, id)
                .into_iter()
                .map(|class| (class, points.clone())),
        );
    }

    let contexts = graph.context_ids().map(|context| graph.context(context));
    let followed = FxHashSet::from_iter(
        contexts
            .filter(|context| context.class != ClassId::CLIENT)
            .map(|context| context.function),
    );
    let is_offered =
        |id: &FunctionId| program.function(*id).traits.api && !program.function(*id).traits.library;
    if above
        .iter()
        .any(|id| is_offered(id) && !graph.may_synchronize(*id))
    {
        runners.push((ClassId::CLIENT, Vec::new()));
    }
    // A library calls its callbacks by a computed name, which no code shows.
    let callbacks = above
        .iter()
        .filter(|id| !followed.contains(id) && is_callback(program, **id));
    let homes: FxHashSet<_> = callbacks.map(|id| program.function(*id).module).collect();
    let serves = |id: &ClassId| {
        graph
            .class(*id)
            .homes
            .iter()
            .any(|module| homes.contains(module))
            && graph
                .points_of(*id)
                .any(|pair| pair.1.kind == PointKind::Serve)
    };
    runners.extend(graph.class_ids().filter(serves).map(|id| (id, Vec::new())));
    runners
}

/// Code that does the same in every process has one context for all of them, among the clients'.
fn classes(graph: &SynchGraph, id: ContextId) -> BTreeSet<ClassId> {
    let class = graph.context(id).class;
    if class != ClassId::CLIENT {
        return [class].into();
    }
    let above = graph.callers_of([id]).map(|context| graph.context(context));
    above
        .filter(|context| context.is_entry)
        .map(|context| context.class)
        .collect()
}

fn is_callback(program: &Program, id: FunctionId) -> bool {
    let function = program.function(id);
    let exports = &program.module(function.module).exports;
    !function.traits.api
        && !function.traits.library
        && exports.values().any(|function| *function == id)
}

/// The graph of declared systems has one context for each class, and none for what that calls.
fn by_declaration(graph: &SynchGraph, line: &Line) -> Vec<Runner> {
    let program = graph.program;
    let functions = line.functions(program);
    let code = functions.iter().map(|id| program.function(*id));
    let code = code.flat_map(|function| function.code.iter().zip(&function.spans));
    let callees = code
        .filter(|pair| line.holds(*pair.1))
        .flat_map(|pair| calls::callees(pair.0));
    let below = calls::below(program, callees.collect());
    let above = calls::above(program, functions);
    let is_here = |site: Site| line.holds(program.span(site)) || below.contains(&site.function);
    let runner = |id| {
        let context = graph.context(id);
        let class = graph.class(context.class);
        let entries = match class.role {
            Role::Client => &program.systems[class.system?].operations[..],
            _ => &[context.function],
        };
        let points = graph.points_of(context.class);
        let points = points.filter(|point| point.1.blame.is_some_and(is_here));
        (entries.iter().any(|function| above.contains(function)))
            .then(|| (context.class, points.map(|point| point.0).collect()))
    };
    graph.context_ids().filter_map(runner).collect()
}
