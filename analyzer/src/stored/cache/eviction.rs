//! Removes the entries that have not been used for long, and the oldest of too many.

use std::fs::{self, DirEntry, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{ENDING, UNFINISHED};

pub(super) const MAX_BYTES: u64 = 1 << 30;
const HOUR: Duration = Duration::from_secs(3600);
const MAX_AGE: Duration = HOUR.saturating_mul(24 * 30);
/// Its time is that of the latest eviction.
const STAMP: &str = "last-eviction";

fn age(metadata: &fs::Metadata) -> Duration {
    let modified = metadata.modified().ok();
    modified
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}

pub(super) fn note_use(entry: &File) {
    if entry
        .metadata()
        .is_ok_and(|metadata| age(&metadata) > 24 * HOUR)
    {
        _ = entry.set_modified(SystemTime::now());
    }
}

/// The user may have named a folder that has other files.
fn is_ours(entry: &DirEntry) -> bool {
    entry
        .file_name()
        .to_str()
        .is_some_and(|name| name.starts_with(UNFINISHED) || name.ends_with(ENDING))
}

pub(super) fn evict(folder: &Path, max_bytes: u64) {
    let stamp = folder.join(STAMP);
    if stamp.metadata().is_ok_and(|metadata| age(&metadata) < HOUR)
        || fs::write(stamp, "\n").is_err()
    {
        return;
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut entries: Vec<_> = (entries.filter(is_ours))
        .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
        .collect();
    entries.sort_by_cached_key(|(metadata, _)| age(metadata));
    let mut bytes = 0;
    for (metadata, path) in entries {
        bytes += metadata.len();
        if bytes > max_bytes || age(&metadata) > MAX_AGE {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stale_go_and_then_the_oldest_but_nothing_foreign() {
        let folder = tempfile::tempdir().unwrap();
        let [new, older, oldest, stale] =
            ["a", "b", "c", "d"].map(|name| format!("{name}{ENDING}"));
        let days = [
            (&*new, 0),
            (&older, 1),
            (&oldest, 2),
            (&stale, 31),
            ("notes", 99),
        ];
        for (name, days) in days {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - 24 * days * HOUR)
                .unwrap();
        }
        let left = || days.map(|(name, _)| folder.path().join(name).exists());
        evict(folder.path(), 100);
        assert_eq!(left(), [true, true, true, false, true]);
        fs::remove_file(folder.path().join(STAMP)).unwrap();
        evict(folder.path(), 25);
        assert_eq!(left(), [true, true, false, false, true]);
    }
}
