//! Sequential consistency and Release-Acquire as axioms, by brute force. Shares no code and no idea with the checker.
//!
//! Each thread guesses the values that it reads. Then every choice of reads-from (`rf`), of the order
//! of each variable's writes (`co`) and of the order of the fences (`chain`) is put to the axioms.

use std::collections::{BTreeMap, BTreeSet};

use crate::checks::Model;
use crate::paths::{Event, Path, paths, write};
use crate::program::{Order, Outcome, Program};
use crate::relation::{Relation, linearisations, product};

#[derive(Default)]
pub struct Allowed {
    /// Each with the fewest view switches that it takes under Release-Acquire.
    switches: BTreeMap<Outcome, usize>,
    pub executions: u64,
    /// Some thread can be left waiting, with the last write of its variable read in vain.
    pub can_hang: bool,
}

impl Allowed {
    pub fn outcomes(&self) -> BTreeSet<Outcome> {
        self.within(usize::MAX)
    }

    pub fn within(&self, view_bound: usize) -> BTreeSet<Outcome> {
        let cheap = self
            .switches
            .iter()
            .filter(|switch| *switch.1 <= view_bound);
        cheap.map(|pair| pair.0.clone()).collect()
    }
}

pub fn allowed(program: &Program, model: Model) -> Allowed {
    let mut allowed = Allowed::default();
    for paths in product(&paths(program)) {
        judge(program, &paths, model, &mut allowed);
    }
    allowed
}

/// Adds the consistent executions in which the threads take these paths.
fn judge(program: &Program, paths: &[&Path], model: Model, allowed: &mut Allowed) {
    let initial = program
        .variables
        .iter()
        .map(|variable| variable.initial)
        .chain([0]);
    let mut events: Vec<Event> = (initial.enumerate())
        .map(|(variable, value)| write(variable, value, Order::Plain))
        .collect();
    let (variables, mut threads) = (events.len(), Vec::new());
    for path in paths {
        let own = events.len()..events.len() + path.events.len();
        threads.push((0..variables).chain(own).collect());
        events.extend(&path.events);
    }
    let size = events.len();
    let those = |test: &dyn Fn(&Event) -> bool| -> Vec<usize> {
        (0..size).filter(|index| test(&events[*index])).collect()
    };
    let reads = those(&|event| event.read.is_some());
    let sources = reads.iter().map(|read| {
        let Event { variable, read, .. } = events[*read];
        those(&|event| (event.variable, event.written) == (variable, read))
    });
    let sources: Vec<_> = sources.collect();
    if sources.iter().any(Vec::is_empty) {
        return;
    }
    let po = Relation::of_orders(size, &threads);
    let orders = (0..variables).map(|variable| {
        let writes = those(&|event| event.variable == Some(variable) && event.written.is_some());
        linearisations(&writes, &po)
    });
    let orders: Vec<_> = orders.collect();
    let fences = those(&|event| event.variable.is_none());
    for sources in product(&sources) {
        let edges = || (sources.iter().map(|source| **source)).zip(reads.iter().copied());
        let porf = po.union(&Relation::new(size, edges())).closure();
        if !porf.is_irreflexive() {
            continue;
        }
        let read_from = Relation::new(size, edges().map(|(write, read)| (read, write)));
        let chains = match model {
            Model::Sc => vec![Vec::new()],
            Model::Ra => linearisations(&fences, &porf),
            Model::C11 => unreachable!("RC11 has axioms of its own"),
        };
        for chain in chains {
            let hb = porf.union(&Relation::of_orders(size, [&chain])).closure();
            // A read switches views unless its thread knew of the write already.
            let known = hb.then(&po).union(&po);
            let switches = edges()
                .chain(chain.windows(2).map(|pair| (pair[0], pair[1])))
                .filter(|(write, read)| !known.has(*write, *read))
                .count();
            for orders in product(&orders) {
                let co = Relation::of_orders(size, orders.iter().copied());
                let fr = read_from.then(&co).without_identity();
                let is_consistent = match model {
                    Model::Sc => porf.union(&co).union(&fr).closure().is_irreflexive(),
                    _ => [&hb, &co.then(&hb), &fr.then(&hb), &fr.then(&co)]
                        .iter()
                        .all(|relation| relation.is_irreflexive()),
                };
                if !is_consistent {
                    continue;
                }
                if paths.iter().any(|path| path.is_stuck()) {
                    let mut stuck = reads.iter().filter(|read| events[**read].is_stuck);
                    allowed.can_hang |= stuck.all(|read| fr.0[*read] == 0);
                    continue;
                }
                let registers = paths.iter().flat_map(|path| path.registers.iter().copied());
                let memory = orders[..variables - 1].iter();
                let memory = memory.filter_map(|order| events[*order.last()?].written);
                let outcome = registers.chain(memory).collect();
                let fewest = allowed.switches.entry(outcome).or_insert(switches);
                *fewest = switches.min(*fewest);
                allowed.executions += 1;
            }
        }
    }
}
