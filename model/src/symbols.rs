//! What a claim about a program can name in its source.

use crate::{Expr, FunctionId, Name};

/// A frontend fills this only if it is told the words of a claim. It then keeps the variables with
/// those names in memory, and puts an [`crate::Op::Pause`] around the statements with those labels.
///
/// A *path* has the names of the declarations around a thing and then its own, with dots between.
#[derive(Debug, Default)]
pub struct Symbols {
    pub ignores_case: bool,
    pub variables: Vec<Variable>,
    /// Each path with its value. A truth value is 0 or 1.
    pub constants: Vec<(Name, i64)>,
    /// The functions that a process is started in, whose names are paths.
    pub roots: Vec<FunctionId>,
    pub labels: Vec<Name>,
}

#[derive(Debug)]
pub struct Variable {
    pub path: Name,
    /// The name of its block, where the key alone does not tell it from other variables.
    pub block: Option<Name>,
    pub key: Name,
    /// Its block is allocated by the process that comes to its declaration.
    pub is_local: bool,
    pub layout: Layout,
    /// Its first value, as far as that is constant.
    pub initial: Option<Expr>,
}

/// A type, as far as the words of the claim lead into it.
#[derive(Debug)]
pub enum Layout {
    /// An integer, with the words for the values from 0 on if it has any.
    Number(Vec<Name>),
    /// A number of 64 bits that is never negative, and is stored as if it had a sign.
    Word,
    Boolean,
    Array {
        /// The words for the positions from 0 on, if the index has any.
        literals: Vec<Name>,
        bounds: Option<(i64, i64)>,
        element: Box<Layout>,
    },
    /// The key of a part is its name. One whose name starts with `#` lends its parts to the whole.
    Record(Vec<(Name, Layout)>),
    /// It holds a process that is started in this function.
    Process(FunctionId),
    /// Nothing that a claim can read.
    Other,
}
