//! Programs in Elixir that compare what they compute with what they should.

use std::fs;

use super::manual::root;
use super::project::Project;

/// The `main/0` of each gives the comparisons that fail.
pub const COMPARISONS: [&str; 6] = [
    "Language",
    "Macros",
    "Collections",
    "Processes",
    "Processes.Tasks",
    "Processes.Supervisors",
];

pub fn comparisons() -> Project {
    let project = Project::new(&[]);
    for entry in fs::read_dir(root().join("tests/fixtures/elixir")).unwrap() {
        let entry = entry.unwrap();
        project.write(entry.file_name(), fs::read(entry.path()).unwrap());
    }
    project
}
