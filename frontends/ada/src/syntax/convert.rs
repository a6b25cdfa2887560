//! From tree-sitter's tree to [`Node`]s.

use std::sync::LazyLock;

use deadlock_model::{FileId, Gap, GapKind, Name, Span};
use tree_sitter::{Language, Tree, TreeCursor};

use super::compact::Compact;
use super::{Kind, NOT_NULL, Node};
use crate::bounds::MAX_SYNTAX_DEPTH;

#[derive(Clone, Copy)]
enum Treatment {
    Drop,
    /// Its children stand in its place.
    Splice,
    Word(Name),
    Keep(Kind),
    /// It applies to the node before it.
    Arguments,
    Designator,
    RangeConstraint,
    Operators,
    Aggregate,
    /// A list of associations.
    Associations(Kind),
}

fn treatment(rule: &str, is_named: bool) -> Treatment {
    match rule {
        ";"
        | "("
        | ")"
        | "."
        | "|"
        | "["
        | "]"
        | "<<"
        | ">>"
        | "comment"
        | "tick"
        | "overriding_indicator"
        | "unknown_discriminant_part"
        | "digits_constraint"
        | "delta_constraint"
        | "subpool_specification" => Treatment::Drop,
        "null_exclusion" => Treatment::Word(NOT_NULL.into()),
        _ if !is_named => Treatment::Word(rule.to_lowercase().into()),
        "compilation"
        | "compilation_unit"
        | "select_alternative"
        | "aspect_mark_list"
        | "aspect_association"
        | "discriminant_specification_list"
        | "record_extension_part"
        | "record_type_definition"
        | "derived_type_definition"
        | "interface_type_definition"
        | "component_list"
        | "variant_list"
        | "discrete_choice"
        | "discrete_choice_list"
        | "component_choice_list"
        | "exception_choice"
        | "exception_choice_list"
        | "choice_parameter_specification"
        | "membership_choice_list"
        | "non_empty_mode"
        | "general_access_modifier"
        | "component_definition"
        | "result_profile"
        | "relational_operator"
        | "binary_adding_operator"
        | "unary_adding_operator"
        | "multiplying_operator"
        | "entry_barrier"
        | "iteration_scheme"
        | "iterator_filter"
        | "quantifier"
        | "parameter_association"
        | "discriminant_association"
        | "pragma_argument_association"
        | "record_component_association_list"
        | "array_component_association"
        | "elsif_statement_item"
        | "elsif_expression_item"
        | "body_stub"
        | "formal_subprogram_declaration"
        | "subprogram_default"
        | "function_call" => Treatment::Splice,
        "actual_parameter_part" | "index_constraint" | "discriminant_constraint" => {
            Treatment::Arguments
        }
        "attribute_designator" | "range_attribute_designator" => Treatment::Designator,
        "range_constraint" => Treatment::RangeConstraint,
        "expression" | "term" | "factor_power" | "factor_abs" | "factor_not" => {
            Treatment::Operators
        }
        "slice" => Treatment::Keep(Kind::Apply),
        "aspect_specification" => Treatment::Associations(Kind::AspectSpecification),
        _ if rule.ends_with("_aggregate") || rule == "value_sequence" => Treatment::Aggregate,
        _ if rule.ends_with("_body_stub") => Treatment::Keep(Kind::Stub),
        _ => Treatment::Keep(rule.parse().unwrap_or(Kind::Other)),
    }
}

static TREATMENTS: LazyLock<Vec<Treatment>> = LazyLock::new(|| {
    let language: Language = tree_sitter_ada::LANGUAGE.into();
    let of = |id| {
        treatment(
            language.node_kind_for_id(id).unwrap_or_default(),
            language.node_kind_is_named(id),
        )
    };
    (0..language.node_kind_count() as u16).map(of).collect()
});

pub(super) struct Converter<'t> {
    text: &'t str,
    compact: &'t Compact,
    file: FileId,
    /// The finished children of all the nodes that are open.
    stack: Vec<Node>,
    gaps: Vec<Gap>,
    lower_case: String,
    no_name: Name,
}

impl<'t> Converter<'t> {
    pub fn new(text: &'t str, compact: &'t Compact, file: FileId) -> Self {
        Self {
            text,
            compact,
            file,
            stack: Vec::new(),
            gaps: Vec::new(),
            lower_case: String::new(),
            no_name: Name::default(),
        }
    }

    pub fn convert(mut self, tree: &Tree) -> (Vec<Node>, Vec<Gap>) {
        self.visit(&mut tree.walk(), 0, tree.root_node().has_error());
        (self.stack, self.gaps)
    }

    fn push(&mut self, kind: Kind, span: Span, name: Name, children: Vec<Node>) {
        self.stack.push(node(kind, span, name, children));
    }

    fn note(&mut self, span: Span, detail: &str) {
        self.gaps.push(Gap {
            span,
            kind: GapKind::Syntax,
            detail: detail.into(),
        });
    }

    fn refuse(&mut self, span: Span, detail: &str) {
        self.note(span, detail);
        if let Some(last) = self.stack.last_mut() {
            last.is_damaged = true;
        }
    }

    fn visit(&mut self, cursor: &mut TreeCursor, depth: usize, may_have_error: bool) {
        let own = cursor.node();
        let treatment = TREATMENTS.get(usize::from(own.kind_id())).copied();
        let has_error = may_have_error && own.has_error();
        if matches!(treatment, Some(Treatment::Drop)) && !has_error {
            return;
        }
        let span = Span {
            file: self.file,
            start: self.compact.origin(own.start_byte()),
            end: self.compact.origin(own.end_byte()),
        };
        if has_error && own.is_missing() && own.kind() == ";" {
            return self.note(span, "A semicolon is missing here.");
        } else if has_error && own.is_missing() {
            return self.refuse(
                span,
                "Something is missing here, so the code around it was not followed.",
            );
        }
        let Some(treatment) = treatment.filter(|_| depth < MAX_SYNTAX_DEPTH) else {
            self.push(Kind::Other, span, self.no_name, Vec::new());
            let detail = match treatment {
                Some(_) => "This is nested too deeply to be followed.",
                None => "This could not be parsed, and was not followed.",
            };
            return self.refuse(span, detail);
        };
        let base = self.stack.len();
        match treatment {
            Treatment::Word(word) => return self.push(Kind::Word, span, word, Vec::new()),
            Treatment::Keep(
                kind @ (Kind::Identifier
                | Kind::StringLiteral
                | Kind::CharacterLiteral
                | Kind::NumericLiteral),
            ) => {
                let name = self.name_of(kind, span);
                return self.push(kind, span, name, Vec::new());
            }
            // Most expressions are one name, and moving the cursor is what costs here.
            Treatment::Operators if !has_error && self.is_identifier(span) => {
                let name = self.name_of(Kind::Identifier, span);
                return self.push(Kind::Identifier, span, name, Vec::new());
            }
            _ => {}
        }
        if cursor.goto_first_child() {
            for index in 0..own.child_count() as usize {
                if index > 0 {
                    cursor.goto_next_sibling();
                }
                // A chain of operators becomes as deep as it is long.
                let chain = index * usize::from(matches!(treatment, Treatment::Operators));
                self.visit(cursor, depth + 1 + chain / 8, has_error);
            }
            cursor.goto_parent();
        }
        let is_plain = matches!(treatment, Treatment::Operators) && self.stack.len() == base + 1;
        if !is_plain && !matches!(treatment, Treatment::Splice) {
            let children = self.stack.split_off(base.min(self.stack.len()));
            self.finish(treatment, span, children);
        }
    }

    fn is_identifier(&self, span: Span) -> bool {
        let text = &self.text.as_bytes()[span.start as usize..span.end as usize];
        text.first().is_some_and(u8::is_ascii_alphabetic)
            && text
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            && !text.eq_ignore_ascii_case(b"null")
    }

    fn name_of(&mut self, kind: Kind, span: Span) -> Name {
        let text = &self.text[span.start as usize..span.end as usize];
        // Only a short string can be the name of an operator.
        match kind {
            Kind::CharacterLiteral => return text.into(),
            Kind::NumericLiteral => return self.no_name,
            Kind::StringLiteral if text.len() > "\"abs\"".len() => return self.no_name,
            _ if !text.is_ascii() => return text.to_lowercase().into(),
            _ => {}
        }
        text.clone_into(&mut self.lower_case);
        self.lower_case.make_ascii_lowercase();
        deadlock_model::name(&self.lower_case)
    }

    fn finish(&mut self, treatment: Treatment, span: Span, mut children: Vec<Node>) {
        let no_name = self.no_name;
        match treatment {
            Treatment::Arguments => {
                self.extend_last(Kind::Apply, span, no_name, associations(children))
            }
            Treatment::Designator if !children.is_empty() => {
                let name = children.remove(0).name;
                self.extend_last(Kind::Attribute, span, name, children);
            }
            Treatment::RangeConstraint => {
                children.retain(|child| child.kind != Kind::Word);
                self.extend_last(Kind::Constrained, span, no_name, children);
            }
            Treatment::Operators => self.stack.extend(operators(children)),
            Treatment::Aggregate => self.push(Kind::Aggregate, span, no_name, aggregate(children)),
            Treatment::Associations(kind) => {
                children.retain(|child| !child.is_word("with"));
                self.push(kind, span, no_name, associations(children));
            }
            Treatment::Keep(Kind::SelectedComponent) => {
                let selector = children.pop().map_or(no_name, |selector| selector.name);
                self.push(Kind::SelectedComponent, span, selector, children);
            }
            Treatment::Keep(Kind::Apply) => {
                let range = children.pop().map(|range| association(vec![range]));
                children.extend(range.flatten());
                self.push(Kind::Apply, span, no_name, children);
            }
            Treatment::Keep(Kind::Range) => {
                match children.iter().position(|child| child.is_word("..")) {
                    Some(dots) => {
                        let high = children.split_off(dots).into_iter().skip(1).collect();
                        let bounds = operators(children).into_iter().chain(operators(high));
                        self.push(Kind::Range, span, no_name, bounds.collect());
                    }
                    None => self.stack.extend(children),
                }
            }
            Treatment::Keep(
                kind @ (Kind::RelationMembership | Kind::SignedIntegerTypeDefinition),
            ) => {
                self.push(kind, span, no_name, with_expressions(children));
            }
            // A single task or protected object is declared inside another rule.
            Treatment::Keep(Kind::Object | Kind::Type) if children.len() == 1 => {
                self.stack.extend(children)
            }
            Treatment::Keep(kind) => {
                if let Some(end) = children.iter().rposition(|child| child.is_word("end")) {
                    children.truncate(end + 1);
                }
                self.push(kind, span, no_name, children);
            }
            _ => {}
        }
    }

    /// Makes the latest node the first child of a new one.
    fn extend_last(&mut self, kind: Kind, span: Span, name: Name, mut children: Vec<Node>) {
        if let Some(prefix) = self.stack.pop() {
            let span = joined(prefix.span, span);
            children.insert(0, prefix);
            self.push(kind, span, name, children);
        }
    }
}

fn node(kind: Kind, span: Span, name: Name, children: Vec<Node>) -> Node {
    Node {
        kind,
        is_damaged: children.iter().any(|child| child.is_damaged),
        span,
        name,
        children: children.into(),
    }
}

fn joined(first: Span, last: Span) -> Span {
    Span {
        end: last.end,
        ..first
    }
}

fn association(mut parts: Vec<Node>) -> Option<Node> {
    parts.retain(|part| !part.is_word("=>"));
    let (span, name) = (
        joined(parts.first()?.span, parts.last()?.span),
        parts[0].name,
    );
    Some(node(Kind::Association, span, name, parts))
}

fn associations(children: Vec<Node>) -> Vec<Node> {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    for child in children {
        if child.is_word(",") {
            all.extend(association(std::mem::take(&mut parts)));
        } else {
            parts.push(child);
        }
    }
    all.extend(association(parts));
    all
}

fn aggregate(mut children: Vec<Node>) -> Vec<Node> {
    children.retain(|child| {
        !["null", "record", "delta"]
            .iter()
            .any(|word| child.is_word(word))
    });
    let Some(with) = children.iter().position(|child| child.is_word("with")) else {
        return associations(children);
    };
    let mut all = associations(children.split_off(with).into_iter().skip(1).collect());
    if let Some(&Node { span, name, .. }) = children.first() {
        all.insert(0, node(Kind::Ancestor, span, name, children));
    }
    all
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "and" | "or" | "xor" => 1,
        "=" | "/=" | "<" | "<=" | ">" | ">=" => 2,
        "+" | "-" | "&" => 3,
        "*" | "/" | "mod" | "rem" => 4,
        "**" => 5,
        _ => return None,
    })
}

/// The grammar leaves the operators of one expression in a row.
fn operators(children: Vec<Node>) -> Option<Node> {
    climb(&mut children.into_iter().peekable(), 0)
}

type Row = std::iter::Peekable<std::vec::IntoIter<Node>>;

fn climb(row: &mut Row, above: u8) -> Option<Node> {
    let mut left = row.next()?;
    if left.kind == Kind::Word {
        let operand = climb(row, 3)?;
        let name = format!("\"{}\"", left.name).into();
        left = node(
            Kind::Operator,
            joined(left.span, operand.span),
            name,
            vec![operand],
        );
    }
    let binding = |next: &Node| precedence(&next.name).filter(|_| next.kind == Kind::Word);
    while let Some(operator) = row.next_if(|next| binding(next) > Some(above)) {
        let name = match row.next_if(|next| next.is_word("then") || next.is_word("else")) {
            Some(second) => second.name,
            None => format!("\"{}\"", operator.name).into(),
        };
        let right = climb(row, binding(&operator)?)?;
        left = node(
            Kind::Operator,
            joined(left.span, right.span),
            name,
            vec![left, right],
        );
    }
    Some(left)
}

/// Joins each run of operands and operators, and leaves other words between them.
fn with_expressions(children: Vec<Node>) -> Vec<Node> {
    let (mut all, mut row) = (Vec::new(), children.into_iter().peekable());
    loop {
        match row.next_if(|next| next.kind == Kind::Word && precedence(&next.name).is_none()) {
            Some(word) => all.push(word),
            None if row.peek().is_none() => return all,
            None => all.extend(climb(&mut row, 0)),
        }
    }
}
