//! Forks a path at each question that the evaluator has about an unknown.

use deadlock_model::{
    ClauseCursor, Eval, Evaluator, Facts, Imprecision, ModuleId, Origin, Question, Refusal, Stop,
    Supply,
};
use smallvec::SmallVec;

use super::{Env, Machine};
use crate::Bound;
use crate::outcome::Assumption;

const UNCOMPUTED: &str =
    "A library call on constants, which is not computed, gives the result that this run needs.";

/// How an evaluation has ended. No `result` is a fault.
pub(super) struct Evaluated<T> {
    pub result: Option<T>,
    pub consulted: Option<Origin>,
    pub imprecision: Option<Imprecision>,
}

/// One way in which an evaluation can go.
pub(super) struct Decision<T> {
    pub env: Env,
    pub outcome: Evaluated<T>,
}

/// Where an evaluation has stopped.
pub(super) type Asked = (Question, ClauseCursor);

impl Machine<'_> {
    /// Evaluates outside any step, for an operation on shared state.
    pub fn branch<T>(
        &mut self,
        supply: Supply,
        facts: &Facts,
        mut compute: impl FnMut(&mut Evaluator) -> Eval<T>,
    ) -> Vec<(Facts, T)> {
        self.begin(supply.owner);
        let env = Env {
            facts: facts.clone(),
            serial: supply.next,
            ..Env::default()
        };
        let decisions = self.decide(ModuleId(0), env, |e, _| compute(e)).into_iter();
        decisions
            .filter_map(|decision| Some((decision.env.facts, decision.outcome.result?)))
            .collect()
    }

    /// Evaluates outside any step. `None` on a fault, or if an unknown decides or results.
    pub fn compute<T>(&mut self, compute: impl FnOnce(&mut Evaluator) -> Eval<T>) -> Option<T> {
        let mut evaluator = Evaluator {
            program: self.program,
            heap: &mut self.heap,
            facts: &Facts::default(),
            supply: Supply { owner: 0, next: 0 },
            module: ModuleId(0),
            consulted: None,
            imprecision: None,
        };
        let result = compute(&mut evaluator).ok();
        result.filter(|_| evaluator.supply.next == 0)
    }

    /// Whether it asks if two calls of unscanned code gave the same value. Such values are mostly
    /// identifiers, and a hang that needs two alike is not to be believed.
    fn is_coincidence(&self, question: Question) -> bool {
        let is_foreign =
            |value| self.heap.is_unknown(value) && self.heap.origin(value) == Origin::Foreign;
        let Question::Same(a, b) = question else {
            return false;
        };
        is_foreign(a) && is_foreign(b) && self.heap.leaves(a) != self.heap.leaves(b)
    }

    /// Whether a real run has only one answer, which the search cannot tell.
    fn is_guess(&self, question: Question) -> bool {
        let is_closed = !self.program.policies.is_open || self.program.foreign.is_closed;
        let is_lost = |value| is_closed && self.heap.is_lost(value);
        let subject = question.subject();
        (self.scenario.slice.is_none() && self.heap.is_uncomputed(subject))
            || is_lost(subject)
            || matches!(question, Question::Same(_, other) if is_lost(other))
    }

    /// Evaluates as far as the path's facts go. Most evaluations need no more.
    #[inline]
    pub(super) fn attempt<T>(
        &mut self,
        module: ModuleId,
        env: &mut Env,
        mut cursor: ClauseCursor,
        compute: &mut impl FnMut(&mut Evaluator, &mut ClauseCursor) -> Eval<T>,
    ) -> Result<Evaluated<T>, Asked> {
        let mut evaluator = Evaluator {
            program: self.program,
            heap: &mut self.heap,
            facts: &env.facts,
            supply: Supply {
                owner: self.owner,
                next: env.serial,
            },
            module,
            consulted: None,
            imprecision: None,
        };
        let result = match compute(&mut evaluator, &mut cursor) {
            Err(Stop::Ask(question)) => return Err((question, cursor)),
            result => result.ok(),
        };
        env.serial = evaluator.supply.next;
        Ok(Evaluated {
            result,
            consulted: evaluator.consulted,
            imprecision: evaluator.imprecision,
        })
    }

    /// Evaluates under each answer to each question that comes up.
    pub(super) fn decide<T>(
        &mut self,
        module: ModuleId,
        mut env: Env,
        mut compute: impl FnMut(&mut Evaluator, &mut ClauseCursor) -> Eval<T>,
    ) -> Vec<Decision<T>> {
        match self.attempt(module, &mut env, ClauseCursor::default(), &mut compute) {
            Ok(outcome) => vec![Decision { env, outcome }],
            Err(asked) => self.fork(module, env, asked, &mut compute),
        }
    }

    /// As [`Self::decide`], from the first question on.
    pub(super) fn fork<T>(
        &mut self,
        module: ModuleId,
        env: Env,
        asked: Asked,
        compute: &mut impl FnMut(&mut Evaluator, &mut ClauseCursor) -> Eval<T>,
    ) -> Vec<Decision<T>> {
        let (mut decided, mut open) = (Vec::new(), SmallVec::new());
        let guesses = self.guesses;
        let mut has_fuel = self.assume_answers(env, asked, &mut open);
        while has_fuel && let Some((mut env, cursor)) = open.pop() {
            match self.attempt(module, &mut env, cursor, compute) {
                Ok(mut outcome) => {
                    if self.guesses != guesses {
                        outcome.imprecision.get_or_insert(Imprecision::Guess);
                    }
                    decided.push(Decision { env, outcome });
                }
                Err(asked) => has_fuel = self.assume_answers(env, asked, &mut open),
            }
        }
        decided
    }

    /// Adds a path for each possible answer. Gives whether there was fuel for that.
    fn assume_answers(
        &mut self,
        mut env: Env,
        (question, cursor): Asked,
        open: &mut SmallVec<[(Env, ClauseCursor); 4]>,
    ) -> bool {
        if !self.spend(&env) {
            return false;
        }
        env.forks += 1;
        self.questions += 1;
        env.approximate |= env.doubts.is_hopeless();
        let is_guess = !env.approximate && self.is_guess(question);
        self.guesses += u32::from(is_guess);
        // A slice meets many of these far from its waits, so they are stated and cast no doubt.
        if self.scenario.slice.is_some() && !is_guess && self.heap.is_uncomputed(question.subject())
        {
            (self.assumptions).add(Assumption::Stated(UNCOMPUTED.into()), &mut env.assumed);
        }
        let longest = self.scenario.limits.unknown_length;
        let mut assume = |mut env: Env, answer| {
            if is_guess {
                env.doubts.add((self.guesses, answer));
            }
            if answer && self.is_coincidence(question) {
                return self.hit(Bound::UnknownData);
            }
            match env.facts.assume(&mut self.heap, question, answer, longest) {
                Ok(()) => open.push((env, cursor)),
                Err(Refusal::TooLong) => self.hit(Bound::UnknownData),
                Err(Refusal::Contradiction) => {}
            }
        };
        assume(env.clone(), false);
        assume(env, true);
        true
    }
}
