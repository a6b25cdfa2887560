//! Loads the Erlang files under the given folders and lists what could not be read.

use deadlock_erlang::{Options, load, parse_only};
use walkdir::WalkDir;

/// That of the scanner, so that timings carry over.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let (flags, folders): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|argument| argument == "--parse-only");
    let entries = folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
        .flatten();
    let is_source = |name: &str| {
        [".erl", ".app", ".app.src"]
            .iter()
            .any(|suffix| name.ends_with(suffix))
    };
    let files: Vec<_> = entries
        .filter(|entry| is_source(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.into_path())
        .collect();
    if !flags.is_empty() {
        return parse_only(&files);
    }
    let program = load(&files, &Options::default(), &|| ());
    for gap in &program.gaps {
        let file = &program.files[gap.span.file.0 as usize];
        let before = &file.text.as_bytes()[..gap.span.start as usize];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        println!("{}:{line}: {}", file.path.display(), gap.detail);
    }
    eprintln!(
        "{} files, {} functions, {} gaps",
        files.len(),
        program.functions.len(),
        program.gaps.len()
    );
}
