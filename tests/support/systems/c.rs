//! Threads around two mutexes, a condition variable and two atomic variables.

use fastrand::Rng;

use super::{Length, System, pick};

const HEAD: &str = "#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
atomic_int x, y;
int ready;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER, n = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
";

pub fn c(rng: &mut Rng, length: Length) -> System {
    let (threads, mut source) = (rng.usize(2..=3), String::from(HEAD));
    for thread in 0..threads {
        let count = rng.usize(1..=5 - threads);
        let code: String = (0..count).map(|_| statement(rng, &["m", "n"])).collect();
        let code = match rng.u8(..6) {
            _ if length == Length::Finite => code,
            0 => format!("for (;;) {{\n{code}}}\n"),
            1 => format!("while ({}) {{\n{code}}}\n", test(rng)),
            _ => code,
        };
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

fn test(rng: &mut Rng) -> String {
    format!("{} == {}", pick(rng, &["x", "y"]), rng.u8(..2))
}

/// `free` has the mutexes that the thread does not hold.
fn statement(rng: &mut Rng, free: &[&str]) -> String {
    let variable = pick(rng, &["x", "y"]);
    let holds_none = free.len() == 2;
    let locked =
        |code: &str| format!("pthread_mutex_lock(&m);\n{code}\npthread_mutex_unlock(&m);\n");
    match rng.u8(..20) {
        kind @ 0..7 if !free.is_empty() => {
            let mutex = pick(rng, free);
            let others: Vec<&str> = free.iter().copied().filter(|own| *own != mutex).collect();
            let code = format!(
                "{}pthread_mutex_unlock(&{mutex});\n",
                statement(rng, &others)
            );
            match kind {
                0 => format!("if (pthread_mutex_trylock(&{mutex}) == 0) {{\n{code}}}\n"),
                _ => format!("pthread_mutex_lock(&{mutex});\n{code}"),
            }
        }
        7 | 8 => format!("while ({}) {{}}\n", test(rng)),
        9 => format!("if ({}) {{\n{}}}\n", test(rng), statement(rng, free)),
        10 => format!("atomic_fetch_xor(&{variable}, 1);\n"),
        11 => format!("while (atomic_exchange(&{variable}, 1)) {{}}\n{variable} = 0;\n"),
        12 if holds_none => locked("while (!ready) pthread_cond_wait(&wake, &m);\nready = 0;"),
        13 | 14 if holds_none => locked("ready = 1;\npthread_cond_signal(&wake);"),
        15 => format!("assert({} || {});\n", test(rng), test(rng)),
        16 => format!("{variable} = 1 - {};\n", pick(rng, &["x", "y"])),
        _ => format!("{variable} = {};\n", rng.u8(..2)),
    }
}
