//! Independence: what a step does that others could notice, and what others could do to it.

use deadlock_model::{Value, Values};

/// Something that a process does, or would do if it could go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Touch {
    /// It may matter to any step at all.
    Anything,
    /// The keys of an address, outermost first.
    Read(Values),
    Write(Values),
    Lock(Value),
    /// A call joins the queue of this owner and entry.
    Join(Value, Value),
    /// A call goes to this task, but only after it has served an earlier one. That
    /// cannot come before its next step.
    After(u32),
    /// A call leaves a queue of this owner without being accepted.
    Leave(Value),
    /// It depends on which calls this owner has not got.
    Look(Value),
    /// A call of this process is accepted or answered.
    Answer(u32),
    Mail {
        to: u32,
        from: u32,
    },
    /// The process is activated, completed or interrupted, or ends.
    Life(u32),
    Get(Value),
    Put(Value),
}

/// A process that another has called, and that must move before the caller can.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Server {
    pub slot: u32,
    pub pid: Value,
}

impl Touch {
    /// This touch with the two processes in each other's place.
    pub fn swapped(&self, a: u32, b: u32) -> Self {
        let swap = |slot| match slot {
            _ if slot == a => b,
            _ if slot == b => a,
            _ => slot,
        };
        match *self {
            Self::After(slot) => Self::After(swap(slot)),
            Self::Answer(slot) => Self::Answer(swap(slot)),
            Self::Life(slot) => Self::Life(swap(slot)),
            Self::Mail { to, from } => Self::Mail {
                to: swap(to),
                from: swap(from),
            },
            _ => self.clone(),
        }
    }

    pub fn goes_to(&self, server: Server) -> bool {
        matches!(*self, Self::Join(owner, _) if owner == server.pid)
    }
}

/// The touches of others that can enable a step, disable it, or change what it does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Concern {
    Anything,
    Exactly(Touch),
    /// An access to this address, to a part of it or to a composite around it.
    Writes(Values),
    Reads(Values),
    /// Mail from any but these senders.
    Mail {
        to: u32,
        except: Vec<u32>,
    },
}

impl Concern {
    pub fn is_raised_by(&self, touch: &Touch) -> bool {
        match (self, touch) {
            (Self::Anything, _) | (_, Touch::Anything) => true,
            (Self::Exactly(other), _) => other == touch,
            (Self::Writes(list), Touch::Write(other)) | (Self::Reads(list), Touch::Read(other)) => {
                list.starts_with(other) || other.starts_with(list)
            }
            (Self::Mail { to: number, except }, Touch::Mail { to, from }) => {
                number == to && !except.contains(from)
            }
            _ => false,
        }
    }
}
