//! The `check` command.

use std::path::Path;

use deadlock_analyzer::{CheckReport, CheckVerdict, Gap};
use deadlock_reports::{json, sarif, summary, text};

use crate::arguments::{Check, CheckFormat};
use crate::console::{Results, SearchDisplay, tell};
use crate::files::uri_base;
use crate::status::{Status, has_refusal};

pub fn run(arguments: &Check) -> anyhow::Result<Status> {
    arguments.common.protect(&arguments.paths)?;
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
    tell(&summary::cautions(
        reports.iter().flat_map(|report| &report.cautions),
    ));
    tell(&summary::gap_lines(&gaps, arguments.common.list_gaps));
    if let Some(counts) = summary::gap_counts(&gaps) {
        tell(&format!("{counts}\n"));
    }

    let verdicts = || reports.iter().map(|report| &report.verdict);
    if verdicts().any(|verdict| {
        matches!(
            verdict,
            CheckVerdict::Hang
                | CheckVerdict::Assertion
                | CheckVerdict::DataRace
                | CheckVerdict::Violated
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
