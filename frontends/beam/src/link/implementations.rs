//! The scanned code that Elixir's own library calls for a struct: its implementations of the standard
//! protocols, and its callbacks of `Access`.

use deadlock_model::{Gap, GapKind, Name, plain_name};

use super::call_graph::CallGraph;
use super::protocols::BUILT_IN_TYPES;
use super::stand_ins::joined;
use crate::declarations::quoted;
use crate::lower::Unit;

const ACCESS: &str = "Elixir.Access";
const INSPECT: &str = "Elixir.Inspect";
const STRING_CHARS: &str = "Elixir.String.Chars";

/// The functions that the models call, each with its protocol.
const FOLLOWED: [(&str, &str, u32); 6] = [
    (ACCESS, "fetch", 2),
    (ACCESS, "get_and_update", 3),
    (ACCESS, "pop", 2),
    ("Elixir.Collectable", "into", 1),
    (INSPECT, "inspect", 2),
    (STRING_CHARS, "to_string", 1),
];

/// To follow the first would make every use of `Enum` a possible wait. The others are called by
/// functions that have no model.
const UNFOLLOWED: [&str; 5] = [
    "Elixir.Enumerable",
    "Elixir.JSON.Encoder",
    "Elixir.Jason.Encoder",
    "Elixir.List.Chars",
    "Elixir.Poison.Encoder",
];

/// What the library calls in a module that it is given by name, as `Enum.sort(dates, Date)` does.
const UNFOLLOWED_CALLBACKS: [(&str, u32); 5] = [
    ("__struct__", 0),
    ("__struct__", 1),
    ("blame", 2),
    ("compare", 2),
    ("message", 1),
];

/// For each of [`FOLLOWED`], the structs whose function is run, and the module that has it.
pub(super) struct Implementations([Vec<(Name, Name)>; FOLLOWED.len()]);

fn is_struct(kind: Name) -> bool {
    let kind = plain_name(&kind);
    kind != "Any" && BUILT_IN_TYPES.iter().all(|pair| pair.0 != kind)
}

impl Implementations {
    /// A part of a program needs only those that can synchronize. Nothing rests on what `inspect` gives.
    pub fn of(graph: &CallGraph, is_closed: bool) -> Self {
        Self(FOLLOWED.map(|(protocol, function, arity)| {
            let (function, maker) = (Name::from(function), (Name::from("__struct__"), 0));
            let implementation = |unit: &&Unit| {
                let kind = match unit.implementation() {
                    Some((name, kind)) if name == protocol && is_struct(kind) => kind,
                    _ if protocol == ACCESS && unit.has_export(maker) => unit.name,
                    _ => return None,
                };
                let matters = unit.has_export((function, arity))
                    && ((is_closed && protocol != INSPECT)
                        || graph.can_synchronize((unit.name, function, arity)));
                matters.then_some((kind, unit.name))
            };
            graph.scanned.iter().filter_map(implementation).collect()
        }))
    }

    fn has(&self, protocol: &str) -> bool {
        (FOLLOWED.iter().zip(&self.0)).any(|pair| pair.0.0 == protocol && !pair.1.is_empty())
    }

    pub fn has_to_string(&self) -> bool {
        self.has(STRING_CHARS)
    }

    /// What the models need to call them. To look for structs in all text costs precision, so the two
    /// protocols that make text have features of their own.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            ("IMPLEMENTATIONS", true),
            ("INSPECT", self.has(INSPECT)),
            ("STRING_CHARS", self.has(STRING_CHARS)),
        ];
        all.into_iter().filter_map(|pair| pair.1.then_some(pair.0))
    }

    /// A module whose functions give `{ok, Result}` for a struct that has the function, and else `none`.
    pub fn source(&self) -> Option<(Name, String)> {
        let mut text = String::from("-module('$implementations').\n-compile(export_all).\n");
        for ((_, function, arity), all) in FOLLOWED.iter().zip(&self.0) {
            let parameters = joined(*arity, |number| format!("A{number}"));
            let clause = |(kind, module): &(Name, Name)| {
                let (kind, module) = (quoted(kind), quoted(module));
                format!(
                    "#{{'__struct__' := {kind}}} -> {{ok, {module}:{function}({parameters})}};\n"
                )
            };
            let clauses = String::from_iter(all.iter().map(clause));
            text += &format!("{function}({parameters}) -> case A1 of\n{clauses}_ -> none end.\n");
        }
        (self.0.iter().any(|list| !list.is_empty())).then(|| ("$implementations".into(), text))
    }
}

/// For a function that can synchronize, and that the library is not seen to call.
pub(super) fn gap(unit: &Unit, graph: &CallGraph, is_closed: bool) -> Option<Gap> {
    let Some((protocol, kind)) = unit.implementation() else {
        return callback_gap(unit, graph);
    };
    let is_followed = FOLLOWED.iter().any(|entry| protocol == entry.0);
    // A search of a closed program notes by itself where a struct is enumerated.
    let unfollowed = &UNFOLLOWED[usize::from(is_closed)..];
    if !(unfollowed.contains(&protocol.as_str()) || (is_followed && !is_struct(kind))) {
        return None;
    }
    let mut exports = unit.exports.iter();
    let (_, id) = exports.find(|pair| graph.can_synchronize((unit.name, pair.0.0, pair.0.1)))?;
    Some(Gap {
        span: *unit.functions[id.0 as usize].spans.first()?,
        kind: GapKind::Construct,
        detail: format!(
            "This implementation of {} may wait or send, and the library's calls of it are not followed.",
            plain_name(&protocol)
        ),
    })
}

fn callback_gap(unit: &Unit, graph: &CallGraph) -> Option<Gap> {
    let is_exception = unit.has_export(("exception".into(), 1));
    let is_called = |name: Name, arity| {
        UNFOLLOWED_CALLBACKS.contains(&(name.as_str(), arity))
            && (is_exception || !matches!(name.as_str(), "blame" | "message"))
    };
    let mut exports = unit.exports.iter().filter(|_| unit.is_elixir);
    let ((name, arity), id) = exports.find(|((name, arity), _)| {
        is_called(*name, *arity) && graph.can_synchronize((unit.name, *name, *arity))
    })?;
    Some(Gap {
        span: *unit.functions[id.0 as usize].spans.first()?,
        kind: GapKind::Construct,
        detail: format!(
            "{name}/{arity} may wait or send, and the library's calls of it are not followed."
        ),
    })
}
