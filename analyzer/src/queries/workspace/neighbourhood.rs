//! The few modules with which an edited one is most likely to have a cycle.

use std::path::Path;

use deadlock_model::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::stored::erlang_files::File;

/// The source of the neighbours together. It takes about as long to examine as a typist pauses.
const MAX_BYTES: usize = 200 << 10;

/// The file, and the modules on a ring of two or three with it, as far as they fit.
pub(super) fn of(path: &Path, files: Vec<File>) -> Vec<File> {
    let profile = |index: usize| &files[index].description.profile;
    let Some(edited) = files
        .iter()
        .position(|file| file.description.source.path == path)
    else {
        return Vec::new();
    };
    let modules: FxHashMap<Name, usize> = (0..files.len())
        .flat_map(|index| {
            profile(index)
                .modules
                .iter()
                .map(move |name| (*name, index))
        })
        .collect();
    let named = |index: usize| {
        let names = profile(index).calls.iter().map(|call| &call.0);
        let named = names
            .chain(&profile(index).atoms)
            .filter_map(|name| modules.get(name));
        FxHashSet::from_iter(
            named
                .copied()
                .filter(|number| *number != edited || index != edited),
        )
    };
    let size = |ring: &[usize]| -> usize {
        let texts = ring
            .iter()
            .map(|index| &files[*index].description.source.text);
        texts.map(|text| text.len()).sum()
    };
    let mut rings = Vec::new();
    for first in named(edited) {
        let seconds = named(first);
        match seconds.contains(&edited) {
            true => rings.push(vec![first]),
            false => {
                let closing = seconds
                    .into_iter()
                    .filter(|second| named(*second).contains(&edited));
                rings.extend(closing.map(|second| vec![first, second]));
            }
        }
    }
    rings.sort_by_cached_key(|ring| (ring.len(), size(ring), ring.clone()));
    let mut chosen = Vec::new();
    for mut ring in rings {
        ring.retain(|number| !chosen.contains(number));
        if size(&chosen) + size(&ring) <= MAX_BYTES {
            chosen.extend(ring);
        }
    }
    let numbered = files.into_iter().enumerate();
    let kept = numbered.filter(|pair| pair.0 == edited || chosen.contains(&pair.0));
    kept.map(|pair| pair.1).collect()
}
