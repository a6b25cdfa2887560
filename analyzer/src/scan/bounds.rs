//! The bounds of each kind of search. They count steps and states, never time, so results are the
//! same on every machine and with any number of threads.

use deadlock_checker::{Goal, Limits};

use deadlock_model::UNKNOWN_LENGTH;

use crate::Settings;

/// The default states and memory of a check, which a laptop can afford.
const CHECK_STATES: usize = 1_000_000;
const CHECK_MEGABYTES: usize = 2048;
/// The default number of clients, and of the calls of each. States grow exponentially with both.
const CLIENTS: usize = 3;
const CALLS: usize = 2;

/// A plain search gets this much work for each instruction of its slice, and at least what it takes
/// to start a few servers.
const WORK_PER_INSTRUCTION: u64 = 30;
const LEAST_WORK: u64 = 40_000;
/// A directed search gets less, since it gets it again each time that it comes nearer to its goal.
const STAGE_WORK_PER_INSTRUCTION: u64 = 2;
const LEAST_STAGE_WORK: u64 = 12_000;
/// A modular search skips start-up and follows one chain of calls, so it is short or it has missed.
const LEAST_MODULAR_WORK: u64 = 3_000;
const MODULAR_STATES: usize = 400;
/// A program that runs on its real values forks only at its schedule, so its search is worth
/// finishing. That is one with at most this many questions about unknowns.
pub(super) const CLOSED_QUESTIONS: u64 = 50;
const CLOSED_WORK: u64 = 2_000_000;
/// Turns work into a bound on states, which are what takes memory.
const WORK_PER_STATE: u64 = 40;
/// Where the user has set the number of states, the work must seldom end the search first.
const WORK_PER_GRANTED_STATE: u64 = 400;
/// The states in a row that may show nothing new, in a directed search and in a plain one.
/// After them, the rest of its work would most likely go on new data for the same code.
const DIRECTED_PATIENCE: usize = 30;
const PLAIN_PATIENCE: usize = 400;

/// A group of at most this many spawned classes is searched as a whole, from its real start-up.
pub(super) const WHOLE_GROUP: usize = 12;
/// The most classes in a cycle that is not one of requests alone. Longer ones lead through the
/// shutdown of whole supervision trees, or through senders that are only suggested.
pub(super) const MAX_MIXED_CYCLE: usize = 4;
/// The most classes that join a waiter to answer it. Each multiplies the states.
pub(super) const MAX_ENABLERS: usize = 4;
/// The most classes of a slice, with those that start or trigger the others. It keeps the work
/// on a candidate independent of the size of the program.
pub(super) const MAX_MEMBERS: usize = 8;
/// Classes that differ only in who starts them have the same candidates. This many of those are
/// tried, and all for a cycle between processes with names.
pub(super) const VARIANTS: usize = 2;
/// How many messages in a row may lie between a client's call and a wait. Each widens the slice.
pub(super) const TRIGGER_DEPTH: usize = 3;
/// The calls that are tried as the trigger of one wait, and to prepare the state for all of them.
/// Each is a branch of every state.
pub(super) const TRIGGERS: usize = 8;
pub(super) const SET_UP_CALLS: usize = 6;
/// Those that are tried early for one wait, since their handlers write what its guards ask for.
pub(super) const PREPARATIONS: usize = 3;
/// The chains of calls that a modular search tries for each wait. The shortest
/// are the likeliest to be real.
pub(super) const WAYS: usize = 2;
/// The modular searches in a row that may fail to get to a wait, after which each tries other chains.
pub(super) const ROUNDS: usize = 3;
/// The calls that one of those searches may make beside its shortest chain. With more, it would
/// run most of the program.
pub(super) const MAX_DETOURS: usize = 200;
/// The messages of senders that are not run, for each chain. Each may come at any time, and so
/// multiplies the states.
pub(super) const MESSAGES_FROM_OUTSIDE: usize = 2;
/// The most processes in a modular search whose waits have independent triggers, or that has two nodes.
/// Longer races are mostly ruled out by the order of start-up, which it skips.
pub(super) const MAX_RACE: usize = 2;
/// The calls of a plain search, and those that a probe tries. Each is a branch of every state.
pub(super) const PLAIN_CALLS: usize = 32;
pub(super) const RESCUE_CALLS: usize = 40;
/// How many contexts above a spawn are searched for the function that starts it. A shared helper
/// has most of the program above it.
pub(super) const STARTER_DISTANCE: usize = 200;
/// How many contexts above a client's message are searched for API functions, for the same reason.
pub(super) const CALLER_DISTANCE: usize = 120;
/// How many of the clients' contexts above a member's API count as part of the slice, for the same
/// reason.
pub(super) const CLIENT_CONTEXTS: usize = 2000;
/// The tasks that one task creates at one place. Each makes every later step slower.
pub(super) const MAX_TASKS: u32 = 256;
/// The threads that one thread creates at one place. A thread has less state than a task.
pub(super) const MAX_THREADS: u32 = 1024;
/// The first search of a declared system gets this much work, to get through its elaboration.
pub(super) const SYSTEM_LEAST_WORK: u64 = 10_000;
/// It gets this much more for each synchronization point, so that the cost of a scan grows with its
/// input.
pub(super) const SYSTEM_WORK_PER_POINT: u64 = 100;
/// The second search of a small program, which can hope to visit all states.
pub(super) const PROGRAM_WORK: u64 = 2_000_000;
/// That of a small library gets less, since its clients never stop.
pub(super) const LIBRARY_WORK: u64 = 200_000;
/// A system of more bytes gets less by the square, since its search will not end anyway.
pub(super) const SMALL_SYSTEM_BYTES: u64 = 8_000;
/// With more kinds of task, no search comes near its end.
pub(super) const MAX_SYSTEM_CLASSES: usize = 16;
/// A search that is spent in so few states has computed, and not synchronized.
pub(super) const FEW_STATES: usize = 8;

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

/// The bounds of a search with clients, on a slice of this many instructions.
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
            .map_or(patience, |state| patience.max(state / 4)),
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
