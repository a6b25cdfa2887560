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
        rest.is_some_and(|text| word == ")" || !text.starts_with(is_in_name))
    }

    fn starts_section(&self) -> bool {
        SECTIONS
            .iter()
            .any(|section| self.starts_with_word(section))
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
        let opens = |text: &&str| rest.ends_with(text) && !rest.starts_with('#');
        open_quotes = HEREDOC_QUOTES.into_iter().find(opens);
    }
    lines
}

/// Comments, documentation and types, which are much of a file and say nothing of what it does.
pub(super) fn prose(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut found, mut rest) = (Vec::new(), lines);
    while let [first, later @ ..] = rest {
        let starts = |all: &[&str]| all.iter().any(|text| first.code.starts_with(text));
        let goes_on = |line: &&Line| line.indentation > first.indentation;
        let further = match starts(&TYPE_ATTRIBUTES) {
            true => later.iter().take_while(goes_on).count(),
            false => 0,
        };
        let whole;
        (whole, rest) = rest.split_at(1 + further);
        let is_last = rest.first().is_none_or(|line| {
            line.code.starts_with(|character: char| {
                character.is_alphabetic() || "@#".contains(character)
            })
        });
        let is_prose = first.is_comment()
            || (is_last
                && starts(&TYPE_ATTRIBUTES)
                && whole
                    .iter()
                    .all(|line| !line.code.contains(';') && !line.starts_with_word("def")))
            || (is_last
                && starts(&TEXT_ATTRIBUTES)
                && HEREDOC_QUOTES
                    .iter()
                    .any(|quote| first.code.ends_with(quote)));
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
        let Some(head) = DEFINERS
            .iter()
            .find_map(|definer| first.code.strip_prefix(definer))
        else {
            continue;
        };
        let goes_on = |line: &&Line| {
            let continues = CONTINUATIONS.iter().any(|word| line.starts_with_word(word));
            line.indentation > first.indentation
                || (line.indentation == first.indentation && (continues || line.starts_section()))
        };
        let further;
        (further, rest) = later.split_at(later.iter().take_while(goes_on).count());
        let range = first.range.start..further.last().unwrap_or(first).range.end;
        let code = &text[range.clone()];
        let is_keyword = |at: &usize| {
            code[..*at].ends_with([' ', '\n']) && !code[at + 2..].starts_with(is_in_name)
        };
        let keyword = code
            .match_indices("do")
            .map(|index| index.0)
            .find(is_keyword);
        let before = keyword.map(|number| code[..number].trim_end().trim_end_matches(','));
        found.push(Clause {
            name: (head
                .trim_start()
                .split(|character| !is_in_name(character))
                .next())
            .unwrap_or_default()
            .into(),
            head_end: before.map(|text| range.start + text.len()),
            range,
        });
    }
    found
}

/// Each `do` whose block stops without an `end`, and the place where it stops. Inner ones come first.
pub(super) fn missing_ends(lines: &[Line]) -> Vec<(Range<usize>, usize)> {
    let lines = Vec::from_iter(lines.iter().filter(|line| !line.code.starts_with('#')));
    // The open blocks, each with the indentation of its statement.
    let (mut open, mut missing): (Vec<(usize, Range<usize>)>, _) = (Vec::new(), Vec::new());
    // The indentations of the lines that the current one stands under.
    let (mut margins, mut last_end): (Vec<usize>, _) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        while let Some((margin, keyword)) = open.pop_if(|pair| pair.0 >= line.indentation) {
            if margin == line.indentation && line.starts_section() {
                open.push((margin, keyword));
                break;
            } else if margin == line.indentation && line.starts_with_word("end") {
                break;
            }
            missing.push((keyword, last_end));
        }
        while margins
            .pop_if(|margin| *margin >= line.indentation)
            .is_some()
        {}
        margins.push(line.indentation);
        last_end = line.range.end;
        if line.code == "do" || line.code.ends_with(" do") {
            // A head of several lines is indented further than its body.
            let body = lines
                .get(index + 1)
                .filter(|line| !line.starts_with_word("end"));
            let is_outside = |number: &&usize| body.is_none_or(|body| **number < body.indentation);
            let margin = margins
                .iter()
                .rev()
                .find(is_outside)
                .unwrap_or(&line.indentation);
            open.push((*margin, last_end - 2..last_end));
        }
    }
    missing.extend(open.into_iter().rev().map(|pair| (pair.1, last_end)));
    missing
}
