//! Chooses the calls that start a slice's services.

use deadlock_checker::Call;
use deadlock_model::{Expr, FunctionId};
use deadlock_synch_graph::{ClassId, ContextId, PointKind, Role};

use super::{Planner, Subject, sorted};
use crate::scan::bounds::{MAX_MEMBERS, STARTER_DISTANCE};

/// A start-up call, and the members that it may start.
struct Starter {
    call: Call,
    starts: Vec<ClassId>,
}

impl Planner<'_> {
    pub(super) fn boot(&self, subject: &mut Subject) -> Vec<Call> {
        let mut starters = if subject.is_whole {
            self.outermost_starters(subject)
        } else {
            self.nearest_starters(subject)
        };
        let mut boot = Vec::new();
        while !starters.is_empty() {
            let needs = |starter: &Starter| {
                let others = starters.iter().filter(|other| other.call != starter.call);
                others
                    .map(|other| self.dependence(starter, other))
                    .sum::<usize>()
            };
            let next = (0..starters.len())
                .min_by_key(|index| needs(&starters[*index]))
                .unwrap_or(0);
            let Starter { call, starts } = starters.remove(next);
            if call.unknowns > 0 || self.is_anonymous(&starts) {
                let is_twin = starts.iter().any(|class| {
                    subject.twins.contains(class) && self.is_started_by_client(*class)
                });
                boot.extend(is_twin.then(|| call.clone()));
            }
            boot.push(call);
        }
        boot
    }

    /// Where the program has callers of its own, made-up arguments may be none that they pass.
    fn starting_call(&self, function: FunctionId, known: &[Expr]) -> Call {
        let call = self.call(function, known, true);
        Call {
            is_public: call.unknowns == 0 || !self.graph.is_called(function),
            ..call
        }
    }

    fn is_anonymous(&self, classes: &[ClassId]) -> bool {
        classes
            .iter()
            .filter(|class| self.graph.is_service(**class))
            .count()
            == 1
            && classes
                .iter()
                .all(|class| self.graph.class(*class).names.is_empty())
    }

    fn is_started_by_client(&self, class: ClassId) -> bool {
        let mut parents = self
            .graph
            .spawns_of(class)
            .map(|id| self.graph.point(id).class);
        parents.any(|parent| self.graph.class(parent).site().is_none())
    }

    /// How much one starter's processes need those of another, above all while they start.
    fn dependence(&self, starter: &Starter, other: &Starter) -> usize {
        let points = starter
            .starts
            .iter()
            .flat_map(|class| self.graph.points_of(*class))
            .map(|(_, point)| point);
        let uses = points.filter(|point| {
            matches!(point.kind, PointKind::Request { .. } | PointKind::Send)
                && point.targets.iter().any(|t| other.starts.contains(t))
        });
        uses.map(|point| if point.is_early { 100 } else { 1 })
            .max()
            .unwrap_or(0)
    }

    /// The API functions through which a process comes to start this class, nearest first.
    fn starting_calls(&self, class: ClassId) -> impl Iterator<Item = ContextId> {
        let spawns = self
            .graph
            .spawns_of(class)
            .map(|id| self.graph.point(id).context);
        let callers = self.graph.callers_of(spawns).take(STARTER_DISTANCE);
        callers.filter(|id| self.is_api(self.graph.context(*id).function))
    }

    /// The fewest of the functions that nothing calls which together start all services.
    fn outermost_starters(&self, subject: &Subject) -> Vec<Starter> {
        let mut options: Vec<(FunctionId, Vec<ClassId>)> = Vec::new();
        for &class in &subject.members {
            let calls = self.starting_calls(class).map(|id| self.graph.context(id));
            let calls = calls.filter(|context| self.graph.class(context.class).site().is_none());
            for function in sorted(calls.map(|context| context.function)) {
                let started = self.graph.descendants([class]);
                match options.iter_mut().find(|option| option.0 == function) {
                    Some(option) => option.1.extend(started),
                    None => options.push((function, started.collect())),
                }
            }
        }
        let outermost = options
            .iter()
            .filter(|option| !self.graph.is_called(option.0));
        let really_started = sorted(outermost.flat_map(|option| option.1.iter().copied()));
        // A client can call a start function that the program only uses with arguments of its own.
        let is_copy = |class: &ClassId| {
            let role = self.graph.class(*class).role;
            !really_started.contains(class)
                && really_started
                    .iter()
                    .any(|other| self.graph.class(*other).role == role)
        };
        let mut missing: Vec<ClassId> = subject
            .members
            .iter()
            .copied()
            .filter(|class| self.graph.is_service(*class) && !is_copy(class))
            .collect();
        let mut starters = Vec::new();
        loop {
            let merit = |(function, starts): &&(FunctionId, Vec<ClassId>)| {
                let count = missing
                    .iter()
                    .filter(|class| starts.contains(class))
                    .count();
                let arity = self.graph.program.function(*function).arity;
                (
                    count,
                    !self.graph.is_called(*function),
                    arity,
                    std::cmp::Reverse(*function),
                )
            };
            let Some((function, starts)) = options
                .iter()
                .max_by_key(merit)
                .filter(|best| merit(best).0 > 0)
            else {
                return starters;
            };
            // Classes of one place that differ only in who started them need one starter.
            let kind = |class: &ClassId| {
                (
                    self.graph.class(*class).role,
                    &self.graph.class(*class).homes,
                )
            };
            missing.retain(|class| !starts.iter().any(|other| kind(other) == kind(class)));
            starters.push(Starter {
                call: self.starting_call(*function, &[]),
                starts: sorted(starts.iter().copied()),
            });
        }
    }

    /// Each member that no other starts runs its own start function, on the arguments that value
    /// flow found. One that has none brings its parent into the slice.
    fn nearest_starters(&self, subject: &mut Subject) -> Vec<Starter> {
        let mut starters: Vec<Starter> = Vec::new();
        let mut next = 0;
        while let Some(&class) = subject.members.get(next) {
            next += 1;
            let parents = sorted(
                self.graph
                    .spawns_of(class)
                    .map(|id| self.graph.point(id).class),
            );
            let is_ancestor =
                |parent: &ClassId| *parent != class && subject.members.contains(parent);
            let call = match self.graph.class(class).role {
                Role::Root(function) => Some(self.call(function, &[], true)),
                _ if parents.iter().any(is_ancestor) => continue,
                _ if !self.graph.is_service(class) && parents.contains(&ClassId::CLIENT) => {
                    continue;
                }
                _ => self.own_start(class),
            };
            let starts = sorted(
                self.graph
                    .descendants([class])
                    .filter(|other| subject.members.contains(other)),
            );
            match call {
                Some(call) if starters.iter().any(|starter| starter.call == call) => {}
                Some(call) => starters.push(Starter { call, starts }),
                None if subject.members.len() < MAX_MEMBERS => {
                    subject.members.extend(
                        parents
                            .iter()
                            .find(|parent| **parent != class && **parent != ClassId::CLIENT),
                    );
                }
                None => {}
            }
        }
        starters
    }

    /// The nearest start function, as the program itself calls it if it does.
    fn own_start(&self, class: ClassId) -> Option<Call> {
        let contexts: Vec<_> = self
            .starting_calls(class)
            .take(12)
            .map(|id| self.graph.context(id))
            .collect();
        let nearest = contexts.first()?.function;
        let own = contexts
            .iter()
            .filter(|context| context.function == nearest);
        // Nothing can address a process by a name that its start was not given.
        let names = &self.graph.class(class).names;
        let context = own.min_by_key(|context| {
            let mut has_name = false;
            let mut look =
                |expr: &Expr| has_name |= expr.as_atom().is_some_and(|atom| names.contains(&atom));
            context.args.iter().for_each(|arg| arg.walk(&mut look));
            (context.callers.is_empty(), !has_name)
        })?;
        Some(self.starting_call(nearest, &context.args))
    }
}
