//! Atoms, and the terms and paths in them.

use deadlock_ltl::{Atom, Formula, SegmentKind, TermKind};

#[track_caller]
fn atoms(text: &str) -> Vec<Atom> {
    let formula = Formula::parse(text, &["at", "done", "deadlock"]);
    let formula = formula.unwrap_or_else(|error| panic!("{text}: {error}"));
    formula.atoms().to_vec()
}

#[track_caller]
fn spellings(text: &str) -> Vec<String> {
    atoms(text).iter().map(Atom::to_string).collect()
}

#[track_caller]
fn assert_canonical(cases: &[(&str, &str)]) {
    for &(text, canonical) in cases {
        assert_eq!(spellings(text), [canonical], "{text}");
        assert_eq!(spellings(canonical), [canonical]);
    }
}

#[test]
fn ada_paths() {
    assert_canonical(&[
        ("Main.Buffer.Count /= 1_000", "Main.Buffer.Count != 1000"),
        ("Forks(2).Taken", "Forks[2].Taken"),
        ("Grid (I, J + 1) = True", "Grid[I][J + 1] == True"),
        ("done(Workers(N mod 2))", "done(Workers[N mod 2])"),
        ("at(Main.T0, Critical)", "at(Main.T0, Critical)"),
        ("Größe > 0", "Größe > 0"),
    ]);
}

#[test]
fn erlang_paths() {
    assert_canonical(&[
        ("server#2.State =< 3", "server#2.State <= 3"),
        ("at(worker#1, m:loop/2)", "at(worker#1, m:loop/2)"),
        ("m:f/2 > 0", "m:f / 2 > 0"),
        ("done('my server')", "done('my server')"),
        ("done('node@host')", "done(node@host)"),
        (r"S == 'it\'s'", r"S == 'it\'s'"),
    ]);
}

#[test]
fn arithmetic() {
    assert_canonical(&[
        ("a + b * c > 0", "a + (b * c) > 0"),
        ("a - b - c >= -1", "(a - b) - c >= -1"),
        ("(a + b) % 2 < -(c / d)", "(a + b) % 2 < -(c / d)"),
        ("1 == ((a))", "1 == a"),
    ]);
}

#[test]
fn names_that_look_like_operators() {
    assert_canonical(&[
        ("Flag", "Flag"),
        ("Go", "Go"),
        ("X1", "X1"),
        ("GF", "GF"),
        ("Fd > 0", "Fd > 0"),
        ("done(Fd)", "done(Fd)"),
        ("G.X.F", "G.X.F"),
        ("F(2).Taken", "F[2].Taken"),
        ("X(I + 1) > 0", "X[I + 1] > 0"),
        ("X (1) > 0", "X[1] > 0"),
        ("X[1] > 0", "X[1] > 0"),
        ("Node.next == 0", "Node.next == 0"),
        ("next > 0", "next > 0"),
    ]);
}

#[test]
fn equal_atoms_are_one_and_keep_their_first_position() {
    let text = "b U (A(1) = 2 && b && A[1]==2 && c)";
    assert_eq!(spellings(text), ["b", "A[1] == 2", "c"]);
    let Atom::Compare(left, ..) = &atoms(text)[1] else {
        panic!("not a comparison");
    };
    assert_eq!(&text[left.span.clone()], "A(1)");
}

#[test]
fn only_predicates_are_calls() {
    assert!(matches!(&atoms("done(T)")[0], Atom::Call { args, .. } if args.len() == 1));
    assert!(matches!(&atoms("deadlock()")[0], Atom::Call { args, .. } if args.is_empty()));
    assert!(matches!(atoms("ready(T)")[0], Atom::Truth(_)));
    assert!(matches!(atoms("done(1) > 0")[0], Atom::Compare(..)));
}

#[test]
fn segments_point_into_the_text() {
    let text = "<> done('é t'#2.Q(i + 1):f/3)";
    let Atom::Call { name, args } = &atoms(text)[0] else {
        panic!("not a call");
    };
    assert_eq!(&text[name.span.clone()], "done");
    let TermKind::Path(segments) = &args[0].kind else {
        panic!("not a path");
    };
    let spans = segments.iter().map(|segment| &text[segment.span.clone()]);
    assert_eq!(
        Vec::from_iter(spans),
        ["'é t'", "2", "Q", "i + 1", "f", "3"]
    );
    assert!(matches!(&segments[0].kind, SegmentKind::Name(name) if name == "é t"));
    assert!(matches!(segments[1].kind, SegmentKind::Instance(2)));
    assert!(matches!(segments[5].kind, SegmentKind::Arity(3)));
}
