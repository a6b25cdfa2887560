//! The functions of the library, and the compiler's built-in ones.

use std::ops::RangeInclusive;

use crate::operator::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Atomic(Atomic, Ordering),
    Thread(Thread),
    Assert,
    StaticAssert,
    Abort,
    Exit,
    Assume,
    NondeterministicBool,
    Malloc,
    Calloc,
    AlignedAlloc,
    Free,
    Memset,
    Memcpy,
    Absolute,
    /// It evaluates its arguments and gives an unknown integer.
    Print,
    Clock,
    /// It gives its first argument.
    Identity,
    /// It evaluates its arguments and gives this integer.
    Inert(i64),
    /// The integer that an object of the thread library holds, and its change. Locks order those.
    State,
    SetState,
    /// A failure, with the words of its argument.
    Misuse,
    /// The value of a variable, or 0 if it has none.
    OrZero,
    /// Whether its argument is a constant.
    IsConstant,
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Init,
    Load,
    Store,
    Exchange,
    Clear,
    TestAndSet,
    Fetch(Operator, Gives),
    /// The expected value is behind a pointer, where a failure leaves the value that it read.
    /// A weak one may also fail for no reason.
    CompareExchange {
        is_weak: bool,
    },
    /// The expected value is an argument.
    CompareAndSwap(Gives),
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gives {
    Old,
    New,
    Success,
}

/// Where an atomic function has its memory orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ordering {
    SequentiallyConsistent,
    ReleaseAcquire,
    /// After the operands.
    Explicit,
    /// The same, but a compare-exchange first says whether it is weak, and pointers count in bytes.
    Gnu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Thread {
    Create,
    Join,
    Detach,
    Exit,
    Myself,
    Equal,
    Lock,
    TryLock,
    /// The same, without synchronizing.
    Seize,
    Unlock,
    Holds,
    Wait,
    /// The same inside a lock or a barrier, where no thread is idle.
    WaitForTurn,
    TimedWait,
    Signal,
    Broadcast,
}

pub(crate) fn function(name: &str) -> Option<Builtin> {
    let atomic = standard_atomic(name)
        .or_else(|| gnu_atomic(name))
        .or_else(|| sync_atomic(name));
    if let Some((atomic, ordering)) = atomic {
        return Some(Builtin::Atomic(atomic, ordering));
    }
    Some(match name {
        "pthread_create" => Builtin::Thread(Thread::Create),
        "pthread_join" => Builtin::Thread(Thread::Join),
        "pthread_detach" => Builtin::Thread(Thread::Detach),
        "pthread_exit" => Builtin::Thread(Thread::Exit),
        "pthread_self" => Builtin::Thread(Thread::Myself),
        "pthread_equal" => Builtin::Thread(Thread::Equal),
        "pthread_mutex_lock" | "__mutex_lock" => Builtin::Thread(Thread::Lock),
        "pthread_mutex_trylock" | "__mutex_trylock" => Builtin::Thread(Thread::TryLock),
        "pthread_mutex_unlock" | "__mutex_unlock" => Builtin::Thread(Thread::Unlock),
        "__mutex_seize" => Builtin::Thread(Thread::Seize),
        "__mutex_holds" => Builtin::Thread(Thread::Holds),
        "__state" => Builtin::State,
        "__set_state" | "pthread_attr_setdetachstate" => Builtin::SetState,
        "__misuse" => Builtin::Misuse,
        "__or_zero" => Builtin::OrZero,
        "__builtin_constant_p" => Builtin::IsConstant,
        "pthread_cond_wait" => Builtin::Thread(Thread::Wait),
        "__wait_for_turn" => Builtin::Thread(Thread::WaitForTurn),
        "pthread_cond_timedwait" => Builtin::Thread(Thread::TimedWait),
        "pthread_cond_signal" => Builtin::Thread(Thread::Signal),
        "pthread_cond_broadcast" => Builtin::Thread(Thread::Broadcast),
        "assert" | "__VERIFIER_assert" => Builtin::Assert,
        "_Static_assert" | "static_assert" => Builtin::StaticAssert,
        "abort"
        | "reach_error"
        | "__VERIFIER_error"
        | "__assert_fail"
        | "__builtin_trap"
        | "__builtin_unreachable" => Builtin::Abort,
        "exit" | "_Exit" | "_exit" => Builtin::Exit,
        "__VERIFIER_assume" => Builtin::Assume,
        "__VERIFIER_nondet_bool" => Builtin::NondeterministicBool,
        "malloc" => Builtin::Malloc,
        "calloc" => Builtin::Calloc,
        "aligned_alloc" => Builtin::AlignedAlloc,
        "free" => Builtin::Free,
        "memset" => Builtin::Memset,
        "memcpy" => Builtin::Memcpy,
        "abs" | "labs" | "llabs" => Builtin::Absolute,
        "ATOMIC_VAR_INIT" | "kill_dependency" | "__builtin_expect" => Builtin::Identity,
        "atomic_is_lock_free" | "__atomic_always_lock_free" | "__atomic_is_lock_free" => {
            Builtin::Inert(1)
        }
        "printf" | "fprintf" | "puts" | "fputs" | "putchar" => Builtin::Print,
        "clock_gettime" => Builtin::Clock,
        "fflush"
        | "perror"
        | "sched_yield"
        | "pthread_yield"
        | "sleep"
        | "usleep"
        | "nanosleep"
        | "_mm_pause"
        | "__builtin_ia32_pause"
        | "__builtin_prefetch"
        | "atomic_signal_fence"
        | "__atomic_signal_fence"
        | "pthread_attr_init"
        | "pthread_attr_destroy"
        | "pthread_mutex_init"
        | "__mutex_init_as"
        | "pthread_mutex_destroy"
        | "pthread_mutexattr_init"
        | "pthread_mutexattr_destroy"
        | "pthread_cond_init"
        | "pthread_cond_destroy"
        | "pthread_condattr_init"
        | "pthread_condattr_destroy"
        | "__VERIFIER_loop_bound"
        | "__VERIFIER_loop_begin"
        | "__VERIFIER_spin_start"
        | "__VERIFIER_spin_end" => Builtin::Inert(0),
        "__VERIFIER_atomic_begin" | "__VERIFIER_atomic_end" => {
            Builtin::Refused("an atomic section must be a function named `__VERIFIER_atomic_...`")
        }
        _ if name.starts_with("__VERIFIER_nondet_") => Builtin::Refused(
            "of the nondeterministic values, only `__VERIFIER_nondet_bool` is supported",
        ),
        _ => return None,
    })
}

fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => Operator::Add,
        "sub" => Operator::Subtract,
        "and" => Operator::And,
        "or" => Operator::Or,
        "xor" => Operator::Xor,
        _ => return None,
    })
}

/// A name of the form `before` + operator, or operator + `after`.
fn fetch(name: &str, before: &str, after: &str) -> Option<Atomic> {
    match name.strip_prefix(before) {
        Some(rest) => Some(Atomic::Fetch(operator(rest)?, Gives::Old)),
        None => Some(Atomic::Fetch(
            operator(name.strip_suffix(after)?)?,
            Gives::New,
        )),
    }
}

fn standard_atomic(name: &str) -> Option<(Atomic, Ordering)> {
    let name = name.strip_prefix("atomic_")?;
    let (name, ordering) = match name.strip_suffix("_explicit") {
        Some(name) => (name, Ordering::Explicit),
        None => (name, Ordering::SequentiallyConsistent),
    };
    let atomic = match name {
        "init" => return Some((Atomic::Init, Ordering::ReleaseAcquire)),
        "thread_fence" => return Some((Atomic::Fence, Ordering::Explicit)),
        "load" => Atomic::Load,
        "store" => Atomic::Store,
        "exchange" => Atomic::Exchange,
        "compare_exchange_strong" => Atomic::CompareExchange { is_weak: false },
        "compare_exchange_weak" => Atomic::CompareExchange { is_weak: true },
        "flag_test_and_set" => Atomic::TestAndSet,
        "flag_clear" => Atomic::Clear,
        _ => Atomic::Fetch(operator(name.strip_prefix("fetch_")?)?, Gives::Old),
    };
    Some((atomic, ordering))
}

fn gnu_atomic(name: &str) -> Option<(Atomic, Ordering)> {
    let atomic = match name.strip_prefix("__atomic_")? {
        "thread_fence" => Atomic::Fence,
        "load_n" => Atomic::Load,
        "store_n" => Atomic::Store,
        "exchange_n" => Atomic::Exchange,
        "compare_exchange_n" => Atomic::CompareExchange { is_weak: false },
        "test_and_set" => Atomic::TestAndSet,
        "clear" => Atomic::Clear,
        name => fetch(name, "fetch_", "_fetch")?,
    };
    Some((atomic, Ordering::Gnu))
}

fn sync_atomic(name: &str) -> Option<(Atomic, Ordering)> {
    let atomic = match name.strip_prefix("__sync_")? {
        "lock_test_and_set" => return Some((Atomic::Exchange, Ordering::ReleaseAcquire)),
        "lock_release" => return Some((Atomic::Clear, Ordering::ReleaseAcquire)),
        "synchronize" => Atomic::Fence,
        "bool_compare_and_swap" => Atomic::CompareAndSwap(Gives::Success),
        "val_compare_and_swap" => Atomic::CompareAndSwap(Gives::Old),
        name => fetch(name, "fetch_and_", "_and_fetch")?,
    };
    Some((atomic, Ordering::SequentiallyConsistent))
}

impl Atomic {
    /// How many arguments come before the memory orders.
    pub fn operands(self) -> usize {
        match self {
            Self::Fence => 0,
            Self::Load | Self::Clear | Self::TestAndSet => 1,
            Self::Init | Self::Store | Self::Exchange | Self::Fetch(..) => 2,
            Self::CompareExchange { .. } | Self::CompareAndSwap(_) => 3,
        }
    }
}

impl Builtin {
    pub fn arity(self) -> RangeInclusive<usize> {
        let exact = match self {
            Self::Inert(_) | Self::Print | Self::Abort | Self::Refused(_) => return 0..=usize::MAX,
            Self::Identity | Self::StaticAssert => return 1..=2,
            Self::Atomic(Atomic::CompareExchange { .. }, Ordering::Explicit) => 5,
            Self::Atomic(Atomic::CompareExchange { .. }, Ordering::Gnu) => 6,
            Self::Atomic(atomic, Ordering::Explicit | Ordering::Gnu) => atomic.operands() + 1,
            Self::Atomic(atomic, _) => atomic.operands(),
            Self::NondeterministicBool | Self::Thread(Thread::Myself) => 0,
            Self::Calloc
            | Self::Clock
            | Self::SetState
            | Self::AlignedAlloc
            | Self::Thread(Thread::Join | Thread::Equal | Thread::Wait | Thread::WaitForTurn) => 2,
            Self::Memset | Self::Memcpy | Self::Thread(Thread::TimedWait) => 3,
            Self::Thread(Thread::Create) => 4,
            Self::Assert
            | Self::Exit
            | Self::Assume
            | Self::Malloc
            | Self::Free
            | Self::Absolute
            | Self::State
            | Self::Misuse
            | Self::OrZero
            | Self::IsConstant
            | Self::Thread(_) => 1,
        };
        exact..=exact
    }
}
