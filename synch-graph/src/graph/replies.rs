//! Whether a server answers the requests that it takes.

use deadlock_model::{Instr, Label, Name};
use rustc_hash::FxHashSet;

use super::handlers::Inevitability;
use super::{
    ClassId, ContextId, Handler, Point, PointId, PointKind, Step, SynchGraph, breadth_first,
};

/// What a handler does with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    /// It replies, or ends its process, before the server takes another message.
    Always,
    /// It does so unless a result that was lost says otherwise.
    Presumably,
    /// On each other path it keeps the reply handle or passes it on.
    Later,
    /// On some path it does neither.
    Sometimes,
}

/// The user code that one handler runs.
struct Callbacks {
    /// Those that the library calls.
    outermost: Vec<ContextId>,
    /// The tags of the results for which the library itself answers, or ends the process.
    answered: FxHashSet<Name>,
}

impl SynchGraph<'_> {
    pub fn answer(&self, handler: &Handler) -> Answer {
        let mut reply = Inevitability::new(self, |step| self.is_reply(step), true);
        let (server_loop, label) = handler.call;
        if reply.holds_from_entry(handler.context) || reply.holds_from((server_loop, label + 1)) {
            return Answer::Always;
        }
        let callbacks = self.callbacks(handler);
        let mut keeping = Inevitability::new(self, |step| self.keeps(step, &callbacks), false);
        let mut all = callbacks.outermost.iter();
        match all.clone().all(|id| keeping.holds_from_entry(*id)) {
            true if all.all(|id| self.context(*id).replies_to.is_empty()) => Answer::Presumably,
            true => Answer::Later,
            false => Answer::Sometimes,
        }
    }

    /// The handlers that a request can select.
    pub(crate) fn selected_by(&self, request: &Point, server: ClassId) -> Vec<Handler> {
        let all = self
            .handlers(server)
            .iter()
            .filter(|handler| handler.takes_request);
        let has_tag = |handler: &Handler| {
            handler
                .trigger
                .is_some_and(|tag| request.tags.contains(&tag))
        };
        let is_known = !request.has_unknown_content && all.clone().any(has_tag);
        all.filter(|handler| !is_known || has_tag(handler))
            .copied()
            .collect()
    }

    /// The clauses that are written for these requests and may drop the reply handle.
    /// One that leaves the handle or its result to a helper is left out, since a helper also has paths
    /// for its other callers.
    pub fn dropping_steps(&self, requests: &[PointId], server: ClassId) -> Vec<Step> {
        let requests = requests.iter().map(|id| self.point(*id));
        let known = requests.filter(|point| !point.has_unknown_content);
        let mut steps = Vec::new();
        for handler in known.flat_map(|point| self.selected_by(point, server)) {
            let known = || {
                self.class(server)
                    .dropping
                    .lock()
                    .expect("no holder panics")
            };
            let found = known().get(&handler.context).cloned();
            steps.extend(found.unwrap_or_else(|| {
                let found = self.dropping_steps_of(&handler);
                known().insert(handler.context, found.clone());
                found
            }));
        }
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    fn dropping_steps_of(&self, handler: &Handler) -> Vec<Step> {
        let mut steps = Vec::new();
        let callbacks = self.callbacks(handler);
        let mut keeping = Inevitability::new(self, |step| self.keeps(step, &callbacks), false);
        let tracks = |id: &ContextId| self.context(*id).tracks_reply && !self.is_in_library(*id);
        let below = |id| self.context(id).callees().filter(tracks);
        for id in breadth_first(callbacks.outermost.iter().copied(), below) {
            let function = self.program.function(self.context(id).function);
            let clauses = function.code.iter().flat_map(Instr::clauses);
            let written = clauses.filter(|clause| {
                handler.trigger.is_some()
                    && clause
                        .patterns
                        .iter()
                        .any(|pattern| pattern.tag() == handler.trigger)
            });
            let starts = written.map(|clause| (id, clause.target));
            let is_plain = |start: &Step| {
                let (context, is_after) = (self.context(id), function.reachable_from(&[start.1]));
                let mut returns = context
                    .returns
                    .iter()
                    .map(|pair| pair.0)
                    .filter(|index| is_after[*index as usize]);
                let drops = |index: Label| {
                    matches!(function.code[index as usize], Instr::Return(_))
                        && !self.keeps((id, index), &callbacks)
                };
                returns.any(drops)
                    && !context
                        .calls
                        .iter()
                        .any(|call| is_after[call.0 as usize] && tracks(&call.1))
            };
            steps.extend(starts.filter(|start| !keeping.holds_from(*start) && is_plain(start)));
        }
        steps
    }

    fn is_reply(&self, step: Step) -> bool {
        self.has_point(step, |kind| kind == PointKind::Reply)
    }

    fn callbacks(&self, handler: &Handler) -> Callbacks {
        let is_own = |id: &ContextId| {
            handler.trigger.is_some() && self.context(*id).trigger == handler.trigger
        };
        let below = |id| {
            let callees = self.context(id).callees().filter(is_own);
            callees.filter(move |_| self.is_in_library(id))
        };
        let (library, outermost): (Vec<_>, Vec<_>) =
            breadth_first([handler.context], below).partition(|id| self.is_in_library(*id));
        let mut reply = Inevitability::new(self, |step| self.is_reply(step), true);
        let mut answered = FxHashSet::default();
        for id in library {
            let context = self.context(id);
            let code = &self.program.function(context.function).code;
            for clause in code.iter().flat_map(Instr::clauses) {
                let is_reached = context.reached.contains(clause.target);
                if is_reached && reply.holds_from((id, clause.target)) {
                    answered.extend(clause.patterns.first().and_then(|pattern| pattern.tag()));
                }
            }
        }
        Callbacks {
            outermost,
            answered,
        }
    }

    /// Whether the step passes the handle on, or gives a result that has the request answered.
    /// A helper that is given the handle speaks for itself.
    fn keeps(&self, (id, label): Step, callbacks: &Callbacks) -> bool {
        let context = self.context(id);
        let is_helper =
            |context| self.context(context).tracks_reply && !self.is_in_library(context);
        let mut callees = self.callees_at((id, label)).peekable();
        let is_handed_down = callees.peek().is_some() && callees.all(is_helper);
        let is_answered = |(number, tags): &(Label, Box<[Name]>)| {
            *number == label
                && tags.iter().all(|tag| callbacks.answered.contains(tag))
                && (!tags.is_empty() || callbacks.outermost.contains(&id))
        };
        (context.replies_to.contains(&label) && !is_handed_down)
            || context.returns.iter().any(is_answered)
    }
}
