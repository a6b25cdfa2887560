//! What a call of a function can do, from its text and the effects of its callees.

use std::ops::BitOr;

use super::slice::Slice;
use crate::{Callee, Effect, Expr, Function, Instr, Literal, Op, Prim, Program, Var};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Influence {
    /// It only computes, unless it is given a function that does more.
    #[default]
    Pure,
    /// It reads or writes a shared store, and so still does the same in every process.
    Stores,
    /// It knows its process.
    Local,
    /// It calls code that is chosen at run time.
    Dispatches,
    /// It can send, wait or watch.
    Synchronizes,
    Spawns,
}

/// A set of parameters and captured variables, by position. Those past a limit count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Parameters(u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub influence: Influence,
    /// It can wait, write, or hand a value to code without source.
    pub acts: bool,
    /// It can send, wait or spawn.
    pub communicates: bool,
    /// Its source shows that it can raise. A clause that is missing does not.
    pub raises: bool,
    /// It may never get to its result for another reason than a request or a crash: it takes
    /// messages, sleeps, repeats an effect, throws, or calls code without source.
    pub strays: bool,
    /// The parameters that hold a function which it may call.
    pub applies: Parameters,
    /// One of those is a parameter, and not a captured variable.
    pub is_higher_order: bool,
    /// The parameters that reach its result, an operation, or a branch around one.
    pub needs: Parameters,
    /// It can call itself again.
    pub loops: bool,
    /// The kept instructions of scanned code in it and below it, counted along every call.
    pub weight: u32,
}

impl Parameters {
    /// Marks a value that comes from a store, and so from no parameter.
    const STORED: Self = Self(1 << 63);

    pub(super) fn of(position: usize) -> Self {
        Self(1 << position.min(62))
    }

    pub fn has(self, position: usize) -> bool {
        self.0 & Self::of(position).0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Parameters {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Effects {
    /// Whether a call can be left out if nothing uses its result.
    pub(super) fn are_unobservable(&self) -> bool {
        !self.acts && !self.raises && !self.strays && self.applies.is_empty()
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self {
            applies: self.applies | other.applies,
            is_higher_order: self.is_higher_order || other.is_higher_order,
            needs: self.needs | other.needs,
            ..self.with_those_of(&other)
        }
    }

    fn with_those_of(self, callee: &Self) -> Self {
        Self {
            influence: self.influence.max(callee.influence),
            acts: self.acts || callee.acts,
            communicates: self.communicates || callee.communicates,
            raises: self.raises || callee.raises,
            strays: self.strays || callee.strays,
            ..self
        }
    }
}

pub(super) fn only_reads(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Unknown
            | UnknownProcess
            | NewReference
            | NewHandle
            | LocalGet
            | LocalAll
            | StoreGet
            | StoreAll
            | Configured
    )
}

fn influence_of(op: Op) -> Influence {
    match op {
        Op::Unknown
        | Op::UnknownOwner
        | Op::UnknownProcess
        | Op::Unmodelled
        | Op::Impossible
        | Op::Escape
        | Op::Assume
        | Op::Configured
        | Op::NewReference => Influence::Pure,
        Op::Spawn => Influence::Spawns,
        Op::LocalGet | Op::LocalPut | Op::LocalDelete | Op::LocalAll | Op::IsAlive | Op::NameOf => {
            Influence::Local
        }
        _ if op.uses_store() => Influence::Stores,
        _ => Influence::Synchronizes,
    }
}

fn strays(program: &Program, function: &Function, instr: &Instr) -> bool {
    let is_scanned = !function.traits.library;
    match instr {
        Instr::Receive(receive) => is_scanned || receive.clauses.is_empty(),
        Instr::Raise(Expr::Tuple(parts)) => {
            (program.policies.exception_classes).is_some_and(|classes| matches!(parts[0], Expr::Literal(Literal::Atom(class)) if class == classes.non_local_return))
        }
        Instr::Call { callee, .. } => {
            is_scanned
                && matches!(
                    **callee,
                    Callee::Foreign {
                        effect: Effect::Unknown,
                        ..
                    }
                )
        }
        _ => false,
    }
}

/// One pass through the kept instructions, which are in the order in which they can run.
struct Pass<'a> {
    program: &'a Program,
    callees: &'a [Effects],
    effects: Effects,
    /// For each variable, the parameters that its value may be a part of.
    sources: Vec<Parameters>,
}

pub(super) fn of(
    program: &Program,
    function: &Function,
    slice: &Slice,
    callees: &[Effects],
) -> Effects {
    let mut pass = Pass {
        program,
        callees,
        effects: Effects {
            needs: slice.needs,
            raises: slice.raises,
            ..Effects::default()
        },
        sources: vec![Parameters::default(); function.vars as usize],
    };
    for position in 0..(function.arity + function.captures) as usize {
        pass.sources[position] = Parameters::of(position);
    }
    let kept = (0..).zip(&function.code).zip(&slice.landings);
    for ((_, instr), _) in kept.filter(|((label, _), landing)| label == *landing) {
        pass.visit(instr);
        pass.effects.strays |= strays(program, function, instr);
    }
    let mut effects = pass.effects;
    if effects.applies.0 & Parameters::STORED.0 != 0 {
        effects.applies.0 &= !Parameters::STORED.0;
        effects.influence = effects.influence.max(Influence::Dispatches);
    }
    effects.is_higher_order = (0..function.arity as usize).any(|index| effects.applies.has(index));
    effects.acts |= effects.influence >= Influence::Dispatches;
    // Starting a service of the library is not the caller's own doing.
    if function.traits.detached {
        effects.influence = effects.influence.min(Influence::Synchronizes);
    }
    effects
}

impl Pass<'_> {
    fn raise_to(&mut self, influence: Influence) {
        self.effects.influence = self.effects.influence.max(influence);
    }

    fn sources_of(&self, expr: &Expr) -> Parameters {
        let mut all = Parameters::default();
        expr.walk(&mut |part| {
            if let Expr::Var(var) = part {
                all = all | self.sources[var.0 as usize];
            }
        });
        all
    }

    /// Notes the arguments that a callee applies, or hands to a closure that applies them.
    fn pass_on(&mut self, callee: Effects, args: &[Expr]) {
        self.effects = self.effects.with_those_of(&callee);
        let is_higher_order = |arg: &Expr| matches!(arg, Expr::Closure(id, _) if self.callees[id.0 as usize].is_higher_order);
        let hands_on = !callee.applies.is_empty() && args.iter().any(is_higher_order);
        for (position, arg) in args.iter().enumerate() {
            if hands_on || callee.applies.has(position) {
                self.apply(arg);
            }
        }
    }

    /// What a closure does with its captures is noted where it is made.
    fn apply(&mut self, function: &Expr) {
        if !matches!(function, Expr::Closure(..)) {
            self.effects.applies = self.effects.applies | self.sources_of(function);
        }
    }

    fn visit(&mut self, instr: &Instr) {
        let mut read = Parameters::default();
        instr.walk_operands(&mut |expr| match expr {
            Expr::Var(var) => read = read | self.sources[var.0 as usize],
            Expr::Closure(id, captures) => {
                let callee = self.callees[id.0 as usize];
                self.effects = self.effects.with_those_of(&callee);
                let first = self.program.function(*id).arity as usize;
                let applied = (first..)
                    .zip(captures)
                    .filter(|pair| callee.applies.has(pair.0));
                applied.for_each(|(_, capture)| self.apply(capture));
            }
            Expr::Prim(Prim::Myself, _) => self.raise_to(Influence::Local),
            Expr::Prim(Prim::FunctionNamed, _) => self.raise_to(Influence::Dispatches),
            _ => {}
        });
        match instr {
            Instr::Assign(_, Expr::Closure(..)) => read = Parameters::default(),
            Instr::Call { callee, args, .. } => match &**callee {
                Callee::Direct(id) => {
                    let callee = self.callees[id.0 as usize];
                    self.pass_on(callee, args);
                    if callee.influence > Influence::Pure
                        && self.program.function(*id).traits.library
                    {
                        read = read | Parameters::STORED;
                    }
                }
                Callee::Foreign { effect, .. } => self.effects.acts |= *effect == Effect::Unknown,
                Callee::Value(function) | Callee::Spread(function) => self.apply(function),
            },
            Instr::Op { op, .. } => {
                self.raise_to(influence_of(*op));
                self.effects.acts |= !only_reads(*op);
                self.effects.communicates |= op.waits() || matches!(op, Op::Send | Op::Spawn);
                if influence_of(*op) > Influence::Pure {
                    read = read | Parameters::STORED;
                }
            }
            Instr::Receive(receive) => {
                (self.effects.acts, self.effects.communicates) = (true, true);
                if !receive.clauses.is_empty() {
                    self.raise_to(Influence::Synchronizes);
                }
            }
            _ => {}
        }
        let mut set = |var: Var| self.sources[var.0 as usize] = self.sources[var.0 as usize] | read;
        instr.result().into_iter().for_each(&mut set);
        let patterns = instr.clauses().iter().flat_map(|clause| &clause.patterns);
        patterns.for_each(|pattern| pattern.for_each_binding(&mut set));
    }
}
