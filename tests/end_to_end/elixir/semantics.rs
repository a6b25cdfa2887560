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

pub(super) fn verdict(definitions: &str, body: &str) -> String {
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
        (
            "File.cp!(\"a\", \"b\")",
            "File.CopyError",
            "File.rm!(\"a\")",
        ),
        (
            "Code.ensure_loaded!(Other)",
            "_",
            "Code.ensure_loaded(Other)",
        ),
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
fn a_call_that_may_raise_leads_a_scan_to_the_rescue_around_it() {
    let attempt = |call| calls_itself(&format!("try do {call}(state) rescue _ -> ping() end"));
    assert!(attempt("File.read!"));
    assert!(attempt("Jason.decode!"));
    assert!(!attempt("Jason.decode"));
}

#[test]
fn a_key_that_a_client_gives_is_not_taken_for_the_tagged_key_of_another_process() {
    let top = "defmodule Top do
  use Supervisor
  def start_link(id), do: Supervisor.start_link(__MODULE__, id, name: via(id))
  def init(id), do: Supervisor.init([{Worker, id}], strategy: :one_for_one)
  def count(id), do: Supervisor.count_children(via(id))
  defp via(id), do: {:via, Registry, {Names, {:top, id}}}
end
";
    let worker = "defmodule Worker do
  use GenServer
  def start_link(id), do: GenServer.start_link(__MODULE__, id, name: via(id))
  def stop(id), do: GenServer.stop(via(id))
  def init(id), do: {:ok, id, {:continue, :count}}
  def handle_continue(:count, id), do: (Process.flag(:trap_exit, true); Top.count(id); {:noreply, id})
  defp via(id), do: {:via, Registry, {Names, id}}
end
";
    let project = Project::new(&[("top.ex", top), ("worker.ex", worker)]);
    assert_eq!(rules(&project, &[]), NOTHING);
    project.write(
        "worker.ex",
        worker.replace("stop(via(id))", "stop(via({:top, id}))"),
    );
    assert_eq!(rules(&project, &[]), ["timeout-deadlock"]);
}

#[test]
fn a_partition_that_asks_for_a_key_may_ask_itself() {
    let code = |when_poked: &str| {
        format!(
            "defmodule Shard do
  use GenServer
  def start, do: PartitionSupervisor.start_link(child_spec: Shard, name: Shards)
  def start_link(_), do: GenServer.start_link(__MODULE__, [])
  def get(key), do: GenServer.call({{:via, PartitionSupervisor, {{Shards, key}}}}, :get, :infinity)
  def poke(key), do: GenServer.cast({{:via, PartitionSupervisor, {{Shards, key}}}}, {{:poke, key}})
  def handle_call(:get, _, state), do: {{:reply, state, state}}
  def handle_cast({{:poke, key}}, _), do: {{:noreply, {when_poked}}}
end
"
        )
    };
    let found = |when_poked| rules(&Project::new(&[("shard.ex", &code(when_poked))]), &[]);
    assert!(found("get(key)").contains(&"self-call".into()));
    assert_eq!(found("key"), NOTHING);
}
