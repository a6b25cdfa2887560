//! A hash set of handles, whose keys are stored elsewhere.

use hashbrown::HashTable;

/// Each handle has its hash beside it, so the set grows and rejects without reading a key.
pub struct HashedSet<T>(HashTable<Entry<T>>);

/// Packed, since padding would be a quarter of an entry with a pointer.
#[repr(Rust, packed(4))]
struct Entry<T>(u32, T);

impl<T> Default for HashedSet<T> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<T: Copy> HashedSet<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    /// The table takes its buckets from the low bits and its control bytes from the high ones.
    fn spread(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    pub fn find(&self, hash: u64, is_it: impl Fn(T) -> bool) -> Option<T> {
        let hash = hash as u32;
        let found = (self.0).find(Self::spread(hash), |entry| {
            entry.0 == hash && is_it(entry.1)
        });
        found.map(|entry| entry.1)
    }

    /// The handle must be new.
    pub fn insert(&mut self, hash: u64, handle: T) {
        let hash = hash as u32;
        (self.0).insert_unique(Self::spread(hash), Entry(hash, handle), |entry| {
            Self::spread(entry.0)
        });
    }
}
