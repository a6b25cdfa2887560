//! The program as a system whose every run is infinite: a finished program repeats its last state.

use std::ops::Range;

use deadlock_model::Interner;
use rustc_hash::FxHashMap;

use crate::bounds::FULL_EXPANSION_PERIOD;
use crate::semantics::watch::Valuation;
use crate::space::{Breadth, Edge, Expansion, NO_OBLIGATION, Space, StateId};
use crate::{Bound, Fairness};

/// A state, and whether a process has ended the whole program in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Point(u32);

impl Point {
    fn running(state: StateId) -> Self {
        Self(state << 1)
    }

    pub fn state(self) -> StateId {
        self.0 >> 1
    }

    fn is_stopped(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Readiness {
    pub enabled: Vec<u32>,
    /// Those that move in the end if this holds again and again, even with breaks.
    pub strongly_fair: Vec<u32>,
}

#[derive(Clone)]
struct Exits {
    edges: Range<u32>,
    readiness: u32,
    can_stop: bool,
}

pub(super) struct System<'s, 'a> {
    pub space: &'s mut Space<'a>,
    pub fairness: Fairness,
    initial_states: StateId,
    exits: Vec<Option<Exits>>,
    edges: Vec<Edge>,
    readiness: Interner<Readiness>,
    valuations: FxHashMap<u32, Valuation>,
    expansion: Expansion,
}

impl<'s, 'a> System<'s, 'a> {
    pub fn new(space: &'s mut Space<'a>, fairness: Fairness) -> Self {
        Self {
            initial_states: space.begin_pass() as StateId,
            space,
            fairness,
            exits: Vec::new(),
            edges: Vec::new(),
            readiness: Interner::from_iter([Readiness::default()]),
            valuations: FxHashMap::default(),
            expansion: Expansion::default(),
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.exits[..]) + size_of_val(&self.edges[..]) + 100 * self.readiness.len()
    }

    pub fn hit(&mut self, bound: Bound) {
        self.space.world.machine.hit(bound);
    }

    pub fn initial_points(&self) -> impl Iterator<Item = Point> + use<> {
        (0..self.initial_states).map(Point::running)
    }

    pub fn valuation(&mut self, point: Point) -> Valuation {
        let code = self.space.readings_code(point.state());
        *self.valuations.entry(code).or_insert_with(|| {
            let readings = self.space.readings(code);
            self.space.world.valuation(&readings)
        })
    }

    fn exits(&self, state: StateId) -> Option<&Exits> {
        self.exits.get(state as usize)?.as_ref()
    }

    /// The point must have been asked for its successors.
    pub fn readiness_id(&self, point: Point) -> u32 {
        let exits = self.exits(point.state()).filter(|_| !point.is_stopped());
        exits.map_or(0, |exits| exits.readiness)
    }

    pub fn readiness(&self, id: u32) -> &Readiness {
        &self.readiness[id as usize]
    }

    /// Each comes with the obligation of the macro step that leads there.
    pub fn successors(&mut self, point: Point, successors: &mut Vec<(Point, u32)>) {
        successors.clear();
        if point.is_stopped() {
            return successors.push((point, NO_OBLIGATION));
        }
        let known = self.exits(point.state()).cloned();
        let exits = known.unwrap_or_else(|| self.expand(point.state()));
        let edges = &self.edges[exits.edges.start as usize..exits.edges.end as usize];
        successors.extend(
            edges
                .iter()
                .map(|e| (Point::running(e.target), e.obligation)),
        );
        successors.extend(
            exits
                .can_stop
                .then_some((Point(point.0 | 1), NO_OBLIGATION)),
        );
    }

    fn expand(&mut self, id: StateId) -> Exits {
        self.space.expand(id, Breadth::Ample, &mut self.expansion);
        // The cycle proviso: of the states on a cycle, the last to be expanded is expanded in full.
        let closes = |edge: &Edge| edge.target == id || self.exits(edge.target).is_some();
        let is_due = id % FULL_EXPANSION_PERIOD == FULL_EXPANSION_PERIOD - 1
            || self.expansion.edges.iter().any(closes);
        if is_due && !self.expansion.is_full {
            self.space.expand(id, Breadth::Full, &mut self.expansion);
        }
        let mut strongly_fair = Vec::new();
        if self.expansion.may_expire {
            let state = self.space.state(id);
            if self
                .space
                .world
                .hypothetically(|world| world.needs_deadlines(&state))
            {
                strongly_fair = self.space.expire(id, &mut self.expansion.edges);
            }
        }
        let expansion = &self.expansion;
        let enabled = [&expansion.enabled[..], &expansion.halted, &strongly_fair].concat();
        if self.fairness == Fairness::Full {
            strongly_fair.extend(&expansion.at_lock);
        }
        let start = self.edges.len() as u32;
        self.edges.extend(&expansion.edges);
        // A turn that changes nothing is no edge, but an unfair run can be made of such turns.
        if enabled.is_empty() || (self.fairness == Fairness::None && expansion.has_spinner) {
            self.edges.push(Edge {
                target: id,
                obligation: NO_OBLIGATION,
            });
        }
        let exits = Exits {
            edges: start..self.edges.len() as u32,
            readiness: (self.readiness.insert_full(Readiness {
                enabled,
                strongly_fair,
            }))
            .0 as u32,
            can_stop: expansion.can_stop,
        };
        self.exits.resize(self.space.len(), None);
        self.exits[id as usize] = Some(exits.clone());
        exits
    }
}
