//! Numbered lines of source, with one span marked.

use deadlock_analyzer::Location;
use maud::{Markup, html};

use crate::wording::clipped;

/// The characters kept of the span and of the text on each side. A generated line may be a whole file.
const WIDTH: usize = 200;
/// The lines shown of a span, such as that of a long `select`.
const MOST_MARKED: usize = 12;

pub(super) fn around(location: &Location, context: usize) -> Markup {
    let (text, span) = (&location.source.text, &location.bytes);
    let start = location.start().line;
    let first = start.saturating_sub(context).max(1);
    let last = location.end().line.min(start + MOST_MARKED) + context;
    let lines = text.split_inclusive('\n').scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, line.trim_end_matches(['\n', '\r'])))
    });
    let shown = |part: &str| clipped(&part.replace('\t', "        "), WIDTH);
    html! {
        pre.source {
            @for (number, (offset, line)) in (1..=last).zip(lines).skip(first - 1) {
                @let [from, to] = [span.start, span.end].map(|number| number.saturating_sub(offset).min(line.len()));
                span.number { (number) }
                (shown(&line[..from]))
                @if from < to { mark { (shown(&line[from..to])) } }
                (shown(&line[to..])) "\n"
            }
        }
    }
}
