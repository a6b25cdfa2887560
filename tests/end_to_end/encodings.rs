//! However an editor saved a file, its finding stays at the same place.

use std::fs;

use crate::programs::{CACHE_SELF_CALL, cache};
use crate::support::corpus::{Case, assert_all, cases};
use crate::support::project::{Project, assert_contains};
use crate::support::random::share_of;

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

/// Each gets the text and the sign that starts a comment.
const WAYS_TO_SAVE: [fn(&str, &str) -> Vec<u8>; 2] = [
    |text, _| {
        let text = text.trim_end().replace("  ", "\t").replace('\n', "\r\n");
        format!("\u{feff}{text}").into_bytes()
    },
    |text, sign| {
        let comment = [b" ", sign.as_bytes(), b" d\xe9j\xe0 vu"].concat();
        let lines = Vec::from_iter(
            text.lines()
                .map(|line| [line.as_bytes(), &comment].concat()),
        );
        lines.join(&b'\n')
    },
];

/// The rule and the lines of each result, with `folder` as it is written in a URI.
fn waits(project: &Project, folder: &str) -> Vec<(String, Vec<String>)> {
    let results = project.results(&[]).into_iter();
    let short = |place: &String| place.replace(folder, "");
    (results.map(|reported| (reported.rule, reported.waits.iter().map(short).collect()))).collect()
}

#[test]
fn the_corpus_keeps_its_lines_in_any_encoding_and_folder() {
    let mut defects = cases();
    defects.retain(|case| case.expected.rule.is_some());
    let sample: Vec<Case> = defects.into_iter().step_by(4).collect();
    assert_all(&share_of(sample), |case| {
        let expected = waits(&case.project(), "src/");
        assert_eq!(expected.len(), 1);
        for save in WAYS_TO_SAVE {
            let project = Project::new(&[]);
            for file in case.sources() {
                let name = file.file_name().unwrap().display();
                let sign = match file.extension() {
                    _ if case.is_ada() => "--",
                    Some(ending) if ending == "ex" => "#",
                    _ => "%",
                };
                let bytes = save(&fs::read_to_string(&file).unwrap(), sign);
                project.write(format!("mon été/src/{name}"), bytes);
            }
            let found = waits(&project, "mon%20%C3%A9t%C3%A9/src/");
            if found != expected {
                return Err(format!("{found:?} is not {expected:?}"));
            }
        }
        Ok(())
    });
}
