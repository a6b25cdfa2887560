//! The arguments of `check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use deadlock_analyzer::{Claim, Error, Fairness, ProofRule, Queues, Settings};

use super::Common;

#[derive(Args)]
// It has no cache, but takes the same options as a scan so that one command line serves both.
#[command(mut_arg("no_cache", |flag| flag.hide(true)), mut_arg("cache_dir", |flag| flag.hide(true)))]
pub struct Check {
    /// The files and folders that hold the program
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The function, without arguments, that runs the program: MODULE:FUNCTION, an Ada main or a
    /// C function [default: every exported main/0, every Ada main, and each C file's main]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// How to write the results
    #[arg(long, value_enum, default_value_t = CheckFormat::Text)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub common: Common,
    /// Search on after the first finding
    #[arg(long, help_heading = "Search")]
    all: bool,
    /// What not to look for
    #[arg(
        long,
        value_enum,
        value_name = "KINDS",
        value_delimiter = ',',
        help_heading = "Search"
    )]
    skip: Vec<Skipped>,
    /// Explore even the schedules that differ only in the order of independent steps
    #[arg(long, help_heading = "Search")]
    no_reduction: bool,
    /// Let time pass only while no process can run, so that delays and timeouts expire in their order
    #[arg(long, help_heading = "Search")]
    timed: bool,
    /// Under Release-Acquire, let only K reads in one run change a thread's view
    #[arg(long, value_name = "K", help_heading = "Search")]
    view_bound: Option<u16>,
    /// Under sequential consistency, let one run switch between processes only K times
    #[arg(long, value_name = "K", help_heading = "Search")]
    context_bound: Option<u16>,
    /// Check the assertions of a C program for any number of threads that run this function
    #[arg(long, value_name = "FUNCTION", help_heading = "Search")]
    unbounded: Option<String>,
    /// Roughly how many megabytes the states of one search may take [default: 2048]
    #[arg(long, value_name = "MB", help_heading = "Search")]
    max_memory: Option<NonZeroUsize>,
    #[command(flatten)]
    claims: Claims,
}

#[derive(Args)]
#[command(next_help_heading = "Claims", group = ArgGroup::new("claim").args(["ltl", "proof_rule"]))]
struct Claims {
    /// Test a formula of linear temporal logic, such as '[] (T0.N > 0 -> <> done(T0))', in place
    /// of hangs. Its atoms are comparisons, done(P), at(P, PLACE), sent(P, TAG) and received(P, TAG).
    /// With --timed, `clock` is the time since the start in milliseconds
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    ltl: Option<String>,
    /// Which endless runs count against the formula [default: full]
    #[arg(long, value_enum, requires = "ltl", conflicts_with = "proof_rule")]
    fairness: Option<FairnessName>,
    /// Which waiting caller an entry accepts [default: any under --fairness justice, else fifo]
    #[arg(long, value_enum, requires = "claim")]
    queues: Option<QueuesName>,
    /// Test the premises of a proof rule of Pnueli and de Roever
    #[arg(long, value_enum, value_name = "RULE", requires = "phi")]
    proof_rule: Option<RuleName>,
    /// The assertion that always holds, or that holds until --psi does
    #[arg(long, value_name = "ASSERTION", allow_hyphen_values = true)]
    #[arg(requires = "proof_rule", conflicts_with = "ltl")]
    phi: Option<String>,
    /// The assertion that comes to hold
    #[arg(long, value_name = "ASSERTION", allow_hyphen_values = true)]
    #[arg(requires = "proof_rule", conflicts_with = "ltl")]
    psi: Option<String>,
    /// The process whose transitions lead from --phi to --psi
    #[arg(
        long,
        value_name = "PROCESS",
        requires = "proof_rule",
        conflicts_with = "ltl"
    )]
    helpful: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Skipped {
    Hangs,
    /// A plain access then counts as a relaxed atomic one
    Races,
}

#[derive(Clone, Copy, ValueEnum)]
enum FairnessName {
    /// All of them
    None,
    /// Those on which each process that stays enabled moves
    Justice,
    /// The just ones on which no caller, lock waiter or message is passed over for ever
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
enum QueuesName {
    Fifo,
    Any,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    Invariance,
    Justice,
    Fairness,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Sarif,
}

impl Check {
    pub fn settings(&self) -> Result<Settings, Error> {
        let mut settings = self.common.settings()?;
        settings.reduction = !self.no_reduction;
        settings.finds_all = self.all;
        settings.skips_hangs = self.skip.contains(&Skipped::Hangs);
        settings.skips_races = self.skip.contains(&Skipped::Races);
        settings.timed = self.timed;
        settings.view_bound = self.view_bound;
        settings.context_bound = self.context_bound;
        settings.unbounded = self.unbounded.clone();
        settings.max_memory = self.max_memory.map(NonZeroUsize::get);
        settings.claim = self.claims.formula().or_else(|| self.claims.proof());
        settings.queues = self.claims.queues.map(|queues| match queues {
            QueuesName::Fifo => Queues::Fifo,
            QueuesName::Any => Queues::Any,
        });
        Ok(settings)
    }
}

impl Claims {
    fn formula(&self) -> Option<Claim> {
        Some(Claim::Ltl {
            formula: self.ltl.clone()?,
            fairness: match self.fairness {
                Some(FairnessName::None) => Fairness::None,
                Some(FairnessName::Justice) => Fairness::Justice,
                Some(FairnessName::Full) | None => Fairness::Full,
            },
        })
    }

    fn proof(&self) -> Option<Claim> {
        Some(Claim::Proof {
            rule: match self.proof_rule? {
                RuleName::Invariance => ProofRule::Invariance,
                RuleName::Justice => ProofRule::Justice,
                RuleName::Fairness => ProofRule::Fairness,
            },
            phi: self.phi.clone()?,
            psi: self.psi.clone(),
            helpful: self.helpful.clone(),
        })
    }
}
