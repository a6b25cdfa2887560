//! Ample sets: processes whose macro steps no run of the others can enable, disable or change.
//!
//! Independence comes from the learned threats and invisibility from the readings. The cycle proviso
//! is left to each search, which knows its cycles.

use super::offer::{Independence, Offer};
use crate::reduction::futures::Threats;

/// Processes, by their position among the offers of a state.
pub(super) type Members = u128;

/// The processes with the fewest macro steps that can go first, unless that takes all of them.
pub(super) fn ample_set(offers: &[&Offer], threats: &Threats) -> Option<Members> {
    // A state with more processes is reduced only by its eager macro steps.
    if offers.len() > Members::BITS as usize {
        return None;
    }
    let mut rivals = [None; Members::BITS as usize];
    let mut best = (offers.iter().map(|offer| offer.effects.len()).sum(), None);
    for seed in (0..offers.len()).filter(|seed| !offers[*seed].effects.is_empty()) {
        if let Some((size, members)) = closure(offers, threats, &mut rivals, seed, best.0) {
            best = (size, Some(members));
        }
        if best.0 == 1 {
            break;
        }
    }
    best.1
}

/// The seed and all that it depends on, if they have fewer macro steps than `limit` and none is visible.
fn closure(
    offers: &[&Offer],
    threats: &Threats,
    rivals: &mut [Option<Members>],
    seed: usize,
    limit: usize,
) -> Option<(usize, Members)> {
    let (mut members, mut done, mut size): (Members, Members, _) = (1 << seed, 0, 0);
    while members != done {
        // A choice among blockers is best made when all that are needed anyway are in.
        let open = members & !done;
        let index = (Members::BITS - 1 - open.leading_zeros()) as usize;
        let offer = offers[index];
        size += offer.effects.len();
        if size >= limit || offer.is_visible || offer.independence == Independence::None {
            return None;
        }
        done |= 1 << index;
        members |= *rivals[index].get_or_insert_with(|| {
            let places = offers.iter().rev();
            places.fold(0, |set, other| {
                set << 1 | Members::from(threats.contains(offer.concerns, other.place))
            })
        });
        members |= blocker(offers, offer, members);
    }
    Some((size, members))
}

/// A process that must move before this one can, unless the members already have one.
fn blocker(offers: &[&Offer], blocked: &Offer, members: Members) -> Members {
    let index_of = |slot: &u32| offers.binary_search_by_key(slot, |offer| offer.slot).ok();
    let Some(first) = blocked.blockers.first() else {
        return 0;
    };
    // A twin moves in its place, and that may be any of them.
    let Some(first) = index_of(first) else {
        return Members::MAX >> (Members::BITS as usize - offers.len());
    };
    let mut others = blocked.blockers.iter().filter_map(index_of);
    let is_held = others.any(|index| members >> index & 1 == 1 && !offers[index].rests);
    if is_held { 0 } else { 1 << first }
}
