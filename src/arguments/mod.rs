//! The command line, and how it overrides the configuration file.

mod check;
mod help;
mod lsp;
mod survey;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use deadlock_analyzer::{Error, Level, MemoryModel, Settings};

use crate::files;
pub use check::{Check, CheckFormat};
pub use help::{Completions, Explain};
pub use lsp::Lsp;
pub use survey::{Graph, Reproduce, Subject, Timeouts, TimeoutsFormat};

const EXIT_STATUS: &str = "\
Exit status:
  0  nothing was found at or above --fail-on
  1  there are findings, or a claim is violated
  2  could not run
  3  nothing was found, but a bound was hit or code was not understood (check only)";

/// Finds deadlocks in Erlang, Elixir, Ada and C source code, without running it.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub scan: Scan,
}

#[derive(Subcommand)]
pub enum Command {
    /// Explore the schedules of a whole program from its entry function, and say whether it is safe
    #[command(after_help = EXIT_STATUS)]
    Check(Box<Check>),
    /// Write the script that completes this command in a shell
    Completions(Completions),
    /// Say what a rule finds and why that hurts, with an example and its repair
    Explain(Explain),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(Lsp),
    /// Draw who waits on whom with the cycles marked, or the synch graph of one finding
    Graph(Box<Graph>),
    /// Write an EUnit test that forces the schedule of a finding, and fails until that is repaired
    Reproduce(Box<Reproduce>),
    /// Verify some code by itself, and write a summary that other scans can take with --with
    #[command(after_help = EXIT_STATUS)]
    Summarize(Box<Summarize>),
    /// Say which timeouts guard no cycle, and the fewest waits that need one
    Timeouts(Box<Timeouts>),
    /// Turn a C program under Release-Acquire into one for any checker of sequential consistency
    Translate(Translate),
}

#[derive(Args)]
pub struct Translate {
    /// The C program
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// How many reads in one run may change a thread's view
    #[arg(long, value_name = "K", default_value_t = 2)]
    pub view_bound: u16,
    /// Write the program to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
}

#[derive(Args)]
pub struct Scan {
    /// The files and folders to scan [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the code of this summary too, and report what touches the paths. With no path, report
    /// all that the summaries have together
    #[arg(long = "with", value_name = "SUMMARY")]
    summaries: Vec<PathBuf>,
    /// How to write the results
    #[arg(long, value_enum, default_value_t = ScanFormat::Text)]
    pub format: ScanFormat,
    /// The lowest level of result that makes the exit status 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = FailOn::Warning)]
    pub fail_on: FailOn,
    /// Report only the findings that this file does not have
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Report only the findings that the merge base with this Git revision does not have
    #[arg(long, value_name = "REV", conflicts_with = "write_baseline")]
    pub since: Option<String>,
    /// Accept all findings, and write them to this file for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
    /// List the suspected deadlocks that were not reported, with the reasons
    #[arg(long)]
    pub list_dismissed: bool,
    /// List the verdict on each module, and what was reused for it
    #[arg(long)]
    pub list_modules: bool,
    /// Print how much was analyzed
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub common: Common,
    /// How many outside clients call the code at the same time
    #[arg(long, value_name = "N", help_heading = "Search")]
    clients: Option<NonZeroUsize>,
    /// How many calls each client makes
    #[arg(long, value_name = "N", help_heading = "Search")]
    calls: Option<NonZeroUsize>,
    /// Search even the suspected deadlocks that a quick test rules out
    #[arg(long, help_heading = "Search")]
    no_pruning: bool,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.required(true).help("Write the summary to this file")))]
pub struct Summarize {
    #[command(flatten)]
    pub scan: Scan,
}

#[derive(Args)]
pub struct Common {
    /// Write the results to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// List the code that was not understood
    #[arg(long)]
    pub list_gaps: bool,
    /// The configuration [default: the nearest deadlock-scan.toml, from here upwards]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Where scans keep their results [default: deadlock-scan in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "DEADLOCK_SCAN_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR", help_heading = "Source")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Source")]
    defines: Vec<String>,
    /// Read test folders too, and define TEST
    #[arg(long, help_heading = "Source")]
    tests: bool,
    /// Use the options of these profiles of rebar.config, as `rebar3 as` does
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Source"
    )]
    rebar_profile: Vec<String>,
    /// Read the C files in folders too, each as a program of its own
    #[arg(long, help_heading = "Source")]
    include_c: bool,
    /// How shared variables behave [default: c11 for C programs, ra for litmus tests, otherwise sc]
    #[arg(long, value_enum, value_name = "MODEL", help_heading = "Search")]
    memory_model: Option<Model>,
    /// Assume this release of OTP, from 25 to 29 [default: any of them]
    #[arg(long, value_name = "N", value_parser = otp_release, help_heading = "Source")]
    otp_release: Option<u32>,
    /// How many states one search may visit [default: by the size of its code; for check 1000000]
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_states: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    /// Sequential consistency
    Sc,
    /// Release-Acquire
    Ra,
    /// The memory orders of C11 as they are written (RC11), with data races
    C11,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ScanFormat {
    Text,
    Sarif,
    Json,
    Github,
    Gitlab,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    pub fn includes(self, level: Level) -> bool {
        match self {
            Self::Error => level >= Level::Error,
            Self::Warning => level >= Level::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

impl Scan {
    /// Fails if an output would take the place of an input, or of the other output.
    pub fn protect(&self) -> anyhow::Result<()> {
        let inputs = || {
            self.paths
                .iter()
                .chain(&self.summaries)
                .chain(&self.baseline)
        };
        self.common.protect(inputs().chain(&self.write_baseline))?;
        files::protect(
            self.write_baseline.as_deref(),
            inputs().chain(&self.common.config),
        )
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        or_here(&self.paths, &self.summaries)
    }

    pub fn settings(&self) -> Result<Settings, Error> {
        let mut settings = self.common.settings()?;
        settings.clients = self.clients.map(NonZeroUsize::get).or(settings.clients);
        settings.calls = self.calls.map(NonZeroUsize::get).or(settings.calls);
        settings.summaries = self.summaries.clone();
        settings.lists_modules = self.list_modules;
        settings.pruning = !self.no_pruning;
        Ok(settings)
    }
}

impl Translate {
    pub fn settings(&self) -> Result<Settings, Error> {
        let mut settings = Settings::discover(Path::new("."))?;
        add_preprocessing(&mut settings, &self.include_dirs, &self.defines);
        Ok(settings)
    }
}

fn or_here(paths: &[PathBuf], summaries: &[PathBuf]) -> Vec<PathBuf> {
    match paths.is_empty() && summaries.is_empty() {
        true => vec![".".into()],
        false => paths.to_vec(),
    }
}

fn add_preprocessing(settings: &mut Settings, include_dirs: &[PathBuf], defines: &[String]) {
    // The first folder that has a header wins, so the command line's come first.
    settings.include_dirs = [include_dirs, &settings.include_dirs].concat();
    for definition in defines {
        settings.define(definition);
    }
}

impl Common {
    /// Fails if the output would take the place of source code or of one of these files.
    pub fn protect<'p>(
        &'p self,
        used: impl IntoIterator<Item = &'p PathBuf>,
    ) -> anyhow::Result<()> {
        files::protect(self.output.as_deref(), used.into_iter().chain(&self.config))
    }

    fn settings(&self) -> Result<Settings, Error> {
        let mut settings = match &self.config {
            Some(file) => Settings::load(file)?,
            None => Settings::discover(Path::new("."))?,
        };
        add_preprocessing(&mut settings, &self.include_dirs, &self.defines);
        settings.with_c |= self.include_c;
        settings.memory_model = self.memory_model.map(|model| match model {
            Model::Sc => MemoryModel::SequentialConsistency,
            Model::Ra => MemoryModel::ReleaseAcquire,
            Model::C11 => MemoryModel::C11,
        });
        settings.with_tests |= self.tests;
        settings.rebar_profiles = self.rebar_profile.clone();
        settings.otp_release = self.otp_release.or(settings.otp_release);
        let max_states = self.max_states.map(NonZeroUsize::get);
        settings.max_states = max_states.or(settings.max_states);
        settings.cache_dir = cache_dir(self.cache_dir.clone()).filter(|_| !self.no_cache);
        settings.jobs = self.jobs.map(NonZeroUsize::get);
        Ok(settings)
    }
}

fn cache_dir(named: Option<PathBuf>) -> Option<PathBuf> {
    named.or_else(|| Some(dirs::cache_dir()?.join(env!("CARGO_PKG_NAME"))))
}

fn otp_release(text: &str) -> Result<u32, String> {
    let (oldest, newest) = Settings::OTP_RELEASES.into_inner();
    text.parse()
        .ok()
        .filter(|release| Settings::OTP_RELEASES.contains(release))
        .ok_or_else(|| format!("expected a release from {oldest} to {newest}"))
}
