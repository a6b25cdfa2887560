//! The operations that no other process of the search can see.

use deadlock_model::{
    Eval, Evaluator, Heap, Imprecision, Label, MemoryOp, Name, Op, Origin, Prim, Site, Symbol,
    TaskOp, Term, Value, Values,
};

use super::activation::{Activation, Path, paused, with_vars};
use super::{Action, Env, Machine};
use crate::{Assumption, Bound};

impl<'a> Machine<'a> {
    pub(super) fn operate(
        &mut self,
        body: &mut Activation<'a>,
        label: Label,
        mut path: Path,
        op: Op,
        mut operands: Values,
    ) {
        if op == Op::Impossible {
            return;
        }
        if op == Op::Unmodelled {
            self.note_imprecision(body, label, Some(Imprecision::Unmodelled));
        }
        if matches!(
            op,
            Op::LocalGet | Op::LocalPut | Op::LocalDelete | Op::LocalAll
        ) {
            let dictionary = path.env.dictionary;
            let access =
                |e: &mut Evaluator, _: &[Value]| use_dictionary(e, dictionary, op, &operands);
            return self.evaluate(
                body,
                label,
                path,
                access,
                |_, body, mut path, (dictionary, value)| {
                    path.env.dictionary = dictionary;
                    body.deliver(label, path, value);
                },
            );
        }
        if op == Op::Configured {
            let values = self.values_of_setting(&operands, path.env);
            for (vars, (value, env)) in with_vars(path.vars, values) {
                body.deliver(label, Path { vars, env }, value);
            }
            return;
        }
        if matches!(
            op,
            Op::Locate | Op::LocateRemote | Op::Register | Op::Unregister
        ) {
            let is_away = self.heap.away.contains(&self.owner) != (op == Op::LocateRemote);
            operands[0] = self.name_on_node(operands[0], is_away);
        }
        if op == Op::Memory(MemoryOp::AnyLocal) {
            let address = self.any_local(path.env.memory);
            return body.deliver(label, path, address);
        }
        if let Op::Memory(op) = op
            && !self.is_visible(op, operands[0], body.function.traits.atomic)
        {
            return self.access(body, label, path, op, &operands);
        }
        match self.answer(op, &operands, &mut path.env, body.blame(label)) {
            Some(value) => body.deliver(label, path, value),
            None => {
                let frame = self.save(body.site(label), body.liveness.across(label), &path);
                body.endings
                    .push(paused(frame, Action::Op(op), operands, path.env));
            }
        }
    }

    fn answer(
        &mut self,
        op: Op,
        operands: &[Value],
        env: &mut Env,
        blame: Option<Site>,
    ) -> Option<Value> {
        let is_outside = |index: usize| self.heap.as_process(operands[index]).is_none();
        let is_unfollowed = op.uses_store()
            && (self.heap.is_unknown(operands[0]) || self.scenario.modular().is_some());
        Some(match op {
            Op::Unknown => self.fresh(env, Origin::Plain),
            Op::Unmodelled => self.fresh(env, Origin::Blurred),
            Op::UnknownProcess => self.fresh(env, Origin::Stranger),
            Op::UnknownOwner => self.fresh(env, Origin::Owner),
            Op::Task(TaskOp::Unfollowed)
                if operands.iter().any(|value| !self.heap.is_lost(*value)) =>
            {
                Value::OK
            }
            Op::Task(TaskOp::Unfollowed) => {
                self.hit(Bound::UnknownCode);
                env.approximate = true;
                Value::OK
            }
            Op::Task(TaskOp::Fence(order)) if !self.scenario.memory().heeds_fence(order) => {
                Value::OK
            }
            Op::Escape => {
                self.hand_out(env, operands, blame);
                Value::OK
            }
            Op::Assume => {
                let sentence = self.heap.as_atom(operands[0])?;
                (self.assumptions).add(Assumption::Stated(sentence), &mut env.assumed);
                Value::OK
            }
            Op::LocateRemote if !self.is_peer(operands[2]) => self.fresh(env, Origin::Stranger),
            Op::SpawnRemote if !self.is_peer(operands[1]) => {
                self.hand_out(env, operands, blame);
                self.fresh(env, Origin::Stranger)
            }
            Op::NewReference | Op::NewHandle => {
                let mark = if op == Op::NewHandle { Heap::HANDLE } else { 0 };
                env.serial += 1;
                self.heap.make(Term::Reference {
                    owner: self.owner,
                    serial: (env.serial - 1) | mark,
                })
            }
            Op::Locate => return self.locate_locally(operands[0], blame),
            Op::Send | Op::SendLater if is_outside(0) => {
                env.facts.escape(&mut self.heap, operands[1]);
                Value::OK
            }
            Op::Request if is_outside(0) => {
                // The part with the handle only says where the answer goes.
                for part in self.heap.term(operands[2]).children() {
                    if !self.heap.holds(part, operands[1]) {
                        env.facts.escape(&mut self.heap, part);
                    }
                }
                self.outside_says("reply", env)
            }
            Op::Await if is_outside(0) => self.outside_says("reply", env),
            Op::Join if is_outside(0) => self.outside_says("down", env),
            Op::Signal | Op::Unlink if is_outside(0) => Value::OK,
            Op::Register if is_outside(1) => Value::TRUE,
            Op::IsAlive if is_outside(0) => {
                let alive = self.fresh(env, Origin::Plain);
                env.facts
                    .limit_to(&mut self.heap, alive, &[Value::TRUE, Value::FALSE]);
                alive
            }
            Op::StoreGet if is_unfollowed => self.heap.atom("unknown"),
            Op::StoreAll if is_unfollowed => self.fresh(env, Origin::Plain),
            _ if is_unfollowed => {
                for value in &operands[1..] {
                    env.facts.escape(&mut self.heap, *value);
                }
                Value::OK
            }
            _ => return None,
        })
    }

    fn outside_says(&mut self, tag: &str, env: &mut Env) -> Value {
        let value = self.fresh(env, Origin::Plain);
        self.heap.tagged(tag, value)
    }

    fn locate_locally(&mut self, target: Value, blame: Option<Site>) -> Option<Value> {
        let slice = self.scenario.slice.as_ref();
        match self.heap.term(target) {
            Term::Process(_) => Some(target),
            Term::Unknown(_) => {
                let slice = slice?;
                let is_guessed = blame.is_some_and(|site| slice.targets.contains_key(&site));
                (!is_guessed && !slice.computed_names).then_some(target)
            }
            _ => (!slice?.computed_names && self.is_outside_name(target))
                .then(|| self.outside_process(target)),
        }
    }

    /// Whether a name, if no process of the search has it, may belong to one outside.
    pub fn is_outside_name(&self, name: Value) -> bool {
        let is_own = |slice: &crate::Slice| {
            last_atom(&self.heap, name).is_some_and(|atom| slice.names.contains(&atom))
        };
        !matches!(self.heap.term(name), Term::Reference { .. })
            && self
                .scenario
                .slice
                .as_ref()
                .is_some_and(|slice| !is_own(slice))
    }

    pub fn outside_process(&mut self, name: Value) -> Value {
        let label = self.heap.atom("process");
        self.heap.applied(Prim::Opaque, &[label, name])
    }

    /// Whether it is known to be none of the search. A modular search takes any other result of a
    /// call that it does not follow for a process that it runs.
    pub fn is_outside_process(&self, value: Value) -> bool {
        let is_label = |value: &Value| {
            self.heap
                .as_atom(*value)
                .is_some_and(|name| name == "process")
        };
        matches!(self.heap.term(value), Term::Unknown(Symbol::Applied(Prim::Opaque, parts))
            if self.scenario.modular().is_none() || parts.first().is_some_and(is_label))
    }
}

fn last_atom(heap: &Heap, name: Value) -> Option<Name> {
    match heap.term(name) {
        Term::Atom(atom) => Some(*atom),
        Term::Tuple(parts) => parts.iter().rev().find_map(|part| last_atom(heap, *part)),
        _ => None,
    }
}

/// The dictionary afterwards, and the result.
fn use_dictionary(
    e: &mut Evaluator,
    dictionary: Value,
    op: Op,
    operands: &[Value],
) -> Eval<(Value, Value)> {
    let mut entries = e.heap.term(dictionary).children().into_vec();
    match op {
        Op::LocalGet => {
            let result = match e.find_entry(&entries, operands[0])? {
                Some(index) => e.heap.tagged("ok", entries[index + 1]),
                None => e.heap.atom("error"),
            };
            return Ok((dictionary, result));
        }
        Op::LocalAll => return Ok((dictionary, e.entry_list(&entries, Value::NIL))),
        Op::LocalPut => e.put_entry(&mut entries, operands[0], operands[1])?,
        _ => drop(e.remove_entry(&mut entries, operands[0])?),
    }
    Ok((e.heap.make(Term::Map(entries.into(), None)), Value::OK))
}
