//! Turns the checker's defects into findings, one for each cause.

use std::sync::Arc;

use deadlock_checker::{Actor, Assumption, Defect, DefectKind, Event, EventSite, Guess, Waiting};
use deadlock_model::{Program, Site, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::results::landmark::Landmark;
use crate::results::sources::{Sources, order};
use crate::{Finding, Frame, Participant, Rule, Step, Wait};

/// After this many findings of the same processes, another needs a wait that is in none of them.
const MAX_COMBINATIONS: usize = 6;

/// The call of the API wrapper that a wait is in, or else the wait itself.
pub(crate) fn own_site(program: &Program, chain: &[Site]) -> Option<Site> {
    let function = |site: &Site| program.function(site.function);
    let module = function(chain.last()?).module;
    let suffix = chain
        .iter()
        .rposition(|site| function(site).module != module)
        .map_or(0, |other| other + 1);
    let wrapper = (suffix.max(1)..chain.len()).find(|index| function(&chain[*index]).traits.api);
    Some(chain[wrapper.map_or(chain.len() - 1, |index| index - 1)])
}

pub(crate) fn site_of(program: &Program, wait: &Waiting) -> Option<Site> {
    own_site(program, &wait.chain).or(wait.origin)
}

pub(crate) fn own_waits(defect: &Defect) -> impl Iterator<Item = &Waiting> {
    defect
        .actors
        .iter()
        .filter_map(|actor| actor.wait.as_ref())
        .filter(|wait| !wait.behind)
}

fn rule_of(defect: &Defect) -> Rule {
    match defect.kind {
        DefectKind::Starvation if own_waits(defect).all(|wait| wait.deadline) => {
            Rule::UnansweredCall
        }
        DefectKind::Starvation => Rule::Starvation,
        DefectKind::Failure => Rule::Assertion,
        DefectKind::Race => Rule::DataRace,
        _ => Rule::of_cycle(
            own_waits(defect).count(),
            own_waits(defect).any(|wait| wait.deadline),
        ),
    }
}

/// Why a schedule does not confirm its defect.
fn doubt(defect: &Defect) -> Option<&'static str> {
    let is_guessed_self = defect.kind == DefectKind::SelfWait
        && defect
            .guesses
            .iter()
            .any(|guess| matches!(guess, Guess::Target(_, 0)));
    match (is_guessed_self, defect.approximate) {
        (true, _) => {
            Some("The only schedule found takes an unknown process for the waiter itself.")
        }
        (_, true) => Some(
            "The only schedule found rests on values that were merged or not computed, or passes a gap that --list-gaps names.",
        ),
        _ => None,
    }
}

/// Of the defects that have one cause, the plainest stands for all. Cycles of requests have one if they
/// have the same waits. Other defects have if they share a wait, or starve at one object.
pub(crate) fn findings<'d>(
    sources: &Sources,
    defects: impl Iterator<Item = &'d Defect>,
) -> Vec<Finding> {
    let program = sources.program;
    let mut defects: Vec<&Defect> = defects.collect();
    let starving = defects
        .iter()
        .filter(|defect| defect.kind == DefectKind::Starvation);
    let starved: FxHashSet<Option<Site>> = starving
        .flat_map(|defect| own_waits(defect))
        .map(|wait| site_of(program, wait))
        .collect();
    defects.sort_by_key(|defect| {
        let is_starvation = defect.kind == DefectKind::Starvation;
        let mut sites: Vec<_> = own_waits(defect)
            .map(|wait| site_of(program, wait))
            .collect();
        sites.dedup();
        // A cycle at one place is often only behind a process that starves there.
        let is_echo =
            defect.kind == DefectKind::Cycle && sites.len() == 1 && starved.contains(&sites[0]);
        (
            doubt(defect).is_some(),
            is_echo,
            is_starvation,
            defect
                .guesses
                .contains(&Guess::Modular)
                .then(|| own_waits(defect).count()),
            defect.guesses.len(),
            sites.len(),
            rule_of(defect),
            own_waits(defect).count(),
            defect.length,
        )
    });
    let mut taken: FxHashSet<Span> = FxHashSet::default();
    let mut barriers: FxHashSet<&String> = FxHashSet::default();
    // The waits of each finding, under the first of them.
    let mut told: FxHashMap<Span, Vec<(Vec<Span>, &Defect)>> = FxHashMap::default();
    // For each set of processes, how many findings it has and their waits.
    let mut rings: FxHashMap<Vec<Option<Site>>, (usize, FxHashSet<Span>)> = FxHashMap::default();
    let mut findings = Vec::new();
    for defect in defects {
        let own = own_waits(defect).filter_map(|wait| own_site(program, &wait.chain));
        let inner = own_waits(defect)
            .filter(|_| defect.kind == DefectKind::Starvation)
            .filter_map(|wait| wait.chain.last().copied());
        let mut places: Vec<Span> = own.chain(inner).map(|site| program.span(site)).collect();
        if places.is_empty() {
            places.extend(
                own_waits(defect)
                    .filter_map(|wait| wait.origin)
                    .map(|site| program.span(site)),
            );
        }
        let own_barriers = || own_waits(defect).filter_map(|wait| wait.barrier.as_ref());
        let is_known_barrier = defect.kind == DefectKind::Starvation
            && own_barriers().any(|barrier| barriers.contains(barrier));
        let is_new = match defect.is_plain && program.systems.is_empty() && doubt(defect).is_none()
        {
            true => {
                let mut earlier = places.iter().filter_map(|span| told.get(span)).flatten();
                // A wrapper's line is another wait in each process that runs it.
                let has_its_waiters = |other: &Defect| {
                    own_waits(other).all(|wait| {
                        own_waits(defect).any(|waiting| {
                            waiting.origin == wait.origin
                                && site_of(program, waiting) == site_of(program, wait)
                        })
                    })
                };
                !earlier.any(|(waits, other)| {
                    waits.iter().all(|span| places.contains(span))
                        && (places.iter().all(|span| waits.contains(span))
                            || has_its_waiters(other))
                })
            }
            false => places.iter().all(|place| !taken.contains(place)) && !is_known_barrier,
        };
        // A ring of processes has a cycle for every combination of their waits.
        let mut ring = Vec::from_iter(own_waits(defect).map(|wait| wait.origin));
        ring.sort_unstable();
        // A modular search reports one cycle for a ring, and none if a part of the ring has one.
        let is_part = |(other, pair): (&Vec<_>, &(usize, _))| {
            pair.0 > 0 && other.len() > 1 && other.iter().all(|site| ring.contains(site))
        };
        let is_new = is_new
            && !(ring.len() > 2
                && defect.guesses.contains(&Guess::Modular)
                && rings.iter().any(is_part));
        let (count, shown) = rings.entry(ring).or_default();
        let is_new = is_new
            && (places.len() < 2
                || *count < MAX_COMBINATIONS
                || places.iter().any(|span| !shown.contains(span)));
        if is_new {
            *count += 1;
            shown.extend(&places);
        }
        if let Some(first) = places.first().filter(|_| is_new) {
            told.entry(*first)
                .or_default()
                .push((places.clone(), defect));
        }
        taken.extend(places);
        barriers.extend(own_barriers());
        findings.extend(is_new.then(|| finding(sources, defect)).flatten());
    }
    findings.sort_by_key(|finding| order(finding.location()));
    findings
}

pub(crate) fn participants(sources: &Sources, actors: &[Actor]) -> Vec<Participant> {
    let participant = |actor: &Actor| Participant {
        name: actor.name.clone(),
        wait: actor
            .wait
            .as_ref()
            .and_then(|waiting| wait(sources, waiting)),
    };
    actors.iter().map(participant).collect()
}

pub(crate) fn steps(sources: &Sources, events: &[Event]) -> Vec<Step> {
    let step = |event: &Event| Step {
        participant: event.actor,
        action: event.action.clone(),
        addressee: event.addressee,
        is_stuck: false,
        location: event.place.and_then(|place| match place {
            EventSite::Site(site) => sources.site(site),
            EventSite::Entry(function) => sources.entry(function),
        }),
    };
    events.iter().map(step).collect()
}

fn finding(sources: &Sources, defect: &Defect) -> Option<Finding> {
    let mut participants = participants(sources, &defect.actors);
    let mut schedule = steps(sources, &defect.schedule);
    for (index, actor) in defect.actors.iter().enumerate() {
        // The other access of a race is among the steps.
        if let Some(waiting) = actor
            .wait
            .as_ref()
            .filter(|_| defect.kind != DefectKind::Race || index == 0)
        {
            let location = participants[index]
                .wait
                .as_ref()
                .map(|wait| wait.location.clone());
            schedule.push(Step {
                participant: index,
                action: match defect.kind {
                    DefectKind::Failure | DefectKind::Race => waiting.awaits.clone(),
                    _ => format!("waits for {}", waiting.awaits),
                },
                addressee: waiting.on,
                is_stuck: true,
                location,
            });
        }
    }
    // The main location must not depend on which process happened to start first.
    let count = own_waits(defect).count();
    let rank = |index: &usize| {
        let wait = participants[*index].wait.as_ref();
        (
            wait.is_none_or(|wait| wait.chain.is_empty()),
            wait.map(|wait| order(&wait.location)),
        )
    };
    let first = (0..count)
        .min_by_key(rank)
        .filter(|first| participants[*first].wait.is_some())?;
    let moved = |index: usize| {
        if index < count {
            (index + count - first) % count
        } else {
            index
        }
    };
    participants[..count].rotate_left(first);
    for wait in participants
        .iter_mut()
        .filter_map(|participant| participant.wait.as_mut())
    {
        wait.on = wait.on.map(moved);
    }
    for step in &mut schedule {
        step.participant = moved(step.participant);
        step.addressee = step.addressee.map(moved);
    }
    let assumptions = defect
        .guesses
        .iter()
        .map(|guess| assumption(sources, defect, guess))
        .collect();
    Some(Finding {
        rule: rule_of(defect),
        undecided: doubt(defect).map(String::from),
        participants,
        schedule,
        assumptions,
        under_sc: None,
        culprits: count,
        test_plan: defect.test_plan.clone().map(Arc::new),
    })
}

fn wait(sources: &Sources, waiting: &Waiting) -> Option<Wait> {
    let frame = |site: &Site| {
        Some(Frame {
            function: sources.function_name(site.function),
            location: sources.site(*site)?,
        })
    };
    let site = site_of(sources.program, waiting)?;
    Some(Wait {
        location: sources.site(site)?,
        landmark: Landmark::of(sources, site),
        awaits: waiting.awaits.clone(),
        on: waiting.on,
        deadline: waiting.deadline,
        chain: waiting.chain.iter().filter_map(frame).collect(),
    })
}

fn assumption(sources: &Sources, defect: &Defect, guess: &Guess) -> String {
    let name = |actor: &usize| &defect.actors[*actor].name;
    match guess {
        Guess::Target(site, actor) => {
            format!(
                "The process that {} addresses is {}.",
                sources.function_name(site.function),
                name(actor)
            )
        }
        Guess::Owner(site, actor) => format!(
            "The owner that {} addresses is {}, which holds the socket or port.",
            sources.function_name(site.function),
            name(actor)
        ),
        Guess::Message(message, actor) => format!(
            "Code that was not followed sends {message} to {}.",
            name(actor)
        ),
        Guess::Modular => "Start-up is skipped. Each process can be idle in a state that lets it take this way, \
                           and the calls that do not lead to these waits return what the code expects."
            .into(),
        Guess::SecondNode => "A second node runs the same code, and the two are connected.".into(),
        Guess::Assumed(Assumption::Stated(sentence)) => sentence.to_string(),
        Guess::Assumed(Assumption::Setting(key)) => format!("The setting {key} does not have its default."),
        Guess::Assumed(Assumption::Callee(site, callee)) => format!(
            "The callee that {} chooses at run time is {}.",
            sources.function_name(site.function),
            sources.function_name(*callee)
        ),
        Guess::Assumed(Assumption::Fails(callee)) => format!("A call of {} fails.", sources.function_name(*callee)),
        Guess::Assumed(Assumption::SameName(site)) => format!(
            "The name that {} addresses comes from a hash, and is the caller's own.",
            sources.function_name(site.function)
        ),
        Guess::Setting(setting, low, high) if low == high => format!("The {setting} is {low}."),
        Guess::Setting(setting, low, high) => format!("The {setting} is from {low} to {high}."),
    }
}
