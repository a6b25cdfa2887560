//! Translates a program under Release-Acquire with at most K view switches into one under sequential
//! consistency.
//!
//! The result is the runtime, which simulates the views, and then the preprocessed program with
//! each access to shared memory replaced by a call of the runtime.

mod splice;
mod templates;

use std::fmt::Write;

use indexmap::IndexSet;

use crate::Options;
use crate::lower::{Sharing, Use, note_sharing};
use crate::preprocess::preprocess;
use crate::sources::{Outcome, Sources};
use crate::syntax::parse;
use crate::types::{Integer, Kind};
use splice::Splicer;

/// How every translation starts.
pub const TRANSLATION_MARK: &str =
    "/* Under sequential consistency, this simulates Release-Acquire";
const RUNTIME: &str = include_str!("runtime.c");
/// The room for threads if the source does not show how many there are.
const DEFAULT_THREADS: usize = 16;
/// A checker's own header, which a compiler does not have. The runtime declares what it needs.
const CHECKER_HEADER: &str = "genmc.h";

pub(crate) fn translate(
    sources: &mut Sources,
    options: &Options,
    view_bound: u32,
) -> Outcome<String> {
    let input = preprocess(sources, options, false)?;
    let sharing = note_sharing(sources, &input, &parse(&input.tokens)?, options)?;
    let mut text = header(&sharing, view_bound);
    for name in input
        .system_headers
        .iter()
        .filter(|name| *name != CHECKER_HEADER)
    {
        let line = format!("#include <{name}>\n");
        text.push_str(if RUNTIME.contains(&line) { "" } else { &line });
    }
    text.push_str(RUNTIME);
    text.push_str("\n/* The program. */\n\n");

    let adapted = sharing.uses.values().filter_map(|usage| match usage {
        Use::Create { adapted, .. } => *adapted,
        _ => None,
    });
    let adapted: IndexSet<_> = adapted.collect();
    for name in &adapted {
        let _ = writeln!(text, "void *__ra_run_{name}(void *argument);");
    }
    text.push_str(
        &Splicer {
            sources,
            tokens: &input.tokens,
            sharing: &sharing,
        }
        .program(),
    );
    text.push('\n');
    for name in &adapted {
        let _ = writeln!(
            text,
            "\nvoid *__ra_run_{name}(void *argument)\n{{\n\treturn {name}();\n}}"
        );
    }
    text.push_str("\nvoid __ra_start(void)\n{\n");
    for (index, (name, kind)) in sharing.locations.iter().enumerate() {
        let value = match kind {
            Kind::Opaque(_) => "0".into(),
            // To a compiler, an `atomic_flag` is a struct.
            Kind::Integer(Integer::BOOL) => format!("*(const volatile _Bool *)&{name}"),
            _ => format!("(long){name}"),
        };
        let _ = writeln!(text, "\t__ra_share({}, &{name}, {value});", index + 1);
    }
    text.push_str("}\n");
    Ok(text)
}

fn header(sharing: &Sharing, view_bound: u32) -> String {
    let creations = sharing
        .uses
        .values()
        .filter(|usage| matches!(usage, Use::Create { .. }))
        .count();
    let threads = (1 + creations).max(if sharing.repeats_creation {
        DEFAULT_THREADS
    } else {
        0
    });
    let locations = 1 + sharing.locations.len();
    format!(
        "{TRANSLATION_MARK} with at most {view_bound} view switches. */\n\n\
         #define __RA_SWITCHES {view_bound}\n\
         #define __RA_LOCATIONS {locations}\n\
         #ifndef __RA_THREADS\n#define __RA_THREADS {threads}\n#endif\n\n"
    )
}
