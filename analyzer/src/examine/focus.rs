//! Which candidates of a program are this run's business.

use std::collections::BTreeSet;
use std::path::PathBuf;

use deadlock_model::{FileId, FunctionId, Site};
use deadlock_synch_graph::{
    Bearing, Candidate, Candidates, ClassId, Downstream, PointId, SynchGraph,
};

use super::Brief;
use crate::plan::{Promise, Topic};
use crate::sources::Sources;

#[derive(Clone, Copy, Hash)]
pub(crate) struct Role {
    /// It is there only to make sense of the others, and is examined as a part of another program.
    pub is_borrowed: bool,
    /// The summary whose verdicts hold for it.
    pub summary: Option<usize>,
}

/// The places at which summaries have findings that are wanted again, each a file and an offset.
pub(crate) type Suspects = BTreeSet<(PathBuf, usize)>;

pub(super) struct Focus<'a> {
    graph: &'a SynchGraph<'a>,
    sources: &'a Sources<'a>,
    brief: &'a Brief<'a>,
    /// `None` if nothing is borrowed.
    own: Option<Downstream<'a>>,
    /// For each summary and for the rest, whether it is a summary and what it has a bearing on.
    sides: Vec<(bool, Downstream<'a>)>,
}

fn file_of(graph: &SynchGraph, function: FunctionId) -> FileId {
    graph.program.span(Site { function, label: 0 }).file
}

impl<'a> Focus<'a> {
    pub fn new(graph: &'a SynchGraph<'a>, sources: &'a Sources<'a>, brief: &'a Brief<'a>) -> Self {
        let roles = &brief.roles;
        let role = |function| roles.get(file_of(graph, function).0 as usize);
        let is_own = |function| role(function).is_some_and(|role| !role.is_borrowed);
        let borrows = roles.iter().any(|role| role.is_borrowed);
        let mut summaries: BTreeSet<_> = roles.iter().map(|role| role.summary).collect();
        if summaries.iter().all(Option::is_none) {
            summaries.clear();
        }
        let side = |summary: Option<usize>| {
            let is_in = |function| role(function).is_some_and(|role| role.summary == summary);
            let dependents = graph.dependents(is_in);
            (
                summary.is_some(),
                graph.downstream(|own| dependents.contains(&own), Bearing::StartsAndMessages),
            )
        };
        Self {
            graph,
            sources,
            brief,
            own: borrows.then(|| graph.downstream(is_own, Bearing::Starts)),
            sides: summaries.into_iter().map(side).collect(),
        }
    }

    pub fn file(&self, function: FunctionId) -> FileId {
        file_of(self.graph, function)
    }

    /// A header is.
    pub fn is_own(&self, file: FileId) -> bool {
        let role = self.brief.roles.get(file.0 as usize);
        role.is_none_or(|role| !role.is_borrowed)
    }

    pub fn starts(&self, class: ClassId) -> bool {
        let site = self.graph.class(class).site();
        self.own.as_ref().is_none_or(|own| {
            own.has_class(class) && site.is_none_or(|site| self.is_own(self.file(site.function)))
        })
    }

    fn is_suspect(&self, wait: PointId) -> bool {
        let site = self
            .graph
            .point(wait)
            .blame
            .filter(|_| !self.brief.suspects.is_empty());
        site.map(|site| self.graph.program.span(site))
            .is_some_and(|span| {
                let path = self.sources.path(span.file);
                path.is_some_and(|path| self.brief.suspects.contains(&(path, span.start as usize)))
            })
    }

    fn has_suspect(&self, candidate: &Candidate) -> bool {
        candidate
            .waits
            .iter()
            .flatten()
            .any(|id| self.is_suspect(*id))
    }

    /// Whether one summary, and nothing else, has a bearing on something.
    fn is_summarized(&self, bears: impl Fn(&Downstream) -> bool) -> bool {
        let mut sides = self.sides.iter().filter(|side| bears(&side.1));
        matches!((sides.next(), sides.next()), (Some((true, _)), None))
    }

    /// Gives the waits of those that are left to a summary.
    pub fn narrow(&self, candidates: &mut Candidates) -> Vec<PointId> {
        if let Some(own) = &self.own {
            candidates
                .open
                .retain(|candidate| own.has_candidate(candidate));
            candidates
                .pruned
                .retain(|pruned| own.has_point(pruned.wait));
        }
        let is_settled = |candidate: &mut Candidate| {
            self.is_summarized(|side| side.has_candidate(candidate)) && !self.has_suspect(candidate)
        };
        let settled = candidates.open.extract_if(.., is_settled);
        settled.flat_map(|own| own.waits).flatten().collect()
    }

    pub fn narrow_topics(&self, topics: &mut Vec<Topic>, candidates: &[Candidate]) {
        topics.retain_mut(|topic| {
            let bears = |side: &Downstream| topic.members.iter().any(|own| side.has_class(*own));
            let mut points = topic
                .members
                .iter()
                .flat_map(|own| &self.graph.class(*own).points);
            let is_suspect = match topic.candidates[..] {
                [] => points.any(|id| self.is_suspect(*id)),
                _ => topic
                    .candidates
                    .iter()
                    .any(|own| self.has_suspect(&candidates[*own])),
            };
            // A finding that no candidate has led to may have no point in the graph either.
            let is_wanted = is_suspect
                || (!self.brief.suspects.is_empty() && self.own.as_ref().is_none_or(bears))
                || !topic.candidates.is_empty()
                || (self.own.as_ref().is_none_or(bears) && !self.is_summarized(bears));
            if is_suspect {
                topic.promise = Promise::High;
            }
            is_wanted
        });
    }
}
