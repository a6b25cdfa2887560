//! The macros of a project.

use super::*;

fn helper(body: &str) -> String {
    format!("defmodule Helper do\n  defmacro ask(server), do: {body}\nend\n")
}

const USER: &str = "require Helper; Helper.ask(A)";
const ASKS: &str = "quote(do: unquote(server).ping())";

#[test]
fn a_cached_file_is_expanded_again_when_its_macro_changes() {
    let project = Project::new(&[("a.ex", &server("A", USER))]);
    for (body, expected) in [
        (ASKS, &["self-call"][..]),
        ("server", &[]),
        (ASKS, &["self-call"]),
    ] {
        project.write("helper.ex", helper(body));
        assert_eq!(rules(&project, &[]), expected, "{body}");
    }
}

#[test]
fn a_macro_that_cannot_be_run_is_a_gap_and_keeps_its_function() {
    let project = Project::new(&[
        ("a.ex", &server("A", &format!("{USER}; ping()"))),
        (
            "helper.ex",
            &helper("Code.string_to_quoted!(File.read!(server))"),
        ),
    ]);
    assert_eq!(rules(&project, &[]), ["self-call"]);
    assert_contains(&gaps(&project), "a.ex:8");
}

#[test]
fn a_dependency_supplies_macros() {
    let project = Project::new(&[
        ("mix.exs", ""),
        ("lib/a.ex", &server("A", USER)),
        ("deps/helper/lib/helper.ex", &helper(ASKS)),
    ]);
    assert_eq!(rules(&project, &[]), ["self-call"]);
}

#[test]
fn a_file_that_is_scanned_alone_gets_the_macros_of_its_project() {
    let project = Project::new(&[("lib/a.ex", &server("A", USER))]);
    for (body, expected) in [(ASKS, &["self-call"][..]), ("server", &[])] {
        project.write("lib/deep/helper.ex", helper(body));
        assert_eq!(rules(&project, &["lib/a.ex"]), expected, "{body}");
    }
}

#[test]
fn a_record_follows_the_header_that_it_is_extracted_from() {
    let records = "defmodule Records do
  require Record
  Record.defrecord(:job, Record.extract(:job, from_lib: \"queue/include/job.hrl\"))
end
";
    let user = server("A", "import Records; if job(job(), :urgent), do: ping()");
    let project = Project::new(&[
        ("mix.exs", ""),
        ("lib/records.ex", records),
        ("lib/a.ex", &user),
    ]);
    assert_contains(
        &gaps(&project),
        "records.ex:3: not understood: The fields of this record",
    );
    for (default, expected) in [("true", &["self-call"][..]), ("false", &[])] {
        let header =
            format!("-record(job, {{id :: integer(), urgent = {default} :: boolean()}}).\n");
        project.write("deps/queue/include/job.hrl", header);
        assert_eq!(rules(&project, &[]), expected, "{default}");
        assert!(!gaps(&project).contains("not understood"));
    }
}

#[test]
fn a_function_of_the_standard_library_is_not_called_a_macro() {
    let project = Project::new(&[("a.ex", &server("A", "inspect(missing); inspect(do: 1)"))]);
    let listed = gaps(&project);
    assert_contains(&listed, "The variable missing is not defined.");
    assert!(!listed.contains("macro"), "{listed}");
}
