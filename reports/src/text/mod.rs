//! Results for a person at a terminal.
//!
//! The text holds ANSI styles. Write it through a stream that strips them where they are
//! unwanted, such as `anstream`'s.

mod claim;
mod clusters;

use anstyle::{AnsiColor, Style};
use ariadne::Color;
use deadlock_analyzer::{
    CheckReport, CheckVerdict, Finding, GapKind, Level, MemoryModel, ScanReport,
};

use crate::rules::rule_text;
use crate::wording::{
    counted, headline, level_name, model_sentence, place, printable, step_sentence, wait_label,
};
use crate::{claims, excerpt, herd};
pub use claim::mistake;

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const PROSE_WIDTH: usize = 96;
/// The steps shown from each end of a long schedule. The last ones explain the most.
const FIRST_STEPS: usize = 4;
const LAST_STEPS: usize = 18;

pub fn scan(report: &ScanReport) -> String {
    let (shown, clusters) = clusters::fold(&report.findings);
    shown.into_iter().map(finding).chain([clusters]).collect()
}

pub fn check(reports: &[CheckReport]) -> String {
    reports.iter().map(program).collect()
}

fn program(report: &CheckReport) -> String {
    if report.gaps.iter().any(|gap| gap.kind == GapKind::Refused) {
        return String::new();
    }
    let mut text: String = report.findings.iter().map(finding).collect();
    if let Some(result) = &report.litmus {
        text += &herd::block(result);
        if let CheckVerdict::Incomplete(reason) = &report.verdict {
            text += &format!("Warning: incomplete, since {}\n", printable(reason));
        }
        return text + "\n";
    }
    let mut states = counted(report.states, "state");
    states += match report.memory_model {
        Some(MemoryModel::ReleaseAcquire) => " under Release-Acquire",
        Some(MemoryModel::C11) => " under C11",
        _ => "",
    };
    if let Some(result) = &report.claim {
        text.extend((result.counterexample.iter()).map(|run| claim::counterexample(result, run)));
    }
    let verdict = match &report.verdict {
        CheckVerdict::Safe if let Some(result) = &report.claim => {
            format!("safe: {} ({states})", claims::conclusion(&result.claim))
        }
        CheckVerdict::Safe if report.is_unbounded => {
            format!(
                "safe: no assertion fails with any number of threads ({states}; hangs are not looked for)"
            )
        }
        CheckVerdict::Safe => format!("safe: no schedule {} ({states})", ruled_out(report)),
        CheckVerdict::DataRace => format!("has a data race ({states})"),
        CheckVerdict::Hang => format!("can hang ({states})"),
        CheckVerdict::Assertion => match report.threads {
            Some(count) => {
                let copies = counted(count as usize, "thread");
                format!("an assertion can fail with {copies} in the unbounded function ({states})")
            }
            None => format!("an assertion can fail ({states})"),
        },
        CheckVerdict::Incomplete(reason) => format!("incomplete after {states}: {reason}"),
        _ => format!("violated ({states})"),
    };
    // The entry of nearly every C program has the same name.
    let entry = match &report.path {
        Some(path) => printable(&path.to_string_lossy()),
        None => printable(&report.entry),
    };
    text += &format!("{BOLD}{entry}{BOLD:#}: {}\n", printable(&verdict));
    if report.has_stopped_early {
        text += "  the search ended at its first finding; --all searches on\n";
    }
    for result in &report.results {
        text += &format!("  can return {}\n", printable(result));
    }
    if report.is_endless {
        text += "  can run for ever\n";
    }
    for name in &report.exceptions {
        text += &format!("  can end with an unhandled {}\n", printable(name));
    }
    text
}

/// Completes "no schedule".
fn ruled_out(report: &CheckReport) -> String {
    let kinds = [
        (report.finds_hangs, "hangs"),
        (report.finds_races, "races"),
        (report.has_assertions, "fails an assertion"),
    ];
    let kinds = kinds.iter().filter(|kind| kind.0).map(|kind| kind.1);
    match &Vec::from_iter(kinds)[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        few => few.concat(),
    }
}

fn finding(finding: &Finding) -> String {
    let (style, color) = match finding.level() {
        Level::Error => (AnsiColor::Red, Color::Red),
        Level::Warning => (AnsiColor::Yellow, Color::Yellow),
        Level::Note => (AnsiColor::Cyan, Color::Cyan),
    };
    let style = style.on_default().bold();
    let mut text = format!(
        "{style}{}[{}]{style:#}: {BOLD}{}{BOLD:#}\n",
        level_name(finding.level()),
        finding.rule.name(),
        printable(&headline(finding)),
    );
    for (process, wait) in finding.waits() {
        let label = printable(&wait_label(finding, process, wait));
        text += &excerpt::draw(&wait.location, &label, color);
    }
    for (process, wait) in finding.waits() {
        let frames = wait.chain.iter();
        let lines = frames.map(|frame| located(&frame.function, &place(&frame.location)));
        text += &section(&format!("How {} gets there", process.name), lines);
    }
    text += &section("One way it happens", schedule(finding));
    if let Some(sentence) = model_sentence(finding) {
        text += &section("The memory model", wrapped(sentence, ""));
    }
    let assumptions = finding.assumptions.iter();
    let assumptions = assumptions.flat_map(|assumption| wrapped(assumption, "- "));
    text += &section("This assumes", assumptions);
    if let Some(reason) = &finding.undecided {
        text += &section("Neither confirmed nor ruled out", wrapped(reason, ""));
    } else {
        let rule = rule_text(finding.rule);
        text += &section("Why it matters", wrapped(rule.hurts, ""));
        text += &section("The usual repair", wrapped(rule.repair, ""));
    }
    text + "\n"
}

fn schedule(finding: &Finding) -> Vec<String> {
    let digits = finding.schedule.len().to_string().len();
    let steps = finding.schedule.iter().zip(1..).map(|(step, number)| {
        let sentence = format!("{number:>digits$}. {}", step_sentence(finding, step));
        match &step.location {
            Some(location) => located(&sentence, &place(location)),
            None => printable(&sentence),
        }
    });
    without_middle(steps.collect())
}

fn without_middle(mut steps: Vec<String>) -> Vec<String> {
    let hidden = steps.len().saturating_sub(FIRST_STEPS + LAST_STEPS);
    if hidden > 1 {
        let ellipsis = format!("… {hidden} more steps (--format sarif has them all)");
        steps.splice(FIRST_STEPS..FIRST_STEPS + hidden, [ellipsis]);
    }
    steps
}

fn located(text: &str, place: &str) -> String {
    format!("{}  {FAINT}{}{FAINT:#}", printable(text), printable(place))
}

fn wrapped(prose: &str, bullet: &str) -> Vec<String> {
    let hanging = " ".repeat(bullet.len());
    let options = textwrap::Options::new(PROSE_WIDTH)
        .initial_indent(bullet)
        .subsequent_indent(&hanging)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let prose = printable(prose);
    let lines = textwrap::wrap(&prose, options);
    lines.into_iter().map(String::from).collect()
}

/// Empty if there are no lines.
fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let indented = lines.into_iter().map(|line| format!("    {line}\n"));
    let body: String = indented.collect();
    if body.is_empty() {
        return body;
    }
    format!("  {BOLD}{}:{BOLD:#}\n{body}", printable(title))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(count: usize) -> Vec<String> {
        (1..=count).map(|number| number.to_string()).collect()
    }

    #[test]
    fn a_long_schedule_keeps_both_ends() {
        assert_eq!(
            without_middle(steps(40)).join(" "),
            "1 2 3 4 … 18 more steps (--format sarif has them all) 23 24 25 26 27 28 29 30 31 \
             32 33 34 35 36 37 38 39 40"
        );
    }

    #[test]
    fn a_single_step_is_never_hidden() {
        assert_eq!(without_middle(steps(23)), steps(23));
    }
}
