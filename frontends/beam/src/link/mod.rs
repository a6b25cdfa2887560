//! Joins lowered modules into one program.

mod call_graph;
mod clones;
mod excerpts;
mod features;
mod gaps;
mod handlers;
mod implementations;
mod implicit;
mod loops;
mod models;
mod protocols;
mod references;
mod roles;
mod stand_ins;
mod walk;

use deadlock_model::{
    Expr, FileId, FunctionId, Gap, GapKind, Literal, Module, ModuleId, Name, Program, SourceFile,
    Span,
};
use rustc_hash::FxHashMap;

use crate::lower::Unit;
use crate::{Lowered, Options, foreign};
pub use models::{ErlangSyntax, Library};

/// One file of a program.
#[derive(Clone)]
pub struct Part {
    pub file: SourceFile,
    pub headers: Vec<SourceFile>,
    /// Counted from 1. The files of one application share it.
    pub package: u32,
    pub code: Lowered,
}

fn link(loaded: Vec<Part>, options: &Options) -> Program {
    let atom = |name: &str| Expr::Literal(Literal::Atom(name.into()));
    let function_count = loaded
        .iter()
        .flat_map(|part| part.code.units())
        .map(|unit| unit.functions.len())
        .sum();
    let mut program = Program {
        files: Vec::new(),
        modules: Vec::new(),
        functions: Vec::with_capacity(function_count),
        modules_by_name: FxHashMap::default(),
        foreign: foreign::table(),
        fault: Expr::Tuple([atom("error"), atom("badarg")].into()),
        policies: crate::policies::POLICIES,
        gaps: Vec::new(),
        systems: Vec::new(),
        symbols: Default::default(),
        loops: Vec::new(),
        locking: Default::default(),
    };
    let (first_header, mut headers, mut header_ids) =
        (loaded.len(), Vec::new(), FxHashMap::default());
    let mut first_functions = Vec::new();
    for mut part in loaded {
        let own = FileId(program.files.len() as u32);
        program.files.push(part.file);
        program
            .gaps
            .extend(part.code.failure.take().map(|detail| Gap {
                span: Span {
                    file: own,
                    ..Span::default()
                },
                kind: GapKind::UnreadableFile,
                detail,
            }));
        if part.code.first_module().is_none() {
            continue;
        }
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
        for unit in part.code.into_units() {
            first_functions.push(program.functions.len() as u32);
            add_unit(&mut program, unit, part.package, &files, options);
        }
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
    references::resolve(&mut program, &first_functions);
    gaps::add_gaps(&mut program);
    program.gaps.sort();
    program.gaps.dedup();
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
    (program.foreign.incomplete).extend(unit.is_incomplete.then_some(unit.name));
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
