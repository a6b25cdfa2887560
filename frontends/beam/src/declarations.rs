//! Library models for the functions of which we know only that they spawn or apply an argument.

use std::collections::BTreeMap;

use crate::{Declaration, Options, library};

/// A fun gets an unknown for each of its parameters.
pub(crate) const RUNNER: &str = "
'$any'() -> '$prim':unknown().
'$run'(Fun) when '$prim':is_unknown(Fun) -> Fun();
'$run'(Fun) when is_function(Fun, 0) -> Fun();
'$run'(Fun) when is_function(Fun, 1) -> Fun('$any'());
'$run'(Fun) when is_function(Fun, 2) -> Fun('$any'(), '$any'());
'$run'(Fun) when is_function(Fun, 3) -> Fun('$any'(), '$any'(), '$any'());
'$run'(Fun) when is_function(Fun, 4) -> Fun('$any'(), '$any'(), '$any'(), '$any'());
'$run'({Module, Name, Arguments}) -> erlang:apply(Module, Name, Arguments).
";

/// Each module that has a declaration, with the text of its model.
pub(crate) fn sources(options: &Options) -> Vec<(String, String)> {
    let spawns = options.spawns.iter().map(|declaration| (declaration, true));
    let known = known_applies();
    let applies = options
        .applies
        .iter()
        .chain(&known)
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
        let mut text = format!(
            "-module({}).\n-include(\"library_model.hrl\").\n",
            quoted(module)
        );
        let mut definitions = String::from(RUNNER);
        for ((name, arity), steps) in functions {
            let parameters: Vec<_> = (1..=arity)
                .map(|position| format!("Argument{position}"))
                .collect();
            text += &format!("-export([{}/{arity}]).\n", quoted(name));
            definitions += &format!(
                "{}({}) -> {steps}?UNMODELLED.\n",
                quoted(name),
                parameters.join(", ")
            );
        }
        (module.clone(), text + &definitions)
    };
    modules.into_iter().map(source).collect()
}

fn known_applies() -> Vec<Declaration> {
    let declarations = library::APPLIES
        .iter()
        .flat_map(|&(module, argument, functions)| {
            functions.iter().map(move |&(function, arity)| Declaration {
                module: module.into(),
                function: function.into(),
                arity,
                argument,
            })
        });
    declarations.collect()
}

/// An atom as Erlang source.
pub fn quoted(atom: &str) -> String {
    format!("'{}'", atom.replace('\\', "\\\\").replace('\'', "\\'"))
}
