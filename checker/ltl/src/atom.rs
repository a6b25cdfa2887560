//! What a formula says about one state of a program. The caller resolves the names.
//!
//! `Display` gives a canonical spelling: two atoms are the same if they print the same.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use crate::syntax::is_plain_name;

/// A range of bytes in the text of a formula.
pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub enum Atom {
    Compare(Term, Comparison, Term),
    /// A path on its own.
    Truth(Term),
    /// One of the caller's predicates, such as `at(Task, Label)`.
    Call {
        name: Name,
        args: Vec<Term>,
    },
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Int(i64),
    /// Starts with a [`SegmentKind::Name`].
    Path(Vec<Segment>),
    Negate(Box<Term>),
    Binary(Box<Term>, Arithmetic, Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `%`
    Remainder,
    /// `mod`
    Modulo,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub kind: SegmentKind,
    /// Leaves out the punctuation that introduces the segment.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SegmentKind {
    /// The first name of a path, or `.name`. Quotes are removed.
    Name(String),
    /// `:name`
    Function(String),
    /// `[term]` or `(term)`. `A(1, 2)` has two.
    Index(Term),
    /// `#2`
    Instance(u32),
    /// The `/2` of `m:f/2`, in the arguments of a call.
    Arity(u32),
}

impl Term {
    pub(crate) fn height(&self) -> usize {
        let of_segment = |segment: &Segment| match &segment.kind {
            SegmentKind::Index(index) => index.height(),
            _ => 0,
        };
        1 + match &self.kind {
            TermKind::Int(_) => 0,
            TermKind::Path(segments) => segments.iter().map(of_segment).max().unwrap_or(0),
            TermKind::Negate(operand) => operand.height(),
            TermKind::Binary(left, _, right) => left.height().max(right.height()),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Compare(left, comparison, right) => {
                let symbol = match comparison {
                    Comparison::Equal => "==",
                    Comparison::NotEqual => "!=",
                    Comparison::Less => "<",
                    Comparison::LessOrEqual => "<=",
                    Comparison::Greater => ">",
                    Comparison::GreaterOrEqual => ">=",
                };
                write!(f, "{left} {symbol} {right}")
            }
            Self::Truth(term) => term.fmt(f),
            Self::Call { name, args } => {
                let args: Vec<_> = args.iter().map(Term::to_string).collect();
                write!(f, "{}({})", name.text, args.join(", "))
            }
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            TermKind::Int(value) => value.fmt(f),
            TermKind::Path(segments) => write_path(f, segments),
            TermKind::Negate(operand) => write!(f, "-{}", Operand(operand)),
            TermKind::Binary(left, operator, right) => {
                let symbol = match operator {
                    Arithmetic::Add => "+",
                    Arithmetic::Subtract => "-",
                    Arithmetic::Multiply => "*",
                    Arithmetic::Divide => "/",
                    Arithmetic::Remainder => "%",
                    Arithmetic::Modulo => "mod",
                };
                write!(f, "{} {symbol} {}", Operand(left), Operand(right))
            }
        }
    }
}

struct Operand<'a>(&'a Term);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0.kind {
            TermKind::Binary(..) => write!(f, "({})", self.0),
            _ => self.0.fmt(f),
        }
    }
}

fn write_path(f: &mut Formatter, segments: &[Segment]) -> fmt::Result {
    for (position, segment) in segments.iter().enumerate() {
        match &segment.kind {
            SegmentKind::Name(name) if position == 0 => write_name(f, "", name),
            SegmentKind::Name(name) => write_name(f, ".", name),
            SegmentKind::Function(name) => write_name(f, ":", name),
            SegmentKind::Index(index) => write!(f, "[{index}]"),
            SegmentKind::Instance(number) => write!(f, "#{number}"),
            SegmentKind::Arity(arity) => write!(f, "/{arity}"),
        }?;
    }
    Ok(())
}

fn write_name(f: &mut Formatter, separator: &str, name: &str) -> fmt::Result {
    if is_plain_name(name) {
        return write!(f, "{separator}{name}");
    }
    let escaped = name.replace('\\', "\\\\").replace('\'', "\\'");
    write!(f, "{separator}'{escaped}'")
}
