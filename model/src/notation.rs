//! How the languages of the Erlang VM write names.

use crate::{FunctionId, Program};

const ELIXIR_PREFIX: &str = "Elixir.";

/// The language in which values are written for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Erlang,
    Elixir,
}

impl Notation {
    /// Elixir's, if any of these functions is written in it.
    pub fn of(program: &Program, functions: impl IntoIterator<Item = FunctionId>) -> Self {
        let module = |id| program.module(program.function(id).module).name;
        match functions
            .into_iter()
            .any(|function| is_elixir_module(&module(function)))
        {
            true => Self::Elixir,
            false => Self::Erlang,
        }
    }
}

pub fn is_elixir_module(name: &str) -> bool {
    name.starts_with(ELIXIR_PREFIX)
}

/// The name of a module or a process, without the prefix that Elixir hides.
pub fn plain_name(name: &str) -> &str {
    name.strip_prefix(ELIXIR_PREFIX).unwrap_or(name)
}

/// The atom that an alias such as `Shop.Cart` stands for.
pub fn elixir_module(alias: &str) -> String {
    format!("{ELIXIR_PREFIX}{alias}")
}

/// As the language of the module writes it.
pub fn function_name(module: &str, name: &str) -> String {
    match module.strip_prefix(ELIXIR_PREFIX) {
        Some(alias) => format!("{alias}.{name}"),
        None => format!("{module}:{name}"),
    }
}
