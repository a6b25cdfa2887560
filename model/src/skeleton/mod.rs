//! The synchronization skeleton: a program without the code that cannot matter to its processes.
//!
//! It is laid over the program, so every place in it is a place in the full code. What it keeps of
//! a function depends only on that function and those that it calls.

mod dispatch;
mod effects;
mod slice;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::{Callee, Expr, FunctionId, Instr, Label, Program, Site};
pub use effects::{Effects, Influence, Parameters};

pub struct Skeleton {
    effects: Vec<Effects>,
    /// For each instruction of each function, the first kept one that control gets to from there.
    landings: Vec<Box<[Label]>>,
    /// For each function, its kept calls whose results nothing uses, from last to first.
    discarded: Vec<Box<[Label]>>,
    /// Whether scanned code other than the function itself names it.
    called: Vec<bool>,
    /// For the calls of which only the module or only the name is written, what they may mean.
    plausible: FxHashMap<Site, Box<[FunctionId]>>,
}

impl Skeleton {
    /// The program must have no backward jump.
    pub fn of(program: &Program) -> Self {
        let count = program.functions.len();
        let mut skeleton = Self {
            effects: vec![Effects::default(); count],
            landings: vec![Box::default(); count],
            discarded: vec![Box::default(); count],
            called: vec![false; count],
            plausible: FxHashMap::default(),
        };
        let mut calls = call_graph(program);
        let id = |node: NodeIndex| FunctionId(node.index() as u32);
        for edge in calls.raw_edges() {
            let is_scanned = !program.function(id(edge.source())).traits.library;
            skeleton.called[edge.target().index()] |= is_scanned && edge.source() != edge.target();
        }
        let (mut component_of, mut is_queued) = (vec![usize::MAX; count], vec![false; count]);
        // Components come callees first.
        for (number, component) in kosaraju_scc(&calls).into_iter().enumerate() {
            for node in &component {
                (component_of[node.index()], is_queued[node.index()]) = (number, true);
            }
            let mut queue = std::collections::VecDeque::from(component.clone());
            while let Some(node) = queue.pop_front() {
                is_queued[node.index()] = false;
                if skeleton.summarize(program, id(node)) {
                    let callers = calls.neighbors_directed(node, petgraph::Incoming);
                    queue.extend(callers.filter(|node| {
                        component_of[node.index()] == number
                            && !std::mem::replace(&mut is_queued[node.index()], true)
                    }));
                }
            }
            let callees = component.iter().flat_map(|node| calls.neighbors(*node));
            let mut below =
                Vec::from_iter(callees.filter(|node| component_of[node.index()] != number));
            below.sort_unstable();
            below.dedup();
            let own = component
                .iter()
                .map(|node| skeleton.scanned_size(program, id(*node)));
            let below = below
                .iter()
                .map(|node| skeleton.effects[node.index()].weight);
            let weight = own.chain(below).fold(0, u32::saturating_add);
            let loops = component.len() > 1 || calls.contains_edge(component[0], component[0]);
            // The frontend's own loops, and those of the library, walk a collection.
            let polls = |node: &NodeIndex| {
                let (traits, effects) = (
                    program.function(id(*node)).traits,
                    skeleton.effects[node.index()],
                );
                !traits.library
                    && !traits.closure
                    && (effects.acts || effects.influence > Influence::Pure)
            };
            let polls = loops && component.iter().any(polls);
            for node in component {
                let effects = &mut skeleton.effects[node.index()];
                (effects.weight, effects.loops) = (weight, loops);
                effects.strays |= polls;
            }
        }
        skeleton.plausible = dispatch::plausible_callees(program, &skeleton.called);
        for (site, callees) in &skeleton.plausible {
            calls.extend_with_edges(callees.iter().map(|function| (site.function.0, function.0)));
        }
        skeleton.spread_influence(program, &calls);
        skeleton
    }

    /// A function may synchronize if one of its plausible callees does.
    fn spread_influence(&mut self, program: &Program, calls: &DiGraph<(), ()>) {
        let mut open = Vec::from_iter(
            self.plausible
                .values()
                .flatten()
                .map(|function| function.0 as usize),
        );
        while let Some(callee) = open.pop() {
            let mut level = self.effects[callee].influence;
            if level < Influence::Synchronizes {
                continue;
            }
            // To start the callback modules of a behaviour makes no caller a root.
            if !program.functions[callee].traits.library {
                level = Influence::Synchronizes;
            }
            for caller in calls.neighbors_directed(NodeIndex::new(callee), petgraph::Incoming) {
                let (is_scanned, own) = (
                    !program.functions[caller.index()].traits.library,
                    &mut self.effects[caller.index()].influence,
                );
                if is_scanned && *own < level {
                    *own = level;
                    open.push(caller.index());
                }
            }
        }
    }

    pub fn plausible_callees(&self, call: Site) -> &[FunctionId] {
        self.plausible.get(&call).map_or(&[], |items| items)
    }

    /// Whether the function's effects have changed.
    fn summarize(&mut self, program: &Program, id: FunctionId) -> bool {
        let slice = slice::of(program.function(id), &self.effects);
        let effects = effects::of(program, program.function(id), &slice, &self.effects);
        self.landings[id.0 as usize] = slice.landings;
        self.discarded[id.0 as usize] = slice.discarded.into();
        let known = &mut self.effects[id.0 as usize];
        let joined = known.join(effects);
        std::mem::replace(known, joined) != joined
    }

    fn scanned_size(&self, program: &Program, id: FunctionId) -> u32 {
        u32::from(!program.function(id).traits.library) * self.size(id)
    }

    pub fn effects(&self, id: FunctionId) -> &Effects {
        &self.effects[id.0 as usize]
    }

    pub fn is_called(&self, id: FunctionId) -> bool {
        self.called[id.0 as usize]
    }

    /// Where control goes on from this place. An instruction that is kept gives itself.
    pub fn landing(&self, site: Site) -> Label {
        self.landings[site.function.0 as usize][site.label as usize]
    }

    pub fn is_result_needed(&self, call: Site) -> bool {
        let discarded = &self.discarded[call.function.0 as usize];
        discarded
            .binary_search_by(|number| call.label.cmp(number))
            .is_err()
    }

    /// The instructions that it keeps of a function.
    pub fn size(&self, id: FunctionId) -> u32 {
        let landings = (0..).zip(&self.landings[id.0 as usize]);
        landings
            .filter(|(label, landing)| label == *landing)
            .count() as u32
    }
}

/// A function that makes a closure counts as calling it.
fn call_graph(program: &Program) -> DiGraph<(), ()> {
    let mut graph = DiGraph::default();
    (program.functions.iter()).for_each(|_| _ = graph.add_node(()));
    let mut callees = Vec::new();
    for (caller, function) in (0..).zip(&program.functions) {
        for instr in &function.code {
            if let Instr::Call { callee, .. } = instr
                && let Callee::Direct(callee) = **callee
            {
                callees.push(callee.0);
            }
            instr.walk_operands(&mut |expr| {
                if let Expr::Closure(callee, _) = expr {
                    callees.push(callee.0);
                }
            });
        }
        callees.sort_unstable();
        callees.dedup();
        graph.extend_with_edges(callees.drain(..).map(|callee| (caller, callee)));
    }
    graph
}
