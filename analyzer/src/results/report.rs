//! The results of a whole run.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use crate::{ClaimResult, Finding, Location, MemoryModel, ModuleVerdict};

#[derive(Clone, Debug, Default)]
pub struct ScanReport {
    /// Confirmed and undecided results, by file and line.
    pub findings: Vec<Finding>,
    /// The findings that a comment accepts. They are not among `findings`.
    pub suppressed: Vec<Suppressed>,
    /// The findings that [`crate::Baseline::apply`] has taken out of `findings`.
    pub baselined: Vec<Finding>,
    /// Those that [`crate::Baseline::inherit`] has, since an earlier revision has them too.
    pub inherited: Vec<Finding>,
    /// The suppression comments that are unused, malformed or without a reason.
    pub faulty_suppressions: Vec<Caution>,
    /// The candidates that are no finding.
    pub dismissed: Vec<Dismissed>,
    /// What was not understood, by file and line.
    pub gaps: Vec<Gap>,
    pub cautions: Vec<Caution>,
    pub totals: Totals,
    /// The number of source files in other languages of the BEAM, which were not read.
    pub passed_over: usize,
    /// By file. Empty unless the settings ask for it.
    pub modules: Vec<ModuleVerdict>,
}

impl ScanReport {
    pub(crate) fn keep_touching(&mut self, paths: &BTreeSet<PathBuf>) {
        let is_in = |location: &Location| paths.contains(&location.source.path);
        self.findings
            .retain(|finding| finding.locations().any(is_in));
        (self.suppressed).retain(|suppressed| suppressed.finding.locations().any(is_in));
        self.faulty_suppressions
            .retain(|caution| is_in(&caution.location));
        self.gaps.retain(|gap| is_in(&gap.location));
    }
}

#[derive(Clone, Debug)]
pub struct Suppressed {
    pub finding: Finding,
    pub comment: Location,
    /// Empty if the comment gives none.
    pub reason: String,
}

/// A warning that is no finding, such as of a memory order that the memory model does not capture.
#[derive(Clone, Debug)]
pub struct Caution {
    pub location: Location,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub files: usize,
    /// Kinds of process, told apart by where they are started.
    pub processes: usize,
    /// The places where a process of the scanned code sends a request.
    pub request_sites: usize,
    /// Those of them whose target is known.
    pub resolved_request_sites: usize,
    /// How often value flow gave up precision to stay within its caps.
    pub widenings: usize,
    /// The states that all searches visited.
    pub states: usize,
}

#[derive(Clone, Debug)]
pub struct Dismissed {
    pub location: Location,
    pub dismissal: Dismissal,
    /// Why it is no finding, and what was suspected.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dismissal {
    /// Pruned, or a complete search found nothing.
    Refuted,
    /// A search with limited clients and caps found nothing. That is no proof.
    NotFoundWithinBounds,
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub location: Location,
    pub kind: GapKind,
    /// One sentence that names the cause.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapKind {
    /// The whole file was left out.
    UnreadableFile,
    Syntax,
    MissingHeader,
    /// An undefined macro or record, or a construct that is not modelled.
    Construct,
    /// A request or a dynamic call whose target is not known.
    Target,
    /// A C file with a construct that is not supported. Nothing in it was examined.
    Refused,
}

impl GapKind {
    pub(crate) const ALL: &[Self] = &[
        Self::UnreadableFile,
        Self::Syntax,
        Self::MissingHeader,
        Self::Construct,
        Self::Target,
        Self::Refused,
    ];
}

/// The result of exploring one closed program.
#[derive(Clone, Debug)]
pub struct CheckReport {
    /// The entry function, such as `ring:main/0`.
    pub entry: String,
    pub location: Location,
    pub verdict: CheckVerdict,
    pub states: usize,
    pub findings: Vec<Finding>,
    /// Every value that the entry function was seen to return, sorted.
    pub results: Vec<String>,
    /// The exceptions that were seen to end an Ada main program, sorted.
    pub exceptions: Vec<String>,
    /// Whether an Ada program can get where it runs for ever.
    pub is_endless: bool,
    pub gaps: Vec<Gap>,
    pub cautions: Vec<Caution>,
    /// Set where processes share memory.
    pub memory_model: Option<MemoryModel>,
    /// The file of a C program, whose entry may be in a header.
    pub path: Option<PathBuf>,
    /// Whether the program can fail an assertion at all.
    pub has_assertions: bool,
    /// What was looked for besides.
    pub finds_races: bool,
    pub finds_hangs: bool,
    /// The search ended at its first finding.
    pub has_stopped_early: bool,
    /// The verdict is about any number of threads, and says nothing of hangs.
    pub is_unbounded: bool,
    /// The number of those threads with which the finding was confirmed.
    pub threads: Option<u32>,
    pub litmus: Option<LitmusResult>,
    /// Set if the verdict is about a claim, and says nothing of hangs or assertions.
    pub claim: Option<ClaimResult>,
}

impl CheckReport {
    pub(crate) fn new(entry: String, location: Location, verdict: CheckVerdict) -> Self {
        Self {
            entry,
            location,
            verdict,
            states: 0,
            findings: Vec::new(),
            results: Vec::new(),
            exceptions: Vec::new(),
            is_endless: false,
            gaps: Vec::new(),
            cautions: Vec::new(),
            memory_model: None,
            path: None,
            has_assertions: false,
            finds_races: false,
            finds_hangs: true,
            has_stopped_early: false,
            is_unbounded: false,
            threads: None,
            litmus: None,
            claim: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct LitmusResult {
    pub name: String,
    /// What each value of a state is, such as `0:r0` or `[x]`.
    pub columns: Vec<String>,
    /// The final states, sorted.
    pub states: Vec<Vec<String>>,
    pub quantifier: Quantifier,
    pub formula: String,
    /// The executions in which the formula holds, and those in which it does not.
    pub positive: u64,
    pub negative: u64,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Exists,
    NotExists,
    ForAll,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckVerdict {
    Safe,
    Hang,
    /// An assertion can fail, or an operation is invalid.
    Assertion,
    DataRace,
    /// A run refutes the claim.
    Violated,
    /// Nothing was found, but not everything was explored. Holds the reason, which names the
    /// option that raises the bound if there is one.
    Incomplete(String),
}
