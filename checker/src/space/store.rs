//! The states that a search has met, packed and numbered in the order of their arrival.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::cells::Code;

pub(crate) type StateId = u32;

const CONTINUES: u8 = 0x80;

/// Appends the row, seven bits to a byte. Most codes take one.
pub(crate) fn pack(row: &[Code], bytes: &mut Vec<u8>) {
    let row = &row[..row.iter().rposition(|code| *code != 0).map_or(0, |i| i + 1)];
    if row.iter().fold(0, |all, code| all | code) < CONTINUES.into() {
        return bytes.extend(row.iter().map(|code| *code as u8));
    }
    for &(mut code) in row {
        while code >= CONTINUES.into() {
            bytes.push(code as u8 | CONTINUES);
            code >>= 7;
        }
        bytes.push(code as u8);
    }
}

pub(crate) fn hash(packed: &[u8]) -> u64 {
    FxBuildHasher.hash_one(packed)
}

#[derive(Default)]
pub(crate) struct Store {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    ids: HashTable<StateId>,
}

fn packed<'a>(bytes: &'a [u8], ends: &[usize], id: StateId) -> &'a [u8] {
    let start = id.checked_sub(1).map_or(0, |id| ends[id as usize]);
    &bytes[start..ends[id as usize]]
}

impl Store {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn size_in_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..]) + self.ids.allocation_size()
    }

    pub fn unpack(&self, id: StateId, row: &mut Vec<Code>) {
        row.clear();
        let (mut code, mut shift) = (0, 0);
        for byte in packed(&self.bytes, &self.ends, id) {
            code |= Code::from(byte & !CONTINUES) << shift;
            shift += 7;
            if byte & CONTINUES == 0 {
                row.push(std::mem::take(&mut code));
                shift = 0;
            }
        }
    }

    pub fn find(&self, state: &[u8], hash: u64) -> Option<StateId> {
        let is_it = |id: &StateId| packed(&self.bytes, &self.ends, *id) == state;
        self.ids.find(hash, is_it).copied()
    }

    pub fn insert(&mut self, state: &[u8], own_hash: u64) -> StateId {
        if let Some(id) = self.find(state, own_hash) {
            return id;
        }
        let id = self.ends.len() as StateId;
        self.bytes.extend_from_slice(state);
        self.ends.push(self.bytes.len());
        let rehash = |id: &StateId| hash(packed(&self.bytes, &self.ends, *id));
        self.ids.insert_unique(own_hash, id, rehash);
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(store: &mut Store, row: &[Code]) -> StateId {
        let mut bytes = Vec::new();
        pack(row, &mut bytes);
        store.insert(&bytes, hash(&bytes))
    }

    #[test]
    fn a_row_comes_back_as_it_was() {
        let (mut store, mut unpacked) = (Store::default(), Vec::new());
        for row in [&[1, 0, 127][..], &[128, 0, Code::MAX, 5], &[]] {
            let id = add(&mut store, row);
            store.unpack(id, &mut unpacked);
            assert_eq!(unpacked, row);
        }
    }

    #[test]
    fn empty_cells_at_the_end_make_no_other_state() {
        let mut store = Store::default();
        assert_eq!(add(&mut store, &[3, 300]), add(&mut store, &[3, 300, 0, 0]));
        assert_eq!(add(&mut store, &[0, 3, 300]), 1);
    }
}
