//! Locks that tasks take in orders which form a cycle.

use std::collections::{BTreeMap, VecDeque};

use deadlock_model::locking::{Operator, RoutineId, RoutineKind, Term};

use super::bounds::{MAX_CYCLE_LENGTH, MAX_WAYS};
use super::holds::{Hold, Key, Mode};
use super::summaries::{Event, Kind};
use super::usage::Usage;
use super::{Acquisition, LockDefect};

/// A task that holds one lock asks for another.
#[derive(Clone, Copy)]
struct Edge<'a> {
    root: RoutineId,
    held: &'a Hold,
    wanted: Mode,
    event: &'a Event,
}

type Graph<'a> = BTreeMap<Key, BTreeMap<Key, Vec<Edge<'a>>>>;

pub(super) fn find(usage: &Usage) -> Vec<LockDefect> {
    let graph = graph(usage);
    let mut defects = Vec::new();
    for (first, next) in &graph {
        // Each cycle is found from its least lock.
        for second in next.keys().filter(|key| *key > first) {
            let cycle = way_back(&graph, first, second);
            let ways = cycle.windows(2).map(|pair| &graph[pair[0]][pair[1]][..]);
            let mut chosen = Vec::new();
            if !cycle.is_empty() && choose(usage, &Vec::from_iter(ways), &mut chosen) {
                let task = |edge: &Edge| {
                    let wanted = Acquisition {
                        lock: usage.locking.describe(&edge.event.target),
                        chain: edge.event.trail.chain(),
                        is_action: edge.wanted.is_action,
                    };
                    (edge.held.acquisition(usage.locking), wanted)
                };
                defects.push(LockDefect::Order(chosen.iter().map(task).collect()));
            }
        }
    }
    defects
}

fn graph<'a>(usage: &'a Usage) -> Graph<'a> {
    let mut graph = Graph::new();
    for (root, summary) in &usage.roots {
        for event in summary.events.iter().filter(|event| !is_sorted(event)) {
            let (Kind::Take(wanted), Some(to)) =
                (&event.kind, Key::of(usage.locking, &event.target))
            else {
                continue;
            };
            for held in event.holds.held().filter(|hold| usage.is_lock(hold)) {
                if let Some(from) = usage.key(held).filter(|key| !key.overlaps(&to)) {
                    let edges = graph
                        .entry(from)
                        .or_default()
                        .entry(to.clone())
                        .or_default();
                    edges.push(Edge {
                        root: *root,
                        held,
                        wanted: *wanted,
                        event,
                    });
                }
            }
        }
    }
    for edges in graph.values_mut().flat_map(BTreeMap::values_mut) {
        edges.sort_by_key(|edge| edge.event.trail.rank());
        edges.truncate(MAX_WAYS);
    }
    graph
}

/// Whether the path has compared two variables, as code does that takes locks in a fixed order.
fn is_sorted(event: &Event) -> bool {
    event.facts.iter().any(|fact| {
        matches!(&fact.term, Term::Binary(Operator::Less, operands)
            if operands.iter().all(|term| term.path().is_some()))
    })
}

/// The shortest cycle that begins with two locks, with the first at both ends.
fn way_back<'k>(graph: &'k Graph, first: &'k Key, second: &'k Key) -> Vec<&'k Key> {
    let (mut open, mut seen) = (VecDeque::from([vec![first, second]]), vec![second]);
    while let Some(way) = open.pop_front() {
        for next in graph
            .get(way[way.len() - 1])
            .into_iter()
            .flat_map(BTreeMap::keys)
        {
            let longer = [&way[..], &[next]].concat();
            if next == first {
                return longer;
            }
            if next > first && way.len() < MAX_CYCLE_LENGTH && !seen.contains(&next) {
                seen.push(next);
                open.push_back(longer);
            }
        }
    }
    Vec::new()
}

/// Picks for each step of a cycle a way that can be under way together with the others.
fn choose<'a>(usage: &Usage, ways: &[&[Edge<'a>]], chosen: &mut Vec<Edge<'a>>) -> bool {
    let Some(edges) = ways.get(chosen.len()) else {
        let next = chosen.iter().cycle().skip(1);
        return (chosen.iter().zip(next)).all(|(edge, next)| edge.wanted.waits_for(next.held.mode));
    };
    edges.iter().any(|edge| {
        if !chosen.iter().all(|own| can_overlap(usage, own, edge)) {
            return false;
        }
        chosen.push(*edge);
        choose(usage, ways, chosen) || chosen.pop().is_none()
    })
}

fn can_overlap(usage: &Usage, a: &Edge, b: &Edge) -> bool {
    let kinds = [a, b].map(|edge| usage.locking.routine(edge.root).kind);
    let is_one_task = kinds == [RoutineKind::Start; 2]
        || (a.root == b.root && kinds[0] == RoutineKind::Task { is_single: true });
    let shares_lock = a.event.holds.held().any(|hold| {
        b.event.holds.held().any(|other| {
            usage.key(hold) == usage.key(other) && !(hold.mode.is_shared && other.mode.is_shared)
        })
    });
    !is_one_task && !shares_lock && a.event.trail.guesses + b.event.trail.guesses < 2
}
