//! What the language and its library compute, and where they wait.

use super::*;
use crate::support::elixir::{COMPARISONS, comparisons};

/// The outside checks ask the same of the runtime.
#[test]
fn no_comparison_fails_in_the_model() {
    let project = comparisons();
    for module in COMPARISONS {
        let run = project.run(&["check", ".", "--entry", &format!("{module}.main")]);
        assert_eq!(run.status, 0, "{module}: {run:#?}");
        assert_contains(&(run.stdout + &run.stderr), "can return []\n");
    }
}

fn calls_itself(when_poked: &str) -> bool {
    let project = Project::new(&[("a.ex", &server("A", when_poked))]);
    rules(&project, &[]) == ["self-call"]
}

#[test]
fn a_fun_runs_where_the_library_runs_it() {
    for code in [
        "Enum.each([1], fn _ -> ping() end)",
        "Map.update(%{a: 1}, :a, 0, fn _ -> ping() end)",
        "[1] |> Stream.map(fn _ -> ping() end) |> Stream.run()",
        "for _ <- 1..2, into: %{}, do: {:a, ping()}",
        "with {:ok, fun} <- {:ok, &ping/0}, do: fun.()",
        "\"#{ping()}\"",
    ] {
        assert!(calls_itself(code), "{code}");
    }
    for code in [
        "Enum.each([], fn _ -> ping() end)",
        "Map.update(%{}, :a, 0, fn _ -> ping() end)",
        "Stream.map([1], fn _ -> ping() end)",
        "Task.start(&ping/0)",
        "nil && ping()",
    ] {
        assert!(!calls_itself(code), "{code}");
    }
}

#[test]
fn a_telemetry_handler_runs_in_the_emitter_of_its_event() {
    let attach = ":telemetry.attach(:id, [:a, :poked], fn _, _, _, _ -> ping() end, nil)";
    let emit = |event| format!("{attach}; :telemetry.execute([:a, :{event}], %{{}}, %{{}})");
    assert!(calls_itself(&emit("poked")));
    assert!(!calls_itself(&emit("other")));
}

#[test]
fn a_line_may_start_with_a_name_that_starts_like_an_operator() {
    for name in ["info", "in_use", "order", "and_then", "whenever"] {
        let code = format!("{name} = &ping/0\n{name}.()");
        assert!(calls_itself(&code), "{name}");
    }
}

#[test]
fn an_adapter_that_only_configuration_names_is_started_and_used() {
    let behaviour = "defmodule Store do
  @callback start_link(keyword) :: term
  @callback flush(pid) :: term
end
";
    let adapter = "defmodule Store.Memory do
  @behaviour Store
  use GenServer
  def start_link(options), do: GenServer.start_link(__MODULE__, [], options)
  def flush(store), do: GenServer.call(store, :flush)
  def init(_), do: {:ok, nil}
  def handle_call(:flush, _from, state), do: {:reply, flush(self()), state}
end
";
    let project = Project::new(&[("store.ex", behaviour), ("memory.ex", adapter)]);
    assert_eq!(rules(&project, &[]), ["self-call"]);
}

fn verdict(definitions: &str, body: &str) -> String {
    let code = format!(
        "{definitions}
        defmodule Main do
          def hang, do: (receive do: (:never -> :ok))
          def main, do: ({body})
        end"
    );
    let project = Project::new(&[("main.ex", &code)]);
    let run = project.run(&["check", ".", "--entry=Main.main", "--format=json"]);
    run.json()["verdict"].as_str().unwrap().into()
}

#[test]
fn the_library_raises_where_the_runtime_does() {
    let point = "defmodule Point do\n defstruct [:x]\n end";
    let attempt = |call, error| {
        verdict(
            point,
            &format!("try do {call} rescue {error} -> hang() end"),
        )
    };
    for (bad, error, good) in [
        ("File.read!(\"a\")", "File.Error", "File.read(\"a\")"),
        ("Enum.max([])", "Enum.EmptyError", "Enum.max([1])"),
        (
            "Enum.count(nil)",
            "Protocol.UndefinedError",
            "Enum.count(%{})",
        ),
        (
            "Keyword.validate!([a: 1], [:b])",
            "ArgumentError",
            "Keyword.validate!([a: 1], a: 2)",
        ),
        ("struct!(Point, y: 1)", "KeyError", "struct!(Point, x: 1)"),
    ] {
        assert_eq!(attempt(bad, error), "hang", "{bad}");
        assert_eq!(attempt(good, error), "safe", "{good}");
    }
}

#[test]
fn raise_runs_the_constructor_of_its_exception() {
    let definition = |code| {
        format!("defmodule Late do\n defexception [:message]\n def exception(_), do: {code}\n end")
    };
    let body = "try do raise Late, a: 1 rescue _ -> :ok end";
    assert_eq!(verdict(&definition("Main.hang()"), body), "hang");
    assert_eq!(verdict(&definition("%Late{}"), body), "safe");
}

#[test]
fn a_program_is_not_safe_where_a_call_of_its_code_is_left_out() {
    let point = "defmodule Point do
          defstruct [:x]
          def fetch(_, _), do: Main.hang()
          defimpl String.Chars do
            def to_string(_), do: Main.hang()
          end
        end";
    for body in [
        "%Point{}[:x]",
        "get_in(%Point{}, [:x])",
        "get_in(%{}, [fn _, _, _ -> hang() end])",
        "\"at #{%Point{}}\"",
        "module = Main; {module.hang}",
    ] {
        assert_eq!(verdict(point, body), "incomplete", "{body}");
    }
    let plain = "{%Point{}.x, get_in(%Point{}, [Access.key(:x)]), \"at #{%{x: 1}[:x]}\"}";
    assert_eq!(verdict(point, plain), "safe");
}
