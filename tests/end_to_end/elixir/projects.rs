//! Which files of a Mix project are read.

use super::*;

fn mix(settings: &str, more: &str) -> String {
    format!(
        "defmodule P.MixProject do\n  use Mix.Project\n  def project, do: [{settings}]\n  {more}\nend\n"
    )
}

/// Each file has a server that calls itself.
fn faulty(files: &[&str]) -> Project {
    let project = Project::new(&[]);
    for (number, file) in files.iter().enumerate() {
        project.write(file, server(&format!("S{number}"), "ping()"));
    }
    project
}

fn reported_files(project: &Project, arguments: &[&str]) -> Vec<String> {
    let file = |text: &String| text.split([' ', ':']).nth(1).unwrap().to_owned();
    project.findings(arguments).iter().map(file).collect()
}

#[test]
fn the_folders_that_mix_compiles_are_scanned() {
    let all = [
        "lib/test/a.ex",
        "test/b_test.exs",
        "test/support/c.ex",
        "web/d.ex",
    ];
    let project = faulty(&[&all[..], &["priv/e.ex", "lib/f.exs", "_build/g.ex"]].concat());
    let paths =
        "defp paths(:test), do: [\"test/support\" | paths(:dev)]\n  defp paths(_), do: ~w(lib web)";
    project.write(
        "mix.exs",
        mix("app: :p, elixirc_paths: paths(Mix.env())", paths),
    );
    assert_eq!(reported_files(&project, &[]), [all[0], all[3]]);
    assert_eq!(reported_files(&project, &["--tests"]), all);
    assert_eq!(
        reported_files(&project, &["priv", "lib/f.exs"]),
        ["lib/f.exs", "priv/e.ex"]
    );
}

#[test]
fn a_cycle_runs_between_the_applications_of_an_umbrella() {
    let project = Project::new(&[
        ("mix.exs", &mix("apps_path: \"apps\"", "")),
        ("apps/a/mix.exs", &mix("app: :a", "")),
        ("apps/a/lib/a.ex", &server("A", "B.ping()")),
        ("apps/b/mix.exs", &mix("app: :b", "")),
        ("apps/b/lib/b.ex", &server("B", "A.ping()")),
    ]);
    assert_eq!(rules(&project, &[]), ["deadlock"]);
}

#[test]
fn a_dependency_is_read_only_as_far_as_the_project_uses_it() {
    let project = faulty(&["deps/other/lib/unused.ex"]);
    project.write("mix.exs", mix("app: :p", ""));
    project.write("lib/a.ex", server("A", "Other.run(&ping/0)"));
    assert_eq!(rules(&project, &[]), NOTHING);
    project.write(
        "deps/other/lib/other.ex",
        "defmodule Other do\n  def run(fun), do: fun.()\nend\n",
    );
    assert_eq!(reported_files(&project, &[]), ["lib/a.ex"]);
}

#[test]
fn the_application_module_gets_the_argument_of_the_project() {
    let application = "defmodule P do
  use Application
  def start(_, mode) do
    if mode == :patient, do: receive(do: (:go -> :ok))
    Supervisor.start_link([], strategy: :one_for_one)
  end
end
";
    let project = Project::new(&[("lib/p.ex", application)]);
    let main = "defmodule Main do\n  def main, do: Application.start(:p)\nend\n";
    project.write("lib/main.ex", main);
    for (mode, status) in [("patient", 1), ("eager", 0)] {
        let settings = format!("def application, do: [mod: {{P, :{mode}}}]");
        project.write("mix.exs", mix("app: :p", &settings));
        let run = project.run(&["check", "."]);
        assert_eq!(run.status, status, "{run:#?}");
    }
}
