//! The corpus as one project, in all its languages. It needs no outside program, but takes long.

use crate::support::corpus::root;
use crate::support::project::{Project, assert_contains};

#[test]
fn it_is_reported_in_each_format_and_accepted_by_its_baseline() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink(root(), project.path().join("corpus")).unwrap();
    for format in crate::support::SCAN_FORMATS {
        let run = project.run(&["--format", format, "--list-dismissed", "--list-gaps"]);
        assert_eq!(run.status, 1, "{format}: {}", run.stderr);
        assert_contains(&run.stdout, "can wait for each other");
    }
    for option in ["--write-baseline", "--baseline"] {
        let run = project.run(&[option, "known.json"]);
        assert_eq!(run.status, 0, "{option}: {}", run.stderr);
    }
}
