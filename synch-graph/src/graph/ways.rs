//! The shortest chains of calls that bring a process to some steps.

use deadlock_model::{Instr, ModuleId, Name, Pattern};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::handlers::{clauses_before, tags_before};
use super::{ClassId, ContextId, Point, PointKind, Step, SynchGraph, breadth_first};

/// More triggers than this reach a step only through code that they all share.
const MAX_WAYS: usize = 48;

pub struct Way {
    /// From one of the steps up to the context in which the process idles or begins.
    pub steps: Vec<Step>,
    /// It idles there.
    pub is_from_idle: bool,
    /// The tags of the messages that set the process on this way.
    pub tags: Vec<Name>,
}

impl Way {
    pub fn start(&self) -> ContextId {
        self.steps[self.steps.len() - 1].0
    }
}

impl SynchGraph<'_> {
    /// One for each handler, the shortest first. The steps are all of one class.
    pub fn ways(&self, steps: &[Step]) -> Vec<Way> {
        let class = steps.first().map(|own| self.context(own.0).class);
        let is_server = class.is_some_and(|own| !self.handlers(own).is_empty());
        // A loop that collects answers is no place to idle, least of all for the wait that it makes.
        let idles = |(id, label): Step| {
            let mut points = self.context(id).points.iter().map(|own| self.point(*own));
            points.any(|own| {
                self.rests_at(own)
                    && own.label != label
                    && (own.kind == PointKind::Serve || !is_server)
            })
        };
        let mut taken = Vec::from_iter(steps.iter().map(|own| (*own, None)));
        let (mut ways, mut seen, mut next) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&(step, _)) = taken.get(next).filter(|_| ways.len() < MAX_WAYS) {
            let (context, is_from_idle) = (self.context(step.0), idles(step));
            if is_from_idle || context.is_entry {
                let down = std::iter::successors(Some(next), |own| taken[*own].1);
                let mut steps = Vec::from_iter(down.map(|own| taken[own].0));
                steps.reverse();
                let tags = self.tags_along(&steps);
                ways.push(Way {
                    steps,
                    is_from_idle,
                    tags,
                });
            } else if seen.insert(step.0) {
                taken.extend(context.callers.iter().map(|own| (*own, Some(next))));
            }
            next += 1;
        }
        // A loop that calls itself knows the states after the first one too.
        let recurs = |id: ContextId| self.context(id).callees().any(|own| own == id);
        let general = Vec::from_iter(ways.iter().map(Way::start).filter(|own| recurs(*own)));
        let is_alike =
            |a: ContextId, b: ContextId| self.context(a).function == self.context(b).function;
        ways.retain(|way| {
            recurs(way.start()) || !general.iter().any(|own| is_alike(*own, way.start()))
        });
        ways
    }

    /// Every chain of calls from the outermost scanned function of the way to the steps.
    pub fn detours(&self, way: &Way, steps: &[Step]) -> Vec<Step> {
        let route = self.route(steps).into_group_map_by(|own| own.0);
        let top = way.steps.iter().rfind(|own| !self.is_in_library(own.0));
        let below = breadth_first(top.map(|own| own.0), |id| {
            let calls = route.get(&id).into_iter().flatten();
            calls
                .flat_map(|own| self.callees_at(*own))
                .filter(|own| route.contains_key(own))
        });
        below
            .flat_map(|id| route.get(&id).into_iter().flatten().copied())
            .collect()
    }

    /// The atoms in the patterns that a message must match to take this way.
    pub fn atoms_along(&self, way: &Way) -> Vec<Name> {
        fn atoms(pattern: &Pattern) -> Vec<Name> {
            match pattern {
                Pattern::Tuple(parts) | Pattern::All(parts) => {
                    parts.iter().flat_map(atoms).collect()
                }
                _ => Vec::from_iter(pattern.tag()),
            }
        }
        let steps = way.steps.iter().filter(|own| !self.is_in_library(own.0));
        let clauses = steps.flat_map(|own| {
            clauses_before(self.program.function(self.context(own.0).function), own.1)
        });
        clauses
            .flat_map(|own| &own.patterns)
            .flat_map(atoms)
            .collect()
    }

    fn tags_along(&self, steps: &[Step]) -> Vec<Name> {
        let handled = steps.iter().find_map(|own| self.context(own.0).trigger);
        let written =
            |step: &Step| tags_before(self.program.function(self.context(step.0).function), step.1);
        let outermost = steps
            .iter()
            .rev()
            .filter(|own| !self.is_in_library(own.0))
            .take(2);
        match handled {
            Some(tag) => vec![tag],
            None => outermost.flat_map(written).collect(),
        }
    }

    /// The steps that lead from a call down to these points.
    pub fn steps_between<'p>(
        &self,
        call: Step,
        points: impl Iterator<Item = &'p Point>,
    ) -> Vec<Step> {
        let below = FxHashSet::from_iter(self.callees_of(self.callees_at(call)));
        let is_below = |own: &Step| below.contains(&own.0);
        let callers = |(id, _): Step| self.context(id).callers.iter().copied().filter(is_below);
        breadth_first(
            points.map(|own| (own.context, own.label)).filter(is_below),
            callers,
        )
        .collect()
    }

    /// The module whose code serves for the class: its first callback module, or that of its loop.
    pub fn server_module(&self, class: ClassId) -> Option<ModuleId> {
        let mut idle = self
            .points_of(class)
            .map(|own| own.1)
            .filter(|own| self.rests_at(own));
        match self.handlers(class) {
            [] => Some(
                self.program
                    .function(self.context(idle.next()?.context).function)
                    .module,
            ),
            _ => self.class(class).homes.first().copied(),
        }
    }

    /// Whether the step is a call whose callee is chosen at run time, and if so whether its name is written.
    pub fn dynamic_call(&self, step: Step) -> Option<bool> {
        use deadlock_model::{Callee, Expr, Prim};
        match self.program.instr(self.site_of(step)) {
            Instr::Call { callee, .. } => match &**callee {
                Callee::Value(Expr::Prim(Prim::FunctionNamed, parts)) => {
                    Some(parts.iter().any(|own| own.as_atom().is_some()))
                }
                Callee::Value(_) | Callee::Spread(_) => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}
