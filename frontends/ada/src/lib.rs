//! Lowers Ada projects to the model. Knows no graph, no search and no output format.

mod bounds;
mod input;
mod library;
mod locking;
mod lower;
mod policies;
mod project;
mod semantics;
mod syntax;
mod units;

use std::path::PathBuf;

use deadlock_model::{
    Expr, FileId, Foreign, Gap, GapKind, Literal, Module, Name, Policies, Program, SourceFile,
    Span, read_text,
};
use rayon::prelude::*;

pub use input::{Input, Purpose};
pub use project::{Membership, Project, Projects};
pub use syntax::comment_in;
use syntax::{Kind, Node};
use units::Units;

/// What cannot be read becomes a gap. [`Program::files`] starts with the inputs, in their order.
///
/// `watched` has the words of a claim, for [`deadlock_model::Symbols`].
pub fn load(
    inputs: &[Input],
    purpose: Purpose,
    watched: &[Name],
    file_done: &(dyn Fn() + Sync),
) -> Program {
    let parse = |(index, input): (usize, &Input)| {
        let file = FileId(index as u32);
        let (items, mut gaps) = syntax::parse(&input.file.text, file);
        gaps.extend(input.failure.clone().map(|detail| Gap {
            span: Span {
                file,
                ..Span::default()
            },
            kind: GapKind::UnreadableFile,
            detail,
        }));
        file_done();
        (items, gaps)
    };
    let numbered = inputs.par_iter().enumerate().with_max_len(1);
    let (mut trees, gaps): (Vec<_>, Vec<_>) = numbered.map(parse).unzip();
    let mut files: Vec<SourceFile> = inputs.iter().map(|input| input.file.clone()).collect();
    add_models(&mut files, &mut trees);

    let units = Units::new(&files, &trees, inputs);
    let lowered = lower::lower(&files, &units, purpose, watched);
    let module = |file: &SourceFile| Module {
        name: file.path.to_string_lossy().as_ref().into(),
        package: 0,
        exports: Default::default(),
        callbacks: Vec::new(),
        implements: Vec::new(),
    };
    let mut gaps = [gaps.concat(), lowered.gaps].concat();
    gaps.sort_unstable();
    gaps.dedup();
    Program {
        modules: files.iter().map(module).collect(),
        functions: lowered.functions,
        modules_by_name: Default::default(),
        foreign: Foreign::default(),
        fault: Expr::Literal(Literal::Atom(semantics::CONSTRAINT_ERROR.into())),
        policies: Policies::SHARED_MEMORY,
        gaps,
        systems: lowered.systems,
        symbols: lowered.symbols,
        loops: lowered.loops,
        locking: lowered.locking,
        files,
    }
}

/// Adds the models of the library units that the sources name, and of those that these name.
fn add_models(files: &mut Vec<SourceFile>, trees: &mut Vec<Vec<Node>>) {
    let mut tried = rustc_hash::FxHashSet::default();
    let mut next = 0;
    while let Some(items) = trees.get(next) {
        next += 1;
        let clauses = items.iter().filter(|item| item.kind == Kind::WithClause);
        let names = clauses.flat_map(Node::parts).map(Node::dotted);
        let names = names
            .flat_map(|name| std::iter::successors(Some(name), |name| units::parent_name(*name)));
        for name in names.filter(|name| tried.insert(*name)).collect::<Vec<_>>() {
            if let Some(text) = library::model(&name) {
                trees.push(syntax::parse(&text, FileId(files.len() as u32)).0);
                let path = PathBuf::from("<library>").join(name.as_str());
                files.push(SourceFile {
                    path,
                    text: text.into(),
                    built_in: true,
                });
            }
        }
    }
}

/// Only reads and parses, as the yardstick of benchmarks.
#[doc(hidden)]
pub fn parse_only(files: &[PathBuf]) {
    let texts = files.par_iter().filter_map(|path| read_text(path).ok());
    texts.for_each(|text| syntax::parse_and_drop(&text));
}
