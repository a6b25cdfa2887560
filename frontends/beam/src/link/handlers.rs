//! Lists for the models of logging and telemetry: the scanned handlers that a configuration or a
//! start-up may have put in place.

use std::collections::BTreeMap;

use deadlock_model::{Callee, Expr, Function, Instr, Literal, Name, Prim, function_name};

use super::stand_ins::atoms;
use crate::declarations::quoted;
use crate::lower::Unit;

/// The event handlers that match this atom, which only a backend of one logger does.
pub(super) fn backends(units: &[&Unit], mark: &str) -> Vec<Name> {
    let is_handler = |unit: &&&Unit| {
        let takes_events = unit.has_export(("handle_event".into(), 2));
        unit.behaviours.contains(&"gen_event".into())
            || (mark.starts_with("Elixir.") && takes_events)
    };
    let handlers = units.iter().filter(is_handler);
    Vec::from_iter(
        handlers
            .filter(|unit| atoms(unit).contains(&mark.into()))
            .map(|unit| unit.name),
    )
}

/// A module whose `all/0` gives them, if there are any.
pub(super) fn listing(name: &str, modules: &[Name]) -> Option<(Name, String)> {
    let all = Vec::from_iter(modules.iter().map(|module| quoted(module))).join(", ");
    let text = format!("-module('{name}').\n-export([all/0]).\nall() -> [{all}].\n");
    (!modules.is_empty()).then(|| (name.into(), text))
}

/// What is assigned to it, if it is a variable.
fn written<'f>(expr: &'f Expr, function: &'f Function) -> &'f Expr {
    let assigned = function.code.iter().find_map(|instr| match (instr, expr) {
        (Instr::Assign(var, value), Expr::Var(wanted)) if var == wanted => Some(value),
        _ => None,
    });
    assigned.unwrap_or(expr)
}

fn elements<'f>(list: &'f Expr, function: &'f Function) -> &'f [Expr] {
    match written(list, function) {
        Expr::List(parts) if let [items @ .., Expr::Literal(Literal::Nil)] = &parts[..] => items,
        _ => &[],
    }
}

fn exported(fun: &Expr, unit: &Unit) -> Option<(Name, Name)> {
    match fun {
        Expr::Prim(Prim::FunctionNamed, parts) => parts[0].as_atom().zip(parts.get(1)?.as_atom()),
        Expr::Closure(id, _) => {
            let export = unit.exports.iter().find(|pair| pair.1 == *id)?;
            Some((unit.name, export.0.0))
        }
        _ => None,
    }
}

/// The module that runs the exported functions which are attached to an event that is written out.
pub(super) fn telemetry(units: &[&Unit]) -> (Name, String) {
    let mut handlers: BTreeMap<String, Vec<(Name, Name)>> = BTreeMap::new();
    let functions = units
        .iter()
        .flat_map(|unit| unit.functions.iter().map(move |function| (unit, function)));
    for (unit, function) in functions {
        for instr in &function.code {
            if let Instr::Call { callee, args, .. } = instr
                && let Callee::Foreign { module, name, .. } = **callee
                && module == "telemetry"
                && let [_, events, fun, _] = &args[..]
                && let Some(handler) = exported(written(fun, function), unit)
            {
                let one = std::slice::from_ref(events);
                for event in if name == "attach" {
                    one
                } else {
                    elements(events, function)
                } {
                    let words = elements(event, function)
                        .iter()
                        .map(|element| Some(quoted(&element.as_atom()?)));
                    if let Some(words) = words
                        .collect::<Option<Vec<_>>>()
                        .filter(|list| !list.is_empty())
                    {
                        handlers.entry(words.join(", ")).or_default().push(handler);
                    }
                }
            }
        }
    }
    let mut text = String::from("-module('$telemetry_handlers').\n-export([run/3]).\n");
    for (event, all) in handlers {
        let calls = all.iter().map(|(module, name)| {
            let guess = format!("{}/4 has been attached to this event.", function_name(module, name));
            let (guess, module, name) = (quoted(&guess), quoted(module), quoted(name));
            format!("'$prim':assume({guess}), catch {module}:{name}(Event, Values, Metadata, '$prim':unknown()), ")
        });
        text += &format!(
            "run([{event}] = Event, Values, Metadata) -> {}ok;\n",
            String::from_iter(calls)
        );
    }
    ("$telemetry_handlers".into(), text + "run(_, _, _) -> ok.\n")
}
