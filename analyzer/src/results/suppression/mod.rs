//! Comments that accept a finding. They apply to a finished report, so the cache knows none.

mod directive;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use deadlock_model::SourceFile;
use rustc_hash::FxHashSet;

use crate::input::languages::Language;
use crate::{Caution, Finding, Location, ScanReport, Source, Suppressed, discovery};
use directive::{Directive, FORM, Request, directives};
pub(crate) use directive::{MARK, restore_directives};

/// The files that have a directive, by the path that reports show.
#[derive(Default)]
pub(crate) struct Suppressions(BTreeMap<PathBuf, (Arc<Source>, Vec<Directive>)>);

impl Suppressions {
    pub fn read<'a>(&mut self, files: impl Iterator<Item = &'a SourceFile>, language: Language) {
        let mut seen = FxHashSet::default();
        for file in files.filter(|file| !file.built_in && seen.insert(file.path.as_os_str())) {
            if file.text.contains(MARK) {
                let path = discovery::shown(&file.path);
                let source = Arc::new(Source {
                    path: path.clone(),
                    text: file.text.to_string(),
                });
                (self.0).insert(path, (source, directives(&file.text, language)));
            }
        }
    }

    pub fn apply(&self, report: &mut ScanReport) {
        let mut accepted = vec![None; report.findings.len()];
        for (source, directive) in (self.0.values())
            .flat_map(|(source, all)| all.iter().map(move |directive| (source, directive)))
        {
            let location = Location {
                source: source.clone(),
                bytes: directive.comment.clone(),
            };
            let mut is_used = false;
            for (finding, slot) in report.findings.iter().zip(&mut accepted) {
                if let Ok(request) = &directive.request
                    && request.rules.contains(&finding.rule)
                    && covers(source, directive, finding)
                {
                    is_used = true;
                    slot.get_or_insert_with(|| (location.clone(), request.reason.clone()));
                }
            }
            let text = match &directive.request {
                Err(mistake) => format!("Malformed suppression: {mistake}. Write `{FORM}`."),
                Ok(request) if !is_used => {
                    let mut findings = report.findings.iter();
                    unused(
                        request,
                        findings.find(|finding| covers(source, directive, finding)),
                    )
                }
                Ok(request) if request.reason.is_empty() => {
                    format!("Suppression without a reason. Write `{FORM}`.")
                }
                Ok(_) => continue,
            };
            report.faulty_suppressions.push(Caution { location, text });
        }
        for (finding, slot) in std::mem::take(&mut report.findings)
            .into_iter()
            .zip(accepted)
        {
            match slot {
                Some((comment, reason)) => report.suppressed.push(Suppressed {
                    finding,
                    comment,
                    reason,
                }),
                None => report.findings.push(finding),
            }
        }
    }
}

fn covers(source: &Source, directive: &Directive, finding: &Finding) -> bool {
    let mut places = finding.waits().map(|(_, wait)| &wait.location);
    places.any(|location| {
        location.source.path == source.path && directive.line.contains(&location.bytes.start)
    })
}

fn unused(request: &Request, other: Option<&Finding>) -> String {
    let names = Vec::from_iter(request.rules.iter().map(|rule| rule.name())).join(" or ");
    match other.map(|finding| finding.rule.name()) {
        Some(rule) => format!("Unused suppression: the finding here is {rule}, not {names}."),
        None => format!("Unused suppression: no {names} finding has a wait here."),
    }
}
