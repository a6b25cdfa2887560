//! Compares `check` with SPIN on two systems that are written for both.
//!
//!     cargo bench --bench spin -- FOLDER
//!
//! The folder has `philosophers.adb`, `philosophers.pml` and `ring.pml`. It needs `spin` and `gcc`,
//! whose time for making the verifier is not counted.

pub mod cost;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Where the models are
    folder: PathBuf,
    /// Cargo passes this to every benchmark
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> anyhow::Result<()> {
    let folder = Arguments::parse().folder.canonicalize()?;
    let philosophers = folder.join("philosophers.adb");
    let ring = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/ring.erl");
    // With its default depth, pan does not see every state of the first.
    compare(
        &philosophers,
        &folder.join("philosophers.pml"),
        "-DN=12",
        "-m1000000",
    )?;
    compare(&ring, &folder.join("ring.pml"), "-DN=8", "-m10000")
}

fn compare(source: &Path, model: &Path, size: &str, depth: &str) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let command = |program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&folder);
        command
    };
    output(command("spin".as_ref(), &[size, "-a"]).arg(model))?;
    output(&mut command(
        "gcc".as_ref(),
        &["-O2", "-DSAFETY", "-o", "pan", "pan.c"],
    ))?;
    let mut pan = command(&folder.path().join("pan"), &[depth]);
    let ours = env!("CARGO_BIN_EXE_deadlock-scan");
    let mut check = command(ours.as_ref(), &["check", "--format", "json"]);
    check.arg(source);

    let log = output(&mut pan)?;
    ensure!(
        log.contains("errors: 0") && !log.contains("depth too small"),
        "{log}"
    );
    let stored = log
        .lines()
        .find_map(|line| line.strip_suffix(" states, stored"));
    let report: serde_json::Value = serde_json::from_str(&output(&mut check)?)?;
    let [theirs, ours] = cost::compare([&mut pan, &mut check])?;

    println!("{}, {} runs each", source.display(), cost::RUNS);
    println!(
        "pan: {theirs}, {} states",
        stored.context(log.clone())?.trim()
    );
    println!("check: {ours}, {} states", report["states"]);
    println!(
        "ratios: {:.2} of the time, {:.2} of the memory",
        ours.cpu_seconds / theirs.cpu_seconds,
        ours.peak_bytes as f64 / theirs.peak_bytes as f64
    );
    Ok(())
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} gave {output:?}");
    Ok(String::from_utf8(output.stdout)?)
}
