//! Drives the evaluator as a search does: each question is answered both ways.

use std::collections::BTreeSet;

use deadlock_model::{
    Clause, Eval, Evaluator, Expr, Facts, Heap, ModuleId, Origin, Stop, Supply, Term,
    UNKNOWN_LENGTH, Value,
};

use crate::code::program;

/// What each run gives, in Erlang's notation, sorted. Two variables hold an unknown each.
fn runs(work: impl Fn(&mut Evaluator, &mut [Value]) -> Eval<Value>) -> Vec<String> {
    let mut program = program(Vec::new());
    program.foreign.is_closed = true;
    let (mut heap, mut supply) = (Heap::default(), Supply { owner: 0, next: 0 });
    let inputs = [(); 2].map(|()| supply.unknown(&mut heap, Origin::Plain));
    let (mut open, mut results) = (vec![Facts::default()], BTreeSet::new());
    while let Some(facts) = open.pop() {
        let mut evaluator = Evaluator {
            program: &program,
            heap: &mut heap,
            facts: &facts,
            supply,
            module: ModuleId(0),
            consulted: None,
            imprecision: None,
        };
        match work(&mut evaluator, &mut inputs.clone()) {
            Ok(value) => _ = results.insert(shown(&mut evaluator, value)),
            Err(Stop::Fault) => _ = results.insert("fault".to_owned()),
            Err(Stop::Ask(question)) => open.extend([true, false].iter().filter_map(|answer| {
                let mut more = facts.clone();
                (more.assume(&mut heap, question, *answer, UNKNOWN_LENGTH)).ok()?;
                assert_ne!(more, facts, "{question:?} would be asked for ever");
                Some(more)
            })),
        }
    }
    Vec::from_iter(results)
}

fn shown(evaluator: &mut Evaluator, value: Value) -> String {
    let value = evaluator.resolve(value);
    let term = evaluator.heap.term(value).clone();
    let mut all =
        |parts: &[Value]| Vec::from_iter(parts.iter().map(|part| shown(evaluator, *part)));
    match term {
        Term::Atom(name) => name.to_string(),
        Term::Int(number) => number.to_string(),
        Term::Float(bits) => format!("{:?}", f64::from_bits(bits)),
        Term::Nil => "[]".into(),
        Term::Cons(head, tail) => {
            let [head, tail] = all(&[head, tail]).try_into().unwrap();
            match tail.strip_prefix('[') {
                Some("]") => format!("[{head}]"),
                Some(rest) => format!("[{head}, {rest}"),
                None => format!("[{head} | {tail}]"),
            }
        }
        Term::Tuple(parts) => format!("{{{}}}", all(&parts).join(", ")),
        Term::Map(parts, None) => {
            let pairs = Vec::from_iter(all(&parts).chunks(2).map(|items| items.join(" => ")));
            format!("#{{{}}}", pairs.join(", "))
        }
        Term::Bytes(bytes) => format!("{bytes:?}").replace('[', "<<").replace(']', ">>"),
        Term::Unknown(_) => "unknown".into(),
        other => panic!("no test expects {other:?}"),
    }
}

pub fn values(expr: &Expr) -> Vec<String> {
    runs(|evaluator, vars| evaluator.eval(expr, vars))
}

#[track_caller]
pub fn gives(expr: Expr, expected: &str) {
    assert_eq!(values(&expr), [expected], "{expr:?}");
}

/// `case subject of clauses end`, where a clause's target is the index of its body.
pub fn case(subject: &Expr, clauses: &[Clause], bodies: &[Expr]) -> Vec<String> {
    runs(|evaluator, vars| {
        let subject = evaluator.eval(subject, vars)?;
        match evaluator.select(clauses, &[subject], vars)? {
            Some(clause) => evaluator.eval(&bodies[clause.target as usize], vars),
            None => Ok(evaluator.heap.atom("case_clause")),
        }
    })
}

/// What each run of a step gives that needs the evaluator itself.
pub fn results(work: impl Fn(&mut Evaluator) -> Eval<Value>) -> Vec<String> {
    runs(|evaluator, _| work(evaluator))
}
