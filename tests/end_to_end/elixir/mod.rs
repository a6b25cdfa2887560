//! Elixir, alone and mixed with Erlang. The corpus has its defects.

mod bad_input;
mod commands;
mod implicit_calls;
mod macros;
mod projects;
mod semantics;

use crate::support::project::{Project, assert_contains};

const NOTHING: [&str; 0] = [];

/// It answers `ping/0`, and runs the code on line 8 when it is poked.
fn server(name: &str, when_poked: &str) -> String {
    format!(
        "defmodule {name} do
  use GenServer
  def start_link(_), do: GenServer.start_link(__MODULE__, [], name: __MODULE__)
  def ping, do: GenServer.call(__MODULE__, :ping, :infinity)
  def poke, do: GenServer.cast(__MODULE__, :poke)
  def init(_), do: {{:ok, nil}}
  def handle_call(:ping, _from, state), do: {{:reply, :pong, state}}
  def handle_cast(:poke, state), do: ({when_poked}; {{:noreply, state}})
end
"
    )
}

fn rules(project: &Project, arguments: &[&str]) -> Vec<String> {
    let results = project.results(arguments).into_iter();
    results.map(|reported| reported.rule).collect()
}

/// Two servers that call each other.
fn shop() -> Project {
    Project::new(&[
        ("lib/cart.ex", &server("Shop.Cart", "Shop.Stock.ping()")),
        ("lib/stock.ex", &server("Shop.Stock", "Shop.Cart.ping()")),
    ])
}

fn gaps(project: &Project) -> String {
    project.run(&["--list-gaps"]).stderr
}
