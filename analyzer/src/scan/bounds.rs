//! The bounds of each kind of search. They count steps and states, never time, so results are the
//! same on every machine and with any number of threads.

use deadlock_checker::{Goal, Limits};

use deadlock_model::UNKNOWN_LENGTH;

use crate::Settings;

const CHECK_STATES: usize = 1_000_000;
const CHECK_MEGABYTES: usize = 2048;
const CLIENTS: usize = 3;
const CALLS: usize = 2;

/// A plain search gets this much work for each instruction of its slice, and at least what it takes
/// to start a few servers.
const WORK_PER_INSTRUCTION: u64 = 30;
const LEAST_WORK: u64 = 40_000;
/// The same for each stage of a directed search, which ends when that gets nearer to its goal.
const STAGE_WORK_PER_INSTRUCTION: u64 = 2;
const LEAST_STAGE_WORK: u64 = 12_000;
const LEAST_MODULAR_WORK: u64 = 3_000;
const MODULAR_STATES: usize = 400;
/// A program that runs on its real values forks only at its schedule, so its search is worth
/// finishing. That is one with at most so many questions about unknowns.
pub(super) const CLOSED_QUESTIONS: u64 = 50;
const CLOSED_WORK: u64 = 2_000_000;
const WORK_PER_STATE: u64 = 40;
/// The same where the user has set the number of states.
const WORK_PER_GRANTED_STATE: u64 = 400;
/// The states in a row that may show nothing new, in a directed search and in a plain one.
const DIRECTED_PATIENCE: usize = 30;
const PLAIN_PATIENCE: usize = 400;

/// A group of at most this many spawned classes is searched as a whole, from its real start-up.
pub(super) const WHOLE_GROUP: usize = 12;
/// The most classes in a cycle that is not one of requests alone. Longer ones lead through the
/// shutdown of whole supervision trees, or through senders that are only suggested.
pub(super) const MAX_MIXED_CYCLE: usize = 4;
/// The most classes that join a waiter to answer it.
pub(super) const MAX_ENABLERS: usize = 4;
/// The most classes of a slice, with those that start or trigger the others.
pub(super) const MAX_MEMBERS: usize = 8;
/// Classes that differ only in who starts them have the same candidates. So many of those are
/// tried, and all for a cycle between processes with names.
pub(super) const VARIANTS: usize = 2;
/// How many messages in a row may lie between a client's call and a wait.
pub(super) const TRIGGER_DEPTH: usize = 3;
/// The calls that are tried as the trigger of one wait, and to prepare the state for all of them.
pub(super) const TRIGGERS: usize = 8;
pub(super) const SET_UP_CALLS: usize = 6;
/// Those that are tried early for one wait, since their handlers write what its guards ask for.
pub(super) const PREPARATIONS: usize = 3;
/// The chains of calls that a modular search tries for each wait, and for each of those the messages
/// of senders that it does not run.
pub(super) const WAYS: usize = 2;
/// The modular searches in a row that may fail to get to a wait, after which each tries other chains.
pub(super) const ROUNDS: usize = 3;
/// The calls that one of those searches may make beside its shortest chain.
pub(super) const MAX_DETOURS: usize = 200;
pub(super) const MESSAGES_FROM_OUTSIDE: usize = 2;
/// The most processes in a modular search whose waits have independent triggers, or that has two nodes.
pub(super) const MAX_RACE: usize = 2;
/// The calls of a plain search, and those that a probe tries.
pub(super) const PLAIN_CALLS: usize = 32;
pub(super) const RESCUE_CALLS: usize = 40;

/// With clients, of which each of these `waiters` can have its own.
pub(super) fn open(settings: &Settings, waiters: usize) -> Limits {
    let clients = settings.clients.unwrap_or(CLIENTS.max(waiters));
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

/// For a slice of a large system, where most data only multiplies the paths.
pub(super) fn narrow(limits: Limits) -> Limits {
    Limits {
        fuel: 8_000,
        width: 2,
        unknown_length: 1,
        ..limits
    }
}

/// Each process gets to its wait with one message, and no paths are merged.
pub(super) fn modular(settings: &Settings, waiters: usize, is_wide: bool) -> Limits {
    let (open, narrow) = (open(settings, waiters), narrow(open(settings, waiters)));
    Limits {
        is_exact: true,
        polls: waiters as u16 + 1,
        calls: waiters as u16,
        width: if is_wide { open.width } else { narrow.width },
        ..narrow
    }
}

pub(super) fn closed(settings: &Settings) -> Limits {
    let (states, work) = granted(settings, CLOSED_WORK);
    Limits {
        states,
        patience: states,
        work,
        width: 16,
        polls: 6,
        ..exhaustive(settings)
    }
}

/// A root runs first with the work of any other search.
pub(super) fn root(settings: &Settings) -> Limits {
    let (states, work) = granted(settings, 2 * LEAST_WORK);
    Limits {
        states,
        work,
        ..closed(settings)
    }
}

/// The states and the work of a search that would get `work` unless the user says otherwise.
pub(super) fn granted(settings: &Settings, work: u64) -> (usize, u64) {
    match settings.max_states {
        Some(states) => (
            states,
            (states as u64)
                .saturating_mul(WORK_PER_GRANTED_STATE)
                .max(6_000),
        ),
        None => ((work / WORK_PER_STATE) as usize, work),
    }
}

/// The bounds of a search with clients, on a slice of so many instructions.
pub(super) fn goal(settings: &Settings, size: u64, is_directed: bool) -> Goal {
    let (states, work) = granted(settings, LEAST_WORK + WORK_PER_INSTRUCTION * size);
    let patience = if is_directed {
        DIRECTED_PATIENCE
    } else {
        PLAIN_PATIENCE
    };
    let (_, stage) = granted(
        settings,
        LEAST_STAGE_WORK + STAGE_WORK_PER_INSTRUCTION * size,
    );
    Goal {
        states,
        work: if is_directed { stage } else { work },
        patience: settings
            .max_states
            .map_or(patience, |own| patience.max(own / 4)),
        ..Goal::default()
    }
}

/// It runs one chain of calls for each wait, and so needs little.
pub(super) fn modular_goal(settings: &Settings, size: u64, is_wide: bool) -> Goal {
    let least = if is_wide {
        LEAST_STAGE_WORK
    } else {
        LEAST_MODULAR_WORK
    };
    match settings.max_states {
        Some(_) => goal(settings, size, true),
        None => Goal {
            states: MODULAR_STATES,
            patience: DIRECTED_PATIENCE,
            work: least + STAGE_WORK_PER_INSTRUCTION * size,
            ..Goal::default()
        },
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
        unknown_length: UNKNOWN_LENGTH,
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
