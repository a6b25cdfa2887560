//! What the pictures share. They are set in a monospaced font, so that text can be measured without one.

use maud::{Markup, html};

/// Of one column of text at 12 pixels, with room for the wider of the usual fonts.
pub(crate) const CHARACTER: f64 = 7.3;
pub(crate) const FONT: &str = "12px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

pub(crate) fn width(text: &str) -> f64 {
    textwrap::core::display_width(text) as f64 * CHARACTER
}

/// Browsers differ on whether a marker can take the colour of its line, so each colour has its own.
pub(crate) fn arrowhead(id: &str, colour: &str) -> Markup {
    html! {
        marker id=(id) viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9"
            markerUnits="userSpaceOnUse" orient="auto-start-reverse" {
            path d="M0 0L10 5L0 10z" style={ "fill:" (colour) } {}
        }
    }
}
