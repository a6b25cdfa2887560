//! Interned names.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// It hashes and sorts by its text, so results never depend on interning order.
pub type Name = ustr::Ustr;

/// As `into`, but faster for a name that has just been used: the table of all of them is large and has locks.
pub fn name(text: &str) -> Name {
    const SLOTS: usize = 4096;
    thread_local!(static RECENT: [Cell<Option<Name>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] });
    RECENT.with(|recent| {
        let slot = &recent[FxBuildHasher.hash_one(text) as usize % SLOTS];
        let known = slot.get().filter(|name| name.as_str() == text);
        let name = known.unwrap_or_else(|| text.into());
        slot.set(Some(name));
        name
    })
}

/// The atoms that start with this are reserved for library models and the checker.
pub const LIBRARY_PREFIX: char = '$';

/// Whether a library has put the tag around a message or a name of the user's.
pub fn is_library_tag(tag: &str) -> bool {
    tag.starts_with(LIBRARY_PREFIX)
}
