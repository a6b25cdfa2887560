//! One defect, with all that a report needs to explain it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use deadlock_checker::test_plan::TestPlan;

use crate::results::landmark::Landmark;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    Deadlock,
    TimeoutDeadlock,
    SelfCall,
    Starvation,
    /// Only a check looks for it.
    Assertion,
    UnansweredCall,
    /// Only a check looks for it.
    DataRace,
}

impl Rule {
    pub(crate) fn of_cycle(waiters: usize, has_deadline: bool) -> Self {
        match (waiters, has_deadline) {
            (1, _) => Self::SelfCall,
            (_, true) => Self::TimeoutDeadlock,
            _ => Self::Deadlock,
        }
    }

    pub const ALL: &[Self] = &[
        Self::Deadlock,
        Self::TimeoutDeadlock,
        Self::SelfCall,
        Self::Starvation,
        Self::Assertion,
        Self::UnansweredCall,
        Self::DataRace,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Deadlock => "deadlock",
            Self::TimeoutDeadlock => "timeout-deadlock",
            Self::SelfCall => "self-call",
            Self::Starvation => "starvation",
            Self::Assertion => "assertion",
            Self::UnansweredCall => "unanswered-call",
            Self::DataRace => "data-race",
        }
    }

    /// The level of a confirmed finding.
    pub fn level(self) -> Level {
        match self {
            Self::Deadlock | Self::SelfCall | Self::Assertion | Self::DataRace => Level::Error,
            Self::TimeoutDeadlock | Self::Starvation | Self::UnansweredCall => Level::Warning,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// Why the candidate was neither confirmed nor dismissed. Such a result may have no schedule.
    pub undecided: Option<String>,
    /// Those that wait, in the order of the cycle, and then the others that the schedule needs.
    /// The first one always waits, and its wait is the finding's main location.
    pub participants: Vec<Participant>,
    /// What happens from start-up until the processes are stuck. The last steps are the waits.
    pub schedule: Vec<Step>,
    /// The guesses that the schedule rests on, a sentence each.
    pub assumptions: Vec<String>,
    /// Set if the schedule is one under weak memory.
    pub under_sc: Option<UnderSc>,
    /// How many of the first participants make up the defect. Others may be stuck behind it.
    pub(crate) culprits: usize,
    /// How a test can force the schedule, in Erlang.
    pub(crate) test_plan: Option<Arc<TestPlan>>,
}

/// Whether sequential consistency allows the same defect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnderSc {
    Possible,
    Impossible,
    /// A bound ended the search for it.
    Unknown,
}

impl Finding {
    pub fn level(&self) -> Level {
        if self.undecided.is_some() {
            Level::Note
        } else {
            self.rule.level()
        }
    }

    /// Each process that waits, with its wait.
    pub fn waits(&self) -> impl Iterator<Item = (&Participant, &Wait)> {
        self.participants
            .iter()
            .filter_map(|process| Some((process, process.wait.as_ref()?)))
    }

    /// Its waits, their call chains and the steps of its schedule.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        let waits = self.waits().flat_map(|(_, wait)| {
            std::iter::once(&wait.location).chain(wait.chain.iter().map(|frame| &frame.location))
        });
        waits.chain(self.schedule.iter().flat_map(|step| &step.location))
    }

    pub fn location(&self) -> &Location {
        let (_, wait) = self.waits().next().expect("a finding has a wait");
        &wait.location
    }
}

#[derive(Clone, Debug)]
pub struct Participant {
    /// Unique within the finding, such as `orders`, `wallet #2` or `client`.
    pub name: String,
    pub wait: Option<Wait>,
}

#[derive(Clone, Debug)]
pub struct Wait {
    /// The line in the process's own code: the call of an API wrapper, not the wrapper's inside.
    pub location: Location,
    /// Completes "waits for", such as `a reply`, `a message` or `the end of a process`.
    /// Under [`Rule::Assertion`] it follows the name of the process, as `fails assert(n == 1)` does.
    pub awaits: String,
    /// The participant that could end the wait, if any could.
    pub on: Option<usize>,
    /// Whether a timeout ends the wait with a failure.
    pub deadline: bool,
    /// How the process got here, outermost call first.
    pub chain: Vec<Frame>,
    pub(crate) landmark: Landmark,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// Such as `orders:handle_call/3`.
    pub function: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// An index into [`Finding::participants`].
    pub participant: usize,
    /// Follows the participant's name, such as `calls billing with {charge, _}`.
    pub action: String,
    /// The participant that it sends to, calls, answers, starts, stops or waits for.
    pub addressee: Option<usize>,
    /// It is one of the last steps, at which a process stays.
    pub is_stuck: bool,
    /// `None` for a step inside library code.
    pub location: Option<Location>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// Relative to the working directory.
    pub path: PathBuf,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    /// Within [`Source::text`], on character boundaries.
    pub bytes: Range<usize>,
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.source.path == other.source.path
    }
}

/// Both count from 1, and the column counts Unicode code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub fn start(&self) -> Position {
        self.position(self.bytes.start)
    }

    /// The position just after the last character.
    pub fn end(&self) -> Position {
        self.position(self.bytes.end)
    }

    fn position(&self, offset: usize) -> Position {
        let before = &self.source.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Position {
            line: bytecount::count(before.as_bytes(), b'\n') + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}
