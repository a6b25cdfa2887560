//! The fewest places at which all cycles of a graph can be cut.
//!
//! There are too many cycles to list. So this cuts those that it knows, looks for some that are left,
//! and starts over. A smallest cut of some cycles that happens to cut all is a smallest cut of all.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::hitting_set::{greedy, smallest};
use super::waits::components;

/// Counted in sets that the exact search looks at, so that all machines give the same answer.
const EFFORT: usize = 5_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// Cutting a place removes all its links. `None` cannot be cut.
    pub place: Option<usize>,
}

#[derive(Debug)]
pub struct Cover {
    /// None of them can be left out.
    pub places: BTreeSet<usize>,
    /// No cover is smaller than this.
    pub at_least: usize,
    /// The positions of the links on cycles that have no place to cut.
    pub uncut: Vec<usize>,
}

/// Cuts the cycles of the links, and the `known` ones, each given by its places.
pub fn cover(links: &[Link], known: &[Vec<usize>]) -> Cover {
    cover_within(links, known, EFFORT)
}

fn cover_within(links: &[Link], known: &[Vec<usize>], mut effort: usize) -> Cover {
    let known = known.iter().filter(|list| !list.is_empty());
    let mut cycles: BTreeSet<BTreeSet<usize>> =
        known.map(|list| list.iter().copied().collect()).collect();
    let (mut places, mut at_least) = (BTreeSet::new(), 0);
    loop {
        match smallest(&cycles, &mut effort) {
            Some(exact) => (at_least, places) = (exact.len(), exact),
            None => greedy(&cycles, &mut places),
        }
        let left = cycles_left(links, &places);
        if left.is_empty() {
            break;
        }
        cycles.extend(left);
    }
    if places.len() > at_least {
        at_least = at_least.max(super::hitting_set::disjoint(&cycles));
        for place in places.clone() {
            places.remove(&place);
            let is_needed = cycles.iter().any(|cycle| cycle.is_disjoint(&places))
                || !cycles_left(links, &places).is_empty();
            places.extend(is_needed.then_some(place));
        }
    }
    Cover {
        places,
        at_least,
        uncut: on_cycles(links, |link| link.place.is_none()),
    }
}

fn on_cycles(links: &[Link], is_kept: impl Fn(&Link) -> bool) -> Vec<usize> {
    let kept = || links.iter().enumerate().filter(|pair| is_kept(pair.1));
    let components = components(kept().map(|(_, link)| (link.from, link.to)));
    let inner = kept().filter(|(_, link)| components[&link.from] == components[&link.to]);
    inner.map(|pair| pair.0).collect()
}

/// The places of a shortest cycle through each link that can still be cut.
fn cycles_left(links: &[Link], cut: &BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
    let left = on_cycles(links, |link| {
        link.place.is_none_or(|number| !cut.contains(&number))
    });
    let (mut leaving, mut entering) = <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
    for link in left.into_iter().map(|index| links[index]) {
        leaving.entry(link.from).or_default().push(link);
        if link.place.is_some() {
            entering.entry(link.to).or_default().push(link);
        }
    }
    let mut cycles = Vec::new();
    for (start, closing) in entering {
        let mut came_by: FxHashMap<usize, Link> = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for link in &leaving[&node] {
                if link.to != start && !came_by.contains_key(&link.to) {
                    came_by.insert(link.to, *link);
                    queue.push_back(link.to);
                }
            }
        }
        cycles.extend(closing.into_iter().map(|last| {
            let back = std::iter::successors(Some(last), |link| came_by.get(&link.from).copied());
            back.filter_map(|link| link.place).collect()
        }));
    }
    cycles
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: usize = 9;

    fn random_links(seed: u64) -> Vec<Link> {
        let mut random = fastrand::Rng::with_seed(seed);
        let link = |_| Link {
            from: random.usize(..7),
            to: random.usize(..7),
            place: Some(random.usize(..=PLACES)).filter(|number| *number < PLACES),
        };
        (0..18).map(link).collect()
    }

    fn fewest_of_all_subsets(links: &[Link]) -> usize {
        let subsets = (0..1 << PLACES)
            .map(|bits| (0..PLACES).filter(|index| bits >> index & 1 == 1).collect());
        let covers = subsets.filter(|cut| cycles_left(links, cut).is_empty());
        covers.map(|cut| cut.len()).min().unwrap()
    }

    #[test]
    fn a_cover_is_as_small_as_the_best_subset() {
        for links in (0..150).map(random_links) {
            let (found, fewest) = (cover(&links, &[]), fewest_of_all_subsets(&links));
            assert!(cycles_left(&links, &found.places).is_empty());
            assert_eq!((found.places.len(), found.at_least), (fewest, fewest));
        }
    }

    #[test]
    fn without_effort_it_still_cuts_all_and_its_bound_holds() {
        let mut inexact = 0;
        for links in (0..150).map(random_links) {
            let found = cover_within(&links, &[], 0);
            assert!(cycles_left(&links, &found.places).is_empty());
            assert!(found.at_least <= fewest_of_all_subsets(&links));
            inexact += usize::from(found.at_least < found.places.len());
        }
        assert!(inexact > 0);
    }
}
