//! The control edges of one class, straight from each of some chosen places to the next.

use std::collections::BTreeSet;

use deadlock_model::{Callee, FunctionId, Instr, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ClassId, ContextId, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stop {
    Start,
    /// The main loop of a library server.
    Serve,
    At(Site),
}

struct Walker<'g> {
    graph: &'g SynchGraph<'g>,
    stops: &'g FxHashSet<Site>,
    /// The user code that each place enters, directly or through a library.
    callees: FxHashMap<Stop, BTreeSet<FunctionId>>,
    /// The stops that each function gets to first, and whether it can return without any.
    firsts: FxHashMap<FunctionId, (BTreeSet<Stop>, bool)>,
    serves: bool,
}

impl SynchGraph<'_> {
    /// The functions of user code that a class runs, outermost first.
    pub fn own_functions(&self, class: ClassId) -> impl Iterator<Item = FunctionId> {
        let contexts = self.callees_of(self.class(class).entries.iter().copied());
        contexts
            .filter(|id| !self.is_in_library(*id))
            .map(|id| self.context(id).function)
    }

    /// A return is taken to lead to every caller.
    pub fn control_edges(&self, class: ClassId, stops: &FxHashSet<Site>) -> BTreeSet<(Stop, Stop)> {
        let mut walker = Walker {
            graph: self,
            stops,
            callees: FxHashMap::default(),
            firsts: FxHashMap::default(),
            serves: false,
        };
        match self.class(class).system {
            Some(_) => walker.link_by_text(class),
            None => walker.link_by_flow(class),
        }
        walker.summarize();
        let sites = stops.iter().map(|site| Stop::At(*site));
        let all = sites
            .chain([Stop::Start])
            .chain(walker.serves.then_some(Stop::Serve));
        all.flat_map(|from| walker.after(from).into_iter().map(move |to| (from, to)))
            .collect()
    }
}

impl Walker<'_> {
    fn link_by_flow(&mut self, class: ClassId) {
        let graph = self.graph;
        let entries = graph.class(class).entries.iter();
        let mut open: Vec<(Stop, ContextId)> = entries.map(|id| (Stop::Start, *id)).collect();
        let mut seen = FxHashSet::default();
        while let Some((mut from, id)) = open.pop() {
            let context = graph.context(id);
            let traits = graph.program.function(context.function).traits;
            if traits.server_loop {
                (from, self.serves) = (Stop::Serve, true);
            }
            if !traits.library {
                self.callees
                    .entry(from)
                    .or_default()
                    .insert(context.function);
            }
            if !seen.insert((traits.library.then_some(from), id)) {
                continue;
            }
            open.extend(
                context
                    .calls
                    .iter()
                    .map(|&(label, callee)| match traits.library {
                        true => (from, callee),
                        false => (Stop::At(graph.site_of((id, label))), callee),
                    }),
            );
        }
    }

    fn link_by_text(&mut self, class: ClassId) {
        let (program, class) = (self.graph.program, self.graph.class(class));
        let roots = match (class.role, class.system) {
            (crate::Role::Client, Some(system)) => program.systems[system].operations.clone(),
            _ => vec![self.graph.context(class.entries[0]).function],
        };
        let mut open: Vec<_> = roots
            .into_iter()
            .map(|function| (Stop::Start, function))
            .collect();
        let mut seen = FxHashSet::default();
        while let Some((from, function)) = open.pop() {
            self.callees.entry(from).or_default().insert(function);
            if !seen.insert(function) {
                continue;
            }
            for (label, instr) in (0..).zip(&program.function(function).code) {
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    open.push((Stop::At(Site { function, label }), callee));
                }
            }
        }
    }

    /// To a fixed point, since functions may be recursive.
    fn summarize(&mut self) {
        let functions: BTreeSet<FunctionId> = self.callees.values().flatten().copied().collect();
        self.firsts = functions
            .iter()
            .map(|function| (*function, Default::default()))
            .collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &function in functions.iter().rev() {
                let found = self.walk(Site { function, label: 0 }, false);
                has_changed |= self.firsts[&function] != found;
                self.firsts.insert(function, found);
            }
        }
    }

    /// Adds the first stops of what a place calls, and says whether control can get past it.
    fn enter(&self, from: Stop, found: &mut BTreeSet<Stop>) -> bool {
        let Some(callees) = self.callees.get(&from) else {
            return true;
        };
        let mut passes = false;
        for (stops, returns) in callees.iter().map(|function| &self.firsts[function]) {
            found.extend(stops);
            passes |= returns;
        }
        passes
    }

    /// The next stops within one call, and whether it can return first.
    fn walk(&self, start: Site, is_past: bool) -> (BTreeSet<Stop>, bool) {
        let function = self.graph.program.function(start.function);
        let (mut found, mut returns) = (BTreeSet::new(), false);
        let (mut open, mut seen) = (vec![(start.label, is_past)], FxHashSet::default());
        while let Some((label, is_past)) = open.pop() {
            let site = Site { label, ..start };
            let Some(instr) = function.code.get(label as usize) else {
                continue;
            };
            if !seen.insert((label, is_past)) {
                continue;
            }
            if !is_past && self.stops.contains(&site) {
                found.insert(Stop::At(site));
            } else if is_past || self.enter(Stop::At(site), &mut found) {
                returns |= matches!(instr, Instr::Return(_) | Instr::Call { result: None, .. });
                // Nearly anything might raise, so edges to handlers would join everything.
                let mut next = function.successors(label);
                if function.handler_at(label).is_some() {
                    next.pop();
                }
                open.extend(next.into_iter().map(|number| (number, false)));
            }
        }
        (found, returns)
    }

    fn after(&self, stop: Stop) -> BTreeSet<Stop> {
        let mut found = BTreeSet::new();
        let Stop::At(site) = stop else {
            let passes = self.enter(stop, &mut found);
            found.extend((passes && self.serves && stop == Stop::Start).then_some(Stop::Serve));
            return found;
        };
        self.enter(stop, &mut found);
        let (mut open, mut left) = (vec![site], FxHashSet::default());
        while let Some(site) = open.pop() {
            let (stops, returns) = self.walk(site, true);
            found.extend(stops);
            if !returns || !left.insert(site.function) {
                continue;
            }
            for (caller, _) in self
                .callees
                .iter()
                .filter(|callee| callee.1.contains(&site.function))
            {
                match caller {
                    Stop::At(caller) => open.push(*caller),
                    _ => found.extend(self.serves.then_some(Stop::Serve)),
                }
            }
        }
        found
    }
}
