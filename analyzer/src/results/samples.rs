//! Results built by hand, for testing a renderer without running an analysis.

use std::sync::Arc;

use crate::{
    CheckReport, CheckVerdict, Dismissal, Dismissed, Finding, Frame, Gap, GapKind, Location,
    Participant, Rule, ScanReport, Source, Step, Totals, Wait,
};

const ORDERS: (&str, &str) = (
    "src/orders.erl",
    "handle_call(place, _From, Total) ->
    {reply, settle(), Total}.
settle() ->
    {settled, billing:charge()}.
",
);

const BILLING: (&str, &str) = (
    "src/billing.erl",
    "handle_call({charge, _}, _From, Paid) ->
    {reply, ok, Paid + orders:total()}.
",
);

/// The first place where `code` occurs in a file.
pub fn location((path, text): (&str, &str), code: &str) -> Location {
    let start = text.find(code).expect("the file holds the code");
    let (path, text) = (path.into(), text.into());
    Location {
        source: Arc::new(Source { path, text }),
        bytes: start..start + code.len(),
    }
}

/// `orders` and `billing` call each other, after a call from a client that is not reported.
pub fn call_cycle() -> Finding {
    let charge = location(ORDERS, "billing:charge()");
    let total = location(BILLING, "orders:total()");
    let step = |participant, to, action: &str, location: Option<&Location>| Step {
        participant,
        action: action.into(),
        addressee: Some(to),
        is_stuck: false,
        location: location.cloned(),
    };
    let orders_chain = [
        ("orders:handle_call/3", &location(ORDERS, "settle()")),
        ("orders:settle/0", &charge),
    ];
    let client = Participant {
        name: "client".into(),
        wait: None,
    };
    Finding {
        rule: Rule::TimeoutDeadlock,
        undecided: None,
        participants: vec![
            caller("orders", 1, &orders_chain),
            caller("billing", 0, &[("billing:handle_call/3", &total)]),
            client,
        ],
        schedule: vec![
            step(2, 0, "calls orders with place", None),
            step(0, 1, "calls billing with {charge, [card]}", Some(&charge)),
            step(1, 0, "calls orders with total", Some(&total)),
        ],
        assumptions: vec!["Both servers run on one node.".into()],
        under_sc: None,
        culprits: 2,
        test_plan: None,
    }
}

fn caller(name: &str, on: usize, chain: &[(&str, &Location)]) -> Participant {
    let frame = |&(function, location): &(&str, &Location)| Frame {
        function: function.into(),
        location: location.clone(),
    };
    let wait = chain.last().map(|&(_, location)| Wait {
        location: location.clone(),
        awaits: "a reply".into(),
        on: Some(on),
        deadline: true,
        chain: chain.iter().map(frame).collect(),
        landmark: Default::default(),
    });
    let name = name.into();
    Participant { name, wait }
}

/// A scan of two files that also dismissed a candidate, and has a gap of each given kind.
pub fn scan(findings: Vec<Finding>, gaps: &[GapKind]) -> ScanReport {
    let gap = |&kind| Gap {
        location: location(BILLING, "Paid"),
        kind,
        detail: "Something is amiss.".into(),
    };
    ScanReport {
        findings,
        dismissed: vec![Dismissed {
            location: location(ORDERS, "settle()"),
            dismissal: Dismissal::Refuted,
            reason: "The waits cannot happen together.".into(),
        }],
        gaps: gaps.iter().map(gap).collect(),
        totals: Totals {
            files: 2,
            ..Totals::default()
        },
        ..ScanReport::default()
    }
}

/// A check of `orders:main/0`, which hangs in [`call_cycle`] if it hangs.
pub fn check(verdict: CheckVerdict) -> CheckReport {
    let hangs = verdict == CheckVerdict::Hang;
    CheckReport {
        states: 12,
        findings: hangs.then(call_cycle).into_iter().collect(),
        results: vec!["ok".into()],
        ..CheckReport::new(
            "orders:main/0".into(),
            location(ORDERS, "handle_call"),
            verdict,
        )
    }
}
