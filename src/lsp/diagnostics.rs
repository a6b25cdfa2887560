//! Turns findings into diagnostics, placed in the texts as they are now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deadlock_analyzer::{Caution, Finding, Level, Location};
use deadlock_reports::{headline, printable, wait_label};
use gen_lsp_types::{
    self as lsp, Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message,
    Position, PublishDiagnosticsParams, Uri,
};

use super::documents::Documents;
use super::paths;
use super::positions::Lines;
use super::project::Mistake;
use super::shift::Shift;

pub const SOURCE: &str = env!("CARGO_PKG_NAME");

pub struct Diagnostics<'a> {
    documents: &'a Documents,
    folders: &'a [Uri],
    /// By the analyzer's name for them. `None` for one that is gone.
    files: BTreeMap<PathBuf, Option<(Uri, Lines)>>,
    pub by_file: BTreeMap<Uri, PublishDiagnosticsParams>,
}

impl<'a> Diagnostics<'a> {
    pub fn new(documents: &'a Documents, folders: &'a [Uri]) -> Self {
        let clean = documents.open.values().map(|document| {
            let set = PublishDiagnosticsParams::new(
                document.uri.clone(),
                Some(document.version),
                Vec::new(),
            );
            (document.uri.clone(), set)
        });
        Self {
            documents,
            folders,
            files: BTreeMap::new(),
            by_file: clean.collect(),
        }
    }

    pub fn add_finding(&mut self, finding: &Finding) {
        let mut waits = Vec::new();
        for (process, wait) in finding.waits() {
            if let Some(location) = self.place(&wait.location) {
                let message = printable(&wait_label(finding, process, wait));
                waits.push(DiagnosticRelatedInformation { location, message });
            }
        }
        let severity = match finding.level() {
            Level::Error => DiagnosticSeverity::Error,
            Level::Warning => DiagnosticSeverity::Warning,
            Level::Note => DiagnosticSeverity::Information,
        };
        for (index, wait) in waits.iter().enumerate() {
            // Instances of one process wait at the same place.
            if (waits[..index].iter()).any(|diagnostic_related_information| {
                diagnostic_related_information.location == wait.location
            }) {
                continue;
            }
            let mut lines = vec![printable(&headline(finding))];
            lines.extend((waits.len() > 1).then(|| format!("Here {}.", wait.message)));
            let remarks = finding.undecided.iter().chain(&finding.assumptions);
            lines.extend(remarks.map(|remark| printable(remark)));
            let mut others = waits.clone();
            others.remove(index);
            let (location, code) = (wait.location.clone(), finding.rule.name());
            self.add(location, severity, code, lines.join("\n"))
                .related_information = Some(others);
        }
    }

    pub fn add_faulty_suppression(&mut self, fault: &Caution) {
        if let Some(location) = self.place(&fault.location) {
            let message = printable(&fault.text);
            self.add(
                location,
                DiagnosticSeverity::Information,
                "suppression",
                message,
            );
        }
    }

    pub fn add_mistake(&mut self, mistake: &Mistake) {
        if let Some((uri, lines)) = self.file(&mistake.path) {
            let line = mistake.line.saturating_sub(1) as u32;
            let bytes = lines.line(line).start..lines.offset(Position::new(line, u32::MAX));
            let location = lsp::Location::new(uri.clone(), lines.range(bytes));
            let message = printable(&mistake.message);
            self.add(
                location,
                DiagnosticSeverity::Error,
                "configuration",
                message,
            );
        }
    }

    fn add(
        &mut self,
        lsp::Location { uri, range }: lsp::Location,
        severity: DiagnosticSeverity,
        code: &str,
        message: String,
    ) -> &mut Diagnostic {
        let empty = || PublishDiagnosticsParams::new(uri.clone(), None, Vec::new());
        let set = self.by_file.entry(uri.clone()).or_insert_with(empty);
        set.diagnostics.push_mut(Diagnostic {
            range,
            severity: Some(severity),
            code: Some(Code::String(code.into())),
            code_description: None,
            source: Some(SOURCE.into()),
            message: Message::String(message),
            tags: None,
            related_information: None,
            data: None,
        })
    }

    fn place(&mut self, location: &Location) -> Option<lsp::Location> {
        let (uri, lines) = self.file(&location.source.path)?;
        let bytes = Shift::between(&location.source.text, &lines.text).apply(&location.bytes);
        Some(lsp::Location::new(uri.clone(), lines.range(bytes)))
    }

    fn file(&mut self, name: &Path) -> Option<&(Uri, Lines)> {
        let read = || {
            let path = paths::real(name);
            let uri = match self.documents.open.get(&path) {
                Some(document) => document.uri.clone(),
                None => paths::to_uri(&path, self.folders)?,
            };
            Some((uri, self.documents.lines(&path)?))
        };
        let known = self.files.entry(name.to_owned()).or_insert_with(read);
        known.as_ref()
    }
}
