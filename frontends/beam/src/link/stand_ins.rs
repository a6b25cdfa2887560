//! Models that are written for one program, where its source hints at what code outside it does.

use std::collections::{BTreeMap, BTreeSet};

use deadlock_model::{Expr, Name, function_name};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Call;
use crate::declarations::{RUNNER, quoted};
use crate::lower::Unit;

/// By convention, a function with such a word in its name runs the fun that it is given at once,
/// unless it also has one of the second kind.
const APPLYING_WORDS: [&str; 6] = [
    "activity",
    "fold",
    "foldl",
    "foldr",
    "foreach",
    "transaction",
];
const DEFERRING_WORDS: [&str; 6] = ["async", "callback", "cast", "handler", "spawn", "start"];

fn is_applying(name: &str) -> bool {
    let has = |words: &[&str]| name.split('_').any(|text| words.contains(&text));
    (has(&APPLYING_WORDS) || name.starts_with("with_")) && !has(&DEFERRING_WORDS)
}

const APPLIER: &str = "
'$try'(Fun, _, _) when '$prim':is_unknown(Fun); not is_function(Fun) -> ok;
'$try'(Fun, Next, Guess) ->
    '$prim':assume(Guess),
    case not '$prim':is_unknown(Next) andalso is_list(Next) andalso is_function(Fun, length(Next)) of
        true -> catch erlang:apply(Fun, Next);
        false -> catch '$run'(Fun)
    end.
";

/// The exports of each module, each with its definition.
type Modules = BTreeMap<Name, BTreeMap<(Name, u32), String>>;

/// Each module with the text of its model. `is_known` tells whether one has a model or a listed effect.
pub(super) fn sources(
    units: &[&Unit],
    is_known: impl Fn(Name) -> bool + Sync,
) -> Vec<(Name, String)> {
    let scanned: FxHashMap<Name, &Unit> = units.iter().map(|unit| (unit.name, *unit)).collect();
    let may_apply = |(module, name, arity): &Call| {
        let lacks_it = |unit: &&Unit| unit.is_incomplete && !unit.has_export((*name, *arity));
        is_applying(name) && scanned.get(module).is_none_or(lacks_it) && !is_known(*module)
    };
    let appliers: BTreeSet<Call> = (units.par_iter())
        .flat_map_iter(|unit| unit.calls().filter(may_apply))
        .collect();
    let mut modules = Modules::new();
    for call @ (module, name, arity) in appliers {
        let definitions = modules.entry(module).or_default();
        definitions.insert((name, arity), applier(call));
    }
    for unit in units {
        for transform in unit
            .transforms
            .iter()
            .filter_map(|transform| scanned.get(transform))
        {
            add_rewritten_calls(unit, transform, &scanned, &mut modules);
        }
    }
    let source = |(module, definitions): (Name, BTreeMap<(Name, u32), String>)| {
        let exports = definitions
            .keys()
            .map(|(name, arity)| format!("-export([{}/{arity}]).\n", quoted(name)));
        let head = format!(
            "-module({}).\n{}",
            quoted(&module),
            String::from_iter(exports)
        );
        (
            module,
            head + RUNNER + APPLIER + &String::from_iter(definitions.into_values()),
        )
    };
    modules.into_iter().map(source).collect()
}

pub(super) fn atoms(unit: &Unit) -> FxHashSet<Name> {
    let mut atoms = FxHashSet::default();
    let mut note = |expr: &Expr| atoms.extend(expr.as_atom());
    for instr in unit.code() {
        instr.walk_operands(&mut note);
        (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut note));
    }
    atoms
}

pub(super) fn joined(count: u32, item: impl Fn(u32) -> String) -> String {
    Vec::from_iter((1..=count).map(item)).join(", ")
}

fn applier((module, name, arity): Call) -> String {
    let guess = quoted(&format!(
        "{}/{arity}, which has no source here, runs the fun that it is given.",
        function_name(&module, &name)
    ));
    let parameters = joined(arity, |number| format!("A{number}"));
    let next = |number: u32| {
        if number < arity {
            format!("A{}", number + 1)
        } else {
            "none".into()
        }
    };
    let tries = joined(arity, |number| {
        format!("'$try'(A{number}, {}, {guess})", next(number))
    });
    format!(
        "{}({parameters}) -> _ = [{tries}], '$prim':escape([{parameters}]), '$any'().\n",
        quoted(&name)
    )
}

/// A call of a function that its module lacks is one that the transform rewrites. It may become any
/// export of that module which the transform names.
fn add_rewritten_calls(
    unit: &Unit,
    transform: &Unit,
    scanned: &FxHashMap<Name, &Unit>,
    modules: &mut Modules,
) {
    let is_missing = |(module, name, arity): &Call| {
        (scanned.get(module)).is_some_and(|unit| !unit.has_export((*name, *arity)))
    };
    let mut named = None;
    for (module, name, arity) in unit.calls().filter(is_missing) {
        let named = named.get_or_insert_with(|| atoms(transform));
        let exports = scanned[&module].exports.iter().map(|pair| pair.0);
        let targets = exports.filter(|pair| named.contains(&module) && named.contains(&pair.0));
        let clause = |(index, (target, count)): (usize, (Name, u32))| {
            let guess = format!(
                "The parse transform {} turns {module}:{name}/{arity} into {module}:{target}/{count}.",
                transform.name
            );
            let call = format!(
                "{}:{}({})",
                quoted(&module),
                quoted(&target),
                joined(count, |_| "'$any'()".into())
            );
            format!("{index} -> '$prim':assume({}), {call};\n", quoted(&guess))
        };
        let clauses = String::from_iter(targets.enumerate().map(clause));
        if !clauses.is_empty() {
            let head = format!("{}({})", quoted(&name), joined(arity, |_| "_".into()));
            let definition = format!("{head} -> case '$any'() of {clauses} _ -> '$any'() end.\n");
            modules
                .entry(module)
                .or_default()
                .insert((name, arity), definition);
        }
    }
}
