//! What cannot be read becomes a gap, and the rest is still lowered.

use deadlock_erlang::{Options, load};
use deadlock_model::GapKind;

use crate::interpreter::run;
use crate::support::{gaps, module, project};

#[test]
fn each_fault_is_a_gap_that_spares_its_neighbours() {
    for (fault, kind) in [
        ("g() -> {a, .", GapKind::Syntax),
        ("-include(\"absent.hrl\").", GapKind::MissingHeader),
        ("g() -> ?ABSENT.", GapKind::Construct),
        ("g() -> #absent{}.", GapKind::Construct),
        ("g() -> absent().", GapKind::Construct),
        ("g() -> Absent.", GapKind::Construct),
        (
            "-record(r, {a = #r{}, b = #r{}}).\ng() -> #r{}.",
            GapKind::Construct,
        ),
    ] {
        let program = module(&format!(
            "before() -> 1.\n{fault}\nlater() -> before() + 1."
        ));
        assert_eq!(
            program.gaps.first().map(|gap| gap.kind),
            Some(kind),
            "{fault}"
        );
        assert_eq!(run(&program, "m", "later"), "2", "{fault}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    let program = load(
        &[folder.path().join("absent.erl")],
        &Options::default(),
        &|| (),
    );
    assert_eq!(
        Vec::from_iter(program.gaps.iter().map(|gap| gap.kind)),
        [GapKind::UnreadableFile]
    );
}

#[test]
fn deep_nesting_is_a_gap_and_no_overflow() {
    for (open, close) in [
        ("{", "}"),
        ("f(", ")"),
        ("1 + ", ""),
        ("fun() -> ", " end"),
        ("case a of a -> ", " end"),
        ("try a after ", " end"),
        ("[X || X <- ", "]"),
    ] {
        let program = module(&format!(
            "f(_) -> {}a{}.",
            open.repeat(5000),
            close.repeat(5000)
        ));
        assert!(
            gaps(&program).contains(&"The code is nested too deeply."),
            "{open}"
        );
    }
    let program = module(&format!("f(L) -> [a || {}true].", "_ <- L, ".repeat(1000)));
    assert!(gaps(&program).contains(&"The code is nested too deeply."));
}

#[test]
fn code_with_a_piece_cut_out_still_gives_a_well_formed_program() {
    let text = include_str!("fixtures/language.erl");
    let cuts = (0..text.len() - 20).step_by(37);
    let files: Vec<_> = cuts
        .map(|cut| {
            (
                format!("cut{cut}.erl"),
                format!("{}{}", &text[..cut], &text[cut + 1 + cut % 13..]),
            )
        })
        .collect();
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (name.as_str(), text))
        .collect();
    let program = project(&files, &Options::default());
    assert!(program.modules.len() > files.len() && !program.gaps.is_empty());
}
