//! The sentences about a claim that every format shares.

use deadlock_analyzer::{
    Claim, ClaimResult, Counterexample, Ending, Fairness, Participant, Premise, ProofRule, Queues,
    Step, Wait,
};

/// What stands where a finding has the name of its rule.
pub(crate) const RULE: &str = "violated";

pub(crate) fn fairness_name(fairness: Fairness) -> &'static str {
    match fairness {
        Fairness::None => "none",
        Fairness::Justice => "justice",
        Fairness::Full => "full",
    }
}

pub(crate) fn queues_name(queues: Queues) -> &'static str {
    match queues {
        Queues::Fifo => "fifo",
        Queues::Any => "any",
    }
}

pub(crate) fn rule_name(rule: ProofRule) -> &'static str {
    match rule {
        ProofRule::Invariance => "invariance",
        ProofRule::Justice => "justice",
        ProofRule::Fairness => "fairness",
    }
}

/// As Pnueli and de Roever count them.
pub(crate) fn premise_number(claim: &Claim, premise: Premise) -> u8 {
    let is_invariance = matches!(claim, Claim::Proof { psi: None, .. });
    match premise {
        Premise::Preserved if is_invariance => 2,
        Premise::Initially | Premise::Preserved => 1,
        Premise::Helpful => 2,
        Premise::Enabled | Premise::AtEntry => 3,
        Premise::Accepts => 4,
    }
}

pub(crate) fn premise_text(claim: &Claim, premise: Premise) -> String {
    let helpful = match claim {
        Claim::Proof { helpful, .. } => helpful.as_deref(),
        Claim::Ltl { .. } => None,
    };
    match (premise, helpful) {
        (Premise::Preserved, Some(_)) => "every transition leads from phi to phi or psi".into(),
        (Premise::Preserved, None) => "every transition leads from phi to phi".into(),
        (Premise::Initially, _) | (_, None) => "phi holds at the start".into(),
        (Premise::Helpful, Some(text)) => {
            format!("every transition of {text} leads from phi to psi")
        }
        (Premise::Enabled, Some(text)) => {
            format!("with phi, either psi holds or {text} is enabled")
        }
        (Premise::AtEntry, Some(text)) => {
            format!("with phi, either psi holds or {text} waits at an entry")
        }
        (Premise::Accepts, Some(text)) => {
            format!("from phi, psi comes to hold or the entry that {text} calls accepts some call")
        }
    }
}

fn runs(fairness: Fairness) -> &'static str {
    match fairness {
        Fairness::None => "run",
        Fairness::Justice => "just run",
        Fairness::Full => "fair run",
    }
}

/// What a complete search without a counterexample has shown.
pub(crate) fn conclusion(claim: &Claim) -> String {
    match claim {
        Claim::Ltl { formula, fairness } => format!("{formula} holds on every {}", runs(*fairness)),
        Claim::Proof { rule, phi, psi, .. } => format!(
            "the premises of the rule of {} hold, and so does {}",
            rule_name(*rule),
            match psi {
                Some(psi) => format!("[] (({phi}) -> ({phi}) U ({psi}))"),
                None => format!("[] ({phi})"),
            }
        ),
    }
}

pub(crate) fn headline(result: &ClaimResult, run: &Counterexample) -> String {
    match (&result.claim, run.premise) {
        (Claim::Ltl { formula, fairness }, _) => {
            format!("{formula} is false on some {}", runs(*fairness))
        }
        (claim @ Claim::Proof { rule, .. }, Some(premise)) => format!(
            "premise {} of the rule of {} fails: {}",
            premise_number(claim, premise),
            rule_name(*rule),
            premise_text(claim, premise)
        ),
        _ => "the claim is false".into(),
    }
}

/// Introduces what follows the prefix. It is a whole sentence if no steps follow.
pub(crate) fn sequel(run: &Counterexample) -> &'static str {
    match run.ending {
        Ending::Loop(_) if run.parts().1.is_empty() => "Then nothing happens any more",
        Ending::Loop(_) => "Then this repeats for ever",
        Ending::Prefix => "After that the formula is false, however the run goes on",
        Ending::State => "The premise fails in the state after that",
        Ending::Step(_) => "The transition that fails",
    }
}

pub(crate) fn step_sentence(run: &Counterexample, step: &Step) -> String {
    format!(
        "{} {}",
        run.participants[step.participant].name, step.action
    )
}

pub(crate) fn waits(run: &Counterexample) -> impl Iterator<Item = (&Participant, &Wait)> {
    let participants = run.participants.iter();
    participants.filter_map(|process| Some((process, process.wait.as_ref()?)))
}

pub(crate) fn wait_label(run: &Counterexample, process: &Participant, wait: &Wait) -> String {
    let verb = match run.ending {
        Ending::Loop(_) => "waits for ever for",
        _ => "waits for",
    };
    format!("{} {verb} {}", process.name, wait.awaits)
}

/// The step that shows most: the first of a loop, and else the last. Gives its label too.
pub(crate) fn turning_point(run: &Counterexample) -> Option<(&Step, String)> {
    let (is_placed, (prefix, rest)) = (|step: &&Step| step.location.is_some(), run.parts());
    let (step, lead) = match (run.ending, rest.iter().find(is_placed)) {
        (Ending::Loop(_), Some(step)) => (step, "again and again, "),
        (_, Some(_)) => (rest.iter().rfind(is_placed)?, ""),
        _ => (prefix.iter().rfind(is_placed)?, "last, "),
    };
    Some((step, format!("{lead}{}", step_sentence(run, step))))
}
