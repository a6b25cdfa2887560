//! The name resolution and lowering of Ada.
#![no_main]

use deadlock_ada::{Input, Projects, Purpose};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let texts = deadlock_fuzz::texts("input.ada", text);
    let input = Input::read("input.ada".as_ref(), &texts, &Projects::default());
    deadlock_ada::load(&[input], Purpose::Scan, &[], &|| ());
});
