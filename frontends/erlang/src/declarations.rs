//! Library models for the functions that the user declares to spawn or apply an argument.

use std::collections::BTreeMap;

use crate::Options;

/// Both an unknown and a fun take the first clause.
const RUNNER: &str = "
'$run'(Fun) when '$prim':is_unknown(Fun); not is_tuple(Fun) -> Fun();
'$run'({Module, Name, Arguments}) -> erlang:apply(Module, Name, Arguments).
";

/// The file name and text of one model for each module that has a declaration.
pub(crate) fn sources(options: &Options) -> Vec<(String, String)> {
    let spawns = options.spawns.iter().map(|declaration| (declaration, true));
    let applies = options
        .applies
        .iter()
        .map(|declaration| (declaration, false));
    let mut modules: BTreeMap<_, BTreeMap<_, String>> = BTreeMap::new();
    for (declaration, is_spawned) in spawns
        .chain(applies)
        .filter(|(declaration, _)| declaration.is_valid())
    {
        let run = format!("'$run'(Argument{})", declaration.argument);
        let step = if is_spawned {
            format!("erlang:spawn(fun() -> {run} end), ")
        } else {
            format!("{run}, ")
        };
        let functions = modules.entry(&declaration.module).or_default();
        functions
            .entry((&declaration.function, declaration.arity))
            .or_default()
            .push_str(&step);
    }
    let source = |(module, functions): (&String, BTreeMap<(&String, u32), String>)| {
        let mut text = format!("-module({}).\n", quoted(module));
        let mut definitions = String::from(RUNNER);
        for ((name, arity), steps) in functions {
            let parameters: Vec<_> = (1..=arity)
                .map(|position| format!("Argument{position}"))
                .collect();
            text += &format!("-export([{}/{arity}]).\n", quoted(name));
            definitions += &format!(
                "{}({}) -> {steps}'$prim':unknown().\n",
                quoted(name),
                parameters.join(", ")
            );
        }
        (format!("declared {module}.erl"), text + &definitions)
    };
    modules.into_iter().map(source).collect()
}

fn quoted(atom: &str) -> String {
    format!("'{}'", atom.replace('\\', "\\\\").replace('\'', "\\'"))
}
