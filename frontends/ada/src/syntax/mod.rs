//! A compact syntax tree, in which each name, subtype and expression is one node.

mod compact;
mod convert;
mod parse;

use deadlock_model::{Name, Span};

pub use compact::comment_in;
pub(crate) use parse::{parse, parse_and_drop};

/// Most kinds are the grammar's rules, under the names that follow `serialize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    /// A reserved word or a delimiter.
    Word,
    Identifier,
    NumericLiteral,
    StringLiteral,
    CharacterLiteral,
    PrimaryNull,
    TargetName,
    /// Its name is the selector, and its child the prefix.
    SelectedComponent,
    /// Its name is the designator. Its children are the prefix, and for `Range` the dimension.
    Attribute,
    /// A prefix and associations: a call, an index, a slice, a conversion or a constraint.
    Apply,
    /// Choices, and last the value.
    Association,
    Aggregate,
    /// The ancestor of an extension aggregate, or the base of a delta aggregate.
    Ancestor,
    /// Its name is the operator, in quotes as a function would have it.
    Operator,
    #[strum(serialize = "range_g")]
    Range,
    /// A subtype mark and a range.
    Constrained,
    QualifiedExpression,
    RelationMembership,
    Allocator,
    IfExpression,
    CaseExpression,
    QuantifiedExpression,
    DeclareExpression,
    IteratedElementAssociation,

    WithClause,
    UseClause,
    Subunit,
    #[strum(serialize = "non_empty_declarative_part")]
    Declarations,
    #[strum(serialize = "pragma_g")]
    Pragma,
    AspectSpecification,
    #[strum(
        serialize = "object_declaration",
        serialize = "component_declaration",
        serialize = "number_declaration",
        serialize = "extended_return_object_declaration"
    )]
    Object,
    ObjectRenamingDeclaration,
    ExceptionDeclaration,
    #[strum(
        serialize = "exception_renaming_declaration",
        serialize = "package_renaming_declaration",
        serialize = "generic_renaming_declaration"
    )]
    UnitRenaming,
    #[strum(
        serialize = "full_type_declaration",
        serialize = "private_type_declaration",
        serialize = "private_extension_declaration",
        serialize = "incomplete_type_declaration"
    )]
    Type,
    SubtypeDeclaration,
    EnumerationTypeDefinition,
    SignedIntegerTypeDefinition,
    ModularTypeDefinition,
    #[strum(
        serialize = "floating_point_definition",
        serialize = "ordinary_fixed_point_definition",
        serialize = "decimal_fixed_point_definition"
    )]
    RealType,
    ArrayTypeDefinition,
    IndexSubtypeDefinition,
    #[strum(
        serialize = "access_definition",
        serialize = "access_to_object_definition",
        serialize = "access_to_subprogram_definition"
    )]
    AccessType,
    RecordDefinition,
    VariantPart,
    #[strum(
        serialize = "task_type_declaration",
        serialize = "single_task_declaration"
    )]
    Task,
    #[strum(
        serialize = "protected_type_declaration",
        serialize = "single_protected_declaration"
    )]
    Protected,
    #[strum(serialize = "task_definition", serialize = "protected_definition")]
    Members,
    #[strum(serialize = "task_body", serialize = "protected_body")]
    ConcurrentBody,
    EntryDeclaration,
    EntryBody,
    EntryIndexSpecification,
    #[strum(serialize = "formal_part", serialize = "known_discriminant_part")]
    Parameters,
    #[strum(
        serialize = "parameter_specification",
        serialize = "discriminant_specification",
        serialize = "formal_object_declaration"
    )]
    Parameter,
    #[strum(
        serialize = "procedure_specification",
        serialize = "function_specification"
    )]
    Specification,
    SubprogramDeclaration,
    #[strum(
        serialize = "subprogram_body",
        serialize = "null_procedure_declaration",
        serialize = "expression_function_declaration"
    )]
    SubprogramBody,
    SubprogramRenamingDeclaration,
    PackageDeclaration,
    PackageBody,
    Stub,
    #[strum(
        serialize = "generic_subprogram_declaration",
        serialize = "generic_package_declaration"
    )]
    Generic,
    GenericFormalPart,
    GenericInstantiation,
    #[strum(
        serialize = "formal_complete_type_declaration",
        serialize = "formal_incomplete_type_declaration"
    )]
    FormalType,
    #[strum(
        serialize = "formal_concrete_subprogram_declaration",
        serialize = "formal_abstract_subprogram_declaration"
    )]
    FormalSubprogram,
    FormalPackageDeclaration,
    /// A representation clause.
    #[strum(
        serialize = "attribute_definition_clause",
        serialize = "enumeration_representation_clause",
        serialize = "record_representation_clause",
        serialize = "at_clause"
    )]
    Representation,

    #[strum(serialize = "handled_sequence_of_statements")]
    Handled,
    #[strum(serialize = "sequence_of_statements")]
    Statements,
    /// The choices, `=>`, and what they select.
    #[strum(
        serialize = "exception_handler",
        serialize = "case_statement_alternative",
        serialize = "case_expression_alternative",
        serialize = "variant"
    )]
    Alternative,
    Label,
    LoopLabel,
    NullStatement,
    AssignmentStatement,
    ProcedureCallStatement,
    IfStatement,
    CaseStatement,
    LoopStatement,
    #[strum(
        serialize = "loop_parameter_specification",
        serialize = "iterator_specification"
    )]
    Iteration,
    BlockStatement,
    ExitStatement,
    GotoStatement,
    SimpleReturnStatement,
    ExtendedReturnStatement,
    #[strum(serialize = "raise_statement", serialize = "raise_expression")]
    Raise,
    #[strum(
        serialize = "delay_relative_statement",
        serialize = "delay_until_statement"
    )]
    Delay,
    AbortStatement,
    RequeueStatement,
    AcceptStatement,
    SelectiveAccept,
    Guard,
    /// Its first statement, and perhaps more.
    #[strum(
        serialize = "accept_alternative",
        serialize = "delay_alternative",
        serialize = "entry_call_alternative",
        serialize = "triggering_alternative"
    )]
    Branch,
    TerminateAlternative,
    #[strum(serialize = "timed_entry_call", serialize = "conditional_entry_call")]
    LimitedCall,
    AsynchronousSelect,

    /// A syntax error, or a construct that is not modelled.
    Other,
}

/// The word that stands for a null exclusion.
pub(crate) const NOT_NULL: &str = "not null";

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// There is a syntax error inside.
    pub is_damaged: bool,
    pub span: Span,
    /// In lower case.
    pub name: Name,
    pub children: Box<[Node]>,
}

impl Node {
    pub fn is_word(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.name == word
    }

    pub fn word(&self, word: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.is_word(word))
    }

    pub fn has(&self, word: &str) -> bool {
        self.word(word).is_some()
    }

    pub fn child(&self, kind: Kind) -> Option<&Node> {
        self.all(kind).next()
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Node> {
        self.children.iter().filter(move |child| child.kind == kind)
    }

    /// The children that are no words.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.children
            .iter()
            .filter(|child| child.kind != Kind::Word)
    }

    /// Damaged code may lack a part, and then gets a node that means nothing.
    pub fn part(&self, index: usize) -> &Node {
        self.parts().nth(index).unwrap_or(missing())
    }

    pub fn last(&self) -> &Node {
        self.children.last().unwrap_or(missing())
    }

    pub fn parts_before(&self, word: &str) -> impl Iterator<Item = &Node> {
        let before = self
            .children
            .iter()
            .take_while(move |child| !child.is_word(word));
        before.filter(|child| child.kind != Kind::Word)
    }

    pub fn parts_after(&self, word: &str) -> impl Iterator<Item = &Node> {
        let after = self
            .children
            .iter()
            .skip_while(move |child| !child.is_word(word));
        after.filter(|child| child.kind != Kind::Word)
    }

    pub fn after(&self, word: &str) -> Option<&Node> {
        self.parts_after(word).next()
    }

    /// The subtype of an object, a parameter or a renaming. A named number has none.
    pub fn subtype(&self) -> Option<&Node> {
        let after = self.children.iter().skip_while(|child| !child.is_word(":"));
        let mut own = after.take_while(|child| !child.is_word(":="));
        own.find(|child| child.kind != Kind::Word)
    }

    /// The associations of an [`Kind::Apply`].
    pub fn arguments(&self) -> &[Node] {
        self.children.get(1..).unwrap_or_default()
    }

    /// The choices of an [`Kind::Association`].
    pub fn choices(&self) -> &[Node] {
        self.children
            .split_last()
            .map_or(&[], |(_, choices)| choices)
    }

    /// The value of the aspect. One that is only named gives its own name.
    pub fn aspect(&self, name: &str) -> Option<&Node> {
        let aspects = self.child(Kind::AspectSpecification)?.children.iter();
        let mut named = aspects.filter(|aspect| aspect.part(0).name == name);
        named
            .next()
            .map(Node::last)
            .filter(|value| value.name != "false")
    }

    /// The name that a declaration or a body gives to a unit.
    pub fn declared(&self) -> &Node {
        match self.kind {
            Kind::Generic | Kind::Subunit => self.part(1).declared(),
            _ => self.child(Kind::Specification).unwrap_or(self).part(0),
        }
    }

    /// A name with its prefixes, such as `ada.text_io`.
    pub fn dotted(&self) -> Name {
        match self.kind {
            Kind::SelectedComponent => format!("{}.{}", self.part(0).dotted(), self.name).into(),
            _ => self.name,
        }
    }

    /// Visits the node, and the children of each node for which the visit gives `true`.
    pub fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Node) -> bool) {
        if visit(self) {
            self.children.iter().for_each(|child| child.walk(visit));
        }
    }

    pub fn contains(&self, is_wanted: impl Fn(&Node) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |node| {
            is_found |= is_wanted(node);
            !is_found
        });
        is_found
    }
}

fn missing() -> &'static Node {
    static MISSING: std::sync::LazyLock<Node> = std::sync::LazyLock::new(|| Node {
        kind: Kind::Other,
        is_damaged: true,
        span: Span::default(),
        name: Name::default(),
        children: Box::default(),
    });
    &MISSING
}
