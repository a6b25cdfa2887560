//! Works out the verdict on each module of a scan.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_beam::{Call, Library};
use deadlock_model::SourceFile;
use deadlock_synch_graph::{ClassId, SynchGraph};
use rustc_hash::{FxHashMap, FxHashSet};

use super::focus::file_of;
use super::services::is_service;
use crate::results::examination::Examination;
use crate::results::modules::Standing;
use crate::results::names::process_name;
use crate::results::sources::Sources;
use crate::stored::erlang_files::Description;
use crate::stored::summary::Summaries;
use crate::{GapKind, Level, ModuleStatus, ModuleVerdict, Reuse};

#[derive(Default)]
struct Row {
    standing: Standing,
    leaving: Vec<Call>,
    /// Its whole application is scanned, so what it calls beyond that is a dependency, which cannot
    /// name the application's processes.
    has_whole_application: bool,
    awaited: Vec<String>,
    summary: Option<usize>,
    reused: Option<Reuse>,
    keeps_searches: bool,
    is_module: bool,
}

#[derive(Default)]
pub(crate) struct Table(BTreeMap<PathBuf, Row>);

impl Table {
    fn row(&mut self, path: &Path) -> &mut Row {
        self.0.entry(path.to_owned()).or_default()
    }

    pub fn add(&mut self, path: &Path, summary: Option<usize>) {
        let row = self.row(path);
        (row.summary, row.is_module) = (summary, true);
    }

    /// A dependency is read but not judged, so a call of it leaves the scanned code.
    pub fn add_erlang(&mut self, files: &[Arc<Description>], library: &Library) {
        let scanned: FxHashSet<_> = files
            .iter()
            .flat_map(|description| &description.profile.modules)
            .collect();
        let is_module = crate::discovery::is_module;
        let resources = files
            .iter()
            .filter(|description| !is_module(&description.source.path));
        let applications = FxHashSet::from_iter(
            resources
                .filter(|description| describes_itself(&description.source.path))
                .map(|description| &description.root),
        );
        for file in files
            .iter()
            .filter(|description| is_module(&description.source.path))
        {
            self.add(&file.source.path, file.summary);
            let row = self.row(&file.source.path);
            let leaves = |call: &Call| !scanned.contains(&call.0) && !library.knows(*call);
            row.leaving = file.profile.calls.iter().copied().filter(leaves).collect();
            row.has_whole_application = applications.contains(&file.root);
            row.reused = file.is_cached.then_some(Reuse::CachedCode);
            // Its model takes its place, if it could be read at all.
            row.standing.has_unread_code = file.profile.modules.is_empty()
                || (file.lacks_options && file.texts().any(heeds_macros));
            row.standing.lacks_options = file.lacks_options;
        }
    }

    pub fn reuse_verdicts<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        paths.for_each(|path| self.row(path).reused = Some(Reuse::CachedVerdict));
    }

    pub fn judge(&mut self, examination: &Examination, summaries: &Summaries) {
        for finding in &examination.findings {
            for (_, wait) in finding.waits() {
                let chain = wait.chain.iter().map(|frame| &frame.location);
                for location in chain.chain([&wait.location]) {
                    let standing = &mut self.row(&location.source.path).standing;
                    match finding.level() {
                        Level::Note => standing.is_unexamined = true,
                        _ => standing.has_findings = true,
                    }
                }
            }
        }
        for gap in &examination.gaps {
            let standing = &mut self.row(&gap.location.source.path).standing;
            match gap.kind {
                GapKind::Target => standing.has_unknown_targets = true,
                _ => standing.has_unread_code = true,
            }
        }
        let standings = &examination.standings;
        for (path, row) in &mut self.0 {
            row.awaited =
                Vec::from_iter(standings.awaited.get(path).into_iter().flatten().cloned());
            row.keeps_searches = standings.reused.contains(path);
            if row.keeps_searches {
                row.reused = Some(Reuse::CachedVerdict);
            }
            let own = &mut row.standing;
            own.is_bounded |= standings.bounded.contains(path);
            own.is_unexamined |= standings.unexamined.contains(path);
            let Some(summary) = row.summary else { continue };
            let stored = summaries.standing(summary, path);
            own.has_unread_code |= stored.has_unread_code;
            own.lacks_options |= stored.lacks_options;
            if standings.summarized.contains(path) {
                own.has_findings |= stored.has_findings && !summaries.are_reexamined;
                own.is_bounded |= stored.is_bounded;
                own.is_unexamined |= stored.is_unexamined;
            }
        }
    }

    pub fn standing(&self, path: &Path) -> Standing {
        self.0.get(path).map(|row| row.standing).unwrap_or_default()
    }

    pub fn verdicts(&self, summaries: &Summaries) -> Vec<ModuleVerdict> {
        let verdict = |(path, row): (&PathBuf, &Row)| {
            let own = row.standing;
            let doubts = [
                (own.has_unread_code, "code that was not understood"),
                (
                    own.has_unknown_targets,
                    "requests or calls with an unknown target",
                ),
                (own.is_unexamined, "waits that were not decided"),
            ];
            let doubts = doubts
                .iter()
                .filter(|doubt| doubt.0)
                .map(|doubt| doubt.1.to_owned());
            let doubts: Vec<String> = doubts.collect();
            let (services, leaving): (Vec<Call>, Vec<Call>) = row
                .leaving
                .iter()
                .partition(|entry| is_service(entry.0, entry.1));
            let named = |calls: &[Call]| {
                calls
                    .iter()
                    .map(|(module, name, arity)| {
                        format!("{}/{arity}", deadlock_model::function_name(module, name))
                    })
                    .collect()
            };
            ModuleVerdict {
                path: path.clone(),
                status: match () {
                    _ if own.has_findings => ModuleStatus::HasFindings,
                    _ if !doubts.is_empty() => ModuleStatus::Open,
                    _ if !leaving.is_empty() && !row.has_whole_application => ModuleStatus::Open,
                    _ if !leaving.is_empty() || own.lacks_options => {
                        ModuleStatus::VerifiedWithAssumptions
                    }
                    _ if own.is_bounded => ModuleStatus::VerifiedWithinBounds,
                    _ => ModuleStatus::Verified,
                },
                leaving_calls: named(&leaving),
                services: named(&services),
                awaited: row.awaited.clone(),
                lacks_options: own.lacks_options,
                doubts,
                keeps_searches: row.keeps_searches,
                reused: match row.summary {
                    Some(summary) => Some(Reuse::Summary(summaries.path(summary).to_owned())),
                    None => row.reused.clone(),
                },
            }
        };
        self.0
            .iter()
            .filter(|pair| pair.1.is_module)
            .map(verdict)
            .collect()
    }
}

/// An `.app` or `.app.src`, or a Makefile that stands for one. A build file that could not be read is none.
fn describes_itself(path: &Path) -> bool {
    path.extension()
        .is_some_and(|name| name == "app" || name == "src")
        || deadlock_erlang::describes_application(path)
}

/// Whether a macro from a build file could select other code. `TEST` is the scan's to define, and
/// the guard of a header is never used as a value.
fn heeds_macros(file: &SourceFile) -> bool {
    let text = &file.text;
    let attributes = text
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix('-'));
    attributes
        .filter_map(|attribute| attribute.split_once('('))
        .any(|(attribute, rest)| {
            let name = rest.split(')').next().unwrap_or(rest).trim();
            let is_guard = || {
                text.contains(&format!("-define({name},")) && !text.contains(&format!("?{name}"))
            };
            match attribute.trim() {
                "ifdef" => name != "TEST",
                "ifndef" => name != "TEST" && !is_guard(),
                "if" | "elif" => rest.contains("defined"),
                _ => false,
            }
        })
        && !file.built_in
}

/// For each file, the processes that its code waits for, but for its own.
pub(super) fn awaited(
    graph: &SynchGraph,
    sources: &Sources,
) -> BTreeMap<PathBuf, BTreeSet<String>> {
    let mut classes: FxHashMap<_, FxHashSet<ClassId>> = FxHashMap::default();
    for (_, point) in graph
        .points()
        .filter(|point| point.1.waits() && !point.1.targets.is_empty())
    {
        let Some(site) = point.blame else { continue };
        // The caller of an API function relies on what that waits for.
        let mut above = graph
            .callers_of([point.context])
            .map(|context| graph.context(context));
        let wrapper = graph.program.function(site.function).traits.api && graph.skeleton.is_some();
        let wrapper = wrapper
            .then(|| above.find(|context| context.function == site.function))
            .flatten();
        let callers = wrapper.into_iter().flat_map(|context| &context.callers);
        for function in callers
            .map(|caller| graph.context(caller.0).function)
            .chain([site.function])
        {
            classes
                .entry(file_of(graph, function))
                .or_default()
                .extend(&point.targets);
        }
    }
    let mut names = FxHashMap::default();
    let mut named = |(file, classes): (_, FxHashSet<ClassId>)| {
        let is_other = |class: &ClassId| {
            let (start, mut code) = (
                graph.class(*class).site(),
                graph.own_functions(*class).take(1),
            );
            start.is_some_and(|site| file_of(graph, site.function) != file)
                && code.all(|function| file_of(graph, function) != file)
        };
        let name = |class| {
            names
                .entry(class)
                .or_insert_with(|| process_name(graph, sources, class))
                .clone()
        };
        Some((
            sources.path(file)?,
            classes.into_iter().filter(is_other).map(name).collect(),
        ))
    };
    classes.into_iter().filter_map(&mut named).collect()
}
