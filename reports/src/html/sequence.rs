//! A schedule as a sequence diagram: a lifeline for each process, and a row for each step.

use deadlock_analyzer::{Finding, Step};
use maud::{Markup, html};

use crate::markup::{arrowhead, width};
use crate::wording::{clipped, place, printable, short_place, source_line, step_sentence};

/// The steps that stay in view of a long schedule. The last ones explain the most.
const LAST_STEPS: usize = 20;
const NAME_LENGTH: usize = 28;
const ACTION_LENGTH: usize = 72;
/// In pixels.
const MARGIN: f64 = 36.0;
const LEAST_COLUMN: f64 = 130.0;
const HEAD: f64 = 28.0;
const ROW: f64 = 32.0;

/// All diagrams of a page share them.
pub(super) fn arrowheads() -> Markup {
    html! {
        svg.definitions aria-hidden="true" {
            (arrowhead("goes", "var(--ink)"))
            (arrowhead("stuck", "var(--error)"))
        }
    }
}

pub(super) fn diagrams(finding: &Finding) -> Markup {
    let folded = match finding.schedule.len().saturating_sub(LAST_STEPS) {
        ..5 => 0,
        count => count,
    };
    let (early, late) = finding.schedule.split_at(folded);
    html! {
        @if folded > 0 {
            details {
                summary { "The first " (folded) " steps" }
                (Diagram::new(finding, early).draw(1))
            }
        }
        (Diagram::new(finding, late).draw(folded + 1))
    }
}

struct Diagram<'a> {
    finding: &'a Finding,
    steps: &'a [Step],
    /// In the order in which they first take part.
    lifelines: Vec<Lifeline>,
}

struct Lifeline {
    participant: usize,
    name: String,
    x: f64,
}

impl<'a> Diagram<'a> {
    fn new(finding: &'a Finding, steps: &'a [Step]) -> Self {
        let (mut lifelines, mut left) = (Vec::<Lifeline>::new(), MARGIN);
        let ends = steps
            .iter()
            .map(|step| [Some(step.participant), step.addressee]);
        for participant in ends.flatten().flatten() {
            if lifelines
                .iter()
                .all(|lifeline| lifeline.participant != participant)
            {
                let name = clipped(&finding.participants[participant].name, NAME_LENGTH);
                let column = (width(&name) + 32.0).max(LEAST_COLUMN);
                let x = (left + column / 2.0).round();
                lifelines.push(Lifeline {
                    participant,
                    name,
                    x,
                });
                left += column;
            }
        }
        Self {
            finding,
            steps,
            lifelines,
        }
    }

    fn x(&self, participant: usize) -> f64 {
        let mut lifelines = self.lifelines.iter();
        let own = lifelines.find(|lifeline| lifeline.participant == participant);
        own.map_or(MARGIN, |lifeline| lifeline.x)
    }

    /// Where the label of a step starts, what it says, and its place without the folders.
    fn label(&self, step: &Step) -> (f64, String, String) {
        let (from, to) = (step.participant, step.addressee.unwrap_or(step.participant));
        let indent = if step.addressee == Some(from) {
            32.0
        } else {
            10.0
        };
        let short = step
            .location
            .as_ref()
            .map(|location| format!(" {}", short_place(location)));
        (
            self.x(from).min(self.x(to)) + indent,
            clipped(&step.action, ACTION_LENGTH),
            clipped(&short.unwrap_or_default(), ACTION_LENGTH),
        )
    }

    fn draw(&self, first_number: usize) -> Markup {
        let labels = self.steps.iter().map(|step| self.label(step));
        let ends = labels.map(|(x, action, place)| x + width(&action) + width(&place));
        let heads = self
            .lifelines
            .iter()
            .map(|lifeline| lifeline.x + width(&lifeline.name) / 2.0);
        let right = (ends.chain(heads).fold(0.0, f64::max) + 16.0).round();
        let bottom = HEAD + ROW * self.steps.len() as f64 + 16.0;
        html! {
            div.diagram {
                svg.sequence width=(right) height=(bottom) {
                    @for own in &self.lifelines {
                        @let (process, size) = (&self.finding.participants[own.participant], (width(&own.name) + 16.0).round());
                        g.process.waits[process.wait.is_some()] {
                            title { (printable(&process.name)) }
                            line x1=(own.x) y1=(HEAD) x2=(own.x) y2=(bottom) {}
                            rect x=(own.x - size / 2.0) y="1" width=(size) height=(HEAD - 1.0) rx="4" {}
                            text x=(own.x) y="19" { (own.name) }
                        }
                    }
                    @for (row, step) in self.steps.iter().enumerate() {
                        (self.step(step, first_number + row, HEAD + ROW * (row + 1) as f64))
                    }
                }
            }
        }
    }

    fn step(&self, step: &Step, number: usize, y: f64) -> Markup {
        let from = self.x(step.participant);
        let path = step.addressee.map(|other| match other == step.participant {
            true => format!("M{from} {y}h24v-14h-22"),
            false => format!("M{from} {y}H{}", self.x(other)),
        });
        let baseline = if path.is_some() { y - 8.0 } else { y + 4.0 };
        let (x, action, short) = self.label(step);
        html! {
            g.step.stuck[step.is_stuck] {
                title {
                    (printable(&step_sentence(self.finding, step)))
                    @if let Some(own) = &step.location {
                        "\n" (printable(&place(own))) "\n" (source_line(own))
                    }
                }
                text.number x="28" y=(y + 4.0) { (number) }
                @if let Some(path) = path { path d=(path) {} }
                circle cx=(from) cy=(y) r="3.5" {}
                text x=(x) y=(baseline) { (action) tspan { (short) } }
            }
        }
    }
}
