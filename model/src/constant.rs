//! What a frontend can say of one call of a function without source, given its arguments.

use crate::Name;

/// A value apart from any heap.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Atom(Name),
    Int(i64),
    Float(f64),
    Bytes(Vec<u8>),
    List(Vec<Constant>),
    Tuple(Vec<Constant>),
    /// Keys and values, alternating.
    Map(Vec<Constant>),
    Function,
    Process,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Computed {
    Gives(Constant),
    /// It raises [`crate::Program::fault`].
    Fails,
    /// It gives some value.
    Succeeds,
    /// On these arguments it may do anything.
    Acts,
    /// Its result is fixed by what the program has done before, which is not followed.
    Remembers,
    /// Nothing is known beyond its [`crate::Effect`].
    Open,
}

/// By module, name and arguments. The module of a [`crate::Prim::Opaque`] is empty.
pub type Rules = fn(&str, &str, &[Constant]) -> Computed;
