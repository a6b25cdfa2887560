use super::*;
use crate::support::project::assert_contains;

#[test]
fn shows_a_cycle_at_each_wait_without_an_open_file() {
    let project = shop();
    let editor = start(&project);
    assert_eq!(editor.shown(), CYCLE);
    let diagnostic = &editor.diagnostics["billing.erl"][0];
    assert_eq!(diagnostic["severity"], 2);
    assert_contains(
        &diagnostic["message"].to_string(),
        "billing waits for orders",
    );
    let other = &editor.diagnostics["orders.erl"][0];
    let location = json!({"uri": editor.document("orders.erl")["uri"], "range": other["range"]});
    let related = diagnostic["relatedInformation"].as_array().unwrap();
    assert_eq!((related.len(), &related[0]["location"]), (1, &location));
}

#[test]
fn an_unsaved_fix_clears_every_file_until_it_is_discarded() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    editor.replace("billing.erl", &fixed_billing());
    assert_eq!(editor.settle(), NOTHING);
    editor.close("billing.erl");
    assert_eq!(editor.settle(), CYCLE);
    editor.open("orders.erl", ORDERS);
    editor.close("orders.erl");
    assert_eq!(editor.settle(), CYCLE);
}

#[test]
fn an_edit_removes_and_adds_a_cycle_and_leaves_other_findings() {
    let project = shop();
    project.write("main.adb", MAIN);
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    let version = editor.replace("billing.erl", &fixed_billing());
    editor.wait_for_version(version);
    assert_eq!(editor.shown(), ADA_CYCLE);
    let version = editor.replace("billing.erl", BILLING);
    editor.wait_for_version(version);
    assert_eq!(editor.shown(), [ADA_CYCLE, CYCLE].concat());
}

#[test]
fn a_harmless_edit_never_hides_the_cycle() {
    let project = shop();
    let mut editor = start(&project);
    for (file, text) in [("billing.erl", BILLING), ("orders.erl", ORDERS)] {
        editor.open(file, text);
        editor.replace(file, &format!("{text}% The end.\n"));
        assert_eq!(editor.settle(), CYCLE);
    }
    for published in &editor.history {
        assert_eq!(published["diagnostics"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn each_result_belongs_to_the_version_that_it_names() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    let mut expected = Vec::new();
    for round in 0..40 {
        let text = [BILLING.to_owned(), fixed_billing()][round % 2].clone();
        let version = editor.replace("billing.erl", &("\n".repeat(round) + &text));
        expected.push((version, (round % 2 == 0).then_some(12 + round)));
        if round % 7 == 0 {
            editor.wait_for_version(version);
        }
    }
    assert_eq!(editor.settle(), NOTHING);
    for (version, line) in expected {
        for published in editor
            .history
            .iter()
            .filter(|value| value["version"] == version)
        {
            let shown = &published["diagnostics"][0]["range"]["start"]["line"];
            assert_eq!(*shown, json!(line), "in version {version}");
        }
    }
}

#[test]
fn half_typed_code_keeps_its_findings_and_moves_them() {
    let broken = BILLING.replace("    Due =", "    case foo(\n    Due =");
    let moved = ["timeout-deadlock billing.erl:14", CYCLE[1]];
    let project = shop();

    let mut editor = start(&project);
    editor.open("billing.erl", BILLING);
    let version = editor.replace("billing.erl", &broken);
    editor.wait_for_version(version);
    assert_eq!(editor.shown(), moved);

    let mut editor = start(&project);
    editor.open("billing.erl", &broken);
    assert_eq!(editor.settle(), moved);
    editor.replace("billing.erl", &format!("{broken}\n"));
    assert_eq!(editor.settle(), moved);
    editor.replace("billing.erl", &fixed_billing());
    assert_eq!(editor.settle(), NOTHING);
}

#[test]
fn a_fix_at_the_other_wait_counts_beside_half_typed_code() {
    let project = shop();
    let mut editor = start(&project);
    editor.open("orders.erl", &format!("{ORDERS}half("));
    assert_eq!(editor.settle(), CYCLE);
    editor.open("billing.erl", &fixed_billing());
    assert_eq!(editor.settle(), NOTHING);
}

#[test]
fn an_old_syntax_error_does_not_hold_a_fixed_finding() {
    let project = shop();
    project.write("billing.erl", format!("{BILLING}odd( -> ."));
    let mut editor = start(&project);
    assert_eq!(editor.shown(), CYCLE);
    editor.open("billing.erl", &format!("{}odd( -> .", fixed_billing()));
    assert_eq!(editor.settle(), NOTHING);
}

#[test]
fn an_unsaved_header_counts() {
    let project = shop();
    let billing = BILLING.replace("orders:discount()", "?DISCOUNT");
    let billing = billing.replace(
        "-behaviour(gen_server).",
        "-behaviour(gen_server). -include(\"a.hrl\").",
    );
    project.write("billing.erl", billing);
    project.write("a.hrl", "-define(DISCOUNT, 1).\n");
    let mut editor = start(&project);
    assert_eq!(editor.shown(), NOTHING);
    editor.open("a.hrl", "-define(DISCOUNT, orders:discount()).\n");
    assert_eq!(editor.settle(), CYCLE);
}

#[test]
fn follows_ada_through_half_typed_code_to_a_fix() {
    let project = Project::new(&[("main.adb", MAIN)]);
    let mut editor = start(&project);
    assert_eq!(editor.shown(), ADA_CYCLE);
    editor.open("main.adb", MAIN);
    let typed = json!([{"range": range(18, 0, 0), "text": "   procedure (\n"}]);
    editor.change("main.adb", typed);
    assert_eq!(editor.settle(), [ADA_CYCLE[0], "deadlock main.adb:23"]);
    let fixed = (MAIN.replace("      Local.Hello (3);\n", "")).replace(
        "   end Remote;\nbegin",
        "      Local.Hello (3);\n   end Remote;\nbegin",
    );
    editor.replace("main.adb", &fixed);
    assert_eq!(editor.settle(), NOTHING);
}
