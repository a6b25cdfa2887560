//! What a user claims about all runs of a program.

pub use deadlock_checker::{Fairness, ProofRule, Queues};

/// A statement that a check tests in place of the absence of hangs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A formula of linear temporal logic holds on every run that is fair enough.
    Ltl { formula: String, fairness: Fairness },
    /// The premises of a proof rule hold. Only invariance has no `psi` and no `helpful` process.
    Proof {
        rule: ProofRule,
        phi: String,
        psi: Option<String>,
        helpful: Option<String>,
    },
}

impl Claim {
    /// Justice leaves open which caller is accepted, and a queue would settle that.
    pub(crate) fn usual_queues(&self) -> Queues {
        match self {
            Self::Ltl {
                fairness: Fairness::Justice,
                ..
            } => Queues::Any,
            _ => Queues::Fifo,
        }
    }
}
