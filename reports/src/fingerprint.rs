//! The names under which code hosts follow a finding from one run to the next.

use std::collections::BTreeMap;

use deadlock_analyzer::{Finding, Location, ScanReport, Wait};
use sha2::{Digest, Sha256};

use crate::UriBase;

pub(crate) fn of_scan<'a>(report: &'a ScanReport, base: &UriBase) -> Vec<(&'a Finding, String)> {
    let suppressed = report
        .suppressed
        .iter()
        .map(|suppressed| &suppressed.finding);
    let known = report.baselined.iter().chain(&report.inherited);
    fingerprinted(&report.findings, suppressed.chain(known), base)
}

/// Equal findings are numbered. The hidden ones count too, so that hiding one renames no other.
pub(crate) fn fingerprinted<'a>(
    shown: impl IntoIterator<Item = &'a Finding>,
    hidden: impl IntoIterator<Item = &'a Finding>,
    base: &UriBase,
) -> Vec<(&'a Finding, String)> {
    let place = |finding: &'a Finding| {
        let Location { source, bytes, .. } = finding.location();
        (&source.path, bytes.start)
    };
    let hidden = hidden.into_iter();
    let hidden = Vec::from_iter(hidden.map(|finding| (identity(finding, base), place(finding))));
    let mut occurrences = BTreeMap::<String, usize>::new();
    let numbered = |finding| {
        let identity = identity(finding, base);
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        let is_earlier = |pair: &&(String, _)| pair.0 == identity && pair.1 < place(finding);
        let number = *occurrence + hidden.iter().filter(is_earlier).count();
        (finding, format!("{identity}:{number}"))
    };
    shown.into_iter().map(numbered).collect()
}

/// Holds no line numbers and no order of waits, so that it survives unrelated edits.
fn identity(finding: &Finding, base: &UriBase) -> String {
    let site = |wait: &Wait| {
        let uri = base.uri(&wait.location.source.path);
        format!("{uri} {}", waiting_function(wait))
    };
    let mut sites: Vec<_> = finding.waits().map(|(_, wait)| site(wait)).collect();
    sites.sort();
    digest(&format!("{}\n{}", finding.rule.name(), sites.join("\n")))
}

pub(crate) fn digest(text: &str) -> String {
    let digest = Sha256::digest(text);
    let bytes = digest.iter().take(16);
    bytes.map(|byte| format!("{byte:02x}")).collect()
}

fn waiting_function(wait: &Wait) -> &str {
    let Location { source, bytes, .. } = &wait.location;
    wait.chain
        .iter()
        .rfind(|frame| frame.location.source.path == source.path && frame.location.bytes == *bytes)
        .or(wait.chain.last())
        .map_or("", |frame| &frame.function)
}
