//! What the languages of the Erlang VM share: one tree, its lowering, the linker, and the models
//! of their libraries. Knows no grammar, no build tool, no graph and no search.
//!
//! A frontend turns each module into an [`Outline`], and a [`Library`] links any choice of the
//! [`Lowered`] files.

mod applications;
mod declarations;
mod foreign;
pub mod library;
mod link;
mod lower;
mod lowered;
mod options;
mod outline;
mod paths;
mod policies;
mod profile;
pub mod tree;

pub use applications::Resource;
pub use declarations::quoted;
pub use link::{ErlangSyntax, Library, Part};
pub use lower::Call;
pub use lowered::Lowered;
pub use options::{Declaration, Options};
pub use outline::{Definition, Include, Outline};
pub use paths::normalize;
pub use profile::Profile;
