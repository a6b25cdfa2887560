//! What a run did not understand.

use std::collections::BTreeMap;

use deadlock_checker::Outcome;
use deadlock_model::{GapKind as Unread, Imprecision, Site, Span};
use deadlock_synch_graph::SynchGraph;

use crate::results::sources::Sources;
use crate::{Gap, GapKind};

pub(crate) fn unread(sources: &Sources) -> Vec<Gap> {
    let gap = |gap: &deadlock_model::Gap| {
        let kind = match gap.kind {
            Unread::UnreadableFile => GapKind::UnreadableFile,
            Unread::Syntax => GapKind::Syntax,
            Unread::MissingHeader => GapKind::MissingHeader,
            Unread::Construct => GapKind::Construct,
        };
        Some(Gap {
            location: sources.span(gap.span)?,
            kind,
            detail: gap.detail.clone(),
        })
    };
    sources.program.gaps.iter().filter_map(gap).collect()
}

/// What only a search can show: that a value which the model lacks has come to matter.
pub(crate) fn imprecisions(sources: &Sources, outcome: &Outcome) -> Vec<Gap> {
    let gap = |&(site, imprecision): &(Site, Imprecision)| {
        let detail = match imprecision {
            Imprecision::Unchecked => {
                "A check is taken to pass, since its value or range is not known."
            }
            Imprecision::Guess => "The value that decides this is not computed.",
            Imprecision::Unmodelled => {
                "What this call does is not fully modelled, and it is taken to succeed."
            }
            Imprecision::Unset => "This depends on a variable that has no value yet.",
        };
        Some(Gap {
            location: sources.site(site)?,
            kind: GapKind::Construct,
            detail: detail.into(),
        })
    };
    let imprecisions = outcome.imprecisions.iter().filter_map(gap);
    let loops = outcome
        .endless
        .iter()
        .filter_map(|list| endless_loop(sources, list));
    imprecisions.chain(loops).collect()
}

/// The calls that keep a closed program from being safe. A scan assumes that they return.
pub(crate) fn unknown_calls(sources: &Sources, outcome: &Outcome) -> Vec<Gap> {
    let gap = |site: &Site| {
        Some(Gap {
            location: sources.site(*site)?,
            kind: GapKind::Target,
            detail: "This calls code that has neither source nor a model.".into(),
        })
    };
    outcome.unknown_calls.iter().filter_map(gap).collect()
}

/// A process that goes round for ever never leaves the outermost loop that it is in.
fn endless_loop(sources: &Sources, calls: &[Site]) -> Option<Gap> {
    let program = sources.program;
    let outermost = calls.iter().find_map(|site| {
        let place = program.span(*site);
        let around = program.loops.iter().filter(|open_loop| {
            open_loop.span.file == place.file
                && (open_loop.span.start..open_loop.span.end).contains(&place.start)
        });
        around.min_by_key(|open_loop| open_loop.span.start)
    });
    Some(Gap {
        location: sources.span(
            outermost
                .filter(|open_loop| open_loop.is_meant_to_end)?
                .span,
        )?,
        kind: GapKind::Construct,
        detail: "A run may never leave this loop, which does too much to be examined as a wait."
            .into(),
    })
}

/// Each place in user code that makes a request, and whether any process was found to serve it.
pub(crate) fn request_sites(graph: &SynchGraph) -> BTreeMap<Span, bool> {
    let mut sites: BTreeMap<Span, bool> = BTreeMap::new();
    for (_, point) in graph.points().filter(|(_, point)| point.kind.is_request()) {
        if let Some(site) = point
            .blame
            .filter(|site| !graph.program.function(site.function).traits.library)
        {
            *sites.entry(graph.program.span(site)).or_default() |= !point.targets.is_empty();
        }
    }
    sites
}

pub(crate) fn unknown_targets(
    graph: &SynchGraph,
    sources: &Sources,
    requests: &BTreeMap<Span, bool>,
) -> Vec<Gap> {
    let requests = requests
        .iter()
        .filter(|site| !site.1)
        .map(|(span, _)| (*span, "No scanned process was found to serve this request."));
    let calls = graph.unknown_callees.iter().map(|site| {
        (
            graph.program.span(*site),
            "The module of this call is not known.",
        )
    });
    let gap = |(span, detail): (Span, &str)| {
        Some(Gap {
            location: sources.span(span)?,
            kind: GapKind::Target,
            detail: detail.into(),
        })
    };
    requests.chain(calls).filter_map(gap).collect()
}
