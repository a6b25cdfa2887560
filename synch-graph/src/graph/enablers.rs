//! Who can end a wait.

use deadlock_model::{Instr, Label};

use super::{ClassId, ContextId, Point, PointId, PointKind, SynchGraph, breadth_first};

impl SynchGraph<'_> {
    /// The classes that could end a wait.
    pub(crate) fn awaited(&self, id: PointId, repliers: &[Vec<ClassId>]) -> Vec<ClassId> {
        let point = self.point(id);
        let mut awaited: Vec<ClassId> = match point.kind {
            PointKind::Start | PointKind::Join => point.targets.clone(),
            PointKind::Request { .. } => point
                .targets
                .iter()
                .flat_map(|target| &repliers[target.0 as usize])
                .copied()
                .collect(),
            PointKind::Receive => self.enablers(id),
            _ => Vec::new(),
        };
        awaited.sort_unstable();
        awaited.dedup();
        // A receive is a wait on the process itself only where nobody else could end it.
        if point.kind == PointKind::Receive
            && awaited
                .iter()
                .any(|other| *other != point.class && *other != ClassId::CLIENT)
            && self.class(point.class).has_one_instance()
        {
            awaited.retain(|other| *other != point.class);
        }
        awaited
    }

    pub(crate) fn all_repliers(&self) -> Vec<Vec<ClassId>> {
        (0..self.classes.len() as u32)
            .map(|class| self.repliers(ClassId(class)).collect())
            .collect()
    }

    /// A server, and those to which it hands its callers.
    fn repliers(&self, server: ClassId) -> impl Iterator<Item = ClassId> {
        let replies = self
            .points_at(server)
            .filter(|(_, point)| point.kind == PointKind::Reply);
        replies.map(|(_, point)| point.class).chain([server])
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
            let before = self
                .context(id)
                .calls
                .iter()
                .filter(move |call| call.0 < label);
            let helpers = before.map(|call| call.1).filter(is_library);
            let inner = breadth_first(helpers, move |id| {
                self.context(id).callees().filter(is_library)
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

    /// Whether the class takes this message where it waits for work.
    pub(crate) fn takes_as_work(&self, class: ClassId, message: &Point) -> bool {
        let mut rests = self
            .points_of(class)
            .map(|pair| pair.1)
            .filter(|point| self.rests_at(point));
        rests.any(|rest| rest.kind == PointKind::Serve || fits(message, rest))
    }

    /// Whether it is a receive at which the process waits for more work.
    pub(crate) fn rests_at(&self, point: &Point) -> bool {
        match point.kind {
            PointKind::Serve | PointKind::Idle => true,
            PointKind::Poll => matches!(self.instr_of(point), Instr::Receive(own) if own.repeats),
            _ => false,
        }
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
                    && point
                        .targets
                        .iter()
                        .any(|class| wait.targets.contains(class))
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
