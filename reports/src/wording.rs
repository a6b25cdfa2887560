//! The sentences about a finding that every format shares.

use deadlock_analyzer::{Finding, Level, Location, Participant, Rule, Step, UnderSc, Wait};

use crate::UriBase;

pub(crate) fn level_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

pub fn headline(finding: &Finding) -> String {
    let names: Vec<_> = finding.waits().map(|(process, _)| &*process.name).collect();
    let (first, wait) = finding.waits().next().expect("a finding has a wait");
    let (name, awaits) = (&first.name, &wait.awaits);
    let can = if finding.undecided.is_some() {
        "might"
    } else {
        "can"
    };
    // A process that waits inside library code has no wait of its own to show.
    let awaited = finding
        .waits()
        .filter_map(|(_, wait)| Some(&finding.participants[wait.on?]));
    let unseen = awaited
        .filter(|process| process.wait.is_none())
        .map(|process| process.name.as_str());
    let names: Vec<&str> = names.iter().copied().chain(unseen).collect();
    let circle = match names.as_slice() {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => format!("instances of {name}"),
    };
    match finding.rule {
        Rule::Deadlock => format!("{circle} {can} wait for each other forever"),
        Rule::TimeoutDeadlock => {
            format!("{circle} {can} wait for each other until a timeout fails one of them")
        }
        Rule::SelfCall => format!("{name} {can} wait for itself"),
        Rule::UnansweredCall => {
            format!("{name} {can} wait in vain for {awaits}, until its timeout")
        }
        Rule::DataRace => {
            let accesses = finding
                .waits()
                .map(|(process, wait)| format!("{} {}", process.name, wait.awaits));
            format!(
                "{}, and nothing orders the two",
                Vec::from_iter(accesses).join(" while ")
            )
        }
        Rule::Assertion => format!("in some schedule, {name} {awaits}"),
        Rule::Starvation => format!("{name} {can} wait forever for {awaits}"),
    }
}

/// Who waits for whom.
pub fn wait_label(finding: &Finding, process: &Participant, wait: &Wait) -> String {
    let (name, awaits) = (&process.name, &wait.awaits);
    let timeout = if wait.deadline {
        ", with a timeout"
    } else {
        ""
    };
    match wait.on.map(|index| &finding.participants[index].name) {
        _ if matches!(finding.rule, Rule::Assertion | Rule::DataRace) => format!("{name} {awaits}"),
        Some(other) if other == name => format!("{name} waits for itself ({awaits}{timeout})"),
        Some(other) => format!("{name} waits for {other} ({awaits}{timeout})"),
        None if finding.undecided.is_some() => format!("{name} waits for {awaits}{timeout}"),
        None => format!("{name} waits for {awaits}{timeout}, but nothing can provide it"),
    }
}

/// The sentences for a format that has one message and one location for a finding.
pub(crate) fn description(finding: &Finding, base: &UriBase) -> Vec<String> {
    let mut sentences = vec![format!("{}.", headline(finding))];
    sentences.extend(finding.waits().map(|(process, wait)| {
        let (path, start) = (base.path(&wait.location.source.path), wait.location.start());
        format!(
            "{path}:{}: {}.",
            start.line,
            wait_label(finding, process, wait)
        )
    }));
    let (assumptions, doubt) = (finding.assumptions.iter(), finding.undecided.iter());
    sentences.extend(assumptions.map(|assumption| format!("This assumes: {assumption}")));
    sentences.extend(model_sentence(finding).map(String::from));
    sentences.extend(doubt.map(|text| format!("Neither confirmed nor ruled out: {text}")));
    sentences
        .iter()
        .map(|sentence| printable(sentence))
        .collect()
}

/// What the memory model has to do with the finding.
pub(crate) fn model_sentence(finding: &Finding) -> Option<&'static str> {
    Some(match finding.under_sc? {
        UnderSc::Possible => {
            "This schedule is one under weak memory. The same failure is also possible under sequential consistency (SC)."
        }
        UnderSc::Impossible => {
            "This needs weak memory. The same failure is not possible under sequential consistency (SC)."
        }
        UnderSc::Unknown => {
            "This schedule is one under weak memory. A search for the same failure under sequential consistency (SC) found none, but was not complete."
        }
    })
}

pub(crate) fn step_sentence(finding: &Finding, step: &Step) -> String {
    let name = &finding.participants[step.participant].name;
    format!("{name} {}", step.action)
}

/// `path:line`, which terminals and editors turn into a link.
pub(crate) fn place(location: &Location) -> String {
    let path = location.source.path.display();
    format!("{path}:{}", location.start().line)
}

/// A file's name and a line, without the folders.
pub fn short_place(location: &Location) -> String {
    let file = location.source.path.file_name().unwrap_or_default();
    format!("{}:{}", file.display(), location.start().line)
}

/// The line on which a span starts, printable.
pub(crate) fn source_line(location: &Location) -> String {
    const LENGTH: usize = 120;
    let text = &location.source.text;
    let start = text[..location.bytes.start].rfind('\n');
    let line = text[start.map_or(0, |number| number + 1)..].lines().next();
    clipped(line.unwrap_or_default().trim(), LENGTH)
}

/// Such as `findings 1, 3`.
pub(crate) fn finding_numbers(numbers: &[usize]) -> Option<String> {
    let listed = Vec::from_iter(numbers.iter().map(usize::to_string)).join(", ");
    match numbers.len() {
        0 => None,
        1 => Some(format!("finding {listed}")),
        _ => Some(format!("findings {listed}")),
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// Replaces the characters with which scanned text could steer a terminal or reorder a line.
pub fn printable(text: &str) -> String {
    text.chars().map(printable_char).collect()
}

pub(crate) fn printable_char(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        // XML has no way to write these two.
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// Printable, and without its middle if it is too long. The end of a path or a name says the most.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    let mut characters = Vec::from_iter(printable(text).chars());
    if let hidden @ 1.. = characters.len().saturating_sub(most) {
        characters.splice(most / 2..=most / 2 + hidden, ['…']);
    }
    String::from_iter(characters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_and_line_breaks_lose_their_effect() {
        assert_eq!(printable("é\x1b[2J\n\u{9b}\u{202e}"), "é�[2J ��");
    }

    #[test]
    fn a_long_text_keeps_both_ends() {
        assert_eq!(clipped("ébcdefghij", 7), "ébc…hij");
        assert_eq!(clipped("abc\ndef", 7), "abc def");
    }
}
