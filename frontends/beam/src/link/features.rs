//! What a program needs of the models. Each feature is a macro in them, so that code which nearly
//! every function uses, such as logging, costs nothing where it cannot matter.

use deadlock_model::{Callee, Expr, Function, Instr, Literal, Name, Prim, is_elixir_module};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::gaps::hands_over_fun;
use crate::Call;
use crate::lower::Unit;

/// The atoms that show a feature to be in use.
const TELLING_ATOMS: [&str; 4] = ["alias", "install", "io_request", "report_cb"];
const STANDARD_DEVICES: [&str; 3] = ["standard_error", "standard_io", "user"];
pub(super) const CLOSED: &str = "CLOSED";
pub(super) const TELEMETRY_HANDLERS: &str = "TELEMETRY_HANDLERS";
/// The events that a backend of Elixir's logger takes have this atom.
pub(super) const LOGGER: &str = "Elixir.Logger";

#[derive(Default)]
pub(super) struct Features(pub Vec<&'static str>);

/// What scanned code does, as far as features depend on it.
#[derive(Default)]
struct Uses {
    calls: FxHashSet<Call>,
    /// Those of them that are given a fun.
    with_fun: FxHashSet<(Name, Name)>,
    atoms: FxHashSet<Name>,
    /// It names one of its own processes as a device, or as a group leader.
    has_device: bool,
    has_leader: bool,
}

impl Features {
    /// `is_known` tells whether a module that is not scanned has a model or a listed effect.
    pub fn of(units: &[&Unit], is_whole_program: bool, is_known: impl Fn(Name) -> bool) -> Self {
        let functions = units.par_iter().flat_map_iter(|unit| &unit.functions);
        let uses = (functions.fold(Uses::default, Uses::with)).reduce(Uses::default, Uses::union);
        let scanned: FxHashSet<Name> = units.iter().map(|unit| unit.name).collect();
        let exports = |name: &str, arity: u32| {
            let signature = (name.into(), arity);
            units.iter().any(|unit| unit.has_export(signature))
        };
        let calls = |module: &str, names: &[&str]| {
            (uses.calls.iter()).any(|call| call.0 == module && names.contains(&call.1.as_str()))
        };
        let gives_fun = |module: &str, parts: &[&str]| {
            let fits = |name: Name| parts.iter().any(|part| name.contains(part));
            (uses.with_fun.iter()).any(|pair| pair.0 == module && fits(pair.1))
        };
        let has_call =
            |name: &str, arity| uses.calls.contains(&("erlang".into(), name.into(), arity));
        let mentions = |atom: &str| uses.atoms.contains(&atom.into());

        let is_self_contained =
            (uses.calls.iter()).all(|call| scanned.contains(&call.0) || is_known(call.0));
        let is_closed = is_whole_program || (is_self_contained && exports("main", 0));
        // A scan may leave out the process that makes the table or the term.
        let has_all =
            |makes_any: bool| is_self_contained && (is_whole_program || (is_closed && !makes_any));
        let has_leaders =
            has_call("group_leader", 2) && (is_closed || uses.has_leader || mentions("io_request"));
        let has_report_handlers = calls("error_logger", &["add_report_handler"]);
        let has_log_hooks = (is_closed && has_report_handlers)
            || (calls("logger", &["add_handler"]) && exports("log", 2))
            || gives_fun("logger", &["filter", "config", "handler"])
            || (is_closed
                && (gives_fun("logger", &[""])
                    || mentions("report_cb")
                    || configures_logger(&uses)));
        let features = [
            (CLOSED, is_closed),
            (
                "ELIXIR",
                scanned
                    .iter()
                    .chain(uses.calls.iter().map(|call| &call.0))
                    .any(|name| is_elixir_module(name)),
            ),
            (
                "LOG_BACKENDS",
                !super::handlers::backends(units, LOGGER).is_empty(),
            ),
            (
                TELEMETRY_HANDLERS,
                calls("telemetry", &["attach", "attach_many"]),
            ),
            ("ALL_TABLES", has_all(calls("ets", &["new"]))),
            ("ALL_TERMS", has_all(calls("persistent_term", &["put"]))),
            ("GROUP_LEADERS", has_leaders),
            (
                "DEVICES",
                is_closed || has_leaders || uses.has_device || mentions("io_request"),
            ),
            (
                "FILE_DEVICES",
                is_closed && is_self_contained && !calls("file", &["open", "path_open"]),
            ),
            ("LOG_HOOKS", has_log_hooks),
            ("REPORT_HANDLERS", is_closed && has_report_handlers),
            (
                "SYS_CALLBACKS",
                is_closed || calls("sys", &["change_code", "get_status"]),
            ),
            (
                "DEBUG_FUNS",
                calls("sys", &["install"]) || (is_closed && mentions("install")),
            ),
            (
                "ALIAS_OPTIONS",
                is_closed && (has_call("alias", 1) || mentions("alias")),
            ),
            (
                "ABANDONED_REQUESTS",
                is_closed && uses.calls.iter().any(|call| call.1 == "receive_response"),
            ),
            (
                "TEXT_FUNS",
                gives_fun("re", &["replace"]) || gives_fun("json", &["encode"]),
            ),
        ];
        Self(
            features
                .iter()
                .filter(|feature| feature.1)
                .map(|feature| feature.0)
                .collect(),
        )
    }

    pub fn has(&self, feature: &str) -> bool {
        self.0.contains(&feature)
    }
}

fn configures_logger(uses: &Uses) -> bool {
    let configures = |name: Name| {
        ["filter", "config", "handler"]
            .iter()
            .any(|text| name.contains(text))
    };
    (uses.calls.iter()).any(|call| call.0 == "logger" && configures(call.1))
}

impl Uses {
    fn with(mut self, function: &Function) -> Self {
        for instr in &function.code {
            if let Instr::Call { callee, args, .. } = instr
                && let Callee::Foreign { module, name, .. } = **callee
            {
                self.note_call((module, name), args, function);
            }
            let mut note = |expr: &Expr| match expr {
                Expr::Literal(Literal::Atom(name)) if TELLING_ATOMS.contains(&name.as_str()) => {
                    self.atoms.insert(*name);
                }
                _ => {}
            };
            instr.walk_operands(&mut note);
            (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut note));
        }
        self
    }

    fn note_call(&mut self, (module, name): (Name, Name), args: &[Expr], caller: &Function) {
        self.calls.insert((module, name, args.len() as u32));
        let is_own_process = |expr: &Expr| match expr {
            Expr::Literal(Literal::Atom(name)) => !STANDARD_DEVICES.contains(&name.as_str()),
            _ => matches!(expr, Expr::Prim(Prim::Myself, _)),
        };
        match (module.as_str(), name.as_str(), args) {
            ("logger" | "re" | "json", ..) if hands_over_fun(caller, args) => {
                self.with_fun.insert((module, name));
            }
            ("erlang", "group_leader", [leader, _]) => self.has_leader |= is_own_process(leader),
            ("io", "format" | "fwrite", [device, _, _])
            | ("io", "put_chars" | "write" | "get_line" | "request", [device, _]) => {
                self.has_device |= is_own_process(device)
            }
            _ => {}
        }
    }

    fn union(mut self, other: Self) -> Self {
        self.calls.extend(other.calls);
        self.with_fun.extend(other.with_fun);
        self.atoms.extend(other.atoms);
        self.has_device |= other.has_device;
        self.has_leader |= other.has_leader;
        self
    }
}
