//! Who runs a line, and whom it waits for there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use deadlock_model::{Label, Program, Span};
use deadlock_synch_graph::{ContextId, PointKind, SynchGraph};

use crate::sources::Sources;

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

pub(super) fn at(program: &Program, path: &Path, line: usize) -> Vec<Activity> {
    let Some(file) = program.files.iter().position(|own| own.path == path) else {
        return Vec::new();
    };
    let mut lines = program.files[file].text.split_inclusive('\n');
    let start: usize = lines
        .by_ref()
        .take(line.saturating_sub(1))
        .map(str::len)
        .sum();
    let bytes = start..start + lines.next().map_or(0, str::len);
    let is_here =
        |span: &Span| span.file.0 as usize == file && bytes.contains(&(span.start as usize));

    let (graph, sources) = (SynchGraph::new(program), Sources::new(program));
    let name = |class| sources.process_name(graph.class(class));
    let mut processes: BTreeMap<String, (bool, BTreeSet<String>)> = BTreeMap::new();
    for id in graph.context_ids() {
        let context = graph.context(id);
        let spans = &program.function(context.function).spans;
        if !spans.iter().any(is_here) {
            continue;
        }
        let is_on_line = |label: Label| is_here(&spans[label as usize]);
        let is_called_here = |callee: &ContextId| {
            let mut callers = graph.context(*callee).callers.iter();
            callers.any(|caller| caller.0 == id && is_on_line(caller.1))
        };
        let below = graph.callees_of(context.callees.iter().copied().filter(is_called_here));
        let below = below
            .take(MAX_CONTEXTS)
            .flat_map(|own| &graph.context(own).points);
        let own = (context.points.iter()).filter(|own| is_on_line(graph.point(**own).label));
        let (waits, targets) = processes.entry(name(context.class)).or_default();
        for &id in own.chain(below) {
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
