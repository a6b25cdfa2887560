//! Both graphs as JSON.

use deadlock_analyzer::{
    Cycle, EdgeKind, FindingGraph, Location, Process, SynchKind, SynchPoint, WaitGraph,
};
use serde_json::{Value, json};

use super::Extent;
use crate::json::located;
use crate::wording::headline;

/// It rises only when a key goes away or changes its meaning.
const VERSION: u32 = 1;

pub(super) fn waits(graph: &WaitGraph, extent: Extent) -> String {
    let waits = extent.select(graph).into_iter().map(|dependency| {
        let mut object = point(&dependency.point);
        object["on"] = json!(dependency.on);
        object["findings"] = json!(dependency.findings);
        object["cycle"] = json!(match dependency.cycle {
            Cycle::None => "none",
            Cycle::Refuted => "refuted",
            Cycle::Suspected => "suspected",
            Cycle::Confirmed => "confirmed",
        });
        object
    });
    let object = json!({
        "version": VERSION,
        "processes": processes(&graph.processes),
        "waits": Value::from_iter(waits),
    });
    format!("{object:#}\n")
}

pub(super) fn finding(graph: &FindingGraph) -> String {
    let points = graph.points.iter().enumerate().map(|(index, synch_point)| {
        let mut object = point(synch_point);
        object["stuck"] = json!(graph.stuck.contains(&index));
        object
    });
    let edges = graph.edges.iter().map(|edge| {
        let kind = match edge.kind {
            EdgeKind::Control => "control",
            EdgeKind::Synch => "synch",
            EdgeKind::Wait => "wait",
        };
        json!({"kind": kind, "from": edge.from, "to": edge.to})
    });
    let finding = &graph.finding;
    let about =
        json!({"number": graph.number, "rule": finding.rule.name(), "message": headline(finding)});
    let object = json!({
        "version": VERSION,
        "finding": located(finding.location(), about),
        "processes": processes(&graph.processes),
        "points": Value::from_iter(points),
        "edges": Value::from_iter(edges),
        "omitted": graph.omitted,
    });
    format!("{object:#}\n")
}

fn processes(all: &[Process]) -> Value {
    let process = |process: &Process| placed(&process.start, json!({"name": process.name}));
    all.iter().map(process).collect()
}

fn point(point: &SynchPoint) -> Value {
    let kind = match point.kind {
        SynchKind::Call => "call",
        SynchKind::AwaitStart => "await-start",
        SynchKind::AwaitEnd => "await-end",
        SynchKind::Receive => "receive",
        SynchKind::Spawn => "spawn",
        SynchKind::Send => "send",
        SynchKind::Reply => "reply",
        SynchKind::Signal => "signal",
        SynchKind::Begin => "begin",
        SynchKind::Serve => "serve",
    };
    let object = json!({"process": point.process, "kind": kind, "tags": point.tags, "timeout": point.has_timeout});
    placed(&point.location, object)
}

fn placed(location: &Option<Location>, object: Value) -> Value {
    match location {
        Some(location) => located(location, object),
        None => object,
    }
}
