//! The axioms of RC11 (Lahav and others, PLDI 2017, section 3), put to every candidate execution.

use std::collections::BTreeSet;

use crate::paths::{Event, Path, paths, write};
use crate::program::{Order, Outcome, Program};
use crate::relation::{Relation, linearisations, product};

#[derive(Default)]
pub struct Behaviours {
    pub outcomes: BTreeSet<Outcome>,
    /// Those that only the condition on `seq_cst` rules out.
    pub ruled_out: BTreeSet<Outcome>,
    pub has_race: bool,
    pub can_hang: bool,
}

pub fn behaviours(program: &Program) -> Behaviours {
    let mut behaviours = Behaviours::default();
    for paths in product(&paths(program)) {
        judge(program, &paths, &mut behaviours);
    }
    behaviours.ruled_out = &behaviours.ruled_out - &behaviours.outcomes;
    behaviours
}

/// The events of some paths. An update is a read and a write.
struct Events {
    all: Vec<Event>,
    sb: Relation,
    rmw: Relation,
    same_location: Relation,
}

impl Events {
    fn new(program: &Program, paths: &[&Path]) -> Self {
        let initial = program
            .variables
            .iter()
            .map(|variable| variable.initial)
            .chain([0]);
        let first = |(variable, value)| write(variable, value, Order::Plain);
        let mut all = Vec::from_iter(initial.enumerate().map(first));
        let (variables, mut threads, mut updates) = (all.len(), Vec::new(), Vec::new());
        for path in paths {
            let start = all.len();
            for mut event in path.events.iter().copied() {
                if (event.variable).is_some_and(|number| {
                    program
                        .variables
                        .get(number)
                        .is_some_and(|variable| variable.is_plain)
                }) {
                    event.order = Order::Plain;
                }
                if event.read.is_some() && event.written.is_some() {
                    updates.push((all.len(), all.len() + 1));
                    all.push(Event {
                        written: None,
                        ..event
                    });
                    event.read = None;
                }
                all.push(event);
            }
            threads.push(Vec::from_iter((0..variables).chain(start..all.len())));
        }
        Self {
            sb: Relation::of_orders(all.len(), &threads),
            rmw: Relation::new(all.len(), updates),
            same_location: Relation::of(all.len(), |a, b| {
                all[a].variable.is_some() && all[a].variable == all[b].variable
            }),
            all,
        }
    }

    fn those(&self, test: impl Fn(&Event) -> bool) -> Vec<usize> {
        (0..self.all.len())
            .filter(|index| test(&self.all[*index]))
            .collect()
    }

    fn identity(&self, test: impl Fn(&Event) -> bool) -> Relation {
        Relation::new(
            self.all.len(),
            self.those(test).into_iter().map(|number| (number, number)),
        )
    }

    fn happens_before(&self, rf: &Relation) -> Relation {
        use Order::{Acquire, AcquireRelease, Plain, Release, SeqCst};
        let fences = self.identity(|event| event.variable.is_none());
        let rs = (self.identity(|event| event.written.is_some()))
            .then(&self.sb.meet(&self.same_location).maybe())
            .then(&self.identity(|event| event.written.is_some() && event.order != Plain))
            .then(&rf.then(&self.rmw).closure().maybe());
        let sw = (self.identity(|event| {
            event.read.is_none() && matches!(event.order, Release | AcquireRelease | SeqCst)
        }))
        .then(&fences.then(&self.sb).maybe())
        .then(&rs)
        .then(rf)
        .then(&self.identity(|event| event.order != Plain))
        .then(&self.sb.then(&fences).maybe())
        .then(&self.identity(|event| {
            event.written.is_none() && matches!(event.order, Acquire | AcquireRelease | SeqCst)
        }));
        self.sb.union(&sw).closure()
    }

    fn psc(&self, hb: &Relation, mo_or_rb: &Relation, eco: &Relation) -> Relation {
        let size = self.all.len();
        let sc = self.identity(|event| event.order == Order::SeqCst);
        let fences = sc.meet(&self.identity(|event| event.variable.is_none()));
        let across = Relation::of(size, |a, b| {
            self.sb.has(a, b) && !self.same_location.has(a, b)
        });
        let scb = (self.sb.union(&across.then(hb).then(&across)))
            .union(&hb.meet(&self.same_location))
            .union(mo_or_rb);
        let base = (sc.union(&fences.then(hb)).then(&scb)).then(&sc.union(&hb.then(&fences)));
        base.union(&fences.then(&hb.union(&hb.then(eco).then(hb))).then(&fences))
    }

    fn has_race(&self, hb: &Relation) -> bool {
        let races = Relation::of(self.all.len(), |a, b| {
            let pair = [self.all[a], self.all[b]];
            a != b
                && self.same_location.has(a, b)
                && pair.iter().any(|event| event.written.is_some())
                && pair.iter().any(|event| event.order == Order::Plain)
                && !(hb.has(a, b) || hb.has(b, a))
        });
        races.0.iter().any(|row| *row != 0)
    }
}

fn judge(program: &Program, paths: &[&Path], behaviours: &mut Behaviours) {
    let events = Events::new(program, paths);
    let (size, variables) = (events.all.len(), program.variables.len());
    let reads = events.those(|event| event.read.is_some());
    let sources = Vec::from_iter(reads.iter().map(|read| {
        let Event { variable, read, .. } = events.all[*read];
        events.those(|event| (event.variable, event.written) == (variable, read))
    }));
    if sources.iter().any(Vec::is_empty) {
        return;
    }
    let orders = Vec::from_iter((0..=variables).map(|variable| {
        let writes =
            events.those(|event| event.variable == Some(variable) && event.written.is_some());
        linearisations(&writes, &events.sb)
    }));
    for sources in product(&sources) {
        let edges = || (sources.iter().map(|source| **source)).zip(reads.iter().copied());
        let rf = Relation::new(size, edges());
        if !events.sb.union(&rf).closure().is_irreflexive() {
            continue;
        }
        let read_from = Relation::new(size, edges().map(|(write, read)| (read, write)));
        let hb = events.happens_before(&rf);
        for orders in product(&orders) {
            let mo = Relation::of_orders(size, orders.iter().copied());
            let rb = read_from.then(&mo);
            let eco = rf.union(&mo).union(&rb).closure();
            let is_atomic = events.rmw.meet(&rb.then(&mo)).0.iter().all(|row| *row == 0);
            if !is_atomic || !hb.then(&eco.maybe()).is_irreflexive() {
                continue;
            }
            let registers = paths.iter().flat_map(|path| path.registers.iter().copied());
            let memory =
                (orders[..variables].iter()).filter_map(|order| events.all[*order.last()?].written);
            let outcome = (!paths.iter().any(|path| path.is_stuck()))
                .then(|| registers.chain(memory).collect());
            if !events
                .psc(&hb, &mo.union(&rb), &eco)
                .closure()
                .is_irreflexive()
            {
                behaviours.ruled_out.extend(outcome);
                continue;
            }
            behaviours.has_race |= events.has_race(&hb);
            let mut stuck = reads.iter().filter(|read| events.all[**read].is_stuck);
            behaviours.can_hang |= outcome.is_none() && stuck.all(|read| rb.0[*read] == 0);
            behaviours.outcomes.extend(outcome);
        }
    }
}
