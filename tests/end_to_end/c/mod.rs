//! C programs, litmus tests and the memory models.

mod bounds;
mod c11;
mod corpus;
mod files;
mod language;
mod library;
mod litmus;
mod reductions;
mod refusals;
mod schedules;
mod search;
mod semantics;
mod translate;
mod unbounded;

use serde_json::Value;

use crate::support::project::{Project, Run};

const PRELUDE: &str = "#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#define LOAD(x) atomic_load_explicit(&(x), memory_order_acquire)
#define STORE(x, value) atomic_store_explicit(&(x), value, memory_order_release)
#define BOTH(f, g) do { pthread_t one, two; \\
    pthread_create(&one, NULL, f, NULL); pthread_create(&two, NULL, g, NULL); \\
    pthread_join(one, NULL); pthread_join(two, NULL); } while (0)
";

/// A `main.c` in which the code starts on line 2.
fn program(code: &str) -> Project {
    let source = format!("#include \"prelude.h\"\n{code}\n");
    Project::new(&[("main.c", &source), ("prelude.h", PRELUDE)])
}

fn example_text(name: &str) -> String {
    std::fs::read_to_string(crate::support::corpus::root().join("c").join(name)).unwrap()
}

/// A program of the corpus, as `main.c`.
fn example(name: &str) -> Project {
    Project::new(&[("main.c", &example_text(name))])
}

fn check(project: &Project, options: &[&str]) -> Run {
    project.run(&[&["check", "main.c", "--format", "json"], options].concat())
}

/// The exit status must go with the verdict.
#[track_caller]
fn assert_verdict(project: &Project, options: &[&str], verdict: &str) -> Value {
    let run = check(project, options);
    let status = match verdict {
        "safe" => 0,
        "incomplete" => 3,
        _ => 1,
    };
    let report = run.json();
    assert!(
        report["verdict"] == verdict && run.status == status,
        "not {verdict} with {options:?}: {run:#?}"
    );
    report
}
