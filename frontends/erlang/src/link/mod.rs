//! Joins lowered modules into one program.

mod clones;
mod loops;
mod references;
mod roles;

use std::path::Path;
use std::sync::Arc;

use deadlock_model::{
    Expr, FileId, FunctionId, Gap, GapKind, Literal, Module, ModuleId, Name, Program, SourceFile,
    Span,
};
use rustc_hash::FxHashMap;

use crate::lower::Unit;
use crate::{Options, library};

/// One file, and what became of it.
pub(crate) struct Loaded {
    pub file: SourceFile,
    pub package: u32,
    pub unit: Option<Unit>,
    /// Why the file gave no unit, if that is a fault. The file of its span is not set.
    pub failure: Option<Gap>,
}

impl Loaded {
    pub fn failed(path: &Path, detail: String) -> Self {
        Self {
            file: SourceFile {
                path: path.to_owned(),
                text: String::new(),
                built_in: false,
            },
            package: 0,
            unit: None,
            failure: Some(Gap {
                span: Span::default(),
                kind: GapKind::UnreadableFile,
                detail,
            }),
        }
    }
}

/// Files keep their order, and the headers follow them.
pub(crate) fn link(loaded: Vec<Loaded>, options: &Options) -> Program {
    let atom = |name: &str| Expr::Literal(Literal::Atom(name.into()));
    let function_count = loaded
        .iter()
        .flat_map(|file| &file.unit)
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
    for Loaded {
        file,
        package,
        unit,
        failure,
    } in loaded
    {
        let own = FileId(program.files.len() as u32);
        program.files.push(file);
        program.gaps.extend(failure.map(|mut gap| {
            gap.span.file = own;
            gap
        }));
        let Some(unit) = unit else { continue };
        let mut files = vec![own];
        for header in &unit.headers {
            files.push(*header_ids.entry(Arc::as_ptr(header)).or_insert_with(|| {
                headers.push(header.clone());
                FileId((first_header + headers.len() - 1) as u32)
            }));
        }
        first_functions.push(program.functions.len() as u32);
        add_unit(&mut program, unit, package, &files, options);
    }
    program
        .files
        .extend(headers.iter().map(|header| header.file.clone()));
    drop(headers);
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
    unit.exports
        .values_mut()
        .for_each(|function| *function = FunctionId(first + function.0));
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
        exports: unit.exports,
        callbacks: unit.callbacks,
        implements,
    });
    let namesakes = program.modules_by_name.entry(unit.name).or_default();
    namesakes.insert(if unit.is_library { 0 } else { namesakes.len() }, id);
}
