//! Each program of `corpus/c` gets the verdicts on its first line.

use rayon::prelude::*;

use super::{check, example, example_text};
use crate::support::corpus::root;

/// The judge gets a file, a model and the verdict. Fails with all its objections.
fn assert_all(judge: impl Fn(&str, &str, &str) -> Option<String> + Sync) {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(root().join("c")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let text = example_text(&name);
        let first = text.lines().next().unwrap();
        let verdicts = first.trim_start_matches("// ").split(", ");
        let verdicts = Vec::from_iter(verdicts.filter_map(|verdict| verdict.split_once(": ")));
        assert_eq!(verdicts.len(), 3, "{name} lacks its verdicts");
        for (model, verdict) in verdicts {
            cases.push((name.clone(), model.to_owned(), verdict.to_owned()));
        }
    }
    assert!(!cases.is_empty(), "the corpus is missing");
    let objections = cases.par_iter().filter_map(|(name, model, verdict)| {
        let found = judge(name, model, verdict)?;
        Some(format!("{name} under {model} is {verdict}, but: {found}"))
    });
    let objections: Vec<_> = objections.collect();
    assert!(objections.is_empty(), "\n{}\n", objections.join("\n"));
}

fn assert_checks(options: &[&str]) {
    assert_all(|name, model, verdict| {
        let options = [&["--memory-model", model], options].concat();
        let run = check(&example(name), &options);
        // Which of two defects comes first depends on the search.
        let is_right = verdict
            .split(" or ")
            .any(|text| run.json()["verdict"] == text)
            && run.status == i32::from(verdict != "safe");
        (!is_right).then_some(run.stdout)
    });
}

#[test]
fn check_gives_each_verdict() {
    assert_checks(&[]);
}

#[test]
fn the_reduction_changes_no_verdict() {
    assert_checks(&["--no-reduction"]);
}

#[test]
fn a_scan_reports_just_the_hangs() {
    assert_all(|name, model, verdict| {
        let results = example(name).results(&["main.c", "--memory-model", model]);
        let is_right = results.len() == usize::from(verdict == "hang")
            && results.iter().all(|result| !result.undecided);
        (!is_right).then(|| {
            format!(
                "{:?}",
                Vec::from_iter(results.iter().map(|reported| reported.to_string()))
            )
        })
    });
}
