//! A schedule has the steps that its defect depends on, and names that say something.

use crate::modular::server;
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};

fn schedule(project: &Project) -> Vec<String> {
    let report = project.run(&["--format", "json"]).json();
    serde_json::from_value(report["findings"][0]["schedule"].clone()).unwrap()
}

#[test]
fn a_call_that_is_over_is_one_step() {
    assert_eq!(
        schedule(&Case::named("erlang-reports/tracker-stops-reporting-job").project())[..5],
        [
            "start-up calls export_tracker:start_link()",
            "client calls export_tracker:new_job(_)",
            "export_tracker starts export_job",
            "client calls export_job:run(_)",
            "export_job takes run",
        ]
    );
}

#[test]
fn writes_to_a_table_without_a_name_are_left_out() {
    let text = server("own", &["own"])
        .replace("{ok, idle}", "{ok, ets:new(own, [])}")
        .replace(
            "own:ping()",
            "ets:insert(State, {os:getpid(), 1}), own:ping()",
        );
    assert_eq!(
        schedule(&Project::new(&[("own.erl", &text)])),
        [
            "start-up calls own:start_link()",
            "client calls own:poke()",
            "own takes poke",
            "own waits for the reply to ping",
        ]
    );
}

#[test]
fn a_start_that_is_part_of_the_defect_is_told() {
    let steps = schedule(&Case::named("erlang/child-init-lists-siblings").project()).join("\n");
    assert_contains(&steps, " starts acceptor\nacceptor asks web_sup");
    assert!(!steps.contains("start-up calls"), "{steps}");
}

#[test]
fn a_server_with_a_compound_name_is_called_after_its_module() {
    let name = "{via, gproc, {n, l, {shard, node()}}}";
    let text = server("shard", &[])
        .replace("{local, ?MODULE}", name)
        .replace("(?MODULE, p", &format!("({name}, p"));
    let graph = Project::new(&[("shard.erl", &text)])
        .run(&["graph", "--format", "json"])
        .json();
    let names = graph["processes"].as_array().unwrap().iter();
    let mut names = Vec::from_iter(names.map(|value| value["name"].as_str().unwrap()));
    names.sort_unstable();
    assert_eq!(names, ["client", "shard", "shard:start_link/0"]);
}
