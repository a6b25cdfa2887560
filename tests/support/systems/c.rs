//! Threads around two mutexes, a condition variable and two atomic variables.

use proptest::prelude::*;

use super::{Length, System, Systems};
use crate::support::random::{Text, framed, mix, numbered, one_of, removable, sequence, text};

const HEAD: &str = "#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
atomic_int x, y;
int ready;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER, n = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
";

pub fn c(length: Length) -> Systems {
    let of_size = |threads| vec![thread(length, 5 - threads); threads].prop_map(system);
    prop_oneof![of_size(2), of_size(3)].boxed()
}

fn system(bodies: Vec<String>) -> System {
    let (threads, mut source) = (bodies.len(), String::from(HEAD));
    for (thread, code) in bodies.iter().enumerate() {
        source += &format!("void *t{thread}(void *unused) {{\n{code}return 0;\n}}\n");
    }
    source += "int main(void) {\npthread_t ids[3];\n";
    for thread in 0..threads {
        source += &format!("pthread_create(&ids[{thread}], 0, t{thread}, 0);\n");
    }
    for thread in 0..threads {
        source += &format!("pthread_join(ids[{thread}], 0);\n");
    }
    source += "return 0;\n}\n";
    let ends = (0..threads).map(|thread| format!("done(t{thread})"));
    System {
        files: vec![("main.c".into(), source)],
        atoms: ends
            .chain(["x == 0", "x == 1", "y == 1"].map(Into::into))
            .collect(),
    }
}

fn thread(length: Length, statements: usize) -> Text {
    let code = sequence(&statement(&["m", "n"], 3), statements, "");
    let loops = prop_oneof![
        text("for (;;) {\n$code}\n", &[]),
        text("while ($0) {\n$code}\n", &[&test()]),
    ];
    removable(&framed(length.allows(33), &loops.boxed(), &code), "")
}

fn test() -> Text {
    text("$0 == $1", &[&one_of(&["x", "y"]), &numbered("", 2)])
}

/// `free` has the mutexes that the thread does not hold.
fn statement(free: &[&str], depth: u8) -> Text {
    let (variable, test) = (&one_of(&["x", "y"]), &test());
    let if_unlocked = |chances, code| {
        let code = format!("pthread_mutex_lock(&m);\n{code}\npthread_mutex_unlock(&m);\n");
        (chances * u32::from(free.len() == 2), text(&code, &[]))
    };
    let wait = "while (!ready) pthread_cond_wait(&wake, &m);\nready = 0;";
    let spin_lock = "while (atomic_exchange(&$0, 1)) {}\n$0 = 0;\n";
    let mut options = vec![
        (2, text("$0 = 1 - $1;\n", &[variable, variable])),
        (2, text("atomic_fetch_xor(&$0, 1);\n", &[variable])),
        (2, text("assert($0 || $1);\n", &[test, test])),
        (4, text("while ($0) {}\n", &[test])),
        (2, text(spin_lock, &[variable])),
        if_unlocked(4, "ready = 1;\npthread_cond_signal(&wake);"),
        if_unlocked(2, wait),
    ];
    let mut nest = |chances, frame: Text, free: &[&str]| {
        if let Some(depth) = depth.checked_sub(1) {
            options.push((chances, framed(100, &frame, &statement(free, depth))));
        }
    };
    nest(2, text("if ($0) {\n$code}\n", &[test]), free);
    for mutex in free {
        let others = Vec::from_iter(free.iter().copied().filter(|own| own != mutex));
        let held = format!("$codepthread_mutex_unlock(&{mutex});\n");
        let lock = format!("pthread_mutex_lock(&{mutex});\n{held}");
        let attempt = format!("if (pthread_mutex_trylock(&{mutex}) == 0) {{\n{held}}}\n");
        let frame = mix(7, text(&lock, &[]), [(1, text(&attempt, &[]))]);
        nest(14 / free.len() as u32, frame, &others);
    }
    let store = text("$0 = $1;\n", &[variable, &numbered("", 2)]);
    removable(&mix(40, store, options), "")
}
