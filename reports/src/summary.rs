//! What a run covered and what it did not, as plain text to accompany any format.

use std::collections::BTreeSet;

use deadlock_analyzer::{
    Caution, Dismissal, Dismissed, Finding, Gap, GapKind, Level, ScanReport, Totals,
};

use crate::wording::{counted, headline, place, printable};

/// Counts only. It never calls the code clean, since a scan is bounded and may have gaps.
pub fn line(report: &ScanReport) -> String {
    let at_level = |level| {
        let findings = report.findings.iter();
        findings.filter(|finding| finding.level() == level).count()
    };
    let dismissed_as = |dismissal| {
        let dismissed = report.dismissed.iter();
        dismissed.filter(|one| one.dismissal == dismissal).count()
    };
    let accepted = [
        (report.suppressed.len(), "suppressed"),
        (report.baselined.len(), "in the baseline"),
        (report.inherited.len(), "in the merge base"),
    ];
    let accepted = accepted.iter().filter(|(count, _)| *count > 0);
    let accepted = String::from_iter(accepted.map(|(count, how)| format!(" {count} {how}.")));
    let counts = format!(
        "{}, {}, {} undecided in {}.{accepted} Other candidates: {} refuted, {} not found within bounds.",
        counted(at_level(Level::Error), "error"),
        counted(at_level(Level::Warning), "warning"),
        at_level(Level::Note),
        counted(report.totals.files, "file"),
        dismissed_as(Dismissal::Refuted),
        dismissed_as(Dismissal::NotFoundWithinBounds),
    );
    let counts = match report.passed_over {
        0 => counts,
        count => format!(
            "{counts} Passed over: {} in other BEAM languages.",
            counted(count, "file")
        ),
    };
    match gap_counts(&report.gaps) {
        Some(gaps) => format!("{counts} {gaps}\n"),
        None => counts + "\n",
    }
}

/// A sentence that counts the gaps, if there are any.
pub fn gap_counts(gaps: &[Gap]) -> Option<String> {
    let (targets, others): (Vec<_>, Vec<_>) =
        gaps.iter().partition(|gap| gap.kind == GapKind::Target);
    let files = BTreeSet::from_iter(others.iter().map(|gap| &gap.location.source.path));
    (!gaps.is_empty()).then(|| {
        format!(
            "Not fully understood: {}, {} (see --list-gaps).",
            counted(files.len(), "file"),
            counted(targets.len(), "target"),
        )
    })
}

pub fn gaps(gaps: &[Gap]) -> String {
    let entry = |gap: &Gap| {
        let kind = match gap.kind {
            GapKind::UnreadableFile => "file left out",
            GapKind::Syntax => "syntax",
            GapKind::MissingHeader => "missing header",
            GapKind::Target => "unknown target",
            GapKind::Construct => "not understood",
            GapKind::Refused => "refused",
        };
        printable(&format!("{}: {kind}: {}", place(&gap.location), gap.detail)) + "\n"
    };
    gaps.iter().map(entry).collect()
}

/// A line for each gap if all are wanted, and else for each file that was left out.
pub fn gap_lines(gaps: &[Gap], lists_all: bool) -> String {
    if lists_all {
        return self::gaps(gaps);
    }
    let entry = |gap: &Gap| {
        let level = match gap.kind {
            GapKind::Refused => "error",
            GapKind::UnreadableFile => "warning",
            _ => return None,
        };
        Some(
            printable(&format!(
                "{level}: {}: {}",
                place(&gap.location),
                gap.detail
            )) + "\n",
        )
    };
    gaps.iter().filter_map(entry).collect()
}

pub fn cautions<'a>(cautions: impl IntoIterator<Item = &'a Caution>) -> String {
    const SHOWN: usize = 20;
    let mut cautions = cautions.into_iter();
    let entry = |caution: &Caution| {
        printable(&format!(
            "warning: {}: {}",
            place(&caution.location),
            caution.text
        )) + "\n"
    };
    let text: String = cautions.by_ref().take(SHOWN).map(entry).collect();
    match cautions.count() {
        0 => text,
        rest => format!("{text}warning: and {rest} more of these\n"),
    }
}

/// Every one of them, since each needs an edit.
pub fn faulty_suppressions(report: &ScanReport) -> String {
    let entry = |caution| cautions([caution]);
    report.faulty_suppressions.iter().map(entry).collect()
}

pub fn dismissed(candidates: &[Dismissed]) -> String {
    let entry = |candidate: &Dismissed| {
        let outcome = match candidate.dismissal {
            Dismissal::Refuted => "refuted",
            Dismissal::NotFoundWithinBounds => "not found within bounds",
        };
        let place = place(&candidate.location);
        printable(&format!("{place}: {outcome}: {}", candidate.reason)) + "\n"
    };
    candidates.iter().map(entry).collect()
}

/// Every suspicion that is no finding, by file and line, with what has become of it.
pub fn unreported(report: &ScanReport) -> String {
    let named = |finding: &Finding| format!("{}: {}.", finding.rule.name(), headline(finding));
    let entry = |location, text: String| {
        let line = printable(&format!("{}: {text}", place(location)));
        (location, line.trim_end().to_owned() + "\n")
    };
    let mut lines = Vec::new();
    for own in &report.dismissed {
        lines.push((&own.location, dismissed(std::slice::from_ref(own))));
    }
    for own in &report.suppressed {
        let (comment, finding) = (place(&own.comment), named(&own.finding));
        let text = format!("suppressed by {comment}: {finding} {}", own.reason);
        lines.push(entry(own.finding.location(), text));
    }
    for (known, place) in [
        (&report.baselined, "baseline"),
        (&report.inherited, "merge base"),
    ] {
        let text = |finding| format!("in the {place}: {}", named(finding));
        lines.extend(
            known
                .iter()
                .map(|finding| entry(finding.location(), text(finding))),
        );
    }
    lines.sort_by_key(|&(location, _)| (&location.source.path, location.bytes.start));
    String::from_iter(lines.into_iter().map(|line| line.1)) + UNLISTED
}

const UNLISTED: &str = "Any other wait is part of a suspicion above, has the cause of a finding, or \
    was not suspected: no values lead to it, or it is on no cycle and is idle or has a timeout. \
    Code that was not understood can hide a cycle (see --list-gaps).\n";

pub fn totals(totals: &Totals) -> String {
    [
        ("files", totals.files),
        ("kinds of process", totals.processes),
        ("request sites", totals.request_sites),
        ("resolved request sites", totals.resolved_request_sites),
        ("widenings", totals.widenings),
        ("states", totals.states),
    ]
    .map(|(name, count)| format!("{name}: {count}\n"))
    .concat()
}
