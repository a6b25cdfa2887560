//! What differs between languages beyond their code. A frontend sets it, so that no analysis need
//! ask which language it is looking at.

#[derive(Clone, Copy, Debug)]
pub struct Policies {
    /// Processes read and write one memory, and so depend on each other without naming each other.
    pub shares_memory: bool,
    /// Processes wait at receives, each on a mailbox of its own.
    pub has_mailboxes: bool,
    /// Code outside the program can get hold of a process, and send to it.
    pub is_open: bool,
    /// The function that starts the program gives a result.
    pub start_has_result: bool,
    /// Values have ranges that are checked, and a variable may have no value yet.
    pub checks_values: bool,
    /// Plain data, such as an index, picks the lock or the process that an operation is on.
    pub addresses_by_data: bool,
    /// The stack is finite, so no real run waits at the bottom of an unbounded recursion.
    pub has_bounded_stack: bool,
    pub timeouts: Timeouts,
    pub exits: Exits,
    /// `None` where an exception is no pair of a class and a reason.
    pub exception_classes: Option<ExceptionClasses>,
}

impl Policies {
    /// For tasks and threads, which meet at entries, locks and shared variables.
    pub const SHARED_MEMORY: Self = Self {
        shares_memory: true,
        has_mailboxes: false,
        is_open: false,
        start_has_result: false,
        checks_values: true,
        addresses_by_data: true,
        has_bounded_stack: true,
        timeouts: Timeouts::OnTaskOps,
        exits: Exits::Silent,
        exception_classes: None,
    };

    /// For processes that share nothing, and only send messages.
    pub const fn message_passing(exits: Exits, exception_classes: ExceptionClasses) -> Self {
        Self {
            shares_memory: false,
            has_mailboxes: true,
            is_open: true,
            start_has_result: true,
            checks_values: false,
            addresses_by_data: false,
            has_bounded_stack: false,
            timeouts: Timeouts::OnReceives,
            exits,
            exception_classes: Some(exception_classes),
        }
    }
}

/// Where a program says how long a wait may last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeouts {
    /// In the [`crate::Timeout`] of a receive, and in timers.
    OnReceives,
    /// In the [`crate::WaitLimit`] of a [`crate::TaskOp`].
    OnTaskOps,
}

/// What other processes learn when one ends.
#[derive(Clone, Copy, Debug)]
pub enum Exits {
    /// Only that it has ended, by joining it. Each abnormal end is a crash.
    Silent,
    /// A reason, through links and monitors.
    WithReason {
        /// Tells the reason of a crash from one that the process chose, which may be a result.
        is_crash: fn(&crate::Heap, crate::Value) -> bool,
    },
}

impl Exits {
    pub fn have_reasons(self) -> bool {
        matches!(self, Self::WithReason { .. })
    }
}

/// The atoms that can be the first part of an exception.
#[derive(Clone, Copy, Debug)]
pub struct ExceptionClasses {
    /// Something has gone wrong.
    pub failures: &'static [&'static str],
    /// It carries a result out of nested calls.
    pub non_local_return: &'static str,
}

impl ExceptionClasses {
    /// All of them, or only the failures.
    pub fn caught(self, only_failures: bool) -> impl Iterator<Item = &'static str> {
        let result = (!only_failures).then_some(self.non_local_return);
        self.failures.iter().copied().chain(result)
    }
}
