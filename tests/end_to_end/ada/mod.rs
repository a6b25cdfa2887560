//! Ada, beyond what the corpus shows.

mod components;
mod damaged;
mod finalization;
mod gaps;
mod lapses;
mod locks;
mod memory_models;
mod projects;
mod semantics;
mod timing;
mod visibility;

use crate::support::project::Project;

/// A main subprogram whose declarations are on line 2, and whose statements on line 4.
fn main_with(declarations: &str, statements: &str) -> String {
    format!("procedure Main is\n{declarations}\nbegin\n{statements}\nend Main;\n")
}

fn project_with(context: &str, declarations: &str, statements: &str) -> Project {
    let source = format!("{context} {}", main_with(declarations, statements));
    Project::new(&[("main.adb", &source)])
}

/// A protected object whose entry `Wait` stays closed until `Open` is called.
const GATE: &str = "protected Gate is entry Wait; procedure Open; private Is_Open : Boolean := False; end; \
    protected body Gate is entry Wait when Is_Open is begin null; end; \
    procedure Open is begin Is_Open := True; end; end;";

fn verdict(project: &Project) -> String {
    let report = project.run(&["check", ".", "--format", "json"]).json();
    report["verdict"].as_str().unwrap().to_owned()
}

/// The program hangs if the condition holds, and so must not if it is negated.
#[track_caller]
fn assert_holds(context: &str, declarations: &str, condition: &str) {
    for (negation, expected) in [("", "hang"), ("not", "safe")] {
        let statements = format!("if {negation} ({condition}) then Gate.Wait; end if;");
        let project = project_with(context, &format!("{GATE} {declarations}"), &statements);
        assert_eq!(verdict(&project), expected, "{statements}");
    }
}
