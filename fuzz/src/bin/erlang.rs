//! The preprocessor and lowering of Erlang, whose code must be fit for a summary.
#![no_main]

use deadlock_erlang::{Options, Reader};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (paths, options) = (["input.erl".into()], Options::default());
    let texts = deadlock_fuzz::texts("input.erl", text);
    let reader = Reader::new(&paths, &options, &texts);
    let (file, _) = texts.source(&paths[0]);
    let (code, headers, _) = reader.lower(0, &file);
    assert_eq!(code.check(&[vec![file], headers].concat()), Ok(()));
});
