//! A drawing as SVG.

use layout::core::geometry::Point;
use maud::{Markup, html};

use super::TooLarge;
use super::drawing::{Arrow, Drawing, Node, Pen, Tone};
use super::layout::{Curve, Link, Route, arrange};
use crate::markup::{FONT, arrowhead, width};
use crate::wording::{clipped, printable};

const LINE_LENGTH: usize = 44;
const CAPTION_LENGTH: usize = 160;
/// In pixels.
const LINE: f64 = 15.0;
const MARGIN: f64 = 20.0;
const HEAD: f64 = 76.0;
const SAMPLE: f64 = 36.0;

pub(super) struct Picture {
    pub text: String,
    pub width: f64,
}

pub(super) fn render(drawing: &Drawing) -> Result<Picture, TooLarge> {
    let titled = |node: &Node| {
        let group = node.group.map(|index| drawing.groups[index].clone());
        Vec::from_iter(group.into_iter().chain(node.lines.iter().cloned()))
    };
    let texts = Vec::from_iter(drawing.nodes.iter().map(titled));
    let sizes = Vec::from_iter(
        texts
            .iter()
            .map(|text| size(text).add(Point::new(16.0, 10.0))),
    );
    let link = |arrow: &Arrow| Link {
        from: arrow.from,
        to: arrow.to,
        label: (!arrow.lines.is_empty()).then(|| size(&arrow.lines)),
    };
    let (parts, whole) = arrange(&sizes, &Vec::from_iter(drawing.arrows.iter().map(link)))?;
    let (caption, (legend, legend_width)) =
        (clipped(&drawing.caption, CAPTION_LENGTH), legend(drawing));
    let right = (whole.x.max(width(&caption)).max(legend_width) + 2.0 * MARGIN).round();
    let bottom = (HEAD + whole.y + MARGIN).round();
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(right) height=(bottom) viewBox={ "0 0 " (right) " " (bottom) }
            style={ "font:" (FONT) } {
            title { (printable(&drawing.caption)) }
            defs { @for tone in Tone::ALL { (arrowhead(tone.name(), tone.colour())) } }
            rect width="100%" height="100%" fill="white" {}
            text x=(MARGIN) y="28" font-weight="bold" { (caption) }
            (legend)
            @for part in &parts {
                g text-anchor="middle" transform={ "translate(" (pair(part.offset.add(Point::new(MARGIN, HEAD)))) ")" } {
                    @for (index, route) in &part.routes { (arrow(&drawing.arrows[*index], route)) }
                    @for (index, route) in &part.routes { (label(&drawing.arrows[*index], route)) }
                    @for (index, middle) in &part.boxes { (node(&drawing.nodes[*index], &texts[*index], *middle, sizes[*index])) }
                }
            }
        }
    };
    Ok(Picture {
        text: picture.into_string() + "\n",
        width: right,
    })
}

fn size(lines: &[String]) -> Point {
    let widths = lines.iter().map(|line| width(&clipped(line, LINE_LENGTH)));
    Point::new(
        widths.fold(0.0, f64::max).round() + 4.0,
        LINE * lines.len() as f64 + 4.0,
    )
}

fn pair(point: Point) -> String {
    format!("{:.1} {:.1}", point.x, point.y)
}

/// Also gives its width.
fn legend(drawing: &Drawing) -> (Markup, f64) {
    let mut left = MARGIN;
    let entries = Vec::from_iter(drawing.legend.iter().map(|(pen, meaning)| {
        let x = left;
        left += (SAMPLE + width(meaning) + 28.0).round();
        html! {
            (stroke(&format!("M{x} 48h{SAMPLE}"), *pen))
            text x=(x + SAMPLE + 6.0) y="52" { (meaning) }
        }
    }));
    (html! { g.legend { @for own in entries { (own) } } }, left)
}

fn stroke(path: &str, pen: Pen) -> Markup {
    html! {
        path d=(path) fill="none" stroke=(pen.tone.colour()) stroke-width=(pen.tone.width())
            stroke-dasharray=[pen.is_dashed.then_some("7 4")] marker-end={ "url(#" (pen.tone.name()) ")" } {}
    }
}

fn arrow(arrow: &Arrow, route: &Route) -> Markup {
    let path = |curve: &Curve| {
        let points = Vec::from_iter(curve.iter().copied().map(pair));
        format!("M{}C{}", points[0], points[1..].join(" "))
    };
    stroke(&String::from_iter(route.curves.iter().map(path)), arrow.pen)
}

/// Its outline keeps it readable where another arrow passes.
fn label(arrow: &Arrow, route: &Route) -> Markup {
    html! {
        @if let Some(middle) = route.label {
            g class={ "label " (arrow.pen.tone.name()) } fill=(arrow.pen.tone.colour())
                stroke="white" stroke-width="4" stroke-linejoin="round" paint-order="stroke" {
                (text(&arrow.lines, middle, false))
            }
        }
    }
}

fn node(node: &Node, lines: &[String], middle: Point, size: Point) -> Markup {
    let corner = middle.sub(size.scale(0.5));
    html! {
        g class={ "node " (node.tone.name()) } {
            rect x=(corner.x.round()) y=(corner.y.round()) width=(size.x) height=(size.y) rx="6" fill=(node.fill())
                stroke=(node.tone.colour()) stroke-width=(node.tone.width()) {}
            (text(lines, middle, true))
        }
    }
}

fn text(lines: &[String], middle: Point, has_heading: bool) -> Markup {
    let top = middle.y - LINE * lines.len() as f64 / 2.0 - 4.0;
    html! {
        @for (row, line) in (1u8..).zip(lines) {
            text x=(middle.x.round()) y=((top + LINE * f64::from(row)).round())
                font-weight=[(has_heading && row == 1).then_some("bold")] { (clipped(line, LINE_LENGTH)) }
        }
    }
}
