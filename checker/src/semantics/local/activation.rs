//! Runs the body of one function along all of its paths.

use std::collections::BTreeMap;

use deadlock_model::{
    Clause, ClauseCursor, Eval, Evaluator, Expr, Failure, Function, FunctionId, Imprecision, Instr,
    Label, ModuleId, Op, Origin, Pattern, Receive, Site, Skeleton, Switch, TaskOp, TimeoutKind,
    Value, Values, Var,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::calls::{Resolved, TailCall};
use super::decisions::{Decision, Evaluated};
use super::loops::Iterations;
use super::merge::Row;
use super::{Action, Env, Frame, Liveness, Machine};
use crate::semantics::assumption::Assumed;

pub(super) struct Path {
    pub vars: Vec<Value>,
    pub env: Env,
}

pub(super) enum End {
    Return(Value),
    Raise(Value),
    Paused(Box<Pause>),
}

pub(super) struct Pause {
    /// Innermost first.
    pub frames: Vec<Frame>,
    pub action: Action,
    pub operands: Values,
}

pub(super) struct Ending {
    pub end: End,
    pub env: Env,
}

pub(super) struct Activation<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    skeleton: Option<&'a Skeleton>,
    /// Paths that leave it are dropped.
    route: Option<&'a FxHashSet<Label>>,
    /// The nearest caller in user code.
    blame: Option<Site>,
    /// Paths wait here until all that can reach the same label have, so that they can merge.
    pub pending: BTreeMap<Label, Vec<Path>>,
    pub loops: Vec<Iterations>,
    next: Option<(Label, Path)>,
    pub endings: Vec<Ending>,
    pub tail_calls: Vec<TailCall>,
}

/// The clause that matched, and the values of the variables that it binds.
pub(super) type Match = Option<(Label, SmallVec<[(Var, Value); 4]>)>;

impl Activation<'_> {
    pub fn site(&self, label: Label) -> Site {
        Site {
            function: self.id,
            label,
        }
    }

    pub fn blame(&self, label: Label) -> Option<Site> {
        let traits = self.function.traits;
        if traits.library && !traits.detached {
            self.blame
        } else {
            Some(self.site(label))
        }
    }

    pub fn go(&mut self, label: Label, path: Path) {
        if self.route.is_some_and(|own| !own.contains(&label)) {
            return;
        }
        let label = (self.skeleton).map_or(label, |skeleton| skeleton.landing(self.site(label)));
        if self.next.is_none() && self.pending.is_empty() {
            self.next = Some((label, path));
            return;
        }
        for (label, path) in self.next.take().into_iter().chain([(label, path)]) {
            self.pending.entry(label).or_default().push(path);
        }
    }

    pub fn raise(&mut self, label: Label, mut path: Path, exception: Value) {
        match self.function.handler_at(label) {
            Some(handler) => {
                path.vars[handler.exception.0 as usize] = exception;
                self.go(handler.target, path);
            }
            None => self.endings.push(Ending {
                end: End::Raise(exception),
                env: path.env,
            }),
        }
    }

    /// Goes on after the instruction at `label` has given `value`.
    pub fn deliver(&mut self, label: Label, mut path: Path, value: Value) {
        match self.function.code[label as usize].result() {
            Some(var) => {
                path.vars[var.0 as usize] = value;
                self.go(label + 1, path);
            }
            None => self.endings.push(Ending {
                end: End::Return(value),
                env: path.env,
            }),
        }
    }

    pub fn enter_clause(&mut self, mut path: Path, target: Label, bindings: &[(Var, Value)]) {
        for (var, value) in bindings {
            path.vars[var.0 as usize] = *value;
        }
        self.go(target, path);
    }
}

/// Pairs each item with the variables, and copies them only where there are several.
pub(super) fn with_vars<T>(
    mut vars: Vec<Value>,
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (Vec<Value>, T)> {
    let mut items = items.into_iter().peekable();
    std::iter::from_fn(move || {
        let item = items.next()?;
        let own = match items.peek() {
            Some(_) => vars.clone(),
            None => std::mem::take(&mut vars),
        };
        Some((own, item))
    })
}

pub(super) fn select(
    evaluator: &mut Evaluator,
    cursor: &mut ClauseCursor,
    clauses: &[Clause],
    subjects: &[Value],
    vars: &mut [Value],
) -> Eval<Match> {
    Ok(evaluator
        .select_from(cursor, clauses, subjects, vars)?
        .map(|clause| {
            let mut bindings = SmallVec::new();
            for pattern in &clause.patterns {
                pattern.for_each_binding(&mut |var| bindings.push((var, vars[var.0 as usize])));
            }
            (clause.target, bindings)
        }))
}

/// Whether the clause is the last, and takes anything where another asks for a tag.
fn is_catch_all(clauses: &[Clause], target: Label) -> bool {
    let Some((last, others)) = clauses.split_last().filter(|pair| pair.0.target == target) else {
        return false;
    };
    let is_tagged = |column: usize| {
        others
            .iter()
            .any(|clause| clause.patterns[column].tag().is_some())
    };
    let is_open = |pattern: &Pattern| matches!(pattern, Pattern::Any | Pattern::Bind(_));
    (last.patterns.iter().enumerate())
        .any(|(column, pattern)| is_open(pattern) && is_tagged(column))
}

impl<'a> Machine<'a> {
    pub(super) fn activation(&self, id: FunctionId, blame: Option<Site>) -> Activation<'a> {
        Activation {
            id,
            function: self.program.function(id),
            liveness: self.prepared.liveness(id),
            skeleton: self.skeleton,
            route: self
                .scenario
                .modular()
                .and_then(|modular| modular.routes.get(&id)),
            blame,
            pending: BTreeMap::new(),
            loops: Vec::new(),
            next: None,
            endings: Vec::new(),
            tail_calls: Vec::new(),
        }
    }

    pub(super) fn run_body(&mut self, body: &mut Activation<'a>) {
        loop {
            if let Some((label, path)) = body.next.take() {
                self.execute(body, label, path);
            } else if let Some((label, paths)) = body.pending.pop_first() {
                for path in self.merge_paths(body.liveness.before(label), paths) {
                    self.execute(body, label, path);
                }
            } else {
                return;
            }
        }
    }

    fn merge_paths(&mut self, live: &[u32], paths: Vec<Path>) -> Vec<Path> {
        if paths.len() == 1 {
            return paths;
        }
        let rows = paths.into_iter().map(|path| Row {
            key: (),
            values: live.iter().map(|var| path.vars[*var as usize]).collect(),
            env: path.env,
            extra: path.vars,
        });
        let merged = self.merge(rows.collect(), self.scenario.limits.width);
        let restore = |row: Row<(), Vec<Value>>| {
            let mut vars = row.extra;
            for (var, value) in live.iter().zip(row.values) {
                vars[*var as usize] = value;
            }
            Path { vars, env: row.env }
        };
        merged.into_iter().map(restore).collect()
    }

    fn execute(&mut self, body: &mut Activation<'a>, label: Label, path: Path) {
        if !self.spend(&path.env) {
            return;
        }
        let function = body.function;
        match &function.code[label as usize] {
            Instr::Jump(target) if *target <= label => self.iteration(body, label, *target, path),
            Instr::Jump(target) => body.go(*target, path),
            Instr::Assign(_, expr) | Instr::Return(expr) => {
                let deliver = |_: &mut Self, body: &mut Activation, path, value| {
                    body.deliver(label, path, value)
                };
                self.evaluate(body, label, path, |e, vars| e.eval(expr, vars), deliver);
            }
            Instr::Raise(expr) => {
                let raise = |_: &mut Self, body: &mut Activation, path, value| {
                    body.raise(label, path, value)
                };
                self.evaluate(body, label, path, |e, vars| e.eval(expr, vars), raise);
            }
            Instr::Switch(switch) => self.switch(body, label, path, switch),
            Instr::Call { callee, args, .. } => {
                let skeleton = self.skeleton;
                let resolve = |e: &mut Evaluator, vars: &[Value]| {
                    Resolved::of(e, skeleton, callee, args, vars)
                };
                self.evaluate(body, label, path, resolve, |machine, body, path, call| {
                    machine.call(body, label, path, call);
                });
            }
            Instr::Op { op, args, .. } => {
                let operands = |e: &mut Evaluator, vars: &[Value]| -> Eval<Values> {
                    let values = e.eval_all(args, vars)?;
                    Ok(values.into_iter().map(|value| e.resolve(value)).collect())
                };
                self.evaluate(
                    body,
                    label,
                    path,
                    operands,
                    |machine, body, path, operands| {
                        machine.operate(body, label, path, *op, operands);
                    },
                );
            }
            Instr::Receive(receive) => self.reach_receive(body, label, path, receive),
        }
    }

    /// Goes on with `then` on each path where the computation gives a result, and raises a fault on
    /// the others.
    pub(super) fn evaluate<T>(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        mut path: Path,
        mut compute: impl FnMut(&mut Evaluator, &[Value]) -> Eval<T>,
        mut then: impl FnMut(&mut Self, &mut Activation<'a>, Path, T),
    ) {
        let module = self.namespace(body, label);
        let mut compute = |e: &mut Evaluator, _: &mut ClauseCursor| compute(e, &path.vars);
        let asked = match self.attempt(module, &mut path.env, ClauseCursor::default(), &mut compute)
        {
            Ok(outcome) => {
                self.note_imprecision(body, label, outcome.imprecision);
                return match outcome.result {
                    Some(result) => then(self, body, path, result),
                    None => self.fault(body, label, path, outcome.consulted),
                };
            }
            Err(asked) => asked,
        };
        let decisions = self.fork(module, path.env, asked, &mut compute);
        let mut results = Vec::with_capacity(decisions.len());
        for (vars, Decision { env, outcome }) in with_vars(path.vars, decisions) {
            self.note_imprecision(body, label, outcome.imprecision);
            match outcome.result {
                Some(result) => results.push((Path { vars, env }, result)),
                None => self.fault(body, label, Path { vars, env }, outcome.consulted),
            }
        }
        for (path, result) in results {
            then(self, body, path, result);
        }
    }

    pub(super) fn note_imprecision(
        &mut self,
        body: &Activation<'a>,
        label: Label,
        imprecision: Option<Imprecision>,
    ) {
        let counts = |imprecision: &Imprecision| {
            self.program.policies.checks_values || *imprecision == Imprecision::Unmodelled
        };
        if let Some(imprecision) = imprecision.filter(counts) {
            let site = body.blame(label).unwrap_or(body.site(label));
            self.imprecisions.insert((site, imprecision));
        }
    }

    /// The module for which names are looked up. Library code works for its user.
    fn namespace(&self, body: &Activation<'a>, label: Label) -> ModuleId {
        let caller = body.blame(label).or(self.origins[self.owner as usize]);
        caller.map_or(body.function.module, |site| {
            self.program.function(site.function).module
        })
    }

    /// Unknown data is assumed to be of the kind that the code expects.
    fn fault(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        path: Path,
        consulted: Option<Origin>,
    ) {
        if let Some(origin) = consulted {
            if origin == Origin::Blurred && self.scenario.is_whole_program() {
                self.hit(crate::Bound::UnknownData);
            }
            return;
        }
        if body.function.traits.fails_on_fault {
            let words =
                "makes an invalid operation, such as a division by zero or an access out of bounds";
            return self.fail(body, label, path, words);
        }
        let fault = &self.program.fault;
        let Path { vars, env } = path;
        let raised = self.decide(body.function.module, env, |e, _| e.eval(fault, &[]));
        if let Some(Decision { env, outcome }) = raised.into_iter().next()
            && let Some(exception) = outcome.result
        {
            body.raise(label, Path { vars, env }, exception);
        }
    }

    pub(super) fn fail(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        path: Path,
        words: &str,
    ) {
        let frame = self.save(body.site(label), &[], &path);
        let operands = Values::from_slice(&[self.heap.atom(words)]);
        let action = Action::Op(Op::Task(TaskOp::Fail));
        body.endings.push(paused(frame, action, operands, path.env));
    }

    fn switch(&mut self, body: &mut Activation<'a>, label: Label, mut path: Path, switch: &Switch) {
        let module = body.function.module;
        let mut compute = |e: &mut Evaluator, cursor: &mut ClauseCursor| {
            let subjects = e.eval_all(&switch.subjects, &path.vars)?;
            select(e, cursor, &switch.clauses, &subjects, &mut path.vars)
        };
        match self.attempt(module, &mut path.env, ClauseCursor::default(), &mut compute) {
            Ok(outcome) => self.take_branch(body, label, path, switch, outcome),
            Err(asked) => {
                let decisions = self.fork(module, path.env, asked, &mut compute);
                for (vars, Decision { env, outcome }) in with_vars(path.vars, decisions) {
                    self.take_branch(body, label, Path { vars, env }, switch, outcome);
                }
            }
        }
    }

    fn take_branch(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        mut path: Path,
        switch: &Switch,
        outcome: Evaluated<Match>,
    ) {
        self.note_imprecision(body, label, outcome.imprecision);
        match outcome.result {
            Some(Some((target, bindings))) => {
                if label == 0
                    && outcome.consulted.is_some()
                    && body.blame.is_none()
                    && !body.function.traits.library
                    && is_catch_all(&switch.clauses, target)
                {
                    path.env.assumed = path.env.assumed | Assumed::CATCH_ALL;
                }
                body.enter_clause(path, target, &bindings)
            }
            Some(None) => {
                let is_caught = body.function.handler_at(label).is_some();
                let can_fail = match (switch.failure, outcome.consulted) {
                    (Failure::Continues, _) | (_, None) => true,
                    (Failure::Refutable, Some(Origin::Foreign)) => {
                        self.scenario.crashes || is_caught
                    }
                    _ => false,
                };
                if can_fail {
                    body.go(switch.otherwise, path);
                }
            }
            None => self.fault(body, label, path, outcome.consulted),
        }
    }

    fn reach_receive(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        path: Path,
        receive: &Receive,
    ) {
        let never = Expr::Literal(deadlock_model::Literal::Nil);
        let after = receive
            .timeout
            .as_ref()
            .map_or(&never, |timeout| &timeout.after);
        let limit = |e: &mut Evaluator, vars: &[Value]| e.eval(after, vars).map(|v| e.resolve(v));
        self.evaluate(body, label, path, limit, |machine, body, path, limit| {
            let kind = receive
                .timeout
                .as_ref()
                .and_then(|t| machine.timeout(limit, t.kind));
            let frame = machine.save(body.site(label), body.liveness.before(label), &path);
            let limit = machine.heap.as_int(limit).map_or(Value::NIL, |_| limit);
            let operands = Values::from_slice(&[limit]);
            (body.endings).push(paused(frame, Action::Receive(kind), operands, path.env));
        });
    }

    /// What a time limit means, where one that is neither zero nor infinite is of `kind`.
    pub(crate) fn timeout(&self, limit: Value, kind: TimeoutKind) -> Option<TimeoutKind> {
        match self.heap.as_int(limit) {
            Some(0) => Some(TimeoutKind::Poll),
            _ => self.heap.as_atom(limit).is_none().then_some(kind),
        }
    }

    pub(super) fn save(&mut self, site: Site, live: &[u32], path: &Path) -> Frame {
        let value = |var: &u32| {
            path.env
                .facts
                .resolve(&mut self.heap, path.vars[*var as usize])
        };
        let values: SmallVec<[Value; 16]> = live.iter().map(value).collect();
        Frame {
            site,
            saved: Some(self.heap.tuple(&values)),
        }
    }
}

pub(super) fn paused(frame: Frame, action: Action, operands: Values, env: Env) -> Ending {
    let pause = Pause {
        frames: vec![frame],
        action,
        operands,
    };
    Ending {
        end: End::Paused(Box::new(pause)),
        env,
    }
}
