//! What a child process costs, as the system accounts for it.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::ensure;
use wait4::Wait4;

pub const RUNS: usize = 5;

pub struct Cost {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_bytes: u64,
}

/// The median time and the highest peak of each. They run in turns, so that a slow spell of the
/// machine falls on all of them.
pub fn compare<const N: usize>(commands: [&mut Command; N]) -> anyhow::Result<[Cost; N]> {
    compare_ending(commands.map(|command| (command, 0)))
}

/// The same for commands that each end with this status.
pub fn compare_ending<const N: usize>(
    mut commands: [(&mut Command, i32); N],
) -> anyhow::Result<[Cost; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..RUNS {
        for ((command, status), list) in commands.iter_mut().zip(&mut runs) {
            list.push(measure_ending(command, *status)?);
        }
    }
    Ok(runs.map(overall))
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:.3} s of CPU time, {:.3} s on the clock, {} MB at the peak",
            self.cpu_seconds,
            self.wall_seconds,
            self.peak_bytes / 1_000_000
        )
    }
}

pub fn measure(command: &mut Command) -> anyhow::Result<Cost> {
    measure_ending(command, 0)
}

fn measure_ending(command: &mut Command, status: i32) -> anyhow::Result<Cost> {
    let start = Instant::now();
    let run = command.stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(
        run.status.code() == Some(status),
        "{command:?} ended with {}",
        run.status
    );
    Ok(Cost {
        cpu_seconds: (run.rusage.utime + run.rusage.stime).as_secs_f64(),
        wall_seconds: start.elapsed().as_secs_f64(),
        peak_bytes: run.rusage.maxrss,
    })
}

fn overall(runs: Vec<Cost>) -> Cost {
    let median = |seconds: fn(&Cost) -> f64| {
        let mut all = Vec::from_iter(runs.iter().map(seconds));
        all.sort_by(f64::total_cmp);
        all[all.len() / 2]
    };
    Cost {
        cpu_seconds: median(|run| run.cpu_seconds),
        wall_seconds: median(|run| run.wall_seconds),
        peak_bytes: runs.iter().map(|run| run.peak_bytes).fold(0, u64::max),
    }
}
