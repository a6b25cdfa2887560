//! Says who runs a line.

use std::collections::BTreeSet;

use deadlock_analyzer::{Activity, Halt};
use deadlock_reports::{printable, short_place};
use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};

/// In plain text, since the names come from the scanned code and may look like markup.
pub fn describe(activities: &[Activity]) -> Option<Hover> {
    let lines: Vec<_> = activities.iter().flat_map(paragraph).collect();
    let content = MarkupContent::new(MarkupKind::PlainText, lines.join("\n"));
    (!lines.is_empty()).then(|| Hover::new(Contents::MarkupContent(content), None))
}

/// A sentence, and a line for each wait if there are several.
fn paragraph(Activity { process, waits, .. }: &Activity) -> Vec<String> {
    let listed = |names: BTreeSet<&String>| Vec::from_iter(names.into_iter().cloned()).join(" or ");
    let wait = match listed(waits.iter().flat_map(|halt| &halt.on).collect()) {
        _ if waits.is_empty() => String::new(),
        others if others.is_empty() => ", and can wait here".into(),
        others => format!(", and waits here for {others}"),
    };
    let line = |halt: &Halt| {
        let place = halt
            .location
            .as_ref()
            .map_or("library code".into(), short_place);
        let on = match halt.on.is_empty() {
            true => "a process that is not known".into(),
            false => listed(halt.on.iter().collect()),
        };
        let timeout = if halt.has_timeout {
            ", with a timeout"
        } else {
            ""
        };
        format!("  {place}: for {on}{timeout}")
    };
    let lines = waits.iter().filter(|_| waits.len() > 1).map(line);
    let all = std::iter::once(format!("{process} runs this line{wait}.")).chain(lines);
    all.map(|text| printable(&text)).collect()
}
