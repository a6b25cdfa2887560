//! The models of OTP, and what users declare.

use std::collections::BTreeSet;

use deadlock_beam::Declaration;
use deadlock_erlang::Options;
use deadlock_model::{Callee, Effect, Expr, Gap, Instr, Prim, Program};

use crate::interpreter::run;
use crate::support::{find, gaps, module, project};

/// A program has only the models that it names.
fn library(options: &Options) -> Program {
    library_for("ok", options)
}

fn library_for(code: &str, options: &Options) -> Program {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../beam/library");
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|result| result.unwrap().path());
    let names: Vec<_> = paths
        .map(|path| path.file_stem().unwrap().display().to_string())
        .collect();
    let text = format!("-module(all).\nf() -> {code}, [{}].\n", names.join(", "));
    project(&[("all.erl", &text)], options)
}

/// The modules that a function calls by name, with the effect of those that have no code.
fn callees<'p>(program: &'p Program, module: &str, name: &str) -> Vec<(&'p str, Option<Effect>)> {
    let code = program.function(find(program, module, name)).code.iter();
    let callee = |instr: &Instr| match instr {
        Instr::Call { callee, .. } => match **callee {
            Callee::Direct(id) => Some((
                program.module(program.function(id).module).name.as_str(),
                None,
            )),
            Callee::Foreign { module, effect, .. } => Some((module.as_str(), Some(effect))),
            _ => None,
        },
        _ => None,
    };
    code.filter_map(callee).collect()
}

/// What the models call and do not define.
fn undefined(program: &Program) -> BTreeSet<String> {
    let models = program
        .functions
        .iter()
        .filter(|function| function.traits.library);
    let calls = models.flat_map(|function| &function.code);
    calls
        .filter_map(|instr| match instr {
            Instr::Call { callee, args, .. } => match **callee {
                Callee::Foreign { module, name, .. } => {
                    Some(format!("{module}:{name}/{}", args.len()))
                }
                _ => None,
            },
            _ => None,
        })
        .collect()
}

#[test]
fn the_library_has_no_gaps_and_defines_all_that_it_calls() {
    let program = library(&Options::default());
    let place = |gap: &Gap| {
        (
            &program.files[gap.span.file.0 as usize].path,
            gap.span.start,
        )
    };
    let places = Vec::from_iter(program.gaps.iter().map(place));
    assert_eq!(gaps(&program), [""; 0], "at these bytes: {places:?}");
    assert_eq!(undefined(&program), BTreeSet::new());
}

#[test]
fn with_every_feature_it_calls_only_what_is_computed_on_constants() {
    let code = "group_leader(self(), self()), error_logger:add_report_handler(m), alias([reply]), \
        sys:install(a, b), gen_server:receive_response(a, 0), re:replace(a, b, fun f/0)";
    let options = Options {
        is_whole_program: true,
        ..Options::default()
    };
    let program = library_for(code, &options);
    assert_eq!(gaps(&program), [""; 0]);
    let computed = ["erlang:iolist_size/1", "io_lib:format/2"];
    assert_eq!(Vec::from_iter(undefined(&program)), computed);
}

#[test]
fn attributes_of_a_model_set_traits() {
    let program = library(&Options::default());
    let traits = |module, name| program.function(find(&program, module, name)).traits;
    assert!(traits("gen_server", "loop").server_loop);
    let controller = traits("application", "controller");
    assert!(controller.library && controller.atomic && controller.detached && !controller.api);
}

#[test]
fn the_release_is_a_setting_unless_it_is_given() {
    let has_setting = |otp_release| {
        let program = library(&Options {
            otp_release,
            ..Options::default()
        });
        let mut found = false;
        for clause in program
            .functions
            .iter()
            .flat_map(|function| &function.code)
            .flat_map(Instr::clauses)
        {
            clause.walk_exprs(&mut |expr| found |= matches!(expr, Expr::Prim(Prim::Setting, _)));
        }
        found
    };
    assert_eq!([None, Some(26)].map(has_setting), [true, false]);
}

#[test]
fn calls_reach_a_model_or_carry_their_effect() {
    let program =
        module("f(P) -> P ! a, gen_server2:call(P, b), string:trim(P), os:cmd(P), other:g().");
    let expected = [
        ("erlang", None),
        ("gen_server", None),
        ("string", Some(Effect::Pure)),
        ("os", Some(Effect::Inert)),
        ("other", Some(Effect::Unknown)),
    ];
    assert_eq!(callees(&program, "m", "f"), expected);
}

#[test]
fn a_model_wins_over_scanned_source() {
    let files = [
        (
            "lists.erl",
            "-module(lists).\n-export([last/1]).\nlast(_) -> scanned.\n",
        ),
        ("m.erl", "-module(m).\nf() -> lists:last([a, b]).\n"),
    ];
    assert_eq!(run(&project(&files, &Options::default()), "m", "f"), "b");
}

#[test]
fn declarations_and_clones_of_the_user_are_honoured() {
    let declare = |function: &str| {
        vec![Declaration {
            module: "pool".into(),
            function: function.into(),
            arity: 2,
            argument: 2,
        }]
    };
    let clones = vec![("my_server".into(), "gen_server".into())];
    let options = Options {
        spawns: declare("later"),
        applies: declare("now"),
        clones,
        ..Options::default()
    };
    let text = "-module(m).\nf() -> pool:later(a, b), my_server:call(a, b).\n\
                g() -> pool:now(a, {erlang, throw, [ran]}).\n";
    let program = project(&[("m.erl", text)], &options);
    assert_eq!(gaps(&program), [""; 0]);
    assert_eq!(
        callees(&program, "m", "f"),
        [("pool", None), ("gen_server", None)]
    );
    assert_eq!(callees(&program, "pool", "later"), [("erlang", None)]);
    assert_eq!(run(&program, "m", "g"), "raises {throw, ran}");
}
