//! `--format html`.

use crate::programs::{cache_project, oddly_named_cache, shop};
use crate::support::markup::{parse, select, text, texts};
use crate::support::project::assert_contains;

const HTML: [&str; 2] = ["--format", "html"];

#[test]
fn the_page_marks_each_wait_in_its_source() {
    let run = shop().run(&HTML);
    let page = parse(&run.stdout);
    assert_eq!(run.status, 1);
    assert_contains(&texts(page.root(), "h2")[0], "billing and orders can wait");
    let article = select(page.root(), "article")[0];
    let listings = article.children().filter(|child| child.has_tag_name("pre"));
    let marks = Vec::from_iter(listings.flat_map(|listing| texts(listing, "mark")));
    assert_eq!(marks, ["orders:total()", "billing:charge()"]);
    assert_contains(&text(article), "13settle() ->\n14    {settled, billing");
}

#[test]
fn the_diagram_has_every_step_and_ends_with_arrows_between_the_waiters() {
    let project = shop();
    let run = project.run(&HTML);
    let (page, report) = (
        parse(&run.stdout),
        project.run(&["--format", "json"]).json(),
    );
    let titles = select(page.root(), "step")
        .into_iter()
        .map(|node| texts(node, "title").concat());
    let sentences = Vec::from_iter(titles.map(|title| title.lines().next().unwrap().to_owned()));
    assert_eq!(
        serde_json::json!(sentences),
        report["findings"][0]["schedule"]
    );

    let x = |name: &str| {
        let mut lifelines = select(page.root(), "process").into_iter();
        let own = lifelines
            .find(|lifeline| texts(*lifeline, "text") == [name])
            .unwrap();
        select(own, "line")[0].attribute("x1").unwrap()
    };
    let stuck = select(page.root(), "stuck");
    assert_eq!(stuck.len(), 2);
    for step in stuck {
        let (from, to) = match text(step).starts_with("orders") {
            true => (x("orders"), x("billing")),
            false => (x("billing"), x("orders")),
        };
        let path = select(step, "path")[0].attribute("d").unwrap();
        assert!(path.starts_with(&format!("M{from} ")) && path.ends_with(&format!("H{to}")));
    }
}

#[test]
fn a_long_schedule_is_folded_but_whole() {
    let project = cache_project(
        "",
        &("self() ! tick, receive tick -> ok end, ".repeat(15) + "count()"),
    );
    let run = project.run(&HTML);
    let (page, report) = (
        parse(&run.stdout),
        project.run(&["--format", "json"]).json(),
    );
    let steps = report["findings"][0]["steps"].as_array().unwrap().len();
    let diagrams = select(page.root(), "sequence").into_iter();
    let counts = Vec::from_iter(diagrams.map(|diagram| select(diagram, "step").len()));
    assert_eq!(counts, [steps - 20, 20]);
}

#[test]
fn a_page_without_findings_says_what_was_not_understood() {
    let project = cache_project("", "ok");
    project.write("src/bad.erl", "f( ->");
    let run = project.run(&HTML);
    let page = text(parse(&run.stdout).root());
    assert_eq!(run.status, 0);
    assert_contains(&page, "no proof");
    assert_contains(&page, "src/bad.erl:1: syntax");
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text_and_the_page_loads_nothing() {
    let run = oddly_named_cache().run(&HTML);
    let page = parse(&run.stdout);
    assert_contains(&texts(page.root(), "h2")[0], r#"<script>\"%0A"#);
    assert_contains(&texts(page.root(), "h2")[0], "&amp;");
    assert_contains(
        &texts(page.root(), "place")[0],
        "a\"<script>%0A,b: ::error::c/cache.erl:8",
    );
    assert!(select(page.root(), "script").is_empty() && !run.stdout.contains('\x1b'));
    let mut attributes = page
        .descendants()
        .flat_map(|descendant| descendant.attributes());
    assert!(attributes.all(|attribute| !matches!(attribute.name(), "src" | "href")));
}
