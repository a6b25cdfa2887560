//! Turns candidates into what the checker needs: the processes to start, the calls to make and the
//! waits to head for.

mod approach;
mod boot;
mod entries;
mod modular;
mod path_plan;
mod slice;
mod systems;
mod topics;
mod triggers;

use std::rc::Rc;

use deadlock_checker::{Call, Goal, Interleaving, Queues, Scenario, Slice};
use deadlock_model::{Expr, FunctionId, Site, Var};
use deadlock_synch_graph::{
    Candidate, CandidateKind, Cause, ClassId, PointId, Role, Step, Suspect, SynchGraph,
};
use rustc_hash::FxHashMap;

use super::bounds::{self, PLAIN_CALLS, SET_UP_CALLS};
use crate::{MemoryModel, Settings};
pub(crate) use modular::Variant;
pub(crate) use systems::closed_system;
pub(crate) use topics::Topic;
use triggers::{Chain, add_new};

/// The classes that one slice runs, and the waits that it is about.
struct Subject {
    members: Vec<ClassId>,
    waits: Vec<PointId>,
    is_whole: bool,
    /// Classes that may wait for another of their own instances.
    twins: Vec<ClassId>,
}

/// The searches of one topic.
pub(crate) struct Plan {
    pub is_whole: bool,
    /// Each root of a whole group, run once on its real values and with no clients.
    pub closed: Vec<Scenario>,
    /// The members with clients. `None` if that adds nothing to the closed runs.
    pub open: Option<Scenario>,
    /// Where `open` is `None`, what it would be. It serves if a closed run cannot be finished.
    pub fallback: Option<Scenario>,
    /// One for each candidate that something can trigger.
    pub goals: Vec<Option<Goal>>,
    /// For the search of a whole group that heads for no candidate.
    pub plain: Option<Goal>,
}

pub(crate) struct Planner<'g> {
    pub graph: &'g SynchGraph<'g>,
    pub settings: &'g Settings,
    pub model: MemoryModel,
    /// The library's own processes, which every slice has.
    services: Vec<ClassId>,
    stop_requests: Vec<PointId>,
    approaches: approach::Approaches,
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// A function without parameters, and all that it starts.
pub(super) fn alone(root: FunctionId, settings: &Settings) -> Scenario {
    Scenario {
        boot: vec![Call {
            function: root,
            args: Vec::new(),
            unknowns: 0,
            is_public: true,
        }],
        operations: Vec::new(),
        rescues: Some(Vec::new()),
        crashes: true,
        interleaving: if settings.reduction {
            Interleaving::Reduced
        } else {
            Interleaving::Full
        },
        limits: bounds::exhaustive(settings),
        internal_tags: Default::default(),
        slice: None,
        is_on_skeleton: false,
        tasking: None,
        queues: Queues::Fifo,
        is_exhaustive: true,
        finds_all: settings.finds_all,
        skips_hangs: settings.skips_hangs,
        is_timed: false,
        uses_ample_sets: settings.reduction,
        watch: None,
    }
}

impl<'g> Planner<'g> {
    pub fn new(graph: &'g SynchGraph<'g>, settings: &'g Settings, model: MemoryModel) -> Self {
        let mut planner = Self {
            graph,
            settings,
            model,
            services: Vec::new(),
            stop_requests: Vec::new(),
            approaches: Default::default(),
        };
        if graph.skeleton.is_some() {
            planner.services = graph
                .class_ids()
                .filter(|class| graph.is_shared(*class))
                .collect();
            planner.stop_requests = planner.find_stop_requests();
        }
        planner
    }

    pub fn plan(&self, members: &[ClassId], is_whole: bool, candidates: &[&Candidate]) -> Plan {
        let mut subject = self.subject(members, is_whole, candidates);
        let roots = members.iter().filter(|_| is_whole);
        let closed = Vec::from_iter(roots.filter_map(|class| self.closed(*class)));
        let boot = self.boot(&mut subject);
        let mut known = FxHashMap::default();
        let chains = Vec::from_iter(
            candidates
                .iter()
                .map(|candidate| self.chains(candidate, &subject, &mut known)),
        );
        let mut functions = Vec::new();
        for chain in chains.iter().flatten() {
            add_new(
                &mut functions,
                chain.calls.iter().copied(),
                chain.calls.len(),
            );
        }
        let most = if is_whole { PLAIN_CALLS } else { SET_UP_CALLS };
        let mut set_up = Vec::new();
        add_new(
            &mut set_up,
            chains
                .iter()
                .flatten()
                .flat_map(|own| &own.preparations)
                .copied(),
            SET_UP_CALLS,
        );
        add_new(
            &mut set_up,
            self.set_up_calls(&subject.members, &boot, most),
            2 * most,
        );
        add_new(&mut functions, set_up.iter().copied(), set_up.len());
        let slice = Slice {
            // In a large system the paths are too many already.
            varies_settings: is_whole,
            ..self.slice(
                &subject.members,
                &subject.waits,
                Some(self.relevant(&subject)),
            )
        };
        let waiters = candidates
            .iter()
            .map(|candidate| candidate.waits.len())
            .max();
        let size = self.size(&slice);
        let scenario = Scenario {
            rescues: self.rescues(&subject.members),
            ..self.open(&subject, boot, functions, slice, waiters)
        };
        let goal = |(candidate, chains): (&&Candidate, &Vec<Rc<Chain>>)| {
            let is_triggered = |(wait, chain): (&Suspect, &Rc<Chain>)| {
                // A process that is being stopped stops its own children.
                let is_passed_on =
                    wait.site.is_none() && chains.iter().any(|chain| !chain.calls.is_empty());
                chain.is_spontaneous || !chain.calls.is_empty() || is_passed_on && is_whole
            };
            let is_wanted = self.objection(candidate).is_none()
                && candidate.waits.iter().zip(chains).all(is_triggered);
            is_wanted.then(|| self.goal(candidate, chains, &set_up, &scenario, size))
        };
        let goals = candidates.iter().zip(&chains).map(goal).collect();
        let is_run_closed = |call: &Call| closed.iter().any(|scenario| scenario.boot[0] == *call);
        let adds_nothing = is_whole
            && scenario.operations.is_empty()
            && scenario.boot.len() <= 1
            && scenario.boot.iter().all(is_run_closed);
        let (open, fallback) = if adds_nothing {
            (None, Some(scenario))
        } else {
            (Some(scenario), None)
        };
        Plan {
            plain: (is_whole && !adds_nothing).then(|| bounds::goal(self.settings, size, false)),
            is_whole,
            closed,
            open,
            fallback,
            goals,
        }
    }

    fn subject(&self, members: &[ClassId], is_whole: bool, candidates: &[&Candidate]) -> Subject {
        let loops = candidates.iter().filter(|candidate| {
            candidate.classes[1..]
                .iter()
                .all(|other| *other == candidate.classes[0])
                && (candidate.is_cycle() || candidate.classes.len() > 1)
        });
        Subject {
            members: members.to_vec(),
            waits: sorted(candidates.iter().flat_map(|candidate| candidate.points())),
            is_whole,
            twins: (loops.map(|candidate| candidate.classes[0]))
                .filter(|class| !self.graph.class(*class).has_one_instance())
                .collect(),
        }
    }

    fn chains<'c>(
        &self,
        candidate: &'c Candidate,
        subject: &Subject,
        known: &mut FxHashMap<(&'c [Step], bool), Rc<Chain>>,
    ) -> Vec<Rc<Chain>> {
        let waits = candidate.classes.iter().zip(&candidate.waits);
        let mut chain = |class, wait: &'c Suspect| {
            known
                .entry((&wait.steps, candidate.is_about_reply()))
                .or_insert_with_key(|pair| {
                    Rc::new(self.chain(class, wait, &subject.members, pair.1))
                })
                .clone()
        };
        waits.map(|(class, wait)| chain(*class, wait)).collect()
    }

    fn open(
        &self,
        subject: &Subject,
        boot: Vec<Call>,
        mut functions: Vec<FunctionId>,
        slice: Slice,
        waiters: Option<usize>,
    ) -> Scenario {
        functions.retain(|function| {
            !(boot.iter()).any(|call| call.function == *function && call.args.is_empty())
        });
        let operation = |function| self.call(function, &[], !self.graph.is_called(function));
        let limits = bounds::open(self.settings, waiters.unwrap_or(0));
        Scenario {
            operations: functions.into_iter().map(operation).collect(),
            rescues: None,
            crashes: true,
            interleaving: Interleaving::Messages,
            limits: if subject.is_whole {
                limits
            } else {
                bounds::narrow(limits)
            },
            internal_tags: self.internal_tags(&subject.members, Some(&slice)),
            slice: Some(slice),
            is_on_skeleton: true,
            tasking: None,
            queues: Queues::Fifo,
            is_exhaustive: false,
            finds_all: true,
            skips_hangs: false,
            is_timed: false,
            uses_ample_sets: false,
            watch: None,
            boot,
        }
    }

    fn goal(
        &self,
        candidate: &Candidate,
        chains: &[Rc<Chain>],
        set_up: &[FunctionId],
        scenario: &Scenario,
        size: u64,
    ) -> Goal {
        let positions = |functions: &[FunctionId]| {
            let position = |function: &FunctionId| {
                scenario
                    .operations
                    .iter()
                    .position(|call| call.function == *function)
            };
            Vec::from_iter(functions.iter().filter_map(position))
        };
        let waits = candidate.classes.iter().zip(&candidate.waits).zip(chains);
        let is_receive = |id| self.graph.point(id).kind.is_receive();
        let preparations =
            Vec::from_iter(chains.iter().flat_map(|chain| &chain.preparations).copied());
        Goal {
            preparations: positions(&preparations),
            waits: Vec::from_iter(waits.map(|((class, wait), chain)| {
                self.goal_wait(*class, wait, positions(&chain.calls))
            })),
            set_up: Some(positions(set_up)),
            needs_probe: !candidate.is_cycle() || candidate.points().any(is_receive),
            replier: self.replier(candidate),
            counts_kept_handles: candidate.kind
                == CandidateKind::Starvation(Cause::UnreleasedHandle),
            ..bounds::goal(self.settings, size, true)
        }
    }

    fn replier(&self, candidate: &Candidate) -> Option<Site> {
        let server = candidate
            .classes
            .get(1)
            .filter(|_| candidate.is_about_reply())?;
        // A timeout that is not known may be a deadline, which asks for a plain fault.
        let is_plain = candidate.kind != CandidateKind::Starvation(Cause::DroppedHandle)
            || !self
                .graph
                .dropping_steps(&candidate.waits[0].points, *server)
                .is_empty();
        self.graph.class(*server).site().filter(|_| is_plain)
    }

    /// The run of a class, if it is a root.
    fn closed(&self, class: ClassId) -> Option<Scenario> {
        let Role::Root(root) = self.graph.class(class).role else {
            return None;
        };
        let members = sorted(self.graph.descendants([class]));
        let slice = self.slice(&members, &[], None);
        Some(Scenario {
            rescues: self.rescues(&members),
            limits: bounds::root(self.settings),
            internal_tags: self.internal_tags(&members, Some(&slice)),
            slice: Some(slice),
            is_exhaustive: false,
            finds_all: true,
            skips_hangs: false,
            is_timed: false,
            ..alone(root, self.settings)
        })
    }

    /// Every process of the program that starts at `entry`, with nothing around it.
    pub fn whole_program(&self, entry: FunctionId) -> Scenario {
        let mut systems = self.graph.program.systems.iter();
        if let Some(system) = systems.position(|system| system.start == entry) {
            return self.whole_system(system);
        }
        let classes: Vec<ClassId> = self.graph.class_ids().collect();
        Scenario {
            internal_tags: self.internal_tags(&classes, None),
            ..alone(entry, self.settings)
        }
    }

    /// A call whose arguments are unknown wherever `known` does not fix them.
    fn call(&self, function: FunctionId, known: &[Expr], is_public: bool) -> Call {
        fn with_unknowns(expr: &Expr, count: &mut u32) -> Expr {
            let mut all = |parts: &[Expr]| {
                parts
                    .iter()
                    .map(|part| with_unknowns(part, count))
                    .collect()
            };
            match expr {
                Expr::Tuple(parts) => Expr::Tuple(all(parts)),
                Expr::List(parts) => Expr::List(all(parts)),
                Expr::Unknown => {
                    *count += 1;
                    Expr::Var(Var(*count - 1))
                }
                _ => expr.clone(),
            }
        }
        let mut unknowns = 0;
        let arity = self.graph.program.function(function).arity as usize;
        let args = (0..arity)
            .map(|index| with_unknowns(known.get(index).unwrap_or(&Expr::Unknown), &mut unknowns))
            .collect();
        Call {
            function,
            args,
            unknowns,
            is_public,
        }
    }

    fn is_api(&self, function: FunctionId) -> bool {
        let traits = self.graph.program.function(function).traits;
        traits.api && !traits.library
    }
}
