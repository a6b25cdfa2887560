//! The cache changes no result, whatever state it is in.

use std::fs;
use std::path::PathBuf;

use super::{row, server, three_servers};
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};

fn entries(project: &Project) -> Vec<PathBuf> {
    let listing = fs::read_dir(project.cache()).unwrap();
    let mut paths: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some());
    paths.sort();
    paths
}

#[track_caller]
fn assert_as_cold(project: &Project, arguments: &[&str]) -> usize {
    let cold = project.run_sarif(&[arguments, &["--no-cache"]].concat());
    assert_eq!(project.run_sarif(arguments), cold);
    project.findings(arguments).len()
}

#[test]
fn the_table_says_what_was_reused() {
    let project = three_servers();
    let reused = |path| row(&project.run(&["--list-modules"]).stderr, path);
    assert_eq!(reused("a/left.erl"), "has findings nothing");
    assert_eq!(reused("a/left.erl"), "has findings verdict from the cache");
    project.write("c/aside.erl", server("aside", &["left"]));
    assert_eq!(reused("a/left.erl"), "has findings code from the cache");
}

#[test]
fn ada_verdicts_are_reused() {
    let project = Case::named("ada/mutual-entry-calls").project();
    assert_eq!(assert_as_cold(&project, &[]), 1);
    let table = project.run(&["--list-modules"]).stderr;
    assert!(
        table.contains("verdict from the cache") && !table.contains("nothing"),
        "{table}"
    );
}

#[test]
fn headers_and_configuration_are_part_of_the_key() {
    let project = three_servers();
    let text =
        server("right", &["?PEER"]).replace("-behaviour", "-include(\"peer.hrl\").\n-behaviour");
    project.write("b/right.erl", text);
    let header = "-ifdef(LOOP).\n-define(PEER, left).\n-else.\n-define(PEER, aside).\n-endif.\n";
    assert_eq!(assert_as_cold(&project, &[]), 0);
    project.write("far/peer.hrl", "-define(PEER, left).\n");
    assert_eq!(assert_as_cold(&project, &["-I", "far"]), 1);
    project.write("b/peer.hrl", header);
    assert_eq!(assert_as_cold(&project, &["-I", "far"]), 0);
    assert_eq!(assert_as_cold(&project, &["-D", "LOOP"]), 1);
    project.write("b/rebar.config", "{erl_opts, [{d, 'LOOP'}]}.\n");
    assert_eq!(assert_as_cold(&project, &[]), 1);
    assert_as_cold(&project, &["--max-states", "1"]);
    project.write("b/peer.hrl", header.replace("left", "aside"));
    assert_eq!(assert_as_cold(&project, &[]), 0);
}

#[test]
fn a_torn_or_foreign_entry_is_a_miss() {
    let project = three_servers();
    project.run(&[]);
    let paths = entries(&project);
    let contents: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
    assert!(paths.len() > 3);
    for kind in 0..4 {
        for (index, path) in paths.iter().enumerate() {
            let mut bytes = contents[index].clone();
            match (index + kind) % 4 {
                0 => bytes.truncate(bytes.len() / 2),
                1 => *bytes.last_mut().unwrap() ^= 1,
                2 => bytes.clone_from(&contents[(index + 1) % paths.len()]),
                _ => {}
            }
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(assert_as_cold(&project, &[]), 1);
    }
}

#[test]
fn runs_at_the_same_time_agree() {
    let project = three_servers();
    let cold = project.run_sarif(&["--no-cache"]);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| assert_eq!(project.run_sarif(&[]), cold));
        }
    });
}

#[test]
fn a_scan_writes_nothing_but_the_cache_and_needs_none() {
    let project = three_servers();
    project.run(&["--no-cache"]);
    assert!(entries(&project).is_empty());
    project.run(&[]);
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 3);
    // Not even root can make a folder inside a file.
    assert_eq!(
        assert_as_cold(&project, &["--cache-dir", "a/left.erl/cache"]),
        1
    );
}

const METER: [(&str, &str); 3] = [
    (
        "lib/meter.ads",
        "package Meter is\n   task Clerk is entry Ask; end Clerk;\n   procedure Read;\nend Meter;\n",
    ),
    (
        "lib/meter.adb",
        "with Limits;\npackage body Meter is
   task body Clerk is
   begin
      loop
         select accept Ask; or terminate; end select;
         if Limits.Rereads then Read; end if;
      end loop;
   end Clerk;
   procedure Read is begin Clerk.Ask; end Read;
end Meter;
",
    ),
    (
        "lib/limits.ads",
        "package Limits is\n   Rereads : constant Boolean := 1 > 2;\nend Limits;\n",
    ),
];
const ALONE: &str = "procedure Alone is
   task Worker is entry Go; end Worker;
   task body Worker is begin accept Go; end Worker;
begin
   Worker.Go;
end Alone;
";

#[test]
fn an_ada_verdict_is_reused_while_the_code_that_it_rests_on_is_the_same() {
    let project = Project::new(&METER);
    project.run(&[]);
    project.write("app/alone.adb", ALONE);
    let table = project.run(&["--list-modules"]).stderr;
    assert_contains(&row(&table, "lib/meter.adb"), "verdict from the cache");
    assert_contains(&row(&table, "app/alone.adb"), "nothing");
    assert_eq!(assert_as_cold(&project, &["--stats"]), 0);

    project.write("lib/limits.ads", METER[2].1.replace('>', "<"));
    assert_ne!(assert_as_cold(&project, &[]), 0);
}

#[test]
fn so_is_that_of_an_ada_summary() {
    let project = Project::new(&METER);
    project.run(&["summarize", "lib", "-o", "lib.summary", "--no-cache"]);
    project.write("app/alone.adb", ALONE);
    let with = [
        "app",
        "--with",
        "lib.summary",
        "--no-cache",
        "--list-modules",
    ];
    let table = project.run(&with).stderr;
    assert_contains(
        &row(&table, "lib/meter.adb"),
        "summary lib.summary, with its searches",
    );
}
