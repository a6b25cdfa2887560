//! Loads projects that are written out as text.

use std::fs;

use deadlock_erlang::{Options, load};
use deadlock_model::{Function, FunctionId, Instr, Program, Receive, Span};

use crate::invariants;

pub fn project(files: &[(&str, impl AsRef<[u8]>)], options: &Options) -> Program {
    let root = tempfile::tempdir().unwrap();
    let mut sources = Vec::new();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        if name.ends_with(".erl") || name.ends_with(".app.src") {
            sources.push(path);
        }
    }
    let program = load(&sources, options, &|| ());
    invariants::check(&program);
    program
}

/// The module `m`, with all its functions exported.
pub fn module(forms: &str) -> Program {
    let text = format!("-module(m).\n-compile(export_all).\n{forms}\n");
    project(&[("m.erl", text)], &Options::default())
}

/// The first scanned function of that module and name.
pub fn find(program: &Program, module: &str, name: &str) -> FunctionId {
    let is_named = |function: &Function| {
        !function.traits.closure
            && function.name == name
            && program.module(function.module).name == module
    };
    program
        .function_ids()
        .find(|id| is_named(program.function(*id)))
        .unwrap_or_else(|| panic!("{module}:{name} is missing"))
}

pub fn source(program: &Program, span: Span) -> &str {
    &program.files[span.file.0 as usize].text[span.start as usize..span.end as usize]
}

pub fn gaps(program: &Program) -> Vec<&str> {
    program.gaps.iter().map(|gap| gap.detail.as_str()).collect()
}

/// The first receive of a function of `m`, or of a fun in it.
pub fn receive<'p>(program: &'p Program, name: &str) -> (&'p Receive, Span) {
    let functions = program
        .functions
        .iter()
        .filter(|function| function.name == name && !function.traits.library);
    let mut code = functions.flat_map(|function| function.code.iter().zip(&function.spans));
    let found = code.find_map(|(instr, span)| match instr {
        Instr::Receive(receive) => Some((&**receive, *span)),
        _ => None,
    });
    found.expect("the function has a receive")
}
