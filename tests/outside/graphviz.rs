//! Graphviz reads the DOT of `graph`, and shows names as they are written.

use std::process::Command;

use crate::output_of;
use crate::support::markup::{parse, texts};
use crate::support::project::Project;

const ECHO: &str = r#"-module(echo).
-export([main/0]).
-define(NAME, '<b>"%\\N&amp;\n\\').
main() ->
    register(?NAME, spawn(fun() -> receive go -> ask() end end)),
    ?NAME ! go.
ask() -> gen_server:call(?NAME, ask).
"#;

#[test]
fn dot_draws_odd_names_as_text() {
    let project = Project::new(&[("echo.erl", ECHO)]);
    for more in [&[][..], &["--finding", "1"]] {
        let run = project.run(&[&["graph", "--format", "dot", "-o", "graph.dot"], more].concat());
        assert_eq!(run.status, 0, "{run:#?}");
        let mut dot = Command::new("dot");
        let svg = output_of(dot.args(["-Tsvg", "graph.dot"]).current_dir(project.path())).unwrap();
        let lines = texts(parse(&svg).root(), "text");
        assert!(lines.contains(&r#"<b>"%\N&amp; \"#.to_owned()), "{lines:?}");
    }
}
