//! The help on a rule, for the terminal, for SARIF and for the manual.

use deadlock_analyzer::{Level, Rule};

use crate::claims;
use crate::rules::{RuleText, VIOLATED, rule_text};
use crate::wording::level_name;

const WIDTH: usize = 80;

fn rules() -> impl Iterator<Item = (&'static str, Level, &'static RuleText)> {
    let of_findings = Rule::ALL.iter();
    let of_findings = of_findings.map(|rule| (rule.name(), rule.level(), rule_text(*rule)));
    of_findings.chain([(claims::RULE, Level::Error, &VIOLATED)])
}

/// The name of each rule, and a line about it.
pub fn names() -> impl Iterator<Item = (&'static str, &'static str)> {
    rules().map(|(name, _, text)| (name, text.summary))
}

/// Markdown that reads well as plain text, on one rule or on all.
pub fn page(only: Option<&str>) -> String {
    let wanted = rules().filter(|rule| only.is_none_or(|name| name == rule.0));
    let sections = wanted.map(|(name, level, text)| {
        let help = help(text, |prose| textwrap::fill(prose, options()));
        let (summary, level) = (text.summary, level_name(level));
        format!("## {name}\n\n{summary}. Level: {level}.\n\n{help}")
    });
    let title = if only.is_none() { "# Rules\n\n" } else { "" };
    title.to_owned() + &Vec::from_iter(sections).join("\n")
}

fn options() -> textwrap::Options<'static> {
    textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub(crate) fn help(text: &RuleText, fill: impl Fn(&str) -> String) -> String {
    let example = &text.example;
    let code = |source: &str| format!("```{}\n{source}```", example.language);
    let parts = [
        fill(&format!("What it finds: {}", text.finds)),
        fill(&format!("Why it matters: {}", text.hurts)),
        format!("An example, for `deadlock-scan {}`:", example.arguments),
        code(example.faulty),
        fill(&format!("The usual repair: {}", text.repair)),
        code(example.repaired),
    ];
    parts.join("\n\n") + "\n"
}
