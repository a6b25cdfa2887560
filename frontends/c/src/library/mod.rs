//! What the system's headers declare: types, constants and functions, each in one table.
//! A program's own declaration of a name wins over these.

mod functions;

use deadlock_model::MemoryOrder;

use crate::types::{Integer, Kind, Opaque, Qualifiers, Type};
pub(crate) use functions::{Atomic, Builtin, Gives, Ordering, Thread, function};

/// These are never looked for in the include directories.
pub(crate) const HEADERS: [&str; 17] = [
    "assert.h",
    "errno.h",
    "genmc.h",
    "inttypes.h",
    "limits.h",
    "pthread.h",
    "sched.h",
    "semaphore.h",
    "stdatomic.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "threads.h",
    "unistd.h",
];

/// A built-in header that only gives other names to parts of the library.
pub(crate) fn header_text(name: &str) -> Option<&'static str> {
    match name {
        "threads.h" => Some(include_str!("threads.h")),
        "genmc.h" => Some(include_str!("genmc.h")),
        _ => None,
    }
}

/// Part of the library, written in C. It is read if a program includes the header and has one of the names.
pub(crate) struct Model {
    pub header: &'static str,
    pub names: &'static [&'static str],
    /// With these it is needed only to find misuse.
    pub misuses: &'static [&'static str],
    pub source: &'static str,
}

pub(crate) const MODELS: [Model; 6] = [
    Model {
        header: "pthread.h",
        names: &[
            "pthread_mutexattr_settype",
            "PTHREAD_MUTEX_RECURSIVE",
            RECURSIVE_INITIALIZER,
        ],
        misuses: &["pthread_mutex_destroy"],
        source: include_str!("mutex.c"),
    },
    Model {
        header: "pthread.h",
        names: &["pthread_barrier_t"],
        misuses: &[],
        source: include_str!("barrier.c"),
    },
    Model {
        header: "pthread.h",
        names: &["pthread_once_t"],
        misuses: &[],
        source: include_str!("once.c"),
    },
    Model {
        header: "pthread.h",
        names: &["pthread_rwlock_t"],
        misuses: &[],
        source: include_str!("rwlock.c"),
    },
    Model {
        header: "pthread.h",
        names: &["pthread_spinlock_t"],
        misuses: &[],
        source: include_str!("spinlock.c"),
    },
    Model {
        header: "semaphore.h",
        names: &["sem_t"],
        misuses: &[],
        source: include_str!("semaphore.c"),
    },
];

pub(crate) const RELAXED: i64 = 0;
pub(crate) const CONSUME: i64 = 1;
pub(crate) const ACQUIRE: i64 = 2;
pub(crate) const RELEASE: i64 = 3;
const ACQ_REL: i64 = 4;
pub(crate) const SEQ_CST: i64 = 5;
pub(crate) const RECURSIVE: i64 = 1;
pub(crate) const RECURSIVE_INITIALIZER: &str = "PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP";
/// The functions that can detach a thread. The second does so through its attributes.
pub(crate) const DETACHING: [&str; 2] = ["pthread_detach", "pthread_attr_setdetachstate"];
pub(crate) const EBUSY: i64 = 16;
pub(crate) const ETIMEDOUT: i64 = 110;

/// Compilers take consume for acquire.
pub(crate) fn memory_order(value: i64) -> MemoryOrder {
    match value {
        RELAXED => MemoryOrder::Relaxed,
        CONSUME | ACQUIRE => MemoryOrder::Acquire,
        RELEASE => MemoryOrder::Release,
        ACQ_REL => MemoryOrder::AcquireRelease,
        _ => MemoryOrder::SeqCst,
    }
}

/// Instructions that only tell the processor that the code is waiting.
pub(crate) const RELAXING_INSTRUCTIONS: [&str; 5] = ["nop", "pause", "rep", "wfe", "yield"];

/// A call of a function whose name starts so is one step.
pub(crate) const ATOMIC_PREFIX: &str = "__VERIFIER_atomic_";

pub(crate) fn type_named(name: &str) -> Option<Type> {
    if let Some(plain) = name.strip_prefix("atomic_") {
        let integer = match plain {
            "flag" => Integer::BOOL,
            "char" | "schar" => Integer::CHAR,
            "uchar" => Integer::unsigned(8),
            "short" => Integer::signed(16),
            "ushort" => Integer::unsigned(16),
            "int" => Integer::INT,
            "uint" => Integer::UNSIGNED,
            "long" | "llong" => Integer::LONG,
            "ulong" | "ullong" => Integer::SIZE,
            _ => integer_named(plain)?,
        };
        return Some(Type::from(integer).qualified(Qualifiers {
            is_atomic: true,
            ..Qualifiers::default()
        }));
    }
    Some(Type::from(match name {
        "pthread_mutex_t" => Kind::Opaque(Opaque::Mutex),
        "pthread_cond_t" => Kind::Opaque(Opaque::Condition),
        "pthread_attr_t" | "pthread_mutexattr_t" | "pthread_condattr_t" | "FILE" => {
            Kind::Opaque(Opaque::Other)
        }
        "va_list" => Kind::Unsupported("variable arguments are not supported"),
        _ => Kind::Integer(integer_named(name)?),
    }))
}

fn integer_named(name: &str) -> Option<Integer> {
    Some(match name {
        "bool" => Integer::BOOL,
        "memory_order" | "useconds_t" | "char32_t" => Integer::UNSIGNED,
        "char16_t" => Integer::unsigned(16),
        "wchar_t" | "sig_atomic_t" | "pid_t" | "clockid_t" => Integer::INT,
        "size_t" | "pthread_t" => Integer::SIZE,
        "ssize_t" | "ptrdiff_t" | "time_t" => Integer::LONG,
        _ => {
            let signed = name.strip_prefix('u').unwrap_or(name);
            let bits = match signed.strip_prefix("int")?.strip_suffix("_t")? {
                "8" | "_least8" | "_fast8" => 8,
                "16" | "_least16" => 16,
                "32" | "_least32" => 32,
                "64" | "_least64" | "_fast16" | "_fast32" | "_fast64" | "ptr" | "max" => 64,
                _ => return None,
            };
            Integer {
                bits,
                signed: signed == name,
            }
        }
    })
}

pub(crate) const TIME_FIELDS: [&str; 2] = ["tv_sec", "tv_nsec"];

/// The fields of a struct of the library, which are all `long`.
pub(crate) fn struct_named(tag: &str) -> Option<[&'static str; 2]> {
    (tag == "timespec").then_some(TIME_FIELDS)
}

pub(crate) fn constant(name: &str) -> Option<(i64, Integer)> {
    let value = match name {
        "memory_order_relaxed" | "__ATOMIC_RELAXED" => RELAXED,
        "memory_order_consume" | "__ATOMIC_CONSUME" => CONSUME,
        "memory_order_acquire" | "__ATOMIC_ACQUIRE" => ACQUIRE,
        "memory_order_release" | "__ATOMIC_RELEASE" => RELEASE,
        "memory_order_acq_rel" | "__ATOMIC_ACQ_REL" => ACQ_REL,
        "memory_order_seq_cst" | "__ATOMIC_SEQ_CST" => SEQ_CST,
        "false" | "EXIT_SUCCESS" | "PTHREAD_PROCESS_PRIVATE" | "CLOCK_REALTIME" => 0,
        "true" | "EXIT_FAILURE" | "PTHREAD_PROCESS_SHARED" | "CLOCK_MONOTONIC" | "EPERM" => 1,
        "__STDC__" | "__STDC_HOSTED__" | "__linux__" | "__LP64__" => 1,
        "ATOMIC_BOOL_LOCK_FREE"
        | "ATOMIC_CHAR_LOCK_FREE"
        | "ATOMIC_SHORT_LOCK_FREE"
        | "ATOMIC_INT_LOCK_FREE"
        | "ATOMIC_LONG_LOCK_FREE"
        | "ATOMIC_LLONG_LOCK_FREE"
        | "ATOMIC_POINTER_LOCK_FREE" => 2,
        "PTHREAD_MUTEX_NORMAL" | "PTHREAD_MUTEX_DEFAULT" | "PTHREAD_CREATE_JOINABLE" => 0,
        "PTHREAD_MUTEX_RECURSIVE" => RECURSIVE,
        "PTHREAD_MUTEX_ERRORCHECK" => 2,
        "PTHREAD_CREATE_DETACHED" => 1,
        "__GNUC__" => 12,
        "__STDC_VERSION__" => 201_112,
        "PTHREAD_BARRIER_SERIAL_THREAD" | "EOF" => -1,
        "EINTR" => 4,
        "EAGAIN" => 11,
        "ENOMEM" => 12,
        "EBUSY" => EBUSY,
        "EINVAL" => 22,
        "EDEADLK" => 35,
        "ETIMEDOUT" => ETIMEDOUT,
        "CHAR_BIT" => 8,
        _ => return limit(name),
    };
    Some((value, Integer::INT))
}

fn limit(name: &str) -> Option<(i64, Integer)> {
    let (stem, end) = name.rsplit_once('_')?;
    let signed = stem.strip_prefix('U').unwrap_or(stem);
    let bits = match signed {
        "CHAR" | "SCHAR" | "INT8" => 8,
        "SHRT" | "INT16" => 16,
        "INT" | "INT32" => 32,
        "LONG" | "LLONG" | "INT64" | "INTPTR" | "INTMAX" | "PTRDIFF" | "SIZE" => 64,
        _ => return None,
    };
    let ty = Integer {
        bits,
        signed: signed == stem && stem != "SIZE",
    };
    let value = match (end, ty.signed) {
        ("MAX", true) => i64::MAX >> (64 - bits),
        ("MAX", false) => ty.wrap(-1),
        ("MIN", true) => i64::MIN >> (64 - bits),
        _ => return None,
    };
    Some((value, ty.promoted()))
}

/// Streams and the names of functions are null, since nothing is printed.
pub(crate) fn is_null_pointer(name: &str) -> bool {
    matches!(
        name,
        "NULL" | "nullptr" | "stdout" | "stderr" | "__func__" | "__FUNCTION__"
    )
}

/// It initializes an object of any type with zeros.
pub(crate) fn is_zero_initializer(name: &str) -> bool {
    matches!(
        name,
        "PTHREAD_MUTEX_INITIALIZER"
            | "PTHREAD_COND_INITIALIZER"
            | "PTHREAD_RWLOCK_INITIALIZER"
            | "PTHREAD_ONCE_INIT"
            | "ATOMIC_FLAG_INIT"
    )
}

pub(crate) fn is_macro(name: &str) -> bool {
    name == "NULL"
        || is_zero_initializer(name)
        || (constant(name).is_some() && !name.contains(char::is_lowercase))
}
