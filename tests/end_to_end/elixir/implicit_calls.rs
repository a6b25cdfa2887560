//! The code that Elixir runs although no call of it is written.

use super::semantics::verdict;
use super::*;

/// A struct whose callbacks and implementations all run this code.
fn point(code: &str) -> String {
    format!(
        "defmodule Point do
  defstruct [:x]
  def go, do: {code}
  def fetch(_, _), do: {{:ok, {code}}}
  def get_and_update(point, _, _), do: {{{code}, point}}
  def pop(point, _), do: {{{code}, point}}
  defimpl String.Chars do
    def to_string(_), do: ({code}; \"point\")
  end
  defimpl Inspect do
    def inspect(_, _), do: ({code}; \"point\")
  end
  defimpl Collectable do
    def into(point), do: {{point, fn point, _ -> {code}; point end}}
  end
end
"
    )
}

const USES: [&str; 14] = [
    "module = Point; {module.go}",
    "options = %{module: Point}; _ = options.module.go",
    "\"at #{%Point{}}\"",
    "to_string(%Point{})",
    "IO.puts(%Point{})",
    "Enum.join([%Point{}])",
    "%Point{}[:x]",
    "get_in(%{a: %Point{}}, [:a, :x])",
    "put_in(%Point{}, [:x], 1)",
    "pop_in(%Point{}, [:x])",
    "inspect({:at, [%Point{}]})",
    "IO.inspect(%Point{})",
    "Enum.into([1], %Point{})",
    "for x <- [1], into: %Point{}, do: x",
];

const NO_USES: &str =
    "{%Point{}.x, %{go: 1}.go, get_in(%Point{}, [Access.key(:x)]), \"at #{%{x: 1}[:x]}\",
    Enum.into([a: 1], %{}), struct(%Point{}, x: 1), IO.inspect([1])}";

#[test]
fn a_scan_follows_them() {
    let found = |code| {
        let files = [
            ("a.ex", &*server("A", code)),
            ("point.ex", &point("A.ping()")),
        ];
        rules(&Project::new(&files), &[])
    };
    for code in USES {
        assert_eq!(found(code), ["self-call"], "{code}");
    }
    assert_eq!(found(NO_USES), NOTHING);
}

#[test]
fn check_runs_them() {
    let hanging = point("Main.hang()");
    for code in USES {
        assert_eq!(verdict(&hanging, code), "hang", "{code}");
    }
    assert_eq!(verdict(&hanging, NO_USES), "safe");
    let returning =
        "module = Point; {1, 1, \"point\"} = {module.go, %Point{}[:x], \"#{%Point{}}\"}";
    assert_eq!(verdict(&point("1"), returning), "safe");
}

#[test]
fn they_run_before_the_operands_after_them() {
    let sending = point("send(self(), :never)");
    for operand in ["module.go", "\"#{%Point{}}\""] {
        let body = |pair| format!("module = Point; {pair}");
        let [early, late] = [
            format!("{{{operand}, hang()}}"),
            format!("{{hang(), {operand}}}"),
        ];
        assert_eq!(verdict(&sending, &body(early)), "safe", "{operand}");
        assert_eq!(verdict(&sending, &body(late)), "hang", "{operand}");
    }
}

#[test]
fn a_program_is_not_safe_where_one_is_left_out() {
    for body in [
        "get_in(%{}, [fn _, _, _ -> hang() end])",
        "\"at #{%Other{}}\"",
        "%Other{}[:x]",
        "Enum.into([1], %Other{})",
        "module = Other; {module.go}",
    ] {
        assert_eq!(verdict("", body), "incomplete", "{body}");
    }
}

#[test]
fn a_name_that_is_never_a_key_is_a_call_of_an_unknown_module() {
    let listed = |definition: &str| {
        let other = format!("defmodule Other do\n  def go, do: A.ping()\n  {definition}\nend\n");
        let user = server("A", "_ = Application.get_env(:a, :adapter).go");
        gaps(&Project::new(&[("a.ex", &user), ("other.ex", &other)]))
    };
    assert_contains(&listed(""), "a.ex:8: unknown target");
    assert!(!listed("def new, do: %{go: true}").contains("a.ex:8"));
}

#[test]
fn an_implementation_that_waits_and_is_not_followed_is_a_gap() {
    let listed = |protocol: &str, code: &str| {
        let text = format!("defimpl {protocol} do\n  def run(_), do: {code}\nend\n");
        gaps(&Project::new(&[
            ("a.ex", &server("A", ":ok")),
            ("b.ex", &text),
        ]))
    };
    for protocol in [
        "Enumerable, for: Rows",
        "Jason.Encoder, for: Rows",
        "String.Chars, for: PID",
    ] {
        assert_contains(
            &listed(protocol, "A.ping()"),
            "b.ex:2: not understood: This implementation of",
        );
        assert!(
            !listed(protocol, "Enum.count([1])").contains("b.ex"),
            "{protocol}"
        );
    }
}

#[test]
fn an_unknown_value_is_not_taken_for_a_module_or_a_struct() {
    let code = "_ = {state.go, \"#{state}\", %{go: 1}}";
    let stateless = server("A", code).replace("{:ok, nil}", "Other.state()");
    let project = Project::new(&[("a.ex", &stateless), ("point.ex", &point("A.ping()"))]);
    assert_eq!(rules(&project, &[]), NOTHING);
}

#[test]
fn a_function_that_reads_the_key_of_its_name_is_not_suspected_of_recursion() {
    let text = "defmodule Score do
  def start_link, do: Agent.start_link(fn -> %{best: 0} end, name: __MODULE__)
  def best, do: Agent.get(__MODULE__, & &1.best)
end
";
    let run = Project::new(&[("score.ex", text)]).run(&[]);
    assert_contains(&run.stderr, "1 refuted, 0 not found within bounds");
}

#[test]
fn a_callback_of_the_library_that_waits_is_a_gap_and_rules_out_no_cycle() {
    for (definition, code) in [
        (
            "def compare(_, _), do: CALL",
            "List.keysort([{1}, {2}], 0, B)",
        ),
        ("def __struct__, do: CALL", "struct(B)"),
        (
            "defexception [:a]\n  def message(_), do: CALL",
            "Exception.message(%B{})",
        ),
    ] {
        let judged = |call| {
            let module = format!(
                "defmodule B do\n  def ask, do: GenServer.call(A, :ping)\n  {}\nend\n",
                definition.replace("CALL", call)
            );
            let project = Project::new(&[("a.ex", &*server("A", code)), ("b.ex", &module)]);
            let run = project.run(&["timeouts", "--format", "json", "--list-gaps"]);
            (
                run.stderr.contains("are not followed"),
                run.stdout.contains("no-cycle"),
            )
        };
        assert_eq!(judged("A.ping()"), (true, false), "{code}");
        assert_eq!(judged(":lt"), (false, true), "{code}");
    }
}

#[test]
fn a_fun_in_the_options_of_inspect_is_a_gap() {
    let gaps = |code| {
        Project::new(&[("a.ex", &*server("A", code))])
            .run(&["--list-gaps"])
            .stderr
    };
    assert!(gaps("inspect(1, inspect_fun: fn _, _ -> A.ping() end)").contains("is not run"));
    assert!(!gaps("inspect(fn -> A.ping() end, limit: 1)").contains("is not run"));
}

#[test]
fn a_task_knows_who_has_started_it() {
    for key in ["$callers", "$ancestors"] {
        let code = format!(
            "Task.await(Task.async(fn -> GenServer.call(hd(Process.get(:\"{key}\")), :ping) end))"
        );
        let project = Project::new(&[("a.ex", &*server("A", &code))]);
        assert_eq!(rules(&project, &[]), ["timeout-deadlock"], "{key}");
    }
}
