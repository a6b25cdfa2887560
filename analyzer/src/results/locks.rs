//! Tells a defect of the lock summaries as a finding: one task on the faulty path, and one that waits.

use deadlock_model::locking::RoutineKind;
use deadlock_synch_graph::locks::{self, Acquisition, Cause, LockDefect};

use crate::results::landmark::Landmark;
use crate::results::sources::Sources;
use crate::{Finding, Frame, Participant, Rule, Step, Wait};

/// The operations that are shown waiting behind a callback.
const MAX_OPERATIONS: usize = 6;
const PATH: &str =
    "The path is possible. Tests on it are compared with each other, and were not run.";

struct Narrator<'a> {
    sources: &'a Sources<'a>,
    participants: Vec<Participant>,
    schedule: Vec<Step>,
    /// The last steps, at which the tasks stay.
    stuck: Vec<Step>,
    assumptions: Vec<String>,
}

pub(crate) fn finding(sources: &Sources, defect: &LockDefect) -> Option<Finding> {
    let mut narrator = Narrator {
        sources,
        participants: Vec::new(),
        schedule: Vec::new(),
        stuck: Vec::new(),
        assumptions: Vec::new(),
    };
    let (rule, culprits) = narrator.tell(defect)?;
    for frame in defect.frames() {
        let place = narrator.place(frame);
        let debug = format!("The assertion or debug statement in {place} is turned on.");
        let guess = format!("The call in {place} goes to the subprogram that is shown.");
        for (holds, sentence) in [(frame.is_debug, debug), (frame.is_guess, guess)] {
            if holds && !narrator.assumptions.contains(&sentence) {
                narrator.assumptions.push(sentence);
            }
        }
    }
    narrator.assumptions.push(PATH.into());
    Some(Finding {
        rule,
        undecided: None,
        participants: narrator.participants,
        schedule: [narrator.schedule, narrator.stuck].concat(),
        assumptions: narrator.assumptions,
        under_sc: None,
        test_plan: None,
        culprits,
    })
}

/// `end_error` as `End_Error`.
fn capitalized(name: &str) -> String {
    let word = |text: &str| {
        let mut letters = text.chars();
        String::from_iter(
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters),
        )
    };
    match name.contains(' ') {
        true => name.into(),
        false => Vec::from_iter(name.split('_').map(word)).join("_"),
    }
}

fn rule_of_reentry(held: &Acquisition) -> Rule {
    match held.is_action {
        true => Rule::SelfCall,
        false => Rule::Starvation,
    }
}

impl Narrator<'_> {
    /// Gives the rule, and how many of the participants make up the defect.
    fn tell(&mut self, defect: &LockDefect) -> Option<(Rule, usize)> {
        match defect {
            LockDefect::Leak {
                held,
                exit,
                cause,
                waiters,
            } => self.leak(held, exit, *cause, waiters),
            LockDefect::Reentry { held, again } => {
                let task = self.join(&held.chain);
                self.takes(task, held);
                let awaits = format!("the lock {}, which it holds itself", held.lock);
                self.waits(task, again, awaits, Some(task))?;
                Some((rule_of_reentry(held), 1))
            }
            LockDefect::Callback {
                held,
                callback,
                call,
                operations,
            } => self.callback(held, callback, call, operations),
            LockDefect::Order(tasks) => {
                for (held, _) in tasks {
                    let task = self.join(&held.chain);
                    self.takes(task, held);
                }
                for (task, (_, wanted)) in tasks.iter().enumerate() {
                    let next = Some((task + 1) % tasks.len());
                    self.waits(
                        task,
                        &wanted.chain,
                        format!("the lock {}", wanted.lock),
                        next,
                    )?;
                }
                Some((Rule::Deadlock, tasks.len()))
            }
            LockDefect::Wait {
                held,
                awaited,
                wait,
                enabler,
            } => {
                let (holder, other) = (self.join(&held.chain), self.join(&enabler.chain));
                self.takes(holder, held);
                let locking = &self.sources.program.locking;
                let is_call = |frame: &locks::Frame| {
                    locking.routine(frame.routine).kind != RoutineKind::Entry
                };
                let calls = &wait[..wait
                    .iter()
                    .rposition(is_call)
                    .map_or(wait.len(), |number| number + 1)];
                self.waits(holder, calls, awaited.clone(), Some(other))?;
                let awaits = format!("the lock {}", enabler.lock);
                self.waits(other, &enabler.chain, awaits, Some(holder))?;
                Some((Rule::Deadlock, 2))
            }
            LockDefect::Poll { flag, poll, end } => {
                let (poller, task) = (self.join(&[*poll]), self.join(&[*end]));
                self.step(
                    task,
                    format!("ends after an exception, and has not set {flag}"),
                    end,
                );
                self.waits(poller, &[*poll], format!("a change of {flag}"), None)?;
                Some((Rule::Starvation, 1))
            }
        }
    }

    /// The finding is at the call that takes the lock, which is where its repair begins.
    fn leak(
        &mut self,
        held: &Acquisition,
        exit: &[locks::Frame],
        cause: Cause,
        waiters: &[locks::Chain],
    ) -> Option<(Rule, usize)> {
        let (waiter, first) = (self.add("the next caller".into()), self.join(&held.chain));
        self.takes(first, held);
        let (routine, end) = (self.place(&held.chain[0]), &exit[exit.len() - 1]);
        let action = match cause {
            Cause::Return => format!("returns from {routine}"),
            Cause::Raise(name) | Cause::Input(name) => {
                self.step(first, format!("gets {}", capitalized(&name)), end);
                format!("leaves {routine}")
            }
            Cause::Expected => {
                self.step(
                    first,
                    "gets an exception that a handler provides for".into(),
                    end,
                );
                format!("leaves {routine}")
            }
        };
        self.step(
            first,
            format!("{action}, and still holds {}", held.lock),
            &exit[0],
        );
        let awaits = format!("the lock {}, which {routine} leaves held", held.lock);
        self.waits(waiter, waiters.first().unwrap_or(&held.chain), awaits, None)?;
        let wait = self.participants[waiter].wait.as_mut()?;
        wait.location = self.sources.span(held.chain[0].span)?;
        wait.landmark = Landmark::of_text(self.sources, routine, held.chain[0].span);
        for chain in waiters.iter().skip(1) {
            let other = self.join(chain);
            self.waits(other, chain, format!("the lock {}", held.lock), None);
        }
        Some((Rule::Starvation, 1))
    }

    fn callback(
        &mut self,
        held: &Acquisition,
        callback: &str,
        call: &[locks::Frame],
        operations: &[locks::Chain],
    ) -> Option<(Rule, usize)> {
        let (task, (first, others)) = (self.join(&held.chain), operations.split_first()?);
        self.takes(task, held);
        let (site, operation) = (&call[call.len() - 1], self.place(&first[0]));
        self.step(
            task,
            format!("calls {callback}, which calls {operation}"),
            site,
        );
        let awaits = format!(
            "the lock {}, which it holds itself while {callback} runs",
            held.lock
        );
        self.waits(task, &[call, first].concat(), awaits, Some(task))?;
        // Several callbacks under one lock are findings of their own.
        let routine = self.place(site);
        let wait = self.participants[task].wait.as_mut()?;
        wait.location = self.sources.span(site.span)?;
        wait.landmark = Landmark::of_text(self.sources, routine, site.span);
        for chain in others.iter().take(MAX_OPERATIONS - 1) {
            let other = self.join(chain);
            self.waits(other, chain, format!("the lock {}", held.lock), Some(task));
        }
        self.assumptions.push(format!(
            "A client's {callback} calls {operation}, or another operation that takes the lock. No scanned code does."
        ));
        Some((rule_of_reentry(held), 1))
    }

    fn place(&self, frame: &locks::Frame) -> String {
        (self.sources.program.locking.routine(frame.routine).name).to_string()
    }

    /// The task that begins a chain.
    fn join(&mut self, chain: &[locks::Frame]) -> usize {
        let routine = self.sources.program.locking.routine(chain[0].routine);
        self.add(match routine.kind {
            RoutineKind::Task { .. } | RoutineKind::Start => routine.name.to_string(),
            _ => format!("a caller of {}", routine.name),
        })
    }

    fn add(&mut self, mut name: String) -> usize {
        if self
            .participants
            .iter()
            .any(|participant| participant.name == name)
        {
            name = format!("{name} #{}", self.participants.len() + 1);
        }
        self.participants.push(Participant { name, wait: None });
        self.participants.len() - 1
    }

    fn takes(&mut self, task: usize, held: &Acquisition) {
        let verb = if held.is_action { "enters" } else { "takes" };
        let shown = (held.chain.iter()).rfind(|frame| self.sources.span(frame.span).is_some());
        self.step(
            task,
            format!("{verb} {}", held.lock),
            shown.unwrap_or(&held.chain[0]),
        );
    }

    fn step(&mut self, participant: usize, action: String, frame: &locks::Frame) {
        self.schedule.push(Step {
            participant,
            action,
            addressee: None,
            is_stuck: false,
            location: self.sources.span(frame.span),
        });
    }

    /// `None` if no call of the chain is in the user's code.
    fn waits(
        &mut self,
        participant: usize,
        chain: &[locks::Frame],
        awaits: String,
        on: Option<usize>,
    ) -> Option<()> {
        let frame = |frame: &locks::Frame| {
            Some(Frame {
                function: self.place(frame),
                location: self.sources.span(frame.span)?,
            })
        };
        let last = chain.iter().rfind(|own| frame(own).is_some())?;
        let wait = Wait {
            location: frame(last)?.location,
            landmark: Landmark::of_text(self.sources, self.place(last), last.span),
            awaits,
            on,
            deadline: false,
            chain: chain.iter().filter_map(frame).collect(),
        };
        self.stuck.push(Step {
            participant,
            action: format!("waits for {}", wait.awaits),
            addressee: on,
            is_stuck: true,
            location: Some(wait.location.clone()),
        });
        self.participants[participant].wait = Some(wait);
        Some(())
    }
}
