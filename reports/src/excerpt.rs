//! Draws one labelled line of source for the terminal.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind, Source};
use deadlock_analyzer::Location;

use crate::wording::{printable, printable_char};

/// The characters of a line that are shown.
const WIDTH: usize = 120;
/// The characters shown before the label, where a line loses its beginning.
const LEAD: usize = 30;

pub(crate) fn draw(location: &Location, label: &str, color: Color) -> String {
    let excerpt = Excerpt::new(&location.source.text, location.bytes.clone());
    let start = location.start();
    let path = printable(&location.source.path.to_string_lossy());
    // ariadne's line offset does not reach the margin, so empty lines stand for the earlier ones.
    let earlier = start.line - 1;
    let source = Source::from("\n".repeat(earlier) + &excerpt.line);
    let marked = earlier + excerpt.marked.start..earlier + excerpt.marked.end;
    let span = (path.as_str(), marked);
    let mut drawing = Vec::new();
    Report::build(ReportKind::Advice, span.clone())
        .with_config(Config::new().with_index_type(IndexType::Byte))
        .with_label(Label::new(span).with_message(label).with_color(color))
        .finish()
        .write((path.as_str(), source), &mut drawing)
        .expect("writing to memory succeeds");

    // One headline serves all waits of a finding, so ariadne's own goes. And ariadne counts
    // the column within the excerpt, which may have lost its beginning.
    let drawing = String::from_utf8_lossy(&drawing);
    let (_, frame) = drawing.split_once('\n').unwrap_or_default();
    let position = |column: usize| format!("{path}:{}:{column}", start.line);
    let shown_column = excerpt.line[..excerpt.marked.start].chars().count() + 1;
    frame.replacen(&position(shown_column), &position(start.column), 1)
}

/// The first line of a span, clipped and made printable.
struct Excerpt {
    line: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn new(text: &str, bytes: Range<usize>) -> Self {
        let line_start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
        let mut before = shown(text[line_start..bytes.start].trim_start_matches('\u{feff}'));
        if before.len() > WIDTH - LEAD {
            before.splice(..before.len() - LEAD, ['…']);
        }
        let mut rest = shown(text[bytes.start..].lines().next().unwrap_or_default());
        if before.len() + rest.len() > WIDTH {
            rest.splice(WIDTH - before.len().., ['…']);
        }
        let marked_length = text[bytes].chars().count().min(rest.len());
        let (marked, after) = rest.split_at(marked_length);

        let mut line = String::from_iter(before);
        let start = line.len();
        line.extend(marked);
        let marked = start..line.len();
        line.extend(after);
        line.push('\n');
        Self { line, marked }
    }
}

/// Tabs stay, since ariadne expands them.
fn shown(text: &str) -> Vec<char> {
    let show = |character| match character {
        '\t' => '\t',
        other => printable_char(other),
    };
    text.chars().map(show).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(text: &str, marked: &str) -> (String, String) {
        let start = text.find(marked).unwrap();
        let Excerpt { line, marked } = Excerpt::new(text, start..start + marked.len());
        (line.trim_end().to_owned(), line[marked].to_owned())
    }

    #[test]
    fn a_span_of_several_lines_shows_its_first() {
        let text = "f() ->\r\n\tX = receive\r\n a -> b end.";
        let (line, marked) = excerpt(text, "receive\r\n a -> b end");
        assert_eq!((&*line, &*marked), ("\tX = receive", "receive"));
    }

    #[test]
    fn a_long_line_is_clipped_around_the_span() {
        let (line, marked) = excerpt(&format!("{0}call(){0}", "é".repeat(500)), "call()");
        assert_eq!(marked, "call()");
        assert_eq!(line.chars().count(), WIDTH + 1);
        assert!(line.starts_with('…') && line.ends_with('…'));
    }

    #[test]
    fn control_characters_do_not_shift_the_span() {
        let (line, marked) = excerpt("\x1b\x0c call()", "call()");
        assert_eq!((&*line, &*marked), ("�� call()", "call()"));
    }
}
