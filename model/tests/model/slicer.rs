//! The skeleton keeps what an operation, a raise or a result depends on, and nothing else.

use deadlock_model::{
    Callee, Effect, Expr, Failure, Function, FunctionId, Handler, Influence, Instr, ModuleId, Op,
    Pattern, Prim, Receive, Site, Skeleton, Span, Switch, Var,
};

use crate::code::{atom, bind, clause, int, prim, program, tuple, var};

const FIRST: FunctionId = FunctionId(0);
/// For results that nothing reads.
const UNUSED: u32 = 9;

fn function(arity: u32, code: &[Instr]) -> Function {
    Function {
        module: ModuleId(0),
        name: "f".into(),
        arity,
        captures: 0,
        vars: UNUSED + 1,
        code: code.into(),
        spans: vec![Span::default(); code.len()].into(),
        handlers: [].into(),
        traits: Default::default(),
    }
}

fn assign(result: u32, value: Expr) -> Instr {
    Instr::Assign(Var(result), value)
}

fn operation(result: u32, op: Op, args: &[Expr]) -> Instr {
    let (result, args) = (Var(result), args.into());
    Instr::Op { result, op, args }
}

fn send(message: Expr) -> Instr {
    operation(UNUSED, Op::Send, &[prim(Prim::Myself, &[]), message])
}

fn call_of(result: u32, callee: Callee, args: &[Expr]) -> Instr {
    Instr::Call {
        result: Some(Var(result)),
        callee: callee.into(),
        args: args.into(),
    }
}

fn call(result: u32, function: u32, args: &[Expr]) -> Instr {
    call_of(result, Callee::Direct(FunctionId(function)), args)
}

fn switch(
    subject: Expr,
    pattern: Pattern,
    [target, otherwise]: [u32; 2],
    failure: Failure,
) -> Instr {
    Instr::Switch(Box::new(Switch {
        subjects: [subject].into(),
        clauses: [clause(pattern, &[], target)].into(),
        otherwise,
        failure,
    }))
}

fn branch(subject: Expr, targets: [u32; 2]) -> Instr {
    switch(subject, Pattern::Equal(int(0)), targets, Failure::Continues)
}

fn done() -> Instr {
    Instr::Return(atom("ok"))
}

fn skeleton(functions: &[Function]) -> Skeleton {
    Skeleton::of(&program(functions.into()))
}

fn site(label: u32) -> Site {
    let function = FIRST;
    Site { function, label }
}

/// The labels of the first function's instructions that stay.
fn kept(functions: &[Function]) -> Vec<u32> {
    let (skeleton, labels) = (skeleton(functions), 0..functions[0].code.len() as u32);
    Vec::from_iter(labels.filter(|label| skeleton.landing(site(*label)) == *label))
}

/// The positions of the first function's parameters that matter.
fn needed(functions: &[Function]) -> Vec<usize> {
    let needs = skeleton(functions).effects(FIRST).needs;
    Vec::from_iter((0..functions[0].arity as usize).filter(|index| needs.has(*index)))
}

#[test]
fn only_data_that_reaches_an_operation_or_the_result_stays() {
    let code = [
        assign(3, tuple(&[var(0)])),
        assign(4, tuple(&[var(1)])),
        assign(5, tuple(&[var(3)])),
        assign(6, tuple(&[var(4)])),
        send(var(5)),
        assign(7, tuple(&[var(2)])),
        Instr::Return(var(7)),
    ];
    let functions = [function(3, &code)];
    assert_eq!(kept(&functions), [0, 2, 4, 5, 6]);
    assert_eq!(needed(&functions), [0, 2]);
    assert_eq!(skeleton(&functions).landing(site(3)), 4);
}

#[test]
fn a_branch_stays_with_its_condition_only_if_its_arms_differ() {
    let around = |arm| {
        let condition = assign(1, prim(Prim::Length, &[var(0)]));
        let code = [
            condition,
            branch(var(1), [2, 4]),
            arm,
            Instr::Jump(4),
            done(),
        ];
        [function(1, &code)]
    };
    let (sending, computing) = (around(send(int(1))), around(assign(2, int(1))));
    assert_eq!(
        (kept(&sending), needed(&sending)),
        (vec![0, 1, 2, 4], vec![0])
    );
    assert_eq!((kept(&computing), needed(&computing)), (vec![4], vec![]));
}

#[test]
fn a_branch_stays_if_it_chooses_a_value_that_is_sent() {
    let code = [
        branch(var(0), [1, 3]),
        assign(1, atom("a")),
        Instr::Jump(4),
        assign(1, atom("b")),
        send(var(1)),
        done(),
    ];
    assert_eq!(kept(&[function(1, &code)]), [0, 1, 3, 4, 5]);
}

#[test]
fn a_match_stays_if_its_binding_is_used_or_it_may_well_fail() {
    let stays = |failure, message| {
        let matching = switch(var(0), Pattern::Tuple([bind(1)].into()), [2, 1], failure);
        let code = [
            matching,
            Instr::Raise(atom("badmatch")),
            send(message),
            done(),
        ];
        kept(&[function(1, &code)]).contains(&0)
    };
    assert!(stays(Failure::Crashes, var(1)));
    assert!(stays(Failure::Refutable, int(1)));
    assert!(!stays(Failure::Crashes, int(1)));
}

#[test]
fn a_receive_keeps_what_its_patterns_and_guards_read() {
    let receive = Receive {
        clauses: [clause(Pattern::Equal(var(3)), &[var(1)], 2)].into(),
        timeout: None,
        repeats: false,
    };
    let code = [assign(3, var(0)), Instr::Receive(receive.into()), done()];
    let functions = [function(3, &code)];
    assert_eq!(
        (kept(&functions), needed(&functions)),
        (vec![0, 1, 2], vec![0, 1])
    );
}

#[test]
fn an_unused_result_drops_only_what_nobody_can_observe() {
    let foreign = |effect| {
        let (module, name) = ("m".into(), "f".into());
        call_of(
            UNUSED,
            Callee::Foreign {
                module,
                name,
                effect,
            },
            &[],
        )
    };
    for (instr, stays) in [
        (operation(UNUSED, Op::NewReference, &[]), false),
        (operation(UNUSED, Op::StoreGet, &[int(1), int(2)]), false),
        (foreign(Effect::Pure), false),
        (foreign(Effect::Inert), false),
        (foreign(Effect::Unknown), true),
        (
            operation(UNUSED, Op::StorePut, &[int(1), int(2), int(3)]),
            true,
        ),
        (operation(UNUSED, Op::LocalPut, &[int(1), int(2)]), true),
        (call_of(UNUSED, Callee::Value(var(0)), &[]), true),
    ] {
        let callee = function(1, &[instr.clone(), done()]);
        let caller = function(1, &[call(UNUSED, 1, &[var(0)]), done()]);
        let both = [caller, callee];
        assert_eq!(kept(&both[1..]).contains(&0), stays, "{instr:?}");
        assert_eq!(kept(&both).contains(&0), stays, "a call of {instr:?}");
    }
}

#[test]
fn a_call_stays_if_its_callee_raises_but_not_for_a_missing_clause() {
    let stays = |failure| {
        let test = switch(var(0), Pattern::Equal(int(0)), [2, 1], failure);
        let callee = function(1, &[test, Instr::Raise(atom("bad")), done()]);
        kept(&[function(1, &[call(UNUSED, 1, &[var(0)]), done()]), callee]).contains(&0)
    };
    assert!(stays(Failure::Continues));
    assert!(!stays(Failure::Crashes));
}

#[test]
fn code_under_a_handler_stays_since_its_fault_leads_elsewhere() {
    let head = || assign(UNUSED, prim(Prim::Head, &[var(0)]));
    let mut catching = function(1, &[head(), head(), done(), send(int(1)), done()]);
    catching.handlers = Box::new([Handler {
        start: 1,
        end: 2,
        exception: Var(1),
        target: 3,
    }]);
    assert_eq!(kept(&[catching]), [1, 2, 3, 4]);
}

#[test]
fn a_call_keeps_only_the_arguments_that_its_callee_needs() {
    let callee = function(2, &[send(var(1)), done()]);
    let caller = |result| {
        let (first, second) = (assign(2, var(0)), assign(3, var(1)));
        let code = [
            first,
            second,
            call(4, 1, &[var(2), var(3)]),
            Instr::Return(result),
        ];
        [function(2, &code), callee.clone()]
    };
    let (ignoring, using) = (caller(atom("ok")), caller(var(4)));
    assert_eq!(
        (kept(&ignoring), needed(&ignoring)),
        (vec![1, 2, 3], vec![1])
    );
    assert!(!skeleton(&ignoring).is_result_needed(site(2)));
    assert!(skeleton(&using).is_result_needed(site(2)));
}

/// Each round moves the first three arguments one place to the left, so each is sent in its turn.
#[test]
fn recursion_is_followed_to_a_fixed_point() {
    let rotating = function(
        4,
        &[call(UNUSED, 1, &[var(1), var(2), var(0), var(3)]), done()],
    );
    let again = call(UNUSED, 0, &[var(0), var(1), var(2), var(3)]);
    let functions = [rotating, function(4, &[send(var(0)), again, done()])];
    assert_eq!(needed(&functions), [0, 1, 2]);
    assert!(skeleton(&functions).effects(FIRST).loops);
}

#[test]
fn a_function_that_runs_a_closure_does_what_the_closure_does() {
    let applying = function(2, &[call_of(UNUSED, Callee::Value(var(1)), &[]), done()]);
    let applies = skeleton(std::slice::from_ref(&applying))
        .effects(FIRST)
        .applies;
    assert_eq!([applies.has(0), applies.has(1)], [false, true]);
    let closure = || Expr::Closure(FunctionId(2), [].into());
    for (work, influence) in [
        (assign(0, int(1)), Influence::Pure),
        (
            operation(0, Op::StoreGet, &[int(1), int(2)]),
            Influence::Stores,
        ),
        (assign(0, prim(Prim::Myself, &[])), Influence::Local),
        (
            operation(0, Op::Send, &[Expr::Unknown, int(1)]),
            Influence::Synchronizes,
        ),
        (
            operation(0, Op::Spawn, &[closure(), atom("false")]),
            Influence::Spawns,
        ),
    ] {
        let caller = function(0, &[call(UNUSED, 1, &[int(0), closure()]), done()]);
        let functions = [
            caller,
            applying.clone(),
            function(0, &[work, Instr::Return(var(0))]),
        ];
        assert_eq!(skeleton(&functions).effects(FIRST).influence, influence);
    }
}
