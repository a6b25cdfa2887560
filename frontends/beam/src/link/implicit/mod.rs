//! Writes out what Elixir code does without saying so: `module.name` is a call, an interpolation runs
//! a struct's `to_string/1`, and a function may raise. Only a whole program shows where that can
//! matter, so all other places cost nothing.

mod fields;
mod splice;

use deadlock_model::{
    Callee, Effect, Expr, Foreign, Function, Gap, Instr, Label, Name, Pattern, Prim,
};
use rayon::prelude::*;

use super::call_graph::CallGraph;
use super::implementations::{self, Implementations};
use super::walk;
use crate::foreign;
use crate::lower::Unit;
use crate::lower::build::{atom, by_name, opaque};
use fields::Fields;
use splice::{Arm, Prefix};

const KERNEL: &str = "Elixir.Kernel";
const MAY_FAIL: &str = "$may_fail";
const TEXT: &str = "$text";

/// The functions of the models that changed code may call.
pub(super) fn helpers() -> [(Name, Name); 2] {
    [MAY_FAIL, TEXT].map(|text| (KERNEL.into(), text.into()))
}

/// What only the whole program shows about a unit.
pub(super) struct Change {
    /// Each with its position.
    functions: Vec<(usize, Function)>,
    /// For a function that the library may call unseen.
    pub gap: Option<Gap>,
}

/// One for each scanned unit.
pub(super) fn changes(
    graph: &CallGraph,
    foreign: &Foreign,
    found: &Implementations,
    is_closed: bool,
) -> Vec<Change> {
    let rewriter = Rewriter {
        graph,
        foreign,
        fields: Fields::new(graph, is_closed),
        is_closed,
        shows_structs: is_closed || found.has_to_string(),
    };
    let change = |unit: &&Unit| {
        let functions = unit.functions.iter().filter(|_| unit.is_elixir).enumerate();
        let rewritten = |(index, function)| Some((index, rewriter.rewritten(function, unit)?));
        Change {
            functions: functions.filter_map(rewritten).collect(),
            gap: implementations::gap(unit, graph, is_closed),
        }
    };
    graph.scanned.par_iter().map(change).collect()
}

pub(super) fn apply<'u>(changes: Vec<Change>, units: impl Iterator<Item = &'u mut Unit>) {
    for (unit, change) in units.zip(changes) {
        unit.gaps.extend(change.gap);
        for (index, function) in change.functions {
            unit.functions[index] = function;
        }
    }
}

struct Rewriter<'a> {
    graph: &'a CallGraph<'a>,
    foreign: &'a Foreign,
    fields: Fields<'a>,
    is_closed: bool,
    /// Whether a struct that is turned into text goes to the model.
    shows_structs: bool,
}

impl Rewriter<'_> {
    /// `None` if it stays as it is.
    fn rewritten(&self, function: &Function, unit: &Unit) -> Option<Function> {
        let is_affected = |(label, instr): (Label, &Instr)| {
            let mut is_affected = self.failure(function, label).is_some();
            instr.walk_operands(&mut |expr| {
                is_affected |= (self.shows_structs && is_to_string(expr))
                    || self.fields.reading(expr, function, unit).is_some();
            });
            is_affected
        };
        (0..).zip(&function.code).any(is_affected).then(|| {
            splice::with_prefixes(function, |label, instr, prefix| {
                walk::for_each_operand(instr, |expr| self.hoist(expr, (function, unit), prefix));
                if let Some(args) = self.failure(function, label) {
                    let ignored = prefix.fresh();
                    prefix.call(ignored, by_name(KERNEL.into(), MAY_FAIL.into()), args);
                }
            })
        })
    }

    /// Moves each part that may be a call to the prefix, in the order of evaluation.
    fn hoist(&self, expr: &mut Expr, place: (&Function, &Unit), prefix: &mut Prefix) {
        let (reading, is_text) = (
            self.fields.reading(expr, place.0, place.1),
            is_to_string(expr),
        );
        let parts = walk::parts(expr);
        (parts.iter_mut()).for_each(|part| self.hoist(part, place, prefix));
        if let (Some(reading), [_, subject]) = (reading, &mut *parts) {
            *expr = reading.emit(subject, prefix);
        } else if let (true, [value]) = (is_text && self.shows_structs, parts) {
            let subject = prefix.variable(value);
            let arm = Arm {
                pattern: Pattern::Map([(atom("__struct__"), Pattern::Any)].into()),
                guard: None,
                callee: by_name(KERNEL.into(), TEXT.into()),
                args: vec![subject.clone()],
            };
            *value = prefix.dispatch(&subject, vec![arm], subject.clone());
        }
    }

    /// For a call that may raise and has no code, the arguments of the model that raises for it.
    ///
    /// In a part of a program a crash only multiplies the runs, so there it needs a `try` around it.
    fn failure(&self, function: &Function, label: Label) -> Option<Vec<Expr>> {
        let Instr::Call { callee, args, .. } = &function.code[label as usize] else {
            return None;
        };
        let Callee::Foreign { module, name, .. } = **callee else {
            return None;
        };
        let is_relevant = foreign::may_raise(&module, &name)
            && (self.is_closed || function.handler_at(label).is_some())
            && self
                .graph
                .exported((module, name, args.len() as u32))
                .is_none();
        is_relevant.then(|| {
            let exception = foreign::exception_of(&module, &name);
            let outcome = match self.foreign.effect(module, name) {
                Effect::Pure => opaque(
                    &name,
                    [atom(module)].into_iter().chain(args.clone()).collect(),
                ),
                _ => atom("any"),
            };
            vec![
                exception.map_or(opaque("exception", vec![atom(module)]), atom),
                outcome,
            ]
        })
    }
}

fn is_to_string(expr: &Expr) -> bool {
    matches!(expr, Expr::Prim(Prim::ToText, _))
}
