//! What a process does for each of its triggers.

use deadlock_model::{Clause, Function, Instr, Label, Name, is_library_tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::breadth_first;
use super::{ClassId, ContextId, Labels, PointKind, SynchGraph};

/// An instruction as one context runs it.
pub type Step = (ContextId, Label);

/// The code that a library server runs for the messages with one tag.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    /// `None` for the messages that have no tag, or are unknown.
    pub trigger: Option<Name>,
    pub takes_request: bool,
    pub context: ContextId,
    /// Its call in the server's main loop.
    pub call: Step,
}

/// Decides whether every run from some place gets to a goal, unless it raises or blocks before.
pub(super) struct Inevitability<'g, G> {
    graph: &'g SynchGraph<'g>,
    is_goal: G,
    /// A context that is still being examined counts as missing the goal.
    known: FxHashMap<ContextId, bool>,
    follows_exceptions: bool,
}

impl SynchGraph<'_> {
    pub fn handlers(&self, class: ClassId) -> &[Handler] {
        &self.class(class).handlers
    }

    /// Whether no guard lies between some trigger and one of these steps.
    pub fn is_unguarded(&self, steps: &[Step]) -> bool {
        let mut arrival = Inevitability::new(self, |step| steps.contains(&step), false);
        let is_callback = |id: &ContextId| {
            let context = self.context(*id);
            let mut callers = context.callers.iter();
            context.trigger.is_some()
                && !self.is_in_library(*id)
                && callers.any(|caller| self.is_in_library(caller.0))
        };
        let mut callbacks = self.route(steps).map(|step| step.0).filter(is_callback);
        callbacks.any(|id| arrival.holds_from_entry(id))
    }

    /// These steps, and the calls that lead to them from where their process takes work.
    pub fn route(&self, steps: &[Step]) -> impl Iterator<Item = Step> {
        breadth_first(steps.iter().copied(), |(id, _): Step| {
            let callers = self.context(id).callers.iter().copied();
            callers.take(if self.takes_work(id) { 0 } else { usize::MAX })
        })
    }

    /// The tags of the messages that can bring a process to one of these steps.
    pub fn triggers(&self, steps: &[Step]) -> FxHashSet<Name> {
        let callers = |(id, _): Step| {
            let is_last = self.context(id).trigger.is_some() || self.takes_work(id);
            let callers = self.context(id).callers.iter().copied();
            callers.take(if is_last { 0 } else { usize::MAX })
        };
        let (mut handled, mut written) = (FxHashSet::default(), FxHashSet::default());
        let mut has_other_way = false;
        for (id, label) in breadth_first(steps.iter().copied(), callers) {
            let context = self.context(id);
            handled.extend(context.trigger);
            has_other_way |= self.takes_work(id) || context.is_entry;
            if context.trigger.is_none() {
                written.extend(tags_before(self.program.function(context.function), label));
            }
        }
        // A loop that is written by hand has no handlers, so the clauses on the way must tell.
        handled.extend(written.into_iter().filter(|_| has_other_way));
        handled.retain(|tag| !is_library_tag(tag));
        handled
    }

    fn takes_work(&self, id: ContextId) -> bool {
        let mut kinds = (self.context(id).points.iter()).map(|point| self.point(*point).kind);
        kinds.any(|kind| matches!(kind, PointKind::Serve | PointKind::Idle))
    }

    pub(super) fn has_point(
        &self,
        (id, label): Step,
        is_wanted: impl Fn(PointKind) -> bool,
    ) -> bool {
        let mut points = self
            .context(id)
            .points
            .iter()
            .map(|point| self.point(*point));
        points.any(|point| point.label == label && is_wanted(point.kind))
    }
}

impl<'g, G: Fn(Step) -> bool> Inevitability<'g, G> {
    pub fn new(graph: &'g SynchGraph<'g>, is_goal: G, follows_exceptions: bool) -> Self {
        Self {
            graph,
            is_goal,
            known: FxHashMap::default(),
            follows_exceptions,
        }
    }

    pub fn holds_from_entry(&mut self, id: ContextId) -> bool {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        self.known.insert(id, false);
        let holds = !self.graph.takes_work(id)
            && stacker::maybe_grow(64 << 10, 1 << 20, || self.holds_from((id, 0)));
        self.known.insert(id, holds);
        holds
    }

    pub fn holds_from(&mut self, (id, start): Step) -> bool {
        let (graph, context) = (self.graph, self.graph.context(id));
        let function = graph.program.function(context.function);
        let (mut open, mut seen) = (vec![start], Labels::new(function));
        while let Some(label) = open.pop() {
            let is_reached = context.reached.contains(label);
            if !is_reached || seen.contains(label) || (self.is_goal)((id, label)) {
                continue;
            }
            seen.insert(label);
            let landing = (graph.skeleton.as_ref()).map_or(label, |skeleton| {
                skeleton.landing(graph.site_of((id, label)))
            });
            if landing != label {
                open.push(landing);
                continue;
            }
            let mut next = function.successors(label);
            let handler = function.handler_at(label).and_then(|_| next.pop());
            open.extend(handler.filter(|_| self.follows_exceptions));
            let mut callees = graph.callees_at((id, label)).peekable();
            if callees.peek().is_some() && callees.all(|callee| self.holds_from_entry(callee)) {
                continue;
            }
            let leaves_for_loop = || {
                graph
                    .callees_at((id, label))
                    .any(|context| graph.takes_work(context))
            };
            if context.returns.iter().any(|pair| pair.0 == label) || leaves_for_loop() {
                return false;
            }
            open.extend(next);
        }
        true
    }
}

pub(super) fn tags_before(function: &Function, label: Label) -> impl Iterator<Item = Name> {
    let patterns = clauses_before(function, label).flat_map(|clause| &clause.patterns);
    patterns.filter_map(|pattern| pattern.tag())
}

/// The clauses whose code holds the label. A clause's code ends where the next begins.
pub(super) fn clauses_before(function: &Function, label: Label) -> impl Iterator<Item = &Clause> {
    let earlier = function.code[..label as usize].iter();
    earlier.filter_map(move |instr| {
        let begun = (instr.clauses().iter()).filter(|clause| clause.target <= label);
        let own = begun.max_by_key(|clause| clause.target)?;
        match instr {
            Instr::Switch(switch) if (own.target..=label).contains(&switch.otherwise) => None,
            _ => Some(own),
        }
    })
}
