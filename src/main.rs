//! The `deadlock-scan` command: reads arguments, runs the analyzer, writes a report.

mod arguments;
mod console;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use deadlock_analyzer::{CheckReport, CheckVerdict, Error, Gap, GapKind, Level, ScanReport};
use deadlock_reports::{UriBase, json, modules, printable, sarif, summary, text};

use crate::arguments::{Arguments, Check, CheckFormat, Command, Scan, ScanFormat, Translate};
use crate::console::{ProgressDisplay, Results, SearchDisplay, tell};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

enum Status {
    NothingFound = 0,
    Findings = 1,
    CouldNotRun = 2,
    Incomplete = 3,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        Some(Command::Check(arguments)) => check(arguments),
        Some(Command::Summarize(arguments)) => summarize(&arguments.scan),
        Some(Command::Translate(arguments)) => translate(arguments),
        None => scan(&arguments.scan),
    };
    let status = outcome.unwrap_or_else(|error| {
        tell(&format!("error: {}\n", printable(&format!("{error:#}"))));
        if let Some(Error::Claim(mistake)) = error.downcast_ref() {
            tell(&text::mistake(mistake));
        }
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn scan(arguments: &Scan) -> anyhow::Result<Status> {
    let settings = arguments.settings()?;
    let report = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::scan(&arguments.paths(), &settings, &|now| display.show(now))?
    };
    report_scan(arguments, &report, arguments.common.output.as_deref())
}

fn summarize(arguments: &Scan) -> anyhow::Result<Status> {
    let settings = arguments.settings()?;
    let (report, summary) = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::summarize(&arguments.paths(), &settings, &|now| display.show(now))?
    };
    let path = (arguments.common.output.as_ref()).context("-o must name the summary")?;
    std::fs::write(path, summary).with_context(|| format!("cannot write {}", path.display()))?;
    report_scan(arguments, &report, None)
}

fn report_scan(
    arguments: &Scan,
    report: &ScanReport,
    output: Option<&Path>,
) -> anyhow::Result<Status> {
    let results = match arguments.format {
        ScanFormat::Text => Results::Styled(text::scan(report)),
        ScanFormat::Sarif => Results::Plain(sarif::scan(report, &uri_base()?)),
    };
    results.write(output)?;
    if arguments.list_modules {
        tell(&modules::table(&report.modules));
    }
    if arguments.common.list_gaps {
        tell(&summary::gaps(&report.gaps));
    }
    if arguments.list_dismissed {
        tell(&summary::dismissed(&report.dismissed));
    }
    if arguments.stats {
        tell(&summary::totals(&report.totals));
    }
    tell(&summary::cautions(&report.cautions));
    tell(&summary::faulty_suppressions(report));
    tell(&summary::refusals(&report.gaps));
    tell(&summary::line(report));

    let levels = report.findings.iter().map(|finding| finding.level());
    let notes = report.faulty_suppressions.iter().map(|_| Level::Note);
    if levels
        .chain(notes)
        .any(|level| arguments.fail_on.includes(level))
    {
        Ok(Status::Findings)
    } else if has_refusal(&report.gaps) {
        Ok(Status::CouldNotRun)
    } else {
        Ok(Status::NothingFound)
    }
}

fn check(arguments: &Check) -> anyhow::Result<Status> {
    let (entry, settings) = (arguments.entry.as_deref(), arguments.settings()?);
    let reports = {
        let display = SearchDisplay::new();
        let progress = |states| display.show(states);
        deadlock_analyzer::check_with_progress(&arguments.paths, entry, &settings, &progress)?
    };
    let results = match arguments.format {
        CheckFormat::Text => Results::Styled(text::check(&reports)),
        CheckFormat::Json => Results::Plain(json::check(&reports)),
        CheckFormat::Sarif => Results::Plain(sarif::check(&reports, &uri_base()?)),
    };
    results.write(arguments.common.output.as_deref())?;
    let gaps = distinct_gaps(&reports);
    if arguments.common.list_gaps {
        tell(&summary::gaps(&gaps));
    }
    tell(&summary::cautions(
        reports.iter().flat_map(|report| &report.cautions),
    ));
    tell(&summary::refusals(&gaps));
    if let Some(counts) = summary::gap_counts(&gaps) {
        tell(&format!("{counts}\n"));
    }

    let verdicts = || reports.iter().map(|report| &report.verdict);
    if verdicts().any(|verdict| {
        matches!(
            verdict,
            CheckVerdict::Hang | CheckVerdict::Assertion | CheckVerdict::Violated
        )
    }) {
        Ok(Status::Findings)
    } else if has_refusal(&gaps) {
        Ok(Status::CouldNotRun)
    } else if verdicts().all(|verdict| *verdict == CheckVerdict::Safe) {
        Ok(Status::NothingFound)
    } else {
        Ok(Status::Incomplete)
    }
}

fn translate(arguments: &Translate) -> anyhow::Result<Status> {
    let settings = arguments.settings()?;
    let program = deadlock_analyzer::translate(&arguments.path, arguments.view_bound, &settings)?;
    Results::Plain(program).write(arguments.output.as_deref())?;
    Ok(Status::NothingFound)
}

fn has_refusal(gaps: &[Gap]) -> bool {
    gaps.iter().any(|gap| gap.kind == GapKind::Refused)
}

/// Programs that share a file share its gaps.
fn distinct_gaps(reports: &[CheckReport]) -> Vec<Gap> {
    fn key(gap: &Gap) -> (&Path, usize, &str) {
        let location = &gap.location;
        (&location.source.path, location.bytes.start, &gap.detail)
    }
    let mut gaps: Vec<_> = reports.iter().flat_map(|report| &report.gaps).collect();
    gaps.sort_by_key(|gap| key(gap));
    gaps.dedup_by_key(|gap| key(gap));
    gaps.into_iter().cloned().collect()
}

fn uri_base() -> anyhow::Result<UriBase> {
    UriBase::new(Path::new(".")).context("cannot read the working directory")
}
