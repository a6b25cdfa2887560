//! Notices changes on disk. It does not ask the editor to, since not every editor can.

use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, never, unbounded};
use deadlock_analyzer::languages::{ENDINGS, FileKind};
use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// How the names of the files end that say which sources there are, and how to read them.
const BUILD_FILES: &[&str] = &[
    ".app.src",
    "rebar.config",
    "rebar.config.script",
    "Makefile",
    ".mk",
    ".gitignore",
];

/// Whether a scan of a folder may read a file with this name, which is in lower case.
fn is_input(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let is_code = ENDINGS.iter().any(|&(ending, _, kind)| {
        extension == Some(ending) && !matches!(kind, FileKind::SourceIfNamed | FileKind::Litmus)
    });
    is_code
        || BUILD_FILES
            .iter()
            .any(|ending| name.ends_with(&ending.to_lowercase()))
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Interests {
    pub folders: Vec<PathBuf>,
    pub configurations: Vec<PathBuf>,
    /// Scans write there, so to follow it would never end.
    pub cache_dir: Option<PathBuf>,
}

pub enum Change {
    /// The contents of a file that was there before.
    Written(PathBuf),
    /// By its name neither a source nor a folder, but it may have been one, such as `shop-1.2`.
    MovedAway(PathBuf),
    /// Something was made, removed or replaced, or events were lost.
    Other,
}

pub struct Watch {
    pub changes: Receiver<Change>,
    /// Whether it sees every folder. The system limits how many can be watched.
    pub is_complete: bool,
    interests: Interests,
    watcher: Option<RecommendedWatcher>,
}

impl Watch {
    pub fn new() -> Self {
        Self {
            changes: never(),
            is_complete: false,
            interests: Interests::default(),
            watcher: None,
        }
    }

    pub fn is_new(&self) -> bool {
        self.interests == Interests::default()
    }

    pub fn follow(&mut self, interests: Interests) -> notify::Result<()> {
        if interests == self.interests {
            return Ok(());
        }
        (self.interests, self.is_complete) = (interests.clone(), false);
        let (sender, changes) = unbounded();
        let handler = move |event: notify::Result<Event>| {
            for change in event.iter().flat_map(|event| interests.changes(event)) {
                _ = sender.send(change);
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = self
            .watcher
            .insert(RecommendedWatcher::new(handler, config)?);
        self.changes = changes;
        let Interests {
            folders,
            configurations,
            ..
        } = &self.interests;
        for folder in configurations.iter().filter_map(|path| path.parent()) {
            if !folders.iter().any(|path| folder.starts_with(path)) {
                // The folders above a project need not be readable.
                _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        let watch = |folder: &PathBuf| watcher.watch(folder, RecursiveMode::Recursive);
        let outcomes = folders.iter().filter(|path| path.is_dir()).map(watch);
        let outcome: notify::Result<()> = Vec::from_iter(outcomes).into_iter().collect();
        self.is_complete = outcome.is_ok();
        outcome
    }
}

impl Interests {
    fn changes(&self, event: &Event) -> Vec<Change> {
        if event.need_rescan() {
            return vec![Change::Other];
        }
        let change = |path: &PathBuf| match event.kind {
            EventKind::Access(_) => None,
            EventKind::Modify(ModifyKind::Name(_)) if !self.covers(path, event.kind) => {
                (!path.exists()).then(|| Change::MovedAway(path.clone()))
            }
            _ if !self.covers(path, event.kind) => None,
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => {
                Some(Change::Written(path.clone()))
            }
            _ => Some(Change::Other),
        };
        event.paths.iter().filter_map(change).collect()
    }

    fn covers(&self, path: &Path, kind: EventKind) -> bool {
        if self.configurations.iter().any(|file| file == path) {
            return true;
        }
        let below = (self.folders.iter()).filter_map(|file| path.strip_prefix(file).ok());
        let Some(below) = below.min_by_key(|path| path.as_os_str().len()) else {
            return false;
        };
        let is_folder = match kind {
            EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => false,
            EventKind::Remove(RemoveKind::Folder) => true,
            // What has gone can only be told by its name.
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) if !path.exists() => {
                path.extension().is_none()
            }
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => false,
            _ => path.is_dir(),
        };
        let name = below.to_string_lossy().to_lowercase();
        let is_hidden = below
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b".") && name != ".gitignore");
        let is_cache = (self.cache_dir.iter()).any(|file| path.starts_with(file));
        let is_source = is_input(&name);
        // A build writes much there, of which scans read only the headers of dependencies.
        let is_built = below.iter().any(|name| name == "_build") && !name.ends_with(".hrl");
        !is_hidden && !is_built && (is_source || (is_folder && !is_cache))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_build_only_the_headers_matter() {
        let interests = Interests {
            folders: vec!["/project".into()],
            ..Interests::default()
        };
        let covers = |path: &str| {
            let path = Path::new("/project").join(path);
            interests.covers(&path, EventKind::Create(CreateKind::File))
        };
        assert!(covers("ebin/shop.app") && covers("_build/lib/shop/include/shop.hrl"));
        assert!(!covers("_build/lib/shop/ebin/shop.app"));
    }
}
