//! The results of a scan as one page, which has no script and loads nothing.

mod listing;
mod sequence;

use deadlock_analyzer::{Finding, Participant, ScanReport, Wait};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::markup::FONT;
use crate::rules::rule_text;
use crate::summary;
use crate::wording::{counted, headline, level_name, model_sentence, place, printable, wait_label};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// The lines of a list that is no result. A large project has thousands.
const MOST_LISTED: usize = 500;

pub fn scan(report: &ScanReport) -> String {
    let numbered = || (1..).zip(&report.findings);
    let cautions = summary::cautions(&report.cautions) + &summary::faulty_suppressions(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8" {}
                meta http-equiv="Content-Security-Policy" content=(POLICY) {}
                meta name="viewport" content="width=device-width, initial-scale=1" {}
                title { "deadlock-scan: " (counted(report.findings.len(), "finding")) }
                style { ":root{--code:" (PreEscaped(FONT)) "}" (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "deadlock-scan: " (counted(report.findings.len(), "finding")) }
                p { (summary::line(report).trim_end()) }
                @if report.findings.is_empty() {
                    p { "A scan is a bounded search, so this is no proof that there is no deadlock." }
                }
                @if report.findings.len() > 1 {
                    ol.contents {
                        @for (number, own) in numbered() {
                            li {
                                (badge(own)) " "
                                a href={ "#finding-" (number) } { (printable(&headline(own))) }
                                " " span.place { (printable(&place(own.location()))) }
                            }
                        }
                    }
                }
                (sequence::arrowheads())
                @for (number, own) in numbered() { (finding(number, own)) }
                (appendix("Warnings", &cautions, None))
                (appendix("Not understood", &summary::gaps(&report.gaps), Some("--list-gaps")))
                (appendix("Suspected, but not reported", &summary::unreported(report), Some("--list-dismissed")))
            }
        }
    };
    // HTML allows `<meta>` no end tag. Closed in this way, the page is well-formed XML too.
    page.into_string().replace("></meta>", "/>") + "\n"
}

fn badge(finding: &Finding) -> Markup {
    let level = level_name(finding.level());
    html! { span class={ "badge " (level) } { (level) ": " (finding.rule.name()) } }
}

fn finding(number: usize, finding: &Finding) -> Markup {
    let rule = rule_text(finding.rule);
    html! {
        article id={ "finding-" (number) } {
            h2 { (number) ". " (printable(&headline(finding))) " " (badge(finding)) }
            @for (process, own) in finding.waits() { (wait(finding, process, own)) }
            @if !finding.schedule.is_empty() {
                h3 { "One way it happens" }
                (sequence::diagrams(finding))
            }
            @if let Some(sentence) = model_sentence(finding) {
                h3 { "The memory model" }
                p { (sentence) }
            }
            @if !finding.assumptions.is_empty() {
                h3 { "This assumes" }
                ul { @for own in &finding.assumptions { li { (printable(own)) } } }
            }
            @if let Some(reason) = &finding.undecided {
                h3 { "Neither confirmed nor ruled out" }
                p { (printable(reason)) }
            } @else {
                h3 { "Why it matters" }
                p { (rule.hurts) }
                h3 { "The usual repair" }
                p { (rule.repair) }
            }
        }
    }
}

fn wait(finding: &Finding, process: &Participant, wait: &Wait) -> Markup {
    html! {
        h3 {
            (printable(&wait_label(finding, process, wait))) " "
            span.place { (printable(&place(&wait.location))) }
        }
        (listing::around(&wait.location, 3))
        @if !wait.chain.is_empty() {
            details {
                summary { "How " (printable(&process.name)) " gets there" }
                @for frame in &wait.chain {
                    p.frame {
                        code { (printable(&frame.function)) } " "
                        span.place { (printable(&place(&frame.location))) }
                    }
                    (listing::around(&frame.location, 1))
                }
            }
        }
    }
}

/// Empty if there are no lines. `flag` prints all of them.
fn appendix(title: &str, lines: &str, flag: Option<&str>) -> Markup {
    let most = flag.map_or(usize::MAX, |_| MOST_LISTED);
    let hidden = lines.lines().count().saturating_sub(most);
    html! {
        @if !lines.is_empty() {
            details.appendix open=[flag.is_none().then_some("")] {
                summary { (title) }
                ul { @for line in lines.lines().take(most) { li { (line) } } }
                @if let Some(flag) = flag.filter(|_| hidden > 0) {
                    p { "And " (hidden) " more, which " code { (flag) } " prints." }
                }
            }
        }
    }
}
