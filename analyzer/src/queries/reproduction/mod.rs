//! What a test needs to bring one finding about on the Erlang runtime.

mod arguments;
mod sources;

use std::path::PathBuf;

use deadlock_checker::test_plan::{Entrance, Invocation, Sample, TestPlan, Turn};

use crate::input::languages::{FileKind, Language};
use crate::{Error, Finding, Progress, ScanReport, Selector, Settings, scan};
pub use sources::{Folder, TEST_MARK};

#[derive(Clone, Debug)]
pub struct Reproduction {
    pub finding: Finding,
    /// Each resident has a turn that starts it, and each [`Sample::Any`] its best guess.
    pub plan: TestPlan,
    /// Those of the finding's code. While they are unchanged, the defect cannot have been repaired.
    pub folders: Vec<Folder>,
}

/// Scans the code under these paths, and gives the test plan of one finding. It is an error if that
/// has a step which no test can force.
pub fn reproduction(
    paths: &[PathBuf],
    settings: &Settings,
    selector: &Selector,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(Reproduction, ScanReport), Error> {
    let report = scan(paths, settings, progress)?;
    let (number, finding) = selector.select(&report)?;
    let refusal = |reason: &str| {
        Error::Finding(format!(
            "cannot write a test for finding {number}: {reason}"
        ))
    };
    if !Language::Erlang.has(
        &finding.location().source.path,
        &[FileKind::Source, FileKind::Header],
    ) {
        return Err(refusal("only modules in Erlang get tests"));
    }
    let plan = finding.test_plan.as_deref();
    let mut plan = plan
        .ok_or_else(|| refusal("it is undecided, and has no schedule"))?
        .clone();
    start_residents(&mut plan);
    let obstacles = obstacles(&plan);
    if !obstacles.is_empty() {
        return Err(refusal(&obstacles.join("; ")));
    }
    let mut files = Vec::from_iter(
        finding
            .locations()
            .map(|location| location.source.path.clone()),
    );
    for turn in &mut plan.turns {
        if let Turn::Start(_, call) | Turn::Call(_, call) = turn {
            arguments::improve(call);
            files.push(crate::discovery::shown(&call.file));
        }
    }
    let reproduction = Reproduction {
        finding: finding.clone(),
        plan,
        folders: sources::folders(&files),
    };
    Ok((reproduction, report))
}

/// A search that skips start-up has no calls for it, so each resident gets a parent that makes one.
fn start_residents(plan: &mut TestPlan) {
    let mut turns = Vec::new();
    for index in 0..plan.roles.len() {
        let (parent, role) = (plan.roles.len(), &mut plan.roles[index]);
        let Entrance::Resident(Some(call)) = role.entrance.clone() else {
            continue;
        };
        role.entrance = Entrance::Child { parent, elders: 0 };
        plan.roles.push(deadlock_checker::test_plan::Role {
            name: format!("caller of {}:{}", call.module, call.function),
            entrance: Entrance::Caller,
            registered: None,
            wait: None,
        });
        turns.extend([Turn::Start(parent, call), Turn::Returned(parent)]);
    }
    plan.turns.splice(0..0, turns);
}

/// A phrase for each thing that a test would have to do and cannot.
fn obstacles(plan: &TestPlan) -> Vec<String> {
    let mut obstacles = Vec::new();
    for role in &plan.roles {
        obstacles.extend(match role.entrance {
            Entrance::OtherNode if role.wait.is_some() => Some("it needs a second node".into()),
            Entrance::Resident(_) if role.registered.is_none() => {
                Some(format!("no export was found that starts {}", role.name))
            }
            _ => None,
        });
    }
    for turn in &plan.turns {
        match turn {
            Turn::Start(_, call) | Turn::Call(_, call) => obstacles.extend(private_arguments(call)),
            Turn::Deliver(role, message) => {
                obstacles.extend(message.private_part().map(|part| {
                    format!("a message to {} must hold {part}", plan.roles[*role].name)
                }))
            }
            _ => {}
        }
    }
    obstacles.dedup();
    obstacles
}

fn private_arguments(call: &Invocation) -> impl Iterator<Item = String> {
    let (module, function, arity) = (&call.module, &call.function, call.args.len());
    (1..)
        .zip(&call.args)
        .filter_map(move |(number, sample): (u32, &Sample)| {
            let part = sample.private_part()?;
            Some(format!(
                "argument {number} of {module}:{function}/{arity} must hold {part}"
            ))
        })
}
