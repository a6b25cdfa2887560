//! Shared variables under Release-Acquire.

use super::{GATE, project_with};
use crate::support::project::{Project, assert_contains};

const WEAK: [&str; 3] = ["--memory-model", "ra", "."];

/// The worker announces its sleep and then looks for work. The submitter does the reverse.
fn wake_up_protocol(barrier: &str) -> Project {
    let source = format!(
        "procedure Main is
   Work, Sleeping, Wakeup : Boolean := False with Atomic;
   {GATE}
   task Worker;
   task Submitter;
   task body Worker is
   begin
      Sleeping := True; {barrier}
      if not Work then
         while not Wakeup loop null; end loop;
      end if;
   end Worker;
   task body Submitter is
   begin
      Work := True; {barrier}
      if Sleeping then Wakeup := True; end if;
   end Submitter;
begin
   null;
end Main;
"
    );
    Project::new(&[("main.adb", &source)])
}

fn weak_verdict(project: &Project) -> serde_json::Value {
    let run = project.run(&[&["check", "--format=json"], &WEAK[..]].concat());
    run.json()["verdict"].clone()
}

#[test]
fn a_wake_up_is_lost_only_under_release_acquire() {
    let project = wake_up_protocol("");
    assert_eq!(project.findings(&["."]), [""; 0]);
    assert_eq!(project.findings(&WEAK), ["starvation main.adb:10"]);
    let run = project.run(&WEAK);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "This needs weak memory");
    assert_eq!(weak_verdict(&project), "hang");
}

#[test]
fn a_protected_action_on_both_sides_repairs_it() {
    let project = wake_up_protocol("Gate.Open;");
    assert_eq!(project.findings(&WEAK), [""; 0]);
    assert_eq!(weak_verdict(&project), "safe");
}

#[test]
fn tasks_that_meet_see_each_others_writes() {
    for (declaration, body, statements) in [
        ("task T is entry E; end;", "Done := True; accept E;", "T.E;"),
        (
            "task T is entry E; end;",
            "accept E do Done := True; end;",
            "T.E;",
        ),
        ("task T;", "Done := True; Gate.Open;", "Gate.Wait;"),
    ] {
        let declarations = format!(
            "Done : Boolean := False with Atomic; {GATE} {declaration} task body T is begin {body} end;"
        );
        let statements = format!(
            "{statements} if not Done then loop delay 1.0; exit when not Done; end loop; end if;"
        );
        let project = project_with("", &declarations, &statements);
        assert_eq!(weak_verdict(&project), "safe", "{body}");
    }
}
