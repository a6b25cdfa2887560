//! A run of message passing as a test can force it: whom to call with what, and who runs when.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A *role* is an index into `roles`. Every role is held, except in its turns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestPlan {
    pub roles: Vec<Role>,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    pub entrance: Entrance,
    pub registered: Option<Sample>,
    /// Set for the processes of the defect.
    pub wait: Option<Posture>,
}

/// How a process comes into the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entrance {
    /// It makes calls from outside.
    Caller,
    /// It is the process that its parent starts after `elders` others.
    Child {
        parent: usize,
        elders: usize,
    },
    /// The search began with it. This call would start it, if any was found.
    Resident(Option<Invocation>),
    /// A library starts it for its own ends, and the real one may do so differently.
    Library,
    OtherNode,
}

/// Where a process is stuck.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Posture {
    /// It is a library server with its work unfinished.
    pub is_serving: bool,
    /// The module and the name of the function, if it is at a receive in user code.
    pub receive: Option<(String, String)>,
    /// It also waits here when all is well.
    pub is_idle: bool,
    pub has_deadline: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invocation {
    pub file: PathBuf,
    pub module: String,
    pub function: String,
    pub args: Vec<Sample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Turn {
    /// The role makes a call of start-up, and runs until it waits.
    Start(usize, Invocation),
    /// The same for a client.
    Call(usize, Invocation),
    /// Its call has returned by now.
    Returned(usize),
    /// It runs until it waits again.
    Run(usize),
    /// The same, once its timeout has expired.
    Expire(usize),
    /// A timer puts this message into its mailbox.
    Timer(usize, Sample),
    /// Code outside the search does.
    Deliver(usize, Sample),
}

/// A value that fits all that the run has asked about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sample {
    Atom(String),
    Int(i64),
    Float(f64),
    Bytes(Vec<u8>),
    Tuple(Vec<Sample>),
    List(Vec<Sample>),
    Map(Vec<(Sample, Sample)>),
    /// The process with this role.
    Process(usize),
    /// The run has asked so little that a value of another kind would do too.
    Any(Box<Sample>),
    /// A process that does nothing.
    Bystander,
    NewReference,
    /// A function that does nothing, with its arity if that is known.
    Function(Option<usize>),
    /// Only the program can make it. The words say what it is.
    Private(String),
}

impl Sample {
    /// It and all that it holds.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Tuple(parts) | Self::List(parts) => parts.iter().collect(),
            Self::Map(entries) => entries
                .iter()
                .flat_map(|entry| [&entry.0, &entry.1])
                .collect(),
            Self::Any(sample) => vec![&**sample],
            _ => Vec::new(),
        };
        let inner = inner.into_iter().flat_map(Self::parts);
        std::iter::once(self).chain(inner).collect()
    }

    pub fn private_part(&self) -> Option<&str> {
        self.parts().into_iter().find_map(|sample| match sample {
            Self::Private(words) => Some(words.as_str()),
            _ => None,
        })
    }
}
