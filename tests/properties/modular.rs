//! Neither summaries nor the cache change a result.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::corpus::{Case, assert_all, cases};
use crate::support::project::Project;
use crate::support::random::{for_all, require, seed, share_of, sometimes};
use crate::support::sarif::Reported;

fn files(case: &Case) -> Vec<String> {
    let relative = |file: &PathBuf| {
        file.strip_prefix(&case.folder)
            .unwrap()
            .display()
            .to_string()
    };
    let all = case.sources().iter().map(relative).collect::<Vec<_>>();
    all.into_iter()
        .filter(|file| !file.ends_with(".hrl"))
        .collect()
}

fn essence<'r>(results: impl IntoIterator<Item = &'r Reported>) -> BTreeSet<String> {
    let results = results.into_iter();
    results
        .map(|reported| format!("{reported} {:?}", reported.waits))
        .collect()
}

fn summarize(project: &Project, paths: &[&str], with: &[&str], output: &str) -> Result<(), String> {
    let run = project.run(&[&["summarize", "-o", output], paths, with].concat());
    require(run.status < 2, || format!("{paths:?}: {}", run.stderr))
}

#[test]
fn composed_summaries_give_the_findings_of_the_whole_program() {
    let mut cases = cases();
    cases.retain(|case| !files(case).is_empty());
    assert!(cases.iter().filter(|case| files(case).len() > 1).count() > 100);
    assert_all(&share_of(cases), |case| {
        let name = case.folder.file_name().unwrap().as_encoded_bytes();
        let mut rng = Rng::with_seed(
            name.iter()
                .fold(seed(), |sum, byte| sum.wrapping_mul(31) ^ u64::from(*byte)),
        );
        let (project, mut files) = (case.project(), files(case));
        let whole = project.results(&["src"]);
        rng.shuffle(&mut files);
        // An application's description is no source by itself.
        let descriptions: Vec<String> =
            files.extract_if(.., |file| file.contains(".app")).collect();
        let cut = rng.usize(1..files.len().max(2));
        files.extend(descriptions);
        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        let (first, second) = match files[cut..].iter().all(|file| file.contains(".app")) {
            true => (&[][..], &files[..]),
            false => files.split_at(cut),
        };

        summarize(&project, second, &[], "second")?;
        let mut composed = vec!["--with", "second"];
        if !first.is_empty() {
            let touches = |reported: &&Reported| {
                let files = reported
                    .places
                    .iter()
                    .filter_map(|place| place.rsplit_once(':'));
                files.into_iter().any(|(file, _)| first.contains(&file))
            };
            let (wanted, found) = (
                essence(whole.iter().filter(touches)),
                project.results(&[first, &composed].concat()),
            );
            require(essence(&found) == wanted, || {
                format!("{first:?} has {found:?}, not {wanted:?}")
            })?;
            let is_nested = rng.bool();
            summarize(
                &project,
                first,
                if is_nested { &composed } else { &[] },
                "first",
            )?;
            composed.drain(..if is_nested { 2 } else { 0 });
            composed.extend(["--with", "first"]);
        }
        fs::remove_dir_all(project.path().join("src")).unwrap();
        let found = project.results(&composed);
        require(essence(&found) == essence(&whole), || {
            format!("{first:?} and {second:?} have {found:?}, not {whole:?}")
        })
    });
}

#[derive(Clone, Debug)]
enum Edit {
    /// The file becomes that of the program's faulty version.
    Fault,
    InsertLine(Index),
    RemoveLine(Index),
    SwapLines(Index, Index),
    Truncate(Index),
    RemoveFile,
}

fn edits() -> impl Strategy<Value = Edit> {
    let line = any::<Index>;
    prop_oneof![
        3 => Just(Edit::Fault),
        1 => line().prop_map(Edit::InsertLine),
        1 => line().prop_map(Edit::RemoveLine),
        1 => (line(), line()).prop_map(|(one, other)| Edit::SwapLines(one, other)),
        1 => line().prop_map(Edit::Truncate),
        1 => Just(Edit::RemoveFile),
    ]
}

/// Gives the new text of a file, or `None` to remove it. `twin` is its text in the other version.
fn edited(text: &str, edit: Edit, twin: Option<String>) -> Option<String> {
    let mut lines: Vec<&str> = text.lines().collect();
    let count = lines.len();
    match edit {
        _ if lines.is_empty() => return twin,
        Edit::Fault => return twin,
        Edit::InsertLine(line) => lines.insert(line.index(count), ""),
        Edit::RemoveLine(line) => drop(lines.remove(line.index(count))),
        Edit::SwapLines(one, other) => lines.swap(one.index(count), other.index(count)),
        Edit::Truncate(line) => lines.truncate(line.index(count)),
        Edit::RemoveFile => return None,
    }
    Some(lines.join("\n"))
}

#[test]
fn after_random_edits_a_cached_scan_equals_a_cold_one() {
    let mut programs = cases();
    programs.retain(|case| {
        case.folder
            .with_extension("")
            .to_string_lossy()
            .ends_with("-fixed")
    });
    let wanted = [
        ("findings change", 30),
        ("code is reused", 25),
        ("verdicts are reused", 90),
    ];
    let folders = Vec::from_iter(programs.into_iter().map(|case| case.folder));
    let steps = prop::collection::vec(
        sometimes(100, (any::<Index>().no_shrink(), edits().no_shrink())),
        3,
    );
    for_all(
        40,
        &wanted,
        (select(folders).no_shrink(), steps),
        |(folder, steps), kinds| {
            let fixed = Case::read(folder);
            let faulty = PathBuf::from(fixed.folder.to_string_lossy().trim_end_matches("-fixed"));
            let (project, mut before) = (fixed.project(), Vec::new());
            let original = fixed.sources();
            project.run(&[]);
            for (file, edit) in steps.into_iter().flatten() {
                let file = file.get(&original).strip_prefix(&fixed.folder).unwrap();
                let path = project.path().join(file);
                let text = fs::read_to_string(&path).unwrap_or_default();
                match edited(&text, edit, fs::read_to_string(faulty.join(file)).ok()) {
                    Some(text) => project.write(file, text),
                    None => drop(fs::remove_file(path)),
                }
                let options = [
                    "--format",
                    "sarif",
                    "--stats",
                    "--list-gaps",
                    "--list-dismissed",
                ];
                let cold = project.run(&[&options[..], &["--no-cache"]].concat());
                let table = project.run(&["--list-modules"]).stderr;
                kinds.note("code is reused", table.contains("code from the cache"));
                let again = project.run(&["--list-modules"]).stderr;
                kinds.note(
                    "verdicts are reused",
                    again.contains("verdict from the cache"),
                );
                let cached = project.run(&options);
                require(cached == cold, || {
                    format!("{}: {cached:#?}\nis not\n{cold:#?}", file.display())
                })?;
                if cold.status < 2 {
                    let now = project.findings(&[]);
                    kinds.note(
                        "findings change",
                        std::mem::replace(&mut before, now.clone()) != now,
                    );
                }
            }
            Ok(())
        },
    );
}
