//! What the targets share. A target fails by a panic; an error that is returned is a good outcome.

use std::path::Path;

use deadlock_analyzer::Settings;
use deadlock_model::Texts;

/// One file that exists only in memory.
pub fn texts(name: &str, text: &str) -> Texts {
    let mut texts = Texts::default();
    texts.set(Path::new(name), text.into());
    texts
}

pub fn load_c(name: &str, text: &str) {
    let options = deadlock_c::Options {
        texts: texts(name, text),
        ..Default::default()
    };
    _ = deadlock_c::load(Path::new(name), &options);
}

pub fn scan_briefly(paths: &[&Path], mut settings: Settings) {
    (settings.jobs, settings.max_states) = (Some(1), Some(20));
    let paths = Vec::from_iter(paths.iter().map(|own| own.to_path_buf()));
    _ = deadlock_analyzer::scan(&paths, &settings, &|_| ());
}
