//! The models that a program needs. To lower them all would cost more than a small project does.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deadlock_model::{Effect, Expr, Foreign, Name, Prim, Program, SourceFile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_graph::CallGraph;
use super::excerpts::{self, Selection};
use super::features::{CLOSED, Features, LOGGER, TELEMETRY_HANDLERS};
use super::implementations::Implementations;
use super::{Part, handlers, implicit, protocols, stand_ins};
use crate::applications::{self, Resource};
use crate::lower::Unit;
use crate::outline::Outline;
use crate::tree::{Node, Signature};
use crate::{Call, Lowered, Options, declarations, foreign, library};

/// The models and the descriptions of applications are written in Erlang, which its frontend reads.
#[derive(Clone, Copy)]
pub struct ErlangSyntax {
    pub module: fn(&SourceFile, &Options) -> Outline,
    pub terms: fn(&str) -> Vec<Node>,
}

/// The models of OTP, of Elixir, and of what the user has declared.
pub struct Library {
    syntax: ErlangSyntax,
    options: Options,
    models: Vec<Model>,
    /// The modules that have a model, their own or their original's.
    names: FxHashSet<Name>,
    foreign: Foreign,
    /// By its text, each excerpt of a model that has been lowered.
    lowered: Mutex<FxHashMap<Arc<str>, Arc<Part>>>,
}

struct Model {
    name: Name,
    file: SourceFile,
    exports: OnceLock<Vec<Signature>>,
}

/// What code asks of the models.
#[derive(Default)]
struct Needs {
    calls: FxHashSet<(Name, Name)>,
    /// The modules that it holds as values or implements.
    values: FxHashSet<Name>,
    /// Those of them that it has source for, or calls by a name that is not written.
    whole: FxHashSet<Name>,
    atoms: FxHashSet<Name>,
}

impl Needs {
    fn union(mut self, other: Self) -> Self {
        self.calls.extend(other.calls);
        self.values.extend(other.values);
        self.whole.extend(other.whole);
        self.atoms.extend(other.atoms);
        self
    }

    fn modules(&self) -> impl Iterator<Item = Name> {
        (self.calls.iter().map(|call| call.0)).chain(self.values.iter().copied())
    }
}

fn units(parts: &[Part]) -> Vec<&Unit> {
    parts.iter().flat_map(|part| part.code.units()).collect()
}

fn built_in(name: &str, text: &str) -> SourceFile {
    SourceFile {
        path: library::built_in_path(name),
        text: text.into(),
        built_in: true,
    }
}

fn model(module: &str, file_name: &str, text: &str) -> Model {
    Model {
        name: module.into(),
        file: built_in(file_name, text),
        exports: OnceLock::new(),
    }
}

/// Some models have a name that no scanned module can have, and that their file does not.
fn module_in(text: &str) -> &str {
    let (_, rest) = text.split_once("-module(").expect("a model names itself");
    rest.split(')').next().unwrap_or(rest).trim_matches('\'')
}

fn part(file: SourceFile, outline: Outline, options: &Options) -> Part {
    Part {
        file,
        headers: outline.headers.clone(),
        package: library::PACKAGE,
        code: Lowered::of([outline], options),
    }
}

impl Library {
    pub fn new(options: &Options, syntax: ErlangSyntax) -> Self {
        let own = library::SOURCES.iter();
        let own = own.map(|(name, text)| model(module_in(text), name, text));
        let of_elixir = library::ELIXIR_SOURCES.iter();
        let own = own.chain(
            of_elixir.map(|(name, text)| model(module_in(text), &format!("elixir/{name}"), text)),
        );
        let declared = declarations::sources(options).into_iter();
        let declared =
            declared.map(|(name, text)| model(&name, &format!("declared {name}.erl"), &text));
        let models: Vec<Model> = own.chain(declared).collect();
        let clones = options.all_clones().map(|clone| Name::from(clone.0));
        Self {
            syntax,
            options: Options {
                defines: Vec::new(),
                with_tests: false,
                ..options.clone()
            },
            names: models
                .iter()
                .map(|model| model.name)
                .chain(clones)
                .collect(),
            foreign: foreign::table(),
            models,
            lowered: Mutex::default(),
        }
    }

    /// Whether a call of a module that is not scanned does nothing that the analysis is blind to.
    pub fn knows(&self, (module, name, arity): Call) -> bool {
        let original = self.original(module);
        let mut models = self.models.iter().filter(|model| model.name == original);
        let exports = |model: &Model| {
            let exports = model
                .exports
                .get_or_init(|| excerpts::exports(&model.file.text));
            exports.contains(&(name, arity))
        };
        self.foreign.effect(module, name) != Effect::Unknown || models.any(exports)
    }

    /// Whether the module has a model, or functions with a listed effect.
    pub fn knows_module(&self, module: Name) -> bool {
        self.names.contains(&module) || self.foreign.modules.contains_key(&module)
    }

    /// The files keep their order, and the models and the headers follow them.
    pub fn link(&self, mut parts: Vec<Part>) -> Program {
        let texts = parts.iter().flat_map(|part| &part.code.resource);
        let resources: Vec<Resource> = texts
            .filter_map(|text| Resource::of(&(self.syntax.terms)(text)))
            .collect();
        let catalogue = applications::catalogue(resources.iter());
        let catalogue = part(built_in("applications", ""), catalogue, &self.options);
        let units = units(&parts);
        let is_known = |module| self.knows_module(module);
        let mut features = Features::of(&units, self.options.is_whole_program, is_known);
        let is_closed = features.has(CLOSED);
        let (written, unwanted) = self.sources_for(&units, &features);
        let mut generated = Vec::from_iter(written.into_iter().map(|pair| self.written(pair)));
        generated.push(catalogue);
        let mut models = self.needed([&parts, &generated], &features, &unwanted);
        let mut calls_back = false;
        if units.iter().any(|unit| unit.is_elixir) {
            let others = models.iter().map(|part| &**part).chain(&generated);
            let graph = CallGraph::new(&units, others.flat_map(|part| part.code.units()));
            let implementations = Implementations::of(&graph, is_closed);
            let changes = implicit::changes(&graph, &self.foreign, &implementations, is_closed);
            calls_back = changes.iter().any(|change| change.gap.is_some());
            implicit::apply(
                changes,
                parts.iter_mut().flat_map(|part| part.code.units_mut()),
            );
            if let Some(source) = implementations.source() {
                features.0.extend(implementations.features());
                generated.push(self.written(source));
                models = self.needed([&parts, &generated], &features, &unwanted);
            }
        }
        parts.extend(models.iter().map(|part| Part::clone(part)));
        parts.extend(generated);
        let mut program = super::link(parts, &self.options);
        program.foreign.is_closed = is_closed;
        program.foreign.calls_back = calls_back;
        program
    }

    /// The models that are written for this program, and the names of those that it must not get.
    fn sources_for(
        &self,
        units: &[&Unit],
        features: &Features,
    ) -> (Vec<(Name, String)>, Vec<&'static str>) {
        let is_scanned = |name: &&str| units.iter().any(|unit| unit.name == *name);
        let mut unwanted = Vec::from_iter(library::YIELDING.iter().copied().filter(is_scanned));
        let mut written = stand_ins::sources(units, |name| self.knows_module(name));
        let backends = |name, mark| handlers::listing(name, &handlers::backends(units, mark));
        match backends("$lager_backends", "get_loglevel").filter(|_| !unwanted.contains(&"lager")) {
            Some(listing) => written.push(listing),
            None => unwanted.push("lager"),
        }
        written.extend(backends("$logger_backends", LOGGER));
        if features.has(TELEMETRY_HANDLERS) {
            written.push(handlers::telemetry(units));
        }
        written.extend(protocols::sources(units));
        (written, unwanted)
    }

    fn original(&self, module: Name) -> Name {
        let original = self.options.all_clones().find(|clone| module == clone.0);
        original.map_or(module, |pair| pair.1.into())
    }

    /// A model that is written for this program.
    fn written(&self, (name, text): (Name, String)) -> Part {
        Part::clone(&self.lowered(&built_in(&format!("assumed {name}.erl"), ""), text))
    }

    fn lowered(&self, file: &SourceFile, text: String) -> Arc<Part> {
        let all = || self.lowered.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all().get(text.as_str()) {
            return known.clone();
        }
        let file = SourceFile {
            text: text.into(),
            ..file.clone()
        };
        let outline = (self.syntax.module)(&file, &self.options);
        let lowered = Arc::new(part(file, outline, &self.options));
        all().insert(lowered.file.text.clone(), lowered.clone());
        lowered
    }

    /// As much of the models as these parts can get to.
    fn needed(
        &self,
        parts: [&[Part]; 2],
        features: &Features,
        unwanted: &[&str],
    ) -> Vec<Arc<Part>> {
        let models = (self.models.iter()).filter(|model| !unwanted.contains(&model.name.as_str()));
        let texts = models.map(|model| (model.name, &*model.file.text));
        let mut selection = Selection::new(texts, features);
        let mut needs = self.needs(&parts.map(units).concat());
        // A closed program may spell the name of any function.
        let whole = if features.has(CLOSED) {
            &needs.values
        } else {
            &needs.whole
        };
        whole.iter().for_each(|name| selection.want_whole(*name));
        (needs.atoms.iter().chain(&needs.values)).for_each(|name| selection.hold(*name));
        // Any module may have the callbacks of `sys` without naming it. The clauses of this function
        // show value flow the requests that every server takes.
        needs
            .calls
            .insert(("sys".into(), "handle_system_msg".into()));
        let mut lowered: FxHashMap<Name, Vec<Arc<Part>>> = FxHashMap::default();
        loop {
            (needs.calls.iter()).for_each(|call| selection.want(call.0, call.1));
            needs.values.iter().for_each(|value| selection.open(*value));
            // Lowered code has the last word on what is called, so a call that the text hides costs only time.
            let has_grown = selection.close();
            let is_due = |name: &Name| has_grown || !lowered.contains_key(name);
            let due = FxHashSet::from_iter(needs.modules().filter(is_due));
            if due.is_empty() {
                break;
            }
            let lower = |module: Name| {
                let models = self.models.iter().filter(|model| model.name == module);
                let excerpts = models.zip(selection.excerpts(module));
                (
                    module,
                    Vec::from_iter(
                        excerpts.map(|excerpt| self.lowered(&excerpt.0.file, excerpt.1)),
                    ),
                )
            };
            let new: Vec<_> = due.into_par_iter().map(lower).collect();
            let units = new
                .iter()
                .flat_map(|pair| &pair.1)
                .flat_map(|part| part.code.units());
            needs = needs.union(self.needs(&Vec::from_iter(units)));
            lowered.extend(new);
        }
        let mut lowered =
            FxHashMap::from_iter(lowered.into_iter().map(|pair| (pair.0, pair.1.into_iter())));
        let in_order = self
            .models
            .iter()
            .map(|model| lowered.get_mut(&model.name)?.next());
        in_order.flatten().collect()
    }

    fn needs(&self, units: &[&Unit]) -> Needs {
        let add = |mut needs: Needs, unit: &&Unit| {
            let modelled = |name: Name| {
                self.names
                    .contains(&name)
                    .then(|| [name, self.original(name)])
            };
            for (module, function, _) in unit.calls() {
                let modules = modelled(module).into_iter().flatten();
                needs.calls.extend(modules.map(|module| (module, function)));
            }
            needs
                .calls
                .extend(unit.is_elixir.then(implicit::helpers).into_iter().flatten());
            let (mut values, mut whole) = (
                [&unit.behaviours[..], &[unit.name]].concat(),
                vec![unit.name],
            );
            for instr in unit.code() {
                instr.walk_operands(&mut |expr| match expr {
                    Expr::Prim(Prim::FunctionNamed, parts) if parts[1].as_atom().is_none() => {
                        whole.extend(parts[0].as_atom())
                    }
                    _ => values.extend(expr.as_atom()),
                });
                for clause in instr.clauses() {
                    clause.walk_exprs(&mut |expr| needs.atoms.extend(expr.as_atom()));
                }
            }
            needs.atoms.extend(&values);
            needs
                .values
                .extend(values.into_iter().filter_map(modelled).flatten());
            needs
                .whole
                .extend(whole.into_iter().filter_map(modelled).flatten());
            needs
        };
        (units.par_iter().fold(Needs::default, add)).reduce(Needs::default, Needs::union)
    }
}
