//! The verdict on each module, as a table.

use deadlock_analyzer::{ModuleStatus, ModuleVerdict, Reuse};

use crate::wording::printable;

/// A longer path pushes its own row aside, and not all others.
const MAX_WIDTH: usize = 60;

pub fn table(modules: &[ModuleVerdict]) -> String {
    let path = |module: &ModuleVerdict| printable(&module.path.to_string_lossy());
    let widths = modules.iter().map(|module| path(module).chars().count());
    let width = widths.fold("module".len(), usize::max).min(MAX_WIDTH);
    let row =
        |path: &str, status: &str, reused: &str| format!("{path:width$}  {status:22}  {reused}\n");
    let mut table = row("module", "verdict", "reused");
    for module in modules {
        table += &row(
            &path(module),
            status(module.status),
            &reused(module.reused.as_ref()),
        );
        if module.status != ModuleStatus::Open {
            continue;
        }
        for (verb, items) in [("calls", &module.leaving_calls), ("has", &module.doubts)] {
            if !items.is_empty() {
                table += &format!("    {verb} {}\n", printable(&items.join(", ")));
            }
        }
    }
    table
}

fn status(status: ModuleStatus) -> &'static str {
    match status {
        ModuleStatus::Verified => "verified",
        ModuleStatus::VerifiedWithinBounds => "verified within bounds",
        ModuleStatus::Open => "open",
        ModuleStatus::HasFindings => "has findings",
    }
}

fn reused(reuse: Option<&Reuse>) -> String {
    match reuse {
        Some(Reuse::CachedCode) => "code from the cache".into(),
        Some(Reuse::CachedVerdict) => "verdict from the cache".into(),
        Some(Reuse::Summary(path)) => printable(&format!("summary {}", path.display())),
        _ => "nothing".into(),
    }
}
