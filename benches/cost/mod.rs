//! What a child process costs, as the system accounts for it.

use std::fmt;
use std::process::{Command, Stdio};

use anyhow::ensure;
use wait4::Wait4;

pub const RUNS: usize = 5;

pub struct Cost {
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

/// The median time and the highest peak of each. They run in turns, so that a slow spell of the
/// machine falls on all of them.
pub fn compare<const N: usize>(mut commands: [&mut Command; N]) -> anyhow::Result<[Cost; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..RUNS {
        for (command, own) in commands.iter_mut().zip(&mut runs) {
            own.push(measure(command)?);
        }
    }
    Ok(runs.map(overall))
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (seconds, megabytes) = (self.cpu_seconds, self.peak_bytes / 1_000_000);
        write!(
            out,
            "{seconds:.2} s of CPU time (median), {megabytes} MB at the peak"
        )
    }
}

pub fn measure(command: &mut Command) -> anyhow::Result<Cost> {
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
