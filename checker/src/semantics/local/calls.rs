//! Calls, tail calls, and the limits on loops.

use deadlock_model::{
    Callee, Effect, Effects, Eval, Evaluator, Expr, FunctionId, Heap, Kinds, Label, Name, Origin,
    Site, Skeleton, Stop, Term, Value, Values,
};

use super::activation::{Activation, End, Ending, Path, with_vars};
use super::merge::Row;
use super::{Env, Frame, Machine};
use crate::Bound;
use crate::bounds::{COUNTING_LOOP_FACTOR, MAX_CALL_DEPTH, RECURSION_WINDOW};

pub(super) enum Resolved {
    /// The arguments, followed by the captured values.
    Known(FunctionId, Values),
    Pure(Value),
    Foreign(Effect, Values),
    /// A function that is not known, and its arguments. If those are not known either, their list.
    Lost(Value, Result<Values, Value>),
}

pub(super) struct TailCall {
    label: Label,
    callee: FunctionId,
    args: Values,
    env: Env,
}

/// One entry into a function, kept to see whether a loop gets anywhere.
#[derive(Clone)]
pub(super) struct Visit {
    function: FunctionId,
    pub args: Values,
    dictionary: Value,
    forks: u32,
    turns: u8,
}

/// The callers that have made tail calls, outermost first, and last the running function.
#[derive(Clone)]
pub(super) struct Chain {
    sites: Vec<Site>,
    visits: Vec<Visit>,
}

impl Visit {
    fn new(function: FunctionId, args: Values, env: &Env) -> Self {
        Self {
            function,
            args,
            dictionary: env.dictionary,
            forks: env.forks,
            turns: 0,
        }
    }
}

impl Chain {
    /// The chain of a function that goes on after a pause.
    pub fn resumed(sites: Vec<Site>, running: FunctionId) -> Self {
        let functions = sites.iter().map(|site| site.function).chain([running]);
        let visit = |function| Visit {
            function,
            args: Values::new(),
            dictionary: Value::NIL,
            forks: u32::MAX,
            turns: 0,
        };
        Self {
            visits: functions.map(visit).collect(),
            sites,
        }
    }
}

impl Resolved {
    /// On a skeleton, an argument that the callee does not need may have no value.
    pub fn of(
        e: &mut Evaluator,
        skeleton: Option<&Skeleton>,
        callee: &Callee,
        args: &[Expr],
        vars: &[Value],
    ) -> Eval<Self> {
        if let (Callee::Direct(id), Some(skeleton)) = (callee, skeleton) {
            let needs = skeleton.effects(*id).needs;
            let mut values = Values::from_elem(Value::NIL, args.len());
            for (position, arg) in args.iter().enumerate() {
                if needs.has(position) {
                    values[position] = e.eval_operand(arg, vars)?;
                }
            }
            return Ok(Self::Known(*id, values));
        }
        let args = e.eval_all(args, vars)?;
        match callee {
            Callee::Direct(id) => Ok(Self::Known(*id, args)),
            Callee::Foreign {
                module,
                name,
                effect,
            } => Self::foreign(e, *module, *name, *effect, args),
            Callee::Value(function) => {
                let function = e.eval(function, vars)?;
                Self::applied(e, function, args)
            }
            Callee::Spread(function) => {
                let function = e.eval(function, vars)?;
                let (items, tail) = e.known_items(args[0]);
                if tail == Value::NIL {
                    return Self::applied(e, function, items.into());
                }
                Self::spread(e, function, items.into(), args[0])
            }
        }
    }

    /// Applies a function to a list of unknown length, if only one arity fits.
    fn spread(e: &mut Evaluator, function: Value, mut items: Values, list: Value) -> Eval<Self> {
        let function = e.resolve(function);
        let fits = |e: &mut Evaluator, arity: usize| {
            let probe = Values::from_elem(Value::NIL, arity);
            matches!(Self::applied(e, function, probe), Ok(Self::Known(..)))
        };
        let arities: Vec<usize> = (items.len()..=8).filter(|arity| fits(e, *arity)).collect();
        let [arity] = arities[..] else {
            return Ok(Self::Lost(function, Err(list)));
        };
        while items.len() < arity {
            items.push(e.supply.unknown(e.heap, Origin::Plain));
        }
        Self::applied(e, function, items)
    }

    pub fn applied(e: &mut Evaluator, function: Value, mut args: Values) -> Eval<Self> {
        let function = e.resolve(function);
        match e.heap.term(function).clone() {
            Term::Closure(id, captures) if e.program.function(id).arity as usize == args.len() => {
                args.extend_from_slice(&captures);
                Ok(Self::Known(id, args))
            }
            Term::Named(module, name) => {
                let (module, name) = (Self::name(e, module)?, Self::name(e, name)?);
                let (Some(module), Some(name)) = (module, name) else {
                    return Ok(Self::Lost(function, Ok(args)));
                };
                match e.program.resolve(e.module, module, name, args.len() as u32) {
                    Some(id) => Ok(Self::Known(id, args)),
                    None if is_scanned(e, module) => Err(Stop::Fault),
                    None => Self::foreign(
                        e,
                        module,
                        name,
                        e.program.foreign.effect(module, name),
                        args,
                    ),
                }
            }
            Term::Unknown(_) => Ok(Self::Lost(function, Ok(args))),
            _ => Err(Stop::Fault),
        }
    }

    /// An atom, also where merging has left a choice of several.
    fn name(e: &mut Evaluator, value: Value) -> Eval<Option<Name>> {
        let value = e.resolve(value);
        for choice in e.facts.choices(e.heap, value).unwrap_or_default() {
            if e.equal(value, choice)? {
                return Ok(e.heap.as_atom(choice));
            }
        }
        if e.facts.kinds(e.heap, value).overlaps(Kinds::ATOM) {
            Ok(None)
        } else {
            Err(Stop::Fault)
        }
    }

    fn foreign(
        e: &mut Evaluator,
        module: Name,
        name: Name,
        effect: Effect,
        args: Values,
    ) -> Eval<Self> {
        let outcome = e.call_foreign((module, name), effect, &args)?;
        Ok(outcome.map_or_else(|effect| Self::Foreign(effect, args), Self::Pure))
    }
}

/// Whether the module's source was read, so that a function it lacks does not exist.
fn is_scanned(e: &Evaluator, module: Name) -> bool {
    let ids = e.program.modules_by_name.get(&module).into_iter().flatten();
    let mut exports = ids.filter_map(|id| e.program.module(*id).exports.values().next());
    exports
        .next()
        .is_some_and(|id| !e.program.function(*id).traits.library)
        && !e.program.foreign.incomplete.contains(&module)
}

impl<'a> Machine<'a> {
    /// Whether a resource goes into an unknown collection, or under an unknown key. The collection comes last.
    fn may_swallow(&self, args: &[Value]) -> bool {
        let is_unknown = |value: &Value| self.heap.is_unknown(*value);
        args.split_last().is_some_and(|(collection, rest)| {
            is_unknown(collection)
                || (rest.iter().any(is_unknown)
                    && rest.iter().any(|value| self.heap.has_resource(*value)))
        })
    }

    pub(super) fn call(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        mut path: Path,
        call: Resolved,
    ) {
        let (callee, args) = match call {
            Resolved::Known(callee, args) => (callee, args),
            Resolved::Pure(value) => return body.deliver(label, path, value),
            Resolved::Lost(function, args) => {
                let lost = (function, args.as_deref().ok());
                for (callee, args, env) in self.guess_callees(body.site(label), lost, &path.env) {
                    let vars = path.vars.clone();
                    self.call(
                        body,
                        label,
                        Path { vars, env },
                        Resolved::Known(callee, args),
                    );
                }
                let held = args.unwrap_or_else(|list| Values::from_slice(&[function, list]));
                return self.call(body, label, path, Resolved::Foreign(Effect::Unknown, held));
            }
            Resolved::Foreign(effect, args) => {
                if effect == Effect::Unknown {
                    let site = body.blame(label).unwrap_or(body.site(label));
                    self.hand_out(&mut path.env, &args, Some(site));
                }
                let value = self.fresh(&mut path.env, Origin::Foreign);
                return body.deliver(label, path, value);
            }
        };
        self.called.insert(callee);
        // A collection that is not known may swallow what is put into it.
        if self.scenario.slice.is_some()
            && self.program.function(callee).traits.library
            && args.iter().any(|arg| self.heap.has_resource(*arg))
            && (self.scenario.modular().is_some() || self.may_swallow(&args))
            && !body.function.traits.library
        {
            let leaves = args.iter().flat_map(|arg| self.heap.leaves(*arg)).copied();
            let is_handle = |value: &Value| matches!(self.heap.term(*value), Term::Reference { owner, serial } if *owner != self.owner && serial & Heap::HANDLE != 0);
            for handle in Vec::from_iter(leaves.filter(is_handle)) {
                path.env.facts.escape(&mut self.heap, handle);
            }
        }
        let is_tail = body.function.code[label as usize].result().is_none();
        let aside = self.aside(callee);
        // The turns of a loop are paid for from the fuel of its first call.
        let is_same_loop = |effects: &Effects| {
            self.aside(body.id)
                .is_some_and(|other| other.weight == effects.weight)
        };
        if is_tail && aside.is_none_or(is_same_loop) {
            let env = path.env;
            return body.tail_calls.push(TailCall {
                label,
                callee,
                args,
                env,
            });
        }
        let Path { vars, env } = path;
        let blame = body.blame(label);
        let endings = match aside {
            Some(effects) => self.invoke_aside((callee, effects), args, env, blame),
            None => self.invoke(callee, args, env, blame),
        };
        for (vars, ending) in with_vars(vars, endings) {
            self.come_back(body, label, vars, ending);
        }
    }

    pub(super) fn come_back(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        vars: Vec<Value>,
        ending: Ending,
    ) {
        let path = Path {
            vars,
            env: ending.env,
        };
        match ending.end {
            End::Return(value) => body.deliver(label, path, value),
            End::Raise(value) => body.raise(label, path, value),
            End::Paused(mut pause) => {
                pause
                    .frames
                    .push(self.save(body.site(label), body.liveness.across(label), &path));
                body.endings.push(Ending {
                    end: End::Paused(pause),
                    env: path.env,
                });
            }
        }
    }

    /// Code that is not followed may keep these values, and may send to its caller.
    pub(super) fn hand_out(&mut self, env: &mut Env, values: &[Value], call: Option<Site>) {
        if self.scenario.slice.is_none() {
            self.hit(Bound::UnknownCode);
            self.unknown_calls.extend(call);
        }
        let myself = self.pid(self.owner);
        for value in values.iter().chain([&myself]) {
            env.facts.escape(&mut self.heap, *value);
        }
    }

    pub(super) fn invoke(
        &mut self,
        id: FunctionId,
        args: Values,
        env: Env,
        blame: Option<Site>,
    ) -> Vec<Ending> {
        // Look-ups in constant tables are the same in every state, and many.
        let is_plain =
            |value: &Value| !self.heap.has_unknown(*value) && !self.heap.has_resource(*value);
        if !args.iter().all(is_plain) {
            return self.run_function(id, args, env, blame);
        }
        let key = (id, args, env.dictionary, self.owner);
        if let Some(value) = self.returns.get(&key) {
            return vec![Ending {
                end: End::Return(*value),
                env,
            }];
        }
        let (before, accesses) = (env.clone(), self.memory.accesses);
        let endings = self.run_function(id, key.1.clone(), env, blame);
        if let [
            Ending {
                end: End::Return(value),
                env,
            },
        ] = &endings[..]
            && *env == before
            && self.memory.accesses == accesses
            && !self.heap.has_unknown(*value)
        {
            self.returns.insert(key, *value);
        }
        endings
    }

    fn run_function(
        &mut self,
        id: FunctionId,
        args: Values,
        env: Env,
        blame: Option<Site>,
    ) -> Vec<Ending> {
        let mut visit = Visit::new(id, args, &env);
        let mut recent = self.calls.iter().rev().take(RECURSION_WINDOW);
        let earlier = recent.find(|earlier| earlier.function == id);
        let is_library = self.program.function(id).traits.library;
        if (!is_library && earlier.is_some_and(|earlier| !self.may_repeat(earlier, &mut visit)))
            || self.calls.len() > MAX_CALL_DEPTH
        {
            self.hit(Bound::Computation);
            return Vec::new();
        }
        self.calls.push(visit.clone());
        let endings = stacker::maybe_grow(256 << 10, 8 << 20, || {
            let body = self.enter(id, &visit.args, env, blame);
            let chain = Chain {
                sites: Vec::new(),
                visits: vec![visit],
            };
            self.finish(body, chain)
        });
        self.calls.pop();
        endings
    }

    fn enter(
        &mut self,
        id: FunctionId,
        args: &[Value],
        env: Env,
        blame: Option<Site>,
    ) -> Activation<'a> {
        let mut body = self.activation(id, blame);
        let mut vars = Vec::with_capacity(body.function.vars as usize);
        vars.extend_from_slice(args);
        vars.resize(body.function.vars as usize, Value::NIL);
        body.go(0, Path { vars, env });
        body
    }

    /// Runs a body and its tail calls, one round of calls at a time, so that the turns of a loop merge.
    pub(super) fn finish(&mut self, mut body: Activation<'a>, mut chain: Chain) -> Vec<Ending> {
        let (mut endings, mut calls) = (Vec::new(), Vec::new());
        // The bodies that this round has yet to run, last first.
        let mut round = Vec::new();
        loop {
            self.run_body(&mut body);
            for ending in &mut body.endings {
                if let End::Paused(pause) = &mut ending.end {
                    let callers = chain.sites.iter().rev();
                    (pause.frames).extend(callers.map(|&site| Frame { site, saved: None }));
                }
            }
            match endings.is_empty() {
                true => endings = std::mem::take(&mut body.endings),
                false => endings.append(&mut body.endings),
            }
            let tail_calls = std::mem::take(&mut body.tail_calls);
            for (chain, call) in std::iter::repeat_n(chain, tail_calls.len()).zip(tail_calls) {
                if let Some(chain) = self.extend(chain, body.site(call.label), &call) {
                    calls.push(Row {
                        key: (call.callee, chain.sites, body.blame(call.label)),
                        values: call.args,
                        env: call.env,
                        extra: chain.visits,
                    });
                }
            }
            if round.is_empty() {
                std::mem::swap(&mut round, &mut calls);
                round = self.merge(round, self.scenario.limits.width);
                round.reverse();
            }
            let Some(row) = round.pop() else {
                return self.merge_endings(endings, self.scenario.limits.width);
            };
            let (callee, sites, blame) = row.key;
            body = self.enter(callee, &row.values, row.env, blame);
            chain = Chain {
                sites,
                visits: row.extra,
            };
        }
    }

    /// The chain after a tail call, with a loop folded up, or `None` if the loop has gone on enough.
    fn extend(&mut self, mut chain: Chain, site: Site, call: &TailCall) -> Option<Chain> {
        let mut visit = Visit::new(call.callee, call.args.clone(), &call.env);
        chain.sites.push(site);
        if let Some(index) = chain.visits.iter().position(|v| v.function == call.callee) {
            let earlier = &chain.visits[index];
            if earlier.args == visit.args && earlier.dictionary == visit.dictionary {
                // The process may spin here, so it must not look as if it could not get this far.
                self.dropped |= earlier.forks == visit.forks;
                return None;
            }
            if !self.may_repeat(earlier, &mut visit) {
                self.hit(Bound::UnknownData);
                return None;
            }
            chain.sites.truncate(index);
            chain.visits.truncate(index);
        }
        chain.visits.push(visit);
        Some(chain)
    }

    fn may_repeat(&self, earlier: &Visit, visit: &mut Visit) -> bool {
        let changed = || {
            earlier
                .args
                .iter()
                .zip(&visit.args)
                .filter(|(old, new)| old != new)
        };
        let shrinks = changed().any(|(old, new)| {
            !self.heap.is_unknown(*new) && self.heap.depth(*new) < self.heap.depth(*old)
        });
        let counts = changed().any(|(_, new)| self.heap.as_int(*new).is_some());
        let forked = visit.forks > earlier.forks;
        visit.turns = earlier.turns + u8::from(forked && !shrinks);
        visit.turns
            <= self.scenario.limits.unknown_length * if counts { COUNTING_LOOP_FACTOR } else { 1 }
    }
}
