//! Compares `check` with GenMC on protocols for mutual exclusion.
//!
//!     cargo bench --bench protocols
//!
//! Where `genmc` is not installed or gives no verdict, its time is taken to be the recorded one.

pub mod cost;

use std::path::Path;
use std::process::{Command, Stdio};

const PROTOCOLS: [&str; 5] = ["bakery", "burns", "peterson", "lamport", "szymanski"];
/// What GenMC 0.10.1 takes to refute unfenced bakery or Burns with 8 threads.
const RECORDED_SECONDS: f64 = 0.1;
/// Its exit status for an error in the program.
const GENMC_ERROR: i32 = 42;
const GENMC_PATIENCE: &str = "20";

fn main() -> anyhow::Result<()> {
    for name in PROTOCOLS {
        for (threads, unfenced) in [(8, 8), (4, 1)] {
            let (mut ours, mut genmc) = commands(name, threads, unfenced);
            let trial = genmc.stdout(Stdio::null()).stderr(Stdio::null()).status();
            let (ours, baseline, source) = match trial.map(|exit_status| exit_status.code()) {
                Ok(Some(GENMC_ERROR)) => {
                    let [ours, theirs] =
                        cost::compare_ending([(&mut ours, 1), (&mut genmc, GENMC_ERROR)])?;
                    (ours, theirs.cpu_seconds, "GenMC's")
                }
                _ => {
                    let [ours] = cost::compare_ending([(&mut ours, 1)])?;
                    (ours, RECORDED_SECONDS, "GenMC's recorded")
                }
            };
            let ratio = ours.cpu_seconds / baseline;
            println!(
                "{name}, {unfenced} of {threads} unfenced: {ours}; {ratio:.2} of {source} {baseline:.3} s"
            );
        }
    }
    for name in &PROTOCOLS[..3] {
        let cost = cost::measure(&mut commands(name, 4, 0).0)?;
        println!("{name}, 4 fenced: safe in {cost}");
    }
    Ok(())
}

fn commands(name: &str, threads: u32, unfenced: u32) -> (Command, Command) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("corpus/protocols/{name}.c"));
    let defines = [format!("-DN={threads}"), format!("-DUNF={unfenced}")];
    let mut ours = Command::new(env!("CARGO_BIN_EXE_deadlock-scan"));
    ours.arg("check").args(&defines).arg(&source);
    let mut genmc = Command::new("timeout");
    genmc.args([
        GENMC_PATIENCE,
        "genmc",
        "--rc11",
        "--disable-estimation",
        "--",
    ]);
    genmc.args(&defines).arg(&source);
    (ours, genmc)
}
