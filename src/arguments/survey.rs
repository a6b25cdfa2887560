//! The arguments of `graph` and `timeouts`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use deadlock_analyzer::{Error, Selector, Settings};
use deadlock_reports::graph::{Extent, Format};

use super::Common;

#[derive(Args)]
pub struct Subject {
    /// The files and folders to scan
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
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
    /// Which waits to draw [default: all, or in svg as many as fit]
    #[arg(long, value_enum, value_name = "WAITS", conflicts_with = "finding")]
    show: Option<Show>,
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
        self.common.settings()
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
        self.show.map(|show| match show {
            Show::All => Extent::All,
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
