//! What the indentation of a file shows without a parse.

use std::ops::Range;

use deadlock_model::Name;

const DEFINERS: [&str; 4] = ["def ", "defp ", "defmacro ", "defmacrop "];
const SECTIONS: [&str; 4] = ["after", "catch", "else", "rescue"];
/// What may go on a definition without being indented further.
const CONTINUATIONS: [&str; 4] = [")", "do", "end", "when"];
const TYPE_ATTRIBUTES: [&str; 4] = ["@opaque ", "@spec ", "@type ", "@typep "];
const TEXT_ATTRIBUTES: [&str; 3] = ["@doc ", "@moduledoc ", "@typedoc "];
const HEREDOC_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// A line that is not blank, with the rest of any heredoc that it opens.
pub(super) struct Line<'t> {
    indentation: usize,
    code: &'t str,
    range: Range<usize>,
}

impl Line<'_> {
    /// In a string of several lines, `#{` is code.
    fn is_comment(&self) -> bool {
        self.code.starts_with('#') && !self.code.contains(['"', '{'])
    }

    fn starts_with_word(&self, word: &str) -> bool {
        let rest = self.code.strip_prefix(word);
        rest.is_some_and(|own| word == ")" || !own.starts_with(is_in_name))
    }

    fn starts_section(&self) -> bool {
        SECTIONS.iter().any(|own| self.starts_with_word(own))
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_?!".contains(character)
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut offset, mut open_quotes): (Vec<Line>, _, _) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let indentation = line.len() - line.trim_ascii_start().len();
        let (start, mut rest) = (offset + indentation, line.trim_ascii());
        let range = start..start + rest.len();
        offset += line.len();
        match (open_quotes, lines.last_mut()) {
            (Some(quotes), Some(last)) => {
                let Some(after) = rest.strip_prefix(quotes) else {
                    continue;
                };
                (rest, last.range.end) = (after, range.end);
                last.code = &text[last.range.clone()];
            }
            _ if rest.is_empty() => continue,
            _ => lines.push(Line {
                indentation,
                code: rest,
                range,
            }),
        }
        let opens = |own: &&str| rest.ends_with(own) && !rest.starts_with('#');
        open_quotes = HEREDOC_QUOTES.into_iter().find(opens);
    }
    lines
}

/// Comments, documentation and types, which are much of a file and say nothing of what it does.
pub(super) fn prose(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut found, mut rest) = (Vec::new(), lines);
    while let [first, later @ ..] = rest {
        let starts = |all: &[&str]| all.iter().any(|own| first.code.starts_with(own));
        let goes_on = |own: &&Line| own.indentation > first.indentation;
        let further = match starts(&TYPE_ATTRIBUTES) {
            true => later.iter().take_while(goes_on).count(),
            false => 0,
        };
        let whole;
        (whole, rest) = rest.split_at(1 + further);
        let is_last = rest.first().is_none_or(|own| {
            own.code
                .starts_with(|own: char| own.is_alphabetic() || "@#".contains(own))
        });
        let is_prose = first.is_comment()
            || (is_last
                && starts(&TYPE_ATTRIBUTES)
                && whole
                    .iter()
                    .all(|own| !own.code.contains(';') && !own.starts_with_word("def")))
            || (is_last
                && starts(&TEXT_ATTRIBUTES)
                && HEREDOC_QUOTES.iter().any(|own| first.code.ends_with(own)));
        found.extend(is_prose.then(|| first.range.start..whole[further].range.end));
    }
    found
}

pub(super) struct Clause {
    pub name: Name,
    pub range: Range<usize>,
    /// Where its `do` starts, if it has one.
    pub head_end: Option<usize>,
}

/// The clauses of functions.
pub(super) fn clauses(text: &str, lines: &[Line]) -> Vec<Clause> {
    let (mut found, mut rest) = (Vec::new(), lines);
    while let [first, later @ ..] = rest {
        rest = later;
        let Some(head) = DEFINERS.iter().find_map(|own| first.code.strip_prefix(own)) else {
            continue;
        };
        let goes_on = |own: &&Line| {
            let continues = CONTINUATIONS.iter().any(|word| own.starts_with_word(word));
            own.indentation > first.indentation
                || (own.indentation == first.indentation && (continues || own.starts_section()))
        };
        let further;
        (further, rest) = later.split_at(later.iter().take_while(goes_on).count());
        let range = first.range.start..further.last().unwrap_or(first).range.end;
        let code = &text[range.clone()];
        let is_keyword = |at: &usize| {
            code[..*at].ends_with([' ', '\n']) && !code[at + 2..].starts_with(is_in_name)
        };
        let keyword = code.match_indices("do").map(|own| own.0).find(is_keyword);
        let before = keyword.map(|own| code[..own].trim_end().trim_end_matches(','));
        found.push(Clause {
            name: (head.trim_start().split(|own| !is_in_name(own)).next())
                .unwrap_or_default()
                .into(),
            head_end: before.map(|own| range.start + own.len()),
            range,
        });
    }
    found
}

/// Each `do` whose block stops without an `end`, and the place where it stops. Inner ones come first.
pub(super) fn missing_ends(lines: &[Line]) -> Vec<(Range<usize>, usize)> {
    let lines = Vec::from_iter(lines.iter().filter(|own| !own.code.starts_with('#')));
    // The open blocks, each with the indentation of its statement.
    let (mut open, mut missing): (Vec<(usize, Range<usize>)>, _) = (Vec::new(), Vec::new());
    // The indentations of the lines that the current one stands under.
    let (mut margins, mut last_end): (Vec<usize>, _) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        while let Some((margin, keyword)) = open.pop_if(|own| own.0 >= line.indentation) {
            if margin == line.indentation && line.starts_section() {
                open.push((margin, keyword));
                break;
            } else if margin == line.indentation && line.starts_with_word("end") {
                break;
            }
            missing.push((keyword, last_end));
        }
        while margins.pop_if(|own| *own >= line.indentation).is_some() {}
        margins.push(line.indentation);
        last_end = line.range.end;
        if line.code == "do" || line.code.ends_with(" do") {
            // A head of several lines is indented further than its body.
            let body = lines
                .get(index + 1)
                .filter(|own| !own.starts_with_word("end"));
            let is_outside = |own: &&usize| body.is_none_or(|body| **own < body.indentation);
            let margin = margins
                .iter()
                .rev()
                .find(is_outside)
                .unwrap_or(&line.indentation);
            open.push((*margin, last_end - 2..last_end));
        }
    }
    missing.extend(open.into_iter().rev().map(|own| (own.1, last_end)));
    missing
}
