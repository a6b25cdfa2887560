//! What each rule means, written once for every format.

use deadlock_analyzer::Rule;

pub(crate) struct RuleText {
    pub summary: &'static str,
    pub finds: &'static str,
    pub hurts: &'static str,
    pub repair: &'static str,
    pub example: Example,
}

pub(crate) struct Example {
    pub language: &'static str,
    /// Those with which the command reports it.
    pub arguments: &'static str,
    pub faulty: &'static str,
    pub repaired: &'static str,
}

macro_rules! example {
    ($language:literal, $before:literal, $file:literal, $after:literal) => {
        Example {
            language: $language,
            arguments: concat!($before, $file, $after),
            faulty: include_str!(concat!("../rules/faulty/", $file)),
            repaired: include_str!(concat!("../rules/repaired/", $file)),
        }
    };
}

pub(crate) fn rule_text(rule: Rule) -> &'static RuleText {
    match rule {
        Rule::Deadlock => &DEADLOCK,
        Rule::TimeoutDeadlock => &TIMEOUT_DEADLOCK,
        Rule::SelfCall => &SELF_CALL,
        Rule::Starvation => &STARVATION,
        Rule::Assertion => &ASSERTION,
        Rule::DataRace => &DATA_RACE,
        Rule::UnansweredCall => &UNANSWERED_CALL,
    }
}

const DEADLOCK: RuleText = RuleText {
    summary: "Processes wait for each other forever",
    finds: "Two or more processes wait in a circle, each for something that only the next one \
            can do, and none of the waits has a timeout.",
    hurts: "None of these processes runs again, and whatever calls them hangs too. Nothing \
            crashes, so nothing reports or restarts them.",
    repair: "Break the circle at one wait: hand over the work without waiting for the answer, leave \
             the waiting to a separate process or task, or take all locks and turns in the same order.",
    example: example!("erlang", "", "pair.erl", ""),
};

const TIMEOUT_DEADLOCK: RuleText = RuleText {
    summary: "Processes wait for each other until a timeout fails one of them",
    finds: "Two or more processes wait in a circle, each for something that only the next one \
            can do, and at least one of the waits has a timeout, as gen_server:call/2 has.",
    hurts: "These processes answer nobody until the timeout expires, and then the request \
            fails. A longer timeout only makes the stall longer.",
    repair: "Let the waits go in one direction only: make one call without waiting (a cast, or a \
             buffer), pass the data along with the request, or answer later.",
    example: example!("erlang", "", "shop.erl", ""),
};

const SELF_CALL: RuleText = RuleText {
    summary: "A process waits for an answer that only it could give",
    finds: "A process sends a request to itself, or waits for a message that only it could \
            send. Often a server's callback uses the server's own client function.",
    hurts: "A process cannot answer while it waits. It hangs, times out, or exits with \
            calling_self.",
    repair: "Call the function that does the work directly instead of going through the \
             process, or send the request without waiting for the answer.",
    example: example!("erlang", "", "counter.erl", ""),
};

const STARVATION: RuleText = RuleText {
    summary: "A process waits for something that can no longer happen",
    finds: "A process waits with no timeout, and whatever could end the wait has finished, has \
            crashed, or sends something that the wait does not accept.",
    hurts: "The process never continues, and neither does anything that waits for it. No error \
            shows why.",
    repair: "Make every path of the other side answer or release, also after an error or an early \
             return. If the other side can end, let the wait notice that.",
    example: example!("erlang", "", "job.erl", ""),
};

const UNANSWERED_CALL: RuleText = RuleText {
    summary: "A server takes a call and never answers it",
    finds: "A call with a timeout selects a path of its server that neither replies nor keeps From, \
            or keeps it where nothing reads it again. Without a timeout, that is starvation.",
    hurts: "The caller waits for the whole timeout and then exits, although the server is idle. A \
            longer timeout only makes the stall longer.",
    repair: "Reply on that path too, if only with an error. To answer later, keep From and give it \
             to gen_server:reply/2.",
    example: example!("erlang", "", "tickets.erl", ""),
};

const ASSERTION: RuleText = RuleText {
    summary: "An assertion can fail",
    finds: "Some schedule of a C program makes an assertion false, or leads to an invalid operation, \
            such as the use of a null pointer or of freed memory.",
    hurts: "The program aborts or goes on with wrong data, and perhaps only rarely, or only on \
            some processors.",
    repair: "Protect the shared data with a lock or a read-modify-write. If only weak memory allows \
             the schedule, put a seq_cst fence between each store and the later load that must not pass it.",
    example: example!("c", "check ", "tally.c", ""),
};

const DATA_RACE: RuleText = RuleText {
    summary: "Two threads use a variable with nothing to order them",
    finds: "Two threads of a C program access one object, at least one writes or frees it, at least \
            one access is not atomic, and neither happens before the other. A volatile access is not atomic.",
    hurts: "The behaviour of the whole program is undefined. A compiler may keep the value in a register \
            for ever, or move the access past the flag that was meant to guard it.",
    repair: "Hold one lock around both accesses, or make the object atomic. If a flag hands the data \
             over, store the flag with release and load it with acquire.",
    example: example!("c", "check ", "handover.c", ""),
};

pub(crate) const VIOLATED: RuleText = RuleText {
    summary: "A run refutes a claim",
    finds: "A run of the program on which the formula given with --ltl is false, or a state or \
            transition at which a premise of the rule given with --proof-rule fails.",
    hurts: "The program can do what the claim rules out, or never do what it promises. A premise \
            that fails only leaves the conclusion of its rule unproved.",
    repair: "Follow the steps to the loop, and see which process is passed over or never gets what \
             it waits for. If no real scheduler could do that, assume more with --fairness.",
    example: example!("ada", "check ", "relay.adb", " --ltl '<> done(Worker)'"),
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_a_text_within_the_limit_of_code_scanning() {
        for rule in Rule::ALL {
            let text = rule_text(*rule);
            assert!(text.finds.len() + text.hurts.len() < 1024, "{rule:?}");
        }
    }
}
