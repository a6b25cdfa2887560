//! The language server. It decides when to analyze and what to show, and knows nothing of how.

mod client;
mod diagnostics;
mod documents;
mod findings;
mod handshake;
mod hover;
mod paths;
mod positions;
mod project;
mod quick_fix;
mod server;
mod shift;
mod transport;
mod watch;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use handshake::Handshake;
use server::Server;

pub struct Options {
    pub config: Option<PathBuf>,
    /// Relative to the workspace.
    pub baseline: Option<PathBuf>,
    /// `None` asks for a temporary one.
    pub cache_dir: Option<PathBuf>,
    /// How long typing must pause before a scan starts.
    pub scan_delay: Duration,
}

/// Serves until the editor leaves, and tells whether it asked for a shutdown first.
pub fn serve(options: Options) -> anyhow::Result<bool> {
    // The working directory is about to change.
    let config = options.config.as_deref().map(paths::real);
    let temporary;
    let cache_dir = paths::real(match &options.cache_dir {
        Some(folder) => folder,
        None => {
            temporary = tempfile::tempdir().context("cannot make a temporary folder")?;
            temporary.path()
        }
    });

    let (connection, threads) = transport::stdio();
    let (id, parameters) = (connection.initialize_start())
        .context("expected an editor's `initialize` request on standard input")?;
    let handshake = Handshake::read(&parameters);
    connection.initialize_finish(id, handshake.answer())?;
    let project = project::Project::new(config, options.baseline, cache_dir);
    let server = Server::new(connection.sender, handshake, project, options.scan_delay);
    let was_shut_down = server.run(connection.receiver);
    threads.join().context("cannot talk to the editor")?;
    Ok(was_shut_down)
}
