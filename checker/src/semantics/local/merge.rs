//! Joins paths that have come to the same place, so that their number stays small.

use deadlock_model::{Origin, Site, Supply, Term, Value, Values};
use smallvec::{SmallVec, smallvec};

use super::activation::{End, Ending, Pause};
use super::{Action, Env, Frame, Local, LocalId, Machine};
use crate::Bound;
use crate::bounds::{MAX_MERGE_DEPTH, RELATED_CALLS};

pub(super) struct Row<K, X> {
    /// Only rows with equal keys merge.
    pub key: K,
    pub values: Values,
    pub env: Env,
    pub extra: X,
}

/// How much two values may differ and still become one. Processes, references and closures never do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tolerance {
    /// Unknowns of which nothing tells one from the other.
    Anonymous,
    /// Numbers, text and other data that rarely steers a protocol.
    Data,
    /// Also atoms, tags and whether a list is empty.
    Shapes,
}

#[derive(PartialEq)]
enum Shape {
    Return,
    Raise,
    Paused(Action, Vec<(Site, bool)>),
}

impl Machine<'_> {
    pub(super) fn merge<K: PartialEq, X>(
        &mut self,
        mut rows: Vec<Row<K, X>>,
        width: usize,
    ) -> Vec<Row<K, X>> {
        if rows.len() < 2 || self.is_overdrawn() {
            return rows;
        }
        // Two paths that have become one may now differ from a third in one answer only.
        loop {
            let before = rows.len();
            rows = self.merge_within(rows, Tolerance::Anonymous, 0);
            if rows.len() == before || !self.program.policies.addresses_by_data {
                break;
            }
        }
        for (tolerance, limit) in [(Tolerance::Data, width), (Tolerance::Shapes, 2 * width)] {
            if rows.len() > limit
                && !(tolerance == Tolerance::Shapes && self.scenario.limits.is_exact)
            {
                let before = rows.len();
                rows = self.merge_within(rows, tolerance, limit / 2);
                if rows.len() < before {
                    self.hit(Bound::Computation);
                }
            }
        }
        if rows.len() <= 2 * width {
            return rows;
        }
        let mut kept: Vec<Row<K, X>> = Vec::new();
        for row in rows {
            if kept.iter().filter(|other| other.key == row.key).count() < 2 * width {
                kept.push(row);
            } else {
                self.drop_path();
            }
        }
        kept
    }

    /// Leaves the first `spared` rows of each key as they are.
    fn merge_within<K: PartialEq, X>(
        &mut self,
        rows: Vec<Row<K, X>>,
        tolerance: Tolerance,
        spared: usize,
    ) -> Vec<Row<K, X>> {
        let mut merged: Vec<Row<K, X>> = Vec::with_capacity(rows.len());
        // Small numbers pick locks and tasks, so a real run is dropped sooner than it is blurred.
        let keeps_data =
            tolerance != Tolerance::Anonymous && self.program.policies.addresses_by_data;
        let may_merge = |env: &Env| !keeps_data || env.approximate || !env.doubts.is_empty();
        for row in rows {
            let mut peers = merged
                .iter_mut()
                .filter(|other| {
                    other.key == row.key && may_merge(&other.env) && may_merge(&row.env)
                })
                .skip(spared);
            if !peers.any(|peer| self.absorb(peer, &row, tolerance)) {
                merged.push(row);
            }
        }
        merged
    }

    /// Makes the data of `later` unknown where `earlier` differs. Whether that was possible.
    pub(super) fn blur(&mut self, later: &mut Row<(), ()>, earlier: &Row<(), ()>) -> bool {
        self.absorb(later, earlier, Tolerance::Data)
    }

    fn absorb<K, X>(
        &mut self,
        into: &mut Row<K, X>,
        row: &Row<K, X>,
        tolerance: Tolerance,
    ) -> bool {
        self.work += 1 + row.values.len() as u64 / 4;
        let envs = (&into.env, &row.env);
        let dictionaries = (into.env.dictionary, row.env.dictionary);
        let memories = (into.env.memory, row.env.memory);
        let pairs = into.values.iter().copied().zip(row.values.iter().copied());
        // Most attempts fail, and on a pair that differs, so those come first.
        let all = || pairs.clone().chain([dictionaries, memories]);
        let (different, same) = (all().filter(|(a, b)| a != b), all().filter(|(a, b)| a == b));
        if !(different.chain(same)).all(|pair| self.can_unite(pair, envs, tolerance, 0)) {
            return false;
        }
        let is_lossy = match self.program.policies.addresses_by_data {
            true => self.loses_relation(into, row),
            false if self.scenario.modular().is_some() => false,
            false => (into.env.facts).differ_in_comparisons(&self.heap, &row.env.facts),
        };
        self.work += u64::from(is_lossy) * row.env.facts.len() as u64 / 4;
        let is_replay = !self.program.policies.addresses_by_data && self.scenario.limits.is_exact;
        if is_lossy && (tolerance == Tolerance::Anonymous || is_replay) {
            return false;
        }
        let mut env = Env {
            dictionary: Value::NIL,
            memory: Value::NIL,
            doubts: into.env.doubts.union(&row.env.doubts),
            facts: into.env.facts.join(&mut self.heap, &row.env.facts),
            serial: into.env.serial.max(row.env.serial),
            forks: into.env.forks.max(row.env.forks),
            assumed: into.env.assumed | row.env.assumed,
            approximate: into.env.approximate
                || row.env.approximate
                || is_lossy
                || tolerance == Tolerance::Shapes,
        };
        let mut united = Vec::new();
        let values = pairs
            .map(|pair| self.unite(pair, envs, &mut env, &mut united))
            .collect();
        env.dictionary = self.unite(dictionaries, envs, &mut env, &mut united);
        env.memory = self.unite(memories, envs, &mut env, &mut united);
        (into.values, into.env) = (values, env);
        true
    }

    /// Whether joining the facts would forget how two unknowns that still matter go together, so
    /// that a condition could hold at a lock and fail at its release.
    fn loses_relation<K, X>(&self, a: &Row<K, X>, b: &Row<K, X>) -> bool {
        let arguments = self
            .calls
            .iter()
            .rev()
            .take(RELATED_CALLS)
            .flat_map(|visit| &visit.args);
        let held =
            || (a.values.iter().chain(&b.values).chain(arguments.clone())).chain([&a.env.memory]);
        let matters = |unknown: &Value| {
            let mut leaves = self.heap.leaves(*unknown).iter();
            leaves.any(|leaf| held().any(|value| self.heap.holds(*value, *leaf)))
        };
        a.env
            .facts
            .differences(&b.env.facts)
            .filter(matters)
            .nth(1)
            .is_some()
    }

    fn resolved(&mut self, (a, b): (Value, Value), envs: (&Env, &Env)) -> (Value, Value) {
        (
            envs.0.facts.resolve(&mut self.heap, a),
            envs.1.facts.resolve(&mut self.heap, b),
        )
    }

    /// The parts of two values that are built alike, in pairs, as far as they are wanted.
    fn aligned(
        &self,
        a: Value,
        b: Value,
        is_wanted: impl Fn(&(Value, Value)) -> bool,
    ) -> Option<SmallVec<[(Value, Value); 8]>> {
        let (first, second) = (self.heap.term(a), self.heap.term(b));
        let alike = match (first, second) {
            (Term::Cons(..), Term::Cons(..)) => {
                self.heap.depth(a).max(self.heap.depth(b)) < MAX_MERGE_DEPTH
            }
            (Term::Tuple(x), Term::Tuple(y)) => {
                let tag = |parts: &[Value]| parts.first().and_then(|tag| self.heap.as_atom(*tag));
                x.len() == y.len() && tag(x) == tag(y)
            }
            (Term::Map(x, r), Term::Map(y, s)) => {
                r.is_some() == s.is_some() && x.iter().step_by(2).eq(y.iter().step_by(2))
            }
            (Term::Closure(f, _), Term::Closure(g, _)) => f == g,
            _ => false,
        };
        let pairs = |x: &[Value], y: &[Value]| {
            let all = x.iter().copied().zip(y.iter().copied());
            all.filter(&is_wanted).collect()
        };
        alike.then(|| match (first, second) {
            (Term::Tuple(x), Term::Tuple(y)) | (Term::Map(x, None), Term::Map(y, None)) => {
                pairs(x, y)
            }
            _ => pairs(&first.children(), &second.children()),
        })
    }

    fn can_unite(
        &mut self,
        pair: (Value, Value),
        envs: (&Env, &Env),
        tolerance: Tolerance,
        depth: u32,
    ) -> bool {
        if pair.0 == pair.1 {
            // What an unknown has been found to be is lost in the join, which a process must not be.
            let (a, b) = self.resolved(pair, envs);
            return a == b || !(self.heap.has_resource(a) || self.heap.has_resource(b));
        }
        let (a, b) = self.resolved(pair, envs);
        if a == b {
            return true;
        }
        let can_differ = |(x, y): &(Value, Value)| x != y || self.heap.is_unknown(*x);
        if let Some(parts) = self.aligned(a, b, can_differ) {
            // Shared memory is far wider than the variables that a merge has paid for.
            if self.program.policies.shares_memory {
                self.work += 1 + parts.len() as u64 / 4;
            }
            return depth < MAX_MERGE_DEPTH
                && (parts.into_iter())
                    .all(|pair| self.can_unite(pair, envs, tolerance, depth + 1));
        }
        let is_from_client = |v| matches!(self.heap.origin(v), Origin::Client { .. });
        let is_anonymous = |v, env: &Env| {
            self.heap.is_unknown(v)
                && !is_from_client(v)
                && env.facts.choices(&self.heap, v).is_none()
        };
        let is_data = |v, env: &Env| match self.heap.term(v) {
            Term::Unknown(_) => env.facts.choices(&self.heap, v).is_none(),
            Term::Int(_) | Term::Float(_) | Term::Bytes(_) | Term::Cons(..) | Term::Map(..) => true,
            _ => false,
        };
        !self.heap.has_resource(a)
            && !self.heap.has_resource(b)
            && match tolerance {
                Tolerance::Anonymous => {
                    is_anonymous(a, envs.0)
                        && is_anonymous(b, envs.1)
                        && envs.0.facts.kinds(&self.heap, a) == envs.1.facts.kinds(&self.heap, b)
                }
                Tolerance::Data => is_data(a, envs.0) && is_data(b, envs.1),
                Tolerance::Shapes => true,
            }
    }

    /// `united` makes the same difference become the same unknown wherever it occurs.
    fn unite(
        &mut self,
        pair: (Value, Value),
        envs: (&Env, &Env),
        env: &mut Env,
        united: &mut Vec<((Value, Value), Value)>,
    ) -> Value {
        if pair.0 == pair.1 {
            return pair.0;
        }
        let (a, b) = self.resolved(pair, envs);
        if a == b {
            return a;
        }
        if let Some((_, value)) = united.iter().find(|(seen, _)| *seen == (a, b)) {
            return *value;
        }
        if let Some(parts) = self.aligned(a, b, |_| true) {
            let parts: Values = parts
                .into_iter()
                .map(|pair| self.unite(pair, envs, env, united))
                .collect();
            let term = match self.heap.term(a) {
                Term::Cons(..) => Term::Cons(parts[0], parts[1]),
                Term::Closure(id, _) => Term::Closure(*id, parts[..].into()),
                Term::Map(entries, _) => Term::Map(
                    parts[..entries.len()].into(),
                    parts.get(entries.len()).copied(),
                ),
                _ => Term::Tuple(parts[..].into()),
            };
            return self.heap.make(term);
        }
        let origin = match (self.heap.origin(a), self.heap.origin(b)) {
            (first, second) if self.program.policies.checks_values => {
                let are_inputs = [(a, first), (b, second)].iter().all(|(value, origin)| {
                    self.heap.is_unknown(*value) && *origin != Origin::Blurred
                });
                if are_inputs {
                    Origin::Plain
                } else {
                    Origin::Blurred
                }
            }
            (first, second) if first == second => first,
            _ => Origin::Plain,
        };
        let value = self.fresh(env, origin);
        let (left, right) = (&envs.0.facts, &envs.1.facts);
        match (left.choices(&self.heap, a), right.choices(&self.heap, b)) {
            (Some(some), Some(others)) => {
                env.facts
                    .limit_to(&mut self.heap, value, &[&some[..], &others[..]].concat())
            }
            _ => {
                let kinds = left.kinds(&self.heap, a).or(right.kinds(&self.heap, b));
                if kinds != deadlock_model::Kinds::ALL {
                    env.facts.limit_kinds(&mut self.heap, value, kinds);
                }
            }
        }
        united.push(((a, b), value));
        value
    }

    pub(super) fn merge_endings(&mut self, endings: Vec<Ending>, width: usize) -> Vec<Ending> {
        if endings.len() < 2 {
            return endings;
        }
        let rows = endings
            .into_iter()
            .map(|ending| self.row_of(ending))
            .collect();
        let merged = self.merge(rows, width);
        merged.into_iter().map(|row| self.ending_of(row)).collect()
    }

    fn row_of(&self, ending: Ending) -> Row<Shape, ()> {
        let (key, values) = match ending.end {
            End::Return(value) => (Shape::Return, smallvec![value]),
            End::Raise(value) => (Shape::Raise, smallvec![value]),
            End::Paused(pause) => {
                let sites = pause.frames.iter().map(|f| (f.site, f.saved.is_some()));
                let saved = pause.frames.iter().filter_map(|frame| frame.saved);
                let mut values = Values::new();
                for tuple in saved {
                    if let Term::Tuple(variables) = self.heap.term(tuple) {
                        values.extend_from_slice(variables);
                    }
                }
                values.extend_from_slice(&pause.operands);
                (Shape::Paused(pause.action, sites.collect()), values)
            }
        };
        Row {
            key,
            values,
            env: ending.env,
            extra: (),
        }
    }

    fn ending_of(&mut self, row: Row<Shape, ()>) -> Ending {
        let end = match row.key {
            Shape::Return => End::Return(row.values[0]),
            Shape::Raise => End::Raise(row.values[0]),
            Shape::Paused(action, sites) => {
                let mut rest = &row.values[..];
                let mut frames = Vec::new();
                for (site, is_saved) in sites {
                    let saved = is_saved.then(|| {
                        let (own, others) = rest.split_at(self.saved_variables(site).len());
                        rest = others;
                        self.heap.tuple(own)
                    });
                    frames.push(Frame { site, saved });
                }
                End::Paused(Box::new(Pause {
                    frames,
                    action,
                    operands: rest.into(),
                }))
            }
        };
        Ending { end, env: row.env }
    }

    /// `later` with the data in which it differs from `earlier` made unknown, so that a loop which
    /// counts or collects comes back to a state it has been in.
    pub fn widen(&mut self, earlier: LocalId, later: LocalId, supply: Supply) -> Option<LocalId> {
        self.owner = supply.owner;
        let [mut into, row] = [later, earlier].map(|id| {
            let Local {
                frames,
                dictionary,
                action,
                operands,
            } = self.local(id).clone();
            let env = Env {
                dictionary,
                serial: supply.next,
                ..Env::default()
            };
            self.row_of(Ending {
                end: End::Paused(Box::new(Pause {
                    frames,
                    action,
                    operands,
                })),
                env,
            })
        });
        let widened = into.key == row.key && self.absorb(&mut into, &row, Tolerance::Data);
        widened.then(|| {
            let ending = self.ending_of(into);
            self.settle(ending.end, ending.env.dictionary)
        })
    }
}
