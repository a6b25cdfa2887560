//! An EUnit test that forces the schedule of a finding. Its first half is that schedule, and its
//! second half `driver.erl`.

mod terms;

use std::collections::BTreeSet;

use deadlock_analyzer::test_plan::{Entrance, Invocation, Role, Sample, TestPlan, Turn};
use deadlock_analyzer::{Reproduction, TEST_MARK};

use crate::wording::{headline, place, printable, wait_label};
use terms::{atom, quoted, term, terms};

const DRIVER: &str = include_str!("driver.erl");
/// The runtime's limit is 255 characters.
const MAX_NAME: usize = 200;

pub fn test(reproduction: &Reproduction, module: &str) -> String {
    let Reproduction {
        finding,
        plan,
        folders,
        ..
    } = reproduction;
    let names = names(plan);
    let mut remarks = vec![format!("{}: {}.", finding.rule.name(), headline(finding))];
    remarks.extend(finding.waits().map(|(process, wait)| {
        format!(
            "  {}: {}",
            place(&wait.location),
            wait_label(finding, process, wait)
        )
    }));
    remarks.extend(guesses(reproduction));
    // The compiler reads an encoding from the first two lines, so those have no text of the user's.
    let remarks = String::from_iter(
        remarks
            .iter()
            .map(|remark| format!("%% {}\n", printable(remark))),
    );
    let roles = plan.roles.iter().zip(&names);
    let cast = roles.filter_map(|(role, name)| cast_entry(role, name, &names));
    let mut turns = Vec::from_iter(plan.turns.iter().filter_map(|own| turn(own, plan, &names)));
    turns.dedup_by(|a, b| a == b && a.starts_with("{run"));
    let folders = folders.iter().map(|folder| {
        let path = quoted(folder.path.to_string_lossy().chars(), '"');
        format!("{{{}, {path}, {}}}", atom(&folder.module), folder.checksum)
    });
    format!(
        "{TEST_MARK} See it fail, then repair the defect, then see it pass.\n%%\n{remarks}\
         -module({}).\n-export([schedule_test_/0, pid/1, bystander/0, start_application/2]).\n\n\
         %% Each process, with how the test knows it.\ncast() ->\n    {}.\n\n\
         %% A process of the cast is suspended, except in its turns.\nschedule() ->\n    {}.\n\n\
         %% How the defect shows.\nwaits() ->\n    {}.\n\n\
         %% The source in which it was found.\nfolders() ->\n    {}.\n\n{DRIVER}",
        atom(module),
        list(cast),
        list(turns),
        list(waits(plan, &names)),
        list(folders),
    )
}

/// A sentence for each thing that the test makes up or takes for granted.
pub fn guesses(reproduction: &Reproduction) -> Vec<String> {
    let Reproduction { finding, plan, .. } = reproduction;
    let (names, mut sentences) = (names(plan), Vec::new());
    let is_made_up = |sample: &Sample| {
        let is_open = |own: &&Sample| {
            matches!(
                own,
                Sample::Any(_) | Sample::Function(_) | Sample::Bystander
            )
        };
        sample.parts().iter().any(is_open)
    };
    for turn in &plan.turns {
        let new = match turn {
            Turn::Start(_, call) | Turn::Call(_, call) if call.args.iter().any(is_made_up) => {
                format!("The arguments in {} are made up.", invocation(call, &names))
            }
            Turn::Deliver(role, message) if is_made_up(message) => format!(
                "The values in {}, which {} gets, are made up.",
                term(content(message), &names),
                plan.roles[*role].name
            ),
            _ => continue,
        };
        if !sentences.contains(&new) {
            sentences.push(new);
        }
    }
    let assumptions = finding.assumptions.iter();
    sentences
        .extend(assumptions.map(|assumption| format!("The test cannot force this: {assumption}")));
    sentences
        .iter()
        .map(|sentence| printable(sentence))
        .collect()
}

/// An atom for each role, and no two alike.
fn names(plan: &TestPlan) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |(index, role): (usize, &Role)| {
        let mut name = String::from_iter(role.name.chars().take(MAX_NAME));
        while !taken.insert(name.clone()) {
            name += &format!(" #{index}");
        }
        atom(&name)
    };
    plan.roles.iter().enumerate().map(name).collect()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(",\n     "))
}

/// A library's own processes run as they please.
fn is_cast(role: &Role) -> bool {
    !matches!(role.entrance, Entrance::Library | Entrance::OtherNode)
}

fn cast_entry(role: &Role, name: &str, names: &[String]) -> Option<String> {
    let registered = role.registered.as_ref().and_then(|sample| match sample {
        Sample::Atom(name) => Some(format!("{{named, {}}}", atom(name))),
        _ => None,
    });
    let entrance = match role.entrance {
        Entrance::Caller => Some("caller".into()),
        Entrance::Child { parent, elders } => {
            Some(format!("{{child, {}, {}}}", names[parent], elders + 1))
        }
        _ => None,
    };
    let signs = Vec::from_iter(entrance.into_iter().chain(registered)).join(", ");
    is_cast(role).then(|| format!("{{{name}, [{signs}]}}"))
}

/// In the model, exports start and stop an application: those of its resource file, or else those
/// of its callback module.
fn invocation(call: &Invocation, names: &[String]) -> String {
    let described = call.module.strip_prefix("application ").map(atom);
    let assumed = || atom(call.module.strip_suffix("_app").unwrap_or(&call.module));
    match (described, call.function.as_str()) {
        (Some(name), "start") => return format!("application:ensure_all_started({name})"),
        (Some(name), _) => return format!("application:stop({name})"),
        (_, "start application") => {
            return format!("start_application({}, {})", assumed(), atom(&call.module));
        }
        (_, "stop application") => return format!("application:stop({})", assumed()),
        _ => {}
    }
    let (module, function) = (atom(&call.module), atom(&call.function));
    format!("{module}:{function}({})", terms(&call.args, names))
}

/// The request in a message of `gen:call`.
fn request(message: &Sample) -> Option<&Sample> {
    match message {
        Sample::Tuple(parts) => match &parts[..] {
            [Sample::Atom(label), _, request] if label == "$gen_call" => Some(request),
            _ => None,
        },
        _ => None,
    }
}

fn content(message: &Sample) -> &Sample {
    request(message).unwrap_or(message)
}

fn turn(turn: &Turn, plan: &TestPlan, names: &[String]) -> Option<String> {
    let delayed = |code: String| format!(", fun() -> {code} end");
    let (verb, role, rest) = match turn {
        Turn::Start(role, call) => ("start", role, delayed(invocation(call, names))),
        Turn::Call(role, call) => ("call", role, delayed(invocation(call, names))),
        Turn::Returned(role) => ("returned", role, String::new()),
        Turn::Run(role) => ("run", role, String::new()),
        Turn::Expire(role) => ("expire", role, String::new()),
        Turn::Timer(role, message) if message.private_part().is_some() => {
            ("timer", role, String::new())
        }
        Turn::Timer(role, message) => ("timer", role, delayed(term(message, names))),
        Turn::Deliver(role, message) => {
            let verb = request(message).map_or("send", |_| "request");
            (verb, role, delayed(term(content(message), names)))
        }
    };
    is_cast(&plan.roles[*role]).then(|| format!("{{{verb}, {}{rest}}}", names[*role]))
}

fn waits(plan: &TestPlan, names: &[String]) -> BTreeSet<String> {
    let stuck = || {
        let roles = plan.roles.iter().zip(names);
        roles.filter_map(|(role, name)| Some((role, name, role.wait.as_ref()?)))
    };
    // An idle process also waits when all is well, so it counts only if all are idle.
    let are_all_idle = stuck().all(|entry| entry.2.is_idle);
    let mut waits = BTreeSet::new();
    for (role, name, wait) in stuck().filter(|entry| are_all_idle || !entry.2.is_idle) {
        let is_caller = matches!(role.entrance, Entrance::Caller);
        waits.extend(is_caller.then(|| format!("{{in_call, {name}}}")));
        waits.extend(wait.is_serving.then(|| format!("{{serving, {name}}}")));
        let is_timed_request = wait.has_deadline && wait.receive.is_none();
        waits.extend(is_timed_request.then(|| "{deadline, request}".into()));
        match &wait.receive {
            Some((module, function)) => {
                let kind = if wait.has_deadline {
                    "deadline"
                } else {
                    "receives"
                };
                let is_told = (is_caller || wait.is_serving) && !wait.has_deadline;
                let place = format!("{{{kind}, {}, {}}}", atom(module), atom(function));
                waits.extend((!is_told).then_some(place));
            }
            None if is_caller || wait.is_serving || wait.is_idle => {}
            None => _ = waits.insert(format!("{{in_library, {name}}}")),
        }
    }
    waits
}
