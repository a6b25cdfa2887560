//! Reads `deadlock-scan:ignore RULE -- reason`, and finds the line that it is about.

use std::ops::Range;

use crate::Rule;
use crate::input::comments::comments;
use crate::input::languages::Language;

pub(crate) const MARK: &str = "deadlock-scan:";
pub(super) const FORM: &str = "deadlock-scan:ignore RULE -- reason";

pub(super) struct Directive {
    pub comment: Range<usize>,
    /// The line that it covers: its own if that has code, or else the first after the comments.
    pub line: Range<usize>,
    /// Where the comments between it and that line start.
    sequel: Vec<usize>,
    /// An error says what is wrong.
    pub request: Result<Request, String>,
}

pub(super) struct Request {
    pub rules: Vec<Rule>,
    pub reason: String,
}

pub(super) fn directives(text: &str, language: Language) -> Vec<Directive> {
    let comments = comments(text, language);
    let directive = |(index, comment): (usize, &Range<usize>)| {
        let body = &text[comment.clone()];
        let body = body.strip_suffix("*/").unwrap_or(body);
        let body = body.trim_start_matches(['%', '#', '-', '/', '*']).trim();
        let request = request(body.strip_prefix(MARK)?);
        let (mut line, mut sequel) = (line_at(text, comment.start), Vec::new());
        for range in &comments[index..] {
            let last = line_at(text, range.end);
            let is_alone = range.start < line.end
                && range.start >= line.start
                && text[line.start..range.start].trim().is_empty()
                && text[range.end..last.end].trim().is_empty();
            if !is_alone {
                break;
            }
            sequel.push(range.start);
            line = line_at(text, last.end);
        }
        Some(Directive {
            comment: comment.clone(),
            line,
            sequel,
            request,
        })
    };
    comments.iter().enumerate().filter_map(directive).collect()
}

/// With its line break.
fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    start..(text[offset..].find('\n')).map_or(text.len(), |at| offset + at + 1)
}

fn request(text: &str) -> Result<Request, String> {
    let (head, reason) = text.split_once("--").unwrap_or((text, ""));
    let words = head.split(|character: char| character.is_whitespace() || character == ',');
    let mut words = words.filter(|word| !word.is_empty());
    if words.next() != Some("ignore") {
        return Err(format!("`ignore` must follow `{MARK}`"));
    }
    let rule = |word| {
        let known = Rule::ALL.iter().find(|rule| rule.name() == word);
        known.copied().ok_or_else(|| {
            let names = Vec::from_iter(Rule::ALL.iter().map(|rule| rule.name()));
            format!("`{word}` is none of the rules {}", names.join(", "))
        })
    };
    let rules = words.map(rule).collect::<Result<Vec<_>, _>>()?;
    if rules.is_empty() {
        return Err("it names no rule".into());
    }
    let reason = reason.trim().to_owned();
    Ok(Request { rules, reason })
}

/// Writes into a blanked copy of Erlang or Elixir just enough for it to have the same directives.
pub(crate) fn restore_directives(text: &str, language: Language, blanked: &mut String) {
    if !text.contains(MARK) {
        return;
    }
    for directive in directives(text, language) {
        let (comment, line) = (directive.comment, directive.line);
        // A dot stands for the code before the comment, whose quotes may have lost their partners.
        let code = text.get(line.start..comment.start).unwrap_or_default();
        if let Some(at) = code.find(|character: char| character.is_ascii_graphic()) {
            blanked.replace_range(line.start + at..=line.start + at, ".");
        }
        for start in directive.sequel {
            blanked.replace_range(start..=start, &text[start..=start]);
        }
        blanked.replace_range(comment.clone(), &text[comment]);
    }
}
