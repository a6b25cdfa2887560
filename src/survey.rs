//! `graph` and `timeouts`. They describe the code, so findings do not change their exit status.

use deadlock_analyzer::ScanReport;
use deadlock_reports::{graph, summary, timeouts};

use crate::arguments::{Graph, Subject, Timeouts, TimeoutsFormat};
use crate::console::{ProgressDisplay, Results, tell};
use crate::status::{Status, has_refusal};

pub fn graph(arguments: &Graph) -> anyhow::Result<Status> {
    arguments.subject.protect()?;
    let (paths, settings) = (&arguments.subject.paths(), arguments.subject.settings()?);
    let (picture, report) = {
        let display = ProgressDisplay::new();
        let progress = &|now| display.show(now);
        match &arguments.finding {
            Some(selector) => {
                let (own, report) =
                    deadlock_analyzer::finding_graph(paths, &settings, selector, progress)?;
                (graph::finding(&own, arguments.format())?, report)
            }
            None => {
                let (own, report) = deadlock_analyzer::wait_graph(paths, &settings, progress)?;
                (
                    graph::waits(&own, arguments.format(), arguments.extent())?,
                    report,
                )
            }
        }
    };
    finish(&arguments.subject, picture, &report)
}

pub fn timeouts(arguments: &Timeouts) -> anyhow::Result<Status> {
    arguments.subject.protect()?;
    let (paths, settings) = (&arguments.subject.paths(), arguments.subject.settings()?);
    let (advice, report) = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::timeouts(paths, &settings, &|now| display.show(now))?
    };
    let results = match arguments.format {
        TimeoutsFormat::Text => timeouts::text(&advice),
        TimeoutsFormat::Json => timeouts::json(&advice),
    };
    finish(&arguments.subject, results, &report)
}

fn finish(subject: &Subject, results: String, report: &ScanReport) -> anyhow::Result<Status> {
    Results::Plain(results).write(subject.common.output.as_deref())?;
    tell(&summary::gap_lines(&report.gaps, subject.common.list_gaps));
    tell(&summary::line(report));
    Ok(match has_refusal(&report.gaps) {
        true => Status::CouldNotRun,
        false => Status::NothingFound,
    })
}
