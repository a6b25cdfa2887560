//! Runs the binary as a user would, on projects in scratch folders.

pub mod corpus;
pub mod editor;
pub mod elixir;
pub mod manual;
pub mod markup;
pub mod project;
pub mod random;
pub mod sarif;
pub mod systems;

/// The values of a scan's `--format`.
pub const SCAN_FORMATS: [&str; 6] = ["text", "sarif", "json", "github", "gitlab", "html"];
