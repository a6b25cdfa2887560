//! Walks along the control edges of the graph.

use std::collections::VecDeque;

use deadlock_model::{Function, Instr, Label, Name};
use rustc_hash::FxHashSet;

use crate::flow::tag_of;
use crate::{ClassId, ContextId, Point, PointId, PointKind, SynchGraph};

impl SynchGraph<'_> {
    /// These contexts and all that can call them, nearest first.
    pub fn callers_of(
        &self,
        contexts: impl IntoIterator<Item = ContextId>,
    ) -> impl Iterator<Item = ContextId> {
        breadth_first(contexts, |id| {
            self.context(id).callers.iter().map(|caller| caller.0)
        })
    }

    /// These contexts and all that they can call, nearest first.
    pub fn callees_of(
        &self,
        contexts: impl IntoIterator<Item = ContextId>,
    ) -> impl Iterator<Item = ContextId> {
        breadth_first(contexts, |id| self.context(id).callees.iter().copied())
    }

    /// These classes and all that they can start.
    pub fn descendants(
        &self,
        classes: impl IntoIterator<Item = ClassId>,
    ) -> impl Iterator<Item = ClassId> {
        breadth_first(classes, |class| {
            let spawns = self
                .points_of(class)
                .filter(|(_, point)| point.kind == PointKind::Spawn);
            spawns.flat_map(|(_, point)| point.targets.iter().copied())
        })
    }

    pub fn spawns_of(&self, class: ClassId) -> impl Iterator<Item = PointId> {
        self.points_at(class)
            .filter(|(_, point)| point.kind == PointKind::Spawn)
            .map(|(id, _)| id)
    }

    /// Whether the class waits for work, so that somebody must have started it beforehand.
    pub fn is_service(&self, class: ClassId) -> bool {
        !self.class(class).names.is_empty()
            || self
                .points_of(class)
                .any(|(_, point)| matches!(point.kind, PointKind::Serve | PointKind::Idle))
    }

    /// The tags of the clauses that a process goes through between taking work and this point.
    pub fn triggers(&self, point: PointId) -> FxHashSet<Name> {
        let point = self.point(point);
        let takes_work = |id: ContextId| {
            let mut kinds = self
                .context(id)
                .points
                .iter()
                .map(|point| self.point(*point).kind);
            kinds.any(|kind| matches!(kind, PointKind::Serve | PointKind::Idle))
        };
        let callers = |(id, _): (ContextId, Label)| {
            self.context(id)
                .callers
                .iter()
                .copied()
                .filter(move |_| !takes_work(id))
        };
        let mut tags = FxHashSet::default();
        for (id, label) in breadth_first([(point.context, point.label)], callers) {
            let function = self.program.function(self.context(id).function);
            tags.extend(tags_before(function, label).filter(|tag| !tag.starts_with('$')));
        }
        tags
    }

    /// The classes that a receive waits for. Where it collects the answer to a message that the
    /// same code has just sent, these are the addressees and those that they involve.
    pub fn enablers(&self, receive: PointId) -> Vec<ClassId> {
        let mut senders: Vec<ClassId> = self.senders(receive).collect();
        let point = self.point(receive);
        if let Some(asked) = self.asked_before(point) {
            let is_involved = |sender: &ClassId| {
                let mut incoming = self.points_at(*sender);
                asked.contains(sender)
                    || (*sender != point.class
                        && incoming
                            .any(|(_, other)| other.addresses() && asked.contains(&other.class)))
            };
            senders.retain(is_involved);
        }
        senders.sort_unstable();
        senders.dedup();
        senders
    }

    pub fn is_spawned_by(&self, class: ClassId, parent: ClassId) -> bool {
        self.spawns_of(class)
            .any(|spawn| self.point(spawn).class == parent)
    }

    /// Whether a receive takes any message, right after its code has started a process that sends
    /// one. The helper must be among the `present` classes, or its message could never come.
    pub fn awaits_only_helper(&self, id: PointId, present: &[ClassId]) -> bool {
        let receive = self.point(id);
        let is_helper =
            |class: &ClassId| present.contains(class) && self.is_spawned_by(*class, receive.class);
        receive.tags.is_empty()
            && self.asked_before(receive).is_some_and(|asked| {
                asked.iter().all(is_helper)
                    && self.senders(id).any(|sender| asked.contains(&sender))
            })
    }

    /// The targets of what comes before a receive in its own function, or else in its callers.
    /// `None` if nothing is sent or started there.
    fn asked_before(&self, receive: &Point) -> Option<Vec<ClassId>> {
        let asking =
            (receive.kind == PointKind::Receive).then(|| self.asking_before(receive))??;
        let targets = asking.iter().flat_map(|point| &point.targets);
        Some(targets.copied().collect())
    }

    pub(crate) fn asking_before(&self, receive: &Point) -> Option<Vec<&Point>> {
        let in_context = |id: ContextId, label: Label| {
            let is_library = |id: &ContextId| self.is_in_library(*id);
            let is_before = move |callee: &&ContextId| {
                let mut callers = self.context(**callee).callers.iter();
                is_library(callee) && callers.any(|caller| caller.0 == id && caller.1 < label)
            };
            let helpers = self.context(id).callees.iter().filter(is_before).copied();
            let inner = breadth_first(helpers, move |id| {
                self.context(id).callees.iter().copied().filter(is_library)
            });
            let points = inner.flat_map(|id| &self.context(id).points);
            points
                .map(|id| self.point(*id))
                .filter(|point| point.addresses() || point.kind == PointKind::Locate)
        };
        let mut asking: Vec<&Point> = in_context(receive.context, receive.label).collect();
        if asking.is_empty() {
            for &(caller, label) in &self.context(receive.context).callers {
                let before = asking.len();
                asking.extend(in_context(caller, label));
                if asking.len() == before && caller != receive.context {
                    return None;
                }
            }
        }
        (!asking.is_empty()).then_some(asking)
    }

    /// Whether a synch edge leads from one point to the other.
    pub fn enables(&self, point: &Point, wait: &Point) -> bool {
        let is_sent = point.targets.contains(&wait.class)
            && (point.kind == PointKind::Send || point.kind.is_request());
        match wait.kind {
            PointKind::Serve => is_sent,
            PointKind::Receive | PointKind::Idle | PointKind::Poll => {
                is_sent && ((point.kind == PointKind::Send && point.is_open) || fits(point, wait))
            }
            PointKind::Request { .. } | PointKind::Start => {
                point.kind == PointKind::Reply
                    && point.targets.iter().any(|own| wait.targets.contains(own))
            }
            _ => false,
        }
    }

    /// The classes whose messages a receive could take.
    pub(crate) fn senders(&self, receive: PointId) -> impl Iterator<Item = ClassId> {
        let receive = self.point(receive);
        let senders = self.points_at(receive.class).filter(move |(_, point)| {
            point.kind == PointKind::Send && (point.is_open || fits(point, receive))
        });
        let watches = self
            .points_of(receive.class)
            .filter(move |(_, point)| point.kind == PointKind::Watch && fits(point, receive));
        senders
            .map(|(_, point)| point.class)
            .chain(watches.flat_map(|(_, point)| point.targets.iter().copied()))
    }
}

fn fits(message: &Point, receive: &Point) -> bool {
    message.tags.is_empty()
        || receive.tags.is_empty()
        || message.tags.iter().any(|tag| receive.tags.contains(tag))
}

/// The tags of the clauses whose code holds the label. A clause's code ends where the next begins.
fn tags_before(function: &Function, label: Label) -> impl Iterator<Item = Name> {
    let earlier = function.code[..label as usize].iter();
    let clauses = earlier.filter_map(move |instr| {
        let begun = instr
            .clauses()
            .iter()
            .filter(|clause| clause.target <= label);
        let own = begun.max_by_key(|clause| clause.target)?;
        match instr {
            Instr::Switch(switch) if (own.target..=label).contains(&switch.otherwise) => None,
            _ => Some(own),
        }
    });
    clauses
        .flat_map(|clause| &clause.patterns)
        .filter_map(tag_of)
}

pub(crate) fn breadth_first<T: Copy + Eq + std::hash::Hash, I: Iterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    neighbours: impl Fn(T) -> I,
) -> impl Iterator<Item = T> {
    let mut seen = FxHashSet::default();
    let mut queue: VecDeque<T> = starts
        .into_iter()
        .filter(|start| seen.insert(*start))
        .collect();
    std::iter::from_fn(move || {
        let next = queue.pop_front()?;
        queue.extend(neighbours(next).filter(|other| seen.insert(*other)));
        Some(next)
    })
}
