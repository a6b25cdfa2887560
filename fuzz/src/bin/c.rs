//! The preprocessor, parser and lowering of C.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| deadlock_fuzz::load_c("input.c", text));
