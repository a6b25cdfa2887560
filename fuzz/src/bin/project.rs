//! One text as each kind of file that describes a project.
#![no_main]

use std::fs;

use deadlock_analyzer::Settings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("src")).unwrap();
    fs::write(at("src/a.erl"), "-module(a).\nf() -> ?A.\n").unwrap();
    fs::create_dir(at("lib")).unwrap();
    fs::write(at("lib/b.ex"), "defmodule B, do: use(Application)\n").unwrap();
    for name in [
        "rebar.config",
        "mix.exs",
        "src/a.app.src",
        "a.gpr",
        "a.toml",
    ] {
        fs::write(at(name), bytes).unwrap();
    }
    _ = deadlock_ada::Project::read(&at("a.gpr"));
    _ = Settings::load(&at("a.toml"));
    // A project file can name any folder, which is not to be scanned here.
    fs::remove_file(at("a.gpr")).unwrap();
    deadlock_fuzz::scan_briefly(&[folder.path()], Settings::default());
});
