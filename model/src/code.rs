//! Function bodies: a flat control-flow graph of instructions over pure expression trees.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::{Effect, FunctionId, Name, Op, Prim};

/// A variable of one function. Parameters come first, then captured variables, then the rest.
///
/// Value flow keeps one value for each variable, so it is most precise when every binding in the
/// source gets a variable of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Var(pub u32);

/// An index into [`crate::Function::code`]. Only an [`Instr::Jump`] can go backward, and only in
/// a program with [`crate::Program::systems`]. Elsewhere a loop is a tail call.
pub type Label = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    /// Booleans are the atoms `true` and `false`.
    Atom(Name),
    Int(i64),
    Float(f64),
    /// The empty list.
    Nil,
    /// A non-empty list of character codes.
    Text(ArcStr),
    Bytes(ThinVec<u8>),
}

// The code of a large program has millions of each, so the two above are held by thin pointers.
const _: () = assert!(size_of::<Expr>() <= 24 && size_of::<Pattern>() <= 24);

/// A computation with no effect. A primitive on the wrong kind of value raises
/// [`crate::Program::fault`]; in a guard it makes the guard false.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Literal(Literal),
    Var(Var),
    /// Records are tuples.
    Tuple(Box<[Expr]>),
    /// The elements of a list, and last its tail.
    List(Box<[Expr]>),
    /// Keys and values, alternating.
    Map(Box<[Expr]>),
    /// A function and the values of its captured variables.
    Closure(FunctionId, Box<[Expr]>),
    Prim(Prim, Box<[Expr]>),
    /// Code that could not be read, or a constant that the model cannot hold.
    Unknown,
}

/// Parts match from left to right, so an expression may use what an earlier part bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub enum Pattern {
    Any,
    Bind(Var),
    /// A literal or an already bound variable. [`Expr::Unknown`] may or may not match.
    Equal(Expr),
    Tuple(Box<[Pattern]>),
    /// The first elements of a list, and last the pattern of its tail.
    List(Box<[Pattern]>),
    /// A map with at least these keys.
    Map(Box<[(Expr, Pattern)]>),
    Bytes(Box<[Segment]>),
    /// All of these at once.
    All(Box<[Pattern]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Segment {
    pub kind: SegmentKind,
    /// The size in bits. `None` takes the rest.
    pub bits: Option<Expr>,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum SegmentKind {
    /// Unsigned and big-endian.
    Int,
    Bytes,
    /// Any other encoding: the match is unknown.
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Clause {
    /// One pattern for each subject. A receive has one subject, the message.
    pub patterns: Box<[Pattern]>,
    /// Alternatives, of which one must be `true`. None at all means no guard.
    pub guards: Box<[Expr]>,
    pub target: Label,
}

/// Goes to the first clause that matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Switch {
    pub subjects: Box<[Expr]>,
    pub clauses: Box<[Clause]>,
    pub otherwise: Label,
    pub failure: Failure,
}

/// What it means when no clause of a switch matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum Failure {
    /// Ordinary control flow.
    Continues,
    /// A crash. Unknown data is assumed not to cause it.
    Crashes,
    /// A crash that the result of a call that is not modelled can cause, as in `{ok, B} = f()`.
    Refutable,
}

/// Takes the first message that matches a clause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Receive {
    pub clauses: Box<[Clause]>,
    pub timeout: Option<Timeout>,
    /// The process can come back to this receive, as a server comes back for more work.
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Timeout {
    /// A number. An atom means no timeout, here and in the operations that wait.
    pub after: Expr,
    pub kind: TimeoutKind,
    pub target: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TimeoutKind {
    /// Expiry is a failure: the branch only raises or returns an error.
    Deadline,
    /// Expiry is part of normal work.
    Poll,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Callee {
    Direct(FunctionId),
    /// A function that is neither scanned nor modelled.
    Foreign {
        module: Name,
        name: Name,
        effect: Effect,
    },
    /// A function value, or the result of [`Prim::FunctionNamed`].
    Value(Expr),
    /// As `Value`, but the call's only argument is the list of the real arguments.
    Spread(Expr),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub enum Instr {
    Assign(Var, Expr),
    Jump(Label),
    Switch(Box<Switch>),
    /// A call with no `result` is a tail call, and never lies inside a handler's range.
    Call {
        result: Option<Var>,
        callee: Box<Callee>,
        args: Box<[Expr]>,
    },
    Op {
        result: Var,
        op: Op,
        args: Box<[Expr]>,
    },
    Receive(Box<Receive>),
    Return(Expr),
    Raise(Expr),
}

/// Catches what the instructions in `start..end` raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub exception: Var,
    pub target: Label,
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        discriminant(self).hash(hasher);
        match self {
            Self::Atom(name) => name.hash(hasher),
            Self::Int(number) => number.hash(hasher),
            Self::Float(number) => number.to_bits().hash(hasher),
            Self::Nil => {}
            Self::Text(text) => text.hash(hasher),
            Self::Bytes(bytes) => bytes.hash(hasher),
        }
    }
}

/// The hash of code leaves out the numbers of functions, so that an edit elsewhere does not change it.
impl Hash for Expr {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        discriminant(self).hash(hasher);
        match self {
            Self::Literal(literal) => literal.hash(hasher),
            Self::Var(var) => var.hash(hasher),
            Self::Tuple(parts) | Self::List(parts) | Self::Map(parts) | Self::Closure(_, parts) => {
                parts.hash(hasher)
            }
            Self::Prim(prim, operands) => (prim, operands).hash(hasher),
            Self::Unknown => {}
        }
    }
}

impl Hash for Callee {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        discriminant(self).hash(hasher);
        match self {
            Self::Direct(_) => {}
            Self::Foreign {
                module,
                name,
                effect,
            } => (module, name, effect).hash(hasher),
            Self::Value(function) | Self::Spread(function) => function.hash(hasher),
        }
    }
}
