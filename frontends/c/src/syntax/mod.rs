//! The syntax tree. No node of tree-sitter leaves this module.

mod declarations;
mod expressions;
mod parse;
mod skeleton;
mod statements;

use deadlock_model::{Name, Span};

use crate::operator::Operator;
use crate::preprocess::lexer::Token;
use crate::sources::cover;
use crate::types::{Kind, Qualifiers};
pub(crate) use parse::parse;

/// The indexes of the first and the last token of a construct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Extent {
    pub first: usize,
    pub last: usize,
}

impl Extent {
    pub fn span(self, tokens: &[Token]) -> Span {
        cover(tokens[self.first].span, tokens[self.last].span)
    }
}

pub(crate) enum Item {
    Declaration(Declaration),
    /// A declaration with one declarator, and the body.
    Function(Declaration, Statement),
    StaticAssertion(Expression),
}

pub(crate) struct Declaration {
    pub storage: Storage,
    pub is_thread_local: bool,
    pub base: Base,
    pub qualifiers: Qualifiers,
    /// A type name or a parameter has exactly one.
    pub declarators: Vec<Declarator>,
    pub at: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Automatic,
    Static,
    Extern,
    Typedef,
}

pub(crate) enum Base {
    Plain(Kind),
    Named(Name),
    Struct {
        tag: Option<Name>,
        members: Option<Vec<Declaration>>,
        is_union: bool,
    },
    /// `__auto_type`.
    Inferred,
    Enum(Option<Name>, Option<Vec<(Name, Option<Expression>)>>),
    /// `typeof`, and `_Atomic` with parentheses.
    Of(Box<Operand>),
}

pub(crate) enum Operand {
    Type(Declaration),
    Value(Expression),
}

#[derive(Default)]
pub(crate) struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the base.
    pub derivations: Vec<Derivation>,
    pub initializer: Option<Initializer>,
    pub is_bit_field: bool,
    pub at: Extent,
}

pub(crate) enum Derivation {
    Pointer(Qualifiers),
    Array(Option<Expression>),
    Function {
        parameters: Vec<Declaration>,
        is_variadic: bool,
    },
}

pub(crate) enum Initializer {
    Single(Expression),
    List(Vec<(Vec<Designator>, Initializer)>, Extent),
}

pub(crate) enum Designator {
    Field(Name),
    Index(Expression),
    /// From the first index to the second.
    Range(Expression, Expression),
}

pub(crate) struct Statement {
    pub kind: StatementKind,
    pub at: Extent,
}

pub(crate) enum StatementKind {
    Declaration(Box<Declaration>),
    Expression(Expression),
    Block(Vec<Statement>),
    /// Each condition of an `else if` chain with its branch, and the last `else`.
    If(Vec<(Expression, Statement)>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Expression, Box<Statement>),
    /// No value for `default`.
    Case(Option<Expression>, Vec<Statement>),
    Labeled(Name, Box<Statement>),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expression>),
    Unsupported(&'static str),
}

pub(crate) struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
    pub tests_first: bool,
}

/// Its extent leaves out any parentheses around it.
pub(crate) struct Expression {
    pub kind: Box<ExpressionKind>,
    pub at: Extent,
}

impl Expression {
    pub fn without_casts(&self) -> &Self {
        match &*self.kind {
            ExpressionKind::Cast(_, inner) => inner.without_casts(),
            _ => self,
        }
    }
}

pub(crate) enum ExpressionKind {
    Name(Name),
    Number(Name),
    Character(Name),
    Text(Vec<u8>),
    Unary(Unary, Expression),
    Binary(Operator, Expression, Expression),
    /// `&&` if the flag is set, and else `||`.
    Logical(bool, Expression, Expression),
    Assign(Option<Operator>, Expression, Expression),
    /// `++` or `--`.
    Step {
        operator: Operator,
        target: Expression,
        is_postfix: bool,
    },
    Conditional(Expression, Option<Expression>, Expression),
    Comma(Expression, Expression),
    Cast(Declaration, Expression),
    SizeOf(Operand),
    AlignOf(Declaration),
    OffsetOf(Declaration, Name),
    Index(Expression, Expression),
    Member(Expression, Name),
    Call(Expression, Vec<Expression>),
    Compound(Declaration, Initializer),
    Block(Vec<Statement>),
    /// `_Generic`. The default has no type.
    Selection(Expression, Vec<(Option<Declaration>, Expression)>),
    /// The instructions of an `asm` without operands.
    Assembly(String),
    Unsupported(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    AddressOf,
    Dereference,
}
