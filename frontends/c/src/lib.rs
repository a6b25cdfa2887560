//! Lowers a C11 program or a C litmus test to the model. Knows no graph, search or output format.

mod bounds;
mod library;
mod literals;
mod litmus;
mod lower;
mod operator;
mod options;
mod preprocess;
mod sources;
mod syntax;
mod translate;
mod types;

use std::path::Path;

use deadlock_model::{Program, Span};

pub use litmus::{Litmus, Quantifier};
pub use options::{Copies, Options};
pub use sources::Refusal;
use sources::{Outcome, Sources, refuse};
pub use translate::TRANSLATION_MARK;

/// One file, which is one program with one system.
#[derive(Debug)]
pub struct Unit {
    pub program: Program,
    /// The first use of each kind of memory order that Release-Acquire does not capture.
    pub cautions: Vec<(Span, String)>,
    pub litmus: Option<Litmus>,
}

/// A file that ends in `.litmus` is a litmus test, and any other is C.
pub fn load(path: &Path, options: &Options) -> Result<Unit, Refusal> {
    let mut sources = Sources::open(path, &options.texts)?;
    let loaded = if is_litmus(path) {
        litmus::load(&sources).map(|(lowered, litmus)| (lowered, Some(litmus)))
    } else {
        load_c(&mut sources, options).map(|lowered| (lowered, None))
    };
    let (mut lowered, litmus) = loaded.map_err(|problem| sources.refusal(&problem))?;
    Ok(Unit {
        cautions: std::mem::take(&mut lowered.cautions),
        program: lowered.into_program(sources),
        litmus,
    })
}

fn is_litmus(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "litmus")
}

fn load_c(sources: &mut Sources, options: &Options) -> Outcome<lower::Lowered> {
    let input = preprocess::preprocess(sources, options, true)?;
    let items = syntax::parse(&input.tokens);
    let lowered = items.and_then(|item| lower::lower_program(sources, &input, &item, options));
    lowered.map_err(|mut problem| {
        // What such a header declares or defines is the likeliest cause.
        let mut skipped = input
            .system_headers
            .iter()
            .filter(|header| !library::HEADERS.contains(&header.as_str()));
        let is_unknown = [
            "syntax error",
            "is not declared",
            "not a known type",
            "neither defined",
        ]
        .iter()
        .any(|text| problem.message.contains(text));
        if let Some(first) = skipped.next().filter(|_| is_unknown) {
            let names = skipped.fold(format!("<{first}>"), |all, text| format!("{all}, <{text}>"));
            problem.message += &format!("; no folder given with -I has {names}");
        }
        problem
    })
}

/// A C program whose runs under sequential consistency are those of this one under Release-Acquire
/// with at most `view_bound` view switches.
pub fn translate(path: &Path, options: &Options, view_bound: u32) -> Result<String, Refusal> {
    let mut sources = Sources::open(path, &options.texts)?;
    let translated = if is_litmus(path) {
        refuse(
            Span::default(),
            "only a C program can be translated, not a litmus test",
        )
    } else if options.replica_set.is_some() {
        refuse(
            Span::default(),
            "only the threads that a program creates itself can be translated",
        )
    } else {
        translate::translate(&mut sources, options, view_bound)
    };
    translated.map_err(|problem| sources.refusal(&problem))
}
