//! `graph`.

use serde_json::{Value, json};

use crate::programs::{ODD_FILE, cache_project, oddly_named_cache, server, shop};
use crate::support::corpus::Case;
use crate::support::markup::{parse, select, text, texts};
use crate::support::project::{Project, assert_contains};

fn graph(project: &Project, more: &[&str]) -> Value {
    project
        .run(&[&["graph", "--format", "json"], more].concat())
        .json()
}

fn name<'a>(graph: &'a Value, process: &Value) -> &'a str {
    let name = |index| graph["processes"][index as usize]["name"].as_str().unwrap();
    process.as_u64().map_or("nobody", name)
}

/// Each as `waiter > awaited: cycle findings`.
fn waits(project: &Project, more: &[&str]) -> Vec<String> {
    let graph = graph(project, more);
    let wait = |value: &Value| {
        let (from, to) = (name(&graph, &value["process"]), name(&graph, &value["on"]));
        format!(
            "{from} > {to}: {} {}",
            value["cycle"].as_str().unwrap(),
            value["findings"]
        )
    };
    let mut waits = Vec::from_iter(graph["waits"].as_array().unwrap().iter().map(wait));
    waits.sort();
    waits.dedup();
    waits
}

/// Each as `process kind > process kind`.
fn edges(graph: &Value, kind: &str) -> Vec<String> {
    let end = |index: &Value| {
        let point = &graph["points"][index.as_u64().unwrap() as usize];
        format!(
            "{} {}",
            name(graph, &point["process"]),
            point["kind"].as_str().unwrap()
        )
    };
    let edges = graph["edges"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|value| value["kind"] == kind);
    let mut edges =
        Vec::from_iter(edges.map(|edge| format!("{} > {}", end(&edge["from"]), end(&edge["to"]))));
    edges.sort();
    edges
}

#[test]
fn only_the_waits_of_the_cycle_are_marked() {
    let project = shop();
    let cycle = [
        "billing > orders: confirmed [1]",
        "orders > billing: confirmed [1]",
    ];
    let mut others = waits(&project, &[]);
    others.retain(|text| !cycle.contains(&text.as_str()));
    assert_eq!(
        others,
        [
            "billing:start_link/0 > billing: none []",
            "client > billing: none []",
            "client > orders: none []",
            "orders:start_link/0 > orders: none []",
        ]
    );
    assert_eq!(waits(&project, &["--show", "cycles"]), cycle);

    let run = project.run(&["graph", "--format", "dot"]);
    let arrows = Vec::from_iter(run.stdout.lines().filter(|line| line.contains(" -> ")));
    let marked = arrows.iter().filter(|arrow| arrow.contains("class=found"));
    assert_eq!((run.status, arrows.len(), marked.count()), (0, 6, 2));
}

#[test]
fn svg_needs_no_other_program_and_keeps_its_boxes_apart() {
    let output = shop().command(&["graph"]).env("PATH", "").output().unwrap();
    let svg = String::from_utf8(output.stdout).unwrap();
    let picture = parse(&svg);
    let found = texts(picture.root(), "found").join("\n");
    assert_contains(&found, "finding 1call totalorders.erl:6");
    assert!(!found.contains("client"));
    let sides = |node| {
        let number = |key| {
            select(node, "rect")[0]
                .attribute(key)
                .unwrap()
                .parse::<f64>()
                .unwrap()
        };
        [("x", "width"), ("y", "height")].map(|(low, size)| number(low)..number(low) + number(size))
    };
    let boxes = Vec::from_iter(select(picture.root(), "node").into_iter().map(sides));
    assert_eq!(boxes.len(), 5);
    for (index, items) in boxes.iter().enumerate() {
        for other in &boxes[..index] {
            assert!(
                items
                    .iter()
                    .zip(other)
                    .any(|(a, b)| a.end < b.start || b.end < a.start)
            );
        }
    }
}

#[test]
fn a_cycle_that_no_run_closes_is_refuted() {
    let project = Case::named("erlang/only-token-holder-calls").project();
    assert!(
        waits(&project, &[])
            .iter()
            .any(|text| text.ends_with("refuted []"))
    );
    assert!(waits(&project, &["--show", "cycles"]).is_empty());
}

#[test]
fn a_supervisor_is_on_no_cycle_with_its_starter() {
    let project = Case::named("erlang/child-init-lists-siblings").project();
    assert_eq!(
        waits(&project, &["--show", "findings"]),
        [
            "acceptor > web_sup: confirmed [1]",
            "web_sup > acceptor: confirmed [1]"
        ]
    );
    let cycles = waits(&project, &["--show", "cycles"]);
    assert!(
        cycles.iter().all(|text| !text.contains("start_link")),
        "{cycles:?}"
    );
}

#[test]
fn an_undecided_finding_is_drawn_but_not_confirmed() {
    assert_eq!(
        waits(&shop(), &["--max-states", "1", "--show", "findings"]),
        [
            "billing > orders: suspected [1]",
            "orders > billing: suspected [1]"
        ]
    );
}

#[test]
fn a_suppressed_finding_is_still_a_cycle() {
    let project = cache_project("", "count() % deadlock-scan:ignore self-call -- known\n");
    assert_eq!(
        waits(&project, &["--show", "cycles"]),
        ["cache > cache: confirmed [1]"]
    );
}

#[test]
fn the_synch_graph_of_a_finding_has_all_three_kinds_of_edge() {
    let project = shop();
    let graph = graph(&project, &["--finding", "1"]);
    assert_eq!(
        edges(&graph, "wait"),
        ["billing call > orders call", "orders call > billing call"]
    );
    assert_eq!(
        edges(&graph, "synch"),
        ["billing call > orders serve", "orders call > billing serve"]
    );
    assert_eq!(
        edges(&graph, "control")[..3],
        [
            "billing begin > billing serve",
            "billing call > billing serve",
            "billing serve > billing call"
        ]
    );
    assert_eq!(
        self::graph(&project, &["--finding", "orders.erl:14"]),
        graph
    );
    let dot = project
        .run(&["graph", "--finding", "1", "--format", "dot"])
        .stdout;
    assert_eq!(dot.matches("subgraph cluster_").count(), 2);
}

#[test]
fn ada_tasks_are_drawn_too() {
    let project = Case::named("ada/mutual-entry-calls").project();
    let confirmed = waits(&project, &[])
        .into_iter()
        .filter(|wait| wait.contains("confirmed"));
    assert_eq!(confirmed.count(), 2);
    assert_eq!(
        edges(&graph(&project, &["--finding", "1"]), "wait").len(),
        2
    );
}

#[test]
fn a_finding_that_does_not_exist_is_refused() {
    let project = shop();
    let run = |finding| project.run(&["graph", "--finding", finding]);
    for finding in ["0", "2", "orders.erl:1"] {
        run(finding).assert_refused("the scan has 1: 1 at src/billing.erl:8");
    }
    run("orders").assert_refused("expected a number");
    project
        .run(&["graph", "missing"])
        .assert_refused("cannot read missing");
    let clean = cache_project("", "ok");
    clean
        .run(&["graph", "--finding", "1"])
        .assert_refused("the scan has no finding");
}

#[test]
fn code_without_processes_gives_an_empty_picture() {
    let project = Project::new(&[("a.erl", "-module(a).\n")]);
    assert_contains(
        &text(parse(&project.run(&["graph"]).stdout).root()),
        "No process",
    );
    assert_eq!(
        graph(&project, &[]),
        json!({"version": 1, "processes": [], "waits": []})
    );
}

#[test]
fn a_large_svg_shows_less_and_says_so() {
    let project = shop();
    for number in 0..160 {
        let name = format!("leaf{number}");
        project.write(format!("src/{name}.erl"), server(&name, "ok"));
    }
    let run = project.run(&["graph"]);
    assert_contains(
        &texts(parse(&run.stdout).root(), "title")[0],
        "the 7 of 327 waits",
    );
    project
        .run(&["graph", "--show", "all"])
        .assert_refused("--format dot");
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text() {
    let project = oddly_named_cache();
    project.write("src/\"<script>%\n.erl", server("plain", "ok"));
    for more in [&[][..], &["--finding", "1"]] {
        let run = |format| project.run(&[&["graph", "--format", format], more].concat());
        let (svg, dot, json) = (run("svg").stdout, run("dot").stdout, run("json").json());
        let picture = parse(&svg);
        assert!(select(picture.root(), "script").is_empty());
        assert_contains(
            &text(picture.root()),
            "<script>\"%0A ::error::�[2J\\N&amp;\\",
        );
        assert_contains(&dot, r#"<script>\"%0A ::error::�[2J\\N&amp;amp;\\"#);
        assert!(
            dot.lines().all(|text| text.ends_with([';', '{', '}'])),
            "{dot}"
        );
        let mut processes = json["processes"].as_array().unwrap().iter();
        let process = processes
            .find(|process| process["file"] == ODD_FILE)
            .unwrap();
        assert_eq!(process["name"], "<script>\"%0A\n::error::\x1b[2J\\N&amp;\\");
    }
    assert_contains(
        &text(parse(&project.run(&["graph", "--all"]).stdout).root()),
        "\"<script>% .erl:5",
    );
}

#[test]
fn the_manual_names_every_key_of_json() {
    for more in [&[][..], &["--finding", "1"]] {
        let run = shop().run(&[&["graph", "--format", "json"], more].concat());
        run.assert_keys_in(
            &[
                include_str!("../../docs/pictures.md"),
                include_str!("../../docs/formats.md"),
            ]
            .concat(),
        );
    }
}

#[test]
fn a_picture_has_the_cycles_and_their_neighbours_and_json_has_all() {
    let project = shop();
    project.write("src/apart.erl", server("apart", "ok"));
    for format in ["svg", "dot", "json"] {
        let run = |more: &[&str]| {
            project
                .run(&[&["graph", "--format", format], more].concat())
                .stdout
        };
        assert_contains(&run(&[]), "client");
        assert_eq!(run(&[]).contains("apart"), format == "json");
        assert_contains(&run(&["--all"]), "apart");
    }
}

#[test]
fn a_process_with_many_neighbours_fits_a_screen() {
    let names = Vec::from_iter((0..40).map(|number| format!("a_rather_long_name_{number}")));
    let calls = String::from_iter(names.iter().map(|name| format!("{name}:ask(), ")));
    let project = Project::new(&[("hub.erl", &server("hub", &(calls + "ask()")))]);
    for name in &names {
        project.write(format!("{name}.erl"), server(name, "ok"));
    }
    let svg = project.run(&["graph"]).stdout;
    let width: f64 = parse(&svg)
        .root_element()
        .attribute("width")
        .unwrap()
        .parse()
        .unwrap();
    assert!(width <= 2500.0, "{width}");
    assert_contains(&svg, &names[39]);
}

#[test]
fn a_summary_and_the_cache_give_the_same_answers() {
    let project = shop();
    project.run(&["summarize", "src/billing.erl", "-o", "billing.summary"]);
    for command in ["graph", "timeouts"] {
        let run = |more: &[&str]| {
            project
                .run(&[&[command, "--format", "json"], more].concat())
                .stdout
        };
        let cold = run(&["--no-cache"]);
        assert_eq!([run(&[]), run(&[])], [&*cold; 2]);
        assert_eq!(run(&["src/orders.erl", "--with", "billing.summary"]), cold);
    }
}
