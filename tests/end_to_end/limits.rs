//! A file that passes a limit is named, within 2 GB, and the other files' findings still come out.
#![cfg(unix)]

use std::process::Command;

use serde_json::Value;

use crate::programs::{CACHE_SELF_CALL, self_calling_cache};
use crate::support::project::{Project, assert_contains};
use crate::support::sarif::{self, items};

const DEEP: usize = 200_000;

/// Gives standard error, and the files and texts of the notifications in the SARIF.
#[track_caller]
fn scan_with_little_memory(project: &Project) -> (String, String) {
    let output = Command::new("sh")
        .args([
            "-c",
            r#"ulimit -v 2000000 && exec "$0" "$@""#,
            env!("CARGO_BIN_EXE_deadlock-scan"),
        ])
        .args([
            "--format",
            "sarif",
            "--no-cache",
            "--include-c",
            "--jobs",
            "2",
        ])
        .current_dir(project.path())
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    let log: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = sarif::reported(&log)
        .into_iter()
        .map(|reported| reported.to_string());
    assert_eq!(Vec::from_iter(findings), CACHE_SELF_CALL);
    let notifications = items(&log["runs"][0]["invocations"][0]["toolExecutionNotifications"]);
    let line = |value: &Value| {
        format!(
            "{}: {}\n",
            sarif::place(&value["locations"][0]),
            value["message"]["text"]
        )
    };
    (stderr, notifications.map(line).collect())
}

/// Each file comes with a part of the reason.
#[track_caller]
fn assert_refused(files: &[(&str, Vec<u8>, &str)]) {
    let project = self_calling_cache();
    for (name, contents, _) in files {
        project.write(format!("src/{name}"), contents);
    }
    let (terminal, log) = scan_with_little_memory(&project);
    for (name, _, reason) in files.iter().filter(|file| !file.2.is_empty()) {
        for text in [&terminal, &log] {
            let is_named =
                |line: &str| line.contains(&format!("src/{name}:")) && line.contains(reason);
            assert!(
                text.lines().any(is_named),
                "{name} is not refused for `{reason}`:\n{text}"
            );
        }
    }
}

/// The same expression as a program of each language.
fn in_each_language<'a>(expression: &str, reason: &'a str) -> [(&'a str, Vec<u8>, &'a str); 3] {
    [
        (
            "a.erl",
            format!("-module(a).\n-export([f/0]).\nf() -> {expression}.\n"),
        ),
        (
            "b.adb",
            format!("procedure B is\nX : Integer := {expression};\nbegin null; end B;\n"),
        ),
        (
            "c.c",
            format!("int main(void) {{ return {expression}; }}\n"),
        ),
    ]
    .map(|(name, text)| (name, text.into_bytes(), reason))
}

#[test]
fn nested_brackets() {
    let expression = format!("{}1{}", "(".repeat(DEEP), ")".repeat(DEEP));
    assert_refused(&in_each_language(&expression, "brackets nest deeper"));
}

#[test]
fn a_huge_file() {
    assert_refused(&in_each_language(
        &format!("{}1", "1 + ".repeat(15 << 20)),
        "larger than the limit",
    ));
}

#[test]
fn binary_data() {
    let bytes: Vec<u8> = std::iter::repeat_with({
        let mut rng = fastrand::Rng::with_seed(1);
        move || rng.u8(..)
    })
    .take(1 << 20)
    .collect();
    assert_refused(&["a.erl", "b.adb", "c.c"].map(|name| (name, bytes.clone(), "binary data")));
}

#[test]
fn macros_that_double_sixty_times() {
    let lines = |line: fn(usize) -> String| (0..60).map(line).collect::<String>();
    let erlang = lines(|n| format!("-define(M{}, {{?M{n}, ?M{n}}}).\n", n + 1));
    let c = lines(|n| format!("#define M{} M{n} + M{n}\n", n + 1));
    let uses = "f() -> ?M60.\n".repeat(1000);
    assert_refused(&[
        (
            "a.erl",
            format!("-module(a).\n-define(M0, 1).\n{erlang}{uses}").into(),
            "macros expand",
        ),
        (
            "c.c",
            format!("#define M0 1\n{c}int main(void) {{ return M60; }}").into(),
            "macros expand",
        ),
    ]);
}

#[test]
fn macros_that_refer_to_each_other() {
    let text = "-module(a).\n-define(A, [?B]).\n-define(B, [?A]).\nf() -> ?A.\n";
    assert_refused(&[("a.erl", text.into(), "in terms of itself")]);
}

#[test]
fn files_that_include_themselves() {
    assert_refused(&[
        (
            "a.erl",
            "-module(a).\n-include(\"a.erl\").\n".into(),
            "includes itself",
        ),
        (
            "c.c",
            "#include \"c.c\"\nint main(void) {}\n".into(),
            "include",
        ),
    ]);
}

#[test]
fn headers_that_double() {
    let names: Vec<String> = (0..=30).map(|n| format!("h{n}.hrl")).collect();
    let twice = |name: &String| format!("-include(\"{name}\").\n").repeat(2).into_bytes();
    let mut files: Vec<_> = names
        .windows(2)
        .map(|pair| (&*pair[0], twice(&pair[1]), ""))
        .collect();
    files.push(("a.erl", twice(&names[0]), "includes pass the limit"));
    assert_refused(&files);
}

#[test]
fn a_link_to_itself_and_a_pipe_cannot_be_read() {
    let project = self_calling_cache();
    let at = |name| project.path().join("src").join(name);
    std::os::unix::fs::symlink("knot.erl", at("knot.erl")).unwrap();
    std::os::unix::fs::symlink("..", at("up")).unwrap();
    project.write(
        "src/reader.erl",
        "-module(reader).\n-include(\"pipe.hrl\").\n",
    );
    assert!(
        Command::new("mkfifo")
            .arg(at("pipe.hrl"))
            .status()
            .unwrap()
            .success()
    );
    let (terminal, log) = scan_with_little_memory(&project);
    assert_contains(&terminal, "warning: src/knot.erl:1");
    assert_contains(&log, "src/knot.erl:1");
    assert_contains(&log, "src/reader.erl:2");
}

#[test]
fn nesting_without_brackets_is_a_gap() {
    let (opened, closed) = ("begin ".repeat(DEEP / 4), " end".repeat(DEEP / 4));
    let project = self_calling_cache();
    for (name, text, _) in in_each_language(&format!("{}1", "1 - - ".repeat(DEEP / 4)), "") {
        project.write(format!("src/{name}"), text);
    }
    project.write(
        "src/d.erl",
        format!("-module(d).\nf() -> {opened}ok{closed}.\n"),
    );
    let closed = closed.replace("end", "end;");
    project.write("src/e.adb", format!("procedure E is {opened}null;{closed}"));
    let (_, log) = scan_with_little_memory(&project);
    for name in ["a.erl", "b.adb", "c.c", "d.erl", "e.adb"] {
        assert_contains(&log, &format!("src/{name}:"));
    }
}
