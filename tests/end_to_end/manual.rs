//! The README, the manual and the workflows work as written.

use std::fs;

use rayon::prelude::*;

use crate::support::manual::{commands, pages, project, root, run};
use crate::support::project::assert_contains;

#[test]
fn every_command_runs() {
    let counts = pages().into_par_iter().map(|page| {
        let (project, lines) = (project(), commands(&page, "deadlock-scan"));
        if page.ends_with("modular.md") {
            for file in ["apps/prices/src/prices.erl", "apps/stock/src/stock.erl"] {
                project.write(
                    file,
                    fs::read(root().join("examples/modular").join(file)).unwrap(),
                );
            }
        }
        if page.ends_with("ada.md") {
            let main = "procedure Main is begin null; end Main;\n";
            project.write("src/main.adb", main);
            project.write("test.a", main);
            let gpr = "project App is for Source_Dirs use (\"src\"); end App;\n";
            project.write("app.gpr", gpr);
        }
        for line in &lines {
            run(&project, line);
        }
        lines.len()
    });
    assert!(counts.sum::<usize>() > 20);
}

/// A test cannot run the tests, nor afford an installation.
#[test]
fn continuous_integration_runs_every_cargo_command() {
    let scripts = [".ci/run", ".ci/install"].map(|text| fs::read_to_string(root().join(text)));
    let scripts = scripts.map(Result::unwrap).concat();
    let lines = Vec::from_iter(pages().iter().flat_map(|page| commands(page, "cargo")));
    assert!(!lines.is_empty());
    for line in lines {
        let words = shlex::split(&line).unwrap();
        let is_it = |list: Vec<String>| words.iter().all(|word| list.contains(word));
        let own = scripts.lines().map(|line| line.trim_end_matches('\\'));
        assert!(own.filter_map(shlex::split).any(is_it), "{line}");
    }
}

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    let page = root().join("README.md");
    let printed = run(&project(), &commands(&page, "deadlock-scan")[0]);
    let text = fs::read_to_string(page).unwrap();
    let shown = text.split("```").nth(1).unwrap().strip_prefix("text\n");
    let printed = String::from_iter(
        printed
            .lines()
            .map(|line| line.trim_end().to_owned() + "\n"),
    );
    assert_contains(&printed, shown.unwrap());
}

#[test]
fn every_link_leads_to_a_file_and_every_page_is_listed() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1);
        for target in targets.filter_map(|target| target.split([')', '#']).next()) {
            let is_there = target.contains(':') || page.with_file_name("").join(target).exists();
            assert!(is_there, "{target} in {page:?}");
        }
        if let Ok(name) = page.strip_prefix(root().join("docs")) {
            assert_contains(&readme, &format!("(docs/{})", name.display()));
        }
    }
}

#[test]
fn each_workflow_writes_the_report_that_it_uploads() {
    for (name, key) in [("github", "sarif_file: "), ("gitlab", "codequality: ")] {
        let text = fs::read_to_string(root().join(format!("integrations/{name}.yml"))).unwrap();
        let lines = || text.lines().map(|line| line.trim_start_matches([' ', '-']));
        let (project, scan) = (
            project(),
            lines().find(|line| line.starts_with("deadlock-scan ")),
        );
        run(&project, scan.unwrap());
        let report = lines().find_map(|line| line.strip_prefix(key)).unwrap();
        let report = fs::read_to_string(project.path().join(report)).unwrap();
        assert_contains(&report, "can wait for each other");
    }
}
