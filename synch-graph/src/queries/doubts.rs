//! Why a wait that is on no cycle of the graph might be on one all the same. The graph leaves out
//! what it does not know, which is right for finding deadlocks and wrong for ruling them out.

use std::collections::VecDeque;

use deadlock_model::{Expr, Instr, Label, Name, Pattern, Site, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blind_spots::BlindSpots;
use crate::{Answer, ClassId, ContextId, Point, PointId, PointKind, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It is not known for sure who can end this wait.
    Target(PointId),
    /// The class runs code without source, or code that was not read or not followed.
    Code(ClassId, Option<Span>),
    /// The class may sleep here, or wait on behalf of a message that value flow has not seen.
    Wait(ClassId, Span),
    /// The class may go back to waiting for others before it has answered.
    Delay(ClassId),
    /// The wait leads back to its own class, by senders that the graph thought unlikely.
    Return(ClassId),
}

/// For the graph of value flow.
pub struct Doubts<'g> {
    graph: &'g SynchGraph<'g>,
    repliers: Vec<Vec<ClassId>>,
    blind_spots: BlindSpots<'g>,
    of_code: FxHashMap<ClassId, Option<Doubt>>,
    of_waits: FxHashMap<PointId, Result<Vec<ClassId>, Doubt>>,
}

impl<'g> Doubts<'g> {
    /// `is_service` tells, by its module and name, whether a function without source waits for no
    /// process of the program.
    pub fn new(graph: &'g SynchGraph<'g>, is_service: fn(Name, Name) -> bool) -> Self {
        Self {
            graph,
            repliers: graph.all_repliers(),
            blind_spots: BlindSpots::new(graph, is_service),
            of_code: FxHashMap::default(),
            of_waits: FxHashMap::default(),
        }
    }

    /// The nearest doubt about this wait, or about any that it can be held up by.
    pub fn about(&mut self, wait: PointId) -> Option<Doubt> {
        let (graph, mut seen) = (self.graph, FxHashSet::default());
        let own = graph.point(wait);
        let mut queue = VecDeque::from([wait]);
        while let Some(id) = queue.pop_front() {
            if !self.of_waits.contains_key(&id) {
                self.of_waits.insert(id, self.awaited(id));
            }
            let awaited = match &self.of_waits[&id] {
                Ok(awaited) => awaited.clone(),
                Err(doubt) => return Some(*doubt),
            };
            let is_start = graph.point(id).kind == PointKind::Start;
            for class in awaited {
                if !seen.insert((class, is_start)) {
                    continue;
                }
                if !self.of_code.contains_key(&class) {
                    self.of_code.insert(class, self.blind_spots.first(class));
                }
                if let Some(doubt) = self.of_code[&class] {
                    return Some(doubt);
                }
                if graph.program.foreign.calls_back {
                    return Some(Doubt::Code(class, None));
                }
                for (next, point) in graph.points_of(class) {
                    if is_start && !point.is_early {
                        continue;
                    }
                    if next == wait {
                        return Some(Doubt::Return(own.class));
                    }
                    queue.extend((point.waits() || graph.holds_up(point)).then_some(next));
                }
            }
        }
        None
    }

    /// All that can hold up a wait, provided that each answers as soon as it is free.
    fn awaited(&self, id: PointId) -> Result<Vec<ClassId>, Doubt> {
        let (graph, point) = (self.graph, self.graph.point(id));
        let (asking, mut awaited) = match point.kind {
            PointKind::Receive | PointKind::Poll => {
                let asking = graph.asking_before(point).ok_or(Doubt::Target(id))?;
                let senders: Vec<ClassId> = graph.senders(id).collect();
                if senders.is_empty() {
                    return Err(Doubt::Target(id));
                }
                let asked = asking.iter().flat_map(|point| &point.targets).copied();
                let mut awaited: Vec<ClassId> = asked.collect();
                // An answer that comes from a third party is not known to come at once.
                let is_third =
                    |class: &&ClassId| **class != point.class && !awaited.contains(class);
                if let Some(third) = graph.enablers(id).iter().find(is_third) {
                    return Err(Doubt::Delay(*third));
                }
                if !senders.iter().any(|class| awaited.contains(class)) {
                    return Err(Doubt::Target(id));
                }
                awaited.sort_unstable();
                (asking, awaited)
            }
            _ if point.waits() => (vec![point], graph.awaited(id, &self.repliers)),
            _ => return Err(Doubt::Target(id)),
        };
        let is_vague = |point: &&Point| {
            point.targets.is_empty() || (point.has_other_targets && !self.is_well_addressed(point))
        };
        // What a library's own service asks of processes that are not scanned is taken to be answered.
        let is_service = point.class != ClassId::CLIENT
            && graph.is_shared(point.class)
            && point
                .blame
                .is_none_or(|site| graph.program.function(site.function).traits.library);
        if awaited.contains(&ClassId::CLIENT) || (!is_service && asking.iter().any(is_vague)) {
            return Err(Doubt::Target(id));
        }
        awaited.retain(|class| graph.cannot_block(point, *class).is_none());
        match (awaited.iter()).find(|class| !self.is_prompt(**class, point, &asking)) {
            Some(class) => Err(Doubt::Delay(*class)),
            None => Ok(awaited),
        }
    }

    /// A client is taken to send a request only to a server that has a clause for it.
    fn is_well_addressed(&self, request: &Point) -> bool {
        let has_clause = |server: &ClassId| {
            let mut tags = self
                .graph
                .handlers(*server)
                .iter()
                .filter_map(|handler| handler.trigger);
            tags.any(|tag| request.tags.contains(&tag))
        };
        request.class == ClassId::CLIENT
            && request.kind.is_request()
            && !request.has_unknown_content
            && request.targets.iter().all(has_clause)
    }

    /// A server that is seen to keep this request, and to answer it later if at all.
    pub fn deferrer(&self, id: PointId) -> Option<ClassId> {
        let point = self.graph.point(id);
        let is_known = point.kind.is_request() && !point.has_unknown_content;
        let mut servers = point.targets.iter().copied().filter(|_| is_known);
        servers.find(|class| self.answers_of(*class, point).contains(&Answer::Later))
    }

    fn answers_of(&self, server: ClassId, request: &Point) -> Vec<Answer> {
        let handlers = self.graph.selected_by(request, server);
        handlers
            .iter()
            .map(|handler| self.graph.answer(handler))
            .collect()
    }

    /// Whether the class never rests while it owes this wait an answer.
    fn is_prompt(&self, class: ClassId, wait: &Point, asking: &[&Point]) -> bool {
        let graph = self.graph;
        let points = || graph.points_of(class).map(|pair| pair.1);
        let mut rests = points().filter(|point| graph.rests_at(point));
        rests.all(|rest| match (rest.kind, wait.kind) {
            (PointKind::Serve, PointKind::Start) => true,
            (_, PointKind::Start) => !rest.is_early,
            (PointKind::Serve, PointKind::Join) => [PointKind::Send, PointKind::Signal]
                .into_iter()
                .any(|kind| graph.comes_with(wait, kind, class)),
            // The library answers for a callback that returns its reply. Any other way may take longer.
            (PointKind::Serve, PointKind::Request { .. }) => {
                let replies = || {
                    graph
                        .points_at(class)
                        .filter(|pair| pair.1.kind == PointKind::Reply)
                };
                let answers = self.answers_of(class, wait);
                let is_by_library = !graph.context(rest.context).keeps_handle
                    && replies().next().is_some()
                    && replies().all(|(_, point)| point.class == class && point.blame.is_none());
                is_by_library
                    || (!answers.is_empty()
                        && answers.iter().all(|answer| *answer == Answer::Always))
            }
            (PointKind::Serve, _) | (_, PointKind::Join | PointKind::Request { .. }) => false,
            _ => {
                let mut sent = asking
                    .iter()
                    .filter(|point| point.kind == PointKind::Send)
                    .peekable();
                sent.peek().is_some()
                    && sent.all(|point| {
                        !point.is_open
                            && !point.tags.is_empty()
                            && (point.tags.iter()).all(|tag| self.answers(rest, *tag, wait))
                    })
            }
        })
    }

    /// Whether a receive takes every message with this tag, and answers on each way on from there.
    fn answers(&self, rest: &Point, tag: Name, wait: &Point) -> bool {
        let clauses = self.graph.instr_of(rest).clauses().iter();
        for clause in
            clauses.filter(|clause| clause.patterns[0].tag().is_none_or(|name| name == tag))
        {
            if !self.always_sends(rest.context, clause.target, wait) {
                return false;
            }
            if clause.guards.is_empty()
                && literals(&clause.patterns[0]).is_some_and(|literal| literal <= 1)
            {
                return true;
            }
        }
        false
    }

    fn always_sends(&self, id: ContextId, start: Label, wait: &Point) -> bool {
        let (graph, context) = (self.graph, self.graph.context(id));
        let is_answer = |point: &Point| {
            point.kind == PointKind::Send
                && point.class == context.class
                && (wait.tags.is_empty()
                    || point.tags.is_empty()
                    || point.tags.iter().any(|tag| wait.tags.contains(tag)))
        };
        let answers = graph.points_at(wait.class).filter(|pair| is_answer(pair.1));
        let sites: Vec<Site> = answers.filter_map(|answer| answer.1.blame).collect();
        let function = graph.program.function(context.function);
        let (mut open, mut seen) = (vec![start], FxHashSet::default());
        while let Some(label) = open.pop() {
            let function_id = context.function;
            if sites.contains(&Site {
                function: function_id,
                label,
            }) || !seen.insert(label)
            {
                continue;
            }
            match &function.code[label as usize] {
                Instr::Return(_) | Instr::Call { result: None, .. } => return false,
                _ => open.extend(function.successors(label)),
            }
        }
        true
    }
}

/// How many constants a pattern of tuples and new variables has. `None` if it tests anything else.
fn literals(pattern: &Pattern) -> Option<usize> {
    match pattern {
        Pattern::Any | Pattern::Bind(_) => Some(0),
        Pattern::Equal(Expr::Literal(_)) => Some(1),
        Pattern::Tuple(parts) | Pattern::All(parts) => parts.iter().map(literals).sum(),
        _ => None,
    }
}
