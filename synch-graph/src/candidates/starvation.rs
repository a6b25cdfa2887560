//! The waits that have a cause never to end, or only by their timeout. The others are refuted by rely and
//! guarantee: their enablers answer once they are free, and each wait of those is judged by itself.

use std::collections::BTreeMap;

use deadlock_model::{Instr, Op, Pattern, Site};
use rustc_hash::FxHashMap;

use super::{Candidate, CandidateKind, Candidates, Pruned, Reason};
use crate::{Answer, ClassId, ContextId, Handler, Point, PointId, PointKind, Role, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// None was seen, and there is no argument that there is none.
    Unknown,
    /// A path through a handler neither answers nor keeps the reply handle.
    DroppedHandle,
    /// The server keeps the reply handle, and no code answers it later.
    UnreleasedHandle,
    /// A receive in one of the server's callbacks can take the request, and forgets it.
    Swallowed,
    /// No scanned process sends what the receive takes.
    NoSender,
    /// A helper can end without sending what the receive takes.
    SilentSender,
    /// The waiter would be told of that, and has no clause for the notice.
    UnheededEnd,
    /// The awaited process can idle before it has started or ended.
    Idles,
}

impl Cause {
    pub(super) fn is_about_reply(self) -> bool {
        matches!(
            self,
            Self::DroppedHandle | Self::UnreleasedHandle | Self::Swallowed
        )
    }
}

type Answers = FxHashMap<ContextId, Answer>;

/// The classes, the place in user code, the cause, and why that cannot hold.
type Key = (Vec<ClassId>, Option<Site>, Cause, Option<Reason>);

impl SynchGraph<'_> {
    pub(super) fn add_starvation(&self, candidates: &mut Candidates, prunes: bool) {
        let mut groups: BTreeMap<Key, Vec<PointId>> = BTreeMap::new();
        let mut answers = Answers::default();
        let has_flow = self.skeleton.is_some();
        for (id, point) in self.points() {
            let Some(mut awaited) = self.needed_by(id) else {
                continue;
            };
            let is_timed = point.kind == PointKind::Request { is_timed: true };
            let may_ask_twin =
                has_flow && point.kind.is_request() && !self.class(point.class).has_one_instance();
            awaited
                .retain(|class| (*class != point.class || may_ask_twin) && !self.is_shared(*class));
            awaited.sort_unstable();
            awaited.dedup();
            let mut add = |awaited: &[ClassId], cause, reason: Option<Reason>| {
                let classes = [&[point.class], awaited].concat();
                let key = match has_flow {
                    true => (classes, point.blame, cause, reason.filter(|_| prunes)),
                    false => (classes, None, Cause::Unknown, None),
                };
                groups.entry(key).or_default().push(id);
            };
            match (point.kind.is_receive(), &awaited[..]) {
                (true, []) if !self.is_shared(point.class) => add(&[], Cause::NoSender, None),
                (_, []) => {}
                (true, _)
                    if has_flow
                        && awaited
                            .iter()
                            .all(|class| self.is_helper(*class, point.class)) =>
                {
                    let cause = match self.ignores_end(point, &awaited) {
                        true => Cause::UnheededEnd,
                        false => Cause::SilentSender,
                    };
                    add(&awaited, cause, None)
                }
                (true, _) => add(&awaited, Cause::Unknown, None),
                (false, _) if !has_flow => add(&awaited, Cause::Unknown, None),
                (false, _) => {
                    for &target in &awaited {
                        let (cause, reason) = self.judge(point, target, &mut answers);
                        if !is_timed || self.may_go_unanswered(id, target, cause) {
                            add(&[target], cause, reason);
                        }
                    }
                }
            }
        }
        for ((classes, _, cause, reason), points) in groups {
            let is_certain = points.iter().all(|id| !self.point(*id).has_other_targets)
                && classes[1..]
                    .iter()
                    .all(|class| self.class(*class).is_predictable());
            let candidate = Candidate {
                kind: CandidateKind::Starvation(cause),
                classes,
                waits: vec![self.suspect(&points)],
            };
            match reason {
                Some(reason) => candidates.pruned.push(Pruned {
                    candidate,
                    reason,
                    is_certain,
                }),
                None => candidates.open.push(candidate),
            }
        }
    }

    /// Who could end the wait, or `None` if nobody needs it to end or the timeout of a receive does that.
    fn needed_by(&self, id: PointId) -> Option<Vec<ClassId>> {
        let point = self.point(id);
        let is_root = matches!(self.class(point.class).role, Role::Root(_));
        Some(match point.kind {
            PointKind::Receive | PointKind::Idle if point.is_open => return None,
            PointKind::Receive | PointKind::Idle if point.class == ClassId::CLIENT => {
                self.partners(id)
            }
            PointKind::Receive => self.enablers(id),
            PointKind::Idle if is_root || !point.is_early => self.enablers(id),
            PointKind::Start | PointKind::Join
                if self.skeleton.is_some() && point.limit == crate::Limit::Deadline =>
            {
                return None;
            }
            PointKind::Request { is_timed: true } if self.skeleton.is_none() => return None,
            PointKind::Request { .. } | PointKind::Start | PointKind::Join => point.targets.clone(),
            _ => return None,
        })
    }

    /// What could make a request, a start or a join starve, and why it does not.
    fn judge(
        &self,
        wait: &Point,
        target: ClassId,
        answers: &mut Answers,
    ) -> (Cause, Option<Reason>) {
        let kinds = || self.points_of(target).map(|pair| pair.1.kind);
        let is_server = || {
            kinds().any(|kind| kind == PointKind::Serve)
                && kinds().all(|kind| kind != PointKind::Idle)
        };
        let is_asked = |kind| self.comes_with(wait, kind, target);
        match wait.kind {
            PointKind::Start => {
                let is_acknowledged = self.class(target).is_acknowledged;
                (
                    Cause::Idles,
                    is_acknowledged.then_some(Reason::Acknowledged),
                )
            }
            PointKind::Join => {
                // A server that traps exits heeds only those of its parent.
                let is_parent =
                    || is_asked(PointKind::Signal) && self.is_spawned_by(target, wait.class);
                let stops = || is_server() && (is_asked(PointKind::Send) || is_parent());
                let reason = self.cannot_block(wait, target);
                (
                    Cause::Idles,
                    reason.or_else(|| stops().then_some(Reason::StopsWhenFree)),
                )
            }
            _ => {
                let answer = |handler: &Handler| {
                    *answers
                        .entry(handler.context)
                        .or_insert_with(|| self.answer(handler))
                };
                let is_release =
                    |point: &Point| point.kind == PointKind::Reply && point.blame.is_some();
                let is_released = || self.points_at(target).any(|pair| is_release(pair.1));
                match self.selected_by(wait, target).iter().map(answer).max() {
                    Some(Answer::Sometimes) => (Cause::DroppedHandle, None),
                    _ if !self.class(target).swallowing.is_empty() => (Cause::Swallowed, None),
                    Some(Answer::Always) => {
                        (Cause::Unknown, is_server().then_some(Reason::Answered))
                    }
                    Some(Answer::Later) if !is_released() => (Cause::UnreleasedHandle, None),
                    _ => (Cause::Unknown, None),
                }
            }
        }
    }

    /// A request with a deadline is a suspect only if its server has a plain fault, since servers let
    /// callers time out on purpose. Where it is made in an API function, the call of a client stands
    /// for all others.
    fn may_go_unanswered(&self, id: PointId, server: ClassId, cause: Cause) -> bool {
        let request = self.point(id);
        let is_in_api = |site: Site| self.program.function(site.function).traits.api;
        let may_be_reply = |point: &Point| {
            matches!(
                point.kind,
                PointKind::Send | PointKind::Reply | PointKind::Locate
            ) && point.blame.is_some()
                && (point.targets.is_empty() || point.has_other_targets)
        };
        let is_plain = match cause {
            Cause::DroppedHandle => !self.dropping_steps(&[id], server).is_empty(),
            Cause::UnreleasedHandle => !self.points_of(server).any(|pair| may_be_reply(pair.1)),
            _ => cause == Cause::Swallowed,
        };
        is_plain
            && !request.has_unknown_content
            && (request.class == ClassId::CLIENT || !request.blame.is_some_and(is_in_api))
    }

    /// Whether the waiter watches one of its helpers by itself, and takes no notice that this gives.
    fn ignores_end(&self, receive: &Point, helpers: &[ClassId]) -> bool {
        let is_own = |watch: &&Point| {
            watch.kind == PointKind::Watch
                && !self.is_operation(watch, Op::Trap)
                && watch.targets.iter().any(|class| helpers.contains(class))
        };
        let mut watches = self
            .points_of(receive.class)
            .map(|pair| pair.1)
            .filter(is_own)
            .peekable();
        let Instr::Receive(instr) = self.instr_of(receive) else {
            return false;
        };
        let may_take = |watch: &Point, pattern: &Pattern| match pattern.tag() {
            Some(tag) => watch.tags.contains(&tag),
            None => !matches!(pattern, Pattern::Tuple(parts) if parts.len() < 4),
        };
        watches.peek().is_some()
            && watches.all(|watch| {
                !instr
                    .clauses
                    .iter()
                    .any(|clause| may_take(watch, &clause.patterns[0]))
            })
    }

    /// Whether the class is started by this one for a single job.
    fn is_helper(&self, class: ClassId, parent: ClassId) -> bool {
        !self.is_service(class) && self.is_spawned_by(class, parent)
    }

    /// Those that a client addresses in the nearest call that leads to this receive.
    fn partners(&self, receive: PointId) -> Vec<ClassId> {
        let addressed = |context| -> Vec<ClassId> {
            let points = self
                .callees_of([context])
                .take(40)
                .flat_map(|id| &self.context(id).points);
            let asking = points
                .map(|id| self.point(*id))
                .filter(|point| point.addresses());
            asking
                .flat_map(|point| point.targets.iter().copied())
                .filter(|class| *class != ClassId::CLIENT)
                .collect()
        };
        let mut callers = self
            .callers_of([self.point(receive).context])
            .take(8)
            .map(addressed);
        callers
            .find(|classes| !classes.is_empty())
            .unwrap_or_default()
    }
}
