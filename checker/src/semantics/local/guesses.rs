//! What a search tries where a callee, a setting or a node is not known.

use deadlock_model::{FunctionId, ModuleId, Name, Origin, Prim, Site, Symbol, Term, Value, Values};

use super::decisions::Decision;
use super::{Env, Machine};
use crate::Assumption;

/// Encloses the names of the other node.
const AWAY: &str = "$remote";

impl Machine<'_> {
    /// The functions on the way to a wait that an unknown function may be, each with its arguments.
    pub(super) fn guess_callees(
        &mut self,
        site: Site,
        (function, args): (Value, Option<&[Value]>),
        env: &Env,
    ) -> Vec<(FunctionId, Values, Env)> {
        let callees = self
            .scenario
            .modular()
            .and_then(|modular| modular.callees.get(&site));
        let mut guesses = Vec::new();
        for &id in callees.into_iter().flatten() {
            let (callee, mut env) = (self.program.function(id), env.clone());
            let names = [self.program.module(callee.module).name, callee.name];
            let fits = match *self.heap.term(function) {
                Term::Named(module, name) => {
                    let mut parts = [module, name].into_iter().zip(names);
                    !callee.traits.closure && parts.all(|part| self.take_for(part, &mut env))
                }
                _ => true,
            };
            if !fits || args.is_some_and(|arg| arg.len() != callee.arity as usize) {
                continue;
            }
            let mut all = Values::from_slice(args.unwrap_or_default());
            while all.len() < (callee.arity + callee.captures) as usize {
                all.push(self.fresh(&mut env, Origin::Plain));
            }
            // A library picks a callback by the state, and that is assumed already.
            let is_plain = self.program.function(site.function).traits.library
                && matches!(*self.heap.term(function), Term::Named(own, _) if !self.heap.is_unknown(own));
            if !is_plain {
                self.assumptions
                    .add(Assumption::Callee(site, id), &mut env.assumed);
            }
            guesses.push((id, all, env));
        }
        guesses
    }

    /// Whether the value can be this atom, which it then is.
    fn take_for(&mut self, (value, name): (Value, Name), env: &mut Env) -> bool {
        let value = env.facts.resolve(&mut self.heap, value);
        let atom = self.heap.make(Term::Atom(name));
        value == atom
            || (self.heap.is_unknown(value) && env.facts.bind(&mut self.heap, value, atom).is_ok())
    }

    /// The values of a setting. One whose default is a word may be any other that the code tests for.
    pub(super) fn values_of_setting(&mut self, operands: &[Value], env: Env) -> Vec<(Value, Env)> {
        let slice = self
            .scenario
            .slice
            .as_ref()
            .filter(|slice| slice.varies_settings);
        let (key, default) = (self.heap.as_atom(operands[0]), operands[1]);
        let is_word = (self.heap.as_atom(default).zip(slice)).is_some_and(|(word, slice)| {
            !self.program.modules_by_name.contains_key(&word) && !slice.names.contains(&word)
        });
        let Some(key) = key.filter(|_| is_word) else {
            return vec![(default, env)];
        };
        let value = self.heap.applied(Prim::Opaque, operands);
        let answers = self.decide(ModuleId(0), env, |e, _| e.equal(default, value));
        let values = answers.into_iter().map(|Decision { mut env, outcome }| {
            if outcome.result == Some(true) {
                return (default, env);
            }
            self.assumptions
                .add(Assumption::Setting(key), &mut env.assumed);
            (value, env)
        });
        values.collect()
    }

    /// Whether the search runs a second node, and this value may well be it. A single node that a
    /// process has stored or looked up is its leader or owner, and those do not point at each other.
    pub(super) fn is_peer(&self, node: Value) -> bool {
        let whole = |value: &Value| match self.heap.term(*value) {
            Term::Unknown(Symbol::Applied(_, parts)) => parts.last().copied(),
            _ => None,
        };
        let is_item = |value| {
            matches!(
                self.heap.term(value),
                Term::Unknown(Symbol::Applied(Prim::Head, _))
            )
        };
        let is_stored = self.heap.origin(node) == Origin::Stored;
        let is_plausible = |value| {
            (is_item(value) && (value == node || is_stored))
                || self.heap.origin(value) == Origin::Outside
        };
        self.scenario
            .modular()
            .is_some_and(|modular| modular.has_peer)
            && (!self.heap.is_unknown(node)
                || std::iter::successors(Some(node), whole).any(is_plausible))
    }

    /// What stands for a name on one node. A compound name belongs to all.
    pub fn name_on_node(&mut self, name: Value, is_away: bool) -> Value {
        match is_away && self.heap.as_atom(name).is_some() {
            true => self.heap.tagged(AWAY, name),
            false => name,
        }
    }
}
