//! Compares a whole scan of a folder with parsing the same files and nothing else.
//!
//!     cargo bench --bench scan -- /usr/lib/erlang/lib
//!
//! Each side runs as a child process, so that the system accounts for its CPU time and memory.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::ensure;
use clap::Parser;
use deadlock_analyzer::{Settings, discovery};
use wait4::Wait4;

const RUNS: usize = 5;

#[derive(Parser)]
struct Arguments {
    /// The sources to measure on, such as OTP's lib folder
    folder: PathBuf,
    /// Be the child process that only parses
    #[arg(long, hide = true)]
    parse_only: bool,
    /// Cargo passes this to every benchmark
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

struct Cost {
    cpu_seconds: f64,
    peak_bytes: u64,
}

fn main() -> anyhow::Result<()> {
    let Arguments {
        folder, parse_only, ..
    } = Arguments::parse();
    let files = discovery::sources(std::slice::from_ref(&folder), &Settings::default())?;
    let with_ending = |endings: &[&str]| -> Vec<PathBuf> {
        let has_it = |file: &&PathBuf| {
            endings
                .iter()
                .any(|own| file.extension() == Some(own.as_ref()))
        };
        files.iter().filter(has_it).cloned().collect()
    };
    let (erlang, ada) = (with_ending(&["erl"]), with_ending(&["ads", "adb", "ada"]));
    if parse_only {
        deadlock_erlang::parse_only(&erlang);
        deadlock_ada::parse_only(&ada);
        return Ok(());
    }

    let mut parser = Command::new(env::current_exe()?);
    parser.arg("--parse-only").arg(&folder);
    let mut scanner = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
    scanner.args(["--no-cache", "--fail-on", "never", "--format", "sarif"]);
    scanner.arg(&folder);
    // In turns, so that a slow spell of the machine falls on both sides.
    let (mut parses, mut scans) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        parses.push(measure(&mut parser)?);
        scans.push(measure(&mut scanner)?);
    }
    let (parse, scan) = (overall(parses), overall(scans));

    println!("{} files, {RUNS} runs each", erlang.len() + ada.len());
    for (name, cost) in [("parse only", &parse), ("whole scan", &scan)] {
        let (seconds, megabytes) = (cost.cpu_seconds, cost.peak_bytes / 1_000_000);
        println!("{name}: {seconds:.2} s of CPU time (median), {megabytes} MB at the peak");
    }
    println!("ratio: {:.2}", scan.cpu_seconds / parse.cpu_seconds);
    Ok(())
}

fn measure(command: &mut Command) -> anyhow::Result<Cost> {
    let run = command.stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(
        run.status.success(),
        "{command:?} ended with {}",
        run.status
    );
    Ok(Cost {
        cpu_seconds: (run.rusage.utime + run.rusage.stime).as_secs_f64(),
        peak_bytes: run.rusage.maxrss,
    })
}

fn overall(mut runs: Vec<Cost>) -> Cost {
    runs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
    Cost {
        cpu_seconds: runs[runs.len() / 2].cpu_seconds,
        peak_bytes: runs.iter().map(|run| run.peak_bytes).fold(0, u64::max),
    }
}
