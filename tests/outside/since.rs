//! `--since`, on repositories that `git` makes.

use std::fs;
use std::process::Command;

use crate::output_of;
use crate::support::manual::{self, root};
use crate::support::project::{Project, assert_contains};

const NOTHING: [&str; 0] = [];

fn git(project: &Project, arguments: &str) {
    let mut command = Command::new("git");
    command.current_dir(project.path());
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
    output_of(command.args(arguments.split(' '))).unwrap();
}

fn commit(project: &Project) {
    git(project, "add -A");
    git(project, "commit -q --no-gpg-sign --allow-empty -m change");
}

fn server(name: &str, work: &str) -> String {
    format!(
        "-module({name}).
-export([start/0, ask/0, poke/0, init/1, handle_call/3, handle_cast/2]).
start() -> gen_server:start({{local, {name}}}, {name}, [], []).
ask() -> gen_server:call({name}, ask).
poke() -> gen_server:cast({name}, poke).
init([]) -> {{ok, []}}.
handle_call(ask, _, S) -> {{reply, ok, S}}.
handle_cast(poke, S) -> {work}, {{noreply, S}}.
"
    )
}

/// `main` has a self-call in `old`, and the branch `work` is checked out.
fn repository() -> Project {
    let project = Project::new(&[
        ("app/src/old.erl", &server("old", "ask()")),
        ("app/src/new.erl", &server("new", "ok")),
    ]);
    git(&project, "init -q -b main");
    commit(&project);
    git(&project, "checkout -q -b work");
    project
}

#[test]
fn only_what_the_working_tree_adds_is_reported() {
    let (project, since) = (repository(), ["--since", "main"]);
    project.write(
        "app/src/old.erl",
        format!("\n\n{}", server("old", "ask()")).replace('\n', "\r\n"),
    );
    let run = project.run(&since);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert_contains(&run.stderr, " 1 in the merge base.");

    project.write("app/src/new.erl", server("new", "ask()"));
    commit(&project);
    project.write("lib/untracked.erl", server("untracked", "ask()"));
    let added = [
        "self-call app/src/new.erl:8",
        "self-call lib/untracked.erl:8",
    ];
    assert_eq!(project.findings(&since), added);
    assert_eq!(project.findings(&["lib", "--since", "main"]), added[1..]);
    assert_eq!(project.findings(&["--since", "HEAD"]), added[1..]);
    let json = project.run(&["--since", "main", "--format", "json"]).json();
    assert_eq!(json["inherited"][0]["file"], "app/src/old.erl");

    let mut below = project.command(&["--since", "HEAD"]);
    below.current_dir(project.path().join("app"));
    assert_eq!(below.output().unwrap().status.code(), Some(0));
}

#[test]
fn the_base_is_where_the_branch_has_left() {
    let project = repository();
    git(&project, "checkout -q main");
    project.write("app/src/old.erl", server("old", "ok"));
    project.write("app/src/new.erl", server("new", "ask()"));
    commit(&project);
    git(&project, "checkout -q work");
    project.write("app/src/new.erl", server("new", "ask()"));
    assert_eq!(
        project.findings(&["--since", "main"]),
        ["self-call app/src/new.erl:8"]
    );
}

#[test]
fn both_scans_have_the_headers_of_their_own_time_and_the_ignored_files_of_today() {
    let project = repository();
    project.write(".gitignore", "generated/\n");
    project.write("generated/old.hrl", "-define(WORK, ask()).\n");
    project.write("include/new.hrl", "-define(WORK, ok).\n");
    project.write(
        "deadlock-scan.toml",
        "include-dirs = ['generated', 'include']\n",
    );
    for name in ["old", "new"] {
        let include = format!("-include(\"{name}.hrl\"). -export");
        project.write(
            format!("app/src/{name}.erl"),
            server(name, "?WORK").replace("-export", &include),
        );
    }
    commit(&project);
    assert_eq!(project.findings(&["--since", "HEAD"]), NOTHING);
    project.write("include/new.hrl", "-define(WORK, ask()).\n");
    assert_eq!(
        project.findings(&["--since", "HEAD"]),
        ["self-call app/src/new.erl:8"]
    );
}

#[test]
fn a_base_that_cannot_be_had_is_an_error() {
    let project = repository();
    for revision in ["--since=nowhere", "--since=--all", "--since="] {
        project
            .run(&[revision])
            .assert_refused("has no such commit");
    }
    let plain = Project::new(&[("a.erl", "-module(a).\n")]);
    (plain.run(&["--since", "main"])).assert_refused("needs a Git repository");

    commit(&project);
    let clone = Project::new(&[]);
    let url = format!("file://{}", project.path().display());
    git(&clone, &format!("clone -q --depth 1 {url} ."));
    (clone.run(&["--since", "origin/main"])).assert_refused("this clone is shallow");
    git(&clone, "fetch -q --depth 1 origin main:main");
    (clone.run(&["--since", "main"]))
        .assert_refused("no commit in common with HEAD; this clone is shallow");
}

#[test]
fn the_workflows_and_the_manual_fail_only_for_a_new_finding() {
    for file in [
        "integrations/github.yml",
        "integrations/gitlab.yml",
        "docs/adopting.md",
    ] {
        let text = fs::read_to_string(root().join(file)).unwrap();
        let line = text
            .lines()
            .find(|own| own.contains("deadlock-scan --since"))
            .unwrap();
        let line = &line[line.find("deadlock-scan --since").unwrap()..];
        let project = repository();
        git(&project, "update-ref refs/remotes/origin/main main");
        let status = || {
            let mut shell = manual::shell(&project, line.split('`').next().unwrap());
            shell
                .env("GITHUB_BASE_REF", "main")
                .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", "main");
            shell.output().unwrap().status.code()
        };
        assert_eq!(status(), Some(0), "{line}");
        project.write("app/src/new.erl", server("new", "ask()"));
        assert_eq!(status(), Some(1), "{line}");
    }
}
