//! What an edit costs, beside a cold scan: in a rescan with the cache, and in the language server.
//!
//!     cargo bench --bench editing -- /usr/lib/erlang/lib [FILE]
//!
//! It works on a copy. Every edit makes a text that no cache has seen.

pub mod cost;
#[path = "../tests/support/editor.rs"]
pub mod editor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::Parser;
use deadlock_analyzer::{Settings, discovery, read_text};
use serde_json::json;
use wait4::Wait4;

use editor::Editor;

const SERVERS: usize = 9;
/// After so many edits the typist pauses, and a whole scan runs to its end.
const BURST: usize = 50;

#[derive(Parser)]
struct Arguments {
    /// The sources to measure on, such as OTP's lib folder
    folder: PathBuf,
    /// The gen_server to edit, relative to the folder [default: several, spread over the tree]
    file: Option<PathBuf>,
    /// How many edits come before the server's memory is read
    #[arg(long, default_value_t = 100)]
    edits: usize,
    /// For a large tree: make one cold scan and one rescan, and let only the editor's last scan end
    #[arg(long)]
    quick: bool,
    /// Cargo passes this to every benchmark
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// A `gen_server` with a local name.
struct Server {
    file: String,
    name: String,
    text: String,
}

impl Server {
    fn read(root: &Path, file: &Path) -> Option<Self> {
        let text = read_text(&root.join(file)).ok()?;
        let (_, rest) = text.split_once("gen_server:start_link({local,")?;
        let name = rest.split_once('}')?.0.trim().to_owned();
        let is_constant =
            name.starts_with(|character: char| character == '?' || character.is_ascii_lowercase());
        let is_editable = text.contains("\nhandle_call(") && text.contains("\n-export(");
        let file = file.to_str()?.to_owned();
        (is_constant && is_editable).then_some(Self { file, name, text })
    }

    /// The text with one more API function, and the line of the clause that serves it.
    fn edited(&self, number: usize, calls_itself: bool) -> (String, usize) {
        let reply = match calls_itself {
            true => format!("gen_server:call(self(), {number})"),
            false => number.to_string(),
        };
        let clause = format!("\nhandle_call(probe, _, S) -> {{reply, {reply}, S}};");
        let text = (self
            .text
            .replacen("\n-export(", "\n-export([probe/0]).\n-export(", 1))
        .replacen("\nhandle_call(", &format!("{clause}\nhandle_call("), 1);
        let before = text.split(&clause).next().unwrap_or_default();
        let line = before.matches('\n').count() + 2;
        let api = format!("\nprobe() -> gen_server:call({}, probe).\n", self.name);
        (text + &api, line)
    }
}

struct Bench {
    root: PathBuf,
    cache: PathBuf,
    servers: Vec<Server>,
    edits: usize,
    is_quick: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments {
        folder,
        file,
        edits,
        quick,
        ..
    } = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join("sources");
    copy(&folder, &root).with_context(|| format!("cannot copy {}", folder.display()))?;
    let mut bench = Bench {
        servers: servers(
            &root,
            file.map(|path| {
                path.strip_prefix(&folder)
                    .map_or(path.clone(), Path::to_owned)
            }),
        )?,
        cache: scratch.path().join("cache"),
        root,
        edits: 0,
        is_quick: quick,
    };

    let [cold] = match quick {
        true => [cost::measure(bench.scan().arg("--no-cache"))?],
        false => cost::compare([bench.scan().arg("--no-cache")])?,
    };
    println!("cold scan: {cold}");
    let filling = cost::measure(&mut bench.scan())?.cpu_seconds;
    println!("scan that fills the cache: {filling:.2} s of CPU time");
    summarize("rescan, CPU time", bench.rescans()?, cold.cpu_seconds);

    let mut editor = Editor::start(bench.command(&["lsp"]), &bench.root, json!({}));
    for server in &bench.servers {
        editor.open(&server.file, &server.text);
    }
    editor.settle();
    summarize(
        "edit to diagnostics",
        bench.delays(&mut editor),
        cold.wall_seconds,
    );
    bench.type_on(&mut editor, edits);
    let megabytes = editor.exit().wait4()?.rusage.maxrss / 1_000_000;
    println!("language server: {megabytes} MB at the peak, after {edits} more edits");
    Ok(())
}

impl Bench {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
        command.current_dir(&self.root).args(arguments);
        command.arg("--cache-dir").arg(&self.cache);
        command
    }

    fn scan(&self) -> Command {
        self.command(&["--fail-on", "never", "--format", "sarif"])
    }

    fn edit(&mut self, server: usize, calls_itself: bool) -> (String, String, usize) {
        self.edits += 1;
        let server = &self.servers[server];
        let (text, line) = server.edited(self.edits, calls_itself);
        (server.file.clone(), text, line)
    }

    fn rescans(&mut self) -> anyhow::Result<Vec<f64>> {
        let mut times = Vec::new();
        let count = if self.is_quick { 1 } else { self.servers.len() };
        for server in 0..count {
            let (file, text, _) = self.edit(server, true);
            let path = self.root.join(&file);
            let original = fs::read(&path)?;
            fs::write(&path, text)?;
            let seconds = cost::measure(&mut self.scan())?.cpu_seconds;
            fs::write(&path, original)?;
            println!("  {file}: {seconds:.3} s");
            times.push(seconds);
        }
        Ok(times)
    }

    /// Adds a self-call to each server, and takes it away again.
    fn delays(&mut self, editor: &mut Editor) -> Vec<f64> {
        let mut times = Vec::new();
        for server in 0..self.servers.len() {
            for (calls_itself, verb) in [(true, "shown"), (false, "cleared")] {
                let (file, text, line) = self.edit(server, calls_itself);
                let finding = format!("self-call {file}:{line}");
                let is_right = |editor: &Editor| editor.shown().contains(&finding) == calls_itself;
                let start = Instant::now();
                editor.replace(&file, &text);
                editor.catch_up();
                editor.wait_until(|editor| is_right(editor) || !editor.is_busy);
                let seconds = start.elapsed().as_secs_f64();
                if !self.is_quick {
                    editor.settle();
                }
                if !is_right(editor) {
                    println!(
                        "  {file}: the self-call was not {verb} in the end, so it has no time"
                    );
                    break;
                }
                println!("  {file}: {verb} after {seconds:.3} s");
                times.push(seconds);
            }
        }
        editor.settle();
        times
    }

    /// Each edit waits for its first result, so that none is merely cancelled.
    fn type_on(&mut self, editor: &mut Editor, edits: usize) {
        for round in 0..edits {
            let (file, text, _) = self.edit(round / BURST % self.servers.len(), round % 2 == 0);
            let version = editor.replace(&file, &text);
            editor.wait_for_version(version);
            editor.history.clear();
            if (round + 1) % BURST == 0 {
                editor.settle();
            }
        }
    }
}

fn servers(root: &Path, named: Option<PathBuf>) -> anyhow::Result<Vec<Server>> {
    let files = match named {
        Some(file) => vec![file],
        None => discovery::sources(&[root.to_owned()], &Settings::default())?,
    };
    let read = |file: &PathBuf| Server::read(root, file.strip_prefix(root).unwrap_or(file));
    let all: Vec<_> = files.iter().filter_map(read).collect();
    ensure!(
        !all.is_empty(),
        "found no module with handle_call/3 that starts with gen_server:start_link({{local, NAME}}, ...)"
    );
    let step = all.len().div_ceil(SERVERS);
    Ok(all.into_iter().step_by(step).collect())
}

fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            copy(&from, &to)?;
        } else if from.is_file() {
            // Unlike `fs::copy`, this makes the copy of a read-only file writable.
            fs::write(to, fs::read(from)?)?;
        }
    }
    Ok(())
}

fn summarize(what: &str, mut seconds: Vec<f64>, cold: f64) {
    seconds.sort_by(f64::total_cmp);
    let share = |number: &f64| {
        format!(
            "{number:.3} s ({:.1}% of the cold scan)",
            100.0 * number / cold
        )
    };
    match (seconds.get(seconds.len() / 2), seconds.last()) {
        (Some(median), Some(worst)) => {
            println!("{what}: median {}, worst {}", share(median), share(worst));
        }
        _ => println!("{what}: nothing was measured"),
    }
}
