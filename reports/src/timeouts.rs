//! Advice on timeouts, as text and as JSON.

use deadlock_analyzer::{Cut, CutWait, Guard, Location, TimedWait, TimeoutAdvice};
use serde_json::{Value, json};

use crate::json::located;
use crate::wording::{counted, finding_numbers, place, printable, source_line};

/// It rises only when a key goes away or changes its meaning.
const VERSION: u32 = 1;
const WIDTH: usize = 96;

const CAVEAT: &str = "This is about deadlock only. A timeout may also guard against crashes, lost nodes, \
    lost messages, overload and answers that never come, so one that guards no cycle may still be needed. \
    A timeout ends a deadlock with a failure, and does not repair it.";

const GUARDS: [(Guard, &str, &str); 6] = [
    (Guard::NoCycle, "no-cycle", "Timeouts that guard no cycle"),
    (Guard::OnCycle, "on-cycle", "Timeouts on a possible cycle"),
    (
        Guard::BehindCycle,
        "behind-cycle",
        "Timeouts behind a possible cycle or hang",
    ),
    (
        Guard::LateAnswer,
        "late-answer",
        "Timeouts on an answer that can be put off, which should stay",
    ),
    (
        Guard::Unknown,
        "unknown",
        "Timeouts that could not be judged, and should stay",
    ),
    (
        Guard::NormalWork,
        "normal-work",
        "Timeouts that are part of normal work",
    ),
];

pub fn text(advice: &TimeoutAdvice) -> String {
    let mut text = match advice.fewest.waits.is_empty() {
        true if advice.unbreakable.is_empty() => "No known cycle needs a timeout.\n\n".into(),
        _ => cut(
            "The fewest waits that need a timeout, so that every known cycle is broken",
            &advice.fewest,
        ),
    };
    let lacking = advice.fewest.waits.iter().filter(|wait| !wait.has_timeout);
    if lacking.count() > advice.missing.waits.len() {
        text += &match advice.missing.waits.is_empty() {
            true => {
                "The present timeouts break these cycles too, so none has to be added.\n\n".into()
            }
            false => cut(
                "If all present timeouts stay, it is enough to add these",
                &advice.missing,
            ),
        };
    }
    let (futile, others): (Vec<&TimedWait>, Vec<_>) = (advice.timeouts.iter()).partition(|wait| {
        wait.guard == Guard::OnCycle && advice.unbreakable.contains(&wait.location)
    });
    let unbreakable = advice.unbreakable.iter().map(|location| {
        let timed = futile.iter().find(|wait| wait.location == *location);
        entry(location, timed.map(|wait| wait.reason.as_str()))
    });
    text += &section(
        "Waits on a possible cycle that no timeout can break",
        unbreakable.collect(),
    );
    for (guard, _, title) in GUARDS {
        let own = others.iter().filter(|wait| wait.guard == guard);
        text += &section(
            title,
            own.map(|wait| entry(&wait.location, Some(&wait.reason)))
                .collect(),
        );
    }
    if advice.timeouts.is_empty() {
        text += "No wait with a timeout was found.\n\n";
    }
    text + &textwrap::fill(CAVEAT, WIDTH) + "\n"
}

fn cut(title: &str, cut: &Cut) -> String {
    let wait = |wait: &CutWait| {
        let need = if wait.has_timeout {
            "Has one"
        } else {
            "Needs one"
        };
        let cause = finding_numbers(&wait.findings).unwrap_or("a suspected cycle".into());
        entry(&wait.location, Some(&format!("{need}, for {cause}.")))
    };
    let mut text = section(title, cut.waits.iter().map(wait).collect());
    if cut.at_least < cut.waits.len() {
        let least = counted(cut.at_least, "wait");
        text += &format!(
            "The search for a smaller set was cut short. None has fewer than {least}.\n\n"
        );
    }
    text
}

fn entry(location: &Location, remark: Option<&str>) -> String {
    let remark = remark.map(|text| format!("      {}\n", printable(text)));
    let (place, line) = (printable(&place(location)), source_line(location));
    format!("  {place}: {line}\n{}", remark.unwrap_or_default())
}

/// Empty if there are no entries.
fn section(title: &str, entries: Vec<String>) -> String {
    match entries.len() {
        0 => String::new(),
        count => format!("{title} ({count}):\n{}\n", entries.concat()),
    }
}

pub fn json(advice: &TimeoutAdvice) -> String {
    let timed = |wait: &TimedWait| {
        let verdict = GUARDS
            .iter()
            .find(|entry| entry.0 == wait.guard)
            .map(|entry| entry.1);
        located(
            &wait.location,
            json!({"verdict": verdict, "message": wait.reason}),
        )
    };
    let wait = |wait: &CutWait| {
        located(
            &wait.location,
            json!({"timeout": wait.has_timeout, "findings": wait.findings}),
        )
    };
    let cut = |cut: &Cut| json!({"waits": Value::from_iter(cut.waits.iter().map(wait)), "at_least": cut.at_least});
    let object = json!({
        "version": VERSION,
        "caveat": CAVEAT,
        "timeouts": Value::from_iter(advice.timeouts.iter().map(timed)),
        "fewest": cut(&advice.fewest),
        "missing": cut(&advice.missing),
        "unbreakable": Value::from_iter(advice.unbreakable.iter().map(|location| located(location, json!({})))),
    });
    format!("{object:#}\n")
}
