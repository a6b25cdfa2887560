//! The arguments of `graph`, `timeouts` and `reproduce`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use deadlock_analyzer::{Error, Selector, Settings};
use deadlock_reports::graph::{Extent, Format};

use super::Common;

#[derive(Args)]
pub struct Subject {
    /// The files and folders to scan [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the code of this summary too
    #[arg(long = "with", value_name = "SUMMARY")]
    summaries: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Graph {
    /// How to write the picture
    #[arg(long, value_enum, default_value_t = GraphFormat::Svg)]
    format: GraphFormat,
    /// Draw the synch graph of one finding, given by its number or by the line of one of its waits
    #[arg(long, value_name = "N|FILE:LINE", value_parser = selector)]
    pub finding: Option<Selector>,
    /// Which waits to draw [default: neighbours, as far as they fit; in json all]
    #[arg(long, value_enum, value_name = "WAITS", conflicts_with = "finding")]
    show: Option<Show>,
    /// The same as --show all
    #[arg(long, conflicts_with_all = ["finding", "show"])]
    all: bool,
    #[command(flatten)]
    pub subject: Subject,
}

#[derive(Args)]
pub struct Reproduce {
    /// The finding, given by its number or by the line of one of its waits
    #[arg(long, value_name = "N|FILE:LINE", value_parser = selector, default_value = "1")]
    pub finding: Selector,
    #[command(flatten)]
    pub subject: Subject,
}

#[derive(Args)]
pub struct Timeouts {
    /// How to write the results
    #[arg(long, value_enum, default_value_t = TimeoutsFormat::Text)]
    pub format: TimeoutsFormat,
    #[command(flatten)]
    pub subject: Subject,
}

#[derive(Clone, Copy, ValueEnum)]
enum GraphFormat {
    Dot,
    Svg,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Show {
    /// Every wait of one process on another
    All,
    /// Those of the processes that are on a suspected cycle or in a finding, and those on them
    Neighbours,
    /// Those on a suspected cycle or in a finding
    Cycles,
    /// Those in a finding
    Findings,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TimeoutsFormat {
    Text,
    Json,
}

impl Subject {
    pub fn settings(&self) -> Result<Settings, Error> {
        let mut settings = self.common.settings()?;
        settings.summaries = self.summaries.clone();
        Ok(settings)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        super::or_here(&self.paths, &self.summaries)
    }

    /// Fails if the output would take the place of an input.
    pub fn protect(&self) -> anyhow::Result<()> {
        self.common
            .protect(self.paths.iter().chain(&self.summaries))
    }
}

impl Graph {
    pub fn format(&self) -> Format {
        match self.format {
            GraphFormat::Dot => Format::Dot,
            GraphFormat::Svg => Format::Svg,
            GraphFormat::Json => Format::Json,
        }
    }

    pub fn extent(&self) -> Option<Extent> {
        let show = self.show.or(self.all.then_some(Show::All));
        show.map(|show| match show {
            Show::All => Extent::All,
            Show::Neighbours => Extent::Neighbours,
            Show::Cycles => Extent::Cycles,
            Show::Findings => Extent::Findings,
        })
    }
}

fn selector(text: &str) -> Result<Selector, &'static str> {
    let selector = match text.rsplit_once(':') {
        Some((path, line)) => line.parse().map(|line| Selector::Line(path.into(), line)),
        None => text.parse().map(Selector::Number),
    };
    selector.map_err(|_| "expected a number, or a file and a line such as src/orders.erl:15")
}
