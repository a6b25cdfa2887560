//! What a user can claim about all runs of a program. Atoms are numbered as its watch has them.

use deadlock_ltl::{Automaton, Formula};

pub enum Claim {
    Ltl {
        /// It accepts the runs on which the formula is false.
        violations: Automaton,
        has_next: bool,
        fairness: Fairness,
    },
    /// The premises of a proof rule. Both assertions are propositional, and share their atoms.
    Proof {
        rule: ProofRule,
        phi: Formula,
        /// The rule of invariance has none.
        psi: Option<Formula>,
    },
}

/// Which infinite runs count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    None,
    /// A process that stays enabled moves.
    Justice,
    /// Besides, what is passed over again and again is served in the end: a caller at an entry, a
    /// process at a lock, a message in transit.
    Full,
}

/// The rules of Pnueli and de Roever. The last two have the watch's helpful process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofRule {
    Invariance,
    Justice,
    Fairness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premise {
    /// φ holds at the start.
    Initially,
    /// Every transition leads from φ to φ, or to ψ if the rule has one.
    Preserved,
    /// Every transition of the helpful process leads from φ to ψ.
    Helpful,
    /// With φ, either ψ holds or the helpful process is enabled.
    Enabled,
    /// With φ, either ψ holds or the helpful process waits at an entry.
    AtEntry,
    /// From φ, every just run comes to ψ or accepts a call of that entry.
    Accepts,
}
