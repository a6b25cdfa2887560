//! The models that a program needs. To lower them all would cost more than a small project does.

use std::sync::OnceLock;

use deadlock_model::{
    Callee, Effect, Expr, Foreign, Instr, Literal, Name, Program, SourceFile, Texts,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Part;
use crate::applications::{self, Resource};
use crate::lower::{Unit, lower};
use crate::outline::Outline;
use crate::preprocess::Environment;
use crate::project::{LIBRARY_PACKAGE, Project};
use crate::{Call, Lowered, Options, declarations, library};

/// The models of OTP and of what the user has declared.
pub struct Library {
    options: Options,
    models: Vec<Model>,
    /// The modules that have a model, their own or their original's.
    names: FxHashSet<Name>,
    foreign: Foreign,
}

struct Model {
    name: Name,
    file: SourceFile,
    part: OnceLock<Part>,
}

fn built_in(name: &str, text: &str) -> SourceFile {
    SourceFile {
        path: crate::built_in_path(name),
        text: text.into(),
        built_in: true,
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
        headers: outline.header_files(),
        package: LIBRARY_PACKAGE,
        code: Lowered {
            unit: Some(lower(outline, options)),
            ..Lowered::default()
        },
    }
}

impl Library {
    pub fn new(options: &Options) -> Self {
        let model = |module: &str, file_name: &str, text: &str| Model {
            name: module.into(),
            file: built_in(file_name, text),
            part: OnceLock::new(),
        };
        let own = library::SOURCES.iter();
        let own = own.map(|(name, text)| model(module_in(text), name, text));
        let declared = declarations::sources(options).into_iter();
        let declared =
            declared.map(|(name, text)| model(&name, &format!("declared {name}.erl"), &text));
        let models: Vec<Model> = own.chain(declared).collect();
        let clones = options.all_clones().map(|own| Name::from(own.0));
        Self {
            options: options.clone(),
            names: models.iter().map(|own| own.name).chain(clones).collect(),
            foreign: library::foreign(),
            models,
        }
    }

    /// Whether a call of a module that is not scanned does nothing that the analysis is blind to.
    pub fn knows(&self, (module, name, arity): Call) -> bool {
        let original = self.original(module);
        let models = self.models.iter().filter(|own| own.name == original);
        let units = models.flat_map(|own| &self.lowered(own).code.unit);
        self.foreign.effect(module, name) != Effect::Unknown
            || units
                .flat_map(|unit| &unit.exports)
                .any(|own| own.0 == (name, arity))
    }

    /// The files keep their order, and the models and the headers follow them.
    pub fn link(&self, mut parts: Vec<Part>) -> Program {
        let texts = parts.iter().flat_map(|part| &part.code.resource);
        let resources: Vec<Resource> = texts.filter_map(|text| Resource::parse(text)).collect();
        let catalogue = applications::catalogue(resources.iter());
        let catalogue = part(built_in("applications", ""), catalogue, &self.options);
        let needed = self.needed(parts.iter().chain([&catalogue]).collect());
        let models = self.models.iter().filter(|own| needed.contains(&own.name));
        parts.extend(models.map(|own| self.lowered(own).clone()));
        parts.push(catalogue);
        super::link(parts, &self.options)
    }

    fn original(&self, module: Name) -> Name {
        let original = self.options.all_clones().find(|own| module == own.0);
        original.map_or(module, |own| own.1.into())
    }

    fn lowered<'m>(&self, model: &'m Model) -> &'m Part {
        model.part.get_or_init(|| {
            let project = Project::discover(&[], &self.options);
            let environment = Environment::new(&self.options, project, Texts::default());
            let outline = environment.outline(&model.file, LIBRARY_PACKAGE);
            part(model.file.clone(), outline, &self.options)
        })
    }

    /// The models that these parts name, and those that they name in turn.
    fn needed<'p>(&'p self, mut layer: Vec<&'p Part>) -> FxHashSet<Name> {
        // Any module may have the callbacks of `sys` without naming it.
        let (mut needed, mut new) = (FxHashSet::default(), FxHashSet::from_iter(["sys".into()]));
        while !layer.is_empty() {
            let units = layer.par_iter().filter_map(|part| part.code.unit.as_ref());
            new.par_extend(units.flat_map_iter(|unit| self.named_by(unit)));
            new.retain(|name| needed.insert(*name));
            let models = self.models.par_iter().filter(|own| new.contains(&own.name));
            layer = models.map(|own| self.lowered(own)).collect();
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
