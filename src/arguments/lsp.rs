//! The options of the language server.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::cache_dir;
use crate::lsp::Options;

#[derive(Args)]
pub struct Lsp {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
    /// The configuration [default: the nearest deadlock-scan.toml, from the workspace upwards]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show only the findings that this file does not have [default: deadlock-baseline.json in the workspace, if it is there]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Keep results only in a temporary folder
    #[arg(long)]
    no_cache: bool,
    /// Where scans keep their results [default: deadlock-scan in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "DEADLOCK_SCAN_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// How long typing must pause before the whole workspace is scanned
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 300)]
    scan_delay: u64,
}

impl Lsp {
    pub fn options(&self) -> Options {
        Options {
            config: self.config.clone(),
            baseline: self.baseline.clone(),
            cache_dir: cache_dir(self.cache_dir.clone()).filter(|_| !self.no_cache),
            scan_delay: Duration::from_millis(self.scan_delay),
        }
    }
}
