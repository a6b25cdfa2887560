//! Litmus tests, and herd7's format.

use serde_json::json;

use crate::support::project::{Project, Run, assert_contains};

const MESSAGE: &str = "P0(atomic_int *data, atomic_int *flag) {
  atomic_store_explicit(data, 7, memory_order_release);
  atomic_store_explicit(flag, 1, memory_order_release);
}
P1(atomic_int *data, atomic_int *flag) {
  int r0 = atomic_load_explicit(flag, memory_order_acquire);
  int r1 = atomic_load_explicit(data, memory_order_acquire);
}";

const CROSSED_WRITES: &str = "P0(atomic_int *x, atomic_int *y) {
  atomic_store_explicit(x, 1, memory_order_release);
  atomic_store_explicit(y, 2, memory_order_release);
}
P1(atomic_int *x, atomic_int *y) {
  atomic_store_explicit(y, 1, memory_order_release);
  atomic_store_explicit(x, 2, memory_order_release);
}";

fn run(initial: &str, threads: &str, condition: &str, options: &[&str]) -> Run {
    let source = format!("C sample\n{{{initial}}}\n{threads}\n{condition}\n");
    let project = Project::new(&[("sample.litmus", &source)]);
    project.run(&[&["check", "sample.litmus"], options].concat())
}

#[test]
fn the_text_is_herds() {
    let run = run("data = 3;", MESSAGE, r"exists (1:r0=1 /\ 1:r1=3)", &[]);
    let (text, time) = run.stdout.split_once("Time sample ").unwrap();
    let expected = r"Test sample Allowed
States 3
1:r0=0; 1:r1=3;
1:r0=0; 1:r1=7;
1:r0=1; 1:r1=7;
No
Witnesses
Positive: 0 Negative: 3
Condition exists (1:r0=1 /\ 1:r1=3)
Observation sample Never 0 3
";
    assert_eq!((run.status, text), (0, expected));
    assert!(time.trim().parse::<f64>().is_ok(), "{time}");
}

#[test]
fn the_observation_is_about_the_formula_inside_the_quantifier() {
    for (condition, lines) in [
        (
            r"~exists (1:r0=1 /\ 1:r1=0)",
            ["Forbidden", "Ok", "Never 0 3"],
        ),
        (
            r"forall (1:r0=0 \/ 1:r1=7)",
            ["Required", "Ok", "Always 3 0"],
        ),
        ("forall (1:r1=7)", ["Required", "No", "Sometimes 2 1"]),
    ] {
        let run = run("", MESSAGE, condition, &[]);
        assert_eq!(run.status, 0);
        assert_contains(&run.stdout, &format!("Test sample {}\n", lines[0]));
        assert_contains(&run.stdout, &format!("\n{}\n", lines[1]));
        assert_contains(&run.stdout, &format!("Observation sample {}\n", lines[2]));
    }
}

#[test]
fn the_final_value_is_the_last_in_modification_order() {
    let under = |model| {
        let options = ["--format=json", "--memory-model", model];
        let report = run("", CROSSED_WRITES, r"exists (x=1 /\ y=1)", &options).json();
        json!([report["observation"], report["results"]])
    };
    let states = [
        "[x]=1; [y]=1;",
        "[x]=1; [y]=2;",
        "[x]=2; [y]=1;",
        "[x]=2; [y]=2;",
    ];
    assert_eq!(under("ra"), json!(["Sometimes", states]));
    assert_eq!(under("sc"), json!(["Never", states[1..]]));
}

#[test]
fn a_test_that_a_bound_has_cut_short_is_incomplete() {
    let run = run("", MESSAGE, "exists (1:r0=1)", &["--view-bound=0"]);
    assert_eq!(run.status, 3);
    assert_contains(&run.stdout, "--view-bound");
}

#[test]
fn a_damaged_test_is_refused_with_its_line() {
    let run = run("", MESSAGE, "exists (1:r0=)", &[]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "sample.litmus:11");
}
