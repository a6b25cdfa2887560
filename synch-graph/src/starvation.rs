//! The waits that may have no enabler.

use std::collections::BTreeMap;

use crate::{Candidate, CandidateKind, ClassId, PointId, PointKind, Role, SynchGraph};

impl SynchGraph<'_> {
    /// Every wait without a timeout that somebody needs to end, grouped by who could end it.
    pub(crate) fn starvation(&self) -> Vec<Candidate> {
        let mut groups: BTreeMap<Vec<ClassId>, Vec<PointId>> = BTreeMap::new();
        for (id, point) in self.points() {
            let is_root = matches!(self.class(point.class).role, Role::Root(_));
            let mut awaited: Vec<ClassId> = match point.kind {
                PointKind::Receive | PointKind::Idle
                    if point.class == ClassId::CLIENT && !point.is_open =>
                {
                    self.partners(id)
                }
                PointKind::Receive if !point.is_open => self.enablers(id),
                PointKind::Idle if !point.is_open && (is_root || !point.is_early) => {
                    self.enablers(id)
                }
                PointKind::Request { is_timed: false } | PointKind::Start | PointKind::Join
                    if !point.targets.is_empty() =>
                {
                    point.targets.clone()
                }
                _ => continue,
            };
            if self.is_always_acknowledged(point) {
                continue;
            }
            awaited.retain(|class| *class != point.class && !self.is_shared(*class));
            awaited.sort_unstable();
            awaited.dedup();
            let receives = point.kind.is_receive();
            if !awaited.is_empty() || (receives && !self.is_shared(point.class)) {
                groups
                    .entry([vec![point.class], awaited].concat())
                    .or_default()
                    .push(id);
            }
        }
        let candidate = |(classes, waits)| Candidate {
            kind: CandidateKind::Starvation,
            classes,
            waits: vec![waits],
        };
        groups.into_iter().map(candidate).collect()
    }

    /// Those that a client addresses in the nearest call that leads to this receive.
    fn partners(&self, receive: PointId) -> Vec<ClassId> {
        let addressed = |context| -> Vec<ClassId> {
            let points = self
                .callees_of([context])
                .take(40)
                .flat_map(|id| &self.context(id).points);
            let points = points.map(|id| self.point(*id));
            let asking = points.filter(|point| point.addresses());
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
