//! Replays the path to a defect, and tells it in words.

use deadlock_model::{Facts, Instr, Op, Printer, Site, Term, TimeoutKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnose::Tangle;
use crate::local::Action;
use crate::state::State;
use crate::transition::{Birth, Deed, Move, World};
use crate::{Actor, Defect, Event, Guess, Interleaving, Place, Waiting};

const SHOWN_DEPTH: u32 = 3;
const SHOWN_WIDTH: usize = 5;
const RESULT_SIZE: usize = 64;

/// One life of a slot, which later processes may use again.
struct Life {
    slot: u32,
    registered: Option<Value>,
    /// The outermost user code that it has been seen in.
    root: Option<Site>,
    serves: bool,
}

struct Record {
    deed: Deed,
    place: Option<Place>,
    facts: Facts,
    /// For each slot, its life at that time.
    lives: std::rc::Rc<FxHashMap<u32, usize>>,
    life: usize,
}

/// The calls in user code that a process is inside, outermost first.
pub(crate) fn user_chain(world: &World, state: &State, slot: u32) -> Vec<Site> {
    let frames = &world.machine.local(state.living(slot).local).frames;
    let sites = frames.iter().rev().map(|frame| frame.site);
    sites
        .filter(|site| !world.machine.program.function(site.function).traits.library)
        .collect()
}

pub(crate) fn results(world: &mut World) -> Vec<String> {
    let mut printer = Printer {
        heap: &mut world.machine.heap,
        facts: &Facts::default(),
        process_name: &|_| "process".into(),
        width: RESULT_SIZE,
    };
    let mut results: Vec<String> = world
        .results
        .iter()
        .map(|value| printer.print(*value, RESULT_SIZE as u32))
        .collect();
    results.sort_unstable();
    results.dedup();
    results
}

/// The defect with its schedule, or `None` if the path does not lead to `goal` again.
pub(crate) fn replay(
    world: &mut World,
    path: &[(Move, u32)],
    goal: &State,
    tangle: &Tangle,
) -> Option<Defect> {
    let mut state = State::default();
    let mut lives: Vec<Life> = Vec::new();
    let mut current = std::rc::Rc::new(FxHashMap::default());
    let mut records = Vec::new();
    for &(action, index) in path {
        let step = world
            .steps(&state, action)
            .into_iter()
            .nth(index as usize)?;
        let newborn = match step.deed {
            Deed::Spawned(child) => Some(child),
            _ => (!current.contains_key(&step.slot)).then_some(step.slot),
        };
        if let Some(slot) = newborn {
            std::rc::Rc::make_mut(&mut current).insert(slot, lives.len());
            lives.push(Life {
                slot,
                registered: None,
                root: None,
                serves: false,
            });
        }
        let life = current[&step.slot];
        let chain = |state: &State| {
            state
                .process(step.slot)
                .map(|_| user_chain(world, state, step.slot))
                .unwrap_or_default()
        };
        let (before, after) = (chain(&state), chain(&step.state));
        let program = world.machine.program;
        let vagueness = |site: &Site| {
            let function = program.function(site.function);
            (
                function.traits.closure,
                program.module(function.module).implements.is_empty(),
            )
        };
        let named = after
            .iter()
            .find(|site| !vagueness(site).0)
            .or(after.first());
        lives[life].root = lives[life]
            .root
            .iter()
            .chain(named)
            .copied()
            .min_by_key(vagueness);
        lives[life].serves |=
            step.state.process(step.slot).is_some() && world.traits(&step.state, step.slot).serves;
        let place = match step.deed {
            Deed::Called(function, _) => Some(Place::Entry(function)),
            Deed::Received(_) | Deed::Fired(_) | Deed::ReceivedFromOutside(_)
                if before.is_empty() =>
            {
                after.first().map(|site| Place::Site(*site))
            }
            _ => before.last().map(|site| Place::Site(*site)),
        };
        if let Deed::Registered { name, owner } = step.deed
            && !world.machine.heap.has_resource(name)
        {
            lives[current[&owner]].registered.get_or_insert(name);
        }
        let mut facts = state.facts.clone();
        facts.update(&step.state.facts);
        records.push(Record {
            deed: step.deed,
            place,
            facts,
            lives: current.clone(),
            life,
        });
        state = step.state;
    }
    (state.core == goal.core)
        .then(|| Story::new(world, &lives).tell(goal, tangle, &current, records))
}

struct Story<'w, 'a> {
    world: &'w mut World<'a>,
    names: Vec<String>,
    /// The lives that the defect lists, in order.
    cast: Vec<usize>,
}

impl<'w, 'a> Story<'w, 'a> {
    fn new(world: &'w mut World<'a>, lives: &[Life]) -> Self {
        let mut story = Self {
            world,
            names: Vec::new(),
            cast: Vec::new(),
        };
        let plain: Vec<String> = lives.iter().map(|life| story.name(life)).collect();
        let numbered = plain.iter().enumerate().map(|(index, name)| {
            let count = |names: &[String]| names.iter().filter(|other| *other == name).count();
            match count(&plain) {
                1 => name.clone(),
                _ => format!("{name} #{}", count(&plain[..=index])),
            }
        });
        story.names = numbered.collect();
        story
    }

    fn name(&mut self, life: &Life) -> String {
        let program = self.world.machine.program;
        let qualified = |id| {
            let function = program.function(id);
            format!("{}:{}", program.module(function.module).name, function.name)
        };
        let site = match self.world.birth(life.slot) {
            _ if let Some(name) = life
                .registered
                .filter(|name| !self.world.machine.heap.has_unknown(*name)) =>
            {
                return self.show(name, &Facts::default(), &FxHashMap::default());
            }
            Birth::Client(_) => return "client".into(),
            Birth::Boot(_) if self.world.scenario.interleaving == Interleaving::Messages => {
                return "starter".into();
            }
            Birth::Boot(index) => {
                return qualified(self.world.scenario.boot[index as usize].function);
            }
            Birth::Spawned { site, .. } => {
                let is_callback = |root: &Site| {
                    !program
                        .module(program.function(root.function).module)
                        .implements
                        .is_empty()
                };
                life.root
                    .filter(|root| !life.serves || is_callback(root))
                    .unwrap_or(site)
            }
        };
        let function = program.function(site.function);
        let module = program.module(function.module);
        match (
            function.traits.closure,
            module.implements.is_empty() && life.root.is_some() && !life.serves,
        ) {
            (true, _) => format!("fun in {}", qualified(site.function)),
            (false, true) => qualified(site.function),
            (false, false) => module.name.to_string(),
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

    fn tell(
        mut self,
        goal: &State,
        tangle: &Tangle,
        lives: &FxHashMap<u32, usize>,
        records: Vec<Record>,
    ) -> Defect {
        let stuck: Vec<(u32, Option<u32>)> = tangle
            .members
            .iter()
            .chain(&tangle.behind)
            .copied()
            .collect();
        self.cast = stuck.iter().map(|member| lives[&member.0]).collect();
        let mut waits = Vec::new();
        for (index, &(slot, on)) in stuck.iter().enumerate() {
            waits.push(Waiting {
                chain: user_chain(self.world, goal, slot),
                origin: self.world.origin(slot),
                awaits: self.awaited(goal, slot, lives),
                on: on.map(|other| self.actor(lives[&other])),
                deadline: self
                    .world
                    .wait(goal, slot)
                    .is_some_and(|wait| wait.timeout == Some(TimeoutKind::Deadline)),
                behind: index >= tangle.members.len(),
            });
        }
        let settings = goal.facts.settings(&self.world.machine.heap).into_iter();
        let mut guesses: Vec<Guess> = settings
            .map(|(name, low, high)| Guess::Setting(name, low, high))
            .collect();
        let mut schedule = Vec::new();
        for record in causes(records, &self.cast) {
            let guess = match (record.deed, record.place) {
                (Deed::Guessed(other), Some(Place::Site(site)))
                    if record.lives[&other] == record.life =>
                {
                    Some(Guess::Owner(site, self.actor(record.life)))
                }
                (Deed::Guessed(other), Some(Place::Site(site))) => {
                    Some(Guess::Target(site, self.actor(record.lives[&other])))
                }
                (Deed::ReceivedFromOutside(message), _) => Some(Guess::Message(
                    self.outside_message(message, &record),
                    self.actor(record.life),
                )),
                _ => None,
            };
            guesses.extend(guess.filter(|guess| !guesses.contains(guess)));
            if let Some(action) = self.describe(&record) {
                schedule.push(Event {
                    actor: self.actor(record.life),
                    action,
                    place: record.place,
                });
            }
        }
        let mut waits = waits.into_iter();
        let actors = self.cast.iter().map(|life| Actor {
            name: self.names[*life].clone(),
            wait: waits.next(),
        });
        Defect {
            kind: tangle.kind,
            actors: actors.collect(),
            schedule,
            guesses,
            approximate: goal.effort.approximate,
        }
    }

    /// A message without the envelope that a library puts around it.
    fn content(&self, message: Value) -> Value {
        let heap = &self.world.machine.heap;
        let parts = heap.as_tuple(message).unwrap_or_default();
        let is_envelope = parts
            .first()
            .and_then(|tag| heap.as_atom(*tag))
            .is_some_and(|tag| tag.starts_with('$'));
        parts
            .last()
            .copied()
            .filter(|_| is_envelope)
            .unwrap_or(message)
    }

    fn awaited(&mut self, state: &State, slot: u32, lives: &FxHashMap<u32, usize>) -> String {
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
            Action::Op(_) => "its answer".into(),
            _ => match self.world.machine.program.instr(local.frames[0].site) {
                Instr::Receive(receive) if !self.world.traits(state, slot).serves => {
                    let mut tags: Vec<String> = receive
                        .clauses
                        .iter()
                        .map(|clause| sketch(&clause.patterns[0]))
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
        let heap = &self.world.machine.heap;
        match (heap.as_atom(whole), heap.as_atom(first)) {
            (Some(_), _) => self.show(whole, &record.facts, &record.lives),
            (_, Some(_)) => format!(
                "{{{}, ...}}",
                self.show(first, &record.facts, &record.lives)
            ),
            _ => "a message".into(),
        }
    }

    fn describe(&mut self, record: &Record) -> Option<String> {
        let show = |story: &mut Self, value| {
            story.show(story.content(value), &record.facts, &record.lives)
        };
        let name = |story: &Self, slot| story.names[record.lives[&slot]].clone();
        Some(match record.deed {
            Deed::Silent | Deed::Guessed(_) | Deed::Registered { .. } => return None,
            Deed::Called(id, args) => {
                let program = self.world.machine.program;
                let function = program.function(id);
                let args = self.world.machine.heap.term(args).children().into_iter();
                let args: Vec<String> = args.map(|arg| show(self, arg)).collect();
                format!(
                    "calls {}:{}({})",
                    program.module(function.module).name,
                    function.name,
                    args.join(", ")
                )
            }
            Deed::Sent { to, message } => {
                let heap = &self.world.machine.heap;
                match heap.term(message).children()[..] {
                    [_, value]
                        if record.place.is_none()
                            && heap.leaves(value).iter().any(|leaf| {
                                heap.as_process(*leaf).is_some_and(|slot| {
                                    record.lives.get(&slot) == Some(&record.life)
                                })
                            }) =>
                    {
                        "is ready".into()
                    }
                    [handle, value] if matches!(heap.term(handle), Term::Reference { .. }) => {
                        format!("replies {} to {}", show(self, value), name(self, to))
                    }
                    _ => format!("sends {} to {}", show(self, message), name(self, to)),
                }
            }
            Deed::Requested { to, message } => format!(
                "asks {} for {} and waits",
                name(self, to),
                show(self, message)
            ),
            Deed::Received(message) => format!("takes {}", show(self, message)),
            Deed::Fired(message) => format!("gets {}", show(self, message)),
            Deed::ReceivedFromOutside(message) => format!(
                "gets {} from outside",
                self.outside_message(message, record)
            ),
            Deed::SawEnd(other) => format!("sees that {} has ended", name(self, other)),
            Deed::TimedOut => "times out".into(),
            Deed::Spawned(child) => format!("starts {}", name(self, child)),
            Deed::Ended {
                abnormal: false, ..
            } => "ends".into(),
            Deed::Ended { reason, .. } => format!("exits with {}", show(self, reason)),
            Deed::Signalled { to, reason } => format!(
                "sends the exit signal {} to {}",
                show(self, reason),
                name(self, to)
            ),
            Deed::Stored { space, key } => {
                let is_internal = self
                    .world
                    .machine
                    .heap
                    .as_atom(space)
                    .is_some_and(|name| name.starts_with('$'));
                record.place.filter(|_| !is_internal)?;
                format!("stores {} in {}", show(self, key), show(self, space))
            }
        })
    }
}

/// The records that can have had an effect on these lives.
fn causes(records: Vec<Record>, cast: &[usize]) -> Vec<Record> {
    let mut involved: FxHashSet<usize> = cast.iter().copied().collect();
    let child = |record: &Record| match record.deed {
        Deed::Spawned(child) if cast.contains(&record.life) => Some(record.lives[&child]),
        _ => None,
    };
    let helpers: FxHashSet<usize> = records.iter().filter_map(child).collect();
    let mut kept: Vec<Record> = Vec::new();
    for record in records.into_iter().rev() {
        let touches = match record.deed {
            Deed::Sent { to, .. }
            | Deed::Requested { to, .. }
            | Deed::Signalled { to, .. }
            | Deed::Spawned(to) => involved.contains(&record.lives[&to]),
            Deed::Stored { .. } | Deed::Ended { abnormal: true, .. } => true,
            // That a helper has ended may be the very reason for a wait.
            Deed::Ended { .. } => helpers.contains(&record.life),
            _ => false,
        };
        if touches || involved.contains(&record.life) {
            involved.insert(record.life);
            if let Deed::SawEnd(other) = record.deed {
                involved.insert(record.lives[&other]);
            }
            kept.push(record);
        }
    }
    kept.reverse();
    kept
}

/// A pattern with only its atoms and its outermost tuple shown.
fn sketch(pattern: &deadlock_model::Pattern) -> String {
    use deadlock_model::{Expr, Literal, Pattern};
    let atom = |pattern: &Pattern| match pattern {
        Pattern::Equal(Expr::Literal(Literal::Atom(name))) => name.to_string(),
        _ => "_".into(),
    };
    match pattern {
        Pattern::Tuple(parts) => format!(
            "{{{}}}",
            parts.iter().map(atom).collect::<Vec<_>>().join(", ")
        ),
        Pattern::All(parts) => parts
            .iter()
            .map(sketch)
            .max_by_key(String::len)
            .unwrap_or_default(),
        _ => atom(pattern),
    }
}
