//! How the cost of a scan grows with generated projects.
//!
//!     cargo bench --bench scaling

pub mod cost;

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A server that calls the given ones, each for a request of its own.
fn server(own: usize, others: impl Iterator<Item = usize>) -> String {
    let clause = |other| {
        format!("handle_call({{ask, {other}}}, _, State) -> {{reply, s{other}:get(), State}};\n")
    };
    let clauses: String = others.map(clause).collect();
    format!(
        "-module(s{own}).
-behaviour(gen_server).
-export([start_link/0, get/0, put/1, ask/1, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({{local, ?MODULE}}, ?MODULE, [], []).
get() -> gen_server:call(?MODULE, get).
put(Value) -> gen_server:cast(?MODULE, {{put, Value}}).
ask(Whom) -> gen_server:call(?MODULE, {{ask, Whom}}).
init([]) -> {{ok, none}}.
{clauses}handle_call(get, _, State) -> {{reply, State, State}}.
handle_cast({{put, Value}}, _) -> {{noreply, Value}}.
"
    )
}

/// A package whose two tasks call each other.
fn calling_tasks(own: usize) -> String {
    format!(
        "package P{own} is pragma Elaborate_Body; end;
package body P{own} is
   task A is entry E; end;
   task B is entry E; end;
   task body A is begin B.E; accept E; end;
   task body B is begin A.E; accept E; end;
end;
"
    )
}

/// A package that takes its lock twice.
fn relocking(own: usize) -> String {
    format!(
        "package P{own} is procedure Run; end;
package body P{own} is
   protected L is entry Take; procedure Give; private Held : Boolean := False; end;
   protected body L is
      entry Take when not Held is begin Held := True; end;
      procedure Give is begin Held := False; end;
   end;
   procedure Inner is begin L.Take; L.Give; end;
   procedure Run is begin L.Take; Inner; L.Give; end;
end;
"
    )
}

/// The packages, and a main program that names them all.
fn program(packages: usize, text: fn(usize) -> String) -> anyhow::Result<(TempDir, Command)> {
    let withs = String::from_iter((0..packages).map(|index| format!("with P{index};\n")));
    let main = (
        "main.adb".into(),
        withs + "procedure Main is begin null; end;\n",
    );
    scan_of(
        (0..packages)
            .map(|index| (format!("p{index}.ada"), text(index)))
            .chain([main]),
    )
}

fn project(servers: usize, text: impl Fn(usize) -> String) -> anyhow::Result<(TempDir, Command)> {
    scan_of((0..servers).map(|index| (format!("s{index}.erl"), text(index))))
}

fn scan_of(files: impl Iterator<Item = (String, String)>) -> anyhow::Result<(TempDir, Command)> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        fs::write(folder.path().join(name), text)?;
    }
    let mut scan = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
    scan.args(["--no-cache", "--fail-on", "never"])
        .current_dir(&folder);
    Ok((folder, scan))
}

/// Each server calls two earlier ones, and one in a hundred is called back.
fn layered(own: usize) -> String {
    let earlier = [1, 7]
        .into_iter()
        .filter_map(|distance| own.checked_sub(distance));
    server(own, earlier.chain((own % 100 == 50).then_some(own + 1)))
}

/// Server i calls i-1, i/2 and i/3, so that each reaches all earlier ones by many short ways.
fn dense(own: usize) -> String {
    let earlier = BTreeSet::from([own.saturating_sub(1), own / 2, own / 3]);
    let earlier = earlier.into_iter().filter(|other| *other != own);
    server(own, earlier.chain((own % 100 == 50).then_some(own + 1)))
}

fn paired(own: usize) -> String {
    server(own, std::iter::once(own ^ 1))
}

/// One supervisor, whose children each call the one before.
fn supervised(children: usize) -> anyhow::Result<(TempDir, Command)> {
    let spec = |child| format!("#{{id => s{child}, start => {{s{child}, start_link, []}}}}");
    let specs = Vec::from_iter((0..children).map(spec)).join(", ");
    let supervisor = format!(
        "-module(sup).
-behaviour(supervisor).
-export([start_link/0, init/1]).
start_link() -> supervisor:start_link(sup, []).
init([]) -> {{ok, {{#{{}}, [{specs}]}}}}.
"
    );
    let file = |child: usize| {
        (
            format!("s{child}.erl"),
            server(child, child.checked_sub(1).into_iter()),
        )
    };
    scan_of(
        (0..children)
            .map(file)
            .chain([("sup.erl".into(), supervisor)]),
    )
}

fn report(name: &str, scan: &mut Command, cost: &cost::Cost) -> anyhow::Result<()> {
    let output = scan.stdout(Stdio::piped()).output()?;
    print!("{name}: {cost}\n    {}", String::from_utf8(output.stderr)?);
    Ok(())
}

/// `large` has ten times the `size` of `small`.
fn growth(name: &str, size: usize, small: &mut Command, large: &mut Command) -> anyhow::Result<()> {
    let costs = cost::compare([&mut *small, &mut *large])?;
    report(&format!("{size} {name}"), small, &costs[0])?;
    report(&format!("{} {name}", 10 * size), large, &costs[1])?;
    println!(
        "ten times the input: {:.1} times the time, {:.1} times the memory",
        costs[1].cpu_seconds / costs[0].cpu_seconds,
        costs[1].peak_bytes as f64 / costs[0].peak_bytes as f64
    );
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let texts: [fn(usize) -> String; 2] = [calling_tasks, relocking];
    for (name, text) in ["packages with tasks", "packages with locks"]
        .into_iter()
        .zip(texts)
    {
        let (mut small, mut large) = (program(100, text)?, program(1_000, text)?);
        growth(name, 100, &mut small.1, &mut large.1)?;
    }
    let texts: [fn(usize) -> String; 3] = [layered, dense, paired];
    for (name, text) in ["layered", "dense", "paired"].into_iter().zip(texts) {
        let (mut small, mut large) = (project(1_000, text)?, project(10_000, text)?);
        growth(
            &format!("{name} servers"),
            1_000,
            &mut small.1,
            &mut large.1,
        )?;
    }
    let (mut small, mut large) = (supervised(15)?, supervised(150)?);
    growth("children of one supervisor", 15, &mut small.1, &mut large.1)?;
    let mut clique = project(30, |number| {
        server(number, (0..30).filter(|other| *other != number))
    })?;
    let [cost] = cost::compare([&mut clique.1])?;
    report("30 servers that all call each other", &mut clique.1, &cost)
}
