//! How far each search may go.

use deadlock_checker::{Interleaving, Limits};

use super::Search;
use crate::Settings;

/// What all searches of a scan may use together, and the least and most that one of them gets.
const SCAN_STATES: usize = 300_000;
const FEWEST_STATES: usize = 300;
const MOST_STATES: usize = 30_000;
/// The instructions that a search may run for each state that it may visit.
const WORK_PER_STATE: u64 = 200;
const CHECK_STATES: usize = 1_000_000;
const CLIENTS: usize = 3;
const CALLS: usize = 2;

pub(super) fn open(settings: &Settings) -> Limits {
    let clients = settings.clients.unwrap_or(CLIENTS);
    let calls = clients.saturating_mul(settings.calls.unwrap_or(CALLS));
    Limits {
        fuel: 20_000,
        width: 6,
        children: 6,
        instances: 2,
        mailbox: 8,
        polls: 2,
        clients: clients.min(1000) as u32,
        calls: calls.min(1000) as u16,
        ..closed(settings)
    }
}

pub(super) fn closed(settings: &Settings) -> Limits {
    Limits {
        width: 16,
        polls: 6,
        ..exhaustive(settings)
    }
}

/// For `check`, which has one search and never gives up on it early.
pub(crate) fn exhaustive(settings: &Settings) -> Limits {
    let states = settings.max_states.unwrap_or(CHECK_STATES);
    Limits {
        states,
        patience: states,
        fuel: 5_000_000,
        work: u64::MAX,
        width: 64,
        children: 2000,
        instances: 2,
        mailbox: 2000,
        polls: u16::MAX,
        clients: 1,
        calls: 4,
    }
}

/// The searches of a small project go deep, and those of a large one share a fixed budget.
pub(super) fn share_budget(searches: &mut [Search], settings: &Settings) {
    let share = (SCAN_STATES / searches.len().max(1)).clamp(FEWEST_STATES, MOST_STATES);
    let states = settings.max_states.unwrap_or(share);
    for search in searches {
        let is_open = search.scenario.interleaving == Interleaving::Messages;
        let limits = &mut search.scenario.limits;
        limits.states = states;
        limits.patience = if is_open { states / 4 } else { states / 2 };
        limits.work = (states.max(FEWEST_STATES) as u64).saturating_mul(WORK_PER_STATE);
        limits.fuel = limits
            .fuel
            .min(u32::try_from(limits.work / 2).unwrap_or(u32::MAX));
    }
}
