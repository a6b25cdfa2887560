//! A formula, as far as its automaton.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(formula) = deadlock_ltl::Formula::parse(text, &["done", "at"]) {
        _ = formula.negated().automaton();
    }
});
