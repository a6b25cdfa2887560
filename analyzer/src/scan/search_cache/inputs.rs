//! The keys of what a search is asked. Each pattern names all fields, so that a new one does not compile
//! until it has a place in its key.

use deadlock_checker::{Call, Goal, GoalWait, Modular, Resident, Scenario, Slice};
use deadlock_model::{FunctionId, Site, Sketch};
use rustc_hash::FxHashSet;

use super::code::Code;
use crate::stored::cache::Key;

/// `None` if it has shared memory or a claim. Their outcomes have parts that are not kept.
pub(super) fn scenario(code: &Code, scenario: &Scenario) -> Option<Key> {
    let Scenario {
        boot,
        operations,
        rescues,
        crashes,
        interleaving,
        limits,
        internal_tags,
        slice: part,
        is_on_skeleton,
        tasking: None,
        queues,
        is_exhaustive,
        finds_all,
        skips_hangs,
        uses_ample_sets,
        is_timed,
        watch: None,
    } = scenario
    else {
        return None;
    };
    let calls = |calls: &Vec<Call>| Vec::from_iter(calls.iter().map(|it| call(code, it)));
    Some(Key::of((
        (calls(boot), calls(operations), rescues.as_ref().map(calls)),
        (interleaving, limits, queues, Key::of_set(internal_tags)),
        part.as_ref().map(|it| slice(code, it)),
        [crashes, is_on_skeleton, is_exhaustive, finds_all],
        [skips_hangs, uses_ample_sets, is_timed],
    )))
}

pub(super) fn goal(code: &Code, goal: &Goal) -> Key {
    let Goal {
        waits,
        set_up,
        preparations,
        needs_probe,
        replier,
        counts_kept_handles,
        states,
        patience,
        work,
    } = goal;
    let place = |site: &Option<Site>| site.map(|it| code.site(it));
    let wait = |wait: &GoalWait| {
        let GoalWait {
            waiter,
            site,
            blames,
            route,
            triggers,
        } = wait;
        let blames = Vec::from_iter(blames.iter().map(place));
        Key::of((
            place(waiter),
            place(site),
            blames,
            sites(code, route),
            triggers,
        ))
    };
    Key::of((
        (Vec::from_iter(waits.iter().map(wait)), place(replier)),
        (set_up, preparations, needs_probe, counts_kept_handles),
        (states, patience, work),
    ))
}

fn sites(code: &Code, sites: &FxHashSet<Site>) -> Key {
    Key::of_set(sites.iter().map(|site| code.site(*site)))
}

fn call(code: &Code, call: &Call) -> Key {
    let Call {
        function,
        args,
        unknowns,
        is_public,
    } = call;
    let mut functions = vec![code.identity(*function)];
    for arg in args {
        arg.walk(&mut |expr| code.note_closure(expr, &mut functions));
    }
    Key::of((functions, args, unknowns, is_public))
}

fn slice(code: &Code, slice: &Slice) -> Key {
    let Slice {
        spawns,
        relevant,
        modular: part,
        varies_settings,
        names,
        computed_names,
        targets,
        private_receives,
        exposed,
        yielding_polls,
    } = slice;
    let functions =
        |ids: &FxHashSet<FunctionId>| Key::of_set(ids.iter().map(|id| code.identity(*id)));
    let pair = |&(sender, target): &(Option<Site>, Site)| {
        (sender.map(|it| code.site(it)), code.site(target))
    };
    let targets = targets.iter();
    let targets =
        targets.map(|(at, pairs)| (code.site(*at), Vec::from_iter(pairs.iter().map(pair))));
    Key::of((
        [spawns, private_receives, exposed, yielding_polls].map(|it| sites(code, it)),
        (relevant.as_ref().map(functions), Key::of_set(targets)),
        (Key::of_set(names), varies_settings, computed_names),
        part.as_ref().map(|it| modular(code, it)),
    ))
}

fn modular(code: &Code, modular: &Modular) -> Key {
    let Modular {
        residents,
        routes,
        callees,
        has_peer,
        hears_from_peer,
        fallible,
    } = modular;
    let routes = routes.iter();
    let routes = routes.map(|(id, labels)| (code.identity(*id), Key::of_set(labels)));
    let functions = |ids: &[FunctionId]| Vec::from_iter(ids.iter().map(|id| code.identity(*id)));
    let callees = callees
        .iter()
        .map(|(at, ids)| (code.site(*at), functions(ids)));
    Key::of((
        Vec::from_iter(residents.iter().map(|it| resident(code, it))),
        [
            Key::of_set(routes),
            Key::of_set(callees),
            sites(code, fallible),
        ],
        (has_peer, hears_from_peer),
    ))
}

fn resident(code: &Code, resident: &Resident) -> Key {
    let Resident {
        origin,
        function,
        args,
        captures,
        names,
        dictionary,
        mail,
        notices,
        is_hidden,
        is_away,
    } = resident;
    Key::of((
        (
            code.site(*origin),
            code.identity(*function),
            is_hidden,
            is_away,
        ),
        [args, captures, names, dictionary, mail, notices].map(|it| sketches(code, it)),
    ))
}

fn sketches(code: &Code, all: &[Sketch]) -> Key {
    let one = |sketch: &Sketch| {
        let content = match sketch {
            Sketch::Unknown | Sketch::Data => None,
            Sketch::Atom(name) => Some(Key::of(name)),
            Sketch::Tuple(parts) | Sketch::List(parts) | Sketch::Union(parts) => {
                Some(sketches(code, parts))
            }
            Sketch::Closure(id, captures) => {
                Some(Key::of((code.identity(*id), sketches(code, captures))))
            }
        };
        (std::mem::discriminant(sketch), content)
    };
    Key::of(Vec::from_iter(all.iter().map(one)))
}
