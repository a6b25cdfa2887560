//! A compact syntax tree, in the terms of Erlang. Elixir is translated to it.
//!
//! All nodes have one shape, so that macros can substitute anywhere without knowing the construct.

use deadlock_model::{FileId, GapKind, Name, Prim, Span};

/// Deeper code becomes a gap, which bounds the stack of every pass over a tree.
pub const MAX_DEPTH: u32 = 200;

/// A function's name and arity.
pub type Signature = (Name, u32);

/// A range of bytes in the file of the enclosing form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn in_file(self, file: FileId) -> Span {
        Span {
            file,
            start: self.start,
            end: self.end,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub extent: Extent,
    pub parenthesized: bool,
    pub children: Vec<Node>,
}

/// Each comment lists the children. `?` marks an optional one.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Atom(Name),
    Var(Name),
    Int(i64),
    Float(f64),
    Text(Box<str>),
    /// A sigil that gives a UTF-8 binary.
    BinaryText(Box<str>),
    /// A constant that is too large for the model, or that only a compiler could work out.
    Unknown,
    /// The release of OTP, where it is left open.
    Release,
    /// Code that could not be read, and why.
    Unreadable(GapKind, Name),

    /// Any form that starts with a dash: its operands.
    Attribute(Name),
    /// name, `Arguments`?
    MacroHead,
    /// name, `Arguments`?
    Macro,
    /// name
    Stringify,
    /// pattern, guard: a piece of a clause, in a macro or its argument.
    Guarded,
    /// The clauses that a macro stands for, or what is left of a form that needs its macros to parse.
    Clauses,
    /// name, arity
    NameAndArity,
    /// `Arguments`, type
    TypeSignature,

    /// name, `Arguments`, `Guard`?, `Body`
    FunctionClause,
    /// name?, `Arguments`, `Guard`?, `Body`
    FunClause,
    /// pattern?, `Guard`?, `Body`
    Clause,
    /// `Class`?, pattern, `Stack`?, `Guard`?, `Body`
    CatchClause,
    Class,
    Stack,
    Arguments,
    /// `Conjunction`...
    Guard,
    Conjunction,
    /// Expressions in sequence, of a clause or of `begin`.
    Body,

    /// One or two operands.
    Operator(Name),
    /// Its operands.
    Primitive(Prim),
    /// variable: in a pattern its value, even where a variable would be bound anew.
    Pin,
    /// constants...: the whole pattern of a clause that takes any of them.
    AnyOf,
    Match,
    /// The `?=` of `maybe`.
    MaybeMatch,
    /// function, `Arguments`
    Call,
    /// module, function
    Remote,
    Catch,
    /// subject, `Clause`...
    Case,
    If,
    /// `Clause`..., `After`?
    Receive,
    /// expressions..., (`Keyword`, `Clause`...)?, `CatchClause`..., `After`?
    Try,
    /// expressions..., (`Keyword`, `Clause`...)?
    Maybe,
    /// The `of` of `try`, or the `else` of `maybe`.
    Keyword,
    /// In a receive the timeout and a `Body`, in a try its expressions.
    After,
    /// `FunClause`...
    Fun,
    /// name, arity
    LocalFun,
    /// module, name, arity
    RemoteFun,

    Tuple,
    /// The elements, of which the last may be a `Cons`.
    List,
    /// elements..., tail
    Cons,
    /// Adjacent strings.
    Concatenation,
    /// `Association`...
    Map,
    /// map, `Association`...
    MapUpdate,
    /// key, value. The name is the arrow.
    Association(Name),
    /// `Segment`...
    Binary,
    /// value, `Size`?, `Types`?
    Segment,
    Size,
    Types,
    /// The number of a `unit:` type.
    Unit,
    /// name, `Field`...
    Record,
    /// record, name, `Field`...
    RecordUpdate,
    /// record, name, field
    RecordAccess,
    /// name, field
    RecordIndex,
    /// module, name
    QualifiedName,
    /// name, value?
    Field,

    /// templates..., `Qualifiers`
    ListComprehension,
    BinaryComprehension,
    MapComprehension,
    /// `Zip`...
    Qualifiers,
    /// One filter, or generators that advance together.
    Zip,
    /// pattern, source. The name is the arrow.
    Generator(Name),

    /// Type syntax, and what else has no meaning in a function.
    Other,
}

impl Node {
    pub fn new(kind: Kind, extent: Extent, children: Vec<Node>) -> Self {
        Self {
            kind,
            extent,
            parenthesized: false,
            children,
        }
    }

    pub fn leaf(kind: Kind, extent: Extent) -> Self {
        Self::new(kind, extent, Vec::new())
    }

    pub fn unreadable(kind: GapKind, cause: &str, extent: Extent) -> Self {
        Self::leaf(Kind::Unreadable(kind, cause.into()), extent)
    }

    pub fn too_deep(extent: Extent) -> Self {
        Self::unreadable(GapKind::Syntax, "The code is nested too deeply.", extent)
    }

    pub fn atom(&self) -> Option<Name> {
        match self.kind {
            Kind::Atom(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_atom(&self, text: &str) -> bool {
        self.atom().is_some_and(|name| name == text)
    }

    /// An atom or a variable, either of which can name a macro.
    pub fn name(&self) -> Option<Name> {
        match self.kind {
            Kind::Atom(name) | Kind::Var(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_wildcard(&self) -> bool {
        matches!(self.kind, Kind::Var(name) if name == "_")
    }

    pub fn count(&self) -> Option<u32> {
        match self.kind {
            Kind::Int(number) => u32::try_from(number).ok(),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<String> {
        match &self.kind {
            Kind::Text(text) => Some(text.to_string()),
            Kind::Concatenation => self.children.iter().map(Node::text).collect(),
            _ => None,
        }
    }

    pub fn child(&self, kind: &Kind) -> Option<&Node> {
        self.children.iter().find(|child| child.kind == *kind)
    }

    /// The patterns in the head of a function or a fun.
    pub fn parameters(&self) -> &[Node] {
        self.child(&Kind::Arguments)
            .map_or(&[], |list| &list.children)
    }

    /// A clause of a function or a fun, up to the end of its parameters.
    pub fn head_extent(&self) -> Extent {
        let end = self.child(&Kind::Arguments).unwrap_or(self).extent.end;
        Extent {
            end: end.max(self.extent.start),
            ..self.extent
        }
    }

    /// The elements of a list, and its tail if it has one.
    pub fn list_parts(&self) -> (impl Iterator<Item = &Node>, Option<&Node>) {
        if let [first @ .., cons] = &self.children[..]
            && let (Kind::Cons, [heads @ .., tail]) = (&cons.kind, &cons.children[..])
        {
            return (first.iter().chain(heads), Some(tail));
        }
        (self.children.iter().chain(&[]), None)
    }

    /// The children of a `receive` or a `try` before its `after`, and that.
    pub fn split_off_after(&self) -> (&[Node], Option<&Node>) {
        match &self.children[..] {
            [parts @ .., after] if after.kind == Kind::After => (parts, Some(after)),
            parts => (parts, None),
        }
    }

    /// The expressions of a `try` or a `maybe`, and the clauses after its `of` or `else`.
    pub fn split_at_keyword(parts: &[Node]) -> (&[Node], &[Node]) {
        match parts.iter().position(|part| part.kind == Kind::Keyword) {
            Some(index) => (&parts[..index], &parts[index + 1..]),
            None => (parts, &[]),
        }
    }

    /// In a list of `{Key, Value}`, the value of that key.
    pub fn property<'n>(entries: &'n [Node], key: &str) -> Option<&'n Node> {
        entries
            .iter()
            .find_map(|entry| match (&entry.kind, &entry.children[..]) {
                (Kind::Tuple, [name, value]) if name.is_atom(key) => Some(value),
                _ => None,
            })
    }

    /// Visits this node and all inside it.
    pub fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Node)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    /// A copy that lies wholly at `extent`.
    pub fn moved_to(&self, extent: Extent) -> Node {
        let children = self.children.iter().map(|child| child.moved_to(extent));
        Node {
            kind: self.kind.clone(),
            extent,
            parenthesized: self.parenthesized,
            children: children.collect(),
        }
    }

    /// Every `name/arity` and `{name, arity}` in this node.
    pub fn signatures(&self) -> Vec<Signature> {
        let mut found = Vec::new();
        self.walk(&mut |node| {
            if let (Kind::NameAndArity | Kind::Operator(_) | Kind::Tuple, [name, arity]) =
                (&node.kind, &node.children[..])
            {
                found.extend(name.atom().zip(arity.count()));
            }
        });
        found
    }
}
