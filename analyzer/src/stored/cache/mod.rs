//! Results on disk, by a key of all that they depend on. No fault of the cache is an error: what
//! cannot be read is a miss, and what cannot be written is worked out again the next time.

mod eviction;
mod examination;

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128, xxh3_128_with_seed};

const ENDING: &str = ".deadlock-scan";
const UNFINISHED: &str = "unfinished-deadlock-scan-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
pub(crate) struct Key(u128);

impl Key {
    pub fn of(parts: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        parts.hash(&mut hasher);
        Self(hasher.digest128())
    }

    /// The same in whatever order the members come.
    pub fn of_set(members: impl IntoIterator<Item = impl Hash>) -> Self {
        let mut bytes = Bytes(Vec::new());
        let hashes = members.into_iter().map(|member| {
            bytes.0.clear();
            member.hash(&mut bytes);
            xxh3_128(&bytes.0)
        });
        Self(hashes.fold(0, u128::wrapping_add))
    }

    pub fn short(self) -> [u8; 8] {
        (self.0 as u64).to_le_bytes()
    }
}

/// Collects what is hashed. For a few bytes that is much faster than a streaming hasher.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

pub(crate) struct Cache {
    /// The folder, and the key of this build of the tool.
    home: Option<(PathBuf, u128)>,
    has_grown: AtomicBool,
}

/// A version number would let two builds from different commits share their entries.
fn build() -> Option<u128> {
    static BUILD: OnceLock<Option<u128>> = OnceLock::new();
    *BUILD.get_or_init(|| {
        let (file, mut hasher) = (
            File::open(std::env::current_exe().ok()?).ok()?,
            Xxh3Default::new(),
        );
        io::copy(&mut BufReader::with_capacity(1 << 17, file), &mut hasher).ok()?;
        Some(hasher.digest128())
    })
}

/// It covers the key too, so an entry under another name is a miss.
fn checksum(key: Key, body: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(body, key.0 as u64).to_le_bytes()
}

impl Cache {
    pub fn open(folder: Option<&Path>) -> Self {
        Self {
            home: folder.and_then(|folder| Some((folder.to_owned(), build()?))),
            has_grown: AtomicBool::new(false),
        }
    }

    pub fn is_on(&self) -> bool {
        self.home.is_some()
    }

    fn locate(&self, key: Key) -> Option<(PathBuf, Key)> {
        let (folder, build) = self.home.as_ref()?;
        let key = Key::of((build, key));
        Some((folder.join(format!("{:032x}{ENDING}", key.0)), key))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let (path, key) = self.locate(key)?;
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        let (sum, body) = bytes.split_first_chunk()?;
        (*sum == checksum(key, body)).then_some(())?;
        eviction::note_use(&file);
        postcard::from_bytes(body).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        self.try_put(key, value);
    }

    fn try_put(&self, key: Key, value: &impl Serialize) -> Option<()> {
        let (path, key) = self.locate(key)?;
        let folder = path.parent()?;
        if !self.has_grown.load(Ordering::Relaxed) {
            fs::create_dir_all(folder).ok()?;
            self.has_grown.store(true, Ordering::Relaxed);
        }
        let mut file = (tempfile::Builder::new()
            .prefix(UNFINISHED)
            .tempfile_in(folder))
        .ok()?;
        let body = postcard::to_stdvec(value).ok()?;
        file.write_all(&checksum(key, &body)).ok()?;
        file.write_all(&body).ok()?;
        file.persist(path).ok().map(drop)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if let Some((folder, _)) = self.home.as_ref().filter(|_| *self.has_grown.get_mut()) {
            eviction::evict(folder, eviction::MAX_BYTES);
        }
    }
}
