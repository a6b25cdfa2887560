//! The corpus gives its expected results, whichever way it is analyzed.

use std::collections::BTreeSet;

use crate::support::corpus::{Case, assert_all, cases, closed_cases};
use crate::support::project::{Project, Run};
use crate::support::random::share_of;
use crate::support::sarif::{self, Reported};

fn results(run: &Run) -> Result<Vec<Reported>, String> {
    match run.status {
        0 | 1 => Ok(sarif::reported(&run.json())),
        status => Err(format!("exit status {status}: {}", run.stderr)),
    }
}

fn gives_expected_result(case: &Case) -> Result<(), String> {
    let run = case.project().run_sarif(&["src"]);
    let (results, expected) = (results(&run)?, &case.expected);
    let is_right = match (&expected.rule, results.as_slice()) {
        (None, []) => run.status == 0,
        (Some(rule), [only]) => {
            let has_rule = only.rule == *rule || expected.also.contains(&only.rule);
            has_rule && expected.sites.is_subset(&only.places) && run.status == 1
        }
        _ => false,
    };
    let (rule, sites) = (&expected.rule, &expected.sites);
    let found: Vec<_> = results.iter().map(Reported::to_string).collect();
    let objection = || format!("expected {rule:?} at {sites:?}, found {found:?}");
    is_right.then_some(()).ok_or_else(objection)
}

#[test]
fn each_defect_is_one_finding_with_its_rule_and_lines() {
    let mut defects = cases();
    defects.retain(|case| case.expected.rule.is_some());
    assert_all(&defects, gives_expected_result);
}

#[test]
fn clean_programs_have_no_result() {
    let mut clean = cases();
    clean.retain(|case| case.expected.rule.is_none());
    assert_all(&clean, gives_expected_result);
}

/// No search of these ends within seconds, or at all.
const TOO_LARGE: [&str; 9] = [
    "cpu-count-latch-fixed",
    "eight-philosophers",
    "eight-philosophers-fixed",
    "fair-termination",
    "philosophers-task-forks",
    "philosophers-task-forks-fixed",
    "polling-server-then-abort",
    "random-account-order",
    "random-account-order-fixed",
];
/// Without reduction these have more than a million states.
const TOO_LARGE_UNREDUCED: [&str; 2] = ["philosophers-lists-map", "philosophers-lists-map-fixed"];

type Defects = BTreeSet<(String, bool, BTreeSet<String>)>;

fn defects(project: &Project, arguments: &[&str]) -> Result<Defects, String> {
    let run = project.run_sarif(&[arguments, &["--max-states", "1000000"]].concat());
    let results = results(&run).map_err(|reason| format!("{arguments:?}: {reason}"))?;
    let defect = |result: Reported| (result.rule, result.undecided, result.waits);
    Ok(results.into_iter().map(defect).collect())
}

#[test]
fn scan_and_check_agree_on_closed_programs_with_and_without_shortcuts() {
    let mut cases = closed_cases();
    cases.retain(|case| !TOO_LARGE.iter().any(|name| case.folder.ends_with(name)));
    assert_all(&share_of(cases), |case| {
        let project = case.project();
        let scanned = defects(&project, &["src"])?;
        let others: [&[&str]; 3] = [
            &["src", "--no-pruning"],
            &["check", "src"],
            &["check", "src", "--no-reduction"],
        ];
        let is_too_large = TOO_LARGE_UNREDUCED
            .iter()
            .any(|name| case.folder.ends_with(name));
        for arguments in &others[..others.len() - usize::from(is_too_large)] {
            let found = defects(&project, arguments)?;
            if found != scanned {
                return Err(format!("a scan gives {scanned:?}, {arguments:?} {found:?}"));
            }
        }
        Ok(())
    });
}

#[test]
fn the_number_of_threads_changes_no_output() {
    // Many programs in one scan give the threads something to race for.
    let project = Project::new(&[]);
    let defects = cases()
        .into_iter()
        .filter(|case| case.expected.rule.is_some());
    for (number, case) in defects.enumerate().step_by(3) {
        for file in case.sources() {
            let name = file.file_name().unwrap().display();
            let path = format!("apps/app{number}/src/{name}");
            project.write(path, std::fs::read(&file).unwrap());
        }
    }
    let with_jobs =
        |jobs| project.run_sarif(&["--jobs", jobs, "--stats", "--list-gaps", "--list-dismissed"]);
    let alone = with_jobs("1");
    assert!(results(&alone).unwrap().len() > 1, "{alone:#?}");
    assert_eq!(alone, with_jobs("2"));
}
