//! The formats `json`, `github` and `gitlab` of a scan, and what all formats share.

use std::fs;

use serde_json::json;

use crate::programs::{ODD_FILE, cache, cache_project, oddly_named_cache, shop};
use crate::support::project::assert_contains;

const FORMATS: [&str; 5] = ["text", "sarif", "json", "github", "gitlab"];

#[test]
fn json_has_the_waits_and_the_fingerprint_of_sarif() {
    let project = shop();
    let run = project.run(&["--format", "json"]);
    let (report, log) = (run.json(), project.run_sarif(&[]).json());
    assert_eq!((run.status, &report["version"]), (1, &json!(1)));
    let finding = &report["findings"][0];
    assert_eq!(
        json!(["rule", "level", "file", "line", "column"].map(|key| &finding[key])),
        json!(["timeout-deadlock", "warning", "src/billing.erl", 8, 24])
    );
    assert_eq!(
        json!(["process", "on", "timeout", "line"].map(|key| &finding["waits"][1][key])),
        json!(["orders", "billing", true, 14])
    );
    let fingerprints = &log["runs"][0]["results"][0]["partialFingerprints"];
    assert_eq!(
        finding["fingerprint"],
        fingerprints["deadlockScanIdentity/v1"]
    );
}

#[test]
fn the_manual_names_every_key_of_json() {
    let project = shop();
    let ignored = cache("", "count() % deadlock-scan:ignore self-call\n");
    project.write("src/cache.erl", ignored);
    project.write("src/bad.erl", "f( ->");
    let text = project.run(&["--format", "json"]).stdout;
    let keys = (text.lines()).filter_map(|line| line.trim().strip_prefix('"')?.split_once("\": "));
    let keys = Vec::from_iter(keys.map(|key| key.0));
    assert!(keys.contains(&"suppression") && keys.contains(&"kind"));
    for key in keys {
        assert_contains(include_str!("../../docs/formats.md"), &format!("`{key}`"));
    }
}

#[test]
fn code_hosts_get_paths_from_the_root_of_the_repository() {
    let project = shop();
    fs::create_dir(project.path().join(".git")).unwrap();
    let from_below = |format| {
        let mut command = project.command(&["--format", format]);
        let output = command.current_dir(project.path().join("src")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let github = from_below("github");
    assert_contains(
        &github,
        "::warning file=src/billing.erl,line=8,col=24,endColumn=38,title=timeout-deadlock::",
    );
    assert_contains(&github, "%0Asrc/orders.erl:14: orders waits for billing");
    let gitlab: serde_json::Value = serde_json::from_str(&from_below("gitlab")).unwrap();
    let place = json!({"path": "src/billing.erl", "lines": {"begin": 8}});
    assert_eq!(
        json!(["check_name", "severity", "location"].map(|key| &gitlab[0][key])),
        json!(["timeout-deadlock", "major", place])
    );
}

#[test]
fn an_annotation_of_several_lines_has_no_columns() {
    let run = cache_project("", "count(\n)").run(&["--format", "github"]);
    assert_contains(&run.stdout, "line=8,endLine=9,title=self-call::");
}

#[test]
fn gitlab_keeps_equal_findings_apart_and_takes_an_empty_report() {
    let twins = "case rand:uniform(2) of 1 -> count(); 2 -> count() end";
    let report = cache_project("", twins).run(&["--format", "gitlab"]).json();
    assert!(report[1]["fingerprint"].is_string());
    assert_ne!(report[0]["fingerprint"], report[1]["fingerprint"]);
    let clean = cache_project("", "ok").run(&["--format", "gitlab"]);
    assert_eq!(clean.stdout, "[]\n");
}

#[test]
fn a_faulty_suppression_reaches_the_review() {
    let project = cache_project("% deadlock-scan:ignore deadlock -- old", "ok");
    for format in ["json", "github", "gitlab"] {
        let run = project.run(&["--format", format]);
        assert_contains(&run.stdout, "Unused suppression");
    }
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text() {
    let (project, file) = (oddly_named_cache(), ODD_FILE);
    let [text, sarif, json, github, gitlab] = FORMATS.map(|text| project.run(&["--format", text]));
    for run in [&text, &sarif, &json, &github, &gitlab] {
        assert_eq!(run.status, 1, "{run:#?}");
        assert_contains(&run.stdout, "<script>");
        assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("\n::"));
    }
    assert_eq!(json.json()["findings"][0]["file"], file);
    assert_eq!(gitlab.json()[0]["location"]["path"], file);
    assert_eq!(
        project.findings(&[]),
        ["self-call a%22%3Cscript%3E%250A%2Cb%3A%0A%3A%3Aerror%3A%3Ac/cache.erl:8"]
    );
    assert_eq!(github.stdout.lines().count(), 1);
    assert_contains(
        &github.stdout,
        "file=a\"<script>%250A%2Cb%3A%0A%3A%3Aerror%3A%3Ac/cache.erl,line=8,",
    );
    project.run(&["--write-baseline", "known.json"]);
    assert_eq!(project.run(&["--baseline", "known.json"]).status, 0);
}

#[test]
fn colour_is_only_for_text_and_yields_to_no_color() {
    let project = shop();
    let has_colour = |format, no_color| {
        let mut command = project.command(&["--format", format]);
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stdout.contains(&0x1b)
    };
    for format in FORMATS {
        assert_eq!(has_colour(format, ""), format == "text");
        assert!(!has_colour(format, "1"));
    }
}

#[test]
fn a_closed_pipe_is_no_error_for_any_output() {
    let project = shop();
    let scans = FORMATS.map(|format| (["--format", format], 1));
    let others = [
        (["--format", "html"], 1),
        (["explain", "deadlock"], 0),
        (["completions", "bash"], 0),
        (["graph", "."], 0),
        (["timeouts", "."], 0),
    ];
    for (arguments, status) in scans.into_iter().chain(others) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(&arguments).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}");
    }
}
