//! The event loop. It never analyzes, so it always answers at once.

mod analysis;
mod notifications;
mod requests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, never, select_biased};
use deadlock_analyzer::{Activity, Buffers, ScanReport};
use gen_lsp_types::Uri;
use lsp_server::{Message, RequestId};

use super::client::Client;
use super::documents::Documents;
use super::findings::Findings;
use super::handshake::Handshake;
use super::paths;
use super::project::Project;
use super::watch::Watch;
use super::worker::{Outcome, Worker};

pub struct Server {
    client: Client,
    folders: Vec<Uri>,
    documents: Documents,
    project: Project,
    watch: Watch,
    findings: Findings,
    /// It gives `None` if there is no source.
    scanner: Worker<Option<ScanReport>>,
    scan_delay: Duration,
    next_scan: Option<Instant>,
    /// The texts that the running scan has.
    scanned: Buffers,
    /// It gives the edited file too.
    previewer: Worker<Option<(PathBuf, ScanReport)>>,
    is_previewing: bool,
    is_large: bool,
    hoverer: Worker<Vec<Activity>>,
    hover: Option<RequestId>,
    is_shut_down: bool,
}

impl Server {
    pub fn new(
        sender: Sender<Message>,
        handshake: Handshake,
        project: Project,
        scan_delay: Duration,
    ) -> Self {
        Self {
            client: Client::new(sender, handshake.shows_progress),
            folders: handshake.folders,
            documents: Documents::new(handshake.encoding),
            project,
            watch: Watch::new(),
            findings: Findings::default(),
            scanner: Worker::new(),
            scan_delay,
            next_scan: None,
            scanned: Buffers::new(),
            previewer: Worker::new(),
            is_previewing: false,
            is_large: false,
            hoverer: Worker::new(),
            hover: None,
            is_shut_down: false,
        }
    }

    /// Whether the editor asked for a shutdown before it left.
    pub fn run(mut self, messages: Receiver<Message>) -> bool {
        self.enter_root();
        self.scan();
        loop {
            // Changes come first, since they make the results behind them stale.
            select_biased! {
                recv(messages) -> message => match message {
                    Ok(Message::Notification(own)) if own.method == "exit" => break,
                    Ok(Message::Notification(own)) => self.on_notification(own),
                    Ok(Message::Request(own)) => self.on_request(own),
                    Ok(Message::Response(own)) => self.client.on_response(own),
                    Err(_) => break,
                },
                recv(self.watch.changes) -> change => match change {
                    Ok(change) => self.on_disk_change(change),
                    Err(_) => self.watch.changes = never(),
                },
                recv(self.scanner.outcomes) -> outcome => {
                    if let Ok(Some(own)) = outcome.map(Outcome::if_wanted) {
                        self.on_scan(own);
                    }
                },
                recv(self.previewer.outcomes) -> outcome => {
                    if let Ok(Some(own)) = outcome.map(Outcome::if_wanted) {
                        self.on_preview(own);
                    }
                },
                recv(self.hoverer.outcomes) -> outcome => {
                    if let Ok(Some(own)) = outcome.map(Outcome::if_wanted) {
                        self.on_activities(own);
                    }
                },
                recv(self.next_scan.filter(|_| !self.is_previewing).map_or_else(never, at)) -> _ => self.scan(),
            }
        }
        self.scanner.finish();
        self.previewer.finish();
        self.hoverer.finish();
        self.is_shut_down
    }

    /// The configuration is looked for from the working directory, and paths are relative to it.
    fn enter_root(&mut self) {
        if let Some(root) = self.folders.iter().find_map(paths::of_uri)
            && let Err(error) = std::env::set_current_dir(&root)
        {
            let problem = format!("cannot enter {}: {error}", root.display());
            self.client.complain(problem);
        }
    }
}
