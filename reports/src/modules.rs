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
        |path: &str, status: &str, reused: &str| format!("{path:width$}  {status:25}  {reused}\n");
    let mut table = row("module", "verdict", "reused");
    for module in modules {
        table += &row(&path(module), status(module.status), &reused(module));
        table.extend(
            remarks(module)
                .iter()
                .map(|remark| format!("    {}\n", printable(remark))),
        );
    }
    table
}

/// Why it is open, or else what its verdict rests on.
fn remarks(module: &ModuleVerdict) -> Vec<String> {
    let listed = |start: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{start} {}", items.join(", ")))
    };
    let remarks = match module.status {
        ModuleStatus::HasFindings => Vec::new(),
        ModuleStatus::Open => vec![
            listed("calls", &module.leaving_calls),
            listed("has", &module.doubts),
        ],
        _ => vec![
            listed("relies on the scanned code of", &module.awaited),
            listed(
                "assumes that these dependencies wait for no scanned process:",
                &module.leaving_calls,
            ),
            listed(
                "assumes that these parts of OTP wait for no scanned process:",
                &module.services,
            ),
            (module.lacks_options).then(|| {
                "assumes that the build file which was not read adds no parse transform".into()
            }),
        ],
    };
    remarks.into_iter().flatten().collect()
}

fn status(status: ModuleStatus) -> &'static str {
    match status {
        ModuleStatus::Verified => "verified",
        ModuleStatus::VerifiedWithinBounds => "verified within bounds",
        ModuleStatus::VerifiedWithAssumptions => "verified with assumptions",
        ModuleStatus::Open => "open",
        ModuleStatus::HasFindings => "has findings",
    }
}

fn reused(module: &ModuleVerdict) -> String {
    let searches = if module.keeps_searches {
        ", with its searches"
    } else {
        ""
    };
    match &module.reused {
        Some(Reuse::CachedCode) => "code from the cache".into(),
        Some(Reuse::CachedVerdict) => "verdict from the cache".into(),
        Some(Reuse::Summary(path)) => printable(&format!("summary {}{searches}", path.display())),
        _ => "nothing".into(),
    }
}
