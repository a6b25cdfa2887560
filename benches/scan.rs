//! Compares a whole scan of a folder with parsing the same files and nothing else.
//!
//!     cargo bench --bench scan -- /usr/lib/erlang/lib
//!
//! Each side runs as a child process, so that the system accounts for its CPU time and memory.

mod cost;

use std::env;
use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use deadlock_analyzer::{Settings, discovery};

use cost::RUNS;

#[derive(Parser)]
struct Arguments {
    /// The sources to measure on, such as OTP's lib folder
    folder: PathBuf,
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
    let Arguments {
        folder,
        dialyzer,
        parse_only,
        ..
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
    let [parse, scan] = cost::compare([&mut parser, &mut scanner])?;

    println!("{} files, {RUNS} runs each", erlang.len() + ada.len());
    println!("parse only: {parse}\nwhole scan: {scan}");
    println!("ratio: {:.2}", scan.cpu_seconds / parse.cpu_seconds);
    if dialyzer {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new("sh");
        // Status 2 only says that it has warnings.
        command.args([
            "-c",
            r#"dialyzer --build_plt --output_plt "$0" -r "$1" || [ $? = 2 ]"#,
        ]);
        command.arg(scratch.path().join("plt")).arg(&folder);
        println!("Dialyzer: {}", cost::measure(&mut command)?);
    }
    Ok(())
}
