//! What a finding under Release-Acquire says of its reads, and of sequential consistency.

use super::{assert_verdict, example, program};
use crate::support::project::assert_contains;

#[test]
fn each_read_names_the_write_that_it_saw() {
    let project = program(
        "atomic_int x;
        void *writer(void *arg) { STORE(x, 5); return NULL; }
        void *reader(void *arg) { int a = LOAD(x); assert(a || !LOAD(x)); return NULL; }
        int main(void) { BOTH(writer, reader); }",
    );
    let text = project.run(&["check", "main.c"]).stdout;
    assert_contains(&text, "reader reads 0 from x (its initial value");
    assert_contains(&text, "reader reads 5 from x (written by writer at line 3)");
}

#[test]
fn a_stale_read_is_marked() {
    let text = example("store-buffering.c")
        .run(&["check", "main.c", "--memory-model=ra"])
        .stdout;
    assert_contains(&text, "(its initial value, though there is a newer write)");
    assert_contains(&text, "This needs weak memory");
}

#[test]
fn a_finding_says_whether_sequential_consistency_allows_it() {
    for (name, verdict, under_sc) in [
        ("store-buffering.c", "assertion", "impossible"),
        ("lost-update.c", "assertion", "possible"),
        ("wakeup.c", "hang", "impossible"),
        ("mutex-order.c", "hang", "possible"),
    ] {
        let report = assert_verdict(&example(name), &["--memory-model=ra"], verdict);
        assert_eq!(report["findings"][0]["under_sc"], under_sc, "{name}");
    }
}

#[test]
fn a_scan_of_c_uses_weak_memory_unless_told_otherwise() {
    let project = example("wakeup.c");
    assert_eq!(project.findings(&["main.c"]), ["starvation main.c:13"]);
    assert_eq!(project.findings(&["main.c", "--memory-model=sc"]), [""; 0]);
}
