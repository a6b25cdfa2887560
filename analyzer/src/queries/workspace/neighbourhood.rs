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
        .position(|own| own.description.source.path == path)
    else {
        return Vec::new();
    };
    let modules: FxHashMap<Name, usize> = (0..files.len())
        .flat_map(|own| profile(own).modules.iter().map(move |name| (*name, own)))
        .collect();
    let named = |index: usize| {
        let names = profile(index).calls.iter().map(|own| &own.0);
        let named = names
            .chain(&profile(index).atoms)
            .filter_map(|own| modules.get(own));
        FxHashSet::from_iter(
            named
                .copied()
                .filter(|own| *own != edited || index != edited),
        )
    };
    let size = |ring: &[usize]| -> usize {
        let texts = ring.iter().map(|own| &files[*own].description.source.text);
        texts.map(|own| own.len()).sum()
    };
    let mut rings = Vec::new();
    for first in named(edited) {
        let seconds = named(first);
        match seconds.contains(&edited) {
            true => rings.push(vec![first]),
            false => {
                let closing = seconds
                    .into_iter()
                    .filter(|own| named(*own).contains(&edited));
                rings.extend(closing.map(|second| vec![first, second]));
            }
        }
    }
    rings.sort_by_cached_key(|own| (own.len(), size(own), own.clone()));
    let mut chosen = Vec::new();
    for mut ring in rings {
        ring.retain(|own| !chosen.contains(own));
        if size(&chosen) + size(&ring) <= MAX_BYTES {
            chosen.extend(ring);
        }
    }
    let numbered = files.into_iter().enumerate();
    let kept = numbered.filter(|own| own.0 == edited || chosen.contains(&own.0));
    kept.map(|own| own.1).collect()
}
