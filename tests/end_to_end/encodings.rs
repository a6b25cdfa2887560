//! However an editor saved a file, its finding stays at the same place.

use crate::programs::{CACHE_SELF_CALL, cache};
use crate::support::project::{Project, assert_contains};

#[track_caller]
fn assert_found_at_column(source: impl AsRef<[u8]>, column: u32) {
    let project = Project::new(&[]);
    project.write("src/cache.erl", source);
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    let log = project.run_sarif(&[]).json();
    let region = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(region["startColumn"], column);

    let run = project.run(&[]);
    assert_contains(&run.stdout, &format!("src/cache.erl:8:{column}"));
    assert!(!run.stdout.contains(['\r', '\u{fffd}']), "{}", run.stdout);
    assert!(!run.stderr.contains("understood"), "{}", run.stderr);
}

#[test]
fn windows_line_ends() {
    assert_found_at_column(cache("", "count()").replace('\n', "\r\n"), 5);
}

#[test]
fn a_byte_order_mark() {
    assert_found_at_column(format!("\u{feff}{}", cache("", "count()")), 5);
}

#[test]
fn a_tab_is_one_column() {
    assert_found_at_column(cache("", "count()").replace("    ", "\t"), 2);
}

#[test]
fn columns_count_characters() {
    assert_found_at_column(cache("", r#"_ = "é𝄞", count()"#), 15);
}

#[test]
fn latin_1() {
    let source = cache("", r#"_ = "éü", count()"#).replacen('\n', " % coding: latin-1\n", 1);
    let bytes = source.chars().map(|letter| u8::try_from(letter).unwrap());
    assert_found_at_column(Vec::from_iter(bytes), 15);
}
