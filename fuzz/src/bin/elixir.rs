//! The expansion and lowering of Elixir, whose code must be fit for a summary.
#![no_main]

use deadlock_beam::Options;
use deadlock_elixir::Reader;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (paths, options) = (["input.ex".into()], Options::default());
    let texts = deadlock_fuzz::texts("input.ex", text);
    let reader = Reader::new(&paths, &options, &texts, deadlock_erlang::SYNTAX);
    let (code, _) = reader.lower(0);
    assert_eq!(code.check(&[reader.source(0).0]), Ok(()));
});
