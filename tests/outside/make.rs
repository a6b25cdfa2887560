//! The example of a modular build, under make.

use std::path::Path;
use std::process::Command;

use crate::support::project::{Project, assert_contains};

#[test]
fn make_summarizes_what_has_changed_and_composes_all() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/modular");
    let read = |file| std::fs::read_to_string(example.join(file)).unwrap();
    let (project, stock) = (Project::new(&[]), "apps/stock/src/stock.erl");
    for file in ["Makefile", "apps/prices/src/prices.erl", stock] {
        project.write(file, read(file));
    }
    let make = || {
        let scan = format!("SCAN={}", env!("CARGO_BIN_EXE_deadlock-scan"));
        let output = (Command::new("make").args(["-j2", &scan]))
            .env("DEADLOCK_SCAN_CACHE_DIR", project.cache())
            .current_dir(project.path())
            .output()
            .expect("make is installed");
        (
            output.status.success(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let (is_clean, log) = make();
    assert!(!is_clean, "{log}");
    assert_contains(&log, "prices and stock");

    project.write(stock, read(stock).replace("prices:price()", "1"));
    let (is_clean, log) = make();
    assert!(is_clean && !log.contains("summarize apps/prices"), "{log}");
    assert_contains(&log, "summarize apps/stock");
}
