//! A litmus test with its condition.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| deadlock_fuzz::load_c("input.litmus", text));
