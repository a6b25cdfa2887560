//! The calls of the predefined library that may raise an exception or write a text. They are gaps.

use deadlock_model::Name;

use super::Lowerer;
use crate::library::{self, Behaviour};
use crate::semantics::{Actual, Placed, Shape};

impl<'a> Lowerer<'a> {
    /// The model goes on after a call that may raise an exception in every run.
    pub(super) fn count_partial(&mut self, name: Name, at: Placed<'a>, arguments: &[Actual<'a>]) {
        let is_partial = match library::behaviour(&name) {
            Behaviour::Pure => !arguments.is_empty() && !library::is_total(&name),
            Behaviour::Input if !name.contains('.') || name == library::ANY_INPUT => false,
            Behaviour::Input if library::reads_console(&name, arguments.len()) => {
                // A read at the end of the input raises End_Error.
                self.body.handlers.have_others
                    || self.has_file(arguments)
                    || !(library::only_looks_ahead(&name)
                        || self.body.expected.contains(&"end_error".into()))
            }
            Behaviour::Input if library::only_reads(&name) => self.has_file(arguments),
            Behaviour::Input => !arguments.is_empty() && !library::is_total_input(&name),
            Behaviour::Unscanned | Behaviour::Unmodelled => false,
        };
        if is_partial {
            self.names.gap(at.node, library::PARTIAL);
        } else if library::is_limit_of_time(&name) {
            self.names.gap(at.node, library::LIMIT_OF_TIME);
        }
    }

    /// The standard files are results of functions, which have no known type.
    fn has_file(&mut self, arguments: &[Actual<'a>]) -> bool {
        arguments
            .iter()
            .filter_map(|actual| actual.placed())
            .any(|placed| {
                let ty = self.names.type_of(placed);
                (self.names.foreign_root(ty)).is_some_and(|name| name == library::FILE)
            })
    }

    /// Whether a `Put` formats a scalar, so that a string among its arguments is the target.
    pub(super) fn formats_scalar(&mut self, arguments: &[Placed<'a>]) -> bool {
        arguments.iter().any(|argument| {
            let ty = self.names.type_of(*argument);
            !matches!(self.names.shape(ty), Shape::Array(_) | Shape::Foreign)
                || self
                    .names
                    .foreign_root(ty)
                    .is_some_and(|name| name != library::FILE)
        })
    }
}
