//! The rebar3 plugin, the Mix alias, the pre-commit hook, completion in Bash and colour on a terminal.

use std::fs;

use crate::output_of;
use crate::support::manual::{commands, project, root, run, shell};
use crate::support::project::{Project, assert_contains};

/// The first block of the manual's page in this language.
fn block(language: &str) -> String {
    let page = fs::read_to_string(root().join("docs/integrations.md")).unwrap();
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

fn rebar_project(configuration: &str) -> Project {
    let project = project();
    project.write("rebar.config", block("erlang") + configuration);
    project.write("src/shop.app.src", "{application, shop, [{vsn, \"1\"}]}.\n");
    let plugin = root().join("integrations/rebar3");
    let copy = "mkdir _checkouts && cp -r \"$PLUGIN\" _checkouts/rebar3_deadlock_scan";
    output_of(shell(&project, copy).env("PLUGIN", plugin)).unwrap();
    project
}

#[test]
fn the_rebar3_commands_of_the_manual_run() {
    let project = rebar_project("");
    let lines = commands(&root().join("docs/integrations.md"), "rebar3");
    assert!(!lines.is_empty());
    for line in lines {
        assert_contains(&run(&project, &line), "can wait for each other");
    }
}

#[test]
fn the_mix_commands_of_the_manual_run() {
    let (project, alias) = (project(), block("elixir"));
    let settings = format!("def project, do: [app: :shop, version: \"1.0.0\", {alias}]");
    project.write(
        "mix.exs",
        format!("defmodule Shop do\nuse Mix.Project\n{settings}\nend\n"),
    );
    let lines = commands(&root().join("docs/integrations.md"), "mix");
    assert!(!lines.is_empty());
    for line in lines {
        assert_contains(&run(&project, &line), "can wait for each other");
    }
}

#[test]
fn as_a_hook_of_rebar3_it_fails_until_the_finding_is_accepted() {
    let project = rebar_project(
        "{deadlock_scan, [{args, [\"--baseline\", \"known.json\"]}]}.
         {provider_hooks, [{pre, [{compile, deadlock_scan}]}]}.",
    );
    let compile = || output_of(&mut shell(&project, "rebar3 compile"));
    assert_contains(&compile().unwrap_err(), "could not run (exit status 2)");
    project.write("known.json", r#"{"version": 1, "findings": []}"#);
    assert_contains(&compile().unwrap_err(), "deadlock-scan has findings");
    project.run(&["--write-baseline", "known.json"]);
    compile().unwrap();
}

#[test]
fn the_plugin_names_a_mistake_in_its_configuration() {
    for (options, complaint) in [
        ("[{command, \"absent\"}]", "cannot find absent"),
        ("[{args, \"--tests\"}]", "deadlock_scan takes"),
    ] {
        let project = rebar_project(&format!("{{deadlock_scan, {options}}}."));
        let output = output_of(&mut shell(&project, "rebar3 deadlock_scan"));
        assert_contains(&output.unwrap_err(), complaint);
    }
}

#[test]
fn pre_commit_accepts_the_definition_and_runs_the_hook() {
    let project = project();
    project.write(".pre-commit-config.yaml", block("yaml"));
    let in_project = |line: &str| {
        let mut command = shell(&project, line);
        command.env("PRE_COMMIT_HOME", project.cache());
        output_of(command.env("MANIFEST", root().join(".pre-commit-hooks.yaml")))
    };
    in_project("pre-commit validate-manifest \"$MANIFEST\"").unwrap();
    in_project("git init --quiet && git add .").unwrap();
    let line = commands(&root().join("docs/integrations.md"), "pre-commit").remove(0);
    assert_contains(&in_project(&line).unwrap_err(), "can wait for each other");
    project.run(&["--write-baseline", "deadlock-baseline.json"]);
    let with_baseline = block("yaml") + "        args: [--baseline, deadlock-baseline.json]\n";
    project.write(".pre-commit-config.yaml", with_baseline);
    assert_contains(&in_project(&line).unwrap(), "Passed");
}

#[test]
fn bash_completes_a_rule() {
    let script = "source <(deadlock-scan completions bash)
        COMP_WORDS=(deadlock-scan explain self) COMP_CWORD=2
        read -ra specification < <(complete -p deadlock-scan)
        \"${specification[-2]}\" deadlock-scan self explain
        echo \"${COMPREPLY[@]}\"";
    assert_eq!(run(&project(), script), "self-call\n");
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let project = project();
    for no_color in ["", "1"] {
        let line = "script --quiet --command 'deadlock-scan 2>/dev/null' /dev/null";
        let mut command = shell(&project, line);
        let shown = output_of(command.env("TERM", "xterm").env("NO_COLOR", no_color)).unwrap();
        assert_contains(&shown, "can wait for each other");
        assert_eq!(shown.contains('\x1b'), no_color.is_empty());
    }
}

#[test]
fn the_plugin_scans_with_the_profile_that_rebar3_runs_as() {
    let project = rebar_project("{profiles, [{prod, [{erl_opts, [{d, 'STUCK'}]}]}]}.");
    let module = "-module(m).\n-export([main/0]).\n-ifdef(STUCK).\nmain() -> receive never -> ok end.\n\
                  -else.\nmain() -> ok.\n-endif.\n";
    project.write("src/m.erl", module);
    let scan = |line| output_of(&mut shell(&project, line));
    scan("rebar3 deadlock_scan -- src/m.erl").unwrap();
    let output = scan("rebar3 as prod deadlock_scan -- src/m.erl");
    assert_contains(&output.unwrap_err(), "deadlock-scan has findings");
}
