//! Functions that are computed on constants give what `erl` gives, and fail where it does.

use std::process::Command;

use crate::output_of;
use crate::support::project::Project;

const CALLS: &str = include_str!("constants.txt");

#[test]
fn computed_functions_agree_with_the_runtime() {
    let tried = CALLS
        .lines()
        .map(|call| format!("try {call} catch error:_ -> fails end"));
    let tried = Vec::from_iter(tried);
    let script = format!(
        "[io:format(\"~w~n\", [R]) || R <- [{}]], halt().",
        tried.join(",")
    );
    let values = output_of(Command::new("erl").args(["-noshell", "-eval", &script])).unwrap();
    assert_eq!(values.lines().count(), tried.len());
    let differences = (1..).zip(tried.iter().zip(values.lines()));
    let differences =
        differences.map(|(line, (call, value))| format!("[{line} || ({call}) =/= {value}]"));
    let source = format!(
        "-module(m).\n-export([main/0]).\nmain() -> lists:append([{}]).\n",
        Vec::from_iter(differences).join(",\n")
    );
    let run =
        Project::new(&[("m.erl", &source)]).run(&["check", ".", "--format", "json", "--list-gaps"]);
    let report = run.json();
    assert_eq!(
        (&report["verdict"], &report["results"]),
        (&"safe".into(), &["[]"].into()),
        "{run:#?}"
    );
}
