use std::fs;

use deadlock_checker::{Checker, Goal};
use deadlock_model::Skeleton;
use tempfile::TempDir;

use super::{SearchCache, Searcher};
use crate::Settings;
use crate::scan::plan::alone;
use crate::stored::cache::Cache;

/// It hangs if its limit is above 1, which it learns from a call whose module is chosen at run time.
const MAIN: &str = "-module(main).\n-export([main/0]).\n\
    main() -> wait(limits).\n\
    wait(Module) -> case catch Module:limit() of N when is_integer(N), N > 1 -> receive never -> ok end; _ -> ok end.\n";

/// Whether the search has found a defect, and whether the cache has answered for it.
fn search(folder: &TempDir, limits: &str) -> (bool, bool) {
    let limits = format!("-module(limits).\n{limits}\n");
    let paths = [("limits.erl", &*limits), ("main.erl", MAIN)].map(|(name, text)| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path
    });
    let program = deadlock_erlang::load(&paths, &Default::default(), &|| ());
    let mut functions = program.function_ids();
    let main = functions.find(|id| program.function(*id).name == "main");
    let scenario = alone(main.unwrap(), &Settings::default());
    let (skeleton, cache) = (Skeleton::of(&program), Cache::open(Some(folder.path())));
    let (checker, kept) = (
        Checker::new(&program),
        SearchCache::open(&cache, &program, &skeleton),
    );
    let searcher = Searcher {
        checker: &checker,
        cache: Some(&kept),
    };
    let mut searches = searcher.searches(&scenario);
    let goal = Goal::undirected(scenario.limits);
    let (outcome, cold) = (
        searches.seek(&goal),
        checker.explorer(&scenario).seek(&goal),
    );
    assert_eq!(
        (outcome.states, outcome.work, &outcome.waits),
        (cold.states, cold.work, &cold.waits)
    );
    let is_recalled = !searches.skipped.is_empty();
    drop(searches);
    kept.save();
    (!outcome.defects.is_empty(), is_recalled)
}

#[test]
fn an_outcome_outlives_edits_of_code_that_its_search_did_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let before = "-export([limit/0, other/0]).\nother() -> ok.\nlimit() -> 1.";
    assert_eq!(search(&folder, before), (false, false));
    // The new functions shift the numbers of all that come after them.
    let after = "-export([limit/0, other/0]).\nother() -> new(fun() -> 2 end).\nnew(F) -> F().\nlimit() -> 1.";
    assert_eq!(search(&folder, after), (false, true));
}

#[test]
fn a_search_runs_again_after_an_edit_of_a_function_that_it_ran() {
    let folder = tempfile::tempdir().unwrap();
    let limits = |limit| format!("-export([limit/0]).\nlimit() -> base().\nbase() -> {limit}.");
    assert_eq!(search(&folder, &limits(1)), (false, false));
    assert_eq!(search(&folder, &limits(2)), (true, false));
    assert_eq!(search(&folder, &limits(2)), (true, false));
}

#[test]
fn a_search_runs_again_once_a_function_that_it_missed_is_exported() {
    let folder = tempfile::tempdir().unwrap();
    let limits = |exports| format!("-export([{exports}]).\nlimit() -> 2.\nother() -> limit().");
    assert_eq!(search(&folder, &limits("other/0")), (false, false));
    assert_eq!(search(&folder, &limits("other/0, limit/0")), (true, false));
}
