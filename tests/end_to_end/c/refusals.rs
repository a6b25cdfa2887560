//! What is not modelled is refused or warned of at its line.

use super::{assert_verdict, check, program};
use crate::support::project::assert_contains;

#[test]
fn an_unsupported_construct_is_an_error_with_its_line() {
    for (statement, reason) in [
        ("double d = 1.5; assert(d > 1);", "floating-point"),
        ("union { int i; char c; } u; char *c = &u.c;", "union"),
        ("struct { int bit : 1; } s; s.bit = 1;", "bit-fields"),
        ("launch();", "`launch` is neither defined"),
        ("__asm__(\"mfence\");", "`asm`"),
        ("long l = 1; assert(*(char *)&l);", "reinterpret"),
        ("int x = ;", "syntax error"),
        ("#include \"absent.h\"", "cannot find the header"),
    ] {
        let project = program(&format!("int main(void) {{\n{statement}\n}}"));
        for run in [check(&project, &[]), project.run(&["main.c"])] {
            assert_eq!(run.status, 2, "{statement}");
            assert_contains(&run.stderr, "main.c:3");
            assert_contains(&run.stderr, reason);
        }
        assert_eq!(check(&project, &[]).json()["verdict"], "incomplete");
    }
}

#[test]
fn code_that_the_program_cannot_reach_is_not_judged() {
    let project = program("double half(double d) { return d / 2; }\nint main(void) { return 0; }");
    assert_verdict(&project, &[], "safe");
}

#[test]
fn an_object_that_a_run_reinterprets_is_never_safe() {
    let code = "struct pair { int a, b; } pair; struct other { int c, d; };
        int main(void) { void *any = &pair; struct other *other = any; return other->d; }";
    assert_verdict(&program(code), &[], "incomplete");
}

fn warnings(statement: &str, model: &str) -> String {
    let project = program(&format!("atomic_int x; int main(void) {{\n{statement}\n}}"));
    let run = check(&project, &["--memory-model", model]);
    assert_eq!(run.status, 0);
    run.stderr
}

#[test]
fn an_order_that_release_acquire_lacks_is_warned_of() {
    for (statement, risk) in [
        ("atomic_store(&x, 1);", "may be a false alarm"),
        ("x++;", "may be a false alarm"),
        (
            "atomic_load_explicit(&x, memory_order_relaxed);",
            "may be missed",
        ),
    ] {
        let text = warnings(statement, "ra");
        assert_contains(&text, "main.c:3");
        assert_contains(&text, risk);
        assert_eq!(warnings(statement, "sc"), "");
    }
    let exact = "STORE(x, LOAD(x)); atomic_thread_fence(memory_order_seq_cst);";
    assert_eq!(warnings(exact, "ra"), "");
}

#[test]
fn a_refusal_names_the_headers_that_were_not_found() {
    let project = program("#include <helpers.h>\nint main(void) { await_while (0) {} }");
    assert_contains(&check(&project, &[]).stderr, "-I has <helpers.h>");
}
