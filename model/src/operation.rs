//! The operations through which processes affect each other.

use serde::{Deserialize, Serialize};

use crate::{MemoryOp, TaskOp};

/// Library models call an operation by its name in snake case. The result is `ok` unless stated.
///
/// A *process* operand is a process or an unknown, never a name: see [`Op::Locate`]. An unknown
/// stands for a process outside the analysis. It is alive and answers every request with an
/// unknown, and whatever it is sent has escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Op {
    /// `()`: a fresh unknown.
    Unknown,
    /// `()`: the unknown process that owns something which the caller holds, and so may be the caller.
    UnknownOwner,
    /// `()`: a new process that the search does not run, and so none that it does.
    UnknownProcess,
    /// `()`: a value that is fixed but not known. A run that gets here is not fully understood.
    Unmodelled,
    /// `()`: the model assumes that no run gets here.
    Impossible,
    /// `(value)`: code outside the analysis now holds the value, and may send to the caller.
    Escape,
    /// `(sentence)`: a run that gets here rests on the guess that this atom states.
    Assume,
    /// `(key, default)`: the default of a setting, or in some searches another value.
    Configured,
    /// `()`: a fresh reference.
    NewReference,
    /// `()`: a fresh reference for [`Op::Request`] or [`Op::Await`], which no receive waits for.
    NewHandle,

    /// `(closure, linked)` or `(closure, linked, key, prefix)`, which also starts to [`Op::Monitor`]
    /// with the new process appended to `prefix`. Gives the new process.
    Spawn,
    /// `(closure, node)`: a new process on that other node, or an unknown if it is not run.
    SpawnRemote,
    /// `(reason, abnormal)`: ends the caller. An abnormal end kills linked processes that do not
    /// trap. A process that returns ends normally with the value as its reason.
    Exit,
    /// `()`: ends every process.
    Halt,
    /// `()`: when the running function returns, it does so to the root of the process.
    DropStack,
    /// `(process, reason, force)`. A process that traps gets `{tag, sender, reason}`; another ends
    /// if `force` is `abnormal`, and ignores it if `normal`. `kill` ends even one that traps.
    Signal,
    /// `(tag)`: exit signals become messages with this tag, or no longer if it is `false`. Gives
    /// the earlier tag.
    Trap,
    /// `(process)`: `false` if it has ended.
    Link,
    /// `(process)`.
    Unlink,
    /// `(process, key, prefix)`: when it ends, the caller gets the tuple `prefix` with the reason
    /// appended. Gives `false`, and watches nothing, if it has ended already.
    Monitor,
    /// `(key)`, or `(key, process)` for that of another: whether that monitor was still active.
    Demonitor,
    /// `(process)`: a boolean.
    IsAlive,
    /// `(process)`: the atom that it is registered as, or `undefined`.
    NameOf,

    /// `(name, process)`: `false` if the name, which may be any value, is taken. Names go when
    /// their process ends. With a third operand it is also `false` if the process has a name of
    /// the same kind: an atom, or a tuple with the same tag.
    Register,
    /// `(name)`: whether it was registered.
    Unregister,
    /// `(target, request)`: the process that a name stands for, or `undefined`; a process stands
    /// for itself. An unknown may be taken for a server that has a clause for `request`.
    Locate,
    /// `(name, request, node)`: the same on that other node, or an unknown if it is not run.
    LocateRemote,

    /// `(process, message)`. The answer to a request is the message `{handle, value}` or
    /// `{tag, handle, value}`. With a third operand it overtakes all messages that have none.
    Send,
    /// `(process, message, key, delay, repeats)`: a timer, which may deliver the message at any time.
    /// If `repeats` is no boolean but the name of the process, the timer outlives that process.
    SendLater,
    /// `(name, message, key, delay)`: a timer for the next process that has this name.
    SendWhenNamed,
    /// `(key)`: whether that timer was stopped before it delivered. With a second operand it goes on.
    CancelTimer,
    /// `(process, handle, message, timeout)`: sends and then waits as [`Op::Await`] does. With the
    /// caller as its target it is a self-call, sends nothing and gives `self`.
    Request,
    /// `(process, handle, timeout)`: waits for the answer, from whoever holds the handle. Gives
    /// `{reply, value}`, `{down, reason}` if the process ends first, or `timeout`. The timeout is
    /// a deadline, except that 0 is a poll.
    Await,
    /// `(process, timeout)`: waits for it to end, and gives `{down, reason}` or `timeout`. With
    /// the caller as its target it is a self-call, and gives `self`.
    Join,

    /// `(key)`: `{ok, value}` or `error`, from the caller's own dictionary.
    LocalGet,
    /// `(key, value)`.
    LocalPut,
    /// `(key)`.
    LocalDelete,
    /// `()`: a list of `{key, value}`.
    LocalAll,

    /// `(space)`: the shared store of that name, which may be any value, is now known to be empty.
    StoreCreate,
    /// `(space, key)`: `{ok, value}` or `error`; but `unknown` for a missing key if this run did
    /// not create the store.
    StoreGet,
    /// `(space, key, value)`.
    StorePut,
    /// `(space, key)`.
    StoreDelete,
    /// `(space)`: a list of `{key, value}`, or an unknown if the store is not followed.
    StoreAll,
    /// `(space)`: the one point of an atomic function at which other processes may run first.
    Yield,
    /// `()`: does nothing, as a step of its own, so that a claim can see the caller here. `(label)`
    /// comes before a labelled statement, and `(label, the empty list)` after it.
    #[strum(disabled)]
    Pause,

    #[strum(disabled)]
    #[serde(skip)]
    Memory(MemoryOp),
    #[strum(disabled)]
    #[serde(skip)]
    Task(TaskOp),
}

impl Op {
    /// Whether the caller can block in it.
    pub fn waits(self) -> bool {
        matches!(self, Self::Request | Self::Await | Self::Join)
    }

    /// Whether its first operand names a shared store.
    pub fn uses_store(self) -> bool {
        use Op::{StoreAll, StoreCreate, StoreDelete, StoreGet, StorePut, Yield};
        matches!(
            self,
            StoreCreate | StoreGet | StorePut | StoreDelete | StoreAll | Yield
        )
    }
}
