//! `check --timed`.

use crate::support::project::Project;

fn verdict(project: &Project, options: &[&str]) -> String {
    let report = project.run(&[&["check", ".", "--format", "json"], options].concat());
    report.json()["verdict"].as_str().unwrap().to_owned()
}

fn ada(declarations: &str, statements: &str) -> Project {
    let context = "with Ada.Real_Time, Ada.Text_IO; use Ada.Real_Time;";
    let source = format!("{context} procedure Main is {declarations} begin {statements} end;");
    Project::new(&[("main.adb", &source)])
}

fn erlang(body: &str) -> Project {
    let source = format!("-module(main).\n-export([main/0]).\nmain() -> {body}.\n");
    Project::new(&[("main.erl", &source)])
}

fn results(project: &Project, options: &[&str]) -> String {
    let report = project.run(&[&["check", ".", "--format", "json"], options].concat());
    report.json()["results"].to_string()
}

/// The server hangs if its only caller gives up before it has slept.
fn server(sleep: &str, limit: &str) -> Project {
    let task = format!("task T is entry E; end; task body T is begin {sleep} accept E; end;");
    ada(&task, &format!("select T.E; or delay {limit}; end select;"))
}

#[test]
fn delays_and_timeouts_expire_in_their_order() {
    assert_eq!(verdict(&server("delay 1.0;", "2.0"), &[]), "hang");
    for (sleep, expected) in [
        ("delay 1.0;", "safe"),
        ("delay 2.0;", "hang"),
        ("delay 0.9; delay 0.9;", "safe"),
        ("for I in 1 .. 3 loop delay 0.9; end loop;", "hang"),
        ("delay until Clock + Milliseconds (1500);", "safe"),
        ("delay until Clock + Seconds (3);", "hang"),
    ] {
        assert_eq!(
            verdict(&server(sleep, "2.0"), &["--timed"]),
            expected,
            "{sleep}"
        );
    }
}

#[test]
fn a_task_that_has_been_waiting_takes_a_conditional_call() {
    let task = "task T is entry E; end; task body T is begin accept E; end;";
    for (sleep, expected) in [("delay 0.1;", "safe"), ("", "hang")] {
        let project = ada(task, &format!("{sleep} select T.E; else null; end select;"));
        assert_eq!(verdict(&project, &["--timed"]), expected);
    }
}

#[test]
fn a_release_time_does_not_drift() {
    let sleep = |turns| {
        format!(
            "declare Next : Time := Clock; begin for I in 1 .. {turns} loop \
            delay 0.4; Next := Next + Milliseconds (600); delay until Next; end loop; end;"
        )
    };
    assert_eq!(verdict(&server(&sleep(3), "2.0"), &["--timed"]), "safe");
    assert_eq!(verdict(&server(&sleep(4), "2.0"), &["--timed"]), "hang");
}

#[test]
fn periodic_tasks_reach_a_fixed_point() {
    let tasks = "task A; task B; task body A is begin loop delay 0.3; end loop; end; \
        task body B is Next : Time := Clock; begin loop Next := Next + Milliseconds (700); delay until Next; end loop; end;";
    assert_eq!(verdict(&ada(tasks, "null;"), &["--timed"]), "safe");
}

#[test]
fn a_delay_of_unknown_length_is_never_safe_beside_another() {
    let sleep = "declare D : Duration; pragma Import (C, D); begin delay D; end;";
    let task = format!("task T; task body T is begin {sleep} end;");
    assert_eq!(
        verdict(&ada(&task, "delay 1.0;"), &["--timed"]),
        "incomplete"
    );
}

#[test]
fn a_trigger_and_a_deadline_expire_at_their_time() {
    let task = "task T is entry E; end; task body T is begin accept E; end;";
    for (limit, expected) in [("2.0", "safe"), ("0.5", "hang")] {
        let code = format!("select delay {limit}; then abort delay 1.0; T.E; end select;");
        assert_eq!(verdict(&ada(task, &code), &["--timed"]), expected);
        let project = server("delay 1.0;", &format!("{limit}; raise Program_Error"));
        assert_eq!(verdict(&project, &["--timed"]), expected);
    }
}

#[test]
fn erlang_sleeps_timeouts_and_timers_expire_in_their_order() {
    let race = |sender| {
        erlang(&format!(
            "Me = self(), {sender}, receive go -> early after 200 -> late end"
        ))
    };
    for (sender, expected) in [
        (
            "spawn(fun() -> timer:sleep(100), Me ! go end)",
            r#"["early"]"#,
        ),
        (
            "spawn(fun() -> timer:sleep(150), timer:sleep(150), Me ! go end)",
            r#"["late"]"#,
        ),
        ("erlang:send_after(100, Me, go)", r#"["early"]"#),
        ("erlang:send_after(200, Me, go)", r#"["early","late"]"#),
        ("erlang:send_after(300, Me, go)", r#"["late"]"#),
    ] {
        assert_eq!(results(&race(sender), &["--timed"]), expected, "{sender}");
        assert_eq!(results(&race(sender), &[]), r#"["early","late"]"#);
    }
}

#[test]
fn a_claim_can_name_the_clock() {
    let project = erlang(
        "Me = self(), spawn(fun() -> timer:sleep(3000), Me ! reply end), receive reply -> ok end",
    );
    for (limit, expected) in [(5000, "safe"), (3000, "safe"), (2999, "violated")] {
        let formula = format!("<> (received(main, reply) && clock <= {limit})");
        assert_eq!(verdict(&project, &["--timed", "--ltl", &formula]), expected);
    }
    let untimed = project.run(&["check", ".", "--ltl", "<> clock > 5"]);
    untimed.assert_refused("the clock needs --timed");
}

#[test]
fn a_run_in_which_time_stands_still_is_no_hang() {
    let busy = "spawn(fun L() -> self() ! a, receive a -> L() end end)";
    let project = erlang(&format!("{busy}, receive never -> ok after 10 -> ok end"));
    assert_eq!(verdict(&project, &["--timed"]), "incomplete");
}

#[test]
fn c_has_no_time() {
    let project = Project::new(&[("main.c", "int main(void) { return 0; }")]);
    (project.run(&["check", "main.c", "--timed"])).assert_refused("for Erlang and Ada only");
}

#[test]
fn without_time_what_the_model_cannot_follow_is_not_safe() {
    let deadline = server("delay 0.5;", "0.05; raise Program_Error");
    let input = ada("", "Ada.Text_IO.Put_Line (Ada.Text_IO.Get_Line);");
    let master = ada(
        "",
        "select delay 0.1; then abort declare task T is entry E; end; \
        task body T is begin accept E; end; begin null; end; end select;",
    );
    for project in [deadline, input, master] {
        assert_eq!(verdict(&project, &[]), "incomplete");
    }
}
