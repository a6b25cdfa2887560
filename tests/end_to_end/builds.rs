//! What gets compiled is what gets scanned.

use crate::programs::{NOTHING, cache, server};
use crate::support::project::{Project, assert_contains};

const APPLICATION: &str = "{application, cache, [{vsn, \"1\"}]}.\n";
const DEFINE: &str = "{erl_opts, [{d, 'BUG'}]}";

/// An application in `folder` whose server calls itself if `BUG` is defined.
fn project(folder: &str, build: &[(&str, &str)]) -> Project {
    let project = Project::new(build);
    let switch = "-ifdef(BUG). -define(WORK, count()). -else. -define(WORK, ok). -endif.";
    project.write(format!("{folder}/src/cache.erl"), cache(switch, "?WORK"));
    project.write(format!("{folder}/src/cache.app.src"), APPLICATION);
    project
}

#[track_caller]
fn has_defect(project: &Project, arguments: &[&str]) -> bool {
    match &project.findings(arguments)[..] {
        [] => false,
        [only] if only.starts_with("self-call ") && only.ends_with("/cache.erl:8") => true,
        others => panic!("{others:?}"),
    }
}

fn rebar(folder: &str, config: &str) -> Project {
    project(folder, &[("rebar.config", config)])
}

fn make(lines: &str) -> Project {
    let makefile = format!("PROJECT = cache\n{lines}\ninclude erlang.mk\n");
    project(
        ".",
        &[
            ("Makefile", &makefile),
            ("erlang.mk", ""),
            ("more.mk", "MORE = -DBUG\n"),
        ],
    )
}

#[test]
fn a_test_folder_among_the_sources_is_compiled() {
    let faulty = cache("", "count()");
    let project = Project::new(&[
        ("src/app/src/cache.app.src", APPLICATION),
        ("src/app/src/test/cache.erl", &faulty),
        ("src/app/test/echo.erl", &server("echo", "ask()")),
    ]);
    assert!(has_defect(&project, &[]));
}

#[test]
fn overrides_change_the_options_of_the_application_that_they_name() {
    for (config, expected) in [
        (
            format!("{{overrides, [{{add, cache, [{DEFINE}]}}]}}."),
            true,
        ),
        (format!("{{overrides, [{{override, [{DEFINE}]}}]}}."), true),
        (
            format!("{{overrides, [{{add, other, [{DEFINE}]}}]}}."),
            false,
        ),
        (
            format!("{DEFINE}. {{overrides, [{{del, cache, [{DEFINE}]}}]}}."),
            false,
        ),
        (
            format!("{DEFINE}. {{overrides, [{{override, cache, [{{erl_opts, []}}]}}]}}."),
            false,
        ),
    ] {
        assert_eq!(
            has_defect(&rebar("apps/store", &config), &[]),
            expected,
            "{config}"
        );
    }
}

#[test]
fn an_umbrella_says_where_its_applications_are() {
    let config = format!("{{project_app_dirs, [\"components/*\"]}}. {DEFINE}.");
    assert!(has_defect(&rebar("components/cache", &config), &[]));
    assert!(!has_defect(&rebar("examples/cache", &config), &[]));
}

#[test]
fn export_all_may_come_from_the_build() {
    let hidden = cache("", "count()").replace("start_link/0, refresh/0, count/0, ", "");
    let project = rebar(".", "{erl_opts, [export_all]}.");
    project.write("src/cache.erl", hidden);
    assert!(has_defect(&project, &[]));
}

#[test]
fn a_platform_define_counts_on_each_release_that_it_matches() {
    let platform = |pattern| {
        rebar(
            ".",
            &format!("{{erl_opts, [{{platform_define, \"{pattern}\", 'BUG'}}]}}."),
        )
    };
    assert!(has_defect(&platform("^(?!R|17|18)"), &[]));
    assert!(!has_defect(&platform("^1[78]"), &[]));
    let early = platform("^2[56]");
    assert!(has_defect(&early, &[]));
    assert_contains(&early.run(&[]).stdout, "25");
    assert!(!has_defect(&early, &["--otp-release", "27"]));
}

#[test]
fn every_branch_that_some_release_takes_is_scanned() {
    for (condition, expected) in [
        (">= 29", true),
        ("=:= 26", true),
        ("< 25", false),
        ("> 29", false),
    ] {
        let switch = format!(
            "-if(?OTP_RELEASE {condition}). -define(WORK, count()). -else. -define(WORK, ok). -endif."
        );
        let project = Project::new(&[("src/cache.erl", &cache(&switch, "?WORK"))]);
        assert_eq!(has_defect(&project, &[]), expected, "{condition}");
    }
}

#[test]
fn a_profile_applies_if_it_is_named() {
    let project = rebar(".", &format!("{{profiles, [{{prod, [{DEFINE}]}}]}}."));
    assert!(!has_defect(&project, &[]));
    assert!(has_defect(&project, &["--rebar-profile", "other,prod"]));
}

#[test]
fn a_build_that_cannot_be_read_is_a_gap_and_leaves_nothing_verified() {
    let script = format!("[{DEFINE} | CONFIG].");
    for (project, file) in [
        (
            project(
                ".",
                &[("rebar.config", ""), ("rebar.config.script", &script)],
            ),
            "rebar.config.script",
        ),
        (make("ERLC_OPTS += $(shell cat flags)"), "Makefile"),
        (
            make("ifeq ($(shell uname),Linux)\nERLC_OPTS += -DBUG\nendif"),
            "Makefile",
        ),
    ] {
        let run = project.run(&["--list-modules"]);
        assert_contains(&run.stderr, &format!("warning: {file}:1"));
        let row = run.stderr.lines().find(|line| line.contains("cache.erl"));
        assert_contains(row.unwrap(), "open");
    }
}

#[test]
fn erlc_opts_are_read_as_make_reads_them() {
    for lines in [
        "export ERLC_OPTS += -DBUG",
        "ERLC_OPTS += +'{d,BUG}' +\"{d,'BUG'}\"",
        "include more.mk\nifndef QUIET\nERLC_OPTS += $(MORE)\nendif",
    ] {
        assert!(has_defect(&make(lines), &[]), "{lines}");
    }
    assert!(!has_defect(
        &make("ifdef DEBUG\nERLC_OPTS += -DBUG\nendif"),
        &[]
    ));
}

#[test]
fn project_mod_is_the_callback_module_of_the_application() {
    let project = Project::new(&[
        (
            "Makefile",
            "PROJECT = shop\nPROJECT_MOD = boot\ninclude erlang.mk\n",
        ),
        (
            "src/main.erl",
            "-module(main).\n-export([main/0]).\nmain() -> application:start(shop).\n",
        ),
        (
            "src/boot.erl",
            "-module(boot).\n-export([start/2]).\nstart(_, _) -> receive never -> ok end.\n",
        ),
    ]);
    assert_eq!(
        project.findings(&["check", "."]),
        ["starvation src/boot.erl:3"]
    );
}

#[test]
fn a_stale_copy_of_a_module_is_reported_and_hides_nothing() {
    for copy in ["src/billing copy.erl", "src/attic/billing.erl"] {
        let project = Project::new(&[
            (copy, &server("billing", "ok")),
            ("src/billing.erl", &server("billing", "orders:ask()")),
            ("src/orders.erl", &server("orders", "billing:ask()")),
        ]);
        for _ in ["cold", "cached"] {
            assert_eq!(
                project.findings(&[]),
                ["timeout-deadlock src/billing.erl:8"]
            );
            assert_contains(&project.run(&[]).stderr, &format!("warning: {copy}:1"));
        }
    }
}

#[test]
fn escripts_are_scanned() {
    let script = "#!/usr/bin/env escript
main(_) ->
    Self = self(),
    Child = spawn(fun() -> receive go -> Self ! done end end),
    receive done -> Child ! go end.
";
    let names = ["tool", "tool.erl", "tool.escript"];
    let project = Project::new(&names.map(|name| (name, script)));
    project.write("packed", "#!/usr/bin/env escript\nPK\u{3}\u{4}\0");
    let files = project.findings(&[]).into_iter();
    let files = files.map(|file| file.split([' ', ':']).nth(1).unwrap().to_owned());
    assert_eq!(Vec::from_iter(files), names);
}

#[test]
fn the_summary_line_counts_other_beam_languages() {
    let project = project(".", &[("src/a.lfe", ""), ("src/b.gleam", ""), ("c.py", "")]);
    assert_eq!(project.findings(&[]), NOTHING);
    assert_contains(
        &project.run(&[]).stderr,
        "Passed over: 2 files in other BEAM languages.",
    );
}
