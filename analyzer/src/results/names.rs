//! What a class of processes is called: by the name that it registers, or its module, or its work.

use deadlock_model::{Function, Instr, Sketch, is_library_tag, plain_name};
use deadlock_synch_graph::{Class, ClassId, PointKind, Role, SynchGraph};

use crate::results::sources::Sources;

pub(crate) fn process_name(graph: &SynchGraph, sources: &Sources, id: ClassId) -> String {
    let (program, class) = (graph.program, graph.class(id));
    let site = match (class.role, registered_name(class)) {
        // Whatever names it registers are not those of all clients.
        (Role::Client, _) => return "client".into(),
        (_, Some(name)) => return name,
        (Role::Root(function), _) => return sources.function_name(function),
        (Role::Spawned(site), _) => site,
    };
    let mut functions = graph.own_functions(id);
    let first = functions.next();
    let inner = first.filter(|function| only_delegates(program.function(*function)));
    let first = inner.and_then(|_| functions.next()).or(first);
    let starter = program.function(site.function);
    let serves = graph
        .points_of(id)
        .any(|pair| pair.1.kind == PointKind::Serve);
    let mut homes = class.homes.iter().map(|module| program.module(*module));
    match (
        first.map(|function| (function, program.function(function))),
        class.names.first(),
    ) {
        (None, Some(name)) if starter.traits.library => plain_name(name).into(),
        _ if serves && let Some(home) = homes.find(|module| !module.implements.is_empty()) => {
            plain_name(&home.name).into()
        }
        (first, _) if serves => {
            let function = first.map_or(starter, |pair| pair.1);
            plain_name(&program.module(function.module).name).into()
        }
        (Some((id, function)), _) if !function.traits.closure || function.traits.qualified => {
            sources.function_name(id)
        }
        _ if class.system.is_some() => {
            let kind = if starter.traits.fails_on_fault {
                "thread"
            } else {
                "task"
            };
            format!("a {kind} of {}", sources.function_name(site.function))
        }
        (first, _) => {
            let function = first.map_or(site.function, |pair| pair.0);
            format!("helper of {}", program.qualified_name(function))
        }
    }
}

/// One atom of a compound name, such as the `l` of `{n, l, Key}`, says nothing by itself.
fn registered_name(class: &Class) -> Option<String> {
    if class.system.is_some() {
        return class.names.first().map(|name| name.to_string());
    }
    let names = class.outline.names.iter().flat_map(|sketch| match sketch {
        Sketch::Union(all) => all.iter().collect(),
        _ => vec![sketch],
    });
    let plain = |name: &Sketch| match name {
        Sketch::Atom(name) => Some(plain_name(name).into()),
        Sketch::Tuple(parts) => match &parts[..] {
            // A library's own name for a process, such as {'$application_master', shop}.
            [Sketch::Atom(tag), Sketch::Atom(name)] if is_library_tag(tag) => {
                Some(format!("{} of {}", &tag[1..], plain_name(name)))
            }
            [Sketch::Atom(_), Sketch::Atom(name)]
            | [Sketch::Atom(_), Sketch::Atom(_), Sketch::Atom(name)] => {
                Some(plain_name(name).into())
            }
            _ => None,
        },
        _ => None,
    };
    // A class with several names is several processes.
    names
        .filter_map(plain)
        .min()
        .filter(|_| class.has_one_instance() || class.homes.is_empty())
}

/// Such as `fun() -> loop(State) end`.
fn only_delegates(function: &Function) -> bool {
    let acts = |instr: &&Instr| matches!(instr, Instr::Call { .. } | Instr::Receive(_));
    function.traits.closure && function.code.iter().filter(acts).count() == 1
}
