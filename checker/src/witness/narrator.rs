//! Tells a replayed run in words.

use deadlock_model::{
    Callee, Expr, Facts, Instr, LIBRARY_PREFIX, Name, Op, Printer, Site, Term, TimeoutKind, Value,
    is_library_tag,
};
use rustc_hash::FxHashMap;

use super::relevance::Relevance;
use super::{Life, Record, Trace, causes, user_chain};
use crate::diagnosis::violations::Violation;
use crate::semantics::assumption::Assumed;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, StepLabel, World};
use crate::{Actor, Defect, DefectKind, Event, EventSite, Guess, Interleaving, Waiting};

const SHOWN_DEPTH: u32 = 3;
const SHOWN_WIDTH: usize = 5;
/// Who makes the calls of start-up that are over.
const START_UP: &str = "start-up";

pub(super) struct Narrator<'w, 'a> {
    pub world: &'w mut World<'a>,
    pub names: Vec<String>,
    /// The lives that the defect lists, in order.
    cast: Vec<usize>,
    /// The life that a race is with. It waits for nothing, but its steps belong to the defect.
    pub rival: Option<usize>,
    notation: deadlock_model::Notation,
}

impl<'w, 'a> Narrator<'w, 'a> {
    pub fn new(world: &'w mut World<'a>, lives: &[Life]) -> Self {
        let origin = |life: &Life| match world.birth(life.slot) {
            Birth::Spawned { site, .. } => Some(life.root.unwrap_or(site).function),
            _ => life.root.map(|site| site.function),
        };
        let mut narrator = Self {
            notation: deadlock_model::Notation::of(
                world.machine.program,
                lives.iter().filter_map(origin),
            ),
            world,
            names: Vec::new(),
            cast: Vec::new(),
            rival: None,
        };
        let name = |life: &Life| match narrator.world.is_away(life.slot) {
            true => format!("{} on the other node", narrator.name(life)),
            false => narrator.name(life),
        };
        let plain: Vec<String> = lives.iter().map(name).collect();
        let numbered = plain.iter().enumerate().map(|(index, name)| {
            let count = |names: &[String]| names.iter().filter(|other| *other == name).count();
            match count(&plain) {
                1 => name.clone(),
                _ => format!("{name} #{}", count(&plain[..=index])),
            }
        });
        narrator.names = numbered.collect();
        narrator
    }

    /// A process needs no number if the defect mentions no other of its name. Gives whether any has gone.
    pub fn drop_lone_numbers(&mut self, defect: &Defect) -> bool {
        let waits = defect
            .actors
            .iter()
            .flat_map(|actor| &actor.wait)
            .map(|waiting| &waiting.awaits);
        let names = defect.actors.iter().map(|actor| &actor.name);
        let texts = Vec::from_iter(
            names
                .chain(waits)
                .chain(defect.schedule.iter().map(|event| &event.action)),
        );
        let mut has_dropped = false;
        for life in self.cast.clone() {
            let own = &self.names[life];
            let Some((plain, _)) = own.rsplit_once(" #") else {
                continue;
            };
            let numbered = format!("{plain} #");
            if texts
                .iter()
                .all(|text| text.matches(&numbered).count() == text.matches(own).count())
            {
                self.names[life] = plain.to_owned();
                has_dropped = true;
            }
        }
        has_dropped
    }

    fn name(&mut self, life: &Life) -> String {
        let program = self.world.machine.program;
        let qualified = |id| program.qualified_name(id);
        if let Some(name) = life.declared {
            return name.to_string();
        }
        let heap = &self.world.machine.heap;
        if let Some(name) = life.registered.filter(|name| !heap.has_unknown(*name)) {
            let own = self.show(self.content(name), &Facts::default(), &FxHashMap::default());
            // A library's own name for a process, such as {'$application_master', shop}.
            return match self
                .envelope(name)
                .filter(|_| !self.world.is_away(life.slot))
            {
                Some(tag) => format!("{} of {own}", tag.trim_start_matches(LIBRARY_PREFIX)),
                None => own,
            };
        }
        let (start, parent) = match self.world.birth(life.slot) {
            Birth::Client(_) => return "client".into(),
            Birth::Boot(index) if self.world.scenario.interleaving == Interleaving::Messages => {
                return format!(
                    "caller of {}",
                    qualified(self.world.scenario.boot[index as usize].function)
                );
            }
            Birth::Boot(index) => {
                return qualified(self.world.scenario.boot[index as usize].function);
            }
            Birth::Spawned { site, parent, .. } => (site, parent),
        };
        let is_callback = |site: &Site| {
            let function = program.function(site.function);
            !function.traits.api && !program.module(function.module).implements.is_empty()
        };
        // A library server runs the exports of others too, even before it first idles.
        let is_server = life.serves
            || matches!(program.instr(start), Instr::Call { callee, .. } if matches!(**callee, Callee::Direct(own) if !program.module(program.function(own).module).callbacks.is_empty() && program.function(own).traits.library));
        let root = life.root.filter(|root| !is_server || is_callback(root));
        let site = root.unwrap_or(start);
        let function = program.function(site.function);
        // A supervisor's child that runs no user code has no place of its own.
        let is_started_alike = life.is_spawned && self.world.origin(parent) == Some(start);
        if root.is_none()
            && function.traits.fails_on_fault
            && let Instr::Op { args, .. } = program.instr(start)
            && let Some(Expr::Closure(routine, _)) = args.first()
        {
            // A thread that has taken no step yet.
            qualified(*routine)
        } else if root.is_none() && is_started_alike {
            format!(
                "child of {}",
                deadlock_model::plain_name(&program.module(function.module).name)
            )
        } else if function.traits.closure {
            format!("helper of {}", qualified(site.function))
        } else if root.is_some_and(|root| !is_callback(&root)) {
            qualified(site.function)
        } else {
            deadlock_model::plain_name(&program.module(function.module).name).into()
        }
    }

    fn show(&mut self, value: Value, facts: &Facts, lives: &FxHashMap<u32, usize>) -> String {
        let process_name = |slot| {
            lives
                .get(&slot)
                .map_or("process".into(), |life| self.names[*life].clone())
        };
        let heap = &mut self.world.machine.heap;
        Printer {
            notation: self.notation,
            heap,
            facts,
            process_name: &process_name,
            width: SHOWN_WIDTH,
        }
        .print(value, SHOWN_DEPTH)
    }

    fn actor(&mut self, life: usize) -> usize {
        self.cast
            .iter()
            .position(|other| *other == life)
            .unwrap_or_else(|| {
                self.cast.push(life);
                self.cast.len() - 1
            })
    }

    /// Without `relevance`, it tells every step that can have had an effect.
    pub fn tell(
        &mut self,
        goal: &State,
        violation: &Violation,
        trace: &Trace,
        relevance: Option<&[Relevance]>,
    ) -> Defect {
        let (lives, records) = (&*trace.current, &trace.records);
        let stuck: Vec<(u32, Option<u32>)> = violation
            .members
            .iter()
            .chain(&violation.behind)
            .copied()
            .collect();
        self.cast = stuck.iter().map(|member| lives[&member.0]).collect();
        self.cast.extend(self.rival);
        let mut waits = Vec::new();
        for (index, &(slot, on)) in stuck.iter().enumerate() {
            waits.push(Waiting {
                chain: user_chain(self.world, goal, slot),
                origin: self.world.origin(slot),
                barrier: self.barrier(goal, slot),
                awaits: self.awaited(goal, slot, lives),
                on: on.map(|other| self.actor(lives[&other])),
                deadline: self
                    .world
                    .wait(goal, slot)
                    .is_some_and(|wait| wait.timeout == Some(TimeoutKind::Deadline)),
                behind: index >= violation.members.len(),
            });
        }
        let settings = goal.facts.settings(&self.world.machine.heap).into_iter();
        let mut guesses: Vec<Guess> = settings
            .map(|(name, low, high)| Guess::Setting(name, low, high))
            .collect();
        let modular = self.world.scenario.modular();
        guesses.extend(modular.map(|_| Guess::Modular));
        let is_away = |pair: &(u32, _)| self.world.is_away(pair.0);
        let is_across = stuck.iter().any(is_away) && !stuck.iter().all(is_away);
        guesses.extend(is_across.then_some(Guess::SecondNode));
        let assumed = goal.effort.assumed;
        guesses.extend(
            self.world
                .machine
                .assumptions
                .of(assumed)
                .map(Guess::Assumed),
        );
        let steps = causes(records, &self.cast);
        for record in steps.iter().map(|step| &records[*step]) {
            let guess = match (record.label, record.place) {
                (StepLabel::Guessed(other), Some(EventSite::Site(site)))
                    if record.lives[&other] == record.life =>
                {
                    Some(Guess::Owner(site, self.actor(record.life)))
                }
                (StepLabel::Guessed(other), Some(EventSite::Site(site))) => {
                    Some(Guess::Target(site, self.actor(record.lives[&other])))
                }
                (StepLabel::ReceivedFromOutside(message), _) => Some(Guess::Message(
                    self.outside_message(message, record),
                    self.actor(record.life),
                )),
                _ => None,
            };
            guesses.extend(guess.filter(|guess| !guesses.contains(guess)));
        }
        let schedule = self.schedule(records, &steps, relevance);
        let mut waits = waits.into_iter();
        let actors = self.cast.iter().map(|life| Actor {
            name: self.names[*life].clone(),
            wait: waits.next(),
        });
        let names_target = |slot| {
            self.world
                .wait(goal, slot)
                .is_some_and(|wait| wait.target.is_some())
        };
        Defect {
            is_plain: violation.kind != DefectKind::Starvation
                && violation
                    .members
                    .iter()
                    .all(|member| names_target(member.0)),
            kind: violation.kind,
            actors: actors.collect(),
            length: schedule.len(),
            test_plan: None,
            schedule,
            guesses,
            approximate: goal.effort.approximate || assumed.has(Assumed::UNLISTED),
        }
    }

    fn schedule(
        &mut self,
        records: &[Record],
        steps: &[usize],
        relevance: Option<&[Relevance]>,
    ) -> Vec<Event> {
        let (mut schedule, mut start_up) = (Vec::<Event>::new(), None);
        // For each life, the position of its latest call.
        let mut calls = FxHashMap::default();
        for &step in steps {
            let (record, mut life) = (&records[step], records[step].life);
            match relevance.map_or(Relevance::Told, |items| items[step]) {
                Relevance::Omitted => continue,
                Relevance::Addresses => {
                    if let Some(call) = calls
                        .get(&life)
                        .and_then(|number: &usize| schedule.get_mut(*number))
                    {
                        call.addressee = self.addressee(record);
                    }
                    continue;
                }
                Relevance::Summary if !record.is_of_client && !self.cast.contains(&life) => {
                    life = *start_up.get_or_insert_with(|| {
                        self.names.push(START_UP.into());
                        self.names.len() - 1
                    });
                }
                Relevance::Summary | Relevance::Told => {}
            }
            let Some(action) = self.describe(record) else {
                continue;
            };
            if matches!(record.label, StepLabel::Called(..)) {
                calls.insert(life, schedule.len());
            }
            schedule.push(Event {
                actor: self.actor(life),
                action,
                addressee: self.addressee(record),
                place: record.place,
            });
        }
        // Addressees get their numbers last, since a process is listed only once it has a step.
        for event in &mut schedule {
            let life = event.addressee;
            event.addressee = self.cast.iter().position(|number| Some(*number) == life);
        }
        schedule
    }

    /// The life that a step is directed at.
    pub fn addressee(&self, record: &Record) -> Option<usize> {
        let slot = match record.label {
            StepLabel::Sent { to, .. }
            | StepLabel::Requested { to, .. }
            | StepLabel::Signalled { to, .. }
            | StepLabel::Spawned(to)
            | StepLabel::Created { child: to, .. }
            | StepLabel::Answered { caller: to, .. }
            | StepLabel::Aborted(to) => to,
            StepLabel::Queued { owner, .. } => self.world.machine.heap.as_process(owner)?,
            _ => return None,
        };
        record.lives.get(&slot).copied()
    }

    /// The tag of the envelope that a library puts around a message or a name.
    fn envelope(&self, value: Value) -> Option<Name> {
        let heap = &self.world.machine.heap;
        let tag = heap.as_atom(*heap.as_tuple(value)?.first()?)?;
        is_library_tag(&tag).then_some(tag)
    }

    fn content(&self, value: Value) -> Value {
        let parts = self.world.machine.heap.as_tuple(value).unwrap_or_default();
        self.envelope(value)
            .and(parts.last().copied())
            .unwrap_or(value)
    }

    pub fn awaited(&mut self, state: &State, slot: u32, lives: &FxHashMap<u32, usize>) -> String {
        let local = self.world.machine.local(state.living(slot).local).clone();
        match local.action {
            Action::Op(Op::Request) => {
                format!(
                    "the reply to {}",
                    self.show(self.content(local.operands[2]), &state.facts, lives)
                )
            }
            Action::Op(Op::Join) => format!(
                "the exit of {}",
                self.show(local.operands[0], &state.facts, lives)
                    .trim_matches(['<', '>'])
            ),
            Action::Op(Op::Task(op)) => self.awaited_at(state, slot, op, lives),
            Action::Op(_) => "its answer".into(),
            _ => match self.world.machine.program.instr(local.frames[0].site) {
                Instr::Receive(receive) if !self.world.traits(state, slot).serves => {
                    let mut tags: Vec<String> = receive
                        .clauses
                        .iter()
                        .map(|clause| sketch(&clause.patterns[0], self.notation))
                        .collect();
                    tags.dedup();
                    tags.truncate(3);
                    if tags.iter().all(|tag| tag == "_") {
                        "a message".into()
                    } else {
                        format!("a message {}", tags.join(" or "))
                    }
                }
                _ => "its next message".into(),
            },
        }
    }

    fn outside_message(&mut self, message: Value, record: &Record) -> String {
        let [whole, first, _] = self.world.head_of(message, &record.facts);
        if !self.world.machine.heap.is_unknown(whole) {
            return self.show(self.content(whole), &record.facts, &record.lives);
        }
        let heap = &self.world.machine.heap;
        match heap.as_atom(first) {
            Some(_) => format!(
                "{{{}, ...}}",
                self.show(first, &record.facts, &record.lives)
            ),
            None => "a message".into(),
        }
    }

    pub fn describe(&mut self, record: &Record) -> Option<String> {
        let show = |narrator: &mut Self, value| {
            narrator.show(narrator.content(value), &record.facts, &record.lives)
        };
        let name = |narrator: &Self, slot| narrator.names[record.lives[&slot]].clone();
        Some(match record.label {
            StepLabel::Silent | StepLabel::Guessed(_) | StepLabel::Registered { .. } => {
                return None;
            }
            StepLabel::Called(id, args) => {
                let program = self.world.machine.program;
                if program.function(id).traits.qualified {
                    let is_client = self
                        .world
                        .scenario
                        .boot
                        .iter()
                        .all(|call| call.function != id);
                    return is_client.then(|| format!("calls {}", program.qualified_name(id)));
                }
                let args = self.world.machine.heap.term(args).children().into_iter();
                let args: Vec<String> = args.map(|arg| show(self, arg)).collect();
                format!("calls {}({})", program.qualified_name(id), args.join(", "))
            }
            StepLabel::Sent { to, message } => {
                let heap = &self.world.machine.heap;
                match heap.term(message).children()[..] {
                    _ if record.is_greeting(heap) => "is ready".into(),
                    [handle, value] if matches!(heap.term(handle), Term::Reference { .. }) => {
                        format!("replies {} to {}", show(self, value), name(self, to))
                    }
                    _ => format!("sends {} to {}", show(self, message), name(self, to)),
                }
            }
            StepLabel::Requested { to, message } => format!(
                "asks {} for {} and waits",
                name(self, to),
                show(self, message)
            ),
            StepLabel::Received(message) => format!("takes {}", show(self, message)),
            StepLabel::Fired(message) => format!("gets {}", show(self, message)),
            StepLabel::ReceivedFromOutside(message) => format!(
                "gets {} from outside",
                self.outside_message(message, record)
            ),
            StepLabel::SawEnd(other) => format!("sees that {} has ended", name(self, other)),
            StepLabel::TimedOut => "times out".into(),
            StepLabel::Waited(span) => format!("waits while {} s pass", span as f64 / 1e6),
            StepLabel::Spawned(child) => format!("starts {}", name(self, child)),
            StepLabel::Ended {
                abnormal: false, ..
            } => "ends".into(),
            StepLabel::Ended { reason, .. } if self.world.policies().exits.have_reasons() => {
                format!("exits with {}", show(self, reason))
            }
            StepLabel::Signalled { to, reason } => format!(
                "sends the exit signal {} to {}",
                show(self, reason),
                name(self, to)
            ),
            StepLabel::Stored { space, key } => {
                let is_internal = self
                    .world
                    .machine
                    .heap
                    .as_atom(space)
                    .is_some_and(|name| is_library_tag(&name));
                record.place.filter(|_| !is_internal)?;
                let heap = &self.world.machine.heap;
                let (has_key, has_name) = (
                    !heap.is_unknown(key),
                    !heap.has_resource(space) && !heap.is_unknown(space),
                );
                let key = if has_key {
                    show(self, key)
                } else {
                    "an entry".into()
                };
                let space = if has_name {
                    show(self, space)
                } else {
                    "a table".into()
                };
                format!("stores {key} in {space}")
            }
            _ => return self.describe_task(record),
        })
    }
}

/// A pattern with only its atoms and its outermost tuple shown.
fn sketch(pattern: &deadlock_model::Pattern, notation: deadlock_model::Notation) -> String {
    use deadlock_model::{Literal, Pattern};
    let atom = |pattern: &Pattern| match pattern {
        Pattern::Equal(Expr::Literal(Literal::Atom(name))) => notation.atom(name),
        _ => "_".into(),
    };
    match pattern {
        Pattern::Tuple(parts) => format!(
            "{{{}}}",
            parts.iter().map(atom).collect::<Vec<_>>().join(", ")
        ),
        Pattern::All(parts) => parts
            .iter()
            .map(|pattern| sketch(pattern, notation))
            .max_by_key(String::len)
            .unwrap_or_default(),
        _ => atom(pattern),
    }
}
