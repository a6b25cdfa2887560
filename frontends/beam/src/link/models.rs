//! The models that a program needs. To lower them all would cost more than a small project does.

use std::sync::{Arc, Mutex, PoisonError};

use deadlock_model::{Callee, Effect, Expr, Foreign, Instr, Literal, Name, Program, SourceFile};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::features::{CLOSED, Features, LOGGER, TELEMETRY_HANDLERS};
use super::{Part, handlers, protocols, stand_ins};
use crate::applications::{self, Resource};
use crate::lower::Unit;
use crate::outline::Outline;
use crate::tree::Node;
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
}

struct Model {
    name: Name,
    file: SourceFile,
    parts: Mutex<Vec<(Features, Arc<Part>)>>,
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
        parts: Mutex::default(),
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
        let clones = options.all_clones().map(|own| Name::from(own.0));
        Self {
            syntax,
            options: options.clone(),
            names: models.iter().map(|own| own.name).chain(clones).collect(),
            foreign: foreign::table(),
            models,
        }
    }

    /// Whether a call of a module that is not scanned does nothing that the analysis is blind to.
    pub fn knows(&self, (module, name, arity): Call) -> bool {
        let original = self.original(module);
        let models = self.models.iter().filter(|own| own.name == original);
        let exports = |part: Arc<Part>| {
            let mut exports = part.code.units().flat_map(|unit| &unit.exports);
            exports.any(|own| own.0 == (name, arity))
        };
        self.foreign.effect(module, name) != Effect::Unknown
            || (models.map(|own| self.lowered(own, &Features::default()))).any(exports)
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
        let units = Vec::from_iter(parts.iter().flat_map(|part| part.code.units()));
        let is_known = |module| self.knows_module(module);
        let features = Features::of(&units, self.options.is_whole_program, is_known);
        let is_scanned = |name: &&str| units.iter().any(|own| own.name == *name);
        let mut unwanted = Vec::from_iter(library::YIELDING.iter().copied().filter(is_scanned));
        let mut written = stand_ins::sources(&units, is_known);
        let lager = handlers::listing(
            "$lager_backends",
            &handlers::backends(&units, "get_loglevel"),
        );
        match lager.filter(|_| !unwanted.contains(&"lager")) {
            Some(listing) => written.push(listing),
            None => unwanted.push("lager"),
        }
        written.extend(handlers::listing(
            "$logger_backends",
            &handlers::backends(&units, LOGGER),
        ));
        written.extend(
            features
                .has(TELEMETRY_HANDLERS)
                .then(|| handlers::telemetry(&units)),
        );
        written.extend(protocols::sources(&units));
        let written = written
            .iter()
            .map(|(name, text)| model(name, &format!("assumed {name}.erl"), text));
        let written = written.map(|own| Part::clone(&self.lowered(&own, &features)));
        let generated = Vec::from_iter(written.chain([catalogue]));
        let needed = self.needed(
            parts.iter().chain(&generated).collect(),
            &features,
            &unwanted,
        );
        let models = self.models.iter().filter(|own| needed.contains(&own.name));
        parts.extend(models.map(|own| Part::clone(&self.lowered(own, &features))));
        parts.extend(generated);
        let mut program = super::link(parts, &self.options);
        program.foreign.is_closed = features.has(CLOSED);
        program
    }

    fn original(&self, module: Name) -> Name {
        let original = self.options.all_clones().find(|own| module == own.0);
        original.map_or(module, |own| own.1.into())
    }

    fn lowered(&self, model: &Model, features: &Features) -> Arc<Part> {
        let mut parts = model.parts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = parts.iter().find(|own| own.0 == *features) {
            return known.clone();
        }
        let options = Options {
            defines: features
                .0
                .iter()
                .map(|own| (own.to_string(), None))
                .collect(),
            with_tests: false,
            ..self.options.clone()
        };
        let outline = (self.syntax.module)(&model.file, &options);
        let lowered = Arc::new(part(model.file.clone(), outline, &options));
        parts.push((features.clone(), lowered.clone()));
        lowered
    }

    /// The models that these parts name, and those that they name in turn.
    fn needed(&self, parts: Vec<&Part>, features: &Features, unwanted: &[&str]) -> FxHashSet<Name> {
        let named_by = |part: &Part| {
            part.code
                .units()
                .flat_map(|unit| self.named_by(unit))
                .collect::<Vec<_>>()
        };
        let (mut needed, mut new) = (FxHashSet::default(), FxHashSet::default());
        new.par_extend(parts.into_par_iter().flat_map_iter(named_by));
        // Any module may have the callbacks of `sys` without naming it.
        new.insert("sys".into());
        while !new.is_empty() {
            new.retain(|own| !unwanted.contains(&own.as_str()));
            needed.extend(&new);
            let models = self.models.par_iter().filter(|own| new.contains(&own.name));
            let named = models.flat_map_iter(|own| named_by(&self.lowered(own, features)));
            new = named.filter(|name| !needed.contains(name)).collect();
        }
        needed
    }

    /// Any atom may come to be used as a module.
    fn named_by(&self, unit: &Unit) -> Vec<Name> {
        let mut named = FxHashSet::default();
        let mut note = |name: Name| named.extend(self.names.get(&name).copied());
        (unit.behaviours.iter().chain([&unit.name])).for_each(|name| note(*name));
        for instr in unit.functions.iter().flat_map(|function| &function.code) {
            if let Instr::Call { callee, .. } = instr
                && let Callee::Foreign { module, .. } = **callee
            {
                note(module);
            }
            instr.walk_operands(&mut |expr| {
                if let Expr::Literal(Literal::Atom(name)) = expr {
                    note(*name);
                }
            });
        }
        let with_original = |name| [name, self.original(name)];
        named.into_iter().flat_map(with_original).collect()
    }
}
