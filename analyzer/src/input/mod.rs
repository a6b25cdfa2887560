//! What a run is given: its settings, and the files that its paths stand for.

pub(crate) mod ada_sources;
pub(crate) mod claim;
pub(crate) mod claim_error;
pub(crate) mod comments;
mod configuration;
pub(crate) mod dependencies;
pub mod discovery;
pub(crate) mod elixir_sources;
pub(crate) mod error;
pub mod languages;
pub(crate) mod memory_model;
pub(crate) mod settings;
