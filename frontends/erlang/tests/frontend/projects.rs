//! Headers, build files and applications.

use deadlock_erlang::Options;

use crate::interpreter::run;
use crate::support::{find, gaps, project};

const USER: &str = "-module(m).\n-include(\"extra.hrl\").\nf() -> {?EXTRA, ?MODE}.\n";
const EXTRA: (&str, &str) = ("other/extra.hrl", "-define(EXTRA, found).\n");

#[test]
fn build_files_give_include_paths_and_macros() {
    for build in [
        (
            "rebar.config",
            "{erl_opts, [{i, \"other\"}, {d, 'MODE', fast}]}.\n",
        ),
        (
            "Makefile",
            "ifdef SLOW\nERLC_OPTS += -DMODE=slow\nendif\nERLC_OPTS += -I other \\\n -DMODE=fast\n",
        ),
    ] {
        let program = project(&[build, EXTRA, ("src/m.erl", USER)], &Options::default());
        assert_eq!(run(&program, "m", "f"), "{found, fast}", "{}", build.0);
    }
}

#[test]
fn test_code_is_left_out_unless_asked_for() {
    let files = [(
        "m.erl",
        "-module(m).\n-ifdef(TEST).\nf() -> test.\n-else.\nf() -> plain.\n-endif.\n",
    )];
    let result = |with_tests| {
        run(
            &project(
                &files,
                &Options {
                    with_tests,
                    ..Options::default()
                },
            ),
            "m",
            "f",
        )
    };
    assert_eq!([false, true].map(result), ["plain", "test"]);
}

#[test]
fn a_header_of_another_application_is_one_file_however_often_it_is_included() {
    let user = |name| format!("-module({name}).\n-include_lib(\"core/include/core.hrl\").\n");
    let files = [
        (
            "apps/core/include/core.hrl",
            "shared() -> ?MODULE.\n".to_owned(),
        ),
        ("apps/web/src/a.erl", user("a")),
        ("apps/web/src/b.erl", user("b")),
    ];
    let program = project(&files, &Options::default());
    assert_eq!(
        ["a", "b"].map(|module| run(&program, module, "shared")),
        ["a", "b"]
    );
    let [a, b] =
        ["a", "b"].map(|module| program.function(find(&program, module, "shared")).spans[0].file);
    assert_eq!(a, b);
    assert!(program.files[a.0 as usize].path.ends_with("core.hrl"));
}

#[test]
fn headers_of_otp_have_stand_ins() {
    let text = "-module(m).\n-include_lib(\"kernel/include/logger.hrl\").\n\
                -include_lib(\"stdlib/include/assert.hrl\").\n\
                f(X) -> ?LOG_INFO(\"~p\", [X]), ?assertMatch({A} when A > 0, X), ?assert(X).\n";
    assert_eq!(
        gaps(&project(&[("m.erl", text)], &Options::default())),
        [""; 0]
    );
}

#[test]
fn a_call_prefers_the_module_of_its_own_application() {
    let util = |name| format!("-module(util).\n-export([home/0]).\nhome() -> {name}.\n");
    let user = |name| format!("-module({name}).\nf() -> util:home().\n");
    let files = [
        ("a/src/util.erl", util("a")),
        ("a/src/a.erl", user("a")),
        ("b/src/util.erl", util("b")),
        ("b/src/b.erl", user("b")),
    ];
    let program = project(&files, &Options::default());
    assert_eq!(
        ["a", "b"].map(|module| run(&program, module, "f")),
        ["a", "b"]
    );
}

#[test]
fn a_resource_file_becomes_a_module_and_a_specification() {
    let files = [
        (
            "src/shop.app.src",
            "{application, shop, [{mod, {shop_app, [a]}}, {env, [{size, 3}]}]}.\n",
        ),
        (
            "src/m.erl",
            "-module(m).\nf() -> ['$applications':spec(Name) || Name <- [shop, other]].\n",
        ),
    ];
    let program = project(&files, &Options::default());
    assert_eq!(
        run(&program, "m", "f"),
        "[{shop_app, [a], [{size, 3}], [], []}, undefined]"
    );
    for name in ["start", "stop"] {
        assert!(
            program
                .function(find(&program, "application shop", name))
                .traits
                .api
        );
    }
}

#[test]
fn the_program_does_not_depend_on_the_number_of_threads() {
    let text = include_str!("fixtures/language.erl");
    let files = [
        ("a/language.erl", text),
        ("b/language.erl", text),
        ("m.erl", USER),
        EXTRA,
    ];
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let program = pool.install(|| project(&files, &Options::default()));
        format!("{:?}", (program.modules, program.functions, program.gaps))
    });
    assert!(one == four);
}

#[test]
#[ignore = "needs ERLANG_SOURCES, a folder such as OTP's lib"]
fn real_code_gives_a_well_formed_program() {
    let folder = std::env::var("ERLANG_SOURCES").unwrap();
    let paths = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "erl"))
        .collect();
    assert!(!files.is_empty());
    crate::invariants::check(&deadlock_erlang::load(&files, &Options::default(), &|| ()));
}
