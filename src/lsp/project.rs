//! What is scanned, and with which configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_analyzer::{Error, Settings, Workspace};

pub struct Project {
    /// The file that the command line names.
    config: Option<PathBuf>,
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
    pub fn new(config: Option<PathBuf>, cache_dir: PathBuf) -> Self {
        let mut settings = Settings::default();
        settings.cache_dir = Some(cache_dir);
        Self {
            config,
            paths: Vec::new(),
            workspace: Arc::new(Workspace::new(Vec::new(), settings.clone())),
            settings,
            mistake: None,
        }
    }

    /// Reads the configuration again. An error leaves the earlier one in force.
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
        if let Err(Error::Configuration {
            path,
            line,
            message,
        }) = &loaded
        {
            self.mistake = Some(Mistake {
                path: path.clone(),
                line: *line,
                message: message.clone(),
            });
        }
        loaded.map(drop)
    }

    /// Every file that is the configuration, or would be if it were made.
    pub fn configurations(&self) -> Vec<PathBuf> {
        if let Some(file) = &self.config {
            return vec![file.clone()];
        }
        let here = super::paths::real(Path::new("."));
        let folders = here.ancestors();
        folders.map(|own| own.join(Settings::FILE_NAME)).collect()
    }
}
