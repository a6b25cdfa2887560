//! Sets the closed programs among the Erlang and Elixir files apart. They get stricter models, so whether code
//! is closed must not depend on modules that have nothing to do with it.

use std::collections::BTreeMap;

use deadlock_beam::Library;
use deadlock_model::Name;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::discovery;
use crate::stored::erlang_files::File;

/// Each closed program, and all other files together. Each part keeps the order of its files.
pub(super) fn programs(files: Vec<File>, library: &Library) -> Vec<Vec<File>> {
    let profile = |index: usize| &files[index].description.profile;
    if !(0..files.len()).any(|index| profile(index).has_main) {
        return vec![files];
    }
    let mut related = UnionFind::new(files.len());
    let mut owners: FxHashMap<Name, usize> = FxHashMap::default();
    // Such a file, an application's or one that could not be read, may concern any module beside it.
    let mut resources = FxHashMap::default();
    for (index, file) in files.iter().map(|file| &file.description).enumerate() {
        for name in file.profile.modules.iter().chain(&file.profile.given_names) {
            related.union(index, *owners.entry(*name).or_insert(index));
        }
        if file.profile.modules.is_empty() || !discovery::is_module(&file.source.path) {
            related.union(index, *resources.entry(&file.root).or_insert(index));
        }
    }
    for (index, file) in files.iter().map(|file| &file.description).enumerate() {
        let modules = file.profile.calls.iter().map(|call| &call.0);
        let named = modules
            .chain(&file.profile.atoms)
            .filter_map(|name| owners.get(name));
        for other in named.chain(resources.get(&file.root)) {
            related.union(index, *other);
        }
    }

    let groups = related.into_labeling();
    let (mut has_main, mut is_open) = (vec![false; files.len()], vec![false; files.len()]);
    for (index, &group) in groups.iter().enumerate() {
        let is_scanned = |module| {
            owners
                .get(&module)
                .is_some_and(|owner| profile(*owner).modules.contains(&module))
        };
        let mut modules = profile(index).calls.iter().map(|call| call.0);
        has_main[group] |= profile(index).has_main;
        is_open[group] |=
            modules.any(|module| !is_scanned(module) && !library.knows_module(module));
    }
    let mut programs: BTreeMap<Option<usize>, Vec<File>> = BTreeMap::new();
    for (file, group) in files.into_iter().zip(groups) {
        let is_closed = has_main[group] && !is_open[group];
        programs
            .entry(is_closed.then_some(group))
            .or_default()
            .push(file);
    }
    programs.into_values().collect()
}
