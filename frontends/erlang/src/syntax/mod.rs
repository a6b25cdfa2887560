//! Reads Erlang text as trees. No tree-sitter node leaves this module.

mod convert;
mod grammar;
mod literals;
mod parse;
mod pieces;
mod repeats;
mod shape;

pub(crate) use deadlock_beam::tree::{Extent, Kind, MAX_DEPTH, Node, Signature};
pub(crate) use parse::{is_bare_attribute, parse_and_drop, parse_forms, parse_terms};
