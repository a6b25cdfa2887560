//! A scan, and `summarize`, which is one too.

use std::path::Path;

use anyhow::Context;
use deadlock_analyzer::{Baseline, Level, ScanReport, Settings};
use deadlock_reports::{github, gitlab, html, json, modules, printable, sarif, summary, text};

use crate::arguments::{Scan, ScanFormat};
use crate::console::{ProgressDisplay, Results, tell};
use crate::files;
use crate::files::uri_base;
use crate::since::Base;
use crate::status::{Status, has_refusal};

pub fn run(arguments: &Scan) -> anyhow::Result<Status> {
    arguments.protect()?;
    let (settings, known) = (arguments.settings()?, Known::read(arguments)?);
    let mut report = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::scan(&arguments.paths(), &settings, &|now| display.show(now))?
    };
    accept(arguments, &settings, known, &mut report)?;
    report_scan(arguments, &report, arguments.common.output.as_deref())
}

pub fn summarize(arguments: &Scan) -> anyhow::Result<Status> {
    arguments.protect()?;
    let (settings, known) = (arguments.settings()?, Known::read(arguments)?);
    let (mut report, summary) = {
        let display = ProgressDisplay::new();
        deadlock_analyzer::summarize(&arguments.paths(), &settings, &|now| display.show(now))?
    };
    let path = (arguments.common.output.as_ref()).context("-o must name the summary")?;
    files::write(path, &summary)?;
    accept(arguments, &settings, known, &mut report)?;
    report_scan(arguments, &report, None)
}

/// Where the findings are that are no news.
struct Known {
    baseline: Option<Baseline>,
    base: Option<Base>,
}

impl Known {
    /// It comes before the scan, so that a damaged baseline or a bad revision costs no time.
    fn read(arguments: &Scan) -> anyhow::Result<Self> {
        let base = |revision| Base::find(revision, &arguments.paths());
        Ok(Self {
            baseline: arguments
                .baseline
                .as_deref()
                .map(Baseline::read)
                .transpose()?,
            base: arguments.since.as_deref().map(base).transpose()?,
        })
    }
}

fn accept(
    arguments: &Scan,
    settings: &Settings,
    Known { baseline, base }: Known,
    report: &mut ScanReport,
) -> anyhow::Result<()> {
    let paths = arguments.paths();
    if let Some(path) = &arguments.write_baseline {
        let baseline = Baseline::renewed(path, report, &paths, settings)?;
        files::write(path, baseline.to_string().as_bytes())?;
        baseline.apply(report);
    }
    if let Some((path, baseline)) = arguments.baseline.as_ref().zip(baseline)
        && baseline.apply(report) > 0
        && let stale @ 1.. = baseline.count_stale(report, &paths, settings)
    {
        let path = printable(&path.to_string_lossy());
        tell(&format!(
            "note: {path}: this scan does not find {stale} of its entries; --write-baseline drops those\n"
        ));
    }
    base.map_or(Ok(()), |base| base.apply(&paths, settings, report))
}

fn report_scan(
    arguments: &Scan,
    report: &ScanReport,
    output: Option<&Path>,
) -> anyhow::Result<Status> {
    let results = match arguments.format {
        ScanFormat::Text => Results::Styled(text::scan(report)),
        ScanFormat::Sarif => Results::Plain(sarif::scan(report, &uri_base()?)),
        ScanFormat::Json => Results::Plain(json::scan(report, &uri_base()?)),
        ScanFormat::Github => Results::Plain(github::scan(report, &uri_base()?)),
        ScanFormat::Gitlab => Results::Plain(gitlab::scan(report, &uri_base()?)),
        ScanFormat::Html => Results::Plain(html::scan(report)),
    };
    results.write(output)?;
    if arguments.list_modules {
        tell(&modules::table(&report.modules));
    }
    if arguments.list_dismissed {
        tell(&summary::unreported(report));
    }
    if arguments.stats {
        tell(&summary::totals(&report.totals));
    }
    tell(&summary::cautions(&report.cautions));
    tell(&summary::faulty_suppressions(report));
    tell(&summary::gap_lines(
        &report.gaps,
        arguments.common.list_gaps,
    ));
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
