//! The drawing of a finding's synch graph: a box for each point, grouped by process.

use deadlock_analyzer::{Edge, EdgeKind, FindingGraph, SynchPoint};

use super::drawing::{Arrow, Drawing, Node, Pen, Tone, action, whereabouts};
use crate::wording::{counted, headline};

pub(super) fn drawing(graph: &FindingGraph) -> Drawing {
    let node = |(index, point): (usize, &SynchPoint)| Node {
        lines: [action(point)]
            .into_iter()
            .chain(whereabouts(point))
            .collect(),
        group: Some(point.process),
        tone: if graph.stuck.contains(&index) {
            Tone::Found
        } else {
            Tone::Plain
        },
    };
    let arrow = |edge: &Edge| Arrow {
        from: edge.from,
        to: edge.to,
        lines: Vec::new(),
        pen: pen(edge.kind),
    };
    let omitted = match graph.omitted {
        0 => String::new(),
        count => format!(" ({} left out)", counted(count, "other point")),
    };
    Drawing {
        caption: format!(
            "Finding {}: {}{omitted}",
            graph.number,
            headline(&graph.finding)
        ),
        legend: vec![
            (pen(EdgeKind::Wait), "waits for"),
            (pen(EdgeKind::Synch), "can enable"),
            (pen(EdgeKind::Control), "goes on to"),
        ],
        groups: graph
            .processes
            .iter()
            .map(|process| process.name.clone())
            .collect(),
        nodes: graph.points.iter().enumerate().map(node).collect(),
        arrows: graph.edges.iter().map(arrow).collect(),
    }
}

fn pen(kind: EdgeKind) -> Pen {
    match kind {
        EdgeKind::Control => Tone::Plain.pen(false),
        EdgeKind::Synch => Tone::Synch.pen(true),
        EdgeKind::Wait => Tone::Found.pen(false),
    }
}
