//! Which candidates of a program a summary has settled, or lie wholly in dependencies.

use std::collections::BTreeSet;

use deadlock_model::{FileId, FunctionId, Site};
use deadlock_synch_graph::{Candidate, Candidates, ClassId, Downstream, PointId, SynchGraph};

use super::examine::Job;
use super::plan::Topic;
use crate::results::sources::Sources;

pub(super) struct Focus<'a> {
    graph: &'a SynchGraph<'a>,
    sources: &'a Sources<'a>,
    job: &'a Job<'a>,
    has_dependencies: bool,
    /// For each summary and for the rest, whether it is a summary and what it has a bearing on.
    sides: Vec<(bool, Downstream<'a>)>,
}

pub(super) fn file_of(graph: &SynchGraph, function: FunctionId) -> FileId {
    graph.program.span(Site { function, label: 0 }).file
}

impl<'a> Focus<'a> {
    pub fn new(graph: &'a SynchGraph<'a>, sources: &'a Sources<'a>, job: &'a Job<'a>) -> Self {
        let mut summaries: BTreeSet<_> = job.summaries.iter().copied().collect();
        if summaries.iter().all(Option::is_none) {
            summaries.clear();
        }
        let side = |summary: Option<usize>| {
            let is_in =
                |function| job.summaries.get(file_of(graph, function).0 as usize) == Some(&summary);
            let dependents = graph.dependents(is_in);
            (
                summary.is_some(),
                graph.downstream(|function| dependents.contains(&function)),
            )
        };
        Self {
            graph,
            sources,
            job,
            has_dependencies: job.dependencies.contains(&true),
            sides: summaries.into_iter().map(side).collect(),
        }
    }

    fn is_suspect(&self, wait: PointId) -> bool {
        let site = self
            .graph
            .point(wait)
            .blame
            .filter(|_| !self.job.suspects.is_empty());
        site.map(|site| self.graph.program.span(site))
            .is_some_and(|span| {
                let path = self.sources.path(span.file);
                path.is_some_and(|path| self.job.suspects.contains(&(path, span.start as usize)))
            })
    }

    fn has_suspect(&self, candidate: &Candidate) -> bool {
        candidate.points().any(|id| self.is_suspect(id))
    }

    /// Whether one summary, and nothing else, has a bearing on something.
    fn is_summarized(&self, bears: impl Fn(&Downstream) -> bool) -> bool {
        let mut sides = self.sides.iter().filter(|side| bears(&side.1));
        matches!((sides.next(), sides.next()), (Some((true, _)), None))
    }

    /// Whether the class runs code of the project's own.
    fn is_own_class(&self, class: ClassId) -> bool {
        let mut points = self.graph.points_of(class);
        !self.has_dependencies
            || points.any(|point| point.1.blame.is_some_and(|site| self.is_own(site.function)))
    }

    fn is_own(&self, function: FunctionId) -> bool {
        self.job
            .dependencies
            .get(file_of(self.graph, function).0 as usize)
            == Some(&false)
    }

    fn is_own_candidate(&self, candidate: &Candidate) -> bool {
        let graph = self.graph;
        let mut callers = graph.callers_of(candidate.points().map(|id| graph.point(id).context));
        !self.has_dependencies || callers.any(|id| self.is_own(graph.context(id).function))
    }

    /// Gives the waits of those that are left to a summary.
    pub fn narrow(&self, candidates: &mut Candidates) -> Vec<PointId> {
        candidates
            .open
            .retain(|candidate| self.is_own_candidate(candidate));
        let is_settled = |candidate: &mut Candidate| {
            self.is_summarized(|side| side.has_candidate(candidate)) && !self.has_suspect(candidate)
        };
        let settled = candidates.open.extract_if(.., is_settled);
        settled
            .flat_map(|candidate| candidate.waits)
            .flat_map(|suspect| suspect.points)
            .collect()
    }

    /// Whether a summary has all that a search of this topic could find, or none of that is wanted.
    pub fn settles(&self, topic: &Topic) -> bool {
        let bears = |side: &Downstream| topic.members.iter().any(|class| side.has_class(*class));
        // A finding that no candidate has led to may have no point in the graph either.
        let is_summarized = || self.job.suspects.is_empty() && self.is_summarized(bears);
        topic.candidates.is_empty()
            && (is_summarized() || !topic.members.iter().any(|class| self.is_own_class(*class)))
    }
}
