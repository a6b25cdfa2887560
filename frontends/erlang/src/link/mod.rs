//! Joins lowered modules into one program.

mod clones;
mod loops;
mod references;
mod roles;

use deadlock_model::{
    Effect, Expr, FileId, Foreign, FunctionId, Gap, GapKind, Literal, Module, ModuleId, Name,
    Program, SourceFile, Span, Texts,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::applications::{self, Resource};
use crate::lower::{Unit, lower};
use crate::outline::Outline;
use crate::preprocess::Environment;
use crate::project::{LIBRARY_PACKAGE, Project};
use crate::{Call, Lowered, Options, declarations, library};

/// One file of a program.
#[derive(Clone)]
pub struct Part {
    pub file: SourceFile,
    pub headers: Vec<SourceFile>,
    /// Counted from 1. The files of one application share it.
    pub package: u32,
    pub code: Lowered,
}

/// The models of OTP and of what the user has declared, which every program has.
pub struct Library {
    options: Options,
    models: Vec<Part>,
    exports: FxHashSet<Call>,
    foreign: Foreign,
}

fn built_in(name: &str, text: &str) -> SourceFile {
    SourceFile {
        path: crate::built_in_path(name),
        text: text.into(),
        built_in: true,
    }
}

fn model(file: SourceFile, outline: Outline, options: &Options) -> Part {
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
        let project = Project::discover(&[], options);
        let environment = Environment::new(options, project, Texts::default());
        let declared = declarations::sources(options);
        let declared = declared.iter().map(|(name, text)| (&**name, &**text));
        let sources: Vec<_> = library::SOURCES.iter().copied().chain(declared).collect();
        let lower_one = |(name, text)| {
            let file = built_in(name, text);
            let outline = environment.outline(&file, LIBRARY_PACKAGE);
            model(file, outline, options)
        };
        let models: Vec<Part> = sources.into_par_iter().map(lower_one).collect();
        let units = models.iter().flat_map(|part| &part.code.unit);
        let exports = units.flat_map(|unit| {
            unit.exports
                .iter()
                .map(|(own, _)| (unit.name, own.0, own.1))
        });
        Self {
            options: options.clone(),
            exports: exports.collect(),
            foreign: library::foreign(),
            models,
        }
    }

    /// Whether a call of a module that is not scanned does nothing that the analysis is blind to.
    pub fn knows(&self, (module, name, arity): Call) -> bool {
        let mut clones = self.options.all_clones();
        let original = clones
            .find(|own| module == own.0)
            .map_or(module, |own| own.1.into());
        self.exports.contains(&(original, name, arity))
            || self.foreign.effect(module, name) != Effect::Unknown
    }

    /// The files keep their order, and the models and the headers follow them.
    pub fn link(&self, mut parts: Vec<Part>) -> Program {
        let texts = parts.iter().flat_map(|part| &part.code.resource);
        let resources: Vec<Resource> = texts.filter_map(|text| Resource::parse(text)).collect();
        let catalogue = applications::catalogue(resources.iter());
        parts.extend(self.models.iter().cloned());
        parts.push(model(
            built_in("applications", ""),
            catalogue,
            &self.options,
        ));
        link(parts, &self.options)
    }
}

fn link(loaded: Vec<Part>, options: &Options) -> Program {
    let atom = |name: &str| Expr::Literal(Literal::Atom(name.into()));
    let function_count = loaded
        .iter()
        .flat_map(|part| &part.code.unit)
        .map(|unit| unit.functions.len())
        .sum();
    let mut program = Program {
        files: Vec::new(),
        modules: Vec::new(),
        functions: Vec::with_capacity(function_count),
        modules_by_name: FxHashMap::default(),
        foreign: library::foreign(),
        fault: Expr::Tuple([atom("error"), atom("badarg")].into()),
        gaps: Vec::new(),
        systems: Vec::new(),
        symbols: Default::default(),
    };
    let (first_header, mut headers, mut header_ids) =
        (loaded.len(), Vec::new(), FxHashMap::default());
    let mut first_functions = Vec::new();
    for part in loaded {
        let own = FileId(program.files.len() as u32);
        program.files.push(part.file);
        program.gaps.extend(part.code.failure.map(|detail| Gap {
            span: Span {
                file: own,
                ..Span::default()
            },
            kind: GapKind::UnreadableFile,
            detail,
        }));
        let Some(unit) = part.code.unit else { continue };
        let mut files = vec![own];
        for header in part.headers {
            // A summary may have been made with another text of the same header.
            let is_same = |id: &&FileId| {
                let known: &SourceFile = &headers[id.0 as usize - first_header];
                known.text == header.text
            };
            let namesakes: &mut Vec<FileId> = header_ids.entry(header.path.clone()).or_default();
            files.push(namesakes.iter().find(is_same).copied().unwrap_or_else(|| {
                namesakes.push(FileId((first_header + headers.len()) as u32));
                headers.push(header);
                namesakes[namesakes.len() - 1]
            }));
        }
        first_functions.push(program.functions.len() as u32);
        add_unit(&mut program, unit, part.package, &files, options);
    }
    program.files.extend(headers);
    for (clone, original) in options.all_clones() {
        clones::join(
            &mut program,
            clone.into(),
            original.into(),
            &first_functions,
        );
    }
    program.gaps.sort();
    program.gaps.dedup();
    references::resolve(&mut program, &first_functions);
    loops::mark_repeating_receives(&mut program);
    roles::mark_api(&mut program);
    program
}

fn add_unit(
    program: &mut Program,
    mut unit: Unit,
    package: u32,
    files: &[FileId],
    options: &Options,
) {
    let (id, first) = (
        ModuleId(program.modules.len() as u32),
        program.functions.len() as u32,
    );
    for mut function in unit.functions {
        function.module = id;
        function
            .spans
            .iter_mut()
            .for_each(|span| span.file = files[span.file.0 as usize]);
        program.functions.push(function);
    }
    for mut gap in unit.gaps {
        gap.span.file = files[gap.span.file.0 as usize];
        program.gaps.push(gap);
    }
    let exports = unit.exports.iter();
    let exports = exports.map(|(signature, function)| (*signature, FunctionId(first + function.0)));
    unit.callbacks.sort();
    unit.callbacks.dedup();
    let original = |behaviour: &Name| {
        options
            .all_clones()
            .find(|(clone, _)| *behaviour == *clone)
            .map_or(*behaviour, |(_, original)| original.into())
    };
    let implements = unit.behaviours.iter().map(original).collect();
    program.modules.push(Module {
        name: unit.name,
        package,
        exports: exports.collect(),
        callbacks: unit.callbacks,
        implements,
    });
    let namesakes = program.modules_by_name.entry(unit.name).or_default();
    namesakes.insert(if unit.is_library { 0 } else { namesakes.len() }, id);
}
