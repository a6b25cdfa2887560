//! Where output goes: results to standard output or a file, all else to standard error.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use deadlock_analyzer::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files;

pub enum Results {
    /// Text with ANSI styles, which only a terminal that wants colour gets to see.
    Styled(String),
    Plain(String),
}

impl Results {
    pub fn write(&self, file: Option<&Path>) -> anyhow::Result<()> {
        let Some(file) = file else {
            return match self.print() {
                // The reader, such as `head`, has seen all that it wants.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                outcome => outcome.context("cannot write the results"),
            };
        };
        match self {
            Self::Styled(text) => files::write(
                file,
                anstream::adapter::strip_str(text).to_string().as_bytes(),
            ),
            Self::Plain(text) => files::write(file, text.as_bytes()),
        }
    }

    fn print(&self) -> io::Result<()> {
        match self {
            Self::Styled(text) => anstream::stdout().write_all(text.as_bytes()),
            Self::Plain(text) => io::stdout().write_all(text.as_bytes()),
        }
    }
}

pub fn tell(text: &str) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Drawn only if standard error is a terminal, and erased when dropped.
pub struct ProgressDisplay(ProgressBar);

impl ProgressDisplay {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:10} [{bar:30}] {pos}/{len}")
            .expect("the template is well-formed")
            .progress_chars("=> ");
        let bar = ProgressBar::new(0).with_style(style);
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: Progress) {
        let (stage, done, total) = match progress {
            Progress::Reading { done, total } => ("Reading", done, total),
            Progress::Analyzing => ("Analyzing", 0, 1),
            Progress::Confirming { done, total } => ("Confirming", done, total),
        };
        self.0.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        if self.0.message() != stage {
            self.0.set_message(stage);
            self.0.force_draw();
        }
    }
}

/// The progress of a search of unknown length, which is drawn only once it has taken a while.
pub struct SearchDisplay(ProgressBar);

impl SearchDisplay {
    const PATIENCE: Duration = Duration::from_millis(500);

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("Searching: {human_pos} states in {elapsed}")
            .expect("the template is well-formed");
        let bar = ProgressBar::no_length().with_style(style);
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, states: usize) {
        if self.0.elapsed() >= Self::PATIENCE {
            self.0.set_position(states as u64);
        }
    }
}
