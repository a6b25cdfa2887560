//! Compares a whole scan of some folders with parsing the same files and nothing else.
//!
//!     cargo bench --bench scan -- /usr/lib/erlang/lib
//!
//! Each side runs as a child process, so that the system accounts for its CPU time and memory.

pub mod cost;

use std::env;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use deadlock_analyzer::{Settings, discovery};

use cost::RUNS;

#[derive(Parser)]
struct Arguments {
    /// The sources to measure on, such as OTP's lib folder. Each folder is a scan of its own
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Time one run of Dialyzer on the compiled modules under the folder too
    #[arg(long)]
    dialyzer: bool,
    /// Be the child process that only parses
    #[arg(long, hide = true)]
    parse_only: bool,
    /// Cargo passes this to every benchmark
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let (mut parse, mut scan) = (0.0, 0.0);
    for folder in &arguments.folders {
        let seconds = measure(folder, &arguments)?;
        (parse, scan) = (parse + seconds[0], scan + seconds[1]);
    }
    if arguments.folders.len() > 1 {
        println!(
            "together: {scan:.2} s against {parse:.2} s, ratio {:.2}",
            scan / parse
        );
    }
    Ok(())
}

/// The CPU seconds of parsing, and of the scan.
fn measure(folder: &PathBuf, arguments: &Arguments) -> anyhow::Result<[f64; 2]> {
    let files = discovery::sources(std::slice::from_ref(folder), &Settings::default())?;
    let with_ending = |endings: &[&str]| -> Vec<PathBuf> {
        let has_it = |file: &&PathBuf| {
            endings
                .iter()
                .any(|ending| file.extension() == Some(ending.as_ref()))
        };
        files.iter().filter(has_it).cloned().collect()
    };
    let (erlang, ada) = (with_ending(&["erl"]), with_ending(&["ads", "adb", "ada"]));
    let elixir = with_ending(&["ex"]);
    if arguments.parse_only {
        deadlock_elixir::parse_only(&elixir);
        deadlock_erlang::parse_only(&erlang);
        deadlock_ada::parse_only(&ada);
        return Ok([0.0; 2]);
    }

    let mut parser = Command::new(env::current_exe()?);
    parser.arg("--parse-only").arg(folder);
    let mut scanner = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
    scanner.args(["--no-cache", "--fail-on", "never", "--format", "sarif"]);
    scanner.arg(folder);
    let [parse, scan] = cost::compare([&mut parser, &mut scanner])?;

    let count = erlang.len() + elixir.len() + ada.len();
    println!("{}: {count} files, {RUNS} runs each", folder.display());
    println!("parse only: {parse}\nwhole scan: {scan}");
    println!("ratio: {:.2}", scan.cpu_seconds / parse.cpu_seconds);
    if arguments.dialyzer {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new("sh");
        // Status 2 only says that it has warnings.
        command.args([
            "-c",
            r#"dialyzer --build_plt --output_plt "$0" -r "$1" || [ $? = 2 ]"#,
        ]);
        command.arg(scratch.path().join("plt")).arg(folder);
        println!("Dialyzer: {}", cost::measure(&mut command)?);
    }
    Ok([parse.cpu_seconds, scan.cpu_seconds])
}
