//! Consolidates the protocols of Elixir: each gets a model that picks among its scanned implementations.

use deadlock_model::{Name, plain_name};

use super::stand_ins::joined;
use crate::declarations::quoted;
use crate::library::PROTOCOL;
use crate::lower::Unit;

/// The types that are no structs, each with its guard.
pub(super) const BUILT_IN_TYPES: [(&str, &str); 11] = [
    ("Atom", "is_atom(A1)"),
    ("BitString", "is_bitstring(A1)"),
    ("Float", "is_float(A1)"),
    ("Function", "is_function(A1)"),
    ("Integer", "is_integer(A1)"),
    ("List", "is_list(A1)"),
    ("Map", "is_map(A1), not is_map_key('__struct__', A1)"),
    ("PID", "is_pid(A1)"),
    ("Port", "is_port(A1)"),
    ("Reference", "is_reference(A1)"),
    ("Tuple", "is_tuple(A1)"),
];

/// Each protocol with the text of its model.
pub(super) fn sources(units: &[&Unit]) -> Vec<(Name, String)> {
    let protocols = units
        .iter()
        .filter(|unit| unit.behaviours.contains(&PROTOCOL.into()));
    protocols
        .map(|unit| (unit.name, source(unit, units)))
        .collect()
}

fn source(protocol: &Unit, units: &[&Unit]) -> String {
    let (mut heads, mut fallback) = (Vec::new(), None);
    for unit in units {
        let Some((_, kind)) = unit.implementation().filter(|pair| pair.0 == protocol.name) else {
            continue;
        };
        let head = match BUILT_IN_TYPES
            .iter()
            .find(|pair| pair.0 == plain_name(&kind))
        {
            _ if kind == "Elixir.Any" => {
                fallback = Some(quoted(&unit.name));
                continue;
            }
            Some((_, guard)) => format!("_ when {guard}"),
            None => format!("#{{'__struct__' := {}}}", quoted(&kind)),
        };
        heads.push((head, quoted(&unit.name)));
    }
    let mut text = format!(
        "-module({}).\n-compile(export_all).\n",
        quoted(&protocol.name)
    );
    let choice = |result: &dyn Fn(&str) -> String, otherwise: &str| {
        let clauses = heads
            .iter()
            .map(|(head, module)| format!("{head} -> {};\n", result(module)));
        let last = fallback.as_deref().map_or(otherwise.into(), result);
        format!(
            "case A1 of\n{}_ -> {last} end.\n",
            String::from_iter(clauses)
        )
    };
    let mut signatures = protocol.callbacks.clone();
    signatures.sort();
    signatures.dedup();
    for (name, arity) in signatures.into_iter().filter(|signature| signature.1 > 0) {
        let parameters = joined(arity, |number| format!("A{number}"));
        let head = format!("{}({parameters})", quoted(&name));
        // The implementation may be one that is not scanned.
        let unknown = format!(
            "'$prim':escape([{parameters}]), '$prim':unmodelled(), '$prim':opaque({}, {parameters})",
            quoted(&name)
        );
        text += &format!(
            "{head} -> {}",
            choice(&|module| format!("{module}:{head}"), &unknown)
        );
    }
    text + &format!(
        "impl_for(A1) -> {}",
        choice(&str::to_owned, "'$prim':unmodelled()")
    )
}
