//! Who waits on whom, and the synch graph of a finding.

mod dot;
mod drawing;
mod json;
mod layout;
mod svg;
mod synch;
mod waits;

use std::collections::BTreeSet;
use std::fmt;

use deadlock_analyzer::{Cycle, Dependency, FindingGraph, WaitGraph};

use waits::Labels;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Dot,
    Svg,
    Json,
}

/// Which waits are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Those of `Cycles`, and all others of the processes that have them.
    Neighbours,
    /// Those on suspected cycles, and those of findings.
    Cycles,
    Findings,
}

/// Nobody could read the picture, and laying it out would take minutes.
#[derive(Debug)]
pub struct TooLarge {
    arrows: usize,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (arrows, most) = (self.arrows, layout::MOST_ARROWS);
        write!(
            formatter,
            "one part of the picture has {arrows} arrows, and svg takes {most}; show less, or use --format dot"
        )
    }
}

impl std::error::Error for TooLarge {}

impl Extent {
    fn select(self, graph: &WaitGraph) -> Vec<&Dependency> {
        let is_on_cycle = |dependency: &Dependency| {
            dependency.cycle >= Cycle::Suspected || !dependency.findings.is_empty()
        };
        let ends =
            |dependency: &Dependency| dependency.on.into_iter().chain([dependency.point.process]);
        let core = BTreeSet::from_iter(
            graph
                .waits
                .iter()
                .filter(|dependency| is_on_cycle(dependency))
                .flat_map(ends),
        );
        let is_shown = |wait: &&Dependency| match self {
            Self::All => true,
            Self::Neighbours => ends(wait).any(|end| core.contains(&end)),
            Self::Cycles => is_on_cycle(wait),
            Self::Findings => !wait.findings.is_empty(),
        };
        graph.waits.iter().filter(is_shown).collect()
    }
}

/// Without an extent, JSON has all. A picture has the cycles and their neighbours, or all if there
/// is no cycle, and in SVG only as much of that as fits a screen. The caption says which.
pub fn waits(
    graph: &WaitGraph,
    format: Format,
    extent: Option<Extent>,
) -> Result<String, TooLarge> {
    let usual = match Extent::Cycles.select(graph).is_empty() {
        true => Extent::All,
        false => Extent::Neighbours,
    };
    let drawing = |extent, labels| waits::drawing(graph, extent, labels);
    match (format, extent) {
        (Format::Json, _) => Ok(json::waits(graph, extent.unwrap_or(Extent::All))),
        (Format::Dot, _) => Ok(dot::render(&drawing(extent.unwrap_or(usual), Labels::Full))),
        (Format::Svg, Some(extent)) => Ok(svg::render(&drawing(extent, Labels::Full))?.text),
        (Format::Svg, None) => {
            let extents = [usual, Extent::Cycles, Extent::Findings].into_iter();
            let drawings =
                extents.flat_map(|extent| [(extent, Labels::Full), (extent, Labels::Brief)]);
            let mut pictures = drawings.flat_map(|pair| svg::render(&drawing(pair.0, pair.1)));
            let least = || svg::render(&drawing(Extent::Findings, Labels::Brief));
            let fitting = pictures.find(|picture| picture.width <= layout::WIDEST);
            Ok(fitting.map_or_else(least, Ok)?.text)
        }
    }
}

pub fn finding(graph: &FindingGraph, format: Format) -> Result<String, TooLarge> {
    match format {
        Format::Json => Ok(json::finding(graph)),
        Format::Dot => Ok(dot::render(&synch::drawing(graph))),
        Format::Svg => Ok(svg::render(&synch::drawing(graph))?.text),
    }
}
