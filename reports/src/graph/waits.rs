//! The drawing of who waits on whom: a box for each process, and one arrow for all its waits on another.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deadlock_analyzer::{Cycle, Dependency, WaitGraph};

use super::Extent;
use super::drawing::{Arrow, Drawing, Node, Tone, action, whereabouts};
use crate::wording::{finding_numbers, short_place};

const WAITS_SHOWN: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Labels {
    Full,
    /// Only an arrow of a cycle or a finding has one, with the line of its first wait.
    Brief,
}

pub(super) fn drawing(graph: &WaitGraph, extent: Extent, labels: Labels) -> Drawing {
    let mut pairs: BTreeMap<_, Vec<&Dependency>> = BTreeMap::new();
    for wait in extent.select(graph) {
        pairs
            .entry((wait.point.process, wait.on))
            .or_default()
            .push(wait);
    }
    let (shown, all) = (pairs.values().flatten().count(), graph.waits.len());
    let mut drawing = Drawing {
        caption: match extent {
            _ if all == 0 => "No process was found to wait on another".into(),
            _ if shown == all => "Who waits on whom".into(),
            Extent::All | Extent::Neighbours => format!(
                "Who waits on whom: the {shown} of {all} waits that are on or beside a cycle or a finding (--all draws the rest)"
            ),
            Extent::Cycles => format!(
                "Who waits on whom: the {shown} of {all} waits that are on a cycle or in a finding"
            ),
            Extent::Findings => {
                format!("Who waits on whom: the {shown} of {all} waits that are in a finding")
            }
        },
        legend: vec![
            (Tone::Found.pen(false), "in a finding"),
            (Tone::Suspected.pen(false), "on a suspected cycle"),
            (Tone::Plain.pen(false), "other wait"),
            (Tone::Plain.pen(true), "with a timeout"),
        ],
        ..Drawing::default()
    };
    let mut nodes = BTreeMap::new();
    for ((from, on), mut waits) in pairs {
        waits.sort_by_key(|dependency| (Reverse(tone(dependency)), dependency.point.has_timeout));
        let pen = tone(waits[0]).pen(waits[0].point.has_timeout);
        // Waits that nobody can end have nothing to do with each other.
        let [from, to] = [Ok(from), on.ok_or(from)].map(|end| {
            let index = *nodes.entry(end).or_insert_with(|| {
                drawing.nodes.push(node(graph, end.ok()));
                drawing.nodes.len() - 1
            });
            drawing.nodes[index].tone = drawing.nodes[index].tone.max(pen.tone);
            index
        });
        drawing.arrows.push(Arrow {
            from,
            to,
            lines: label(&waits, labels),
            pen,
        });
    }
    drawing
}

fn tone(wait: &Dependency) -> Tone {
    match wait.cycle {
        _ if !wait.findings.is_empty() => Tone::Found,
        Cycle::Suspected | Cycle::Confirmed => Tone::Suspected,
        Cycle::None | Cycle::Refuted => Tone::Plain,
    }
}

fn node(graph: &WaitGraph, process: Option<usize>) -> Node {
    let lines = match process.map(|index| &graph.processes[index]) {
        Some(process) => [process.name.clone()]
            .into_iter()
            .chain(process.start.iter().map(short_place))
            .collect(),
        None => vec!["nobody".into()],
    };
    Node {
        lines,
        group: None,
        tone: Tone::Plain,
    }
}

fn label(waits: &[&Dependency], labels: Labels) -> Vec<String> {
    let numbers = BTreeSet::from_iter(
        waits
            .iter()
            .flat_map(|dependency| &dependency.findings)
            .copied(),
    );
    let mut lines = Vec::from_iter(finding_numbers(&Vec::from_iter(numbers)));
    if let Labels::Brief = labels {
        lines.extend(whereabouts(&waits[0].point).filter(|_| tone(waits[0]) != Tone::Plain));
        return lines;
    }
    for wait in waits.iter().take(WAITS_SHOWN) {
        lines.push(action(&wait.point));
        lines.extend(whereabouts(&wait.point));
    }
    if let more @ 1.. = waits.len().saturating_sub(WAITS_SHOWN) {
        lines.push(format!("and {more} more"));
    }
    lines
}
