//! Says who runs a line.

use deadlock_analyzer::Activity;
use deadlock_reports::printable;
use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};

/// In plain text, since the names come from the scanned code and may look like markup.
pub fn describe(activities: &[Activity]) -> Option<Hover> {
    let lines: Vec<_> = activities.iter().map(sentence).collect();
    let content = MarkupContent::new(MarkupKind::PlainText, lines.join("\n"));
    (!lines.is_empty()).then(|| Hover::new(Contents::MarkupContent(content), None))
}

fn sentence(activity: &Activity) -> String {
    let wait = match activity.waits_for.as_slice() {
        [] if activity.waits => ", and can wait here".into(),
        [] => String::new(),
        others => format!(", and waits here for {}", others.join(" or ")),
    };
    printable(&format!("{} runs this line{wait}.", activity.process))
}
