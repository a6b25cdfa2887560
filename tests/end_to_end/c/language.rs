//! Unions, `container_of`, `_Generic` and the other idioms of systems code.

use super::{assert_verdict, program};

/// The assertions hold, and the end is reached.
#[track_caller]
fn assert_runs(declarations: &str, body: &str) {
    let with = |last| {
        program(&format!(
            "{declarations}\nint main(void) {{ {body}\n{last} }}"
        ))
    };
    assert_verdict(&with(""), &[], "safe");
    assert_verdict(&with("abort();"), &[], "assertion");
}

#[test]
fn members_of_a_union_that_are_alike_share_their_value() {
    assert_runs(
        "#include <stdint.h>
        union word { int *pointer; uintptr_t bits; } shared; int target = 7;
        typedef union { atomic_int lock; } lock_t; lock_t lock = { 3 };",
        "shared.bits = (uintptr_t)&target; assert(*shared.pointer == 7);
        assert(atomic_fetch_add(&lock.lock, 1) == 3 && sizeof shared == 8);",
    );
}

#[test]
fn a_tagged_union_holds_what_was_written_last() {
    assert_runs(
        "struct cell { int tag; union { char letter; struct { int x, y; } point; }; int after; };
        struct cell first = { 1, 'a', 9 };",
        "struct cell copy = first; assert(copy.letter == 'a' && copy.after == 9);
        copy.point.x = 1; copy.point.y = 2; first = copy; assert(first.point.x + first.point.y == 3);",
    );
}

#[test]
fn to_read_the_bytes_of_another_member_is_never_safe() {
    for start in ["u.whole = 1;", "u = (union u){ .whole = 1 };"] {
        let code = format!(
            "union u {{ int whole; char bytes[4]; }} u; int main(void) {{ {start} assert(u.bytes[0] == 0); }}"
        );
        assert_verdict(&program(&code), &[], "incomplete");
    }
}

#[test]
fn container_of_leads_from_a_member_to_its_struct() {
    for definition in [
        "((type *)((char *)(pointer) - offsetof(type, member)))",
        "({ void *raw = (pointer); (type *)(raw - (size_t)&((type *)0)->member); })",
    ] {
        assert_runs(
            &format!(
                "#define container_of(pointer, type, member) {definition}
                struct link {{ struct link *next; }};
                struct item {{ int value; struct link link; }} one = {{ 5 }};
                struct link link = {{ &one.link }};"
            ),
            "one.link.next = &link; int sum = 0;
            for (struct item *at = container_of(link.next, struct item, link); &at->link != &link;
                 at = container_of(at->link.next, struct item, link)) sum += at->value;
            assert(sum == 5);",
        );
    }
}

#[test]
fn a_pointer_to_a_first_member_becomes_one_to_its_struct() {
    assert_runs(
        "struct base { int kind; }; struct derived { struct base base; int more; } d = { { 1 }, 2 };",
        "struct base *b = &d.base; assert(((struct derived *)b)->more == 2); b = NULL; assert(!(struct derived *)b);",
    );
}

#[test]
fn generic_chooses_by_type() {
    assert_runs(
        "#define KIND(x) _Generic((x), int: 1, unsigned: 2, char *: 3, const char *: 4, default: 5)
        atomic_int counter; int left, right;",
        "const char *text = \"\"; __auto_type copy = 1u;
        assert(KIND(counter) == 1 && KIND(copy) == 2 && KIND(\"\") == 3 && KIND(text) == 4 && KIND(1L) == 5);
        (_Generic(copy, int: left, unsigned: right)) = 6; assert(right == 6 && !left);",
    );
}

#[test]
fn a_range_of_elements_gets_one_value() {
    assert_runs(
        "int table[6] = { [1 ... 3] = 7, 8 };",
        "assert(!table[0] && table[1] == 7 && table[3] == 7 && table[4] == 8 && !table[5]);",
    );
}

#[test]
fn a_last_array_of_length_zero_is_as_long_as_its_allocation() {
    assert_runs(
        "struct ring { int n; int slot[0]; };",
        "struct ring *r = malloc(sizeof *r + 4 * sizeof(int)); r->slot[3] = 1; assert(r->slot[3]);",
    );
}

#[test]
fn arguments_are_evaluated_in_either_order() {
    for first in [1, 2] {
        let project = program(&format!(
            "int n; int next(void) {{ return ++n; }} int left(int a, int b) {{ return a; }}
            int main(void) {{ assert(left(next(), next()) == {first}); }}"
        ));
        assert_verdict(&project, &[], "assertion");
    }
}

#[test]
fn genmcs_names_start_and_join_threads() {
    assert_runs(
        "#include <genmc.h>
        atomic_int n; void *add(void *arg) { n++; return arg; }",
        "__VERIFIER_thread_t a = __VERIFIER_spawn(add, &n), b = __VERIFIER_spawn_symmetric(add, &n, a);
        assert(__VERIFIER_join(a) == &n); __VERIFIER_join_symmetric(b); assert(n == 2);",
    );
}

#[test]
fn a_load_has_the_sign_of_its_own_type() {
    assert_runs(
        "int i = -1; char s[1] = { -1 }; union { int a; unsigned b; } u = { .b = 1, .a = -2 };",
        "void *raw = &i; assert(*(unsigned *)raw > 10 && *(unsigned char *)s == 255 && u.b == 4294967294u);",
    );
}

#[test]
fn two_parts_of_one_member_of_a_union_do_not_race() {
    assert_runs(
        "union { struct { short low, high; } halves; int whole; } u;
        void *low(void *arg) { u.halves.low = 1; return NULL; }
        void *high(void *arg) { u.halves.high = 1; return NULL; }",
        "u.whole = 0; BOTH(low, high);",
    );
}

#[test]
fn an_offset_must_be_taken_from_bytes() {
    let project = program(
        "struct item { long value; int link; } one;
        int main(void) { return ((struct item *)(&one.link - offsetof(struct item, link)))->value; }",
    );
    assert_eq!(super::check(&project, &[]).status, 2);
}
