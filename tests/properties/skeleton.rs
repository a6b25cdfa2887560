//! The skeleton leaves code out, but no hang.

use std::collections::BTreeSet;

use deadlock_checker::{Call, Checker, Interleaving, Limits, Outcome, Queues, Scenario};
use deadlock_erlang::Options;
use deadlock_model::{Program, Site, Skeleton, UNKNOWN_LENGTH};
use proptest::prelude::*;
use regex::{Captures, Regex};

use crate::support::random::{for_all, mix, one_of, require, sometimes};
use crate::support::systems::{self, Length, MAX_STATES, System, Systems};

/// Code that only computes, and code whose data decides whether a process goes on.
const STATEMENTS: [&str; 8] = [
    "_ = lists:seq(1, 20)",
    "case data:sum(3) of 6 -> data:sum(1); _ -> ok end",
    "catch data:checked(data:sum(0))",
    "data:checked(data:sum(2))",
    "data:stall_if(data:sum(2) =:= 4)",
    "data:stall_if(element(2, {data:sum(5), data:sum(1)}) =:= 2)",
    "try data:checked(data:sum(1)) catch throw:_ -> data:stall_if(true) end",
    "lists:foreach(fun(Item) -> data:stall_if(Item > 2) end, [1, data:sum(1)])",
];

/// The same kinds, where the data makes the process hang or crash.
const FAULTS: [&str; 4] = [
    "data:stall_if(data:sum(2) =:= 3)",
    "data:checked(data:sum(0))",
    "try data:checked(data:sum(0)) catch throw:_ -> data:stall_if(true) end",
    "lists:foreach(fun(Item) -> data:stall_if(Item > 2) end, [1, data:sum(2)])",
];

const DATA: &str = "-module(data).
-export([sum/1, checked/1, stall_if/1]).
sum(Count) -> lists:sum(lists:seq(1, Count)).
checked(0) -> throw(empty);
checked(Value) -> Value.
stall_if(true) -> receive never -> ok end;
stall_if(false) -> ok.
";

/// Puts such statements at the start of some functions.
fn with_data(systems: Systems) -> Systems {
    let head = Regex::new(r"(?m)^[a-z]\w*\(.*?\) ->").unwrap();
    let statement = mix(15, one_of(&STATEMENTS), [(1, one_of(&FAULTS))]);
    let statements = prop::collection::vec(sometimes(50, statement), 40);
    let insert = move |(mut system, statements): (System, Vec<Option<String>>)| {
        let mut statements = statements.iter().cycle();
        for (_, text) in &mut system.files {
            let extended = head.replace_all(text, |head: &Captures| match statements.next() {
                Some(Some(statement)) => format!("{} {statement},", &head[0]),
                _ => head[0].to_owned(),
            });
            *text = extended.into_owned();
        }
        system.files.push(("data.erl".into(), DATA.into()));
        system
    };
    (systems, statements).prop_map(insert).boxed()
}

/// As `check` runs `main:main/0`.
fn scenario(program: &Program, is_on_skeleton: bool) -> Scenario {
    let main = program.modules.iter().find(|module| module.name == "main");
    Scenario {
        boot: vec![Call {
            function: main.unwrap().exports[&("main".into(), 0)],
            args: Vec::new(),
            unknowns: 0,
            is_public: true,
        }],
        operations: Vec::new(),
        rescues: Some(Vec::new()),
        crashes: true,
        finds_all: true,
        skips_hangs: false,
        is_timed: false,
        interleaving: Interleaving::Reduced,
        limits: Limits {
            states: MAX_STATES as usize,
            bytes: usize::MAX,
            patience: MAX_STATES as usize,
            fuel: 1_000_000,
            work: u64::MAX,
            width: 64,
            unknown_length: UNKNOWN_LENGTH,
            is_exact: false,
            children: 100,
            instances: 2,
            mailbox: 100,
            polls: u16::MAX,
            clients: 1,
            calls: 4,
            view_switches: None,
            context_switches: None,
        },
        internal_tags: Default::default(),
        slice: None,
        is_on_skeleton,
        tasking: None,
        queues: Queues::Fifo,
        is_exhaustive: true,
        uses_ample_sets: true,
        watch: None,
    }
}

/// The places of the waits of each defect.
fn hangs(outcome: &Outcome) -> BTreeSet<BTreeSet<Site>> {
    let defects = outcome.defects.iter().map(|defect| {
        let waits = defect.actors.iter().flat_map(|actor| &actor.wait);
        let own = waits.filter(|waiting| !waiting.behind);
        own.filter_map(|waiting| waiting.chain.last().copied())
            .collect()
    });
    defects.collect()
}

fn keeps_hangs(systems: Systems) {
    let wanted = [("hang", 20), ("less work", 40)];
    for_all(60, &wanted, with_data(systems), |system, kinds| {
        let project = system.project();
        let files = Vec::from_iter(system.files.iter().map(|file| project.path().join(&file.0)));
        let options = Options {
            is_whole_program: true,
            ..Options::default()
        };
        let program = deadlock_erlang::load(&files, &options, &|| ());
        let skeleton = Skeleton::of(&program);
        let checker = Checker::new(&program).with_skeleton(Some(&skeleton));
        let [full, reduced] = [false, true].map(|flag| checker.run(&scenario(&program, flag)));
        kinds.note("hang", !full.defects.is_empty());
        kinds.note("less work", reduced.work < full.work);
        let is_cut = full.bound.is_some() && reduced.bound.is_some();
        require(is_cut || hangs(&full).is_subset(&hangs(&reduced)), || {
            format!("the skeleton lacks {:?}", &hangs(&full) - &hangs(&reduced))
        })
    });
}

#[test]
fn in_servers() {
    keeps_hangs(systems::servers());
}

#[test]
fn in_supervision_trees() {
    keeps_hangs(systems::tree());
}

#[test]
fn in_plain_erlang() {
    keeps_hangs(systems::erlang(Length::Any));
}
