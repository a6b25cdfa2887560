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
        let class = steps.first().map(|step| self.context(step.0).class);
        let is_server = class.is_some_and(|class| !self.handlers(class).is_empty());
        // A loop that collects answers is no place to idle, least of all for the wait that it makes.
        let idles = |(id, label): Step| {
            let mut points = self
                .context(id)
                .points
                .iter()
                .map(|point| self.point(*point));
            points.any(|point| {
                self.rests_at(point)
                    && point.label != label
                    && (point.kind == PointKind::Serve || !is_server)
            })
        };
        let mut taken = Vec::from_iter(steps.iter().map(|step| (*step, None)));
        let (mut ways, mut seen, mut next) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&(step, _)) = taken.get(next).filter(|_| ways.len() < MAX_WAYS) {
            let (context, is_from_idle) = (self.context(step.0), idles(step));
            if is_from_idle || context.is_entry {
                let down = std::iter::successors(Some(next), |index| taken[*index].1);
                let mut steps = Vec::from_iter(down.map(|index| taken[index].0));
                steps.reverse();
                let tags = self.tags_along(&steps);
                ways.push(Way {
                    steps,
                    is_from_idle,
                    tags,
                });
            } else if seen.insert(step.0) {
                taken.extend(context.callers.iter().map(|caller| (*caller, Some(next))));
            }
            next += 1;
        }
        // A loop that calls itself knows the states after the first one too.
        let recurs = |id: ContextId| self.context(id).callees().any(|context| context == id);
        let general = Vec::from_iter(
            ways.iter()
                .map(Way::start)
                .filter(|context| recurs(*context)),
        );
        let is_alike =
            |a: ContextId, b: ContextId| self.context(a).function == self.context(b).function;
        ways.retain(|way| {
            recurs(way.start())
                || !general
                    .iter()
                    .any(|context| is_alike(*context, way.start()))
        });
        ways
    }

    /// Every chain of calls from the outermost scanned function of the way to the steps.
    pub fn detours(&self, way: &Way, steps: &[Step]) -> Vec<Step> {
        let route = self.route(steps).into_group_map_by(|pair| pair.0);
        let top = way.steps.iter().rfind(|step| !self.is_in_library(step.0));
        let below = breadth_first(top.map(|pair| pair.0), |id| {
            let calls = route.get(&id).into_iter().flatten();
            calls
                .flat_map(|call| self.callees_at(*call))
                .filter(|context| route.contains_key(context))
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
        let steps = way.steps.iter().filter(|step| !self.is_in_library(step.0));
        let clauses = steps.flat_map(|step| {
            clauses_before(self.program.function(self.context(step.0).function), step.1)
        });
        clauses
            .flat_map(|clause| &clause.patterns)
            .flat_map(atoms)
            .collect()
    }

    fn tags_along(&self, steps: &[Step]) -> Vec<Name> {
        let handled = steps.iter().find_map(|step| self.context(step.0).trigger);
        let written =
            |step: &Step| tags_before(self.program.function(self.context(step.0).function), step.1);
        let outermost = steps
            .iter()
            .rev()
            .filter(|step| !self.is_in_library(step.0))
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
        let is_below = |pair: &Step| below.contains(&pair.0);
        let callers = |(id, _): Step| self.context(id).callers.iter().copied().filter(is_below);
        breadth_first(
            points
                .map(|point| (point.context, point.label))
                .filter(is_below),
            callers,
        )
        .collect()
    }

    /// The module whose code serves for the class: its first callback module, or that of its loop.
    pub fn server_module(&self, class: ClassId) -> Option<ModuleId> {
        let mut idle = self
            .points_of(class)
            .map(|pair| pair.1)
            .filter(|point| self.rests_at(point));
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
                    Some(parts.iter().any(|part| part.as_atom().is_some()))
                }
                Callee::Value(_) | Callee::Spread(_) => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}
