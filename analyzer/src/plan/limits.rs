//! The caps of each kind of search.

use deadlock_checker::Limits;

use crate::Settings;

const CHECK_STATES: usize = 1_000_000;
const CHECK_MEGABYTES: usize = 2048;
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
pub(super) fn exhaustive(settings: &Settings) -> Limits {
    let states = settings.max_states.unwrap_or(CHECK_STATES);
    Limits {
        states,
        bytes: (settings.max_memory.unwrap_or(CHECK_MEGABYTES)).saturating_mul(1 << 20),
        patience: states,
        fuel: 5_000_000,
        work: u64::MAX,
        width: 64,
        is_exact: false,
        children: 2000,
        instances: 2,
        mailbox: 2000,
        polls: u16::MAX,
        clients: 1,
        calls: 4,
        view_switches: settings.view_bound,
        context_switches: settings.context_bound,
    }
}
