use std::fs;

use super::*;
use crate::support::editor::uri;
use crate::support::project::assert_contains;

fn wait_for(editor: &mut Editor, expected: &[&str]) {
    editor.wait_until(|editor| editor.shown() == expected);
}

#[test]
fn follows_files_that_are_written_made_and_removed() {
    let project = shop();
    let mut editor = start(&project);
    project.write("billing.erl", fixed_billing());
    wait_for(&mut editor, &NOTHING);
    project.write("new/main.adb", MAIN);
    wait_for(
        &mut editor,
        &["deadlock new/main.adb:14", "deadlock new/main.adb:22"],
    );
    fs::remove_dir_all(project.path().join("new")).unwrap();
    wait_for(&mut editor, &NOTHING);
}

#[test]
fn sees_a_folder_with_a_version_move_out_and_back() {
    let project = Project::new(&[("orders.erl", ORDERS), ("b-1.2/billing.erl", BILLING)]);
    let elsewhere = Project::new(&[]);
    let [inside, outside] = [&project, &elsewhere].map(|project| project.path().join("b-1.2"));
    let mut editor = start(&project);
    fs::rename(&inside, &outside).unwrap();
    wait_for(&mut editor, &NOTHING);
    fs::rename(&outside, &inside).unwrap();
    wait_for(
        &mut editor,
        &["timeout-deadlock b-1.2/billing.erl:13", CYCLE[1]],
    );
}

#[test]
fn follows_the_configuration_and_points_at_its_mistakes() {
    let project = shop();
    let mut editor = start(&project);
    project.write("deadlock-scan.toml", "exclude = ['billing.erl']\n");
    wait_for(&mut editor, &NOTHING);
    fs::remove_file(project.path().join("deadlock-scan.toml")).unwrap();
    wait_for(&mut editor, &CYCLE);
    project.write("deadlock-scan.toml", "tests = true\nexclued = []\n");
    let mistake = "configuration deadlock-scan.toml:2";
    wait_for(&mut editor, &[mistake, CYCLE[0], CYCLE[1]]);
    assert_contains(&editor.complaints.concat(), "unknown key `exclued`");
    project.write("deadlock-scan.toml", "tests = true\n");
    wait_for(&mut editor, &CYCLE);
}

#[test]
fn follows_a_named_configuration_outside_the_workspace() {
    let (project, elsewhere) = (shop(), Project::new(&[]));
    let billing = format!("-ifdef(ON).\n{BILLING}-endif.\n");
    project.write("billing.erl", billing);
    let file = elsewhere.path().join("own.toml");
    let mut editor = start_with(&project, &["--config", file.to_str().unwrap()], json!({}));
    assert_contains(&editor.complaints.concat(), "cannot read");
    assert_eq!(editor.shown(), NOTHING);
    elsewhere.write("own.toml", "defines = ['ON']\n");
    wait_for(&mut editor, &["timeout-deadlock billing.erl:14", CYCLE[1]]);
}

#[test]
fn a_cycle_may_span_folders_that_come_and_go() {
    let project = Project::new(&[("a/orders.erl", ORDERS), ("b/billing.erl", BILLING)]);
    let folder = |name| json!({"name": name, "uri": uri(&project.path().join(name))});
    let cycle = [
        "timeout-deadlock a/orders.erl:15",
        "timeout-deadlock b/billing.erl:13",
    ];
    let overrides = json!({"workspaceFolders": [folder("a"), folder("b")]});
    let mut editor = start_with(&project, &[], overrides);
    assert_eq!(editor.shown(), cycle);
    let method = "workspace/didChangeWorkspaceFolders";
    editor.notify(
        method,
        json!({"event": {"added": [], "removed": [folder("a")]}}),
    );
    assert_eq!(editor.settle(), NOTHING);
    editor.notify(
        method,
        json!({"event": {"added": [folder("a")], "removed": []}}),
    );
    assert_eq!(editor.settle(), cycle);
}

#[test]
fn without_a_folder_it_scans_the_open_files() {
    let project = shop();
    let mut editor = start_with(&project, &[], json!({"rootUri": null}));
    assert_eq!(editor.shown(), NOTHING);
    editor.open("billing.erl", BILLING);
    editor.open("orders.erl", ORDERS);
    assert_eq!(editor.settle(), CYCLE);
}

#[test]
fn follows_the_baseline_and_points_at_its_mistakes() {
    let project = shop();
    let mut editor = start(&project);
    project.run(&["--write-baseline", "deadlock-baseline.json"]);
    wait_for(&mut editor, &NOTHING);
    project.write("deadlock-baseline.json", "{\n\"version\": 9}");
    wait_for(&mut editor, &["configuration deadlock-baseline.json:2"]);
    fs::remove_file(project.path().join("deadlock-baseline.json")).unwrap();
    wait_for(&mut editor, &CYCLE);

    project.run(&["--write-baseline", "known.json"]);
    let editor = start_with(&project, &["--baseline", "known.json"], json!({}));
    assert_eq!(editor.shown(), NOTHING);
}
