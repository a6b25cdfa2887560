//! A counterexample on the source, and a mistake in the text of a claim.

use anstyle::AnsiColor;
use ariadne::Color;
use deadlock_analyzer::{ClaimError, ClaimResult, Counterexample, Ending, Step};

use super::{BOLD, located, section, without_middle, wrapped};
use crate::wording::{place, printable};
use crate::{claims, excerpt};

/// The most waits that are drawn, and the most names that are offered.
const DRAWN_WAITS: usize = 4;
const OFFERED_NAMES: usize = 24;

pub(super) fn counterexample(result: &ClaimResult, run: &Counterexample) -> String {
    let style = AnsiColor::Red.on_default().bold();
    let headline = printable(&claims::headline(result, run));
    let mut text = format!(
        "{style}error[{}]{style:#}: {BOLD}{headline}{BOLD:#}\n",
        claims::RULE
    );
    if let Some((step, label)) = claims::turning_point(run)
        && let Some(location) = &step.location
    {
        text += &excerpt::draw(location, &printable(&label), Color::Red);
    }
    let mut waits = claims::waits(run)
        .map(|(process, wait)| (&wait.location, claims::wait_label(run, process, wait)));
    let is_final = matches!(run.ending, Ending::Loop(_));
    for (location, label) in waits.by_ref().take(if is_final { DRAWN_WAITS } else { 0 }) {
        text += &excerpt::draw(location, &printable(&label), Color::Red);
    }
    let (prefix, rest) = run.parts();
    text += &section("From the start", without_middle(numbered(run, prefix, 1)));
    text += &match rest {
        [] => format!("  {BOLD}{}.{BOLD:#}\n", claims::sequel(run)),
        _ => section(claims::sequel(run), numbered(run, rest, prefix.len() + 1)),
    };
    let truths = run.truths.iter();
    let truths = truths.map(|(atom, truth)| printable(&format!("{atom} is {truth}")));
    text += &section(
        if is_final {
            "All that time"
        } else {
            "At that point"
        },
        truths,
    );
    let waits = waits.map(|(location, label)| located(&label, &place(location)));
    text + &section("Meanwhile", waits) + "\n"
}

fn numbered(run: &Counterexample, steps: &[Step], first: usize) -> Vec<String> {
    let digits = run.schedule.len().to_string().len();
    let line = |(step, number): (&Step, usize)| {
        let sentence = format!("{number:>digits$}. {}", claims::step_sentence(run, step));
        match &step.location {
            Some(location) => located(&sentence, &place(location)),
            None => printable(&sentence),
        }
    };
    steps.iter().zip(first..).map(line).collect()
}

/// The text with carets under the mistake, and the names that could stand there. It has no styles.
pub fn mistake(error: &ClaimError) -> String {
    let width = |text: &str| textwrap::core::display_width(&printable(text));
    let indent = " ".repeat(width(&error.text[..error.bytes.start]));
    let carets = "^".repeat(width(&error.text[error.bytes.clone()]).max(1));
    let mut text = format!("    {}\n    {indent}{carets}\n", printable(&error.text));
    let (shown, hidden) = error.names.split_at(error.names.len().min(OFFERED_NAMES));
    let mut names = shown.join(", ");
    if !hidden.is_empty() {
        names += &format!(" and {} more", hidden.len());
    }
    if !shown.is_empty() {
        let lines = wrapped(&format!("These exist: {names}"), "  ");
        text.extend(lines.into_iter().map(|line| line + "\n"));
    }
    text
}
