//! Who waits on whom, and the synch graph of a finding.

mod dot;
mod drawing;
mod json;
mod layout;
mod svg;
mod synch;
mod waits;

use std::fmt;

use deadlock_analyzer::{Cycle, Dependency, FindingGraph, WaitGraph};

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
    fn shows(self, wait: &Dependency) -> bool {
        match self {
            Self::All => true,
            Self::Cycles => wait.cycle >= Cycle::Suspected || !wait.findings.is_empty(),
            Self::Findings => !wait.findings.is_empty(),
        }
    }
}

/// Without an extent it shows all, or in SVG as much as fits. The caption says which.
pub fn waits(
    graph: &WaitGraph,
    format: Format,
    extent: Option<Extent>,
) -> Result<String, TooLarge> {
    let svg = |extent| svg::render(&waits::drawing(graph, extent));
    match (format, extent) {
        (Format::Json, _) => Ok(json::waits(graph, extent.unwrap_or(Extent::All))),
        (Format::Dot, _) => Ok(dot::render(&waits::drawing(
            graph,
            extent.unwrap_or(Extent::All),
        ))),
        (Format::Svg, Some(extent)) => svg(extent),
        (Format::Svg, None) => {
            (svg(Extent::All).or_else(|_| svg(Extent::Cycles))).or_else(|_| svg(Extent::Findings))
        }
    }
}

pub fn finding(graph: &FindingGraph, format: Format) -> Result<String, TooLarge> {
    match format {
        Format::Json => Ok(json::finding(graph)),
        Format::Dot => Ok(dot::render(&synch::drawing(graph))),
        Format::Svg => svg::render(&synch::drawing(graph)),
    }
}
