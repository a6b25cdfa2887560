//! Decides which exported functions are meant for outside clients.

use deadlock_model::{
    Expr, Function, FunctionId, Instr, Literal, Module, ModuleId, Name, Program, is_elixir_module,
};
use rustc_hash::FxHashSet;

use super::references::{known_call, named_in};
use crate::library::otp_behaviour;

/// Callbacks that no model declares: those of `gen_server2`, of Elixir's supervisors, and of tools
/// that load a module.
const OTHER_CALLBACKS: &[&str] = &[
    "behaviour_info",
    "child_spec",
    "format_message_queue",
    "handle_post_hibernate",
    "handle_pre_hibernate",
    "parse_transform",
    "prioritise_call",
    "prioritise_cast",
    "prioritise_info",
];

/// What only the state functions of a state machine give.
const TRANSITIONS: &[&str] = &[
    "keep_state",
    "keep_state_and_data",
    "next_state",
    "repeat_state",
    "repeat_state_and_data",
];

/// The functions of the library's behaviours that send work to the server in their first argument.
const REQUESTS: &[&str] = &["call", "cast"];

/// How scanned code uses functions.
#[derive(Default)]
struct Uses {
    spawned: FxHashSet<FunctionId>,
    called_from_outside: FxHashSet<FunctionId>,
    /// Modules that start themselves as a behaviour, whether or not they declare it.
    started_as: Vec<(ModuleId, Name)>,
    /// The functions that do so.
    starters: FxHashSet<FunctionId>,
    /// The local names under which a module starts servers.
    names: FxHashSet<(ModuleId, Name)>,
    /// The atoms that a module gives as the next state.
    states: FxHashSet<(ModuleId, Name)>,
}

pub(super) fn mark_api(program: &mut Program) {
    let mut uses = Uses::default();
    for id in program.function_ids() {
        if !program.function(id).traits.library {
            uses.add_calls(program, id);
        }
    }
    for (module, behaviour) in std::mem::take(&mut uses.started_as) {
        let implements = &mut program.modules[module.0 as usize].implements;
        if !implements.contains(&behaviour) {
            implements.push(behaviour);
        }
    }
    for function in &program.functions {
        if is_state_machine(program.module(function.module)) {
            uses.add_states(function);
        }
    }
    let exports = program
        .modules
        .iter()
        .flat_map(|module| module.exports.values().copied());
    let api: Vec<_> = exports.filter(|id| uses.is_api(program, *id)).collect();
    api.into_iter()
        .for_each(|id| program.functions[id.0 as usize].traits.api = true);
}

impl Uses {
    fn add_calls(&mut self, program: &Program, caller_id: FunctionId) {
        let caller = program.function(caller_id);
        let own_name = Expr::Literal(Literal::Atom(program.module(caller.module).name));
        for (id, args) in caller.code.iter().filter_map(known_call) {
            let callee = program.function(id);
            let home = program.module(callee.module);
            if callee.module != caller.module {
                self.called_from_outside.insert(id);
            }
            if !callee.traits.library {
                continue;
            }
            let starts = callee.name.starts_with("start") || callee.name == "enter_loop";
            let behaviour = otp_behaviour(home.name);
            if callee.name.starts_with("spawn")
                || home.name.starts_with("Elixir.Task")
                || callee.name == "hibernate"
                || (starts && home.name == "proc_lib")
            {
                self.spawned.extend(named_in(program, caller.module, args));
                self.spawned
                    .extend(args.iter().flat_map(|arg| loops_run_by(program, arg)));
            } else if starts
                && callee.name != "start_child"
                && behaviour != "application"
                && (!home.callbacks.is_empty() || behaviour != home.name)
                && args.contains(&own_name)
            {
                self.started_as.push((caller.module, behaviour));
                self.starters.insert(caller_id);
                self.names
                    .extend(given_name(args).map(|name| (caller.module, name)));
            }
        }
    }

    fn add_states(&mut self, function: &Function) {
        for_each_operand(function, |expr| {
            if let Expr::Tuple(parts) = expr
                && let [tag, state, _, ..] = &parts[..]
                && tag.as_atom().is_some_and(|tag| {
                    tag == "next_state" || (tag == "ok" && function.name == "init")
                })
            {
                self.states
                    .extend(state.as_atom().map(|state| (function.module, state)));
            }
        });
    }

    fn is_api(&self, program: &Program, id: FunctionId) -> bool {
        let function = program.function(id);
        let is_only_spawned = self.spawned.contains(&id)
            && !self.called_from_outside.contains(&id)
            && function.name != "start_link";
        !(function.traits.library
            || is_only_spawned
            || (is_callback(program, function) && !self.is_wrapper(program, id))
            || self.is_state_function(program, function))
    }

    /// Whether it is the callback of a scanned behaviour that hands its work to the module's own
    /// server. It then runs in whichever process uses that behaviour, as any API function does.
    fn is_wrapper(&self, program: &Program, id: FunctionId) -> bool {
        let function = program.function(id);
        // Configuration, which is not read, says which adapter Elixir code starts and talks to.
        let is_adapter = is_elixir_module(&program.module(function.module).name)
            && (self.starters.iter())
                .any(|starter| program.function(*starter).module == function.module);
        let asks_own_server = |(id, args): (FunctionId, &[Expr])| {
            let (callee, target) = (program.function(id), args.first().and_then(Expr::as_atom));
            callee.traits.library
                && REQUESTS.contains(&callee.name.as_str())
                && target.map_or(is_adapter, |name| {
                    self.names.contains(&(function.module, name))
                })
        };
        let is_scanned = |module: &Module| {
            module
                .exports
                .values()
                .all(|id| !program.function(*id).traits.library)
        };
        declarers(program, function).next().is_some_and(is_scanned)
            && ((is_adapter && self.starters.contains(&id))
                || function
                    .code
                    .iter()
                    .filter_map(known_call)
                    .any(asks_own_server))
    }

    fn is_state_function(&self, program: &Program, function: &Function) -> bool {
        let module = program.module(function.module);
        let arity_fits =
            function.arity == 3 || (function.arity == 2 && implements(module, "gen_fsm"));
        if !arity_fits || !is_state_machine(module) {
            return false;
        }
        let mut has_transition = false;
        for_each_operand(function, |expr| {
            has_transition |= expr
                .as_atom()
                .is_some_and(|name| TRANSITIONS.contains(&name.as_str()))
        });
        has_transition || self.states.contains(&(function.module, function.name))
    }
}

/// The name in the arguments of a start: first in Erlang, and among the options in Elixir.
fn given_name(args: &[Expr]) -> Option<Name> {
    let option = |expr: &Expr| match expr {
        Expr::Tuple(pair) if pair.first()?.as_atom()? == "name" => pair.last()?.as_atom(),
        _ => None,
    };
    match args {
        [Expr::Tuple(name), ..] => name.last()?.as_atom(),
        [Expr::Literal(_), _, Expr::List(options)] => options.iter().find_map(option),
        _ => None,
    }
}

/// The server loops that a spawned fun is or calls. Other functions that it calls may well be API.
fn loops_run_by(program: &Program, fun: &Expr) -> Vec<FunctionId> {
    let Expr::Closure(root, _) = fun else {
        return Vec::new();
    };
    let callees = program
        .function(*root)
        .code
        .iter()
        .filter_map(known_call)
        .map(|(callee, _)| callee);
    let repeats = |instr: &Instr| matches!(instr, Instr::Receive(receive) if receive.repeats);
    let mut loops: Vec<_> = callees
        .filter(|callee| program.function(*callee).code.iter().any(repeats))
        .collect();
    loops.push(*root);
    loops
}

fn is_callback(program: &Program, function: &Function) -> bool {
    declarers(program, function).next().is_some()
        || OTHER_CALLBACKS.contains(&function.name.as_str())
}

/// The behaviours that have the function as a callback.
fn declarers<'p>(program: &'p Program, function: &'p Function) -> impl Iterator<Item = &'p Module> {
    // A process that handles system messages has the callbacks of `sys` without declaring it.
    let behaviours = program
        .module(function.module)
        .implements
        .iter()
        .copied()
        .chain(["sys".into()]);
    let modules = behaviours
        .filter_map(|name| program.modules_by_name.get(&name))
        .flatten();
    (modules.map(|id| program.module(*id)))
        .filter(|module| module.callbacks.contains(&(function.name, function.arity)))
}

fn implements(module: &Module, behaviour: &str) -> bool {
    module.implements.iter().any(|name| *name == behaviour)
}

fn is_state_machine(module: &Module) -> bool {
    implements(module, "gen_statem") || implements(module, "gen_fsm")
}

fn for_each_operand(function: &Function, mut visit: impl FnMut(&Expr)) {
    function
        .code
        .iter()
        .for_each(|instr| instr.walk_operands(&mut visit));
}
