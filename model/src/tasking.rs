//! The operations of processes that share memory and meet at entries and locks.

use crate::{Literal, Prim};

/// The keys that a composite value has if it is an array.
pub mod array {
    pub const FIRST: &str = "'first";
    pub const LAST: &str = "'last";
    /// The value of each element that has no key of its own.
    pub const OTHERS: &str = "'others";
}

/// The name of the [`Prim::Opaque`] that a variable holds before it is given a value. Where to
/// read such a variable is a failure, it holds this atom instead.
pub const UNSET: &str = "unset";

/// What a join gives for a thread that has been joined or detached.
pub const JOINED: &str = "joined";

/// Memory is a set of blocks, each a composite value whose components are variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOp {
    /// `(name)`: the address of a new, empty block.
    Allocate,
    /// `(address)`: gives up the block that holds the address.
    Free,
    /// `(address)`.
    Load(Access),
    /// `(address, value)`.
    Store(Access),
    /// An atomic read-modify-write, which gives the value that it read. The second order holds where
    /// it writes nothing.
    Update(Update, MemoryOrder, MemoryOrder),
    /// `()`: the address of some block that the caller has allocated under an atom and not yet freed,
    /// or 0.
    AnyLocal,
}

/// The memory orders of C11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SeqCst,
}

impl MemoryOrder {
    pub fn acquires(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Release)
    }

    pub fn releases(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Acquire)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// `(address, value)`.
    Exchange,
    /// `(address, value, expected)`: only a load, unless it reads the expected value.
    CompareExchange,
    /// `(address, operand, bits, signed)`: writes what this primitive makes of the old value and the
    /// operand, after [`Prim::Wrap`].
    Apply(Prim),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// No other process can be using the variable: it is new, constant, or behind a lock.
    Exclusive,
    Plain,
    /// A plain access that is always a step of its own.
    Volatile,
    /// A load that only makes sure that the object has not been freed.
    Presence,
    Atomic(MemoryOrder),
}

/// An *owner* of entry queues is a process, or an address that the caller has locked. An *entry*
/// is `{name, overload, index}`, with the empty list for no index, or else the process that waits
/// on a condition variable.
/// A *call* is `{caller, ticket,
/// manner, arguments...}`, where the ticket tells apart the open calls of one caller. A *master* is
/// `{process, id}`. A *channel* is a literal atom that is the same for all operations that can meet.
///
/// An *interrupt* is raised as `{interrupt, cause}` in place of an operation that
/// [`Self::is_interruptible`] or of an atomic store, unless the process holds a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskOp {
    /// `(channel, closure, master, group, name)`: a new process that depends on the master.
    Create,
    /// `()`: waits until the caller's group is activated.
    Dormant,
    /// `(group)`: lets its processes go on, and waits until each is [`Self::Activated`]. Gives
    /// whether all have succeeded.
    Activate,
    /// `()`.
    Activated,
    /// `(exception or the empty list)`: the caller takes no more calls. They give `down`. An
    /// exception that is an atom fails an activation that is still under way.
    Complete,
    /// `(master, aborts)`: waits until its dependents have ended. Once all that are left offer
    /// to terminate, they are interrupted with `terminate`.
    AwaitDependents,
    /// `(process)`: interrupts it and its dependents with `abort`.
    Abort,
    /// `(process)`: whether it has neither completed nor been aborted.
    IsCallable,

    /// `(channel, owner, entry, call)`: puts a new or an accepted call last in the queue.
    Enqueue,
    /// `(channel, owner, entries, wait_limit)`: takes the first call of any entry in the list, in
    /// which `false` stands for a closed one. Gives `{position, entry, call}` or `timeout`.
    Select,
    /// `(call, answer)`.
    Reply,
    /// `(channel, ticket, wait_limit)`: waits for the answer to the caller's call. Only a call that
    /// is still queued can give `timeout`, and `gone` if its object has been freed.
    Collect,
    /// `(owner)`: every call in its queues gives `gone`.
    Flush,
    /// `(owner)`: as `Flush`, for any one of the calls.
    FlushOne,
    /// `(owner, entry)`: the length of its queue.
    Count,
    /// `(owner)`: a list of the entries that have calls.
    Queued,

    /// `(channel, address, purpose)`: waits until nobody holds the address, the caller included.
    /// The purpose names the operation that the lock is around, or is `true` if the code itself
    /// says when to unlock.
    Lock,
    /// `(channel, address, purpose)`: locks the address if it is free, and gives whether it was.
    /// With the purpose `false` it does not synchronize with the last holder.
    TryLock,
    /// `(address)`: whether the caller has locked it.
    Holds,
    /// `(address)`.
    Unlock,

    /// `(ticket, wait_limit)`: the caller is interrupted with the ticket when that call is answered,
    /// or when its wait limit ends.
    Arm,
    /// `(ticket)`.
    Disarm,
    /// `(wait_limit)`: time passes. An endless sleep is one turn of a loop that has no exit.
    Sleep,
    /// `(time_point or the empty list, seconds)`: the microseconds from now until that long after
    /// the time point, or after now. Where time counts, the wait limit of a wait is a tuple of itself and such a length.
    TimeUntil,
    /// `(time_point, microseconds)`: the time point, which is `{variable, process or the empty list}`,
    /// is that long after now.
    SetTimePoint,
    /// `()`: lies between two turns of a polling loop, and waits for as long as another would change nothing.
    Spin,
    /// `()`: the run passes something that the model cannot follow, so a later hang is in doubt.
    /// With a value as its operand, only if the search has lost track of that.
    Unfollowed,

    /// `()`.
    Fence(MemoryOrder),
    /// `(process)`: it ends with the program, and cannot be joined.
    Detach,
    /// `()`: the program is ending, so it is no hang if a detached process never goes on.
    Shutdown,
    /// `(count)`: any integer from 0 to below the count.
    Choose,
    /// `(words)`: the program fails here. The atom follows the name of the process in a sentence.
    Fail,
    /// `(is_exit)`: the process goes no further, and no hang is believed afterwards. Either it ends
    /// the program, or an assumption has failed and the run is no real one.
    Halt,
    /// `(closure)`: any number of new processes that run it. Gives a process that stands for them.
    SpawnReplicaSet,
}

impl TaskOp {
    pub fn is_interruptible(self) -> bool {
        use TaskOp::{AwaitDependents, Collect, Enqueue, Lock, Select, Sleep, Spin};
        matches!(
            self,
            AwaitDependents | Collect | Enqueue | Lock | Select | Sleep | Spin
        )
    }
}

/// How long a wait lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum WaitLimit {
    Endless,
    /// It gives up unless it can go on at once.
    Immediate,
    Poll,
    /// A poll with its seconds, which are more than any process is taken to compute for.
    Long(i64),
    Deadline,
    /// Endless, but the process offers to terminate.
    Terminable,
}

impl WaitLimit {
    /// As an operand: the seconds of a long one, and else its name in snake case.
    pub fn literal(self) -> Literal {
        match self {
            Self::Long(seconds) => Literal::Int(seconds),
            _ => Literal::Atom(<&str>::from(self).into()),
        }
    }

    pub fn is_poll(self) -> bool {
        matches!(self, Self::Poll | Self::Long(_))
    }
}

/// How a call stands in a queue. An operand names it in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CallMode {
    /// A timeout or an interrupt can take it back.
    Revocable,
    Firm,
    /// Only a process that is waiting for it can see it.
    #[strum(serialize = "brief")]
    Conditional,
}
