//! Small sets that share a member with each of some sets, none of which is empty.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

type Set = BTreeSet<usize>;

/// Adds the member that hits most, until all are hit.
pub(super) fn greedy<'s>(sets: impl IntoIterator<Item = &'s Set>, chosen: &mut Set) {
    let mut open: Vec<&Set> = sets.into_iter().collect();
    loop {
        open.retain(|set| set.is_disjoint(chosen));
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        for member in open.iter().copied().flatten() {
            *counts.entry(*member).or_default() += 1;
        }
        match counts.into_iter().min_by_key(|count| Reverse(count.1)) {
            Some((member, _)) => chosen.insert(member),
            None => return,
        };
    }
}

/// Counts disjoint sets. That is a lower bound, since each needs a member of its own.
pub(super) fn disjoint<'s>(sets: impl IntoIterator<Item = &'s Set>) -> usize {
    let mut sets: Vec<&Set> = sets.into_iter().collect();
    sets.sort_by_key(|set| set.len());
    let (mut used, mut count) = (Set::new(), 0);
    for set in sets {
        if set.is_disjoint(&used) {
            used.extend(set);
            count += 1;
        }
    }
    count
}

/// `None` if the effort runs out.
pub(super) fn smallest(sets: &BTreeSet<Set>, effort: &mut usize) -> Option<Set> {
    let members = sets.iter().flatten().max().map_or(0, |last| last + 1);
    let (mut related, first) = (UnionFind::new(members), |set: &Set| set.first().copied());
    for set in sets {
        for member in set {
            related.union(first(set)?, *member);
        }
    }
    let mut groups: BTreeMap<usize, Vec<Set>> = BTreeMap::new();
    for set in sets {
        let group = groups.entry(related.find(first(set)?)).or_default();
        group.push(set.clone());
    }
    let mut all = Set::new();
    for group in groups.into_values() {
        let mut best = Set::new();
        greedy(&group, &mut best);
        improve(group, &mut Set::new(), &mut best, effort)?;
        all.extend(best);
    }
    Some(all)
}

/// Branches on the members of the smallest open set.
fn improve(mut open: Vec<Set>, chosen: &mut Set, best: &mut Set, effort: &mut usize) -> Option<()> {
    loop {
        *effort = effort.saturating_sub(open.len());
        if *effort == 0 {
            return None;
        }
        if chosen.len() + disjoint(&open) >= best.len() {
            return Some(());
        }
        let Some(set) = open.iter().min_by_key(|set| set.len()) else {
            best.clone_from(chosen);
            return Some(());
        };
        let Some(&member) = set.first() else {
            return Some(());
        };
        let rest = open.iter().filter(|set| !set.contains(&member));
        chosen.insert(member);
        improve(rest.cloned().collect(), chosen, best, effort)?;
        chosen.remove(&member);
        for set in &mut open {
            set.remove(&member);
        }
    }
}
