//! What is scanned, and with which configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_analyzer::{Baseline, Error, Settings, Workspace};

const USUAL_BASELINE: &str = "deadlock-baseline.json";

pub struct Project {
    /// The file that the command line names.
    config: Option<PathBuf>,
    baseline_file: Option<PathBuf>,
    /// The latest that could be read.
    pub baseline: Option<Baseline>,
    paths: Vec<PathBuf>,
    /// From the latest configuration that could be read.
    pub settings: Settings,
    pub mistake: Option<Mistake>,
    pub workspace: Arc<Workspace>,
}

/// What is wrong with a line of the configuration.
pub struct Mistake {
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
}

impl Project {
    pub fn new(
        config: Option<PathBuf>,
        baseline_file: Option<PathBuf>,
        cache_dir: PathBuf,
    ) -> Self {
        let settings = Settings {
            cache_dir: Some(cache_dir),
            ..Settings::default()
        };
        Self {
            config,
            baseline_file,
            baseline: None,
            paths: Vec::new(),
            workspace: Arc::new(Workspace::new(Vec::new(), settings.clone())),
            settings,
            mistake: None,
        }
    }

    /// Reads the configuration and the baseline again. An error leaves the earlier one in force.
    pub fn load(&mut self, paths: Vec<PathBuf>) -> Result<(), Error> {
        let loaded = match &self.config {
            Some(file) => Settings::load(file),
            None => Settings::discover(Path::new(".")),
        };
        self.mistake = None;
        let mut settings = loaded.as_ref().unwrap_or(&self.settings).clone();
        settings.cache_dir = self.settings.cache_dir.clone();
        if (&paths, &settings) != (&self.paths, &self.settings) {
            self.workspace = Arc::new(Workspace::new(paths.clone(), settings.clone()));
            (self.paths, self.settings) = (paths, settings);
        }
        let baseline = self.read_baseline();
        let loaded = loaded.and(baseline);
        if let Err(
            Error::Configuration {
                path,
                line,
                message,
            }
            | Error::Baseline {
                path,
                line,
                message,
            },
        ) = &loaded
        {
            self.mistake = Some(Mistake {
                path: path.clone(),
                line: *line,
                message: message.clone(),
            });
        }
        loaded
    }

    fn baseline_path(&self) -> PathBuf {
        let file = self
            .baseline_file
            .as_deref()
            .unwrap_or(Path::new(USUAL_BASELINE));
        super::paths::real(Path::new(".")).join(file)
    }

    fn read_baseline(&mut self) -> Result<(), Error> {
        let path = self.baseline_path();
        let is_wanted = self.baseline_file.is_some() || path.exists();
        self.baseline = is_wanted.then(|| Baseline::read(&path)).transpose()?;
        Ok(())
    }

    /// Every file that is the configuration or the baseline, or would be if it were made.
    pub fn configurations(&self) -> Vec<PathBuf> {
        let here = super::paths::real(Path::new("."));
        let mut files = match &self.config {
            Some(file) => vec![file.clone()],
            None => here
                .ancestors()
                .map(|path| path.join(Settings::FILE_NAME))
                .collect(),
        };
        files.push(super::paths::real(&self.baseline_path()));
        files
    }
}
